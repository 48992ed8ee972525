"""One league's part of a report, gathered from the store."""

import datetime as dt
from collections.abc import Collection, Sequence

from sqlmodel import Session

from matchweek.football.competitions import Competition
from matchweek.football.freshness import Condition, Freshness
from matchweek.football.records import Match, Stage, Status
from matchweek.football.rulings import LeagueSeason
from matchweek.football.tables import Band, SeasonState, bands
from matchweek.predictor.season_odds import SeasonOdds
from matchweek.ratings.odds import implied
from matchweek.ratings.pool import COLUMNS
from matchweek.report.contents import Chances, Club, EloPoint, Fixture, Game, LeagueSection, RaceWeek
from matchweek.report.wording import slug
from matchweek.store import clubs, forecasts, matches, odds_history, overview
from matchweek.store.forecasts import Published
from matchweek.tracker.derive.rating import ONE_DAY, pool_before
from matchweek.tracker.forecast import models
from matchweek.tracker.forecast.forecasts import WEEK, forecast, last_before, previewed_fixtures, reasons
from matchweek.tracker.publish.events import event_ids
from matchweek.tracker.query import lookup
from matchweek.tracker.query.freshness import unconfirmed, warning
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.logs import printable
from matchweek.tracker.seasons.season_odds import NoSeasonOddsError, current_season_odds
from matchweek.tracker.seasons.standings import load_season, remarks

# As long as a Nordic winter. A fixture further off than this is not the next season's first.
CLOSE_SEASON = dt.timedelta(days=160)


class SectionBuilder:
    """Gathers divisions from one view of the store, and gives each club a page of its own."""

    def __init__(
        self, session: Session, home: Home, now: dt.datetime, since: dt.datetime, favourites: Collection[int]
    ) -> None:
        self._session, self._home, self._now, self._since, self._favourites = session, home, now, since, favourites
        self._zone = home.settings.timezone
        self._names = {club: printable(name) for club, name in clubs.names(session).items()}
        self._model = models.serving(session, now)
        self._slugs: set[str] = set()

    def section(self, state: Freshness) -> LeagueSection:
        assert state.season is not None
        session, now, league = self._session, self._now, state.league
        season = load_season(session, self._home, league, state.season)
        season_state = season.at(now)
        season_odds, no_odds = self._season_odds(season, season_state)
        weeks = self._weeks(season, season_odds)
        members = self._members(season, season_state, season_odds, weeks)

        playoffs = [m for m in lookup.season_matches(session, league, season.season, now) if m.stage is Stage.PLAYOFF]
        listed = [*season_state.matches, *playoffs]
        if state.condition is Condition.SUSPENDED:
            listed = [_called_off(match, league.day(now) + WEEK * ONE_DAY) for match in listed]
        week = previewed_fixtures(session, [state], now)
        listed += [match for match in week if match.season != season.season]
        shown = _bands(season_state) if season_odds else []
        events = self._fixtures(state, listed, week, members, season_odds, shown)
        fixtures = [fixture for fixture in events if fixture.match.status is not Status.CANCELLED]
        for fixture in fixtures:
            fixture.home.games.append(Game(fixture, at_home=True))
            fixture.away.games.append(Game(fixture, at_home=False))

        if not any(fixture.news for fixture in fixtures):  # any change would only be the simulation's noise
            for club in members.values():
                club.last_week = None

        today, coming = league.day(now), {match.id for match in week}
        ahead = matches.between(session, [league.id], today, today + CLOSE_SEASON)
        later = [match.date for match in ahead if match.season > season.season]
        unplayed = [] if state.halted else [f for f in fixtures if not f.match.has_result and not f.ahead]
        recent = [f for f in unplayed if league.day(self._since) <= f.match.date <= today + WEEK * ONE_DAY]
        return LeagueSection(
            league,
            season.season,
            list(members.values()),
            fixtures,
            events,
            coming=[fixture for fixture in fixtures if fixture.match.id in coming],
            awaited=[fixture for fixture in recent if fixture.match.status is Status.SCHEDULED],
            postponed=[fixture for fixture in recent if fixture.match.status is Status.POSTPONED],
            resumes=min([fixture.day for fixture in fixtures if fixture.ahead] or later, default=None),
            finished=state.finished,
            condition=state.condition,
            warning=warning(state, self._zone),
            bands=shown,
            no_odds=no_odds,
            weeks=weeks,
            remarks=remarks(season_state, self._names),
        )

    def _season_odds(self, season: LeagueSeason, season_state: SeasonState) -> tuple[SeasonOdds | None, str | None]:
        if self._model is None and not season_state.finished:
            return None, f"{season.league.name} has no season odds yet: no model has been trained."
        try:
            return current_season_odds(self._session, season, self._now)[0], None
        except NoSeasonOddsError as statement:
            return None, str(statement)

    def _weeks(self, season: LeagueSeason, season_odds: SeasonOdds | None) -> list[RaceWeek]:
        if season_odds is None:
            return []
        today = self._now.astimezone(self._zone).date()
        weeks = [
            RaceWeek(
                week.day, week.kind is odds_history.Kind.RECONSTRUCTED, {each.club: each for each in week.club_odds}
            )
            for week in odds_history.weeks(self._session, season.league.id, season.season)
            if week.day < today and {each.club for each in week.club_odds} == set(season.clubs)
        ]
        latest = {each.club: each for each in season_odds.club_odds}
        # Once the season is over its last week stays the last, however long the summer.
        if weeks and not season_odds.stakes and weeks[-1].club_odds == latest:
            return weeks
        return [*weeks, RaceWeek(today, False, latest)]

    def _members(
        self, season: LeagueSeason, season_state: SeasonState, season_odds: SeasonOdds | None, weeks: Sequence[RaceWeek]
    ) -> dict[int, Club]:
        league, now, since = season.league, self._now, self._since.astimezone(self._zone).date()
        pool = pool_before(self._session, season.regulations, league.country, league.day(now) + ONE_DAY, now)
        club_odds = {each.club: each for each in season_odds.club_odds} if season_odds else {}
        last_week = next((week.club_odds for week in weeks if abs(week.day - since) <= odds_history.SAME_WEEK), {})
        members = {}
        for row in season_state.table():
            club = members[row.club] = self._club(row.club, league)
            club.standing, club.club_odds, club.last_week = row, club_odds.get(club.id), last_week.get(club.id)
            club.ratings = dict(zip(COLUMNS, pool.standing(club.id, league.id, season.season), strict=True))
            club.history = [
                EloPoint(day, elo, match, self._home.catalogue[played_in], year)
                for day, elo, match, played_in, year in overview.elo_history(self._session, club.id, now)
            ]
        for club in sorted(members.values(), key=lambda club: club.id):
            self._slugs.add(name := slug(f"{league.country} {club.name}", self._slugs))
            club.page = f"clubs/{name}.html"
        return members

    def _club(self, club: int, league: Competition) -> Club:
        return Club(club, self._names[club], league, favourite=club in self._favourites)

    def _published(self, league: Competition, listed: Sequence[Match], week: Sequence[Match]) -> dict[int, Published]:
        """Each match's last forecast before kick-off. A league that is only imported has its own worked out here."""
        record = forecasts.record(self._session, [league.id], min(match.date for match in listed))
        published = {}
        for match in listed:
            said = [each for each in record.get(match.id, []) if each.made_at <= self._now]
            # A fixture of the coming week whose time is not known may have passed its deadline, and is still shown.
            deadline = league.end_of(match.date) if match in week else league.forecast_deadline(match)
            if last := last_before(said, deadline):
                published[match.id] = last
        if self._model and league not in self._home.followed:
            current, _ = forecast(self._session, self._home, week, self._model, self._now)
            published |= {each.match_id: each for each in current}
        return published

    def _fixtures(
        self,
        state: Freshness,
        listed: Sequence[Match],
        week: Sequence[Match],
        members: dict[int, Club],
        season_odds: SeasonOdds | None,
        shown: Collection[Band],
    ) -> list[Fixture]:
        league = state.league
        published = self._published(league, listed, week)
        stakes = [stake for stake in (season_odds.stakes if season_odds else ()) if stake.band in shown]
        doubtful = unconfirmed(self._session, self._home, league, (match.season for match in listed))
        uids = event_ids(self._session, self._home.catalogue, league, listed)
        fixtures = []
        for match, uid in zip(listed, uids, strict=True):
            host, visitor = (members.get(club) or self._club(club, league) for club in (match.home, match.away))
            fixture = Fixture(match, host, visitor, match.kickoff and match.kickoff.astimezone(self._zone), uid)
            scheduled = match.status is Status.SCHEDULED
            fixture.unconfirmed = scheduled and (state.halted or match.id in doubtful)
            fixture.ahead = match in week or (
                scheduled and not state.halted and league.forecast_deadline(match) > self._now
            )
            fixture.news = match.status is Status.PLAYED and league.result_known_at(match) > self._since
            # A forecast for a date that the match has since moved far from is no forecast for it now.
            if (said := published.get(match.id)) and (match in week or not fixture.ahead):
                fixture.forecast, fixture.replayed = said.best, not said.live
                fixture.alone = Chances(*said.forecasts[0][1:4]) if len(said.forecasts) > 1 else None
                fixture.reasons = reasons(said.best, host.name, visitor.name)
            if (fixture.news or not match.has_result) and match.odds.home and (chances := implied(match.odds)):
                fixture.bookmakers = Chances(*chances)
            if fixture.ahead:
                fixture.stakes = [stake for stake in stakes if stake.match == match.id]
            fixtures.append(fixture)
        fixtures.sort(key=lambda fixture: fixture.order)
        return fixtures


def _called_off(match: Match, until: dt.date) -> Match:
    """A suspended league's match, postponed if it was to be played by that day."""
    lost = match.status is Status.SCHEDULED and match.date <= until
    return match.unplayed()._replace(status=Status.POSTPONED) if lost else match


def _bands(season_state: SeasonState) -> list[Band]:
    """Below the top tier it is promotion that counts, not the top four."""
    every = bands(season_state.rules, len(season_state.clubs))
    return [band for band in every if band is not Band.TOP4 or not season_state.rules.promotion]

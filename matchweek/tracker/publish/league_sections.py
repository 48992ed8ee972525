"""Building one league's or cup's section of the report from the database."""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.competitions import Competition
from matchweek.football.freshness.leagues import Condition, Freshness
from matchweek.football.records import Match, Status
from matchweek.football.season.bands import Band
from matchweek.football.season.endings import Ending
from matchweek.football.season.playoffs import without_unearned_ties
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.language import _
from matchweek.ratings.odds import implied
from matchweek.report.contents.clubs import Club, ClubFixture
from matchweek.report.contents.fixtures import Chances, Fixture
from matchweek.report.contents.issue import SECTION_KINDS, LeagueSection, RaceWeek
from matchweek.report.contents.rest_of_season.figures import RunIn
from matchweek.report.text.cup_wording import progress
from matchweek.report.text.ending_wording import ending_notes, open_questions
from matchweek.report.text.freshness_wording import warning
from matchweek.report.text.table_wording import deduction_note, format_in_words
from matchweek.report.text.wording import slug
from matchweek.simulation.season_odds import ClubOdds, SeasonOdds
from matchweek.store import matches
from matchweek.store.record import forecasts, odds_history
from matchweek.store.record.forecasts import PublishedForecast
from matchweek.tracker.derive.league_ratings import ONE_DAY
from matchweek.tracker.forecast import models
from matchweek.tracker.forecast.forecasts import WEEK, forecast, last_before, previewed_fixtures, reasons
from matchweek.tracker.forecast.upcoming import Forecaster, MatchChances
from matchweek.tracker.publish.calendar_uids import event_uids
from matchweek.tracker.publish.club_ratings import RatingsReader
from matchweek.tracker.publish.rest_of_season import rest_of_season
from matchweek.tracker.query.freshness import unconfirmed
from matchweek.tracker.query.table_checks import source_notes
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.final_odds import known_chances
from matchweek.tracker.seasons.rest_of_season.run_in import elos_of, run_ins
from matchweek.tracker.seasons.season_odds import current_season_odds, european_notes, races_of, stored_weeks
from matchweek.tracker.seasons.standings import ending_at, load_season, outside_table, remarks

# As long as a Nordic winter. A fixture further off than this is not the next season's first.
CLOSE_SEASON = dt.timedelta(days=160)


class SectionBuilder:
    """Builds the sections in one database session, giving every club's page a unique file name.

    Leagues must be built before cups, whose clubs share the pages that they have from their leagues.
    `since` is the time of the issue that changes are measured from, and `favourites` holds club ids.
    """

    def __init__(
        self, session: Session, home: Home, now: dt.datetime, since: dt.datetime, favourites: Collection[int]
    ) -> None:
        self._session, self._home, self._now, self._since, self._favourites = session, home, now, since, favourites
        self._zone = home.settings.timezone
        self._model = models.serving(session, now)
        self._slugs: set[str] = set()
        self._pages: dict[int, str] = {}
        self.ratings = RatingsReader(session, home.regulations, now)
        self._full_names = {club: details.full_name for club, details in self.ratings.details.items()}

    def section(self, state: Freshness) -> LeagueSection:
        """The section for the league and season in `state`."""
        assert state.season is not None
        session, now, league = self._session, self._now, state.league
        season = load_season(session, self._home, league, state.season)
        ending = ending_at(session, season, now, now)
        season_state = ending.state
        season_odds, no_odds_reason = self._season_odds(season, season_state)
        weeks = self._race_weeks(season, season_odds, ending)
        members = self._members(season, season_state, season_odds, weeks)
        for club in members.values():
            club.unknown_bands = ending.unknown_bands(club.id)
            club.is_place_unknown = bool(ending.unknown_places(club.id))

        listed = [*season_state.matches, *season_state.knockouts, *self._playoffs(season)]
        if state.condition is Condition.SUSPENDED:
            listed = [_postponed_if_due(match, league.day(now) + WEEK * ONE_DAY) for match in listed]
        week = previewed_fixtures(session, [state], now)
        listed += [match for match in week if match.season != season.season]
        shown_bands = races_of(season) if season_odds else []
        ahead, matches_left = self._chances_ahead(state, season, season_state, listed)
        calendar_fixtures = self._fixtures(state, listed, week, members, season_odds, shown_bands, ahead)
        fixtures = [fixture for fixture in calendar_fixtures if fixture.match.status is not Status.CANCELLED]
        ties = season_state.ties
        tie_of = {leg.id: tie for tie in ties for leg in tie.legs}
        for fixture in fixtures:
            fixture.tie = tie_of.get(fixture.match.id)
            fixture.home.fixtures.append(ClubFixture(fixture, at_home=True))
            fixture.away.fixtures.append(ClubFixture(fixture, at_home=False))

        if not any(fixture.has_new_result for fixture in fixtures):  # any change in the odds is simulation noise
            for club in members.values():
                club.last_week_odds = None

        today, week_ids = league.day(now), {match.id for match in week}
        future = matches.between(session, [league.id], today, today + CLOSE_SEASON)
        next_season_days = [match.date for match in future if match.season > season.season]
        unplayed = [] if state.halted else [f for f in fixtures if not f.match.has_result and not f.upcoming]
        recent = [f for f in unplayed if league.day(self._since) <= f.match.date <= today + WEEK * ONE_DAY]
        to_rearrange = [f for f in unplayed if f.match.status is Status.POSTPONED and not state.finished]
        return SECTION_KINDS[league.kind](
            league=league,
            season=season.season,
            clubs=list(members.values()),
            fixtures=fixtures,
            calendar_fixtures=calendar_fixtures,
            week_fixtures=[fixture for fixture in fixtures if fixture.match.id in week_ids],
            awaited=[fixture for fixture in recent if fixture.match.status is Status.SCHEDULED],
            postponed=[fixture for fixture in recent if fixture in to_rearrange],
            to_rearrange=to_rearrange,
            resumes=min([fixture.day for fixture in fixtures if fixture.upcoming] or next_season_days, default=None),
            finished=state.finished,
            condition=state.condition,
            warning=warning(state, self._zone),
            races=shown_bands,
            no_odds_reason=no_odds_reason,
            weeks=weeks,
            remarks=[
                *remarks(season_state, self._full_names),
                *ending_notes(ending, self._full_names),
                *source_notes(session, season, now, self._full_names),
            ],
            table_is_final=season_state.table_is_final if season_state.knockout else state.finished,
            phases=season.rules.phases,
            groups=_groups(season, members.values()),
            ties=ties,
            stakes=season_odds.stakes if season_odds else (),
            european_notes=european_notes(session, season, now, now) if Band.CHAMPIONS_LEAGUE in shown_bands else (),
            packed_input=season_odds.packed_input if season_odds else "",
            has_ties_to_come=bool(ending.still_playing),
            open_questions=open_questions(ending, self._full_names),
            format_in_words=format_in_words(season.rules, season_state.full_size),
            rest=rest_of_season(session, self._home, season, season_state, season_odds, matches_left, now),
            has_divided=season_state.groups() is not None,
            undated=[] if state.finished or state.halted else _undated(season_state),
            opponents=season_odds.opponents if season_odds else (),
        )

    def _chances_ahead(
        self, state: Freshness, season: LeagueSeason, season_state: SeasonState, listed: Sequence[Match]
    ) -> tuple[dict[int, MatchChances], list[RunIn]]:
        """The chances of the `listed` matches that are to come, by id, and the run-ins. None where play has stopped."""
        session, home, now = self._session, self._home, self._now
        model = None if state.halted else models.serving(session, now, state.league)
        if model is None:
            return {}, []
        forecaster = Forecaster(session, home, state.league, model, now)
        ahead = forecaster.upcoming(listed)
        if not season_state.remaining():
            return ahead, []
        return ahead, run_ins(forecaster, season_state, ahead, elos_of(session, home, season, now))

    def _playoffs(self, season: LeagueSeason) -> Sequence[Match]:
        """The matches that count neither in the table nor in the knockout, such as play-offs for promotion."""
        return without_unearned_ties(outside_table(self._session, season, self._now))

    def _season_odds(self, season: LeagueSeason, season_state: SeasonState) -> tuple[SeasonOdds | None, str | None]:
        """The season odds and None, or None and a sentence on why there are no odds."""
        if models.serving(self._session, self._now, season.league) is None and not season_state.finished:
            return None, _("%(league)s has no season odds yet: no model has been trained.", league=season.league.name)
        try:
            season_odds = current_season_odds(self._session, season, self._now)
        except NoSeasonOddsError as error:
            return None, str(error)
        return season_odds, None

    def _race_weeks(self, season: LeagueSeason, season_odds: SeasonOdds | None, ending: Ending) -> list[RaceWeek]:
        """The season odds of each stored week, oldest first, followed by today's."""
        if season_odds is None:
            return []
        today = self._now.astimezone(self._zone).date()
        weeks = [
            RaceWeek(week.day, week.kind is odds_history.WeekKind.RECONSTRUCTED, _by_club(week.club_odds))
            for week in stored_weeks(self._session, season, self._now)
            if week.day < today and set(_by_club(week.club_odds)) == set(season.clubs)
        ]
        latest = {odds.club: known_chances(odds, ending) for odds in season_odds.club_odds}
        # Once the season is over the odds no longer change, so today is not added and the chart ends with the season.
        if weeks and not season_odds.stakes and weeks[-1].club_odds == latest:
            return weeks
        return [*weeks, RaceWeek(today, False, latest)]

    def _members(
        self, season: LeagueSeason, season_state: SeasonState, season_odds: SeasonOdds | None, weeks: Sequence[RaceWeek]
    ) -> dict[int, Club]:
        """The league's clubs by id, in table order, complete but for their fixtures."""
        league, since = season.league, self._since.astimezone(self._zone).date()
        ratings = self.ratings.of_members(league)
        club_odds = _by_club(season_odds.club_odds) if season_odds else {}
        last_week = next((week.club_odds for week in weeks if abs(week.day - since) <= odds_history.SAME_WEEK), {})
        members = {}
        for row in season_state.table():
            club = members[row.club] = self._club(row.club, league)
            club.standing = row if season_state.has_table else None
            club.club_odds, club.last_week_odds = club_odds.get(club.id), last_week.get(club.id)
            club.ratings, club.history = ratings[club.id], self.ratings.history(club.id)
            club.country, club.rank = self.ratings.country(club.id), self.ratings.ranks.get(club.id)
            club.deduction_note = deduction_note(season_state, club.id, club.full_name)
            club.progress = progress(season_state, row) if season_state.knockout else None
        for club in sorted(members.values(), key=lambda club: club.id):
            if not league.is_cup or club.id not in self._pages:  # a cup shares the page that a club has from its league
                country = club.country.id if club.country else league.pool
                name = slug(f"{country} {club.name}", self._slugs)
                self._slugs.add(name)
                self._pages[club.id] = f"clubs/{name}.html"
            club.page = self._pages[club.id]
        return members

    def _club(self, club: int, league: Competition) -> Club:
        name, full_name = self.ratings.details[club][:2]
        return Club(club, name, full_name, league, favourite=club in self._favourites)

    def _last_forecasts(
        self, league: Competition, listed: Sequence[Match], week: Sequence[Match]
    ) -> dict[int, PublishedForecast]:
        """Each match's last forecast before kick-off, by match id.

        A league that is imported but not followed has no stored forecasts, so this week's are computed here.
        """
        record = forecasts.record(self._session, [league.id], min(match.date for match in listed))
        published = {}
        for match in listed:
            made_by_now = [made for made in record.get(match.id, []) if made.made_at <= self._now]
            # A fixture of the coming week whose time is not known may have passed its deadline, and is still shown.
            deadline = league.end_of(match.date) if match in week else league.forecast_deadline(match)
            last = last_before(made_by_now, deadline)
            if last:
                published[match.id] = last
        if self._model and league not in (*self._home.followed, *self._home.cups):
            current = forecast(self._session, self._home, week, self._model, self._now)[0]
            published |= {made.match_id: made for made in current}
        return published

    def _fixtures(
        self,
        state: Freshness,
        listed: Sequence[Match],
        week: Sequence[Match],
        members: dict[int, Club],
        season_odds: SeasonOdds | None,
        shown_bands: Collection[Band],
        ahead: Mapping[int, MatchChances],
    ) -> list[Fixture]:
        """A fixture for each match in `listed`, in kick-off order. `week` holds the next seven days' matches."""
        league = state.league
        published = self._last_forecasts(league, listed, week)
        stakes = [stake for stake in (season_odds.stakes if season_odds else ()) if stake.band in shown_bands]
        unconfirmed_ids = unconfirmed(self._session, self._home, league, (match.season for match in listed))
        uids = event_uids(self._session, self._home.catalogue, league, listed)
        fixtures = []
        for match, uid in zip(listed, uids, strict=True):
            host, visitor = (members.get(club) or self._club(club, league) for club in (match.home, match.away))
            fixture = Fixture(match, host, visitor, match.kickoff and match.kickoff.astimezone(self._zone), uid)
            scheduled = match.status is Status.SCHEDULED
            fixture.unconfirmed = scheduled and (state.halted or match.id in unconfirmed_ids)
            fixture.upcoming = match in week or (
                scheduled and not state.halted and league.forecast_deadline(match) > self._now
            )
            was_played = match.status in (Status.PLAYED, Status.FINAL_SCORE_ONLY)
            fixture.has_new_result = was_played and league.result_known_at(match) > self._since
            if match.status is Status.FINAL_SCORE_ONLY:  # forecasts and odds are for 90 minutes, so none is judged
                fixtures.append(fixture)
                continue
            # A match that has been moved beyond this week does not show the forecast made for its old date.
            last = published.get(match.id)
            if last and (match in week or not fixture.upcoming):
                fixture.forecast, fixture.replayed = last.best, not last.live
                fixture.without_odds = Chances.of(last.without_odds) if len(last.forecasts) > 1 else None
                fixture.reasons = reasons(last.best, host.full_name, visitor.full_name)
            shows_odds = (fixture.has_new_result or not match.has_result) and match.odds.home
            chances = implied(match.odds) if shows_odds else None
            if chances:
                fixture.bookmakers = Chances(*chances)
            if fixture.upcoming:
                fixture.stakes = [stake for stake in stakes if stake.match == match.id]
            if fixture.upcoming and match.id in ahead:
                today = ahead[match.id]
                fixture.clean_sheets = today.home_clean_sheet, today.away_clean_sheet
                if fixture.forecast is None:
                    fixture.unrecorded_chances = Chances(today.home, today.draw, today.away)
            fixtures.append(fixture)
        fixtures.sort(key=lambda fixture: fixture.sort_key)
        return fixtures


def _by_club(club_odds: Iterable[ClubOdds]) -> dict[int, ClubOdds]:
    return {odds.club: odds for odds in club_odds}


def _undated(state: SeasonState) -> list[RemainingMatch]:
    """Return the table's matches that are not scheduled, without those that depend on how it will divide."""
    scheduled = {match.id for match in state.matches if match.status is Status.SCHEDULED}
    is_to_divide = state.groups() is None
    return [left for left in state.remaining() if left.match not in scheduled and not (left.group_leg and is_to_divide)]


def _groups(season: LeagueSeason, members: Iterable[Club]) -> dict[str, list[Club]]:
    """Return the clubs of each drawn group or conference, by its heading. A conference's is its own name."""
    drawn = season.rules.phases.drawn_groups
    groups: dict[str, list[Club]] = {}
    for club in members if drawn else ():
        name = season.group_names[club.id]
        groups.setdefault(name if drawn and drawn.members else _("Group %(name)s", name=name), []).append(club)
    return groups


def join_entries(sections: Sequence[LeagueSection]) -> None:
    """Fill in every club's `entries`. The sections must have the leagues before the cups."""
    by_page: dict[str | None, list[Club]] = {}
    for section in sections:
        for club in section.clubs:
            club.entries = by_page.setdefault(club.page, [])
            # In summer a cup still shows its last season, which is no part of a league's new one.
            league_games = club.entries[0].fixtures if club.entries else []
            if not (section.finished and league_games and league_games[0].fixture.day > section.fixtures[-1].day):
                club.entries.append(club)


def _postponed_if_due(match: Match, until: dt.date) -> Match:
    """A suspended league's match, marked as postponed if it is scheduled on or before `until`."""
    due = match.status is Status.SCHEDULED and match.date <= until
    return match.unplayed()._replace(status=Status.POSTPONED) if due else match

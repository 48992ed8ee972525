"""Season odds: working them out, and the `season` and `stakes` queries."""

import datetime as dt
import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlmodel import Session

from matchweek.errors import MatchweekError
from matchweek.fingerprints import fingerprint_of
from matchweek.football.leagues import League
from matchweek.football.records import Match
from matchweek.football.tables import Band, Campaign, Tie
from matchweek.predictor.features import Examples
from matchweek.predictor.outlook import Outlook, Prospects, settled, summarise
from matchweek.predictor.simulation import RUNS, UNFORESEEN, Floats, simulate, strength_spread
from matchweek.ratings.pool import Pool
from matchweek.report.rows import Cell, Rows
from matchweek.store import clubs, outlooks
from matchweek.store.tables import ModelRow
from matchweek.tracker import lookup, models
from matchweek.tracker.forecasts import previewed_fixtures
from matchweek.tracker.freshness import freshness
from matchweek.tracker.home import Home
from matchweek.tracker.queries import MATCH_COLUMNS, match_cells
from matchweek.tracker.rating import ONE_DAY, pool_before
from matchweek.tracker.standings import Season, chosen_seasons

# Simulated matches are dated this long after the latest result: both sides are rested, and no clock is involved.
A_ROUND_ON = dt.timedelta(days=8)
ROUNDS_WITH_STAKES = 4
# A fixture's stakes leave out a band whose chance it moves by less than this.
SMALLEST_SWING = 0.005

PROSPECT_COLUMNS = (
    *("league", "season", "club", "played", "points", "points_mean", "points_p10", "points_p90"),
    *(f"p_{band}" for band in Band),
)


class NoOutlookError(MatchweekError):
    """A league that gets a plain statement in place of season odds."""


class Question(NamedTuple):
    """A season to play out, with all that the model needs to know."""

    campaign: Campaign
    ties: list[Tie]
    fixtures: Examples  # one for each tie

    @classmethod
    def of(cls, league: League, campaign: Campaign, pool: Pool) -> "Question":
        if campaign.rules.format == "groups":
            raise NoOutlookError(
                f"{league.name} has no season odds: it divides into groups in a way that Matchweek does not simulate. "
                "Its ratings and match forecasts are complete."
            )
        if not campaign.complete_list:
            raise NoOutlookError(
                f"{league.name} has no season odds yet: only {len(campaign.clubs)} of its "
                f"{campaign.rules.clubs} clubs are known."
            )
        ties = campaign.remaining()
        day = (pool.last_day or campaign.matches[0].date) + A_ROUND_ON
        fixtures = [Match(0, league.id, campaign.season, day, tie.home, tie.away) for tie in ties]
        return cls(campaign, ties, Examples(fixtures, pool.preview(fixtures)))

    @property
    def next_matches(self) -> list[int]:
        unplayed = [match for match in self.campaign.matches if not match.has_result]
        latest = max((match.date for match in self.campaign.played), default=dt.date.min)
        return [match.id for match in unplayed if match.date >= latest][
            : ROUNDS_WITH_STAKES * len(self.campaign.clubs) // 2
        ]

    def answer(
        self,
        scorelines: Callable[[Examples], Floats],
        runs: int = RUNS,
        unforeseen: float = UNFORESEEN,
        *,
        stakes: bool = False,
    ) -> Outlook:
        if not self.ties:
            return settled(self.campaign)
        spread = strength_spread(self.campaign, self.fixtures, unforeseen)
        played_out = simulate(self.campaign, self.ties, scorelines(self.fixtures), spread, runs)
        return summarise(self.campaign, self.ties, played_out, self.next_matches if stakes else ())

    def digest(self, model: ModelRow | None) -> str:
        campaign = self.campaign
        facts = (campaign.rules, campaign.table(), self.ties, self.next_matches, model and model.id)
        code = fingerprint_of("predictor", "football")
        scores = [(match.home, match.away, match.score) for match in campaign.played]
        return hashlib.sha256(repr((facts, scores, code)).encode() + self.fixtures.prematch.tobytes()).hexdigest()


def question_at(session: Session, season: Season, moment: dt.datetime) -> Question:
    league = season.league
    return Question.of(
        league, season.at(moment), pool_before(session, league.country, league.day(moment) + ONE_DAY, moment)
    )


def current_outlook(session: Session, season: Season, now: dt.datetime) -> tuple[Outlook, str | None]:
    """The outlook now and, unless it is the stored one, the digest to store it under."""
    question = question_at(session, season, now)
    digest = question.digest(models.serving(session, now))
    if stored := outlooks.latest(session, season.league.id, digest):
        return stored, None
    return question.answer(
        lambda ties: models.load(models.model_now(session, now)).scorelines(ties), stakes=True
    ), digest


def _outlook_on(session: Session, season: Season, moment: dt.datetime, now: dt.datetime) -> Outlook:
    if moment == now:
        return current_outlook(session, season, now)[0]
    return question_at(session, season, moment).answer(
        lambda ties: models.load(models.model_on(session, season.league, season.season, moment, now)).scorelines(ties)
    )


def prospect_cells(season: Season, names: dict[int, str], each: Prospects) -> tuple[Cell, ...]:
    return (
        season.league.id,
        season.season,
        names[each.club],
        *each[1:6],
        *(each.chances.get(band, 0.0) for band in Band),
    )


def list_season(home: Home, leagues: Sequence[str] = (), on: dt.date | None = None) -> Rows:
    now = home.now()
    found: list[tuple[Season, Prospects]] = []
    notes = []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        for season in chosen_seasons(session, home, lookup.followed_leagues(session, home, leagues), None, on):
            try:
                outlook = _outlook_on(session, season, lookup.end_of(season.league, on, now), now)
                found += [(season, each) for each in outlook.prospects]
            except NoOutlookError as statement:
                notes.append(str(statement))
    places = max((len(each.positions) for _, each in found), default=0)
    rows = [
        (*prospect_cells(season, names, each), *each.positions, *[None] * (places - len(each.positions)))
        for season, each in found
    ]
    return Rows((*PROSPECT_COLUMNS, *(f"p_{place + 1}" for place in range(places))), rows, notes)


def list_race(home: Home, leagues: Sequence[str] = (), season: int | None = None) -> Rows:
    """The stored season odds of each week."""
    with lookup.reading(home) as session:
        names = clubs.names(session)
        rows = [
            (week.day, week.kind.value, *prospect_cells(each, names, prospects))
            for each in chosen_seasons(session, home, lookup.followed_leagues(session, home, leagues), season, None)
            for week in outlooks.weeks(session, each.league.id, each.season)
            if week.day <= home.today()
            for prospects in week.prospects
        ]
    return Rows(("week", "kind", *PROSPECT_COLUMNS), rows, () if rows else ["No week is stored yet; a pass adds them."])


def list_stakes(home: Home, leagues: Sequence[str] = ()) -> Rows:
    """What each fixture of the coming week is worth to each of its clubs."""
    now = home.now()
    rows: list[tuple[Cell, ...]] = []
    notes = []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        for season in chosen_seasons(session, home, lookup.followed_leagues(session, home, leagues), None, None):
            try:
                stakes = current_outlook(session, season, now)[0].stakes
            except NoOutlookError as statement:
                notes.append(str(statement))
                continue
            rows += [
                (*match_cells(match, names), names[stake.club], stake.band.value, *stake[3:])
                for match in previewed_fixtures(session, [freshness(session, home, season.league)], now)
                for stake in stakes
                if stake.match == match.id and abs(stake.swing) >= SMALLEST_SWING
            ]
    return Rows((*MATCH_COLUMNS, "club", "band", "p_now", "if_win", "if_draw", "if_loss"), rows, notes)

"""Choosing and wording the report's highlights: big matches, upsets and changes in the odds."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from matchweek.football.season.bands import Band
from matchweek.language import N_, _, ngettext
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS, CLOSING_ODDS
from matchweek.report.contents.changes import OddsMove, Upset, move_in_words, notable_moves
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Chances, Fixture, Outcome
from matchweek.report.contents.issue import ForecasterScore, LeagueSection, ReportContents, TrackRecord
from matchweek.report.contents.time_of_year.choosing import season_stories
from matchweek.report.contents.time_of_year.story import KeyPoint, SeasonStory
from matchweek.report.contents.top_story import TopStory, by_importance, top_story
from matchweek.report.contents.writing import Prose
from matchweek.report.text.cup_wording import extra_time
from matchweek.report.text.wording import full_date, listed, long_day, number, ordinal, sentences, shares

# Set by judgement: a win is an upset if its chance was below the usual chance of a draw.
UPSET_CHANCE = 0.27
NOTABLE_DISAGREEMENT = 3  # percentage points; rounding alone can make one or two
ENOUGH_TO_JUDGE = 200  # matches; with fewer, "level" would only mean that the margin is wide
FEWEST_TO_REVIEW = 3  # matches; of fewer, the forecasts may expect to call none
BIG_MATCHES, LIST_LENGTH = 7, 6
# The verdict on our forecasts against each kind of odds: if ours are clearly worse, worse, better, or clearly better.
_VERDICTS = {
    AVERAGE_ODDS: (
        N_("Matchweek did worse than the bookmakers’ average odds."),
        N_("Matchweek and the bookmakers’ average odds are level, within the margin of error."),
        N_("Matchweek and the bookmakers’ average odds are level, within the margin of error."),
        N_("Matchweek did better than the bookmakers’ average odds."),
    ),
    CLOSING_ODDS: (
        N_("The closing odds, taken at kick-off, beat Matchweek."),
        N_("The closing odds, taken at kick-off, beat Matchweek, though by less than the margin of error."),
        N_("Matchweek beat the closing odds, taken at kick-off, though by less than the margin of error."),
        N_("Matchweek beat the closing odds, taken at kick-off."),
    ),
}


class Disagreement(NamedTuple):
    """A match in which the model, without seeing the odds, rates one side above the bookmakers."""

    fixture: Fixture
    club: Club  # the side that the model rates above the bookmakers
    model: int  # its chance of winning, in percent
    bookmakers: int


class ForecastReview(NamedTuple):
    """Last week's forecasts against their results."""

    matches: int
    called: int  # how many ended in the outcome forecast as likeliest
    expected: float  # how many the forecasts themselves expected to call
    replayed: bool  # some forecast was made with the clock set back

    @property
    def expected_in_words(self) -> str:
        return number(self.expected, digits=0 if self.matches >= FEWEST_TO_REVIEW else 1)


def why_no_fixtures(section: LeagueSection) -> str:
    """A sentence or two on why a league or a cup has no match in the coming week."""
    if section.warning:
        return _("No fixture can be shown, because its data is out of date.")
    if section.suspended:
        return _suspension(section)
    if section.finished:
        return sentences(_season_is_over(section), *section.open_questions, _next_season(section))
    if section.resumes is None:
        return _("No source lists its next fixtures yet.")
    day = full_date(section.resumes)
    if not section.results:
        return _("The %(season)s season starts on %(day)s.", season=section.season_label, day=day)
    return section.break_note(day)


def _suspension(section: LeagueSection) -> str:
    suspended = _("The league is suspended.")
    if section.latest_result:
        day = full_date(section.latest_result)
        suspended = _("The league is suspended: no match has been played since %(day)s.", day=day)
    return sentences(suspended, _("Its fixtures will be shown again when play resumes."))


def _season_is_over(section: LeagueSection) -> str:
    champions = listed([club.full_name for club in section.clubs if club.chance(Band.TITLE) == 1])
    season = section.season_label
    if section.has_ties_to_come and champions:
        return _("The %(season)s regular season is over: %(club)s are champions.", season=season, club=champions)
    if section.has_ties_to_come:
        return _("The %(season)s regular season is over.", season=season)
    if champions:
        return _("The %(season)s season is over: %(club)s are champions.", season=season, club=champions)
    return _("The %(season)s season is over.", season=season)


def _next_season(section: LeagueSection) -> str:
    """A sentence on when a finished league starts again. Empty while it has ties to come."""
    if section.has_ties_to_come:
        return ""
    if section.resumes:
        return _("Play resumes on %(day)s.", day=full_date(section.resumes))
    return _("Next season’s fixtures are not out yet.")


def when_play_resumes(section: LeagueSection) -> str:
    """A sentence on a league's next round, if the coming week has only a stray match or two of it. Otherwise empty."""
    if not section.has_only_stray_matches:
        return ""
    day = long_day(section.next_round[0].day)
    return _("There is no full round in the next seven days. Play resumes on %(day)s.", day=day)


def day_heading(fixtures: Sequence[Fixture]) -> str:
    """The heading for one day's matches of a competition, with their round if it is a knockout's."""
    first = fixtures[0]
    return f"{long_day(first.day)}: {first.round_and_leg}" if first.is_knockout else long_day(first.day)


def postponement(fixture: Fixture) -> str:
    """A postponed match in words, as in "Leeds v Fulham, which was due on Saturday 7 February"."""
    return _("%(match)s, which was due on %(day)s", match=fixture.title, day=long_day(fixture.day))


def standing_in_words(club: Club) -> str:
    """Where a club stands in its competition, as in "3rd, with 20 points" or "out in the last 16"."""
    if club.progress:
        return club.progress
    if not (club.standing and club.standing.played):
        return _("yet to play")
    position, points = ordinal(club.standing.position), club.standing.points
    return ngettext("%(position)s, with %(num)s point", "%(position)s, with %(num)s points", points, position=position)


def club_summary(club: Club) -> str:
    """A sentence on where a club stands in its competition, and another on any results since last week's issue."""
    standing = _("%(competition)s: %(standing)s.", competition=club.league.name, standing=standing_in_words(club))
    if not club.new_results:
        return standing
    # Translators: the results are a list such as "won 2–0 at Leeds and drew 1–1 v Fulham".
    return sentences(standing, _("They %(results)s.", results=club.recap))


def verdict(record: TrackRecord) -> str:
    """Sentences comparing our forecasts with the average and the closing odds, allowing for the margin of error."""
    by_odds = [score for score in record.scores if score.forecaster in _VERDICTS and score.rps_gap is not None]
    if not by_odds:
        return ""
    return sentences(*map(_verdict_against, by_odds)) or _("That is too few to judge by.")


def _verdict_against(odds: ForecasterScore) -> str:
    """The verdict against one kind of odds. Empty if they have priced too few of the matches."""
    if odds.matches < ENOUGH_TO_JUDGE or odds.rps_gap is None or odds.rps_gap_margin is None:
        return ""
    clearly_worse, worse, better, clearly_better = _VERDICTS[odds.forecaster]
    is_clear = abs(odds.rps_gap) > odds.rps_gap_margin
    if odds.rps_gap > 0:
        return _(clearly_worse if is_clear else worse)
    return _(clearly_better if is_clear else better)


class Stories:
    """The highlights of one report, shared by the front page, the email and the feed."""

    def __init__(self, contents: ReportContents) -> None:
        self._contents = contents
        self._previewed = [] if contents.looks_back else contents.week_fixtures

    @cached_property
    def season_stories(self) -> list[SeasonStory]:
        return season_stories(self._contents)

    @cached_property
    def top_story(self) -> TopStory:
        return top_story(self._contents, self.season_stories, self.moves, self.upsets)

    @property
    def headline(self) -> str:
        return self.top_story.headline

    @property
    def opening(self) -> str:
        """The paragraph under the headline, or the start of `own_opening`."""
        return self.top_story.opening

    @property
    def own_opening(self) -> Prose | None:
        """The writer's paragraphs under the headline."""
        return self._contents.writing.opening

    @property
    def lead(self) -> Fixture | None:
        """The match of the week, if that leads the issue."""
        return self.top_story.fixture

    @cached_property
    def big_matches(self) -> list[Fixture]:
        """The week's most important matches that have a forecast. An issue that looks back has none."""
        forecast = [fixture for fixture in self._previewed if fixture.forecast]
        ranked = by_importance(forecast, self._contents)
        ranked.sort(key=lambda fixture: fixture.match.id != self._contents.writing.lead_match_id)
        return ranked[:BIG_MATCHES]

    @property
    def other_big_matches(self) -> list[Fixture]:
        return [fixture for fixture in self.big_matches if fixture is not self.lead]

    @cached_property
    def moves(self) -> list[OddsMove]:
        """The biggest changes in season odds, in percentage points, at most one for each club."""
        notable = []
        for section in self._contents.sections:
            for club in section.clubs:
                notable += notable_moves(club, section.bands)
        biggest: dict[int, OddsMove] = {}
        # A final moves both sides equally, and the winners are the story.
        for move in sorted(notable, key=lambda move: (-move.size, -round(move.weight, 6), not move.is_good)):
            biggest.setdefault(move.club.id, move)
        return list(biggest.values())[:LIST_LENGTH]

    @cached_property
    def elo_moves(self) -> list[Club]:
        """The clubs that rose most, then those that fell most."""
        moved = sorted(self._contents.clubs, key=lambda club: -club.elo_change)
        half = LIST_LENGTH // 2
        risers = [club for club in moved[:half] if club.elo_change >= 1]
        fallers = [club for club in moved[-half:] if club.elo_change <= -1]
        return risers + fallers

    @cached_property
    def upsets(self) -> list[Upset]:
        """Last week's least likely wins, judged by our forecast or, without one, by the bookmakers' odds."""
        found = []
        for fixture in self._contents.new_results:
            chances, outcome = fixture.chances or fixture.bookmakers, fixture.outcome
            is_win = outcome is not Outcome.DRAW and not extra_time(fixture.match)
            if chances and is_win and chances[outcome] < UPSET_CHANCE:
                found.append(Upset(fixture, shares(chances)[outcome]))
        return sorted(found, key=lambda upset: upset.percent)[:LIST_LENGTH]

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        found = [
            _disagreement(fixture, fixture.without_odds, fixture.bookmakers)
            for fixture in self._previewed
            if fixture.without_odds and fixture.bookmakers
        ]
        notable = [gap for gap in found if gap.model - gap.bookmakers >= NOTABLE_DISAGREEMENT]
        return sorted(notable, key=lambda gap: gap.bookmakers - gap.model)[:LIST_LENGTH]

    @cached_property
    def review(self) -> ForecastReview | None:
        forecast = [fixture for fixture in self._contents.new_results if fixture.chances]
        if not forecast:
            return None
        return ForecastReview(
            len(forecast),
            sum(fixture.called for fixture in forecast),
            sum(max(fixture.chances or ()) for fixture in forecast),
            any(fixture.replayed for fixture in forecast),
        )

    @cached_property
    def key_points(self) -> list[KeyPoint]:
        """Last week's biggest move, its biggest upset and how the forecasts did, where there is each."""
        points = []
        if self.moves and move_in_words(self.moves[0]) != self.opening:
            points.append(KeyPoint(_("Biggest move"), move_in_words(self.moves[0])))
        if self.upsets:
            upset = self.upsets[0]
            points.append(KeyPoint(_("Biggest upset"), f"{upset.fixture.title}. {upset.chance_in_words}"))
        if self.review and self.review.matches >= FEWEST_TO_REVIEW:
            text = ngettext(
                "The likeliest outcome came up in %(called)s of %(num)s match; we expected about %(expected)s.",
                "The likeliest outcome came up in %(called)s of %(num)s matches; we expected about %(expected)s.",
                self.review.matches,
                called=self.review.called,
                expected=self.review.expected_in_words,
            )
            points.append(KeyPoint(_("Our forecasts"), text))
        return points

    @property
    def summary(self) -> str:
        """The opening and the key points as plain text, with one paragraph on each line."""
        points = [f"{point.lead_in} {point.text}" for point in self.key_points]
        return "\n".join(filter(None, [self.opening, *points]))


def _disagreement(fixture: Fixture, model: Chances, bookmakers: Chances) -> Disagreement:
    """The side of a match that the model favours more, compared with the bookmakers."""
    ours, theirs = shares(model), shares(bookmakers)
    sides = (
        Disagreement(fixture, fixture.home, ours[Outcome.HOME_WIN], theirs[Outcome.HOME_WIN]),
        Disagreement(fixture, fixture.away, ours[Outcome.AWAY_WIN], theirs[Outcome.AWAY_WIN]),
    )
    return max(sides, key=lambda side: side.model - side.bookmakers)

"""What in a report is worth telling, and in which order."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from matchweek.football.tables import Band
from matchweek.predictor.baselines import AVERAGE_ODDS
from matchweek.predictor.season_odds import Stake
from matchweek.report.contents import Chances, Club, Fixture, LeagueSection, ReportContents, TrackRecord
from matchweek.report.wording import BAND_WORDS, counted, full_date, listed, long_day, ordinal, percent, shares

# Editorial: how much a neutral cares about a point of each chance. A play-off place is about a third of the real thing.
WEIGHTS = {
    Band.TITLE: 1.5,
    Band.PROMOTION: 1.2,
    Band.TOP4: 0.9,
    Band.RELEGATION: 0.6,
    Band.PROMOTION_PLAYOFF: 0.4,
    Band.RELEGATION_PLAYOFF: 0.2,
}
# Two sets of simulations differ by about a point, and that is not news.
NOTABLE_MOVE = 0.02
# Editorial: a winner given less than a draw's usual chance was a real outsider.
UPSET_CHANCE = 0.27
NOTABLE_DISAGREEMENT = 3  # percentage points; rounding alone can make one or two
ENOUGH_TO_JUDGE = 200  # matches; with fewer, "level" would only mean that the margin is wide
BIG_MATCHES, LIST_LENGTH, CONTENDERS = 7, 6, 3


class Worth(NamedTuple):
    """The chance that a match moves most for one of its clubs."""

    club: Club
    stake: Stake
    weight: float


class Move(NamedTuple):
    club: Club
    band: Band
    before: float
    after: float


class Upset(NamedTuple):
    fixture: Fixture
    percent: int
    whose: str  # chance it was


class Disagreement(NamedTuple):
    fixture: Fixture
    club: Club  # the side that the model rates above the bookmakers
    model: int
    bookmakers: int


class Review(NamedTuple):
    """Last week's forecasts against their results."""

    matches: int
    called: int
    expected: float  # how many the forecasts themselves expected to call
    replayed: bool


class Race(NamedTuple):
    band: Band
    clubs: list[Club]


class Point(NamedTuple):
    label: str
    text: str


def worth(fixture: Fixture) -> list[Worth]:
    """For each club with something at stake, home side first. The weight is the move that the match should bring."""
    if (chances := fixture.chances) is None:
        return []
    found = []
    for club, (win, draw, loss) in ((fixture.home, chances), (fixture.away, chances[::-1])):
        options = [
            Worth(club, stake, WEIGHTS[stake.band] * sum(p * abs(given - stake.chance) for p, given in outcomes))
            for stake in fixture.stakes
            if stake.club == club.id and abs(stake.swing) >= NOTABLE_MOVE
            for outcomes in [((win, stake.if_win), (draw, stake.if_draw), (loss, stake.if_loss))]
        ]
        found += sorted(options, key=lambda each: each.weight)[-1:]
    return found


def contenders(section: LeagueSection, band: Band, count: int = CONTENDERS) -> list[Club]:
    return sorted((club for club in section.clubs if club.chance(band)), key=lambda c: -(c.chance(band) or 0))[:count]


def races(section: LeagueSection) -> list[Race]:
    """The front-runners at both ends of the table."""
    ends = (band for band in (Band.TITLE, Band.RELEGATION) if band in section.bands)
    return [Race(band, clubs) for band in ends if (clubs := contenders(section, band))]


def pause(section: LeagueSection) -> str:
    """Why a league has no match in the coming week."""
    if section.warning:
        return "No fixture can be shown, because its data is out of date."
    if section.suspended:
        since = f": no match has been played since {full_date(section.latest_result)}" if section.latest_result else ""
        return f"The league is suspended{since}. Its fixtures will be shown again when play resumes."
    if section.finished:
        champions = [club.name for club in section.clubs if club.chance(Band.TITLE) == 1]
        over = f"The {section.season_label} season is over" + "".join(f": {name} are champions" for name in champions)
        if section.resumes:
            return f"{over}. Play resumes on {full_date(section.resumes)}."
        return f"{over}. The next one’s fixtures are not out yet."
    if section.resumes is None:
        return "No source lists its next fixtures yet."
    if not section.results:
        return f"The {section.season_label} season starts on {full_date(section.resumes)}."
    return f"The league is on a break. Play resumes on {full_date(section.resumes)}."


def situation(club: Club) -> str:
    """Where a club stands, and what it has done since last week."""
    if not (club.standing and club.standing.played):
        return f"Yet to play in this {club.league.name} season."
    text = f"{club.league.name}: {ordinal(club.standing.position)}, with {counted(club.standing.points, 'point')}."
    return text + (f" They {club.story}." if club.news else "")


def verdict(record: TrackRecord) -> str:
    """How the forecasts compare with the bookmakers' at the same hour, claiming no more than the sample shows."""
    for score in record.scores:
        if score.forecaster == AVERAGE_ODDS and score.rps_gap is not None:
            if score.matches < ENOUGH_TO_JUDGE or score.rps_gap_margin is None:
                return "That is too few to judge by."
            if abs(score.rps_gap) <= score.rps_gap_margin:
                return "Matchweek and the bookmakers are level, within the margin of error."
            return f"Matchweek did {'worse' if score.rps_gap > 0 else 'better'} than the bookmakers’ average odds."
    return ""


class Stories:
    def __init__(self, contents: ReportContents) -> None:
        self._contents = contents

    @cached_property
    def big_matches(self) -> list[Fixture]:
        """By what is at stake or, where nothing is, by the strength of the sides. Those in doubt come last."""
        return sorted(
            (fixture for fixture in self._contents.coming if fixture.forecast),
            key=lambda each: (
                self._in_doubt(each),
                -sum(side.weight for side in worth(each)),
                -each.home.elo - each.away.elo,
            ),
        )[:BIG_MATCHES]

    @cached_property
    def lead(self) -> Fixture | None:
        """The match of the week: never one that is unconfirmed, or whose league's data is stale."""
        return next((fixture for fixture in self.big_matches if not self._in_doubt(fixture)), None)

    @property
    def other_big_matches(self) -> list[Fixture]:
        return [fixture for fixture in self.big_matches if fixture is not self.lead]

    def _in_doubt(self, fixture: Fixture) -> bool:
        return fixture.unconfirmed or any(d.warning and d.league is fixture.league for d in self._contents.sections)

    @cached_property
    def moves(self) -> list[Move]:
        """The biggest changes in season odds, one for a club."""
        weighed = [
            (WEIGHTS[band] * abs(change), Move(club, band, club.last_week.chances[band], club.club_odds.chances[band]))
            for section in self._contents.sections
            for club in section.clubs
            if club.club_odds and club.last_week
            for band in section.bands
            if abs(change := club.chance_change(band)) >= NOTABLE_MOVE
        ]
        biggest: dict[Club, Move] = {}
        for _, move in sorted(weighed, key=lambda each: -each[0]):
            biggest.setdefault(move.club, move)
        return list(biggest.values())[:LIST_LENGTH]

    @cached_property
    def elo_moves(self) -> list[Club]:
        """The clubs that rose most, then those that fell most."""
        moved = sorted(self._contents.clubs, key=lambda club: -club.elo_change)
        half = LIST_LENGTH // 2
        return [club for club in moved[:half] if club.elo_change >= 1] + [
            club for club in moved[-half:] if club.elo_change <= -1
        ]

    @cached_property
    def upsets(self) -> list[Upset]:
        found = []
        for fixture in self._contents.news:
            chances, outcome = fixture.chances or fixture.bookmakers, fixture.outcome
            if chances and outcome != 1 and chances[outcome] < UPSET_CHANCE:
                whose = "our chance" if fixture.chances else "by the odds"
                found.append(Upset(fixture, shares(chances)[outcome], whose))
        return sorted(found, key=lambda upset: upset.percent)[:LIST_LENGTH]

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        found = [
            _disagreement(fixture, fixture.alone, fixture.bookmakers)
            for fixture in self._contents.coming
            if fixture.alone and fixture.bookmakers
        ]
        notable = [each for each in found if each.model - each.bookmakers >= NOTABLE_DISAGREEMENT]
        return sorted(notable, key=lambda each: each.bookmakers - each.model)[:LIST_LENGTH]

    @cached_property
    def review(self) -> Review | None:
        forecast = [(fixture, fixture.chances) for fixture in self._contents.news if fixture.chances]
        if not forecast:
            return None
        return Review(
            len(forecast),
            sum(fixture.called for fixture, _ in forecast),
            sum(max(chances) for _, chances in forecast),
            any(fixture.replayed for fixture, _ in forecast),
        )

    @cached_property
    def headline(self) -> str:
        if top := self.lead:
            if not (sides := worth(top)):
                return f"{top.title} is the pick of the week"
            race = BAND_WORDS[max(sides, key=lambda side: side.weight).stake.band][2]
            return f"{top.title} could swing the {race}"
        coming = self._contents.coming
        sections = [section for section in self._contents.sections if not section.warning]
        if not sections:
            return "The data is out of date" if coming else "No fixtures to show, and the data is out of date"
        if coming:
            doubt = ", still to be confirmed" * all(fixture.unconfirmed for fixture in coming)
            return f"{counted(len(coming), 'match')} in the week ahead{doubt}"
        # What follows speaks for every league, which it cannot do while one of them is not known.
        if self._contents.absences or len(sections) < len(self._contents.sections):
            return "No fixtures to show, and some of the data is out of date"
        if suspended := [section.league.name for section in sections if section.suspended]:
            return f"Play is suspended in {listed(suspended) if len(suspended) < 3 else f'{len(suspended)} leagues'}"
        if days := [section.resumes for section in sections if section.resumes]:
            return f"No league football until {long_day(min(days))}"
        return "The season is over" if all(each.finished for each in sections) else "No fixtures are listed yet"

    @cached_property
    def opening(self) -> str:
        """The match of the week or, in a week without one, where the title races stand."""
        return _preview(self.lead) if self.lead else self._leaders()

    @cached_property
    def points(self) -> list[Point]:
        """Last week in ten seconds."""
        return list(self._points())

    @property
    def summary(self) -> str:
        """A paragraph to a line."""
        return "\n".join(filter(None, [self.opening, *(f"{label}. {text}" for label, text in self.points)]))

    def _points(self) -> Iterator[Point]:
        for club, band, before, after in self.moves[:1]:
            cause = f"{club.name} {club.story}, and their" if club.news else ""
            whose = cause or f"{club.name} did not play, but their"
            change = f"{'rose' if after > before else 'fell'} from {percent(before)} to {percent(after)}"
            yield Point("Biggest move", f"{whose} {BAND_WORDS[band][1]} chance {change}.")
        for upset in self.upsets[:1]:
            yield Point("Biggest upset", f"{upset.fixture.title}. The winners’ chance was {upset.percent}%.")
        if review := self.review:
            came = f"The likeliest outcome came up in {review.called} of {counted(review.matches, 'match')}"
            yield Point("Our forecasts", f"{came}; we expected about {review.expected:.0f}.")

    def _leaders(self) -> str:
        leaders = [
            (club, club.chance(Band.TITLE) or 0)
            for section in self._contents.sections
            if not (section.warning or section.suspended)
            for club in contenders(section, Band.TITLE, 1)
        ]
        groups = {
            "Champions": [f"{club.name} ({club.league.name})" for club, chance in leaders if chance == 1],
            "Title favourites": [f"{club.name} ({club.league.name}, {percent(p)})" for club, p in leaders if p < 1],
        }
        return " ".join(f"{heading}: {listed(names)}." for heading, names in groups.items() if names)


def _disagreement(fixture: Fixture, alone: Chances, bookmakers: Chances) -> Disagreement:
    ours, theirs = shares(alone), shares(bookmakers)
    side = max((0, 2), key=lambda place: ours[place] - theirs[place])
    return Disagreement(fixture, fixture.away if side else fixture.home, ours[side], theirs[side])


def _preview(fixture: Fixture) -> str:
    assert fixture.chances
    home, draw, away = shares(fixture.chances)
    text = f"{fixture.league.name}, {long_day(fixture.day)}: we make it "
    text += f"{fixture.home.name} {home}%, the draw {draw}% and {fixture.away.name} {away}%."
    for club, stake, _ in sorted(worth(fixture), key=lambda side: side.weight)[-1:]:
        text += f" If {club.name} win, their {BAND_WORDS[stake.band][1]} chance is {percent(stake.if_win)}; "
        text += f"if they lose, {percent(stake.if_loss)}."
    return text

"""A league's season so far, which is an issue's reading in a break."""

from collections.abc import Sequence

from matchweek.language import _, ngettext
from matchweek.report.contents.clubs import FORM_MATCHES, Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.races import main_race, race
from matchweek.report.contents.stakes import season_weight
from matchweek.report.contents.time_of_year.story import (
    KeyPoint,
    OpeningForecast,
    SeasonStory,
    StoryTable,
    StoryTableRow,
    TimeOfYear,
    expected_points,
    is_one_table,
    opening_forecast,
)
from matchweek.report.text.wording import BAND_WORDS, decimal, listed, ordinal, percent, sentences, signed

# These are set by judgement.
SHARE_OF_TITLE = 0.1  # of a title's weight: more than a stray match has, unless much rests on it
FEWEST_MATCHES = 3  # for the leaders; most leagues reach their first break after three or four
LEAST_SURPRISE = 3  # points from the forecast, which is one win
LONGEST_RUN_IN = 12  # matches


def so_far(section: LeagueSection) -> SeasonStory | None:
    """A league's season so far. None unless it is on a break, or has only a stray match or two in the week."""
    is_resting = section.has_only_stray_matches or not (section.week_fixtures or section.awaited)
    if not is_resting or section.table_is_final or not is_one_table(section) or len(section.clubs) < 2:
        return None
    leaders = section.clubs[0]
    if leaders.standing is None or leaders.standing.played < FEWEST_MATCHES:
        return None
    has_odds = all(club.club_odds for club in section.clubs)
    forecast = opening_forecast(section) if has_odds else None
    gains = _gains(section, forecast) if forecast else {}
    name = section.league.name
    headline = _("%(competition)s at the break: %(club)s are top", competition=name, club=leaders.full_name)
    risers, fallers = _furthest(gains, 1), _furthest(gains, -1)
    if risers:
        headline = _(
            "%(competition)s at the break: %(club)s are the surprise so far", competition=name, club=risers[0].full_name
        )
    summary = sentences(_top_of_table(section), _main_race(section, forecast))
    points = [*_in_form(section), *_luck(section), *_run_in(section)]
    if forecast:
        surprise = _against_forecast(risers, forecast)
        summary = sentences(surprise, section.halving_note if surprise else "", summary, forecast.caveat)
    if forecast and fallers:
        points.insert(0, KeyPoint(_("The let-down"), _against_forecast(fallers, forecast)))
    return SeasonStory(
        section,
        TimeOfYear.BREAK,
        title=_("%(competition)s so far", competition=name),
        headline=headline,
        summary=summary,
        points=points,
        table=_table(section, forecast, gains) if forecast else None,
        is_news=bool(section.new_results),
        weight=SHARE_OF_TITLE * season_weight(section.league),
    )


def _gains(section: LeagueSection, forecast: OpeningForecast) -> dict[Club, int]:
    """How far each club's expected final points have risen since before the season, as readers see them."""
    return {
        club: round(club.club_odds.points_mean) - round(forecast.odds[club].points_mean)
        for club in section.clubs
        if club.club_odds
    }


def _furthest(gains: dict[Club, int], sign: int) -> list[Club]:
    """The clubs whose final points have risen most or, with a `sign` of -1, fallen most. None has if by little."""
    furthest = max((sign * gain for gain in gains.values()), default=0)
    return [club for club, gain in gains.items() if sign * gain == furthest >= LEAST_SURPRISE]


def _against_forecast(clubs: Sequence[Club], forecast: OpeningForecast) -> str:
    """A sentence for each of some clubs on its final points, as expected now and before the season."""
    parts = []
    for club in clubs:
        assert club.standing and club.club_odds
        sentence = ngettext(
            "%(club)s (%(position)s) are on course for %(num)s point; before the season we expected %(before)s.",
            "%(club)s (%(position)s) are on course for %(num)s points; before the season we expected %(before)s.",
            round(club.club_odds.points_mean),
            club=club.full_name,
            position=ordinal(club.standing.position),
            before=expected_points(forecast.odds[club]),
        )
        parts.append(sentence)
    return sentences(*parts)


def _top_of_table(section: LeagueSection) -> str:
    first, second = section.clubs[:2]
    assert first.standing and second.standing
    lead = first.standing.points - second.standing.points
    values = {"club": first.full_name, "other": second.full_name}
    if lead > 0:
        return ngettext(
            "%(club)s are top, %(num)s point ahead of %(other)s.",
            "%(club)s are top, %(num)s points ahead of %(other)s.",
            lead,
            **values,
        )
    if lead == 0:
        return _("%(club)s are top, level on points with %(other)s.", **values)
    return _("%(club)s are top, ahead of %(other)s.", **values)


def _main_race(section: LeagueSection, forecast: OpeningForecast | None) -> str:
    """A sentence on the favourites for the title or for promotion, now and before the season."""
    band = main_race(section)
    favourites = race(section, band).clubs if band else []
    if band is None or not favourites:
        return ""
    club = favourites[0]
    values = {"club": club.full_name, "chance": BAND_WORDS[band].chance, "now": percent(club.chance(band) or 0)}
    if forecast is None or not forecast.has(band):
        return _("%(club)s have the best %(chance)s: %(now)s.", **values)
    before = percent(forecast.chance(club, band))
    return _("%(club)s have the best %(chance)s: %(now)s, from %(before)s before the season.", before=before, **values)


def _in_form(section: LeagueSection) -> list[KeyPoint]:
    """The clubs with the most wins in their last matches, once each has played enough for that to be news."""
    if any(len(club.results) <= FORM_MATCHES for club in section.clubs):
        return []
    wins = {club: sum(game.result_letter == "W" for game in club.form) for club in section.clubs}
    most = max(wins.values())
    if 2 * most < FORM_MATCHES:
        return []
    clubs = [club.full_name for club, count in wins.items() if count == most]
    text = ngettext(
        "%(clubs)s have won %(won)s of their last %(played)s league matches.",
        "%(clubs)s have won %(won)s of their last %(played)s league matches.",
        len(clubs),
        clubs=listed(clubs),
        won=most,
        played=FORM_MATCHES,
    )
    return [KeyPoint(_("In form"), text)]


def _luck(section: LeagueSection) -> list[KeyPoint]:
    """The clubs that are furthest above and below the points that their matches' forecasts expected."""
    clubs = {club.id: club for club in section.clubs}
    parts = []
    for luck in (*section.rest.luck[:1], *section.rest.luck[1:][-1:]):
        if abs(luck.surplus) >= LEAST_SURPRISE:
            sentence = ngettext(
                "%(club)s have won %(num)s point on the pitch, where their matches’ forecasts expected %(expected)s.",
                "%(club)s have won %(num)s points on the pitch, where their matches’ forecasts expected %(expected)s.",
                luck.points,
                club=clubs[luck.club].full_name,
                expected=decimal(luck.expected_points),
            )
            parts += [sentence, section.halved_points_note(clubs[luck.club])]
    return [KeyPoint(_("Luck, or misjudged?"), sentences(*parts))] if parts else []


def _run_in(section: LeagueSection) -> list[KeyPoint]:
    """The clubs with the easiest and the hardest matches left, once so few are left that those differ much."""
    run_ins = section.rest.run_ins
    if len(run_ins) < 2 or any(len(run_in.matches) > LONGEST_RUN_IN for run_in in run_ins):
        return []
    if section.phases.split:  # the opponents are known only until it divides, and then go by the club's group
        return []
    names = {club.id: club.full_name for club in section.clubs}
    text = _(
        "%(easiest)s have the easiest matches left, and %(hardest)s the hardest.",
        easiest=names[run_ins[0].club],
        hardest=names[run_ins[-1].club],
    )
    return [KeyPoint(_("The run-in"), text)]


def _table(section: LeagueSection, forecast: OpeningForecast, gains: dict[Club, int]) -> StoryTable:
    rows = []
    for club in section.clubs:
        assert club.standing and club.club_odds
        final_points = [expected_points(club.club_odds), expected_points(forecast.odds[club]), signed(gains[club])]
        rows.append(StoryTableRow(club.standing.position, club, [str(club.standing.points), *final_points]))
    columns = [_("Points"), _("Final points"), _("Before the season"), _("Change")]
    meaning = _("Final points are averages over the simulated seasons, as they stand now and stood before the season.")
    return StoryTable(columns, rows, sentences(meaning, section.halving_note, forecast.note))

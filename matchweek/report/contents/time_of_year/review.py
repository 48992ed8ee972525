"""The review of a finished season, against the forecast from before it."""

from matchweek.football.season.bands import Band
from matchweek.football.season.tables import Standing
from matchweek.language import _, ngettext
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.stakes import is_final, season_weight
from matchweek.report.contents.time_of_year.story import (
    CUP_CONTENDERS,
    KeyPoint,
    OpeningForecast,
    SeasonStory,
    StoryTable,
    StoryTableRow,
    TimeOfYear,
    expected_order,
    expected_points,
    is_one_table,
    opening_forecast,
    told_races,
)
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import capitalised, decimal, listed, ordinal, percent, sentences

# Both are set by judgement.
SHARE_OF_TITLE = 0.5  # of a title's weight: less than a final to come has, and more than most other matches
LEAST_SURPRISE = 3  # places from the forecast


def review(section: LeagueSection) -> SeasonStory | None:
    """A competition's review. None until its season is over, with any play-offs that a source lists."""
    if not (section.finished and section.results):
        return None
    if section.has_ties_to_come and any(fixture.is_knockout for fixture in section.fixtures):
        return None
    forecast = opening_forecast(section)
    champions = next((club for club in section.clubs if club.chance(Band.TITLE) == 1), None)
    points: list[KeyPoint] = []
    table, top_of_table = None, ""
    if is_one_table(section):
        standings = {club: club.standing for club in section.clubs if club.standing and not club.is_place_unknown}
        top_of_table = _top_of_table(standings)
        points = _outcomes(section, forecast)
        if forecast:
            points += [*_surprises(standings, forecast), *_accuracy(section, standings, forecast)]
            table = _final_table(section, forecast)
    elif forecast and forecast.has(Band.TITLE) and all(club.progress for club in section.clubs):
        table = _contenders(section, forecast)
    summary = sentences(
        top_of_table, _final(section), _title_forecast(champions, forecast), forecast and forecast.caveat
    )
    return SeasonStory(
        section,
        TimeOfYear.AFTER_SEASON,
        title=_("%(competition)s %(season)s in review", competition=section.league.name, season=section.season_label),
        headline=_headline(section, champions),
        summary=summary,
        points=points,
        table=table,
        is_news=bool(section.new_results),
        weight=SHARE_OF_TITLE * season_weight(section.league),
    )


def _headline(section: LeagueSection, champions: Club | None) -> str:
    values = {"competition": section.league.name, "season": section.season_label}
    if champions is None:
        return _("%(competition)s %(season)s in review", **values)
    if section.round_bands:
        return _("%(club)s win the %(competition)s", club=champions.full_name, competition=section.league.name)
    return _("%(competition)s %(season)s in review: %(club)s are champions", club=champions.full_name, **values)


def _top_of_table(standings: dict[Club, Standing]) -> str:
    """A sentence on the top two, if both their places are known."""
    top_two = [club for club, row in standings.items() if row.position <= 2]
    if len(top_two) != 2:
        return ""
    first, second = top_two
    points = standings[first].points
    lead = points - standings[second].points
    values = {"club": first.full_name, "other": second.full_name, "lead": lead}
    if lead > 0:
        return ngettext(
            "%(club)s finished top with %(num)s point, %(lead)s more than %(other)s.",
            "%(club)s finished top with %(num)s points, %(lead)s more than %(other)s.",
            points,
            **values,
        )
    if lead == 0:
        return ngettext(
            "%(club)s finished top with %(num)s point, as many as %(other)s.",
            "%(club)s finished top with %(num)s points, as many as %(other)s.",
            points,
            **values,
        )
    return _("%(club)s were placed top, ahead of %(other)s.", club=first.full_name, other=second.full_name)


def _final(section: LeagueSection) -> str:
    """The result of the final, if the season ended with one."""
    last = section.results[-1]
    if not is_final(last):
        return ""
    if last.tie and last.tie.next_round is None:
        result = _("The final ended %(match)s.", match=last.title)
    else:
        result = _("The play-off final ended %(match)s.", match=last.title)
    return sentences(result, last.tie_note if last.match.details.leg else "")


def _title_forecast(champions: Club | None, forecast: OpeningForecast | None) -> str:
    if champions is None or forecast is None or not forecast.has(Band.TITLE):
        return ""
    favourites = forecast.likeliest(Band.TITLE)[0]
    values = {"club": champions.full_name, "chance": percent(forecast.chance(champions, Band.TITLE))}
    if favourites is champions:
        return _("Before the season we made %(club)s favourites, with a title chance of %(chance)s.", **values)
    return _(
        "Before the season we gave %(club)s a title chance of %(chance)s, and made %(other)s favourites on %(best)s.",
        other=favourites.full_name,
        best=percent(forecast.chance(favourites, Band.TITLE)),
        **values,
    )


def _outcomes(section: LeagueSection, forecast: OpeningForecast | None) -> list[KeyPoint]:
    """The clubs that ended in each leading race besides the title's, with the chance that each had been given."""
    points = []
    for band in told_races(section):
        clubs = [club for club in section.clubs if club.chance(band) == 1]
        if band is Band.TITLE or not clubs:
            continue
        text = f"{listed([club.full_name for club in clubs])}."
        if forecast and forecast.has(band):
            chances = [f"{club.full_name} ({percent(forecast.chance(club, band))})" for club in clubs]
            text = _("%(clubs)s, with their chances before the season.", clubs=listed(chances))
        unknown = [club.full_name for club in section.clubs if band in club.unknown_bands]
        if unknown:
            text = sentences(text, _("It is not known for %(clubs)s.", clubs=listed(unknown)))
        undecided = [club.full_name for club in section.in_doubt(band)]
        if undecided:
            text = sentences(text, _("It is still to be settled for %(clubs)s.", clubs=listed(undecided)))
        points.append(KeyPoint(race_name(band, section.league), text))
    return points


def _forecast_places(forecast: OpeningForecast) -> dict[Club, int]:
    return {club: place for place, club in enumerate(expected_order(forecast.odds), start=1)}


def _surprises(standings: dict[Club, Standing], forecast: OpeningForecast) -> list[KeyPoint]:
    """The clubs that finished furthest above and below their forecast place."""
    expected = _forecast_places(forecast)
    gains = {club: expected[club] - row.position for club, row in standings.items()}
    points = []
    for label, sign in ((_("Furthest above our forecast"), 1), (_("Furthest below our forecast"), -1)):
        furthest = max((sign * gain for gain in gains.values()), default=0)
        if furthest < LEAST_SURPRISE:
            continue
        finishes = [
            _(
                "%(club)s finished %(position)s, where we had them %(forecast)s.",
                club=club.full_name,
                position=ordinal(standings[club].position),
                forecast=ordinal(expected[club]),
            )
            for club, gain in gains.items()
            if sign * gain == furthest
        ]
        points.append(KeyPoint(label, sentences(*finishes)))
    return points


def _accuracy(section: LeagueSection, standings: dict[Club, Standing], forecast: OpeningForecast) -> list[KeyPoint]:
    """How near the forecast came. Nothing is said of a season that was cut short, or whose table is in doubt."""
    was_cut_short = len(section.calendar_fixtures) > len(section.fixtures)
    if was_cut_short or len(standings) < len(section.clubs):
        return []
    expected = _forecast_places(forecast)
    places_out = sum(abs(expected[club] - row.position) for club, row in standings.items()) / len(standings)
    in_range = [
        club
        for club, row in standings.items()
        if forecast.odds[club].points_p10 <= row.points <= forecast.odds[club].points_p90
    ]
    miss = _("On average we were %(places)s places out.", places=decimal(places_out))
    ranges = ngettext(
        "%(num)s of the %(clubs)s clubs ended within its likely range of points, as about eight in ten should.",
        "%(num)s of the %(clubs)s clubs ended within their likely range of points; about eight in ten should.",
        len(in_range),
        clubs=len(standings),
    )
    return [KeyPoint(_("How we did"), sentences(miss, ranges))]


def _final_table(section: LeagueSection, forecast: OpeningForecast) -> StoryTable:
    expected = _forecast_places(forecast)
    rows = []
    for club in section.clubs:
        assert club.standing
        cells = [str(club.standing.points), expected_points(forecast.odds[club]), ordinal(expected[club])]
        rows.append(StoryTableRow(club.standing.position, club, cells))
    columns = [_("Points"), _("Forecast points"), _("Forecast place")]
    return StoryTable(columns, rows, sentences(forecast.note, *section.open_questions))


def _contenders(section: LeagueSection, forecast: OpeningForecast) -> StoryTable:
    """How far the favourites came in a competition that a knockout decides. The winners are always among the rows."""
    rows = []
    for place, club in enumerate(forecast.likeliest(Band.TITLE), start=1):
        if place <= CUP_CONTENDERS or club.chance(Band.TITLE) == 1:
            cells = [percent(forecast.chance(club, Band.TITLE)), capitalised(club.progress or "")]
            rows.append(StoryTableRow(place, club, cells))
    note = ngettext(
        "The likeliest winners before the season, of %(num)s club.",
        "The likeliest winners before the season, of %(num)s clubs.",
        len(section.clubs),
    )
    return StoryTable([_("Title chance then"), _("How it ended")], rows, sentences(note, forecast.note))

"""Choosing what leads an issue, and wording its headline and opening. Every form of the issue takes them from here."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Status
from matchweek.football.season.bands import Band
from matchweek.language import _, ngettext
from matchweek.report.contents.changes import OddsMove, Upset, move_in_words, our_chance
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import ReportContents
from matchweek.report.contents.races import leaders
from matchweek.report.contents.stakes import is_final, key_stakes, match_weight, season_weight
from matchweek.report.contents.time_of_year import review
from matchweek.report.contents.time_of_year.story import SeasonStory, TimeOfYear
from matchweek.report.text.cup_wording import round_name
from matchweek.report.text.wording import (
    BAND_WORDS,
    band_words,
    listed,
    long_day,
    percent,
    percentage,
    sentences,
    shares,
)

MOST_IN_HEADLINE = 2  # leagues' names


class TopStory(NamedTuple):
    """What leads an issue."""

    headline: str
    opening: str  # the paragraph under it
    weight: float = 0.0  # on the scale of `stakes.match_weight`
    fixture: Fixture | None = None  # the match of the week, if that is the story and has a forecast
    season_story: SeasonStory | None = None
    competition: Competition | None = None  # that it is about
    band: Band | None = None  # the race in that competition
    needs_headline: bool = False  # the opening cannot be understood without it


def top_story(
    contents: ReportContents,
    season_stories: Sequence[SeasonStory],
    moves: Sequence[OddsMove],
    upsets: Sequence[Upset],
) -> TopStory:
    """The story that leads, with whatever the writer has set in place of Matchweek's own choice and words."""
    writing = contents.writing
    chosen = contents.fixture_with_id(writing.lead_match_id)
    if chosen is None:
        story = _weightiest(contents, season_stories, moves, upsets)
    elif chosen.match.has_result:
        story = _result(chosen)
    else:
        story = _coming_match(chosen)

    if writing.opening:
        story = story._replace(opening=writing.opening.teaser)
    elif writing.headline and story.needs_headline:
        story = story._replace(opening=sentences(f"{story.headline}.", story.opening))
    return story._replace(headline=writing.headline or story.headline)


def _weightiest(
    contents: ReportContents,
    season_stories: Sequence[SeasonStory],
    moves: Sequence[OddsMove],
    upsets: Sequence[Upset],
) -> TopStory:
    """The weightiest story of the week. Of equal ones the first wins, so the order of the competitions counts."""
    is_break = _is_break(contents)
    candidates = [
        _season(story, contents)
        for story in season_stories
        if story.is_news and (is_break or story.time_of_year is not TimeOfYear.BREAK)
    ]
    candidates += _new_champions(contents)
    if contents.looks_back:
        candidates += [*map(_move, moves), *map(_upset, upsets), _number_of_results(contents)]
    else:
        candidates += [*_matches(contents), _without_story(contents)]
    return max(candidates, key=attrgetter("weight"))


def is_in_doubt(fixture: Fixture, contents: ReportContents) -> bool:
    """Whether a match may not be played when it is listed. A final's day is fixed before any source confirms it."""
    is_stale = any(section.warning and section.league is fixture.league for section in contents.sections)
    return is_stale or (fixture.unconfirmed and not is_final(fixture))


def by_importance(fixtures: Sequence[Fixture], contents: ReportContents) -> list[Fixture]:
    """Some coming matches, ranked by what is at stake and then by the sides' Elo. Those in doubt come last."""

    def rank(fixture: Fixture) -> tuple[bool, float, float]:
        return is_in_doubt(fixture, contents), -match_weight(fixture), -fixture.home.elo - fixture.away.elo

    return sorted(fixtures, key=rank)


def _has_stale_data(contents: ReportContents) -> bool:
    return bool(contents.missing_leagues) or any(section.warning for section in contents.sections)


def _is_break(contents: ReportContents) -> bool:
    """Whether it is known that no competition has more than a stray match or two in the coming week."""
    playing = [section for section in contents.sections if section.week_fixtures]
    return all(section.has_only_stray_matches for section in playing) and not _has_stale_data(contents)


def _season(story: SeasonStory, contents: ReportContents) -> TopStory:
    """A competition's piece as the lead. In a week without matches it ends with the day on which play resumes."""
    next_days = [section.resumes for section in contents.leagues if section.resumes]
    pause = ""
    if story.time_of_year is TimeOfYear.BREAK and next_days and not contents.week_fixtures:
        pause = _("No league football until %(day)s.", day=long_day(min(next_days)))
    opening = sentences(story.summary, pause)
    return TopStory(story.headline, opening, story.weight, season_story=story, competition=story.section.league)


def _new_champions(contents: ReportContents) -> Iterator[TopStory]:
    """Yield a story for each league title that the table has settled since the last issue."""
    for section in contents.leagues:
        for club in section.clubs:
            before = club.last_week_odds.chances.get(Band.TITLE) if club.last_week_odds else None
            if section.warning or club.chance(Band.TITLE) != 1 or before in (None, 1):
                continue
            headline = _("%(club)s are %(competition)s champions", club=club.full_name, competition=section.league.name)
            opening = _("%(club)s can no longer be caught.", club=club.full_name)
            if club.new_results:
                opening = _("%(club)s %(results)s, and the title is theirs.", club=club.full_name, results=club.recap)
            weight = review.SHARE_OF_TITLE * season_weight(section.league)
            yield TopStory(headline, opening, weight, competition=section.league, band=Band.TITLE)


def _move(move: OddsMove) -> TopStory:
    values = {"club": move.club.full_name, "race": band_words(move.band, move.club.league).race}
    headline = _("%(club)s lose ground in the %(race)s", **values)
    if move.is_good:
        headline = _("%(club)s gain ground in the %(race)s", **values)
    return TopStory(headline, move_in_words(move), move.weight, competition=move.club.league, band=move.band)


def _upset(upset: Upset) -> TopStory:
    headline = _("%(match)s is the biggest upset", match=upset.fixture.title)
    return TopStory(headline, upset.chance_in_words, competition=upset.fixture.league, needs_headline=True)


def _result(fixture: Fixture) -> TopStory:
    return TopStory(fixture.title, match_in_brief(fixture), competition=fixture.league, needs_headline=True)


def match_in_brief(fixture: Fixture) -> str:
    """Sentences on a match's competition and day, with its forecast or the chance that its result was given."""
    if fixture.match.status is Status.POSTPONED:
        return _("Postponed: %(matches)s.", matches=fixture.title)
    when = _("%(occasion)s, %(day)s.", occasion=fixture.occasion, day=fixture.marked(long_day(fixture.day)))
    if fixture.match.has_result:
        return sentences(when, our_chance(fixture), fixture.tie_note)
    forecast = f"{fixture.chances_in_words}." if fixture.chances else ""
    return sentences(when, forecast, fixture.tie_note)


def _number_of_results(contents: ReportContents) -> TopStory:
    headline = ngettext(
        "%(num)s result since %(day)s",
        "%(num)s results since %(day)s",
        len(contents.new_results),
        day=long_day(contents.since),
    )
    return TopStory(headline, _favourites(contents))


def _matches(contents: ReportContents) -> list[TopStory]:
    """The story of the match of the week, if there is one. A final needs no forecast to be that."""
    able_to_lead = [
        fixture
        for fixture in contents.week_fixtures
        if (fixture.forecast or is_final(fixture)) and not is_in_doubt(fixture, contents)
    ]
    if not able_to_lead:
        return []
    return [_coming_match(by_importance(able_to_lead, contents)[0])]


def _coming_match(fixture: Fixture) -> TopStory:
    return TopStory(
        _billing(fixture),
        _preview(fixture),
        match_weight(fixture),
        fixture if fixture.forecast else None,
        competition=fixture.league,
        band=_band_at_stake(fixture),
        needs_headline=fixture.chances is None,
    )


def _band_at_stake(fixture: Fixture) -> Band | None:
    sides = key_stakes(fixture)
    return max(sides, key=lambda side: side.weight).stake.band if sides else None


def _billing(fixture: Fixture) -> str:
    """The headline for the match of the week."""
    match, cup = fixture.title, fixture.league.name
    if is_final(fixture) and fixture.tie:
        return _("%(match)s in the %(competition)s final", match=match, competition=cup)
    if is_final(fixture):
        return _("%(match)s in the %(competition)s play-off final", match=match, competition=cup)
    if fixture.tie and fixture.tie.next_round:
        next_round = round_name(fixture.tie.next_round)
        return _(
            "%(match)s for a place in the %(competition)s %(round)s", match=match, competition=cup, round=next_round
        )
    band = _band_at_stake(fixture)
    if band is None:
        return _("%(match)s is the pick of the week", match=match)
    return _("%(match)s could swing the %(race)s", match=match, race=band_words(band, fixture.league).race)


def _preview(fixture: Fixture) -> str:
    """The opening paragraph: the chances in the match of the week, and what rests on it."""
    when = {"occasion": fixture.occasion, "day": fixture.marked(long_day(fixture.day))}
    if fixture.chances is None:
        return sentences(_("%(occasion)s, %(day)s.", **when), fixture.tie_note)
    home, draw, away = map(percentage, shares(fixture.chances))
    values = {
        **when,
        "home": fixture.home.full_name,
        "away": fixture.away.full_name,
        "home_chance": home,
        "draw_chance": draw,
        "away_chance": away,
    }
    if fixture.is_knockout:
        forecast = _(
            "%(occasion)s, %(day)s: over 90 minutes we make it %(home)s %(home_chance)s, the draw %(draw_chance)s "
            "and %(away)s %(away_chance)s.",
            **values,
        )
    else:
        forecast = _(
            "%(occasion)s, %(day)s: we make it %(home)s %(home_chance)s, the draw %(draw_chance)s "
            "and %(away)s %(away_chance)s.",
            **values,
        )
    return sentences(forecast, fixture.tie_note or _at_stake(fixture))


def _at_stake(fixture: Fixture) -> str:
    """A sentence on what rests on a match for the side with most at stake, or on a play-off final's prize."""
    sides = key_stakes(fixture)
    if sides:
        club, stake, _weight = max(sides, key=lambda side: side.weight)
        return _(
            "If %(club)s win, their %(chance)s is %(if_win)s; if they lose, %(if_loss)s.",
            club=club.full_name,
            chance=BAND_WORDS[stake.band].chance,
            if_win=percent(stake.if_win),
            if_loss=percent(stake.if_loss),
        )
    favourite = max(fixture.home, fixture.away, key=lambda club: club.chance(Band.PROMOTED) or 0)
    promotion = favourite.chance(Band.PROMOTED)
    if is_final(fixture) and promotion:
        return _("%(club)s are %(chance)s to go up.", club=favourite.full_name, chance=percent(promotion))
    return ""


def _favourites(contents: ReportContents) -> str:
    return leaders([section for section in contents.sections if not (section.warning or section.suspended)])


def _without_story(contents: ReportContents) -> TopStory:
    return TopStory(_headline_without_match(contents), _favourites(contents))


def _headline_without_match(contents: ReportContents) -> str:
    """The headline for a week in which no match can lead."""
    coming = contents.week_fixtures
    current = [section for section in contents.sections if not section.warning]
    if contents.absent_cups and not (contents.sections or contents.missing_leagues):
        return _("No fixtures are listed yet")
    if not current:
        return _("The data is out of date") if coming else _("No fixtures to show, and the data is out of date")
    if coming and all(fixture.unconfirmed for fixture in coming):
        return ngettext(
            "%(num)s match in the week ahead, still to be confirmed",
            "%(num)s matches in the week ahead, still to be confirmed",
            len(coming),
        )
    if coming:
        return ngettext("%(num)s match in the week ahead", "%(num)s matches in the week ahead", len(coming))
    if _has_stale_data(contents):
        return _("No fixtures to show, and some of the data is out of date")
    return _headline_for_pause(contents)


def _headline_for_pause(contents: ReportContents) -> str:
    """The headline for a week without matches. It speaks for every league, so all their data must be current."""
    suspended = [section.league.name for section in contents.sections if section.suspended]
    if len(suspended) > MOST_IN_HEADLINE:
        return ngettext("Play is suspended in %(num)s league", "Play is suspended in %(num)s leagues", len(suspended))
    if suspended:
        return _("Play is suspended in %(leagues)s", leagues=listed(suspended))
    if any(section.has_ties_to_come for section in contents.sections):
        return _("The play-offs are still to be settled")
    next_days = [section.resumes for section in contents.leagues or contents.sections if section.resumes]
    if next_days and contents.leagues:
        return _("No league football until %(day)s", day=long_day(min(next_days)))
    if next_days:
        return _("No matches until %(day)s", day=long_day(min(next_days)))
    if all(section.finished for section in contents.sections):
        return _("The season is over")
    return _("No fixtures are listed yet")

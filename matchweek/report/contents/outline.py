"""The issue's sections: what each says, when it appears, and which of them each form of the issue has.

The front page, the email's two parts and the Markdown file only lay out the blocks that are chosen here.
"""

from collections.abc import Collection, Mapping, Sequence

from matchweek.language import _, ngettext
from matchweek.report.contents import blocks
from matchweek.report.contents.blocks import Block, EmailPart, IssueSection, Note, Paragraph
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import LeagueSection, MissingLeague, ReportContents
from matchweek.report.contents.lead_race import lead_race
from matchweek.report.contents.races import Race, races
from matchweek.report.contents.rest_of_season.settling import week_can_settle
from matchweek.report.contents.stories import (
    Stories,
    club_summary,
    postponement,
    when_play_resumes,
    why_no_fixtures,
)
from matchweek.report.contents.time_of_year.story import SeasonStory
from matchweek.report.contents.top_story import match_in_brief
from matchweek.report.pictures.email_chart import draw_for_email
from matchweek.report.text.wording import BAND_WORDS, UNCONFIRMED, clock, day_month, full_date, long_day, sentences

# The lengths of lists, set by judgement.
CARDS_ON_PAGE = 6
MATCHES_IN_EMAIL, MOVES_IN_EMAIL, UPSETS_IN_EMAIL = 4, 4, 2


def front_page(
    contents: ReportContents, stories: Stories, archived: bool, in_full: Collection[LeagueSection]
) -> list[IssueSection]:
    """The sections of the front page, or of its copy in the archive. It has room for some competitions `in_full`."""
    # An archived issue must not link to a file that a later site may lack.
    site_root = None if archived else ""
    changes = blocks.WeekChanges(stories.moves, stories.upsets, stories.elo_moves)
    opening = IssueSection([*_warnings(contents), *_introduction(contents.branding.introduction), blocks.Lead(stories)])
    leading_piece, other_pieces = _season_pieces(stories, stories.season_stories, with_tables=in_full)
    if contents.looks_back:
        return _shown(
            opening,
            _comments(contents),
            leading_piece,
            _your_clubs(contents, site_root),
            _changes(changes, long_day(contents.since)),
            _all_results(contents, stories),
            *other_pieces,
            _all_races(contents),
        )
    return _shown(
        opening,
        _comments(contents),
        leading_piece,
        _your_clubs(contents, site_root),
        _can_be_settled(contents),
        _more_big_matches(contents, stories),
        *other_pieces,
        _all_races(contents),
        _all_fixtures(contents),
        _disagreements(stories),
        _changes(changes, long_day(contents.since)),
        _all_results(contents, stories),
    )


def email(contents: ReportContents, stories: Stories, online: str | None) -> list[EmailPart]:
    """The parts of every edition of the email, without its footer. `online` is the issue's address on the site."""
    link = []
    if online:
        written_out = _("The whole issue: %(address)s", address=online)
        link.append(blocks.LinkLine(_("Read the whole issue online"), online, written_out))
    opening = [IssueSection([*_opening(contents, stories, contents.branding.introduction), *link])]
    without_introduction = [IssueSection([*_opening(contents, stories, ()), *link])]

    leading = stories.top_story.season_story
    changes = blocks.WeekChanges(stories.moves[:MOVES_IN_EMAIL], stories.upsets[:UPSETS_IN_EMAIL])
    highlights = _shown(
        _can_be_settled(contents),
        _big_matches(stories.big_matches[:MATCHES_IN_EMAIL]),
        _changes(changes, day_month(contents.since)),
    )
    heading = _("League by league") if contents.week_fixtures or contents.looks_back else _("When play resumes")
    competitions = [section for section in contents.sections if section.new_results or not contents.looks_back]
    absent_cups = [_under_subheading(section) for section in _absent_cups(contents)]
    return [
        EmailPart([opening, opening, without_introduction]),
        EmailPart([_shown(_comments(contents))]),
        *([_season_part(leading, stories)] if leading else []),
        _chance_key(contents, stories),
        *_club_parts(contents),
        _chart_part(contents, stories),
        EmailPart([highlights]),
        *(_season_part(story, stories) for story in stories.season_stories if story is not leading),
        EmailPart([[IssueSection(_estimate_note(contents).blocks, heading)] if competitions or absent_cups else []]),
        *(_competition_part(contents, section) for section in competitions),
        EmailPart([absent_cups]),
    ]


def _chance_key(contents: ReportContents, stories: Stories) -> EmailPart:
    """The key to the bars, for those readers whose edition starts with any."""
    key = [IssueSection([blocks.ChanceKey()])]
    if stories.big_matches:
        return EmailPart([key])
    with_chances = [club for club in contents.clubs if any(game.fixture.chances for game in club.next_fixtures)]
    return EmailPart([key], clubs=frozenset(club.id for club in with_chances))


def _club_parts(contents: ReportContents) -> list[EmailPart]:
    """The heading "Your clubs", and a part for every club that a reader could follow."""
    parts = [EmailPart([[IssueSection([], _("Your clubs"))]], clubs=frozenset(club.id for club in contents.clubs))]
    for club in contents.clubs:
        in_full = _club_blocks(contents, club)
        address = club.calendar and contents.address(club.calendar)
        if address:
            written_out = _("Their calendar: %(address)s", address=address)
            in_full.append(blocks.LinkLine(_("Add the club to your calendar"), address, written_out))
        parts.append(EmailPart([[IssueSection(in_full)]], clubs=frozenset([club.id]), sorted_with="clubs"))
    return parts


def _chart_part(contents: ReportContents, stories: Stories) -> EmailPart:
    """The chart of the lead race. It is among the last things to give way to the email's size."""
    race = lead_race(contents, stories.top_story)
    if race is None:
        return EmailPart([[]])
    section, band, chart = race
    title = _("%(competition)s: the %(race)s", competition=section.league.name, race=BAND_WORDS[band].race)
    shown = [IssueSection([blocks.RaceChart(chart, draw_for_email(chart), BAND_WORDS[band].heading)], title)]
    return EmailPart([shown, shown, []])


def _season_part(story: SeasonStory, stories: Stories) -> EmailPart:
    """A competition's piece, which loses its table when it is shortened. In brief it is kept only if it leads."""
    leads = story is stories.top_story.season_story
    summary = "" if leads and not stories.own_opening else story.summary
    forms = [_shown(_season_piece(story, summary, with_table=with_table)) for with_table in (True, False)]
    if leads:
        return EmailPart(forms, story.section.league.id)
    return EmailPart([*forms, []], story.section.league.id, sorted_with="season pieces")


def _competition_part(contents: ReportContents, section: LeagueSection) -> EmailPart:
    forms = []
    for detail in blocks.Detail:
        listed = detail is not blocks.Detail.BRIEF
        if contents.looks_back:
            matches = _results(section, listed=listed)
        else:
            matches = _week(section, listed=listed, with_bars=detail is blocks.Detail.FULL)
        forms.append([_under_subheading(IssueSection([*_races(section), *matches], section.league.name))])
    return EmailPart(forms, section.league.id, sorted_with="competitions")


def email_footer(contents: ReportContents) -> list[Block]:
    return [*_small_print(contents), *_credits(contents)]


def newsletter(
    contents: ReportContents, stories: Stories, pictures: Mapping[str, Sequence[blocks.Picture]]
) -> list[IssueSection]:
    """The sections of the Markdown file, without its footer. `pictures` has each competition's by its id."""
    competitions = []
    for section in contents.sections:
        parts = [*_races(section), *pictures.get(section.league.id, ())]
        if not contents.looks_back:
            parts += _week(section)
        if section.new_results:
            parts.append(blocks.Subheading(_("Results since %(day)s", day=long_day(contents.since))))
            parts.append(blocks.NewResults(section.new_results))
        competitions.append(IssueSection(parts, section.league.name))
    leading_piece, other_pieces = _season_pieces(stories, stories.season_stories, with_tables=contents.sections)
    return _shown(
        IssueSection(_opening(contents, stories, contents.branding.introduction)),
        _comments(contents),
        leading_piece,
        _your_clubs(contents, contents.address("")),
        _can_be_settled(contents),
        _big_matches(stories.big_matches),
        _disagreements(stories),
        _changes(blocks.WeekChanges(stories.moves, stories.upsets), long_day(contents.since)),
        *other_pieces,
        _estimate_note(contents),
        *competitions,
        *_absent_cups(contents),
    )


def newsletter_footer(contents: ReportContents) -> list[Block]:
    footer = _small_print(contents)
    address = contents.address("index.html")
    if address:
        footer.append(blocks.LinkLine(_("See the latest forecasts"), address, address))
    return [*footer, *_credits(contents)]


def _shown(*sections: IssueSection) -> list[IssueSection]:
    """The sections that have something in them."""
    return [section for section in sections if section.blocks]


def _under_subheading(section: IssueSection) -> IssueSection:
    return IssueSection([blocks.Subheading(section.heading), *section.blocks])


def _opening(contents: ReportContents, stories: Stories, introduction: Sequence[str]) -> list[Block]:
    """The start of an issue that is read away from the site, whose every page has the demo's notice already."""
    opening: list[Block] = []
    if contents.invented:
        opening.append(blocks.Notice(_("Demo."), _("These leagues, clubs, results and odds are invented.")))
    return [*opening, *_warnings(contents), *_introduction(introduction), blocks.Lead(stories)]


def _warnings(contents: ReportContents) -> list[Block]:
    """A notice for each competition whose data is out of date."""
    competitions: list[MissingLeague | LeagueSection] = [*contents.missing_leagues, *contents.sections]
    notices: list[Block] = []
    for competition in competitions:
        if competition.warning:
            title = _("%(competition)s: the data is out of date.", competition=competition.league.name)
            notices.append(blocks.Notice(title, competition.warning))
    return notices


def _introduction(paragraphs: Sequence[str]) -> list[Block]:
    return [blocks.Introduction(paragraphs)] if paragraphs else []


def _comments(contents: ReportContents) -> IssueSection:
    """The writer's comments, in the writer's order. They stand together, so that no shorter layout can lose one."""
    names = {section.league.id: section.league.name for section in contents.sections}
    parts: list[Block] = []
    for comment in contents.writing.comments:
        fixture = contents.fixture_with_id(comment.match_id)
        if fixture:
            parts += [blocks.Subheading(fixture.title), Note(match_in_brief(fixture)), blocks.OwnWords(comment.prose)]
        elif comment.match_id is None and comment.competition in names:
            parts += [blocks.Subheading(names[comment.competition]), blocks.OwnWords(comment.prose)]
    if parts and contents.writing_note:
        parts.insert(0, Note(contents.writing_note))
    # Translators: the heading over the newsletter writer's own comments on matches and leagues.
    return IssueSection(parts, _("Our view"), "comments")


def _season_pieces(
    stories: Stories, told: Sequence[SeasonStory], with_tables: Collection[LeagueSection]
) -> tuple[IssueSection, list[IssueSection]]:
    """The section of the piece that leads the issue, which is empty if none does, and those of the others in `told`."""

    def piece(story: SeasonStory, summary: str) -> IssueSection:
        return _season_piece(story, summary, with_table=story.section in with_tables)

    leading = stories.top_story.season_story
    others = [piece(story, story.summary) for story in told if story is not leading]
    if others:  # one entry in the list of contents stands for them all
        others[0] = others[0]._replace(short_heading=_("Whole seasons"))
    if leading is None:
        return IssueSection([]), others
    # Its summary is the issue's opening, unless the writer has written one.
    return piece(leading, leading.summary if stories.own_opening else ""), others


def _season_piece(story: SeasonStory, summary: str, *, with_table: bool) -> IssueSection:
    table = story.table if with_table else None
    parts = [blocks.SeasonPiece(summary, story.points, table)] if summary or story.points or table else []
    return IssueSection(parts, story.title, f"{story.section.league.id}-season")


def _your_clubs(contents: ReportContents, site_root: str | None) -> IssueSection:
    """The favourites, with a link to their calendar unless there is no `site_root` to start its address."""
    parts = [block for club in contents.favourites for block in _club_blocks(contents, club)]
    if parts and site_root is not None:
        address = f"{site_root}calendars/favourites.ics"
        written_out = _("Their calendar: %(address)s", address=address)
        parts.append(blocks.LinkLine(_("Add your clubs’ matches to your calendar"), address, written_out))
    return IssueSection(parts, _("Your clubs"), "favourites")


def _club_blocks(contents: ReportContents, club: Club) -> list[Block]:
    standings = [_standing(entry, contents) for entry in club.entries]
    fixtures = [game.fixture for game in club.next_fixtures]
    return [blocks.FavouriteClub(club, standings, fixtures), *_postponed(contents.postponed_of(club))]


def _standing(club: Club, contents: ReportContents) -> blocks.ClubStanding:
    return blocks.ClubStanding(club, club_summary(club), contents.section_of(club).headline_bands(club))


def _postponed(fixtures: Sequence[Fixture]) -> list[Block]:
    if not fixtures:
        return []
    return [blocks.Postponed(fixtures, _("Postponed: %(matches)s.", matches="; ".join(map(postponement, fixtures))))]


def _can_be_settled(contents: ReportContents) -> IssueSection:
    lines = [] if contents.looks_back else week_can_settle(contents.sections, contents.now.date())
    return IssueSection([Paragraph(line) for line in lines], _("What this week can settle"), "settled")


def _big_matches(fixtures: Sequence[Fixture]) -> IssueSection:
    return IssueSection([blocks.BigMatches(fixtures)] if fixtures else [], _("The matches that matter most"))


def _more_big_matches(contents: ReportContents, stories: Stories) -> IssueSection:
    """The big matches other than the match of the week, which the front page has beside its headline."""
    if not stories.other_big_matches:
        return IssueSection([])
    if contents.cups:
        ranking = _(
            "Ranked by how far the result should move a title race, a place at the top, "
            "a cup run or a relegation fight."
        )
    else:
        ranking = _("Ranked by how far the result should move a title race, a place at the top or a relegation fight.")
    heading = _("More matches that matter") if stories.lead else _("Matches that matter")
    return IssueSection(
        [Note(ranking), blocks.BigMatches(stories.other_big_matches[:CARDS_ON_PAGE])], heading, "stakes"
    )


def _disagreements(stories: Stories) -> IssueSection:
    if not stories.disagreements:
        return IssueSection([])
    explanation = _(
        "Sides that the model, judging by past matches alone, rates above the bookmakers. "
        "The bookmakers know about injuries and the model does not, so the forecasts above listen to both."
    )
    parts = [Note(explanation), blocks.Disagreements(stories.disagreements)]
    return IssueSection(parts, _("Where the model sees it differently"), "disagreements", _("Model v bookmakers"))


def _changes(changes: blocks.WeekChanges, since: str) -> IssueSection:
    if not (changes.moves or changes.upsets or changes.elo_moves):
        return IssueSection([])
    return IssueSection([changes], _("What changed since %(day)s", day=since), "changes", _("What changed"))


def _estimate_note(contents: ReportContents) -> IssueSection:
    return IssueSection([Note(contents.estimate_note)] if contents.estimate_note else [])


def _open_races(section: LeagueSection) -> list[Race]:
    """A competition's leading races. After its season only those are left whose outcome is open or not known."""
    summaries = races(section)
    if not section.finished:
        return summaries
    return [summary for summary in summaries if summary.unknown or section.in_doubt(summary.band)]


def _races(section: LeagueSection) -> list[Block]:
    summaries = _open_races(section)
    return [blocks.Races(summaries)] if summaries else []


def _week(section: LeagueSection, *, listed: bool = True, with_bars: bool = False) -> list[Block]:
    """A competition's coming week: its fixtures, or their number unless they are `listed`, or why it has none."""
    parts: list[Block] = []
    if not section.week_fixtures:
        parts.append(Paragraph(why_no_fixtures(section)))
    elif listed:
        parts.append(blocks.WeekFixtures(section.week_fixtures, with_bars))
    else:
        count = len(section.week_fixtures)
        text = ngettext(
            "%(num)s match, with forecasts on the site.", "%(num)s matches, with forecasts on the site.", count
        )
        parts.append(Paragraph(text))
    if next_round := when_play_resumes(section):
        parts.append(Paragraph(next_round))
    return [*parts, *_postponed(section.postponed)]


def _results(section: LeagueSection, *, listed: bool) -> list[Block]:
    """A competition's new results, or their number unless they are `listed`, and the matches that have none yet."""
    parts: list[Block] = [blocks.NewResults(section.new_results)]
    if not listed:
        count = len(section.new_results)
        parts = [Paragraph(ngettext("%(num)s result, on the site.", "%(num)s results, on the site.", count))]
    return [*parts, *_awaited(section.awaited)]


def _awaited(fixtures: Sequence[Fixture]) -> list[Block]:
    if not fixtures:
        return []
    return [Note(_("No result has come yet for %(matches)s.", matches="; ".join(match.title for match in fixtures)))]


def _absent_cups(contents: ReportContents) -> list[IssueSection]:
    if contents.looks_back:
        return []
    return [IssueSection([Paragraph(cup.note)], cup.league.name) for cup in contents.absent_cups]


def _all_races(contents: ReportContents) -> IssueSection:
    summaries = {section: _open_races(section) for section in [*contents.leagues, *contents.cups]}
    with_races = {section: found for section, found in summaries.items() if found}
    if not with_races:
        return IssueSection([])
    meaning = _("Chances by the end of the season.")
    if contents.new_results:
        meaning = _(
            "Chances by the end of the season, and by how many percentage points they have moved since %(day)s.",
            day=long_day(contents.since),
        )
    note = sentences(meaning, _("Each competition’s page has all its races and clubs."), contents.estimate_note)
    return IssueSection([Note(note), blocks.AllRaces(with_races)], _("The races"), "races", _("The races"))


def _all_fixtures(contents: ReportContents) -> IssueSection:
    if not contents.sections:
        return IssueSection([])
    heading = _("Every fixture") if contents.week_fixtures else _("When play resumes")
    return IssueSection([blocks.AllFixtures(contents.sections, contents.absent_cups)], heading, "fixtures")


def _all_results(contents: ReportContents, stories: Stories) -> IssueSection:
    with_results = [section for section in contents.sections if section.new_results]
    if not with_results:
        return IssueSection([])
    results: list[Block] = [blocks.AllResults(with_results)]
    if contents.looks_back:  # otherwise the fixtures list these
        results += _awaited([fixture for section in contents.sections for fixture in section.awaited])
    if stories.review:
        return IssueSection(results, _("Our forecasts against the results"), "results", _("Results"))
    note = _(
        "No forecast had been published for these. From the next round on, each result stands beside its forecast."
    )
    return IssueSection([Note(note), *results], _("The results"), "results", _("Results"))


def _small_print(contents: ReportContents) -> list[Block]:
    """Paragraphs on what "unconfirmed" means, if a match is, and on when the forecasts were made."""
    paragraphs: list[Block] = []
    if any(fixture.unconfirmed for fixture in contents.week_fixtures):
        paragraphs.append(Paragraph(_(UNCONFIRMED)))
    day, time = full_date(contents.now), clock(contents.now)
    if contents.live:
        made = _("Forecasts as of %(day)s at %(time)s.", day=day, time=time)
    else:
        made = _("Forecasts as of %(day)s at %(time)s, with the clock set for a replay.", day=day, time=time)
    return [*paragraphs, Paragraph(sentences(made, contents.zone_note))]


def _credits(contents: ReportContents) -> list[Block]:
    return [blocks.Credits(contents.credits)] if contents.credits else []

"""What a reader should know of a table's sources, as `table`, `status` and the site all say it."""

import datetime as dt
from collections.abc import Mapping, Sequence

from sqlmodel import Session

from matchweek.football.clubs.names import name_key
from matchweek.football.records import PROVISIONAL, Source
from matchweek.football.season.published import DAYS_TO_SETTLE, ClubRecord, Difference, TableComparison
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState
from matchweek.language import _, ngettext
from matchweek.report.text.cup_wording import dashed
from matchweek.report.text.wording import full_date, sentences
from matchweek.store import clubs, published

CLUBS_NAMED = 2
# A better source brings its results twice a week, so it is normal for openfootball to be ahead for less than this.
USUAL_LEAD = dt.timedelta(days=7)


def comparison(session: Session, season: LeagueSeason, state: SeasonState, day: dt.date) -> TableComparison:
    """A season's results beside the readings of its published table up to a day."""
    details = clubs.details(session)
    full_names = {name_key(details[club].full_name): club for club in season.clubs}
    readings = published.readings(session, season.league.id, season.season, day)
    return TableComparison(state, full_names | season.spellings, readings)


def source_notes(session: Session, season: LeagueSeason, moment: dt.datetime, names: Mapping[int, str]) -> list[str]:
    """Footnotes for a table: the deductions that come from Wikipedia, and any doubt about its results."""
    deductions = season.taken_in_force(season.league.day(moment))
    notes = [_deduction_note(names[club], deduction.total, deduction.since) for club, deduction in deductions.items()]
    return [*notes, *doubts(session, season, moment, names)]


def _deduction_note(club: str, points: int, since: dt.date) -> str:
    """The sentence on a deduction from Wikipedia. Its `points` are negative for a gain, and 0 once it is withdrawn."""
    day = full_date(since)
    if points > 0:
        return ngettext(
            "Wikipedia is the source of %(club)s’s deduction of %(num)s point, counted from %(day)s.",
            "Wikipedia is the source of %(club)s’s deduction of %(num)s points, counted from %(day)s.",
            points,
            club=club,
            day=day,
        )
    if points < 0:
        return ngettext(
            "Wikipedia is the source of %(club)s’s gain of %(num)s point, counted from %(day)s.",
            "Wikipedia is the source of %(club)s’s gain of %(num)s points, counted from %(day)s.",
            -points,
            club=club,
            day=day,
        )
    return _(
        "Wikipedia is the source of %(club)s’s deduction being withdrawn, counted from %(day)s.", club=club, day=day
    )


def doubts(
    session: Session, season: LeagueSeason, moment: dt.datetime, names: Mapping[int, str] | None = None
) -> list[str]:
    """Sentences on why a table's results may be wrong: they are provisional, or Wikipedia's table differs."""
    if season.league.is_cup:
        return []
    state, day = season.at(moment), season.league.day(moment)
    provisional = _provisional_results(session, state, day)
    if not (provisional or published.readings(session, season.league.id, season.season, day)):
        return []
    compared, found = comparison(session, season, state, day), []
    if provisional and not compared.confirms_every_result():
        found.append(_provisional_note(provisional, len(state.played)))
    if differences := compared.lasting_differences():
        disagreement = _disagreement_note(differences, names or clubs.names(session))
        found.append(sentences(disagreement, _likely_cause(len(differences), is_provisional=provisional > 0)))
    return found


def _provisional_note(provisional: int, played: int) -> str:
    if provisional == played:
        return _("This table rests on openfootball’s provisional results alone, and some of its scores may be wrong.")
    return ngettext(
        "For %(num)s match, this table rests on openfootball’s provisional results alone, "
        "and some of its scores may be wrong.",
        "For %(num)s matches, this table rests on openfootball’s provisional results alone, "
        "and some of its scores may be wrong.",
        provisional,
    )


def _disagreement_note(differences: Sequence[Difference], names: Mapping[int, str]) -> str:
    examples = [_example(names[difference.club], difference) for difference in differences[:CLUBS_NAMED]]
    return ngettext(
        "Wikipedia’s table has disagreed with this one for %(days)s days or more on the results of %(num)s club: "
        "%(examples)s.",
        "Wikipedia’s table has disagreed with this one for %(days)s days or more on the results of %(num)s clubs: "
        "%(examples)s.",
        len(differences),
        days=DAYS_TO_SETTLE.days,
        examples="; ".join(examples),
    )


def _provisional_results(session: Session, state: SeasonState, day: dt.date) -> int:
    """How many results only openfootball gives. 0 if a better source is merely a few days behind it."""
    latest = published.last_results(session, state.league, state.season)
    if Source.OPENFOOTBALL not in latest:
        return 0
    better = [last for source, last in latest.items() if source not in {*PROVISIONAL, Source.USER}]
    days = [match.date for match in state.played if max(better, default=dt.date.min) < match.date]
    days = [played_on for played_on in days if played_on <= latest[Source.OPENFOOTBALL]]
    return len(days) if days and (not better or day - min(days) > USUAL_LEAD) else 0


def _example(name: str, difference: Difference) -> str:
    def written(record: ClubRecord) -> str:
        return _(
            "W%(won)s D%(drawn)s L%(lost)s, goals %(goals)s",
            won=record.won,
            drawn=record.drawn,
            lost=record.lost,
            goals=dashed((record.goals_for, record.goals_against)),
        )

    ours, theirs = written(difference.ours), written(difference.theirs)
    return _("%(club)s have %(ours)s here and %(theirs)s there", club=name, ours=ours, theirs=theirs)


def _likely_cause(clubs_differing: int, *, is_provisional: bool) -> str:
    if is_provisional:
        return _("The likely cause is wrong scores from openfootball.")
    if clubs_differing == 1:  # a match would change two clubs' records
        return _("The likely cause is a slip in the article.")
    return _("The likely cause is an awarded match, or a wrong or missing score.")

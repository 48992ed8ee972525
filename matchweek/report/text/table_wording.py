"""The words for a competition's format and races, and for the points that rulings have taken or given."""

from collections.abc import Sequence
from itertools import pairwise

from matchweek.football.competitions import Competition
from matchweek.football.season.bands import Band, bands
from matchweek.football.season.knockouts import Knockout, KnockoutRound
from matchweek.football.season.phases import DrawnGroups, Groups, LeaguePhase, RoundRobin
from matchweek.football.season.races import EUROPEAN_BANDS
from matchweek.football.season.rules import Rules
from matchweek.football.season.tables import SeasonState
from matchweek.language import N_, _, current_language, ngettext, pgettext
from matchweek.report.text.cup_wording import round_name
from matchweek.report.text.wording import BAND_WORDS, band_words, capitalised, listed, ordinal, sentences, signed
from matchweek.rulebook import Deduction

_POINTS_KEPT = {
    "all": N_("They keep all their points."),
    "half_rounded_up": N_("Their points are first halved, and rounded up."),
    "half_rounded_down": N_("Their points are first halved, and rounded down."),
}
# What some places of the final table lead to, for one place and for several.
_PLACES = {
    Band.PROMOTION: (N_("The club in %(places)s goes up."), N_("The clubs in %(places)s go up.")),
    Band.PROMOTION_PLAYOFF: (
        N_("The club in %(places)s enters a play-off for promotion."),
        N_("The clubs in %(places)s enter the play-offs for promotion."),
    ),
    Band.RELEGATION_PLAYOFF: (
        N_("The club in %(places)s enters a play-off to stay up."),
        N_("The clubs in %(places)s enter the play-offs to stay up."),
    ),
    Band.RELEGATION: (N_("The club in %(places)s goes down."), N_("The clubs in %(places)s go down.")),
}


def race_name(band: Band, competition: Competition) -> str:
    """Return a race's heading for a place that shows several competitions, where "Title" could be either's."""
    if band is Band.TITLE or band in EUROPEAN_BANDS:
        return band_words(band, competition, named=True).heading
    return BAND_WORDS[band].heading


def format_in_words(rules: Rules, clubs: int) -> list[str]:
    """Return a paragraph for each of a season's phases, and one on the places that lead up or down."""
    phases = rules.phases
    if phases.is_unknown:
        return [_("The format of this competition is not recorded here.")]
    paragraphs = [_first_phase(rules, clubs)]
    if phases.halves:
        paragraphs.append(_("They do so in each of the season's two halves, which have a table each."))
    if phases.split:
        paragraphs.append(_split(phases.split, clubs))
    elif phases.groups:
        paragraphs.append(_("The table then divides into groups, whose format is not recorded here."))
    if phases.knockout:
        paragraphs.append(_knockout(phases.knockout, follows_table=phases.regular is not None))
    if phases.are_known:
        paragraphs.append(_places(rules, clubs))
    return [paragraph for paragraph in paragraphs if paragraph]


def _how_often(legs: int) -> str:
    if legs == 1:
        return _("once")
    if legs == 2:
        return _("twice")
    return ngettext("%(num)s time", "%(num)s times", legs)


def _matches(count: int) -> str:
    return ngettext("%(num)s match", "%(num)s matches", count)


def _span(places: range) -> str:
    """Return some places, counted from 0, as in "3rd", "1st and 2nd" or "7th to 12th"."""
    if len(places) <= 2:
        return listed([ordinal(place + 1) for place in places])
    return pgettext(
        "places in a table", "%(first)s to %(last)s", first=ordinal(places.start + 1), last=ordinal(places.stop)
    )


def _first_phase(rules: Rules, clubs: int) -> str:
    match rules.phases.regular:
        case RoundRobin() if rules.legs_inferred:  # so another leg may follow
            return _("The %(clubs)s clubs all play each other.", clubs=clubs)
        case RoundRobin(legs):
            return _(
                "The %(clubs)s clubs play each other %(often)s, which makes %(matches)s each.",
                clubs=clubs,
                often=_how_often(legs),
                matches=_matches(rules.regular_rounds(clubs)),
            )
        case LeaguePhase(0):
            return _("The %(clubs)s clubs share one table, and the fixture list says who meets whom.", clubs=clubs)
        case LeaguePhase(matches):
            return _(
                "The %(clubs)s clubs share one table, and play %(matches)s each.",
                clubs=clubs,
                matches=_matches(matches),
            )
        case DrawnGroups(members=members) if members:
            return _(
                "Each conference has a table of its own: %(names)s. The fixture list says who meets whom.",
                names=listed([name for name, _clubs in members]),
            )
        case DrawnGroups(sizes, legs):
            return ngettext(
                "The clubs are drawn into %(num)s group, in which they play each other %(often)s.",
                "The clubs are drawn into %(num)s groups, in which they play each other %(often)s.",
                len(sizes),
                often=_how_often(legs),
            )
    return ""


def _split(split: Groups, clubs: int) -> str:
    parts = [_("The table then divides into groups, and no club can finish outside its own.")]
    limits = pairwise([0, *split.ends(clubs)])
    for (start, end), legs, kept in zip(limits, split.legs_by_group, split.points_by_group, strict=True):
        places = _span(range(start, end))
        parts.append(
            _("The clubs in %(places)s play each other %(often)s more.", places=places, often=_how_often(legs))
        )
        if split.halves_points:
            parts.append(_(_POINTS_KEPT[kept]))
    if not split.halves_points:
        parts.append(_("All keep their points."))
    return sentences(*parts)


def _knockout(knockout: Knockout, *, follows_table: bool) -> str:
    first_round = knockout.rounds[0]
    if follows_table:
        count = knockout.entrants - knockout.guests
        parts = [ngettext("%(num)s club goes on to a knockout.", "%(num)s clubs go on to a knockout.", count)]
    else:
        parts = [_("It is a knockout from the start.")]
    if knockout.guests:
        parts.append(
            ngettext(
                "%(num)s more joins from another competition.",
                "%(num)s more join from another competition.",
                knockout.guests,
            )
        )
    if knockout.byes and follows_table and first_round.draw != "open":
        parts.append(
            ngettext(
                "The best placed has a bye in the %(round)s.",
                "The %(num)s best placed have a bye in the %(round)s.",
                knockout.byes,
                round=round_name(first_round.name),
            )
        )
    names_by_rule: dict[str, list[str]] = {}
    for knockout_round in knockout.rounds:
        names_by_rule.setdefault(_tie_rule(knockout_round), []).append(round_name(knockout_round.name))
    parts += [capitalised(_(rule, rounds=listed(names))) for rule, names in names_by_rule.items()]
    by_lot = [round_name(each_round.name) for each_round in knockout.rounds[:-1] if each_round.draw != "bracket"]
    if by_lot:
        parts.append(_("There is a draw for the %(rounds)s.", rounds=listed(by_lot)))
    return sentences(*parts)


def _tie_rule(knockout_round: KnockoutRound) -> str:
    """Return the message on how a round's ties are played."""
    if knockout_round.has_away_goals:
        return N_("In the %(rounds)s, a tie has two legs and away goals count.")
    if knockout_round.legs == 2:
        return N_("In the %(rounds)s, a tie has two legs.")
    if knockout_round.replays:
        return N_("In the %(rounds)s, a tie is one match, which is replayed if drawn.")
    if knockout_round.neutral:
        return N_("In the %(rounds)s, a tie is one match on neutral ground.")
    return N_("In the %(rounds)s, a tie is one match.")


def _places(rules: Rules, clubs: int) -> str:
    places, parts = bands(rules, clubs), []
    for band, (for_one, for_several) in _PLACES.items():
        if band in places:
            parts.append(_(for_one if len(places[band]) == 1 else for_several, places=_span(places[band])))
    return sentences(*parts)


def deduction_note(state: SeasonState, club: int, name: str) -> str:
    """Return the sentences on the points that a club has lost or gained by rulings, and why. Empty if it has none."""
    points = state.deducted.get(club, 0)
    if not points:
        return ""
    is_undated = club in state.undated and not state.table_is_final
    rulings = state.deductions.get(club, ())
    explain_the_total = sum(ruling.points for ruling in rulings) == points  # a published table may give another
    return sentences(_total(name, points, is_undated=is_undated), _reasons(rulings) if explain_the_total else "")


def _reasons(rulings: Sequence[Deduction]) -> str:
    if not any(ruling.reason for ruling in rulings):
        return ""
    reasons = [_reason(ruling) for ruling in rulings]
    if len(set(reasons)) == 1:
        return _("The reason: %(reason)s.", reason=reasons[0])
    parts = [f"{reason} ({signed(-ruling.points)})" for ruling, reason in zip(rulings, reasons, strict=True)]
    return _("The reasons: %(reasons)s.", reasons=listed(parts))


def _reason(ruling: Deduction) -> str:
    """Return a ruling's reason. The shipped ones are in the catalogue, and a user's stays as it is written."""
    if not ruling.reason:
        return _("not given")
    translations = current_language().translations  # `pgettext` would take a percent sign for a placeholder
    return translations.pgettext("reason for a deduction", ruling.reason).removesuffix(".")


def _total(club: str, points: int, *, is_undated: bool) -> str:
    count = abs(points)
    if points > 0 and is_undated:
        return ngettext(
            "%(club)s lost %(num)s point by a ruling, counted from the start of the season.",
            "%(club)s lost %(num)s points by a ruling, counted from the start of the season.",
            count,
            club=club,
        )
    if is_undated:
        return ngettext(
            "%(club)s gained %(num)s point by a ruling, counted from the start of the season.",
            "%(club)s gained %(num)s points by a ruling, counted from the start of the season.",
            count,
            club=club,
        )
    if points > 0:
        return ngettext(
            "%(club)s lost %(num)s point by a ruling.", "%(club)s lost %(num)s points by a ruling.", count, club=club
        )
    return ngettext(
        "%(club)s gained %(num)s point by a ruling.", "%(club)s gained %(num)s points by a ruling.", count, club=club
    )

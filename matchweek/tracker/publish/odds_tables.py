"""The rows of `season` as the cells of a picture: each club's points and races, or its final positions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matchweek.football.season.bands import ROUTES, Band
from matchweek.language import _, ngettext
from matchweek.report.pictures.colours import chance_colour
from matchweek.report.pictures.race_charts import chance_figure
from matchweek.report.pictures.tables import TableCell
from matchweek.report.text.wording import BAND_WORDS, decimal, tone, translated_club
from matchweek.tracker.runtime.logs import printable
from matchweek.tracker.seasons.season_odds import WITHOUT_WHAT_IF

Record = Mapping[str, Any]
EVEN_SHARE = 0.5  # stands for a position's chance where the order of two clubs is not known


class OddsTable(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    notes: Sequence[str]  # sentences


def has_rounds(races: Sequence[Band]) -> bool:
    """Whether some of the races are to reach a knockout's rounds."""
    return Band.FINAL in races


def races_table(odds: Sequence[Record], races: Sequence[Band]) -> OddsTable:
    """Each club's points and chances. Of a knockout, the rounds and the clubs that are settled are left out."""
    notes = []
    if has_rounds(races):
        bands = [band for band in races if _is_open(odds, band)] or list(races)
        shows_points = any(club["points"] != club["points_mean"] for club in odds)
    else:
        bands = [band for band in Band if band in races]
        shows_points = True
    if not shows_points:
        still_in = _still_in(odds, bands)
        if len(still_in) < len(odds):
            notes.append(
                ngettext(
                    "Not listed: %(num)s club with no chance left.",
                    "Not listed: %(num)s clubs with no chance left.",
                    len(odds) - len(still_in),
                )
            )
        odds = still_in

    headings = _name_headings(odds)
    notes.append(_("Chances by the end of the season."))
    if shows_points:
        headings += [_("Played"), _("Points"), _("Final points"), _("Likely range")]
        notes.append(_("Final points are the average, then the range of eight seasons in ten."))
    headings += [BAND_WORDS[band].heading for band in bands]
    for band, (_automatic, playoff) in ROUTES.items():
        if band in bands and playoff in bands:
            notes.append(_("%(race)s is by any route, play-offs included.", race=BAND_WORDS[band].heading))

    rows = []
    for club in odds:
        points = _points_cells(club) if shows_points else []
        rows.append([*_name_cells(club), *points, *(_chance_cell(club, band) for band in bands)])
    return OddsTable(headings, rows, notes)


def positions_table(odds: Sequence[Record]) -> OddsTable:
    """Each club's chance of every final position in its table, with the clubs in the order that is expected."""
    table_sizes = Counter(_group(club) for club in odds)
    places = range(1, max(table_sizes.values()) + 1)
    rows = []
    for club in sorted(odds, key=lambda club: (_group(club), _expected_place(club, table_sizes[_group(club)]))):
        size = table_sizes[_group(club)]
        cells = [_position_cell(club[f"p_{place}"]) if place <= size else TableCell("") for place in places]
        rows.append([*_name_cells(club), *cells])
    note = _("The chance of every final position, in %%. An empty cell is under 1%%.")
    return OddsTable([*_name_headings(odds), *map(str, places)], rows, [note])


def _group(club: Record) -> str:
    """The name of a club's group or conference. Empty if the competition has one table."""
    return printable(club.get("group") or "")


def _is_open(odds: Sequence[Record], band: Band) -> bool:
    return any(club[f"p_{band}"] not in (0, 1) for club in odds)


def _still_in(odds: Sequence[Record], rounds: Sequence[Band]) -> list[Record]:
    """The clubs with a chance of any of some rounds, the likeliest to reach the last one first."""

    def chances(club: Record) -> list[float]:
        return [club[f"p_{band}"] or 0.0 for band in reversed(rounds)]

    hopeful = [club for club in odds if any(chances(club))]
    return sorted(hopeful, key=chances, reverse=True)


def _expected_place(club: Record, table_size: int) -> float:
    expected = 0.0
    for place in range(1, table_size + 1):
        chance = club[f"p_{place}"]
        expected += place * (EVEN_SHARE if chance is None else chance)
    return expected


def _name_headings(odds: Sequence[Record]) -> list[str]:
    return [_("Club"), _("Group")] if any(map(_group, odds)) else [_("Club")]


def _name_cells(club: Record) -> list[TableCell]:
    """The club's name and, if it has one, its group's."""
    name = TableCell(printable(translated_club(club["club"].full_name)))
    return [name, TableCell(_group(club))] if _group(club) else [name]


def _points_cells(club: Record) -> list[TableCell]:
    likely = f"{decimal(club['points_p10'], 0)}–{decimal(club['points_p90'], 0)}"
    texts = str(club["played"]), str(club["points"]), decimal(club["points_mean"], 0), likely
    return [TableCell(text) for text in texts]


def _chance_cell(club: Record, band: Band) -> TableCell:
    """A club's chance in a race. One that a what-if changes reads as "41% → 34%"."""
    chance = club[f"p_{band}"]
    after = TableCell.of_chance(chance, tone(band))
    before = TableCell.of_chance(club.get(f"p_{band}{WITHOUT_WHAT_IF}", chance), tone(band))
    if chance is None or before.text == after.text:
        return after
    return after._replace(text=f"{before.text} → {after.text}")


def _position_cell(chance: float | None) -> TableCell:
    if chance is None:
        return TableCell("?")
    return TableCell(chance_figure(chance), chance_colour(chance, "middling"))

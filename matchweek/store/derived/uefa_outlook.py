"""The cache of the latest outlook of the UEFA cups."""

from sqlmodel import Session

from matchweek.simulation.extra_places import CoefficientGap, CountryCoefficient, CountryOutcome, UefaOutlook
from matchweek.store import notes

NOTE = "uefa outlook"


def latest(session: Session, inputs: str) -> UefaOutlook | None:
    """The cached outlook, if it was worked out from the inputs with this hash."""
    stored = notes.json_note(session, NOTE)
    if stored.pop("inputs", None) != inputs:
        return None
    outcomes = {}
    for country, rows in stored["outcomes"].items():
        outcomes[country] = [CountryOutcome(*row) for row in rows]
    return UefaOutlook(**stored)._replace(
        countries=[CountryCoefficient(*row) for row in stored["countries"]],
        outcomes=outcomes,
        gaps={competition: CoefficientGap(gap) for competition, gap in stored["gaps"].items()},
    )


def stamp(session: Session) -> object:
    """A value that changes with the cached outlook's figures."""
    return notes.json_note(session, NOTE) | {"inputs": None}


def keep_latest(session: Session, inputs: str, outlook: UefaOutlook) -> None:
    """Cache an outlook with the hash of its inputs, in place of the last."""
    notes.set_json_note(session, NOTE, {"inputs": inputs, **outlook._asdict()})

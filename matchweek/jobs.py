"""Jobs that do not depend on one another, which code in any layer can hand to whoever has a faster way to run them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from matchweek.errors import MatchweekError

Result = TypeVar("Result")
Runner = Callable[[Sequence[Callable[[], Result]]], list[Result]]  # gives each job's result, in order


def in_turn(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run jobs one after another, and return their results."""
    return [job() for job in jobs]


def or_error(job: Callable[[], Result]) -> Result | MatchweekError:
    """Return a job's result or the error that it ends in, so that one job's failure does not stop the others."""
    try:
        return job()
    except MatchweekError as error:
        return error


def unless_error(outcome: Result | MatchweekError) -> Result:
    """Return the result that `or_error` gave, or raise its error."""
    if isinstance(outcome, MatchweekError):
        raise outcome
    return outcome

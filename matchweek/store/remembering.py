"""Reading a thing once, however many parts of a query or a pass ask for it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlmodel import Session

MEMORY = "remembered results"  # its key in the `info` of a session whose view of the database does not change
# Of one function. A pass on all 32 leagues comes back to about so many seasons, and a walk through history to none.
MOST_RESULTS = 100

Memory = dict[Callable[..., Any], dict[Hashable, Any]]  # by function, and then by its arguments
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remembered(
    read: Callable[Concatenate[Session, Arguments], Result],
) -> Callable[Concatenate[Session, Arguments], Result]:
    """Make a function of a session give the same result again for the same arguments, except in a transaction.

    Callers share the result, so none may change it. The steps of a pass that follow rating share one memory, so the
    function must read nothing that a later one of them writes.
    """

    @wraps(read)
    def recall(session: Session, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if MEMORY not in session.info:
            return read(session, *arguments, **named)
        results: dict[Hashable, Result] = session.info[MEMORY].setdefault(recall, {})
        key = arguments, *named.items()
        if key not in results:
            results[key] = read(session, *arguments, **named)
            if len(results) > MOST_RESULTS:
                del results[next(iter(results))]
        return results[key]

    return recall


def forget(session: Session, function: Callable[..., object]) -> None:
    """Drop the results of a function that is `remembered`."""
    session.info.get(MEMORY, {}).pop(function, None)

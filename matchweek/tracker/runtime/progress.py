"""Showing how long work is getting on: bars if standard error is a terminal, and else a log line now and then.

`with_progress` is for work that can be counted, and `working` for work that cannot. They can be nested.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

log = logging.getLogger(__name__)

# Work that ends sooner than the first wait logs nothing. Each wait is twice the last, so that hours fill no log.
FIRST_WAIT_SECONDS = 10.0
LONGEST_WAIT_SECONDS = 120.0

Step = TypeVar("Step")
Advance = Callable[[], None]  # counts one more step as done


def with_progress(steps: Collection[Step], description: str) -> Iterator[Step]:
    """Yield each step, and show how many are done."""
    if len(steps) < 2:
        yield from steps
        return
    with working(description, len(steps)) as advance:
        for step in steps:
            yield step
            advance()


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show that work is going on until the block ends. With a `total`, call what is yielded after each step."""
    with ExitStack() as stack:
        display = _display.get()
        if display is None:
            outermost: AbstractContextManager[_Display] = _Bars() if sys.stderr.isatty() else _LogLines()
            display = stack.enter_context(outermost)
            stack.callback(_display.reset, _display.set(display))
        yield stack.enter_context(display.showing(description, total))


def show_nothing() -> None:
    """Keep all later work from being shown, as in a helper process."""
    _display.set(_LogLines())  # which logs only once it is entered


class _Display(Protocol):
    def showing(self, description: str, total: int | None) -> AbstractContextManager[Advance]: ...


# The outermost work's display, which the work inside it shares.
_display: ContextVar[_Display | None] = ContextVar("display", default=None)


class _Bars:
    """A bar for each piece of work, which goes when that ends. Lines of the log appear above the bars."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn("{task.completed:,.0f} of {task.total:,.0f}"),
            TimeElapsedColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=sys.stdout.isatty(),  # output that goes to a file or a pipe must stay there
        )

    def __enter__(self) -> Self:
        self._progress.start()
        self._progress.console.show_cursor()  # a pass that is killed could not bring it back
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    @contextmanager
    def showing(self, description: str, total: int | None) -> Iterator[Advance]:
        indent = "  " * len(self._progress.tasks)
        task = self._progress.add_task(indent + description, total=total)
        try:
            yield lambda: self._progress.advance(task)
        finally:
            self._progress.remove_task(task)


@dataclass(eq=False)
class _Task:
    description: str
    total: int | None
    done: int = 0

    def advance(self) -> None:
        self.done += 1

    def __str__(self) -> str:
        state = "still going" if self.total is None else f"{self.done:,} of {self.total:,} done"
        return f"{self.description}: {state}"


class _LogLines:
    """Logs the innermost piece of work from a thread, so that a step that hangs is named too."""

    def __init__(self) -> None:
        self._tasks: list[_Task] = []
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._log_until_ended, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    @contextmanager
    def showing(self, description: str, total: int | None) -> Iterator[Advance]:
        task = _Task(description, total)
        self._tasks.append(task)
        try:
            yield task.advance
        finally:
            self._tasks.remove(task)

    def _log_until_ended(self) -> None:
        started, wait = time.monotonic(), FIRST_WAIT_SECONDS
        while not self._ended.wait(wait):
            tasks = self._tasks.copy()  # the working thread may change the list meanwhile
            if tasks:
                log.info("%s after %.0f s", tasks[-1], time.monotonic() - started)
            wait = min(2 * wait, LONGEST_WAIT_SECONDS)

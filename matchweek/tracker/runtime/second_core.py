"""Giving work to a helper process on a second core.

The helper is a fork, so it starts at once with all that this process has loaded. Whatever it fails to do is done here,
so the results are the same with it, without it, and if it is killed.

A job for the helper must not write to the database, or change anything in memory that is needed later, and its result
must be one that can be pickled. The home's sessions start afresh, so the caller must hold the write lock or have none.
"""

import logging
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import IO, NoReturn, TypeVar

from matchweek.tracker.runtime import process, progress
from matchweek.tracker.runtime.home import Home

Result = TypeVar("Result")


@contextmanager
def started(
    home: Home, job: Callable[[], Result], otherwise: Callable[[], Result] | None = None
) -> Iterator[Callable[[], Result]]:
    """Start a job in the helper, and yield a function to call once for its result. The helper ends with the block.

    If there is no helper or it fails, that function does the job itself, or else does what is given as `otherwise`.
    """
    otherwise = otherwise or job
    if not process.may_fork():
        yield otherwise
        return
    home.database.disconnect()  # SQLite's connections must not cross a fork
    with ExitStack() as stack:
        # Each process holds one end of each pipe, so that it learns at once when the other has ended.
        answer, helpers_answer = _pipe(stack)
        helpers_lifeline, lifeline = _pipe(stack)
        with suppress(OSError):  # as when memory is short
            helper = os.fork()
            if helper == 0:
                lifeline.close()
                _help(job, helpers_answer, helpers_lifeline)
            stack.callback(os.waitpid, helper, 0)
            stack.callback(os.kill, helper, signal.SIGKILL)
        helpers_answer.close()

        def result() -> Result:
            with stack:  # so that the helper does not linger until the block ends
                return _result(answer, otherwise)

        yield result


def share(home: Home, jobs: Sequence[Callable[[], Result]], description: str | None = None) -> list[Result]:
    """Return each job's result. This process works from the first job on, and the helper from the last one back.

    With a `description`, their progress is shown.
    """
    done: dict[int, Result] = {}
    with ExitStack() as stack:
        advance = stack.enter_context(progress.working(description, len(jobs))) if description else lambda: None

        def do(number: int) -> None:
            done[number] = jobs[number]()
            advance()

        if len(jobs) > 1 and process.may_fork():
            jobs_left = os.eventfd(len(jobs), os.EFD_SEMAPHORE | os.EFD_NONBLOCK)  # a counter that both can lower
            stack.callback(os.close, jobs_left)
            from_the_last = _while_left(range(len(jobs))[::-1], jobs_left)
            with started(home, lambda: {number: jobs[number]() for number in from_the_last}) as helpers_results:
                for number in _while_left(range(len(jobs)), jobs_left):
                    do(number)
                done |= helpers_results()
        for number in range(len(jobs)):
            if number not in done:
                do(number)
    return [done[number] for number in range(len(jobs))]


def _while_left(numbers: Sequence[int], counter: int) -> Iterator[int]:
    """Yield numbers, and lower a counter for each, until it is at 0."""
    with suppress(BlockingIOError):
        for number in numbers:
            os.eventfd_read(counter)
            yield number


def _pipe(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    """Return a pipe's reading and writing end, which close with the stack."""
    reading, writing = os.pipe()
    return stack.enter_context(os.fdopen(reading, "rb")), stack.enter_context(os.fdopen(writing, "wb"))


def _result(answer: IO[bytes], otherwise: Callable[[], Result]) -> Result:
    """Return the helper's result, and log what it logged."""
    result: Result
    try:
        result, records = pickle.load(answer)
    except (EOFError, pickle.UnpicklingError):  # it met an error, which doing the job here will raise, or was killed
        return otherwise()
    for record in records:
        logging.getLogger(record.name).handle(record)
    return result


def _help(job: Callable[[], object], answer: IO[bytes], lifeline: IO[bytes]) -> NoReturn:
    """Do a job as the helper, write its result and its log to `answer`, and exit."""
    try:
        process.stop_forking()
        threading.Thread(target=_exit_when_closed, args=[lifeline], daemon=True).start()
        # A thread that did not cross the fork may have held a lock of standard error's, so nothing is written there.
        progress.show_nothing()
        logged: SimpleQueue[logging.LogRecord] = SimpleQueue()
        logging.getLogger("matchweek").handlers = [QueueHandler(logged)]
        result = job()
        records = [logged.get() for _ in range(logged.qsize())]
        answer.write(pickle.dumps((result, records), pickle.HIGHEST_PROTOCOL))
        answer.flush()
    finally:
        os._exit(0)  # and so closes and removes nothing of the other process's


def _exit_when_closed(lifeline: IO[bytes]) -> None:
    lifeline.read()
    os._exit(1)

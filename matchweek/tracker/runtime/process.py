"""Setting up a process that runs a command or a pass."""

import atexit
import gc
import os
import sys
import threading

# Matches are tuples by the hundred thousand and form no cycles, so Python's default of 700 only wastes a tenth of
# the time on looking through them. A query ends before the first collection. What outlives one is hardly ever garbage.
COLLECTION_THRESHOLDS = 200_000, 25

_is_safe_to_fork = False


def set_up_process() -> None:
    """Limit numerical threads and garbage collection, for speed. Call it before NumPy or PyTorch is imported."""
    global _is_safe_to_fork
    # The arrays are too small to gain from threads, and threads that spin while they wait for one another make
    # training dozens of times slower whenever something else is using a core.
    threads = os.environ.setdefault("OMP_NUM_THREADS", "1")
    if "numpy" not in sys.modules:  # else it is too late, as in a program that is not Matchweek's own
        _is_safe_to_fork = threads == "1"  # a fork lacks PyTorch's other threads, and would wait for them for ever
    gc.set_threshold(*COLLECTION_THRESHOLDS)
    atexit.register(gc.freeze)  # skips the last collection, at exit


def may_fork() -> bool:
    """Whether there is a second core, and a fork of this process could safely use it. A server's threads never may."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    return sys.platform == "linux" and _is_safe_to_fork and is_main_thread and len(os.sched_getaffinity(0)) > 1


def stop_forking() -> None:
    """Keep this process to one core from now on."""
    global _is_safe_to_fork
    _is_safe_to_fork = False

"""Another process that calls one function on whatever it is sent.

A pool would do, but its threads take a fifth of the time from a parent that works too.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = TypeVar("Job")
Result = TypeVar("Result")


def can_fork() -> bool:
    """Return whether a helper may be forked. That is much quicker, but safe only on Linux and with no other thread."""
    return sys.platform == "linux" and threading.active_count() == 1


class HelperProcess(Generic[Job, Result]):
    def __init__(self, work: Callable[[Job], Result]) -> None:
        from multiprocessing import get_context

        context = get_context("fork") if can_fork() else get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, far_end, self._pipe), daemon=True)
        with _deferring_ctrl_c(), far_end:
            self._process.start()

    def send(self, job: Job) -> None:
        self._pipe.send(job)

    def result(self) -> Result:
        """Wait for the next result, and return it. If the function raised an exception, raise it here."""
        outcome: Result | Exception = self._pipe.recv()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(work: Callable[[Any], object], pipe: "Connection", parents_end: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With this copy closed, the pipe ends if the parent is killed.
    parents_end.close()
    with suppress(EOFError, ConnectionError):
        while True:
            job = pipe.recv()
            try:
                outcome = work(job)
            except Exception as error:
                outcome = error
            pipe.send(outcome)


@contextmanager
def _deferring_ctrl_c() -> Iterator[None]:
    """Block Ctrl-C in this thread while a helper starts. The helper inherits that, and only the parent answers it."""
    if sys.platform == "win32":
        yield
        return
    if not can_fork():
        from multiprocessing import resource_tracker

        # Spawning would start this process itself, and unblock the signal as it did so.
        resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

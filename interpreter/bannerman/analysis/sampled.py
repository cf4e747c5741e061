"""Sampled odds: the position is played out many times, in batches that each have their own seed."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Self

from bannerman.analysis.position import Position, Tally
from bannerman.dice.source import RandomDice

BATCH = 100
_SECONDS_WORTH_SHARING = 1.0


class Sampler:
    """Shares out long work among `workers` processes. The answer is the same however it is shared."""

    def __init__(self, workers: int, planned: int, progress: Callable[[float], None] | None) -> None:
        self._workers = workers
        self._planned = planned
        self._done = 0
        self._progress = progress
        self._map: Callable[[Callable[[int], Tally], range], Iterator[Tally]] = map
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()
        if self._progress:
            self._progress(1)

    def sample(self, position: Position, samples: int, first_seed: int = 0) -> Tally:
        seeds = range(first_seed, first_seed + -(-samples // BATCH))
        started = time.process_time()
        tally = _batch(position, seeds[0])
        seconds_left = (time.process_time() - started) * (self._planned - self._done) / BATCH
        if self._map is map and self._workers > 1 and seconds_left > _SECONDS_WORTH_SHARING:
            self._start_workers()
        self.skip(BATCH)
        for part in self._map(partial(_batch, position), seeds[1:]):
            tally.add(part)
            self.skip(BATCH)
        return tally

    def skip(self, samples: int) -> None:
        """Count planned samples as done."""
        self._done += samples
        if self._progress:
            self._progress(min(0.99, self._done / self._planned))

    def _start_workers(self) -> None:
        from multiprocessing import get_context

        with _ignoring_ctrl_c():
            pool = get_context("spawn").Pool(self._workers, signal.signal, (signal.SIGINT, signal.SIG_IGN))
            self._map = self._cleanup.enter_context(pool).imap_unordered


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers inherit this while they start, so that only their parent answers. Only the main thread may set it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _batch(position: Position, seed: int) -> Tally:
    dice, tally = RandomDice(seed), Tally(samples=BATCH)
    for _ in range(BATCH):
        trial = position.begin(dice)
        trial.play()
        tally.count(position, trial.game, 1)
    return tally

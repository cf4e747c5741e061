"""A campaign as one app serves it. Several apps may serve it at once, from one process or from many."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.service.table.clock import Pending, Timekeeper
from bannerman.storage.records import Record

Result = TypeVar("Result")

_CLOCK, _SECONDS = ("table/clock", "seconds"), Record(float)
_SECONDS_BETWEEN_SAVES_OF_THE_CLOCK = 60


class Host:
    """Runs an app's transactions, and keeps the clock for deadlines."""

    def __init__(self, session: Session) -> None:
        assert session.campaign
        self.campaign = session.campaign
        self._session, self._thread = session, ThreadPoolExecutor(1, "campaign")
        session.front_end.is_shared = True
        self.now = 0.0
        """The clock for deadlines: the seconds for which any app has been serving the campaign."""
        # This write makes a new file, or migrates an old one, before anybody is served.
        self.transact(lambda run: self._share_the_clock(run, save_after=0))

    async def on_thread(self, work: Callable[[], Result]) -> Result:
        """Call `work` on the campaign's one thread, after all earlier work, so that the event loop never waits."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def close(self) -> None:
        """Finish the work that is running on the thread, and drop the rest."""
        self._thread.shutdown(cancel_futures=True)

    def transact(self, action: Callable[[Run], Result], *, keep: bool = True) -> Result:
        """Call `action` in one transaction. With `keep`, what it writes is saved together with the game."""
        return self._session.transact(action, keep=keep)

    def revision(self) -> bytes | None:
        """Return something that changes whenever any program saves the campaign."""
        return self.transact(lambda run: run.transaction.revision, keep=False)

    def tick(self, seconds: float, attend: Callable[[Run, list[Pending]], None]) -> None:
        """Move the clock on and play all that is due. Then call `attend` with the fights that still wait."""
        self.now += seconds

        def advance(run: Run) -> bool:
            self._share_the_clock(run)
            if (pending := Timekeeper(run, self.now).advance()) is not None:
                attend(run, pending)
            return pending is None

        while self.transact(advance):
            pass

    def _share_the_clock(self, run: Run, save_after: float = _SECONDS_BETWEEN_SAVES_OF_THE_CLOCK) -> None:
        """Take the later of this app's time and the saved time. Adding to the saved time would count two apps twice."""
        saved = _SECONDS.decode(run.transaction.fetch(*_CLOCK) or _SECONDS.encode(0))
        self.now = max(self.now, saved)
        if self.now - saved >= save_after:
            run.transaction.write({_CLOCK: _SECONDS.encode(self.now)})

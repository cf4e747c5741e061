"""One app's hold on a campaign. Several apps may serve it at once, from one process or from many."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.service.table.clock import Pending, Timekeeper
from bannerman.storage.records import Record

Result = TypeVar("Result")

_CLOCK, _SECONDS = ("table/clock", "seconds"), Record(float)
_SECONDS_BETWEEN_SAVES_OF_THE_CLOCK = 60


class Host:
    def __init__(self, session: Session) -> None:
        assert session.campaign
        self.campaign = session.campaign
        self.roster_folder = Path(f"{session.campaign}.rosters")
        self._session = session
        session.front_end.is_shared = True
        self.now = 0.0
        """The clock for deadlines: the seconds for which any app has been serving the campaign."""
        # This write makes a new file, or migrates an old one, before anybody is served.
        self.transact(lambda run: self._share_the_clock(run, save_after=0))

    def transact(self, action: Callable[[Run], Result], *, keep: bool = True) -> Result:
        """Call `action` with the campaign to itself. What it writes is saved together with the game."""
        return self._session.transact(action, keep=keep)

    def revision(self) -> bytes | None:
        """Return something that changes whenever any program saves the campaign."""
        return self.transact(lambda run: run.transaction.revision, keep=False)

    def tick(self, seconds: float, attend: Callable[[Run, list[Pending]], None]) -> None:
        """Play all that is due after so many more seconds of serving, and then hand `attend` what still waits."""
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

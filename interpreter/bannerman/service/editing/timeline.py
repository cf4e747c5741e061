"""A dry run of a script that is being edited. An edit runs it again only from that section on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.engine.draft import first_rows
from bannerman.engine.state import GAME_MASTER
from bannerman.evaluator.options import Options
from bannerman.language.errors import ScriptError
from bannerman.language.sections import Section
from bannerman.service.checking import DryRun
from bannerman.service.run import Run
from bannerman.storage.store import Store
from bannerman.storage.versions import VersionedMemory


class Step(Struct):
    written: str
    after: DryRun
    errors: list[ScriptError]


class Timeline:
    def __init__(self, folder: Path) -> None:
        self._rows = VersionedMemory()
        self._store = Store(self._rows)
        self.steps: list[Step] = []
        """One for each section that has been run."""
        with self._store.transaction(writing=True) as transaction:
            transaction.write(first_rows(catalog().default_book, ""))
            self._start = DryRun(Run(catalog(), transaction, Options(may_release=False, folder=folder)), GAME_MASTER)
            self._start.run.make_dry()
            transaction.commit()

    def keep_what_is_unchanged(self, sections: list[Section]) -> None:
        pairs = enumerate(zip(self.steps, sections, strict=False))
        same = next((index for index, (step, section) in pairs if step.written != section.written), len(sections))
        del self.steps[same:]
        self._rows.forget_after(len(self.steps))

    def run(self, sections: list[Section], should_stop: Callable[[], bool]) -> None:
        """Raises `Interrupted` if it should stop, and goes on from that section next time."""
        for section in sections[len(self.steps) :]:
            with self.after(len(self.steps), should_stop) as dry_run:
                errors = list(dry_run.errors(section.statements))
                self._rows.step += 1
                dry_run.run.transaction.commit()
            for error in errors:
                error.events, error.__traceback__ = [], None
            self.steps.append(Step(section.written, dry_run, errors))

    @contextmanager
    def after(self, count: int, should_stop: Callable[[], bool]) -> Iterator[DryRun]:
        """The game as so many sections have left it."""
        self._rows.step, before = count, self.steps[count - 1].after if count else self._start
        with self._store.transaction(writing=True) as transaction:
            yield replace(before, run=before.run.continued(transaction, should_stop))

    def last_before_dice(self, first: int, last: int) -> int:
        """The latest count of sections, between two, that shows nothing of the dry run's dice since the first."""
        thrown = self.steps[first - 1].after.run.dice_thrown if first else 0
        return next((each for each in range(first, last) if self.steps[each].after.run.dice_thrown > thrown), last)

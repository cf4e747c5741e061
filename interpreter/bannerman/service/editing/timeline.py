"""A dry run of a script that is being edited. An edit runs it again only from that section on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.engine.draft import first_rows
from bannerman.engine.state import GAME_MASTER
from bannerman.evaluator.options import FrontEnd, Mode, Options
from bannerman.language.errors import ScriptError
from bannerman.language.sections import Section
from bannerman.service.checking import DICE_FOR_CHECKING, Checker
from bannerman.service.run import Run
from bannerman.storage.store import Store
from bannerman.storage.versions import VersionedMemory


class Step(Struct):
    """One section that has been run, with the checker as it left it and the errors that it had."""

    written: str
    after: Checker
    errors: list[ScriptError]


class Timeline:
    def __init__(self, folder: Path) -> None:
        self._rows = VersionedMemory()
        self._store = Store(self._rows)
        self.steps: list[Step] = []
        """One for each section that has been run."""
        with self._store.transaction(writing=True) as transaction:
            transaction.write(first_rows(catalog().default_book, DICE_FOR_CHECKING))
            options = Options(FrontEnd(folder=folder), mode=Mode(dry_run=True, may_release=False))
            self._start = Checker(Run(catalog(), transaction, options), GAME_MASTER)
            transaction.commit()

    def keep_what_is_unchanged(self, sections: list[Section]) -> None:
        pairs = enumerate(zip(self.steps, sections, strict=False))
        same = next((index for index, (step, section) in pairs if step.written != section.written), len(sections))
        del self.steps[same:]
        self._rows.forget_after(len(self.steps))

    def run(self, sections: list[Section], should_stop: Callable[[], bool]) -> None:
        """Run the sections that have not been run yet. After `Interrupted`, the next call goes on from there."""
        for section in sections[len(self.steps) :]:
            with self.after(len(self.steps), should_stop) as checker:
                errors = list(checker.errors(section))
                self._rows.step += 1
                checker.run.transaction.commit()
            for error in errors:
                error.events, error.__traceback__ = [], None
            self.steps.append(Step(section.written, checker, errors))

    @contextmanager
    def after(self, count: int, should_stop: Callable[[], bool]) -> Iterator[Checker]:
        """Give a checker on a copy of the game as the first `count` sections left it."""
        self._rows.step, before = count, self.steps[count - 1].after if count else self._start
        with self._store.transaction(writing=True) as transaction:
            run = before.run.fork(onto=transaction)
            run.allowance = run.allowance.continued(should_stop)
            run.allowance_for_trials = run.allowance_for_trials.continued(should_stop)
            yield replace(before, run=run)

    def last_before_dice(self, first: int, last: int) -> int:
        """Return the largest count of sections, up to `last`, with no die thrown since the count `first`."""
        thrown = self.steps[first - 1].after.run.dice_thrown if first else 0
        return next((each for each in range(first, last) if self.steps[each].after.run.dice_thrown > thrown), last)

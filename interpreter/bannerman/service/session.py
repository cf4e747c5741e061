"""A game, in memory or in a campaign file. Every app and program goes through this."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.commands.history import battle_list
from bannerman.dice.dialects import TITLES
from bannerman.dice.values import Value
from bannerman.engine import battles
from bannerman.engine.draft import first_rows
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Options
from bannerman.evaluator.trust import needing_trust
from bannerman.event import Event, Listing
from bannerman.events.table import FacesLeft, Printed, SeedDrawn, StillOpen
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.service import exports
from bannerman.service.guidance import Guidance, guidance_for
from bannerman.service.run import Run
from bannerman.storage.store import Backend, CampaignError, Conflict, Memory, ReadOnly, Store
from bannerman.text.characters import printable
from bannerman.text.english import listed
from bannerman.text.names import fold

if TYPE_CHECKING:
    from bannerman.chat.paste import Paste
    from bannerman.completion.suggestions import Suggestion

Result = TypeVar("Result")

_TRIES_THAT_LET_GO = 3


class Session:
    """It is safe to use from several threads, and beside other processes that have the same campaign open."""

    def __init__(
        self,
        seed: int | str | None = None,
        *,
        campaign: str | os.PathLike[str] | None = None,
        dialect: str | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> None:
        if dialect not in (None, *TITLES):
            raise ValueError(f"the dialect must be {listed(TITLES, 'or')}, not {dialect!r}")
        self.catalog = catalog()
        self.campaign = Path(campaign) if campaign else None
        self.options = Options(dialect or "", {fold(prompt): text for prompt, text in (answers or {}).items()})
        # A campaign's seed is never shown, so it can be as long as a key.
        self._seed = os.urandom(16 if campaign else 8).hex() if seed is None else printable(str(seed))
        self._seed_is_news = seed is None and not campaign
        self._seed_was_used = self._threw_in_secret = False
        self._first_dialect = dialect
        self._store = Store(_backend(self.campaign))
        try:
            with self._store.transaction(writing=False) as transaction:
                self.is_new = transaction.is_first
            if seed is not None and not self.is_new:
                problem = f'--seed cannot be used with "{campaign}": that campaign already has its dice'
                raise CampaignError(problem, "leave --seed out; choosing a seed now would let the dice be picked")
        except CampaignError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def old_copy(self) -> Path | None:
        """Where the campaign file was copied, if this session has migrated it to a new format."""
        return self._store.backend.old_copy

    # Transactions

    @contextmanager
    def _begin(self, *, writing: bool, **options: Any) -> Iterator[Run]:
        with self._store.transaction(writing=writing) as transaction:
            if transaction.is_first:
                transaction.write(first_rows(self.catalog.default_book, self._seed))
            yield Run(self.catalog, transaction, replace(self.options, **{"asked": {}, **options}))

    def transact(self, action: Callable[[Run], Result], *, keep: bool = True, whole: bool = True) -> Result:
        """Call `action` with the campaign to itself, and save what it did if `keep`.

        Long work lets go of the campaign; if another writer changes it meanwhile, `action` is called again.
        Unless it is to be done `whole`, the statements before an error are saved.
        """
        remembered: dict[str, Any] = {"replies": {}, "odds_known": {}}
        for tries in count(1):
            with (
                suppress(Conflict),
                self._begin(writing=keep, may_release=tries <= _TRIES_THAT_LET_GO, **remembered) as run,
            ):
                before = replace(run.options)
                try:
                    result = action(run)
                except ScriptError:
                    self._finish(run, before, keep=keep and not whole)
                    raise
                self._finish(run, before, keep=keep)
                return result
        raise AssertionError

    def _finish(self, run: Run, before: Options, *, keep: bool) -> None:
        self._seed_was_used |= self._seed in run.keys_drawn_from
        self._threw_in_secret |= run.threw_in_secret
        self.options.asked = run.options.asked
        if not keep:
            return
        # A read-only campaign can be looked at, though what is printed is then not added to its log.
        with nullcontext() if run.changed_the_game else suppress(ReadOnly):
            run.transaction.commit()
        for name in ("dialect", "answers", "focus"):
            if getattr(run.options, name) != getattr(before, name):
                setattr(self.options, name, getattr(run.options, name))

    @contextmanager
    def looking(self) -> Iterator[Interpreter]:
        """The present state. Nothing done to it is kept."""
        with self._begin(writing=False, may_release=False) as run:
            yield run.interpreter()

    # Playing

    def parse(self, script: str | Source, name: str = "<script>") -> st.Block:
        return self.catalog.parser.parse(_source(script, name))

    def run(self, script: str | Source) -> list[Event]:
        """Parse a script whole, and run it until its first error. With a campaign, all or none is saved."""
        return self.play(self.parse(script))

    def play(self, statements: Sequence[st.Statement]) -> list[Event]:
        return self.transact(lambda run: run.play(statements), whole=bool(self.campaign))

    def sort_paste(self, text: str | Source) -> "Paste":
        from bannerman.chat.paste import sort_paste

        with self.looking() as view:
            return sort_paste(_source(text, "<paste>"), view.scope.exists, view.dialect)

    def paste(self, text: "str | Source | Paste", *, trust: bool = False, first: st.Block = ()) -> list[Event]:
        """Run the orders in text copied from chat, all or nothing, after the game master's statements in `first`."""
        from bannerman.service import pasting

        paste = self.sort_paste(text) if isinstance(text, str | Source) else text
        return self.transact(lambda run: pasting.play(run, paste, trust, first))

    def evaluate(self, expression: str) -> Value:
        """A whole number, a `Fraction`, a bool or text. Dice in it are thrown, and recorded."""
        node = self.catalog.parser.parse_expression(expression)

        def work_out(run: Run) -> Value:
            interpreter = run.interpreter()
            value = interpreter.evaluate(node)
            if interpreter.game.events:
                run.record(interpreter, f"print {node.span.text}", secret=True)
            return value

        return self.transact(work_out)

    # Looking

    def check(self, sources: list[Source], first: st.Block = ()) -> list[ScriptError]:
        from bannerman.service import checking

        return self.transact(lambda run: checking.check(run, sources, first), keep=False)

    def complete(self, text: str) -> "list[Suggestion]":
        """What could be typed next after `text`."""
        from bannerman.completion.suggestions import complete

        with self.looking() as view:
            return complete(view, text)

    def guidance(self) -> Guidance:
        with self.looking() as view:
            return guidance_for(view)

    def describe(self, paste: "Paste") -> list[Event]:
        """What was understood of a paste."""
        from bannerman.service import pasting

        with self.looking() as view:
            return pasting.describe(view, paste)

    def needing_trust(self, paste: "Paste") -> list[ScriptError]:
        return list(needing_trust(self.catalog, paste.orders))

    def dry_run(self, paste: "Paste", *, trust: bool = False) -> None:
        """Raise the error that running the paste would, unless it depends on the dice."""
        from bannerman.service import pasting

        self.transact(lambda run: pasting.dry_run(run, paste, trust), keep=False)

    def suppose(self, statements: Sequence[st.Statement], question: Sequence[st.Statement]) -> list[Event]:
        """The answer to a question, were the statements run first. Of their own events, only prints are given."""

        def ask(run: Run) -> list[Event]:
            return [*(event for event in run.play(statements) if isinstance(event, Printed)), *run.play(question)]

        return self.transact(ask, keep=False) + self.drawn_seed(unfinished=True)

    def battle_list(self, how_to_read_one: str) -> Listing:
        with self.looking() as view:
            return battle_list(view.game, how_to_read_one)

    def log(self, battle: int | None = None, round_number: int | None = None) -> list[Event]:
        """All that has happened; or one battle, with 0 for the current one; or one round of it."""
        with self._begin(writing=False) as run:
            if battle is None:
                return run.log.everything()
            view = run.interpreter()
            number = battles.numbered(view.game, battle or view.current_battle() or 1).number
            events = run.log.round(number, round_number) if round_number else run.log.battle(number)
        if not events:
            raise Refusal(f"battle {number} has no round {round_number}")
        return events

    def loose_ends(self) -> list[Event]:
        """What a game master should know when a run stops here."""
        with self.looking() as view:
            under_way, contest = battles.open_battles(view.game), view.game.encounter
            events: list[Event] = [
                StillOpen(
                    [side.names for side in each.sides],
                    each.round,
                    each.question,
                    len(under_way) - 1,
                    in_battle=each.number,
                )
                for each in under_way
            ]
            events += [StillOpen([], 0, contest.question, contest=view.game.book.contest)] if contest.question else []
            events += [FacesLeft(view.draft.stream.entered)] if view.draft.stream.entered else []
        return events + self.drawn_seed()

    def unused_answers(self) -> list[str]:
        return [prompt for prompt in self.options.answers if prompt not in self.options.asked]

    def drawn_seed(self, *, unfinished: bool = False) -> list[Event]:
        """It is not for posting while it would tell players a hidden roll, or the dice of an open battle."""
        if not (self._seed_is_news and self._seed_was_used):
            return []
        with self.looking() as view:
            unfinished |= bool(view.game.campaign.open_battles or view.game.encounter.question)
        return [SeedDrawn(self._seed, secret=unfinished or self._threw_in_secret)]

    def last_change(self) -> int:
        """A number that grows whenever the game changes, and not when it is only looked at."""
        with self._begin(writing=False) as run:
            return run.history.head.last_change

    def as_script(self) -> str:
        with self._begin(writing=False) as run:
            return exports.as_script(run, self._first_dialect)

    def export(self) -> bytes:
        with self._begin(writing=False) as run:
            return exports.as_json(run)


def _backend(path: Path | None) -> Backend:
    if path is None:
        return Memory()
    from bannerman.storage.campaign_file import CampaignFile

    return CampaignFile(path)


def _source(text: str | Source, name: str) -> Source:
    return Source(text, name, folder=Path()) if isinstance(text, str) else text

"""A game from its first statement to its last, in memory or in a campaign file."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import json, structs

from bannerman import limits
from bannerman.dice.dialects import TITLES
from bannerman.dice.source import GameDice, Throw, fresh_secret
from bannerman.dice.values import Value
from bannerman.engine.campaign import GAME, Draft, first_rows
from bannerman.evaluator.interpreter import Interpreter, Options
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.evaluator.trust import require_no_trust
from bannerman.event import Event, Listing, Notice, found_in
from bannerman.events.table import (
    Advice,
    DiceUnseen,
    FacesLeft,
    FightOdds,
    FormulaOdds,
    LineNotRun,
    Printed,
    SeedDrawn,
    Status,
    StillOpen,
)
from bannerman.language.errors import ScriptError
from bannerman.language.script import parse_expression, parse_script
from bannerman.language.source import Source
from bannerman.language.statements import Statement
from bannerman.refusal import Refusal
from bannerman.storage.campaign_file import FORMAT_VERSION, CampaignError, Store
from bannerman.storage.history import Journal
from bannerman.storage.tables import Shelf, decode
from bannerman.text.characters import printable
from bannerman.text.english import listed
from bannerman.text.names import fold

if TYPE_CHECKING:
    from bannerman.chat.paste import Paste

_ONLY_LOOK = ("status", "log", "help", "rule")


class Session:
    """Each top-level statement is a transaction: it happens whole, or not at all."""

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
        self.campaign = Path(campaign) if campaign else None
        # A campaign's seed is never shown, so it can be as long as a key.
        self._seed = os.urandom(16 if campaign else 8).hex() if seed is None else printable(str(seed))
        self._seed_is_news = seed is None and not campaign
        self._seed_was_used = self._threw_in_secret = False
        self.random_dice = 0
        """How many dice have been thrown that were not entered, counting those of failed statements."""
        self._first_dialect = dialect
        self.options = Options(dialect or "", {fold(prompt): text for prompt, text in (answers or {}).items()})
        self._store = Store(self.campaign, partial(first_rows, self._seed))
        self.journal = Journal(self._store)
        self.is_new = self._store.is_new
        if seed is not None and not self.is_new:
            self.close()
            problem = f'--seed cannot be used with "{campaign}": that campaign already has its dice'
            raise CampaignError(problem, "leave --seed out; choosing a seed now would let the dice be picked")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def run(self, script: str | Source) -> list[Event]:
        """Parse a script whole, and run it until its first error. With a campaign, all or none is saved."""
        statements = parse_script(_source(script, "<script>"))
        if not self.campaign:
            return self.play(statements)
        with self.all_or_nothing():
            return self.play(statements)

    def play(self, statements: Iterable[Statement]) -> list[Event]:
        events: list[Event] = []
        self.options.asked = {}
        try:
            for statement in statements:
                events += self._execute(statement)
        except ScriptError as error:
            error.events[:0] = events
            raise
        return events

    def sort_paste(self, text: str | Source) -> "Paste":
        from bannerman.chat.paste import sort_paste

        with self.looking() as interpreter:
            return sort_paste(_source(text, "<paste>"), interpreter.scope.exists, interpreter.dialect)

    def paste(self, text: "str | Source | Paste", *, trust: bool = False) -> list[Event]:
        """Run the orders in text copied from chat, all or nothing. Its talk is listed as not run."""
        from bannerman.chat.paste import TALK_HINT

        paste = self.sort_paste(text) if isinstance(text, str | Source) else text
        if not trust:
            require_no_trust(paste.orders)
        self.options.trusted = trust
        try:
            with self.all_or_nothing():
                events = self.play(paste.orders)
        except ScriptError as error:
            error.events = []
            error.notes += [TALK_HINT] if error.span.source in paste.might_be_talk else []
            raise
        finally:
            self.options.trusted = True
        # Talk may come from a private message, so it is not posted back.
        return events + [LineNotRun(line.line, line.text, line.because, secret=True) for line in paste.not_run]

    def evaluate(self, expression: str) -> Value:
        """A whole number, a `Fraction`, a bool or text. Dice in it are thrown, and recorded."""
        node = parse_expression(expression)
        with self._store.transaction():
            interpreter = self._interpreter()
            value = interpreter.evaluate(node)
            if interpreter.game.events:
                self._record(interpreter, f"print {node.span.text}", True, _open_battle(interpreter))
        return value

    def all_or_nothing(self, *, keep: bool = True) -> AbstractContextManager[None]:
        return self._store.transaction(keep=keep)

    def scramble_dice(self) -> None:
        """For a rehearsal, inside a transaction that will not be kept."""
        draft = Draft(self._store)
        draft.stream.restart(fresh_secret())
        self._store.write(draft.changes())

    @contextmanager
    def looking(self) -> Iterator[Interpreter]:
        """The present state. Nothing done to it is kept."""
        with self._store.transaction(keep=False):
            yield self._interpreter()

    def loose_ends(self) -> list[Event]:
        """What a game master should know when a run stops here."""
        events: list[Event] = []
        with self.looking() as interpreter:
            game = interpreter.game
            battle = game.open_battle
            if battle or game.now.question:
                sides = [game.army_names(side) for side in battle.sides] if battle else []
                events.append(StillOpen(sides, battle.round if battle else 0, game.now.question))
            if interpreter.draft and interpreter.draft.stream.entered:
                events.append(FacesLeft(interpreter.draft.stream.entered))
        return events + self.drawn_seed()

    def unused_answers(self) -> list[str]:
        return [prompt for prompt in self.options.answers if prompt not in self.options.asked]

    def drawn_seed(self) -> list[Event]:
        """It is not for posting while it would tell players a hidden roll, or the dice of an open battle."""
        if not (self._seed_is_news and self._seed_was_used):
            return []
        with self.looking() as view:
            unfinished = bool(view.game.open_battle or view.game.now.question)
        return [SeedDrawn(self._seed, secret=unfinished or self._threw_in_secret)]

    def last_change(self) -> int:
        with self.looking():
            return self.journal.last_change()

    def as_script(self) -> str:
        """What has been played, as a script that plays it again with the same dice."""
        with self.looking():
            seed = decode(self._store, self._store.fetch(GAME, "first seed"), str)
            header = ["# Written by save. It holds the seed and any secrets, so keep it from the players."]
            header += [f'seed "{seed}"', *([f"dialect {self._first_dialect}"] if self._first_dialect else [])]
            return "\n".join([*header, *self.journal.scripts(), ""])

    def export(self) -> bytes:
        """The whole campaign as one JSON document, without the secrets behind its dice."""
        with self.looking() as interpreter:
            state = interpreter.state
            for table in structs.astuple(state):
                if isinstance(table, Shelf):
                    table.load_all()
            return json.encode({"format": FORMAT_VERSION, "state": state, "events": self.journal.events()})

    def _interpreter(self) -> Interpreter:
        draft = Draft(self._store)
        try:
            interpreter = Interpreter(draft.state, GameDice(draft.stream), [], self.options)
        except (Refusal, ValueError, KeyError, TypeError):
            # Saved house rules passed every check when they were made.
            raise self._store.damaged() from None
        interpreter.draft, interpreter.journal = draft, self.journal
        return interpreter

    def _execute(self, statement: Statement) -> list[Event]:
        with self._store.transaction():
            if statement.verb in ("undo", "redo"):
                return self._take_back(statement)
            interpreter = self._interpreter()
            battle, events = _open_battle(interpreter), interpreter.game.events
            try:
                interpreter.execute(statement)
            except ScriptError as error:
                error.events = [event for event in events if isinstance(event, Printed)]
                raise
            except RecursionError:
                problem = f"blocks and macros are nested here past the limit of {limits.NESTING} levels"
                raise ScriptError(problem, statement.span) from None
            finally:
                dice = interpreter.game.dice
                assert isinstance(dice, GameDice)
                self.random_dice += dice.drawn
                self._seed_was_used |= dice.drawn > 0 and dice.stream.key == self._seed
            if statement.verb not in _ONLY_LOOK:
                answers = [f'answer "{prompt}={text}"' for prompt, text in interpreter.answers_used.items()]
                script = "\n".join([*answers, interpreter.replay or statement.span.text])
                self._record(interpreter, script, holds_secrets(interpreter.state, (statement,)), battle)
            return events

    def _record(self, interpreter: Interpreter, script: str, secret: bool, battle: int) -> None:
        assert interpreter.draft
        events = interpreter.game.events
        if interpreter.draft.stream.seal:
            events[:] = [each for event in events for each in (event, *_unseen_dice(event))]
        history = [
            event for event in events if not isinstance(event, Listing | Status | FightOdds | FormulaOdds | Advice)
        ]
        self._threw_in_secret |= any(event.secret and any(found_in(event, Throw)) for event in events)
        secret = secret or any(event.secret for event in events)
        self.journal.record(script, secret, battle, interpreter.draft.changes(), history)

    def _take_back(self, statement: Statement) -> list[Event]:
        try:
            event, text = self.journal.step(forward=statement.verb == "redo")
        except Refusal as refusal:
            raise ScriptError.of(refusal, statement.span) from None
        return [event] if event.statement else [event, Notice(f"It was: {text.partition(chr(10))[0]}", secret=True)]


def _source(text: str | Source, name: str) -> Source:
    return Source(text, name, folder=Path()) if isinstance(text, str) else text


def _open_battle(interpreter: Interpreter) -> int:
    battle = interpreter.game.open_battle
    return battle.number if battle else 0


def _unseen_dice(event: Event) -> list[Event]:
    """Players who verify sealed dice must know where a hidden roll took some."""
    positions = [die.position for die in found_in(event, Throw) if die.position] if event.secret else []
    return [DiceUnseen(min(positions), len(positions))] if positions else []

"""Statements, one after another, in one transaction."""

from collections.abc import Iterable

from bannerman import limits
from bannerman.dice.source import GameDice, Throw
from bannerman.engine.draft import NOTES, Draft
from bannerman.engine.verbs import Trait
from bannerman.evaluator import referee
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Options
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Answer, Event, found_in
from bannerman.events.dice_trail import stream_positions
from bannerman.events.table import DiceUnseen, Printed, Revealed, Sealed, Stirred, Undone
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.storage.event_log import EventLog
from bannerman.storage.history import Entry, History
from bannerman.storage.rows import Damaged
from bannerman.storage.store import Transaction

_PUBLISHED = (Sealed, Stirred, Revealed)


class Run:
    """Each top-level statement happens whole, or not at all."""

    def __init__(self, catalog: Catalog, transaction: Transaction, options: Options) -> None:
        self.catalog = catalog
        self.transaction = transaction
        self.options = options
        self.history = History(transaction)
        self.log = EventLog(transaction, catalog.events_record)
        self.changed_the_game = False
        self.keys_drawn_from: set[str] = set()
        """The streams that random dice have come from, counting those of failed statements."""
        self.threw_in_secret = False

    def interpreter(self) -> Interpreter:
        draft = Draft(self.transaction, self.catalog.books)
        try:
            return referee.start(self.catalog, draft, GameDice(draft.stream), [], self.options)
        except (Refusal, ValueError, KeyError, TypeError):
            # Saved house rules passed every check when they were made.
            raise Damaged from None

    def play(self, statements: Iterable[st.Statement]) -> list[Event]:
        events: list[Event] = []
        try:
            for statement in statements:
                events += self.execute(statement)
        except ScriptError as error:
            error.events[:0] = events
            raise
        return events

    def execute(self, statement: st.Statement) -> list[Event]:
        run = self.interpreter()
        events, dice = run.game.events, run.dice
        assert events is not None and isinstance(dice, GameDice)
        try:
            run.execute(statement)
        except ScriptError as error:
            error.events = [event for event in events if isinstance(event, Printed)]
            raise
        except RecursionError:
            problem = f"blocks and macros are nested here past the limit of {limits.NESTING} levels"
            raise ScriptError(problem, statement.span) from None
        finally:
            self.keys_drawn_from |= {dice.stream.key} if dice.drawn else set()
        traits = self.catalog.verbs[statement.verb].traits
        if Trait.REWINDS in traits:
            self.changed_the_game = True
            self.log.add(event for event in events if isinstance(event, Undone))
        elif Trait.LOOKS not in traits:
            answers = [f'answer "{prompt}={text}"' for prompt, text in run.answers_used.items()]
            self.record(run, "\n".join([*answers, run.replay or statement.span.text]), holds_secrets(run, (statement,)))
        self.options.focus = run.focus
        return events

    def record(self, run: Interpreter, script: str, secret: bool) -> None:
        events = run.game.events or []
        if run.draft.stream.seal:
            events[:] = [each for event in events for each in (event, *_unseen_dice(event))]
        self.threw_in_secret |= any(event.secret and any(found_in(event, Throw)) for event in events)
        changes = run.draft.changes()
        self.transaction.write({key: changes.pop(key) for key in list(changes) if key[0] == NOTES})
        self.changed_the_game |= bool(changes)
        entry = Entry(
            script,
            secret=secret or any(event.secret for event in events),
            battle=next((event.in_battle for event in reversed(events) if event.in_battle), 0),
            current=run.took_as_current,
            opened=run.focus.battle if run.focus.battle != self.options.focus.battle else 0,
        )
        self.history.record(entry, changes, published=any(isinstance(event, _PUBLISHED) for event in events))
        self.log.add(event for event in events if not isinstance(event, Answer))


def _unseen_dice(event: Event) -> list[Event]:
    """Players who verify sealed dice must know where a hidden roll took some."""
    positions = stream_positions(event) if event.secret else []
    return [DiceUnseen(positions[0], len(positions), in_battle=event.in_battle)] if positions else []

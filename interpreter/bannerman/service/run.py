"""Statements, one after another, in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from msgspec.structs import replace

from bannerman import limits
from bannerman.commands.players import speaker_of
from bannerman.dice.asking import TableAsker
from bannerman.dice.source import GameDice, ImpossibleFace
from bannerman.engine import audiences, players
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.draft import NEVER_UNDONE, Draft
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator import referee
from bannerman.evaluator.allowance import Allowance
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import focus_key
from bannerman.evaluator.interpreter import Interpreter, Stopped
from bannerman.evaluator.options import Options
from bannerman.evaluator.resolver import Resolver, require_rights
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Answer, Event, Notice
from bannerman.events.dice_trail import stream_positions
from bannerman.events.players import OrderPasted
from bannerman.events.table import DiceUnseen, Printed, Revealed, Sealed, Stirred
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.storage.event_log import EventLog
from bannerman.storage.history import Entry, History
from bannerman.storage.rows import Damaged
from bannerman.storage.store import Transaction
from bannerman.text.names import typed

Said: TypeAlias = tuple[Speaker, st.Statement]

_PUBLISHED = (Sealed, Stirred, Revealed)


class Run:
    """Each top-level statement of the game master's happens whole, or not at all. So does anybody else's text,
    unless it fails after a die has been thrown: then what was played stands, or failing would be a veto."""

    def __init__(self, catalog: Catalog, transaction: Transaction, options: Options) -> None:
        self.catalog = catalog
        self.transaction = transaction
        self.options = options
        self.history = History(transaction)
        self.log = EventLog(transaction, catalog.events_record)
        self.changed_the_game = False
        self.keys_drawn_from: set[str] = set()
        """The streams that random dice have come from, counting those of failed statements."""
        self.dice_thrown = 0
        self._keeps_history = True
        self._allowance, self._allowance_for_rehearsals = Allowance(), Allowance()

    def interpreter(self) -> Interpreter:
        draft = self.draft()
        try:
            return referee.start(self.catalog, draft, GameDice(draft.stream), [], self.options)
        except (Refusal, ValueError, KeyError, TypeError):
            # Saved house rules passed every check when they were made.
            raise Damaged from None

    def draft(self) -> Draft:
        return Draft(self.transaction, self.catalog.books)

    def speaker(self, player: str | None) -> Speaker:
        if player is None:
            return GAME_MASTER
        with pointing_at(Source(player, "<player>").whole()):
            return Speaker("player", players.named(self.draft(), player).name)

    def limit(self, *, work_of_others: int, characters: int) -> None:
        for allowance in (self._allowance, self._allowance_for_rehearsals):
            allowance.most_work_of_others, allowance.most_characters = work_of_others, characters

    def continued(self, transaction: Transaction, should_stop: Callable[[], bool]) -> "Run":
        """A run that goes on from here, and leaves this one as it is."""
        run = Run(self.catalog, transaction, replace(self.options, asked=dict(self.options.asked)))
        run.keys_drawn_from, run.dice_thrown = set(self.keys_drawn_from), self.dice_thrown
        run._allowance = replace(self._allowance, should_stop=should_stop)
        run._allowance_for_rehearsals = replace(self._allowance_for_rehearsals, should_stop=should_stop)
        return run

    def make_dry(self) -> None:
        """For a run that is only to find errors."""
        self.options.dry_run = True
        self.hide_dice()

    def hide_dice(self) -> None:
        """For what will not be kept. It must not show what the real dice will do."""
        draft = self.draft()
        draft.stream.restart("dry run")
        self.transaction.write(draft.changes())

    def seen_by(self, reader: Speaker, events: Sequence[Event]) -> list[Event]:
        return audiences.seen_by(reader, audiences.resolve(events, self.draft()))

    def play_as(self, speaker: Speaker, statements: Sequence[st.Statement]) -> list[Event]:
        if speaker is GAME_MASTER:
            return self.play(statements)
        return self.play_for_others([(speaker, each) for each in statements])

    # The game master's statements

    def play(self, statements: Sequence[st.Statement]) -> list[Event]:
        events: list[Event] = []
        try:
            for statement in statements:
                events += self._play_block_as(statement) if isinstance(statement, st.As) else self.execute(statement)
        except ScriptError as error:
            error.events[:0] = events
            error.stands &= len(statements) == 1
            raise
        return events

    def _play_block_as(self, statement: st.As) -> list[Event]:
        speaker = speaker_of(self.interpreter(), statement)
        said = [(speaker, each) for each in statement.body]
        # A block is one statement for undo.
        return self.play_for_others(said, said if len(said) == 1 else [(GAME_MASTER, statement)])

    # Anybody else's

    def play_for_others(self, said: Sequence[Said], to_run: Sequence[Said] | None = None) -> list[Event]:
        """Errors that do not depend on the dice are found first, and then nothing runs."""
        events, thrown, focuses = list[Event](), self.dice_thrown, self.options.focuses
        self.rehearse(said)
        with self.transaction.savepoint() as roll_back:
            try:
                for speaker, statement in to_run or said:
                    events += self.execute(statement, speaker, keeps_dice=True)
            except ScriptError as error:
                error.stands = self.dice_thrown > thrown
                error.events = events + error.events if error.stands else []
                if error.stands:
                    error.notes.append("dice had been thrown by then, so what was played up to here stands")
                else:
                    roll_back()
                    self.options.focuses = focuses
                raise
            finally:
                self.options.own_dialect = ""
        return events

    def rehearse(self, said: Sequence[Said]) -> None:
        """Raise the first error that `check` would find, or that the speaker's rights give."""
        if not said:
            return
        view, statements = self.interpreter(), tuple(statement for _, statement in said)
        for speaker, own in groupby(said, itemgetter(0)):
            with view.speaking(speaker):
                require_rights(view, (statement for _, statement in own))
        with self.dry_copy() as dry_run:
            dry_run._play_dry(said)
        with view.speaking(said[0][0]):
            if error := next(
                (each for each in Resolver(view, statements).errors(st.walk(statements)) if each.certain), None
            ):
                raise error

    @contextmanager
    def dry_copy(self) -> Iterator["Run"]:
        """A run with other dice, of which nothing is kept."""
        copy = Run(self.catalog, self.transaction, replace(self.options, asked=dict(self.options.asked)))
        copy._keeps_history, copy._allowance = False, self._allowance_for_rehearsals
        with self.transaction.savepoint() as roll_back:
            try:
                copy.make_dry()
                draft = copy.draft()
                draft.stream.entered = []
                self.transaction.write(draft.changes())
                yield copy
            finally:
                roll_back()

    def _play_dry(self, said: Sequence[Said]) -> None:
        try:
            for speaker, statement in said:
                self.execute(statement, speaker)
        except ScriptError as error:
            if error.certain or not self.dice_thrown:
                error.events = []
                raise

    # One statement

    def execute(
        self, statement: st.Statement, speaker: Speaker = GAME_MASTER, *, keeps_dice: bool = False
    ) -> list[Event]:
        self.options.message = statement.span.source.message
        marked = statement.span.source.dialect if isinstance(statement, st.Chat) else ""
        run, dialect = self.interpreter(), marked or self.options.own_dialect
        position = run.whole.stream.position
        asker = (
            TableAsker(partial(self._ask_for_dice, run))
            if self.options.asks_for_dice and not self.options.dry_run
            else None
        )
        run.dice.asker = asker
        try:
            self._attempt(run, statement, speaker)
        except ScriptError as error:
            thrown = run.dice.thrown
            if keeps_dice and isinstance(error.refusal, ImpossibleFace) and speaker is not GAME_MASTER:
                error.message = "an entered face does not fit the die that is to be thrown"
                error.hint = "the game master must check the faces"
            if keeps_dice and thrown and (run := self._up_to_the_failure(run, error, statement, speaker)).dice.thrown:
                run.account_for_dice(position, 0)
                self._record(run, statement, speaker, dialect)
                error.events = run.whole_game.events or []
            else:
                self.dice_thrown += 0 if keeps_dice else thrown
                error.events = [event for event in run.whole_game.events or () if isinstance(event, Printed)]
            raise
        if asker and asker.faces:
            faces = ", ".join(str(face or "random") for face in asker.faces)
            run.replay = f"dice {faces}\n{run.replay or statement.span.text}"
            for throw in asker.totals:
                run.report(Notice(f"{throw}. Only that total was given, so the faces shown are spread to match it."))
        self._record(run, statement, speaker, dialect)
        return run.whole_game.events or []

    def _ask_for_dice(self, run: Interpreter, question: str) -> str:
        """If the run has to start again, it does not ask twice."""
        options, key = self.options, (self.dice_thrown + run.dice.thrown, question)
        assert options.ask_for_dice
        if key not in options.replies or question.startswith("That does not fit"):
            with run.released():
                options.replies[key] = options.ask_for_dice(question)
        return options.replies[key]

    def _attempt(self, run: Interpreter, statement: st.Statement, speaker: Speaker) -> None:
        run.allowance, is_the_game_masters = self._allowance, speaker is GAME_MASTER
        try:
            with pointing_at(statement.span):
                run.allowance.require_work(0, is_the_game_masters=is_the_game_masters)
            with nullcontext() if speaker is GAME_MASTER else run.speaking(speaker):
                if speaker.role == "guest" and speaker.name and self.catalog.verbs[statement.verb].is_an_order:
                    audience = GAME_MASTER_ALONE if holds_secrets(run, (statement,)) else None
                    run.report(OrderPasted(statement.span.text, audience=audience))
                run.execute(statement)
        except RecursionError:
            problem = f"blocks and macros are nested here past the limit of {limits.NESTING} levels"
            raise ScriptError(problem, statement.span) from None
        finally:
            run.allowance.spend_work(run.work_done(), is_the_game_masters=is_the_game_masters)
            self.keys_drawn_from |= {run.whole.stream.key} if run.dice.drawn else set()

    def _up_to_the_failure(
        self, failed: Interpreter, error: ScriptError, statement: st.Statement, speaker: Speaker
    ) -> Interpreter:
        """What stands of a statement that failed. If troops were half changed, it is run again up to that change."""
        if not error.half_done:
            return failed
        run = self.interpreter()
        run.stop_at = error.half_done
        with suppress(Stopped):
            self._attempt(run, statement, speaker)
        if not isinstance(error.refusal, ImpossibleFace):
            stream, used = run.whole.stream, failed.whole.stream
            stream.position, stream.entered, run.dice.thrown = used.position, used.entered, failed.dice.thrown
        return run

    def _record(self, run: Interpreter, statement: st.Statement, speaker: Speaker, own_dialect: str) -> None:
        verb, events = self.catalog.verbs[statement.verb], run.whole_game.events or []
        self.dice_thrown += run.dice.thrown
        if Trait.REWINDS in verb.traits:
            self.changed_the_game = True
            self.log.add(events)
        elif Trait.LOOKS not in verb.traits:
            prefix = (
                "" if speaker is GAME_MASTER else f"as {typed(speaker.name) if speaker.role == 'player' else 'guest'}"
            )
            text = _spoken(prefix, run.replay or statement.span.text, own_dialect, run.dialect)
            answers = [f'answer "{prompt}={answer}"' for prompt, answer in run.answers_used.items()]
            is_open = (verb.plan is not None or Trait.PUBLIC in verb.traits) and bool(events)
            secret = self._keeps_history and holds_secrets(run, (statement,))
            self.record(run, Entry("\n".join([*answers, text]), secret, is_open, prefix), speaker)
        self.options.focuses = run.focuses

    def record(self, run: Interpreter, entry: Entry, speaker: Speaker = GAME_MASTER) -> None:
        changes, events = run.whole.changes(), run.whole_game.events or []
        self.transaction.write(
            {key: changes.pop(key) for key in list(changes) if key[0] in NEVER_UNDONE or not self._keeps_history}
        )
        if not self._keeps_history:
            return
        if run.whole.stream.seal:
            events[:] = [each for event in events for each in (event, *_unseen_dice(event))]
        self.changed_the_game |= bool(changes)
        audiences = [event.audience for event in events if event.audience]
        entry.secret |= any(not audience.once_there_are_players for audience in audiences)
        entry.public &= not audiences
        entry.battle = next((event.in_battle for event in reversed(events) if event.in_battle), 0)
        entry.current, key = run.took_as_current, focus_key(speaker, run.whole.settings)
        entry.opened = run.focuses[key].battle if run.focuses.get(key) != self.options.focuses.get(key) else 0
        logged = [event for event in events if not isinstance(event, Answer)]
        entry.rounds = self.log.places_of_rounds(logged) if entry.battle else []
        self.history.record(entry, changes, published=any(isinstance(event, _PUBLISHED) for event in events))
        self.log.add(logged)


def _spoken(prefix: str, text: str, own_dialect: str, dialect: str) -> str:
    """A statement as the game master would give it under the same name."""
    if not prefix and own_dialect not in ("", dialect):
        return f"dialect {own_dialect}\n{text}\ndialect {dialect}"
    if prefix and (own_dialect or text.startswith("#")):
        return "\n".join([f"{prefix} {{", *([f"dialect {own_dialect}"] if own_dialect else []), text, "}"])
    return f"{prefix}: {text}" if prefix else text


def _unseen_dice(event: Event) -> list[Event]:
    """Players who verify sealed dice must know where a hidden roll took some."""
    positions = stream_positions(event) if event.audience else []
    return [DiceUnseen(positions[0], len(positions), in_battle=event.in_battle)] if positions else []

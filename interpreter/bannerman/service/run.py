"""Running statements one after another in a transaction, and recording each in the history."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from copy import copy
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from msgspec.structs import replace

from bannerman.commands.players import speaker_of
from bannerman.dice.asking import DiceWanted, dice_statement
from bannerman.dice.source import GameDice, ImpossibleFace, Stream, Throw, fresh_secret
from bannerman.engine import audiences, players
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.draft import GAME, NEVER_UNDONE, STREAM, Draft
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator import referee, unshared
from bannerman.evaluator.allowance import Allowance
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import focus_key
from bannerman.evaluator.interpreter import Interpreter, Stopped
from bannerman.evaluator.options import Options
from bannerman.evaluator.progress import Trace
from bannerman.evaluator.resolver import Resolver, require_rights
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Answer, Event, Notice, found_in
from bannerman.events.dice_trail import stream_positions
from bannerman.events.players import OrderPasted
from bannerman.events.table import DiceUnseen, Printed, Revealed, Sealed, Stirred
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.storage.event_log import EventLog
from bannerman.storage.history import Entry, History, only_rolled
from bannerman.storage.rows import Damaged
from bannerman.storage.store import Transaction
from bannerman.text.english import listed
from bannerman.text.names import typed

Said: TypeAlias = tuple[Speaker, st.Statement]

_PLAIN_DICE = re.compile(r"(?:[1-9][0-9]?)?d[1-9][0-9]{0,2}(?: ?[+-] ?[0-9]{1,6}){0,9}")
_PUBLISHED = (Sealed, Stirred, Revealed)


class _FailedTrial(Exception):
    """An error that a trial found. It is no `ScriptError`, as a standing order would catch that and lapse."""

    def __init__(self, error: ScriptError) -> None:
        self.error = error


class Run:
    """A series of statements in one transaction.

    Each top-level statement of the game master's happens whole, or not at all. So does anybody else's text, unless it
    fails after a die has been thrown: then what was played stands, or a player could cancel a bad roll by failing.
    """

    def __init__(self, catalog: Catalog, transaction: Transaction, options: Options) -> None:
        self.catalog = catalog
        self.options = options
        self.changed_the_game = False
        self.keys_drawn_from = frozenset[str]()
        """The streams that random dice have come from, counting those of failed statements."""
        self.dice_thrown = 0
        self.last_trace = Trace()
        self.allowance, self.allowance_for_trials = Allowance(), Allowance()
        self._parent: Run | None = None
        self._is_trial = self._has_rolled = False
        self._before_first_throw: Callable[[], None] | None = None
        self._work_in(transaction)

    def _work_in(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.history = History(transaction)
        self.log = EventLog(transaction, self.catalog.events_record)

    def interpreter(self) -> Interpreter:
        """Return an interpreter on a fresh draft of the campaign, with the game master speaking."""
        draft = self.draft()
        try:
            return referee.start(self.catalog, draft, GameDice(draft.stream), [], self.options)
        except (Refusal, ValueError, KeyError, TypeError):
            # Saved house rules passed every check when they were made.
            raise Damaged from None

    def chosen_battle(self, player: Speaker) -> int:
        """Return the battle that a player has chosen, such as by typing in its thread, or 0."""
        focus = self.options.preferences.focuses.get(player.key)
        return focus.battle if focus else 0

    def view_for(self, speaker: Speaker) -> Interpreter:
        """Return an interpreter that looks at the game as this speaker knows it."""
        context = self.interpreter()
        context.become(speaker, speaker, acting=False)
        return context

    def draft(self) -> Draft:
        return Draft(self.transaction, self.catalog.books)

    def speaker(self, player: str | None) -> Speaker:
        """Return the speaker for a player's name, or the game master for None."""
        if player is None:
            return GAME_MASTER
        with pointing_at(Source(player, "<player>").whole()):
            return Speaker("player", players.named(self.draft(), player).name)

    def limit(self, *, work_of_others: int, characters: int) -> None:
        """Set how much work and output anybody but the game master may cause in this run."""
        for allowance in (self.allowance, self.allowance_for_trials):
            allowance.limits_of_others = work_of_others, characters

    # Trying something out

    def fork(self, *, dice: str = "", dry_run: bool = False, onto: Transaction | None = None) -> "Run":
        """Return a run that goes on from here. This one stays as it is, unless the fork is kept.

        With `dice`, the fork throws the dice of that key, and shows nothing of the real ones.
        With `dry_run`, it only looks for errors. With `onto`, it goes on in another transaction.
        """
        fork = copy(self)
        fork._parent = None if onto else self
        fork.options = self.options.copy(replace(self.options.mode, dry_run=True) if dry_run else None)
        fork._work_in(onto or self.transaction.fork())
        if dice:
            fork._change_dice(lambda stream: stream.restart(dice))
        return fork

    def keep(self) -> None:
        """Make all that this fork has done part of the run that it came from."""
        parent = self._parent
        assert parent
        self.transaction.commit()
        parent.options.preferences, parent.options.message = self.options.preferences, self.options.message
        parent.changed_the_game, parent.dice_thrown = self.changed_the_game, self.dice_thrown
        parent.keys_drawn_from = self.keys_drawn_from

    def trial(self) -> "Run":
        """Return a fork for finding errors. It keeps no history, and nobody can foresee its dice."""
        trial = self.fork(dice=fresh_secret(), dry_run=True)
        trial._is_trial, trial.allowance = True, self.allowance_for_trials
        trial._change_dice(lambda stream: stream.entered.clear())
        return trial

    def _change_dice(self, change: Callable[[Stream], None]) -> None:
        stream = STREAM.decode(self.transaction.fetch(GAME, "dice"))
        change(stream)
        self.transaction.write({(GAME, "dice"): STREAM.encode(stream)})

    # Playing

    def seen_by(self, reader: Speaker, events: Sequence[Event]) -> list[Event]:
        return audiences.seen_by(reader, audiences.resolve(events, self.draft()))

    def play_as(self, speaker: Speaker, statements: Sequence[st.Statement]) -> list[Event]:
        if speaker is GAME_MASTER:
            return self.play(statements)
        return self._play_text([(speaker, each) for each in statements])

    # The game master's statements

    def play(self, statements: Sequence[st.Statement]) -> list[Event]:
        """Run the game master's statements. An error carries the events of those before it."""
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
        try:
            # A block is one statement for undo.
            return self._play_text(said, said if len(said) == 1 else [(GAME_MASTER, statement)])
        except ScriptError as error:
            if statement.may_fail and error.stands:
                return error.events
            raise

    # Anybody else's

    def _play_text(self, said: Sequence[Said], to_run: Sequence[Said] | None = None) -> list[Event]:
        """Run a player's or a guest's text, and forget the dialect that it chose."""
        try:
            return self.play_for_others(said, to_run)
        finally:
            self.options.message.own_dialect = ""

    def play_for_others(
        self, said: Sequence[Said], to_run: Sequence[Said] | None = None, *, was_tried: bool = False
    ) -> list[Event]:
        """Run text whole or not at all. If it comes to a die, all of it is first tried with other dice."""
        events, fork = list[Event](), self.fork()
        has_blocks = any(st.has_block(statement) for _, statement in said)
        if has_blocks:
            self._require_rights(said)
        if was_tried:
            self._check_branches([each for each in said if st.has_block(each[1])], among=said)
        elif not all(_cannot_fail(statement) for _, statement in said):
            fork._before_first_throw = partial(self._try_out, said)
        try:
            for speaker, statement in to_run or said:
                events += fork.execute(statement, speaker, keeps_dice=True)
            if has_blocks and fork._before_first_throw:
                self._check_branches(said, among=said)
        except _FailedTrial as failure:
            failure.error.events = []
            raise failure.error from None
        except ScriptError as error:
            error.stands = fork.dice_thrown > self.dice_thrown
            error.events = events + error.events if error.stands else []
            if error.stands:
                error.notes.append("dice had been thrown by then, so what was played up to here stands")
                fork.keep()
            raise
        fork.keep()
        return events

    def _require_rights(self, said: Sequence[Said]) -> None:
        for speaker, own in groupby(said, itemgetter(0)):
            require_rights(self.view_for(speaker), (statement for _, statement in own))

    def _check_branches(self, said: Sequence[Said], among: Sequence[Said]) -> None:
        """Raise the first mistake in any branch of these statements, whether or not it would be run."""
        if said:
            resolver = Resolver(self.view_for(said[0][0]), tuple(statement for _, statement in among))
            for error in resolver.errors(st.walk([statement for _, statement in said])):
                if error.certain:
                    raise error

    def _try_out(self, said: Sequence[Said]) -> None:
        """Raise `_FailedTrial` for an error that does not depend on the dice."""
        trial = self.trial()
        try:
            self._require_rights(said)
            try:
                for speaker, statement in said:
                    trial.execute(statement, speaker)
            except ScriptError as error:
                if error.certain or trial.dice_thrown == self.dice_thrown:
                    raise
            self._check_branches(said, among=said)
        except ScriptError as error:
            raise _FailedTrial(error) from None

    # One statement

    def execute(
        self, statement: st.Statement, speaker: Speaker = GAME_MASTER, *, keeps_dice: bool = False
    ) -> list[Event]:
        """Run one statement and record it. With `keeps_dice`, one that fails after throwing dice stands that far."""
        if self._is_trial and _cannot_fail(statement):
            # One such roll is enough to give @last a value.
            if self._has_rolled:
                return []
            self._has_rolled = True
        self.options.message.number = statement.span.source.message
        marked = statement.span.source.dialect if isinstance(statement, st.Chat) else ""
        context, dialect = self.interpreter(), marked or self.options.message.own_dialect
        position = context.whole.stream.position
        context.dice.before_first_throw = self._before_first_throw
        try:
            self._attempt_with_real_dice(context, statement, speaker)
        except ScriptError as error:
            thrown = context.dice.thrown
            if keeps_dice and isinstance(error.refusal, ImpossibleFace) and speaker is not GAME_MASTER:
                error.message = "an entered face does not fit the die that is to be thrown"
                error.hint = "the game master must check the faces"
            if keeps_dice and thrown:
                context = self._what_stands(context, error, statement, speaker)
            if keeps_dice and context.dice.thrown:
                context.account_for_dice(position, 0)
                self._record(context, statement, speaker, dialect, has_failed=True)
                error.events = context.whole_game.events or []
            else:
                self.dice_thrown += 0 if keeps_dice else thrown
                error.events = [event for event in context.whole_game.events or () if isinstance(event, Printed)]
            raise
        self._record(context, statement, speaker, dialect)
        return context.whole_game.events or []

    def _attempt_with_real_dice(self, context: Interpreter, statement: st.Statement, speaker: Speaker) -> None:
        """Run a statement with what the table has thrown, if it is asked. Raises `DiceWanted` if it must throw more."""
        asker = None if self.options.mode.dry_run else self.options.front_end.asker
        if not (asker and asker.begin_statement(asks=self.options.preferences.asks_for_dice)):
            return self._attempt(context, statement, speaker)
        context.dice.asker = asker
        try:
            self._attempt(context, statement, speaker)
            throws = asker.end_statement()
        except DiceWanted as wanted:
            wanted.events = audiences.resolve([*asker.events, *(context.whole_game.events or ())], context.whole)
            raise
        if throws:
            text = context.trace.text_to_replay(statement.span)
            context.trace.replay = {statement.span: f"{dice_statement(throws)}\n{text}"}
        if totals := [f"{each.handful.thrower} ({sum(each.faces)})" for each in throws if each.is_only_a_total]:
            # The totals must not give a secret roll away.
            secrets = (each for each in context.whole_game.events or () if each.audience and any(found_in(each, Throw)))
            text = f"Only a total was given for {listed(totals)}. The faces shown are spread to match."
            context.report(Notice(text, audience=GAME_MASTER_ALONE if any(secrets) else None))
        asker.events += context.whole_game.events or ()
        return None

    def _attempt(self, context: Interpreter, statement: st.Statement, speaker: Speaker) -> None:
        context.meter.allowance = self.allowance
        try:
            with nullcontext() if speaker is GAME_MASTER else context.speaking(speaker):
                with pointing_at(statement.span):
                    context.require_work(0)
                    if speaker.role == "guest" and speaker.name and self.catalog.verbs[statement.verb].is_an_order:
                        audience = GAME_MASTER_ALONE if holds_secrets(context, (statement,)) else None
                        context.report(OrderPasted(statement.span.text, audience=audience))
                context.execute(statement)
                unshared.warn_of_concealed(context)
        except RecursionError:
            hint = "use a loop in place of a macro that calls itself"
            raise ScriptError("macros and blocks are nested past the limit here", statement.span, hint) from None
        finally:
            self.allowance.of(speaker).work += context.work_done()
            self._before_first_throw = context.dice.before_first_throw
            self.keys_drawn_from |= {context.whole.stream.key} if context.dice.drawn else set()

    def _what_stands(
        self, failed: Interpreter, error: ScriptError, statement: st.Statement, speaker: Speaker
    ) -> Interpreter:
        """Return an interpreter that holds what stands of a failed statement.

        If the failure left troops half changed, the statement is run again, and stopped just before that change.
        """
        if not error.half_done:
            return failed
        context = self.interpreter()
        context.trace.stop_at = error.half_done
        with suppress(Stopped):
            self._attempt(context, statement, speaker)
        if not isinstance(error.refusal, ImpossibleFace):
            stream, used = context.whole.stream, failed.whole.stream
            stream.position, stream.entered, context.dice.thrown = used.position, used.entered, failed.dice.thrown
        return context

    def _record(
        self,
        context: Interpreter,
        statement: st.Statement,
        speaker: Speaker,
        own_dialect: str,
        *,
        has_failed: bool = False,
    ) -> None:
        """Save what a statement did: as a step of the history, unless it only looked, undid or was a trial."""
        verb, events = self.catalog.verbs[statement.verb], context.whole_game.events or []
        self.dice_thrown += context.dice.thrown
        self.last_trace = context.trace
        if Trait.REWINDS in verb.traits:
            self.changed_the_game = True
            self.log.add(events)
        elif self._is_trial:
            self.transaction.write(context.whole.changes())
        elif Trait.LOOKS not in verb.traits:
            name = typed(speaker.name) if speaker.role == "player" else "guest"
            prefix = "" if speaker is GAME_MASTER else f"as {name}"
            text, mark = context.trace.text_to_replay(statement.span), ", failing" * has_failed
            if isinstance(statement, st.As) and not (prefix or statement.may_fail):
                end = statement.speaker.span.end - statement.span.start
                text = text[:end] + mark + text[end:]
            text = _as_saved(prefix and prefix + mark, text, own_dialect, context.dialect)
            answers = [f'answer "{prompt}={answer}"' for prompt, answer in context.trace.answers_used.items()]
            is_open = (verb.plan is not None or Trait.PUBLIC in verb.traits) and bool(events)
            secret = holds_secrets(context, (statement,))
            entry = Entry("\n".join([*answers, text]), secret, is_open, prefix)
            self.record(context, entry, speaker, is_seen=_is_seen_by_everybody(verb.traits, text, events))
        self.options.preferences.focuses = context.focuses

    def record(
        self, context: Interpreter, entry: Entry, speaker: Speaker = GAME_MASTER, *, is_seen: bool = False
    ) -> None:
        """Write the interpreter's changes and events to the history and the log, under this entry.

        A secret event makes the entry's text secret too, unless the statement `is_seen` by everybody.
        """
        changes, events = context.whole.changes(), context.whole_game.events or []
        self.transaction.write({key: changes.pop(key) for key in list(changes) if key[0] in NEVER_UNDONE})
        if context.whole.stream.seal:
            events[:] = [each for event in events for each in (event, *_unseen_dice(event))]
        self.changed_the_game |= bool(changes)
        audiences = [event.audience for event in events if event.audience and not is_seen]
        entry.secret |= any(not audience.once_there_are_players for audience in audiences)
        entry.public &= not audiences
        entry.battle = next((event.in_battle for event in reversed(events) if event.in_battle), 0)
        entry.current, key = context.trace.took_as_current, focus_key(speaker, context.whole.settings)
        if context.focuses.get(key) != self.options.preferences.focuses.get(key):
            entry.opened = context.focuses[key].battle
        logged = [event for event in events if not isinstance(event, Answer)]
        entry.rounds, entry.news = self.log.places_of_rounds(logged), self.log.places_of_news(logged)
        if speaker is not GAME_MASTER and context.whole.settings.has_players and only_rolled(changes):
            self.history.record_without_undo(entry, changes)
        else:
            self.history.record(entry, changes, published=any(isinstance(event, _PUBLISHED) for event in events))
        self.log.add(logged)


def _cannot_fail(statement: st.Statement) -> bool:
    """Return whether a statement is an open roll of a few plain dice, which need not be tried out."""
    if not (isinstance(statement, st.Chat) and statement.command in ("r", "roll", "!r", "!roll")):
        return False
    return bool(_PLAIN_DICE.fullmatch(statement.body.text))


def _as_saved(prefix: str, text: str, own_dialect: str, dialect: str) -> str:
    """Return a statement as a saved script must give it: after its `as NAME`, and in its own dialect."""
    if not prefix and own_dialect not in ("", dialect):
        return f"dialect {own_dialect}\n{text}\ndialect {dialect}"
    if prefix and (own_dialect or text.startswith("#")):
        return "\n".join([f"{prefix} {{", *([f"dialect {own_dialect}"] if own_dialect else []), text, "}"])
    return f"{prefix}: {text}" if prefix else text


def _is_seen_by_everybody(traits: Trait, text: str, events: list[Event]) -> bool:
    """Return whether a statement fights a round or passes time in public, whatever secret events that sets going."""
    acts_in_public = Trait.PLAYS in traits or (Trait.PUBLIC in traits and Trait.TALKS not in traits)
    # The name of a variable in its text may be a secret.
    return acts_in_public and "@" not in text and any(not each.audience for each in events)


def _unseen_dice(event: Event) -> list[Event]:
    """Return a public event that says which sealed dice a hidden roll took, which players need for `verify`."""
    positions = stream_positions(event) if event.audience else []
    return [DiceUnseen(positions[0], len(positions), in_battle=event.in_battle)] if positions else []

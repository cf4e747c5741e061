"""Running, drafting or refusing each line of a text under its writer's name."""

import sys
from functools import partial
from itertools import takewhile
from secrets import token_hex

from msgspec.structs import replace

from bannerman.chat.chunks import Chunk
from bannerman.chat.messages import Message
from bannerman.chat.reading import MessageReader, Reading
from bannerman.engine import audiences
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator.resolver import require_rights
from bannerman.event import Event, Notice
from bannerman.events.players import OrderHeld, PlayerReady
from bannerman.events.table import StandingOrderGiven
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.script import check_length
from bannerman.language.source import Source
from bannerman.refusal import NotCounted, Unconfirmed
from bannerman.service.intake import drafting
from bannerman.service.intake.lines import TakenLine, TakenMessage, spelled_out, with_hint
from bannerman.service.intake.repeats import Novelty, Repeats
from bannerman.service.intake.views import Views
from bannerman.service.intake.writers import Writers
from bannerman.service.run import Run

_MOST_QUESTIONS_SHOWN = 50
_CHANGED_SINCE = "an earlier paste gave this order, but a line that was added since takes it back or limits it"
_WAS_EDITED = "its message was edited after it had been taken, and what it did then still stands"
_IS_LATE = (
    "it comes before an order that an earlier paste took, or was edited after its round, so it may be out of date"
)
_STRUCK_OUT = "an earlier paste gave this order, and it still stands though it has been struck out since"
_UNSEEN = (Novelty.NEW, Novelty.EDITED)
_READY_IS_NOT_COUNTED = "Your ready is not counted. Check how your orders were read, and then say ready by itself."
_MAY_BE_A_REPEAT = "the same message was taken before, and one of the two copies has no date to tell them apart"


class Intake:
    """Takes one paste or one message.

    `sender` is who sent it, if that is known. Under `trust`, the game master vouches for it.
    In text that `is_private`, only a slash makes words public.
    """

    def __init__(
        self,
        run: Run,
        source: Source,
        *,
        sender: Speaker | None,
        trust: bool = False,
        is_private: bool = False,
        skips_repeats: bool = False,
    ) -> None:
        check_length(source)
        self._run, self._source, self._sender = run, source, sender
        self._trust, self._is_private, self._skips_repeats = trust, is_private, skips_repeats
        self._views = Views(run)
        self._writers = Writers(self._views, sender, trust=trust)
        self._callers: set[str] = set()
        """The players who have called a macro in this text."""
        self._have_answered: set[tuple[str, int]] = set()
        """The players who have answered a pause in this text, each with the battle that they had chosen."""
        self.messages: list[TakenMessage] = []
        self.events: list[Event] = []

    def take(self) -> None:
        """Take every message. Until there are players the text runs as one, and its first error is raised."""
        self._run.options.message.unseen_from = self._run.history.head.entries + 1
        try:
            if self._run.draft().settings.has_players:
                messages = list(self._writers.messages(self._source, is_private=self._is_private))
                last_repeats = self._last_repeated_orders(messages)
                for place, (message, chunks) in enumerate(messages):
                    self._take_alone(message, chunks, is_late=place < last_repeats.get(message.speaker, 0))
            else:
                self._take_together()
        finally:
            self._run.options.message.unseen_from = sys.maxsize

    def _last_repeated_orders(self, messages: list[tuple[Message, list[Chunk]]]) -> dict[str, int]:
        """Return the place of each player's last order that an earlier paste took, if new lines stand above it."""
        found, with_new_lines = dict[str, int](), set[str]()
        for place, (message, chunks) in enumerate(messages) if self._skips_repeats else ():
            if message.sent and (speaker := self._writers.writer(message.speaker)) and speaker.role == "player":
                repeats = Repeats(self._run, message, message.sent, chunks, speaker, skips=True)
                old = [chunk for at, chunk in enumerate(chunks) if repeats.novelty(at) is Novelty.REPEATED]
                if message.speaker in with_new_lines and any(self._would_be_an_order(each, speaker) for each in old):
                    found[message.speaker] = place
                with_new_lines |= {message.speaker} if len(old) < len(chunks) else set()
        return found

    def _begin(self, message: Message, chunks: list[Chunk]) -> tuple[TakenMessage, Repeats | None]:
        taken = TakenMessage(message.speaker, speaker := self._writers.writer(message.speaker))
        self.messages.append(taken)
        if not speaker:
            self._take_as_quoted(taken, chunks)
        # A player's lines are noted by every paste, so that a later one with --round knows them.
        elif message.sent and (self._skips_repeats or (speaker.role == "player" and not self._is_private)):
            return taken, Repeats(self._run, message, message.sent, chunks, speaker, skips=self._skips_repeats)
        return taken, None

    def _take_as_quoted(self, taken: TakenMessage, chunks: list[Chunk]) -> None:
        """Run nothing that a known sender has put under another name. Ask about what would be their own order."""
        assert self._sender
        reader = self._reader(self._views, chunks, self._sender)
        for place, chunk in enumerate(chunks):
            taken.lines.append(line := TakenLine(Reading(chunk, not_run="quote")))
            if self._sender.role == "player" and self._has_an_order(reader.read(place)):
                problem = f'it stands under the name "{taken.name}"'
                line.error = ScriptError(problem, chunk.span, "if it is your own order, send it by itself")
                drafting.note_not_taken(self._run, self._sender, line)

    def _novelties(self, chunks: list[Chunk], repeats: Repeats | None) -> list[Novelty]:
        return [repeats.novelty(at) if repeats else Novelty.NEW for at in range(len(chunks))]

    def _reader(self, views: Views, chunks: list[Chunk], speaker: Speaker) -> MessageReader:
        view, plain_reader = partial(views.view, speaker), partial(views.plain_reader, speaker)
        has_called = speaker.name in self._callers
        return MessageReader(chunks, speaker, view, plain_reader, is_private=self._is_private, has_called=has_called)

    # A player's message: each line stands alone

    def _take_alone(self, message: Message, chunks: list[Chunk], *, is_late: bool) -> None:
        taken, repeats = self._begin(message, chunks)
        if taken.speaker and taken.speaker.role == "player":
            novelties = [
                Novelty.LATE if is_late and each in _UNSEEN and not chunk.line.is_struck_out else each
                for chunk, each in zip(chunks, self._novelties(chunks, repeats), strict=True)
            ]
            self._take_lines(taken, chunks, taken.speaker, novelties)
        elif taken.speaker:
            if taken.speaker is GAME_MASTER:
                # Their text may fight on, so a later answer may be for a pause that its writer has seen.
                self._have_answered.clear()
            self._read_ahead(Views(self._trial()), taken, chunks, repeats)
            self._play_whole(taken)
        # A guest may yet be made a player, and their message pasted again.
        if repeats and not (taken.errors and taken.speaker and taken.speaker.role != "player"):
            repeats.remember([place for place, line in enumerate(taken.lines) if line.error])

    def _take_lines(self, taken: TakenMessage, chunks: list[Chunk], speaker: Speaker, novelties: list[Novelty]) -> None:
        reader = self._reader(self._views, chunks, speaker)
        old = list(takewhile(lambda novelty: novelty is Novelty.REPEATED, novelties))
        earlier = self._reader(self._views, chunks[: len(old)], speaker)
        for place, (chunk, novelty) in enumerate(zip(chunks, novelties, strict=True)):
            if novelty is Novelty.EDITED and chunk.line.is_struck_out and self._would_be_an_order(chunk, speaker):
                reading = Reading(chunk, question=ScriptError(_STRUCK_OUT, chunk.span), offers=["cancel"])
            elif novelty is not Novelty.REPEATED:
                reading = reader.read(place)
            elif place < len(old) < len(chunks) and reader.read(place).question and earlier.read(place).statements:
                reading = Reading(chunk, question=ScriptError(_CHANGED_SINCE, chunk.span), offers=["cancel"])
            else:
                taken.lines.append(TakenLine(Reading(chunk, not_run="repeat")))
                continue
            line = self._take_line(taken, speaker, reading, novelty)
            if line.error and reading.statements and not (line.error.stands or _is_not_counted(line.error)):
                again = reader.read_again(place, reading, line.error)
                line = self._take_line(taken, speaker, again, novelty) if again else line
            if line.error and not (_is_not_counted(line.error) or self._only_looks(line.reading.statements)):
                drafting.note_not_taken(self._run, speaker, line)
            self._views.forget_after(speaker, line.reading.statements)
            taken.lines.append(line)
        self._run.options.message.own_dialect = ""

    def _would_be_an_order(self, chunk: Chunk, speaker: Speaker) -> bool:
        unquoted = replace(chunk, line=replace(chunk.line, quoted=False))
        return self._has_an_order(self._reader(self._views, [unquoted], speaker).read(0))

    def _has_an_order(self, reading: Reading) -> bool:
        return any(self._run.catalog.verbs[each.verb].is_an_order for each in reading.statements)

    def _only_looks(self, statements: st.Block) -> bool:
        """Return whether these only ask to see something, so that no round should wait if they are refused."""
        return bool(statements) and all(Trait.LOOKS in self._run.catalog.verbs[each.verb].traits for each in statements)

    def _take_line(self, taken: TakenMessage, speaker: Speaker, reading: Reading, novelty: Novelty) -> TakenLine:
        if reading.question:
            return drafting.as_question(self._run, speaker, reading)
        if not reading.statements:
            return TakenLine(reading)
        try:
            if novelty is Novelty.UNCLEAR:
                return self._ask_if_new(speaker, reading)
            has_a_call = any(each.verb == "call" for each in reading.statements)
            if novelty is Novelty.EDITED and has_a_call:
                return drafting.draft(self._run, speaker, reading, _WAS_EDITED)
            if novelty is Novelty.LATE and (has_a_call or self._has_an_order(reading)):
                return drafting.draft(self._run, speaker, reading, _IS_LATE)
            if not reading.is_sure:
                return drafting.draft(self._run, speaker, reading, "this is a guess at what was meant")
            return self._give(speaker, self._without_early_ready(taken, reading))
        except ScriptError as error:
            self.events += error.events if error.stands else []
            if reading.is_plain:
                error.span = reading.chunk.span
            return TakenLine(reading, error=error)

    def _give(self, speaker: Speaker, reading: Reading) -> TakenLine:
        answers = any(Trait.ANSWERS in self._run.catalog.verbs[each.verb].traits for each in reading.statements)
        answerer = speaker.name, self._run.chosen_battle(speaker)
        if answers and answerer in self._have_answered:
            refusal = NotCounted("you have answered the pause", "if another follows, answer it when you have seen it")
            raise ScriptError.of(refusal, reading.chunk.span)
        self._run.options.message.is_unconfirmed = reading.is_plain or not self._sender
        try:
            events = self._run.play_for_others([(speaker, each) for each in reading.statements])
        except ScriptError as error:
            if error.stands or not isinstance(error.refusal, Unconfirmed):
                raise
            return drafting.draft(self._run, speaker, reading, error.message)
        finally:
            self._run.options.message.is_unconfirmed = False
        for event in events:
            event.in_a_receipt = isinstance(event, OrderHeld | PlayerReady | StandingOrderGiven)
        self.events += events
        self._have_answered |= {answerer} if answers else set()
        self._callers |= {speaker.name for each in reading.statements if each.verb == "call"}
        return TakenLine(reading, spelled_out(reading.statements, events))

    def _ask_if_new(self, speaker: Speaker, reading: Reading) -> TakenLine:
        """Keep an order that may be a repeat as a draft, and refuse any other such line."""
        if self._has_an_order(reading):
            return drafting.draft(self._run, speaker, reading, _MAY_BE_A_REPEAT)
        raise ScriptError.of(NotCounted(_MAY_BE_A_REPEAT, "if it is new, paste it without --round"), reading.chunk.span)

    def _without_early_ready(self, taken: TakenMessage, reading: Reading) -> Reading:
        """Drop or refuse `ready` after plain orders in a private message, so that their receipt is read first."""
        orders = tuple(each for each in reading.statements if each.verb != "ready")
        follows_plain_orders = any(line.reading.is_plain and line.spelled != ["ready"] for line in taken.lines)
        if not (self._is_private and (follows_plain_orders or (reading.is_plain and orders))):
            return reading
        if not orders:
            refusal = NotCounted("check this receipt first", "then say ready by itself")
            raise ScriptError.of(refusal, reading.chunk.span)
        if len(orders) < len(reading.statements):
            self.events.append(Notice(_READY_IS_NOT_COUNTED, audience=audiences.only(taken.speaker or GAME_MASTER)))
        return replace(reading, statements=orders)

    # Anybody else's: it is read ahead on a trial, and then runs whole or not at all

    def _trial(self) -> Run:
        # The game master's text may undo, which needs the history.
        return self._run.fork(dice=token_hex(), dry_run=True) if self._trust else self._run.trial()

    def _read_ahead(self, views: Views, taken: TakenMessage, chunks: list[Chunk], repeats: Repeats | None) -> None:
        assert taken.speaker
        reader = self._reader(views, chunks, taken.speaker)
        for place, (chunk, novelty) in enumerate(zip(chunks, self._novelties(chunks, repeats), strict=True)):
            reading = Reading(chunk, not_run="repeat") if novelty is Novelty.REPEATED else reader.read(place)
            if novelty is Novelty.UNCLEAR and reading.statements:
                reading = Reading(chunk, not_run="may be a repeat")
            if error := self._error_in(views, taken.speaker, reading.statements):
                again = reader.read_again(place, reading, error)
                if again or self._stops_the_text(views.run, taken.speaker, error):
                    reading = again or Reading(chunk, question=error)
            if reading.question:
                taken.lines.append(drafting.as_question(views.run, taken.speaker, reading))
            else:
                spelled = [] if reading.not_run else [each.span.text for each in reading.statements]
                taken.lines.append(TakenLine(reading, spelled))

    def _error_in(self, views: Views, speaker: Speaker, statements: st.Block) -> ScriptError | None:
        try:
            if any(map(st.has_block, statements)):
                require_rights(views.view(speaker), statements)
            for statement in statements:
                views.run.execute(statement, speaker)
        except ScriptError as error:
            error.events = []
            return error
        finally:
            views.forget_after(speaker, statements)
        return None

    def _stops_the_text(self, trial: Run, speaker: Speaker, error: ScriptError) -> bool:
        """Return whether an error of the trial is final. One that the dice may have caused is left for the real run."""
        return error.certain or (speaker is not GAME_MASTER and trial.dice_thrown == self._run.dice_thrown)

    def _play(self, messages: list[TakenMessage]) -> None:
        said = [
            (each.speaker, statement)
            for each in messages
            for line in each.lines
            for statement in line.reading.statements
            if each.speaker
        ]
        if not said:
            return
        if said[0][0] is GAME_MASTER:
            fork = self._run.fork()
            try:
                self.events += fork.play([statement for _, statement in said])
            except ScriptError as error:
                error.stands, error.events = False, []
                raise
            fork.keep()
        else:
            self.events += self._run.play_for_others(said, was_tried=True)
            self._run.options.message.own_dialect = ""
        self._views.forget_after(said[0][0], tuple(statement for _, statement in said))

    def _play_whole(self, taken: TakenMessage) -> None:
        """Play one message whole or not at all, and put any error on the line that caused it."""
        try:
            self._play([] if taken.errors else [taken])
        except ScriptError as error:
            self.events += error.events
            ran = [line for line in taken.lines if line.reading.statements]
            before = [line for line in ran if line.reading.chunk.line.number <= error.line]
            (before[-1] if before and error.span.source.name == self._source.name else ran[0]).error = error

    def _take_together(self) -> None:
        """Read all the messages ahead and play them as one. Raise the first error, with the others as its notes."""
        views, all_repeats = Views(self._trial()), list[Repeats]()
        for message, chunks in self._writers.messages(self._source, is_private=self._is_private):
            taken, repeats = self._begin(message, chunks)
            self._read_ahead(views, taken, chunks, repeats)
            all_repeats += [repeats] if repeats else []
        if errors := [error for each in self.messages for error in each.errors]:
            first, *rest = errors
            first.notes += [f"also line {each.line}: {with_hint(each)}" for each in rest[: _MOST_QUESTIONS_SHOWN - 1]]
            first.notes += [f"and {more} more"] if (more := len(errors) - _MOST_QUESTIONS_SHOWN) > 0 else []
            raise first
        self._play(self.messages)
        for repeats in all_repeats:
            repeats.remember()


def _is_not_counted(error: ScriptError) -> bool:
    return isinstance(error.refusal, NotCounted)

"""Running the orders of a paste under the names of those who wrote them, or only showing them."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from bannerman.chat.chunks import Chunk, message_chunks, script_chunks
from bannerman.chat.messages import Message, split_messages
from bannerman.chat.plain.reader import PlainReader
from bannerman.chat.reading import Reading, read_message
from bannerman.commands.held_orders import report_receipts
from bannerman.engine import battles, held_orders, players, rights
from bannerman.engine.draft import Draft
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Who
from bannerman.event import Event
from bannerman.events.players import Advisory
from bannerman.events.table import LineNotRun
from bannerman.language.errors import ScriptError
from bannerman.language.script import check_length
from bannerman.language.source import Source
from bannerman.service.rehearsal import rehearsing
from bannerman.service.run import Run
from bannerman.storage.history import Entry
from bannerman.text.names import fold

_HOW_TO_DECLARE = (
    "Several people speak in this paste, and any of them can order any army. To give each their own, write "
    'player NAME plays ARMY, and player NAME aka "their name in chat".'
)
_MOST_QUESTIONS_SHOWN = 50


class ReadMessage(Struct):
    name: str
    speaker: Speaker | None
    """None if it is only quoted."""
    readings: list[Reading]

    @property
    def questions(self) -> list[ScriptError]:
        return [each.question for each in self.readings if each.question]


class Pasting:
    """One paste. `player` is who sent it, if that is known; under `trust`, the game master vouches for it."""

    def __init__(self, run: Run, source: Source, *, trust: bool, player: Speaker | None) -> None:
        check_length(source)
        self._run, self._source, self._trust, self._player = run, source, trust, player
        self._draft: Draft = run.draft()

        self.messages: list[ReadMessage] = []

    def play(self) -> list[Event]:
        events = self._play_each_alone() if self._draft.settings.has_players else self._play_together()
        view = self._run.interpreter()
        for message in self.messages:
            for each in message.readings:
                for line in self._not_run(message, each):
                    view.game.report(line)
        return events + (view.game.events or [])

    def _not_run(self, message: ReadMessage, reading: Reading) -> Iterator[LineNotRun]:
        line, text = reading.chunk.line.number, reading.chunk.text
        if reading.question:
            yield LineNotRun(line, f"{rights.called(message.speaker or GAME_MASTER)}: {explained(reading)}", "refused")
        elif reading.not_run:
            yield LineNotRun(line, text, reading.not_run)

    # Who wrote what

    def _cut(self) -> list[tuple[str, list[Chunk]]]:
        if (chunks := script_chunks(self._source, is_private=self._run.options.front_end.is_shared)) is not None:
            return [("", chunks)]
        view = self._run.interpreter()
        with view.speaking(self._player or Speaker("guest")):
            reader = PlainReader(view) if self._draft.settings.has_players else None
            messages = split_messages(self._source, lambda name: self._is_speaker(name, reader))
        return [(each.speaker, list(message_chunks(self._to_read(each), self._source))) for each in messages]

    def _to_read(self, message: Message) -> Message:
        """A subclass may leave lines out."""
        return message

    def _is_speaker(self, name: str, reader: PlainReader | None) -> bool | None:
        """ "Orders:" is a label. So is "Vanguard:", in a message that is known to be one player's."""
        if players.known_in_chat_as(self._draft, name) or self._is_game_masters(name):
            return True
        is_a_label = reader and reader.is_label(name)
        is_own_text = (reader and reader.names_troops(name)) or (" " in name and not name.istitle())
        return False if is_a_label or (self._player and is_own_text) else None

    def _is_game_masters(self, name: str) -> bool:
        return fold(name) in map(fold, self._draft.settings.gamemaster_aliases)

    def _writer(self, name: str) -> Speaker | None:
        known = players.known_in_chat_as(self._draft, name) if name else None
        if self._player:
            return self._player if not name or (known and known.name == self._player.name) else None
        if self._trust and (not name or not self._draft.settings.has_players or self._is_game_masters(name)):
            return GAME_MASTER
        return Speaker("player", known.name) if known else Speaker("guest", name)

    def _read(self, cut: list[tuple[str, list[Chunk]]]) -> list[ReadMessage]:
        messages = []
        with rehearsing(self._run) as table:
            for name, chunks in cut:
                speaker = self._writer(name)
                readings = (
                    read_message(chunks, speaker, table)
                    if speaker
                    else [Reading(each, not_run="quote") for each in chunks]
                )
                messages.append(ReadMessage(name, speaker, readings))
        self.messages += messages
        return messages

    # Before there are players

    def _play_together(self) -> list[Event]:
        """It runs whole or not at all, and all its questions are listed at once."""
        messages = self._read(self._cut())
        if questions := [question for each in messages for question in each.questions]:
            shown = questions[1:_MOST_QUESTIONS_SHOWN]
            questions[0].notes += [f"also line {each.line}: {_with_hint(each)}" for each in shown]
            questions[0].notes += [f"and {len(questions) - len(shown) - 1} more"] if questions[len(shown) + 1 :] else []
            raise questions[0]
        said = [
            (each.speaker, statement)
            for each in messages
            for reading in each.readings
            for statement in reading.statements
            if each.speaker
        ]
        try:
            events = self._run.play([each for _, each in said]) if self._trust else self._run.play_for_others(said)
        except ScriptError as error:
            error.stands &= not self._trust
            error.events = error.events if error.stands else []
            raise
        return events + self._advice_on_players()

    def _advice_on_players(self) -> list[Event]:
        """It is given once in a campaign."""
        writers = {fold(each.name) for each in self.messages if any(reading.statements for reading in each.readings)}
        view = self._run.interpreter()
        given = view.whole.table("hints given")
        if len(writers - {""}) < 2 or "players" in given:
            return []
        given["players"] = True
        self._run.transaction.write(view.whole.changes())
        view.report(Advisory(_HOW_TO_DECLARE))
        return view.game.events or []

    # Afterwards

    def _play_each_alone(self) -> list[Event]:
        """Each is read on the field that those before it have left. Each player who wrote gets a receipt."""
        events, receipts = list[Event](), defaultdict[str, list[tuple[str, str]]](list)
        for piece in self._cut():
            (message,) = self._read([piece])
            gives_orders = any(
                self._run.catalog.verbs[each.verb].who is not Who.ANYONE
                for reading in message.readings
                for each in reading.statements
            )
            if self._run.options.front_end.is_shared and any(
                each.plain and each.statements for each in message.readings
            ):
                self._leave_out_ready(message)
            events += self._play_message(message) if message.speaker and not message.questions else []
            if message.speaker and message.speaker.role == "player":
                if message.questions:
                    self._note_refusal(message.speaker, message.readings)
                if message.questions or gives_orders:
                    receipts[fold(message.speaker.name)] += [] if message.questions else _read_as(message)
        view = self._run.interpreter()
        for name in sorted(name for name in receipts if name in view.whole.players):
            report_receipts(view, view.whole.players[name], receipts[name])
        return events + (view.game.events or [])

    def _leave_out_ready(self, message: ReadMessage) -> None:
        """The bot offers a button for it, so that plain orders are not played before their receipt has been read."""
        for reading in (each for each in message.readings if each.statements):
            reading.statements = tuple(each for each in reading.statements if each.verb != "ready")
            reading.spelled = [text for text in reading.spelled if fold(text) != "ready"] or ["no new order"]
        if message.speaker and not any(each.statements or each.question for each in message.readings):
            view, name = self._run.interpreter(), message.speaker.name
            view.whole.players[fold(name)].refused = []
            for battle in (view.whole.campaign.battles[each] for each in players.battles_of(view.whole.campaign, name)):
                if not (battle.question or held_orders.is_locked(view.whole, battle)):
                    battle.readiness.setdefault(name, "ordered")
            self._run.record(view, Entry(f"# {name} gave no new order."))

    def _play_message(self, message: ReadMessage) -> list[Event]:
        """An error becomes the question of its line."""
        run, statements = self._run, [each for reading in message.readings for each in reading.statements]
        assert message.speaker
        try:
            return run.play_as(message.speaker, statements)
        except ScriptError as error:
            ran = [each for each in message.readings if each.statements]
            before = [each for each in ran if each.chunk.line.number <= error.line]
            (before[-1] if before and error.span.source.name == self._source.name else ran[0]).question = error
            return error.events if error.stands else []

    def _note_refusal(self, speaker: Speaker, readings: list[Reading]) -> None:
        """They count as silent until their next order, as they may believe that this one was given."""
        view, stands = self._run.interpreter(), any(each.question and each.question.stands for each in readings)
        refused = [explained(each) for each in readings if each.question][:_MOST_QUESTIONS_SHOWN]
        if (others := [text for each in readings if not each.question for text in each.spelled]) and not stands:
            refused.append(f"the rest of that message, which must be sent again: {'; '.join(others)[:1000]}")
        view.whole.players[fold(speaker.name)].refused = refused
        for battle in battles.open_battles(view.game):
            if not held_orders.is_locked(view.whole, battle):
                battle.readiness.pop(speaker.name, None)
        self._run.record(view, Entry(f"# A message from {speaker.name} was refused."))


def _read_as(message: ReadMessage) -> list[tuple[str, str]]:
    return [
        (each.chunk.text[:200], "; ".join(each.spelled)) for each in message.readings if each.plain and each.spelled
    ]


def _with_hint(error: ScriptError) -> str:
    return error.message + (f" ({error.hint})" if error.hint else "")


def explained(reading: Reading) -> str:
    error = reading.question
    assert error
    is_long = "\n" in reading.chunk.text
    text = error.span.source.text[error.span.line_start :].partition("\n")[0].strip() if is_long else reading.chunk.text
    return f'"{text[:200]}": {_with_hint(error)}' + (" (what was played before it stands)" if error.stands else "")

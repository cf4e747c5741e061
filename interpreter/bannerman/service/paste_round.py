"""`paste --round`: taking a stretch of chat, and fighting the rounds for which it completes the orders."""

from collections.abc import Iterator
from hashlib import sha256

from msgspec.structs import replace

from bannerman.chat.messages import Message
from bannerman.engine import battles, held_orders, players
from bannerman.engine.game import Game
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Focus
from bannerman.event import Event
from bannerman.events.players import Advisory
from bannerman.language.source import Source
from bannerman.service.pasting import Pasting
from bannerman.service.run import Run
from bannerman.storage.records import Record
from bannerman.text.english import counted, listed

_SEEN = Record(bool).encode(True)


class RoundPasting(Pasting):
    """Copies of a chat often overlap, and an old "ready" must not fight a new round. So a line is taken only once."""

    def __init__(self, run: Run, source: Source, *, trust: bool, player: Speaker | None) -> None:
        super().__init__(run, source, trust=trust, player=player)
        self._keys: list[list[str]] = []
        self._repeated = 0

    def _to_read(self, message: Message) -> Message:
        keys = [
            sha256(f"{message.speaker}\n{message.time}\n{place}\n{line.text}".encode()).hexdigest()[:24]
            for place, line in enumerate(message.lines)
        ]
        self._keys.append(keys if message.time else [])
        seen = [bool(message.time and self._run.transaction.fetch("pasted", key)) for key in keys]
        self._repeated += sum(seen)
        return replace(message, lines=[line for line, is_old in zip(message.lines, seen, strict=True) if not is_old])

    def play(self) -> list[Event]:
        events = super().play()
        for keys, message in zip(self._keys, self.messages, strict=False):
            # A guest may yet be made a player. A player's refusal, if it came again, would unsay their later orders.
            if not message.questions or (message.speaker and message.speaker.role == "player"):
                self._run.transaction.write({("pasted", key): _SEEN for key in keys})
        view = self._run.interpreter()
        if self._repeated:
            lines = counted(self._repeated, "line")
            view.report(
                Advisory(f"Not run again: {lines} of an earlier paste. Without --round, paste takes every line.")
            )
        due = []
        for game in filter(players.in_battle, (view.game.at(each.number) for each in battles.open_battles(view.game))):
            if why := self._why_it_waits(view, game):
                view.report(Advisory(f"Battle {game.number} is not fought: {why}."))
            else:
                due.append(game.number)
        return [*events, *(view.game.events or []), *self._fight(due)]

    def _why_it_waits(self, view: Interpreter, game: Game) -> str:
        battle, fielded = game.battle, players.fielded(game).values()
        asked = {
            each.speaker.name
            for each in self.messages
            if each.questions and each.speaker and each.speaker.role == "player"
        }
        go_on = f"battle {battle.number}; round"
        if held_orders.is_locked(view.whole, battle):
            return f"its round was undone. Write {go_on} to fight it again, or reopen for new orders"
        if battle.question or players.silent(game):
            return f"it waits for {battles.waiting_for(game)}"
        if unanswered := sorted(asked.intersection(fielded)):
            return f"a message from {listed(unanswered)} was refused, which they may not know. {go_on} goes on"
        if held_orders.is_reopened(view.whole, battle) and (unready := [*filter(None, players.not_ready(game))]):
            return f"it was reopened, and waits for {listed(unready)} to say ready"
        return ""

    def _fight(self, numbers: list[int]) -> Iterator[Event]:
        run, focuses = self._run, self._run.options.preferences.focuses
        for number in numbers:
            run.options.preferences.focuses = {GAME_MASTER.key: Focus(number, on_contest=False)}
            yield from run.play(run.catalog.parser.parse(Source("round", "--round")))
        run.options.preferences.focuses = focuses

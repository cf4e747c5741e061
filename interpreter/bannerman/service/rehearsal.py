"""Trying out a paste's lines while it is read, on dice that show nothing of the real ones."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bannerman.chat.plain.reader import PlainReader, one_line
from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.players import OrderHeld
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.run import Run, Said

_FEW_ARMIES = 100


class Rehearsal:
    """It is the `Table` of chat/reading.py. A statement is run only when a later line needs its result."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._waiting: list[Said] = []
        self._views: dict[str, Interpreter] = {}
        self._readers: dict[str, PlainReader] = {}
        self._armies = 0

    def suppose(self, speaker: Speaker, statements: st.Block) -> None:
        verbs = self._run.catalog.verbs
        self._waiting += ((speaker, each) for each in statements if verbs[each.verb].topic != "Chat")

    def _catch_up(self) -> None:
        for speaker, statement in self._waiting:
            with suppress(ScriptError):
                self._run.execute(statement, speaker)
            verb = self._run.catalog.verbs[statement.verb]
            # An order that is held changes nothing that the plain reader looks at.
            if not (speaker.role == "player" and verb.who is Who.COMMANDER and verb.topic == "Battle"):
                self._views, self._readers = {}, self._readers if self._can_wait(statement) else {}
        self._waiting = []

    def _can_wait(self, statement: st.Statement) -> bool:
        """Learning every name again after each of thousands of new armies would take time that grows with their
        square. A new army is in no battle, so no order can be about it yet."""
        if statement.verb != "army":
            return False
        self._armies += 1
        return self._armies > _FEW_ARMIES and self._armies.bit_count() > 1

    def view(self, speaker: Speaker) -> Interpreter:
        self._catch_up()
        if speaker.key not in self._views:
            view = self._views[speaker.key] = self._run.interpreter()
            view.become(speaker, speaker, False)
        return self._views[speaker.key]

    def plain_reader(self, speaker: Speaker) -> PlainReader:
        view = self.view(speaker)
        if speaker.key not in self._readers:
            self._readers[speaker.key] = PlainReader(view)
        return self._readers[speaker.key]

    def check(self, speaker: Speaker, statements: st.Block) -> list[str]:
        self._catch_up()
        spelled, fork = [], self._run.fork()
        for statement in statements:
            held = [each.statement for each in fork.execute(statement, speaker) if isinstance(each, OrderHeld)]
            spelled.append(held[0] if len(held) == 1 and statement.verb != "call" else statement.span.text)
        return spelled


@contextmanager
def rehearsing(run: Run) -> Iterator[Rehearsal]:
    yield Rehearsal(run.trial())


def plain_meaning(run: Run, speaker: Speaker, before: st.Block, text: str) -> str:
    with rehearsing(run) as table, suppress(ScriptError):
        table.suppose(speaker, before)
        plain = table.plain_reader(speaker).read(text)
        if plain.statements:
            return one_line(table.check(speaker, run.catalog.parser.parse(Source("\n".join(plain.statements), ""))))
    return ""

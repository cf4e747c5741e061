"""A question of odds or advice, with all that another process needs to answer it."""

from secrets import token_hex

from msgspec import Struct

from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.evaluator.options import Focus
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.hosting.messages import compose, explain
from bannerman.service.hosting.records import Message
from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.storage.rows import Rows


class OddsQuestion(Struct, frozen=True):
    snapshot: Rows
    text: str
    speaker: Speaker
    focuses: dict[str, Focus]

    def answer(self) -> list[Message]:
        return Session().transact(self._ask, keep=False)

    def _ask(self, run: Run) -> list[Message]:
        # The game master is told from others by identity, which pickling loses.
        speaker = GAME_MASTER if self.speaker == GAME_MASTER else self.speaker
        run.transaction.write(self.snapshot)
        run.options.preferences.focuses = self.focuses
        run = run.fork(dice=token_hex())
        try:
            statements = run.catalog.parser.parse(Source(self.text, "<command>"))
            return compose(run.seen_by(speaker, run.play_as(speaker, statements)))
        except ScriptError as error:
            return compose(explain(error))

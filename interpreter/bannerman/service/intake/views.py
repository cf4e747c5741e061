"""Keeping the game as each writer sees it, from one line of a paste to the next."""

from bannerman.chat.plain.reader import PlainReader
from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.service.run import Run


class Views:
    """A cache of the game as each writer sees it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._views: dict[str, Interpreter] = {}
        self._readers: dict[str, PlainReader] = {}

    def view(self, speaker: Speaker) -> Interpreter:
        if speaker.key not in self._views:
            self._views[speaker.key] = self.run.view_for(speaker)
        return self._views[speaker.key]

    def plain_reader(self, speaker: Speaker) -> PlainReader:
        if speaker.key not in self._readers:
            self._readers[speaker.key] = PlainReader(self.view(speaker))
        return self._readers[speaker.key]

    def forget_after(self, speaker: Speaker, statements: st.Block) -> None:
        """Drop the views that these statements may have made stale."""
        for statement in statements:
            verb = self.run.catalog.verbs[statement.verb]
            if Trait.TALKS not in verb.traits:
                self._views = {}
                # A new army is in no battle, and a held order moves nobody.
                if not (verb.key in ("army", "ready") or (verb.stage and speaker.role == "player")):
                    self._readers = {}

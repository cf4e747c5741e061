"""Reading a line at the prompt, with completion, colours, history and the toolbar."""

import os
from collections.abc import Iterator
from contextlib import suppress

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, WordCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from bannerman.apps.colours import BannermanLexer
from bannerman.service.session import Session
from bannerman.storage.store import CampaignError
from bannerman.text.characters import printable

_STYLE = Style.from_dict(
    {
        "pygments.keyword": "ansiblue bold",
        "pygments.name.function": "ansiblue",
        "pygments.name.class": "bold",
        "pygments.name.variable": "ansicyan",
        "pygments.literal.number": "ansimagenta",
        "pygments.literal.string": "ansigreen",
        "pygments.comment": "ansibrightblack",
    }
)
_LONGEST_LINE_TO_STUDY = 2000


class Pasted(str):
    """Several lines that arrived at once."""


class _History(FileHistory):
    """A history file that need not be writable."""

    def store_string(self, string: str) -> None:
        with suppress(OSError):
            super().store_string(string)


def _history() -> History:
    """Open the history of typed lines. It may hold secret orders, so only its owner can read it."""
    try:
        folder = user_state_path("bannerman")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "history").touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return _History(folder / "history")


class Prompt(Completer):
    def __init__(self, session: Session, player: str | None) -> None:
        self._player = player
        self._session = session
        self._earlier_lines = ""
        keys = KeyBindings()
        keys.add(Keys.BracketedPaste)(_on_paste)
        self._prompt = PromptSession[str](
            completer=self,
            lexer=PygmentsLexer(BannermanLexer),
            include_default_pygments_style=False,
            style=_STYLE,
            history=_history() if player is None else InMemoryHistory(),
            auto_suggest=AutoSuggestFromHistory(),
            key_bindings=keys,
            reserve_space_for_menu=6,
        )

    def read(self, message: str, toolbar: str, earlier_lines: str = "") -> str:
        """Read one line, or a `Pasted`. `earlier_lines` are those of a block that is still open."""
        self._earlier_lines = earlier_lines
        return self._prompt.prompt(printable(message), bottom_toolbar=_toolbar(toolbar))

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        if len(text) > _LONGEST_LINE_TO_STUDY or not (text.strip() or complete_event.completion_requested):
            return
        found = []
        with suppress(CampaignError):
            found = self._session.complete(self._earlier_lines + text, player=self._player)
        yield from (Completion(each.text, -each.replaces, display_meta=each.description) for each in found)


def _on_paste(event: KeyPressEvent) -> None:
    text = event.data.replace("\r\n", "\n").replace("\r", "\n")
    if "\n" in text.strip():
        document = event.current_buffer.document
        event.app.exit(result=Pasted(document.text_before_cursor + text + document.text_after_cursor))
    else:
        event.current_buffer.insert_text(text.strip("\n"))


def _toolbar(text: str) -> str | None:
    return printable(text) if text and os.environ.get("TERM") != "dumb" else None


def ask(message: str, choices: list[str] | None = None, *, toolbar: str = "") -> str:
    """Ask a question whose answer is kept out of the history."""
    completer = WordCompleter(choices or [], ignore_case=True, sentence=True)
    session = PromptSession[str](completer=completer, reserve_space_for_menu=0, bottom_toolbar=_toolbar(toolbar))
    return session.prompt(printable(message)).strip()


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N] ").lower() in ("y", "yes")

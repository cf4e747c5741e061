"""How statements are being run. None of it is saved in a campaign."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from bannerman.language.speech import Query


class Focus(Struct, frozen=True):
    """Which fight is meant by a statement that names none."""

    battle: int = 0
    """The one last opened or chosen."""
    on_contest: bool = True
    """Whether an answer goes first to a contest that is paused outside any battle."""


class Options(Struct):
    dialect: str = ""
    answers: dict[str, str] = {}
    """For Roll20's queries, by folded prompt."""
    ask: Callable[[Query], str] | None = None
    ask_for_dice: Callable[[str], str] | None = None
    asks_for_dice: bool = False
    """Whether `dice ask` is on."""
    folder: Path = field(default_factory=Path)
    """Where completion looks for files."""
    workers: int = 1
    progress: Callable[[Callable[[], str] | None], None] | None = None
    """While odds are worked out, it is often handed what words the answer so far; and at the end, None."""
    focuses: dict[str, Focus] = {}
    """By speaker."""

    # These hold for one run.
    reader: str | None = None
    """The player for whom the game master's `status` and the like are meant."""
    own_dialect: str = ""
    """What a player or a guest has chosen for their own text."""
    from_chat: bool = False
    """The text was sent to the bot. It cannot name files, and a player's odds must not hold up the others."""
    supposing: bool = False
    """The game is a copy of the speaker's view, in which they may imagine any order."""
    dry_run: bool = False
    """Only errors are wanted, so odds need not be worked out."""
    may_release: bool = True
    """Whether others may use the campaign during long work."""
    asked: dict[str, str] = {}
    """The queries that have been answered."""
    message: int = 0
    asked_in: dict[str, int] = {}
    """A query is answered once in each message of a paste: the one being run, and the last that asked each."""

    # These last while a run is tried again.
    replies: dict[tuple[int, str], str] = {}
    """What `ask` has returned."""
    odds_known: dict[object, Any] = {}

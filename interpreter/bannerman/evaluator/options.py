"""The settings that statements are run with. None of them is saved in a campaign."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from bannerman.dice.asking import TableAsker
from bannerman.language.speech import Query


class Focus(Struct, frozen=True):
    """The fight that a statement means if it names none."""

    battle: int = 0
    """The one last opened or chosen."""
    on_contest: bool = True
    """Whether an answer goes first to a contest that is paused outside any battle."""


class FrontEnd(Struct):
    """The services that the app gives to a run. They last as long as the app."""

    ask: Callable[[Query], str] | None = None
    asker: TableAsker | None = None
    """The prompt sets it for each statement, so that `dice ask` can work."""
    folder: Path = field(default_factory=Path)
    """Where completion looks for files."""
    workers: int = 1
    wants_rough_odds: bool = False
    """Whether odds stop after their first few trials, whatever their margin then is."""
    progress: Callable[[Callable[[], str] | None], None] | None = None
    """While odds are worked out, it is often handed what words the answer so far; and at the end, None."""
    is_shared: bool = False
    """Several people use it from elsewhere, so their text cannot name files, and slow work must not hold up others."""


class Preferences(Struct):
    """The choices that statements have made. They last until the session ends."""

    dialect: str = ""
    answers: dict[str, str] = {}
    """For Roll20's queries, by folded prompt."""
    asks_for_dice: bool = False
    """Whether `dice ask` is on."""
    focuses: dict[str, Focus] = {}
    """By speaker."""


class Mode(Struct, frozen=True):
    """The purpose of one run."""

    reader: str | None = None
    """The player for whom the game master's `status` and the like are meant."""
    supposing: bool = False
    """The game is a copy of the speaker's view, in which they may imagine any order."""
    is_on_a_view: bool = False
    """The game is a trial for the odds of somebody other than the game master, and so lacks the secrets."""
    skips_rollback: bool = False
    """Events keep no way back, which is quicker. If one fails, the trials must be played again without this."""
    dry_run: bool = False
    """Only errors are wanted, so odds need not be worked out."""
    may_release: bool = True
    """Whether others may use the campaign during long work."""


class MessageState(Struct):
    """The state that lasts until the end of a message of a paste, or else of the run."""

    number: int = 0
    own_dialect: str = ""
    """What a player or a guest has chosen for their own text."""
    asked: dict[str, tuple[int, str]] = {}
    """The answer to each query, after the number of the message that last asked it."""
    is_unconfirmed: bool = False
    """Whether the text has a claimed writer or was read from plain English, so that it may do nothing grave."""
    unseen_from: int = sys.maxsize
    """The key of the first open line of this paste. Their writers have not had a receipt for these yet."""


class Memo(Struct):
    """The answers and odds that are kept in case a run has to start again."""

    replies: dict[tuple[int, str], str] = {}
    odds: dict[object, Any] = {}


class Options(Struct):
    front_end: FrontEnd = field(default_factory=FrontEnd)
    preferences: Preferences = field(default_factory=Preferences)
    mode: Mode = Mode()
    message: MessageState = field(default_factory=MessageState)
    memo: Memo = field(default_factory=Memo)

    def copy(self, mode: Mode | None = None) -> "Options":
        """Return options that can change without changing these. Their dicts are replaced, and never edited."""
        return Options(self.front_end, replace(self.preferences), mode or self.mode, replace(self.message), self.memo)

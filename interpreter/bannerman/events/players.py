"""Players, and the orders that they give in secret."""

from typing import Literal

from bannerman.event import Answer, Event
from bannerman.events.table import FacesLeft, LineNotRun, SeedDrawn


class PlayerDeclared(Event):
    name: str
    plays: list[str]
    """The armies that they play, or play in."""
    in_place_of: list[str] = []
    """The players who have lost those troops."""


class PlayerLeft(Event):
    name: str


class Delegated(Event):
    unit: str
    player: str
    learns_secrets_of: str = ""
    """The unit's army, if the player had no part in it before."""

    privacy = "army"
    about = "unit"


class OrderHeld(Event):
    statement: str
    idle: list[str]
    """The side's sub units that would have nothing to do."""


class HeldOrderLapsed(Event):
    statement: str
    because: str


class OrdersCancelled(Event):
    statements: list[str]


class DraftDropped(Event):
    """A draft was dropped, as the round began, time passed, or its troops were renamed or disbanded."""

    statement: str
    names_what_is_gone: bool = False
    time_passed: bool = False


class DraftsWaiting(Answer):
    """A player's drafts that wait for `confirm`, as they are listed at the end of a paste."""

    player: str
    statements: list[str]


class PlayerReady(Event):
    name: str
    idle: list[str]


class Reopened(Event):
    """An undone round was opened for new orders, and given new dice."""

    round: int
    position: int
    """The dice used from the stream, counting those that are passed over."""


class DeadlineSet(Event):
    minutes: int
    """0 for none."""


class DeadlineExtended(Event):
    minutes: int


class DeadlinePaused(Event):
    """The clock stands still in every battle."""


class DeadlineResumed(Event):
    """The clock runs again."""


class DeadlineMissed(Event):
    silent: list[str]
    """Those whose troops the captain directs."""


class AutoplaySet(Event):
    on: bool


class Receipt(Answer):
    """Where one side's orders stand in one battle."""

    to: str
    title: str
    round: int
    held: list[str]
    standing: list[str]
    idle: list[str]
    ready: list[str]
    silent: list[str]
    refused: list[str] = []
    """Their lines that were not taken, each with the reason."""
    read_as: list[tuple[str, str]] = []
    """The lines that have just been taken, each with its statements."""
    choices: list[str] = []
    """Their secret choices, and their orders of earlier rounds, that are in force."""
    drafts: list[str] = []
    """Their lines that wait for `confirm`, each with what it would do."""
    talk: list[str] = []
    not_run: dict[str, str] = {}
    """Why a line of talk was passed over, where it is more than talk: a `because` of `LineNotRun`."""


class Advisory(Answer):
    """Something that the game master should know."""

    text: str

    privacy = "game master"


class OrderPasted(Event):
    """A guest gave the order that follows."""

    statement: str

    privacy = "speaker"


class LineRead(Answer):
    """How a line of a paste was understood."""

    line: int
    text: str
    reading: Literal["order", "question", "talk"]
    statements: list[str]
    """For a question, the likely ones."""
    because: str = ""
    draft: bool = False
    """Whether it is an order that waits for `confirm`."""


HINTS = (LineNotRun, SeedDrawn, Advisory, FacesLeft, DraftsWaiting)
"""What the game master is told even when the report is for others."""

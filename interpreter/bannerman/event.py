"""The base classes of events, which are the data that every report is drawn from."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import ClassVar, Literal, TypeAlias, TypeVar

from msgspec import Struct, structs

Part = TypeVar("Part")


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


class Audience(Struct, frozen=True, omit_defaults=True):
    """Those who may know a secret, beside the game master."""

    players: tuple[str, ...] = ()
    armies: tuple[int, ...] = ()
    """The ids of armies. Whoever plays in one of them when the event is read may see it."""
    once_there_are_players: bool = False
    """Whether it is public for as long as the campaign has no players."""


Privacy: TypeAlias = Literal["everyone", "side", "army", "speaker", "asker", "standing order", "game master"]


class Event(Struct, tag=_snake_case, tag_field="type", kw_only=True, omit_defaults=True):
    """Something that happened, as plain data.

    The json format and campaign files hold events, so a field that is added needs a default, and none may be renamed.
    """

    in_battle: int = 0
    """The number of the battle that it belongs to, if any."""

    speaker: str = ""
    """The player or guest who said, printed or rolled it."""
    audience: Audience | None = None
    """Who may see it, as it is stored, or None for everyone. A reader is given `secret` and `seen_by` instead."""
    secret: bool = False
    """Whether the formats for posting leave it out."""
    seen_by: tuple[str, ...] = ()
    """The players who may see it, though it is secret."""
    stand_in: bool = False
    """Whether it is a public version of the event before it, shown only to those who may not see that one."""

    in_a_receipt: bool = False
    """Whether a later receipt repeats it, so that only `json` shows it."""

    privacy: ClassVar[Privacy] = "everyone"
    """Who may see events of this type. engine/audiences.py turns it into an `Audience`."""
    about: ClassVar[str] = ""
    """The field that holds the name or names of its subjects, if only their side or army may see it."""

    def subjects(self) -> Iterable[str]:
        """Return the names of the formations or commanders that it is about."""
        names: str | Iterable[str] = attrgetter(self.about)(self) if self.about else ()
        return (names,) if isinstance(names, str) else names


class Answer(Event):
    """An event that shows what somebody asked to see. It is not kept in the campaign's log."""

    privacy: ClassVar[Privacy] = "asker"


class Notice(Event):
    """A plain remark that holds no dice and changes nothing."""

    text: str


class Listing(Answer):
    """An answer in the form of a table."""

    title: str
    rows: list[list[str]]
    note: str = ""


def found_in(holder: object, wanted: type[Part]) -> Iterator[Part]:
    """Yield every value of a type that is nested anywhere in a struct, a list or a tuple."""
    if isinstance(holder, wanted):
        yield holder
    elif isinstance(holder, Struct | list | tuple):
        for part in structs.astuple(holder) if isinstance(holder, Struct) else holder:
            yield from found_in(part, wanted)

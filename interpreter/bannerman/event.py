"""The base of everything that a report is drawn from."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import ClassVar, Literal, TypeAlias, TypeVar

from msgspec import Struct, structs

Part = TypeVar("Part")


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


class Audience(Struct, frozen=True, omit_defaults=True):
    """Who, beside the game master, may know of something that is not for everyone."""

    players: tuple[str, ...] = ()
    armies: tuple[int, ...] = ()
    """Whoever plays in one of these, at the time of reading."""
    once_there_are_players: bool = False
    """Until a player is declared, it is for everyone after all."""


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
    """As it is stored. A reader is given `secret` and `seen_by` instead."""
    secret: bool = False
    """The posting formats leave it out."""
    seen_by: tuple[str, ...] = ()
    """The players who may see it, though it is secret."""
    stand_in: bool = False
    """It is shown only to those who may not see the event before it."""

    in_a_receipt: bool = False
    """A receipt that follows says it again, so only `json` shows it."""

    privacy: ClassVar[Privacy] = "everyone"
    """Whose business this type of event is. engine/audiences.py says who they are."""
    about: ClassVar[str] = ""
    """The field that holds the name or names of its subjects, if it is a side's or an army's business."""

    def subjects(self) -> Iterable[str]:
        """The formations or commanders that it is about."""
        names: str | Iterable[str] = attrgetter(self.about)(self) if self.about else ()
        return (names,) if isinstance(names, str) else names


class Answer(Event):
    """What somebody asked to see. It is not part of a campaign's history."""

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
    """Every part of an event that has a certain type, however deep it lies."""
    if isinstance(holder, wanted):
        yield holder
    elif isinstance(holder, Struct | list | tuple):
        for part in structs.astuple(holder) if isinstance(holder, Struct) else holder:
            yield from found_in(part, wanted)

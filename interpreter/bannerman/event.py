"""The base of everything that a report is drawn from."""

import re
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct, structs

Part = TypeVar("Part")


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


class Event(Struct, tag=_snake_case, tag_field="type", kw_only=True, omit_defaults=True):
    """Something that happened, as plain data.

    The json format and campaign files hold events, so a field that is added needs a default, and none may be renamed.
    """

    in_battle: int = 0
    """The number of the battle that it belongs to, if any."""

    secret: bool = False
    """For the game master alone: the posting formats leave it out."""


class Answer(Event):
    """What somebody asked to see. It is not part of a campaign's history."""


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

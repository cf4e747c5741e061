"""What a sealed record holds so that `verify` can fight its battles again. Only the json format shows it."""

from typing import Any, TypeAlias

from msgspec import Struct

from bannerman.event import Event

Row: TypeAlias = dict[str, Any]
"""A sub unit, a formation, a commander or a fight as it is saved, with names in place of ids."""
Fact: TypeAlias = bool | int | str | list[str]

RECORD_VERSION = 1
"""Raise it when a release would fight a recorded battle differently, so that earlier records are not accused."""

ORDERS, END = "orders", "end"
"""The moves of every rulebook: orders are obeyed together, or a battle ends because a side is gone."""


class ForReplay(Event, kw_only=True):
    """An event that is kept only for `verify`."""

    during: str = ""
    """Where the rules had stopped for it, if they had: at a `round`, a `roll`, an `engagement` or a `rout`."""
    steps_left: int = 0
    """How many steps were on their agenda then."""


class FieldShown(ForReplay):
    """What everyone may know of a fight, when it begins and whenever anything but the rules has changed it."""

    units: list[Row]
    fight: Row | None = None
    """It is left out, with all that follows, if only these sub units have changed."""
    formations: list[Row] = []
    commanders: list[Row] = []
    rulebook: str = ""
    house_rules: dict[str, str | None] = {}
    week: int = 0
    days: int = 0


class DiceTakenBack(ForReplay):
    """An undo has given sealed dice back to the stream. Unlike the undo, this is in the log of every battle."""

    position: int


class NamedForce(Struct, frozen=True):
    name: str
    formation: str
    units: list[str]
    whole: bool


class OrderObeyed(Struct, frozen=True, omit_defaults=True):
    verb: str
    arguments: list[NamedForce | str | None] = []
    actors: list[str] = []
    was_held: bool = False


class Move(ForReplay):
    """A statement set the rules going, and the results that follow are the rules' own."""

    rule: str
    """`orders`, `end`, or one of the rulebook's own `moves`."""
    orders: list[OrderObeyed] = []
    facts: list[Fact] = []
    """What a rulebook's own move is handed."""
    choices: list[Fact] = []
    """The secret choices that took effect, in order."""

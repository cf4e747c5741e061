"""What `@Robb.int` and its kin read, and what `set` writes."""

from collections.abc import Callable
from typing import get_args

from msgspec import Struct

from bannerman.engine import names
from bannerman.engine.attributes import FLAGS, as_flag, as_within
from bannerman.engine.game import Game
from bannerman.engine.state import Commander, CommanderStatus
from bannerman.text.names import fold
from bannerman.values.value import Choice, Value, as_option, show

COMMANDER_STATUSES: tuple[CommanderStatus, ...] = get_args(CommanderStatus)


class CommanderAttribute(Struct, frozen=True):
    meaning: str
    read: Callable[[Game, Commander], Value]
    write: Callable[[Commander, Value], None] | None = None
    takes_a_word: bool = False
    options: tuple[str, ...] = ()


def _modifier(field: str) -> CommanderAttribute:
    return CommanderAttribute(
        f"Their modifier for {field}",
        lambda game, commander: int(getattr(commander, field)),
        lambda commander, value: setattr(commander, field, as_within(value, "a modifier", -1000, 1000)),
    )


def _write_status(commander: Commander, value: Value) -> None:
    commander.status, commander.held_by = as_option(value, COMMANDER_STATUSES, "a commander's status"), ""


def _write_family(commander: Commander, value: Value) -> None:
    commander.family = "" if fold(show(value)) == "none" else show(value)


def _write_military(commander: Commander, value: Value) -> None:
    commander.military = as_flag(value, "military")


def _read_army(game: Game, commander: Commander) -> Value:
    led = names.led_by(game.campaign, commander.id)
    return names.of_army(game, led[0].army) if led else "none"


def _read_battle(game: Game, commander: Commander) -> Value:
    commitment = game.campaign.commitments.get(commander.id)
    return commitment.battle if commitment else 0


COMMANDER_ATTRIBUTES = {
    "int": _modifier("intelligence"),
    "str": _modifier("strength"),
    "deception": _modifier("deception"),
    "status": CommanderAttribute(
        "Whether they are free, a hostage or dead",
        lambda game, commander: Choice.among(commander.status, COMMANDER_STATUSES),
        _write_status,
        takes_a_word=True,
        options=COMMANDER_STATUSES,
    ),
    "family": CommanderAttribute("Their family", lambda game, each: each.family, _write_family, takes_a_word=True),
    "military": CommanderAttribute(
        "Whether their family is a military one", lambda game, each: each.military, _write_military, options=FLAGS
    ),
    "captor": CommanderAttribute("The army that holds them, or none", lambda game, each: each.held_by or "none"),
    "name": CommanderAttribute("Their name", names.unambiguous),
    "kind": CommanderAttribute("The word commander", lambda game, each: "commander"),
    "army": CommanderAttribute("The army of the first formation that they lead, or none", _read_army),
    "in_battle": CommanderAttribute("The number of their open battle, or 0", _read_battle),
}

"""Which sub units belong to which formation. The rulebooks decide how troops are cut."""

from collections.abc import Iterable
from typing import Any

from bannerman import limits
from bannerman.engine.game import AnyGame, Selection
from bannerman.engine.state import Formation, Unit
from bannerman.events.field import ChangedArmy
from bannerman.refusal import Mistake, Refusal

OUT_OF_THE_WAR = ("captured", "surrendered", "destroyed", "dead")


def found(game: AnyGame, name: str, kind: str, army: Formation | None) -> Formation:
    number = game.new_id()
    formation = game.formations[number] = Formation(id=number, name=name, kind=kind, army=(army and army.id) or number)
    if army:
        army.attached.append(number)
    return formation


def make_room(game: AnyGame, formation: Formation, men: int, sub_units: int) -> None:
    """Asked before troops are cut, so that an absurd count is refused at once."""
    army = game.formations[formation.army]
    if men + sum(game.units[member].men for member in army.members) > limits.MEN_IN_AN_ARMY:
        raise Mistake(f"{army.name} would have more men than the limit of {limits.MEN_IN_AN_ARMY:,}")
    if sub_units + len(army.members) > limits.SUB_UNITS_IN_AN_ARMY:
        raise Mistake(f"{army.name} would have more sub units than the limit of {limits.SUB_UNITS_IN_AN_ARMY:,}")


def enrol(game: AnyGame, formation: Formation, units: Iterable[Unit]) -> None:
    number = max(formation.numbered, default=0)
    for unit in units:
        number += 1
        unit.id, unit.formation, unit.army = game.new_id(), formation.id, formation.army
        game.units[unit.id] = unit
        formation.numbered[number] = unit.id
        formation.members.append(unit.id)
        if formation.army != formation.id:
            game.formations[formation.army].members.append(unit.id)
    _name_sub_units(game, formation)


def strike_off(game: AnyGame, units: Iterable[Unit]) -> None:
    gone = {unit.id: unit for unit in units}
    for number in {holder for unit in gone.values() for holder in (unit.formation, unit.army)}:
        formation = game.formations[number]
        formation.members = [member for member in formation.members if member not in gone]
        formation.numbered = {n: member for n, member in formation.numbered.items() if member not in gone}
        _name_sub_units(game, formation)
    for number in gone:
        del game.units[number]
        game.world.recovering[number] = False


def _name_sub_units(game: AnyGame, formation: Formation) -> None:
    alone = formation.kind != "army" and len(formation.numbered) == 1
    for number, member in formation.numbered.items():
        game.units[member].name = formation.name if alone else f"{formation.name}.{number}"


def change_army(game: AnyGame, selection: Selection[Any], army: Formation) -> None:
    formation = selection.formation
    if formation.kind == "army":
        raise Mistake(f"{formation.name} is an army", f"to join two armies, write merge {formation.name} into …")
    if formation.army == army.id:
        raise Refusal(f"{formation.name} is already in {army.name}")
    require_between_battles(game, selection.units, "change army")
    make_room(game, army, sum(unit.men for unit in selection.units), len(selection.units))
    detach(game, formation)
    formation.army = army.id
    army.attached.append(formation.id)
    army.members += formation.members
    for unit in selection.units:
        unit.army = army.id
    game.report(ChangedArmy(formation.name, army.name))


def detach(game: AnyGame, formation: Formation) -> None:
    army, leaving = game.formations[formation.army], set(formation.members)
    army.attached.remove(formation.id)
    army.members = [member for member in army.members if member not in leaving]


def own_troops(selection: Selection[Any], verb: str) -> list[Any]:
    """What a split or a merge works on: not an army's named units, and not its prisoners."""
    if selection.formation.kind == "dragon":
        raise Mistake(f"{selection.name} is a dragon, and only troops can {verb}")
    own = [unit for unit in selection.units if unit.formation == selection.formation.id]
    able = [unit for unit in own if unit.status not in OUT_OF_THE_WAR]
    if own and not able:
        raise Refusal(f"{selection.name} is {own[0].status}, so it cannot {verb}", "set its status to overrule that")
    return able


def troops_to_merge(source: Selection[Any], target: Selection[Any]) -> tuple[list[Any], list[Any]]:
    joining = own_troops(source, "merge")
    if not joining:
        raise Refusal(f"{source.name} has no troops of its own to merge")
    taken = {unit.id for unit in joining}
    staying = [unit for unit in own_troops(target, "merge") if unit.id not in taken]
    if source.formation is target.formation and (source.whole or not staying):
        raise Mistake(f"{source.name} cannot be merged into itself")
    one, other = joining[0], (staying or joining)[0]
    if one.army != other.army and one.battle == other.battle and one.side != other.side:
        hint = "if it has really changed sides, write unit NAME joins ARMY first"
        raise Refusal(f"{source.name} last fought against {target.name}, so they cannot merge", hint)
    return joining, staying


def require_between_battles(game: AnyGame, units: Iterable[Unit], verb: str) -> None:
    for unit in units:
        if game.in_open_battle(unit):
            raise Refusal(f"{unit.name} is part of the open battle, so it cannot {verb}", "finish the battle first")

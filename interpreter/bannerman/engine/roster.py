"""Which sub units belong to which formation. The rulebooks decide how troops are cut."""

from collections.abc import Iterable

from bannerman import limits
from bannerman.engine import names
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Force, Game, GameOf, Selection
from bannerman.engine.state import Formation, FormationT, Named, Scene, Unit, UnitT
from bannerman.events.field import ChangedArmy, Status
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import with_article
from bannerman.text.names import split_number

_SMALL_ADDITION, _SHORT_LIST = 10_000, 50
OUT_OF_THE_WAR: tuple[Status, ...] = ("captured", "surrendered", "destroyed", "dead")


def new_formation(
    game: GameOf[Unit, FormationT, Scene, SharedFigures],
    name: str,
    kind: str,
    army: Formation | None,
    *,
    yields_to_variable: bool = False,
) -> FormationT:
    """Create an empty formation and declare its name. With no `army`, it is an army itself."""
    number = game.new_id()
    formation = game.book.formation_type(id=number, name=name, kind=kind, army=army.id if army else number)
    game.formations[number] = formation
    names.declare(game, Named(name, kind, number, yields_to_variable=yields_to_variable))
    if army:
        army.attached.append(number)
    return formation


def dissolve_if_empty(game: Game, formation: Formation) -> None:
    """Remove a named unit that has no troops left, which frees its name."""
    if formation.kind == "unit" and not formation.members:
        detach(game, formation)
        names.give_up(game, formation)


def require_room(game: Game, formation: Formation, men: int, sub_units: int) -> None:
    """Refuse troops that would take an army past a limit. Call it before they are cut, which could take long."""
    army = game.formations[formation.army]
    # Counting a long list at every small addition would take time that grows with its square.
    is_counted = men > _SMALL_ADDITION or len(army.members) <= _SHORT_LIST
    if is_counted and men + sum(game.units[member].men for member in army.members) > limits.MEN_IN_AN_ARMY:
        raise Mistake(f"{army.name} would have more men than the limit of {limits.MEN_IN_AN_ARMY:,}")
    if sub_units + len(army.members) > limits.SUB_UNITS_IN_AN_ARMY:
        raise Mistake(f"{army.name} would have more sub units than the limit of {limits.SUB_UNITS_IN_AN_ARMY:,}")


def enrol(game: Game, formation: Formation, units: Iterable[Unit]) -> None:
    """Add new sub units to a formation, and give them ids and names."""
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


def delete_units(game: Game, units: Iterable[Unit]) -> None:
    """Delete sub units, and take them out of their formations."""
    gone = {unit.id: unit for unit in units}
    for number in {holder for unit in gone.values() for holder in (unit.formation, unit.army)}:
        formation = game.formations[number]
        formation.members = [member for member in formation.members if member not in gone]
        formation.numbered = {n: member for n, member in formation.numbered.items() if member not in gone}
        _name_sub_units(game, formation)
    for number in gone:
        del game.units[number]
        game.campaign.recovering.pop(number, None)


def _name_sub_units(game: Game, formation: Formation) -> None:
    alone = formation.kind != "army" and len(formation.numbered) == 1
    for number, member in formation.numbered.items():
        game.units[member].name = formation.name if alone else f"{formation.name}.{number}"


def tell_namesakes_apart(game: Game, formation: Formation) -> None:
    """Give their full names to one that is being deployed and to its namesakes in that battle."""
    namesakes = names.all_called(game, names.entry_of(game, formation).name)
    if len(namesakes) == 1:
        return
    forces = (game.select(game.formations[each.id]) for each in namesakes if each.kind != "commander")
    deployed = [force for force in forces if game.number in map(game.battle_of, force.units)]
    for force in deployed if len(deployed) > 1 else ():
        name = names.full_name(game, force)
        # The held orders were given before it came, so none of them means the newcomer.
        for order in game.battle.held if force.formation is not formation else ():
            order.arguments = tuple(text and _renamed(text, force.name, name) for text in order.arguments)
        rename(game, force.formation, name)


def _renamed(text: str, old: str, new: str) -> str:
    return new + text.removeprefix(old) if split_number(text)[0] == old else text


def rename(game: Game, formation: Formation, name: str) -> None:
    formation.name = name
    _name_sub_units(game, formation)


def require_no_namesake(game: Game, formation: Formation, army: Formation) -> None:
    name = names.entry_of(game, formation).name
    if any(names.owner(game, each) == army.id for each in names.all_called(game, name)):
        raise Refusal(f"{army.name} already has troops called {name}", "merge the two instead")


def change_army(game: Game, selection: Force, army: Formation) -> None:
    formation = selection.formation
    # A full name would go on naming the army that it leaves.
    rename(game, formation, names.entry_of(game, formation).name)
    detach(game, formation)
    formation.army = army.id
    army.attached.append(formation.id)
    army.members += formation.members
    for member in formation.members:
        game.units[member].army = army.id
    game.report(ChangedArmy(formation.name, army.name), army.id)


def detach(game: Game, formation: Formation) -> None:
    army, leaving = game.formations[formation.army], set(formation.members)
    army.attached.remove(formation.id)
    army.members = [member for member in army.members if member not in leaving]


def own_troops(selection: Selection[UnitT, Formation], verb: str) -> list[UnitT]:
    """Return the sub units that a split or a merge works on: not an army's named units, and not prisoners."""
    if selection.formation.kind not in ("army", "unit"):
        raise Mistake(f"{selection.name} is {with_article(selection.formation.kind)}, and only troops can {verb}")
    own = [unit for unit in selection.units if unit.formation == selection.formation.id]
    able = [unit for unit in own if unit.status not in OUT_OF_THE_WAR]
    if own and not able:
        raise Refusal(f"{selection.name} is {own[0].status}, so it cannot {verb}", "set its status to overrule that")
    return able


def troops_to_merge(
    source: Selection[UnitT, Formation], target: Selection[UnitT, Formation]
) -> tuple[list[UnitT], list[UnitT]]:
    """Return the sub units that join and those that they join. Refuse a merge that is not allowed."""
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


def why_out_of_the_war(unit: Unit) -> str:
    """Say why a unit that is dead or a prisoner cannot fight, or nothing for any other."""
    if unit.status not in OUT_OF_THE_WAR:
        return ""
    return "has surrendered" if unit.status == "surrendered" else f"is {unit.status}"


def require_between_battles(game: Game, units: Iterable[Unit], verb: str) -> None:
    for unit in units:
        if game.battle_of(unit):
            raise Refusal(f"{unit.name} is part of an open battle, so it cannot {verb}", "finish the battle first")

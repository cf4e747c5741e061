"""Taking the field, leaving it, and the end of a battle."""

from collections.abc import Iterable
from typing import Any

from bannerman.engine.game import AnyGame, Selection
from bannerman.engine.state import FIGHTING, READY, Battle, BattleSummary, Formation, Side, Unit
from bannerman.events.field import Array, BattleEnded, BattleOpened
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import typed


def deploy(
    game: AnyGame,
    armies: tuple[list[Formation], list[Formation]],
    terrain: str,
    place: str,
    house_rules: dict[str, str],
) -> None:
    named = [army for side in armies for army in side]
    for index, army in enumerate(named):
        if army in named[:index]:
            raise Mistake(f"{army.name} is named twice", "an army fights on one side, once")
    if game.open_battle:
        raise Refusal("a battle is already open, and there is one at a time", "finish it with fight, or retreat")
    number = game.now.battle.number + 1 if game.now.battle else 1
    sides = (Side([army.id for army in armies[0]]), Side([army.id for army in armies[1]]))
    game.now.battle = Battle(number=number, sides=sides, terrain=terrain)
    game.now.cited = []
    absent = {name: why for index in (0, 1) for name, why in _muster_side(game, index, armies[index]).items()}
    game.book.take_the_field(game)
    names = ([army.name for army in armies[0]], [army.name for army in armies[1]])
    game.world.battles[number] = BattleSummary(names, place, game.now.weeks)
    if game.recording:
        arrays = [array(game, side, side.deployed, full=True) for side in sides]
        book = game.book
        game.report(BattleOpened(number, book.title, book.measure, arrays, terrain, place, absent, house_rules))


def _muster_side(game: AnyGame, index: int, armies: list[Formation]) -> dict[str, str]:
    """Deploy all that can, and say why the rest cannot."""
    absent: dict[str, str] = {}
    for army in armies:
        units = game.select(army).units
        unfit = {unit.name: why for unit in units if (why := game.book.why_unfit(game, unit))}
        for unit in units:
            if unit.name not in unfit:
                unit.status, unit.battle, unit.side, unit.opponent = FIGHTING, game.battle.number, index, 0
        absent |= unfit
    form_line(game, game.battle.sides[index])
    if not game.battle.sides[index].deployed:
        name = armies[0].name
        reasons = listed((f"{unit} {why}" for unit, why in absent.items()), most=3)
        hint = (
            f"status {typed(name)} says who can recover, and set can overrule it"
            if absent
            else "give it troops or a unit first"
        )
        raise Refusal(f"{name} has nothing that can deploy" + (f": {reasons}" if reasons else ""), hint)
    return absent


def form_line(game: AnyGame, side: Side) -> None:
    members = (game.units[member] for army in side.armies for member in game.formations[army].members)
    deployed = [unit for unit in members if game.in_open_battle(unit)]
    side.deployed = [unit.id for unit in deployed]
    side.line = dict.fromkeys(unit.id for unit in deployed if unit.status == FIGHTING and unit.in_line)
    side.roving = dict.fromkeys(unit.id for unit in deployed if unit.status == FIGHTING and not unit.in_line)


def on_field(game: AnyGame, side: Side) -> list[Any]:
    """In line order, and dragons last."""
    return [game.units[member] for member in (*side.line, *side.roving)]


def fighting(game: AnyGame, selection: Selection[Any]) -> list[Any]:
    """The part of a formation that is on the field, for an order that needs some."""
    battle = game.battle
    units = [unit for unit in selection.units if unit.status == FIGHTING]
    if units:
        return units
    deployed = [unit for unit in selection.units if unit.battle == battle.number]
    why = f"it is {listed(dict.fromkeys(unit.status for unit in deployed))}" if deployed else "it is not in this battle"
    raise Refusal(f"{selection.name} is not on the field: {why}", "status shows who is")


def first_army(game: AnyGame, side: int) -> Formation:
    return game.formations[game.battle.sides[side].armies[0]]


def leave(game: AnyGame, unit: Unit, status: str) -> None:
    """Take a unit off the field. The caller ends the battle, once all who go together have gone."""
    battle = game.battle
    side = battle.sides[unit.side]
    (side.line if unit.in_line else side.roving).pop(unit.id, None)
    battle.orders.pop(unit.id, None)
    if unit.opponent:
        game.units[unit.opponent].opponent = unit.opponent = 0
    unit.status = status
    if status in ("captured", "surrendered"):
        unit.held_by = first_army(game, 1 - unit.side).name


def end_if_a_side_is_gone(game: AnyGame) -> None:
    if battle := game.open_battle:
        first, second = battle.sides
        holds = bool(first.line or first.roving), bool(second.line or second.roving)
        if not all(holds):
            finish(game, holds.index(True) if any(holds) else None, "holds the field" if any(holds) else "empty field")


def finish(game: AnyGame, winner: int | None, because: str) -> None:
    battle = game.battle
    scores = [array(game, side, []).score for side in battle.sides] if game.recording else []
    game.book.conclude(game, winner)
    for side in battle.sides:
        for unit in on_field(game, side):
            leave(game, unit, READY)
    battle.over, battle.winner, battle.standing = True, winner, []
    game.now.agenda.clear()
    if game.recording:
        summary = game.world.battles[battle.number]
        summary.result = "a draw" if winner is None else f"won by {listed(summary.sides[winner])}"
        arrays = [array(game, side, side.deployed, full=True) for side in battle.sides]
        for side_array, score in zip(arrays, scores, strict=True):
            side_array.score = score
        game.report(BattleEnded(battle.number, summary.rounds, winner, because, arrays, _commanders(game, battle)))
        game.now.cited = []


def _commanders(game: AnyGame, battle: Battle) -> dict[str, str]:
    armies = [game.formations[army] for side in battle.sides for army in side.armies]
    formations = (game.formations[number] for army in armies for number in (army.id, *army.attached))
    leaders = (game.commanders[formation.leader] for formation in formations if formation.leader)
    return {each.name: each.standing for each in leaders}


def array(game: AnyGame, side: Side, shown: Iterable[int], *, full: bool = False) -> Array:
    cards = [game.book.card(game, game.units[member], full) for member in shown]
    score = game.book.score(game, [game.units[member] for member in side.deployed])
    return Array(game.army_names(side), cards, score)

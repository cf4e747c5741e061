"""The verbs of War and Dragon Combat, and the orders that `advise` tries under it."""

from collections.abc import Iterator

from bannerman.commands.muster import found, keyed_items
from bannerman.engine import field, rounds
from bannerman.engine.attributes import as_within
from bannerman.engine.state import Formation
from bannerman.evaluator.commanders import commander_called, family_name, new_commander
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.events.table import UnitOdds
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Node
from bannerman.refusal import Mistake
from bannerman.rulebooks.dragons import dragon_attack, duel, enlisting, leaving, muster
from bannerman.rulebooks.dragons.events import ChoicesSet, CommanderDeclared, DragonJoined
from bannerman.rulebooks.dragons.state import Dragon, DragonsGame, SubUnit
from bannerman.text.names import fold, typed

_MOST_TARGETS = 8


def _number(run: Interpreter, item: st.Item | None, least: int, most: int) -> int:
    if item is None:
        return 0
    assert isinstance(item.value, Node)
    return run.convert(item.value, lambda value: as_within(value, item.key, least, most))


@verb("commander")
def declare_commander(run: Interpreter, statement: st.Declaration) -> None:
    if not statement.items and fold(run.scope.text_of(statement.name)).endswith(" military"):
        raise ScriptError('"military" was read as part of the name', statement.name.span, "put a colon before it")
    commander = new_commander(run, statement.name)
    items = {item.key: item for item in keyed_items(statement)}
    modifiers = [_number(run, items.get(key), -1000, 1000) for key in ("int", "str", "deception")]
    commander.intelligence, commander.strength, commander.deception = modifiers
    commander.military = "military" in items
    if "family" in items and isinstance(family := items["family"].value, st.Name):
        commander.family = family_name(run, family)
    run.state.declared[commander.id] = commander.name
    run.report(
        CommanderDeclared(
            commander.name, modifiers[0], modifiers[1], modifiers[2], commander.family, commander.military
        )
    )


@verb("dragon")
def add_dragon(run: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    items = {item.key: item for item in keyed_items(statement)}
    rider_name = items["rider"].value if "rider" in items else None
    if not isinstance(rider_name, st.Name):
        raise Mistake("a dragon needs a rider", "write it like dragon Balerion joins Targaryen: rider Aegon")
    army = run.scope.army(statement.parent)
    formation = found(run, statement.name, "dragon", army)
    rider = commander_called(run, rider_name)
    muster.require_one_saddle(run.game, army, rider)
    formation.leader = rider
    age, bonded, kills = (_number(run, items.get(key), 0, 1_000_000) for key in ("age", "bonded", "kills"))
    muster.add_dragon(run.game, formation, Dragon(age=age, bonded=bonded, kills=kills, seasoned="veteran" in items))
    run.report(
        DragonJoined(
            formation.name, army.name, run.state.commanders[rider].name, age, bonded, kills, "veteran" in items
        )
    )


@verb("dragon attack")
def attack(run: Interpreter, statement: st.Order) -> None:
    enemy = run.scope.formation(statement.subject)
    dragon_attack.order_attack(run.game, enemy, run.scope.formation(statement.second) if statement.second else None)


@verb("dragon hold")
def hold(run: Interpreter, statement: st.Order) -> None:
    dragon_attack.order_hold(run.game, run.scope.formation(statement.first) if statement.first else None)


@verb("withdraw")
def withdraw(run: Interpreter, statement: st.Order) -> None:
    leaving.withdraw(run.game, run.scope.formation(statement.subject))


@verb("enlist")
def enlist(run: Interpreter, statement: st.Order) -> None:
    enlisting.enlist(run.game, run.scope.formation(statement.subject), run.scope.army(statement.other))


@verb("orders")
def set_choices(run: Interpreter, statement: st.Declaration) -> None:
    army = run.scope.army(statement.name)
    for item in keyed_items(statement):
        setattr(army, item.key, item.value)
    run.report(ChoicesSet(army.name, army.overturn, army.flee))


@verb("use", "flee", "pass")
def answer(run: Interpreter, statement: st.Order) -> None:
    words = [run.scope.text_of(name) for name in (statement.first, statement.second) if name]
    if statement.second and words[0] != "specialists":
        raise ScriptError(f"use {words[0]} takes no name", statement.second.span, "only specialists have a family")
    assert run.game.book.answer
    run.game.book.answer(run.game, " ".join([statement.verb, *words]))
    rounds.play(run.game)


@verb("duel")
def fight_duel(run: Interpreter, statement: st.Order) -> None:
    arrange_contest(run, statement)
    rounds.play(run.game)


def arrange_contest(run: Interpreter, statement: st.Order) -> None:
    duel.arrange(run.game, run.scope.formation(statement.subject), run.scope.formation(statement.other))


CONTEST = "duel"
RISK = "risk of capture"


def risk(units: list[UnitOdds]) -> float:
    """The mean chance that one of an army's sub units ends captured."""
    return sum(unit.fates.get("captured", 0) for unit in units) / len(units)


def orders_to_try(game: DragonsGame, army: Formation, side: int) -> Iterator[str]:
    enemies: list[SubUnit] = field.on_field(game, game.battle.sides[1 - side])
    # Sub units that stand alike are one choice, not many.
    unlike = {
        (unit.morale, unit.men, unit.commander, not unit.opponent, unit.dragon and unit.id): unit
        for unit in enemies[::-1]
    }
    targets = sorted(unlike.values(), key=lambda unit: (unit.in_line, unit.morale, unit.id))[:_MOST_TARGETS]
    for dragon in (game.units[member] for member in game.battle.sides[side].roving):
        if dragon.army == army.id:
            yield from (f"dragon attack {typed(target.name)} with {typed(dragon.name)}" for target in targets)
            yield f"dragon hold {typed(dragon.name)}"
    yield f"withdraw {typed(army.name)}"


def guesses(game: DragonsGame, side: int) -> list[str]:
    return [""]


def forget_secrets(game: DragonsGame, side: int, guess: str) -> None:
    """This rulebook has none."""

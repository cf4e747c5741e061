"""Which formations can stand at each place in an order, for completion."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from bannerman.engine import field
from bannerman.engine import spares as orders
from bannerman.engine.game import Selection
from bannerman.engine.state import FIGHTING, Formation
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.expectation import Gap
from bannerman.storage.tables import shelf
from bannerman.text.english import counted, men
from bannerman.text.names import fold, typed

Options: TypeAlias = Iterator[tuple[str, str]]
"""What to type, and a line about it."""
Finder: TypeAlias = Callable[[Interpreter, Gap], Options]


def describe(run: Interpreter, unit: Any) -> str:
    card = run.game.book.card(run.game, unit, False)
    facts = [men(card.men) if card.in_line else "dragon", *card.notes]
    facts += [] if card.morale is None else [f"morale {card.morale}"]
    return ", ".join([*facts, f"facing {card.opponent}" if card.opponent else card.status])


def _units(run: Interpreter, units: Iterable[Any]) -> Options:
    return ((typed(unit.name), describe(run, unit)) for unit in units)


def _all_formations(run: Interpreter) -> list[Formation]:
    named = shelf(run.state.names).load_all().values()
    return [
        run.state.formations[each.id] for each in sorted(named, key=lambda each: each.id) if each.kind != "commander"
    ]


def _where(test: Callable[[Interpreter, Any], object], *, wholes: bool = True) -> Finder:
    """The sub units that pass a test and, with `wholes`, the formations that have any."""

    def find(run: Interpreter, gap: Gap) -> Options:
        for formation in _all_formations(run):
            units = [unit for unit in run.game.select(formation).units if test(run, unit)]
            if wholes and units and (formation.kind == "army" or len(formation.members) > 1):
                yield (typed(formation.name), f"{formation.kind}, {men(sum(unit.men for unit in units))}")
            yield from _units(run, (unit for unit in units if unit.formation == formation.id))

    return find


formations = _where(lambda run, unit: True)
_off_the_field = _where(lambda run, unit: unit.in_line and not run.game.in_open_battle(unit))


def armies(run: Interpreter, gap: Gap) -> Options:
    named = set(map(fold, gap.names))
    for army in _all_formations(run):
        if army.kind == "army" and fold(army.name) not in named:
            yield typed(army.name), f"army, {counted(len(army.members), 'sub unit')}"


def _commanders(run: Interpreter, gap: Gap) -> Options:
    return (
        (typed(each.name), f"commander, {each.status}")
        for _, each in sorted(shelf(run.state.commanders).load_all().items())
    )


def everything(run: Interpreter, gap: Gap) -> Options:
    yield from formations(run, gap)
    yield from _commanders(run, gap)


def book_words(sort: str) -> Finder:
    def find(run: Interpreter, gap: Gap) -> Options:
        return ((typed(word), f"one of the {sort}") for word in run.game.book.words(run.game.figures).get(sort, ()))

    return find


def _first_named(run: Interpreter, gap: Gap) -> Any:
    """A unit on the field that the statement's first name stands for, if there is one."""
    thing = run.scope.thing_called(gap.names[0]) if gap.names else None
    units = thing.units if isinstance(thing, Selection) else []
    return next((unit for unit in units if unit.status == FIGHTING), None)


def _sides(run: Interpreter) -> tuple[int, ...]:
    return (0, 1) if run.game.open_battle else ()


def _spares(run: Interpreter, gap: Gap) -> Options:
    return _units(run, (unit for side in _sides(run) for unit in orders.can_take_an_order(run.game, side)))


def _enemy_ends(run: Interpreter, gap: Gap) -> Options:
    for side in _sides(run):
        if orders.can_take_an_order(run.game, side):
            ends = dict.fromkeys(orders.ends(run.game.battle.sides[1 - side]))
            yield from _units(run, (run.state.units[end] for end in ends))


def _dragon_targets(run: Interpreter, gap: Gap) -> Options:
    for side in _sides(run):
        if run.game.battle.sides[side].roving:
            yield from _units(run, field.on_field(run.game, run.game.battle.sides[1 - side]))


def _dragons_on_the_field(run: Interpreter, gap: Gap) -> Options:
    target = _first_named(run, gap)
    sides = [run.game.battle.sides[side] for side in _sides(run) if not target or side != target.side]
    return _units(run, (run.state.units[member] for side in sides for member in side.roving))


def _deploy(run: Interpreter, gap: Gap) -> Options:
    if not run.game.open_battle:
        fit = {
            typed(army.name)
            for army in _all_formations(run)
            if not all(run.game.book.why_unfit(run.game, unit) for unit in run.game.select(army).units)
        }
        return (option for option in armies(run, gap) if option[0] in fit)
    first, reinforcing = _first_named(run, gap), gap.words[-1] == "to"
    line = (run.state.units[member] for side in run.game.battle.sides for member in side.line)
    others = (unit for unit in line if not first or (unit is not first and (unit.side == first.side) == reinforcing))
    return _units(run, (unit for unit in others if reinforcing or not unit.opponent))


def _contestants(run: Interpreter, gap: Gap) -> Options:
    duel, first = "duel" in gap.words, _first_named(run, gap)

    def can_meet(run: Interpreter, unit: Any) -> bool:
        if first:
            return bool(unit.status == FIGHTING and unit.side != first.side)
        idle = not run.game.in_open_battle(unit)
        available = idle or (unit.status == FIGHTING and not gap.names)
        return (
            available
            and unit.in_line != duel
            and not run.game.book.why_unfit(run.game, unit)
            and unit.name not in gap.names
        )

    return _where(can_meet, wholes=False)(run, gap)


def _families(run: Interpreter, gap: Gap) -> Options:
    question = run.state.now.question
    return ((typed(family), "specialists not yet used") for family in (question.families if question else ()))


FINDERS: dict[tuple[str, str], Finder] = {
    ("flank", "flank"): _enemy_ends,
    ("flank", "with"): _spares,
    ("reserve", "reserve"): _spares,
    ("dragon", "attack"): _dragon_targets,
    ("dragon", "with"): _dragons_on_the_field,
    ("dragon", "hold"): _dragons_on_the_field,
    **{("deploy", word): _deploy for word in ("deploy", "vs", "and", "to")},
    ("surrender", "surrender"): _where(lambda run, unit: unit.status == FIGHTING),
    ("retreat", "retreat"): _where(
        lambda run, unit: unit.status == FIGHTING and run.game.book.may_retreat(run.game, unit)
    ),
    ("withdraw", "withdraw"): _where(
        lambda run, unit: unit.status == FIGHTING and getattr(unit, "dealt_damage", False)
    ),
    **{
        (word, word): _where(lambda run, unit: unit.men and unit.status != "surrendered") for word in ("tactic", "hide")
    },
    **dict.fromkeys([("rest", "rest"), ("merge", "merge"), ("merge", "into"), ("unit", "from")], _off_the_field),
    ("enlist", "enlist"): _where(lambda run, unit: unit.status == "surrendered" and unit.in_line),
    **dict.fromkeys(
        [("duel", "duel"), ("duel", "vs"), ("clash", "clash"), ("clash", "vs"), ("", "duel"), ("", "clash")],
        _contestants,
    ),
    ("odds", "vs"): lambda run, gap: (
        _contestants if len(gap.words) > 2 and gap.words[1] in ("duel", "clash") else armies
    )(run, gap),
    **dict.fromkeys(
        [
            ("odds", "odds"),
            ("odds", "and"),
            ("", "joins"),
            ("enlist", "into"),
            ("orders", "orders"),
            ("advise", "advise"),
        ],
        armies,
    ),
    ("status", "status"): everything,
    ("for", "in"): formations,
    ("", "in"): book_words("terrains"),
    ("race", "race"): book_words("races"),
    ("", "by"): _commanders,
    ("", "rider"): _commanders,
    ("use", "specialists"): _families,
}

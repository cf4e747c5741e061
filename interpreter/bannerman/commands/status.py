"""`status`: how the armies and the battle stand."""

from typing import Any

from bannerman.commands.standing_orders import wording
from bannerman.dice.source import fingerprint
from bannerman.engine import spares as orders
from bannerman.engine.game import AnyGame, Selection
from bannerman.engine.state import FIGHTING, Commander
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.event import Listing
from bannerman.events.field import Card
from bannerman.events.table import ArmyStatus, Status
from bannerman.language import statements as st
from bannerman.storage.tables import shelf
from bannerman.text.english import counted, listed, men

_WORK_OF_A_PAGE = 30


@verb("status")
def status(run: Interpreter, statement: st.Order) -> None:
    game = run.game
    if statement.first:
        thing = run.scope.thing(statement.first)
        selections, commanders = ([], [thing]) if isinstance(thing, Commander) else ([thing], [])
    else:
        formations = sorted(shelf(game.formations).load_all().items())
        selections = [game.select(formation) for _, formation in formations if formation.kind == "army"]
        commanders = [commander for _, commander in sorted(shelf(game.commanders).load_all().items())]
    armies = [
        ArmyStatus(each.name, _notes(run, each), [_card(game, unit) for unit in each.units]) for each in selections
    ]
    remarks = [] if statement.first else _remarks(run, secret=False)
    run.work += _WORK_OF_A_PAGE + 5 * sum(len(army.cards) for army in armies)
    run.report(
        Status(
            game.book.title,
            game.now.weeks,
            _battle(game),
            armies,
            {each.name: _traits(each) for each in commanders},
            remarks,
        )
    )
    units = (unit for selection in selections for unit in selection.units)
    secrets = [[unit.name, ", ".join(notes)] for unit in units if (notes := game.book.secrets(game, unit))]
    secrets += [] if statement.first else [[remark] for remark in _remarks(run, secret=True)]
    if secrets:
        run.report(Listing("Not yet seen by the players", secrets, secret=True))


def _battle(game: AnyGame) -> str:
    if not (battle := game.open_battle):
        return ""
    first, second = game.world.battles[battle.number].sides
    return f"Battle {battle.number}, {listed(first)} vs {listed(second)}, round {battle.round}"


def _card(game: AnyGame, unit: Any) -> Card:
    card = game.book.card(game, unit, True)
    if unit.status == FIGHTING and (order := game.battle.orders.get(unit.id)):
        card.notes.append(f"order: {order.kind} {orders.target_name(game, order)}".strip())
    return card


def _notes(run: Interpreter, selection: Selection[Any]) -> list[str]:
    if not selection.is_army:
        return []
    notes = [men(sum(unit.men for unit in selection.units))]
    for name in ("mages", "scorpions", "overturns"):
        if name in run.game.book.attributes and (count := run.scope.read(selection, name)):
            notes.append(counted(int(count), name.removesuffix("s")))
    if leader := selection.formation.leader:
        notes.append(f"led by {run.game.commanders[leader].name}")
    return notes


def _traits(commander: Commander) -> str:
    modifiers = {"Int": commander.intelligence, "Str": commander.strength, "Deception": commander.deception}
    traits = [commander.standing]
    traits += [f"{name} {value:+}" for name, value in modifiers.items() if value]
    traits += [f"family {commander.family}"] if commander.family else []
    traits += ["military"] if commander.military else []
    return ", ".join(traits)


def _remarks(run: Interpreter, *, secret: bool) -> list[str]:
    battle, question = run.game.open_battle, run.state.now.question
    standing = [order for order in battle.standing if order.secret == secret] if battle else []
    remarks = ["Standing order: when {}: {}".format(*wording(order)) for order in standing]
    if secret:
        return remarks
    for side in (0, 1) if battle else ():
        if (spare := orders.surplus(run.game, side)) > 0:
            free = (unit.name for unit in orders.can_take_an_order(run.game, side))
            remarks.append(f"{counted(spare, 'sub unit')} to spare, from {listed(free, 'or', most=6)}")
    if question:
        remarks.append(f"Waiting for {question.army}: {listed(question.answers, 'or')}")
    if house_rules := run.state.settings.shown_house_rules:
        remarks.append("House rules: " + ", ".join(f"{name} = {value}" for name, value in house_rules.items()))
    if run.draft and run.draft.stream.seal:
        remarks.append(f"The dice are sealed: {fingerprint(run.draft.stream.seal)}")
    if run.draft and run.draft.stream.entered:
        remarks.append(f"Entered faces waiting: {len(run.draft.stream.entered)}")
    return remarks

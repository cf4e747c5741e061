"""`status`: how the armies and the battles stand."""

from collections.abc import Iterator

from bannerman.dice.source import fingerprint
from bannerman.engine import battles, names, spares
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Battle, Commander, Encounter, Scene, Unit
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import wording_of
from bannerman.event import Listing
from bannerman.events.field import FIGHTING, Card
from bannerman.events.table import ArmyStatus, StatusShown
from bannerman.language import statements as st
from bannerman.text.english import counted, listed, men

_WORK_OF_A_PAGE = 30


@command(
    "status",
    "status NAME",
    "Show the armies and the battles, or one formation",
    "status Stark",
    Trait.LOOKS,
    subject="known",
)
def show_status(run: Interpreter, statement: st.Order) -> None:
    game, name = run.game, statement.names[0]
    if name:
        thing = run.scope.thing(name)
        forces, commanders = ([], [thing]) if isinstance(thing, Commander) else ([thing], [])
        number = battles.battle_among(game, forces)
        under_way = [game.campaign.battles[number]] if number else []
    else:
        forces = [game.select(formation) for formation in names.all_formations(game) if formation.kind == "army"]
        commanders = [commander for _, commander in sorted(game.commanders.items())]
        under_way = battles.open_battles(game)
    armies = [ArmyStatus(each.name, _notes(game, each), [_card(game, unit) for unit in each.units]) for each in forces]
    run.work += _WORK_OF_A_PAGE + 5 * sum(len(army.cards) for army in armies)
    headline = (
        _headline(under_way[0]) if len(under_way) == 1 else f"{len(under_way)} battles are open" if under_way else ""
    )
    traits = {each.name: _traits(each) for each in commanders}
    remarks = [] if name else list(_remarks(run, under_way))
    run.report(StatusShown(game.book.title, game.campaign.counters.weeks, headline, armies, traits, remarks))
    units = (unit for force in forces for unit in force.units)
    secrets = [[unit.name, ", ".join(notes)] for unit in units if (notes := game.book.secrets(game, unit))]
    secrets += [] if name else [[text] for battle in under_way for text in _standing_orders(run, battle, secret=True)]
    if secrets:
        run.report(Listing("Not yet seen by the players", secrets, secret=True))


def _headline(battle: Battle[Scene]) -> str:
    return f"Battle {battle.number}, {battle.title}, round {battle.round}"


def _card(game: Game, unit: Unit) -> Card:
    card = game.book.card(game, unit, True)
    if unit.status == FIGHTING and (assignment := game.campaign.battles[unit.battle].orders.get(unit.id)):
        card.notes.append(f"order: {assignment.kind} {spares.target_name(game, assignment)}".strip())
    return card


def _notes(game: Game, force: Force) -> list[str]:
    if not force.is_army:
        return []
    leader = [f"led by {game.commanders[force.formation.leader].name}"] if force.formation.leader else []
    return [men(sum(unit.men for unit in force.units)), *game.book.army_notes(game, force), *leader]


def _traits(commander: Commander) -> str:
    modifiers = {"Int": commander.intelligence, "Str": commander.strength, "Deception": commander.deception}
    traits = [commander.fate]
    traits += [f"{name} {value:+}" for name, value in modifiers.items() if value]
    traits += [f"family {commander.family}"] if commander.family else []
    traits += ["military"] if commander.military else []
    return ", ".join(traits)


def _standing_orders(run: Interpreter, battle: Battle[Scene], *, secret: bool) -> list[str]:
    standing = (each for _, each in sorted(run.draft.standing_orders(battle.number).items()) if each.secret == secret)
    return ["Standing order: when {}: {}".format(*wording_of(run.catalog, each)) for each in standing]


def _remarks(run: Interpreter, under_way: list[Battle[Scene]]) -> Iterator[str]:
    for battle in under_way:
        game = run.game.at(battle.number)
        yield from [_headline(battle)] if len(under_way) > 1 else ()
        yield from _standing_orders(run, battle, secret=False)
        for side in (0, 1):
            if (spare := spares.surplus(game, side)) > 0:
                free = (unit.name for unit in spares.can_take_an_order(game, side))
                yield f"{counted(spare, 'sub unit')} to spare, from {listed(free, 'or', most=6)}"
        yield from _waiting(battle)
    yield from _waiting(run.game.encounter)
    if house_rules := run.draft.settings.shown_house_rules:
        yield "House rules: " + ", ".join(f"{name} = {value}" for name, value in house_rules.items())
    if run.draft.stream.seal:
        yield f"The dice are sealed: {fingerprint(run.draft.stream.seal)}"
    if run.draft.stream.entered:
        yield f"Entered faces waiting: {len(run.draft.stream.entered)}"


def _waiting(encounter: Encounter[Scene]) -> Iterator[str]:
    if asked := encounter.question:
        yield f"Waiting for {asked.army}: {listed(asked.answers, 'or')}"


VERBS = [show_status]

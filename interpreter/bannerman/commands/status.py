"""`status`: how the armies and the battles stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import structs

from bannerman.commands.bonuses import how_long
from bannerman.commands.tracked import in_brief
from bannerman.dice.source import spell_dice
from bannerman.engine import audiences, battles, held_orders, names, players, spares, tracked
from bannerman.engine.game import Force, Game
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import GAME_MASTER, GUEST, Battle, Commander, GivenBonus, Scene, Unit
from bannerman.engine.troops import united
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import standing_order_text
from bannerman.event import Listing
from bannerman.events.field import FIGHTING, SOLDIERS, Card, Troops
from bannerman.events.table import ArmyStatus, StatusShown
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.render.ranges import listed_in_ranges
from bannerman.render.wording import phrases
from bannerman.text.english import counted, listed, men
from bannerman.values.value import ListValue, RecordValue

_WORK_OF_A_PAGE = 30


@command("status NAME", "status Stark", Trait.LOOKS | Trait.SHOWS_THE_GAME, who=Who.ANYONE, subject="known")
def show_status(context: Interpreter, statement: st.Order) -> None:
    """Show all the armies and battles, or one formation or commander."""
    name = statement.names[0]
    status, secrets = _status(context, name)
    if context.speaker is GAME_MASTER and context.whole.settings.has_players:
        context.report(structs.replace(status, audience=audiences.GAME_MASTER_ALONE))
        with context.speaking(GUEST), suppress(ScriptError):
            context.report(structs.replace(_status(context, name)[0], stand_in=True))
    else:
        context.report(status)
    if secrets:
        context.report(Listing("Not yet seen by the enemy", secrets, audience=audiences.only(context.speaker)))


def _status(context: Interpreter, name: st.Name | None) -> tuple[StatusShown, list[list[str]]]:
    """Return how things stand in the speaker's view, and a row for each secret order that the speaker knows."""
    game = context.game
    if name:
        thing = context.scope.thing(name)
        forces, commanders = ([], [thing]) if isinstance(thing, Commander) else ([thing], [])
        number = battles.battle_among(game, forces)
        under_way = [game.campaign.battles[number]] if number else []
    else:
        forces = [game.select(formation) for formation in names.all_armies(game)]
        commanders = names.all_commanders(game)
        under_way = battles.open_battles(game)
    held = _by_captor(game) if game.campaign.counters.battles and any(each.is_army for each in forces) else {}
    among = tracked.names_for(context.scope.draft)
    armies = [
        ArmyStatus(each.name, _notes(context, each, held, among), [_card(context, unit, among) for unit in each.units])
        for each in forces
    ]
    context.meter.work += _WORK_OF_A_PAGE + 5 * sum(len(army.cards) for army in armies)
    headline = f"{len(under_way)} battles are open" if len(under_way) > 1 else "".join(map(_headline, under_way))
    traits = {each.name: ", ".join(_traits(each) + _tracked(context, each, among)) for each in commanders}
    remarks = [] if name else list(_remarks(context, under_way))
    notes = [(unit.name, game.book.secrets(game, unit)) for force in forces for unit in force.units]
    notes += [(force.name, game.book.choices(force.formation)) for force in forces if force.is_army]
    secrets = [[whose, ", ".join(words)] for whose, words in notes if words]
    if not name:
        secrets += [row for battle in under_way for row in _secret_orders(context, battle)] + _events(context)
    title = game.book.title_under(game.figures)
    return StatusShown(title, game.campaign.counters.weeks, headline, armies, traits, remarks), secrets


def _events(context: Interpreter) -> list[list[str]]:
    """List the recurring and delayed events. Those that are rules of the fighting are for the game master alone."""
    events = [each for _, each in sorted(context.draft.recurring.items())]
    events += sorted(context.draft.delayed.values(), key=lambda each: (each.week, each.id))
    return [
        [f"In week {each.week:,}" if each.week else f"Every {each.period}", each.name]
        for each in events
        if context.speaker is GAME_MASTER or not each.is_a_rule
    ]


def _headline(battle: Battle[Scene]) -> str:
    return f"Battle {battle.number}, {battle.title}, round {battle.round}"


def _tracked(context: Interpreter, holder: tracked.Holder, among: list[str]) -> list[str]:
    """Return a note for each tracked value that is not 0, false or empty."""
    values = tracked.known_values(context.scope.draft, holder, among)
    notes = [
        f"{name} {in_brief(value)}"
        for name, value in values
        if (value.items if isinstance(value, ListValue | RecordValue) else value)
    ]
    context.meter.work += len(notes)
    return notes


def _card(context: Interpreter, unit: Unit, among: list[str]) -> Card:
    game = context.game
    card = game.book.card(game, unit, True)
    if unit.status == FIGHTING and (assignment := game.campaign.battles[unit.battle].orders.get(unit.id)):
        card.notes.append(f"order: {assignment.kind} {spares.target_name(game, assignment)}".strip())
    if any(each.name or each.race for each in game.book.made_of(game, unit)):
        card.notes += _kinds(game.book.made_of(game, unit))
    card.notes += _tracked(context, unit, among)
    # An army's own bonuses and player are on the army's line.
    formation = game.formations[unit.formation] if unit.formation != unit.army else None
    card.notes += map(_bonus, (*(formation.bonuses if formation else ()), *unit.bonuses))
    if formation and formation.player:
        card.notes.append(f"played by {formation.player}")
    return card


def _notes(context: Interpreter, force: Force, held: dict[str, list[str]], among: list[str]) -> list[str]:
    """Return the notes on an army's own line: its men, leader, player, values, bonuses and captives."""
    game, army = context.game, force.formation
    if not force.is_army:
        return []
    player = [f"played by {army.player}"] if army.player else []
    values = _tracked(context, army, among)
    # Somebody who holds part of an army prisoner sees those troops, and not the rest.
    if not (context.draft.knows_muster_of(army.id) or army.id in game.campaign.commitments):
        return [*player, "not seen, as it is in no battle", *values, *map(_bonus, army.bonuses)]
    leader = [f"led by {game.commanders[army.leader].name}"] if army.leader else []
    free = [unit for unit in force.units if unit.status not in OUT_OF_THE_WAR]
    troops = united(each for unit in free for each in game.book.made_of(game, unit))
    kinds = listed(_kinds(troops)) if any(each.name and not each.race for each in troops) else ""
    is_partly_held = any(unit.men for unit in force.units if unit.status in OUT_OF_THE_WAR)
    total, at_liberty = sum(unit.men for unit in free), " at liberty" * is_partly_held
    is_of_one_kind = kinds and [each.count for each in troops] == [total]
    return [
        kinds + at_liberty if is_of_one_kind else men(total) + at_liberty + (kinds and f" ({kinds})"),
        *game.book.army_notes(game, force),
        *leader,
        *player,
        *values,
        *map(_bonus, army.bonuses),
        *_captives(game, force, held),
    ]


def _kinds(troops: Sequence[Troops]) -> list[str]:
    """Word each kind of some troops. Plain men come last, and are called others, as the total counts men too."""
    plain = [each for each in troops if each.kind == SOLDIERS and not (each.name or each.race)]
    named = [phrases.troops(each) for each in troops if each not in plain]
    return named + [counted(each.count, "other") for each in plain]


def _bonus(bonus: GivenBonus) -> str:
    return f"{spell_dice(bonus.dice, bonus.amount)} for {bonus.reason} {how_long(bonus)}"


def _by_captor(game: Game) -> dict[str, list[str]]:
    """Return the names of all hostages and prisoners, by the name of the army that holds them."""
    held: dict[str, list[str]] = defaultdict(list)
    captives: list[Commander | Unit] = [*game.commanders.values(), *game.units.values()]
    for captive in sorted(captives, key=lambda each: each.id):
        held[captive.held_by] += [captive.name] if captive.held_by else []
    return held


def _captives(game: Game, army: Force, held: dict[str, list[str]]) -> Iterator[str]:
    formations = (game.formations[number] for number in (army.formation.id, *army.formation.attached))
    leaders = {each.leader: game.commanders[each.leader] for each in formations if each.leader}
    lost = [each.name for each in leaders.values() if each.status == "hostage"]
    lost += (unit.name for unit in army.units if unit.status in ("captured", "surrendered"))
    yield from [f"holds {listed_in_ranges(held[army.name], 12)}"] if held.get(army.name) else ()
    yield from [f"in enemy hands: {listed_in_ranges(lost, 12)}"] if lost else ()


def _traits(commander: Commander) -> list[str]:
    modifiers = {"Int": commander.intelligence, "Str": commander.strength, "Deception": commander.deception}
    traits = [commander.fate]
    traits += [f"{name} {value:+}" for name, value in modifiers.items() if value]
    traits += [f"family {commander.family}"] if commander.family else []
    traits += ["military"] if commander.military else []
    return traits


def _secret_orders(context: Interpreter, battle: Battle[Scene]) -> Iterator[list[str]]:
    for order in battle.held:
        yield ["Held", held_orders.spell(context.game, context.catalog.verbs, order)]
    for _, standing in sorted(context.draft.standing_orders(battle.number).items()):
        yield ["Standing order", standing_order_text(context.catalog, standing)]


def _remarks(context: Interpreter, under_way: list[Battle[Scene]]) -> Iterator[str]:
    """Yield the lines below the armies: spare sub units, who is waited for, house rules and the state of the dice."""
    for battle in under_way:
        game = context.game.at(battle.number)
        yield from [_headline(battle)] if len(under_way) > 1 else ()
        for side in (0, 1):
            if (spare := spares.surplus(game, side)) > 0:
                free = [unit.name for unit in spares.can_take_an_order(game, side)]
                which = f"any {spare:,} of " * (len(free) > spare) + listed(free, most=6)
                yield f"Spare, and so able to flank, reinforce or be held in reserve: {which}"
        yield from _waiting(game)
    yield from _waiting(context.game)
    if house_rules := context.draft.settings.shown_house_rules:
        yield "House rules: " + ", ".join(f"{name} = {value}" for name, value in house_rules.items())
    if context.draft.seal_hash:
        yield f"The dice are sealed: {context.draft.seal_hash}"
    if context.draft.stream.entered:
        yield f"Entered faces waiting: {len(context.draft.stream.entered)}"


def _waiting(game: Game) -> Iterator[str]:
    if game.encounter.question or players.silent(game):
        yield f"Waiting for {battles.waiting_for(game)}"
    if players.in_battle(game) and not game.encounter.question:
        heard_from = [name for name in players.not_ready(game) if name in game.battle.readiness]
        yield from [f"Heard from, but not ready: {listed(heard_from)}"] if heard_from else ()


VERBS = [show_status]

"""Raising, splitting and merging troops."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from bannerman import limits
from bannerman.commands.commanders import commander_called, family_name
from bannerman.commands.items import keyed_items
from bannerman.engine import players, rights, roster
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Formation, Unit
from bannerman.engine.troops import KINDS, MAGES, SCORPIONS, read_named_kind, read_words, with_longer_names
from bannerman.engine.verbs import OWN, Plan, Trait, Who, command, order
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Audience, Notice
from bannerman.events.field import Merged, Raised, Troops
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

HIGHEST_LEVEL = 1000


@command(
    "army NAME: ITEMS", "army Stark: 3000 men, 2 mages", Trait.MUSTERS, topic="Muster", who=Who.HOST, subject="new"
)
def raise_army(context: Interpreter, statement: st.Declaration) -> None:
    """Create an army."""
    raise_formation(context, statement, None, _troops(context, statement))


@command(
    "unit NAME joins ARMY: ITEMS",
    "unit Outriders joins Stark: 1000 men",
    Trait.MUSTERS,
    who=Who.HOST,
    topic="Muster",
    subject="new",
)
def raise_unit(context: Interpreter, statement: st.Declaration) -> None:
    """Add new troops to an army, as a unit with its own name."""
    assert statement.parent
    raise_formation(context, statement, context.scope.army(statement.parent), _troops(context, statement))


def raise_formation(
    context: Interpreter, statement: st.Declaration, army: Formation | None, troops: list[Troops]
) -> Formation:
    """Create an army, or a unit of `army`, with these troops and the statement's name, leader and families."""
    game = context.game
    if army:
        formation = _found_unit(context, statement, army, troops)
    else:
        formation = roster.new_formation(game, context.scope.new_name(statement.name), "army", None)
    _appoint_and_report(context, game, statement, formation, game.book.raise_troops(game, formation, troops), "")
    return formation


@order(
    "unit UNIT joins ARMY", "unit Vanguard joins Lannister", Trait.MUSTERS, key="transfer", who=Who.HOST, topic="Muster"
)
def transfer(game: Game, force: Force, army: Formation) -> Plan:
    """Move an existing unit to another army."""
    formation = force.formation
    if formation.kind == "army":
        raise Mistake(f"{formation.name} is an army", f"to join two armies, write merge {formation.name} into …")
    units = game.select(formation).units
    roster.require_between_battles(game, units, "change army")
    if formation.army == army.id:
        raise Refusal(f"{formation.name} is already in {army.name}")
    roster.require_no_namesake(game, formation, army)
    roster.require_room(game, army, sum(unit.men for unit in units), len(units))
    battle = game.campaign.battles[each.battle] if (each := game.campaign.commitments.get(army.id)) else None
    if each and battle and players.side_of(game.campaign, battle, formation.player) == 1 - each.side:
        problem = f"{formation.player} would be on both sides of {battle.title}"
        raise Refusal(problem, "give the unit to another player first")

    def carry_out() -> None:
        _tell_those_who_lose(game, force, army.id)
        roster.change_army(game, force, army)

    return Plan(carry_out, units)


def _tell_those_who_lose(game: Game, force: Force, new_army: int) -> None:
    """Tell an army's players that troops are leaving it, unless they will see the troops arrive."""
    old_army = game.formations[force.formation.army]
    if readers := players.in_army(game.campaign, old_army.id) - players.in_army(game.campaign, new_army):
        words = f"Troops of {old_army.name} go over to {game.formations[new_army].name}: {force.name}."
        game.report(Notice(words, audience=Audience(tuple(sorted(readers)))))


@command(
    "unit NAME from FORMATION: ITEMS",
    "unit Rearguard from Stark: 1000 men",
    Trait.MUSTERS,
    key="split",
    who=Who.COMMANDER,
    topic="Muster",
    subject="new",
)
def split(context: Interpreter, statement: st.Declaration) -> None:
    """Split some troops off a formation, as a unit with its own name."""
    assert statement.parent
    donor = context.scope.formation(statement.parent)
    game = context.game_for("unit", [donor])
    army = game.formations[donor.formation.army]
    if context.speaker.role == "player" and not context.is_supposing:
        rights.require_own_muster(game, context.speaker, context.whole.settings, [donor])
        rights.require_between_battles(context.speaker, game.number, "unit")
        _require_own_people(context, statement, army)
    troops = _troops(context, statement)
    formation = _found_unit(context, statement, army, troops)
    formation.player = "" if donor.formation is army else donor.formation.player
    taken = game.book.split(game, formation, donor, troops)
    _note_muster_off_the_field(game, game.select(formation).units, "split", donor.name)
    _appoint_and_report(context, game, statement, formation, taken, donor.name)


def _found_unit(context: Interpreter, statement: st.Declaration, army: Formation, troops: list[Troops]) -> Formation:
    name = context.scope.new_name(statement.name)
    if not troops:
        raise Mistake("a unit needs some troops", f"write it like {context.catalog.verbs[statement.verb].example}")
    yields = context.caller.role != "game master" and context.scope.is_game_masters_variable(name)
    return roster.new_formation(context.game, name, "unit", army, yields_to_variable=yields)


def _note_muster_off_the_field(game: Game, units: Sequence[Unit], how: str, *troops: str) -> None:
    """Stop the last round from being undone, if troops that are off its field have been split or merged.

    Undoing it would put back an army's mages and families, although some have moved with these troops.
    """
    if game.number and game.referee and not any(map(game.battle_of, units)):
        game.referee.troops_used_outside(game.number, how, list(troops))


def _require_own_people(context: Interpreter, statement: st.Declaration, army: Formation) -> None:
    """Refuse a player's split that names a commander or a family from outside that army."""
    game = context.game
    formations, families = (game.formations[each] for each in (army.id, *army.attached)), game.book.families(game, army)
    leaders = [game.commanders[each.leader].name for each in formations if each.leader]
    for item in keyed_items(statement, may_repeat="family"):
        what, own = ("commander", leaders) if isinstance(item, st.Leader) else ("family", families)
        if isinstance(item.value, st.Name) and fold(name := context.scope.text_of(item.value)) not in map(fold, own):
            hint = f"it has {listed(dict.fromkeys(own))}" if own else "only the game master can bring in another"
            raise ScriptError(f'{army.name} has no {what} called "{name}"', item.span, hint)


@order(
    "merge FORMATION into FORMATION",
    "merge Vanguard into Stark",
    Trait.BETWEEN_BATTLES | Trait.MUSTERS | Trait.CHANGES_TROOPS,
    topic="Muster",
    who=Who.COMMANDER,
)
def merge(game: Game, source: Annotated[Force, OWN], target: Annotated[Force, OWN]) -> Plan:
    """Merge one formation's troops into another."""
    roster.own_troops(source, "merge")
    plan = game.book.plan_merge(game, source, target)

    def carry_out() -> None:
        if game.referee and source.formation.army != target.formation.army:
            game.referee.armies_will_merge(source.formation.army, target.formation.army)
        _note_muster_off_the_field(game, plan.actors, "merged", source.name, target.name)
        _tell_those_who_lose(game, source, target.formation.army)
        plan.carry_out()
        gone = [unit for unit in source.units if unit.id not in game.units]
        lost = [bonus.reason for unit in gone for bonus in unit.bonuses]
        lost += (bonus.reason for bonus in source.formation.bonuses if gone and not source.formation.members)
        cards = [game.book.card(game, game.units[member], True) for member in target.formation.numbered.values()]
        game.report(Merged(source.name, target.name, cards), target.formation.army)
        audience = Audience(armies=(source.formation.army,), once_there_are_players=True)
        for reason in dict.fromkeys(lost):
            game.report(Notice(f"The bonus of {source.name} for {reason} ends.", audience=audience))
        roster.dissolve_if_empty(game, source.formation)

    return Plan(carry_out, plan.actors)


def _troops(context: Interpreter, statement: st.Declaration) -> list[Troops]:
    """Return the troops that a declaration lists, leaving out a count of no mages or no scorpions."""
    listed_troops = []
    for item in (each for each in statement.items if isinstance(each, st.Troops)):
        count = context.number_within(item.count, "a count", 0, limits.MEN_IN_AN_ARMY)
        level = context.number_within(item.level, "a level", 1, HIGHEST_LEVEL) if item.level else 0
        with pointing_at(item.span):
            troops = read_troops(context, count, item.words, level)
        if count:
            listed_troops.append(troops)
        elif troops.kind not in (MAGES, SCORPIONS):
            raise ScriptError("a count of men must be at least 1", item.span, "an army may also be given no troops")
    return listed_troops


def _kinds(context: Interpreter) -> dict[str, str]:
    return {**library.kinds(context.catalog), **dict(context.draft.kinds_of_troops.items())}


def read_troops(context: Interpreter, count: int, words: str, level: int) -> Troops:
    """Read words such as `elf heavy cavalry` as troops. A race wins over a kind of the same name."""
    game = context.game
    plain = read_words(count, words, level)
    try:
        return game.book.read_troops(game, plain)
    except Mistake:
        named = read_named_kind(count, words, level, _kinds(context)) or plain
        if not named.kind:
            raise
    races = game.book.words(game.figures).get("races", [])
    # Where races matter, an unknown word before a bare class is more likely a race: gnoll fighters.
    for described in with_longer_names(named, races) if named.name or not races else ():
        with suppress(Mistake):
            return game.book.read_troops(game, described)
    return game.book.read_troops(game, named)


@command("kind NAME: CLASS", "kind lancers: soldiers", who=Who.HOST)
def define_kind(context: Interpreter, statement: st.Order) -> None:
    """Add your own kind of troops, and say which class they fight as."""
    name, written = (fold(context.scope.text_of(each)) for each in statement.names if each)
    fights_as = KINDS.get(written) or _kinds(context).get(written)
    if name in KINDS or len(name) > limits.NAME_CHARACTERS:
        raise Mistake(f'"{name}" cannot be the name of a kind', "choose another")
    if not fights_as:
        hint = suggest(written, KINDS, f"the classes are {listed(dict.fromkeys(KINDS.values()))}")
        raise Mistake(f'there is no class called "{written}"', hint)
    context.game.book.read_troops(context.game, Troops(1, fights_as))
    context.draft.kinds_of_troops[name] = fights_as
    context.report(Notice(f"Troops called {name} fight as {fights_as}."))


def _appoint_and_report(
    context: Interpreter, game: Game, statement: st.Declaration, formation: Formation, troops: list[Troops], donor: str
) -> None:
    families = _appoint(context, statement, formation)
    units = game.select(formation).units
    context.meter.work += 3 * len(units)
    leader = game.commanders[formation.leader].name if formation.leader else ""
    army = game.formations[formation.army]
    late = army.id in game.campaign.commitments and not any(map(game.battle_of, units))
    sizes = [unit.men for unit in units]
    game.report(Raised(formation.name, army.name, troops, sizes, leader, families, donor, late), army.id)


def _appoint(context: Interpreter, statement: st.Declaration, formation: Formation) -> list[str]:
    """Give a formation the leader and the families that its statement names, and return the families."""
    families = []
    for item in keyed_items(statement, may_repeat="family"):
        if not context.game.book.has_commanders:
            others = (book.name for book in context.catalog.books.values() if book.has_commanders)
            hint = f"they belong to another rulebook: rules {next(others)}"
            raise ScriptError("this rulebook has no use for leaders or families", item.span, hint)
        assert isinstance(item.value, st.Name)
        if isinstance(item, st.Leader):
            formation.leader = commander_called(context, item.value)
        else:
            families.append(family_name(context, item.value))
            context.game.book.add_family(formation, families[-1])
    return families


VERBS = [define_kind, raise_army, raise_unit, transfer, split, merge]

"""Choosing the rulebook, and raising, splitting and merging troops."""

from collections.abc import Iterator
from typing import Annotated

from bannerman import limits
from bannerman.commands.commanders import commander_called, family_name
from bannerman.dice.values import as_option
from bannerman.engine import players, rights, roster
from bannerman.engine.attributes import as_within
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Formation
from bannerman.engine.troops import KINDS, MAGES, SCORPIONS, read_named_kind, read_words
from bannerman.engine.verbs import OWN, Plan, Trait, Who, command, order
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Notice
from bannerman.events.field import Merged, Raised, Troops
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest


@command(
    "rules",
    "rules BOOK",
    "Choose dragons or warsystems, before the first army",
    "rules dragons",
    topic="Muster",
    who=Who.HOST,
)
def choose_rulebook(run: Interpreter, statement: st.Order) -> None:
    draft = run.draft
    name = as_option(run.scope.text_of(statement.subject).replace(" ", ""), sorted(draft.books), "the rulebook")
    if name != draft.settings.rulebook:
        if draft.campaign.counters.last_id or draft.settings.house_rules or not run.transaction:
            problem = f"the rulebook cannot change now: this game has begun under {draft.settings.rulebook}"
            raise Refusal(problem, "put rules first, before any army, commander or house rule")
        draft.change_rulebook(name)
        run.reload_rules()
    run.report(Notice(f"Rulebook: {run.game.book.title}."))


@command(
    "army",
    "army NAME: ITEMS",
    "Raise an army",
    "army Stark: 3000 men, 2 mages",
    topic="Muster",
    who=Who.HOST,
    subject="new",
)
def raise_army(run: Interpreter, statement: st.Declaration) -> None:
    game = run.game
    formation = roster.found(game, run.scope.new_name(statement.name), "army", None)
    _announce(run, game, statement, formation, game.book.raise_troops(game, formation, _troops(run, statement)))


@command(
    "unit",
    "unit NAME joins ARMY: ITEMS",
    "Add troops under their own name",
    "unit Outriders joins Stark: 1000 men",
    who=Who.HOST,
    topic="Muster",
    subject="new",
)
def raise_unit(run: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    game, army = run.game, run.scope.army(statement.parent)
    formation = roster.found(game, run.scope.new_name(statement.name), "unit", army)
    _announce(run, game, statement, formation, game.book.raise_troops(game, formation, _some_troops(run, statement)))


@order(
    "transfer",
    "unit UNIT joins ARMY",
    "Move a unit to another army; with troops after it, the unit is new",
    "unit Vanguard joins Lannister",
    who=Who.HOST,
    topic="Muster",
)
def transfer(game: Game, force: Force, army: Formation) -> Plan:
    formation = force.formation
    if formation.kind == "army":
        raise Mistake(f"{formation.name} is an army", f"to join two armies, write merge {formation.name} into …")
    units = game.select(formation).units
    roster.require_between_battles(game, units, "change army")
    if formation.army == army.id:
        raise Refusal(f"{formation.name} is already in {army.name}")
    roster.make_room(game, army, sum(unit.men for unit in units), len(units))
    battle = game.campaign.battles[each.battle] if (each := game.campaign.commitments.get(army.id)) else None
    if each and battle and players.side_of(game.campaign, battle, formation.player) == 1 - each.side:
        raise Refusal(
            f"{formation.player} would be on both sides of {battle.title}", "give the unit to another player first"
        )
    return Plan(lambda: roster.change_army(game, force, army), units)


@command(
    "split",
    "unit NAME from FORMATION: ITEMS",
    "Take troops out of a formation, as a unit",
    "unit Rearguard from Stark: 1000 men",
    who=Who.COMMANDER,
    topic="Muster",
    subject="new",
)
def split(run: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    donor = run.scope.formation(statement.parent)
    game = run.game_for("unit", [donor])
    army = game.formations[donor.formation.army]
    if run.speaker.role == "player" and not run.options.supposing:
        rights.require_own_muster(game, run.speaker, run.whole.settings, [donor])
        rights.require_between_battles(run.speaker, game.number, "unit")
        _require_own_people(run, statement, army)
    formation = roster.found(game, run.scope.new_name(statement.name), "unit", army)
    formation.player = "" if donor.formation is army else donor.formation.player
    taken = game.book.split(game, formation, donor, _some_troops(run, statement))
    _announce(run, game, statement, formation, taken, donor.name)


def _require_own_people(run: Interpreter, statement: st.Declaration, army: Formation) -> None:
    """A player's split names only that army's commanders and families."""
    game = run.game
    leaders = [
        game.commanders[each.leader].name
        for each in map(game.formations.__getitem__, (army.id, *army.attached))
        if each.leader
    ]
    for item in keyed_items(statement, may_repeat="family"):
        what, own = (
            ("commander", leaders) if isinstance(item, st.Leader) else ("family", game.book.families(game, army))
        )
        if isinstance(item.value, st.Name) and fold(name := run.scope.text_of(item.value)) not in map(fold, own):
            hint = f"it has {listed(dict.fromkeys(own))}" if own else "only the game master can bring in another"
            raise ScriptError(f'{army.name} has no {what} called "{name}"', item.span, hint)


@order(
    "merge",
    "merge FORMATION into FORMATION",
    "Put troops back together",
    "merge Vanguard into Stark",
    Trait.BETWEEN_BATTLES,
    topic="Muster",
    who=Who.COMMANDER,
)
def merge(game: Game, source: Annotated[Force, OWN], target: Annotated[Force, OWN]) -> Plan:
    roster.own_troops(source, "merge")
    plan = game.book.plan_merge(game, source, target)

    def carry_out() -> None:
        plan.carry_out()
        cards = [game.book.card(game, game.units[member], True) for member in target.formation.numbered.values()]
        game.report(Merged(source.name, target.name, cards))
        roster.dissolve_if_empty(game, source.formation)

    return Plan(carry_out, plan.actors)


def keyed_items(statement: st.Declaration, may_repeat: str = "") -> Iterator[st.Item]:
    seen = set()
    for item in statement.items:
        if isinstance(item, st.Item):
            if item.key in seen and item.key != may_repeat:
                raise ScriptError(
                    f"{item.span.text.split()[0]} is given twice", item.span, "keep the one that you mean"
                )
            seen.add(item.key)
            yield item


def _troops(run: Interpreter, statement: st.Declaration) -> list[Troops]:
    troops = []
    for item in statement.items:
        if isinstance(item, st.Troops):
            count = run.convert(item.count, lambda value: as_within(value, "a count", 0, limits.MEN_IN_AN_ARMY))
            level = run.convert(item.level, lambda value: as_within(value, "a level", 1, 1000)) if item.level else 0
            with pointing_at(item.span):
                read = read_troops(run, count, item.words, level)
            if not count and read.kind not in (MAGES, SCORPIONS):
                raise ScriptError("a count of men must be at least 1", item.span, "an army may also be given no troops")
            troops += [read] if count else []
    return troops


def _kinds(run: Interpreter) -> dict[str, str]:
    return {**library.kinds(run.catalog), **dict(run.draft.kinds_of_troops.items())}


def read_troops(run: Interpreter, count: int, words: str, level: int) -> Troops:
    """A race of that name wins over a kind."""
    book = run.game.book
    try:
        return book.read_troops(run.game, read_words(count, words, level))
    except Mistake:
        if not (named := read_named_kind(count, words, level, _kinds(run))):
            raise
        return book.read_troops(run.game, named)


@command(
    "kind", "kind NAME: CLASS", "Name a kind of troops that fight as a class", "kind lancers: soldiers", who=Who.HOST
)
def define_kind(run: Interpreter, statement: st.Order) -> None:
    name, written = (fold(run.scope.text_of(each)) for each in statement.names if each)
    fights_as = KINDS.get(written) or _kinds(run).get(written)
    if name in KINDS or len(name) > limits.NAME_CHARACTERS:
        raise Mistake(f'"{name}" cannot be the name of a kind', "choose another")
    if not fights_as:
        raise Mistake(
            f'there is no class called "{written}"',
            suggest(written, KINDS, f"the classes are {listed(dict.fromkeys(KINDS.values()))}"),
        )
    run.game.book.read_troops(run.game, Troops(1, fights_as))
    run.draft.kinds_of_troops[name] = fights_as
    run.report(Notice(f"Troops called {name} fight as {fights_as}."))


def _some_troops(run: Interpreter, statement: st.Declaration) -> list[Troops]:
    if troops := _troops(run, statement):
        return troops
    raise Mistake("a unit needs some troops", f"write it like {run.catalog.verbs[statement.verb].example}")


def _announce(
    run: Interpreter, game: Game, statement: st.Declaration, formation: Formation, troops: list[Troops], donor: str = ""
) -> None:
    families = _appoint(run, statement, formation)
    units = game.select(formation).units
    run.work += 3 * len(units)
    leader = game.commanders[formation.leader].name if formation.leader else ""
    army = game.formations[formation.army]
    late = army.id in game.campaign.commitments and not any(map(game.battle_of, units))
    game.report(Raised(formation.name, army.name, troops, [unit.men for unit in units], leader, families, donor, late))


def _appoint(run: Interpreter, statement: st.Declaration, formation: Formation) -> list[str]:
    """Returns its families."""
    families = []
    for item in keyed_items(statement, may_repeat="family"):
        if not run.game.book.has_commanders:
            others = (book.name for book in run.catalog.books.values() if book.has_commanders)
            hint = f"they belong to the other rulebook: rules {next(others)}"
            raise ScriptError("this rulebook has no use for leaders or families", item.span, hint)
        assert isinstance(item.value, st.Name)
        if isinstance(item, st.Leader):
            formation.leader = commander_called(run, item.value)
        else:
            families.append(family_name(run, item.value))
            run.game.book.add_family(formation, families[-1])
    return families


VERBS = [choose_rulebook, define_kind, raise_army, raise_unit, transfer, split, merge]

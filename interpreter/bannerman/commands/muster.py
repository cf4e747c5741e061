"""Choosing the rulebook, and raising, splitting and merging troops."""

from collections.abc import Iterator

from bannerman import limits
from bannerman.engine import books, roster
from bannerman.engine.attributes import as_option, as_within
from bannerman.engine.campaign import attach
from bannerman.engine.state import Formation, Present
from bannerman.engine.troops import MAGES, SCORPIONS, Troops, read_words
from bannerman.evaluator.commanders import commander_called, family_name
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.event import Notice
from bannerman.events.field import Merged, Raised
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.vocabulary import VERBS
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.tables import shelf
from bannerman.text.names import fold


@verb("rules")
def choose_rulebook(run: Interpreter, statement: st.Order) -> None:
    state = run.state
    name = as_option(run.scope.text_of(statement.subject).replace(" ", ""), books.names(), "the rulebook")
    if name != state.settings.rulebook:
        if state.now.last_id or state.settings.house_rules or not run.draft:
            problem = f"the rulebook cannot change now: this game has begun under {state.settings.rulebook}"
            raise Refusal(problem, "put rules first, before any army, commander or house rule")
        state.settings.rulebook = name
        state.now = Present(scene=books.load(name).scene_type(), weeks=state.now.weeks, days=state.now.days)
        attach(state, run.draft.source)
        run.open_rulebook()
    run.report(Notice(f"Rulebook: {run.game.book.title}."))


@verb("army")
def raise_army(run: Interpreter, statement: st.Declaration) -> None:
    formation = found(run, statement.name, "army", None)
    _announce(run, statement, formation, run.game.book.raise_troops(run.game, formation, _troops(run, statement)))


@verb("unit")
def raise_unit(run: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    army = run.scope.army(statement.parent)
    if statement.items:
        formation = found(run, statement.name, "unit", army)
        _announce(
            run, statement, formation, run.game.book.raise_troops(run.game, formation, _some_troops(run, statement))
        )
        return
    try:
        selection = run.scope.formation(statement.name)
    except ScriptError as error:
        error.notes.append(f"a new unit needs its troops, like {VERBS['unit'].example}")
        raise
    roster.change_army(run.game, selection, army)


@verb("split")
def split(run: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    donor = run.scope.formation(statement.parent)
    formation = found(run, statement.name, "unit", run.state.formations[donor.formation.army])
    taken = run.game.book.split(run.game, formation, donor, _some_troops(run, statement))
    _announce(run, statement, formation, taken, donor.name)


@verb("merge")
def merge(run: Interpreter, statement: st.Order) -> None:
    game = run.game
    source, target = run.scope.formation(statement.subject), run.scope.formation(statement.other)
    game.book.merge(game, source, target)
    cards = [game.book.card(game, game.units[member], True) for member in target.formation.numbered.values()]
    game.report(Merged(source.name, target.name, cards))
    emptied = source.formation
    if emptied.kind == "unit" and not emptied.members:
        roster.detach(game, emptied)
        del shelf(run.state.names)[fold(emptied.name)]


def found(run: Interpreter, name: st.Name, kind: str, army: Formation | None) -> Formation:
    run.scope.declare(name, kind, lambda text: roster.found(run.game, text, kind, army).id)
    return run.scope.formation(name).formation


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
            try:
                read = run.game.book.read_troops(run.game, read_words(count, item.words, level))
            except Refusal as refusal:
                raise ScriptError.of(refusal, item.span) from None
            if not count and read.kind not in (MAGES, SCORPIONS):
                raise ScriptError("a count of men must be at least 1", item.span, "an army may also be given no troops")
            troops += [read] if count else []
    return troops


def _some_troops(run: Interpreter, statement: st.Declaration) -> list[Troops]:
    if troops := _troops(run, statement):
        return troops
    raise Mistake("a unit needs some troops", f"write it like {VERBS[statement.verb].example}")


def _announce(
    run: Interpreter, statement: st.Declaration, formation: Formation, troops: list[Troops], donor: str = ""
) -> None:
    game = run.game
    _appoint(run, statement, formation)
    units = game.select(formation).units
    run.work += 3 * len(units)
    battle = game.open_battle
    at_war = battle is not None and any(formation.army in side.armies for side in battle.sides)
    leader = game.commanders[formation.leader].name if formation.leader else ""
    army = game.formations[formation.army].name
    late = at_war and not any(map(game.in_open_battle, units))
    game.report(
        Raised(formation.name, army, troops, [unit.men for unit in units], leader, formation.families[:], donor, late)
    )


def _appoint(run: Interpreter, statement: st.Declaration, formation: Formation) -> None:
    """Leaders and families are items only where the rulebook has commanders."""
    book = VERBS["commander"].book
    for item in keyed_items(statement, may_repeat="family"):
        if run.game.book.name != book:
            hint = f"they belong to the other rulebook: rules {book}"
            raise ScriptError("this rulebook has no use for leaders or families", item.span, hint)
        assert isinstance(item.value, st.Name)
        if item.key == "family":
            formation.families.append(family_name(run, item.value))
        else:
            formation.leader = commander_called(run, item.value)

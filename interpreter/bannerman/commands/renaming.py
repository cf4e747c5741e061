"""`rename` and `disband`, for armies, units, dragons and commanders."""

import re
from collections.abc import Iterator

from bannerman.engine import battles, names, open_lines, roster, tracked
from bannerman.engine.attributes import prisoners_in
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import Commander, Formation, Named, Recurring, StandingOrder, Unit
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Audience
from bannerman.events.players import Advisory
from bannerman.events.referee import Disbanded, Renamed
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold, typed
from bannerman.values.value import show


@command("rename NAME to NAME", "rename Stark to North", Trait.MUSTERS, topic="Muster", who=Who.HOST, subject="known")
def rename(context: Interpreter, statement: st.Order) -> None:
    """Rename an army, unit, dragon or commander, between battles."""
    game, scope, written = context.game, context.scope, statement.names[1]
    assert written
    thing = scope.thing(statement.subject)
    if isinstance(thing, Selection) and not thing.whole:
        hint = f"make it a unit first: unit NAME from {typed(thing.name)}: …"
        raise Mistake("a numbered sub unit has no name of its own", hint)
    _require_out_of_battle(game, thing, "renamed")
    holder = thing if isinstance(thing, Commander) else thing.formation
    old = names.entry_of(game, holder)
    new = " ".join(scope.text_of(written).split())
    if fold(new) != fold(old.name):
        new = scope.new_name(written)
    _report(game, thing, Renamed(thing.name, new))
    if isinstance(thing, Selection) and thing.is_army:
        _rename_in_other_rows(game, thing.formation, new)
    names.give_up(game, holder)
    names.declare(game, Named(new, old.kind, old.id))
    if isinstance(holder, Formation):
        roster.rename(game, holder, new)
    else:
        holder.name = new
        if holder.id in context.draft.declared:
            context.draft.declared[holder.id] = new
    if fold(new) != fold(old.name):
        _after_losing_names(context, [old.name])


def _rename_in_other_rows(game: Game, army: Formation, name: str) -> None:
    """Put an army's new name on its captives, and in the full names of its units."""
    for captive in _captives_of(game, army):
        captive.held_by = name
    # A full name, such as Scouts (Stark), would go on naming the army as it was.
    for formation in map(game.formations.__getitem__, army.attached):
        roster.rename(game, formation, names.entry_of(game, formation).name)


def _captives_of(game: Game, army: Formation) -> list[Unit | Commander]:
    everybody: list[Unit | Commander] = [*game.commanders.values(), *game.units.values()]
    return sorted((each for each in everybody if each.held_by == army.name), key=lambda each: each.id)


@command("disband NAME", "disband Vanguard", Trait.MUSTERS, topic="Muster", who=Who.HOST, subject="known")
def disband(context: Interpreter, statement: st.Order) -> None:
    """Remove an army, unit, dragon or commander from the campaign, between battles.

    The row of a formation or a commander stays, without its name, as old battles refer to it.
    """
    game, thing = context.game, context.scope.thing(statement.subject)
    _require_out_of_battle(game, thing, "disbanded")
    gone: list[Formation] | list[Commander]
    if isinstance(thing, Commander):
        gone = [thing]
        _dismiss(context, thing)
    else:
        gone = _disband_troops(context, thing)
    tracked.forget(context.draft, {each.id for each in gone})
    _after_losing_names(context, [each.name for each in gone])


def _dismiss(context: Interpreter, commander: Commander) -> None:
    """Remove a commander from the campaign, and leave what they led without a leader."""
    game = context.game
    led = names.led_by(game.campaign, commander.id)
    for force in (game.select(each) for each in led if each.kind not in ("army", "unit")):
        if force.units[0].status != "dead":
            hint = f"first set {typed(force.name)}.leader to another, or disband {typed(force.name)}"
            raise Refusal(f"{commander.name} rides {force.name}, which needs a rider", hint)
    _report(game, commander, Disbanded(commander.name, leaderless=[each.name for each in led]))
    for formation in led:
        formation.leader = 0
    names.give_up(game, commander)
    context.draft.declared.pop(commander.id, None)
    commander.status, commander.held_by = "dead", ""


def _disband_troops(context: Interpreter, force: Force) -> list[Formation]:
    """Remove troops from the campaign, and return the formations that have gone with them."""
    game, formation = context.game, force.formation
    if force.is_army:
        _require_no_captives(game, formation)
    parts = [game.formations[number] for number in formation.attached] if force.whole else []
    is_all_of_it = force.whole or (formation.kind != "army" and len(formation.members) == 1)
    _report(game, force, Disbanded(force.name))
    tracked.forget(context.draft, {unit.id for unit in force.units})
    roster.delete_units(game, force.units)
    gone = [*parts, formation] if is_all_of_it else []
    for each in gone:
        names.give_up(game, each)
        each.leader = 0
        if each.kind != "army":
            roster.detach(game, each)
    return gone


def _require_no_captives(game: Game, army: Formation) -> None:
    held = [
        each.name
        for each in _captives_of(game, army)
        if isinstance(each, Commander) or prisoners_in(names.single_unit(game, each))
    ]
    if held:
        problem = f"{army.name} still holds {listed(held, most=8)}, so it cannot be disbanded"
        raise Refusal(problem, f"settle their fate first, like release {typed(held[0])}")


def _require_out_of_battle(game: Game, thing: Force | Commander, how: str) -> None:
    """Refuse troops or a commander who are in a fight. Otherwise stop their last round from being undone."""
    if isinstance(thing, Commander):
        forces = [game.select(each) for each in names.led_by(game.campaign, thing.id)]
        number = commitment.battle if (commitment := game.campaign.commitments.get(thing.id)) else 0
    else:
        forces, number = [thing], battles.battle_among(game, [thing])
    if number:
        problem = f"{thing.name} is in an open battle, and cannot be {how}"
        raise Refusal(problem, f"finish battle {number} first")
    battles.require_not_paused(game.at(0), forces, "this")
    if isinstance(thing, Selection) and game.referee:
        for fought in sorted({unit.battle for unit in thing.units} - {0}):
            game.referee.troops_used_outside(fought, how, [thing.name])


def _report(game: Game, thing: Force | Commander, event: Renamed | Disbanded) -> None:
    """Report a renaming or a disbanding: to everybody for an army, and otherwise only to its own players."""
    if isinstance(thing, Commander):
        armies = tuple(sorted({each.army for each in names.led_by(game.campaign, thing.id)}))
        event.audience = Audience(armies=armies, once_there_are_players=True)
    elif not thing.is_army:
        # A disbanded unit's own player may have no other part in the army.
        own = (thing.formation.player,) if thing.formation.player else ()
        event.audience = Audience(own, (thing.formation.army,), once_there_are_players=True)
    game.at(0).report(event)


def _after_losing_names(context: Interpreter, lost: list[str]) -> None:
    """Drop the drafts that use names which have gone, and tell the game master what other saved text uses them."""
    if not lost or context.game.events is None:
        return
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(fold(name)) for name in lost)})(?!\w)")
    open_lines.drop_drafts_that_match(context.game, pattern)
    texts = list(_saved_texts(context))
    context.meter.work += len(context.game.campaign.names) + sum(1 + len(text) // 200 for _, text in texts)
    if users := sorted({what for what, text in texts if pattern.search(text.casefold())}):
        context.report(Advisory(f"{listed(lost, 'or', most=4)} is still named in {listed(users, most=8)}."))


def _saved_texts(context: Interpreter) -> Iterator[tuple[str, str]]:
    """Yield the game master's values and code, each after what to call it."""
    draft = context.whole
    yield from ((f"@{name}", show(each.slot.value)) for name, each in draft.variables.items() if ":" not in name)
    yield from ((f"the tracked {key.rpartition(':')[2]}", show(each.slot.value)) for key, each in draft.tracked.items())
    macros = ((name, each) for name, each in draft.macros.items() if ":" not in name and each.sharing != "library")
    yield from ((f"/{name}", each.script) for name, each in macros)
    events = (*draft.recurring.values(), *draft.delayed.values())
    yield from ((f'the event "{each.name}"', _with_values(each)) for each in events)
    for number in draft.campaign.open_battles:
        orders = draft.standing_orders(number).values()
        yield from ((f"a standing order of battle {number}", _with_values(each)) for each in orders)


def _with_values(code: Recurring | StandingOrder) -> str:
    """Return saved code, unless it is the library's, with the kept values that it reads."""
    read = set(re.findall(r"@\{?(\w+)", fold(code.script))).difference(re.findall(r"\bfor (\w+) in", fold(code.script)))
    kept = (value for name, (_, value) in code.values.items() if name in read)
    return " ".join(["" if library.is_origin(code.origin) else code.script, *kept])


VERBS = [rename, disband]

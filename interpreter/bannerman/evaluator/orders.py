"""Giving an order: finding its battle, checking it against the speaker's view and rights, and holding or obeying it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Literal

from msgspec import Struct

from bannerman.engine import (
    arrivals,
    audiences,
    battles,
    checkpoints,
    field,
    held_orders,
    names,
    players,
    rights,
    rounds,
    spares,
)
from bannerman.engine.battles import paused
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.names import Argument
from bannerman.engine.state import Formation, HeldOrder
from bannerman.engine.verbs import OWN, Parameter, Plan, Stage, Trait, Verb
from bannerman.evaluator.context import Context
from bannerman.evaluator.options import Focus
from bannerman.events.field import Question
from bannerman.events.players import OrderHeld
from bannerman.language import statements as st
from bannerman.refusal import Forbidden
from bannerman.text.names import fold


class Checked(Struct):
    """An order that is legal in the speaker's view."""

    game: Game
    arguments: list[Argument]
    plan: Plan


def read_arguments(run: Context, verb: Verb, statement: st.Order) -> list[Argument]:
    scope = run.scope
    read: dict[str, Callable[[st.Name], Argument]] = {
        "formation": scope.formation,
        "army": scope.army,
        "word": scope.text_of,
    }
    return [
        read[each.kind](name) if name else None for each, name in zip(verb.parameters, statement.names, strict=True)
    ]


def check(run: Context, verb: Verb, arguments: Sequence[Argument]) -> Checked:
    """The one check of an order's legality, for play, completion and advice. It changes nothing."""
    assert verb.plan
    game = _game_of(run, verb, [argument for argument in arguments if isinstance(argument, Selection)])
    if run.speaker.role == "game master":
        return Checked(game, list(arguments), verb.plan(game, *arguments))
    speaker, settings = run.speaker, run.whole.settings
    game.prefers = lambda unit: rights.commands(game, speaker, settings, game.formations[unit.formation])
    own = [_own_part(run, each, argument) for each, argument in zip(verb.parameters, arguments, strict=True)]
    checked = Checked(game, own, verb.plan(game, *own))
    if not run.options.supposing:
        _require_rights(run, verb, checked)
    return checked


def _own_part(run: Context, parameter: Parameter, argument: Argument) -> Argument:
    with suppress(Forbidden) if run.options.supposing else nullcontext():
        if OWN in parameter.marks and isinstance(argument, Selection):
            return rights.own_part(run.game, run.speaker, run.whole.settings, argument)
        if OWN in parameter.marks and isinstance(argument, Formation):
            rights.require_command(run.game, run.speaker, run.whole.settings, argument.name, argument)
    return argument


def _require_rights(run: Context, verb: Verb, checked: Checked) -> None:
    game, speaker, settings = checked.game, run.speaker, run.whole.settings
    try:
        for unit in checked.plan.actors:
            rights.require_command(game, speaker, settings, unit.name, game.formations[unit.formation])
    except Forbidden as forbidden:
        if verb.stage:
            meant = held_orders.as_held(verb, checked.arguments, checked.plan, game, speaker)
            forbidden.hint = f"it would come to {held_orders.spell(game, run.catalog.verbs, meant)}"
        raise
    run.require(verb.who, f"use {verb.words}")
    if verb.topic == "Muster":
        rights.require_own_muster(
            game, speaker, settings, [each for each in checked.arguments if isinstance(each, Selection)]
        )
    if Trait.BETWEEN_BATTLES in verb.traits:
        rights.require_between_battles(speaker, game.number, verb.words)
    if Trait.ANSWERS not in verb.traits:
        require_open_to_orders(run, game)


def _game_of(run: Context, verb: Verb, forces: list[Force]) -> Game:
    if Trait.ANSWERS in verb.traits:
        game = _paused_game(run, verb.key)
    elif not forces and Trait.IN_CURRENT_BATTLE in verb.traits:
        game = run.game.at(run.current_battle())
        battles.require_not_paused(game, (), verb.words)
    else:
        game = run.game_for(verb.words, forces)
        if Trait.PLAYS in verb.traits and game.encounter.question:
            raise paused(game.encounter.question, verb.words)
    run.acted_in = game.number
    return game


def _paused_game(run: Context, answer: str) -> Game:
    contest = run.game.at(0)
    asked = contest.encounter.question
    if asked and run.focus.on_contest and any(each.split()[0] == answer for each in asked.answers):
        unit = names.as_force(contest, names.lookup(contest, asked.unit))
        if rights.commands(contest, run.speaker, run.whole.settings, unit.formation):
            return contest
    game = run.game.at(run.current_battle())
    return contest if asked and not game.encounter.question else game


def open_question(run: Context) -> Question | None:
    """The question that an answer would go to now."""
    in_contest, in_battle = run.game.encounter.question, run.game.at(run.current_battle_if_clear()).encounter.question
    return in_contest if in_contest and (run.focus.on_contest or not in_battle) else in_battle


def require_open_to_orders(run: Context, game: Game) -> None:
    if game.in_battle and run.caller.role == "player" and not (run.mid_round or run.options.supposing):
        held_orders.require_unlocked(run.whole, game.battle)


def note_order(run: Context, battle: int, state: Literal["ordered", "ready"] = "ordered") -> None:
    """The caller has been heard from."""
    if run.caller.role == "player" and not run.mid_round:
        run.whole.players[fold(run.caller.name)].refused = []
        if (
            battle
            and players.side_of(run.whole.campaign, run.whole.campaign.battles[battle], run.caller.name) is not None
        ):
            run.whole.campaign.battles[battle].readiness[run.caller.name] = state


def give(run: Context, verb: Verb, arguments: Sequence[Argument]) -> None:
    forces = [each for each in arguments if isinstance(each, Selection)]
    if verb is spares.reinforce and _is_an_arrival(run, *forces):
        _arrive(run, *forces)
        return
    checked = check(run, verb, arguments)
    game = run.whole_game.at(checked.game.number) if run.game is not run.whole_game else checked.game
    if verb.stage and players.in_battle(game):
        order = held_orders.as_held(verb, checked.arguments, checked.plan, checked.game, run.caller)
        if not run.mid_round:
            _hold(run, game, order)
            return
        if run.departures is not None and verb.stage.value <= Stage.SURRENDER.value:
            run.departures.append(order)
            return
    plan = checked.plan if game is checked.game else _plan_in_whole_game(verb, checked, game)
    if Trait.PLAYS in verb.traits:
        _play(run, game, plan)
        return
    if plan.roll:
        with _with_the_games_dice(run):
            plan.roll()
    plan.carry_out()
    with _with_the_games_dice(run):
        field.end_if_a_side_is_gone(game)
    note_order(run, game.number if game.in_battle else 0)


def _is_an_arrival(run: Context, force: Force, friend: Force) -> bool:
    """A player cannot give one, so theirs is for the part that is on the field, if any is."""
    is_for_the_rest = run.speaker.role == "player" and any(map(run.game.battle_of, force.units))
    return not is_for_the_rest and arrivals.is_meant(run.game, force, friend)


def _arrive(run: Context, force: Force, friend: Force) -> None:
    run.require(arrivals.arrive.who, "bring troops into a battle")
    game = run.whole_game.at(run.game_for("deploy", [friend, force]).number)
    assert arrivals.arrive.plan
    with run.watch(arrivals.arrive) if run.watch else nullcontext():
        arrivals.arrive.plan(game, names.same_in(game, force), names.same_in(game, friend)).carry_out()


def _plan_in_whole_game(verb: Verb, checked: Checked, game: Game) -> Plan:
    assert verb.plan
    actors = {unit.id for unit in checked.plan.actors}
    game.prefers = lambda unit: unit.id in actors
    return verb.plan(game, *(names.same_in(game, argument) for argument in checked.arguments))


def _hold(run: Context, game: Game, order: HeldOrder) -> None:
    held_orders.hold(game.battle, order)
    note_order(run, game.number)
    statement, idle = held_orders.spell(game, run.catalog.verbs, order), held_orders.idle(game, order.side)
    game.report(OrderHeld(statement, idle, audience=audiences.of_side(game, order.side)))


@contextmanager
def _with_the_games_dice(run: Context) -> Iterator[None]:
    """The rules' own rolls take entered faces, whoever set them going."""
    outer, run.dice.before_private_roll = run.dice.before_private_roll, None
    try:
        yield
    finally:
        run.dice.before_private_roll = outer


def _forget_refusals(run: Context, game: Game) -> None:
    """Once their only battle has moved on, a receipt that repeated them would mislead."""
    for name in set(players.fielded(game).values()) - {""}:
        player = run.whole.players[fold(name)]
        if player.refused and players.battles_of(game.campaign, name) == [game.number]:
            player.refused = []


def _play(run: Context, game: Game, plan: Plan) -> None:
    run.focus = Focus(run.focus.battle, on_contest=not game.number)
    resumed = checkpoints.latest(run.whole, game.battle) if game.number and game.encounter.agenda else None
    has_players = game.events is not None and players.in_battle(game)
    if has_players:
        _forget_refusals(run, game)
    run.dice.tape = resumed.dice if resumed else None
    try:
        with _with_the_games_dice(run):
            plan.carry_out()
            rounds.play(game)
    finally:
        run.dice.tape = None
    if has_players:
        battle = game.campaign.battles[game.number]
        held_orders.note_played(run.whole, battle, new_round=False)
        if not battle.over and not battle.agenda and held_orders.is_locked(run.whole, battle):
            checkpoints.hold_orders_again(run.whole, battle)

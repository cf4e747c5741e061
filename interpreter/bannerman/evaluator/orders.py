"""Giving an order: finding its battle, checking it against the speaker's view and rights, and holding or obeying it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from msgspec import Struct

from bannerman.engine import (
    arrivals,
    audiences,
    battles,
    checkpoints,
    field,
    held_orders,
    names,
    open_lines,
    players,
    reopening,
    rights,
    rounds,
    spares,
)
from bannerman.engine.battles import paused
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.names import Argument
from bannerman.engine.public_field import PublicField
from bannerman.engine.state import Formation, HeldOrder
from bannerman.engine.verbs import OWN, Parameter, Plan, Stage, Trait, Verb, Who
from bannerman.evaluator.context import Context
from bannerman.evaluator.options import Focus
from bannerman.evaluator.progress import GivenOrder
from bannerman.event import Notice
from bannerman.events.field import Question
from bannerman.events.players import OrderHeld
from bannerman.events.record import ORDERS, Move
from bannerman.language import statements as st
from bannerman.refusal import Forbidden, Unconfirmed

_Read = Callable[[st.Name], Argument]


class Checked(Struct):
    """An order that is legal in the speaker's view."""

    game: Game
    arguments: list[Argument]
    plan: Plan


def read_arguments(context: Context, verb: Verb, statement: st.Order) -> list[Argument]:
    scope = context.scope
    read: dict[str, _Read] = {"formation": scope.formation, "army": scope.army, "word": scope.text_of}
    pairs = zip(verb.parameters, statement.names, strict=True)
    return [read[parameter.kind](name) if name else None for parameter, name in pairs]


def check(context: Context, verb: Verb, arguments: Sequence[Argument]) -> Checked:
    """Refuse an order that is illegal or beyond the speaker's rights, and otherwise return its plan.

    It changes nothing. Play, completion and advice all use it.
    """
    assert verb.plan
    game = _game_of(context, verb, _forces(arguments))
    if context.speaker.role == "game master":
        return Checked(game, list(arguments), verb.plan(game, *arguments))
    speaker, settings = context.speaker, context.whole.settings
    game.prefers = lambda unit: rights.commands(game, speaker, settings, game.formations[unit.formation])
    own = [_own_part(context, each, argument) for each, argument in zip(verb.parameters, arguments, strict=True)]
    checked = Checked(game, own, verb.plan(game, *own))
    if not context.is_supposing:
        _require_rights(context, verb, checked)
    return checked


def _forces(arguments: Sequence[Argument]) -> list[Force]:
    return [each for each in arguments if isinstance(each, Selection)]


def _own_part(context: Context, parameter: Parameter, argument: Argument) -> Argument:
    """Narrow an argument that must be the speaker's own to the troops that they command, or refuse it."""
    with suppress(Forbidden) if context.is_supposing else nullcontext():
        if OWN in parameter.marks and isinstance(argument, Selection):
            return rights.own_part(context.game, context.speaker, context.whole.settings, argument)
        if OWN in parameter.marks and isinstance(argument, Formation):
            rights.require_command(context.game, context.speaker, context.whole.settings, argument.name, argument)
    return argument


def _require_rights(context: Context, verb: Verb, checked: Checked) -> None:
    game, speaker, settings = checked.game, context.speaker, context.whole.settings
    try:
        for unit in checked.plan.actors:
            rights.require_command(game, speaker, settings, unit.name, game.formations[unit.formation])
    except Forbidden as forbidden:
        if verb.stage:
            meant = held_orders.as_held(verb, checked.arguments, checked.plan, game, speaker)
            forbidden.hint = f"it would come to {held_orders.spell(game, context.catalog.verbs, meant)}"
        raise
    context.require(verb.who, f"use {verb.words}")
    if Trait.MUSTERS in verb.traits:
        rights.require_own_muster(game, speaker, settings, _forces(checked.arguments))
    if Trait.BETWEEN_BATTLES in verb.traits:
        rights.require_between_battles(speaker, game.number, verb.words)
    require_dice_unseen(context, verb)


def _game_of(context: Context, verb: Verb, forces: list[Force]) -> Game:
    """Return the game as seen from the battle that an order is for."""
    if Trait.ANSWERS in verb.traits:
        game = _paused_game(context, verb.key)
        if not context.is_supposing:
            rights.require_may_answer(game, context.speaker, context.whole.settings)
    elif not forces and Trait.IN_CURRENT_BATTLE in verb.traits:
        game = context.game.at(context.current_battle())
        battles.require_not_paused(game, (), verb.words)
    else:
        game = context.game_for(verb.words, forces)
        if Trait.PLAYS in verb.traits and game.encounter.question:
            raise paused(game, game.encounter.question, verb.words)
    context.trace.acted_in = game.number
    return game


def _paused_game(context: Context, answer: str) -> Game:
    """Return the paused battle or contest that an answer is for."""
    contest = context.game.at(0)
    asked = contest.encounter.question
    if asked and context.focus.on_contest and any(each.split()[0] == answer for each in asked.answers):
        unit = names.as_force(contest, names.lookup(contest, asked.unit))
        if rights.commands(contest, context.speaker, context.whole.settings, unit.formation):
            return contest
    if context.speaker.role == "player":
        own = map(context.game.at, players.battles_of(context.whole.campaign, context.speaker.name))
        waiting = [each for each in own if players.asked(each, each.encounter.question) == context.speaker.name]
        if len(waiting) == 1:
            return waiting[0]
    game = context.game.at(context.current_battle())
    return contest if asked and not game.encounter.question else game


def open_question(context: Context) -> Question | None:
    """Return the question that an answer would go to now."""
    in_contest = context.game.encounter.question
    in_battle = context.game.at(context.current_battle_if_clear()).encounter.question
    return in_contest if in_contest and (context.focus.on_contest or not in_battle) else in_battle


def require_dice_unseen(context: Context, verb: Verb) -> None:
    """Refuse a player every change, anywhere, while a round of theirs is undone: a standing order could read it."""
    only_reads = verb.who is Who.ANYONE or Trait.LOOKS in verb.traits
    is_the_players_own_act = context.caller.role == "player" and not (context.mid_round or context.is_supposing)
    if is_the_players_own_act and not only_reads and Trait.ANSWERS not in verb.traits:
        reopening.require_unlocked(context.whole, context.caller.name)


def note_order(context: Context, battle: int, *given: GivenOrder) -> None:
    """Note that the caller has been heard from, and settle their open lines about the same troops."""
    if context.caller.role != "player" or context.mid_round:
        return
    campaign, name, unseen_from = context.whole.campaign, context.caller.name, context.options.message.unseen_from
    context.trace.orders += given
    for each in given:
        open_lines.note_order(campaign, name, each.units, each.chooses, unseen_from=unseen_from)
    if battle and players.side_of(campaign, campaign.battles[battle], name) is not None:
        campaign.battles[battle].readiness[name] = "ordered"


def require_confirmed(context: Context, what_it_would_do: str) -> None:
    """Refuse a grave deed if the player's text may be forged or misread."""
    if context.options.message.is_unconfirmed and context.caller.role == "player" and not context.is_supposing:
        raise Unconfirmed(what_it_would_do, "give the order on a line of its own, and then confirm it")


def give(context: Context, verb: Verb, arguments: Sequence[Argument]) -> None:
    """Check an order and carry it out. In a battle with players, hold it for the round instead."""
    forces = _forces(arguments)
    if verb is spares.reinforce and _is_an_arrival(context, *forces):
        _arrive(context, *forces)
        return
    checked = check(context, verb, arguments)
    game = context.whole_game.at(checked.game.number) if context.game is not context.whole_game else checked.game
    if verb.stage and players.in_battle(game):
        order = held_orders.as_held(verb, checked.arguments, checked.plan, checked.game, context.caller)
        if not context.mid_round:
            _hold(context, game, order)
            return
        if context.trigger.departures is not None and verb.stage.value <= Stage.SURRENDER.value:
            context.trigger.departures.append(order)
            return
    plan = checked.plan if game is checked.game else _plan_in_whole_game(verb, checked, game)
    if Trait.PLAYS in verb.traits:
        _play(context, game, plan, _as_a_move(game, verb, checked, plan))
        return
    with _as_a_move(game, verb, checked, plan):
        if plan.roll:
            with _with_the_games_dice(context):
                plan.roll()
        plan.carry_out()
    with _with_the_games_dice(context):
        field.end_if_a_side_is_gone(game)
    note_order(context, game.number if game.in_battle else 0, GivenOrder(verb, [unit.id for unit in plan.actors]))


def _as_a_move(game: Game, verb: Verb, checked: Checked, plan: Plan) -> AbstractContextManager[None]:
    """Return a context that records the order for `verify`, if it sets the rules going."""
    if not verb.is_a_move or game.events is None:
        return nullcontext()
    parties: Sequence[int] = ()
    if not game.number:
        named = [unit.id for each in _forces(checked.arguments) for unit in each.units]
        parties = named or game.encounter.contestants
    return game.move(Move(ORDERS, [PublicField(game, parties).order(verb, checked.arguments, plan)]), parties)


def _is_an_arrival(context: Context, force: Force, friend: Force) -> bool:
    """Return whether `deploy X to Y` brings troops into the battle, and so is no reinforcement.

    A player cannot order an arrival, so their order is for the part that is on the field, if any is.
    """
    is_for_the_rest = context.speaker.role == "player" and any(map(context.game.battle_of, force.units))
    return not is_for_the_rest and arrivals.is_an_arrival(context.game, force, friend)


def _arrive(context: Context, force: Force, friend: Force) -> None:
    context.require(arrivals.arrive.who, "bring troops into a battle")
    assert arrivals.arrive.plan
    number = context.game_for("deploy", [friend, force]).number
    with context.trigger.guard(arrivals.arrive) if context.trigger.guard else nullcontext():
        game = context.whole_game.at(number)
        arrivals.arrive.plan(game, names.same_in(game, force), names.same_in(game, friend)).carry_out()


def _plan_in_whole_game(verb: Verb, checked: Checked, game: Game) -> Plan:
    """Plan an order again in the real game, with the sub units that it chose in the speaker's view."""
    assert verb.plan
    actors = {unit.id for unit in checked.plan.actors}
    game.prefers = lambda unit: unit.id in actors
    return verb.plan(game, *(names.same_in(game, argument) for argument in checked.arguments))


def _hold(context: Context, game: Game, order: HeldOrder) -> None:
    held_orders.hold(game.battle, order)
    note_order(context, game.number, GivenOrder(context.catalog.verbs[order.verb], list(order.units)))
    statement, idle = held_orders.spell(game, context.catalog.verbs, order), held_orders.idle(game, order.side)
    game.report(OrderHeld(statement, idle, audience=(side := audiences.of_side(game, order.side))))
    if context.catalog.verbs[order.verb].stage is Stage.PAIR and (rivals := held_orders.rivals_of(game, order)):
        rival = held_orders.spell(game, context.catalog.verbs, rivals[0])
        clash = f'"{statement}" and "{rival}" want the same enemy. Both will lapse unless one is changed.'
        game.report(Notice(clash, audience=side))


@contextmanager
def _with_the_games_dice(context: Context) -> Iterator[None]:
    """Let the block's rolls use entered faces, as the rules' own rolls do whoever set them going."""
    outer, context.dice.before_private_roll = context.dice.before_private_roll, None
    try:
        yield
    finally:
        context.dice.before_private_roll = outer


def _play(context: Context, game: Game, plan: Plan, move: AbstractContextManager[None]) -> None:
    """Carry out an order that starts or resumes the fighting, and play on until the fighting stops."""
    context.focus = Focus(context.focus.battle, on_contest=not game.number)
    resumed = checkpoints.latest(context.whole, game.battle) if game.number and game.encounter.agenda else None
    has_players = game.events is not None and players.in_battle(game)
    context.dice.tape = resumed.dice if resumed else None
    try:
        with move, _with_the_games_dice(context):
            plan.carry_out()
            rounds.play(game)
    finally:
        context.dice.tape = None
    if has_players:
        battle = game.campaign.battles[game.number]
        reopening.note_played(context.whole, battle, new_round=False)
        if not battle.over and not battle.agenda and reopening.is_locked(context.whole, battle):
            checkpoints.hold_orders_again(context.whole, battle)

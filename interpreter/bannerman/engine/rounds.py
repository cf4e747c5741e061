"""A round, as steps on an agenda: play, a pause and the odds all take them one at a time."""

from itertools import cycle

from bannerman import limits
from bannerman.engine import spares as orders
from bannerman.engine.field import array
from bannerman.engine.game import AnyGame
from bannerman.engine.state import Battle, Order, Question, Step, Unit
from bannerman.events.field import Asked, RoundBegan, RoundEnded, Waited
from bannerman.refusal import Refusal

PAIR, CAPTAINS_FLANK = "pair", "captain's flank"
_BEGIN, _END = Step("begin round"), Step("end round")


def schedule(game: AnyGame, *, to_the_end: bool) -> None:
    """Put a round on the agenda, unless one is already half fought."""
    game.battle.captain = to_the_end
    if not game.now.agenda:
        game.now.agenda.append(_BEGIN)


def play(game: AnyGame) -> None:
    """Take steps until there are none, or somebody must be asked."""
    now = game.now
    while now.agenda and not now.question:
        take_step(game)


def take_step(game: AnyGame) -> None:
    step = game.now.agenda.pop()
    (game.book.steps.get(step.action) or _STEPS[step.action])(game, step)


def ask(game: AnyGame, question: Question) -> None:
    game.now.question = question
    game.report(Asked(question))


def _begin_round(game: AnyGame, step: Step) -> None:
    battle = game.battle
    if battle.round > limits.ROUNDS:
        hint = "check the house rules: under them a side may never be beaten"
        raise Refusal(f"this battle has passed the limit of {limits.ROUNDS:,} rounds", hint)
    if game.recording:
        game.world.battles[battle.number].rounds = battle.round
        game.report(RoundBegan(battle.round))
    game.check_standing_orders()
    if battle.over:
        return
    spares = _pair_off(game, battle)
    orders.drop_lapsed(game)
    line = (game.units[member] for member in battle.sides[0].line)
    steps = [Step(game.book.engage, unit.id, unit.opponent, PAIR) for unit in line if unit.opponent]
    steps += _direct_spares(game, battle, spares)
    steps += game.book.after_the_line(game)
    game.now.agenda += [_END, *reversed(steps)]


def _pair_off(game: AnyGame, battle: Battle) -> list[Unit]:
    """Pair the free sub units, those without an order first, and return the spares in line order."""
    units = game.units
    free = [[unit for member in side.line if not (unit := units[member]).opponent] for side in battle.sides]
    if free[0] and free[1]:
        queues = (sorted(side, key=lambda unit: unit.id in battle.orders) for side in free)
        for one, other in zip(*queues, strict=False):
            orders.join(game, one, other)
    return [unit for side in free for unit in side if not unit.opponent]


def _direct_spares(game: AnyGame, battle: Battle, spares: list[Unit]) -> list[Step]:
    if not spares:
        return []
    enemy = battle.sides[1 - spares[0].side]
    captains_targets = cycle(orders.ends(enemy))
    steps = []
    for unit in spares:
        order = battle.orders.get(unit.id)
        if order is None:
            role, target = CAPTAINS_FLANK, next(captains_targets, 0) if battle.captain else 0
        elif order.kind == orders.FLANK:
            role, target = order.kind, orders.flank_target(game, order, enemy)
        else:
            role, target = order.kind, order.unit and game.units[order.unit].opponent
        if target:
            steps.append(Step(game.book.engage, unit.id, target, role))
        elif game.recording:
            game.report(Waited(unit.name, _why_waiting(game, order) if enemy.line else "no enemy is on the ground"))
    if enemy.line:
        game.cite("spares")
    if any(step.role == CAPTAINS_FLANK for step in steps):
        game.cite("captain")
    return steps


def _why_waiting(game: AnyGame, order: Order | None) -> str:
    if order is None:
        return "it is spare and has no order"
    return f"{game.units[order.unit].name} has no opponent" if order.unit else "it is in reserve"


def _end_round(game: AnyGame, step: Step) -> None:
    battle = game.battle
    if game.recording:
        game.report(RoundEnded(battle.round, [array(game, side, [*side.line, *side.roving]) for side in battle.sides]))
    game.book.end_round(game)
    if not battle.over:
        battle.round += 1
        if battle.captain:
            game.now.agenda.append(_BEGIN)


_STEPS = {_BEGIN.action: _begin_round, _END.action: _end_round}

"""A round, as steps on an agenda. Play, a pause and the odds all take them one at a time."""

from collections.abc import Callable
from functools import cache
from itertools import cycle

from bannerman import limits
from bannerman.engine import bonuses, field, players, spares
from bannerman.engine.game import Game
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import Assignment, Battle, Scene, Side, Step, Unit
from bannerman.engine.verbs import Plan
from bannerman.events.field import Asked, Question, RoundBegan, RoundEnded, Waited
from bannerman.refusal import Refusal

ENGAGE = "engage"
PAIR, CAPTAINS_FLANK = "pair", "captain's flank"
_END_ENGAGEMENT = "end engagement"
_BEGIN, _END = Step("begin round"), Step("end round")


def plan(game: Game, *, to_the_end: bool) -> Plan:
    """Put a round on the agenda, unless one is already half fought."""
    battle = game.battle

    def schedule() -> None:
        battle.captain = to_the_end
        if not battle.agenda:
            battle.agenda.append(_BEGIN)

    return Plan(schedule)


def play(game: Game) -> None:
    """Take steps until there are none, or somebody must be asked."""
    encounter, steps = game.encounter, _steps_under(game.book)
    while encounter.agenda and not encounter.question:
        step = encounter.agenda.pop()
        steps[step.action](game, step)


def take_step(game: Game) -> None:
    step = game.encounter.agenda.pop()
    _steps_under(game.book)[step.action](game, step)


@cache
def _steps_under(book: AnyRulebook) -> dict[str, Callable[[Game, Step], None]]:
    return {_BEGIN.action: _begin_round, _END.action: _end_round, _END_ENGAGEMENT: bonuses.end_engagement, **book.steps}


def begin_engagement(game: Game, first: Unit, second: Unit, role: str) -> bool:
    """Run the events that come before the first roll, and return whether both parties are still there to make it."""
    if game.referee:
        status = first.status
        if game.referee.engagement_begins(game, first, second, spares.FLANK if role == CAPTAINS_FLANK else role):
            field.end_if_a_side_is_gone(game)
            both_exist = first.id in game.units and second.id in game.units
            if not (both_exist and first.status == second.status == status and (game.in_battle or not game.number)):
                return False
    if first.bonuses or second.bonuses:
        for unit in (first, second):
            if unit.bonuses and bonuses.begin_engagement(unit):
                game.encounter.agenda.append(Step(_END_ENGAGEMENT, unit.id))
    return True


def ask(game: Game, question: Question) -> None:
    game.encounter.question = question
    game.explain(_report_question, question)


def _report_question(game: Game, question: Question) -> None:
    game.report(Asked(question, players.asked(game, question)))


def _begin_round(game: Game, step: Step) -> None:
    battle = game.battle
    if battle.round > limits.ROUNDS:
        hint = "check the house rules: under them a side may never be beaten"
        raise Refusal(f"this battle has passed the limit of {limits.ROUNDS:,} rounds", hint)
    if game.referee:
        game.referee.round_begins(game)
    game.dice.begin_round()
    battle.rounds_begun = battle.round
    game.explain(_report_beginning)
    if game.referee:
        game.referee.carry_out_orders(game)
    if battle.over:
        return
    unpaired = _pair_off(game, battle)
    if battle.orders:
        spares.drop_lapsed(game)
    units, line = game.units, battle.sides[0].line
    steps = [Step(ENGAGE, member, opponent, PAIR) for member in line if (opponent := units[member].opponent)]
    steps += _direct_spares(game, battle, unpaired)
    steps += game.book.after_the_line(game)
    battle.agenda += [_END, *reversed(steps)]


def _report_beginning(game: Game) -> None:
    game.report(RoundBegan(game.battle.round, game.battle.title if len(game.campaign.open_battles) > 1 else ""))


def _pair_off(game: Game, battle: Battle[Scene]) -> list[Unit]:
    """Pair the free sub units, those without an order first, and return the spares in line order."""
    units = game.units
    free = [[unit for member in side.line if not (unit := units[member]).opponent] for side in battle.sides]
    if not (free[0] and free[1]):
        return free[0] or free[1]
    queues = [sorted(side, key=lambda unit: unit.id in battle.orders) for side in free] if battle.orders else free
    for one, other in zip(*queues, strict=False):
        spares.join(game, one, other)
    return [unit for side in free for unit in side if not unit.opponent]


def _direct_spares(game: Game, battle: Battle[Scene], unpaired: list[Unit]) -> list[Step]:
    if not unpaired:
        return []
    enemy = battle.sides[1 - unpaired[0].side]
    captains_targets = cycle(spares.ends(enemy))
    steps = []
    for unit in unpaired:
        assignment = battle.orders.get(unit.id)
        if assignment is None:
            role, target = CAPTAINS_FLANK, next(captains_targets, 0) if battle.captain_directs(unit) else 0
        elif assignment.kind == spares.FLANK:
            role, target = assignment.kind, spares.flank_target(game, assignment, enemy)
        else:
            role, target = assignment.kind, assignment.unit and game.units[assignment.unit].opponent
        if target:
            steps.append(Step(ENGAGE, unit.id, target, role))
        else:
            game.explain(_report_waiting, unit, assignment, enemy)
    if enemy.line:
        game.cite("spares")
    if any(step.role == CAPTAINS_FLANK for step in steps):
        game.cite("captain")
    return steps


def _report_waiting(game: Game, unit: Unit, assignment: Assignment | None, enemy: Side) -> None:
    if not enemy.line:
        why = "no enemy is on the ground"
    elif assignment is None:
        why = "it is spare and has no order"
    else:
        why = f"{game.units[assignment.unit].name} has no opponent" if assignment.unit else "it is in reserve"
    game.report(Waited(unit.name, why))


def _end_round(game: Game, step: Step) -> None:
    battle = game.battle
    game.explain(_report_field)
    if game.campaign.counters.has_bonuses:
        bonuses.count_a_round(game)
    game.book.end_round(game)
    if not battle.over:
        battle.round, battle.rolls, battle.left_to_the_captain = battle.round + 1, 0, []
        if battle.captain:
            battle.agenda.append(_BEGIN)


def _report_field(game: Game) -> None:
    battle = game.battle
    game.report(RoundEnded(battle.round, field.arrays_now(game), battle.terrain, battle.place))

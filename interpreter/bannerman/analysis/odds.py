"""`odds` of a battle or a contest."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from bannerman.analysis.estimate import Estimate
from bannerman.analysis.formula_odds import remember
from bannerman.analysis.position import DRAW, LOSS, WIN, Tally
from bannerman.analysis.scenario import Scenario, Supposition, note_secrets, set_up
from bannerman.analysis.solving import work_out
from bannerman.engine import audiences
from bannerman.engine.game import Force
from bannerman.engine.state import GAME_MASTER, Commitment
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Listing
from bannerman.events import odds as events
from bannerman.events.field import FIGHTING, READY
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal

_MARGIN = 0.01
MOST_EFFORT_WITH_RULES = 30_000
"""The effort after which trials that run a script for each engagement settle for twice the margin."""
_EXACT_ALLOWANCE = 2_000_000
_WORK_OF_ASKING, _WORK_OF_ANSWERING = 1_000, 15_000


def fight_odds(context: Interpreter, statement: st.Odds) -> None:
    """Report the odds of a battle or a contest, and keep them for `@odds`."""
    scenario = (
        _between(context, statement.sides)
        if statement.sides
        else set_up(context, _supposing(context, *statement.orders))
    )
    position, was_open = scenario.position, context.scope.secrets_read is None
    secret = note_secrets(context, position.watched, position.battle)
    if holds_secrets(context, statement.orders) and context.speaker.role != "guest":
        secret = True
        context.scope.note_secret(audiences.only(context.speaker))
    if context.options.mode.dry_run:
        remember(context, win=0, draw=0, loss=0, exact=False)
        return
    supposed = [each.span.text for each in statement.orders] if scenario.kind == "battle" else []
    estimate = _estimate(context, scenario)
    assumes = ([f"first: {'; '.join(supposed)}"] if supposed else []) + assumptions(context, scenario, estimate)
    tally = estimate.tally
    win, draw, loss = (tally.chance(result) for result in (WIN, DRAW, LOSS))
    remember(context, win=win, draw=draw, loss=loss, exact=not tally.samples)
    chances, method = (float(win), float(draw), float(loss)), (tally.samples, estimate.margin)
    units = unit_odds(scenario, tally)
    context.report(
        events.FightOdds(scenario.kind, scenario.sides, *chances, *method, units, assumes, estimate.widest_margin)
    )
    if secret and was_open and context.speaker is GAME_MASTER and context.game.events is not None:
        # It stands in for the odds, so it is not marked as they are.
        context.game.events.append(
            Listing("Odds withheld from posts", [], "They depend on what is still secret.", stand_in=True)
        )


def _supposing(context: Interpreter, *statements: st.Statement) -> Supposition:
    return Supposition(statements, values=dict(context.scope.locals))


def _estimate(context: Interpreter, scenario: Scenario) -> Estimate:
    """Work out a scenario's odds. A run that asks about the same position again gets the same estimate for nothing."""
    known = context.options.memo.odds
    context.meter.work += _WORK_OF_ASKING
    if scenario.position not in known:
        estimate = Estimate((scenario.position,), _MARGIN)
        if scenario.runs_rules:
            estimate.most_effort = MOST_EFFORT_WITH_RULES
        work_out(context, [estimate], _EXACT_ALLOWANCE, lambda: f"{scenario.sides[0]} wins {estimate}")
        known[scenario.position] = estimate
        context.meter.work += _WORK_OF_ANSWERING
    found: Estimate = known[scenario.position]
    return found


def _between(context: Interpreter, sides: st.Deploy) -> Scenario:
    """Set up `odds A vs B`: the battle that they are in, a battle that they might have, or one contest."""
    first, second = ([context.scope.formation(name) for name in side] for side in sides.sides)
    if len(first + second) == 2 and not (first[0].is_army and second[0].is_army):
        return _contest(context, sides, first + second)
    armies = [[context.scope.army(name) for name in side] for side in sides.sides]
    own, enemy = ({context.game.campaign.commitments.get(army.id) for army in side} for side in armies)
    if own == enemy == {None}:
        return set_up(context, _supposing(context, sides), prepare=partial(_take_out_of_battle, []))
    commitment = next(iter(own))
    if (
        commitment
        and len(own) == 1
        and enemy == {Commitment(commitment.battle, 1 - commitment.side)}
        and not sides.terrain
    ):
        return set_up(context, Supposition(), armies[0][0])
    problem = "these armies are part of an open battle, but not as its two sides"
    raise Refusal(problem, "odds by itself gives the chances of the current battle")


def _contest(context: Interpreter, sides: st.Deploy, forces: list[Force]) -> Scenario:
    """Set up a duel or a clash: in their battle if the rules allow that, and otherwise as if they met outside it."""
    if not context.game.book.contest:
        raise Mistake("under this rulebook only armies fight, in battles", "name two armies, or ask odds in a battle")
    verb = context.catalog.verbs[context.game.book.contest]
    written = (sides.sides[0][0], sides.sides[1][0], sides.terrain)
    if any(written[len(verb.parameters) :]):
        raise Mistake(f"a {verb.key} has no use for terrain")
    supposition = _supposing(context, st.Order(sides.span, verb.key, written[: len(verb.parameters)]))
    with suppress(Refusal):
        return set_up(context, supposition)
    return set_up(
        context,
        supposition,
        prepare=partial(_take_out_of_battle, [unit.id for force in forces for unit in force.units]),
    )


def _take_out_of_battle(units: list[int], trial: Interpreter) -> None:
    """Free every army, and these sub units, from the real fighting, so that an imagined fight can use them."""
    campaign = trial.game.campaign
    campaign.commitments.clear()
    contest = campaign.contest
    contest.question, contest.agenda, contest.scene = None, [], trial.game.book.scene_type()
    for unit in (campaign.units[member] for member in units):
        if unit.status == FIGHTING:
            unit.status, unit.opponent = READY, 0


def assumptions(context: Interpreter, scenario: Scenario, estimate: Estimate) -> list[str]:
    """List in words what the odds take for granted."""
    facts = {
        "no new orders are given, and the battle is played out as by fight": scenario.kind == "battle",
        "a side that would be asked always overturns or flees": context.game.book.has_pauses,
        "the enemy has given no secret order": context.speaker is not GAME_MASTER,
        "standing orders are obeyed": scenario.has_standing_orders,
        "the game master's rules for engagements and routs apply": scenario.has_house_rules,
        "an event that failed in some trials changes nothing when it fails": estimate.events_failed,
        "the house rules apply": bool(context.draft.settings.shown_house_rules),
        "the dice that have been entered are not used": bool(context.draft.stream.entered),
    }
    return [text for text, applies in facts.items() if applies]


def unit_odds(scenario: Scenario, tally: Tally) -> list[events.UnitOdds]:
    """Return each watched sub unit's chance of each fate, and the men that it loses on average."""
    odds = {unit.id: events.UnitOdds(unit.name, unit.men, 0, defaultdict(float)) for unit in scenario.units}
    for (number, status, men), weight in sorted(tally.fates.items()):
        chance = float(weight / tally.total)
        odds[number].fates[status] += chance
        odds[number].men_lost += chance * (odds[number].men - men)
    return list(odds.values())

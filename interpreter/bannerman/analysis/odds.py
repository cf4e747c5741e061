"""`odds`: of a formula, a battle, a duel or a clash."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate, pairwise

from bannerman import limits
from bannerman.analysis.position import DRAW, LOSS, WIN, Tally
from bannerman.analysis.sampled import Sampler
from bannerman.analysis.scenario import Outlook, book_verbs, look_ahead, work_out
from bannerman.dice.distribution import SAMPLES, Distribution, distribution_of, margin_of
from bannerman.dice.notation import read_roll
from bannerman.dice.values import Value, plain
from bannerman.engine.campaign import stored
from bannerman.engine.game import AnyGame
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Listing
from bannerman.events import table as events
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Bare
from bannerman.refusal import Refusal

_EXACT_ALLOWANCE = 2_000_000
_WORK_OF_ASKING, _WORK_OF_ANSWERING = 1_000, 15_000
_MOST_BARS = 40
_TOO_RARE_TO_DRAW = Fraction(1, 2000)
_LONGEST_FRACTION = 10**12


def _remember(run: Interpreter, secret: bool, **facts: Value) -> None:
    def short(value: Value) -> Value:
        return value.limit_denominator(10**100) if isinstance(value, Fraction) else value

    run.state.notes["odds"] = {name: stored(short(value), secret=secret) for name, value in facts.items()}


@verb("odds formula")
def formula_odds(run: Interpreter, statement: st.Valued) -> None:
    node = statement.values[0]
    text = f"{node.span.text} {statement.word}".strip()
    if isinstance(node, Bare) and run.scope.exists(node.words):
        raise ScriptError(
            f"odds for {node.words} need an enemy", node.span, f"write odds {node.words} vs …, or odds by itself"
        )
    try:
        root = read_roll(text, run.dialect).root if statement.word else node
        chances = distribution_of(root, run.dialect, run.scope)
        is_condition = all(isinstance(outcome, bool) for outcome in chances)
        if run.dialect == "avrae" and any(isinstance(outcome, Fraction) for outcome in chances):
            chances = distribution_of(root, run.dialect, run.scope, chat=True)
    except ScriptError as error:
        raise error.move_into(statement.span) if statement.word else error from None
    if max(-min(chances), max(chances)) > 10**limits.DIGITS_IN_ODDS:
        raise Refusal(f"these outcomes are past the limit of {limits.DIGITS_IN_ODDS} digits for odds")
    run.work += chances.work + len(chances)
    mean, secret = chances.mean, run.scope.read_a_secret
    _remember(run, secret, mean=mean, exact=chances.exact, **({"chance": mean} if is_condition else {}))
    least, most = plain(min(chances)), plain(max(chances))
    bars = [] if is_condition else _bars(chances)
    margin = margin_of(chances.samples)
    spread = math.sqrt(chances.variance)
    run.report(
        events.FormulaOdds(
            text,
            float(mean),
            spread,
            least,
            most,
            bars,
            _fraction(chances, mean),
            chances.samples,
            margin,
            chances.tail,
            secret=secret,
        )
    )


def _fraction(chances: Distribution, number: Fraction) -> str:
    return str(number) if chances.exact and not chances.tail and 1 < number.denominator < _LONGEST_FRACTION else ""


def _bars(chances: Distribution) -> list[events.Bar]:
    """A bar for each outcome. Where there are too many, the thin tails and then neighbours share one."""
    outcomes, total = list(chances), chances.out_of
    below = [0, *accumulate(chances.weights.values())]
    first, last = 0, len(outcomes)
    if last > _MOST_BARS:
        rare = _TOO_RARE_TO_DRAW * total // 1
        first = max(index for index in range(last) if below[index] <= rare)
        last = min(index for index in range(first + 1, last + 1) if total - below[index] <= rare)
    cuts = sorted({0, *range(first, last, -((first - last) // _MOST_BARS)), last, len(outcomes)})
    bars = []
    for start, stop in pairwise(cuts):
        chance = Fraction(below[stop] - below[start], total)
        at_least = (total - below[start]) / total
        bars.append(
            events.Bar(
                plain(outcomes[start]), plain(outcomes[stop - 1]), float(chance), at_least, _fraction(chances, chance)
            )
        )
    return bars


@verb("odds")
def fight_odds(run: Interpreter, statement: st.Odds) -> None:
    outlook = _between(run, statement.sides) if statement.sides else look_ahead(run, statement.orders)
    secret = outlook.secret or holds_secrets(run.state, statement.orders)
    if run.options.rehearsing:
        _remember(run, secret, win=0, draw=0, loss=0, exact=False)
        return
    tally = _tally(run, outlook)
    win, draw, loss = (tally.chance(result) for result in (WIN, DRAW, LOSS))
    _remember(run, secret, win=win, draw=draw, loss=loss, exact=not tally.samples)
    margin = margin_of(tally.samples)
    supposed = [] if outlook.kind != "battle" else [order.span.text for order in statement.orders]
    assumes = ([f"first: {'; '.join(supposed)}"] if supposed else []) + assumptions(run, outlook)
    chances = float(win), float(draw), float(loss)
    run.report(
        events.FightOdds(
            outlook.kind,
            outlook.sides,
            *chances,
            tally.samples,
            margin,
            unit_odds(outlook, tally),
            assumes,
            secret=secret,
        )
    )
    if secret:
        run.report(Listing("Odds withheld from posts", [], "They depend on orders that are still secret."))


def _tally(run: Interpreter, outlook: Outlook) -> Tally:
    """A loop that asks about the same position again and again pays for it once."""
    run.work += _WORK_OF_ASKING
    if outlook.position not in run.odds_known:
        with Sampler(run.options.workers, SAMPLES, run.options.progress) as sampler:
            run.odds_known[outlook.position] = work_out(outlook, _EXACT_ALLOWANCE, SAMPLES, sampler)
        run.work += _WORK_OF_ANSWERING
    tally: Tally = run.odds_known[outlook.position]
    return tally


def _between(run: Interpreter, sides: st.Deploy) -> Outlook:
    """`odds A vs B`: the battle that they are in, a battle that they might have, or one contest."""
    game = run.game
    first, second = ([run.scope.formation(name) for name in side] for side in sides.sides)
    if len(first + second) == 2 and not (first[0].is_army and second[0].is_army):
        contest = book_verbs(game).CONTEST
        order = st.Order(sides.span, contest, sides.sides[0][0], sides.sides[1][0], sides.terrain)
        elsewhere = contest == "duel" or not any(map(game.in_open_battle, first[0].units + second[0].units))
        return look_ahead(run, (order,), prepare=_set_battle_aside if elsewhere else None)
    armies = [{run.scope.army(name).id for name in side} for side in sides.sides]
    if battle := game.open_battle:
        present = [set(side.armies) for side in battle.sides]
        if not sides.terrain and any(
            armies[0] <= own and armies[1] <= enemy for own, enemy in (present, present[::-1])
        ):
            return look_ahead(run, (), first[0].formation.id)
        if (armies[0] | armies[1]) & (present[0] | present[1]):
            raise Refusal(
                "these armies are part of the open battle, but not as its two sides", "odds by itself gives its chances"
            )
    return look_ahead(run, (sides,), prepare=_set_battle_aside)


def _set_battle_aside(game: AnyGame) -> None:
    if battle := game.open_battle:
        battle.over, battle.standing = True, []
        game.now.agenda, game.now.question, game.now.scene = [], None, game.book.scene_type()


def assumptions(run: Interpreter, outlook: Outlook) -> list[str]:
    can_be_asked = run.game.book.answer is not None
    facts = {
        "orders stand, and the captain directs the rest": outlook.kind == "battle",
        "a side that would be asked chooses as by default": can_be_asked,
        "standing orders are obeyed": outlook.has_standing_orders,
        "the house rules apply": bool(run.state.settings.house_rules),
        "entered faces are ignored": bool(run.draft and run.draft.stream.entered),
    }
    return [text for text, applies in facts.items() if applies]


def unit_odds(outlook: Outlook, tally: Tally) -> list[events.UnitOdds]:
    odds = {unit.id: events.UnitOdds(unit.name, unit.men, 0, defaultdict(float)) for unit in outlook.units}
    for (number, status, men), weight in sorted(tally.fates.items()):
        chance = float(weight / tally.total)
        odds[number].fates[status] += chance
        odds[number].men_lost += chance * (odds[number].men - men)
    return list(odds.values())

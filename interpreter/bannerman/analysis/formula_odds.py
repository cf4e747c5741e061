"""`odds` of a formula or a condition."""

import math
from collections import Counter
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from bannerman import limits
from bannerman.dice.distribution import SAMPLES, Distribution, Tally, distribution_of, margin_of, tally_of
from bannerman.dice.notation import read_roll
from bannerman.dice.weights import transform
from bannerman.engine.state import LastOdds
from bannerman.engine.values import stored
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Listing
from bannerman.events import odds as events
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Bare
from bannerman.refusal import Refusal
from bannerman.text.english import counted, percent
from bannerman.values.value import Number, Value, plain, show

_MOST_BARS = 40
_SAMPLES_IN_A_DRY_RUN = 100
_TOO_RARE_TO_DRAW = Fraction(1, 2000)
_LONGEST_FRACTION = 10**12


def remember(context: Interpreter, **facts: Value) -> None:
    """Keep the facts of an answer for `@odds`."""

    def short(value: Value) -> Value:
        return value.limit_denominator(10**100) if isinstance(value, Fraction) else value

    secret = context.scope.secrets_read is not None or context.speaker.role == "player"
    is_a_guess = context.options.mode.dry_run and not facts["exact"]
    kept = {name: stored(short(value)) for name, value in facts.items()}
    context.whole.last_odds[context.speaker.key] = LastOdds(kept, secret, is_a_guess)


def formula_odds(context: Interpreter, statement: st.Valued) -> None:
    node = statement.values[0]
    text = f"{node.span.text} {statement.word}".strip()
    if isinstance(node, Bare) and context.scope.exists(node.words):
        hint = f"write odds {node.words} vs …, or odds by itself"
        raise ScriptError(f"odds for {node.words} need an enemy", node.span, hint)
    try:
        root = read_roll(text, context.dialect).root if statement.word else node
        samples = _SAMPLES_IN_A_DRY_RUN if context.options.mode.dry_run else SAMPLES
        tally: Tally[Any] = tally_of(root, context.dialect, context.scope, lambda value: value, samples)
        if not all(isinstance(outcome, Number) for outcome in tally.weights):
            _list_outcomes(context, text, tally)
            return
        chances = Distribution(tally)
        is_condition = all(isinstance(outcome, bool) for outcome in chances)
        if context.dialect == "avrae" and any(isinstance(outcome, Fraction) for outcome in chances):
            chances = distribution_of(root, context.dialect, context.scope, chat=True)
    except ScriptError as error:
        raise error.move_into(statement.span) if statement.word else error from None
    if max(-min(chances), max(chances)) > 10**limits.DIGITS_IN_ODDS:
        raise Refusal(f"these outcomes are past the limit of {limits.DIGITS_IN_ODDS} digits for odds")
    context.meter.work += chances.work + len(chances)
    mean = chances.mean
    remember(context, mean=mean, exact=chances.exact, **({"chance": mean} if is_condition else {}))
    summary = float(mean), math.sqrt(chances.variance), plain(min(chances)), plain(max(chances))
    bars, method = [] if is_condition else _bars(chances), (chances.samples, margin_of(chances.samples), chances.tail)
    context.report(events.FormulaOdds(text, *summary, bars, _fraction(chances, mean), *method))


def _list_outcomes(context: Interpreter, text: str, tally: Tally[Value]) -> None:
    """Report outcomes that are not numbers, such as the name of a winner, with the likeliest first."""
    total, ranked = sum(tally.weights.values()), Counter(transform(tally.weights, show)).most_common()
    context.meter.work += tally.work + len(ranked)
    remember(context, exact=not tally.samples)
    rows = [[outcome[:100], percent(weight / total)] for outcome, weight in ranked[:_MOST_BARS]]
    if rest := ranked[_MOST_BARS:]:
        rows.append([counted(len(rest), "other"), percent(sum(weight for _, weight in rest) / total)])
    margin = f"From {tally.samples:,} trials, so each is right to within {margin_of(tally.samples):.1%}."
    context.report(Listing(f"Odds of {text}{'' if tally.samples else ' (exact)'}", rows, margin * bool(tally.samples)))


def _fraction(chances: Distribution, number: Fraction) -> str:
    """Spell a number as a fraction, if it is exact and short enough to read."""
    return str(number) if chances.exact and not chances.tail and 1 < number.denominator < _LONGEST_FRACTION else ""


def _bars(chances: Distribution) -> list[events.Bar]:
    """Return a bar for each outcome. Where there are too many, the thin tails and then neighbours share one."""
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
        low, high, at_least = plain(outcomes[start]), plain(outcomes[stop - 1]), (total - below[start]) / total
        bars.append(events.Bar(low, high, float(chance), at_least, _fraction(chances, chance)))
    return bars

"""The chances of an expression or a formula: exact where that is affordable, and sampled where not."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from bannerman import limits
from bannerman.dice.dialects import read_modifiers
from bannerman.dice.every_way import weigh
from bannerman.dice.exact_term import ExactTerm, NoQuickMethod
from bannerman.dice.operations import Face, Hand, Operation
from bannerman.dice.roller import Roller, Scope, chat_total, die_values
from bannerman.dice.source import RandomDice
from bannerman.dice.weights import Budget, TooHard, Weights, add, combine, mix, transform
from bannerman.language import expressions as ast
from bannerman.language import habits
from bannerman.language.errors import ScriptError, formula_at
from bannerman.language.formula import parse_formula
from bannerman.language.habits import refuse_if_mistaken
from bannerman.refusal import Mistake, Refusal
from bannerman.values import functions, operators
from bannerman.values.value import Number, Value, as_number, as_truth, as_whole, show

SAMPLES = 10_000
"""Enough for any chance to be within one point, 95 times in 100."""
_ALLOWANCE = 2_000_000
_SAMPLED_DICE = 3_000_000


def margin_of(samples: int) -> float:
    """The widest 95% margin of a chance found from so many samples; an exact one has none."""
    return 1.96 * 0.5 / math.sqrt(samples) if samples else 0


class Distribution(Mapping[Number, Fraction]):
    """Each outcome, in rising order, and its chance."""

    def __init__(self, weights: Weights[Number], *, tail: float = 0, samples: int = 0, work: int = 0) -> None:
        self.weights = dict(sorted(weights.items()))
        self.out_of = sum(weights.values())
        self.tail = tail
        """At most this chance was cut short, where exploding dice had to stop."""
        self.samples = samples
        """How many rolls it was sampled from; 0 if it is exact."""
        self.work = work

    @property
    def exact(self) -> bool:
        return not self.samples

    @property
    def mean(self) -> Fraction:
        return Fraction(sum(outcome * weight for outcome, weight in self.weights.items()), self.out_of)

    @property
    def variance(self) -> Fraction:
        squares = sum(outcome**2 * weight for outcome, weight in self.weights.items())
        return Fraction(squares, self.out_of) - self.mean**2

    def __getitem__(self, outcome: Number) -> Fraction:
        return Fraction(self.weights[outcome], self.out_of)

    def __iter__(self) -> Iterator[Number]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Distribution of {len(self)} outcomes, mean {show(self.mean)}>"


def distribution_of(node: ast.Node, dialect: str, scope: Scope, *, chat: bool = False) -> Distribution:
    """With `chat`, outcomes are totals as a chat roll gives them."""
    finish: Callable[[Value], Number] = partial(chat_total, dialect=dialect) if chat else as_number
    exact = _Exact(dialect, scope)
    try:
        try:
            weights = transform(exact.of(node), finish)
            return Distribution(weights, tail=exact.tail, work=int(_ALLOWANCE - exact.budget.left) // 3)
        except TooHard:
            return _sample(node, dialect, scope, finish)
    except Refusal as refusal:
        raise ScriptError.of(refusal, node.span) from None


def _sample(node: ast.Node, dialect: str, scope: Scope, finish: Callable[[Value], Number]) -> Distribution:
    dice, tally, samples, work = RandomDice(0), Counter[Number](), 0, 0
    while samples < SAMPLES and work < _SAMPLED_DICE:
        roller = Roller(dice, dialect, scope)
        tally[finish(roller.evaluate(node))] += 1
        samples += 1
        work += roller.thrown + roller.steps
    return Distribution(tally, samples=samples, work=work + _ALLOWANCE // 3)


class _Exact:
    def __init__(self, dialect: str, scope: Scope) -> None:
        self._roller = partial(Roller, dialect=dialect, scope=scope)
        self._dialect = dialect
        self.budget = Budget(_ALLOWANCE)
        self.tail = 0.0

    def of(self, node: ast.Node) -> Weights[Value]:
        try:
            refuse_if_mistaken(node)
            return self._of(node)
        except NoQuickMethod:
            return self._brute_force(node)
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def _of(self, node: ast.Node) -> Weights[Any]:
        match node:
            case ast.Chain(_, first, rest):
                return reduce(lambda left, link: self._calculate(link[0], left, self.of(link[1])), rest, self.of(first))
            case ast.Comparison(_, left, symbol, right) if not isinstance(right, ast.Bare):
                return self._compare(symbol, self.of(left), self.of(right))
            case ast.Logic(_, operator, operands):
                return self._logic(operator == "or", operands)
            case ast.Function(span, "clamp", (number, least, most)):
                return self.of(ast.Function(span, "min", (ast.Function(span, "max", (number, least)), most)))
            case ast.Function(_, name, (argument,)):
                habits.refuse_unclear_comma(node)
                return transform(self.of(argument), partial(functions.call, name))
            case ast.Function(_, name, arguments):
                habits.refuse_unclear_comma(node)
                pick = partial(functions.call, name)
                return reduce(lambda a, b: combine(a, b, pick, self.budget), map(self.of, arguments))
            case ast.Embedded(span):
                with formula_at(span):
                    return self.of(parse_formula(span.text, self._dialect == "avrae").root)
            case ast.Dice():
                return self._dice(node)
            case ast.Group():
                return self._group(node)
        return self._brute_force(node)

    def _brute_force(self, node: ast.Node) -> Weights[Value]:
        return weigh(lambda dice: self._roller(dice).evaluate(node), self.budget, cost=25)

    def _calculate(self, symbol: str, left: Weights[Any], right: Weights[Any]) -> Weights[Any]:
        if symbol in "+-" and all(type(value) is int for side in (left, right) for value in side):
            return add(left, right if symbol == "+" else transform(right, int.__neg__), self.budget)
        return combine(left, right, partial(operators.calculate, symbol), self.budget)

    def _compare(self, symbol: str, left: Weights[Any], right: Weights[Any]) -> Weights[bool]:
        if any(isinstance(value, str) for side in (left, right) for value in side):
            return combine(left, right, partial(operators.compare, symbol), self.budget)
        return transform(self._calculate("-", left, right), lambda gap: operators.compare(symbol, gap, 0))

    def _logic(self, decisive: bool, operands: tuple[ast.Node, ...]) -> Weights[bool]:
        result = {not decisive: 1}
        for operand in operands:
            if list(result) != [decisive]:
                truths = transform(self.of(operand), as_truth)
                result = combine(result, truths, max if decisive else min, self.budget)
        return result

    def _operations(self, modifiers: tuple[ast.Modifier, ...]) -> tuple[Operation[Number], ...]:
        if modifiers and not read_modifiers(modifiers, self._dialect).constant:
            amounts = (self.of(piece.amount) for piece in modifiers if piece.amount)
            if any(len(amount) > 1 for amount in amounts):
                raise NoQuickMethod
        # Each amount has only one possible value, so any dice will find it.
        return self._roller(RandomDice(0)).operations(modifiers)

    def _dice(self, node: ast.Dice) -> Weights[int]:
        operations = self._operations(node.modifiers)
        counts: Weights[Value] = self.of(node.count) if node.count else {1: 1}
        kinds: Weights[Value] = {node.sides: 1} if isinstance(node.sides, str) else self.of(node.sides)
        branches, tail = [], 0.0
        for value, count_weight in counts.items():
            count = as_whole(value, "the number of dice", 0)
            if count > limits.DICE_IN_A_ROLL:
                raise Mistake(f"this roll needs more dice than the limit of {limits.DICE_IN_A_ROLL:,}")
            for sides, sides_weight in kinds.items():
                term = ExactTerm(die_values(sides, self._dialect, count), self.budget)
                branches.append((count_weight * sides_weight, term.weights(count, operations)))
                tail = max(tail, count * term.tail)
        self.tail += tail
        return mix(branches, self.budget)

    def _group(self, node: ast.Group) -> Weights[Any]:
        operations = self._operations(node.modifiers)
        if operations and len(node.members) == 1 and self._dialect == "roll20":
            raise NoQuickMethod
        members = [transform(self.of(member), as_number) for member in node.members]
        if not operations:
            return reduce(partial(self._calculate, "+"), members)
        hands: Weights[tuple[Number, ...]] = {(): 1}
        for member in members:
            singles: Weights[tuple[Number, ...]] = transform(member, lambda total: (total,))
            hands = combine(hands, singles, lambda held, new: tuple(sorted(held + new)), self.budget)
        self.budget.spend(len(hands) * (10 + 2 * len(members)))

        def total(totals: tuple[Number, ...]) -> Number:
            hand = Hand([Face(value) for value in totals])
            for operation in operations:
                hand.apply(operation)
            return hand.total

        return transform(hands, total)

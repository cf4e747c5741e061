"""The chances of an expression or a formula: exact where that is affordable, and sampled where not."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from msgspec import Struct

from bannerman import limits
from bannerman.dice.dialects import read_modifiers
from bannerman.dice.every_way import ForkingDice, weigh
from bannerman.dice.exact_term import ExactTerm, NoQuickMethod
from bannerman.dice.operations import Face, Hand, Operation
from bannerman.dice.roller import Roller, chat_total, die_values
from bannerman.dice.scope import Scope
from bannerman.dice.source import RandomDice
from bannerman.dice.weights import Budget, TooHard, Weights, add, combine, mix, transform
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError, formula_at
from bannerman.language.formula import parse_formula
from bannerman.language.functions import OF_NUMBERS
from bannerman.language.habits import refuse_if_mistaken
from bannerman.refusal import Mistake, Refusal
from bannerman.values import functions, operators
from bannerman.values.value import Number, Value, as_number, as_truth, as_whole, show

SAMPLES = 10_000
"""Enough for any chance to be within one point, 95 times in 100."""
_ALLOWANCE = 2_000_000
_SAMPLED_WORK = 3_000_000
_COST_OF_A_TRIAL = 25

Outcome = TypeVar("Outcome", bound=Value)


def margin_of(samples: int) -> float:
    """Return the widest 95% margin of a chance found from so many samples, or 0 for an exact one."""
    return 1.96 * 0.5 / math.sqrt(samples) if samples else 0


class Distribution(Mapping[Number, Fraction]):
    """A mapping from each outcome, in rising order, to its chance."""

    def __init__(self, tally: "Tally[Number]") -> None:
        self.weights = dict(sorted(tally.weights.items()))
        self.out_of = sum(tally.weights.values())
        self.tail = tally.tail
        """At most this chance was cut short, where exploding dice had to stop."""
        self.samples = tally.samples
        """How many rolls it was sampled from; 0 if it is exact."""
        self.work = tally.work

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


class Tally(Struct, Generic[Outcome], frozen=True):
    """The weight of each outcome. The other fields are those of a `Distribution`."""

    weights: Weights[Outcome]
    tail: float
    samples: int
    work: int


def distribution_of(node: ast.Node, dialect: str, scope: Scope, *, chat: bool = False) -> Distribution:
    """Return the distribution of a number. With `chat`, its outcomes are totals as a chat roll gives them."""
    return Distribution(tally_of(node, dialect, scope, partial(chat_total, dialect=dialect) if chat else as_number))


def tally_of(
    node: ast.Node, dialect: str, scope: Scope, finish: Callable[[Value], Outcome], most_samples: int = SAMPLES
) -> Tally[Outcome]:
    """Weigh the outcomes of an expression, each passed through `finish`. If that is too hard, sample them."""
    exact = _Exact(dialect, scope)
    try:
        try:
            return Tally(transform(exact.of(node), finish), exact.tail, 0, int(_ALLOWANCE - exact.budget.left) // 3)
        except TooHard:
            return _sample(node, dialect, scope, finish, most_samples)
    except Refusal as refusal:
        raise ScriptError.of(refusal, node.span) from None


def _sample(
    node: ast.Node, dialect: str, scope: Scope, finish: Callable[[Value], Outcome], most: int
) -> Tally[Outcome]:
    dice, counts, samples, work = RandomDice(0), Counter[Outcome](), 0, 0
    while samples < most and work < _SAMPLED_WORK:
        value, steps = scope.host.try_out(node, Roller(dice, dialect, scope, keeps_record=False))
        counts[finish(value)] += 1
        samples, work = samples + 1, work + steps
    return Tally(counts, 0, samples, work + _ALLOWANCE // 3)


class _Exact:
    """Works out the exact weights of an expression from those of its parts, within a budget."""

    def __init__(self, dialect: str, scope: Scope) -> None:
        self._roller = partial(Roller, dialect=dialect, scope=scope, keeps_record=False)
        self._host = scope.host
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
            case ast.Function() if node.name in OF_NUMBERS and self._host.find_macro(node):
                pass
            case ast.Function(span, "clamp", (number, least, most)):
                return self.of(ast.Function(span, "min", (ast.Function(span, "max", (number, least)), most)))
            case ast.Function(_, name, (argument,)):
                return transform(self.of(argument), partial(functions.call, name))
            case ast.Function(_, name, arguments):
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
        def trial(dice: ForkingDice) -> Value:
            value, work = self._host.try_out(node, self._roller(dice))
            self.budget.spend(3 * work)
            if not any(choice for choice, _ in dice.path):
                # The first trial shows about how many there will be.
                expected = math.prod(ways for _, ways in dice.path)
                if expected * (_COST_OF_A_TRIAL + 3 * work) > self.budget.left and expected > 1:
                    raise TooHard
            return value

        return weigh(trial, self.budget, cost=_COST_OF_A_TRIAL)

    def _calculate(self, symbol: str, left: Weights[Any], right: Weights[Any]) -> Weights[Any]:
        if symbol in "+-" and all(type(value) is int for side in (left, right) for value in side):
            return add(left, right if symbol == "+" else transform(right, int.__neg__), self.budget)
        return combine(left, right, partial(operators.calculate, symbol), self.budget)

    def _compare(self, symbol: str, left: Weights[Any], right: Weights[Any]) -> Weights[bool]:
        if any(not isinstance(value, Number) for side in (left, right) for value in side):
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

"""Working out an expression or a formula, and keeping a record of its dice."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from bannerman import limits
from bannerman.dice.dialects import Written, read_modifiers
from bannerman.dice.operations import Action, Face, Hand, Operation, Selector
from bannerman.dice.record import Shown, Term, Working
from bannerman.dice.source import Dice
from bannerman.language import expressions as ast
from bannerman.language import habits
from bannerman.language.errors import ScriptError
from bannerman.language.formula import parse_formula
from bannerman.refusal import Mistake, Refusal
from bannerman.values import functions, operators
from bannerman.values.value import Choice, Number, Value, as_number, as_truth, as_whole, described, plain, show


class Scope:
    """What references, bare words and functions stand for. Outside a game, nothing."""

    call_function: Callable[[ast.Call, Dice], Value] | None = None

    def reference(self, node: ast.Reference) -> Value:
        raise Mistake(f'nothing is called "{node.head}"', "references need a game: use a script or --campaign")

    def bare(self, node: ast.Bare) -> Value:
        raise Mistake(f'"{node.words}" is not a number or a die')


@lru_cache(maxsize=256)
def die_values(sides: Value, dialect: str, dice: int) -> Sequence[int]:
    """What a die shows for its first face, its second, and so on."""
    match sides:
        case "f":
            return (-1, 0, 1)
        case "c":
            return (0, 1)
        case "%":
            return range(0, 100, 10) if dialect == "avrae" else range(1, 101)
    # `0d0` is how Roll20 macros write "no dice".
    count = as_whole(sides, "the number of sides", 1 if dice else 0) or 1
    if count > limits.SIDES:
        raise Mistake(f"this die has more sides than the limit of {limits.SIDES:,}")
    return range(1, count + 1)


def chat_total(value: Value, dialect: str) -> Number:
    """Avrae cuts a roll's total toward zero, and a comparison gives 1 or 0."""
    number = as_number(value)
    return int(number) if dialect == "avrae" or isinstance(number, bool) else number


class Roller:
    """Serves one roll or one expression."""

    __slots__ = ("_dialect", "_dice", "_disputed", "_hands", "_offset", "_scope", "inline_totals", "steps", "thrown")

    def __init__(self, dice: Dice, dialect: str, scope: Scope) -> None:
        self._dice = dice
        self._dialect = dialect
        self._scope = scope
        self._hands: list[tuple[ast.Node, int, list[Face]]] = []
        self._disputed: tuple[str, ...] = ()
        self._offset = 0
        self.thrown = 0
        self.steps = 0
        self.inline_totals: tuple[Value, ...] = ()
        """Of the rolls in double brackets, innermost first."""

    def evaluate(self, node: ast.Node) -> Value:
        self.steps += 1
        try:
            return _EVALUATORS[type(node)](self, node)
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def roll(self, formula: ast.Node) -> Number:
        """The total of a chat roll."""
        value = self.evaluate(formula)
        if type(value) is int:
            return value
        if not isinstance(value, Number):
            raise ScriptError(f"{described(value)}, and a roll needs numbers", formula.span)
        self._disputed += ("avrae" if isinstance(value, bool) else self._dialect,)
        return chat_total(value, self._dialect)

    @property
    def terms_recorded(self) -> int:
        return len(self._hands)

    def working(self, text: str, total: Value, start: int = 0) -> Working:
        """The record of what was evaluated: `text`, which begins at `start` in its source."""
        terms = [Term(end - start, [_shown(face) for face in faces]) for _, end, faces in self._hands]
        result = show(total) if not isinstance(total, Number) else total if type(total) is bool else plain(total)
        return Working(text, terms, result, tuple(dict.fromkeys(self._disputed)))

    def operations(self, modifiers: tuple[ast.Modifier, ...]) -> tuple[Operation[Number], ...]:
        if not modifiers:
            return ()
        parsed = read_modifiers(modifiers, self._dialect)
        self._disputed += parsed.dialects
        if parsed.constant:
            return parsed.operations  # type: ignore[return-value]
        return tuple(
            Operation(
                operation.action,
                tuple(Selector(each.kind, self._amount(each.amount)) for each in operation.selectors),
                None if operation.cap is None else self._amount(operation.cap),
            )
            for operation in parsed.operations
        )

    def _amount(self, amount: Written) -> Number:
        return as_number(self.evaluate(amount)) if isinstance(amount, ast.Node) else amount

    def _record(self, node: ast.Node, faces: list[Face]) -> None:
        self._hands.append((node, self._offset + node.span.end, faces))

    def _literal(self, node: ast.Number | ast.Text | ast.Truth) -> Value:
        return node.value

    def _bare(self, node: ast.Bare) -> Value:
        return self._scope.bare(node)

    def _reference(self, node: ast.Reference) -> Value:
        value = self._scope.reference(node)
        if isinstance(value, Number):
            self._record(node, [Face(value)])
        return value

    def _chain(self, node: ast.Chain) -> Value:
        value = self.evaluate(node.first)
        if not node.rest and node.span.text.startswith("[["):
            self.inline_totals += (value,)
        for symbol, operand in node.rest:
            value = operators.calculate(symbol, value, self.evaluate(operand))
        return value

    def _comparison(self, node: ast.Comparison) -> Value:
        habits.refuse_if_mistaken(node)
        return self._compare(node.operator, self.evaluate(node.left), node.right)

    def _compare(self, operator: str, left: Value, right: ast.Node) -> bool:
        is_a_word = isinstance(left, Choice) and isinstance(right, ast.Bare)
        return operators.compare(
            operator, left, right.words if is_a_word and isinstance(right, ast.Bare) else self.evaluate(right)
        )

    def _among(self, node: ast.Among) -> Value:
        value = self.evaluate(node.value)
        if node.is_range:
            return self._compare(">=", value, node.options[0]) & self._compare("<=", value, node.options[1])
        return any(self._compare("==", value, option) for option in node.options)

    def _call(self, node: ast.Call) -> Value:
        if not self._scope.call_function:
            raise habits.unknown_function(node.name, ())
        habits.refuse_unclear_comma(node)
        value = self._scope.call_function(node, self._dice)
        if isinstance(value, Number):
            self._record(node, [Face(value)])
        return value

    def _logic(self, node: ast.Logic) -> Value:
        habits.refuse_if_mistaken(node)
        truths = (as_truth(self.evaluate(operand)) for operand in node.operands)
        return all(truths) if node.operator == "and" else any(truths)

    def _function(self, node: ast.Function) -> Value:
        habits.refuse_unclear_comma(node)
        return functions.call(node.name, *map(self.evaluate, node.arguments))

    def _embedded(self, node: ast.Embedded) -> Value:
        self._offset = node.span.start
        try:
            return self.evaluate(parse_formula(node.span.text, self._dialect == "avrae").root)
        except ScriptError as error:
            raise error.move_into(node.span) from None
        finally:
            self._offset = 0

    def _dice_term(self, node: ast.Dice) -> Value:
        count = self._count(node.count)
        sides = node.sides if isinstance(node.sides, str) else self._number(node.sides)
        shows = die_values(sides, self._dialect, count)
        if sides == "%":
            self._disputed += (self._dialect,)
        if not node.modifiers:
            faces = self._throw(count, shows)
            self._record(node, faces)
            return sum([face.value for face in faces])
        operations = self.operations(node.modifiers)
        hand = Hand(self._throw(count, shows), shows, lambda: self._throw(1, shows)[0])
        for operation in operations:
            hand.apply(operation)
        self._record(node, hand.faces)
        return hand.total

    def _count(self, node: ast.Node | None) -> int:
        count = self._number(node) if node else 1
        return count if type(count) is int and count >= 0 else as_whole(count, "the number of dice", 0)

    def _number(self, node: ast.Node) -> Number:
        return node.value if type(node) is ast.Number else as_number(self.evaluate(node))

    def _throw(self, count: int, shows: Sequence[int]) -> list[Face]:
        self.thrown += count
        if self.thrown > limits.DICE_IN_A_ROLL:
            raise Mistake(f"this roll needs more dice than the limit of {limits.DICE_IN_A_ROLL:,}")
        faces, sides = [], len(shows)
        if self._dice.asker:
            self._dice.asker.announce([("The table", (sides,) * count)])
        for _ in range(count):
            throw = self._dice.throw(sides)
            value = shows[throw.face - 1]
            faces.append(Face(value, throw, value))
        return faces

    def _group(self, node: ast.Group) -> Value:
        recorded = len(self._hands)
        totals = [as_number(self.evaluate(member)) for member in node.members]
        thrown = {term: faces for term, _, faces in self._hands[recorded:] if isinstance(term, ast.Dice)}
        operations = self.operations(node.modifiers)
        if not operations:
            return sum(totals)
        faces, constant = [Face(total) for total in totals], 0 * totals[0]
        if len(totals) == 1 and thrown:
            self._disputed += (self._dialect,)
            if self._dialect == "roll20":
                faces = [Face(face.value) for face in _added_dice(node.members[0], thrown) if face.active]
                constant = totals[0] - sum(face.value for face in faces)
        if any(operation.action is Action.COUNT for operation in operations):
            faces, constant = [Face(face.value + constant) for face in faces], 0
        hand = Hand(faces)
        for operation in operations:
            hand.apply(operation)
        self._record(node, hand.faces)
        return hand.total + constant


def _added_dice(node: ast.Node, thrown: dict[ast.Dice, list[Face]]) -> list[Face]:
    """The dice of a Roll20 group of one member, which must be dice and numbers added together."""
    if isinstance(node, ast.Dice) and all(face.score is None for face in thrown[node]):
        return thrown[node]
    if not any(node.span.start <= term.span.start < node.span.end for term in thrown):
        return []
    if isinstance(node, ast.Chain) and all(symbol in "+-" for symbol, _ in node.rest):
        signed = [(symbol, _added_dice(term, thrown)) for symbol, term in (("+", node.first), *node.rest)]
        if not any(faces for symbol, faces in signed if symbol == "-"):
            return [face for _, faces in signed for face in faces]
    raise Mistake(
        "in Roll20 a group of one works on its single dice, so they can only be added",
        "to work on the total, put it in double brackets: {[[2d6 * 2]], 0}",
    )


def _shown(face: Face) -> Shown:
    natural = None if face.natural == face.counts_as else face.natural
    return Shown(plain(face.counts_as), face.throw, natural, tuple(m for m in face.marks if m != "passed"))


_EVALUATORS: dict[type, Callable[[Roller, Any], Value]] = {
    ast.Number: Roller._literal,
    ast.Text: Roller._literal,
    ast.Truth: Roller._literal,
    ast.Bare: Roller._bare,
    ast.Reference: Roller._reference,
    ast.Chain: Roller._chain,
    ast.Comparison: Roller._comparison,
    ast.Logic: Roller._logic,
    ast.Among: Roller._among,
    ast.Call: Roller._call,
    ast.Function: Roller._function,
    ast.Embedded: Roller._embedded,
    ast.Dice: Roller._dice_term,
    ast.Group: Roller._group,
}

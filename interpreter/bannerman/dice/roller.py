"""Throwing the dice of a formula or an expression, and keeping a record of them."""

from collections.abc import Sequence
from functools import lru_cache

from bannerman import limits
from bannerman.dice.compiler import part_of_a_roll
from bannerman.dice.dialects import Written, read_modifiers
from bannerman.dice.operations import Action, Face, Hand, Operation, Selector
from bannerman.dice.record import Shown, Term, Working
from bannerman.dice.scope import Compiled, Scope
from bannerman.dice.source import Dice, Handful
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.formula import parse_formula
from bannerman.refusal import Mistake, Refusal
from bannerman.values.value import Container, Number, Value, as_number, as_whole, described, plain, show


@lru_cache(maxsize=256)
def die_values(sides: Value, dialect: str, dice: int) -> Sequence[int]:
    """Return what a die shows for its first face, its second, and so on."""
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
    """Return a value as the total of a chat roll. Avrae cuts it toward zero, and a comparison gives 1 or 0."""
    number = as_number(value)
    return int(number) if dialect == "avrae" or isinstance(number, bool) else number


class Roller:
    """Throws the dice of one roll or one expression, and records them."""

    __slots__ = (
        "_dialect",
        "_disputed",
        "_hands",
        "_keeps_record",
        "_offset",
        "dice",
        "inline_totals",
        "purpose",
        "scope",
        "thrown",
        "work",
    )

    def __init__(self, dice: Dice, dialect: str, scope: Scope, *, keeps_record: bool = True) -> None:
        self.dice = dice
        self._dialect = dialect
        self.scope = scope
        self._keeps_record = keeps_record
        self._hands: list[tuple[ast.Node, int, list[Face]]] = []
        self._disputed: tuple[str, ...] = ()
        self._offset = 0
        self.thrown = 0
        self.work = 0
        self.purpose = "The game master", "", True
        """For dice thrown at the table: whose they are, what they decide, and whether only their total is used."""
        self.inline_totals: tuple[Value, ...] = ()
        """Of the rolls in double brackets, innermost first."""

    def sibling(self, *, keeps_record: bool) -> "Roller":
        """Return a roller for another roll with the same dice."""
        return Roller(self.dice, self._dialect, self.scope, keeps_record=keeps_record)

    def evaluate(self, node: ast.Node) -> Value:
        self.work += ast.ticks_of(node)
        return self._evaluate(node)

    def _evaluate(self, node: ast.Node) -> Value:
        try:
            return part_of_a_roll(node)(self)
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def roll(self, formula: ast.Node) -> Number:
        """Return the total of a chat roll."""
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
        """Return the record of what was evaluated, which is `text` and begins at `start` in its source."""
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
        return as_number(self._evaluate(amount)) if isinstance(amount, ast.Node) else amount

    def _record(self, node: ast.Node, faces: list[Face]) -> None:
        self._hands.append((node, self._offset + node.span.end, faces))

    def counted_faces(self) -> list[Number] | None:
        """Return what each die that counts shows, or None if there was no dice term."""
        hands = [faces for term, _, faces in self._hands if isinstance(term, ast.Dice)]
        return [face.counts_as for faces in hands for face in faces if face.active] if hands else None

    # What compiled expressions call

    def look_up(self, node: ast.Node, find: Compiled) -> Value:
        """Find a value that the formula does not show, and record it if it is a number."""
        value = find(self)
        if isinstance(value, Number):
            self._record(node, [Face(value)])
        return value

    def note_inline_total(self, value: Value, node: ast.Node) -> Value:
        if isinstance(value, str | Container):
            hint = "in text write @{NAME}; for a list in a list, put spaces between the brackets: [ [@a] ]"
            raise ScriptError(f"double brackets hold a roll, and {described(value)}", node.span, hint)
        self.inline_totals += (value,)
        return value

    def embedded(self, node: ast.Embedded) -> Value:
        self._offset = node.span.start
        try:
            return self._evaluate(parse_formula(node.span.text, self._dialect == "avrae").root)
        except ScriptError as error:
            raise error.move_into(node.span) from None
        finally:
            self._offset = 0

    def dice_term(self, node: ast.Dice) -> Value:
        count = self._number(node.count) if node.count else 1
        if type(count) is not int or count < 0:
            count = as_whole(count, "the number of dice", 0)
        sides = node.sides if isinstance(node.sides, str) else self._number(node.sides)
        shows = die_values(sides, self._dialect, count)
        if sides == "%":
            self._disputed += (self._dialect,)
        if not node.modifiers:
            return self.sum_of_dice(node, count, shows)
        operations = self.operations(node.modifiers)
        hand = Hand(self._throw(count, shows), shows, lambda: self._throw(1, shows)[0])
        for operation in operations:
            hand.apply(operation)
        self._record(node, hand.faces)
        return hand.total

    def sum_of_dice(self, node: ast.Dice, count: int, shows: Sequence[int]) -> Value:
        """Throw a term that has no modifiers."""
        if not (self._keeps_record or isinstance(node.sides, str)):
            self._note_thrown(count)
            # Exact odds can then branch on the total, and not on each face.
            return self.dice.total((len(shows),) * count)
        faces = self._throw(count, shows, is_summed=True)
        self._record(node, faces)
        return sum([face.value for face in faces])

    def _number(self, node: ast.Node) -> Number:
        return node.value if type(node) is ast.Number else as_number(self._evaluate(node))

    def _note_thrown(self, count: int) -> None:
        self.thrown += count
        self.work += count
        if self.thrown > limits.DICE_IN_A_ROLL:
            raise Mistake(f"this roll needs more dice than the limit of {limits.DICE_IN_A_ROLL:,}")

    def _throw(self, count: int, shows: Sequence[int], *, is_summed: bool = False) -> list[Face]:
        self._note_thrown(count)
        faces, sides, throw_one = [], len(shows), self.dice.throw
        if self.dice.asker:
            thrower, purpose, total_will_do = self.purpose
            if shows[0] != 1:
                purpose, total_will_do = f"{purpose} (type 1 for {shows[0]}, up to {sides} for {shows[-1]})", False
            self.dice.asker.announce([Handful(thrower, (sides,) * count, purpose, total_will_do and is_summed)])
        for _ in range(count):
            throw = throw_one(sides)
            value = shows[throw.face - 1]
            faces.append(Face(value, throw, value))
        return faces

    def group(self, node: ast.Group) -> Value:
        recorded, self._keeps_record = len(self._hands), True
        self.purpose = *self.purpose[:2], False
        totals = [as_number(self._evaluate(member)) for member in node.members]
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
    """Return the dice of a Roll20 group of one member. It must be dice and numbers added together."""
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

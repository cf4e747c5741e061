"""Real dice, thrown at the table and typed in when `dice ask` is on.

A statement never waits for a die. It raises `DiceWanted` and is dropped; the prompt asks, and runs it again with one
more `TableThrow`. So taking a throw back is removing it from a list, and stopping loses nothing.
"""

import re
from collections import deque
from collections.abc import Iterable

from msgspec import Struct, structs

from bannerman.dice.source import RANDOM, Handful, spell_dice
from bannerman.event import Event
from bannerman.refusal import Refusal

ALL_THROWN = Handful("", (), "")
"""What is wanted after the last die of a statement: word that no die was mistyped."""


class TableThrow(Struct, frozen=True):
    """What the table gave for one handful of dice."""

    handful: Handful
    faces: tuple[int, ...]
    is_only_a_total: bool = False

    def __str__(self) -> str:
        faces = [sum(self.faces)] if self.is_only_a_total else self.faces
        return f"{question_for(self.handful)}: {' '.join(map(str, faces)) if any(faces) else 'random'}"


class DiceWanted(Exception):
    """A statement has come to dice that the table has not thrown yet."""

    def __init__(self, handful: Handful) -> None:
        self.handful = handful
        self.events: list[Event] = []
        """All that has happened up to these dice."""


def question_for(handful: Handful) -> str:
    """Say who throws what, and what for."""
    dice = spell_dice(tuple(map(abs, handful.dice))).removeprefix("+")
    return f"{handful.thrower} throws {dice} {handful.purpose}".rstrip()


def read_throw(handful: Handful, answer: str) -> TableThrow:
    """Read the faces of a handful, or their total. An empty answer leaves the dice to Bannerman."""
    dice = list(map(abs, handful.dice))
    if not answer:
        return TableThrow(handful, (RANDOM,) * len(dice))
    numbers = list(map(int, re.findall(r"\d+", answer))) if re.fullmatch(r"(?:\d{1,9}(?:[\s,+]+|$))+", answer) else []
    if len(numbers) == len(dice) and all(0 < face <= sides for face, sides in zip(numbers, dice, strict=True)):
        return TableThrow(handful, tuple(numbers))
    if handful.total_will_do and len(numbers) == 1 and len(dice) <= numbers[0] <= sum(dice):
        return TableThrow(handful, _spread(numbers[0], dice), is_only_a_total=True)
    total = f", or their total, from {len(dice)} to {sum(dice)}" if handful.total_will_do else ""
    raise Refusal(f"give {len(dice)} faces in that order{total}" if dice[1:] else f"give a face from 1 to {dice[0]}")


def _spread(total: int, dice: list[int]) -> tuple[int, ...]:
    """Return faces that come to a total, each about as high on its die."""
    faces, left, room = [], total - len(dice), sum(dice) - len(dice)
    for sides in dice:
        above_one = left * (sides - 1) // room if room else 0
        faces.append(1 + above_one)
        left, room = left - above_one, room - (sides - 1)
    return tuple(faces)


class TableAsker:
    """Gives one try at a statement the throws that the table has made so far.

    A throw goes only to the handful that it was made for, so it stays with its owner if the orders change.
    """

    def __init__(self, throws: Iterable[TableThrow], *, may_ask: bool = True) -> None:
        self.unused = list(throws)
        self.used: list[TableThrow] = []
        self.events: list[Event] = []
        """Those of the statements that it has already served, as a paste may hold several."""
        self._may_ask = self._asks = may_ask
        self._handfuls: deque[Handful] = deque()
        self._faces: deque[int] = deque()
        self._of_this_statement: list[TableThrow] = []

    def begin_statement(self, *, asks: bool) -> bool:
        """Return whether the next statement has any use for the asker."""
        self._asks, self._of_this_statement = asks and self._may_ask, []
        return asks or bool(self.unused)

    def end_statement(self) -> list[TableThrow]:
        """Return the statement's throws, once the table has had a chance to correct the last. All may be random."""
        if not any(any(throw.faces) for throw in self._of_this_statement):
            return []
        self._take(ALL_THROWN)
        return self._of_this_statement

    def announce(self, handfuls: Iterable[Handful]) -> None:
        self._handfuls = deque(handful for handful in handfuls if handful.dice)
        self._faces.clear()

    def face(self, sides: int, *, is_needed: bool) -> int:
        if not self._handfuls or abs(self._handfuls[0].dice[0]) != sides:
            self.announce([Handful("The game master", (sides,), "")])
        handful = self._handfuls.popleft()
        if is_needed and not self._faces:
            self._of_this_statement.append(self._take(handful))
            self._faces += self._of_this_statement[-1].faces
        if handful.dice[1:]:
            self._handfuls.appendleft(structs.replace(handful, dice=handful.dice[1:]))
        return self._faces.popleft() if is_needed else RANDOM

    def _take(self, handful: Handful) -> TableThrow:
        place = next((place for place, throw in enumerate(self.unused) if throw.handful == handful), None)
        if place is None and self._asks:
            raise DiceWanted(handful)
        self.used.append(read_throw(handful, "") if place is None else self.unused.pop(place))
        return self.used[-1]


def dice_statement(throws: Iterable[TableThrow]) -> str:
    """Write the `dice` statement that enters these throws."""
    return "dice " + ", ".join(str(face or "random") for throw in throws for face in throw.faces)

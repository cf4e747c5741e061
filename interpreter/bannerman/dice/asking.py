"""Asking for each throw by name, for a table that rolls its own dice."""

import re
from collections import deque
from collections.abc import Callable

from bannerman.dice.source import RANDOM, SignedDice, spell_dice


class TableAsker:
    """`ask` is given a question, and gives what was typed."""

    def __init__(self, ask: Callable[[str], str]) -> None:
        self._ask = ask
        self._hands: deque[tuple[str, deque[int]]] = deque()
        self._answered: deque[int] = deque()
        self.faces: list[int] = []
        """Every face that it has given, so that `save` can enter them again."""
        self.totals: list[str] = []
        """The throws for which only a total was given."""

    def announce(self, hands: list[tuple[str, SignedDice]]) -> None:
        self._hands = deque((name, deque(map(abs, dice))) for name, dice in hands if dice)
        self._answered.clear()

    def face(self, sides: int, *, is_needed: bool) -> int:
        if not self._hands or self._hands[0][1][0] != sides:
            self.announce([("The table", (sides,))])
        name, dice = self._hands[0]
        if is_needed and not self._answered:
            self._answered += self._faces_for(f"{name} throws {spell_dice(tuple(dice)).removeprefix('+')}", list(dice))
        dice.popleft()
        if not dice:
            self._hands.popleft()
        if not is_needed:
            return RANDOM
        self.faces.append(self._answered.popleft())
        return self.faces[-1]

    def _faces_for(self, throw: str, dice: list[int]) -> list[int]:
        question = throw
        while answer := self._ask(question).strip():
            numbers = (
                list(map(int, re.findall(r"\d+", answer))) if re.fullmatch(r"(?:\d{1,9}(?:[\s,+]+|$))+", answer) else []
            )
            if len(numbers) == len(dice) and all(0 < face <= sides for face, sides in zip(numbers, dice, strict=True)):
                return numbers
            if len(numbers) == 1 and len(dice) <= numbers[0] <= sum(dice):
                self.totals.append(f"{throw}: {numbers[0]}")
                return _spread(numbers[0], dice)
            wanted = f"{len(dice)} faces in that order, or their total" if dice[1:] else f"1 to {dice[0]}"
            question = f"That does not fit: give {wanted}, or press Enter for random dice. {throw}"
        return [RANDOM] * len(dice)


def _spread(total: int, dice: list[int]) -> list[int]:
    """Faces that come to a total, each about as high on its die."""
    faces, left, room = [], total - len(dice), sum(dice) - len(dice)
    for sides in dice:
        above_one = left * (sides - 1) // room if room else 0
        faces.append(1 + above_one)
        left, room = left - above_one, room - (sides - 1)
    return faces

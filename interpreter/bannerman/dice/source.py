"""The sources of faces: a game's own dice, and quick ones. The rules and the roller see only `Dice`."""

import os
from collections.abc import Callable, Hashable, Iterable
from hashlib import sha256
from itertools import groupby
from random import Random
from typing import Protocol, TypeAlias, TypeVar, TypeVarTuple

from msgspec import Struct, field

from bannerman.refusal import Refusal

Verdict = TypeVar("Verdict", bound=Hashable)
Facts = TypeVarTuple("Facts")


_HASHES = 2**256


class ImpossibleFace(Refusal):
    """An entered face that the die does not have."""


class Throw(Struct, frozen=True, omit_defaults=True):
    """One die as it is reported, with what a player needs to verify it."""

    sides: int
    face: int
    position: int | None = None
    """Its place in the stream of the seed or sealed secret. It is 0 for a hidden die, and an entered face has none."""
    key: str = ""
    """Under a seal, a die that an undone round throws again names its key by `key_name`. That may be an earlier one."""

    @property
    def entered(self) -> bool:
        return self.position is None


SignedDice: TypeAlias = tuple[int, ...]
"""The sides of each die. A die with negative sides is taken off."""

RANDOM = 0
"""Among entered faces, it stands for a die from the stream."""


class Handful(Struct, frozen=True):
    """Dice that somebody throws together, as the table is asked for them."""

    thrower: str
    dice: SignedDice
    purpose: str
    """What they decide, like `to beat Lannister.1`."""
    total_will_do: bool = True
    """Whether only their sum matters."""


def handfuls_of_bonus(thrower: str, dice: SignedDice, purpose: str) -> list[Handful]:
    """Return the dice that are added apart from those that are taken off, so that each can be given as a total."""
    return [
        Handful(thrower, tuple(same), f"{purpose}, to {'add' if is_added else 'take off'}")
        for is_added, same in groupby(dice, lambda sides: sides > 0)
    ]


class Asker(Protocol):
    """Gets faces from somebody at the table."""

    def announce(self, handfuls: Iterable[Handful]) -> None:
        """Say who is about to throw what, in order."""

    def face(self, sides: int, *, is_needed: bool) -> int:
        """Return the next face, or `RANDOM`. It is called for every die, even one whose face is not needed."""


class Dice:
    """What the rules and the roller take their dice from."""

    asker: Asker | None = None
    thrown = drawn = 0
    """How many dice have been thrown, and how many of those were not entered. Only a game's own dice count."""
    tape: "Tape | None" = None
    """Set while a round is being fought. Only a game's own dice keep to it."""
    before_private_roll: Callable[[], None] | None = None
    """Set while the dice are a player's own, which never take entered faces. It is called first, and may refuse."""

    before_first_throw: Callable[[], None] | None = None
    """Called once, before a game's own dice are first used."""

    are_hidden = False
    """Set while the dice are for a roll that not everyone will see."""
    have_hidden_stream = False

    def roll(self, sides: int) -> int:
        raise NotImplementedError

    def throw(self, sides: int) -> Throw:
        """Roll a die for a caller that reports it by itself."""
        return Throw(sides, self.roll(sides), 0)

    def total(self, dice: SignedDice) -> int:
        """Throw dice in order and add them up. The odds take the sum in one step, from its distribution."""
        return sum([self.roll(sides) if sides > 0 else -self.roll(-sides) for sides in dice])

    def decide(self, rule: Callable[["Dice", *Facts], Verdict], *facts: *Facts) -> Verdict:
        """Apply a rule that turns dice and plain facts into one of a few verdicts, and touches nothing.

        Exact odds branch on the verdict and not on the faces, which is what makes them affordable.
        """
        return rule(self, *facts)

    def begin_round(self) -> None:
        """Note that a round begins. Sampling spreads the dice of each round by themselves."""

    def report(self) -> list[Throw]:
        """Return the dice that were rolled since the last call."""
        return []


def sum_of(signed: SignedDice, thrown: Iterable[Throw]) -> int:
    return sum(die.face if sides > 0 else -die.face for sides, die in zip(signed, thrown, strict=True))


def spell_dice(signed: SignedDice, amount: int = 0) -> str:
    """Write dice and an amount with a sign before each term, like `+2d6-1`."""
    terms = (f"{'+' if sides > 0 else '-'}{len(list(same))}d{abs(sides)}" for sides, same in groupby(signed))
    return "".join(terms) + (f"{amount:+}" if amount or not signed else "")


class RandomDice(Dice):
    """Quick dice that leave no record, for sampling and for rolls outside a game."""

    def __init__(self, seed: int | None = None) -> None:
        self._random = Random(seed).random

    def roll(self, sides: int) -> int:
        return int(self._random() * sides) + 1


class CountingDice(RandomDice):
    def roll(self, sides: int) -> int:
        self.thrown += 1
        return super().roll(sides)


class Stream(Struct, omit_defaults=True):
    """The saved state of a game's dice. Restoring it takes a roll back."""

    key: str
    position: int = 0
    entered: list[int] = []
    seal: str = ""
    """The secret whose hash has been published, until it is revealed."""

    hidden_key: str = ""
    """Under a seal, hidden rolls follow this secret, which is never revealed."""
    hidden_position: int = 0

    def restart(self, key: str, hidden_key: str = "") -> None:
        self.key, self.position, self.hidden_key, self.hidden_position = key, 0, hidden_key, 0


class Draw(Struct, omit_defaults=True):
    """Dice that followed one another in the stream of `key`; or, with no key, the entered face `first`."""

    key: str | None
    first: int
    count: int = 1


class Draws(Struct, omit_defaults=True):
    """The dice that a round has thrown, and those that it must throw again after an undo."""

    thrown: list[Draw] = []
    to_repeat: list[Draw] = []

    def rewind(self) -> None:
        self.thrown, self.to_repeat = [], self.thrown + self.to_repeat

    def take(self) -> tuple[str | None, int]:
        draw = self.to_repeat[0]
        draw.first, draw.count = draw.first + 1, draw.count - 1
        if not draw.count:
            del self.to_repeat[0]
        return draw.key, draw.first - 1

    def add(self, key: str | None, number: int) -> None:
        last = self.thrown[-1] if self.thrown and key is not None else None
        if last and last.key == key and last.first + last.count == number:
            last.count += 1
        else:
            self.thrown.append(Draw(key, number))


class Tape(Draws):
    """The dice of one round, so that it throws the same ones if it is undone and fought again."""

    hidden: Draws = field(default_factory=Draws)

    def rewind(self) -> None:
        Draws.rewind(self)
        self.hidden.rewind()


class GameDice(Dice):
    """A game's own dice. They repeat an undone round first, then take entered faces, and then the stream's."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.have_hidden_stream = bool(stream.hidden_key)
        self._unreported: list[Throw] = []

    def throw(self, sides: int) -> Throw:
        if before := self.before_first_throw:
            self.before_first_throw = None
            before()
        stream = self.stream
        is_hidden = self.are_hidden and bool(stream.hidden_key)
        tape = self.tape.hidden if self.tape and is_hidden else self.tape
        if self.before_private_roll and not tape:
            self.before_private_roll()

        repeats = bool(tape and tape.to_repeat and not (self.before_private_roll and tape.to_repeat[0].key is None))
        takes_entered = not (repeats or self.before_private_roll)
        face = self.asker.face(sides, is_needed=takes_entered and not stream.entered) if self.asker else RANDOM
        if tape and repeats:
            key, number = tape.take()
        elif face := stream.entered.pop(0) if takes_entered and stream.entered else face:
            key, number = None, face
        elif is_hidden:
            stream.hidden_position += 1
            key, number = stream.hidden_key, stream.hidden_position
        else:
            stream.position += 1
            key, number = stream.key, stream.position
        self.thrown += 1
        if tape:
            tape.add(key, number)
        if key is not None:
            self.drawn += 1
            if is_hidden:
                return Throw(sides, face_at(key, number, sides), 0)
            return Throw(sides, face_at(key, number, sides), number, key_name(key) if repeats and stream.seal else "")
        if number > sides:
            problem = f"the next entered face is {number}, but the die to throw is a d{sides}"
            raise ImpossibleFace(problem, "check the order of the faces; dice clear empties them")
        return Throw(sides, number)

    def roll(self, sides: int) -> int:
        throw = self.throw(sides)
        self._unreported.append(throw)
        return throw.face

    def report(self) -> list[Throw]:
        throws, self._unreported = self._unreported, []
        return throws


def face_at(key: str, position: int, sides: int) -> int:
    """Return the face at a position of a stream. Saved campaigns and published seals depend on this formula."""
    attempt = 0
    while (
        number := int.from_bytes(sha256(f"{key}:{position}:{attempt}".encode()).digest())
    ) >= _HASHES - _HASHES % sides:
        attempt += 1
    return number % sides + 1


def fresh_secret() -> str:
    return os.urandom(16).hex()


def fingerprint(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def key_name(key: str) -> str:
    """Return a short public name for a secret key."""
    return fingerprint(key)[:16]


def stirred_key(key: str, words: str) -> str:
    return fingerprint(f"{key}\n{words}")

"""Checking each die of a record against the secret that was sealed. A die is known by its key and its position."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from bannerman import limits
from bannerman.analysis.verdict import Place, Verdict
from bannerman.dice.record import Shown, Working
from bannerman.dice.source import Throw, face_at, fingerprint, key_name, stirred_key
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.events.field import BattleOpened, RoundBegan, RoundUndone
from bannerman.events.players import Reopened
from bannerman.events.record import DiceTakenBack
from bannerman.events.referee import TableRolled
from bannerman.refusal import Mistake
from bannerman.text.english import counted

Die: TypeAlias = tuple[str, int]
"""A die of a record: the name of its key, and its position."""

_OF_AN_EARLIER_VERSION = (
    "Under a seal that another version made, it checks each die and each roll's total, and no more:"
    " not the order of the dice, nor losses or outcomes."
)


class DiceProof:
    """Checks the dice of a record, which it is shown event by event."""

    def __init__(self, verdict: Verdict, reveals: Iterator[events.Revealed]) -> None:
        self.order = _DiceOrder()
        self._verdict, self._reveals = verdict, reveals
        self._seal: events.Sealed | None = None
        self._key: str | None = None
        self._key_name = ""
        self._keys: dict[str, str] = {}
        """Every key that has been revealed so far, by name."""
        self._unchecked: set[tuple[int, str, int]] = set()
        """The battle, round and position of each die that had no revealed key."""
        self._round = ""
        self._rounds = _ThrownInRounds()

    @property
    def is_checking(self) -> bool:
        return self._key is not None

    @property
    def _checks_order(self) -> bool:
        return bool(self._key and self._seal and self._seal.is_replayed)

    def follow(self, place: Place, event: Event) -> None:
        order = self.order
        self._rounds.follow(event)
        if isinstance(event, events.Stirred | events.Revealed | events.Undone):
            order.require_no_gap()
        if isinstance(event, events.Stirred | events.Revealed) and self._checks_order:
            order.end(place, event.dice)
        match event:
            case events.Sealed():
                self._open(place, event)
            case events.Stirred(words):
                self._start(self._key and stirred_key(self._key, words))
                self._verdict.stirred += [words] if self._key else []
            case events.Revealed():
                if not self._seal:
                    next(self._reveals)
                    self._verdict.note(place, "a secret is revealed whose seal is not in the record")
                self._seal = self._key = None
            case events.Undone(position=position) | Reopened(position=position):
                order.used = position
            case DiceTakenBack(position) if position < order.used:
                order.used = position
                self._verdict.note(place, "an undo outside this battle gave dice back")
            case events.DiceElsewhere(first, count):
                self._advance(place, first, count)
            case events.DiceUnseen(first, count) if first != order.used - count + 1:
                self._advance(place, first, count)
                self._verdict.note(place, f"{counted(count, 'die', 'dice')} in a hidden roll")
            case BattleOpened():
                self._round = ""
            case RoundBegan(number):
                self._round = f", in round {number}"
        self._check_dice(place, event)

    def _start(self, key: str | None) -> None:
        self._key, self.order.used = key, 0
        if key:
            self._key_name = key_name(key)
            self._keys[self._key_name] = key

    def _open(self, place: Place, seal: events.Sealed) -> None:
        if self._seal:
            raise Mistake(f"{place}: the dice are sealed again, and the secret before was never revealed")
        self._seal, reveal = seal, next(self._reveals, None)
        self._start(reveal.key if reveal else None)
        if reveal:
            if fingerprint(reveal.key) != seal.hash:
                raise Mistake(f"{place}: the revealed secret is wrong: it is not the one that was sealed")
            self._verdict.hashes.append(seal.hash)
        if not seal.is_replayed:
            self._verdict.not_proved[_OF_AN_EARLIER_VERSION] = None

    def _advance(self, place: Place, position: int, count: int) -> None:
        if self._checks_order and position != self.order.used + 1:
            self.order.jump_to(position, f"{place}: the order of the dice is wrong{self._round}")
        self.order.used = position + count - 1

    def _keys_of(self, place: Place, battle: int, die: Throw, *, may_be_late: bool) -> list[str]:
        """Take a die's place in the order, and return the revealed keys that it may have come from."""
        position = die.position or 0
        if die.key:
            if die.key not in self._keys:
                return []
            if battle and not self._rounds.was_undone(battle, position):
                raise Mistake(f"{place}: die {position} is used twice{self._round}, and no undone round threw it")
            if battle and not self._rounds.comes_next(battle, (die.key, position)):
                self._verdict.note(place, f"die {position} is thrown again, but not where the record first has it")
            self._rounds.add(battle, (die.key, position))
            return [self._keys[die.key]]
        if not self._key:
            self._unchecked.add((battle, self._round, position))
            return []
        if not (may_be_late and self.order.fills_a_gap(position)):
            self._advance(place, position, 1)
        self.order.last_shown = max(self.order.last_shown, position)
        self._rounds.add(battle, (self._key_name, position))
        if self._checks_order or not self._rounds.was_undone(battle, position):
            return [self._key]
        # An earlier version did not say from which key a die was thrown again.
        return [] if (battle, self._round, position) in self._unchecked else list(self._keys.values())

    def _check_die(self, place: Place, battle: int, die: Throw, *, may_be_late: bool) -> bool:
        """Check a die's face, and return whether it was thrown under a secret that has been revealed."""
        keys, position = self._keys_of(place, battle, die, may_be_late=may_be_late), die.position or 0
        faces = [face_at(key, position, max(1, die.sides)) for key in keys]
        if faces and die.face not in faces:
            problem = f"the record has {die.face} on a d{die.sides}, and the secret gives {faces[-1]}"
            raise Mistake(f"{place}: die {position} is wrong{self._round}: {problem}")
        self._verdict.confirmed += bool(faces)
        return bool(faces)

    def _check_dice(self, place: Place, event: Event) -> None:
        if not (dice := list(found_in(event, Throw))):
            return
        note = self._verdict.note
        if entered := [str(die.face) for die in dice if die.entered]:
            note(place, f"entered by hand: {', '.join(entered)}")
        if hidden := sum(die.position == 0 for die in dice):
            note(place, f"{counted(hidden, 'die', 'dice')} in a hidden roll")
        thrown = [die for die in dice if die.position]
        # A formula shows its dice where they belong, and the rules in the order thrown.
        if formulas := [each.formula for each in found_in(event, Working)]:
            thrown.sort(key=lambda die: (not die.key, die.position))
        may_be_late = isinstance(event, TableRolled) or any("(" in each or "t[" in each for each in formulas)
        unchecked = sum(not self._check_die(place, event.in_battle, die, may_be_late=may_be_late) for die in thrown)
        if impossible := next((die for die in dice if not 0 < die.face <= die.sides), None):
            raise Mistake(f"{place}: a d{impossible.sides} has no face {impossible.face}")
        if unchecked:
            why = "whose secret is not yet revealed" if self._seal and not self._key else "thrown outside any seal"
            note(place, f"{counted(unchecked, 'die', 'dice')} {why}")
            return
        for each in found_in(event, Shown):
            die, shown = each.die, each.value if each.natural is None else each.natural
            # The last three are how dF, dc and Avrae's d% are read.
            if die and shown not in {
                die.face,
                {3: die.face - 2, 2: die.face - 1, 10: die.face * 10 - 10}.get(die.sides),
            }:
                problem = f"it is shown as {shown}, and fell on {die.face}"
                raise Mistake(f"{place}: die {die.position} is wrong{self._round}: {problem}")


class _DiceOrder:
    """Checks that a record uses each die of its stream once, and in order."""

    def __init__(self) -> None:
        self.used = self.last_shown = 0
        self._passed_over: set[int] = set()
        """Skipped dice. A roll is reported after those of its macros or its table's row, though thrown before them."""
        self._gap_problem = ""

    def require_no_gap(self) -> None:
        if self._passed_over:
            raise Mistake(self._gap_problem)

    def jump_to(self, position: int, problem: str) -> None:
        """Accept a die that is not the next, if the dice that it skips may still come. Otherwise raise `problem`."""
        expected = self.used + 1
        problem += f": die {expected} is missing" if position > expected else f": die {position} is used twice"
        if not expected < position <= expected + limits.DICE_IN_A_ROLL:
            self.require_no_gap()
            raise Mistake(problem)
        if not self._passed_over:
            self._gap_problem = problem
        self._passed_over.update(range(expected, position))

    def fills_a_gap(self, position: int) -> bool:
        was_passed_over = position in self._passed_over
        self._passed_over.discard(position)
        return was_passed_over

    def end(self, place: Place, thrown: int | None) -> None:
        """Check the count of thrown dice that a stir or a reveal states."""
        if thrown is None:
            raise Mistake(f"{place}: this should say how many dice were thrown")
        # In the record of one battle, dice that went elsewhere may have been taken back elsewhere too.
        if not min(self.last_shown, self.used) <= thrown <= self.used:
            fault = f"die {self.used + 1} is missing" if thrown > self.used else f"die {thrown + 1} was never thrown"
            raise Mistake(f"{place}: {counted(thrown, 'die was', 'dice were')} thrown before this, and {fault}")
        self.last_shown = 0


class _ThrownInRounds:
    """Remembers which die followed which in each round, so that a round fought again cannot pick among them."""

    def __init__(self) -> None:
        self._undone: dict[int, set[int]] = defaultdict(set)
        self._last: dict[int, Die | int | None] = {}
        """Each battle's last die, or the number of the round that has just begun. After `undo` it is not known."""
        self._pairs: set[tuple[int, Die | int | None, Die]] = set()

    def follow(self, event: Event) -> None:
        match event:
            case RoundUndone(positions=positions):
                self._undone[event.in_battle].update(positions)
            case RoundBegan(number):
                self._last[event.in_battle] = number
            case events.Undone():
                self._last.pop(event.in_battle, None)

    def add(self, battle: int, die: Die) -> None:
        self._pairs |= {(battle, self._last.get(battle), die), (battle, None, die)}
        self._last[battle] = die

    def was_undone(self, battle: int, position: int) -> bool:
        return position in self._undone[battle]

    def comes_next(self, battle: int, die: Die) -> bool:
        return (battle, self._last.get(battle), die) in self._pairs

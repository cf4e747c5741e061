"""Checking each die of a record against the secret that was sealed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bannerman.analysis.dice_order import DiceOrder
from bannerman.dice.record import Shown, Working
from bannerman.dice.source import Throw, face_at, fingerprint, stirred_key
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.events.dice_trail import RepeatedDice, stream_positions
from bannerman.events.field import BattleOpened, Merged, Raised, RoundBegan, RoundUndone
from bannerman.events.players import Reopened
from bannerman.events.referee import Arrived, Released
from bannerman.refusal import Mistake
from bannerman.text.english import counted, listed


@dataclass
class Verdict:
    confirmed: int = 0
    hashes: list[str] = field(default_factory=list)
    cannot_vouch: list[tuple[str, str]] = field(default_factory=list)
    """Each place in the record, and what happened there."""


class DiceProof:
    """It is shown the events in order."""

    def __init__(self, reveals: Iterator[events.Revealed]) -> None:
        self.verdict = Verdict()
        self.order = DiceOrder()
        self.covers_results = False
        self._reveals = reveals
        self._sealed = False
        self._key: str | None = None
        self._round = ""
        self._repeats = RepeatedDice()
        self._keys: dict[tuple[int, int, int], set[str]] = {}
        """The keys of the dice that have been thrown, by battle, round and position."""

    @property
    def is_checking(self) -> bool:
        return self._key is not None

    def follow(self, place: str, event: Event) -> None:
        order = self.order
        self._repeats.follow(event)
        if isinstance(event, events.Stirred | events.Revealed | events.Undone):
            order.require_no_gap()
        if isinstance(event, events.Stirred | events.Revealed) and self._key:
            if event.dice is None and self.covers_results:
                raise Mistake(f"{place}: this should say how many dice were thrown")
            order.end(place, event.dice)
        match event:
            case events.Sealed():
                self._open(place, event)
            case events.Stirred(words):
                self._key, order.used = self._key and stirred_key(self._key, words), 0
            case events.Revealed():
                if not self._sealed:
                    next(self._reveals)
                    self._note(place, "a secret is revealed whose seal is not in the record")
                self._sealed, self._key = False, None
            case events.Undone(position=position) | Reopened(position=position):
                order.used = position
            case events.DiceElsewhere(first, count):
                self._advance(place, first, count)
            case events.DiceUnseen(first, count) if first != order.used - count + 1:
                if not [at for at in stream_positions(event) if self._repeats.take(event.in_battle, at)]:
                    self._advance(place, first, count)
                self._note(place, f"{counted(count, 'die', 'dice')} in a hidden roll")
            case BattleOpened():
                order.may_skip, self._round = True, ""
            case RoundBegan(number):
                self._round = f", in round {number}"
        if what := _taken_on_trust(event, is_checking=self.is_checking):
            self._note(place, what)
        self._check_dice(place, event)

    def _note(self, place: str, what: str) -> None:
        self.verdict.cannot_vouch.append((place, what))

    def _open(self, place: str, seal: events.Sealed) -> None:
        if self._sealed:
            raise Mistake(f"{place}: the dice are sealed again, and the secret before was never revealed")
        self._sealed, self.order.used, self._key = True, 0, None
        if reveal := next(self._reveals, None):
            if fingerprint(reveal.key) != seal.hash:
                raise Mistake(f"{place}: the revealed secret is wrong: it is not the one that was sealed")
            self._key = reveal.key
            self.verdict.hashes.append(seal.hash)
        self.covers_results = seal.covers_results
        if not seal.covers_results:
            self._note(place, "losses, outcomes and the last die under this seal, as it was made by version 0.1.0")

    def _advance(self, place: str, position: int, count: int) -> None:
        order = self.order
        if self._key and position != order.used + 1:
            if self.covers_results or not order.may_skip:
                order.jump_to(position, f"{place}: the order of the dice is wrong{self._round}")
            else:
                self._note(place, f"the record takes up the dice at {position}, and does not show those before")
        order.used, order.may_skip = position + count - 1, False

    def _check_die(self, place: str, battle: int, position: int, sides: int, face: int, *, may_be_late: bool) -> bool:
        """Whether it was thrown under a secret that has been revealed."""
        keys = self._keys.setdefault((battle, self._repeats.rounds.get(battle, 0), position), set())
        if self._repeats.take(battle, position):
            # Plain undo may have given it back to the stream as well.
            self.order.used += self._key in keys and position == self.order.used + 1
            allowed = keys
        elif self._key:
            if not (may_be_late and self.order.fills_a_gap(position)):
                self._advance(place, position, 1)
            self.order.last_shown = max(self.order.last_shown, position)
            keys.add(self._key)
            allowed = {self._key}
        else:
            return False
        true_faces = {face_at(key, position, max(1, sides)) for key in allowed}
        if true_faces and face not in true_faces:
            problem = f"the record has {face} on a d{sides}, and the secret gives {min(true_faces)}"
            raise Mistake(f"{place}: die {position} is wrong{self._round}: {problem}")
        self.verdict.confirmed += bool(true_faces)
        return bool(true_faces)

    def _check_dice(self, place: str, event: Event) -> None:
        dice = list(found_in(event, Throw))
        if entered := [str(die.face) for die in dice if die.entered]:
            self._note(place, f"entered by hand: {', '.join(entered)}")
        if hidden := sum(die.position == 0 for die in dice):
            self._note(place, f"{counted(hidden, 'die', 'dice')} in a hidden roll")
        thrown = [(die.position, die.sides, die.face) for die in dice if die.position]
        # A formula shows its dice where they belong, and the rules in the order thrown.
        formulas = [each.formula for each in found_in(event, Working)]
        may_be_late = any("(" in each or "t[" in each for each in formulas)
        unchecked = sum(
            not self._check_die(place, event.in_battle, *die, may_be_late=may_be_late)
            for die in (sorted(thrown) if formulas else thrown)
        )
        if impossible := next((die for die in dice if not 0 < die.face <= die.sides), None):
            raise Mistake(f"{place}: a d{impossible.sides} has no face {impossible.face}")
        if unchecked:
            why = "whose secret is not yet revealed" if self._sealed and not self._key else "thrown outside any seal"
            self._note(place, f"{counted(unchecked, 'die', 'dice')} {why}")
            return
        for die, shown in (
            (each.die, each.value if each.natural is None else each.natural)
            for each in found_in(event, Shown)
            if each.die
        ):
            # The last three are how dF, dc and Avrae's d% are read.
            if shown not in {die.face, {3: die.face - 2, 2: die.face - 1, 10: die.face * 10 - 10}.get(die.sides)}:
                raise Mistake(
                    f"{place}: die {die.position} is wrong{self._round}: it is shown as {shown}, and fell on {die.face}"
                )


def _taken_on_trust(event: Event, *, is_checking: bool) -> str:
    """What the dice cannot vouch for in an event, if anything."""
    match event:
        case events.Undone(statement, _, redo):
            return f"{'redo' if redo else 'undo'} of {statement[:60] or 'a secret statement'}"
        case Reopened(number):
            return f"round {number} of battle {event.in_battle} reopened, with fresh dice"
        case RoundUndone(number):
            return f"undo of round {number} of battle {event.in_battle}"
        case events.DiceElsewhere(_, count):
            return f"{counted(count, 'die', 'dice')} thrown outside this battle"
        case Released(names) if event.in_battle or is_checking:
            return f"the men and morale on the field, as {listed(names, most=3)} went free"
        case events.Overridden(name, attribute, _, after):
            return f"override: {name}.{attribute} set to {after}"
        case events.RuleChanged(changes, _, in_force):
            return f"house rule: {', '.join({**changes, **(in_force or {})})}"
        case BattleOpened(house_rules=rules, rules_removed=removed) if rules or removed:
            return f"house rules in force: {', '.join([*rules, *removed])}"
        case Arrived(name) | Merged(name) | Raised(name) if event.in_battle and is_checking:
            return f"the men and morale on the field, as {name} joins it"
    return ""

"""`bannerman verify`: checking a published record against the secrets that it reveals."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import MsgspecError, json

from bannerman.dice.record import Shown
from bannerman.dice.source import Throw, face_at, fingerprint, stirred_key
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.events.dice_trail import RepeatedDice, stream_positions
from bannerman.events.field import BattleOpened, RoundBegan, RoundUndone
from bannerman.events.players import Reopened
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from bannerman.text.english import counted


@dataclass
class Verdict:
    confirmed: int = 0
    hashes: list[str] = field(default_factory=list)
    cannot_vouch: list[tuple[str, str]] = field(default_factory=list)
    """Each place in the record, and what happened there."""


def verify(catalog: Catalog, records: list[Source]) -> Verdict:
    """Raises `Mistake` at the first die that is wrong, or if there is nothing to confirm."""
    entries = [entry for record in records for entry in _read(catalog, record)]
    audit = _Audit(iter([event for _, event in entries if isinstance(event, events.Revealed)]))
    for place, event in entries:
        audit.follow(place, event)
    if not audit.verdict.hashes:
        sealed = any(isinstance(event, events.Sealed) for _, event in entries)
        problem = "its secret has not been revealed" if sealed else "it has no seal"
        hint = "the game master writes seal before the dice and reveal after them, and publishes log --format json"
        raise Mistake(f"no die in this record can be checked: {problem}", hint)
    return audit.verdict


def _read(catalog: Catalog, record: Source) -> Iterator[tuple[str, Event]]:
    decoder = json.Decoder(catalog.any_event)
    for number, line in enumerate(record.text.split("\n"), 1):
        try:
            if line.strip():
                yield f"{record.name}:{number}", decoder.decode(line)
        except (MsgspecError, RecursionError) as error:
            hint = "verify reads the json format: bannerman log --campaign FILE --format json"
            raise Mistake(f"{record.name}:{number} is not an event of a record ({error})", hint) from None


class _Audit:
    def __init__(self, reveals: Iterator[events.Revealed]) -> None:
        self.verdict = Verdict()
        self._reveals = reveals
        self._sealed = False
        self._key: str | None = None
        self._used = 0
        self._may_skip = True
        """A record of one battle does not hold the dice thrown before it."""
        self._round = ""
        self._repeats = RepeatedDice()
        self._keys: dict[tuple[int, int, int], set[str]] = {}
        """The keys of the dice that have been thrown, by battle, round and position."""

    def follow(self, place: str, event: Event) -> None:
        self._repeats.follow(event)
        match event:
            case events.Sealed():
                self._open(place, event)
            case events.Stirred(words):
                self._key, self._used = self._key and stirred_key(self._key, words), 0
            case events.Revealed():
                if not self._sealed:
                    next(self._reveals)
                    self._note(place, "a secret is revealed whose seal is not in the record")
                self._sealed, self._key = False, None
            case events.Undone(statement, position, redo):
                self._used = position
                self._note(place, f"{'redo' if redo else 'undo'} of {statement[:60] or 'a secret statement'}")
            case Reopened(number, position):
                self._used = position
                self._note(place, f"round {number} of battle {event.in_battle} reopened, with fresh dice")
            case RoundUndone(number):
                self._note(place, f"undo of round {number} of battle {event.in_battle}")
            case events.DiceElsewhere(first, count):
                self._advance(place, first, count)
                self._note(place, f"{counted(count, 'die', 'dice')} thrown outside this battle")
            case events.DiceUnseen(first, count) if first != self._used - count + 1:
                if not [at for at in stream_positions(event) if self._repeats.take(event.in_battle, at)]:
                    self._advance(place, first, count)
                self._note(place, f"{counted(count, 'die', 'dice')} in a hidden roll")
            case events.Overridden(name, attribute, _, after):
                self._note(place, f"override: {name}.{attribute} set to {after}")
            case events.RuleChanged(changes):
                self._note(place, f"house rule: {', '.join(changes)}")
            case BattleOpened():
                self._may_skip, self._round = True, ""
            case RoundBegan(number):
                self._round = f", in round {number}"
        self._check_dice(place, event)

    def _note(self, place: str, what: str) -> None:
        self.verdict.cannot_vouch.append((place, what))

    def _open(self, place: str, seal: events.Sealed) -> None:
        if self._sealed:
            raise Mistake(f"{place}: the dice are sealed again, and the secret before was never revealed")
        self._sealed, self._used, self._key = True, 0, None
        if reveal := next(self._reveals, None):
            if fingerprint(reveal.key) != seal.hash:
                raise Mistake(f"{place}: the revealed secret is wrong: it is not the one that was sealed")
            self._key = reveal.key
            self.verdict.hashes.append(seal.hash)

    def _advance(self, place: str, position: int, count: int) -> None:
        expected = self._used + 1
        if self._key and position != expected:
            if not self._may_skip:
                fault = f"die {expected} is missing" if position > expected else f"die {position} is used twice"
                raise Mistake(f"{place}: the order of the dice is wrong{self._round}: {fault}")
            self._note(place, f"the record takes up the dice at {position}, and does not show those before")
        self._used, self._may_skip = position + count - 1, False

    def _check_die(self, place: str, battle: int, position: int, sides: int, face: int) -> bool:
        """Whether it was thrown under a secret that has been revealed."""
        keys = self._keys.setdefault((battle, self._repeats.rounds.get(battle, 0), position), set())
        if self._repeats.take(battle, position):
            # Plain undo may have given it back to the stream as well.
            self._used += self._key in keys and position == self._used + 1
            allowed = keys
        elif self._key:
            self._advance(place, position, 1)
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
        thrown = sorted((die.position, die.sides, die.face) for die in dice if die.position is not None)
        unchecked = sum(not self._check_die(place, event.in_battle, *die) for die in thrown)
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

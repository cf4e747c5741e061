"""`bannerman verify`: checking a published record against the secrets that it reveals."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import MsgspecError, json

from bannerman import limits
from bannerman.analysis.battle_proof import BattleProof
from bannerman.dice import recheck
from bannerman.dice.record import Shown, Working
from bannerman.dice.source import Throw, face_at, fingerprint, stirred_key
from bannerman.engine.audit import Discrepancy, require
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.events.dice_trail import RepeatedDice, stream_positions
from bannerman.events.field import BattleOpened, Merged, Raised, RoundBegan, RoundUndone
from bannerman.events.players import Reopened
from bannerman.events.referee import Arrived, Released
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from bannerman.text.english import counted, listed


@dataclass
class Verdict:
    confirmed: int = 0
    hashes: list[str] = field(default_factory=list)
    cannot_vouch: list[tuple[str, str]] = field(default_factory=list)
    """Each place in the record, and what happened there."""


def verify(catalog: Catalog, records: list[Source]) -> Verdict:
    """Raises `Mistake` at the first die that is wrong, or if there is nothing to confirm."""
    entries = [entry for record in records for entry in _read(catalog, record)]
    audit, proof = (
        _Audit(iter([event for _, event in entries if isinstance(event, events.Revealed)])),
        BattleProof(catalog),
    )
    for place, event in entries:
        audit.follow(place, event)
        try:
            proof.follow(
                event, checks_rolls=audit.is_checking, checks_results=audit.is_checking and audit.covers_results
            )
            for working in found_in(event, Working) if audit.is_checking else ():
                _check_formula(catalog, audit.verdict, place, working)
        except Discrepancy as discrepancy:
            audit.require_no_gap()
            raise Mistake(f"{place}: this does not follow from the dice and the rules: {discrepancy}") from None
    audit.require_no_gap()
    audit.verdict.cannot_vouch += (
        ("the end", f"battle {each} is not over in this record") for each in proof.unfinished
    )
    if not audit.verdict.hashes:
        sealed = any(isinstance(event, events.Sealed) for _, event in entries)
        problem = "its secret has not been revealed" if sealed else "it has no seal"
        hint = "the game master writes seal before the dice and reveal after them, and publishes log --format json"
        raise Mistake(f"no die in this record can be checked: {problem}", hint)
    return audit.verdict


def _check_formula(catalog: Catalog, verdict: Verdict, place: str, working: Working) -> None:
    try:
        require(
            recheck.follows(working, catalog.parser.parse_expression),
            f"{working.formula[:60]} does not give these dice and this total",
        )
    except recheck.NotShown:
        verdict.cannot_vouch.append((place, f"the total of {working.formula[:60]}, which the record does not explain"))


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
        self.covers_results = False
        self._gap: tuple[set[int], str] | None = None
        """Dice that have been passed over, and the error if they never come. A roll is reported after those of
        the functions in it, though its own dice may have been thrown first."""
        self._used = self._last_shown = 0
        self._may_skip = True
        """A record of one battle does not hold the dice thrown before it."""
        self._round = ""
        self._repeats = RepeatedDice()
        self._keys: dict[tuple[int, int, int], set[str]] = {}
        """The keys of the dice that have been thrown, by battle, round and position."""

    @property
    def is_checking(self) -> bool:
        return self._key is not None

    def require_no_gap(self) -> None:
        if self._gap:
            raise Mistake(self._gap[1])

    def follow(self, place: str, event: Event) -> None:
        self._repeats.follow(event)
        if isinstance(event, events.Stirred | events.Revealed | events.Undone):
            self.require_no_gap()
        if isinstance(event, events.Stirred | events.Revealed) and self._key:
            self._check_count(place, event.dice)
            self._last_shown = 0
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
            case Released(names) if event.in_battle or self._key:
                self._note(place, f"the men and morale on the field, as {listed(names, most=3)} went free")
            case events.Overridden(name, attribute, _, after):
                self._note(place, f"override: {name}.{attribute} set to {after}")
            case events.RuleChanged(changes, _, in_force):
                self._note(place, f"house rule: {', '.join({**changes, **(in_force or {})})}")
            case BattleOpened(house_rules=rules, rules_removed=removed):
                self._may_skip, self._round = True, ""
                if rules or removed:
                    self._note(place, f"house rules in force: {', '.join([*rules, *removed])}")
            case Arrived(name) | Merged(name) | Raised(name) if event.in_battle and self._key:
                self._note(place, f"the men and morale on the field, as {name} joins it")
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
        self.covers_results = seal.covers_results
        if not seal.covers_results:
            self._note(place, "losses, outcomes and the last die under this seal, as it was made by version 0.1.0")

    def _check_count(self, place: str, thrown: int | None) -> None:
        if thrown is None and self.covers_results:
            raise Mistake(f"{place}: this should say how many dice were thrown")
        # In the record of one battle, dice that went elsewhere may have been taken back elsewhere too.
        if thrown is not None and not min(self._last_shown, self._used) <= thrown <= self._used:
            fault = f"die {self._used + 1} is missing" if thrown > self._used else f"die {thrown + 1} was never thrown"
            raise Mistake(f"{place}: {counted(thrown, 'die was', 'dice were')} thrown before this, and {fault}")

    def _advance(self, place: str, position: int, count: int) -> None:
        expected = self._used + 1
        if self._key and position != expected:
            if self.covers_results or not self._may_skip:
                fault = f"die {expected} is missing" if position > expected else f"die {position} is used twice"
                problem = f"{place}: the order of the dice is wrong{self._round}: {fault}"
                if not expected < position <= expected + limits.DICE_IN_A_ROLL:
                    self.require_no_gap()
                    raise Mistake(problem)
                passed_over, problem = self._gap or (set(), problem)
                self._gap = passed_over | set(range(expected, position)), problem
            else:
                self._note(place, f"the record takes up the dice at {position}, and does not show those before")
        self._used, self._may_skip = position + count - 1, False

    def _check_die(self, place: str, battle: int, position: int, sides: int, face: int, *, may_be_late: bool) -> bool:
        """Whether it was thrown under a secret that has been revealed."""
        keys = self._keys.setdefault((battle, self._repeats.rounds.get(battle, 0), position), set())
        if self._repeats.take(battle, position):
            # Plain undo may have given it back to the stream as well.
            self._used += self._key in keys and position == self._used + 1
            allowed = keys
        elif self._key:
            if may_be_late and self._gap and position in self._gap[0]:
                self._gap[0].remove(position)
                self._gap = self._gap if self._gap[0] else None
            else:
                self._advance(place, position, 1)
            self._last_shown = max(self._last_shown, position)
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

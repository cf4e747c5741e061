"""`bannerman verify`: checking a published record against the secrets that it reveals."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import MsgspecError, json

from bannerman.analysis.dice_proof import DiceProof
from bannerman.analysis.replay import Entry, Replay, is_a_result
from bannerman.analysis.verdict import Forgery, Place, Verdict
from bannerman.dice import recheck
from bannerman.dice.record import Working
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.events.field import BattleOpened, RoundUndone, Total
from bannerman.events.players import Reopened
from bannerman.events.record import FieldShown, ForReplay, Move
from bannerman.events.referee import Arrived, BonusGiven
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from bannerman.text.english import counted

_WITHOUT_REPLAY = "Under this rulebook it proves the dice and each roll's total, and no more: no battle is replayed."


def verify(catalog: Catalog, records: list[Source]) -> Verdict:
    """Check the dice and then each fight. Raises `Mistake` at the first fault, or if there is nothing to confirm."""
    entries = list(_read(catalog, records))
    verdict = Verdict()
    dice = DiceProof(verdict, (event for _, event in entries if isinstance(event, events.Revealed)))
    for place, event in entries:
        dice.follow(place, event)
        if dice.is_checking:
            _check_totals(catalog, verdict, place, event)
        if what := _taken_as_given(event):
            verdict.note(place, what)
    dice.order.require_no_gap()
    if not verdict.hashes:
        sealed = any(isinstance(event, events.Sealed) for _, event in entries)
        problem = "its secret has not been revealed" if sealed else "it has no seal"
        hint = "the game master writes seal before the dice and reveal after them, and publishes log --format json"
        raise Mistake(f"no die in this record can be checked: {problem}", hint)
    for fight in _fights(catalog, verdict, entries):
        Replay(catalog, fight, verdict).run()
    return verdict


def _fights(catalog: Catalog, verdict: Verdict, entries: list[tuple[Place, Event]]) -> list[list[Entry]]:
    """Sort the results and the moves by battle, and say which of them cannot be replayed."""
    fights: dict[int, list[Entry]] = defaultdict(list)
    books, book, seal, undos = list(catalog.books.values()), None, None, 0
    for place, event in entries:
        match event:
            case events.Sealed() | events.Revealed():
                seal = event if isinstance(event, events.Sealed) else None
            case events.Undone() | RoundUndone():
                undos += 1
            case BattleOpened(is_custom=True):
                book = next(each for each in books if each.is_scripted)
            case BattleOpened(rulebook=name) | FieldShown(rulebook=name) if name:
                book = next((each for each in books if name in (each.name, each.title)), None)
        if not (isinstance(event, FieldShown | Move) or is_a_result(event, books)):
            continue
        book = book or next((each for each in books if type(event) in each.wording), None)
        is_replayed = bool(seal and seal.is_replayed and book and book.is_replayed)
        if not seal:
            verdict.not_proved["Fighting outside any seal is not checked."] = None
        elif seal.is_replayed and not is_replayed:
            verdict.not_proved[_WITHOUT_REPLAY] = None
        if is_replayed or not isinstance(event, ForReplay):
            fights[event.in_battle].append(Entry(place, event, is_replayed, undos))
    return list(fights.values())


def _check_totals(catalog: Catalog, verdict: Verdict, place: Place, event: Event) -> None:
    if not all(each.adds_up() for each in found_in(event, Total)):
        raise Forgery(place, "a total is not what its dice and modifiers come to")
    for working in found_in(event, Working):
        try:
            if not recheck.follows(working, catalog.parser.parse_expression):
                raise Forgery(place, f"{working.formula[:60]} does not give these dice and this total")
        except recheck.NotShown:
            verdict.note(place, f"the total of {working.formula[:60]}, which the record does not explain")


def _taken_as_given(event: Event) -> str:
    """Say what the dice cannot vouch for in an event, if anything."""
    match event:
        case events.Undone(statement, _, redo):
            return f"{'redo' if redo else 'undo'} of {statement[:60] or 'a secret statement'}"
        case Reopened(number):
            return f"round {number} of battle {event.in_battle} reopened, with fresh dice"
        case RoundUndone(number):
            return f"undo of round {number} of battle {event.in_battle}"
        case events.DiceElsewhere(_, count):
            return f"{counted(count, 'die', 'dice')} thrown outside this battle"
        case events.Overridden(name, attribute, _, after):
            return f"override: {name}.{attribute} set to {after}"
        case BonusGiven(name, value, reason, lasts):
            return f"bonus: {name} has {value} for {reason}, {lasts}"
        case Arrived(name, friend):
            return f"arrival: {name} joins {friend}"
        case events.RuleChanged(changes, _, in_force):
            return f"house rule: {', '.join({**changes, **(in_force or {})})}"
        case BattleOpened(house_rules=rules, rules_removed=removed) if rules or removed:
            return f"house rules in force: {', '.join([*rules, *removed])}"
    return ""


def _read(catalog: Catalog, records: list[Source]) -> Iterator[tuple[Place, Event]]:
    decoder = json.Decoder(catalog.any_event)
    for file, record in enumerate(records):
        for number, line in enumerate(record.text.split("\n"), 1):
            try:
                if line.strip():
                    yield Place(file, number, record.name), decoder.decode(line)
            except (MsgspecError, RecursionError) as error:
                hint = "verify reads the json format: bannerman log --campaign FILE --format json"
                raise Mistake(f"{record.name}:{number} is not an event of a record ({error})", hint) from None

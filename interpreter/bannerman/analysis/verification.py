"""`bannerman verify`: checking a published record against the secrets that it reveals."""

from collections.abc import Iterator

from msgspec import MsgspecError, json

from bannerman.analysis.battle_proof import BattleProof
from bannerman.analysis.dice_proof import DiceProof, Verdict
from bannerman.dice import recheck
from bannerman.dice.record import Working
from bannerman.engine.audit import Discrepancy, require
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import table as events
from bannerman.language.source import Source
from bannerman.refusal import Mistake


def verify(catalog: Catalog, records: list[Source]) -> Verdict:
    """Raises `Mistake` at the first die that is wrong, or if there is nothing to confirm."""
    entries = [entry for record in records for entry in _read(catalog, record)]
    dice = DiceProof(event for _, event in entries if isinstance(event, events.Revealed))
    battles = BattleProof(catalog)
    for place, event in entries:
        dice.follow(place, event)
        try:
            battles.follow(
                event, checks_rolls=dice.is_checking, checks_results=dice.is_checking and dice.covers_results
            )
            for working in found_in(event, Working) if dice.is_checking else ():
                _check_formula(catalog, dice.verdict, place, working)
        except Discrepancy as discrepancy:
            dice.order.require_no_gap()
            raise Mistake(f"{place}: this does not follow from the dice and the rules: {discrepancy}") from None
    dice.order.require_no_gap()
    dice.verdict.cannot_vouch += (
        ("the end", f"battle {each} is not over in this record") for each in battles.unfinished
    )
    if not dice.verdict.hashes:
        sealed = any(isinstance(event, events.Sealed) for _, event in entries)
        problem = "its secret has not been revealed" if sealed else "it has no seal"
        hint = "the game master writes seal before the dice and reveal after them, and publishes log --format json"
        raise Mistake(f"no die in this record can be checked: {problem}", hint)
    return dice.verdict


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

"""What `verify` proved, and what it took as given."""

from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from bannerman.event import Event, Listing, Notice
from bannerman.refusal import Mistake
from bannerman.text.english import counted


class Place(NamedTuple):
    """A line of one of the files that make up a record. Places sort in the order read."""

    file: int
    line: int
    name: str

    def __str__(self) -> str:
        return f"{self.name}:{self.line}"


class Forgery(Mistake):
    """A part of a record that does not follow from its dice and the rules."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"{place}: this does not follow from the dice and the rules: {problem}")


@dataclass
class Verdict:
    confirmed: int = 0
    hashes: list[str] = field(default_factory=list)
    stirred: list[str] = field(default_factory=list)
    """The words that were stirred into the secrets."""
    replayed: int = 0
    """How many results the rulebook gave again."""
    not_proved: dict[str, None] = field(default_factory=dict)
    """The sentences that say what was not checked, as an ordered set."""
    openings: list[tuple[Place, str, list[list[str]]]] = field(default_factory=list)
    """Where each fight begins, what it is called, and what stood on its field."""
    given: list[tuple[Place, str]] = field(default_factory=list)

    def note(self, place: Place, what: str) -> None:
        """Note something that the record must be trusted for."""
        self.given.append((place, what))

    def report(self) -> list[Event]:
        proved = ["Each roll's total follows from its dice."]
        if self.replayed:
            results = counted(self.replayed, "result")
            proved.append(f"The rulebook fought again with these dice, and gave the same {results}.")
            proved.append("Orders, tactics and other choices are taken as the record shows them.")
        advice = "Compare each hash, and all that is taken as given, with what was posted."
        title = f"Confirmed: {counted(self.confirmed, 'die', 'dice')}, each as the revealed secret gives it"
        stirred = (["stirred with", each] for each in self.stirred)
        events: list[Event] = [Listing(title, [*(["sealed as", each] for each in self.hashes), *stirred])]
        events += map(Notice, [*proved, *self.not_proved, advice])
        for place, name, rows in sorted(self.openings):
            events.append(Listing(f"Taken as given: {name}, at {place}", rows))
        places = defaultdict(list)
        for place, what in sorted(self.given, key=itemgetter(0)):
            places[what].append(place)
        rows = [[str(at[0]), f"{what} ({len(at):,} times)" if len(at) > 1 else what] for what, at in places.items()]
        if rows:
            events.append(Listing("Taken as given: the seal cannot vouch for these", rows))
        return events

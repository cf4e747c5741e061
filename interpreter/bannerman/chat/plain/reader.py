"""Reading plain English as orders or talk. A reading is sure only if it accounts for every word of its line."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain, islice, product

from msgspec import Struct

from bannerman import limits
from bannerman.chat.plain.answers import read_answer
from bannerman.chat.plain.calls import Calls
from bannerman.chat.plain.meaning import MOST_OFFERS, Sense
from bannerman.chat.plain.message import Message
from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import classify
from bannerman.evaluator.context import Context
from bannerman.language.plain import NAMES


class Plain(Struct):
    """What a line means. With no statements and no doubt, the line is talk."""

    statements: list[str] = []
    """Its one best reading, a statement each."""
    is_sure: bool = True
    """If not, the statements are only a draft."""
    doubt: str = ""
    """Why it is not taken. It then has no statements."""
    offers: list[str] = []
    """What a line with a doubt may mean. Each stands for the whole line, and may yet be refused by the rules."""
    takes_back: bool = False
    """Whether it is only a change of mind, such as "scratch that"."""


class PlainReader:
    """Reads for one speaker, while the field stays as it is."""

    def __init__(self, view: Context) -> None:
        self._view = view

    @cached_property
    def _troops(self) -> Troops:
        return Troops(self._view)

    @cached_property
    def calls(self) -> Calls:
        return Calls(self._view)

    def read(self, text: str) -> Plain:
        return self.read_message([text])[0]

    def read_message(self, lines: Sequence[str], exact: Collection[int] = ()) -> list[Plain]:
        """Read each line in the light of the others. `exact` holds the places of lines that are statements already."""
        troops, message = self._troops, Message(self._troops)
        for place, text in enumerate(lines):
            text = text if len(text) <= limits.PLAIN_LINE_CHARACTERS else ""
            words, calls = (
                troops.with_nouns(classify(text, troops)),
                self.calls.read(text) if troops.is_a_players else [],
            )
            message.read(words, calls, introduces=text.rstrip("*_ ").endswith((":", ",")), is_exact=place in exact)
        plains = [self._plain(text, senses) for text, senses in zip(lines, message.lines, strict=True)]
        return [Plain(doubt=message.lines[at][0].doubt) if at in exact else each for at, each in enumerate(plains)]

    def is_label(self, words: str) -> bool:
        """Whether these words before a colon are a label, such as "Orders", and not a speaker."""
        found = classify(words, self._troops)
        has_a_label = any(word.value == "label" or word.kind in ("DEED", "RETRACT", "SUPPOSE") for word in found)
        return has_a_label and not any(word.kind == "UNKNOWN" or word.is_mended for word in found)

    def names_troops(self, text: str) -> bool:
        return any(word.kind in (*NAMES, "ALL") and not word.is_mended for word in classify(text, self._troops))

    def _plain(self, text: str, senses: list[Sense]) -> Plain:
        if len(text) > limits.PLAIN_LINE_CHARACTERS:
            return Plain(doubt=f"it is longer than the limit of {limits.PLAIN_LINE_CHARACTERS:,} characters")
        ways, doubts = _ways_to_read(senses), [sense.doubt for sense in senses if sense.doubt]
        answers, is_named = read_answer(text, self._troops, is_an_order=bool(ways))
        if is_named:
            return Plain(answers)
        if answers:
            return Plain(doubt="it does not name one answer to the pause", offers=answers)
        if doubts or len(ways) > 1:
            has_gap = any(sense.doubt and not sense.readings for sense in senses)
            offers = [] if has_gap else [one_line(way) for way in ways]
            return Plain(doubt=[*doubts, "it can be read in more than one way"][0], offers=offers)
        if not ways:
            return Plain(takes_back=any(sense.takes_back for sense in senses))
        # In "That's it, we surrender", nobody says that they are ready.
        statements = [*(each for each in ways[0][:-1] if each != "ready"), ways[0][-1]]
        return Plain(statements, statements == ways[0] and all(sense.is_sure for sense in senses))


def _ways_to_read(senses: list[Sense]) -> list[list[str]]:
    """Each way to read a whole line. Of two orders that exclude each other, a way has one."""
    ways: dict[tuple[str, ...], None] = {}
    for choice in islice(product(*(sense.readings for sense in senses if sense.readings)), MOST_OFFERS):
        rivals: dict[tuple[str, ...], dict[str, None]] = {}
        for order in chain(*choice):
            rivals.setdefault(order.slot, {})[order.statement] = None
        ways |= {tuple(dict.fromkeys(way)): None for way in islice(product(*rivals.values()), MOST_OFFERS) if way}
    return [list(way) for way in ways][:MOST_OFFERS]


def one_line(statements: Sequence[str]) -> str:
    """Join statements. A standing order needs braces, or it would be unclear where it ends."""
    return "; ".join([*(re.sub(r"^(when .*): (.*)", r"\1 { \2 }", each) for each in statements[:-1]), *statements[-1:]])

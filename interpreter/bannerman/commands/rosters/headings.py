"""What each column of a roster holds, going by its heading."""

import re
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from bannerman.commands.muster import read_troops
from bannerman.commands.rosters.cells import COLUMNS, is_an_error
from bannerman.commands.rosters.values import column_of, tracked_columns
from bannerman.engine.troops import KINDS
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.refusal import Refusal
from bannerman.text.names import fold
from bannerman.text.spelling import closest

_OTHER_HEADINGS = {
    "army": ("army name", "faction", "house", "realm", "kingdom", "nation", "host"),
    "family": ("house",),
    "unit": ("unit name", "regiment", "company"),
    "kind": ("unit type", "troop type", "troops type", "unit kind"),
    "count": ("troops", "troop count", "number of men", "headcount", "quantity", "qty", "amount", "size", "unit size"),
    "leader": ("leader name", "commander name", "led by", "general"),
    "player": ("player name", "played by"),
    **{each: (f"{each} mod", f"{each} modifier", f"{each} bonus") for each in ("int", "str", "deception")},
}
"""Each is taken for its column only if the sheet has no better one."""
_ABOUT_TROOPS = re.compile(r"\b(?:total|max|min|lost|dead|killed|wounded|starting|current|remaining|of|per|cost|new)\b")
_TOO_ALIKE = 0.8


class Column(Struct, frozen=True):
    heading: str
    holds: str = ""
    """Our name for it, if it is one of ours or a tracked value."""
    is_a_kind: bool = False
    """Whether it has counts of the troops that its heading names."""
    doubt: tuple[str, str] | None = None
    """The problem and the hint, if it can neither be read nor safely be left out."""


@lru_cache(maxsize=4096)
def _words(heading: str) -> str:
    """Return a heading in lower case, without the punctuation around and between its words."""
    plain = fold(heading.replace("\ufeff", "")).replace("_", " ").replace("-", " ")
    return " ".join(plain.strip(":*?. ").split())


class Headings:
    """Recognises the headings of our columns, of this campaign's tracked values and of its kinds of troops."""

    def __init__(self, context: Interpreter) -> None:
        self._context = context
        values = tracked_columns(context.whole)
        names = {text: heading for heading, each in values.items() for text in (heading, column_of(*each))}
        self._exact = names | COLUMNS
        kinds = [*KINDS.values(), *library.kinds(context.catalog), *context.draft.kinds_of_troops]
        self._kinds = list(dict.fromkeys(kinds))

    def is_a_header(self, cells: list[str]) -> bool:
        words = set(map(_words, cells))
        if "army" in words and not words.isdisjoint(COLUMNS.keys() - {"army"}):
            return True
        # These words could also be an army and its troops, but such a row has a count.
        if words.isdisjoint(("army", *_OTHER_HEADINGS["army"])) or any(each[:1].isdigit() for each in words):
            return False
        return any(each.is_a_kind or each.doubt or each.holds in ("count", "unit", "kind") for each in self.read(cells))

    def read(self, cells: list[str]) -> list[Column]:
        """Return what each column holds, given the cells of a header."""
        headings = [cell.replace("\ufeff", "").strip() for cell in cells]
        words = [_words(each) for each in headings]
        holds = [
            self._exact.get(fold(each).strip(":*?")) or self._exact.get(plain, "")
            for each, plain in zip(headings, words, strict=True)
        ]
        for column, others in _OTHER_HEADINGS.items():
            for place in (words.index(each) for each in others if each in words):
                if column not in holds and not holds[place]:
                    holds[place] = column
        kinds = [not held and self._is_a_kind(each) for each, held in zip(words, holds, strict=True)]
        missing = [each for each, column in self._exact.items() if column not in holds]
        columns = []
        for heading, held, is_a_kind in zip(headings, holds, kinds, strict=True):
            is_their_total = any(kinds) and "total" in _words(heading).split()
            doubt = None if held or is_a_kind or is_their_total else self._doubt(heading, missing)
            if _words(heading) == "strength" and not ("count" in holds or (any(kinds) and "leader" in holds)):
                doubt = f'does "{heading}" mean men, or a leader\'s modifier?', "call the column count, or str"
            columns.append(Column(heading, held, is_a_kind, doubt))
        return columns

    def _is_a_kind(self, words: str) -> bool:
        if not words or words.startswith("#") or _ABOUT_TROOPS.search(words):
            return False
        try:
            read_troops(self._context, 1, words, 0)
        except Refusal:
            # Troops of another rulebook are refused at their first count.
            return words in KINDS
        return True

    def _doubt(self, heading: str, missing: list[str]) -> tuple[str, str] | None:
        """Return the problem and the hint for an unknown heading that may be a slip for one of those missing."""
        if is_an_error(heading):
            return f"the heading is {heading}, which stands for an error", "mend it in the spreadsheet"
        if heading.startswith("#"):
            return None
        words = _words(heading)[:100]
        within = (each for each in re.findall(r"\w+", words) if each in missing and each in COLUMNS)
        # "Cav" and "Cavalry (Light)" are troops, but "Cavalry lost" is not.
        stem = "" if _ABOUT_TROOPS.search(words) else words.partition("(")[0].strip()
        begun = (each for each in self._kinds if stem[2:] and each.startswith(stem))
        if near := closest(words, [*missing, *self._kinds], _TOO_ALIKE) or next(chain(within, begun), None):
            hint = f"if it means that, call it {near}; to leave the column out, start its heading with #"
            return f'this heading is close to "{near}"', hint
        return None

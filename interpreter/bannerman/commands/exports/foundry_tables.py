"""Writing a Foundry roll table as a `table` statement."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate

from bannerman.commands.exports.documents import FoundryTable, TableResult
from bannerman.commands.exports.text import Unsupported, from_html, one_line
from bannerman.dice.notation import read_roll
from bannerman.evaluator.resolver import read_every_modifier
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.formula import nodes_in
from bannerman.language.keywords import HIDDEN_ROLLS, OPEN_ROLLS
from bannerman.text.characters import TO_PLAIN
from bannerman.values.value import as_written

_INLINE_ROLL = re.compile(
    r"\[\[\s*+(?:/(?P<command>[a-zA-Z]+)\s*+)?(?P<inside>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]\](?:\{(?P<label>[^{}]*+)\})?"
)
_BRACKET = re.compile(r"[\[\]{}]")
_FLAVOR = re.compile(r"\[[^\[\]]*\]")
_ONLY_DICE = re.compile(r"[0-9a-zA-Z +\-*/%(){},.<>=!]+")

FindTable = Callable[[str, str], str | None]
"""Given the id and the title that a row links to, it returns the name of that table here, if there is one."""


@lru_cache(maxsize=1024)
def _as_dice(text: str) -> str | None:
    """Return a formula without its flavor, if it is only dice and arithmetic, and so can read and call nothing."""
    text = _FLAVOR.sub("", text).partition("#")[0].strip()
    if not _ONLY_DICE.fullmatch(text):
        return None
    try:
        formula = read_roll(text, "foundry")
        read_every_modifier(formula.root, "foundry")
    except ScriptError:
        return None
    return None if formula.label or any(isinstance(node, ast.Call) for node in nodes_in(formula.root)) else text


class TableWriter:
    """Writes one table as a statement. Making it raises `Unsupported` if the table cannot be rolled on."""

    def __init__(self, table: FoundryTable) -> None:
        self._table = table
        self.notes: dict[str, None] = {}
        """Where it will not behave as it does in Foundry."""
        if not table.results:
            raise Unsupported("it has no rows")
        written = one_line(str(table.formula or ""))
        if written and any(map(_range_of, table.results)):
            self._ranges = [_range_of(row) for row in table.results]
        else:
            # Foundry numbers the rows by their weights when it first rolls on a table with no formula.
            weights = [1 if row.weight is None else max(0, row.weight) for row in table.results]
            ends = zip(weights, accumulate(weights), strict=True)
            self._ranges = [(end - weight + 1, end) if weight else None for weight, end in ends]
            written = written or f"1d{sum(weights)}"
        if not (formula := _as_dice(written)):
            why = "needs a character sheet" if "@" in written else "cannot be read"
            raise Unsupported(f'its formula "{written[:40]}" {why}')
        # A brace would open the table's rows, and a pool may have round brackets.
        self._formula = formula.replace("{", "(").replace("}", ")")
        self._texts = [self._text_of(row) for row in table.results]
        if not table.replacement or any(row.drawn for row in table.results):
            self._note("a row that has been drawn can come up again")

    def _note(self, text: str) -> None:
        self.notes[text] = None

    def script(self, name: str, find_table: FindTable) -> str:
        rows = []
        for row, text, numbers in zip(self._table.results, self._texts, self._ranges, strict=True):
            if numbers:
                content = self._inner_roll(row, find_table) or self._expression(text)
                rows.append(f"  {self._numbers(*numbers)}: {content}")
            else:
                self._note(f'the row "{text[:40]}" has no numbers, so it is left out')
        return "\n".join([f"table {name} {self._formula} as foundry {{", *rows, "}"])

    def _numbers(self, low: int, high: int) -> str:
        """Return a row's range as a `table` statement writes it, mending one that runs backwards."""
        if high < low:
            ends = (low, 100) if high == 0 and self._formula.lower() in ("1d100", "d100") else (high, low)
            self._note(f"the row {low}-{high} is read as {ends[0]}-{ends[1]}")
            low, high = ends
        return str(low) if low == high else f"{low} to {high}" if low < 0 else f"{low}-{high}"

    def _text_of(self, row: TableResult) -> str:
        description, has_secret = from_html(row.description or ("" if row.text is None else str(row.text)))
        if has_secret:
            self._note("secret blocks are left out, as players may see a row")
        name = from_html(row.name or "")[0]
        if name and description and not description.startswith(name):
            return f"{name}: {description}"
        return description or name or one_line(row.document_uuid or "")

    def _inner_roll(self, row: TableResult, find_table: FindTable) -> str | None:
        """Return a roll on the table that a row links to, which Foundry gives in place of the row."""
        if row.type in (None, 0, "0", "text"):
            return None
        *path, id_in_uuid = (row.document_uuid or "").split(".")
        is_a_table = "RollTable" in (row.collection, row.document_collection, *path)
        title = one_line(row.name or str(row.text or ""))
        if inner := find_table(id_in_uuid or row.document_id or row.result_id or "", title if is_a_table else ""):
            return f'"" + 1t[{inner}]'
        if is_a_table:
            self._note(f'a row gives only the name of the table "{title[:40]}", which was not imported before it')
        return None

    def _expression(self, text: str) -> str:
        """Return a row's text as an expression, in which its open rolls are thrown and all else stays text."""
        pieces = list(self._pieces(text))
        if any(_BRACKET.search(words.translate(TO_PLAIN)) for words, _ in pieces):
            # Beside a roll, a bracket could be read as a part of it.
            parts = (part for words, roll in pieces for part in (words and as_written(words), roll and f'"{roll}"'))
            return " + ".join(filter(None, parts))
        return '"' + "".join(as_written(words)[1:-1] + roll for words, roll in pieces) + '"'

    def _pieces(self, text: str) -> Iterator[tuple[str, str]]:
        """Split a row's text into stretches of words, each with the roll that follows it, if any."""
        words, position = "", 0
        for found in _INLINE_ROLL.finditer(text):
            words += text[position : found.start()]
            position = found.end()
            command, inside, label = (found["command"] or "r").lower(), found["inside"].strip(), found["label"]
            if command in OPEN_ROLLS and (formula := _as_dice(inside)):
                yield words, f"[[{formula}]]"
                words = f" ({label})" if label else ""
            elif found["command"] and command not in OPEN_ROLLS:
                sort = "hidden rolls" if command in HIDDEN_ROLLS else "a game system's own commands"
                self._note(f"{sort} are left as text")
                words += label or f"[{command} {inside}]"
            else:
                self._note("rolls that need a character sheet, or cannot be read, are left as text")
                words += found[0]
        yield words + text[position:], ""


def _range_of(row: TableResult) -> tuple[int, int] | None:
    match row.range:
        case [int(low), int(high)]:
            return low, high
        case [int(only)] | [int(only), None]:
            return only, only
    return None

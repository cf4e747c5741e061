"""The names of the built-in functions, and what each takes. values/functions.py says what they do."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from bannerman.language import expressions as ast
from bannerman.refusal import Mistake, UnknownName
from bannerman.text.english import counted
from bannerman.text.spelling import suggest


class Signature(Struct, frozen=True):
    usage: str
    summary: str

    def fits(self, arguments: Sequence[ast.Node]) -> bool:
        """Return whether it takes these arguments. In its usage `[…]` is optional, and `…` is any number more."""
        most = self.usage.count(",") + 1
        least = most - self.usage.count("[") - self.usage.count("…")
        count_fits = least <= len(arguments) and (len(arguments) <= most or "…" in self.usage)
        return count_fits and not any(isinstance(each, ast.Joined) for each in arguments)


def _by_name(*entries: tuple[str, str]) -> dict[str, Signature]:
    return {usage.partition("(")[0]: Signature(usage, summary) for usage, summary in entries}


OF_NUMBERS = _by_name(
    ("floor(X)", "Rounded down"),
    ("ceil(X)", "Rounded up"),
    ("round(X)", "Rounded to the nearest whole number, with halves going up"),
    ("trunc(X)", "Rounded toward zero"),
    ("abs(X)", "Without its sign"),
    ("sign(X)", "-1, 0 or 1"),
    ("sqrt(X)", "The square root"),
    ("pow(X, POWER)", "X to a power"),
    ("clamp(X, LEAST, MOST)", "X, kept between two limits"),
    ("min(X, …)", "The least of several numbers, or of one list"),
    ("max(X, …)", "The greatest of several numbers, or of one list"),
)
FUNCTIONS = OF_NUMBERS | _by_name(
    ("len(X)", "The number of items, keys or characters"),
    ("sum(LIST)", "The sum, which is 0 for an empty list"),
    ("sort(LIST, [FIGURES])", "Smallest first; with a second list, by its figures"),
    ("reverse(LIST)", "Last item first"),
    ("keys(RECORD)", "A list of its keys"),
    ("values(RECORD)", "A list of its values"),
    ("get(X, KEY, DEFAULT)", "An item or a key's value, or the default if there is none"),
    ("join(LIST, [TEXT])", "One text, with commas or with TEXT between the items"),
    ("words(TEXT)", "A list of the words in a text"),
    ("number(TEXT)", "The number that a text spells, such as a table's row"),
    ("pick(LIST)", "One item, chosen by a die with a side for each"),
    ("faces(DICE)", "A list of the faces that count, in the order thrown"),
)
_ELSEWHERE = {
    "range": "a range is written like for n in 1..3, and [@n for n in 1..3] is its list",
    "str": 'to make text of a value, write "@{NAME}"',
    "int": "write floor(X) or trunc(X)",
    "sorted": "write sort(LIST)",
}
"""Functions of other languages."""


def is_built_in(call: ast.Call) -> bool:
    return (signature := FUNCTIONS.get(call.name.lower())) is not None and signature.fits(call.arguments)


def no_such_function(name: str, macros: Iterable[str], arguments: int = 0) -> Mistake:
    """Return the error for a call that neither a macro nor a built-in function can answer."""
    if signature := FUNCTIONS.get(name.lower()):
        return Mistake(f"{name} cannot take {counted(arguments, 'value')}", f"write it like {signature.usage}")
    if name.lower() in _ELSEWHERE:
        return UnknownName(name, f'there is no function "{name}"', _ELSEWHERE[name.lower()])
    hint = suggest(name, [*FUNCTIONS, *macros], f"the functions are {', '.join(FUNCTIONS)}, and any macro or table")
    return UnknownName(name, f'there is no function "{name}"', hint)

"""Reading the text of a chat roll as a formula, with its label and any `adv` or `dis`."""

import re
from functools import lru_cache

from bannerman.dice.dialects import TITLES
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.formula import Formula, parse_formula
from bannerman.language.functions import OF_NUMBERS
from bannerman.language.source import Source
from bannerman.text.english import listed

_ADVANTAGE = re.compile(r"^(adv|dis)(?:\s+|$)|(?<=\s)(adv|dis)$", re.IGNORECASE)
_LONE_D20 = re.compile(r"(?<![\w)\]}])1?d20(?![\d,]|k)", re.IGNORECASE)


def _with_arguments_apart(text: str) -> str:
    """Put a space after a comma between a function's arguments, so that `max(1,200)` has two."""
    in_a_function: list[bool] = []

    def follow(found: re.Match[str]) -> str:
        if found[0].endswith("("):
            in_a_function.append((found[1] or "").lower() in OF_NUMBERS or any(in_a_function[-1:]))
        elif found[0] == ")":
            del in_a_function[-1:]
        elif any(in_a_function[-1:]):
            return ", "
        return found[0]

    return re.sub(r"(?:\b([a-zA-Z]{3,5}) ?)?\(|\)|(?<=\d),(?=\d{3}(?!\d))", follow, text)


@lru_cache(maxsize=1024)
def read_roll(text: str, dialect: str) -> Formula:
    if dialect not in TITLES:
        raise ValueError(f"the dialect must be {listed(TITLES, 'or')}, not {dialect!r}")
    formula = parse_formula(spaced := _with_arguments_apart(text), dialect == "avrae")
    if spaced != text and formula.label:
        # The label stays as it was written.
        written = re.search(re.escape(formula.label).replace(r",\ ", ", ?") + r"(?=\s*$)", text)
        formula = Formula(formula.root, formula.text, written[0] if written else formula.label)
    root = formula.root
    if dialect == "roll20" and isinstance(root, ast.Comparison) and root.operator in ("<", ">"):
        hint = f'write {root.operator}= to include the number, as Roll20 does, or put it in "if" or "print"'
        raise ScriptError(f'it is unclear whether this "{root.operator}" includes the number', root.span, hint)
    found = _ADVANTAGE.search(formula.label)
    if not found:
        return formula
    word = (found[1] or found[2]).lower()
    source = Source(formula.text, "<formula>")
    changed, count = _LONE_D20.subn("2d20kh1" if word == "adv" else "2d20kl1", source.plain, count=1)
    if not count:
        raise ScriptError(f'"{word}" needs a single d20 to throw twice', source.whole(), f"write 1d20 + 5 {word}")
    label = (formula.label[: found.start()] + formula.label[found.end() :]).strip()
    if _ADVANTAGE.search(label):
        raise ScriptError(
            "a roll takes adv or dis only once", source.whole(), "if both apply, they cancel: write neither"
        )
    return Formula(parse_formula(changed, dialect == "avrae").root, changed, label)

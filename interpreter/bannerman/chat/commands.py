"""Recognising chat commands: ours as chat programs write them, and other programs'."""

import re

from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros
from bannerman.language.keywords import HIDDEN_ROLLS, ROLL_COMMANDS, any_of
from bannerman.language.speech import ABILITY, SYSTEM_INLINE
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold
from bannerman.text.spelling import one_slip_from

OURS = re.compile(r"/[^\W\d]|/\s|!(?:r|roll|rr|rrr)\b|[&?@%]\{", re.I)
_ANYONES = re.compile(r"[/!#]([^\W\d][\w-]*)")
_ROLL = re.compile(rf"/{any_of(ROLL_COMMANDS)}\b", re.I)
_AT_A_BOT = re.compile(r"^(/\w+)@\w+")
_LATER_FORMULA = re.compile(r";\s*(?=\(?\d*d[\d%f])", re.I)
_WORD = re.compile(r"[^\W\d][\w']*")
_SHORTEST_SLIP = 4


def first_word(text: str) -> str:
    found = _WORD.match(text[:100].translate(TO_PLAIN))
    return found[0].lower() if found else ""


def in_our_syntax(text: str) -> str:
    """Rewrite `/roll@bot 1d20`, `/r 1d8; 1d6` and `!r 1d20 and; a comment` as a script would have them."""
    text = _AT_A_BOT.sub(r"\1", text)
    if text.startswith("!") and OURS.match(text) and "#" not in text.partition(";")[0]:
        return text.replace(";", " #", 1)
    roll = _ROLL.match(text)
    return _LATER_FORMULA.sub(f"; {roll[0]} ", text) if roll and "#" not in text else text


def as_hidden_roll(text: str) -> str | None:
    """Rewrite a roll as a hidden one. Return None if the text is not a single roll."""
    roll = _ROLL.match(text)
    if not roll or ";" in text:
        return None
    return text if roll[0][1:].lower() in HIDDEN_ROLLS else f"/gmr{text[roll.end() :]}"


def command_name(text: str) -> str:
    """Return the folded name after a leading `/`, `!` or `#`, or "" if there is none."""
    found = _ANYONES.match(text)
    return fold(found[1]) if found else ""


def why_not_ours(text: str) -> str:
    """Return why a roll or speech can only run in its own program, as a key of `LineNotRun`'s wording, or ""."""
    # A query may hold an ability in a choice that is not taken.
    if ABILITY.search(text) and "?{" not in text:
        return "ability"
    return "another program" if SYSTEM_INLINE.search(text) or _ROLL.fullmatch(text) else ""


def similar_command(name: str, view: Interpreter) -> str:
    """Return the verb or macro of ours that is this name or one slip from it, or ""."""
    macros = [fold(each.name) for each in (*all_macros(view), *(each for _, each in library.macros(view.catalog)))]
    known = [*macros, *(word for word in view.catalog.vocabulary.first_words if len(word) >= _SHORTEST_SLIP)]
    return name if name in known else next(one_slip_from(name, known), "") if len(name) >= _SHORTEST_SLIP - 1 else ""

"""Splitting a line of chat into its flavor text, queries, inline rolls and template fields."""

import re
from collections.abc import Callable

from msgspec import Struct

from bannerman import limits
from bannerman.language.keywords import ROLL_COMMANDS, any_of
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN

_INLINE_START = re.compile(r"\$\[\[(?P<index>\d{1,4})\]\]|\[\[|\[(?P<tag>roll|dice)(?:=(?P<label>[^\[\]]*))?\]", re.I)
_INLINE_COMMAND = re.compile(rf"\s*/({any_of(ROLL_COMMANDS)})\b", re.I)
# Anything else between [[ and ]] is a link to a wiki page.
IS_A_FORMULA = re.compile(
    r"^\s*(?:$|/|\[[^\[\]]*\]\s*\d)|\dd|t\[|\bd[\d%f(]|[@?$]|^(?![^\W\d]+\s+[^\W\d])(?:\W|[a-z]+\()*\d", re.I
)
ESCAPED_CLOSE = r"&(?:amp;)*(?:#125|rbrace);"
"""How Roll20 closes a query inside another."""
TABLE_ROLL = re.compile(r"(\d{0,9})t\[([^\[\]]+)\]", re.I)
"""Roll20's `2t[weather]`: how often, and on which table."""
ADDRESSEES = re.compile(r'\[([^\]]+)\]\s*|"([^"]+)"\s*|((?:@\{[^{}]*\}|(?!&\{)\S)+)\s*')
"""Whom a whisper is for: a list in brackets, a name in quotes, or one word, which may be an attribute."""
ATTRIBUTE = re.compile(r"@\{[^{}]+\}")
ABILITY = re.compile(r"%\{[^{}]+\}")
"""Roll20's call of a macro on a character sheet."""
SYSTEM_INLINE = re.compile(rf"\[\[\s*(?:/(?!{any_of(ROLL_COMMANDS)}\b)[a-z]|lookup\s)", re.I)
"""What a game system adds to Foundry, such as `[[/save con 13]]`."""
_TEMPLATE = re.compile(r"&\{template:[^}]*\}", re.I)


class Query(Struct, frozen=True):
    """Roll20's `?{prompt|default}`, which asks for a value when the line is run."""

    prompt: str
    default: str | None
    choices: dict[str, str]
    """Each label, and what it stands for. Empty where any answer will do."""


class InlineRoll(Struct, frozen=True):
    formula: str
    label: str
    command: str = ""


class EarlierRoll(Struct, frozen=True):
    """Roll20's `$[[0]]`, which repeats an earlier inline roll."""

    index: int


def is_roll20(text: str) -> bool:
    return any(mark in text for mark in ("?{", "@{", "&{"))


def split_flavor(text: str) -> tuple[str, str]:
    """Split a roll into its formula and the flavor text after `#`."""
    formula, *flavor = _split_outside_brackets(text, "#")
    return formula.strip(), "#".join(flavor).strip()


def fill_queries(text: str, answer: Callable[[Query], str]) -> str:
    """Replace each query with its answer. The result is read again, as a choice may hold further queries."""
    for _ in range(limits.NESTING):
        pieces, position = [], 0
        while (start := text.find("?{", position)) >= 0:
            end = _closing(text, start + 1, "{}", '"?{" is never closed')
            pieces += [text[position:start], answer(_query(text[start + 2 : end - 1]))]
            position = end
        if not pieces:
            return text
        text = "".join([*pieces, text[position:]])
        if len(text) > limits.FORMULA_CHARACTERS:
            raise Mistake(f"these queries expand past the limit of {limits.FORMULA_CHARACTERS:,} characters")
    raise Mistake(f"these queries are nested more deeply than the limit of {limits.NESTING} levels")


def leading_query(text: str) -> tuple[Query, str] | None:
    """Return the query that a text starts with, and the text after it."""
    if not text.startswith("?{"):
        return None
    end = _closing(text, 1, "{}", '"?{" is never closed')
    return _query(text[2 : end - 1]), text[end:]


def _query(inside: str) -> Query:
    import html

    prompt, *options = (part.strip() for part in _split_outside_brackets(inside, "|"))
    if len(options) < 2:
        return Query(prompt, (html.unescape(options[0]) or None) if options else None, {})
    choices = {}
    for option in options:
        label, *value = _split_outside_brackets(option, ",")
        choices[label.strip()] = html.unescape(",".join(value).strip() if value else label)
    return Query(prompt, next(iter(choices)), choices)


def split_speech(text: str) -> list[str | InlineRoll | EarlierRoll]:
    """Split speech into its plain text and its inline rolls."""
    parts: list[str | InlineRoll | EarlierRoll] = []
    position = 0
    while found := _INLINE_START.search(text, position):
        parts.append(text[position : found.start()])
        if found["index"]:
            parts.append(EarlierRoll(int(found["index"])))
            position = found.end()
        elif tag := found["tag"]:
            close = re.compile(rf"\[/{tag}\]", re.I).search(text, found.end())
            if not close:
                raise Mistake(f'"[{tag}]" is never closed', f"write it like [{tag}]1d20[/{tag}]")
            parts.append(InlineRoll(text[found.end() : close.start()].strip(), (found["label"] or "").strip('" ')))
            position = close.end()
        else:
            end = _closing(text, found.start(), "[]", '"[[" is never closed')
            button = re.compile(r"\{([^{}]*)\}").match(text, end)
            if IS_A_FORMULA.search(inside := text[found.end() : end - 2]):
                parts.append(_inline(inside, button[1] if button else ""))
                position = button.end() if button else end
            else:
                parts.append(text[found.start() : end])
                position = end
    return [part for part in (*parts, text[position:]) if part != ""]


def has_inline_roll(text: str) -> bool:
    if not re.search(r"^(?>.*?\[\[).*\]\]|\[/(?:roll|dice)\]|\[(?:roll|dice)[^\[\]]*\]\s*\d*d\d", text, re.I):
        return False
    try:
        return any(isinstance(part, InlineRoll) and part.formula for part in split_speech(text))
    except Mistake:
        return True  # It is run, so that its error is shown.


def _inline(inside: str, button: str) -> InlineRoll:
    command = _INLINE_COMMAND.match(inside)
    formula, flavor = split_flavor(inside[command.end() :] if command else inside)
    label = ", ".join(filter(None, [flavor, button]))
    return InlineRoll(formula, label, command[1].lower() if command else "")


def split_template(text: str) -> list[tuple[str, str]] | None:
    """Return the keys and values of a Roll20 template, if there is one. Text between the fields has no key."""
    if not _TEMPLATE.search(text):
        return None
    text, fields, position = _TEMPLATE.sub("", text).replace("\n", " "), [], 0
    while (start := text.find("{{", position)) >= 0:
        end = _closing(text, start, "{}", '"{{" is never closed')
        key, *value = _split_outside_brackets(text[start + 2 : end - 2], "=")
        fields += [("", text[position:start].strip()), (key.strip(), "=".join(value).strip()) if value else ("", key)]
        position = end
    return [field for field in (*fields, ("", text[position:].strip())) if any(field)]


def split_whisper(text: str) -> tuple[list[str], str]:
    """Split a whisper into the names that it is for and its words."""
    found = ADDRESSEES.match(text.translate(TO_PLAIN))
    if not found or found.end() == len(text):
        raise Mistake("a whisper needs a name and some words", "write it like /w Robb the scouts are back")
    names = text[slice(*found.span(found.lastindex or 0))]
    return [name.strip() for name in (names.split(",") if found[1] else [names])], text[found.end() :]


def _closing(text: str, start: int, pair: str, problem: str) -> int:
    """Return the position after the bracket that closes the one at `start`, or refuse with `problem`."""
    depth = 0
    for bracket in re.compile(f"[{re.escape(pair)}]|{ESCAPED_CLOSE}").finditer(text, start):
        if bracket[0][1:] and (pair != "{}" or depth < 2):
            continue
        depth += 1 if bracket[0] == pair[0] else -1
        if not depth:
            return bracket.end()
    raise Mistake(problem, "add what closes it" if pair == "{}" else "close it on the same line")


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"[\[\]{{}}]|{ESCAPED_CLOSE}|{re.escape(separator)}", text):
        if found[0] != separator:
            depth = max(0, depth + (1 if found[0] in "[{" else -1))
        elif not depth:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]

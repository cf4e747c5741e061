"""Telling whether a statement goes on after the end of its line."""

import re

from bannerman.catalog import catalog
from bannerman.chat import commands
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.source import Source
from bannerman.language.speech import ESCAPED_CLOSE

_OPEN_QUERY = re.compile(r"\?\{[^{}]{0,500}$")
_COMMA_AT_THE_END = re.compile(r",\s*(?:#.*)?$")
_BRACKET = re.compile(rf'"[^"{{}}]*"|(?P<open>[\[{{])|(?P<close>[\]}}]|{ESCAPED_CLOSE})')


def may_be_code(text: str) -> bool:
    """Return whether a line starts like a statement, or ends inside a Roll20 query."""
    starts_so = commands.OURS.match(text) or commands.first_word(text) in catalog().vocabulary.first_words
    return bool(starts_so or _OPEN_QUERY.search(text))


def depth(text: str) -> int:
    """Count the square brackets and braces that a line opens, less those that it closes."""
    return sum(bool(found["open"]) - bool(found["close"]) for found in _BRACKET.finditer(text))


def ends_with_a_comma(text: str) -> bool:
    return bool(_COMMA_AT_THE_END.search(text))


def is_unfinished(text: str) -> bool:
    """Return whether a line starts a statement that the next line must continue."""
    is_open = depth(text) > 0
    if not ((is_open or ends_with_a_comma(text)) and may_be_code(text)):
        return False
    if _OPEN_QUERY.search(text) or (is_open and "&{template:" in text.lower()):
        return True
    try:
        catalog().parser.parse(Source(text, ""))
    except ScriptError as error:
        return isinstance(error, Unfinished)
    return False

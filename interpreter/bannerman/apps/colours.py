"""Syntax highlighting of scripts, for Pygments and for TextMate."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pygments import token
from pygments.lexer import Lexer

from bannerman.catalog import catalog
from bannerman.language.highlighting import Colour, rules

TOKENS = {
    "keyword": token.Keyword,
    "macro": token.Name.Function,
    "name": token.Name.Class,
    "reference": token.Name.Variable,
    "number": token.Number,
    "text": token.String,
    "comment": token.Comment,
}
SCOPES = {
    "keyword": "keyword.control.bannerman",
    "macro": "entity.name.function.bannerman",
    "name": "entity.name.type.bannerman",
    "reference": "variable.other.bannerman",
    "number": "constant.numeric.bannerman",
    "text": "string.quoted.bannerman",
    "comment": "comment.line.number-sign.bannerman",
}


@cache
def _all_rules() -> tuple[re.Pattern[str], list[Colour]]:
    each = rules(catalog().parser)
    colours = [colour for rule in each for colour in rule.colours]
    return re.compile("|".join(rule.pattern for rule in each), re.M), colours


def coloured_parts(text: str) -> Iterator[tuple[int, int, Colour]]:
    """Yield the start, the end and the colour of each part of a text that has a colour."""
    pattern, colours = _all_rules()
    for found in pattern.finditer(text):
        for group, colour in enumerate(colours[: found.lastindex or 0], 1):
            if found.start(group) >= 0:
                yield *found.span(group), colour


class BannermanLexer(Lexer):
    name = "Bannerman"
    aliases = ["bannerman", "war"]
    filenames = ["*.war"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        done = 0
        for start, end, colour in coloured_parts(text):
            yield from [(done, token.Text, text[done:start])] if start > done else ()
            yield start, TOKENS[colour], text[start:end]
            done = end
        yield done, token.Text, text[done:]


def textmate_grammar() -> dict[str, object]:
    patterns = [
        {
            "match": rule.pattern,
            "captures": {str(group): {"name": SCOPES[each]} for group, each in enumerate(rule.colours, 1)},
        }
        for rule in rules(catalog().parser)
    ]
    return {"name": "Bannerman", "scopeName": "source.bannerman", "fileTypes": ["war"], "patterns": patterns}

"""Parsing a script."""

import re

from bannerman import limits
from bannerman.language.diagnosis import diagnose
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.expressions import Node
from bannerman.language.parser import Reading
from bannerman.language.source import Source, Span
from bannerman.language.statement_builder import StatementBuilder
from bannerman.language.statements import Block, Valued

_MOST_ERRORS = 20


def parse_script(source: Source) -> Block:
    check_length(source)
    reading = Reading("script", source).read()
    if reading.stopped_at is not None or not reading.complete:
        raise diagnose(reading)
    statements: Block = StatementBuilder(source).build(reading.tree())
    return statements


def check_length(source: Source) -> None:
    if len(source.text) > limits.SCRIPT_CHARACTERS:
        message = f"this script is longer than the limit of {limits.SCRIPT_CHARACTERS:,} characters"
        raise ScriptError(message, Span(source, 0, 1), "run it in parts, with --campaign to remember them")


def parse_expression(text: str) -> Node:
    source = Source(f"print {text}", "<expression>")
    match parse_script(source):
        case (Valued(values=(expression,)),):
            return expression
    raise ScriptError("this is more than one expression", source.whole())


def parse_leniently(source: Source) -> tuple[Block, list[ScriptError]]:
    """The statements on the lines that parse, and an error for each line that does not."""
    errors: list[ScriptError] = []
    while len(errors) < _MOST_ERRORS:
        try:
            return parse_script(source), errors
        except ScriptError as error:
            if errors and errors[-1].line == error.line:
                break
            errors.append(error)
            if isinstance(error, Unfinished):
                break
            source = _without_line(source, error.line)
    return (), errors


def _without_line(source: Source, number: int) -> Source:
    """Blank a statement, but keep the blocks that it opens and closes, so that one error stays one."""
    lines = source.text.split("\n")
    first = last = number - source.first_line
    while first > 0 and lines[first - 1].rstrip().endswith(","):
        first -= 1
    while last + 1 < len(lines) and lines[last].rstrip().endswith(","):
        last += 1
    braces = re.sub(r'"[^"]*"|#.*|[^{}]', "", lines[last]).replace("{}", "")
    lines[first : last + 1] = [""] * (last - first) + [braces.replace("}", "};").replace("{", "if false {")]
    return Source("\n".join(lines), source.name, source.first_line, source.folder)

"""The text that an editor shows for the thing under the pointer."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bannerman.catalog import report
from bannerman.dice.notation import read_roll
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import signature
from bannerman.event import found_in
from bannerman.events.odds import FormulaOdds
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, Span
from bannerman.language.speech import split_flavor
from bannerman.refusal import Refusal
from bannerman.text.english import decimal

_MOST_LINES = 25


def about_declaration(statement: st.Statement) -> str:
    first_line = signature(statement) if isinstance(statement, st.Macro) else statement.span.text.partition("\n")[0]
    return f"{first_line}\n{library.comment_on(statement)}".strip()


def about_troops(view: Interpreter, name: str) -> str:
    span = Source(name, "").whole()
    return _answer(view, st.Order(span, "status", (st.Name(span, span.text),)))


def about_statement(view: Interpreter, statement: st.Statement, index: int) -> tuple[str, Span] | None:
    """Describe the formula, the figure or the verb at `index` in a statement's source, and give its span."""
    for span, formula in _formulas(view, statement):
        if span.touches(index) and (text := _about_formula(view, span, formula)):
            return text, span
    keys = [(item.key, item.span) for item in statement.changes] if isinstance(statement, st.HouseRule) else []
    if isinstance(statement, st.Valued) and statement.verb == "rule" and statement.word:
        keys = [(statement.word, statement.span.part(len("rule")).stripped())]
    for key, span in keys:
        if span.touches(index):
            return _answer(view, st.Valued(span, "rule", word=key)), span
    verb = view.catalog.verbs.get(statement.verb)
    if verb is None or not verb.words:
        return None
    length = len(" ".join(statement.span.text.split()[: len(verb.words.split())]))
    if index > statement.span.start + length:
        return None
    return f"{verb.usage}\n{verb.summary}.\nExample: {verb.example}", statement.span.part(0, length)


def _answer(view: Interpreter, question: st.Statement) -> str:
    """Run a question such as `status`, and return the first lines of its report, or nothing if it fails."""
    try:
        view.execute(question)
    except ScriptError:
        return ""
    lines = report(each for each in view.game.events or () if not each.stand_in).splitlines()
    more = [f"… and {len(lines) - _MOST_LINES:,} more lines"] if lines[_MOST_LINES:] else []
    return "\n".join([*lines[:_MOST_LINES], *more])


def _formulas(view: Interpreter, statement: st.Statement) -> Iterator[tuple[Span, ast.Node]]:
    """Yield the dice formulas in a statement with their spans, the widest first."""
    texts: list[Span] = []
    if isinstance(statement, st.RollTable) and statement.formula:
        texts = [statement.formula]
    elif isinstance(statement, st.Chat) and statement.verb == "roll":
        texts = [statement.body.part(0, len(split_flavor(statement.body.text)[0]))]
    elif isinstance(statement, st.Chat):
        texts = [statement.body.part(*found.span(1)) for found in re.finditer(r"\[\[(.+?)\]\]", statement.body.plain)]
    for span in texts:
        with suppress(ScriptError, Refusal):
            yield span, read_roll(span.text, view.dialect).root
    for part in st.parts(statement):
        for node in found_in(part, ast.Node) if isinstance(part, ast.Node | st.Item | st.Troops) else ():
            dice = list(found_in(node, ast.Embedded))
            yield from ((each.span, each) for each in [node] * bool(dice) + dice)


def _about_formula(view: Interpreter, span: Span, formula: ast.Node) -> str:
    if not (answer := _answer(view, st.Valued(span, "odds formula", (formula,)))):
        return ""
    if not isinstance(odds := next(reversed(view.game.events or ())), FormulaOdds):
        return answer
    sampled = f" (in {odds.samples:,} trials)" if odds.samples else ""
    if not odds.bars:
        return f"{span.text}\nHolds {odds.mean:.1%} of the time{sampled}"
    end = "up" if odds.tail else f"to {decimal(odds.most)}"
    return f"{span.text}\nMean {decimal(round(odds.mean, 2))}, from {decimal(odds.least)} {end}{sampled}"

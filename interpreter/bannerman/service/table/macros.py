"""The macros that a reader may call, and the Roll20 queries that their text would ask."""

from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from msgspec import Struct
from msgspec.structs import replace

from bannerman.evaluator.saved_code import all_macros, may_read, reachable, saved_macro
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.language.speech import Query
from bannerman.service.table.visit import Reply, Visit
from bannerman.text.characters import printable
from bannerman.text.names import fold


class Field(Struct):
    name: str
    is_required: bool
    default: str
    """As it is written, if the reader may read the macro."""


class MacroButton(Struct):
    name: str
    help: str
    fields: list[Field]


class Unanswered(Exception):
    """Nothing has been run, as a query needs its answer first."""

    def __init__(self, query: Query) -> None:
        self.prompt, self.default = query.prompt, query.default or ""
        # What a choice stands for may come from a macro that the visitor may not read.
        self.choices = list(query.choices)


def macros_for(reader: Visit) -> list[MacroButton]:
    view, buttons = reader.run.view_for(reader.speaker), []
    for macro in all_macros(view):
        saved = saved_macro(view, macro.name) if may_read(view, macro.name) else None
        fields = [
            Field(each.name, each.default is None, each.default.span.text if saved and each.default else "")
            for each in macro.parameters
        ]
        buttons.append(MacroButton(macro.name, saved.help if saved else "", fields))
    return buttons


def with_answers(visit: Visit, text: str, answers: dict[str, str], action: Callable[[Visit], Reply]) -> Reply:
    """Do an action that runs `text`, with these answers to its queries. Raises `Unanswered` if it needs another."""
    earlier = visit.run.options.preferences.answers
    given = {fold(prompt): printable(answer) for prompt, answer in answers.items()}
    visit.run.options.preferences.answers = earlier | given
    with suppress(ScriptError):
        _try_for_queries(visit, text)
    reply = visit.attempt(action)
    if given:
        visit.run.options.preferences.answers = earlier
    return reply


def _try_for_queries(visit: Visit, text: str) -> None:
    """It is tried with other dice. With the real ones, a query behind an `if` would show the coming roll."""
    statements = visit.parse(Source(text, "<your text>"))
    if any("?{" in each.span.text for each in reachable(visit.run.view_for(visit.speaker), statements)):
        visit.focus(visit.speaker)
        trial = visit.run.trial()
        trial.options.front_end = replace(trial.options.front_end, ask=_ask)
        for statement in statements:
            trial.execute(statement, visit.speaker)


def _ask(query: Query) -> NoReturn:
    raise Unanswered(query)

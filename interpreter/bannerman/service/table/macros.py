"""The macros that a reader may call, and the Roll20 queries that their text would ask."""

import re
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NoReturn

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.engine import names, rights
from bannerman.engine.state import GAME_MASTER
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import require_rights
from bannerman.evaluator.saved_code import (
    all_macros,
    called_by,
    event_body,
    find_macro,
    listed_values,
    may_read,
    reachable,
    saved_macro,
)
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.language.speech import Query
from bannerman.service.table import ordering
from bannerman.service.table.replies import Offer
from bannerman.service.table.visit import Reply, Visit
from bannerman.text.characters import printable
from bannerman.text.names import fold
from bannerman.values.value import as_written

_MOST_SUGGESTIONS = 200
_FOR_TROOPS = ("force", "army")


class Field(Struct):
    """One parameter of a macro, as a field of its form."""

    name: str
    is_required: bool
    default: str
    """Its default as it is written, if the reader may read the macro."""
    suggestions: list[str]


class MacroButton(Struct):
    name: str
    help: str
    fields: list[Field]


class Unanswered(Exception):
    """Raised when a Roll20 query needs an answer. Nothing has been run."""

    def __init__(self, query: Query) -> None:
        self.prompt, self.default = query.prompt, query.default or ""
        # What a choice stands for may come from a macro that the visitor may not read.
        self.choices = list(query.choices)


def macros_for(reader: Visit) -> list[MacroButton]:
    """Return the macros that the reader can call.

    Left out are those that need a right or troops that the reader lacks, and those that are part of the rules.
    """
    view, buttons = reader.run.view_for(reader.speaker), []
    rules = (each for each in view.whole.recurring.values() if each.is_a_rule or each.is_of_the_rulebook)
    in_rules = (statement for each in rules for statement in reachable(view, event_body(view.catalog, each)))
    called_by_rules = {name for statement in in_rules for name in called_by(statement)}
    # It may read every formation, so it waits until a macro needs the answer.
    has_troops = cache(partial(_has_troops, view))
    for macro in (each for each in all_macros(view) if fold(each.name) not in called_by_rules):
        saved, is_readable = saved_macro(view, macro.name), may_read(view, macro.name)
        if saved and _has_the_rights(view, macro, set()) and (not _needs_troops(view, macro) or has_troops()):
            fields = [
                Field(
                    each.name,
                    each.default is None,
                    each.default.span.text if is_readable and each.default else "",
                    _suggestions(view, macro, each),
                )
                for each in macro.parameters
            ]
            buttons.append(MacroButton(macro.name, saved.help if is_readable else "", fields))
    return buttons


def _has_the_rights(view: Interpreter, macro: st.Macro, seen: set[str]) -> bool:
    """Return whether the speaker's call may give each statement of a macro, and of the macros that it calls."""
    saved = saved_macro(view, macro.name)
    assert saved
    seen.add(fold(macro.name))
    if (speaker := rights.for_macro(view.speaker, saved)) is GAME_MASTER:
        return True
    with view.speaking(speaker):
        try:
            require_rights(view, macro.body)
        except ScriptError:
            return False
        called = (find_macro(view, name) for each in st.walk(macro.body) for name in called_by(each) - seen)
        return all(_has_the_rights(view, each, seen) for each in called if each)


def _has_troops(view: Interpreter) -> bool:
    if view.speaker is GAME_MASTER:
        return True
    commands = partial(rights.commands, view.game, view.speaker, view.whole.settings)
    return any(map(commands, names.all_formations(view.game)))


def _needs_troops(view: Interpreter, macro: st.Macro) -> bool:
    takes_troops = any(fold(each.name) in _FOR_TROOPS and not each.takes_any for each in macro.parameters)
    return takes_troops or any(view.catalog.verbs[each.verb].plan for each in reachable(view, macro.body))


def _suggestions(view: Interpreter, macro: st.Macro, parameter: st.Parameter) -> list[str]:
    """Suggest the reader's armies for `force` or `army`, and the values of `@march_places` for `place` of /march."""
    if (known := listed_values(view, macro, parameter)) is not None:
        return sorted(
            _as_suggested(each) if isinstance(each, str) else as_written(each)
            for each in islice(known.parts(), _MOST_SUGGESTIONS)
        )
    armies = names.all_armies(view.game) if fold(parameter.name) in _FOR_TROOPS else []
    own = (each for each in armies if rights.commands(view.game, view.speaker, view.whole.settings, each))
    return [_as_suggested(each.name) for each in (armies if parameter.takes_any else own)]


@lru_cache(maxsize=4096)
def _as_suggested(value: str) -> str:
    """Write text for a field. It has quotes only if it would otherwise be taken for a formula, as D6 would."""
    return value if _as_argument(value) == as_written(value) else as_written(value)


def call_with(call: str, fields: dict[str, str]) -> str:
    """Return the call of a macro with what was written in its form. An empty field is left out."""
    given = (f"{name} = {_as_argument(text.strip())}" for name, text in fields.items() if text.strip())
    return f"{call} {', '.join(given)}".strip()


def _as_argument(text: str) -> str:
    """Leave a number, a formula, a list or quoted text as it is, and put anything else in quotes."""
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        return text.replace(",", "")
    with suppress(ScriptError):
        # In brackets, what would be a comment or the end of the statement is an error.
        catalog().parser.parse_expression(f"({text})")
        kinds = set(map(type, st.nodes(catalog().parser.parse_expression(text))))
        # Words parse as names, even with a dash or an `or` between them.
        is_words = ast.Bare in kinds and kinds.isdisjoint({ast.Reference, ast.List, ast.Record})
        if not (is_words or re.match(r"0\d", text)):
            return text
    return as_written(text)


def accept_with_answers(visit: Visit, offer: Offer, answers: dict[str, str]) -> Reply:
    """Send an offer's text, with these answers to its queries. Raises `Unanswered` if it needs another."""
    earlier = visit.run.options.preferences.answers
    given = {fold(prompt): printable(answer) for prompt, answer in answers.items()}
    visit.run.options.preferences.answers = earlier | given
    with suppress(ScriptError):
        _try_for_queries(visit, offer.text)
    reply = visit.attempt(partial(ordering.accept, offer=offer))
    if given:
        visit.run.options.preferences.answers = earlier
    return reply


def _try_for_queries(visit: Visit, text: str) -> None:
    """Raise `Unanswered` if the text would ask a query.

    The text is tried with other dice. With the real ones, a query behind an `if` would show the coming roll.
    """
    statements = visit.parse(Source(text, "<your text>"))
    if any("?{" in each.span.text for each in reachable(visit.run.view_for(visit.speaker), statements)):
        visit.focus(visit.speaker)
        trial = visit.run.trial()
        trial.options.front_end = replace(trial.options.front_end, ask=_ask)
        for statement in statements:
            trial.execute(statement, visit.speaker)


def _ask(query: Query) -> NoReturn:
    raise Unanswered(query)

"""Completing the parts of values: locals, keys, chains of attributes, functions, and references in text."""

import re
from contextlib import suppress

from bannerman.completion import references
from bannerman.completion.candidates import Candidates
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros, usage_of
from bannerman.language import expressions as ast
from bannerman.language.functions import FUNCTIONS
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.values.value import RecordValue, Value, described

_MOST_KEYS = 200
_LAST_CHARACTERS = 20_000
_IN_BRACES = re.compile(r'@\{([^{}\n\[\]|"]*)$')
_IN_BRACKETS = re.compile(r'(?:@|\b(?:let|local)[ \t]+)(\w+(?:\.\w+)*)\[("[^"\n]*|)$', re.I)
_AFTER_A_DOT = re.compile(r"(?:@|\b(?:let|local)[ \t]+)(\w+(?:\.\w+)*)\.(\w*)$", re.I)
_DECLARES_A_LOCAL = re.compile(r"\b(?:local[ \t]+(\w+)|for[ \t]+@?(\w+)[ \t]+in\b|macro[ \t]+[\w-]+\(([^()]*)\))", re.I)
_PARAMETER = re.compile(r"(?:^|,|\s(?:to|from|with|at|into|against)\s)\s*(?:any\s+)?@?(\w+)", re.I)


def at_the_end(context: Interpreter, text: str) -> tuple[str, Candidates] | None:
    """Return what has been typed of a piece that the grammar cannot see into, and what the piece could be."""
    line = text[-200:]
    if found := _IN_BRACES.search(line):
        options = [*_parts(context, *found[1].rpartition(".")[:2]), *references.references(context, f"@{found[1]}")]
        return found[1], ((option.removeprefix("@"), meaning) for option, meaning in options)
    if (found := _IN_BRACKETS.search(line)) and isinstance(record := _value_of(context, found[1]), RecordValue):
        return found[2], ((f'"{key}"]', meaning) for key, meaning in _keys(record) if '"' not in key)
    if (found := _AFTER_A_DOT.search(line)) and (parts := list(_parts(context, found[1], "."))):
        return found[2], ((option.rpartition(".")[2], meaning) for option, meaning in parts)
    return None


def _parts(context: Interpreter, path: str, dot: str) -> Candidates:
    """Offer the keys of a record, or the attributes of the troops that a variable or an attribute names."""
    value = _value_of(context, path) if dot and not path.rpartition(".")[2].isdecimal() else None
    if isinstance(value, RecordValue):
        yield from ((f"{path}.{key}", meaning) for key, meaning in _keys(value) if re.fullmatch(r"\w+", key))
    elif isinstance(value, str) and ("." in path or context.scope.may_be_variable(path)):
        yield from references.attributes(context, value, f"{path}.")


def _value_of(context: Interpreter, path: str) -> Value | None:
    head, *parts = path.split(".")
    with suppress(Refusal):
        return context.scope.reference(ast.Reference(Source(path, "").whole(), head, tuple(parts)))
    return None


def _keys(record: RecordValue) -> Candidates:
    for (key, value), _ in zip(record.entries(), range(_MOST_KEYS), strict=False):
        yield key, described(value)


def locals_in(text: str) -> Candidates:
    """Offer the parameters, locals and loop variables of a statement that is not finished, and so cannot be parsed."""
    for found in _DECLARES_A_LOCAL.finditer(text[-_LAST_CHARACTERS:]):
        for name in _PARAMETER.findall(found[3]) if found[3] is not None else [found[1] or found[2]]:
            yield f"@{name}", "a local"


def functions(context: Interpreter) -> Candidates:
    yield from ((f"{macro.name}(", usage_of(context, macro)) for macro in all_macros(context))
    yield from ((f"{name}(", f"{each.usage}: {each.summary}") for name, each in FUNCTIONS.items())

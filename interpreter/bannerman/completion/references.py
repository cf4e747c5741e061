"""Completing references: variables, locals, keys, attributes, and the values that an attribute can have."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from bannerman.completion import candidates
from bannerman.completion.candidates import Candidates
from bannerman.engine import names, tracked
from bannerman.engine.attributes import AnyAttribute, attributes_under
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES, CommanderAttribute
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import GAME_REFERENCES, Scope
from bannerman.language import expressions as ast
from bannerman.language.source import Source
from bannerman.language.statements import EVENT_LOCALS, ROLES
from bannerman.refusal import Refusal
from bannerman.text.names import fold, typed
from bannerman.values.value import RecordValue, Value, as_written, described

_EVENT_HEAD = re.compile(r'\bevery[ \t]+(\w+)[ \t]+"[^"\n]*"[ \t]*\{', re.I)
_MOST_KEYS = 200
_LAST_CHARACTERS = 20_000
_IN_BRACES = re.compile(r'@\{([^{}\n\[\]|"]*)$')
_IN_BRACKETS = re.compile(r'(?:@|\b(?:let|local)[ \t]+)(\w+(?:\.\w+)*)\[("[^"\n]*|)$', re.I)
_AFTER_A_DOT = re.compile(r"(?:@|\b(?:let|local)[ \t]+)(\w+(?:\.\w+)*)\.(\w*)$", re.I)
_AFTER_STOP = re.compile(r'(?:^|[;{\n])[ \t]*stop[ \t]+("[^"\n]*|)$', re.I)
_DECLARES_A_LOCAL = re.compile(r"\b(?:local[ \t]+(\w+)|for[ \t]+@?(\w+)[ \t]+in\b|macro[ \t]+[\w-]+\(([^()]*)\))", re.I)
_PARAMETER = re.compile(r"(?:^|,|\s(?:to|from|with|at|into|against)\s)\s*(?:any\s+)?@?(\w+)", re.I)


def references(context: Interpreter, partial: str) -> Candidates:
    """Offer what may follow `@`, or `@NAME.`."""
    found = re.fullmatch(r'@("[^"]+"|[^."\s]+)(\.\d+)?\.[^.\s]*', partial)
    if not found:
        yield from ((f"@{name}", "a variable") for name in context.scope.variable_names())
        for head, known in GAME_REFERENCES.items():
            yield from ((f"@{head}.{name}", meaning) for name, meaning in known.items())
        yield "@last", "The last roll's total"
        for _, named in sorted(context.game.campaign.names.items()):
            written = f'"{named.name}"' if re.search(r'[\s"]', typed(named.name)) else named.name
            yield f"@{written}.", f"{named.kind}: then an attribute"
        return
    head, number = found[1], found[2] or ""
    yield from ((f"@{head}.{name}", meaning) for name, meaning in GAME_REFERENCES.get(fold(head), {}).items())
    yield from attributes(context, head.strip('"') + number, f"@{head}{number}.")
    thing = None if number else context.scope.thing_called(head.strip('"'))
    if isinstance(thing, Selection) and len(thing.units) > 1:
        for key, member in thing.formation.numbered.items():
            sub_unit = names.single_unit(context.game, context.game.units[member])
            yield f"@{head}.{key}.", candidates.describe(context.game, sub_unit)


def of_an_event(context: Interpreter, text: str, partial: str) -> Candidates:
    """Offer `@first` and the like inside an event's block. The block is not closed yet, so it cannot be parsed."""
    heads = list(_EVENT_HEAD.finditer(text)) if partial.startswith("@") else []
    if not heads or (block := text[heads[-1].end() :]).count("}") > block.count("{"):
        return
    for name, meaning in EVENT_LOCALS.get(heads[-1][1].lower(), {}).items():
        if name != "role" and partial.startswith(f"@{name}."):
            yield from ((f"@{name}.{key}", meaning) for key, meaning in _of_any(context, "units").items())
        else:
            yield f"@{name}", meaning


def _of_any(context: Interpreter, holders: tracked.Holders) -> dict[str, str]:
    """Return the attributes and tracked values that any army, or any sub unit, has."""
    known = {key: each.meaning for key, each in attributes_under(context.game.book).items()}
    return known | dict.fromkeys(tracked.names_for(context.draft, holders), f"Tracked for {holders}")


def attributes(context: Interpreter, name: str, prefix: str, *, settable: bool = False) -> Candidates:
    """Offer the attributes and tracked values of a name that the speaker may read, or else set."""
    thing = context.scope.thing_called(name)
    if not thing:
        return
    scope, is_commander = context.scope, isinstance(thing, Commander)
    own: Mapping[str, AnyAttribute | CommanderAttribute]
    own = COMMANDER_ATTRIBUTES if is_commander else attributes_under(context.game.book)
    for key in dict.fromkeys([*own, *tracked.names_for(scope.draft)]):
        with suppress(Refusal):
            holders = scope.tracked_for(thing, key)
            if not (settable and holders):
                Scope.read(scope, thing, key)
            if holders:
                yield prefix + key, f"Tracked for {holders}"
            elif own[key].write or not settable:
                yield prefix + key, own[key].meaning


def values_of(context: Interpreter, attribute: str, name: str) -> Candidates:
    """Offer the words that an attribute can be."""
    known = {key: each.options for key, each in context.game.book.attributes.items()} | {"winner": ("none", "draw")}
    known["@role"] = ROLES
    known["kind"] = tuple(context.scope.kinds())
    if isinstance(context.scope.thing_called(name.strip('"')), Commander):
        known = {key: each.options for key, each in COMMANDER_ATTRIBUTES.items()}
    return ((value, f"a value of {attribute}") for value in known.get(attribute.lower(), ()))


def at_the_end(context: Interpreter, text: str) -> tuple[str, Candidates] | None:
    """Return what has been typed of a piece that the grammar cannot see into, and what the piece could be."""
    line = text[-200:]
    if found := _IN_BRACES.search(line):
        options = [*_parts(context, *found[1].rpartition(".")[:2]), *references(context, f"@{found[1]}")]
        return found[1], ((option.removeprefix("@"), meaning) for option, meaning in options)
    if (found := _IN_BRACKETS.search(line)) and isinstance(record := _value_of(context, found[1]), RecordValue):
        return found[2], ((f'"{key}"]', meaning) for key, meaning in _keys(record) if '"' not in key)
    if (found := _AFTER_A_DOT.search(line)) and (parts := list(_parts(context, found[1], "."))):
        return found[2], ((option.rpartition(".")[2], meaning) for option, meaning in parts)
    if found and (loops := re.findall(rf"\bfor @?{found[1]} in (\w+)", text[-_LAST_CHARACTERS:], re.I)):
        is_armies = fold(loops[-1]) == "armies"
        if is_armies or context.scope.exists(loops[-1]):
            return found[2], iter(_of_any(context, "armies" if is_armies else "units").items())
    if found := _AFTER_STOP.search(line):
        events = (*context.draft.recurring.values(), *context.draft.delayed.values())
        return found[1], ((as_written(name), "an event") for name in sorted({each.name for each in events}))
    return None


def _parts(context: Interpreter, path: str, dot: str) -> Candidates:
    """Offer the keys of a record, or the attributes of the troops that a variable or an attribute names."""
    value = _value_of(context, path) if dot and not path.rpartition(".")[2].isdecimal() else None
    if isinstance(value, RecordValue):
        yield from ((f"{path}.{key}", meaning) for key, meaning in _keys(value) if re.fullmatch(r"\w+", key))
    elif isinstance(value, str) and ("." in path or context.scope.may_be_variable(path)):
        yield from attributes(context, value, f"{path}.")


def _value_of(context: Interpreter, path: str) -> Value | None:
    head, *parts = path.split(".")
    with suppress(Refusal):
        return context.scope.reference(ast.Reference(Source(path, "").whole(), head, tuple(parts)))
    return None


def _keys(record: RecordValue) -> Candidates:
    return ((key, described(value)) for key, value in islice(record.entries(), _MOST_KEYS))


def locals_in(text: str) -> Candidates:
    """Offer the parameters, locals and loop variables of a statement that is not finished, and so cannot be parsed."""
    for found in _DECLARES_A_LOCAL.finditer(text[-_LAST_CHARACTERS:]):
        for name in _PARAMETER.findall(found[3]) if found[3] is not None else [found[1] or found[2]]:
            yield f"@{name}", "a local"

"""Completing `@name.attribute`, and the values that an attribute can have."""

import re
from collections.abc import Mapping
from contextlib import suppress

from bannerman.completion import candidates
from bannerman.completion.candidates import Candidates
from bannerman.engine import names, tracked
from bannerman.engine.attributes import AnyAttribute, attributes_under
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES, CommanderAttribute
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import GAME_REFERENCES, Scope
from bannerman.language.statements import EVENT_LOCALS, ROLES
from bannerman.refusal import Refusal
from bannerman.text.names import fold, typed

_EVENT_HEAD = re.compile(r'\bevery[ \t]+(\w+)[ \t]+"[^"\n]*"[ \t]*\{', re.I)


def references(context: Interpreter, partial: str) -> Candidates:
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
    if (
        not number
        and isinstance(thing := context.scope.thing_called(head.strip('"')), Selection)
        and len(thing.units) > 1
    ):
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
            known = {key: each.meaning for key, each in attributes_under(context.game.book).items()}
            known |= dict.fromkeys(tracked.names_for(context.draft, "units"), "Tracked for units")
            yield from ((f"@{name}.{key}", meaning) for key, meaning in known.items())
        else:
            yield f"@{name}", meaning


def attributes(context: Interpreter, name: str, prefix: str, *, settable: bool = False) -> Candidates:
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
    known = {key: each.options for key, each in context.game.book.attributes.items()} | {"winner": ("none", "draw")}
    known["@role"] = ROLES
    known["kind"] = tuple(context.scope.kinds())
    if isinstance(context.scope.thing_called(name.strip('"')), Commander):
        known = {key: each.options for key, each in COMMANDER_ATTRIBUTES.items()}
    return ((value, f"a value of {attribute}") for value in known.get(attribute.lower(), ()))

"""Completing `@name.attribute`, and the values that an attribute can have."""

import re
from contextlib import suppress

from bannerman.completion import candidates
from bannerman.completion.candidates import Candidates
from bannerman.engine import names
from bannerman.engine.attributes import COMMANDER_ATTRIBUTES, COMMANDER_STATUSES, FLAGS
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import GAME_REFERENCES
from bannerman.refusal import Refusal
from bannerman.text.names import fold, typed


def references(context: Interpreter, partial: str) -> Candidates:
    found = re.fullmatch(r'@("[^"]+"|[^."\s]+)(\.\d+)?\.[^.\s]*', partial)
    if not found:
        yield from ((f"@{name}", "a variable") for name in (*context.scope.locals, *context.scope.variable_names()))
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


def attributes(context: Interpreter, name: str, prefix: str, *, settable: bool = False) -> Candidates:
    thing = context.scope.thing_called(name)
    if isinstance(thing, Commander):
        for key, meaning in COMMANDER_ATTRIBUTES.items():
            if not (settable and key == "captor"):
                yield prefix + key, f"the commander's {meaning}"
    elif thing:
        for key in (*context.game.book.attributes, *context.scope.tracked_names()):
            attribute = context.scope.attribute(key)
            with suppress(Refusal):
                attribute.read(context.game, thing)
                if attribute.write or not settable:
                    yield prefix + key, attribute.meaning


def values_of(context: Interpreter, attribute: str, name: str) -> Candidates:
    known = {key: each.options for key, each in context.game.book.attributes.items()} | {"winner": ("none", "draw")}
    if isinstance(context.scope.thing_called(name.strip('"')), Commander):
        known = {"status": COMMANDER_STATUSES, "military": FLAGS}
    return ((value, f"a value of {attribute}") for value in known.get(attribute.lower(), ()))

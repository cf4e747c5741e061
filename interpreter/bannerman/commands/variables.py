"""`let` and `local`, which set variables."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import structs

from bannerman.dice.compiler import ITEMS_COPIED_IN_A_TICK, expression, ticks_to_calculate
from bannerman.engine import names, rights
from bannerman.engine.changes import Change
from bannerman.engine.state import Variable
from bannerman.engine.values import Slot
from bannerman.engine.verbs import Trait, Who, compiled
from bannerman.evaluator.blocks import Step
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import Scope
from bannerman.event import found_in
from bannerman.events.table import Defined
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.text.english import with_article
from bannerman.text.names import fold, typed
from bannerman.values.items import changed_at
from bannerman.values.operators import calculate
from bannerman.values.value import Container, Value, as_number, frozen, show, size_of

_Update: TypeAlias = Callable[[Scope, Value, Sequence[Value], Value], Value]
"""From a variable's old value, the keys and the operand, it makes the new value. It may change the old one in place."""

_SMALL = 2**63
_TICKS_TO_CHANGE_AN_ITEM = 12
_CHARACTERS_IN_A_STORED_ITEM = 8


@compiled("let NAME = VALUE", "let levy = 2d6 * 100", Trait.SECRET | Trait.DEFINES, who=Who.AUTHOR)
def let(statement: st.Assignment, catalog: Catalog) -> Step:
    """Store a value, to read later as @NAME; += and -= change it, and ?= sets it only if it is new."""
    plain = _assignment(statement)
    if statement.only_if_unset:
        return lambda context: None if _is_set(context, statement.word) else plain(context)
    match statement:
        case st.Assignment(
            values=(ast.Chain(first=ast.Reference(head=head, path=()), rest=(("+", ast.List() as more),)),),
            keys=(),
            operator="=",
        ) if fold(head) == statement.word:
            # `let a = @a + [x]` need not copy the list, unless a call in x could change it.
            in_place = _assignment(structs.replace(statement, values=(more,), operator="+="))
            if not any(found_in(more, ast.Call)):
                return in_place
            return lambda context: (in_place if statement.word in context.scope.locals else plain)(context)
    return plain


@compiled("local NAME = VALUE", "macro double(n) { local twice = @n * 2; return @twice }")
def local(statement: st.Assignment, catalog: Catalog) -> Step:
    """Store a value that lasts only until this macro or event ends."""
    return _assignment(statement)


def _is_set(context: Interpreter, name: str) -> bool:
    """Return whether the speaker has such a variable of their own. One that a guest set is not the game master's."""
    known = context.scope.draft.variables.get(rights.own_key(context.speaker, name))
    return name in context.scope.locals or (known is not None and known.by_guest == (context.speaker.role == "guest"))


def _assignment(statement: st.Assignment) -> Step:
    """Compile an assignment. A variable that has passed its checks once is then written directly."""
    name, is_local = statement.word, statement.verb == "local"
    get_operand, get_keys = expression(statement.values[0], name), [expression(key) for key in statement.keys]
    update = _update(statement)

    def assign(context: Interpreter) -> None:
        scope, roller = context.scope, context.roller
        try:
            if name == "player":
                _require_player_unused(context)
            keys = [key(roller) for key in get_keys] if get_keys else ()
            value = get_operand(roller)
            if (old := scope.locals.get(name)) is not None or is_local:
                if update and old is None:
                    raise Mistake(f'there is no local "{name}" to change', f"set it first, like local {name} = 0")
                scope.locals[name] = update(scope, old, keys, value) if update and old is not None else value
            elif slot := scope.writable.get(name):
                slot.value = value = update(scope, slot.value, keys, value) if update else value
                if type(value) is not int:
                    _pay_for_storing(context, name, value)
            else:
                value = update(scope, _old_value(context, statement, keys), keys, value) if update else value
                _store(context, name, value)
        except Refusal as refusal:
            raise ScriptError.of(refusal, statement.span) from None

    return assign


def _require_player_unused(context: Interpreter) -> None:
    if context.caller.role != "game master" or context.whole.settings.has_players:
        raise Mistake("@player is the caller's name, and cannot be set", "choose another name")


def _update(statement: st.Assignment) -> _Update | None:
    """Return the function that makes a variable's new value, or None if the operand simply replaces it."""
    symbol, is_percent = statement.operator[0], statement.is_percent

    def combine(scope: Scope, old: Value, keys: Sequence[Value], operand: Value) -> Value:
        if type(old) is int is type(operand) and not is_percent:
            new = old + operand if symbol == "+" else old - operand
            if -_SMALL < new < _SMALL:
                return new
        scope.spend(ticks_to_calculate(symbol, old, operand))
        if not is_percent and (isinstance(old, Container) or (isinstance(old, str) and symbol == "+")):
            return calculate(symbol, old, operand)
        return Change(as_number(operand) * (1 if symbol == "+" else -1), is_percent).applied_to(as_number(old))

    def change_item(scope: Scope, old: Value, keys: Sequence[Value], operand: Value) -> Value:
        if isinstance(old, str) and scope.exists(old):
            raise _belongs_to_set(old, keys)
        copied = size_of(operand) + (old.size if isinstance(old, Container) and old.is_frozen else 0)
        scope.spend(_TICKS_TO_CHANGE_AN_ITEM * len(keys) + copied // ITEMS_COPIED_IN_A_TICK)
        return changed_at(old, keys, operand, None if symbol == "=" else lambda item, by: combine(scope, item, (), by))

    return change_item if statement.keys else None if symbol == "=" else combine


def _belongs_to_set(name: str, keys: Sequence[Value]) -> Mistake:
    attribute = ".".join(map(show, keys))
    return Mistake(f"{name} is not a list or a record", f"to change troops, write set {typed(name)}.{attribute} = …")


def _old_value(context: Interpreter, statement: st.Assignment, keys: Sequence[Value]) -> Value:
    """Return a variable's value before a change. It is frozen, as it may be shared, or be needed for a rollback."""
    scope, name = context.scope, statement.word
    if keys and scope.variable(name) is None:
        if named := names.find(scope.game, name):
            raise _belongs_to_set(named.name, keys)
        hint = f"make it first: let {name} = [:] for a record, or let {name} = [] for a list"
        raise UnknownName(name, f'nothing is called "@{name}"', hint)
    old = frozen(scope.reference(ast.Reference(statement.span, name, ())))
    context.meter.stored.setdefault(name, size_of(old))
    return old


def _store(context: Interpreter, name: str, value: Value) -> None:
    """Check that the speaker may set a variable, and store it in the campaign."""
    scope, speaker, variables = context.scope, context.speaker, context.whole.variables
    key, by_guest = rights.own_key(speaker, name), speaker.role == "guest"
    known = variables.get(key)
    if speaker.role != "game master":
        if named := names.find(scope.game, name):
            problem = f'"{named.name}" is already the name of {with_article(named.kind)}'
            raise Mistake(problem, "choose another for the variable")
        rights.require_may_define(speaker, name, taken=known is not None and not known.by_guest)
    _pay_for_storing(context, name, value)
    slot = Slot(value)
    is_shared = known.allowed if known else context.trigger.is_the_rulebook
    if scope.must_conceal:
        scope.note_concealed(key, known)
    variables[key] = Variable(slot, scope.must_conceal, by_guest, is_shared)
    context.forget_views()
    scope.readable.pop(name, None)
    scope.readable.pop(f"{name}.", None)
    if not context.mid_round:
        # In a round each change is noted, so that `undo round` can take it back.
        scope.writable[name] = slot
    if by_guest and not (known and context.calls.depth):
        context.report(Defined(f"@{name}"))


def _pay_for_storing(context: Interpreter, name: str, value: Value) -> None:
    """Count a variable's growth against the limit on output, as it makes the campaign larger."""
    if (growth := size_of(value) - context.meter.stored.get(name, 1)) > 0:
        context.meter.stored[name] = size_of(value)
        context.account.spend_characters(growth * _CHARACTERS_IN_A_STORED_ITEM)


VERBS = [let, local]

"""`track`, and `set` for a tracked value."""

from collections.abc import Sequence
from functools import partial

from bannerman.engine import names, tracked
from bannerman.engine.attributes import at_liberty, attributes_under
from bannerman.engine.changes import Change
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES
from bannerman.engine.game import Force, Selection
from bannerman.engine.state import Commander
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.scope import LISTS
from bannerman.event import Audience, Notice
from bannerman.events.players import Advisory
from bannerman.events.referee import Affected
from bannerman.events.table import Overridden
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.refusal import Mistake
from bannerman.text.english import counted
from bannerman.text.names import fold
from bannerman.values.items import changed_at, item_or
from bannerman.values.operators import calculate
from bannerman.values.value import Container, ListValue, RecordValue, Value, as_number, as_option, frozen, show, size_of

_LONGEST_SHOWN = 300
_ITEMS_IN_A_STEP = 4


def in_brief(value: Value) -> str:
    """Return a value as a report shows it. `print` shows all of a long one."""
    if isinstance(value, ListValue | RecordValue) and value.size > _LONGEST_SHOWN:
        kind, part = ("list", "item") if isinstance(value, ListValue) else ("record", "key")
        return f"a {kind} of {counted(len(value.items), part)}"
    text = show(value) or '""'
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"


@command("track NAME = VALUE", "track gold = 100", Trait.DEFINES)
def track(context: Interpreter, statement: st.Track) -> None:
    """Keep your own value, such as gold, for every army; it can also be kept for commanders or for units.

    With no value it means `?= 0`, which leaves alone a name that is tracked already.
    """
    name, whole = statement.word, context.whole
    holders = as_option(statement.holders, tracked.HOLDERS, "what a value is tracked for")
    only_if_unset = statement.only_if_unset or not statement.values
    if tracked.start_of(whole, holders, name):
        if only_if_unset:
            return
    elif name in COMMANDER_ATTRIBUTES or name in attributes_under(whole.book):
        raise Mistake(f'"{name}" is already an attribute', "choose another name")
    start = _evaluate(context, statement.values[0], may_be_a_word=True) if statement.values else 0
    tracked.define(whole, holders, name, start)
    text = f"Every {tracked.EACH[holders]} has {name}, which is {in_brief(start)} until it is set."
    # With `?=` it is a script's own bookkeeping, which the players need not hear of.
    context.report(Advisory(text) if only_if_unset else Notice(text, audience=context.scope.secrets_read))


def _evaluate(context: Interpreter, node: ast.Node, *, may_be_a_word: bool) -> Value:
    """Evaluate a value. Bare words may be text, unless they name something or look like a reference without its @."""
    if may_be_a_word and isinstance(node, ast.Bare):
        words, scope = node.words, context.scope
        if not ("." in words or scope.exists(words) or fold(words) in LISTS or scope.variable(words) is not None):
            return words
    return frozen(context.evaluate(node))


def set_tracked(
    context: Interpreter, statement: st.Set, thing: Force | Commander, holders: tracked.Holders, keys: Sequence[Value]
) -> None:
    """Carry out `set` for a tracked value.

    One that is tracked for units is set for each sub unit, and reported once if all change alike.
    """
    name, whole = statement.attribute, context.whole
    changed: list[tracked.Holder]
    if isinstance(thing, Selection) and holders == "units":
        changed = list(at_liberty(thing))
    else:
        changed = [tracked.holder_in(thing, holders, name)]
    if not changed:
        raise Mistake(f"{name} is tracked for sub units, and {thing.name} has no sub units")
    is_text = isinstance(tracked.value_to_change(whole, changed[0], name), str)
    value = _evaluate(context, statement.value, may_be_a_word=is_text)
    is_read, changes = context.whole_game.events is not None, []
    combine = None if statement.operator == "=" else partial(_changed, statement)
    for holder in changed:
        old = tracked.value_to_change(whole, holder, name)
        before = _item_in_brief(old, keys) if is_read else ""
        context.meter.work += 1 + (_items_copied(statement, old, value) + size_of(old) * bool(keys)) // _ITEMS_IN_A_STEP
        context.require_work(context.work_done())
        with pointing_at(statement.value.span):
            new = changed_at(old, keys, value, combine) if keys else _changed(statement, old, value)
        tracked.write(whole, holder, name, new)
        changes += [(before, _item_in_brief(new, keys))] if is_read else []
    reason, by_script = context.text(statement.reason), context.calls.macros > 0 or context.trigger.is_recurring
    subjects = [thing.name] if len(set(changes)) == 1 else [each.name for each in changed]
    for subject, change in zip(subjects, changes, strict=False):
        _report(context, thing, Overridden(subject, ".".join([name, *map(show, keys)]), *change, reason, by_script))


def _item_in_brief(value: Value, keys: Sequence[Value]) -> str:
    for key in keys:
        value = item_or(value, key, "none") if isinstance(value, Container) else value
    return in_brief(value)


def _items_copied(statement: st.Set, old: Value, value: Value) -> int:
    """Return how many items a change copies, which counts as work."""
    grows_in_place = statement.operator == "+=" and isinstance(old, Container) and not old.is_frozen
    return size_of(value) + (0 if statement.operator == "=" or grows_in_place else size_of(old))


def set_by_roster(
    context: Interpreter, thing: Force | Commander, holders: tracked.Holders, name: str, value: Value
) -> None:
    """Set one holder's value from a roster's cell, and report it if it has changed."""
    holder = tracked.holder_in(thing, holders, name)
    old = tracked.value_of(context.whole, holder, name)
    tracked.write(context.whole, holder, name, frozen(value))
    if old != value:
        _report(context, thing, Overridden(thing.name, name, in_brief(old), in_brief(value), "the roster"))


def _changed(statement: st.Set, old: Value, value: Value) -> Value:
    """Return a value after the statement's `=`, `+=` or `-=`."""
    if statement.operator == "=":
        return value
    if isinstance(old, bool) or (isinstance(old, str) and statement.operator == "-="):
        problem = f"{statement.attribute} is not a number, so it cannot be changed with {statement.operator}"
        raise Mistake(problem, "write =")
    if isinstance(old, Container | str) and not statement.is_percent:
        return calculate(statement.operator[0], old, value)
    amount = as_number(value) if statement.operator == "+=" else -as_number(value)
    return Change(amount, statement.is_percent).applied_to(as_number(old))


def _report(context: Interpreter, thing: Force | Commander, event: Overridden) -> None:
    """Report a tracked value's change to its holder's players alone, unless a rulebook changed a shared one."""
    if isinstance(thing, Commander):
        owner, armies = thing.id, {each.army for each in names.led_by(context.whole.campaign, thing.id)}
    else:
        owner, armies = thing.formation.army, {thing.formation.army}
    audience = Audience(armies=tuple(sorted(armies)), once_there_are_players=True)
    if not context.trigger.is_the_rulebook:
        context.game.at(0).report(event, owner)
        event.audience = audience
        return
    if event.before == event.after:
        return
    effect = Affected(event.name, event.attribute, event.before, event.after, event.reason)
    context.game.at(context.mid_round).report(effect, owner)
    if not (context.mid_round and tracked.is_shared(context.whole, event.attribute.partition(".")[0])):
        effect.audience = audience


VERBS = [track]

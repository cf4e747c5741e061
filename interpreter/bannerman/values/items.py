"""Finding and changing the items of a list or a record."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TypeVar

from bannerman.refusal import Mistake
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest
from bannerman.values.value import (
    Container,
    ListValue,
    RecordValue,
    Value,
    as_record,
    as_whole,
    depth_of,
    described,
    frozen,
    identity,
    require_room,
    show,
    size_of,
)

ContainerT = TypeVar("ContainerT", ListValue, RecordValue)

_MOST_KEYS_LISTED = 12
_LENGTHS = ("length", "len", "size", "count")


def as_key(value: Value) -> str:
    """Return a record's key. A number stands for its digits."""
    if isinstance(value, Container):
        raise Mistake(f"{described(value)}, and a key must be text", "join() makes one text of a list")
    return show(value)


def _place_in(items: list[Value], key: Value) -> int:
    """Return the Python index for an item's number, which counts from 1, or from -1 at the end."""
    if isinstance(key, str):
        if not key.isdecimal():
            hint = "write len(…) for the number of its items" if key in _LENGTHS else "its items have numbers, like [1]"
            raise Mistake(f'a list has nothing called "{key[:40]}"', hint)
        key = int(key[:20])
    number = key if type(key) is int else as_whole(key, "the number of an item")
    if number == 0:
        raise Mistake("there is no item 0, as items count from 1", "the first is [1], and the last is [-1]")
    if abs(number) > len(items):
        hint = f"they count from 1 to {len(items):,}; " * bool(items) + "+= [ITEM] adds one"
        raise Mistake(f"there is no item {number:,}: the list has {counted(len(items), 'item')}", hint)
    return number - 1 if number > 0 else number


def item_of(holder: Value, key: Value) -> Value:
    """Return an item of a list or a record. The caller must freeze it if it is to be kept."""
    if isinstance(holder, ListValue):
        return holder.items[_place_in(holder.items, key)]
    if not isinstance(holder, RecordValue):
        raise Mistake(f"{described(holder)}, and has no items", "only a list or a record has")
    name = as_key(key)
    if (found := holder.items.get(fold(name))) is None:
        keys = list(holder.keys.values())
        has = f"its keys are {listed(keys, most=_MOST_KEYS_LISTED)}" if keys else "it is empty"
        hint = "write len(…) for their number" if name in _LENGTHS else "get(RECORD, KEY, DEFAULT) allows for that"
        raise Mistake(f'the record has no key "{name[:40]}": {has}', suggest(name, keys[:1000], hint))
    return found


def item_or(holder: Value, key: Value, default: Value) -> Value:
    """Return an item of a list or a record, or the default if there is none."""
    if isinstance(holder, RecordValue):
        return holder.items.get(fold(as_key(key)), default)
    if isinstance(holder, ListValue) and type(key) is int and abs(key) > len(holder.items):
        return default
    return item_of(holder, key)


def contains(holder: Value, wanted: Value) -> bool:
    if isinstance(holder, RecordValue):
        return fold(as_key(wanted)) in holder.items
    if not isinstance(holder, ListValue):
        hint = "after in, write a list, a record, (1, 4) or 1..3; an army's sub units are @ARMY.units"
        raise Mistake(f"{described(holder)}, and has no items to look among", hint)
    if isinstance(wanted, (str, Container)):
        return identity(wanted) in map(identity, holder.items)
    return wanted in holder.items


def thawed(holder: ContainerT) -> ContainerT:
    """Return a container that may be changed in place: this one if it is not frozen, and otherwise a copy."""
    if not holder.is_frozen:
        return holder
    own = copy(holder)
    own.items, own.is_frozen = holder.items.copy(), False
    if isinstance(own, RecordValue):
        own.keys = own.keys.copy()
    return own


def extended(holder: ListValue, more: ListValue) -> ListValue:
    size, depth = holder.size + more.size - 1, max(holder.depth, more.depth)
    require_room(size, depth)
    own = thawed(holder)
    own.items += more.items
    own.size, own.depth = size, depth
    return own


def changed_at(
    root: Value, keys: Sequence[Value], operand: Value, combine: Callable[[Value, Value], Value] | None = None
) -> Value:
    """Return a container with the item at the end of a path of keys replaced, or else combined with the operand.

    A record's key is added if it is only replaced. Nothing is changed unless all of it can be.
    """
    holders = [root]
    for key in keys[:-1]:
        holders.append(item_of(holders[-1], key))
    if combine is None and isinstance(holders[-1], RecordValue) and not contains(holders[-1], keys[-1]):
        old, old_size = operand, 1 - size_of(as_key(keys[-1]))
    else:
        old_size = size_of(old := item_of(holders[-1], keys[-1]))
    if combine and isinstance(old, Container):
        require_room(size_of(root) + size_of(operand), len(keys) + depth_of(operand))
    new = combine(old, operand) if combine else operand
    growth = size_of(new) - old_size
    require_room(size_of(root) + growth, len(keys) + depth_of(new))
    for holder, key in zip(reversed(holders), reversed(keys), strict=True):
        new = _with_item(holder, key, new, growth)
    return new


def _with_item(holder: Value, key: Value, item: Value, growth: int) -> Value:
    """Return a container with one item replaced, and its size changed by `growth`."""
    own: ListValue | RecordValue
    if isinstance(holder, ListValue):
        own = thawed(holder)
        own.items[_place_in(own.items, key)] = item
    else:
        own = thawed(as_record(holder))
        own.keys.setdefault(folded := fold(name := as_key(key)), name)
        own.items[folded] = item
    own.size, own.depth = own.size + growth, max(own.depth, depth_of(item) + 1)
    return own


def without(holder: ListValue | RecordValue, unwanted: list[Value]) -> Value:
    if isinstance(holder, RecordValue):
        keys = {fold(as_key(each)) for each in unwanted}
        return RecordValue((key, frozen(item)) for key, item in holder.entries() if fold(key) not in keys)
    gone = set(map(identity, unwanted))
    return ListValue(frozen(item) for item in holder.items if identity(item) not in gone)

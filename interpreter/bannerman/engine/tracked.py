"""Tracked values: those that the game master gives to every army, sub unit or commander.

The table has a row for what each starts at, under `NAME` for armies and `HOLDERS:NAME` for the rest, and a row under
`ID:NAME` for each holder whose own has been set.
"""

from collections.abc import Iterator
from typing import Literal, TypeAlias, get_args

from bannerman.engine import names
from bannerman.engine.attributes import only_unit
from bannerman.engine.draft import Draft
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Commander, Formation, Unit, Variable
from bannerman.engine.values import Slot
from bannerman.refusal import Mistake
from bannerman.values.value import Value, frozen

Holder: TypeAlias = Formation | Unit | Commander
Holders: TypeAlias = Literal["armies", "units", "commanders"]
HOLDERS: tuple[Holders, ...] = get_args(Holders)
EACH: dict[Holders, str] = {"armies": "army", "units": "sub unit and dragon", "commanders": "commander"}


def _key(holders: Holders, name: str) -> str:
    return name if holders == "armies" else f"{holders}:{name}"


def holders_like(holder: Holder) -> Holders:
    return "units" if isinstance(holder, Unit) else "commanders" if isinstance(holder, Commander) else "armies"


def start_of(draft: Draft, holders: Holders, name: str) -> Variable | None:
    """Return what the value starts at, and whether it is shared; or None if it is not tracked for these."""
    return None if ":" in name else draft.tracked.get(_key(holders, name))


def define(draft: Draft, holders: Holders, name: str, value: Value) -> None:
    earlier = start_of(draft, holders, name)
    draft.tracked[_key(holders, name)] = Variable(Slot(frozen(value)), allowed=bool(earlier and earlier.allowed))


def is_shared(draft: Draft, name: str) -> bool:
    """Whether everybody may read a tracked value, whoever it is tracked for."""
    return all(start.allowed for holders in HOLDERS if (start := start_of(draft, holders, name)))


def share(draft: Draft, name: str) -> None:
    for holders in HOLDERS:
        if start := start_of(draft, holders, name):
            start.allowed = True


def names_for(draft: Draft, *holders: Holders) -> list[str]:
    """List the names that are tracked for some holders, or for any."""
    keys = (key.rpartition(":") for key in draft.tracked)
    return sorted({name for prefix, _, name in keys if (prefix or "armies") in (holders or HOLDERS)})


def holders_for(draft: Draft, thing: Force | Commander, name: str) -> Holders | None:
    """Say whose value `@THING.NAME` means, if it is a tracked one."""
    if isinstance(thing, Commander):
        return "commanders" if start_of(draft, "commanders", name) else None
    if thing.is_army and start_of(draft, "armies", name):
        return "armies"
    return "units" if start_of(draft, "units", name) else None


def holder_in(thing: Force | Commander, holders: Holders, name: str) -> Holder:
    if isinstance(thing, Commander):
        return thing
    return thing.formation if holders == "armies" else only_unit(thing, name)


def refuse_if_for_others(draft: Draft, game: Game, thing: Force | Commander, name: str) -> None:
    """Explain a name that is tracked, but not for things like this one."""
    for holders in HOLDERS:
        if start_of(draft, holders, name):
            if holders == "armies" and not isinstance(thing, Commander):
                names.as_army(game, thing)
            wanted = "commanders" if isinstance(thing, Commander) else "armies" if thing.is_army else "units"
            problem = f"{name} is tracked for {holders}, so {thing.name} has none"
            raise Mistake(problem, f"track {name} = VALUE for {wanted} gives it to them too")


def is_known(draft: Draft, holder: Holder, name: str) -> bool:
    start = start_of(draft, holders_like(holder), name)
    return start is not None and (start.allowed or draft.knows_values_of(holder))


def value_of(draft: Draft, holder: Holder, name: str) -> Value:
    return frozen(value_to_change(draft, holder, name))


def value_to_change(draft: Draft, holder: Holder, name: str) -> Value:
    """Return a tracked value without freezing it, so that adding to a list does not copy the list."""
    return (draft.tracked.get(f"{holder.id}:{name}") or draft.tracked[_key(holders_like(holder), name)]).slot.value


def known_values(draft: Draft, holder: Holder, among: list[str]) -> Iterator[tuple[str, Value]]:
    return ((name, value_of(draft, holder, name)) for name in among if is_known(draft, holder, name))


def write(draft: Draft, holder: Holder, name: str, value: Value) -> None:
    draft.tracked[f"{holder.id}:{name}"] = Variable(Slot(value))


def forget(draft: Draft, holders: set[int]) -> None:
    prefixes = set(map(str, holders))
    for key in [key for key in draft.tracked if key.partition(":")[0] in prefixes and ":" in key]:
        del draft.tracked[key]

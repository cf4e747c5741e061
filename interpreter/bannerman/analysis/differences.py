"""Putting the rows of a record, and the differences between two, into words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bannerman.dice.source import spell_dice
from bannerman.events.field import Troops
from bannerman.events.record import FieldShown, Row
from bannerman.text.english import counted, listed

_IDENTITY = ("id", "name", "names", "number", "battle")
_MEMBERSHIP = ("members", "numbered", "attached", "deployed", "committed")
_AS_USUAL = {"in_line": True, "round": 1, "overturn": "first", "flee": "always", "healing_carried": [0, 1]}
_USUAL_WORDS = ("fighting", "free", "army", "none")
_PHRASES = {
    "armies": "fielded by {}",
    "line": "in its line: {}",
    "roving": "outside its line: {}",
    "kind": "a {}",
    "army": "part of {}",
    "leader": "led by {}",
    "commander": "led by {}",
    "side": "on side {}",
    "status": "{}",
    "opponent": "paired with {}",
    "contingents": "made up of {}",
    "bonuses": "with {}",
    "starting_morale": "{} morale before the battle",
    "heartened_by": "{} morale added for a dragon on its side",
    "deployed_with": "deployed with {} men",
    "overturns": "overturns not yet used: {}",
    "families": "the specialists of {}",
    "orders": "orders in force: {}",
    "engaged_in": "last fought in round {}",
    "house_rules": "house rules: {}",
}
"""How a field is worded. Any other is shown by its own name, so that nothing is left out."""
_COUNTED = {"men": ("man", "men"), "mages": ("mage", "mages"), "scorpions": ("scorpion", "scorpions")}


def _fact(key: str, value: Any) -> str:
    if value is True:
        return _spaced(key)
    if key in _COUNTED and isinstance(value, int):
        return counted(value, *_COUNTED[key])
    if key == "overturns" and isinstance(value, dict):
        value = "; ".join(f"{army} has {_in_words(each)}" for army, each in value.items())
    elif key == "orders" and isinstance(value, dict):
        value = [" ".join([f"{unit}:", *filter(None, order.values())]) for unit, order in value.items()]
    return _PHRASES[key].format(_in_words(value)) if key in _PHRASES else f"{_spaced(key)} {_in_words(value)}"


def _in_words(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case {"reason": reason, "amount": amount, "dice": dice, "rounds": _}:
            return f"{spell_dice(tuple(dice), amount)} for {reason} ({_how_long(value)})"
        case {"count": count} if value.keys() <= set(Troops.__struct_fields__):
            forms = {"race": " {}", "kind": " {}", "level": " of level {}", "name": " called {}"}
            return f"{count:,}" + "".join(form.format(value[key]) for key, form in forms.items() if key in value)
        case dict() if value:
            facts = listed(_fact(key, each) for key, each in value.items() if not _is_empty(each)) or "nothing"
            # An army's overturns follow "has".
            return facts if "mages" in value else f"({facts})"
        case list() if value:
            return listed(map(_in_words, value))
    return str(value) if value or value == 0 else "none"


def _how_long(bonus: Row) -> str:
    rounds = bonus["rounds"]
    lasts = {"battle": "until its battle ends", "always": "always"}.get(rounds) or f"for {counted(rounds, 'round')}"
    if "engagements" not in bonus:
        return lasts
    return f"for {counted(bonus['engagements'], 'more engagement')}" + ("" if rounds == "always" else f", or {lasts}")


def _is_empty(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return not value


def _spaced(key: str) -> str:
    return key.replace("_", " ")


def described(field: FieldShown) -> list[list[str]]:
    """Return a line for the fight and for each thing in it, with all that is not empty or as usual."""
    return _lines(_by_name(field))


def _lines(rows: dict[tuple[str, str], Row]) -> list[list[str]]:
    """Word each row. A formation and its one sub unit of the same name share a line."""
    sides = (row for (kind, _), row in rows.items() if kind == "side")
    side_of = {name: number for number, row in enumerate(sides, 1) for name in row["deployed"]}
    facts: dict[str, dict[str, None]] = defaultdict(dict)
    for (kind, name), row in rows.items():
        stem = row.get("name", "").partition(".")[0]
        # Nobody in a contest has a side, and in a battle the lines of the sides have said it.
        side = side_of.get(name, 1) if ("fight", "The fight") in rows else 0
        usual = _AS_USUAL | {"army": stem, "formation": stem, "side": side}
        own = [
            _fact(key, each)
            for key, each in row.items()
            if not (key in _IDENTITY + _MEMBERSHIP or _is_empty(each) or usual.get(key) == each)
            and not (key in ("status", "kind", "fatigue") and each in _USUAL_WORDS)
        ]
        facts[name] |= dict.fromkeys(["a commander", *own] if own and kind == "commander" else own)
    return [[name, "; ".join(each)] for name, each in facts.items() if each]


def _by_name(field: FieldShown) -> dict[tuple[str, str], Row]:
    """Return each row of a field by its kind and its name."""
    rows: dict[tuple[str, str], Row] = {}
    if field.fight:
        # A dict of rules would pass over one that is taken out.
        rules = [f"{name} = {value or 'none'}" for name, value in field.house_rules.items()]
        fight = dict(field.fight)
        scene, sides = fight.pop("scene"), fight.pop("sides", [])
        rows["fight", "The fight"] = fight | scene | {"house_rules": rules}
        for number, side in enumerate(sides, 1):
            rows["side", f"Side {number}"] = side | {"line": list(side["line"]), "roving": list(side["roving"])}
    # A record counts the sides from 0.
    units = [row | {"side": row["side"] + 1} for row in field.units]
    for kind, table in (("formation", field.formations), ("commander", field.commanders), ("unit", units)):
        rows |= {(kind, row["id"]): row for row in table}
    return rows


def changes(before: FieldShown, after: FieldShown) -> list[str]:
    """Return a sentence for each thing that has come, gone or changed."""
    old, new = _by_name(before), _by_name(after)
    sentences = [f"{key[1]} is no longer in the fight" for key in old if key not in new]
    for key, row in new.items():
        if key in old and old[key] != row:
            sentences.append(f"{key[1]}: {'; '.join(differences(old[key], row))}")
    newcomers = {key: row for key, row in new.items() if key not in old}
    return sentences + [f"{name} joins: {facts}" for name, facts in _lines(newcomers)]


def differences(old: Any, new: Any, path: str = "", verbs: tuple[str, str] = ("was", "is")) -> Iterator[str]:
    """Yield a few words for each part in which two pieces of plain data differ."""
    if old == new:
        return
    if _are_sets_of_names(old, new) and set(old) != set(new):
        for verb, first, second in (("loses", old, set(new)), ("gains", new, set(old))):
            if names := [each for each in first if each not in second]:
                yield f"{path} {verb} {listed(names)}"
    elif isinstance(old, dict) and isinstance(new, dict) and old.get("type") == new.get("type"):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), f"{path} {_spaced(key)}".strip(), verbs)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and "bonuses" not in path:
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from differences(*pair, f"{path} {number}" if len(old) > 1 else path, verbs)
    else:
        yield f"{path} {verbs[0]} {_in_words(old)}, and {verbs[1]} {_in_words(new)}"


def _are_sets_of_names(*values: Any) -> bool:
    return all(isinstance(each, list) and all(isinstance(name, str) for name in each) for each in values)

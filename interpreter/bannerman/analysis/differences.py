"""Putting the rows of a record, and the differences between two, into words."""

from collections.abc import Iterator
from typing import Any

from bannerman.dice.source import spell_dice
from bannerman.events.record import FieldShown, Row
from bannerman.text.english import listed

_IDENTITY = ("id", "name", "names", "number", "battle")
_MEMBERSHIP = ("members", "numbered", "attached", "deployed", "committed")
_AS_USUAL = {"in_line": True, "round": 1, "overturn": "first", "flee": "always", "healing_carried": [0, 1]}
_USUAL_WORDS = ("fighting", "free", "army", "none")


def _in_words(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case {"reason": reason, "amount": amount, "dice": dice, "rounds": rounds}:
            lasts = f"engagements {value['engagements']}" if "engagements" in value else f"rounds {rounds}"
            return f"{spell_dice(tuple(dice), amount)} for {reason} ({lasts})"
        case dict() if value:
            parts = [f"{_spaced(key)} {_in_words(each)}" for key, each in value.items() if not _is_empty(each)]
            return f"({', '.join(parts) or 'nothing'})"
        case list() if value:
            return ", ".join(map(_in_words, value))
    return str(value) if value or value == 0 else "none"


def _is_empty(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return not value


def _spaced(key: str) -> str:
    return key.replace("_", " ")


def described(field: FieldShown) -> list[list[str]]:
    """Return a line for the fight and for each thing in it, with all that is not empty or as usual."""
    lines = []
    for name, row in _by_name(field).items():
        stem = row.get("name", "").partition(".")[0]
        usual = _AS_USUAL | {"army": stem, "formation": stem}
        facts = [
            f"{_spaced(key)} {_in_words(each)}"
            for key, each in row.items()
            if not (key in _IDENTITY + _MEMBERSHIP or _is_empty(each) or usual.get(key) == each)
            and not (key in ("status", "kind", "fatigue") and each in _USUAL_WORDS)
        ]
        lines += [[name[1], ", ".join(facts)]] if facts else []
    return lines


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
    for kind, table in (("formation", field.formations), ("commander", field.commanders), ("unit", field.units)):
        rows |= {(kind, row["id"]): row for row in table}
    return rows


def changes(before: FieldShown, after: FieldShown) -> list[str]:
    """Return a sentence for each thing that has come, gone or changed."""
    old, new = _by_name(before), _by_name(after)
    sentences = [f"{key[1]} is no longer in the fight" for key in old if key not in new]
    for key, row in new.items():
        if key in old and old[key] != row:
            sentences.append(f"{key[1]}: {'; '.join(differences(old[key], row))}")
    newcomers = [row for key, row in new.items() if key not in old]
    return sentences + [f"{name} joins: {facts}" for name, facts in described(FieldShown(newcomers))]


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

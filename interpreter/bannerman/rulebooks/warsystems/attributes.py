"""What `@X.pool` and the other attributes read, and what `set` writes."""

from msgspec import structs

from bannerman import limits
from bannerman.engine import field, roster
from bannerman.engine.attributes import as_within, at_liberty, change_men, mean, only_unit, read_men, status_attribute
from bannerman.engine.changes import Change
from bannerman.engine.rulebook import FOR_EACH, Attribute
from bannerman.engine.state import Formation, Scene
from bannerman.engine.troops import resized
from bannerman.events.field import FIGHTING, READY, Status
from bannerman.refusal import Refusal
from bannerman.rulebooks.warsystems import groups, muster
from bannerman.rulebooks.warsystems.figures import FATIGUES, Figures
from bannerman.rulebooks.warsystems.pool import CLASSES
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame
from bannerman.values.value import Choice, Value, as_option

OWN_STATUSES: tuple[Status, ...] = (FIGHTING, READY, "retreated", "surrendered", "routed", "destroyed")


def _write_men(game: WarGame, selection: Groups, value: Value) -> None:
    group: Group = only_unit(selection, "a count of men")
    men = as_within(value, "a count of men", 0, limits.MEN_IN_AN_ARMY)
    if not group.contingents:
        raise Refusal(f"{group.name} has nobody left to say what the new men would be", "raise a new unit instead")
    muster.require_few_companies(game.figures, men)
    roster.require_room(game, selection.formation, men - group.men, 0)
    group.set_contingents(resized(group.contingents, men))
    if not men:
        if group.status == FIGHTING:
            field.leave(game, group, READY)
        group.status = "destroyed"


def _after_status(game: WarGame, group: Group) -> None:
    if not group.men and group.status != "destroyed":
        raise Refusal(f"{group.name} has no men left, so it stays destroyed", "raise a new unit instead")


def _read_fatigue(game: WarGame, selection: Groups) -> str:
    fatigues = (group.fatigue for group in selection.units)
    return Choice.among(max(fatigues, key=FATIGUES.index, default="none"), FATIGUES)


def _write_fatigue(game: WarGame, selection: Groups, value: Value) -> None:
    for group in selection.units:
        group.fatigue, group.fatigue_spent = as_option(value, FATIGUES, "fatigue"), False


def _write_ground(game: WarGame, selection: Groups, value: Value) -> None:
    for group in selection.units:
        group.ground = as_within(value, "ground", -1_000_000, 1_000_000)


def _read_level(game: WarGame, selection: Groups) -> Value:
    contingents = [each for group in selection.units for each in group.contingents]
    return sum(each.level * each.count for each in contingents) // (sum(each.count for each in contingents) or 1)


def _write_level(game: WarGame, selection: Groups, value: Value) -> None:
    level = as_within(value, "a level", 1, 1000)
    for group in selection.units:
        group.set_contingents(structs.replace(each, level=level) for each in group.contingents)


def _change_level(game: WarGame, selection: Groups, change: Change) -> None:
    for group in at_liberty(selection):
        levels = [max(1, min(1000, change.whole(each.level, "a level"))) for each in group.contingents]
        group.set_contingents(structs.replace(each, level=n) for each, n in zip(group.contingents, levels, strict=True))


def _count_of(kind: str) -> Attribute[Group, Formation, Scene, Figures]:
    return Attribute(
        f"Its {kind}",
        lambda game, force: sum(each.count for group in force.units for each in group.contingents if each.kind == kind),
    )


ATTRIBUTES: dict[str, Attribute[Group, Formation, Scene, Figures]] = {
    "men": Attribute("Its men, of every class", read_men, _write_men, change=change_men(_write_men)),
    **{kind: _count_of(kind) for kind in CLASSES},
    "score": Attribute(
        "The men that it has on the field",
        lambda game, selection: sum(group.men for group in selection.units if group.status == FIGHTING),
    ),
    "status": status_attribute(_after_status, OWN_STATUSES),
    "pool": Attribute(
        "A group's dice, largest first",
        lambda game, selection: str(groups.present_pool(game, only_unit(selection, "a pool"))),
    ),
    "fatigue": Attribute(
        "Its worst fatigue: none, moderate or severe", _read_fatigue, _write_fatigue, "a word", FATIGUES
    ),
    "movement": Attribute(
        "The share of its movement that fatigue leaves",
        lambda game, selection: mean([game.figures.toll(_read_fatigue(game, selection)).movement]),
    ),
    "ground": Attribute(
        "The mean ground gained since it was deployed",
        lambda game, selection: mean(group.ground for group in selection.units),
        _write_ground,
        change=FOR_EACH,
        signed=True,
    ),
    "level": Attribute("Its mean level, rounded down", _read_level, _write_level, change=_change_level),
}

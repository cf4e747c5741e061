"""Raising, splitting and merging groups under War Systems."""

import re
from collections.abc import Iterable

from msgspec import structs

from bannerman import limits
from bannerman.engine import field, roster
from bannerman.engine.state import Formation
from bannerman.engine.troops import KINDS, SCORPIONS, cut, draw, total, united
from bannerman.engine.verbs import Plan
from bannerman.event import Notice
from bannerman.events.field import FIGHTING, READY, SOLDIERS, Troops
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.warsystems.figures import ANYWHERE, FATIGUES, HIDDEN, Figures
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import closest, did_you_mean, suggest

TROOP_WORDS = ["soldiers", "mages", "clerics", "paladins", "rangers"]
_PLURALS = (
    ("s$", ""),
    ("es$", ""),
    ("ve[sn]$", "f"),
    ("ies$", "y"),
    ("men$", "man"),
    ("ish$", ""),
    (" el(f|ves)$", ""),
)
_SAME_TERRAIN = {"forest": "woods", "forests": "woods", "woodland": "woods", "woodlands": "woods"}


def known_race(figures: Figures, word: str) -> str | None:
    """Return the race that a word names, or None. `elves`, `elven` and `elf` are one race."""

    def forms(name: str) -> set[str]:
        return {name, *(re.sub(ending, singular, name) for ending, singular in _PLURALS)}

    return word if word in figures.races else next((race for race in figures.races if forms(race) & forms(word)), None)


def read_troops(game: WarGame, troops: Troops) -> Troops:
    if troops.kind == SCORPIONS:
        raise Mistake("this rulebook has no use for scorpions", "they belong to another rulebook: rules dragons")
    race = known_race(game.figures, troops.race) if troops.race else ""
    if race is None:
        word = next((word for word in troops.race.split() if not known_race(game.figures, word)), troops.race)
        guess = suggest(word, [*game.figures.races, *KINDS], f"the kinds are {listed(TROOP_WORDS)}.")
        raise Mistake(f'there is no race or kind called "{word}"', f"{guess} A race is added like this: race orc: 1d4")
    return structs.replace(troops, race=race)


def read_terrain(game: WarGame, name: str) -> str:
    terrain, known = fold(name).removeprefix("the "), game.figures.terrains
    if terrain in known:
        return terrain
    if terrain in (ANYWHERE, HIDDEN):
        raise Mistake(f'"{name}" is not a terrain', "a group lies hidden after hide GROUP")
    if near := _SAME_TERRAIN.get(terrain) or closest(terrain, known, 0.75):
        hint = did_you_mean(name, [near], f"To make it a terrain of its own, write rule races.human.{terrain} = none")
        raise Mistake(f'there is no terrain called "{name}"', hint)
    game.report(Notice(f"No race has a die for {terrain}; the terrains that matter are {listed(known)}."))
    return terrain


def as_raised(game: WarGame, troops: Troops) -> Troops:
    level = troops.level or game.figures.default_level
    return Troops(troops.count, troops.kind or SOLDIERS, troops.race or "human", level, troops.name)


def sub_unit_size(game: WarGame, formation: Formation) -> int:
    return game.figures.group if formation.kind == "army" else 0


def raise_troops(game: WarGame, formation: Formation, troops: list[Troops]) -> list[Troops]:
    filled = [as_raised(game, each) for each in troops]
    men, is_army = total(filled), formation.kind == "army"
    if not is_army:
        require_few_companies(game.figures, men)
    roster.require_room(game, formation, men, men // game.figures.group if is_army else 1)
    roster.enrol(game, formation, map(_group_of, _cut(game, filled) if is_army else [filled]))
    return filled


def require_few_companies(figures: Figures, men: int) -> None:
    if men > figures.company * limits.SUB_UNITS_IN_AN_ARMY:
        raise Mistake(f"this group would have more companies than the limit of {limits.SUB_UNITS_IN_AN_ARMY:,}")


def _cut(game: WarGame, troops: list[Troops]) -> list[list[Troops]]:
    """Cut troops into groups, in the order written. A small remainder joins the last."""
    size, men = game.figures.group, total(troops)
    sizes = [size] * (men // size)
    if sizes and men % size < game.figures.least_group:
        sizes[-1] += men % size
    elif men % size:
        sizes.append(men % size)
    return cut(troops, sizes)


def _group_of(contingents: Iterable[Troops], like: Iterable[Group] = ()) -> Group:
    """Return a new group of these troops, in the worst state that any of the groups `like` is in."""
    group = Group()
    group.set_contingents(contingents)
    _inherit(group, list(like))
    return group


def _inherit(group: Group, others: list[Group]) -> None:
    """Put a group in the worst state that any of the others is in, and give it the first one's place and tactic."""
    if others:
        group.fatigue = max((each.fatigue for each in others), key=FATIGUES.index)
        group.fatigue_spent = all(each.fatigue_spent for each in others)
        group.status = max((each.status for each in others), key=lambda status: (status == "routed", status != READY))
        group.ground = min(each.ground for each in others)
        group.hidden = all(each.hidden for each in others)
        first = others[0]
        group.has_clashed, group.wave = any(each.has_clashed for each in others), first.wave
        group.tactic, group.shown_tactic = first.tactic, first.shown_tactic
        group.battle, group.side = first.battle, first.side


def _regroup_on_the_field(game: WarGame, groups: list[Group], verb: str) -> bool:
    """Return whether these groups are in a battle, where they must be on one side's field and between rounds."""
    if not any(map(game.battle_of, groups)):
        return False
    if game.encounter.agenda:
        raise Refusal(f"groups cannot {verb} in the middle of a round")
    for group in groups:
        if group.status != FIGHTING or (group.battle, group.side) != (game.number, groups[0].side):
            problem = f"{group.name} is not on the field with the others, so they cannot {verb} during the battle"
            raise Refusal(problem, "name single groups of one side, or finish the battle first")
    return True


def split(game: WarGame, formation: Formation, donor: Groups, troops: list[Troops]) -> list[Troops]:
    """Move men off the end of the donor's line into one new group, and return the troops that moved."""
    groups: list[Group] = roster.own_troops(donor, "split")
    groups = [group for group in groups if group.status == FIGHTING] or groups
    in_battle = _regroup_on_the_field(game, groups, "split")
    remains = {group.id: list(group.contingents) for group in groups}
    taken = draw(donor.name, list(remains.values()), troops)
    drawn_on = [group for group in groups if total(remains[group.id]) < group.men]
    new = _group_of(taken, drawn_on)
    require_few_companies(game.figures, new.men)
    for group in drawn_on:
        kept = group.deployed_with * total(remains[group.id]) // group.men
        new.deployed_with += group.deployed_with - kept
        group.deployed_with = kept
        group.set_contingents(remains[group.id])
    roster.enrol(game, formation, [new])
    _disband(game, [group for group in drawn_on if not group.men], new if in_battle else None)
    return taken


def plan_merge(game: WarGame, source: Groups, target: Groups) -> Plan:
    joining, staying = roster.troops_to_merge(source, target)
    everyone = staying + joining
    in_battle = _regroup_on_the_field(game, everyone, "merge")
    if in_battle and len(staying) != 1:
        raise Refusal("during a battle, troops merge into a single group", f"name one group of {target.name}")
    return Plan(lambda: _merge(game, target, joining, staying, in_battle), everyone)


def _merge(game: WarGame, target: Groups, joining: list[Group], staying: list[Group], in_battle: bool) -> None:
    """Merge groups into one. If they join an army between battles, cut them into groups again instead."""
    everyone = staying + joining
    troops = united(each for group in everyone for each in group.contingents)
    merged = _cut(game, troops) if target.is_army and not in_battle else [troops]
    worst, deployed_with = _group_of((), everyone), sum(group.deployed_with for group in everyone)
    _disband(game, joining + staying[len(merged) :], staying[0] if in_battle else None)
    roster.require_room(game, target.formation, sum(group.men for group in joining), len(merged) - len(staying))
    for group, contingents in zip(staying, merged, strict=False):
        group.set_contingents(contingents)
        require_few_companies(game.figures, group.men)
        own = group.tactic, group.shown_tactic, worst.hidden if in_battle else group.hidden
        _inherit(group, [worst])
        group.tactic, group.shown_tactic, group.hidden = own
        group.deployed_with = deployed_with
    worst.tactic = joining[-1].tactic or worst.tactic
    roster.enrol(game, target.formation, [_group_of(contingents, [worst]) for contingents in merged[len(staying) :]])


def _disband(game: WarGame, groups: list[Group], heir: Group | None) -> None:
    """Delete groups whose men have moved. In a battle, the orders that name them pass to `heir`, which has the men."""
    if heir:
        gone = {group.id for group in groups}
        for group in groups:
            field.leave(game, group, READY)
        orders = game.battle.orders
        for key, assignment in list(orders.items()):
            if assignment.unit in gone:
                orders[key] = structs.replace(assignment, unit=heir.id)
    roster.delete_units(game, groups)
    if heir:
        field.form_line(game, game.battle.sides[heir.side])

"""Hiding, resting and retreating under War Systems, and a group's card."""

from collections import defaultdict
from typing import Annotated

from bannerman.engine import field, roster, tactics
from bannerman.engine.verbs import OWN, Plan, Trait, Who, order
from bannerman.events.field import FIGHTING, READY, Card
from bannerman.refusal import Refusal
from bannerman.rulebooks.warsystems.events import Hid, Rested
from bannerman.rulebooks.warsystems.pool import Pool, pool_of
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame


@order("hide FORMATION", "hide Stark.1", Trait.SECRET, who=Who.COMMANDER)
def hide(game: WarGame, force: Annotated[Groups, OWN]) -> Plan:
    """Hide troops until their next clash."""
    if not (able := [group for group in force.units if group.status not in roster.OUT_OF_THE_WAR]):
        raise Refusal(f"{force.name} has no men who could hide", "status shows what became of them")
    if engaged := next((group for group in able if group.opponent), None):
        problem = f"{engaged.name} cannot hide while it has an opponent, {game.units[engaged.opponent].name}"
        raise Refusal(problem, "a group can hide only while it faces nobody")

    def carry_out() -> None:
        for group in able:
            group.hidden = True
        game.report(Hid(force.name), force.formation.army)

    return Plan(carry_out, able)


@order("rest FORMATION", "rest Stark", who=Who.HOST)
def rest(game: WarGame, force: Groups) -> Plan:
    """Rest troops, to remove their fatigue and make routed groups ready again."""
    roster.require_between_battles(game, force.units, "rest")
    resting = [group for group in force.units if group.status not in roster.OUT_OF_THE_WAR]
    return Plan(lambda: _rest(game, resting), resting)


def _rest(game: WarGame, groups: list[Group]) -> None:
    for group in groups:
        group.fatigue, group.status = "none", READY
    game.report(Rested([group.name for group in groups]), groups[0].army if groups else 0)


def pass_a_week(game: WarGame) -> None:
    """Rest every group that is in no open battle."""
    by_army: dict[int, list[Group]] = defaultdict(list)
    for _, group in sorted(game.units.items()):
        is_worn = group.fatigue != "none" or group.status != READY
        if is_worn and group.status not in roster.OUT_OF_THE_WAR and not game.battle_of(group):
            by_army[group.army].append(group)
    for groups in by_army.values():
        _rest(game, groups)


def take_the_field(game: WarGame, groups: list[Group]) -> None:
    for group in groups:
        group.ground, group.deployed_with, group.has_clashed = 0, group.men, False


def end_round(game: WarGame) -> None:
    """Under `fight`, retreat every group that has fallen below the break point."""
    battle, percent, units = game.battle, game.figures.break_point, game.units
    if not battle.captain:
        return
    present = (*battle.sides[0].line, *battle.sides[1].line)
    if broken := [group for member in present if 100 * (group := units[member]).men < percent * group.deployed_with]:
        field.leave_as(game, broken, "retreated", f"it has under {percent}% of the men it deployed with")
        game.cite("break_point")
        field.end_if_a_side_is_gone(game)


def why_unfit(game: WarGame, group: Group) -> str:
    if group.status == "routed":
        return "is routed and has not rested"
    return roster.why_out_of_the_war(group) or ("" if group.men else "has no men")


def present_pool(game: WarGame, group: Group) -> Pool:
    """Return the pool that a group would throw where it now stands."""
    terrain = game.campaign.battles[group.battle].terrain if group.status == FIGHTING else ""
    return pool_of(game.figures, group, terrain, group.tactic, group.hidden)


def card(game: WarGame, group: Group, full: bool) -> Card:
    notes = [] if group.fatigue == "none" or not group.men else [f"{group.fatigue} fatigue"]
    if full and group.status not in roster.OUT_OF_THE_WAR:
        movement = game.figures.toll(group.fatigue).movement
        notes.insert(0, f"throws {present_pool(game, group.as_seen())}")
        notes += [f"moves at {movement} speed"] if movement != 1 else []
        notes += [f"has {'gained' if group.ground > 0 else 'lost'} {abs(group.ground)} ground"] if group.ground else []
        notes += tactics.last_used(group)
        notes += ["cannot deploy until it rests"] if group.status == "routed" else []
    if group.held_by:
        notes.append(f"held by {group.held_by}")
    opponent = game.units[group.opponent].name if group.opponent else ""
    return Card(group.name, group.status, group.men, opponent=opponent, notes=notes)

"""What a group can be told to do, and how it stands."""

from collections import defaultdict
from typing import Annotated

from bannerman.engine import field, roster
from bannerman.engine.verbs import OWN, Plan, Trait, Who, order
from bannerman.events.field import FIGHTING, READY, Card, Left, Status
from bannerman.refusal import Refusal
from bannerman.rulebooks.warsystems.events import Hid, Rested
from bannerman.rulebooks.warsystems.pool import Pool, pool_of
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame
from bannerman.text.english import decimal


@order("hide FORMATION", "hide Stark.1", Trait.SECRET, who=Who.COMMANDER)
def hide(game: WarGame, force: Annotated[Groups, OWN]) -> Plan:
    """Hide troops until their next clash."""
    able = _able(force, "hide")
    if engaged := next((group for group in able if group.opponent), None):
        problem = f"{engaged.name} cannot hide while it has an opponent, {game.units[engaged.opponent].name}"
        raise Refusal(problem, "only a group that is free can hide")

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
    by_army: dict[int, list[Group]] = defaultdict(list)
    for _, group in sorted(game.units.items()):
        is_worn = group.fatigue != "none" or group.status != READY
        if is_worn and group.status not in roster.OUT_OF_THE_WAR and not game.battle_of(group):
            by_army[group.army].append(group)
    for groups in by_army.values():
        _rest(game, groups)


def _able(selection: Groups, verb: str) -> list[Group]:
    able = [group for group in selection.units if group.status not in roster.OUT_OF_THE_WAR]
    if not able:
        raise Refusal(f"{selection.name} has no men who could {verb}", "status shows what became of them")
    return able


def leave_as(status: Status, game: WarGame, groups: list[Group], because: str = "") -> None:
    for group in groups:
        field.leave(game, group, status)
        game.report(Left(group.name, status, because))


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
        leave_as("retreated", game, broken, f"it has under {percent}% of the men it deployed with")
        game.cite("break_point")
        field.end_if_a_side_is_gone(game)


def why_unfit(game: WarGame, group: Group) -> str:
    return {
        "routed": "is routed and has not rested",
        "surrendered": "has surrendered",
        "destroyed": "is destroyed",
    }.get(group.status, "" if group.men else "has no men")


def present_pool(game: WarGame, group: Group, *, secrets: bool = True) -> Pool:
    terrain = game.campaign.battles[group.battle].terrain if group.status == FIGHTING else ""
    if secrets:
        return pool_of(game.figures, group, terrain, group.tactic, group.hidden)
    return pool_of(game.figures, group, terrain, group.shown_tactic, False)


def card(game: WarGame, group: Group, full: bool) -> Card:
    notes = [] if group.fatigue == "none" or not group.men else [f"{group.fatigue} fatigue"]
    if full and group.status not in roster.OUT_OF_THE_WAR:
        movement = game.figures.toll(group.fatigue).movement
        notes.insert(0, f"pool {present_pool(game, group, secrets=False)}")
        notes += [f"movement {decimal(movement)}"] if movement != 1 else []
        notes += [f"ground {group.ground:+}"] if group.ground else []
        notes += [f"last seen in {group.shown_tactic}"] if group.shown_tactic else []
        notes += ["cannot deploy until it rests"] if group.status == "routed" else []
    if group.held_by:
        notes.append(f"held by {group.held_by}")
    opponent = game.units[group.opponent].name if group.opponent else ""
    return Card(group.name, group.status, group.men, opponent=opponent, notes=notes)


def secrets(game: WarGame, group: Group) -> list[str]:
    if not group.has_secret:
        return []
    notes = [f"tactic {group.tactic or 'none'}"] if group.tactic != group.shown_tactic else []
    notes += ["hidden"] if group.hidden else []
    pool = present_pool(game, group)
    return notes if pool == present_pool(game, group, secrets=False) else [*notes, f"pool {pool}"]

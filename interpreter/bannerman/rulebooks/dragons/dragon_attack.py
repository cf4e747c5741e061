"""A dragon's orders, and its attacks on troops."""

from operator import attrgetter
from typing import Annotated, TypeAlias

from bannerman.engine import field, rounds
from bannerman.engine.state import Assignment, Step
from bannerman.engine.verbs import OWN, SUB_UNIT, Plan, Stage, Trait, Who, order
from bannerman.events.field import FIGHTING, OrderGiven, Waited
from bannerman.refusal import Incomplete, Mistake, Refusal
from bannerman.rulebooks.dragons import duel, morale, reporting
from bannerman.rulebooks.dragons.events import Engaged
from bannerman.rulebooks.dragons.rolls import FIRST, NEITHER, announce, battle_modifier, dragon_roll
from bannerman.rulebooks.dragons.state import DragonsForce, DragonsGame, SubUnit
from bannerman.text.english import listed
from bannerman.text.names import typed

ATTACK, HOLD = "attack", "hold"

SingleUnit: TypeAlias = Annotated[DragonsForce, SUB_UNIT]
OwnDragon: TypeAlias = Annotated[DragonsForce, OWN, SUB_UNIT]


@order(
    "dragon attack ENEMY with DRAGON", "dragon attack Lannister.1 with Balerion", who=Who.COMMANDER, stage=Stage.ASSIGN
)
def order_attack(game: DragonsGame, enemy: SingleUnit, chosen: OwnDragon | None) -> Plan:
    """Order a dragon to attack an enemy."""
    target = field.fighting(game, enemy)[0]
    dragon = _which_dragon(game, chosen, [1 - target.side], f"against {enemy.name}", "with ")
    if dragon.side == target.side:
        raise Refusal(f"{dragon.name} and {enemy.name} are on the same side", "name an enemy")
    whole = enemy.whole and enemy.formation.kind != "dragon"
    assignment = Assignment(ATTACK, formation=enemy.formation.id) if whole else Assignment(ATTACK, target.id)
    return _assign(game, dragon, assignment, enemy.name)


@order("dragon hold DRAGON", "dragon hold Balerion", Trait.IN_CURRENT_BATTLE, who=Who.COMMANDER, stage=Stage.ASSIGN)
def order_hold(game: DragonsGame, chosen: OwnDragon | None) -> Plan:
    """Keep a dragon out of the fighting."""
    return _assign(game, _which_dragon(game, chosen, [0, 1], "in this battle", ""), Assignment(HOLD), "")


def _assign(game: DragonsGame, dragon: SubUnit, assignment: Assignment, target: str) -> Plan:
    def carry_out() -> None:
        game.battle.orders[dragon.id] = assignment
        game.report(OrderGiven(dragon.name, assignment.kind, target))

    return Plan(carry_out, [dragon])


def _which_dragon(
    game: DragonsGame, chosen: DragonsForce | None, sides: list[int], where: str, preposition: str
) -> SubUnit:
    """Return the dragon that an order is for: the one that it names, or else the only one on these sides."""
    if chosen:
        dragons = [unit for unit in field.fighting(game, chosen) if unit.dragon]
        if not dragons:
            raise Mistake(f"{chosen.name} is not a dragon", "troops are directed with flank, reserve and deploy")
    else:
        dragons = game.preferred([game.units[member] for side in sides for member in game.battle.sides[side].roving])
        if not dragons:
            raise Refusal(f"there is no dragon on the field {where}", "status shows who is on the field")
    if len(dragons) > 1:
        choices = listed((preposition + typed(dragon.name) for dragon in dragons), "or", most=4)
        raise Incomplete("several dragons could be meant", f"add {choices}")
    return dragons[0]


def schedule_attacks(game: DragonsGame) -> list[Step]:
    """Return the round's dragon attacks, with their targets fixed. Duels come first, or one side would strike twice."""
    battle, steps = game.battle, []
    for index, side in enumerate(battle.sides):
        for member in side.roving:
            assignment = battle.orders.get(member)
            if assignment and assignment.kind == ATTACK:
                target = assignment.unit or _weakest(game.select(game.formations[assignment.formation]).units)
                steps.append(Step(ATTACK, member, target))
            elif not assignment and battle.captain_directs(game.units[member]):
                target = _weakest(field.on_field(game, battle.sides[1 - index]))
                steps.append(Step(ATTACK, member, target, "captain"))
            else:
                why = "it was told to hold" if assignment else "it has no order to attack"
                game.report(Waited(game.units[member].name, why))
    return sorted(steps, key=lambda step: game.units[step.target].in_line)


def _weakest(units: list[SubUnit]) -> int:
    """Return the id of the ground sub unit with the least morale or, if there is none, of the first dragon."""
    present = [unit for unit in units if unit.status == FIGHTING]
    ground = [unit for unit in present if unit.in_line]
    return (min(ground, key=attrgetter("morale")) if ground else present[0]).id


def attack(game: DragonsGame, step: Step) -> None:
    dragon, target = game.units[step.actor], game.units[step.target]
    if not game.in_battle or dragon.duelled_in == game.battle.round or not game.both_still_fight(dragon, target):
        return
    if target.dragon:
        dragon.duelled_in = target.duelled_in = game.battle.round
        duel.challenge(game, dragon, target)
        return
    if not rounds.begin_engagement(game, dragon, target, "dragon"):
        return
    figures = game.figures
    after_engagement = target.engaged_in == game.battle.round
    damage = figures.damage + (figures.dragon_extra_damage if after_engagement else 0)
    own, other = battle_modifier(game, dragon), battle_modifier(game, target)
    announce(
        game, "for who loses morale", (dragon.name, own), (target.name, other), last_dice=figures.dice_against_dragon
    )
    winner = game.dice.decide(dragon_roll, figures.die, own, figures.dice_against_dragon, other)
    game.report(Engaged(dragon.name, target.name, ATTACK, 1, 1, by_captain=bool(step.role)))
    at_stake = damage if winner is FIRST else figures.damage
    game.explain(reporting.opposed_roll, dragon, own, target, other, winner, at_stake)
    if winner is FIRST:
        if after_engagement:
            game.cite("dragon_damage")
        morale.lose_roll(game, dragon, target, damage, figures.damage)
    elif winner is not NEITHER:
        morale.lose_roll(game, target, dragon, figures.damage, damage)

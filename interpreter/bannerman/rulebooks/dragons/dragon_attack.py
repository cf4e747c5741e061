"""Dragons against troops."""

from bannerman.engine import field
from bannerman.engine.game import Selection
from bannerman.engine.state import FIGHTING, Order, Step
from bannerman.events.field import OrderGiven, Waited
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons import duel, morale
from bannerman.rulebooks.dragons.engagement import report_roll
from bannerman.rulebooks.dragons.events import Engaged
from bannerman.rulebooks.dragons.rolls import FIRST, NEITHER, battle_modifier, dragon_roll
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit
from bannerman.text.english import listed
from bannerman.text.names import typed

ATTACK, HOLD = "attack", "hold"


def order_attack(game: DragonsGame, enemy: Selection[SubUnit], chosen: Selection[SubUnit] | None) -> None:
    target: SubUnit = field.fighting(game, enemy)[0]
    dragon = _which_dragon(game, chosen, [1 - target.side], f"against {enemy.name}", "with ")
    if dragon.side == target.side:
        raise Refusal(f"{dragon.name} and {enemy.name} are on the same side", "name an enemy")
    whole = enemy.whole and enemy.formation.kind != "dragon"
    game.battle.orders[dragon.id] = Order(ATTACK, formation=enemy.formation.id) if whole else Order(ATTACK, target.id)
    game.report(OrderGiven(dragon.name, ATTACK, enemy.name))


def order_hold(game: DragonsGame, chosen: Selection[SubUnit] | None) -> None:
    dragon = _which_dragon(game, chosen, [0, 1], "in this battle", "")
    game.battle.orders[dragon.id] = Order(HOLD)
    game.report(OrderGiven(dragon.name, HOLD))


def _which_dragon(
    game: DragonsGame, chosen: Selection[SubUnit] | None, sides: list[int], where: str, preposition: str
) -> SubUnit:
    if chosen:
        dragons: list[SubUnit] = [unit for unit in field.fighting(game, chosen) if unit.dragon]
        if not dragons:
            raise Mistake(f"{chosen.name} is not a dragon", "troops are directed with flank, reserve and deploy")
    else:
        dragons = [game.units[member] for side in sides for member in game.battle.sides[side].roving]
        if not dragons:
            raise Refusal(f"there is no dragon on the field {where}", "status shows who is on the field")
    if len(dragons) > 1:
        choices = listed((preposition + typed(dragon.name) for dragon in dragons), "or", most=4)
        raise Refusal("several dragons could be meant", f"add {choices}")
    return dragons[0]


def plan_attacks(game: DragonsGame) -> list[Step]:
    """Targets are fixed at the start of the round."""
    battle, steps = game.battle, []
    for index, side in enumerate(battle.sides):
        for member in side.roving:
            order = battle.orders.get(member)
            if order and order.kind == ATTACK:
                target = order.unit or _weakest(game.select(game.formations[order.formation]).units)
                steps.append(Step(ATTACK, member, target))
            elif not order and battle.captain:
                steps.append(Step(ATTACK, member, _weakest(field.on_field(game, battle.sides[1 - index])), "captain"))
            else:
                why = "it was told to hold" if order else "it has no order to attack"
                game.report(Waited(game.units[member].name, why))
    return steps


def _weakest(units: list[SubUnit]) -> int:
    """The ground sub unit of lowest morale or, with none on the ground, the first dragon."""
    present = [unit for unit in units if unit.status == FIGHTING]
    ground = [unit for unit in present if unit.in_line]
    return (min(ground, key=lambda unit: unit.morale) if ground else present[0]).id


def attack(game: DragonsGame, step: Step) -> None:
    dragon, target = game.units[step.actor], game.units[step.target]
    if not game.open_battle or dragon.duelled_in == game.battle.round or not game.both_still_fight(dragon, target):
        return
    if target.dragon:
        dragon.duelled_in = target.duelled_in = game.battle.round
        duel.challenge(game, dragon, target)
        return
    figures = game.figures
    after_engagement = target.engaged_in == game.battle.round
    damage = figures.damage + (figures.dragon_extra_damage if after_engagement else 0)
    own, other = battle_modifier(game, dragon), battle_modifier(game, target)
    winner = game.dice.decide(dragon_roll, figures.die, own.total - other.total, figures.dice_against_dragon)
    if game.recording:
        game.report(Engaged(dragon.name, target.name, ATTACK, 1, 1, by_captain=bool(step.role)))
        report_roll(game, (dragon, own), (target, other), winner, damage if winner is FIRST else figures.damage)
        if winner is FIRST and after_engagement:
            game.cite("dragon_damage")
    if winner is FIRST:
        morale.lose_roll(game, dragon, target, damage, figures.damage)
    elif winner is not NEITHER:
        morale.lose_roll(game, target, dragon, figures.damage, damage)

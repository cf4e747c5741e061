"""Troops that join a battle which has begun."""

from bannerman.engine import battles, field, players
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Unit
from bannerman.engine.verbs import Plan, Trait, Who, order
from bannerman.events.referee import Arrived
from bannerman.refusal import Refusal
from bannerman.text.english import listed


def _yet_to_come(game: Game, force: Force) -> list[Unit]:
    return [unit for unit in force.units if not game.battle_of(unit) and not game.book.why_unfit(game, unit)]


def is_an_arrival(game: Game, force: Force, friend: Force) -> bool:
    """Whether `deploy FORCE to FRIEND` is an arrival, and no order to a spare."""
    is_away = bool(_yet_to_come(game, force)) or not any(map(game.battle_of, force.units))
    return is_away and bool(battles.battle_among(game, [friend]))


@order("deploy FORMATION to FRIEND", "deploy Relief to Stark", Trait.CHANGES_TROOPS, key="arrive", who=Who.HOST)
def arrive(game: Game, force: Force, friend: Force) -> Plan:
    """Bring fresh troops into a battle, on a friend's side."""
    if not (number := battles.battle_among(game, [friend])):
        raise Refusal(f"{friend.name} is in no open battle", "open one with deploy ARMY vs ARMY")
    game, army = game.at(number), game.formations[force.formation.army]
    side = game.campaign.commitments[friend.formation.army].side
    if not (units := _yet_to_come(game, force)):
        reasons = (f"{unit.name} {game.book.why_unfit(game, unit) or 'has been deployed'}" for unit in force.units)
        raise Refusal(
            f"{force.name} has nothing that can arrive: {listed(reasons, most=3)}", "status shows who can fight"
        )
    battles.require_free_to_join(game, army, side)

    def carry_out() -> None:
        own = game.battle.sides[side]
        if game.referee:
            game.referee.troops_will_arrive(game, units)
        if army.id not in own.armies:
            own.names.append(army.name)
            own.armies.append(army.id)
        field.bring_on(game, army, units, side)
        field.form_line(game, own)
        players.require_one_side_each(game, [army.id])
        game.book.take_the_field(game, units)
        game.report(Arrived(force.name, friend.name, [game.book.card(game, unit, True) for unit in units]))

    return Plan(carry_out, units)

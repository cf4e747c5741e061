"""What follows a lost roll: an overturn, the loss of morale, and at 0 a rout."""

from bannerman.engine import field, rounds
from bannerman.events.field import Question
from bannerman.rulebooks.dragons import leaving, overturns, reporting
from bannerman.rulebooks.dragons.events import RollStood
from bannerman.rulebooks.dragons.state import Blow, DragonsGame, SubUnit

PASS = "pass"


def lose_roll(game: DragonsGame, winner: SubUnit, loser: SubUnit, damage: int, if_reversed: int) -> None:
    """Overturn a lost roll, ask whether to, or take its damage. `if_reversed` is the damage of an overturn."""
    if not damage:
        return
    stock = game.encounter.scene.overturns[loser.army]
    if not (answers := overturns.available(stock, winner)):
        _hurt(game, winner, loser, damage)
        return
    army = game.formations[loser.army]
    can_wait = damage < loser.morale and game.battle.round < game.figures.rounds
    lets_it_stand = army.overturn == "never" or (army.overturn == "late" and can_wait)
    choice = game.disclosed(PASS if lets_it_stand else "ask" if army.overturn == "ask" else "overturn")
    if choice == PASS:
        _hurt(game, winner, loser, damage)
    elif choice == "ask":
        game.encounter.scene.blow = Blow(winner.id, loser.id, damage, if_reversed)
        matter = f"may overturn the roll that {loser.name} lost"
        rounds.ask(game, Question(army.name, loser.name, "overturn", [*answers, PASS], stock.families[:], matter))
    else:
        _overturn(game, answers[0], winner, loser, if_reversed)


def answer_overturn(game: DragonsGame, blow: Blow, answer: str) -> None:
    winner, loser = game.units[blow.winner], game.units[blow.loser]
    if answer == PASS:
        game.report(RollStood(game.formations[loser.army].name))
        _hurt(game, winner, loser, blow.damage)
    else:
        _overturn(game, answer, winner, loser, blow.damage_if_reversed)


def _overturn(game: DragonsGame, answer: str, winner: SubUnit, loser: SubUnit, damage: int) -> None:
    overturns.spend(game, answer, winner, loser)
    if damage and game.figures.overturn == "reverse":
        _hurt(game, loser, winner, damage)


def _hurt(game: DragonsGame, winner: SubUnit, loser: SubUnit, damage: int) -> None:
    winner.dealt_damage = True
    loser.morale = loser.morale - damage if loser.morale > damage else 0
    if game.events is not None:
        reporting.morale_lost(game, loser, damage)
    if not loser.morale:
        leaving.rout(game, loser)
        game.cite("own_morale")
        field.end_if_a_side_is_gone(game)

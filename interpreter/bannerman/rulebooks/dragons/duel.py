"""A duel: dragon against dragon."""

from typing import Annotated

from bannerman.engine import battles, field, rounds
from bannerman.engine.state import Step
from bannerman.engine.verbs import SUB_UNIT, Plan, Trait, Who, order
from bannerman.events.field import READY, Question, Status
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons import events, recovery, reporting, rolls
from bannerman.rulebooks.dragons.morale import PASS
from bannerman.rulebooks.dragons.state import (
    Dragon,
    DragonsForce,
    DragonsGame,
    Duel,
    SubUnit,
    experience,
    flee_choice,
    mark_defeated,
)
from bannerman.text.names import typed

INITIATIVE, EXCHANGE, FLEE = "initiative", "exchange", "flee"


@order("duel DRAGON vs DRAGON", "duel Balerion vs Meraxes", Trait.PLAYS, who=Who.HOST)
def arrange(
    game: DragonsGame, first: Annotated[DragonsForce, SUB_UNIT], second: Annotated[DragonsForce, SUB_UNIT]
) -> Plan:
    """Fight a duel between two dragons, outside a battle."""
    challenger = _duellist(game, first)
    defender = _duellist(game, second)
    if challenger is defender:
        raise Mistake(f"{challenger.name} cannot duel itself")

    def carry_out() -> None:
        for dragon in (challenger, defender):
            dragon.status, dragon.commander = READY, game.formations[dragon.formation].leader
        game.encounter.cited, game.encounter.contestants = [], (challenger.id, defender.id)
        challenge(game, challenger, defender)

    return Plan(carry_out, [challenger])


def _duellist(game: DragonsGame, force: DragonsForce) -> SubUnit:
    if force.formation.kind != "dragon":
        raise Mistake(f"{force.name} is not a dragon, and only dragons duel", "armies meet with deploy")
    dragon, rider = force.units[0], force.formation.leader
    if game.battle_of(dragon):
        hint = f"in a battle, write dragon attack ENEMY with {typed(dragon.name)}"
        raise Refusal(f"duel is for dragons outside a battle, and {dragon.name} is in an open one", hint)
    if why := recovery.why_grounded(game, dragon):
        raise Refusal(f"{dragon.name} cannot duel: it {why}", f"status {typed(dragon.name)} says more")
    battles.require_uncommitted(game, game.commanders[rider])
    return dragon


def challenge(game: DragonsGame, challenger: SubUnit, defender: SubUnit) -> None:
    """Begin a duel."""
    game.report(events.DuelBegan(challenger.name, defender.name, game.figures.hit_points))
    game.cite("duels")
    game.encounter.agenda.append(Step(INITIATIVE, challenger.id, defender.id))


def duel_modifier(game: DragonsGame, unit: SubUnit) -> rolls.Modifier:
    figures, dragon = game.figures, unit.dragon
    assert dragon
    own = rolls.modifier(
        (rolls.commander_of(game, unit).intelligence, "Int"),
        (figures.dragon_bonus, "dragon"),
        (figures.bonded_bonus * (dragon.bonded >= figures.bonded_years), "bonded"),
        (figures.age_bonus * (dragon.age >= figures.old_age), "age"),
        (figures.experience_bonus * experience(unit), "experience"),
        (figures.kill_bonus * dragon.kills, "kills"),
    )
    return rolls.with_bonuses(game, unit, own)


def as_duellist(game: DragonsGame, unit: SubUnit) -> SubUnit:
    """Return a dragon that has the same modifiers in a duel, and nothing else."""
    figures, dragon = game.figures, unit.dragon
    assert dragon
    shown = SubUnit(id=unit.id, name=unit.name, army=unit.army, formation=unit.formation, bonuses=unit.bonuses)
    shown.in_line, shown.commander = False, game.formations[unit.formation].leader
    shown.dragon = Dragon(
        age=figures.old_age if dragon.age >= figures.old_age else 0,
        bonded=figures.bonded_years if dragon.bonded >= figures.bonded_years else 0,
        kills=dragon.kills,
        seasoned=experience(unit) > 0,
        fled=experience(unit) < 0,
    )
    return shown


def _parties(game: DragonsGame, *members: int) -> list[rolls.Party]:
    return [(game.units[member].name, duel_modifier(game, game.units[member])) for member in members]


def initiative(game: DragonsGame, step: Step) -> None:
    first, second = _parties(game, step.actor, step.target)
    winner = rolls.contest(game, first, second, "for who goes first in the duel")
    game.explain(reporting.initiative, first, second, winner)
    order = (step.actor, step.target) if winner is rolls.FIRST else (step.target, step.actor)
    if winner is rolls.NEITHER:
        game.encounter.agenda.append(step)
    else:
        game.encounter.scene.duel = Duel(order, [game.figures.hit_points] * 2, [0, 1])
        game.encounter.agenda.append(Step(EXCHANGE))


def exchange(game: DragonsGame, step: Step) -> None:
    """Play any tries at fleeing, and then one roll. The step stays on the agenda until the duel is over."""
    duel = game.encounter.scene.duel
    if duel is None:
        return
    game.encounter.agenda.append(step)
    while duel.may_still_flee:
        unit = game.units[duel.order[duel.may_still_flee[0]]]
        may_flee = duel.hit_points[duel.may_still_flee[0]] <= game.figures.flee_at
        choice = game.disclosed(flee_choice(game, game.formations[unit.formation])) if may_flee else "never"
        if choice == "ask":
            army = game.formations[unit.army].name
            rounds.ask(game, Question(army, unit.name, FLEE, [FLEE, PASS], [], f"may have {unit.name} try to flee"))
            return
        if answer_flee(game, duel, PASS if choice == "never" else FLEE):
            return
    duel.may_still_flee = [0, 1]
    first, second = _parties(game, *duel.order)
    winner = rolls.contest(game, first, second, "for who is hit in the duel")
    loser = int(winner is rolls.FIRST)
    if winner is not rolls.NEITHER:
        duel.hit_points[loser] -= 1
    game.explain(reporting.exchange, first, second, winner, duel.hit_points[loser])
    if not duel.hit_points[loser]:
        _fall(game, game.units[duel.order[1 - loser]], game.units[duel.order[loser]])


def answer_flee(game: DragonsGame, duel: Duel, answer: str) -> bool:
    """Let the dragon whose turn it is try to flee, unless the answer is to pass. Return whether it got away."""
    index = duel.may_still_flee.pop(0)
    if answer == PASS:
        return False
    unit, figures = game.units[duel.order[index]], game.figures
    if not game.number:
        # Outside a battle, nobody knows a rider's strength until it is used.
        rider = game.commanders[unit.commander]
        rider.strength = game.disclosed(rider.strength)
    strength = rolls.strength_modifier(game, unit)
    fled = rolls.succeeds(game, (unit.name, strength), figures.flee_needs, "to flee the duel")
    game.explain(reporting.flight, unit, strength, fled)
    if fled:
        assert unit.dragon
        unit.dragon.fled = True
        _end(game, game.units[duel.order[1 - index]], unit, "fled")
    else:
        game.cite("failed_flight")
    return fled


def _fall(game: DragonsGame, winner: SubUnit, loser: SubUnit) -> None:
    """Roll for the fate of a dragon that has no hit points left, and of its rider."""
    assert winner.dragon
    figures = game.figures
    winner.dragon.kills += 1
    mark_defeated(figures, loser)
    rolls.announce(game, f"to live, needing {figures.dragon_lives}", (loser.name, rolls.PLAIN))
    fate = game.dice.decide(rolls.dragons_fate, figures.die, figures.dragon_lives, figures.lightly_wounded)
    game.explain(reporting.dragons_fate, loser, fate)
    if fate == "wounded":
        recovery.start_healing(game, loser)
        game.cite("healing")
    if fate == "dead":
        rider = game.commanders[loser.commander]
        lives = rolls.succeeds(game, (rider.name, rolls.PLAIN), figures.rider_lives, "to survive the fall")
        rider.status = rider.status if lives else "dead"
        game.explain(reporting.riders_fate, rider, lives)
    _end(game, winner, loser, fate)


def _end(game: DragonsGame, winner: SubUnit, loser: SubUnit, fate: Status) -> None:
    assert winner.dragon and loser.dragon
    winner.dragon.seasoned = loser.dragon.seasoned = True
    winner.dragon.fled = False
    game.encounter.scene.duel, game.encounter.victor = None, winner.id
    game.report(events.DuelEnded(winner.name, loser.name, fate, winner.dragon.kills))
    if game.in_battle:
        field.leave(game, loser, fate)
        field.end_if_a_side_is_gone(game)
    else:
        loser.status = fate

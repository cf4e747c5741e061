"""Dragon against dragon."""

from bannerman.engine import field, rounds
from bannerman.engine.game import Selection
from bannerman.engine.state import READY, Question, Step
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons import events, recovery, rolls
from bannerman.rulebooks.dragons.morale import PASS
from bannerman.rulebooks.dragons.state import DragonsGame, Duel, SubUnit, experience, mark_defeated
from bannerman.text.names import typed

INITIATIVE, EXCHANGE, FLEE = "initiative", "exchange", "flee"


def arrange(game: DragonsGame, first: Selection[SubUnit], second: Selection[SubUnit]) -> None:
    """A duel outside a battle."""
    for selection in (first, second):
        if selection.formation.kind != "dragon":
            raise Mistake(f"{selection.name} is not a dragon, and only dragons duel", "armies meet with deploy")
    challenger, defender = first.units[0], second.units[0]
    if challenger is defender:
        raise Mistake(f"{challenger.name} cannot duel itself")
    if game.open_battle:
        hint = f"in a battle, write dragon attack {typed(defender.name)} with {typed(challenger.name)}"
        raise Refusal("duel is for dragons outside a battle, and one is open", hint)
    for dragon in (challenger, defender):
        if why := recovery.why_grounded(game, dragon):
            raise Refusal(f"{dragon.name} cannot duel: it {why}", f"status {typed(dragon.name)} says more")
        dragon.status, dragon.commander = READY, game.formations[dragon.formation].leader
    game.now.cited = []
    challenge(game, challenger, defender)


def challenge(game: DragonsGame, challenger: SubUnit, defender: SubUnit) -> None:
    game.report(events.DuelBegan(challenger.name, defender.name, game.figures.hit_points))
    game.cite("duels")
    game.now.agenda.append(Step(INITIATIVE, challenger.id, defender.id))


def duel_modifier(game: DragonsGame, unit: SubUnit) -> rolls.Modifier:
    figures, dragon = game.figures, unit.dragon
    assert dragon
    return rolls.modifier(
        (rolls.commander_of(game, unit).intelligence, "Int"),
        (figures.dragon_bonus, "dragon"),
        (figures.bonded_bonus * (dragon.bonded >= figures.bonded_years), "bonded"),
        (figures.age_bonus * (dragon.age >= figures.old_age), "age"),
        (figures.experience_bonus * experience(unit), "experience"),
        (figures.kill_bonus * dragon.kills, "kills"),
    )


def _contest(
    game: DragonsGame, order: tuple[int, int]
) -> tuple[rolls.Winner, tuple[events.Check, events.Check] | None]:
    first, second = (game.units[member] for member in order)
    return rolls.contest(game, (first.name, duel_modifier(game, first)), (second.name, duel_modifier(game, second)))


def initiative(game: DragonsGame, step: Step) -> None:
    winner, checks = _contest(game, (step.actor, step.target))
    order = (step.actor, step.target) if winner is rolls.FIRST else (step.target, step.actor)
    if checks:
        game.report(events.Initiative(*checks, "" if winner is rolls.NEITHER else game.units[order[0]].name))
    if winner is rolls.NEITHER:
        game.now.agenda.append(step)
    else:
        game.now.scene.duel = Duel(order, [game.figures.hit_points] * 2, [0, 1])
        game.now.agenda.append(Step(EXCHANGE))


def exchange(game: DragonsGame, step: Step) -> None:
    """Any tries at fleeing, then one roll. It stays on the agenda until the duel is over."""
    duel = game.now.scene.duel
    if duel is None:
        return
    game.now.agenda.append(step)
    while duel.may_still_flee:
        unit = game.units[duel.order[duel.may_still_flee[0]]]
        army = game.formations[unit.army]
        willing = duel.hit_points[duel.may_still_flee[0]] <= game.figures.flee_at and army.flee != "never"
        if willing and army.flee == "ask" and game.recording:
            rounds.ask(game, Question(army.name, unit.name, FLEE, [FLEE, PASS]))
            return
        if answer_flee(game, duel, FLEE if willing else PASS):
            return
    duel.may_still_flee = [0, 1]
    winner, checks = _contest(game, duel.order)
    loser = int(winner is rolls.FIRST)
    if winner is not rolls.NEITHER:
        duel.hit_points[loser] -= 1
    if checks:
        name = "" if winner is rolls.NEITHER else checks[loser].name
        game.report(events.Exchange(*checks, name, duel.hit_points[loser], game.figures.hit_points))
    if not duel.hit_points[loser]:
        _fall(game, game.units[duel.order[1 - loser]], game.units[duel.order[loser]])


def answer_flee(game: DragonsGame, duel: Duel, answer: str) -> bool:
    """Whether the dragon whose turn it is got away."""
    index = duel.may_still_flee.pop(0)
    if answer == PASS:
        return False
    unit, figures = game.units[duel.order[index]], game.figures
    strength = rolls.strength_modifier(game, unit)
    fled = game.dice.decide(rolls.reaches, figures.die, figures.flee_needs - strength.total)
    if game.recording:
        game.report(events.FleeRoll(strength.check(unit.name, game.dice.report()), figures.flee_needs, fled))
    if fled:
        assert unit.dragon
        unit.dragon.fled = True
        _end(game, game.units[duel.order[1 - index]], unit, "fled")
    else:
        game.cite("failed_flight")
    return fled


def _fall(game: DragonsGame, winner: SubUnit, loser: SubUnit) -> None:
    assert winner.dragon
    figures = game.figures
    winner.dragon.kills += 1
    mark_defeated(figures, loser)
    fate = game.dice.decide(rolls.fatality, figures.die, figures.dragon_lives, figures.lightly_wounded)
    for die in game.dice.report():
        game.report(events.FatalityRoll(loser.name, die, fate, figures.dragon_lives))
        if die.face == figures.lightly_wounded - 1 and fate == "badly wounded":
            game.cite("fatality_bands")
    if fate == "wounded":
        recovery.start_healing(game, loser)
        game.cite("healing")
    if fate == "dead":
        rider = game.commanders[loser.commander]
        lives = game.dice.decide(rolls.reaches, figures.die, figures.rider_lives)
        rider.status = rider.status if lives else "dead"
        for die in game.dice.report():
            game.report(events.FatalityRoll(rider.name, die, "alive" if lives else "dead", figures.rider_lives, True))
    _end(game, winner, loser, fate)


def _end(game: DragonsGame, winner: SubUnit, loser: SubUnit, fate: str) -> None:
    assert winner.dragon and loser.dragon
    winner.dragon.seasoned = loser.dragon.seasoned = True
    winner.dragon.fled = False
    game.now.scene.duel, game.now.victor = None, winner.id
    game.report(events.DuelEnded(winner.name, loser.name, fate, winner.dragon.kills))
    if game.open_battle:
        field.leave(game, loser, fate)
        field.end_if_a_side_is_gone(game)
    loser.status = fate

"""Named modifiers that the game master gives."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TypeAlias

from msgspec import structs

from bannerman.engine.game import Force, Game
from bannerman.engine.state import Battle, Formation, GivenBonus, Scene, Step, Unit
from bannerman.events.referee import BonusEnded
from bannerman.text.names import fold

Holder: TypeAlias = Formation | Unit


def holder_of(force: Force) -> Holder:
    """Return what holds the bonuses of a force. A named unit of one sub unit has one set, by either name."""
    return force.formation if force.whole or force.name == force.formation.name else force.units[0]


def next_id(game: Game, force: Force) -> int:
    """Return an id above those of its other bonuses. One of the campaign's ids would tell of hidden troops."""
    held = [*game.formations[force.formation.army].bonuses, *force.formation.bonuses]
    for unit in force.units:
        held += unit.bonuses + game.formations[unit.formation].bonuses
    return 1 + max([each.id for each in held], default=0)


def give(force: Force, bonus: GivenBonus) -> list[Holder]:
    """Add a bonus in place of any with the same reason, and return who holds it.

    Each sub unit counts its own engagements, so each holds a bonus that is counted in them.
    """
    holder, reason = holder_of(force), fold(bonus.reason)
    if holder.bonuses:
        holder.bonuses = tuple(each for each in holder.bonuses if fold(each.reason) != reason)
    for unit in force.units:
        if unit.bonuses:
            unit.bonuses = tuple(
                each
                for each in unit.bonuses
                if fold(each.reason) != reason or (each.engagements is None and bonus.engagements is None)
            )
    holders: list[Holder] = [holder] if bonus.engagements is None else [*force.units]
    for each in holders:
        each.bonuses += (bonus,)
    return holders


def begin_engagement(unit: Unit) -> bool:
    """Count an engagement against its bonuses, and return whether it is the last for any."""
    counts = [each.engagements for each in unit.bonuses]
    if any(counts):
        counted = [
            structs.replace(each, engagements=each.engagements - 1) if each.engagements else each
            for each in unit.bonuses
        ]
        unit.bonuses = tuple(counted)
    return 1 in counts


def end_engagement(game: Game, step: Step) -> None:
    if unit := game.units.get(step.actor):
        unit.bonuses = tuple(each for each in unit.bonuses if each.engagements != 0)


def last_id(unit: Unit) -> int:
    """Return the id of the last bonus that was given to a sub unit itself, or 0."""
    return unit.bonuses[-1].id if unit.bonuses else 0


def use_up(unit: Unit, up_to: int) -> None:
    """Count a finished engagement against those of its bonuses that were given up to this id."""
    kept = []
    for each in unit.bonuses:
        if each.engagements is None or each.id > up_to:
            kept.append(each)
        elif each.engagements > 1:
            kept.append(structs.replace(each, engagements=each.engagements - 1))
    unit.bonuses = tuple(kept)


def on_all(game: Game, force: Force) -> list[GivenBonus]:
    """Return the bonuses that every sub unit of a formation has."""
    first, *others = [on(game, unit) for unit in force.units] or [force.formation.bonuses]
    return [each for each in first if all(each in held for held in others)]


def on(game: Game, unit: Unit) -> Sequence[GivenBonus]:
    """Return a sub unit's bonuses in the order given, with those of its formation and its army."""
    shared = game.formations[unit.army].bonuses
    if unit.formation != unit.army:
        shared += game.formations[unit.formation].bonuses
    return sorted(shared + unit.bonuses, key=attrgetter("id")) if shared else unit.bonuses


def _holders(game: Game, battle: Battle[Scene]) -> Iterator[Holder]:
    units = [game.units[member] for side in battle.sides for member in side.deployed]
    formations = dict.fromkeys(number for unit in units for number in (unit.army, unit.formation))
    holders: list[Holder] = [*(game.formations[number] for number in formations), *units]
    return (holder for holder in holders if holder.bonuses)


def count_a_round(game: Game) -> None:
    for holder in _holders(game, game.battle):
        for bonus in (each for each in holder.bonuses if each.rounds == 1):
            game.report(BonusEnded(holder.name, [bonus.reason]), holder.army)
        holder.bonuses = tuple(
            structs.replace(each, rounds=each.rounds - 1) if isinstance(each.rounds, int) else each
            for each in holder.bonuses
            if each.rounds != 1
        )


def end_with_the_battle(game: Game, battle: Battle[Scene]) -> None:
    for holder in _holders(game, battle):
        holder.bonuses = tuple(each for each in holder.bonuses if each.rounds == "always" and each.engagements != 0)

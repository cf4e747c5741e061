"""A battle as it stands now for one reader, with the orders that they may see. `render.picture.svg` draws it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from bannerman.engine import field, names, spares
from bannerman.engine.game import Game
from bannerman.engine.state import Assignment, HeldOrder
from bannerman.engine.verbs import OWN, Verb
from bannerman.events.field import FIGHTING
from bannerman.refusal import Refusal
from bannerman.render.standings import Fighting, ShownOrder, Standing, sides_of, where
from bannerman.service.table.visit import Visit


def standing_for(reader: Visit, number: int) -> Standing:
    """Return how an open battle stands. It is drawn from the reader's view, which has no enemy's held orders."""
    with (view := reader.run.interpreter()).speaking(reader.speaker):
        game = view.game.at(number)
        battle = game.battle
        orders = dict(_orders(game, reader.run.catalog.verbs))
        place = where(battle.place, battle.terrain)
        return Standing(f"Round {battle.round}", sides_of(field.arrays_now(game)), Fighting(), place, orders)


def _orders(game: Game, verbs: Mapping[str, Verb]) -> Iterator[tuple[str, ShownOrder]]:
    """Yield each sub unit's order. A held one comes later than the one in force that it will replace."""
    for member, assignment in spares.in_force(game).items():
        unit = game.units[member]
        words = f"{assignment.kind} {spares.target_name(game, assignment)}".strip()
        yield unit.name, ShownOrder(words, _target(game, assignment, unit.side), is_held=False)
    for held in game.battle.held:
        shown = _held(game, verbs[held.verb], held)
        yield from ((game.units[member].name, shown) for member in held.units if member in game.units)


def _held(game: Game, verb: Verb, held: HeldOrder) -> ShownOrder:
    # A badge is small, and its tile says what it is on, so `dragon attack` is `attack`.
    words, target = held.verb.split()[-1:], ""
    for parameter, text in zip(verb.parameters, held.arguments, strict=True):
        if not text or OWN in parameter.marks:
            continue
        words.append(text)
        if parameter.kind != "word":
            # What the order names may have gone since. It then lapses with the round, and has no arrow.
            with suppress(Refusal):
                force = names.as_force(game, names.lookup(game, text))
                present = [unit.id for unit in force.units if unit.status == FIGHTING]
                unit = present[0] if len(present) == 1 else 0
                target = _target(game, Assignment(held.verb, unit, force.formation.id), held.side)
    return ShownOrder(" ".join(words), target)


def _target(game: Game, assignment: Assignment, side: int) -> str:
    """Name the sub unit that an order is aimed at, or nothing if only the round will tell."""
    member = assignment.unit
    if assignment.kind == spares.FLANK:
        member = spares.flank_target(game, assignment, game.battle.sides[1 - side])
    elif not member and assignment.formation and len(members := game.formations[assignment.formation].members) == 1:
        member = members[0]
    return game.units[member].name if member else ""

"""The prompt's toolbar, and its suggestion of what to type next."""

from collections.abc import Iterator

from msgspec import Struct

from bannerman.engine import battles, field, names, players, spares
from bannerman.engine.game import Game
from bannerman.engine.verbs import Order
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.text.english import counted, listed, told_apart
from bannerman.text.names import typed


class Guidance(Struct):
    toolbar: str
    next_step: str
    answers: list[str]
    """The answers that may be given, if the fighting is paused."""


def guidance_for(view: Interpreter) -> Guidance:
    question = orders.open_question(view)
    return Guidance(_toolbar(view), _next_step(view), question.answers if question else [])


def _current(view: Interpreter) -> Game:
    """Return the game as seen from the current battle, or from outside any if it is unclear which that is."""
    return view.game.at(view.current_battle_if_clear())


def _toolbar(view: Interpreter) -> str:
    game, question = _current(view), orders.open_question(view)
    asked = battles.who_must_answer(game, question) if question else ""
    parts, others = [game.book.name], len(game.campaign.open_battles) - game.in_battle
    if game.in_battle:
        sides = [field.array(game, side, []) for side in game.battle.sides]
        figures = told_apart([side.score for side in sides])
        scores = " vs ".join(f"{listed(side.armies)} {figure}" for side, figure in zip(sides, figures, strict=True))
        which = f"battle {game.number}, " if others else ""
        parts += [f"{which}round {game.battle.round}", f"score: {scores}"]
        parts += [f"waiting for {asked or battles.waiting_for(game)}", *([f"{others} more open"] if others else [])]
    else:
        still_open = f"{counted(others, 'battle')} open" if others else "no battle open"
        parts += [f"week {game.campaign.counters.weeks}", f"waiting for {asked}" if asked else still_open]
    return " " + " | ".join(parts)


def _next_step(view: Interpreter) -> str:
    game = _current(view)
    if orders.open_question(view):
        return ""
    if view.speaker.role == "player":
        return "Next: give your orders and then ready; or orders, status or odds"
    if players.in_battle(game):
        return "Next: paste the players' orders; or receipts, or round now" if players.silent(game) else "Next: round"
    if game.in_battle:
        return f"Next: {listed([*_orders_for_the_idle(view, game), 'odds', 'round', 'fight'], 'or')}"
    if game.campaign.open_battles:
        return f"Next: battles, or choose one, like battle {min(game.campaign.open_battles)}"
    if game.campaign.counters.battles:
        return "Next: export html report.html, status, advance 1 week, or deploy again"
    armies = [typed(each.name) for each in names.all_formations(game) if each.kind == "army"]
    if len(armies) > 1:
        return f"Next: deploy {armies[0]} vs {armies[1]}, or raise more troops"
    name = "Lannister" if armies == ["Stark"] else "Stark"
    return f"Next: raise {'its enemy' if armies else 'an army'}, like army {name} {game.book.typical_army}"


def _orders_for_the_idle(view: Interpreter, game: Game) -> Iterator[str]:
    """Yield an example of an order for each side's spare sub units and dragons that have none yet."""
    battle, orders = game.battle, spares.in_force(game)
    for index, side in enumerate(battle.sides):
        for end in spares.ends(battle.sides[1 - index])[:1]:
            target = game.units[end].name
            if any(unit.id not in orders for unit in spares.can_take_an_order(game, index)):
                yield f"flank {typed(target)}"
            if side.roving.keys() - orders.keys():
                yield view.catalog.verbs[game.book.roving_verbs[0]].spell(Order("", (target,)))

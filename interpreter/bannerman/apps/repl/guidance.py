"""What the prompt says about where the game stands, and what to type next."""

from bannerman.engine import field
from bannerman.engine import spares as orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.storage.tables import shelf
from bannerman.text.english import decimal, listed
from bannerman.text.names import typed

WELCOME = """Bannerman. A whole battle takes four lines:

  army Stark 3000
  army Lannister 2000
  deploy Stark vs Lannister
  fight

Tab completes, help lists the statements, undo takes one back, and Ctrl-D leaves.
Orders copied from chat can be pasted straight in.
"""


def toolbar(view: Interpreter) -> str:
    game, question = view.game, view.state.now.question
    parts = [game.book.name]
    if battle := game.open_battle:
        sides = (field.array(game, side, []) for side in battle.sides)
        standing = " vs ".join(f"{listed(side.armies)} {decimal(round(side.score, 1))}" for side in sides)
        parts += [f"round {battle.round}", f"{game.book.measure}: {standing}"]
    else:
        parts += [f"week {game.now.weeks}"]
    waiting = f"waiting for {question.army}" if question else "waiting for orders" if battle else "no battle open"
    return " " + " | ".join([*parts, waiting])


def next_step(view: Interpreter) -> str:
    game = view.game
    if game.now.question:
        return ""
    if battle := game.open_battle:
        ideas = []
        for side in (0, 1):
            idle = [unit for unit in orders.can_take_an_order(game, side) if unit.id not in battle.orders]
            targets = [typed(game.units[end].name) for end in orders.ends(battle.sides[1 - side])]
            if idle and targets:
                ideas.append(f"flank {targets[0]}")
            if targets and battle.sides[side].roving.keys() - battle.orders.keys():
                ideas.append(f"dragon attack {targets[0]}")
        return f"Next: {listed([*ideas, 'odds', 'round', 'fight'], 'or')}"
    if game.now.battle:
        return "Next: export html report.html, status, advance 1 week, or deploy again"
    armies = [
        typed(each.name)
        for each in sorted(shelf(view.state.names).load_all().values(), key=lambda each: each.id)
        if each.kind == "army"
    ]
    if len(armies) > 1:
        return f"Next: deploy {armies[0]} vs {armies[1]}, or raise more troops"
    name, size = "Lannister" if armies == ["Stark"] else "Stark", 3000 if game.book.measure == "morale" else 300
    return f"Next: raise {'its enemy' if armies else 'an army'}, like army {name} {size}"

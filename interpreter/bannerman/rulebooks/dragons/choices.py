"""`orders ARMY:`, which says when an army overturns rolls and whether its dragons flee."""

from typing import cast

from bannerman.commands.items import keyed_items
from bannerman.engine import rights
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import GivenOrder
from bannerman.language import statements as st
from bannerman.refusal import Mistake
from bannerman.rulebooks.dragons.events import ChoicesSet
from bannerman.rulebooks.dragons.state import DragonsFormation, DragonsGame, flee_choice
from bannerman.text.names import typed


@command(
    "orders ARMY: CHOICES",
    "orders Stark: overturn ask, flee never",
    Trait.ORDER,
    topic="Battle",
    who=Who.COMMANDER,
    subject="known",
)
def set_choices(context: Interpreter, statement: st.Declaration) -> None:
    """Say in advance when an army overturns a roll (first, late, ask, never) or flees (always, ask, never)."""
    force = context.scope.formation(statement.name)
    is_a_dragon = force.formation.kind == "dragon"
    number = force.formation.id if is_a_dragon else context.scope.army(statement.name).id
    game = cast(DragonsGame, context.game_for("orders", [force], even_if_paused=True))
    named, choices = game.formations[number], {item.key: str(item.value) for item in keyed_items(statement)}
    if is_a_dragon and "overturn" in choices:
        hint = f"write orders {typed(game.formations[named.army].name)}: overturn {choices['overturn']}"
        raise Mistake(f"overturns belong to the army, and {named.name} is a dragon", hint)
    parts = [named, *(game.formations[each] for each in named.attached)]
    own = [part for part in parts if _may_choose_for(context, game, part)]
    own_dragons = [part for part in own if part.kind == "dragon"]
    only_for_dragons = is_a_dragon or named not in own
    if named not in own and ("overturn" in choices or not own_dragons):
        rights.require_command(game, context.speaker, context.whole.settings, named.name, named)
    if not game.encounter.question:
        # A change in the middle of one round is no order for the next.
        setting = " ".join([named.name, *sorted(choices)])
        orders.note_order(context, game.number, GivenOrder(set_choices, [], setting=setting))
    if only_for_dragons:
        _choose_for_dragons(game, own_dragons, choices["flee"])
    else:
        others = [part for part in parts if part.kind == "dragon" and part not in own_dragons]
        _choose_for_army(game, named, choices, own_dragons, others)


def _may_choose_for(context: Interpreter, game: DragonsGame, formation: DragonsFormation) -> bool:
    return context.is_supposing or rights.commands(game, context.speaker, context.whole.settings, formation)


def _choose_for_dragons(game: DragonsGame, dragons: list[DragonsFormation], flee: str) -> None:
    for dragon in dragons:
        dragon.own_flee = flee
        game.report(ChoicesSet(dragon.name, "", flee), dragon.army)


def _choose_for_army(
    game: DragonsGame,
    army: DragonsFormation,
    choices: dict[str, str],
    own_dragons: list[DragonsFormation],
    other_dragons: list[DragonsFormation],
) -> None:
    """Set an army's choices. The dragons that somebody else plays keep the choice that they have."""
    if "flee" in choices:
        for dragon in other_dragons:
            dragon.own_flee = flee_choice(game, dragon)
        for dragon in own_dragons:
            dragon.own_flee = ""
    army.overturn, army.flee = choices.get("overturn", army.overturn), choices.get("flee", army.flee)
    unchanged = [dragon.name for dragon in other_dragons if "flee" in choices]
    game.report(ChoicesSet(army.name, army.overturn, army.flee, unchanged))

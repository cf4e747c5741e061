"""Answering a pause: to overturn a roll, or to flee a duel."""

from typing import Annotated

from bannerman.engine import names
from bannerman.engine.verbs import FOLLOWS_AN_ANSWER, Plan, Trait, Who, order
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons import duel, morale, overturns
from bannerman.rulebooks.dragons.state import DragonsGame
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_TRAITS = Trait.PLAYS | Trait.ANSWERS


@order("use WHAT FAMILY", "use mages", _TRAITS, who=Who.COMMANDER)
def use(game: DragonsGame, means: str, family: Annotated[str, FOLLOWS_AN_ANSWER] | None) -> Plan:
    """When the battle stops to ask, overturn the roll with specialists, mages or a scorpion."""
    plan = _plan(game, f"use {means}", family)
    if family and f"use {means}" != overturns.SPECIALISTS:
        raise Mistake(f"use {means} takes no name", "only specialists have a family")
    left = game.encounter.question.families if game.encounter.question else []
    if family and fold(family) not in map(fold, left):
        hint = suggest(family, left, f"there are still those of {listed(left)}")
        raise Refusal(f'no specialists of the family "{family}" are left in this battle', hint)
    return plan


@order("flee", "flee", _TRAITS, who=Who.COMMANDER)
def flee(game: DragonsGame) -> Plan:
    """When the battle stops to ask, have the dragon try to flee its duel."""
    return _plan(game, duel.FLEE)


@order("pass", "pass", _TRAITS, who=Who.COMMANDER)
def let_pass(game: DragonsGame) -> Plan:
    """When the battle stops to ask, let the roll stand, or have the dragon fight on."""
    return _plan(game, morale.PASS)


def _plan(game: DragonsGame, choice: str, family: str | None = None) -> Plan:
    question = game.encounter.question
    if question is None:
        raise Refusal("nobody is being asked to choose", "a battle pauses after orders ARMY: overturn ask, flee ask")
    if choice not in question.answers:
        raise Refusal(f'{question.army} cannot "{choice}" now', f"the answers are {listed(question.answers, 'or')}")
    asked = names.as_force(game, names.lookup(game, question.unit))
    return Plan(lambda: answer(game, f"{choice} {family}" if family else choice), asked.units)


def answer(game: DragonsGame, choice: str) -> None:
    scene = game.encounter.scene
    game.encounter.question = None
    if blow := scene.blow:
        scene.blow = None
        morale.answer_overturn(game, blow, choice)
    elif scene.duel:
        duel.answer_flee(game, scene.duel, choice)

"""War and Dragon Combat, as the field and the runtime see it."""

from bannerman.engine.game import Rulebook
from bannerman.engine.state import STATUSES
from bannerman.refusal import Refusal
from bannerman.rulebooks.dragons import (
    dragon_attack,
    duel,
    engagement,
    figures,
    leaving,
    morale,
    muster,
    outcome,
    recovery,
)
from bannerman.rulebooks.dragons.attributes import ATTRIBUTES
from bannerman.rulebooks.dragons.rulings import RULINGS
from bannerman.rulebooks.dragons.state import DragonsGame, Scene, SubUnit
from bannerman.text.english import listed


def _answer(game: DragonsGame, answer: str) -> None:
    question, scene = game.now.question, game.now.scene
    if question is None:
        raise Refusal("nobody is being asked to choose", "a battle pauses after orders ARMY: overturn ask, flee ask")
    if " ".join(answer.split()[:2]) not in question.answers:
        raise Refusal(f'{question.army} cannot "{answer}" now', f"the answers are {listed(question.answers, 'or')}")
    game.now.question = None
    if blow := scene.blow:
        scene.blow = None
        morale.answer_overturn(game, blow, answer)
    elif scene.duel:
        duel.answer_flee(game, scene.duel, answer)


BOOK = Rulebook[SubUnit, Scene, figures.Figures](
    name="dragons",
    title="War and Dragon Combat",
    unit_type=SubUnit,
    scene_type=Scene,
    figures_type=figures.Figures,
    check_figures=figures.check,
    rulings=RULINGS,
    attributes=ATTRIBUTES,
    statuses=tuple(status for status in STATUSES if status not in ("routed", "destroyed")),
    words=lambda figures: {"troops": muster.TROOP_WORDS},
    card=recovery.card,
    secrets=lambda game, unit: [],
    read_troops=muster.read_troops,
    raise_troops=muster.raise_troops,
    split=muster.split,
    merge=muster.merge,
    why_unfit=recovery.why_unfit,
    read_terrain=muster.read_terrain,
    take_the_field=outcome.take_the_field,
    engage=engagement.ENGAGE,
    after_the_line=dragon_attack.plan_attacks,
    steps={
        engagement.ENGAGE: engagement.engage,
        dragon_attack.ATTACK: dragon_attack.attack,
        duel.INITIATIVE: duel.initiative,
        duel.EXCHANGE: duel.exchange,
    },
    answer=_answer,
    contestants=lambda game: game.now.scene.duel.order if game.now.scene.duel else (),
    score=lambda game, units: float(outcome.score(units)),
    measure="morale",
    end_round=outcome.end_round,
    has_round_limit=True,
    conclude=outcome.conclude,
    may_retreat=leaving.may_retreat,
    retreat=leaving.retreat,
    surrender=leaving.surrender,
    recover=recovery.recover,
)

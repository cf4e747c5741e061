"""War Systems, as the field and the runtime see it."""

from functools import partial

from bannerman.engine.game import Rulebook
from bannerman.engine.state import FIGHTING, READY
from bannerman.rulebooks.warsystems import clash, figures, groups, muster
from bannerman.rulebooks.warsystems.attributes import ATTRIBUTES
from bannerman.rulebooks.warsystems.rulings import RULINGS
from bannerman.rulebooks.warsystems.state import Group, Scene

BOOK = Rulebook[Group, Scene, figures.Figures](
    name="warsystems",
    title="War Systems",
    unit_type=Group,
    scene_type=Scene,
    figures_type=figures.Figures,
    check_figures=figures.check,
    rulings=RULINGS,
    attributes=ATTRIBUTES,
    statuses=(FIGHTING, READY, "retreated", "surrendered", "routed", "destroyed"),
    words=lambda known: {
        "troops": muster.TROOP_WORDS,
        "races": list(known.races),
        "terrains": known.terrains,
        "tactics": list(known.tactics),
        "fatigues": list(figures.FATIGUES),
    },
    card=groups.card,
    secrets=groups.secrets,
    read_troops=muster.read_troops,
    raise_troops=muster.raise_troops,
    split=muster.split,
    merge=muster.merge,
    why_unfit=groups.why_unfit,
    read_terrain=muster.read_terrain,
    take_the_field=groups.take_the_field,
    engage=clash.ENGAGE,
    after_the_line=lambda game: [],
    steps={clash.ENGAGE: clash.engage, clash.SKIRMISH: clash.skirmish},
    answer=None,
    contestants=lambda game: (),
    score=lambda game, units: sum(group.men for group in units if group.status == FIGHTING),
    measure="men",
    end_round=groups.end_round,
    has_round_limit=False,
    conclude=lambda game, winner: None,
    may_retreat=lambda game, group: True,
    retreat=partial(groups.leave_as, "retreated"),
    surrender=partial(groups.leave_as, "surrendered"),
    recover=None,
)

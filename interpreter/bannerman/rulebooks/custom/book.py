"""The `Rulebook` class for `rules custom`."""

from collections.abc import Mapping
from pathlib import Path

from bannerman.commands import commanders
from bannerman.engine import rounds, tactics
from bannerman.engine.rulings import Ruling
from bannerman.engine.state import Formation
from bannerman.events.odds import UnitOdds
from bannerman.refusal import Mistake
from bannerman.rulebooks.custom import fighting, muster
from bannerman.rulebooks.custom.attributes import ATTRIBUTES
from bannerman.rulebooks.custom.events import WORDING
from bannerman.rulebooks.custom.figures import Figures
from bannerman.rulebooks.custom.state import CustomScene, CustomUnit, cut_morale

_RULINGS = {
    "no_rule": Ruling(
        'Nothing happens in an engagement until every engagement "NAME" {{ … }} says what.',
        "A custom rulebook has no rolls of its own.",
    )
}


class Custom(tactics.RulebookWithTactics[CustomUnit, CustomScene, Figures]):
    name = "custom"
    title = "Rules of your own"
    folder = Path(__file__).parent
    unit_type = CustomUnit
    formation_type = Formation
    scene_type = CustomScene
    figures_type = Figures
    verbs = (commanders.declare, tactics.choose)
    keywords = commanders.KEYWORDS
    wording = WORDING
    rulings = _RULINGS
    attributes = ATTRIBUTES
    steps = {rounds.ENGAGE: fighting.engage}
    measure = "morale"
    contest = ""
    risk = "troops lost or routed"
    typical_army = 3000
    has_commanders = has_round_limit = heals_with_time = is_scripted = True

    read_troops = staticmethod(muster.read_troops)
    raise_troops = staticmethod(muster.raise_troops)
    sub_unit_size = staticmethod(muster.sub_unit_size)
    made_of = staticmethod(muster.made_of)
    split = staticmethod(muster.split)
    plan_merge = staticmethod(muster.plan_merge)
    card = staticmethod(muster.card)
    why_unfit = staticmethod(muster.why_unfit)
    read_terrain = staticmethod(muster.read_terrain)
    cut_morale = staticmethod(cut_morale)
    recover = staticmethod(muster.recover)
    take_the_field = staticmethod(fighting.take_the_field)
    settle = staticmethod(fighting.settle)
    end_round = staticmethod(fighting.end_round)

    def title_under(self, figures: Figures) -> str:
        return figures.title

    def measure_under(self, figures: Figures) -> str:
        return figures.score

    def check_figures(self, figures: Figures) -> None:
        """Accept any figures, as none depends on another."""

    def words(self, figures: Figures) -> Mapping[str, list[str]]:
        return {"troops": ["men"], "tactics": list(figures.tactics)}

    def add_family(self, formation: Formation, family: str) -> None:
        raise Mistake("this rulebook has no use for an army's families", 'track family = "" gives each army one')

    def kinds_in(self, unit: CustomUnit) -> list[str]:
        return [each.name for each in unit.contingents if each.name]

    def score(self, figures: Figures, units: list[CustomUnit]) -> float:
        return float(fighting.score(figures, units))

    def risk_to(self, units: list[UnitOdds]) -> float:
        """Return the share of men who fall, or whose sub unit is routed or taken."""
        lost = 0.0
        for unit in units:
            breaks = sum(unit.fates.get(status, 0) for status in ("routed", "escaped", "captured", "surrendered"))
            lost += unit.men_lost + breaks * (unit.men - unit.men_lost)
        return lost / (sum(unit.men for unit in units) or 1)

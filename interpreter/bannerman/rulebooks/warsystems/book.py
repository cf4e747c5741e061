"""The `Rulebook` for War Systems."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from bannerman.engine import rounds, tactics
from bannerman.engine.state import Formation, Scene
from bannerman.engine.troops import kind_of
from bannerman.events.field import FIGHTING, SOLDIERS
from bannerman.events.odds import UnitOdds
from bannerman.rulebooks.warsystems import clash, commands, groups, muster
from bannerman.rulebooks.warsystems.attributes import ATTRIBUTES
from bannerman.rulebooks.warsystems.figures import FATIGUES, Figures, check
from bannerman.rulebooks.warsystems.rulings import RULINGS
from bannerman.rulebooks.warsystems.state import Group, WarGame
from bannerman.rulebooks.warsystems.wording import WORDING


class WarSystems(tactics.RulebookWithTactics[Group, Scene, Figures]):
    name = "warsystems"
    title = "War Systems"
    folder = Path(__file__).parent
    unit_type = Group
    formation_type = Formation
    scene_type = Scene
    figures_type = Figures
    verbs = commands.VERBS
    keywords = commands.KEYWORDS
    wording = WORDING
    rulings = RULINGS
    attributes = ATTRIBUTES
    steps = {rounds.ENGAGE: clash.engage, clash.SKIRMISH: clash.skirmish}
    measure = "men"
    contest = "clash"
    risk = "men lost"
    typical_army = 300
    is_replayed = True

    check_figures = staticmethod(check)
    read_troops = staticmethod(muster.read_troops)
    raise_troops = staticmethod(muster.raise_troops)
    as_raised = staticmethod(muster.as_raised)
    sub_unit_size = staticmethod(muster.sub_unit_size)
    split = staticmethod(muster.split)
    plan_merge = staticmethod(muster.plan_merge)
    card = staticmethod(groups.card)
    why_unfit = staticmethod(groups.why_unfit)
    read_terrain = staticmethod(muster.read_terrain)
    take_the_field = staticmethod(groups.take_the_field)
    end_round = staticmethod(groups.end_round)
    pass_a_week = staticmethod(groups.pass_a_week)

    def words(self, figures: Figures) -> Mapping[str, list[str]]:
        return {
            "troops": muster.TROOP_WORDS,
            "races": list(figures.races),
            "terrains": figures.terrains,
            "tactics": list(figures.tactics),
            "fatigues": list(FATIGUES),
        }

    def kinds_in(self, unit: Group) -> list[str]:
        races = [each.race for each in unit.contingents]
        plurals = [f"{race[:-1]}ves" for race in races if race.endswith("f")]
        classes = [each.kind for each in unit.contingents if each.kind != SOLDIERS and kind_of(each) == each.kind]
        return [*races, *plurals, *classes, *(each.name for each in unit.contingents if each.name)]

    def secrets(self, game: WarGame, unit: Group) -> list[str]:
        notes = super().secrets(game, unit) + ["hidden"] * unit.hidden
        if notes and (pool := groups.present_pool(game, unit)) != groups.present_pool(game, unit.as_seen()):
            notes.append(f"throws {pool}")
        return notes

    def without_secrets(self, unit: Group) -> Group:
        return unit.as_seen()

    def as_contestant(self, game: WarGame, unit: Group) -> Group:
        shown = structs.replace(unit, tactic="", shown_tactic="", hidden=False, has_clashed=False)
        return structs.replace(shown, battle=0, side=0, wave=0, ground=0, deployed_with=0)

    def score(self, figures: Figures, units: list[Group]) -> float:
        return sum(group.men for group in units if group.status == FIGHTING)

    def risk_to(self, units: list[UnitOdds]) -> float:
        return sum(unit.men_lost for unit in units) / sum(unit.men for unit in units)

    def assume(self, game: WarGame, side: int, guess: str) -> None:
        super().assume(game, side, guess)
        for member in game.battle.sides[side].deployed:
            game.units[member].hidden = False

"""The `Rulebook` for War and Dragon Combat."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import structs

from bannerman.engine import field, rounds
from bannerman.engine.rulebook import Rulebook
from bannerman.engine.verbs import Order
from bannerman.events.odds import UnitOdds
from bannerman.rulebooks.dragons import (
    cards,
    commands,
    dragon_attack,
    duel,
    engagement,
    enlisting,
    leaving,
    muster,
    outcome,
    overturns,
    pauses,
    recovery,
)
from bannerman.rulebooks.dragons.attributes import ATTRIBUTES
from bannerman.rulebooks.dragons.figures import Figures, check
from bannerman.rulebooks.dragons.rulings import RULINGS
from bannerman.rulebooks.dragons.state import DragonsFormation, DragonsGame, DragonsScene, SubUnit, cut_morale
from bannerman.rulebooks.dragons.wording import WORDING

_MOST_TARGETS_IN_ADVICE = 8


class Dragons(Rulebook[SubUnit, DragonsFormation, DragonsScene, Figures]):
    name = "dragons"
    title = "War and Dragon Combat"
    folder = Path(__file__).parent
    unit_type = SubUnit
    formation_type = DragonsFormation
    scene_type = DragonsScene
    figures_type = Figures
    verbs = commands.VERBS
    keywords = commands.KEYWORDS
    wording = WORDING
    rulings = RULINGS
    attributes = ATTRIBUTES
    steps = {
        rounds.ENGAGE: engagement.engage,
        dragon_attack.ATTACK: dragon_attack.attack,
        duel.INITIATIVE: duel.initiative,
        duel.EXCHANGE: duel.exchange,
    }
    measure = "morale"
    contest = "duel"
    risk = "risk of capture"
    typical_army = 3000
    has_commanders = has_round_limit = has_pauses = heals_with_time = True
    roving_verbs = ("dragon attack", "dragon hold")
    is_replayed = True
    moves = {leaving.ROUT: leaving.rout_by_name, enlisting.PERSUADE: enlisting.persuade}
    fields_with_ids = ("overturns", "shots", "hostages", "winner", "loser", "order")

    check_figures = staticmethod(check)
    read_troops = staticmethod(muster.read_troops)
    raise_troops = staticmethod(muster.raise_troops)
    add_troops = staticmethod(muster.add_troops)
    sub_unit_size = staticmethod(muster.sub_unit_size)
    troops_of = staticmethod(muster.troops_of)
    made_of = staticmethod(muster.made_of)
    split = staticmethod(muster.split)
    plan_merge = staticmethod(muster.plan_merge)
    card = staticmethod(cards.card)
    army_notes = staticmethod(cards.army_notes)
    why_unfit = staticmethod(recovery.why_unfit)
    read_terrain = staticmethod(muster.read_terrain)
    take_the_field = staticmethod(outcome.take_the_field)
    after_the_line = staticmethod(dragon_attack.schedule_attacks)
    end_round = staticmethod(outcome.end_round)
    conclude = staticmethod(outcome.conclude)
    plan_retreat = staticmethod(leaving.plan_retreat)
    surrender = staticmethod(leaving.surrender)
    cut_morale = staticmethod(cut_morale)
    recover = staticmethod(recovery.recover)
    answer = staticmethod(pauses.answer)
    as_contestant = staticmethod(duel.as_duellist)

    def words(self, figures: Figures) -> Mapping[str, list[str]]:
        return {"troops": muster.TROOP_WORDS}

    def without_choices(self, formation: DragonsFormation) -> DragonsFormation:
        if formation.own_flee or self.choices(formation):
            return structs.replace(formation, overturn="first", flee="always", own_flee="")
        return formation

    def secrets(self, game: DragonsGame, unit: SubUnit) -> list[str]:
        choice = game.formations[unit.formation].own_flee if unit.dragon else ""
        return [f"flee {choice}"] if choice else []

    def choices(self, army: DragonsFormation) -> list[str]:
        chosen = f"overturn {army.overturn}", f"flee {army.flee}"
        return [text for text in chosen if text not in ("overturn first", "flee always")]

    def families(self, game: DragonsGame, army: DragonsFormation) -> list[str]:
        return overturns.full_stock(game, army).families

    def roster_cells(self, game: DragonsGame, formation: DragonsFormation) -> Iterator[dict[str, str | int]]:
        if formation.kind == "dragon" and (dragon := game.select(formation).units[0].dragon):
            cells: dict[str, str | int] = {"age": dragon.age, "bonded": dragon.bonded, "kills": dragon.kills}
            yield {"kind": "dragon", **cells, "veteran": "yes" if dragon.seasoned else ""}
        for family in formation.families:
            yield {"family": family}

    def add_family(self, formation: DragonsFormation, family: str) -> None:
        formation.families.append(family)

    def score(self, figures: Figures, units: list[SubUnit]) -> float:
        return float(outcome.score(units))

    def orders_to_try(self, game: DragonsGame, army: DragonsFormation, side: int) -> Iterator[Order]:
        enemies = field.distinct_units(game, field.on_field(game, game.battle.sides[1 - side]))
        targets = sorted(enemies, key=lambda unit: (unit.in_line, unit.morale, unit.id))[:_MOST_TARGETS_IN_ADVICE]
        for dragon in (game.units[member] for member in game.battle.sides[side].roving):
            if dragon.army == army.id:
                yield from (Order("dragon attack", (target.name, dragon.name)) for target in targets)
                yield Order("dragon hold", (dragon.name,))
        yield Order("withdraw", (army.name,))

    def risk_to(self, units: list[UnitOdds]) -> float:
        """Return the mean chance that one of an army's sub units ends captured."""
        return sum(unit.fates.get("captured", 0) for unit in units) / len(units)

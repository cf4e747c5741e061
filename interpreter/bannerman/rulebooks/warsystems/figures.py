"""The figures and tables of War Systems. Their values are in figures.war."""

from fractions import Fraction
from typing import Annotated, TypeAlias

from msgspec import Struct

from bannerman.engine.figures import (
    UNBOUNDED,
    Band,
    Cell,
    SharedFigures,
    check_bands,
    dice,
    one_of,
    parse_dice,
    share,
    whole,
)
from bannerman.refusal import Mistake
from bannerman.text.spelling import suggest

Sides: TypeAlias = tuple[int, ...]
FATIGUES = ("none", "moderate", "severe")
HOLDS, FALLS_BACK, ROUTS = "holds", "falls back", "routs"
ANYWHERE, HIDDEN = "die", "hidden"
FLANK_TACTIC, AMBUSH_TACTIC = "flank", "ambush"


def _parse_ground(text: str) -> str:
    words = text.replace("_", " ")
    if words in (HOLDS, FALLS_BACK, ROUTS):
        return words
    if abs(int(text)) > 1000:
        raise ValueError
    return f"{int(text):+}" if int(text) else HOLDS


def _parse_tactic_die(text: str) -> tuple[int, Sides]:
    return (-1 if text.startswith("-") else 1), parse_dice(text[1:] if text[:1] in ("+", "-") else text)


_GROUND = Cell(
    "What it does", "holds, falls back, routs, or ground such as +1", _parse_ground, (HOLDS, FALLS_BACK, ROUTS)
)
_TACTIC_DIE = Cell(
    "What the row's tactic gains against the column's",
    "+1d4, -1d4 or none",
    _parse_tactic_die,
    ("+1d4", "-1d4", "none"),
)


class DieBand(Band, frozen=True):
    die: Annotated[Sides, dice("The die that this row gives")]


class ClericBand(DieBand, frozen=True):
    healing: Annotated[Fraction, share("The share of losses that return")]


class Effect(Struct, frozen=True):
    losses: Annotated[int, whole("Percent of its men that it loses")]
    fatigue: Annotated[str, one_of("The fatigue that it suffers", *FATIGUES)]
    ground: Annotated[str, _GROUND]


class Result(Band, frozen=True):
    winner: Effect
    loser: Effect


class Fatigue(Struct, frozen=True):
    die: Annotated[Sides, dice("The die taken off its rolls")]
    movement: Annotated[Fraction, share("The share of its movement that is left")]


class Recruits(Struct, frozen=True):
    level: Annotated[int, whole("Troops of this level or under are recruits")]
    instead_of: Annotated[Sides, dice("The size die that recruits do not get")]
    throw: Annotated[Sides, dice("What they throw in its place")]


class Figures(SharedFigures, frozen=True, eq=False):
    group: Annotated[int, whole("Men in each group that an army's own troops are cut into", 1, 1_000_000)]
    least_group: Annotated[int, whole("A remainder under this joins the last group", 0, 1_000_000)]
    company: Annotated[int, whole("A group throws a set of dice for so many men, or part", 1, 1_000_000)]
    default_level: Annotated[int, whole("The level of troops that are given none", 1)]
    least_share: Annotated[int, whole("A class under this percent of a group counts with the largest")]
    least_heads: Annotated[int, whole("A class of fewer heads counts with the largest", 0, 1_000_000)]
    race_share: Annotated[int, whole("A race needs more than this percent of the heads to give its die", 50)]
    break_point: Annotated[int, whole("Under fight, a group retreats below this percent of its men")]
    small_bonus: Annotated[str, one_of("Whether a small company's added dice are capped", "capped", "full")]
    fatigue: Annotated[str, one_of("How long fatigue takes its die", "until_rested", "next_roll")]
    margin: Annotated[str, one_of("Whether the difference is scaled down for large groups", "plain", "scaled")]
    recruits: Recruits
    moderate: Fatigue
    severe: Fatigue
    size: dict[str, DieBand]
    levels: dict[str, DieBand]
    mages: dict[str, DieBand]
    clerics: dict[str, ClericBand]
    paladins: dict[str, DieBand]
    races: dict[str, dict[str, Annotated[Sides, dice("A race's die: anywhere, in a terrain, or hidden")]]]
    tactics: dict[str, dict[str, Annotated[tuple[int, Sides], _TACTIC_DIE]]]
    results: dict[str, Result]

    def toll(self, fatigue: str) -> Fatigue:
        """Return what a degree of fatigue costs."""
        return {"moderate": self.moderate, "severe": self.severe}.get(fatigue) or Fatigue((), Fraction(1))

    @property
    def terrains(self) -> list[str]:
        places = (place for race in self.races.values() for place in race)
        return [place for place in dict.fromkeys(places) if place not in (ANYWHERE, HIDDEN)]


def check(figures: Figures) -> None:
    """Refuse figures whose tables have a gap, an overlap, a size with no die, or an unknown tactic."""
    check_bands("size", figures.size, figures.company)
    check_bands("levels", figures.levels, UNBOUNDED)
    check_bands("mages", figures.mages, 100)
    check_bands("clerics", figures.clerics, 100)
    check_bands("paladins", figures.paladins, 100)
    check_bands("results", figures.results, 1)
    for key, row in figures.size.items():
        if not row.die:
            raise Mistake(f"size.{key} needs a die, or its troops would throw nothing")
    for tactic, edges in figures.tactics.items():
        for against in edges.keys() - figures.tactics.keys():
            hint = suggest(against, figures.tactics, f"add it first, like rule tactics.{against}: {tactic} none")
            raise Mistake(f'tactics.{tactic} names "{against}", which is no tactic', hint)

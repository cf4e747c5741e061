"""The dice that a group throws, and why."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import chain, repeat

from msgspec import Struct, structs

from bannerman.engine.figures import band_for
from bannerman.engine.troops import CLERICS, MAGES, PALADINS
from bannerman.events.field import FIGHTING, SOLDIERS, Troops
from bannerman.rulebooks.warsystems.events import Cause
from bannerman.rulebooks.warsystems.figures import AMBUSH_TACTIC, ANYWHERE, HIDDEN, Figures, Sides
from bannerman.rulebooks.warsystems.state import Group

CLASSES = (SOLDIERS, MAGES, CLERICS, PALADINS)


class PoolDice(Struct, frozen=True):
    sides: int
    count: int
    cause: Cause


class Pool(Struct, frozen=True):
    parts: tuple[PoolDice, ...]
    """Largest dice first."""
    sides: Sides
    healing: Fraction
    companies: int
    rulings: tuple[str, ...]

    def __str__(self) -> str:
        return "+".join(f"{count}d{sides}" for sides, count in Counter(self.sides).items()) or "0"


def pool_of(figures: Figures, group: Group, terrain: str, tactic: str, hidden: bool) -> Pool:
    surprises = tactic == AMBUSH_TACTIC and not (group.has_clashed and group.status == FIGHTING)
    return pool_of_troops(figures, group.contingents, terrain, hidden or surprises)


@lru_cache(maxsize=4096)
def pool_of_troops(figures: Figures, contingents: tuple[Troops, ...], terrain: str, lurking: bool) -> Pool:
    men = sum(each.count for each in contingents)
    if not men:
        return Pool((), (), Fraction(0), 0, ())
    heads = {kind: sum(each.count for each in contingents if each.kind == kind) for kind in CLASSES}
    counted = _classes_that_count(figures, heads, men)
    level = sum(each.level * each.count for each in contingents) // men
    percents = {kind: _rounded_up(100 * heads[kind], men) for kind in counted}
    bonuses = [
        (band_for(figures.levels, level).die, Cause("level", amount=level)),
        *(
            (band_for(table, percents[kind]).die, Cause("share", kind, round(100 * heads[kind] / men, 1)))
            for kind, table in ((MAGES, figures.mages), (CLERICS, figures.clerics), (PALADINS, figures.paladins))
            if kind in counted
        ),
        *_race_die(figures, contingents, men, terrain, lurking),
    ]
    full, remainder = divmod(men, figures.company)
    tally: Counter[tuple[int, Cause]] = Counter()
    is_a_handful = bool(full) and 0 < remainder < figures.least_group
    together = {max(counted, key=counted.__getitem__): men}
    for size, companies, classes, added in (
        (figures.company, full, counted, bonuses),
        (remainder, int(remainder > 0), *((together, []) if is_a_handful else (counted, bonuses))),
    ):
        for die in _company_dice(figures, size, classes, level, added) if companies else ():
            tally[die] += companies
    parts = sorted(
        (PoolDice(sides, count, cause) for (sides, cause), count in tally.items()), key=lambda part: -part.sides
    )
    rulings = {
        "tokens": any(heads[kind] for kind in heads.keys() - counted.keys()),
        "handful": is_a_handful,
        "small_bonus": any(part.cause.capped_from for part in parts),
        "mixed_groups": len({(each.race, each.level) for each in contingents}) > 1,
    }
    return Pool(
        tuple(parts),
        tuple(chain.from_iterable(repeat(part.sides, part.count) for part in parts)),
        band_for(figures.clerics, percents[CLERICS]).healing if CLERICS in counted else Fraction(0),
        full + int(remainder > 0),
        tuple(name for name, applies in rulings.items() if applies),
    )


def _classes_that_count(figures: Figures, heads: dict[str, int], men: int) -> dict[str, int]:
    """Heads by class, with the token classes counted into the largest."""
    largest = max(heads, key=heads.__getitem__)
    enough = max(1, figures.least_heads, _rounded_up(figures.least_share * men, 100))
    counted = {kind: count for kind, count in heads.items() if kind == largest or count >= enough}
    counted[largest] += men - sum(counted.values())
    return counted


def _race_die(
    figures: Figures, contingents: tuple[Troops, ...], men: int, terrain: str, lurking: bool
) -> list[tuple[Sides, Cause]]:
    heads: Counter[str] = Counter()
    for each in contingents:
        heads[each.race] += each.count
    race, count = heads.most_common(1)[0]
    dice = figures.races.get(race, {}) if 100 * count > figures.race_share * men else {}
    for where in (HIDDEN if lurking else "", terrain, ANYWHERE):
        if where in dice:
            return [(dice[where], Cause("race", race, where="" if where == ANYWHERE else where))]
    return []


def _company_dice(
    figures: Figures, size: int, counted: dict[str, int], level: int, bonuses: list[tuple[Sides, Cause]]
) -> list[tuple[int, Cause]]:
    dice, men, recruits = [], sum(counted.values()), figures.recruits
    for kind, count in counted.items():
        heads = _rounded_up(count * size, men)
        die = band_for(figures.size, heads).die
        green = level <= recruits.level and die == recruits.instead_of
        dice += [
            (sides, Cause("recruits" if green else "size", kind, heads)) for sides in (recruits.throw if green else die)
        ]
    # A full company is never capped, even where a house rule gives a die larger than its size die.
    capped = figures.small_bonus == "capped" and size < figures.company
    cap = max(band_for(figures.size, size).die)
    for die, cause in bonuses:
        for sides in die:
            dice.append((cap, structs.replace(cause, capped_from=sides)) if capped and sides > cap else (sides, cause))
    return dice


def _rounded_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)

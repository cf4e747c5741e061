"""The dice that a group throws in a clash, each with its reason."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from msgspec import Struct, structs

from bannerman.dice.source import SignedDice
from bannerman.engine import bonuses
from bannerman.engine.figures import band_for
from bannerman.engine.state import GivenBonus
from bannerman.engine.troops import CLERICS, MAGES, PALADINS, total
from bannerman.events.field import FIGHTING, SOLDIERS, Troops
from bannerman.rulebooks.warsystems.events import Cause
from bannerman.rulebooks.warsystems.figures import AMBUSH_TACTIC, ANYWHERE, HIDDEN, Figures, Sides
from bannerman.rulebooks.warsystems.state import Group, WarGame

CLASSES = (SOLDIERS, MAGES, CLERICS, PALADINS)


class Part(Struct, frozen=True):
    """Dice that are thrown for one reason, or a fixed bonus."""

    cause: Cause
    dice: Sides
    sign: int = 1
    amount: int = 0


class Pool(Struct, frozen=True):
    """The dice that a group has for what it is made of, largest first."""

    parts: tuple[Part, ...]
    healing: Fraction | None
    companies: int
    rulings: tuple[str, ...]

    def __str__(self) -> str:
        counts = Counter(sides for part in self.parts for sides in part.dice)
        return "+".join(f"{count}d{sides}" for sides, count in counts.items()) or "0"


class Hand(Struct, frozen=True):
    """All that a group throws in one clash: its pool, and then its tactic, fatigue and bonuses."""

    pool: Pool
    tactic: str
    parts: tuple[Part, ...]
    bonus: int
    dice: SignedDice
    opposed_dice: SignedDice
    """The same dice with the other sign, as they count for its enemy."""


def hand_of(game: WarGame, group: Group, terrain: str, tactic: str, against: str) -> Hand:
    fatigue = "none" if group.fatigue_spent and game.figures.fatigue == "next_roll" else group.fatigue
    given = tuple(bonuses.on(game, group)) if game.campaign.counters.has_bonuses else ()
    is_hiding = group.hidden or (tactic == AMBUSH_TACTIC and _can_surprise(group))
    return _hand(game.figures, group.contingents, terrain, is_hiding, tactic, against, fatigue, given)


def pool_of(figures: Figures, group: Group, terrain: str, tactic: str, hidden: bool) -> Pool:
    """Return a group's pool. Hiding, or an ambush that can still surprise, gives halflings their die."""
    return _pool(figures, group.contingents, terrain, hidden or (tactic == AMBUSH_TACTIC and _can_surprise(group)))


def _can_surprise(group: Group) -> bool:
    return not (group.has_clashed and group.status == FIGHTING)


@lru_cache(maxsize=16384)
def _hand(
    figures: Figures,
    contingents: tuple[Troops, ...],
    terrain: str,
    is_hiding: bool,
    tactic: str,
    against: str,
    fatigue: str,
    given: tuple[GivenBonus, ...],
) -> Hand:
    pool = _pool(figures, contingents, terrain, is_hiding)
    sign, edge = figures.tactics.get(tactic, {}).get(against, (1, ()))
    parts = [
        *pool.parts,
        Part(Cause("tactic", tactic, where=against), edge, sign),
        Part(Cause("fatigue", fatigue), figures.toll(fatigue).die, -1),
    ]
    for bonus in given:
        cause = Cause("bonus", bonus.reason)
        for sign, same in groupby(bonus.dice, lambda sides: 1 if sides > 0 else -1):
            parts.append(Part(cause, tuple(map(abs, same)), sign))
        parts.append(Part(cause, (), amount=bonus.amount))
    dice = tuple([part.sign * sides for part in parts for sides in part.dice])
    counting = tuple([part for part in parts if part.dice or part.amount])
    return Hand(pool, tactic, counting, sum([each.amount for each in given]), dice, tuple([-sides for sides in dice]))


@lru_cache(maxsize=8192)
def _pool(figures: Figures, contingents: tuple[Troops, ...], terrain: str, is_hiding: bool) -> Pool:
    men = total(contingents)
    if not men:
        return Pool((), None, 0, ())
    heads = dict.fromkeys(CLASSES, 0)
    for each in contingents:
        heads[each.kind] += each.count
    counted = _classes_that_count(figures, heads, men)
    level = sum(each.level * each.count for each in contingents) // men
    percents = {kind: _rounded_up(100 * heads[kind], men) for kind in counted}
    added = [
        (band_for(figures.levels, level).die, Cause("level", amount=level)),
        *(
            (band_for(table, percents[kind]).die, Cause("share", kind, round(100 * heads[kind] / men, 1)))
            for kind, table in ((MAGES, figures.mages), (CLERICS, figures.clerics), (PALADINS, figures.paladins))
            if kind in counted
        ),
        *_race_die(figures, contingents, men, terrain, is_hiding),
    ]
    full, remainder = divmod(men, figures.company)
    dice = _company_dice(figures, figures.company, counted, level, added) * full if full else []
    if is_a_handful := bool(full) and 0 < remainder < figures.least_group:
        dice += _company_dice(figures, remainder, {max(counted, key=counted.__getitem__): men}, level, [])
    elif remainder:
        dice += _company_dice(figures, remainder, counted, level, added)
    parts = [Part(cause, (sides,) * count) for (sides, cause), count in Counter(dice).items()]
    parts.sort(key=lambda part: -part.dice[0])
    rulings = {
        "tokens": any(heads[kind] for kind in heads.keys() - counted.keys()),
        "handful": is_a_handful,
        "small_bonus": any(part.cause.capped_from for part in parts),
        "mixed_groups": len({(each.race, each.level) for each in contingents}) > 1,
    }
    healing = band_for(figures.clerics, percents[CLERICS]).healing if CLERICS in counted else None
    applied = tuple(name for name, applies in rulings.items() if applies)
    return Pool(tuple(parts), healing or None, full + int(remainder > 0), applied)


def _classes_that_count(figures: Figures, heads: dict[str, int], men: int) -> dict[str, int]:
    """Return the heads of each class, with any class that is too small counted in the largest."""
    largest = max(heads, key=heads.__getitem__)
    enough = max(1, figures.least_heads, _rounded_up(figures.least_share * men, 100))
    counted = {kind: count for kind, count in heads.items() if kind == largest or count >= enough}
    counted[largest] += men - sum(counted.values())
    return counted


def _race_die(
    figures: Figures, contingents: tuple[Troops, ...], men: int, terrain: str, is_hiding: bool
) -> list[tuple[Sides, Cause]]:
    """Return the die of the race that most of a group belongs to, if it has one here."""
    heads: Counter[str] = Counter()
    for each in contingents:
        heads[each.race] += each.count
    race, count = heads.most_common(1)[0]
    dice = figures.races.get(race, {}) if 100 * count > figures.race_share * men else {}
    for where in (HIDDEN if is_hiding else "", terrain, ANYWHERE):
        if where in dice:
            return [(dice[where], Cause("race", race, where="" if where == ANYWHERE else where))]
    return []


def _company_dice(
    figures: Figures, size: int, counted: dict[str, int], level: int, added: list[tuple[Sides, Cause]]
) -> list[tuple[int, Cause]]:
    """Return the sides and the cause of each die that one company of `size` men throws."""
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
    for die, cause in added:
        for sides in die:
            dice.append((cap, structs.replace(cause, capped_from=sides)) if capped and sides > cap else (sides, cause))
    return dice


def _rounded_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)

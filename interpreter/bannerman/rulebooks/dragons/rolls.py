"""The rolls of the book, and their modifiers. Nothing here changes the game."""

from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from msgspec import Struct

from bannerman.dice.source import Dice, Handful, SignedDice, Throw, handfuls_of_bonus, spell_dice, sum_of
from bannerman.engine import bonuses
from bannerman.engine.state import Commander, Formation, GivenBonus
from bannerman.events.field import Status
from bannerman.rulebooks.dragons.events import Bonus, Check
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit

NOBODY = Commander(id=0, name="")


class Winner(IntEnum):
    FIRST = 1
    NEITHER = 0
    SECOND = -1


FIRST, NEITHER, SECOND = Winner


class Modifier(Struct, frozen=True, cache_hash=True):
    """All that is added to a party's die: fixed bonuses, and bonuses that are dice."""

    total: int
    bonuses: tuple[Bonus, ...]
    dice: SignedDice = ()
    rolled: tuple[GivenBonus, ...] = ()
    """The bonuses that those dice are for, without their ids, so that the odds find equal modifiers equal."""

    def check(self, name: str, thrown: list[Throw], own_dice: int = 1) -> Check:
        """Return the working of a roll. The bonus dice follow the party's own, unless a natural made them needless."""
        own, rest = thrown[:own_dice], iter(thrown[own_dice:])
        rolled = [(each, tuple(islice(rest, len(each.dice)))) for each in self.rolled if thrown[own_dice:]]
        shown = (
            *self.bonuses,
            *(
                Bonus(each.amount + sum_of(each.dice, dice), each.reason, dice, spell_dice(each.dice, each.amount))
                for each, dice in rolled
            ),
        )
        return Check(name, own, shown, sum(die.face for die in own) // len(own) + sum(each.amount for each in shown))


def with_bonuses(game: DragonsGame, unit: SubUnit, own: Modifier) -> Modifier:
    """Add the bonuses that the game master has given a unit to a modifier."""
    for bonus in bonuses.on(game, unit):
        if bonus.dice:
            rolled = (*own.rolled, GivenBonus(0, bonus.reason, bonus.amount, bonus.dice, "always"))
            own = Modifier(own.total + bonus.amount, own.bonuses, own.dice + bonus.dice, rolled)
        else:
            own = _with_fixed_bonus(own, bonus.amount, bonus.reason)
    return own


@lru_cache(maxsize=1024)
def _with_fixed_bonus(own: Modifier, amount: int, reason: str) -> Modifier:
    return Modifier(own.total + amount, (*own.bonuses, Bonus(amount, reason)), own.dice, own.rolled)


Party: TypeAlias = tuple[str, Modifier]
PLAIN = Modifier(0, ())


@lru_cache(maxsize=1024)
def modifier(*parts: tuple[int, str]) -> Modifier:
    bonuses = tuple(Bonus(amount, reason) for amount, reason in parts if amount)
    return Modifier(sum(bonus.amount for bonus in bonuses), bonuses)


def leader_of(game: DragonsGame, formation: Formation) -> int:
    return formation.leader or game.formations[formation.army].leader


def if_free(game: DragonsGame, commander: int) -> int:
    """Return a commander's id if they are free, and otherwise 0."""
    return commander if commander and game.commanders[commander].status == "free" else 0


def commander_of(game: DragonsGame, unit: SubUnit) -> Commander:
    return game.commanders[unit.commander] if unit.commander else NOBODY


def battle_modifier(game: DragonsGame, unit: SubUnit, first_flank: bool = False) -> Modifier:
    if not (unit.commander or unit.dragon or first_flank or game.campaign.counters.has_bonuses):
        return PLAIN
    commander, figures = commander_of(game, unit), game.figures
    own = _battle_modifier(
        commander.intelligence,
        figures.military_bonus if commander.military else 0,
        figures.dragon_bonus if unit.dragon else 0,
        figures.flank_bonus if first_flank else 0,
    )
    return with_bonuses(game, unit, own) if game.campaign.counters.has_bonuses else own


@lru_cache(maxsize=256)
def _battle_modifier(intelligence: int, military: int, dragon: int, flank: int) -> Modifier:
    return modifier((intelligence, "Int"), (military, "military"), (dragon, "dragon"), (flank, "flank"))


def strength_modifier(game: DragonsGame, unit: SubUnit) -> Modifier:
    dragon_bonus = game.figures.dragon_bonus if unit.dragon else 0
    return modifier((commander_of(game, unit).strength, "Str"), (dragon_bonus, "dragon"))


def opposed_roll(dice: Dice, sides: int, first: Modifier, second: Modifier) -> Winner:
    return opposed_roll_with_natural(dice, sides, first, second)[0]


def opposed_roll_with_natural(dice: Dice, sides: int, first: Modifier, second: Modifier) -> tuple[Winner, bool]:
    """Return the winner of an opposed roll, and whether a natural settled it."""
    one = dice.roll(sides)
    if one in (1, sides):
        return SECOND if one == 1 else FIRST, True
    one += first.total + (dice.total(first.dice) if first.dice else 0)
    other = dice.roll(sides)
    if other in (1, sides):
        return FIRST if other == 1 else SECOND, True
    return _higher(one, other + second.total + (dice.total(second.dice) if second.dice else 0)), False


def dragon_roll(dice: Dice, sides: int, dragon: Modifier, target_dice: int, target: Modifier) -> Winner:
    """Return the winner of a dragon's attack. The target has no naturals: it answers with the mean of its dice."""
    face = dice.roll(sides)
    if face in (1, sides):
        return SECOND if face == 1 else FIRST
    attack = face + dragon.total + dice.total(dragon.dice)
    mean = dice.total((sides,) * target_dice) // target_dice
    return _higher(attack, mean + target.total + dice.total(target.dice))


def plain_contest(dice: Dice, sides: int, first: Modifier, second: Modifier) -> Winner:
    """Return the winner of a roll in which naturals mean nothing: in a duel, a withdrawal or enlisting."""
    one = dice.roll(sides) + first.total + dice.total(first.dice)
    return _higher(one, dice.roll(sides) + second.total + dice.total(second.dice))


def _reaches(dice: Dice, sides: int, bonus: int, least: int) -> bool:
    return dice.roll(sides) + bonus >= least


def dragons_fate(dice: Dice, sides: int, dragon_lives: int, lightly_wounded: int) -> Status:
    face = dice.roll(sides)
    return "dead" if face < dragon_lives else "badly wounded" if face < lightly_wounded else "wounded"


def succeeds(game: DragonsGame, party: Party, least: int, purpose: str) -> bool:
    """Roll for one party alone: to escape, to flee, or to survive a fall."""
    if game.dice.asker:
        announce(game, f"{purpose}, needing {least - party[1].total}", party)
    return game.dice.decide(_reaches, game.figures.die, party[1].total, least)


def contest(game: DragonsGame, first: Party, second: Party, purpose: str) -> Winner:
    announce(game, purpose, first, second)
    return game.dice.decide(plain_contest, game.figures.die, first[1], second[1])


def announce(game: DragonsGame, purpose: str, *parties: Party, last_dice: int = 1) -> None:
    """Say who is about to throw and what for, if the dice are thrown at the table."""
    if not game.dice.asker:
        return
    handfuls = []
    for place, (name, own) in enumerate(parties, 1):
        against = f"against {parties[-place][0]}, " if parties[1:] else ""
        count = last_dice if place == len(parties) else 1
        handfuls.append(Handful(name, (game.figures.die,) * count, against + purpose))
        for bonus in own.rolled:
            handfuls += handfuls_of_bonus(name, bonus.dice, f"{against}for {bonus.reason}")
    game.dice.asker.announce(handfuls)


def _higher(first: int, second: int) -> Winner:
    return FIRST if first > second else SECOND if second > first else NEITHER

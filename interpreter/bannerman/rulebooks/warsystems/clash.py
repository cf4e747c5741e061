"""One roll between two groups."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice
from math import isqrt
from typing import Annotated, TypeAlias

from msgspec import Struct

from bannerman.dice.source import Dice, Handful, SignedDice, Throw, handfuls_of_bonus, throw_signed
from bannerman.engine import bonuses, field
from bannerman.engine.figures import band_for
from bannerman.engine.rounds import CAPTAINS_FLANK, PAIR, begin_engagement
from bannerman.engine.spares import FLANK, single
from bannerman.engine.state import Step
from bannerman.engine.verbs import SUB_UNIT, Plan, Trait, Who, order
from bannerman.events.field import FIGHTING, READY
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.warsystems import casualties, groups, muster
from bannerman.rulebooks.warsystems.events import Cause, Clashed, Party, Source
from bannerman.rulebooks.warsystems.figures import FLANK_TACTIC, Figures, Result, Sides
from bannerman.rulebooks.warsystems.pool import Pool, pool_of
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame
from bannerman.rulebooks.warsystems.wording import cause_of
from bannerman.text.names import typed

SKIRMISH = "skirmish"

SingleGroup: TypeAlias = Annotated[Groups, SUB_UNIT]


class Hand(Struct, frozen=True):
    """All that one party throws, in order."""

    pool: Sides
    tactic_sign: int
    tactic: Sides
    fatigue: Sides
    bonus: int = 0
    bonus_dice: SignedDice = ()


def _throw(dice: Dice, hand: Hand) -> int:
    own = dice.total(hand.pool) + hand.tactic_sign * dice.total(hand.tactic) - dice.total(hand.fatigue)
    return own + hand.bonus + (throw_signed(dice, hand.bonus_dice) if hand.bonus_dice else 0)


@order("clash GROUP vs GROUP in TERRAIN", "clash Stark.1 vs Lannister.1 in woods", Trait.PLAYS, who=Who.HOST)
def arrange(game: WarGame, first: SingleGroup, second: SingleGroup, terrain: Annotated[str, "terrains"] | None) -> Plan:
    """Fight one clash between two groups, in a battle or outside one."""
    one, other = (single(game, each) if game.number else _fit_group(game, each) for each in (first, second))
    if one is other:
        raise Mistake(f"{one.name} cannot clash with itself")
    if game.number and one.side == other.side:
        raise Refusal(f"{one.name} and {other.name} are on the same side", "name an enemy group")

    def carry_out() -> None:
        where = muster.read_terrain(game, terrain) if terrain else game.battle.terrain if game.number else ""
        game.encounter.victor, game.encounter.contestants = 0, (one.id, other.id)
        game.encounter.agenda.append(Step(SKIRMISH, one.id, other.id, where))

    return Plan(carry_out, [one])


def _fit_group(game: WarGame, selection: Groups) -> Group:
    if len(selection.units) != 1:
        hint = f"name one, such as {typed(selection.units[0].name)}, or deploy the armies" if selection.units else ""
        raise Refusal(f"{selection.name} has {len(selection.units):,} groups, and a clash is between two", hint)
    group = selection.units[0]
    if why := groups.why_unfit(game, group):
        hint = f"write rest {typed(group.name)} first" if group.status == "routed" else "status shows who can fight"
        raise Refusal(f"{group.name} cannot clash: it {why}", hint)
    return group


def skirmish(game: WarGame, step: Step) -> None:
    first, second = game.units[step.actor], game.units[step.target]
    if first.status != FIGHTING:
        first.status = second.status = READY
    elif not game.both_still_fight(first, second):
        return
    if begin_engagement(game, first, second, PAIR):
        _clash(game, first, second, SKIRMISH, step.role)


def engage(game: WarGame, step: Step) -> None:
    first, second = game.units[step.actor], game.units[step.target]
    if game.both_still_fight(first, second) and begin_engagement(game, first, second, step.role):
        _clash(game, first, second, step.role, game.battle.terrain)


def _clash(game: WarGame, first: Group, second: Group, role: str, terrain: str) -> None:
    figures, flanking = game.figures, role in (FLANK, CAPTAINS_FLANK)
    if game.events is not None:
        _disclose(game, first, terrain, FLANK_TACTIC if flanking else None)
        _disclose(game, second, terrain, None)
    tactics = (FLANK_TACTIC if flanking else first.tactic), second.tactic
    pools = (
        pool_of(figures, first, terrain, tactics[0], first.hidden),
        pool_of(figures, second, terrain, tactics[1], second.hidden),
    )
    hands = _hand(game, first, pools[0], *tactics), _hand(game, second, pools[1], tactics[1], tactics[0])
    if game.dice.asker:
        own = _handfuls(game, first, second, pools[0], hands[0], *tactics)
        game.dice.asker.announce([*own, *_handfuls(game, second, first, pools[1], hands[1], *tactics[::-1])])
    companies = min(pools[0].companies, pools[1].companies) if figures.margin == "scaled" else 1
    first_won, row = game.dice.decide(_clash_roll, figures, *hands, companies)
    game.explain(_report, (first, second), pools, hands, tactics, role, terrain, companies, row)
    first.hidden = second.hidden = False
    first.fatigue_spent = second.fatigue_spent = first.has_clashed = second.has_clashed = True
    second.shown_tactic = second.tactic
    if not flanking:
        first.shown_tactic = first.tactic
    if row:
        (winner, winner_pool), (loser, loser_pool) = ((first, pools[0]), (second, pools[1]))[:: 1 if first_won else -1]
        game.encounter.victor = winner.id
        casualties.inflict(game, row, winner, loser, winner_pool.healing, loser_pool.healing)
        if not winner.status == loser.status == FIGHTING:
            field.end_if_a_side_is_gone(game)


def _disclose(game: WarGame, group: Group, terrain: str, tactic: str | None) -> None:
    """Disclose its tactic, unless it must use another, and its hiding, if that changes its dice."""
    if tactic is None:
        tactic = group.tactic = game.disclosed(group.tactic)
    as_it_is, in_the_open = (pool_of(game.figures, group, terrain, tactic, each) for each in (group.hidden, False))
    group.hidden = game.disclosed(as_it_is.parts != in_the_open.parts)


def _hand(game: WarGame, group: Group, pool: Pool, tactic: str, against: str) -> Hand:
    figures = game.figures
    sign, edge = figures.tactics.get(tactic, {}).get(against, (1, ()))
    spent = figures.fatigue == "next_roll" and group.fatigue_spent
    fatigue = () if spent or group.fatigue == "none" else figures.toll(group.fatigue).die
    if not (game.campaign.counters.has_bonuses and (given := bonuses.on(game, group))):
        return Hand(pool.sides, sign, edge, fatigue)
    dice = tuple(sides for each in given for sides in each.dice)
    return Hand(pool.sides, sign, edge, fatigue, sum(each.amount for each in given), dice)


def _handfuls(
    game: WarGame, group: Group, enemy: Group, pool: Pool, hand: Hand, tactic: str, against: str
) -> Iterator[Handful]:
    """Yield a party's dice as the table is asked for them, each with its cause."""
    causes = "; ".join(f"{part.count}d{part.sides} for {cause_of(part.cause)}" for part in pool.parts)
    yield Handful(group.name, pool.sides, f"to win the clash with {enemy.name} ({causes})")
    modifiers = [
        (tuple(hand.tactic_sign * sides for sides in hand.tactic), Cause("tactic", tactic, where=against)),
        (tuple(-sides for sides in hand.fatigue), Cause("fatigue", group.fatigue)),
        *((bonus.dice, Cause("bonus", bonus.reason)) for bonus in bonuses.on(game, group)),
    ]
    for dice, cause in modifiers:
        yield from handfuls_of_bonus(group.name, dice, f"in the clash with {enemy.name}, for {cause_of(cause)}")


def _clash_roll(dice: Dice, figures: Figures, first: Hand, second: Hand, companies: int) -> tuple[bool, Result | None]:
    lead = dice.decide(_throw, first) - dice.decide(_throw, second)
    return _result(figures, lead, companies)


@lru_cache(maxsize=4096)
def _result(figures: Figures, lead: int, companies: int) -> tuple[bool, Result | None]:
    """Whether the first won, and the row of the table."""
    return lead > 0, band_for(figures.results, scaled(abs(lead), companies)) if lead else None


def scaled(difference: int, companies: int) -> int:
    """The difference over the square root of the companies, rounded up, with no floating point."""
    return isqrt((difference**2 - 1) // companies) + 1 if difference else 0


def _party(
    game: WarGame, group: Group, pool: Pool, hand: Hand, tactic: str, against: str, dice: Iterator[Throw]
) -> Party:
    sources = [Source(part.cause, list(islice(dice, part.count))) for part in pool.parts]
    if hand.tactic:
        sources.append(
            Source(Cause("tactic", tactic, where=against), list(islice(dice, len(hand.tactic))), hand.tactic_sign)
        )
    if hand.fatigue:
        sources.append(Source(Cause("fatigue", group.fatigue), list(islice(dice, len(hand.fatigue))), -1))
    for bonus in bonuses.on(game, group):
        cause = Cause("bonus", bonus.reason)
        for sign, context in groupby(bonus.dice, lambda sides: 1 if sides > 0 else -1):
            sources.append(Source(cause, list(islice(dice, len(list(context)))), sign))
        sources += [Source(cause, [], amount=bonus.amount)] if bonus.amount else []
    total = hand.bonus + sum(source.sign * die.face for source in sources for die in source.dice)
    return Party(group.name, group.men, sources, total, tactic, group.contingents)


def _report(
    game: WarGame,
    groups: tuple[Group, Group],
    pools: tuple[Pool, Pool],
    hands: tuple[Hand, Hand],
    tactics: tuple[str, str],
    role: str,
    terrain: str,
    companies: int,
    row: Result | None,
) -> None:
    throws = iter(game.dice.report())
    first, second = parties = [
        _party(game, groups[side], pools[side], hands[side], tactics[side], tactics[1 - side], throws)
        for side in (0, 1)
    ]
    difference = abs(first.total - second.total)
    margin, by_captain = scaled(difference, companies), role == CAPTAINS_FLANK
    winner = max(parties, key=lambda party: party.total).name if row else ""
    bounds = (row.from_, row.to) if row else None
    game.report(
        Clashed(first, second, FLANK if by_captain else role, by_captain, terrain, winner, difference, margin, bounds)
    )
    causes = [source.cause for party in parties for source in party.sources]
    rulings = {
        "ties": not row,
        "margin": row and margin > row.to,
        "own_row": any(cause.sort == "tactic" for cause in causes),
        "fatigue": game.figures.fatigue == "until_rested" and any(cause.sort == "fatigue" for cause in causes),
        "underdark": any((cause.subject, cause.where) == ("dwarf", "underdark") for cause in causes),
        "level_20": any((cause.sort, cause.amount) == ("level", 20) for cause in causes),
        "magic_bands": any(cause.sort == "share" and 40 < cause.amount < 100 for cause in causes),
    }
    for name in (*pools[0].rulings, *pools[1].rulings, *(name for name, applies in rulings.items() if applies)):
        game.cite(name)

"""A clash: one roll between two groups."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import isqrt
from typing import Annotated, TypeAlias

from bannerman.dice.source import Handful, Throw, handfuls_of_bonus
from bannerman.engine import field
from bannerman.engine.figures import band_for
from bannerman.engine.rounds import CAPTAINS_FLANK, PAIR, begin_engagement
from bannerman.engine.spares import FLANK, single
from bannerman.engine.state import Step
from bannerman.engine.verbs import SUB_UNIT, Plan, Trait, Who, order
from bannerman.events.field import FIGHTING, READY
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.warsystems import casualties, groups, muster
from bannerman.rulebooks.warsystems.events import Clashed, Party, Source
from bannerman.rulebooks.warsystems.figures import FLANK_TACTIC, Figures, Result
from bannerman.rulebooks.warsystems.pool import Hand, hand_of, pool_of
from bannerman.rulebooks.warsystems.state import Group, Groups, WarGame
from bannerman.rulebooks.warsystems.wording import cause_of
from bannerman.text.names import typed

SKIRMISH = "skirmish"

SingleGroup: TypeAlias = Annotated[Groups, SUB_UNIT]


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
    """Return the one group that a name stands for, if it can fight outside a battle."""
    if len(selection.units) != 1:
        hint = f"name one, such as {typed(selection.units[0].name)}, or deploy the armies" if selection.units else ""
        raise Refusal(f"{selection.name} has {len(selection.units):,} groups, and a clash is between two", hint)
    group = selection.units[0]
    if why := groups.why_unfit(game, group):
        hint = f"write rest {typed(group.name)} first" if group.status == "routed" else "status shows who can fight"
        raise Refusal(f"{group.name} cannot clash: it {why}", hint)
    return group


def skirmish(game: WarGame, step: Step) -> None:
    """Play a clash that the game master has called for. The step's role is its terrain."""
    first, second = game.units[step.actor], game.units[step.target]
    if first.status != FIGHTING:
        first.status = second.status = READY
    elif not game.both_still_fight(first, second):
        return
    if begin_engagement(game, first, second, PAIR):
        _clash(game, first, second, SKIRMISH, step.role)


def engage(game: WarGame, step: Step) -> None:
    """Play a clash of the round."""
    first, second = game.units[step.actor], game.units[step.target]
    if game.both_still_fight(first, second) and begin_engagement(game, first, second, step.role):
        _clash(game, first, second, step.role, game.battle.terrain)


def _clash(game: WarGame, first: Group, second: Group, role: str, terrain: str) -> None:
    """Roll one clash and apply its result. The odds run this for every clash, so it leaves the sums to caches."""
    figures, flanking = game.figures, role in (FLANK, CAPTAINS_FLANK)
    if game.events is not None:
        _disclose(game, first, terrain, FLANK_TACTIC if flanking else None)
        _disclose(game, second, terrain, None)
    tactic = FLANK_TACTIC if flanking else first.tactic
    own = hand_of(game, first, terrain, tactic, second.tactic)
    other = hand_of(game, second, terrain, second.tactic, tactic)
    if game.dice.asker:
        game.dice.asker.announce([*_handfuls(first, own, second), *_handfuls(second, other, first)])
    companies = min(own.pool.companies, other.pool.companies) if figures.margin == "scaled" else 1
    lead = game.dice.total(own.dice + other.opposed_dice) + own.bonus - other.bonus
    row = _row_for(figures, lead, companies)
    if game.events is not None:
        _report(game, {first.id: own, second.id: other}, role, terrain, companies, row)
    first.hidden = second.hidden = False
    first.fatigue_spent = second.fatigue_spent = first.has_clashed = second.has_clashed = True
    second.shown_tactic = second.tactic
    if not flanking:
        first.shown_tactic = first.tactic
    if row is None:
        return
    if lead > 0:
        casualties.inflict(game, row, first, second, own.pool.healing, other.pool.healing)
    else:
        casualties.inflict(game, row, second, first, other.pool.healing, own.pool.healing)
    if not first.status == second.status == FIGHTING:
        field.end_if_a_side_is_gone(game)


def _handfuls(group: Group, hand: Hand, enemy: Group) -> Iterator[Handful]:
    """Yield a hand as the table is asked for it: the pool at once, and then each other die with its cause."""
    pool, troops = hand.pool.parts, group.contingents
    causes = "; ".join(f"{len(part.dice)}d{part.dice[0]} for {cause_of(part.cause, troops)}" for part in pool)
    yield Handful(group.name, sum((part.dice for part in pool), ()), f"to win the clash with {enemy.name} ({causes})")
    for part in hand.parts[len(pool) :]:
        purpose = f"in the clash with {enemy.name}, for {cause_of(part.cause, troops)}"
        yield from handfuls_of_bonus(group.name, tuple(part.sign * sides for sides in part.dice), purpose)


def _disclose(game: WarGame, group: Group, terrain: str, tactic: str | None) -> None:
    """Record a group's tactic for `verify`, unless it must use another, and its hiding, if that changes its dice."""
    if tactic is None:
        tactic = group.tactic = game.disclosed(group.tactic)
    as_it_is, in_the_open = (pool_of(game.figures, group, terrain, tactic, each) for each in (group.hidden, False))
    group.hidden = game.disclosed(as_it_is.parts != in_the_open.parts)


@lru_cache(maxsize=4096)
def _row_for(figures: Figures, lead: int, companies: int) -> Result | None:
    """Return the row of the results table for a difference between the totals. A tie has none."""
    return band_for(figures.results, scaled(abs(lead), companies)) if lead else None


def scaled(difference: int, companies: int) -> int:
    """Return the difference over the square root of the companies, rounded up, with no floating point."""
    return isqrt((difference**2 - 1) // companies) + 1 if difference else 0


def _party(group: Group, hand: Hand, dice: Iterator[Throw]) -> Party:
    sources = [Source(part.cause, list(islice(dice, len(part.dice))), part.sign, part.amount) for part in hand.parts]
    total = hand.bonus + sum(source.sign * die.face for source in sources for die in source.dice)
    return Party(group.name, group.men, sources, total, hand.tactic, group.contingents)


def _report(game: WarGame, hands: dict[int, Hand], role: str, terrain: str, companies: int, row: Result | None) -> None:
    throws = iter(game.dice.report())
    first, second = parties = [_party(game.units[member], hand, throws) for member, hand in hands.items()]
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
    of_the_pools = [name for hand in hands.values() for name in hand.pool.rulings]
    for name in of_the_pools + [name for name, applies in rulings.items() if applies]:
        game.cite(name)

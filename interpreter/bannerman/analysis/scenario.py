"""Setting up the copy of the game whose odds are asked for."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct, msgpack
from msgspec.structs import replace

from bannerman import limits
from bannerman.analysis.position import Position, Trial
from bannerman.dice.source import CountingDice, Dice
from bannerman.engine import audiences, battles, names
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import (
    GAME_MASTER,
    GUEST,
    Campaign,
    CampaignOf,
    Counters,
    Encounter,
    Formation,
    Speaker,
    Unit,
)
from bannerman.engine.verbs import Order
from bannerman.evaluator import orders, recurring, referee, unshared
from bannerman.evaluator.allowance import Meter
from bannerman.evaluator.interpreter import Interpreter, check_rulebook
from bannerman.evaluator.options import Focus, Mode, Options, Preferences
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.rows import Overlay, RowKey, Rows
from bannerman.text.english import listed
from bannerman.values.value import Value

_FEW_UNITS = 4


@dataclass(frozen=True, eq=False)
class Supposition:
    """What the odds suppose to be done first. A contest at the end of its statements is the thing asked about."""

    statements: st.Block = ()
    order: Order | None = None
    values: dict[str, Value] = field(default_factory=dict)
    speaker: Speaker = GAME_MASTER

    def apply(self, context: Interpreter) -> tuple[int, ...]:
        """Carry it out. Return the two contestants, if it ends with a contest."""
        last = self.statements[-1] if self.statements else None
        contests = [book.contest for book in context.catalog.books.values()]
        contest = last if isinstance(last, st.Order) and last.verb in contests else None
        ends_with_the_fight = contest or (last and last.verb == "fight")
        with context.speaking(self.speaker), context.local_values(dict(self.values)):
            if self.order:
                verb, game = context.catalog.verbs[self.order.verb], context.game.at(context.current_battle_if_clear())
                orders.give(context, verb, names.arguments_of(game, verb, self.order))
            context.execute_block(self.statements[:-1] if ends_with_the_fight else self.statements)
            if not contest:
                return ()
            verb = context.catalog.verbs[contest.verb]
            check_rulebook(verb, contest, context.game.book.name)
            checked = orders.check(context, verb, orders.read_arguments(context, verb, contest))
            checked.plan.carry_out()
        return checked.game.encounter.contestants


@dataclass(frozen=True)
class _ScriptedPosition(Position):
    """A position whose trials need an interpreter: for standing orders, events, or a supposition that throws dice.

    Its state is the rows that differ from the snapshot.
    """

    snapshot: bytes
    options: Options = field(compare=False)
    supposition: Supposition | None
    unseen: frozenset[int]

    def with_rollback(self) -> Position:
        return dataclasses.replace(self, options=self.options.copy(replace(self.options.mode, skips_rollback=False)))

    @cached_property
    def _rows(self) -> Overlay:
        return Overlay(rows=_unpack(self.snapshot))

    def _start(self, state: bytes, dice: Dice) -> tuple[Interpreter, Callable[[], bytes]]:
        rows = _unpack(state)
        draft = Draft(Overlay(self._rows, rows), self.catalog.books)
        draft.unseen = self.unseen
        context = referee.start(self.catalog, draft, dice, None, self.options.copy())
        return context, lambda: _pack(rows | draft.changes())

    def open(self, state: bytes, dice: Dice) -> Trial:
        context, save = self._start(state, dice)
        return Trial(context.game.at(self.battle), save)

    def begin(self, dice: Dice) -> Trial:
        context, save = self._start(self.state, dice)
        if self.supposition:
            self.supposition.apply(context)
        return self.fight_to_the_end(Trial(context.game.at(self.battle), save))

    def trials(self, dice: Dice) -> Iterator[Trial]:
        """Use one interpreter again, with all that it has looked up, until it runs more than orders to troops."""
        while self.supposition:
            yield self.begin(dice)
        while True:
            context, save = self._start(self.state, dice)
            while not context.trace.other_statements_run:
                yield self.fight_to_the_end(Trial(context.game.at(self.battle), save))
                context.whole.revert()
                context.meter = Meter()
                context.forget_views()


def _pack(rows: Rows) -> bytes:
    return msgpack.encode(sorted(rows.items()))


def _unpack(data: bytes) -> Rows:
    return dict(msgpack.decode(data, type=list[tuple[RowKey, bytes | None]]))


class Scenario(Struct):
    """A position, with what a report of its odds must say about it."""

    position: Position
    kind: str
    sides: list[str]
    units: list[Unit]
    """The watched units, as they stand before any dice."""
    has_standing_orders: bool
    runs_rules: bool
    """Whether there are events for every engagement or rout."""
    has_house_rules: bool
    """Whether any of those is not the rulebook's own."""


def set_up(
    context: Interpreter,
    supposition: Supposition,
    army: Formation | None = None,
    prepare: Callable[[Interpreter], None] | None = None,
) -> Scenario:
    """Return the fight as it would be after `prepare` and the supposition, from the side of `army`.

    The real game and its dice are not touched.
    """
    if context.game.events is None:
        raise Mistake("odds cannot be asked for inside odds")
    own_battle = battles.battle_among(context.game, [context.game.select(army)]) if army else 0
    focus = Focus(own_battle, on_contest=False) if own_battle else context.focus
    focuses = {GAME_MASTER.key: focus, context.speaker.key: focus}
    preferences = Preferences(context.dialect, context.options.preferences.answers, focuses=focuses)
    mode = Mode(supposing=True, is_on_a_view=context.draft is not context.whole)
    options = Options(preferences=preferences, mode=mode, message=replace(context.options.message, own_dialect=""))
    unseen = _unseen_armies(context) if mode.is_on_a_view else frozenset()
    supposition = dataclasses.replace(supposition, speaker=context.speaker)
    dice = CountingDice(0)
    trial = referee.start(context.catalog, context.draft.copy(), dice, None, options.copy())
    trial.draft.unseen = unseen
    if prepare:
        prepare(trial)
    before = trial.draft.copy()
    contestants = supposition.apply(trial)
    with trial.speaking(context.speaker):
        number, contestants = (trial.trace.acted_in, contestants) if contestants else _fight_meant(trial, before)
    context.trace.took_as_current = trial.trace.took_as_current or context.trace.took_as_current
    game = trial.game.at(number)
    side, watched, sides = _parties(game, contestants, army)
    if len(watched) > limits.SUB_UNITS_IN_ODDS:
        raise Refusal(f"this battle has more sub units than the limit of {limits.SUB_UNITS_IN_ODDS:,} for odds")

    start = before if dice.thrown else trial.draft
    standing = [each for draft in (before, trial.draft) for each in draft.standing_orders(number).values()]
    units = [start.campaign.units.get(member) or game.units[member] for member in watched]
    settled = not game.in_battle and not dice.thrown
    small = bool(contestants) or settled or (game.book.has_round_limit and len(watched) <= _FEW_UNITS)
    facts = (context.catalog, game.book.name, game.figures)
    rules = [each for each in trial.draft.recurring.values() if each.is_a_rule]
    if standing or rules or recurring.due(trial, "round") or dice.thrown or (game.in_battle and game.battle.held):
        options.mode = replace(mode, skips_rollback=True)
        script = _pack(start.snapshot().own_rows()), options, supposition if dice.thrown else None
        position: Position = _ScriptedPosition(
            *facts, _pack({}), number, side, contestants, watched, small, *script, unseen
        )
    else:
        position = Position(
            *facts, msgpack.encode(_rows_for_a_trial(game, watched)), number, side, contestants, watched, small
        )
    kind = game.book.contest if contestants else "battle"
    has_house_rules = any(not each.is_of_the_rulebook for each in rules)
    return Scenario(position, kind, sides, units, bool(standing), bool(rules), has_house_rules)


def _unseen_armies(context: Interpreter) -> frozenset[int]:
    """Return the armies that the rules must not read in the speaker's odds.

    Raises `RuleNeedsSecret` for what a trial would not notice: it cannot tell a tracked value that it lacks from one
    that was never set, or an allowed macro from a shared one.
    """
    view = context.draft
    if not (rules := [each for each in view.recurring.values() if each.is_a_rule]):
        return frozenset()
    with context.speaking(GUEST):
        if any(each.secret or (view.settings.has_players and unshared.to_share(context, each)) for each in rules):
            raise recurring.RuleNeedsSecret
    return frozenset(each.id for each in view.campaign.formations.values() if not view.knows(each))


def _fight_meant(trial: Interpreter, before: Draft) -> tuple[int, tuple[int, ...]]:
    """Return the battle that the supposed orders were for, or else the current one, or else a paused contest."""
    contest = trial.game.encounter
    if contest.question and not trial.trace.acted_in and not trial.game.campaign.open_battles:
        return 0, contest.contestants
    number = trial.trace.acted_in or trial.current_battle()
    if number in before.campaign.open_battles or number > before.campaign.counters.battles:
        return number, ()
    if contest.question:
        return 0, contest.contestants
    problem = f"battle {number} is over" if before.campaign.open_battles else "no battle is open"
    raise Refusal(f"{problem}, so there is nothing to give odds on", "deploy first, or ask for odds A vs B")


def _parties(
    game: Game, contestants: tuple[int, ...], army: Formation | None
) -> tuple[int, tuple[int, ...], list[str]]:
    """Return the side whose chances are meant, the sub units to watch, and the names of the two sides."""
    if contestants:
        return 0, contestants, [game.units[member].name for member in contestants]
    sides = game.campaign.battles[game.number].sides
    side = int(army is not None and army.id in sides[1].armies)
    own, enemy = sides[side], sides[1 - side]
    return side, (*own.deployed, *enemy.deployed), [listed(own.names), listed(enemy.names)]


def _rows_for_a_trial(game: Game, watched: tuple[int, ...]) -> Campaign:
    """Return a campaign with every row that the rules will read, as a plain trial has no store behind it."""
    campaign = game.campaign
    fought = [campaign.battles[game.number]] if game.number else []
    armies = {game.units[member].army for member in watched}.union(
        *(side.armies for each in fought for side in each.sides)
    )
    formations = {
        number: game.formations[number] for army in sorted(armies) for number in (army, *game.formations[army].attached)
    }
    for order in (order for battle in fought for order in battle.orders.values() if order.formation):
        formations[order.formation] = game.formations[order.formation]
    units = {member: game.units[member] for formation in formations.values() for member in formation.members}
    leaders = {*(each.leader for each in formations.values()), *(unit.commander for unit in units.values())} - {0}
    return CampaignOf(
        counters=Counters(
            weeks=campaign.counters.weeks, days=campaign.counters.days, has_bonuses=campaign.counters.has_bonuses
        ),
        contest=Encounter(scene=game.book.scene_type()) if fought else campaign.contest,
        units=units,
        formations=formations,
        commanders={number: game.commanders[number] for number in sorted(leaders)},
        battles={battle.number: battle for battle in fought},
        open_battles={battle.number: True for battle in fought},
    )


def note_secrets(
    context: Interpreter, members: Iterable[int], battle: int, sides: Collection[int | None] = (0, 1, None)
) -> bool:
    """Return whether odds about these sub units and these sides' orders rest on a secret, and tell the scope if so."""
    whole, (public_draft, public), events = context.game, context.view_of(GUEST), context.draft.recurring
    units = [unit for member in members if (unit := whole.units.get(member))]
    held = whole.campaign.battles[battle].held if battle in whole.campaign.open_battles else []
    own_rules = [each for each in events.values() if each.is_a_rule and context.speaker is GAME_MASTER]
    secret = (
        any(public.units.get(unit.id) != unit for unit in units)
        or any(public.formations[unit.army] != whole.formations[unit.army] for unit in units)
        or any(each.side in sides for each in held)
        or any(each.side in sides for each in context.draft.standing_orders(battle).values())
        or any(key not in public_draft.recurring for key, each in events.items() if each.period == "round")
        or any(unshared.may_read_secrets(context, each) for each in own_rules)
    )
    if secret and context.speaker.role != "guest":
        context.scope.note_secret(audiences.only(context.speaker))
    return secret

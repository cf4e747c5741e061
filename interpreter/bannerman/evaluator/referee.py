"""The referee, which the rules call in a battle to run events, standing orders and held orders."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from bannerman import limits
from bannerman.dice.source import Dice, ImpossibleFace
from bannerman.engine import audiences, checkpoints, held_orders, names, open_lines, players, reopening
from bannerman.engine.draft import Draft
from bannerman.engine.game import FactT, Game
from bannerman.engine.state import GAME_MASTER, HeldOrder, Recurring, StandingOrder, Unit
from bannerman.engine.values import restored
from bannerman.evaluator import recurring
from bannerman.evaluator.allowance import Account, for_standing_orders
from bannerman.evaluator.calling import Binder
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.false_conditions import FalseConditions
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Options
from bannerman.evaluator.progress import Trigger
from bannerman.evaluator.recorder import Recorder
from bannerman.evaluator.rollback import before_rearranging_troops, guard_statement
from bannerman.evaluator.saved_code import condition_and_action, parse_standing_order, standing_order_text
from bannerman.event import Audience, Event
from bannerman.events.field import FIGHTING
from bannerman.events.record import Move
from bannerman.events.table import StandingOrderFired, StandingOrderLapsed
from bannerman.language.errors import ScriptError
from bannerman.language.statements import ROLES
from bannerman.refusal import Mistake
from bannerman.values.value import Choice, Value

_ROLES = {role: Choice.among(role, ROLES) for role in ROLES}


def start(catalog: Catalog, draft: Draft, dice: Dice, events: list[Event] | None, options: Options) -> Interpreter:
    """Return an interpreter with its referee and its binder of macros."""
    context = Interpreter(catalog, draft, dice, events, options)
    context.whole_game.referee = _Referee(context)
    context.bind = Binder(context, start).bind
    return context


class _Events(Struct, frozen=True):
    """The events of the fighting, as they were after so many statements had run."""

    statements_run: int = -1
    before_the_rolls: list[Recurring] = []
    rolls: list[Recurring] = []
    """A custom rulebook's own, for an engagement."""
    routs: list[Recurring] = []
    rounds: list[Recurring] = []


_NO_EVENTS = _Events()


class _Referee:
    def __init__(self, context: Interpreter) -> None:
        self._context = context
        self._is_trial = context.whole_game.events is None
        self._audience: Audience | None = None
        """Of the standing order that is being checked."""
        self._in_condition = False
        self._accounts: dict[str, Account] = {}
        """Of each player's standing orders, in this round."""
        self._routed: deque[int] = deque()
        """The sub units whose routs are still to be followed up."""
        self._is_in_a_rule = False
        self._names: dict[int, str] = {}
        self._recorder = Recorder(context.whole)
        self._events = _NO_EVENTS
        self._false_conditions = FalseConditions(context)
        self._without_standing_orders: set[int] = set()
        """The battles that need no second look until a statement has run, which in a trial is seldom."""

    def mark(self, game: Game, event: Event, owner: int) -> None:
        context = self._context
        audiences.mark(event, owner, context.whole_game, context.caller, context.scope.secrets_read)
        if event.privacy == "standing order" or self._in_condition:
            event.audience = audiences.GAME_MASTER_ALONE if context.scope.hides_from_caller else self._audience

    def move(self, game: Game, move: Move, parties: Sequence[int]) -> AbstractContextManager[None]:
        return self._recorder.move(game, move, parties)

    def disclosed(self, game: Game, choice: FactT) -> FactT:
        self._recorder.disclose(game, choice)
        return choice

    def battle_opened(self, game: Game) -> None:
        self._recorder.battle_opened(game)

    def round_begins(self, game: Game) -> None:
        self._accounts = {}
        if not self._is_trial:
            open_lines.drop_for_battle(game)
            self._context.dice.tape = checkpoints.save(self._context.whole, game.battle).dice
            if players.in_battle(game):
                reopening.note_played(self._context.whole, game.battle, new_round=True)

    def engagement_begins(self, game: Game, first: Unit, second: Unit, role: str) -> bool:
        return self._run_for_engagement(game, self._due_events().before_the_rolls, first, second, role)

    def run_rulebook(self, game: Game, first: Unit, second: Unit, role: str) -> bool:
        return self._run_for_engagement(game, self._due_events().rolls, first, second, role)

    def _due_events(self) -> "_Events":
        """Return the events of the fighting. A trial looks them up again only after a statement has run."""
        context = self._context
        if not (self._is_trial or context.whole.recurring):
            return _NO_EVENTS
        if self._events.statements_run != context.trace.statements_run or not self._is_trial:
            engagement, is_scripted = recurring.due(context, "engagement"), context.whole.book.is_scripted
            rolls = [each for each in engagement if is_scripted and each.is_of_the_rulebook]
            others = engagement[: len(engagement) - len(rolls)]
            routs, rounds = recurring.due(context, "rout"), recurring.due(context, "round")
            self._events = _Events(context.trace.statements_run, others, rolls, routs, rounds)
        return self._events

    def _run_for_engagement(self, game: Game, events: list[Recurring], first: Unit, second: Unit, role: str) -> bool:
        if events:
            given = {"first": self._name_of(first), "second": self._name_of(second), "role": _ROLES[role]}
            self._run_rules(game, events, given)
        return bool(events)

    def unit_will_leave(self) -> None:
        before_rearranging_troops(self._context)

    def unit_routed(self, unit: Unit) -> None:
        self._routed.append(unit.id)

    def follow_up_routs(self, game: Game) -> bool:
        if self._is_in_a_rule or not self._routed:
            return not self._is_in_a_rule
        followed_up = set()
        while self._routed:
            unit = game.units.get(self._routed.popleft())
            # A rout may have been taken back, and one whose own event repeats it must not go on for ever.
            if unit and unit.status != FIGHTING and unit.id not in followed_up:
                followed_up.add(unit.id)
                if events := self._due_events().routs:
                    if not game.in_battle:
                        # What a trial has prepared takes its troops to be in a battle.
                        self._context.scope.forget()
                    self._run_rules(game, events, {"unit": self._name_of(unit)})
        return True

    def _name_of(self, unit: Unit) -> str:
        """Return a sub unit's name as a value. A trial works it out once, as nothing is renamed in a battle."""
        if not (self._is_trial and unit.id in self._names):
            game = self._context.whole_game
            self._names[unit.id] = names.unambiguous(game, names.single_unit(game, unit))
        return self._names[unit.id]

    def _run_rules(self, game: Game, events: list[Recurring], given: Mapping[str, Value]) -> None:
        context = self._context
        self._is_in_a_rule = True
        try:
            with self._recorder.interlude(game, events[0].period):
                recurring.run(context, events, game.number, given)
        finally:
            self._is_in_a_rule = False
        game.figures = context.whole_game.figures

    def battle_ends(self, game: Game) -> None:
        draft = self._context.whole
        draft.standing_orders(game.number).clear()
        self.follow_up_routs(game)
        if not self._is_trial:
            recurring.run(self._context, recurring.due(self._context, "battle"), game.number)
            checkpoints.note_ending(draft, draft.campaign.battles[game.number])

    def troops_will_arrive(self, game: Game, units: list[Unit]) -> None:
        if not self._is_trial:
            checkpoints.note_arrival(self._context.whole, game.battle, units)

    def armies_will_merge(self, giver: int, taker: int) -> None:
        first, second = (names.of_army(self._context.whole_game, army) for army in (giver, taker))
        recurring.run(self._context, recurring.due(self._context, "merge"), given={"first": first, "second": second})

    def troops_used_outside(self, battle: int, how: str, troops: list[str]) -> None:
        checkpoints.note_outside_use(self._context.whole, self._context.whole.campaign.battles[battle], how, troops)

    def carry_out_orders(self, game: Game) -> None:
        battle = game.battle
        held, battle.held, battle.readiness = battle.held, [], {}
        with self._recorder.interlude(game, "round"):
            recurring.run(self._context, self._due_events().rounds, game.number)
            if game.in_battle and (held or self._context.whole.standing_orders(game.number)):
                self._run_orders(game, held)

    def check_standing_orders(self, game: Game) -> None:
        if game.number in self._without_standing_orders and not self._context.trace.statements_run:
            return
        if not (standing := self._context.whole.standing_orders(game.number)):
            self._without_standing_orders.add(game.number)
        elif not (self._context.mid_round or all(map(self._false_conditions.is_false, standing))):
            with self._recorder.interlude(game, "roll"):
                self._run_orders(game, [])

    def _run_orders(self, game: Game, held: list[HeldOrder]) -> None:
        """Fire the standing orders that are due, and carry out the held orders.

        With players, every condition is read before any order is carried out, and those who leave go together.
        """
        context, standing = self._context, self._context.whole.standing_orders(game.number)
        has_players = standing and context.whole.settings.has_players and players.in_battle(game)
        departures: list[HeldOrder] | None = [] if has_players else None
        with context.triggered(Trigger(game.number, partial(guard_statement, context), departures)):
            if departures is None:
                due: Iterable[_Due | None] = (
                    self._take_if_due(standing, key) for key in sorted(standing) if key in standing
                )
            else:
                keys = sorted(standing, key=lambda key: (standing[key].side is not None, standing[key].side or 0, key))
                due = [self._take_if_due(standing, key) for key in keys]
            for each in due:
                if each and game.in_battle:
                    self._fire(*each)
        game.figures = context.whole_game.figures
        if game.in_battle and (departures or held):
            held_orders.carry_out(game, context.catalog.verbs, departures or [], held)

    def _take_if_due(self, standing: dict[int, StandingOrder], key: int) -> "_Due | None":
        """Remove a standing order from the list and return it, if its condition holds."""
        if self._false_conditions.is_false(key):
            return None
        context, order = self._context, standing[key]
        secrets, lapsed = audiences.GAME_MASTER_ALONE if order.secret else None, True
        with self._as_its_giver(order, secrets), self._limits(order) if order.giver.role == "player" else nullcontext():
            self._in_condition = context.dice.are_hidden = True
            holds = context.holds(condition := parse_standing_order(context.catalog, order)[0])
            lapsed, secrets = False, context.scope.secrets_read
            if not holds:
                self._false_conditions.add(key, condition)
        self._in_condition = context.dice.are_hidden = False
        if lapsed or holds:
            del standing[key]
        return (order, secrets) if not lapsed and holds else None

    def _fire(self, order: StandingOrder, secrets: Audience | None) -> None:
        context = self._context
        with self._as_its_giver(order, secrets), self._limits(order):
            if not self._is_trial:
                context.report(StandingOrderFired(condition_and_action(context.catalog, order)[0]))
            context.execute_block(parse_standing_order(context.catalog, order)[1])

    def _limits(self, order: StandingOrder) -> AbstractContextManager[None]:
        name = order.giver.name if order.giver.role == "player" else ""
        if name and name not in self._accounts:
            self._accounts[name] = for_standing_orders(name)
        return self._context.own_limits(self._accounts.get(name))

    @contextmanager
    def _as_its_giver(self, order: StandingOrder, secrets: Audience | None) -> Iterator[None]:
        """Run the block with the rights and locals of a standing order. If it fails, the order lapses."""
        context, scope = self._context, self._context.scope
        if self._is_trial and context.meter.work_of_players_orders > limits.PLAYERS_WORK_IN_A_TRIAL:
            problem = f"the players' standing orders pass the limit of {limits.PLAYERS_WORK_IN_A_TRIAL:,} steps of work"
            raise Mistake(f"{problem} in one trial", "when clear ends them; the battle itself can be fought")
        outer = scope.secrets_read, scope.locals
        scope.secrets_read, scope.locals = secrets, {name: restored(value) for name, value in order.values.items()}
        position, first_event = context.whole.stream.position, len(context.whole_game.events or ())
        if not self._is_trial:
            self._audience = audiences.of_standing_order(context.whole_game.at(context.mid_round), order)
        scope.thrown_before = context.dice.thrown if order.giver.role == "player" else None
        message = context.options.message
        was_unconfirmed, message.is_unconfirmed = message.is_unconfirmed, order.is_unconfirmed
        is_the_speaker = order.rights == order.giver == context.speaker == context.caller == GAME_MASTER
        with nullcontext() if is_the_speaker else context.speaking(order.rights, order.giver):
            try:
                yield
            except (ScriptError, Mistake, RecursionError) as error:
                if isinstance(error, ScriptError) and isinstance(error.refusal, ImpossibleFace):
                    raise
                self._in_condition = False
                context.account_for_dice(position, first_event)
                because = "it is nested too deeply" if isinstance(error, RecursionError) else error.message
                # This is charged to nobody, as the order may have lapsed for want of an allowance.
                lapse = StandingOrderLapsed(standing_order_text(context.catalog, order), because)
                context.whole_game.at(context.mid_round).report(lapse)
            finally:
                scope.secrets_read, scope.locals, scope.thrown_before = *outer, None
                message.is_unconfirmed = was_unconfirmed


_Due: TypeAlias = tuple[StandingOrder, Audience | None]
"""A standing order whose condition holds, and who may know all that the condition read."""

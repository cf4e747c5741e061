"""Running statements."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import lru_cache
from typing import TypeVar

from bannerman import limits
from bannerman.dice.compiler import expression
from bannerman.dice.roller import Roller
from bannerman.dice.scope import FULL_TANK, TICKS_IN_A_STEP, Compiled, Host, Scope
from bannerman.dice.source import Dice, ImpossibleFace
from bannerman.engine import players
from bannerman.engine.attributes import as_within
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.draft import Draft
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.values import StoredValue, stored
from bannerman.engine.verbs import Trait, Verb, Who
from bannerman.evaluator import orders, roll_purposes
from bannerman.evaluator.allowance import Account
from bannerman.evaluator.blocks import Jump, compile_block, compile_statement
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import Context
from bannerman.evaluator.options import Options
from bannerman.evaluator.saved_code import macro_names, returns_a_secret, saved_macro
from bannerman.event import Event
from bannerman.events.table import Rolled, StandingOrderLapsed
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.formula import nodes_in
from bannerman.language.placement import stray_jump
from bannerman.refusal import Interrupted, Mistake, Refusal
from bannerman.values.value import Value, as_truth, as_whole, show

_WORK_OF_A_PLAIN_CONDITION = 20
_WORK_OF_THE_CHECKS, _WORK_OF_A_CHANGE = 6, 12
_WORK_OF_A_REPORTED_ROLL = 8
_LEAVES_NAMES_ALONE = Trait.CHANGES_TROOPS | Trait.TALKS
_DICE_IN_A_STEP = 3
"""The odds count their work in dice that nobody records."""

Result = TypeVar("Result")


class Stopped(Exception):
    """Raised on reaching the statement that `Trace.stop_at` numbers."""


class Interpreter(Context, Host):
    """Runs one top-level statement, or one trial for the odds. Make one with `referee.start`."""

    bind: Callable[[ast.Call | ast.Function, bool], Compiled | None]
    """Finds the macro that a call means. It is told whether the call is a statement, which needs no value."""

    def __init__(
        self, catalog: Catalog, whole: Draft, dice: Dice, events: list[Event] | None, options: Options
    ) -> None:
        super().__init__(catalog, whole, dice, events, options)
        self.scope.host = self
        self.roller = Roller(dice, "", self.scope)
        """Handed to compiled expressions. It throws nothing itself, as each roll gets a roller of its own."""

    # Statements

    def execute(self, statement: st.Statement) -> None:
        if (jump := self.check_and_run(statement)) is not None:
            raise stray_jump(jump)

    def execute_block(self, block: st.Block) -> None:
        if (jump := self.run_block(block)) is not None:
            raise stray_jump(jump)

    def run_block(self, block: st.Block) -> Jump:
        self.calls.depth += 1
        try:
            return compile_block(self.catalog, block)(self)
        finally:
            self.calls.depth -= 1

    def check_and_run(self, statement: st.Statement) -> Jump:
        """Check that the speaker may give a statement, run it, and return its jump, if any.

        An order that is refused inside a standing order is reported as lapsed, and raises nothing.
        """
        verb = self.catalog.verbs[statement.verb]
        # Its cost is unknown, so the tank is lent out and the next turn of a loop looks at the limits.
        self.scope.fuel -= FULL_TANK
        self.meter.work += 2 - FULL_TANK // TICKS_IN_A_STEP
        if self.calls.depth:
            self.meter.work += _WORK_OF_A_CHANGE if verb.changes_troops else _WORK_OF_THE_CHECKS
        number = self.trace.statements_run = self.trace.statements_run + 1
        self.trace.other_statements_run += not (verb.stage or isinstance(statement, st.Conditional))
        if number == self.trace.stop_at:
            raise Stopped
        outer_purpose = self.trace.roll_purpose
        if self.dice.asker:
            self.trace.roll_purpose = roll_purposes.of_statement(self, statement)
        try:
            self._check_allowed(verb, statement)
            if (guard := self.trigger.guard) or self.speaker is not GAME_MASTER or self.options.mode.reader:
                with self._with_rights_for(verb), guard(verb) if guard else nullcontext():
                    return self._dispatch(verb, statement)
            return self._dispatch(verb, statement)
        except Refusal as refusal:
            if (
                self.mid_round
                and not self.trigger.is_recurring
                # A player must not be shown a line of an allowed macro.
                and not (self.calls.macros and self.speaker != self.caller)
                and verb.is_an_order
                and not isinstance(refusal, ImpossibleFace)
            ):
                self.report(StandingOrderLapsed(statement.span.text, refusal.message))
                return None
            raise self._failed(ScriptError.of(refusal, statement.span), verb, number) from None
        except ScriptError as error:
            self._failed(error, verb, number)
            raise
        finally:
            self.trace.roll_purpose = outer_purpose
            if verb.who is not Who.ANYONE and not verb.compile:
                self.forget_views()
                if not verb.traits & _LEAVES_NAMES_ALONE:
                    self.scope.forget()

    def _dispatch(self, verb: Verb, statement: st.Statement) -> Jump:
        if verb.compile and isinstance(statement, st.Conditional | st.For):
            return self.run_block((statement,))
        if verb.compile:
            return compile_statement(self.catalog, statement)(self)
        if verb.run:
            verb.run(self, statement)
        elif isinstance(statement, st.Order):
            orders.give(self, verb, orders.read_arguments(self, verb, statement))
        return None

    def _with_rights_for(self, verb: Verb) -> AbstractContextManager[None]:
        """Return a context with the view that a verb runs in: a reader's, the speaker's, or the whole game."""
        reader = self.options.mode.reader
        if reader and self.caller is GAME_MASTER and Trait.SHOWS_THE_GAME in verb.traits:
            return self.speaking(Speaker("player", players.named(self.whole, reader).name))
        if self.speaker is GAME_MASTER:
            return nullcontext()
        acting = verb.run is not None and verb.who is not Who.ANYONE
        return nullcontext() if acting == self.is_acting else self.speaking(self.speaker, self.caller, acting=acting)

    def _failed(self, error: ScriptError, verb: Verb, number: int) -> ScriptError:
        """Mark an error if its statement may have left troops half changed, and return it."""
        is_rule = verb.changes_troops or (verb.plan is not None and Trait.PLAYS in verb.traits)
        if is_rule or (isinstance(error.refusal, ImpossibleFace) and not error.half_done):
            error.half_done = number
        return error

    def _check_allowed(self, verb: Verb, statement: st.Statement) -> None:
        """Refuse a verb that this speaker may not give, or that cannot stand here."""
        check_rulebook(verb, statement, self.whole.book.name)
        if self.speaker is not GAME_MASTER and not (verb.plan and verb.who is Who.COMMANDER):
            # An order is checked with its arguments, so that the refusal can name who may give it.
            self.require(verb.who, f"use {verb.words}")
        if self.caller.role == "player":
            orders.require_dice_unseen(self, verb)
        if self.options.message.is_unconfirmed:
            self._check_unconfirmed(verb, statement)
        if self.calls.depth and Trait.STANDS_ALONE in verb.traits:
            raise Mistake(f"{verb.words} must stand by itself", "take it out of the block, macro or imported file")
        must_be_quick = self.options.front_end.is_shared and not (self.caller is GAME_MASTER or self.mid_round)
        if must_be_quick and Trait.SLOW in verb.traits:
            raise Mistake(f"here {verb.words} must be asked by itself", "use /odds or /advise")
        if self.mid_round and Trait.PLAYS in verb.traits:
            raise Mistake(f"a standing order cannot give {verb.words}", "it is carried out in the middle of a round")

    def _check_unconfirmed(self, verb: Verb, statement: st.Statement) -> None:
        """Refuse text that may be forged or misread if it is grave, or could change a confirmed standing order."""
        if Trait.GRAVE in verb.traits:
            orders.require_confirmed(self, f"this would {statement.span.text}")
        if verb.who is Who.AUTHOR and not self.mid_round:
            own_battles = players.battles_of(self.whole.campaign, self.caller.name)
            standing = (each for number in own_battles for each in self.whole.standing_orders(number).values())
            if any(each.giver == self.caller and not each.is_unconfirmed for each in standing):
                orders.require_confirmed(self, "this could change what a confirmed standing order does")

    # Limits

    def check_limits(self, scope: Scope | None = None) -> None:
        """Refuse to go on if a limit on work has been passed. Loops, calls and imports call it now and then."""
        self._fill_tank()
        work, meter = self.work_done(), self.meter
        self.require_work(work)
        if work > meter.most_work:
            problem = f"this has passed the limit of {meter.most_work:,} steps of work in one statement"
            raise Mistake(problem, "check that it can end, or split it into several statements")
        if work > meter.while_ends_at:
            problem = f"this while has passed the limit of {limits.WHILE_WORK:,} steps of work"
            raise Mistake(problem, "check that its condition can become false")

    def _fill_tank(self) -> None:
        """Charge the ticks that compiled code has used to the meter, and give it new fuel."""
        self.meter.work += (FULL_TANK - self.scope.fuel) // TICKS_IN_A_STEP
        self.scope.fuel = FULL_TANK

    def require_work(self, more: int) -> None:
        if (should_stop := self.meter.allowance.should_stop) and should_stop():
            raise Interrupted
        self.account.require_work(more)

    def work_done(self) -> int:
        """Return the steps of work so far. A step is about what one die or one line of the report costs."""
        scope = self.scope
        of_code = (FULL_TANK - scope.fuel) // TICKS_IN_A_STEP + scope.units_visited // 2
        return self.meter.work + self.dice.thrown + len(self.whole_game.events or ()) + of_code

    @contextmanager
    def own_limits(self, account: Account | None = None) -> Iterator[None]:
        """Give the block limits of its own, so that one standing order or event cannot make another fail."""
        self._fill_tank()
        meter, work = self.meter, self.work_done()
        outer = meter.while_ends_at, meter.most_work, meter.account
        meter.while_ends_at, meter.work, meter.account = math.inf, meter.work - work, account
        meter.most_work = limits.PLAYERS_STANDING_ORDER_WORK if self.speaker.role == "player" else limits.LOOP_WORK
        try:
            if account:
                account.require_work(0)
            yield
        finally:
            used = self.work_done()
            meter.while_ends_at, meter.most_work, meter.account = outer
            meter.work += work - used
            if account:
                # A large battle checks each condition thousands of times, so a plain one is free.
                account.work += max(0, used - _WORK_OF_A_PLAIN_CONDITION)
                meter.work_of_players_orders += max(0, used - _WORK_OF_A_PLAIN_CONDITION)
            elif not self.mid_round:
                # Otherwise a long advance could run a slow weekly event without end.
                meter.allowance.of(GAME_MASTER).work += used

    # Values

    @contextmanager
    def local_values(self, values: dict[str, Value]) -> Iterator[None]:
        outer, self.scope.locals = self.scope.locals, values
        try:
            yield
        finally:
            self.scope.locals = outer

    def locals_to_keep(self) -> dict[str, StoredValue]:
        """Return the locals for code that will run later. What they add to the campaign counts as output."""
        kept = {name: stored(value) for name, value in self.scope.locals.items()}
        self.account.spend_characters(sum(len(text) for _, text in kept.values()))
        return kept

    def evaluate(self, node: ast.Node) -> Value:
        """Return the value of an expression, and report any dice that it throws."""
        if isinstance(node, ast.Number | ast.Text):
            return node.value
        self.scope.fuel -= ast.ticks_of(node)
        return expression(node)(self.roller)

    def roll_apart(
        self, node: ast.Node, outer: Roller, *, needs_record: bool = False, label: str = ""
    ) -> tuple[Value, Roller]:
        if outer.dice is not self.dice:
            return super().roll_apart(node, outer, needs_record=needs_record)
        is_reported = self.whole_game.events is not None
        roller = Roller(self.dice, self.dialect, self.scope, keeps_record=needs_record or is_reported)
        self.name_the_roll(roller, node, label and f"for {label}", total_will_do=not needs_record)
        if self.dice.have_hidden_stream:
            with self.hiding_secret_dice(node):
                value = roller.evaluate(node)
        else:
            value = roller.evaluate(node)
        self.scope.fuel -= TICKS_IN_A_STEP * (roller.work + (_WORK_OF_A_REPORTED_ROLL if is_reported else 2))
        if roller.thrown and is_reported:
            working = roller.working(node.span.text, value, node.span.start)
            self.report(Rolled(working, label if self.trigger.is_the_rulebook else ""))
        return value, roller

    def name_the_roll(self, roller: Roller, node: ast.Node, purpose: str = "", *, total_will_do: bool = True) -> None:
        """Tell a roller whose dice it throws and what for, if the table is asked for them."""
        if self.dice.asker:
            roller.purpose = *roll_purposes.of_roll(self, node, purpose), total_will_do

    def try_out(self, node: ast.Node, roller: Roller) -> tuple[Value, int]:
        before = self.work_done()
        value = roller.evaluate(node)
        used = self.work_done() - before
        self.meter.work -= used
        return value, roller.work + _DICE_IN_A_STEP * used

    def find_macro(self, call: ast.Call | ast.Function) -> Compiled | None:
        try:
            return self.scope.macros[call]
        except KeyError:
            macro = self.scope.macros[call] = self.bind(call, False)
            return macro

    def macro_names(self) -> Iterable[str]:
        return macro_names(self)

    @contextmanager
    def hiding_secret_dice(self, formula: ast.Node, *, are_secret: bool = False) -> Iterator[None]:
        """Throw the block's dice from the hidden stream if the formula reads a secret.

        Its references and macros are looked at beforehand, as that must be known before the first die is thrown.
        """
        for reference in _references_beside_dice(formula):
            with suppress(Refusal, ScriptError):
                if isinstance(reference, ast.Reference):
                    self.scope.reference(reference)
                elif (saved := saved_macro(self, reference.name)) and returns_a_secret(self, saved):
                    self.scope.note_secret(GAME_MASTER_ALONE)
        outer = self.dice.are_hidden
        self.dice.are_hidden |= are_secret or self.scope.secrets_read is not None
        try:
            yield
        finally:
            self.dice.are_hidden = outer

    def convert(self, node: ast.Node, conversion: Callable[[Value], Result]) -> Result:
        """Evaluate an expression and convert its value, pointing any refusal at the expression."""
        try:
            return conversion(self.evaluate(node))
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def text(self, node: ast.Node | None) -> str:
        """Return a value as it is printed, or nothing for what has been left out."""
        return show(self.evaluate(node)) if node else ""

    def holds(self, condition: ast.Node) -> bool:
        return self.convert(condition, as_truth)

    def number_within(self, node: ast.Node, what: str, least: int, most: int) -> int:
        """Evaluate a whole number, and refuse one that is out of range. The refusal calls it `what`."""
        return self.convert(node, lambda value: as_within(value, what, least, most))

    def whole_number(self, node: ast.Node, what: str, least: int | None = None) -> int:
        value = self.evaluate(node)
        if type(value) is int and least is None:
            return value
        with pointing_at(node.span):
            return as_whole(value, what, least)


@lru_cache(maxsize=1024)
def _references_beside_dice(formula: ast.Node) -> list[ast.Reference | ast.Call]:
    nodes = list(nodes_in(formula))
    has_dice = any(isinstance(node, ast.Dice) for node in nodes)
    return [node for node in nodes if has_dice and isinstance(node, ast.Reference | ast.Call)]


def check_rulebook(verb: Verb, statement: st.Statement, rulebook: str) -> None:
    """Refuse a verb that belongs to another rulebook."""
    if not verb.is_in(rulebook):
        hint = f"it belongs to another rulebook: put rules {verb.books[0]} before the first army"
        raise ScriptError(f"the {rulebook} rulebook has no use for {verb.words}", statement.span, hint)

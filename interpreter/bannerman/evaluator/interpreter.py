"""Running statements."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TypeVar

from msgspec.structs import replace

from bannerman import limits
from bannerman.dice.roller import Roller
from bannerman.dice.source import Dice, ImpossibleFace
from bannerman.engine import players
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.draft import Draft
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait, Verb, Who
from bannerman.evaluator import orders
from bannerman.evaluator.allowance import Account
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import Context
from bannerman.evaluator.options import Options
from bannerman.evaluator.progress import Trigger
from bannerman.event import Event, found_in
from bannerman.events.table import Rolled, StandingOrderLapsed
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.formula import parse_formula
from bannerman.refusal import Interrupted, Mistake, Refusal
from bannerman.values.value import Value, as_truth, as_whole

_WORK_OF_A_PLAIN_CONDITION = 20

Result = TypeVar("Result")


class Stopped(Exception):
    """The statement that `stop_at` numbers has been reached."""


class Returning(Exception):
    """`return` has been reached."""


class Interpreter(Context):
    """Serves one top-level statement, or one trial for the odds. Make one with `referee.start`."""

    def __init__(
        self, catalog: Catalog, whole: Draft, dice: Dice, events: list[Event] | None, options: Options
    ) -> None:
        super().__init__(catalog, whole, dice, events, options)
        self.scope.call_function = self._call_function

    # Statements

    def execute(self, statement: st.Statement) -> None:
        verb = self.catalog.verbs[statement.verb]
        self.meter.work += 2
        number = self.trace.statements_run = self.trace.statements_run + 1
        if number == self.trace.stop_at:
            raise Stopped
        try:
            self._check_allowed(verb, statement)
            if (watch := self.trigger.watch) or self.speaker is not GAME_MASTER or self.options.mode.reader:
                with self._with_rights_for(verb), watch(verb) if watch else nullcontext():
                    self._dispatch(verb, statement)
            else:
                self._dispatch(verb, statement)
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
                return
            raise self._failed(ScriptError.of(refusal, statement.span), verb, number) from None
        except ScriptError as error:
            self._failed(error, verb, number)
            raise
        if self._views and verb.who is not Who.ANYONE:
            self.forget_views()

    def _dispatch(self, verb: Verb, statement: st.Statement) -> None:
        if verb.run:
            verb.run(self, statement)
        elif isinstance(statement, st.Order):
            orders.give(self, verb, orders.read_arguments(self, verb, statement))

    def _with_rights_for(self, verb: Verb) -> AbstractContextManager[None]:
        reader = self.options.mode.reader
        if reader and self.caller is GAME_MASTER and Trait.SHOWS_THE_GAME in verb.traits:
            return self.speaking(Speaker("player", players.named(self.whole, reader).name))
        acting = verb.run is not None and verb.who is not Who.ANYONE
        return nullcontext() if acting == self._acting else self.speaking(self.speaker, self.caller, acting=acting)

    def _failed(self, error: ScriptError, verb: Verb, number: int) -> ScriptError:
        is_rule = verb.changes_troops or (verb.plan is not None and Trait.PLAYS in verb.traits)
        if is_rule or (isinstance(error.refusal, ImpossibleFace) and not error.half_done):
            error.half_done = number
        return error

    def execute_block(self, block: st.Block) -> None:
        self.calls.depth += 1
        try:
            for statement in block:
                self.execute(statement)
        finally:
            self.calls.depth -= 1

    def _check_allowed(self, verb: Verb, statement: st.Statement) -> None:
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
        if Trait.GRAVE in verb.traits:
            orders.require_confirmed(self, f"this would {statement.span.text}")
        if verb.who is Who.AUTHOR and not self.mid_round:
            own_battles = players.battles_of(self.whole.campaign, self.caller.name)
            standing = (each for number in own_battles for each in self.whole.standing_orders(number).values())
            if any(each.giver == self.caller and not each.is_unconfirmed for each in standing):
                orders.require_confirmed(self, "this could change what a confirmed standing order does")

    # Limits

    def count_pass(self) -> None:
        """Called at each turn of a loop, macro call and import, which are what could go on for ever."""
        self.meter.passes += 1
        if self.meter.passes > limits.LOOP_STEPS:
            problem = f"this has passed the limit of {limits.LOOP_STEPS:,} loop steps and macro calls"
            raise Mistake(problem, "check that it can end")
        work = self.work_done()
        self.require_work(work)
        if work > self.meter.most_work:
            problem = f"this has passed the limit of {self.meter.most_work:,} steps of work in one statement"
            raise Mistake(problem, "check that it can end, or split it into several statements")

    def require_work(self, more: int) -> None:
        if (should_stop := self.meter.allowance.should_stop) and should_stop():
            raise Interrupted
        self.account.require_work(more)

    def work_done(self) -> int:
        """A step is about what one die or one line of the report costs."""
        return self.meter.work + self.dice.thrown + len(self.whole_game.events or ()) + self.scope.units_visited // 2

    @contextmanager
    def own_limits(self, account: Account | None = None) -> Iterator[None]:
        """Start from nothing, and leave nothing used up, so that one standing order cannot make another fail."""
        meter, work = self.meter, self.work_done()
        outer = meter.passes, meter.most_work, meter.account
        meter.passes, meter.work, meter.account = 0, meter.work - work, account
        meter.most_work = limits.PLAYERS_STANDING_ORDER_WORK if self.speaker.role == "player" else limits.LOOP_WORK
        try:
            if account:
                account.require_work(0)
            yield
        finally:
            used = self.work_done()
            meter.passes, meter.most_work, meter.account = outer
            meter.work += work - used
            if account:
                # A large battle checks each condition thousands of times, so a plain one is free.
                account.work += max(0, used - _WORK_OF_A_PLAIN_CONDITION)
                meter.work_of_players_orders += max(0, used - _WORK_OF_A_PLAIN_CONDITION)

    # Values

    @contextmanager
    def local_values(self, values: dict[str, Value]) -> Iterator[None]:
        outer, self.scope.locals = self.scope.locals, values
        try:
            yield
        finally:
            self.scope.locals = outer

    def evaluate(self, node: ast.Node) -> Value:
        """Any dice in it are reported."""
        roller = Roller(self.dice, self.dialect, self.scope)
        if self.dice.have_hidden_stream:
            with self.hiding_secret_dice(node):
                value = roller.evaluate(node)
        else:
            value = roller.evaluate(node)
        self.meter.work += roller.steps + roller.thrown
        if roller.thrown and self.whole_game.events is not None:
            self.report(Rolled(roller.working(node.span.text, value, node.span.start)))
        return value

    @contextmanager
    def hiding_secret_dice(self, formula: ast.Node, *, are_secret: bool = False) -> Iterator[None]:
        """A roll that reads a secret is secret, and that must be known before its first die is thrown."""
        for reference in _references_beside_dice(formula):
            with suppress(Refusal, ScriptError):
                self.scope.reference(reference)
        outer = self.dice.are_hidden
        self.dice.are_hidden |= are_secret or self.scope.secrets_read is not None
        try:
            yield
        finally:
            self.dice.are_hidden = outer

    def _call_function(self, node: ast.Call, dice: Dice) -> Value:
        if dice is not self.dice:
            return self._imagine(node, dice)
        self.calls.returned = None
        self.execute(st.Valued(node.span, "function", node.arguments, node.name))
        dice.are_hidden |= dice.have_hidden_stream and self.scope.secrets_read is not None
        if self.calls.returned is None:
            raise Mistake(f"{node.name} gives no value", "end it with return VALUE, or call it as a statement")
        return self.calls.returned

    def _imagine(self, node: ast.Call, dice: Dice) -> Value:
        """For the odds of a formula, and for trying a condition: it must change nothing, and throw no real dice."""
        options = self.options.copy(replace(self.options.mode, supposing=True))
        trial = Interpreter(self.catalog, self.draft.copy(), dice, None, options)
        trial.focuses, trial.trigger = self.focuses, Trigger(self.mid_round)
        trial.scope.runs_saved_code = self.scope.runs_saved_code
        if self.speaker.role == "game master":
            self.scope.note_secret(GAME_MASTER_ALONE)
        with trial.speaking(self.speaker, self.caller), trial.local_values(dict(self.scope.locals)):
            value = trial.evaluate(node)
        self.meter.work += trial.work_done()
        self.count_pass()
        return value

    def convert(self, node: ast.Node, conversion: Callable[[Value], Result]) -> Result:
        try:
            return conversion(self.evaluate(node))
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def holds(self, condition: ast.Node) -> bool:
        return self.convert(condition, as_truth)

    def whole_number(self, node: ast.Node, what: str, least: int | None = None) -> int:
        return self.convert(node, lambda value: as_whole(value, what, least))


def _references_beside_dice(formula: ast.Node) -> Iterator[ast.Reference]:
    for part in found_in(formula, ast.Embedded):
        with suppress(ScriptError):
            yield from found_in(parse_formula(part.span.text).root, ast.Reference)
    if any(found_in(formula, ast.Embedded)) or any(found_in(formula, ast.Dice)):
        yield from found_in(formula, ast.Reference)


def check_rulebook(verb: Verb, statement: st.Statement, rulebook: str) -> None:
    if verb.book and verb.book != rulebook:
        hint = f"it belongs to the other rulebook: put rules {verb.book} before the first army"
        raise ScriptError(f"the {rulebook} rulebook has no use for {verb.words}", statement.span, hint)

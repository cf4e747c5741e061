"""Calling a macro or a table: which one is meant, what it is handed, and whose rights it has."""

import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeAlias

from msgspec.structs import replace

from bannerman import limits
from bannerman.dice.compiler import expression
from bannerman.dice.roller import Roller
from bannerman.dice.scope import Compiled
from bannerman.dice.source import Dice
from bannerman.engine import audiences, rights
from bannerman.engine.draft import Draft
from bannerman.engine.state import SavedMacro, Speaker
from bannerman.evaluator import library, tables
from bannerman.evaluator.blocks import Step, compile_block
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Options
from bannerman.evaluator.progress import Trigger
from bannerman.evaluator.saved_code import parse_saved, returns_a_secret, saved_macro, usage_of
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.functions import FUNCTIONS
from bannerman.refusal import AssertFailed, Forbidden, Mistake, Refusal, RoundLocked, Unconfirmed
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.values.value import Value, size_of, texts_in

Call: TypeAlias = ast.Call | ast.Function
Start: TypeAlias = Callable[[Catalog, Draft, Dice, None, Options], Interpreter]
_Arguments: TypeAlias = list[tuple[str, Compiled]]

_TICKS_OF_A_CALL = 10
_TICKS_TO_BIND = 40
_WORK_TO_START_A_TRIAL = 60
_FRAMES_FOR_A_CALL = 50
"""Python's frames for one call of a macro that stands inside ten blocks."""

# Python's default of 1,000 frames would end a recursive macro long before its own limit.
sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_FOR_A_CALL * limits.MACRO_DEPTH))


class Binder:
    """Finds the macro for each call of one interpreter."""

    def __init__(self, context: Interpreter, start: Start) -> None:
        self.context = context
        self._start = start
        self._unchanged_trial: Interpreter | None = None

    def bind(self, call: Call, is_statement: bool) -> Compiled | None:
        """Return a function that makes the call, or None if it means a built-in function or no macro."""
        context = self.context
        context.scope.fuel -= _TICKS_TO_BIND
        saved = saved_macro(context, call.name)
        if not saved or (call.name.lower() in FUNCTIONS and not is_statement and not self._may_replace(saved, call)):
            return None
        macro = parse_saved(context.catalog, saved)
        return _BoundCall(self, call, saved, macro, is_statement).run if isinstance(macro, st.Macro) else None

    def _may_replace(self, saved: SavedMacro, call: Call) -> bool:
        """Return whether a macro wins over the built-in function of its name.

        Nobody else's macro may change what the game master's code, or the library's, means.
        """
        is_trusted = saved.author.role in ("game master", self.context.speaker.role)
        return is_trusted and not library.is_library_code(call.span)

    def call_in_a_trial(self, call: Call, dice: Dice) -> Value:
        """Make a call on a copy of the game, for the odds or to try a condition. It throws no real dice."""
        context, trial, self._unchanged_trial = self.context, self._unchanged_trial, None
        if context.speaker.role == "game master":
            context.scope.note_secret(audiences.GAME_MASTER_ALONE)
        if not trial or trial.dice is not dice:
            options = context.options.copy(replace(context.options.mode, supposing=True))
            trial = self._start(context.catalog, context.draft.copy(), dice, None, options)
            trial.focuses, trial.trigger = context.focuses, Trigger(context.mid_round)
            trial.scope.runs_saved_code = context.scope.runs_saved_code
            trial.become(context.speaker, context.caller, False)
            trial.meter.most_work = context.meter.most_work
            context.meter.work += _WORK_TO_START_A_TRIAL
        trial.meter.work -= trial.work_done()
        trial.scope.locals = context.scope.copy_of_locals()
        value = trial.evaluate(call)
        context.meter.work += trial.work_done()
        context.require_work(0)
        if not trial.trace.statements_run:
            self._unchanged_trial = trial
        return value


class _BoundCall:
    """One call of a macro, with all that can be settled before the values of its arguments are known."""

    def __init__(self, binder: Binder, call: Call, saved: SavedMacro, macro: st.Macro, is_statement: bool) -> None:
        context = self._context = binder.context
        self._binder, self._call, self._saved, self._macro = binder, call, saved, macro
        self._is_statement = is_statement
        try:
            self._arguments, self._defaults = _match_arguments(call, macro)
        except ScriptError as error:
            error.hint = f"call it like {usage_of(context, macro)}"
            raise
        self._body: Step = compile_block(context.catalog, macro.body)
        if isinstance(macro, st.RollTable):
            self._body = partial(tables.roll_on, table=macro)
        self._speaker = rights.for_macro(context.speaker, saved)
        self._is_lent = self._speaker.role == "game master" and context.speaker.role != "game master"
        self._changes_speaker = self._speaker != context.speaker
        self._returns_a_secret = returns_a_secret(context, saved)

    def run(self, roller: Roller) -> Value:
        """Run the macro and return its value. For a call that is a statement, the value is in `calls.returned`."""
        context = self._context
        scope, calls = context.scope, context.calls
        try:
            if roller.dice is not context.dice:
                return self._binder.call_in_a_trial(self._call, roller.dice)
            scope.fuel -= _TICKS_OF_A_CALL
            if scope.fuel < 0:
                context.check_limits()
            if calls.macros >= limits.MACRO_DEPTH:
                problem = f"macros call one another here past the limit of {limits.MACRO_DEPTH} deep"
                raise Mistake(problem, "a macro that calls itself needs an if that stops it")
        except Refusal as refusal:
            raise ScriptError.of(refusal, self._call.span) from None
        given = {}
        for name, argument in self._arguments:
            given[name] = argument(roller)
        outer = scope.locals, scope.unknown_to_caller
        if self._changes_speaker:
            speakers = self._change_speaker(given)
        scope.locals = given
        calls.macros += 1
        calls.depth += 1
        try:
            try:
                for name, default in self._defaults:
                    given[name] = default(roller)
                value = calls.returned = None if self._body(context) is None else calls.returned
            finally:
                calls.macros -= 1
                calls.depth -= 1
                scope.locals, scope.unknown_to_caller = outer
                if self._changes_speaker:
                    context.become(*speakers)
        except ScriptError as error:
            raise self._error_for_caller(error) from None
        if self._returns_a_secret and value is not None and scope.secrets_read is not audiences.GAME_MASTER_ALONE:
            scope.note_secret(audiences.GAME_MASTER_ALONE)
        if self._is_statement:
            return True
        if self._is_lent and scope.hides_from_caller:
            raise ScriptError(f"what {self._call.name} gives is a secret", self._call.span, certain=False)
        if value is None:
            problem, hint = f"{self._call.name} gives no value", "end it with return VALUE, or call it as a statement"
            raise ScriptError(problem, self._call.span, hint)
        if roller is not context.roller and context.dice.have_hidden_stream and scope.secrets_read is not None:
            # The rest of the roll that this call is part of.
            context.dice.are_hidden = True
        return value

    def _change_speaker(self, given: dict[str, Value]) -> tuple[Speaker, Speaker, bool]:
        """Switch to the rights that the macro runs with, and return the arguments for `become` that switch back.

        An allowed macro keeps its caller's name. A guest's macro speaks under the guest's name, whoever calls it.
        """
        context = self._context
        before = context.speaker, context.caller, context.is_acting
        context.scope.fuel -= 4 * _TICKS_TO_BIND
        if self._is_lent:
            with pointing_at(self._call.span):
                context.scope.unknown_to_caller = _check_lent_arguments(context, self._macro, given)
        context.become(self._speaker, context.caller if self._is_lent else self._speaker, False)
        return before

    def _error_for_caller(self, error: ScriptError) -> ScriptError:
        """Return an error from inside the macro as its caller may see it, hiding source that they may not read."""
        context, name, span = self._context, self._macro.name, self._call.span
        if isinstance(error.refusal, Unconfirmed):
            return ScriptError.of(Unconfirmed(f"/{name} would give a grave order"), span)
        if isinstance(error.refusal, RoundLocked):
            return ScriptError.of(error.refusal, span)
        if self._is_lent and (context.scope.hides_from_caller or not isinstance(error.refusal, AssertFailed)):
            # An allowed macro sees everything, so the reason may be a secret.
            masked = ScriptError(f"/{name} could not be carried out", span, "ask the game master why", certain=False)
            masked.half_done, masked.withheld = error.half_done, error.withheld or error.message
            if isinstance(error.refusal, AssertFailed) and error.refusal.has_fixed_words:
                masked.message, masked.hint, masked.withheld = f"/{name}: {error.refusal.message}", "", ""
            return masked
        may_read = rights.may_read(context.speaker, self._saved)
        # The library refuses a call for what its caller wrote, so that is the place to show.
        is_refused = library.is_library_code(error.span)
        if not may_read or (is_refused and not library.is_library_code(span)):
            moved = ScriptError(f"/{name}: {error.message}", span, error.hint * may_read, certain=error.certain)
            if is_refused and isinstance(error.refusal, Forbidden) and not self._saved.allowed:
                moved.hint = f"/{name} is the game master's, unless they write allow {name}"
            moved.half_done, moved.refusal = error.half_done, error.refusal
            return moved
        error.note_caller(f"in the macro {name}, called at", span)
        return error


@lru_cache(maxsize=4096)
def _match_arguments(call: Call, macro: st.Macro) -> tuple[_Arguments, _Arguments]:
    """Return the parameters that the call gives values to, and those that take their defaults."""
    names, given, place = [each.name for each in macro.parameters], dict[str, ast.Node](), 0
    if len(call.arguments) > len(names):
        raise ScriptError(f"{macro.name} takes {counted(len(names), 'value')}, not {len(call.arguments)}", call.span)
    for node in call.arguments:
        if isinstance(node, ast.Joined):
            words = [each.joining_word for each in macro.parameters]
            if node.word not in words[place:]:
                raise ScriptError(f'{macro.name} takes no "{node.word}" here', node.span)
            place, node = words.index(node.word, place), node.value
        name, place = names[place] if place < len(names) else "", place + 1
        match node:
            case ast.Comparison(_, ast.Bare(_, word), "==", right) if fold(word) in names:
                name, node = fold(word), right
        if name in given or not name:
            raise ScriptError(f"{name} is given twice" if name else f"{macro.name} takes nothing more", node.span)
        given[name] = node
    left_out = [each for each in macro.parameters if each.name not in given]
    if missing := [each.name for each in left_out if each.default is None]:
        raise ScriptError(f"{macro.name} needs a value for {listed(missing)}", call.span)
    defaults = [(each.name, _argument(each.default)) for each in left_out if each.default]
    return [(name, _argument(node)) for name, node in given.items()], defaults


def _argument(node: ast.Node) -> Compiled:
    """Compile an argument. An unused bare word is passed as text, as the macro may be about to declare it."""
    value = expression(node)
    if not isinstance(node, ast.Bare) or "." in node.words:
        return value
    return lambda roller: node.words if roller.scope.is_unused(node.words) else value(roller)


def _check_lent_arguments(context: Interpreter, macro: st.Macro, given: dict[str, Value]) -> frozenset[str]:
    """Refuse somebody else's troops as arguments, and return the folded texts that name nothing for the caller."""
    scope, unknown = context.scope, set[str]()
    for parameter in (each for each in macro.parameters if each.name in given):
        scope.spend(_TICKS_TO_BIND * size_of(given[parameter.name]))
        for text in texts_in(given[parameter.name]):
            if not scope.exists(text):
                unknown.add(fold(text))
            elif not (parameter.takes_any or context.is_supposing):
                rights.require_own_argument(scope.game, context.speaker, context.whole.settings, scope.lookup(text))
    return frozenset(unknown)

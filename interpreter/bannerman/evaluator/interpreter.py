"""Running statements against a state. The statements themselves are in `verbs/`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

from bannerman import limits
from bannerman.dice.roller import Roller
from bannerman.dice.source import Dice, GameDice, ImpossibleFace
from bannerman.dice.values import Value, as_truth, as_whole
from bannerman.engine import books
from bannerman.engine.campaign import AnyState, Draft
from bannerman.engine.game import AnyGame, Game
from bannerman.evaluator import library
from bannerman.evaluator.scope import Scope
from bannerman.event import Event
from bannerman.events.table import Rolled, StandingOrderLapsed
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Node
from bannerman.language.speech import Query
from bannerman.language.statements import Block, Statement
from bannerman.language.vocabulary import ORDER_WORDS, VERBS, Trait
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.history import Journal
from bannerman.text.english import listed

Handler: TypeAlias = Callable[["Interpreter", Any], None]
HandlerT = TypeVar("HandlerT", bound=Handler)
Result = TypeVar("Result")

_HANDLERS: dict[str, Handler] = {}
_COMMON_VERBS = [
    *(
        f"commands.{name}"
        for name in "muster battle control standing_orders macros table house_rules chat status log help".split()
    ),
    "analysis.odds",
    "analysis.advice",
]


def verb(*keys: str) -> Callable[[HandlerT], HandlerT]:
    def register(handler: HandlerT) -> HandlerT:
        _HANDLERS.update(dict.fromkeys(keys, handler))
        return handler

    return register


def handler_for(key: str) -> Handler:
    """The modules are loaded as they are needed, which keeps a short script quick to start."""
    for module in [f"rulebooks.{VERBS[key].book}.commands"] if VERBS[key].book else _COMMON_VERBS:
        if key in _HANDLERS:
            break
        import_module(f"bannerman.{module}")
    return _HANDLERS[key]


@dataclass
class Options:
    """How a session is being driven. None of it is saved."""

    dialect: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    """For Roll20's queries, by folded prompt."""
    ask: Callable[[Query], str] | None = None
    asked: dict[str, str] = field(default_factory=dict)
    """The queries already answered in this run."""
    trusted: bool = True
    workers: int = 1
    progress: Callable[[float], None] | None = None
    rehearsing: bool = False
    """Only errors are wanted, so odds need not be worked out."""


class Interpreter:
    """Serves one top-level statement, or one trial for the odds."""

    def __init__(self, state: AnyState, dice: Dice, events: list[Event] | None, options: Options) -> None:
        self.state = state
        self.options = options
        self.scope = Scope(state, lambda: self.game)
        self.draft: Draft | None = None
        self.journal: Journal | None = None
        """These two are missing in a trial."""
        self.depth = 0
        self.macro_depth = 0
        self.importing: list[str] = []
        self.in_standing_order = False
        self.replay: str | None = None
        """What `save` should write, where the statement's own text would not do the same again."""
        self.answers_used: dict[str, str] = {}
        self.odds_known: dict[object, Any] = {}
        self.work = 0
        self._passes = 0
        self._dice, self._events = dice, events
        self.open_rulebook()

    def open_rulebook(self) -> None:
        settings = self.state.settings
        figures = library.figures_in_force(settings.rulebook, tuple(settings.house_rules.items()))
        self.game: AnyGame = Game(books.load(settings.rulebook), figures, self.state, self._dice, self._events)
        self.game.on_standing_orders = self._check_standing_orders

    def _check_standing_orders(self) -> None:
        from bannerman.commands.standing_orders import check

        check(self)

    @property
    def dialect(self) -> str:
        return self.options.dialect or self.state.settings.dialect

    def report(self, event: Event) -> None:
        self.game.report(event)

    def execute(self, statement: Statement) -> None:
        self.work += 2
        self.scope.read_a_secret = False
        try:
            self._check_allowed(statement)
            handler_for(statement.verb)(self, statement)
        except Refusal as refusal:
            is_an_order = VERBS[statement.verb].words.partition(" ")[0] in ORDER_WORDS
            if not (self.in_standing_order and is_an_order) or isinstance(refusal, Mistake | ImpossibleFace):
                raise ScriptError.of(refusal, statement.span) from None
            secret = Trait.SECRET in VERBS[statement.verb].traits
            self.report(StandingOrderLapsed(statement.span.text, refusal.message, secret=secret))

    def execute_block(self, block: Block) -> None:
        self.depth += 1
        for statement in block:
            self.execute(statement)
        self.depth -= 1

    def _check_allowed(self, statement: Statement) -> None:
        entry, question = VERBS[statement.verb], self.state.now.question
        check_rulebook(statement, self.game.book.name)
        if self.depth and Trait.STANDS_ALONE in entry.traits:
            raise Mistake(f"{entry.words} must stand by itself", "take it out of the block, macro or imported file")
        if self.in_standing_order and Trait.PLAYS in entry.traits:
            raise Mistake(f"a standing order cannot give {entry.words}", "it is carried out in the middle of a round")
        if question and Trait.WHILE_PAUSED not in entry.traits:
            problem = f"the fighting is paused for {question.army} to choose, so {entry.words} must wait"
            raise Refusal(problem, f"answer {listed(question.answers, 'or')} first")

    def count_pass(self) -> None:
        """Called at each turn of a loop, macro call and import, which are what could go on for ever."""
        self._passes += 1
        if self._passes > limits.LOOP_STEPS:
            problem = f"this has passed the limit of {limits.LOOP_STEPS:,} loop steps and macro calls"
            raise Mistake(problem, "check that it can end")
        if self.work_done() > limits.LOOP_WORK:
            problem = f"this has passed the limit of {limits.LOOP_WORK:,} steps of work in one statement"
            raise Mistake(problem, "check that it can end, or split it into several statements")

    def work_done(self) -> int:
        """A step is about what one die or one line of the report costs."""
        thrown = self._dice.thrown if isinstance(self._dice, GameDice) else 0
        return self.work + thrown + len(self.game.events) + self.scope.units_visited // 2

    @contextmanager
    def local_values(self, values: dict[str, Value]) -> Iterator[None]:
        outer, self.scope.locals = self.scope.locals, values
        try:
            yield
        finally:
            self.scope.locals = outer

    def evaluate(self, node: Node) -> Value:
        """Any dice in it are reported."""
        roller = Roller(self._dice, self.dialect, self.scope)
        value = roller.evaluate(node)
        self.work += roller.steps + roller.thrown
        if roller.thrown and self.game.recording:
            self.report(Rolled(roller.working(node.span.text, value, node.span.start), secret=self.scope.read_a_secret))
        return value

    def convert(self, node: Node, conversion: Callable[[Value], Result]) -> Result:
        try:
            return conversion(self.evaluate(node))
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def holds(self, condition: Node) -> bool:
        return self.convert(condition, as_truth)

    def whole(self, node: Node, what: str, least: int | None = None) -> int:
        return self.convert(node, lambda value: as_whole(value, what, least))


def check_rulebook(statement: Statement, rulebook: str) -> None:
    entry = VERBS[statement.verb]
    if entry.book and entry.book != rulebook:
        hint = f"it belongs to the other rulebook: put rules {entry.book} before the first army"
        raise ScriptError(f"the {rulebook} rulebook has no use for {entry.words}", statement.span, hint)

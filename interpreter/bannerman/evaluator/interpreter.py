"""Running statements against a draft of a campaign."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TypeAlias, TypeVar

from bannerman import limits
from bannerman.dice.roller import Roller
from bannerman.dice.source import Dice, GameDice, ImpossibleFace
from bannerman.dice.values import Value, as_truth, as_whole
from bannerman.engine import battles, checkpoints, rounds
from bannerman.engine.battles import UnclearBattle, paused
from bannerman.engine.draft import Draft
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Force, Game, GameOf, Selection
from bannerman.engine.state import Formation
from bannerman.engine.verbs import Plan, Trait, Verb
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.options import Focus, Options
from bannerman.evaluator.scope import Scope
from bannerman.event import Answer, Event
from bannerman.events.field import Question
from bannerman.events.table import Rolled, StandingOrderLapsed
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.store import Transaction

Result = TypeVar("Result")
Argument: TypeAlias = Force | Formation | str | None


class Interpreter:
    """Serves one top-level statement, or one trial for the odds. Make one with `referee.start`."""

    def __init__(
        self, catalog: Catalog, draft: Draft, dice: Dice, events: list[Event] | None, options: Options
    ) -> None:
        self.catalog = catalog
        self.draft = draft
        self.dice = dice
        self.options = options
        self.focus = options.focus
        self.game: Game = GameOf(draft.book, self._figures(), draft.campaign, dice, events)
        """Seen from outside any battle."""
        self.scope = Scope(draft, self.game, self.current_battle)
        self.depth = 0
        self.macro_depth = 0
        self.importing: list[str] = []
        self.mid_round = 0
        """The battle whose standing orders are being checked."""
        self.acted_in = 0
        """The battle that the last order was for."""
        self.took_as_current = 0
        self.replay: str | None = None
        """What `save` should write, where the statement's own text would not do the same again."""
        self.answers_used: dict[str, str] = {}
        self.work = 0
        self.watch: Callable[[Verb], AbstractContextManager[None]] | None = None
        """Stands around each statement of a standing order."""
        self._passes = 0

    def _figures(self) -> SharedFigures:
        settings = self.draft.settings
        return library.figures_in_force(self.catalog, settings.rulebook, tuple(settings.house_rules.items()))

    def reload_rules(self) -> None:
        """After a change of rulebook or of a house rule."""
        old = self.game
        self.game = self.scope.game = GameOf(
            self.draft.book, self._figures(), self.draft.campaign, self.dice, old.events, old.referee
        )

    @property
    def dialect(self) -> str:
        return self.options.dialect or self.draft.settings.dialect

    @property
    def transaction(self) -> Transaction | None:
        """A trial has none."""
        return self.draft.source if isinstance(self.draft.source, Transaction) else None

    def released(self, *, only_looks: bool = False) -> AbstractContextManager[None]:
        """Let others use the campaign during long work. A statement that `only_looks` need not mind what they do."""
        if not (self.transaction and self.options.may_release):
            return nullcontext()
        return self.transaction.released(must_not_change=self.depth > 0 or not only_looks)

    # Which battle

    def current_battle(self) -> int:
        number = self.mid_round or battles.current(self.game, self.focus.battle)
        if not self.mid_round and self.focus.battle == self.options.focus.battle:
            self.took_as_current = number
        return number

    def game_for(self, verb: str, forces: Sequence[Force]) -> Game:
        """The game as seen from the battle that these are in, or from outside any. It is refused during their pause."""
        game = self.game.at(battles.battle_among(self.game, forces))
        battles.require_not_paused(game, forces, verb)
        if self.mid_round and game.number not in (0, self.mid_round):
            raise Refusal(f"a standing order of battle {self.mid_round} cannot act in battle {game.number}")
        self.acted_in = game.number
        return game

    def _paused_game(self, answer: str) -> Game:
        asked = self.game.encounter.question
        fits = asked is not None and any(each.split()[0] == answer for each in asked.answers)
        if fits and self.focus.on_contest:
            return self.game
        game = self.game.at(self.current_battle())
        return self.game if asked and not game.encounter.question else game

    def open_question(self) -> Question | None:
        """The question that an answer would go to now."""
        with suppress(UnclearBattle):
            in_battle = self.game.at(battles.current(self.game, self.focus.battle)).encounter.question
            if in_battle and not (self.focus.on_contest and self.game.encounter.question):
                return in_battle
        return self.game.encounter.question

    def report(self, event: Event) -> None:
        """Report what happens at the table. It goes into the log of the current battle, if one is open."""
        number = 0
        if self.game.events is not None and not isinstance(event, Answer):
            with suppress(UnclearBattle):
                number = self.mid_round or battles.current(self.game, self.focus.battle)
        (self.game.at(number) if number and number in self.game.campaign.open_battles else self.game).report(event)

    # Statements

    def execute(self, statement: st.Statement) -> None:
        verb = self.catalog.verbs[statement.verb]
        self.work += 2
        self.scope.read_a_secret = False
        try:
            self._check_allowed(verb, statement)
            if verb.run and self.watch:
                with self.watch(verb):
                    verb.run(self, statement)
            elif verb.run:
                verb.run(self, statement)
            elif isinstance(statement, st.Order):
                self.give(verb, self.arguments(verb, statement))
        except Refusal as refusal:
            is_an_order = verb.topic in ("Muster", "Battle")
            if not (self.mid_round and is_an_order) or isinstance(refusal, Mistake | ImpossibleFace):
                raise ScriptError.of(refusal, statement.span) from None
            self.report(StandingOrderLapsed(statement.span.text, refusal.message, secret=Trait.SECRET in verb.traits))

    def execute_block(self, block: st.Block) -> None:
        self.depth += 1
        for statement in block:
            self.execute(statement)
        self.depth -= 1

    def _check_allowed(self, verb: Verb, statement: st.Statement) -> None:
        check_rulebook(verb, statement, self.game.book.name)
        if self.depth and Trait.STANDS_ALONE in verb.traits:
            raise Mistake(f"{verb.words} must stand by itself", "take it out of the block, macro or imported file")
        if self.mid_round and Trait.PLAYS in verb.traits:
            raise Mistake(f"a standing order cannot give {verb.words}", "it is carried out in the middle of a round")

    # Orders

    def arguments(self, verb: Verb, statement: st.Order) -> list[Argument]:
        scope = self.scope
        read: dict[str, Callable[[st.Name], Argument]] = {
            "formation": scope.formation,
            "army": scope.army,
            "word": scope.text_of,
        }
        return [
            read[each.kind](name) if name else None for each, name in zip(verb.parameters, statement.names, strict=True)
        ]

    def plan(self, verb: Verb, arguments: Sequence[Argument]) -> tuple[Game, Plan]:
        """The one check of an order's legality, for play, completion and advice. It changes nothing."""
        assert verb.plan
        forces = [argument for argument in arguments if isinstance(argument, Selection)]
        if Trait.ANSWERS in verb.traits:
            game = self._paused_game(verb.key)
        elif not forces and Trait.IN_CURRENT_BATTLE in verb.traits:
            game = self.game.at(self.current_battle())
            battles.require_not_paused(game, (), verb.words)
        else:
            game = self.game_for(verb.words, forces)
            if Trait.PLAYS in verb.traits and game.encounter.question:
                raise paused(game.encounter.question, verb.words)
        self.acted_in = game.number
        return game, verb.plan(game, *arguments)

    def give(self, verb: Verb, arguments: Sequence[Argument]) -> None:
        game, plan = self.plan(verb, arguments)
        if Trait.PLAYS not in verb.traits:
            plan.carry_out()
            return
        self.focus = Focus(self.focus.battle, on_contest=not game.number)
        resumed = checkpoints.latest(self.draft, game.battle) if game.number and game.encounter.agenda else None
        self.dice.tape = resumed.dice if resumed else None
        try:
            plan.carry_out()
            rounds.play(game)
        finally:
            self.dice.tape = None

    # Limits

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
        thrown = self.dice.thrown if isinstance(self.dice, GameDice) else 0
        return self.work + thrown + len(self.game.events or ()) + self.scope.units_visited // 2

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
        value = roller.evaluate(node)
        self.work += roller.steps + roller.thrown
        if roller.thrown and self.game.events is not None:
            self.report(Rolled(roller.working(node.span.text, value, node.span.start), secret=self.scope.read_a_secret))
        return value

    def convert(self, node: ast.Node, conversion: Callable[[Value], Result]) -> Result:
        try:
            return conversion(self.evaluate(node))
        except Refusal as refusal:
            raise ScriptError.of(refusal, node.span) from None

    def holds(self, condition: ast.Node) -> bool:
        return self.convert(condition, as_truth)

    def whole(self, node: ast.Node, what: str, least: int | None = None) -> int:
        return self.convert(node, lambda value: as_whole(value, what, least))


def check_rulebook(verb: Verb, statement: st.Statement, rulebook: str) -> None:
    if verb.book and verb.book != rulebook:
        hint = f"it belongs to the other rulebook: put rules {verb.book} before the first army"
        raise ScriptError(f"the {rulebook} rulebook has no use for {verb.words}", statement.span, hint)

"""Setting up a copy of the game for the odds, and working them out."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType
from typing import Any

from msgspec import Struct, msgpack

from bannerman import limits
from bannerman.analysis import exact
from bannerman.analysis.position import Position, Tally
from bannerman.analysis.sampled import Sampler
from bannerman.dice.source import Dice, RandomDice
from bannerman.dice.values import Value
from bannerman.dice.weights import Budget, TooHard
from bannerman.engine.campaign import Draft, State, attach
from bannerman.engine.game import AnyGame
from bannerman.evaluator.interpreter import Interpreter, Options, check_rulebook
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.tables import Overlay, shelf
from bannerman.text.english import listed

_FEW_UNITS = 4


def book_verbs(game: AnyGame) -> ModuleType:
    return import_module(f"bannerman.rulebooks.{game.book.name}.commands")


class _WatchedDice(RandomDice):
    used = False

    def roll(self, sides: int) -> int:
        self.used = True
        return super().roll(sides)


@dataclass(frozen=True)
class _Orders:
    """What `odds if` supposes. A duel or a clash at its end is the thing asked about."""

    statements: st.Block
    values: dict[str, Value]

    def give(self, run: Interpreter) -> tuple[int, ...]:
        """Returns the two contestants, if there is a contest."""
        statements = self.statements
        last = statements[-1] if statements else None
        contest = last if isinstance(last, st.Order) and last.verb in ("duel", "clash") else None
        with run.local_values(dict(self.values)):
            run.execute_block(statements[:-1] if contest or (last and last.verb == "fight") else statements)
            if not contest:
                return ()
            check_rulebook(contest, run.game.book.name)
            if run.state.now.question:
                raise Refusal("the fighting is paused, so nothing else can begin", "odds by itself gives its chances")
            book_verbs(run.game).arrange_contest(run, contest)
        step = run.state.now.agenda[-1]
        return step.actor, step.target


@dataclass(frozen=True)
class _ScriptedPosition(Position):
    """One that needs the interpreter in every trial: for standing orders, or for orders that throw dice."""

    rows: Overlay
    options: Options = field(compare=False)
    orders: _Orders | None = field(compare=False)

    def open(self, world: bytes, dice: Dice) -> AnyGame:
        return Interpreter(attach(self.decode(world), self.rows), dice, None, self.options).game

    def begin(self, game: AnyGame) -> None:
        if self.orders:
            assert isinstance(game.world, State)
            run = Interpreter(game.world, game.dice, None, self.options)
            self.orders.give(run)
            game.figures = run.game.figures
        super().begin(game)


class Outlook(Struct):
    """A position, and what is needed to talk about it."""

    position: Position
    kind: str
    sides: list[str]
    units: list[Any]
    """The watched units, as they stand before any dice."""
    hopeful: bool
    """Whether exact odds are worth trying."""
    secret: bool
    has_standing_orders: bool


def look_ahead(
    run: Interpreter, orders: st.Block, first_army: int = 0, prepare: Callable[[AnyGame], None] | None = None
) -> Outlook:
    """The game as it would be after `prepare` and `orders`. The real game and its dice are not touched."""
    if not run.draft:
        raise Mistake("odds cannot be asked for inside odds")
    options = Options(
        run.options.dialect, dict(run.options.answers), asked=dict(run.options.asked), trusted=run.options.trusted
    )
    after, dice, supposed = run.draft.copy(), _WatchedDice(0), _Orders(orders, dict(run.scope.locals))
    trial = Interpreter(after.state, dice, None, replace(options))
    game = trial.game
    if prepare:
        prepare(game)
    before, finished = after.copy(), None if game.open_battle else game.now.battle
    contestants = supposed.give(trial) or (() if game.open_battle else game.book.contestants(game))
    battle = game.now.battle
    if not contestants and battle is finished:
        raise Refusal("no battle is open, so there is nothing to give odds on", "deploy first, or ask for odds A vs B")
    side, watched, names = _parties(game, contestants, first_army)
    if len(watched) > limits.SUB_UNITS_IN_ODDS:
        raise Refusal(f"this battle has more sub units than the limit of {limits.SUB_UNITS_IN_ODDS:,} for odds")

    _load(after, watched)
    start = before if dice.used else after
    standing = [order for each in (before, after) if each.state.now.battle for order in each.state.now.battle.standing]
    units = [shelf(start.state.units).find(member) or game.units[member] for member in watched]
    facts = (game.book.name, game.figures, State, msgpack.encode(start.state), side, contestants, watched)
    position = Position(*facts)
    if standing or dice.used:
        rows = Overlay(Overlay(start.changes(), start.source).everything())
        position = _ScriptedPosition(*facts, rows, options, supposed if dice.used else None)
    secret = any(game.book.secrets(game, unit) for unit in units) or any(order.secret for order in standing)
    settled = not game.open_battle and not dice.used
    hopeful = bool(contestants) or settled or (game.book.has_round_limit and len(watched) <= _FEW_UNITS)
    return Outlook(
        position, book_verbs(game).CONTEST if contestants else "battle", names, units, hopeful, secret, bool(standing)
    )


def _parties(game: AnyGame, contestants: tuple[int, ...], first_army: int) -> tuple[int, tuple[int, ...], list[str]]:
    """Whose chances are meant, the units to watch, and what to call the two sides."""
    battle = game.now.battle
    if contestants or not battle:
        return 0, contestants, [game.units[member].name for member in contestants]
    side = int(first_army in battle.sides[1].armies)
    own, enemy = battle.sides[side], battle.sides[1 - side]
    names = [listed(game.army_names(each)) for each in (own, enemy)]
    return side, (*own.deployed, *enemy.deployed), names


def _load(draft: Draft, watched: tuple[int, ...]) -> None:
    """A trial has no file behind it, so it must be given every row that the rules will read."""
    state, battle = draft.state, draft.state.now.battle
    deployed = [member for side in battle.sides for member in side.deployed] if battle and not battle.over else []
    for army in sorted({state.units[member].army for member in (*watched, *deployed)}):
        for formation in (state.formations[number] for number in (army, *state.formations[army].attached)):
            leaders = [state.units[member].commander for member in formation.members]
            for commander in (formation.leader, *leaders):
                shelf(state.commanders).find(commander)


def work_out(outlook: Outlook, allowance: int, samples: int, sampler: Sampler, first_seed: int = 0) -> Tally:
    if outlook.hopeful:
        with suppress(TooHard):
            tally = exact.solve(outlook.position, Budget(allowance))
            sampler.skip(samples)
            return tally
    return sampler.sample(outlook.position, samples, first_seed)

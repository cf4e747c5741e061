"""What the rules leave to the interpreter during a battle: standing orders, and the way back for `undo round`."""

from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.dice.source import Dice
from bannerman.engine import checkpoints
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import StandingOrder
from bannerman.engine.values import restored
from bannerman.engine.verbs import Verb
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Options
from bannerman.evaluator.saved_code import parts_of, wording_of
from bannerman.event import Event
from bannerman.events.table import StandingOrderFired
from bannerman.language.errors import ScriptError

_VALUES = ("variables", "macros")
_TROOPS = ("units", "formations", "commanders", "names", "declared")


def start(catalog: Catalog, draft: Draft, dice: Dice, events: list[Event] | None, options: Options) -> Interpreter:
    run = Interpreter(catalog, draft, dice, events, options)
    run.game.referee = _Referee(run)
    return run


class _Referee:
    def __init__(self, run: Interpreter) -> None:
        self._run = run
        self._is_trial = run.game.events is None

    def round_begins(self, game: Game) -> None:
        if not self._is_trial:
            self._run.dice.tape = checkpoints.save(self._run.draft, game.battle).dice

    def battle_ends(self, game: Game) -> None:
        draft = self._run.draft
        draft.standing_orders(game.number).clear()
        if not self._is_trial:
            checkpoints.note_ending(draft, draft.campaign.battles[game.number])

    def troops_used_outside(self, battle: int, how: str) -> None:
        checkpoints.note_outside_use(self._run.draft, self._run.draft.campaign.battles[battle], how)

    def check_standing_orders(self, game: Game) -> None:
        run = self._run
        standing = run.draft.standing_orders(game.number)
        if not standing or run.mid_round:
            return
        run.mid_round, run.watch = game.number, None if self._is_trial else self._watching
        for key in sorted(standing):
            if key in standing:
                self._check(game, standing, key)
        run.mid_round, run.watch = 0, None
        game.figures = run.game.figures

    def _check(self, game: Game, standing: dict[int, StandingOrder], key: int) -> None:
        run, order = self._run, standing[key]
        statement, condition, body = parts_of(run.catalog, order)
        try:
            with run.local_values({name: restored(value) for name, value in order.values.items()}):
                if run.holds(condition):
                    del standing[key]
                    game.explain(self._report_firing, order)
                    run.count_pass()
                    run.execute_block(body)
        except ScriptError as error:
            error.note_caller("in the standing order (when clear cancels it) given at", statement.span)
            raise

    def _report_firing(self, game: Game, order: StandingOrder) -> None:
        game.report(StandingOrderFired(wording_of(self._run.catalog, order)[0], secret=order.secret))

    @contextmanager
    def _watching(self, verb: Verb) -> Iterator[None]:
        """What a standing order changes outside its battle must go back with the round."""
        run = self._run
        kinds = (
            _TROOPS if verb.topic == "Muster" or verb.key == "set" else _VALUES if verb.key in ("let", "macro") else ()
        )
        if not kinds:
            yield
            return
        earlier, run.acted_in = run.draft.changes(kinds), 0
        yield
        run.work += len(earlier)
        if run.acted_in != run.mid_round:
            checkpoints.note_changes(
                run.draft, run.draft.campaign.battles[run.mid_round], earlier, run.draft.changes(kinds)
            )

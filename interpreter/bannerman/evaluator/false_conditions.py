"""Remembering the figures at which a standing order's condition was false.

Conditions are read before every roll, with all their giver's checks. Most only compare a few figures of the field,
which few rolls change, and which the trials of the odds meet again and again.
"""

from collections.abc import Callable
from functools import partial

from bannerman.engine import names
from bannerman.engine.attributes import attributes_under
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import expressions as ast
from bannerman.language.formula import nodes_in
from bannerman.refusal import Refusal
from bannerman.text.names import fold
from bannerman.values.value import Container, Value

_PLAIN_NODES = (ast.Number, ast.Text, ast.Truth, ast.Bare, ast.Reference, ast.Chain, ast.Comparison, ast.Logic)
_PUBLIC_FIGURES = ("men", "morale", "status", "score", "fatigue", "ground")


class FalseConditions:
    """A cache of false conditions, by standing order. It is emptied when a statement may have changed a name."""

    def __init__(self, context: Interpreter) -> None:
        self._context = context
        self._as_of = 0
        self._orders: dict[int, tuple[list[Callable[[], Value]], set[tuple[Value, ...]]] | None] = {}
        """What reads each figure of a condition, and the readings that made it false. None if it is not plain."""

    def is_false(self, key: int) -> bool:
        """Return whether an order's condition has been found false at the present figures."""
        known = self._orders.get(key)
        if known is None or self._as_of != self._context.trace.other_statements_run:
            return False
        return tuple([read() for read in known[0]]) in known[1]

    def add(self, key: int, condition: ast.Node) -> None:
        """Note that a condition is false at the present figures. Its giver's names must be in force."""
        if self._as_of != self._context.trace.other_statements_run:
            self._as_of, self._orders = self._context.trace.other_statements_run, {}
        if key not in self._orders:
            try:
                self._orders[key] = self._readers(condition), set()
            except Refusal:
                self._orders[key] = None
        if known := self._orders[key]:
            known[1].add(tuple([read() for read in known[0]]))

    def _readers(self, condition: ast.Node) -> list[Callable[[], Value]]:
        """Return a function for each figure that a condition reads. Raises `Refusal` if it does anything else."""
        scope, game, readers = self._context.scope, self._context.whole_game, list[Callable[[], Value]]()
        for node in nodes_in(condition):
            if not (isinstance(node, _PLAIN_NODES) or (isinstance(node, ast.Function) and node.name == "not")):
                raise Refusal("it may throw dice or call a macro")
            if not isinstance(node, ast.Reference):
                continue
            held = scope.locals.get(fold(node.head))
            if held is None and (fold(node.head), node.path) == ("battle", ("round",)):
                readers.append(partial(getattr, game.campaign.battles[self._context.mid_round], "round"))
            elif held is None or (node.path and not isinstance(held, Container)):
                readers.append(self._reader(node, held))
        return readers

    def _reader(self, node: ast.Reference, held: Value | None) -> Callable[[], Value]:
        scope, game = self._context.scope, self._context.whole_game
        *numbers, figure = node.path or ("",)
        is_a_name = isinstance(held, str) or scope.variable(node.head) is None
        if not (is_a_name and figure in _PUBLIC_FIGURES and figure in attributes_under(game.book)):
            raise Refusal("it reads more than the figures of the field")
        force = names.as_force(scope.game, scope.lookup(".".join([str(held or node.head), *numbers])))
        if scope.tracked_for(force, figure):
            raise Refusal("it reads a tracked value")
        return partial(attributes_under(game.book)[figure].read, game, names.same_in(game, force))

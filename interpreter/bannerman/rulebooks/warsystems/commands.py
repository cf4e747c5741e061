"""The verbs of War Systems, and the orders that `advise` tries under it."""

from collections.abc import Iterator

from bannerman.commands.battle import terrain_of
from bannerman.commands.house_rules import change_rules
from bannerman.commands.muster import keyed_items
from bannerman.engine import field, rounds
from bannerman.engine.state import Formation
from bannerman.engine.troops import KINDS
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.events.table import UnitOdds
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.rulebooks.warsystems import clash, groups, muster
from bannerman.rulebooks.warsystems.state import WarGame
from bannerman.text.names import fold, typed


@verb("tactic")
def choose_tactic(run: Interpreter, statement: st.Order) -> None:
    groups.choose_tactic(run.game, run.scope.formation(statement.subject), run.scope.text_of(statement.other))


@verb("hide")
def hide(run: Interpreter, statement: st.Order) -> None:
    groups.hide(run.game, run.scope.formation(statement.subject))


@verb("rest")
def rest(run: Interpreter, statement: st.Order) -> None:
    groups.rest(run.game, run.scope.formation(statement.subject))


@verb("race")
def define_race(run: Interpreter, statement: st.Declaration) -> None:
    written = fold(run.scope.text_of(statement.name))
    if written in KINDS or "." in written:
        raise ScriptError(f'"{written}" cannot be the name of a race', statement.name.span, "choose another")
    list(keyed_items(statement))
    known = muster.known_race(run.game.figures, written)
    cells = library.race_cells(known or written, statement)
    changes = [(f"races.{known}", "none")] if known else []
    change_rules(run, [(name, value, statement.span) for name, value in (*changes, *cells.items())])


@verb("clash")
def fight_clash(run: Interpreter, statement: st.Order) -> None:
    arrange_contest(run, statement)
    rounds.play(run.game)


def arrange_contest(run: Interpreter, statement: st.Order) -> None:
    first, second = run.scope.formation(statement.subject), run.scope.formation(statement.other)
    clash.arrange(run.game, first, second, terrain_of(run, statement.third))


CONTEST = "clash"
RISK = "men lost"


def risk(units: list[UnitOdds]) -> float:
    """The share of an army's present men that it can expect to lose."""
    return sum(unit.men_lost for unit in units) / sum(unit.men for unit in units)


def orders_to_try(game: WarGame, army: Formation, side: int) -> Iterator[str]:
    return (f"tactic {typed(army.name)} {typed(tactic)}" for tactic in game.figures.tactics)


def guesses(game: WarGame, side: int) -> list[str]:
    """The tactics that the enemy might have, where none has been seen."""
    seen = all(group.shown_tactic for group in field.on_field(game, game.battle.sides[side]))
    return [""] if seen else list(game.figures.tactics) or [""]


def forget_secrets(game: WarGame, side: int, guess: str) -> None:
    for member in game.battle.sides[side].deployed:
        group = game.units[member]
        group.tactic, group.hidden = group.shown_tactic or guess, False

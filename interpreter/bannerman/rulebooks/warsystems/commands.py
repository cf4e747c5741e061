"""The declarations of War Systems, and the list of its verbs."""

from typing import cast

from bannerman.commands.house_rules import change_rules
from bannerman.commands.items import keyed_items
from bannerman.engine import tactics
from bannerman.engine.troops import KINDS
from bannerman.engine.verbs import command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.rulebooks.warsystems import clash, groups, muster
from bannerman.rulebooks.warsystems.state import WarGame
from bannerman.text.names import fold


@command("race NAME: DICE", "race orc: 1d4, hills 1d8")
def define_race(context: Interpreter, statement: st.Declaration) -> None:
    """Add or change a race, with the dice that it throws in each terrain."""
    written = fold(context.scope.text_of(statement.name))
    if written in KINDS or "." in written:
        raise ScriptError(f'"{written}" cannot be the name of a race', statement.name.span, "choose another")
    list(keyed_items(statement))
    known = muster.known_race(cast(WarGame, context.game).figures, written)
    cells = library.declared_cells(known or written, statement)
    changes = [(f"races.{known}", "none")] if known else []
    change_rules(context, [(name, value, statement.span) for name, value in (*changes, *cells.items())])


VERBS = [tactics.choose, groups.hide, clash.arrange, groups.rest, define_race]

KEYWORDS = {"in": "Name the terrain", "level": "The level of these troops"}

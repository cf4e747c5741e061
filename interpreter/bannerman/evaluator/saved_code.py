"""Macros and standing orders are saved as their own text, and parsed again when they are needed."""

from collections.abc import Iterator
from functools import lru_cache

from bannerman.engine.campaign import AnyState
from bannerman.language import statements as st
from bannerman.language.script import parse_script
from bannerman.language.source import Source
from bannerman.language.vocabulary import HIDDEN_ROLLS, VERBS, WHISPERS, Trait
from bannerman.storage.tables import shelf
from bannerman.text.names import fold


def to_save(statement: st.Statement) -> tuple[str, str, int]:
    """Its text, its file and its line. The text is indented so that errors keep their columns."""
    span = statement.span
    return " " * min(span.column - 1, 200) + span.text, span.source.name, span.line


@lru_cache(maxsize=1024)
def parse_saved(script: str, origin: str, line: int) -> st.Block:
    return parse_script(Source(script, origin, line))


def find_macro(state: AnyState, name: str) -> st.Macro | None:
    saved = shelf(state.macros).find(fold(name))
    match parse_saved(saved.script, saved.origin, saved.line) if saved else ():
        case (st.Macro() as macro,):
            return macro
    return None


def all_macros(state: AnyState) -> list[st.Macro]:
    return [macro for key in sorted(shelf(state.macros).load_all()) if (macro := find_macro(state, key))]


def reachable(state: AnyState, block: st.Block) -> Iterator[st.Statement]:
    """The statements of a block, and of the macros that it calls."""
    blocks, seen = [block], set()
    while blocks:
        for statement in st.walk(blocks.pop()):
            yield statement
            if isinstance(statement, st.Valued) and statement.verb == "call" and fold(statement.word) not in seen:
                seen.add(fold(statement.word))
                if macro := find_macro(state, statement.word):
                    blocks.append(macro.body)


def holds_secrets(state: AnyState, block: st.Block) -> bool:
    """Whether quoting it could give away a tactic, a whisper or the dice."""
    return any(
        Trait.SECRET in VERBS[statement.verb].traits
        or (isinstance(statement, st.Chat) and statement.command in (*HIDDEN_ROLLS, *WHISPERS))
        for statement in reachable(state, block)
    )

"""Telling a mistaken statement from talk that looks like one."""

import re
from collections.abc import Callable
from functools import lru_cache

from bannerman.catalog import catalog
from bannerman.chat.chunks import Chunk
from bannerman.chat.commands import first_word
from bannerman.engine.state import GUEST, Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import used_names
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.text.names import fold
from bannerman.text.spelling import Correction, one_slip_from

_CATALOG = catalog()
_ORDER_WORDS = sorted(_CATALOG.vocabulary.order_words)
_LIKE_A_DECLARATION = re.compile(
    r"(?:army|unit|dragon|commander) .{1,60}?(?::.*\d|\bjoins\b|\d{3})|when\s+[(\s]*(?:not\s+)?@", re.I
)
_SENTENCE = re.compile(r"(?:i|we) (?:hereby |now )?(.*[^.!])[.!]*|(.*[^.!])\.", re.I)
"""A demand such as "Release Walder!" and a threat such as "I will execute Walder" are role-play."""
_MOST_WORDS_IN_A_LOWER_CASE_DECLARATION = 4


def is_statement(chunk: Chunk, speaker: Speaker) -> bool:
    """Return whether it parses, and is not talk such as "rules are rules" or "advance 2 paces"."""
    if isinstance(statements := chunk.parsed, ScriptError):
        return False
    if chunk.text[0] == "/" or chunk.line.fenced:
        return True
    if any(_is_everyday_talk(each, speaker) for each in statements):
        return False
    is_for_a_player = any(_CATALOG.verbs[each.verb].who is Who.PLAYER for each in statements)
    if is_for_a_player and speaker.role == "guest":
        return False
    return first_word(chunk.text) not in _ORDER_WORDS or all(map(_is_complete_statement, st.walk(statements)))


def _is_everyday_talk(statement: st.Statement, speaker: Speaker) -> bool:
    """Return whether it is "break" or "continue" outside a loop, or something like "announce it"."""
    if statement.verb == "announce" and speaker.role != "game master":
        return not re.search(r'["@]', statement.span.plain)
    return statement.verb in ("break", "continue")


def _is_complete_statement(statement: st.Statement) -> bool:
    """Return False for talk that has the form of a statement, such as "army looks good"."""
    match statement:
        case st.Declaration(items=(), parent=None, name=name):
            return not _declares_a_lower_case_name(statement) or len(name.span.text.split()) == 1
        case st.Order(verb="rules"):
            return fold(str(statement.subject.text)) in (*_CATALOG.books, *library.rulebooks(_CATALOG))
        case st.Valued(verb="advance"):
            return bool(re.search("week|day", statement.word))
    return True


def unknown_names(chunk: Chunk, view: Interpreter) -> list[str]:
    names = (name.text for each in chunk.parse() for name in used_names(_CATALOG.verbs[each.verb], each))
    return [name for name in names if isinstance(name, str) and name and not view.scope.exists(name)]


def is_refused_statement(chunk: Chunk, refusal: ScriptError, view: Interpreter, *, is_understood: bool) -> bool:
    """Return whether a refused line was meant as a statement. It `is_understood` if it is also a plain order."""
    words = chunk.text.split()
    if any(map(_declares_a_lower_case_name, chunk.parse())) and len(words) > _MOST_WORDS_IN_A_LOWER_CASE_DECLARATION:
        return False
    unknown = unknown_names(chunk, view)
    if unknown and is_understood:
        return False
    return isinstance(refusal.hint, Correction) or not any(name[0].islower() for name in unknown)


def syntax_error(chunk: Chunk, *, is_about_troops: bool) -> ScriptError | None:
    """Return the error of a line that does not parse, if it was plainly meant as a statement."""
    is_meant = not _ends_like_talk(chunk.text) and (is_about_troops or _LIKE_A_DECLARATION.match(chunk.text))
    return chunk.parsed if is_meant and isinstance(chunk.parsed, ScriptError) else None


def as_a_sentence(chunk: Chunk, view: Callable[[], Interpreter]) -> st.Block:
    """Return the order that a sentence such as "I release Walder." is without its subject and its full stop, if any."""
    found = _SENTENCE.fullmatch(chunk.text)
    if not found or first_word(text := found[1] or found[2]) not in _CATALOG.vocabulary.first_words:
        return ()
    bare = chunk.saying(text)
    if isinstance(statements := bare.parsed, ScriptError) or len(statements) != 1:
        return ()
    verb = _CATALOG.verbs[statements[0].verb]
    names = [name.text for name in getattr(statements[0], "names", ()) if name]
    is_for_troops = verb.who in (Who.COMMANDER, Who.PLAYER) and names and view().scope.exists(str(names[0]))
    return statements if is_for_troops and not unknown_names(bare, view()) else ()


def refuse_if_nearly_a_statement(chunk: Chunk, view: Callable[[], Interpreter]) -> None:
    """Raise an error if one slip in its verb, or the mark at its end, is all that keeps it from being an order."""
    text, word = chunk.text, first_word(chunk.text)
    bare = text.rstrip(".!")
    if bare != text and word in _ORDER_WORDS and _is_valid(chunk.saying(bare), view):
        problem = f'this is ambiguous: without its "{text[len(bare) :]}" it would be an order'
        raise ScriptError(problem, chunk.span, f"if it is an order, write /{bare}; if it is talk, put > before it")
    if " " in text and word not in _CATALOG.vocabulary.first_words and not _ends_like_talk(text):
        for verb in _verbs_one_slip_from(word):
            if _is_valid(chunk.saying(corrected := verb + text[len(word) :]), view):
                problem = f'this is ambiguous: with "{verb}" for "{word}" it would be an order'
                hint = f"if it is an order, write /{corrected}; if it is talk, put > before it"
                raise ScriptError(problem, chunk.span.part(0, len(word)), hint)


@lru_cache(maxsize=4096)
def _verbs_one_slip_from(word: str) -> tuple[str, ...]:
    return tuple(one_slip_from(word, _ORDER_WORDS))


def _is_valid(chunk: Chunk, view: Callable[[], Interpreter]) -> bool:
    """Return whether a guest could give it as a statement, with no unknown name."""
    if not is_statement(chunk, GUEST):
        return False
    declares_nothing = any(isinstance(each, st.Declaration) and not each.items for each in chunk.parse())
    return not (declares_nothing or unknown_names(chunk, view()))


def _declares_a_lower_case_name(statement: st.Statement) -> bool:
    return isinstance(statement, st.Declaration) and statement.name.span.text[0].islower()


def _ends_like_talk(text: str) -> bool:
    """Return whether it ends as a sentence does. The end of a comment or of speech does not count."""
    return text.endswith((".", "!", "?", "…")) and not re.search(r"\s#|[;:{]\s*/\w", text)

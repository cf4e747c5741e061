"""Sorting pasted chat into orders and talk."""

import itertools
import re
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.chat.unwrapping import Line, is_record, unwrap
from bannerman.evaluator.resolver import declared_names, used_names
from bannerman.language import statements as st
from bannerman.language.diagnosis import find_javascript
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.script import check_length
from bannerman.language.source import Source
from bannerman.language.speech import InlineRoll, split_speech
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold
from bannerman.text.spelling import one_slip_from

_COMMAND = re.compile(r"/[^\W\d]|/\s|!(?:r|roll|rr|rrr)\b|&\{|\?\{", re.I)

_CATALOG = catalog()
_FIRST_WORDS, _ORDER_WORDS = _CATALOG.vocabulary.first_words, _CATALOG.vocabulary.order_words
_parse = _CATALOG.parser.parse
_PLAYERS_WORDS = ("ready", "cancel", "orders", "delegate")
_MOST_ERRORS = 8
TALK_HINT = "if this line is talk, take it out or put > before it"
_SLASH_HINT = "if it is an order, put / before it; if it is talk, take it out or put > before it"


class NotRun(Struct, frozen=True):
    line: int
    text: str
    because: str
    """`talk`, `quote`, `record`, `like an order` or `whispered order`."""


class Message(Struct):
    speaker: str
    """The name that it stands under, if any."""
    orders: list[st.Statement] = []
    errors: list[ScriptError] = []


class Paste(Struct):
    messages: list[Message]
    not_run: list[NotRun]
    might_be_talk: set[Source] = set()
    """The lines that were taken for orders though they had no slash and no code fence."""

    @property
    def orders(self) -> list[st.Statement]:
        return [statement for message in self.messages for statement in message.orders]


def sort_paste(source: Source, exists: Callable[[str], bool], dialect: str, *, has_players: bool) -> Paste:
    """`exists` says whether a name is already known to the game. With players, an error belongs to its message."""
    check_length(source)
    with suppress(ScriptError):
        statements = _parse(source)
        # A roll or speech takes any text at all, so it is the one place where wrapping can parse.
        chat = (each.span.text for each in st.walk(statements) if isinstance(each, st.Chat))
        is_talk = not has_players and any(each.span.text.lower() in _PLAYERS_WORDS for each in statements)
        if not is_talk and all([line.text for line in unwrap(text)] == [text.strip()] for text in chat):
            return _Sorter(source, [], exists, dialect, has_players).take(statements)
    return _Sorter(source, unwrap(source.text), exists, dialect, has_players).sort()


class _Sorter:
    def __init__(
        self, source: Source, lines: list[Line], exists: Callable[[str], bool], dialect: str, has_players: bool
    ) -> None:
        self._has_players = has_players
        self._source = source
        self._lines = lines
        self._exists = exists
        self._dialect = dialect
        self._declared: set[str] = set()
        self._paste = Paste([Message("")], [])

    def sort(self) -> Paste:
        position, errors = 0, list[ScriptError]()
        while position < len(self._lines) and len(errors) < _MOST_ERRORS:
            chunk = self._chunk(position)
            position += len(chunk)
            if chunk[0].opens_message or chunk[0].speaker != self._paste.messages[-1].speaker:
                self._paste.messages.append(Message(chunk[0].speaker))
            try:
                if because := self._run(chunk):
                    self._paste.not_run += [NotRun(line.number, line.text, because) for line in chunk]
            except ScriptError as error:
                (self._paste.messages[-1].errors if self._has_players else errors).append(error)
        if errors:
            errors[0].notes += [f"also line {error.line}: {error.message}" for error in errors[1:]]
            raise errors[0]
        return self._paste

    def _chunk(self, start: int) -> list[Line]:
        """A line, with the rest of its block or the lines that continue it."""
        first = self._lines[start]
        chunk, depth = [first], 0
        if first.quoted or not (first.fenced or _COMMAND.match(first.text) or _first_word(first.text) in _FIRST_WORDS):
            return chunk
        for index in range(start + 1, len(self._lines)):
            line, last = self._lines[index], chunk[-1].text
            depth += last.count("{") - last.count("}")
            if line.quoted or line.speaker != first.speaker or (line.opens_message and not first.fenced):
                break
            goes_on = first.fenced and line.fenced
            if not (goes_on or _first_word(line.text) == "else" or self._is_unfinished(chunk, depth)):
                break
            chunk.append(line)
        return chunk

    def _is_unfinished(self, chunk: list[Line], depth: int) -> bool:
        if len(chunk) > 1:
            return depth > 0 or bool(re.search(r",\s*(?:#.*)?$", chunk[-1].text))
        if not re.search(r"\{|,\s*(?:#.*)?$", chunk[0].text):
            return False
        try:
            _parse(self._joined(chunk))
        except ScriptError as error:
            return isinstance(error, Unfinished)
        return False

    def _joined(self, chunk: list[Line], text: str | None = None) -> Source:
        if text is None:
            gaps = (max(1, line.number - before.number) for before, line in itertools.pairwise(chunk))
            text = chunk[0].text + "".join("\n" * gap + line.text for gap, line in zip(gaps, chunk[1:], strict=True))
        return Source(text, self._source.name, chunk[0].number, self._source.folder)

    def _run(self, chunk: list[Line]) -> str:
        """Take the chunk as orders, or say why it is not run."""
        first, source = chunk[0], self._joined(chunk)
        if first.quoted:
            return "quote"
        if is_record(first.text):
            return "record"
        calls_a_macro = self._dialect == "roll20" and re.match(r"#\w", first.text)
        if first.fenced or calls_a_macro or _COMMAND.match(source.plain):
            self.take(_parse(source))
        elif (
            self._has_players
            and _first_word(bare := source.plain.rstrip(".!")) in _PLAYERS_WORDS
            and self._is_players_word(bare)
        ):
            self.take(_parse(self._joined(chunk, source.text.rstrip(".!"))))
        elif javascript := find_javascript(source.whole()):
            raise javascript
        elif _is_order(source.plain) and not _ends_like_talk(source.plain):
            self.take(self._order(source))
        else:
            self._refuse_if_nearly_an_order(source)
            if len(chunk) > 1 or not _has_inline_roll(first.text):
                return "like an order" if _first_word(source.plain) in (*_ORDER_WORDS, "if") else "talk"
            self.take(_parse(self._joined(chunk, f"/say {first.text}")))
        return ""

    def _is_players_word(self, text: str) -> bool:
        """ "Ready when you are" is talk."""
        return self._is_valid(text) and _parse(Source(text, ""))[0].verb != "orders"

    def _order(self, source: Source) -> st.Block:
        try:
            statements = _parse(source)
        except ScriptError as error:
            error.notes.append(TALK_HINT)
            raise
        for statement in statements:
            if (
                statement.verb in ("army", "commander")
                and isinstance(statement, st.Declaration)
                and not statement.items
            ):
                raise ScriptError("this is ambiguous: it could be a declaration or talk", statement.span, _SLASH_HINT)
        self._paste.might_be_talk.add(source)
        return statements

    def take(self, statements: st.Block) -> Paste:
        self._paste.messages[-1].orders += statements
        for statement in st.walk(statements):
            self._declared.update(fold(name) for name in declared_names(_CATALOG, statement) if isinstance(name, str))
            if isinstance(statement, st.Order) and statement.verb == "dialect":
                self._dialect = fold(str(statement.subject.text))
            if isinstance(statement, st.Chat):
                self._note_whispered_order(statement)
        return self._paste

    def _note_whispered_order(self, statement: st.Chat) -> None:
        """A whisper is only words, but the game master must not think that its order was given."""
        said = re.fullmatch(r"/(?:gm|(?:w|whisper)\s+\S+)\s+/?(.+)", statement.span.text, re.I)
        if said and _is_order(said[1]) and self._is_valid(said[1]):
            self._paste.not_run.append(NotRun(statement.span.line, "", "whispered order"))

    def _refuse_if_nearly_an_order(self, source: Source) -> None:
        text, word = source.plain, _first_word(source.plain)
        bare = text.rstrip(".!")
        if bare != text and _is_order(bare) and self._is_valid(bare):
            problem = f'this is ambiguous: without its "{text[len(bare) :]}" it would be an order'
            raise ScriptError(
                problem, source.whole(), f"if it is an order, write /{bare}; if it is talk, put > before it"
            )
        if " " in text and word not in _FIRST_WORDS and not _ends_like_talk(text):
            for verb in one_slip_from(word, sorted(_ORDER_WORDS)):
                if self._is_valid(corrected := verb + text[len(word) :]):
                    problem = f'this is ambiguous: with "{verb}" for "{word}" it would be an order'
                    hint = f"if it is an order, write /{corrected}; if it is talk, put > before it"
                    raise ScriptError(problem, source.whole().part(0, len(word)), hint)

    def _is_valid(self, text: str) -> bool:
        try:
            statements = list(st.walk(_parse(Source(text, self._source.name))))
        except ScriptError:
            return False
        if any(isinstance(each, st.Declaration) and not (each.items or each.parent) for each in statements):
            return False
        names = [
            name.text for statement in statements for name in used_names(_CATALOG.verbs[statement.verb], statement)
        ]
        known = all(fold(name) in self._declared or self._exists(name) for name in names if isinstance(name, str))
        return known and all(_says_something(statement) for statement in statements)


def _says_something(statement: st.Statement) -> bool:
    """ "Rules are rules." parses, and so does "advance 2 paces", but neither could be an order."""
    if isinstance(statement, st.Order) and statement.verb == "rules":
        return fold(str(statement.subject.text)) in _CATALOG.books
    return (
        not isinstance(statement, st.Valued)
        or statement.verb != "advance"
        or bool(re.search("week|day", statement.word))
    )


def _first_word(text: str) -> str:
    found = re.match(r"[^\W\d][\w']*", text.translate(TO_PLAIN))
    return found[0].lower() if found else ""


def _is_order(text: str) -> bool:
    word = _first_word(text)
    return bool(re.match(r"when\s+(?:\(|not\s+)*@", text, re.I)) if word == "when" else word in _ORDER_WORDS


def _ends_like_talk(text: str) -> bool:
    """A comment or speech at the end of an order may end as it likes."""
    return text.endswith((".", "!", "?", "…")) and not re.search(r"\s#|[;:{]\s*/\w", text)


def _has_inline_roll(text: str) -> bool:
    if not re.search(r"^(?>.*?\[\[).*\]\]|\[/(?:roll|dice)\]|\[(?:roll|dice)[^\[\]]*\]\s*\d*d\d", text, re.I):
        return False
    try:
        return any(
            isinstance(part, InlineRoll) and re.search(r"\d|@|\bd[f%]", part.formula, re.I)
            for part in split_speech(text)
        )
    except Mistake:
        return True  # It is run, so that its error is shown.

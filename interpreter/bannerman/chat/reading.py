"""Reading each line of a message as an order, a question or talk.

Talk never stops a paste, and what may be an order is never passed over as talk.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.chat import commands
from bannerman.chat.chunks import Chunk, first_word
from bannerman.chat.messages import TO_THE_GAME_MASTER, is_record
from bannerman.chat.plain.reader import Plain, PlainReader, one_line
from bannerman.engine import held_orders, players
from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import used_names
from bannerman.evaluator.saved_code import find_macro
from bannerman.language import statements as st
from bannerman.language.diagnosis import find_javascript, likely_verb
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, Span
from bannerman.language.speech import has_inline_roll, split_whisper
from bannerman.refusal import Mistake
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import one_slip_from

_CATALOG = catalog()
_FIRST_WORDS, _ORDER_WORDS = _CATALOG.vocabulary.first_words, _CATALOG.vocabulary.order_words
_PLAYERS_WORDS = ("ready", "cancel", "delegate")
_AIMED_WORDS = {verb.words.split()[0] for verb in _CATALOG.verbs.values() if verb.stage}
_LIKE_A_DECLARATION = re.compile(
    r"(?:army|unit|dragon|commander) .{1,60}?(?::.*\d|\bjoins\b|\d{3})|when\s+[(\s]*(?:not\s+)?@", re.I
)
_CONDITION = re.compile(r"\b(?:if|unless|when|once|in case|provided|should)\b", re.I)
_ASKS_FOR_ODDS = re.compile(
    r"(?:(?:what(?: are|['’]?s) (?:my|our|the) )?(?P<odds>odds|chances)|(?:any )?advi[sc]e)(?: pl(?:s|z|ease))?\W*",
    re.I,
)
_NAME_THEM = "name the troops, the order and any target"
_ON_ONE_LINE = "write each order whole, on one line, with any condition as when CONDITION: ORDER"
_TALK_HINT = "if this line is talk, take it out or put > before it"


class Table(Protocol):
    """The game as it would be once the lines read so far had been run. Nothing done to it is kept."""

    def view(self, speaker: Speaker) -> Interpreter: ...

    def plain_reader(self, speaker: Speaker) -> PlainReader: ...

    def suppose(self, speaker: Speaker, statements: st.Block) -> None: ...

    def check(self, speaker: Speaker, statements: st.Block) -> list[str]:
        """Raise the error that they would give, or return them with every name spelled out."""


class Reading(Struct):
    chunk: Chunk
    statements: st.Block = ()
    spelled: list[str] = []
    """The statements, or for a question the likely ones."""
    question: ScriptError | None = None
    not_run: str = ""
    """Why not: a key of the wording of `LineNotRun`."""
    plain: Plain | None = None

    @property
    def kind(self) -> Literal["order", "question", "talk"]:
        return "question" if self.question else "order" if self.spelled else "talk"


def read_message(chunks: Iterable[Chunk], speaker: Speaker, table: Table) -> list[Reading]:
    reader, readings = _Reader(speaker, table), list[Reading]()
    for chunk in chunks:
        try:
            reading = reader.read(chunk)
        except ScriptError as error:
            error.events = []
            reading = Reading(chunk, question=error)
        table.suppose(speaker, reading.statements)
        readings.append(reading)
    if speaker.role != "game master":
        _question_conditional_orders(readings, speaker, table)
    if speaker.role == "player" and not any(each.statements or each.question for each in readings):
        _question_second_thoughts(readings, speaker, table)
    return readings


def _question_second_thoughts(readings: list[Reading], speaker: Speaker, table: Table) -> None:
    """On a phone, "no wait" often comes as a message of its own."""
    reading = next((each for each in readings if each.plain and each.plain.takes_back), None)
    if reading and held_orders.has_given_any(table.view(speaker).whole, speaker.name):
        hint = "did you mean cancel? Otherwise send the order that you mean, or ready"
        reading.question = ScriptError(
            "it seems to take an order back from an earlier message", _span(reading.chunk), hint
        )
        reading.spelled, reading.not_run = ["cancel"], ""


def _question_conditional_orders(readings: list[Reading], speaker: Speaker, table: Table) -> None:
    """An order must not be given now if a comment, or a line beside it, makes it depend on something."""
    spoken = [each for each in readings if not each.chunk.line.quoted]
    orders = {
        place: each
        for place, reading in enumerate(spoken)
        for each in reversed(reading.statements)
        if _is_battle_order(each) or (speaker.role == "player" and each.verb == "when")
    }
    if not orders:
        return
    lines = [each.chunk.text if each.plain or place in orders else "" for place, each in enumerate(spoken)]
    plains = table.plain_reader(speaker).read_message(lines, [place for place in orders if not spoken[place].plain])
    for place, order in orders.items():
        reading = spoken[place]
        problem = (
            "it has a condition that cannot be checked" if _has_conditional_remark(reading) else plains[place].doubt
        )
        if problem:
            reading.question = ScriptError(f"this order is not given, as {problem}", order.span, _ON_ONE_LINE)
            reading.statements, reading.spelled = (), []


def _is_battle_order(statement: st.Statement) -> bool:
    verb = _CATALOG.verbs[statement.verb]
    return verb.who is Who.COMMANDER and verb.topic == "Battle" and verb.key not in ("when", "deploy")


def _has_conditional_remark(reading: Reading) -> bool:
    if reading.plain:
        return False
    ends = (each.span for each in reading.statements if _is_battle_order(each))
    comments = (re.match(r"[ \t]*#.*", span.source.text[span.end : span.end + 500]) for span in ends)
    labels = (
        each.body.text for each in reading.statements if isinstance(each, st.Chat) and not reading.chunk.line.fenced
    )
    return any(_CONDITION.search(text) for text in (*(found[0] for found in comments if found), *labels))


class _Reader:
    def __init__(self, speaker: Speaker, table: Table) -> None:
        self._speaker, self._table = speaker, table
        self._is_player = speaker.role == "player"

    def read(self, chunk: Chunk) -> Reading:
        """A question is raised, unless it has statements to offer."""
        if chunk.line.quoted or is_record(chunk.text):
            return Reading(chunk, not_run="quote" if chunk.line.quoted else "record")
        if chunk.line.whispered_to:
            return self._whisper(chunk, chunk.line.whispered_to, chunk.text)
        if whisper := re.fullmatch(r"/(?:(gm)|w|whisper)\s+(.+)", chunk.text, re.I):
            to, said = ([TO_THE_GAME_MASTER], whisper[2]) if whisper[1] else _addressees(whisper[2])
            return self._whisper(chunk, to[0], said, typed=chunk.text) if len(to) == 1 else self._exact(chunk)
        if chunk.line.fenced:
            return self._exact(chunk)
        if (name := commands.name_in(chunk.text)) and not self._is_ours(chunk, name):
            return self._foreign(chunk, name)
        return self._exact(chunk) if name or commands.OURS.match(chunk.text) else self._bare(chunk)

    def _exact(self, chunk: Chunk) -> Reading:
        statements = (chunk.statement,) if chunk.statement else _CATALOG.parser.parse(chunk.source)
        return Reading(chunk, statements, [each.span.text for each in statements])

    # Commands

    def _is_ours(self, chunk: Chunk, name: str) -> bool:
        if chunk.text[0] == "!" or (chunk.text[0] == "/" and name in (*_FIRST_WORDS, "m")):
            return bool(commands.OURS.match(chunk.text))
        view = self._table.view(self._speaker)
        is_a_call = chunk.text[0] == "/" or "roll20" in (view.dialect, chunk.source.dialect)
        return bool(find_macro(view, name)) if is_a_call else chunk.statement is not None

    def _foreign(self, chunk: Chunk, name: str) -> Reading:
        view = self._table.view(self._speaker)
        if (chunk.text[0] != "#" or view.dialect == "roll20") and (meant := commands.meant_by(name, view)):
            if meant == name and chunk.text[0] == "/":
                return self._exact(chunk)
            problem = f'this is ambiguous: "{name}" may be another program\'s command, or a slip'
            raise ScriptError(problem, _span(chunk), likely_verb(name, [meant], "/") or f"did you mean /{meant}?")
        return Reading(chunk, not_run="another program")

    def _whisper(self, chunk: Chunk, to: str, said: str, typed: str = "") -> Reading:
        """A player's order is held like any other. All else is only whispered."""
        inside = Chunk(replace(chunk.line, whispered_to=""), _like(chunk, said))
        is_for_a_player = players.known_in_chat_as(self._table.view(self._speaker).draft, to) is not None
        try:
            reading = (
                Reading(inside) if is_for_a_player or said.lower().startswith(("/w", "/gm ")) else self.read(inside)
            )
        except ScriptError as error:
            reading = Reading(inside, question=error if not commands.name_in(said) else None)
        gives_orders = any(
            _CATALOG.verbs[each.verb].who not in (Who.ANYONE, Who.GAME_MASTER) for each in reading.statements
        )
        if (
            self._is_player
            and (reading.question or gives_orders)
            and not any(_is_aloud(each) for each in reading.statements)
        ):
            return replace(reading, chunk=chunk)
        spoken = typed or commands.hidden(said) or (f'/w "{to}" {said}' if is_for_a_player else f"/gm {said}")
        not_run = "whispered order" if reading.question or gives_orders else ""
        return Reading(chunk, self._exact(Chunk(chunk.line, _like(chunk, spoken))).statements, not_run=not_run)

    # Lines with no slash

    def _bare(self, chunk: Chunk) -> Reading:
        if not chunk.statement and (javascript := find_javascript(chunk.source.whole())):
            raise javascript
        word, mistake = first_word(chunk.text), None
        if self._is_player and (asked := _ASKS_FOR_ODDS.fullmatch(chunk.text)):
            return replace(
                self._exact(Chunk(chunk.line, _like(chunk, "odds" if asked["odds"] else "advise"))), chunk=chunk
            )
        if chunk.statement or word in _ORDER_WORDS or (self._is_player and word in _PLAYERS_WORDS):
            try:
                if reading := self._statement(chunk):
                    return reading
            except ScriptError as error:
                mistake = error
        plain = self._table.plain_reader(self._speaker).read(chunk.text)
        if self._is_player and plain.statements and plain.is_sure:
            return self._plain_order(chunk, plain)
        if mistake and self._is_a_mistaken_statement(chunk, plain, mistake):
            mistake.events, mistake.notes = [], [*mistake.notes, *([] if self._is_player else [_TALK_HINT])]
            return Reading(chunk, question=mistake, plain=plain)
        if not self._is_player:
            self._refuse_if_nearly_a_statement(chunk)
        is_firm = plain.is_sure and any(each != "ready" for each in plain.statements)
        is_firm |= word in _AIMED_WORDS and bool(plain.statements or plain.offers)
        if is_firm or (self._is_player and (plain.doubt or plain.statements)):
            return self._ask(chunk, plain)
        is_private = self._table.view(self._speaker).options.front_end.is_shared
        if "\n" not in chunk.text and has_inline_roll(chunk.text) and not is_private:
            return replace(self._exact(Chunk(chunk.line, _like(chunk, f"/say {chunk.text}"))), chunk=chunk)
        return Reading(chunk, not_run="like an order" if word in (*_ORDER_WORDS, "if") else "talk", plain=plain)

    def _statement(self, chunk: Chunk) -> Reading | None:
        """None for talk that happens to parse."""
        reading = self._exact(chunk)
        statements = list(st.walk(reading.statements))
        if first_word(chunk.text) in (*_ORDER_WORDS, *_PLAYERS_WORDS) and not all(
            map(self._says_something, statements)
        ):
            return None
        is_sure = not self._is_player and not any(map(_has_a_small_name, statements))
        if not (is_sure and all(map(self._exists, _names_in(reading.statements)))):
            reading.spelled = self._table.check(self._speaker, reading.statements)
        return reading

    def _says_something(self, statement: st.Statement) -> bool:
        """ "Rules are rules", "army looks good" and "advance 2 paces" parse, but none could be an order."""
        match statement:
            case st.Declaration(items=(), parent=None, name=name):
                return not _has_a_small_name(statement) or len(name.span.text.split()) == 1
            case st.Order(verb="rules"):
                return fold(str(statement.subject.text)) in _CATALOG.books
            case st.Valued(verb="advance"):
                return bool(re.search("week|day", statement.word))
        return self._is_player or _CATALOG.verbs[statement.verb].who is not Who.PLAYER

    def _exists(self, name: str) -> bool:
        return self._table.view(self._speaker).scope.exists(name)

    def _is_a_mistaken_statement(self, chunk: Chunk, plain: Plain, mistake: ScriptError) -> bool:
        try:
            statements = self._exact(chunk).statements
        except ScriptError:
            if _ends_like_talk(chunk.text):
                return False
            names_troops = self._table.plain_reader(self._speaker).names_troops(chunk.text)
            is_aimed = first_word(chunk.text) in _AIMED_WORDS and names_troops and not self._is_player
            return bool(_LIKE_A_DECLARATION.match(chunk.text)) or (is_aimed and not (plain.statements or plain.offers))
        if first_word(chunk.text) not in (*_ORDER_WORDS, *_PLAYERS_WORDS):
            return not plain.doubt
        unknown = [name for name in _names_in(statements) if not self._exists(name)]
        declares_talk = any(map(_has_a_small_name, statements)) and len(chunk.text.split()) > 4
        is_a_name = all(not name[0].islower() for name in unknown) or mistake.hint.startswith("did you mean")
        return is_a_name and not declares_talk and not (unknown and (plain.statements or plain.offers))

    def _refuse_if_nearly_a_statement(self, chunk: Chunk) -> None:
        text, word = chunk.text, first_word(chunk.text)
        bare = text.rstrip(".!")
        if bare != text and word in _ORDER_WORDS and self._is_valid(bare):
            problem = f'this is ambiguous: without its "{text[len(bare) :]}" it would be an order'
            raise ScriptError(
                problem, _span(chunk), f"if it is an order, write /{bare}; if it is talk, put > before it"
            )
        if " " in text and word not in _FIRST_WORDS and not _ends_like_talk(text):
            for verb in one_slip_from(word, sorted(_ORDER_WORDS)):
                if self._is_valid(corrected := verb + text[len(word) :]):
                    problem = f'this is ambiguous: with "{verb}" for "{word}" it would be an order'
                    hint = f"if it is an order, write /{corrected}; if it is talk, put > before it"
                    raise ScriptError(problem, _span(chunk).part(0, len(word)), hint)

    def _is_valid(self, text: str) -> bool:
        try:
            statements = _CATALOG.parser.parse(Source(text, ""))
        except ScriptError:
            return False
        declares_nothing = any(isinstance(each, st.Declaration) and not each.items for each in statements)
        return (
            not declares_nothing
            and all(map(self._says_something, statements))
            and all(map(self._exists, _names_in(statements)))
        )

    # Plain English

    def _plain_order(self, chunk: Chunk, plain: Plain) -> Reading:
        statements = tuple(each for text in plain.statements for each in _CATALOG.parser.parse(_like(chunk, text)))
        try:
            return Reading(chunk, statements, self._table.check(self._speaker, statements), plain=plain)
        except ScriptError as error:
            return Reading(chunk, question=ScriptError(error.message, _span(chunk), error.hint), plain=plain)

    def _ask(self, chunk: Chunk, plain: Plain) -> Reading:
        meant = [one_line(plain.statements)] if plain.statements else plain.offers
        offers = [each for each in meant if self._is_legal(chunk, each)]
        offers += ["cancel"] * (plain.takes_back and self._is_player)
        hint = f"did you mean {_either(offers)}?" if offers else _NAME_THEM
        why = "only a player’s plain words are taken for one" if plain.is_sure else "some of it was not understood"
        problem = f"this may be an order, but {plain.doubt or why}"
        question = ScriptError(problem, _span(chunk), hint)
        question.notes += [] if self._is_player else [_TALK_HINT]
        return Reading(chunk, spelled=offers, question=question, plain=plain)

    def _is_legal(self, chunk: Chunk, text: str) -> bool:
        try:
            self._table.check(self._speaker, _CATALOG.parser.parse(_like(chunk, text)))
        except ScriptError:
            return False
        return True


def _either(offers: list[str]) -> str:
    """Brackets show where an offer of several orders ends."""
    needs_brackets = len(offers) > 1 and any("; " in each for each in offers)
    return listed([f"[{each}]" if needs_brackets else each for each in offers], "or")


def _span(chunk: Chunk) -> Span:
    return chunk.statement.span if chunk.statement else chunk.source.whole()


def _like(chunk: Chunk, text: str) -> Source:
    """Other text, in the place of this."""
    source = Source(text, chunk.source.name, chunk.line.number, chunk.source.folder)
    source.message, source.dialect = chunk.source.message, chunk.source.dialect
    return source


def _addressees(text: str) -> tuple[list[str], str]:
    try:
        return split_whisper(text)
    except Mistake:
        return [], text


def _is_aloud(statement: st.Statement) -> bool:
    return _CATALOG.verbs[statement.verb].who is Who.ANYONE


def _names_in(statements: Sequence[st.Statement]) -> list[str]:
    names = (name.text for each in statements for name in used_names(_CATALOG.verbs[each.verb], each))
    return [name for name in names if isinstance(name, str) and name]


def _has_a_small_name(statement: st.Statement) -> bool:
    return isinstance(statement, st.Declaration) and statement.name.span.text[0].islower()


def _ends_like_talk(text: str) -> bool:
    """A comment or speech at the end of an order may end as it likes."""
    return text.endswith((".", "!", "?", "…")) and not re.search(r"\s#|[;:{]\s*/\w", text)

"""Reading each line of a message as statements, a question or talk. Nothing is run here.

Talk never stops a paste, and what may be an order is never passed over as talk.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.chat import cancelling, commands, near_misses
from bannerman.chat.chunks import Chunk
from bannerman.chat.commands import first_word
from bannerman.chat.plain.meaning import NOT_IN_A_BATTLE, UNREAD_CONDITION
from bannerman.chat.plain.reader import Plain, PlainReader, one_line
from bannerman.chat.speakers import BOT_RESULT, TO_THE_GAME_MASTER
from bannerman.engine import players
from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import find_macro
from bannerman.language import statements as st
from bannerman.language.diagnosis import find_javascript, likely_verb
from bannerman.language.errors import ScriptError
from bannerman.language.speech import has_inline_roll, split_whisper
from bannerman.refusal import Mistake

_VERBS, _VOCABULARY = catalog().verbs, catalog().vocabulary
_PLAYERS_WORDS = {verb.words for verb in _VERBS.values() if verb.who is Who.PLAYER}
_AIMED_WORDS = {verb.words.split()[0] for verb in _VERBS.values() if verb.stage}
_CONDITION = re.compile(r"\b(?:if|unless|when|once|in case|provided|should)\b", re.I)
_WHISPER = re.compile(r"/(?:(gm)|w|whisper)\s+(.+)", re.I)
_CONFIRMS = re.compile(r"(?:(?:yes|yep|ok|okay|i)\W+)?confirm(?:ed)?(?: it| that)?[^\w?]*", re.I)
_CHOOSES_A_BATTLE = re.compile(r"battle (\d{1,9})(?:(\W+ready)[.!]?|:)?", re.I)
_REQUEST = re.compile(
    r"(?:(?:what(?: are|['’]?s) (?:my|our|the) )?(?P<odds>odds|chances)|(?:any )?advi[sc]e"
    r"|(?P<as_written>status|log \d+\.\d+))(?: pl(?:s|z|ease))?\W*",
    re.I,
)
_NAME_THEM = "name the troops, the order and any target"
_ON_ONE_LINE = "write each order whole, on one line, with any condition as when CONDITION: ORDER"
_ALREADY_CARRIED_OUT = "a macro takes effect at once, so give a new order, such as to halt, or ask the game master"
_TALK_HINT = "if this line is talk, take it out or put > before it"


class Reading(Struct):
    """What a line says: statements, a question for its writer, or else talk."""

    chunk: Chunk
    statements: st.Block = ()
    is_plain: bool = False
    """Whether the statements were read from plain English."""
    is_sure: bool = True
    corrects_a_call: bool = False
    question: ScriptError | None = None
    offers: list[str] = []
    """What a question may mean. The rules may yet refuse each."""
    not_run: str = ""
    """Why talk is not run: a key of the wording of `LineNotRun`."""


class MessageReader:
    """Reads the lines of one message, each against the game as `view` gives it at that moment.

    In a message that `is_private`, only a slash makes words public.
    """

    def __init__(
        self,
        chunks: Sequence[Chunk],
        speaker: Speaker,
        view: Callable[[], Interpreter],
        plain_reader: Callable[[], PlainReader],
        *,
        is_private: bool,
        has_called: bool = False,
    ) -> None:
        self._has_called = has_called
        """Whether an earlier message of theirs in the same text called a macro."""
        self._chunks, self._speaker, self._is_private = chunks, speaker, is_private
        self._view, self._plain_reader = view, plain_reader
        self._is_player = speaker.role == "player"

    def read(self, place: int) -> Reading:
        chunk = self._chunks[place]
        try:
            return self._read(place, chunk)
        except ScriptError as error:
            return Reading(chunk, question=error)

    def read_again(self, place: int, reading: Reading, refusal: ScriptError) -> Reading | None:
        """Read a refused statement again as plain English or talk. Return None if the refusal stands."""
        chunk = _without_whisper(reading.chunk)
        is_whispered_speech = chunk is not reading.chunk and isinstance(reading.statements[0], st.Chat)
        if reading.is_plain or is_whispered_speech or not _may_be_prose(chunk) or requested_statement(chunk.text):
            return None
        plain = self._plain(place, chunk)
        if self._is_player and plain.statements == [chunk.text]:
            return None
        if not (self._is_player and plain.statements):
            is_understood = bool(plain.statements or plain.offers)
            if near_misses.is_refused_statement(chunk, refusal, self._view(), is_understood=is_understood):
                refusal.notes += [] if self._is_player else [_TALK_HINT]
                return None
        try:
            return replace(self._as_prose(chunk, plain), chunk=reading.chunk)
        except ScriptError as error:
            return Reading(reading.chunk, question=error)

    def _read(self, place: int, chunk: Chunk) -> Reading:
        if chunk.line.quoted or BOT_RESULT.match(chunk.text):
            return Reading(chunk, not_run="quote" if chunk.line.quoted else "record")
        if whisper := _whisper_in(chunk):
            return self._whisper(place, chunk, *whisper)
        name = "" if chunk.line.fenced else commands.command_name(chunk.text)
        if name and not self._is_ours(chunk, name):
            return self._other_programs_command(place, chunk, name)
        if self._lacks_an_army(chunk):
            return self._as_prose(chunk, self._plains[place])
        if not _may_be_prose(chunk):
            return self._exact(place, chunk)
        if not chunk.statement and (javascript := find_javascript(chunk.source.whole())):
            raise javascript
        if self._is_player and (statement := requested_statement(chunk.text)) and self._may_be_requested(statement):
            return Reading(chunk, chunk.saying(statement).parse())
        if self._starts_like_a_statement(chunk) and near_misses.is_statement(chunk, self._speaker):
            return self._exact(place, chunk)
        return self._as_prose(chunk, self._plain(place, chunk))

    def _may_be_requested(self, statement: str) -> bool:
        """Return False for the number of a battle that the player is not in, which is only talk about it."""
        chosen = _CHOOSES_A_BATTLE.fullmatch(statement)
        return not chosen or int(chosen[1]) in players.battles_of(self._view().whole.campaign, self._speaker.name)

    def _starts_like_a_statement(self, chunk: Chunk) -> bool:
        word = first_word(chunk.text)
        if self._speaker.role == "game master" and word == "confirm":
            # By itself, the word may only be asking the players to.
            return bool(
                chunk.statement or players.known_in_chat_as(self._view().draft, chunk.text[len(word) :].strip())
            )
        return bool(chunk.statement) or word in _VOCABULARY.order_words or (self._is_player and word in _PLAYERS_WORDS)

    def _exact(self, place: int, chunk: Chunk) -> Reading:
        """Read a line as statements. Question an order if a comment, or a line beside it, puts a condition on it."""
        statements = chunk.parse()
        is_only_chat = len(statements) == 1 and isinstance(statements[0], st.Chat)
        if is_only_chat and (why := commands.why_not_ours(chunk.text)):
            return Reading(chunk, not_run=why)
        if self._speaker.role != "game master" and (orders := [*filter(self._is_battle_order, statements)]):
            doubt = UNREAD_CONDITION if _has_conditional_remark(chunk, orders) else ""
            if doubt := doubt or (self._plains[place].doubt if self._chunks[1:] and self._is_exact(chunk) else ""):
                question = ScriptError(f"this order is not given, as {doubt}", orders[0].span, _ON_ONE_LINE)
                return Reading(chunk, question=question)
        return Reading(chunk, statements)

    def _is_battle_order(self, statement: st.Statement) -> bool:
        """Return whether it is an order for troops, which a guest's `deploy` and `when` need not be."""
        verb = _VERBS[statement.verb]
        is_an_order = verb.who is Who.COMMANDER and (self._is_player or isinstance(statement, st.Order))
        return is_an_order or self._is_a_call_for_an_army(statement.span.text)

    # Commands

    def _is_a_call_for_an_army(self, text: str) -> bool:
        name = commands.command_name(text) if self._is_player else ""
        return bool(name) and name not in _VOCABULARY.first_words and name in self._plain_reader().calls.names

    def _lacks_an_army(self, chunk: Chunk) -> bool:
        is_a_call = not chunk.line.fenced and self._is_a_call_for_an_army(chunk.text)
        return is_a_call and self._plain_reader().calls.lacks_an_army(chunk.text)

    def _is_ours(self, chunk: Chunk, name: str) -> bool:
        if chunk.text[0] == "!" or (chunk.text[0] == "/" and name in (*_VOCABULARY.first_words, "m")):
            return bool(commands.OURS.match(chunk.text))
        view = self._view()
        is_a_call = chunk.text[0] == "/" or "roll20" in (view.dialect, chunk.source.dialect)
        return bool(find_macro(view, name)) if is_a_call else chunk.statement is not None

    def _other_programs_command(self, place: int, chunk: Chunk, name: str) -> Reading:
        """Pass over another program's command, but question one whose name is close to one of ours."""
        view = self._view()
        if (chunk.text[0] != "#" or view.dialect == "roll20") and (meant := commands.similar_command(name, view)):
            if meant == name and chunk.text[0] == "/":
                return self._exact(place, chunk)
            problem = f'this is ambiguous: "{name}" may be another program\'s command, or a slip'
            raise ScriptError(problem, chunk.span, likely_verb(name, [meant], "/") or f"did you mean /{meant}?")
        return Reading(chunk, not_run="another program")

    def _whisper(self, place: int, chunk: Chunk, to: str, said: str) -> Reading:
        """Read a whisper. A player's order to the game master is taken as usual, and the rest stays a whisper."""
        draft = self._view().draft
        is_for_a_player = players.addressee(draft, to) is not None
        # A typed name may be an attribute, or a slip for a player's.
        may_be_for_a_player = draft.settings.has_players and not (
            chunk.line.whispered_to or players.means_the_game_master(draft, to)
        )
        inside = Reading(chunk)
        if not (is_for_a_player or may_be_for_a_player or said.lower().startswith(("/w", "/gm "))):
            try:
                inside = replace(self._read(place, chunk.saying(said)), chunk=chunk)
            except ScriptError as error:
                inside.question = None if commands.command_name(said) else error
        whos = {
            Who.PLAYER if self._is_a_call_for_an_army(each.span.text) else _VERBS[each.verb].who
            for each in inside.statements
        }
        is_an_order = bool(inside.question or whos - {Who.ANYONE, Who.GAME_MASTER})
        if self._is_player and is_an_order and Who.ANYONE not in whos:
            return inside
        if why := commands.why_not_ours(said):
            return Reading(chunk, not_run=why)
        typed = "" if chunk.line.whispered_to else chunk.text
        spoken = typed or commands.as_hidden_roll(said) or (f'/w "{to}" {said}' if is_for_a_player else f"/gm {said}")
        return Reading(chunk, chunk.saying(spoken).parse(), not_run="whispered order" if is_an_order else "")

    # Plain English

    def _is_exact(self, chunk: Chunk) -> bool:
        """Return whether it is a statement with no unknown name. "retreat the vanguard" is not."""
        return near_misses.is_statement(chunk, self._speaker) and not near_misses.unknown_names(chunk, self._view())

    @cached_property
    def _plains(self) -> dict[int, Plain]:
        """The plain meaning of each line that is not quoted, read in the light of the others."""
        spoken = {place: _without_whisper(chunk) for place, chunk in enumerate(self._chunks) if not chunk.line.quoted}
        lines, exact = list[str](), list[int]()
        for chunk in spoken.values():
            is_exact = (not _may_be_prose(chunk) or self._starts_like_a_statement(chunk)) and self._is_exact(chunk)
            is_a_plain_call = self._lacks_an_army(chunk)
            is_an_order = is_exact and not is_a_plain_call and any(map(self._is_battle_order, chunk.parse()))
            exact += [len(lines)] if is_an_order else []
            is_read = is_an_order or is_a_plain_call or (_may_be_prose(chunk) and not is_exact)
            lines.append(chunk.text if is_read else "")
        return dict(zip(spoken, self._plain_reader().read_message(lines, exact), strict=True))

    def _plain(self, place: int, chunk: Chunk) -> Plain:
        if not (self._is_player or self._plain_reader().has_open_battle):
            return Plain()
        if self._is_player and not (self._starts_like_a_statement(chunk) and self._is_exact(chunk)):
            return self._plains[place]
        return self._plain_reader().read(chunk.text)

    def _as_prose(self, chunk: Chunk, plain: Plain) -> Reading:
        """Read a line that is no statement as a plain order, a question, speech with a roll in it, or talk."""
        if self._is_player and (plain.statements or plain.doubt) and has_inline_roll(chunk.text):
            problem, hint = "this may be an order, but it has a roll in it", "put the roll on a line of its own"
            return Reading(chunk, question=ScriptError(problem, chunk.span, hint))
        if self._is_player and (cancellation := self._about_an_earlier_order(chunk, plain)):
            return cancellation
        if self._is_player and plain.statements:
            statements = chunk.saying(one_line(plain.statements)).parse()
            return Reading(
                chunk, statements, is_plain=True, is_sure=plain.is_sure, corrects_a_call=plain.corrects_a_call
            )
        if self._is_player and not plain.doubt and (statements := near_misses.as_a_sentence(chunk, self._view)):
            return Reading(chunk, statements, is_plain=True, is_sure=False)
        word = first_word(chunk.text)
        is_aimed, is_understood = word in _AIMED_WORDS, bool(plain.statements or plain.offers)
        if self._starts_like_a_statement(chunk):
            is_about_troops = is_aimed and not (self._is_player or is_understood)
            is_about_troops = is_about_troops and self._plain_reader().names_troops(chunk.text)
            if mistake := near_misses.syntax_error(chunk, is_about_troops=is_about_troops):
                mistake.notes += [] if self._is_player else [_TALK_HINT]
                raise mistake
        if self._is_player and plain.doubt:
            problem = f"this may be an order, but {plain.doubt}"
            hint = "" if plain.doubt == NOT_IN_A_BATTLE else _NAME_THEM
            return Reading(chunk, question=ScriptError(problem, chunk.span, hint), offers=plain.offers)
        if not self._is_player:
            near_misses.refuse_if_nearly_a_statement(chunk, self._view)
            if (plain.is_sure and set(plain.statements) - {"ready"}) or (is_aimed and is_understood):
                why = plain.doubt or "only a player’s plain words are taken for one"
                question = ScriptError(f"this may be an order, but {why}", chunk.span, _NAME_THEM)
                question.notes.append(_TALK_HINT)
                return Reading(chunk, question=question, offers=plain.offers or [one_line(plain.statements)])
        if why := commands.why_not_ours(chunk.text):
            return Reading(chunk, not_run=why)
        if "\n" not in chunk.text and has_inline_roll(chunk.text) and not self._is_private:
            return Reading(chunk, chunk.saying(f"/say {chunk.text}").parse())
        is_like_an_order = word in (*_VOCABULARY.order_words, "if", "confirm")
        return Reading(chunk, not_run="like an order" if is_like_an_order else "talk")

    def _about_an_earlier_order(self, chunk: Chunk, plain: Plain) -> Reading | None:
        """Return a question if the line seems to take back an order of an earlier message."""
        is_explicit = plain.cancellation and plain.cancellation.form != "deny order"
        if not (is_explicit or (plain.takes_back and self._has_no_order)):
            return None
        problem = "it seems to take an order back from an earlier message"
        if plain.cancellation and any(deed.startswith("/") for deed in plain.cancellation.deeds):
            if cancelling.has_drafted(self._view(), plain.cancellation.deeds):
                return Reading(chunk, question=ScriptError(problem, chunk.span), offers=["cancel drafts"])
            question = ScriptError(problem, chunk.span, _ALREADY_CARRIED_OUT)
            return Reading(chunk, question=question) if is_explicit or self._has_called else None
        if offers := cancelling.offers(self._view(), plain):
            return Reading(chunk, question=ScriptError(problem, chunk.span), offers=offers)
        if self._has_called and not plain.statements:
            return Reading(chunk, question=ScriptError(problem, chunk.span, _ALREADY_CARRIED_OUT))
        return None

    @cached_property
    def _has_no_order(self) -> bool:
        """Whether the message has nothing, apart from `ready`, that could replace an earlier order."""
        if any(set(each.statements) - {"ready"} or each.doubt for each in self._plains.values()):
            return False
        return all(each.verb == "ready" for chunk in filter(self._is_exact, self._chunks) for each in chunk.parse())


def _may_be_prose(chunk: Chunk) -> bool:
    """Return whether nothing marks it as a command."""
    return not (chunk.line.fenced or commands.command_name(chunk.text) or commands.OURS.match(chunk.text))


def requested_statement(text: str) -> str:
    """Return the statement for a player's short request, such as "odds?" or "yes confirm", or ""."""
    if asked := _REQUEST.fullmatch(text):
        return asked["as_written"] or ("odds" if asked["odds"] else "advise")
    if chosen := _CHOOSES_A_BATTLE.fullmatch(text):
        return f"battle {chosen[1]}" + "; ready" * bool(chosen[2])
    return "confirm" if _CONFIRMS.fullmatch(text) else ""


def _whisper_in(chunk: Chunk) -> tuple[str, str] | None:
    """Return the addressee and the words of a whisper to one person."""
    if chunk.line.whispered_to:
        return chunk.line.whispered_to, chunk.text
    if not (whisper := _WHISPER.fullmatch(chunk.text)):
        return None
    try:
        to, said = ([TO_THE_GAME_MASTER], whisper[2]) if whisper[1] else split_whisper(whisper[2])
    except Mistake:
        return None
    return (to[0], said) if len(to) == 1 else None


def _without_whisper(chunk: Chunk) -> Chunk:
    whisper = _whisper_in(chunk)
    return chunk.saying(whisper[1]) if whisper else chunk


def _has_conditional_remark(chunk: Chunk, orders: list[st.Statement]) -> bool:
    ends = (each.span for each in orders if isinstance(each, st.Order))
    comments = [
        found[0] for span in ends if (found := re.match(r"[ \t]*#.*", span.source.text[span.end : span.end + 500]))
    ]
    labels = [each.body.text for each in chunk.parse() if isinstance(each, st.Chat) and not chunk.line.fenced]
    return any(_CONDITION.search(text) for text in (*comments, *labels))

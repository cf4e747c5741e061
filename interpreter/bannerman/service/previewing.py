"""What a paste would do, for the game master to look over."""

from collections.abc import Iterator
from secrets import token_hex

from msgspec import Struct

from bannerman.chat.reading import Reading
from bannerman.engine import audiences
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import require_rights
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Event
from bannerman.events.players import LineRead
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.keywords import HIDDEN_ROLLS, WHISPERS
from bannerman.language.source import Source
from bannerman.service.pasting import Pasting, ReadMessage
from bannerman.service.run import Run


class Preview(Struct):
    lines: list[Event]
    orders: int
    refused: int
    """How many messages would be refused, where each stands alone."""
    error: ScriptError | None
    """What would stop the whole paste, unless it depends on the dice."""
    needing_trust: list[int]
    """The lines that are the game master's, and that nobody else may give."""


def preview(run: Run, source: Source, *, trust: bool, player: Speaker | None, for_posting: bool) -> Preview:
    """Whispers and hidden rolls are secret in any case, and the players' orders are if it is `for_posting`."""
    run = run.fork(dice=token_hex(), dry_run=True)
    pasting, error = Pasting(run, source, trust=trust, player=player), None
    try:
        pasting.play()
    except ScriptError as failure:
        failure.events, failure.stands = [], False
        error = failure if failure.certain or not run.keys_drawn_from else None
    view, lines = run.interpreter(), list[Event]()
    for message in pasting.messages:
        for reading in message.readings:
            is_secret = _is_whispered(reading) or (
                for_posting
                and (view.whole.settings.has_players or not reading.spelled or holds_secrets(view, reading.statements))
            )
            lines.append(_line_read(message, reading))
            lines[-1].audience = audiences.only(player or GAME_MASTER) if is_secret else None
    taken = [each for each in pasting.messages if not each.questions]
    orders = sum(len(reading.statements) for each in taken for reading in each.readings)
    return Preview(lines, orders, len(pasting.messages) - len(taken), error, list(_needing_trust(view, taken)))


def _line_read(message: ReadMessage, reading: Reading) -> LineRead:
    question, is_player = reading.question, message.speaker is not None and message.speaker.role == "player"
    because = "; ".join(filter(None, [question.message, question.hint])) if question else reading.not_run
    speaker = message.speaker.name if message.speaker and is_player else message.name
    line = reading.chunk.line.number
    return LineRead(
        line, reading.chunk.text, reading.kind, reading.spelled, "" if because == "talk" else because, speaker=speaker
    )


def _is_whispered(reading: Reading) -> bool:
    chat = (each.command for each in st.walk(reading.statements) if isinstance(each, st.Chat))
    is_typed = reading.chunk.text.lower().startswith(tuple(f"/{each} " for each in WHISPERS))
    return bool(reading.chunk.line.whispered_to) or is_typed or not set(chat).isdisjoint((*HIDDEN_ROLLS, *WHISPERS))


def _needing_trust(view: Interpreter, messages: list[ReadMessage]) -> Iterator[int]:
    with view.speaking(GUEST):
        for statement in (
            s for each in messages if each.speaker is GAME_MASTER for r in each.readings for s in r.statements
        ):
            try:
                require_rights(view, [statement])
            except ScriptError as error:
                yield error.line

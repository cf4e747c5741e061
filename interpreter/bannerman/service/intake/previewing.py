"""Showing what a paste would do, without doing it."""

from collections.abc import Iterator
from contextlib import suppress
from secrets import token_hex

from msgspec import Struct

from bannerman.chat.plain.reader import PlainReader, one_line
from bannerman.chat.reading import Reading
from bannerman.engine import audiences
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker
from bannerman.evaluator.resolver import require_rights
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Event
from bannerman.events.players import LineRead
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.keywords import WHISPERS
from bannerman.language.source import Source
from bannerman.service.intake.drafting import try_out
from bannerman.service.intake.lines import TakenLine, TakenMessage
from bannerman.service.intake.taking import Intake
from bannerman.service.run import Run


class Preview(Struct):
    lines: list[Event]
    orders: int
    """How many statements would be run or kept as drafts."""
    refused: int
    """How many lines would not be taken, where each message stands alone."""
    error: ScriptError | None
    """What would stop the whole paste, unless it depends on the dice."""
    needing_trust: list[int]
    """The lines that are the game master's, and that nobody else may give."""


def preview(run: Run, source: Source, *, trust: bool, player: Speaker | None, for_posting: bool) -> Preview:
    """Take a paste on a fork, and return how each line was read.

    Whispers and hidden rolls are marked secret, and so are the players' orders if it is `for_posting`.
    """
    run = run.fork(dice=token_hex(), dry_run=True)
    intake, error = Intake(run, source, sender=player, trust=trust), None
    try:
        intake.take()
    except ScriptError as failure:
        is_a_question = any(each.errors for each in intake.messages)
        error = failure if is_a_question or failure.certain or not run.keys_drawn_from else None
        failure.events, failure.stands = [], False
    context, lines = run.interpreter(), list[Event]()
    for message in intake.messages:
        for line in message.lines:
            is_secret = _is_whispered(line.reading) or (
                for_posting
                and (
                    context.whole.settings.has_players
                    or not line.spelled
                    or holds_secrets(context, line.reading.statements)
                )
            )
            lines.append(_line_read(message, line))
            lines[-1].audience = audiences.only(player or GAME_MASTER) if is_secret else None
    taken = [each for each in intake.messages if not each.errors or (each.speaker and each.speaker.role == "player")]
    orders = sum(len(line.reading.statements) for each in taken for line in each.lines if not line.error)
    refused = sum(len(each.errors) for each in intake.messages)
    return Preview(lines, orders, refused, error, list(_needing_trust(run, taken)))


def _line_read(message: TakenMessage, line: TakenLine) -> LineRead:
    chunk, error = line.reading.chunk, line.error
    because = "; ".join(filter(None, [error.message, error.hint])) if error else line.reading.not_run
    speaker = message.speaker.name if message.speaker and message.speaker.role == "player" else message.name
    because = "" if because == "talk" else because
    return LineRead(chunk.line.number, chunk.text, line.kind, line.spelled, because, line.is_draft, speaker=speaker)


def _is_whispered(reading: Reading) -> bool:
    chat = (each for each in st.walk(reading.statements) if isinstance(each, st.Chat))
    is_typed = reading.chunk.text.lower().startswith(tuple(f"/{each} " for each in WHISPERS))
    return bool(reading.chunk.line.whispered_to) or is_typed or any(each.may_be_hidden for each in chat)


def _needing_trust(run: Run, messages: list[TakenMessage]) -> Iterator[int]:
    view = run.view_for(GUEST)
    for line in (line for each in messages if each.speaker is GAME_MASTER for line in each.lines):
        try:
            require_rights(view, line.reading.statements)
        except ScriptError as error:
            yield error.line


def plain_meaning(run: Run, speaker: Speaker, before: st.Block, text: str) -> str:
    """Return the statements that a line of plain English would give after these others, if it is clear and legal."""
    trial = run.trial()
    for statement in before:
        with suppress(ScriptError):
            trial.execute(statement, speaker)
    plain = PlainReader(trial.view_for(speaker)).read(text)
    with suppress(ScriptError):
        statements = run.catalog.parser.parse(Source("\n".join(plain.statements), ""))
        return one_line(try_out(trial, speaker, statements)[0])
    return ""

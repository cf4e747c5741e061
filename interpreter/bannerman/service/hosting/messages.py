"""Events and errors as messages, with their files."""

from msgspec.structs import replace

from bannerman.catalog import catalog, picture, report
from bannerman.engine.battles import UnclearBattle
from bannerman.event import Answer, Event, Notice
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.render.formats import discord_messages
from bannerman.service.hosting.records import Message
from bannerman.storage.store import CampaignError

_MOST_PARTS = 4
_MOST_BYTES = 9 * 2**20


def compose(shown: list[Event], *, brief: bool = False, most_parts: int = _MOST_PARTS) -> list[Message]:
    """What is too long to read in chat is given as a file."""
    # An answer is always private, so it need not say so.
    shown = [replace(each, secret=False) if isinstance(each, Answer) else each for each in shown]
    messages = [Message(text.rstrip()) for text in discord_messages(catalog().wording, shown, brief=brief)]
    if len(messages) > most_parts:
        left_out = said("Some is left out here. All of it is in the file.")
        messages = [messages[0], left_out, messages[-1]] if most_parts > 2 else [left_out]
        attach(messages[-1], shown)
    return messages


def said(text: str) -> Message:
    return Message(discord_messages(catalog().wording, [Notice(text)], brief=False)[0].rstrip())


def attach(message: Message, shown: list[Event], *, with_picture: bool = False) -> None:
    message.files = ["picture", "report"] if with_picture else ["report"]
    message.events = catalog().events_record.encode(shown)


def explain(error: ScriptError | Refusal | CampaignError) -> list[Event]:
    place, notes = "", list[str]()
    if isinstance(error, ScriptError):
        text, notes = error.span.source.text, error.notes
        line = text[error.span.line_start :].partition("\n")[0].strip()[:200]
        is_part_of_more = "\n" in text.strip() or not error.span.source.name.startswith("<")
        place = f'{error.span.source.name.strip("<>")}, line {error.line}, "{line}": ' if is_part_of_more else ""
    is_unclear = isinstance(error.refusal if isinstance(error, ScriptError) else error, UnclearBattle)
    hint = "type it in the thread of the battle that you mean" if is_unclear else error.hint
    lines = [f"Not done: {place}{error.message}", *filter(None, [hint, *notes])]
    return [Notice(each[0].upper() + each[1:]) for each in lines]


def files_of(message: Message) -> dict[str, bytes]:
    """By name. The events hold only what the message's readers may see."""
    events = catalog().events_record.decode(message.events) if message.files else []
    files = {}
    if "picture" in message.files:
        files["field.png"] = picture(events)
    if "report" in message.files:
        # Phones take a file for UTF-8 only if it has the mark.
        files["report.txt"] = report(events).encode("utf-8-sig")
    if "record" in message.files:
        files["record.json"] = report(events, "json").encode()
    if sum(map(len, files.values())) > _MOST_BYTES:
        return {"too-long.txt": b"This is too long for Discord. The game master can write it out with bannerman log."}
    return files

"""Events as messages in Discord's markup, with their buttons and files."""

from msgspec.structs import replace

from bannerman.apps.discord.records import Message, User
from bannerman.catalog import catalog, picture, report
from bannerman.event import Answer, Event, Notice
from bannerman.render.formats import discord_messages
from bannerman.service.table.replies import Part

_MOST_PARTS = 4
_MOST_BYTES = 9 * 2**20


def compose(shown: list[Event], *, brief: bool = False, most_parts: int = _MOST_PARTS) -> list[Message]:
    """Make messages of events. What is too long to read in chat is given as a file."""
    # An answer is always private, so it need not say so.
    shown = [replace(each, secret=False) if isinstance(each, Answer) else each for each in shown]
    messages = [Message(text.rstrip()) for text in discord_messages(catalog().wording, shown, brief=brief)]
    if len(messages) > most_parts:
        left_out = said("Some is left out here. All of it is in the file.")
        messages = [messages[0], left_out, messages[-1]] if most_parts > 2 else [left_out]
        attach(messages[-1], shown)
    return messages


def draw(parts: list[Part], user: User) -> list[Message]:
    """Make messages of an answer. Each part's offers are the buttons of its last message."""
    messages: list[Message] = []
    for part in parts:
        messages += compose(part.events)
        if part.offers:
            messages[-1].buttons = [user.offer(each) for each in part.offers]
    return messages


def said(text: str) -> Message:
    return Message(discord_messages(catalog().wording, [Notice(text)], brief=False)[0].rstrip())


def attach(message: Message, shown: list[Event], *, with_picture: bool = False) -> None:
    message.files = ["picture", "report"] if with_picture else ["report"]
    message.events = catalog().events_record.encode(shown)


def files_of(message: Message) -> dict[str, bytes]:
    """Draw a message's files, by name. The events hold only what its readers may see."""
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

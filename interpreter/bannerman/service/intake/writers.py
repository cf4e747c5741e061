"""Cutting text into messages, and deciding whose rights each has."""

from collections.abc import Iterator

from bannerman.chat.chunks import Chunk, message_chunks, script_chunks
from bannerman.chat.messages import Message, split_messages
from bannerman.engine import players
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker
from bannerman.language.source import Source
from bannerman.service.intake.repeats import stand_in_for_a_time
from bannerman.service.intake.views import Views
from bannerman.text.names import fold


class Writers:
    """Tells who wrote what. `sender` is who sent the text, if that is known. With `trust`, the game master vouches."""

    def __init__(self, views: Views, sender: Speaker | None, *, trust: bool) -> None:
        self._draft, self._views, self._sender, self._trust = views.run.draft(), views, sender, trust

    def messages(self, source: Source, *, is_private: bool) -> Iterator[tuple[Message, list[Chunk]]]:
        """Yield each message of a text, with its lines grouped into chunks."""
        if (chunks := script_chunks(source, is_private=is_private)) is not None:
            yield Message(""), chunks
        else:
            messages = split_messages(source, self._is_speaker, is_copied=not self._sender)
            messages = self._with_labels_joined(messages)
            no_time = None if self._sender else stand_in_for_a_time(messages)
            for message in messages:
                message.sent = message.sent or (no_time if message.speaker else None)
                yield message, list(message_chunks(message, source))

    def _with_labels_joined(self, messages: list[Message]) -> list[Message]:
        """Give `Vanguard: flank left` back to the player who wrote the line above, if those are their troops."""
        joined = messages[:1]
        for message in messages[1:]:
            is_unknown = message.is_named_in_its_line and not self._is_speaker(message.speaker)
            above = self.writer(joined[-1].speaker) if is_unknown else None
            if above and above.role == "player" and self._views.plain_reader(above).is_own_troops(message.speaker):
                message.lines[0].text = f"{message.speaker}: {message.lines[0].text}"
                joined[-1].lines += message.lines
            else:
                joined.append(message)
        return joined

    def _is_speaker(self, name: str) -> bool | None:
        """Return whether words before a colon are a speaker, or None if the game cannot tell.

        "Orders:" is a label. So is "Vanguard:", in a message that is known to be one player's.
        """
        if players.known_in_chat_as(self._draft, name) or self._is_game_masters(name):
            return True
        if not self._draft.settings.has_players:
            return None
        reader = self._views.plain_reader(self._sender or GUEST)
        is_own_text = self._sender and (reader.names_troops(name) or (" " in name and not name.istitle()))
        return False if reader.is_label(name) or is_own_text else None

    def _is_game_masters(self, name: str) -> bool:
        return fold(name) in map(fold, self._draft.settings.gamemaster_aliases)

    def writer(self, name: str) -> Speaker | None:
        """Return whose rights a message under this name has, or None if the sender only quotes it."""
        known = players.known_in_chat_as(self._draft, name) if name else None
        if self._sender:
            return self._sender if not name or (known and known.name == self._sender.name) else None
        if self._trust and (not name or not self._draft.settings.has_players or self._is_game_masters(name)):
            return GAME_MASTER
        return Speaker("player", known.name) if known else Speaker("guest", name)

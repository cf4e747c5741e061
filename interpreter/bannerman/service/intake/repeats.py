"""Recognising the lines that an earlier paste has taken, as copies of a chat often overlap."""

from collections.abc import Collection
from enum import Enum, auto
from hashlib import sha256

from msgspec import Struct

from bannerman.chat.chunks import Chunk
from bannerman.chat.messages import Message
from bannerman.chat.stamps import Sent
from bannerman.engine import players
from bannerman.engine.state import Speaker
from bannerman.service.run import Run
from bannerman.storage.records import Record, Table


class Novelty(Enum):
    NEW = auto()
    REPEATED = auto()
    UNCLEAR = auto()
    """The same words came at the same time of day, and the copy does not show whether on the same day."""
    EDITED = auto()
    """Its message was taken before with other words, which may have had an effect that these would repeat."""
    LATE = auto()
    """It comes before an order that was taken before, or its message was edited after its round."""


class Sighting(Struct, frozen=True, omit_defaults=True):
    half_of_day: str = ""
    date: str = ""
    rounds: str = ""
    """The rounds that its writer's orders were for."""
    was_without_round: bool = False
    """Such a paste may have been undone, so in the same round its lines are taken again."""


SIGHTINGS = Record(list[Sighting], lambda was_seen: [{}])


def stand_in_for_a_time(messages: list[Message]) -> Sent | None:
    """Return what tells one copy with no times from another, which is all its words.

    A copy with only a word in each line, such as `ready`, gets nothing, as it is the same in every round.
    """
    said = [(message.speaker, line.text) for message in messages for line in message.lines]
    return Sent(sha256(repr(said).encode()).hexdigest(), "", "") if any(" " in text for _, text in said) else None


class Repeats:
    """The earlier sightings of the lines of one message, filed by writer, time of day, place and text."""

    def __init__(
        self, run: Run, message: Message, sent: Sent, chunks: list[Chunk], speaker: Speaker, *, skips: bool
    ) -> None:
        self._run, self._table = run, Table(run.transaction, "pasted", str, SIGHTINGS)
        self._sighting = Sighting(sent.half_of_day, sent.date, _coming_rounds(run, speaker), not skips)
        places = {id(line): place for place, line in enumerate(message.lines)}
        texts = ((places[id(each.line)], each.text if "\n" in each.text else each.line.text) for each in chunks)
        # A line that has been struck out since is another line.
        facts = (f"\n{place}\n{text}" + "\n~" * message.lines[place].is_struck_out for place, text in texts)
        # The last key stands for the message, whatever its words.
        self._keys = [
            sha256(f"{message.speaker}\n{sent.time}{each}".encode()).hexdigest()[:24] for each in (*facts, "")
        ]
        self._is_edited = message.is_edited

    def novelty(self, place: int) -> Novelty:
        now = self._sighting
        if now.was_without_round:
            return Novelty.NEW
        alike = self._sightings_like_this(self._keys[place])
        alike = [each for each in alike if not (each.was_without_round and now.rounds and each.rounds == now.rounds)]
        # Words that were taken for this very round lose nothing by being skipped.
        if any((now.date and each.date) or (now.rounds and each.rounds == now.rounds) for each in alike):
            return Novelty.REPEATED
        if alike:
            return Novelty.UNCLEAR
        if not (earlier := self._sightings_like_this(self._keys[-1]) if self._is_edited else []):
            return Novelty.NEW
        return Novelty.EDITED if any(each.rounds == now.rounds for each in earlier) else Novelty.LATE

    def _sightings_like_this(self, key: str) -> list[Sighting]:
        now, earlier = self._sighting, self._table.get(key) or []
        return [
            each
            for each in earlier
            if _may_agree(each.half_of_day, now.half_of_day) and _may_agree(each.date, now.date)
        ]

    def remember(self, refused: Collection[int] = ()) -> None:
        """Note the message's lines. A paste without --round leaves out those at the places that it `refused`."""
        now = self._sighting
        for key in (key for at, key in enumerate(self._keys) if not (now.was_without_round and at in refused)):
            earlier = self._table.get(key) or []
            others = [each for each in earlier if (each.half_of_day, each.date) != (now.half_of_day, now.date)]
            self._table[key] = [*others, now]
        self._run.transaction.write(self._table.changes())


def _may_agree(one: str, other: str) -> bool:
    return one == other or not (one and other)


def _coming_rounds(run: Run, speaker: Speaker) -> str:
    campaign = run.draft().campaign
    numbers = players.battles_of(campaign, speaker.name) if speaker.role == "player" else sorted(campaign.open_battles)
    battles = (campaign.battles[number] for number in numbers)
    return " ".join(f"{each.number}.{each.round}.{each.reopened_after}.{each.rolls}" for each in battles)

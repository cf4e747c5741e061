"""The feed: the events that were logged after a cursor, and each reader's share of them."""

from collections.abc import Iterator
from itertools import islice

from bannerman.engine import audiences
from bannerman.engine.draft import Draft
from bannerman.engine.state import GUEST, Speaker
from bannerman.event import Event
from bannerman.events.field import Asked, BattleEnded, RoundBegan, RoundEnded, RoundUndone
from bannerman.events.players import OrderHeld, PlayerReady
from bannerman.events.record import ForReplay
from bannerman.events.referee import Announced, RecurringFailed
from bannerman.events.table import DiceUnseen
from bannerman.service.run import Run
from bannerman.storage.event_log import EventLog
from bannerman.storage.records import Record, Table

IN_A_RECEIPT = (OrderHeld, PlayerReady)
_PLACE = Record(int)
_RECENT_ENTRIES, _MOST_NEWS = 50, 4


class News:
    """The events after a place in the log. Reading them costs only what is new."""

    def __init__(self, run: Run, after: int) -> None:
        self.after, self.cursor = after, run.log.last_place
        """The end of the log. It moves on secret orders too, so no player may see it."""
        draft = run.draft()
        batches = {place: _batch(run, draft, place) for place in range(after + 1, self.cursor + 1)}
        self._events = [event for batch in batches.values() for event in batch]
        self._batches = [with_start_of_round(run, batch, place) for place, batch in batches.items()]
        self.battles = {event.in_battle for event in self._events}
        """The numbers of the battles that have news, secret or not."""
        self.secrets = [each for each in self._events if each.secret and not isinstance(each, IN_A_RECEIPT)]
        """Everybody's secret events, except those that a receipt repeats."""

    def seen_by(self, reader: Speaker) -> list[Event]:
        return _share(reader, self._events)

    def entries_for(self, reader: Speaker) -> list[list[Event]]:
        """Return the reader's share as the entries of a chat: one for each statement."""
        return [entry for batch in self._batches if (entry := _entry(reader, batch))]

    def public(self) -> list[Event]:
        return self.seen_by(GUEST)

    def secrets_of(self, player: str) -> list[Event]:
        return audiences.seen_by(Speaker("player", player), self.secrets)

    def for_game_masters(self) -> list[Event]:
        """Return what others have whispered or rolled in secret, and what events have to tell the game master alone."""
        return [
            each
            for each in self.secrets
            if each.speaker or (isinstance(each, Announced | RecurringFailed) and not each.seen_by)
        ]


def _batch(run: Run, draft: Draft, place: int) -> list[Event]:
    return audiences.resolve(run.log.between(place - 1, place), draft)


def _share(reader: Speaker, events: list[Event]) -> list[Event]:
    # To be told of these as they come would show when somebody rolls in secret.
    return [each for each in audiences.seen_by(reader, events) if not isinstance(each, DiceUnseen | ForReplay)]


def _entry(reader: Speaker, batch: list[Event]) -> list[Event]:
    return [each for each in _share(reader, batch) if not isinstance(each, IN_A_RECEIPT)]


def entries_up_to(run: Run, reader: Speaker, last: int) -> Iterator[tuple[int, list[Event]]]:
    """Yield the reader's entries, newest first, from a place in the log. Each comes with its place, which is secret."""
    return ((at, _entry(reader, with_start_of_round(run, entry, at))) for at, entry in _as_logged(run, reader, last))


def _as_logged(run: Run, reader: Speaker, last: int) -> Iterator[tuple[int, list[Event]]]:
    """Yield the reader's entries, newest first, with each event in only the entry that it was logged in."""
    draft = run.draft()
    for place in range(last, 0, -1):
        if entry := _entry(reader, _batch(run, draft, place)):
            yield place, entry


def latest_news(run: Run, reader: Speaker) -> list[Event]:
    """Return the last few announcements among the reader's recent entries, newest first, unless they were undone."""
    entries = islice(_as_logged(run, reader, run.log.last_place), _RECENT_ENTRIES)
    current = (entry for place, entry in entries if not run.log.is_undone(place))
    news = (each for entry in current for each in reversed(entry) if isinstance(each, Announced))
    return list(islice(news, _MOST_NEWS))


def of_battle(run: Run, number: int, reader: Speaker = GUEST) -> list[Event]:
    """Return the reader's share of one battle, without the rounds that were undone."""
    log = EventLog(run.transaction, run.catalog.events_record, keeps_undone_rounds=False)
    return _entry(reader, audiences.resolve(log.battle(number), run.draft()))


def record_for_verifying(run: Run) -> list[Event]:
    """Return all that is public in the log, undone rounds included, which is what `verify` needs."""
    return run.seen_by(GUEST, run.log.everything())


def with_start_of_round(run: Run, events: list[Event], place: int) -> list[Event]:
    """If these events end a round that was paused, put its public events from before a place in the log first."""
    marks = (each for each in events if isinstance(each, RoundBegan | RoundUndone | RoundEnded | BattleEnded))
    if not isinstance(mark := next(marks, None), RoundEnded | BattleEnded):
        return events
    earlier = run.seen_by(GUEST, run.log.round_so_far(mark.in_battle, place))
    if any(isinstance(each, RoundEnded | RoundUndone) for each in earlier):
        return events
    return [*(each for each in earlier if not isinstance(each, Asked)), *events]


def follow(run: Run, consumer: str) -> None:
    """Give a consumer a cursor at the end of the log, unless it has one."""
    cursors = Table(run.transaction, "table/cursors", str, _PLACE)
    if consumer not in cursors:
        cursors[consumer] = run.log.last_place
        run.transaction.write(cursors.changes())


def take(run: Run, consumer: str) -> News | None:
    """Return what any program has logged since this consumer's cursor, if anything, and move the cursor past it."""
    cursors = Table(run.transaction, "table/cursors", str, _PLACE)
    if consumer not in cursors or cursors[consumer] == run.log.last_place:
        return None
    news = News(run, cursors[consumer])
    cursors[consumer] = news.cursor
    run.transaction.write(cursors.changes())
    return news

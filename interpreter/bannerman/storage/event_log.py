"""The log of events, kept in batches by battle. Reports are drawn from it, and nothing is played again."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from msgspec import Struct

from bannerman.event import Event, Notice
from bannerman.events.dice_trail import stream_positions
from bannerman.events.field import BattleEnded, BattleRoll, RoundBegan, RoundEnded, RoundUndone, is_chat
from bannerman.events.players import Reopened
from bannerman.events.record import DiceTakenBack
from bannerman.events.referee import Announced
from bannerman.events.table import DiceElsewhere, Revealed, RuleChanged, Sealed, Stirred, Undone
from bannerman.storage.records import Record
from bannerman.storage.rows import Overlay, Rows, RowSource

_EVERY_BATTLE = -1
_OF_A_ROUND = (RoundBegan, RoundEnded, RoundUndone, BattleRoll)
_CONCERN_EVERY_BATTLE = frozenset((Sealed, Stirred, Revealed, RuleChanged, DiceTakenBack))

Batch: TypeAlias = tuple[int, list[Event]]
"""Events that followed one another in one battle's log, after their place in the whole log."""


class LogHead(Struct):
    batches: int = 0
    battles: int = 0


LOG_HEAD, _FLAG, _NUMBER = Record(LogHead), Record(bool), Record(int)


class EventLog:
    def __init__(self, rows: Overlay, record: Record[list[Event]], *, keeps_undone_rounds: bool = True) -> None:
        self.keeps_undone_rounds = keeps_undone_rounds
        self._rows = rows
        self._record = record

    def _head(self) -> LogHead:
        data = self._rows.fetch("history", "log")
        return LOG_HEAD.decode(data) if data else LogHead()

    def places_of_rounds(self, events: Iterable[Event]) -> list[int]:
        """Return the places in the log where `add` will put those of these events that fight or undo a round."""
        return self._places(events, lambda event: event.in_battle > 0 and isinstance(event, _OF_A_ROUND))

    def places_of_news(self, events: Iterable[Event]) -> list[int]:
        """Return the places in the log where `add` will put the announcements that belong to no battle."""
        return self._places(events, lambda event: not event.in_battle and isinstance(event, Announced))

    def _places(self, events: Iterable[Event], is_meant: Callable[[Event], bool]) -> list[int]:
        batches = enumerate(groupby(events, _log_of), 1)
        offsets = [offset for offset, (_, batch) in batches if any(map(is_meant, batch))]
        return [self.last_place + offset for offset in offsets]

    def is_undone(self, place: int) -> bool:
        return self._rows.fetch("undone", str(place)) is not None

    def mark_undone(self, places: list[int], *, undone: bool) -> None:
        self._rows.write({("undone", str(place)): _FLAG.encode(True) if undone else None for place in places})

    def add(self, events: Iterable[Event]) -> None:
        head, rows = self._head(), Rows()
        for battle, batch in groupby(events, _log_of):
            head.batches, head.battles = head.batches + 1, max(head.battles, battle)
            rows[f"events/{battle}", str(head.batches)] = self._record.encode(list(batch))
            rows["places", str(head.batches)] = _NUMBER.encode(battle)
        if rows:
            self._rows.write(rows | {("history", "log"): LOG_HEAD.encode(head)})

    @property
    def last_place(self) -> int:
        return self._head().batches

    def between(self, after: int, last: int) -> list[Event]:
        """Return the events after one place in the log, up to and with another. Nothing else is read."""
        events: list[Event] = []
        for place in map(str, range(after + 1, last + 1)):
            battle = _NUMBER.decode(self._rows.fetch("places", place))
            events += self._record.decode(self._rows.fetch(f"events/{battle}", place))
        return events

    def round_so_far(self, battle: int, before: int | None = None) -> list[Event]:
        """Return a battle's fighting since its latest round began, or since the latest before a place in the log."""
        undone = self._rows.scan("undone")
        events = _in_order(
            (place, batch)
            for place, batch in self._batches(battle)
            if str(place) not in undone and (before is None or place < before)
        )
        start = max((index for index, each in enumerate(events) if isinstance(each, RoundBegan)), default=len(events))
        return [each for each in events[start:] if not is_chat(each)]

    def everything(self) -> list[Event]:
        logs = range(_EVERY_BATTLE, self._head().battles + 1)
        return _in_order(batch for battle in logs for batch in self._batches(battle))

    def battle(self, number: int) -> list[Event]:
        """Return a battle's events, with the seals and the changes of rule that it was fought under."""
        batches = self._batches(number)
        if batches:
            batches += _in_force(self._batches(_EVERY_BATTLE), batches[0][0], batches[-1][0])
        return list(_with_gaps_marked(_in_order(batches))) if self.keeps_undone_rounds else _in_order(batches)

    def round(self, battle: int, number: int) -> list[Event]:
        """Return the events of one round, with the orders before it and, for the last round, the outcome after it."""
        chosen: list[Event] = []
        pending: list[Event] = []
        current = 0
        for event in _in_order(self._batches(battle)):
            pending.append(event)
            if isinstance(event, RoundBegan):
                current = event.number
            if isinstance(event, RoundEnded | BattleEnded | RoundUndone):
                chosen += pending if (event.number if isinstance(event, RoundUndone) else current) == number else []
                pending = []
        unfinished = current == number and any(isinstance(each, RoundBegan) for each in pending)
        return chosen + (pending if unfinished else [])

    def _batches(self, battle: int) -> list[Batch]:
        rows = self._rows.scan(f"events/{battle}")
        batches = sorted(((int(key), self._record.decode(data)) for key, data in rows.items()), key=itemgetter(0))
        return batches if self.keeps_undone_rounds else _without_undone_rounds(batches, self._rows.scan("undone"))


def has_run_a_weekly_event(rows: RowSource, battles: int) -> bool:
    """Whether the log shows a weekly event that did anything. It is filed under the first battle that it touched."""
    batches = (batch for battle in range(battles + 1) for batch in rows.scan(f"events/{battle}").values())
    return any(b'"type":"recurring_ran","period":"week"' in batch for batch in batches)


def _without_undone_rounds(batches: list[Batch], undone: Container[str]) -> list[Batch]:
    """Put a notice in place of each round that was undone. What was said or rolled meanwhile stays."""
    kept: list[tuple[int, Event]] = []
    starts: list[int] = []
    for place, batch in batches:
        if str(place) in undone:
            kept += ((place, _left_out(each)) for each in batch if isinstance(each, RoundBegan))
            continue
        for event in batch:
            if isinstance(event, RoundUndone) and starts:
                start = starts.pop()
                kept[start:] = [each for each in kept[start:] if is_chat(each[1]) or isinstance(each[1], Notice)]
                event = _left_out(event)
            starts += [len(kept)] if isinstance(event, RoundBegan) else []
            kept.append((place, event))
    return [(place, [event for _, event in own]) for place, own in groupby(kept, itemgetter(0))]


def _left_out(event: RoundBegan | RoundUndone) -> Notice:
    return Notice(
        f"A round {event.number} was undone, and is left out here; log --all shows it.", in_battle=event.in_battle
    )


def _log_of(event: Event) -> int:
    return _EVERY_BATTLE if type(event) in _CONCERN_EVERY_BATTLE else event.in_battle


def _in_order(batches: Iterable[Batch]) -> list[Event]:
    return [event for _, batch in sorted(batches, key=itemgetter(0)) for event in batch]


def _in_force(shared: list[Batch], first: int, last: int) -> list[Batch]:
    """Pick the seals and changes of rule that bear on a battle whose log runs from `first` to `last`.

    These are all that came between the two, the seal that was open at the first, and the reveal after the last.
    """
    chosen: list[Batch] = []
    for place, event in ((place, event) for place, batch in shared for event in batch):
        if first < place < last:
            chosen.append((place, [event]))
        elif not isinstance(event, RuleChanged):
            seals = [each for _, (each,) in chosen if not isinstance(each, RuleChanged)] if place > last else [event]
            if place > last and (not seals or isinstance(seals[-1], Revealed)):
                break
            chosen = [] if place < first and isinstance(event, Revealed) else [*chosen, (place, [event])]
    return chosen


def _with_gaps_marked(events: list[Event]) -> Iterator[Event]:
    """Add a `DiceElsewhere` wherever sealed dice went to something outside this battle, for `verify`."""
    sealed, used = False, 0
    for event in events:
        if isinstance(event, Stirred | Revealed) and sealed and (event.dice or 0) > used:
            yield DiceElsewhere(used + 1, (event.dice or 0) - used)
        if isinstance(event, Sealed | Stirred | Revealed):
            sealed, used = not isinstance(event, Revealed), 0
        elif isinstance(event, Undone | Reopened):
            used = event.position
        elif isinstance(event, DiceTakenBack):
            used = min(used, event.position)
        elif sealed and (fresh := stream_positions(event)):
            if fresh[0] > used + 1:
                yield DiceElsewhere(used + 1, fresh[0] - used - 1)
            used = max(used, fresh[-1])
        yield event

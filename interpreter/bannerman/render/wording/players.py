"""Wording for players and their orders."""

from collections.abc import Iterator

from bannerman.events import players as events
from bannerman.render.lines import Line, bad, dim, line, row, strong
from bannerman.render.narration import Wording
from bannerman.render.ranges import listed_in_ranges
from bannerman.render.wording.table import NOT_RUN
from bannerman.text.english import duration, listed
from bannerman.text.names import fold, typed

WORDING = Wording()


def _idle(names: list[str]) -> Iterator[Line]:
    if names:
        yield line(dim(f"With no order, {listed_in_ranges(names, 8)} would stand idle"), depth=2)


@WORDING.of(events.PlayerDeclared)
def _player_declared(event: events.PlayerDeclared) -> Iterator[Line]:
    plays = f" plays {listed(event.plays)}" if event.plays else " has no troops yet"
    instead = f", in place of {listed(event.in_place_of)}" if event.in_place_of else ""
    yield line("Player ", strong(event.name), plays, instead)


@WORDING.of(events.DraftDropped)
def _draft_dropped(event: events.DraftDropped) -> Iterator[Line]:
    late = f"was not confirmed before {'time passed' if event.time_passed else 'the round'}"
    why = "has a name that is no longer in use" if event.names_what_is_gone else late
    yield line(f'The draft "{event.statement}" {why}, and is dropped', depth=1)


@WORDING.of(events.DraftsWaiting)
def _drafts_waiting(event: events.DraftsWaiting) -> Iterator[Line]:
    how = f". If {event.player} means it, write confirm {typed(event.player)}"
    yield line(f"Draft of {event.player}: ", strong("; ".join(event.statements)), how)


@WORDING.of(events.OrdersCancelled)
def _orders_cancelled(event: events.OrdersCancelled) -> Iterator[Line]:
    yield line(
        f"Cancelled: {'; '.join(event.statements)}" if event.statements else "There was no order to cancel", depth=1
    )


@WORDING.of(events.Delegated)
def _delegated(event: events.Delegated) -> Iterator[Line]:
    learns = event.learns_secrets_of and f", who can now see all the secrets of {event.learns_secrets_of}"
    yield line(strong(event.unit), f" is now played by {event.player}{learns}")


@WORDING.of(events.PlayerReady)
def _player_ready(event: events.PlayerReady) -> Iterator[Line]:
    yield line(strong(event.name), " is ready", depth=1)
    yield from _idle(event.idle)


@WORDING.of(events.Reopened)
def _reopened(event: events.Reopened) -> Iterator[Line]:
    yield line(
        strong(f"Round {event.round} is reopened:"), " orders can be changed, and it will have fresh dice", depth=1
    )


@WORDING.of(events.DeadlineSet)
def _deadline_set(event: events.DeadlineSet) -> Iterator[Line]:
    yield line(
        f"Each round and each pause has {duration(event.minutes)}" if event.minutes else "There are no deadlines"
    )


@WORDING.of(events.DeadlineMissed)
def _deadline_missed(event: events.DeadlineMissed) -> Iterator[Line]:
    yield line(
        "Time is up" + (f": the captain directs the troops of {listed(event.silent)}" if event.silent else ""), depth=1
    )


@WORDING.of(events.AutoplaySet)
def _autoplay_set(event: events.AutoplaySet) -> Iterator[Line]:
    yield line("A round is played when all are ready" if event.on else "A round is played when the game master says")


@WORDING.of(events.Receipt)
def _receipt(event: events.Receipt) -> Iterator[Line]:
    where = f": battle {event.in_battle}, {event.title}, round {event.round}" if event.title else ""
    yield line(f"Orders of {event.to}{where}", kind="heading")
    orders = dict.fromkeys(event.held, "Held") | dict.fromkeys(event.standing, "Standing")
    for text, statements in event.read_as:
        labels = {
            orders.pop(each, "Taken") for each in ([statements] if statements in orders else statements.split("; "))
        }
        own_words = "" if fold(text) == fold(statements) else f', from "{text}"'
        yield line(f"{min(labels)}: ", strong(statements), own_words, depth=1)
    yield from (line(f"{label}: ", strong(text), depth=1) for text, label in orders.items())
    yield from (line(f"In force: {text}", depth=1) for text in event.choices)
    if event.title and not (event.held or event.standing or event.choices):
        yield line("No order is held", depth=1)
    if not (event.title or event.read_as or event.refused or event.drafts or event.talk):
        yield line("You are in no battle, so no order waits for a round", depth=1)
    yield from _idle(event.idle)
    yield from (line(bad(f"Not taken: {text}"), depth=1) for text in event.refused)
    for text in event.talk:
        why = f" ({NOT_RUN[event.not_run[text]]})" if text in event.not_run else ""
        yield line(dim(f'Talk: "{text}"{why}'), depth=1)
    states = {"Ready": event.ready, "Waiting for": event.silent}
    yield from (line(dim(f"{label}: {listed(names)}"), depth=1) for label, names in states.items() if names)
    yield from (line(strong("Draft: "), text, depth=1) for text in event.drafts)
    if event.drafts:
        yield line("A draft counts only after ", strong("confirm"), ". To drop it, write cancel drafts.", depth=1)


@WORDING.of(events.LineRead)
def _line_read(event: events.LineRead) -> Iterator[Line]:
    meant = "; ".join(event.statements) if event.reading == "order" else event.because
    yield row(
        f"line {event.line}",
        event.speaker,
        "draft" if event.draft else event.reading,
        event.text,
        dim("" if meant == event.text else meant),
        depth=0,
    )


# The events that take one short line

sentence = WORDING.sentence
sentence(events.PlayerLeft, lambda event: line("Player ", strong(event.name), " leaves the war"))
sentence(events.OrderHeld, lambda event: line("Held for the round: ", strong(event.statement), depth=1))
sentence(
    events.HeldOrderLapsed, lambda event: line(dim(f'The order "{event.statement}" lapses: {event.because}'), depth=1)
)
sentence(events.DeadlineExtended, lambda event: line(f"The deadline is extended by {duration(event.minutes)}", depth=1))
sentence(
    events.DeadlinePaused,
    lambda event: line("Deadlines are paused: the clock stands still until the game master resumes it"),
)
sentence(events.DeadlineResumed, lambda event: line("Deadlines run again, each with the time that it had left"))
sentence(events.Advisory, lambda event: line(event.text))
sentence(events.OrderPasted, lambda event: line(dim(f"{event.speaker} orders: {event.statement}")))

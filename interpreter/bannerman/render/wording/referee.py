"""Wording for what the game master adds to the rules."""

from collections.abc import Iterator

from bannerman.events import referee as events
from bannerman.events.referee import FIGHTING_PERIODS
from bannerman.render.lines import Line, Phrase, bad, dim, good, line, strong
from bannerman.render.narration import Namer, Wording
from bannerman.render.ranges import listed_in_ranges
from bannerman.render.wording import phrases
from bannerman.render.wording.table import by_speaker, working
from bannerman.text.english import listed, men

WORDING = Wording()
WORDING.merge("name", events.BonusGiven, events.BonusEnded, events.Affected)
WORDING.merge("unit", events.Suffered)


@WORDING.of(events.BonusGiven)
def _bonus_given(event: events.BonusGiven) -> Iterator[Line]:
    depth = int(bool(event.in_battle and event.engagements))
    yield line("Bonus: ", strong(event.name), f" has {event.value} for {event.reason}, {event.lasts}", depth=depth)


@WORDING.of(events.BonusEnded)
def _bonus_ended(event: events.BonusEnded) -> Iterator[Line]:
    yield line(
        dim(f"{event.name} no longer has a bonus for {listed(event.reasons, 'or')}"), depth=int(bool(event.in_battle))
    )


@WORDING.of(events.Arrived)
def _arrived(event: events.Arrived) -> Iterator[Line]:
    yield line(strong(f"{event.name} arrives"), f" on the side of {event.friend}", depth=1)
    yield from phrases.card_rows(event.cards, depth=2, statuses=False)


@WORDING.of(events.Disbanded)
def _disbanded(event: events.Disbanded) -> Iterator[Line]:
    left = f", which leaves {listed(event.leaderless, most=8)} with no leader" if event.leaderless else ""
    yield line(strong(event.name), f" is disbanded{left}")


@WORDING.of(events.TableRolled)
def _table_rolled(event: events.TableRolled) -> Iterator[Line]:
    yield line(by_speaker(event, "rolls"), f"Table {event.table}: ", working(event.roll), ": ", strong(event.row))


@WORDING.of(events.RuleRolled)
def _rule_rolled(event: events.RuleRolled) -> Iterator[Line]:
    result: Phrase = [": ", strong(event.row)] if event.row else ""
    yield line(f"{event.label}: " if event.label else "", working(event.roll), result, depth=2, kind="roll")


def _loss(event: events.Suffered) -> str:
    return men(abs(event.amount)) if event.measure == "men" else f"{abs(event.amount):,} morale"


def _because(reason: str) -> str:
    return f" ({reason})" if reason else ""


@WORDING.of(events.Suffered)
def _suffered(event: events.Suffered) -> Iterator[Line]:
    left: Phrase = f", and has {event.left:,}"
    if event.max_morale is not None:
        left = ["  ", phrases.gauge(event.left, event.max_morale)]
    verb = "loses" if event.amount > 0 else "gains"
    yield line(f"{event.unit} {verb} {_loss(event)}{_because(event.reason)}", left, depth=2 * bool(event.in_battle))


@WORDING.highlight(events.Suffered, "Losses")
def _other_loss(event: events.Suffered, called: Namer) -> str:
    """Tell a loss that the score does not measure. The line for each sub unit already has the other."""
    return "" if event.is_scored else f"{called(event.unit)} {'lost' if event.amount > 0 else 'gained'} {_loss(event)}"


@WORDING.of(events.Affected)
def _affected(event: events.Affected) -> Iterator[Line]:
    change = f"{event.name}: {event.attribute} was {event.before}, and is now {event.after}"
    yield line(change, _because(event.reason), depth=2 * bool(event.in_battle))


@WORDING.highlight(events.Affected, "Effects")
def _effect(event: events.Affected, called: Namer) -> str:
    is_news = (event.reason or event.attribute == "status") and not event.secret
    return f"{called(event.name)} {event.attribute} {event.after}{_because(event.reason)}" if is_news else ""


@WORDING.of(events.RecurringRan)
def _recurring_ran(event: events.RecurringRan) -> Iterator[Line]:
    when = "Due this week" if event.period == "after" else f"Every {event.period}"
    yield line(dim(f"{when}: {event.name}"), depth=int(bool(event.in_battle) and event.period in FIGHTING_PERIODS))


# The events that take one short line

sentence = WORDING.sentence
sentence(
    events.TruceCalled,
    lambda event: line(strong("A truce ends the battle"), f": {event.reason}" if event.reason else "", depth=1),
)
sentence(
    events.Released,
    lambda event: line(good(f"Released{f' by {event.by}' * bool(event.by)}: {listed_in_ranges(event.names, 8)}")),
)
sentence(events.Renamed, lambda event: line(f"{event.name} is now called ", strong(event.new_name)))
sentence(events.Executed, lambda event: line(bad(f"{event.name} is put to death{f' by {event.by}' * bool(event.by)}")))
sentence(events.Returned, lambda event: line(by_speaker(event, "calls"), f"{event.macro} gives ", strong(event.value)))
sentence(events.Announced, lambda event: line(strong(f"News for {event.to}: " if event.to else "News: "), event.text))
sentence(
    events.RecurringFailed,
    lambda event: line(bad(f'"{event.name}" failed at {event.place}: {event.because}.'), " The game goes on."),
)

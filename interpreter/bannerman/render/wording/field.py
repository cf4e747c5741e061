"""Wording for the field that the rulebooks share."""

from collections.abc import Iterator
from itertools import groupby

from bannerman.events import field as events
from bannerman.render.lines import Line, Phrase, bad, dim, good, line, row, strong
from bannerman.render.narration import Wording
from bannerman.render.ranges import EACH_OF, ranges
from bannerman.render.wording import phrases
from bannerman.text.english import counted, listed
from bannerman.text.names import typed

WORDING = Wording()
WORDING.merge("unit", events.OrderGiven, events.OrderLapsed, events.TacticChosen, events.Waited, events.Left)
WORDING.merge("card.name", events.Recovered)

_CARDS_IN_A_ROW = 3
_ORDERS = {"reserve": "is held in reserve", "hold": "will hold off"}
_LEAVING = {
    "retreated": "retreats",
    "withdrawn": "withdraws in good order",
    "surrendered": "surrenders",
    "routed": "is routed",
    "destroyed": "is destroyed",
}


@WORDING.of(events.Raised)
def _raised(event: events.Raised) -> Iterator[Line]:
    sizes = [(size, len(list(same))) for size, same in groupby(event.sub_units)]
    cut = " + ".join(f"{count:,} × {size:,}" if count > 1 else f"{size:,}" for size, count in sizes)
    facts = [phrases.troops(each) for each in event.troops] or ["no troops of its own"]
    facts += ([f"led by {event.leader}"] if event.leader else []) + [f"family {family}" for family in event.families]
    place = (
        f", from {event.taken_from}"
        if event.taken_from
        else (f" joins {event.army}" if event.army != event.name else "")
    )
    sub_units = dim(f" ({counted(len(event.sub_units), 'sub unit')}: {cut})" if len(event.sub_units) > 1 else "")
    yield line(
        "Army " if event.army == event.name else "Unit ",
        strong(event.name),
        f"{place}: {', '.join(facts)}",
        sub_units,
        kind="muster",
    )
    if event.misses_battle:
        yield line(
            dim(
                "It takes no part in the battle under way until it arrives: "
                f"deploy {typed(event.name)} to {typed(event.army)}"
            ),
            depth=1,
        )


@WORDING.of(events.CommanderDeclared)
def _commander_declared(event: events.CommanderDeclared) -> Iterator[Line]:
    traits = f"Int {event.intelligence:+}, Str {event.strength:+}, Deception {event.deception:+}"
    family = f", family {event.family}" if event.family else ""
    yield line(
        "Commander ", strong(event.name), f": {traits}{family}", ", military" if event.military else "", kind="muster"
    )


@WORDING.of(events.Merged)
def _merged(event: events.Merged) -> Iterator[Line]:
    yield line(f"{event.name} merges into ", strong(event.into), ", keeping the worse state of the two")
    yield from phrases.card_rows(event.cards, depth=1)


@WORDING.of(events.BattleOpened)
def _battle_opened(event: events.BattleOpened) -> Iterator[Line]:
    where = (f" at {event.place}" if event.place else "") + (f", in {event.terrain}" if event.terrain else "")
    yield line(
        f"Battle {event.number}: {' vs '.join(listed(side.armies) for side in event.sides)}{where}", kind="title"
    )
    house_rules = ", ".join(f"{name} = {value}" for name, value in event.house_rules.items())
    yield line(
        dim(f"Played by {event.rulebook}" + (f", with house rules: {house_rules}" if house_rules else "")), depth=1
    )
    yield from phrases.card_rows(*(side.cards for side in event.sides), depth=1, statuses=False)
    yield from _not_deployed(event.absent)


@WORDING.of(events.StayedBehind)
def _stayed_behind(event: events.StayedBehind) -> Iterator[Line]:
    return _not_deployed(event.absent)


def _not_deployed(reasons: dict[str, str]) -> Iterator[Line]:
    for why, absent in groupby(reasons.items(), lambda item: item[1]):
        names = [name for name, _ in absent]
        yield line(
            dim(f"Not deployed: {listed(ranges(names))}, as {'it' if len(names) == 1 else 'each'} {why}"), depth=1
        )


@WORDING.of(events.RoundBegan)
def _round_began(event: events.RoundBegan) -> Iterator[Line]:
    which = f" of battle {event.in_battle}, {event.title}" if event.title else ""
    yield line(f"Round {event.number}{which}", kind="heading")


@WORDING.of(events.RoundUndone)
def _round_undone(event: events.RoundUndone) -> Iterator[Line]:
    yield line(f"Undone: round {event.number} of battle {event.in_battle}, {event.title}", kind="heading")
    entered = f", with its {counted(event.entered, 'entered face')} (dice clear drops those)" if event.entered else ""
    yield line(
        f"The battle stands as it did before that round, which will throw the same dice again{entered}.", depth=1
    )
    yield line("Any order given since that round is taken back, and must be given again afterwards.", depth=1)


@WORDING.of(events.OrderGiven)
def _order_given(event: events.OrderGiven) -> Iterator[Line]:
    yield line(
        "Order: ",
        strong(event.unit),
        " ",
        _ORDERS.get(event.order, f"will {event.order} {{}}").format(event.target),
        depth=1,
    )


@WORDING.of(events.TacticChosen)
def _tactic_chosen(event: events.TacticChosen) -> Iterator[Line]:
    yield line(strong(event.unit), f" takes the {event.tactic} tactic" if event.tactic else " has no tactic", depth=1)


@WORDING.of(events.OrderLapsed)
def _order_lapsed(event: events.OrderLapsed) -> Iterator[Line]:
    who, order = event.unit, event.order
    subject = f"{who} has an order to {order} that" if who.startswith(EACH_OF) else f"{who}'s order to {order}"
    yield line(dim(f"{subject} lapses: {event.because}"), depth=1)


@WORDING.of(events.Left)
def _left(event: events.Left) -> Iterator[Line]:
    price = "" if event.max_morale is None else f"; its maximum morale is now {event.max_morale}"
    yield line(
        bad(f"{event.unit} {_LEAVING[event.status]}"), f": {event.because}" if event.because else "", price, depth=1
    )


@WORDING.of(events.RoundEnded)
def _round_ended(event: events.RoundEnded) -> Iterator[Line]:
    yield line(f"After round {event.number}", depth=1)
    for side in event.sides:
        cards = list(phrases.alike(side.cards))
        for start in range(0, len(cards), _CARDS_IN_A_ROW):
            cells: list[Phrase] = []
            for name, card in cards[start : start + _CARDS_IN_A_ROW]:
                cells.append([f"{name} ", phrases.strength(card), dim("".join(f", {note}" for note in card.notes))])
            yield row(*cells, depth=2, kind="card")


@WORDING.of(events.BattleEnded)
def _battle_ended(event: events.BattleEnded) -> Iterator[Line]:
    yield line(f"Outcome: {phrases.outcome(event)}", kind="heading")
    yield line(phrases.why(event), depth=1)
    yield from phrases.card_rows(*(side.cards for side in event.sides), depth=1)
    if event.commanders:
        yield line("Commanders: ", "; ".join(f"{name}, {fate}" for name, fate in event.commanders.items()), depth=1)


@WORDING.of(events.Asked)
def _asked(event: events.Asked) -> Iterator[Line]:
    asked, who = event.question, event.question.addressee(event.player)
    yield line(strong(f"Paused: {who} {asked.matter}."), f" Answer {listed(asked.answers, 'or')}.", depth=1)


@WORDING.of(events.TimePassed)
def _time_passed(event: events.TimePassed) -> Iterator[Line]:
    span = counted(event.weeks, "week")
    span = f"{counted(event.real_days, 'real day')}, which completes {span}" if event.real_days else span
    carried = f", with {counted(event.days_carried, 'real day')} toward the next" if event.days_carried else ""
    yield line(f"Time passes: {span}. It is now week {event.week}{carried}")


@WORDING.of(events.Recovered)
def _recovered(event: events.Recovered) -> Iterator[Line]:
    healed = good("ready") if event.card.status == "ready" and not event.card.in_line else ""
    yield row(f"{event.card.name} recovers", phrases.strength(event.card), healed)


# The events that take one short line

sentence = WORDING.sentence
sentence(
    events.CommanderAssumed,
    lambda event: line("Commander ", strong(event.name), " was not declared, so all their modifiers are 0"),
)
sentence(events.ChangedArmy, lambda event: line(strong(event.name), f" joins {event.army}"))
sentence(
    events.BattleChosen, lambda event: line(f"Battle {event.in_battle}: {event.title} ({event.state})", kind="heading")
)
sentence(events.Paired, lambda event: line(f"{event.first} is paired with {event.second}", depth=1))
sentence(events.Waited, lambda event: line(dim(f"{event.unit} waits: {event.because}"), depth=1))
sentence(events.RulingApplied, lambda event: line(dim(f"Ruling: {event.text}"), depth=2, kind="ruling"))

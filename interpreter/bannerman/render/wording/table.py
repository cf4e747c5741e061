"""Wording for chat, and for what the game master does."""

from collections.abc import Iterator

from bannerman.dice.dialects import TITLES
from bannerman.dice.record import Shown, Working
from bannerman.event import Event, Listing, Notice
from bannerman.events import table as events
from bannerman.events.record import DiceTakenBack, FieldShown, Move
from bannerman.render.lines import Line, Phrase, Run, dim, line, row, strong
from bannerman.render.narration import Wording
from bannerman.render.wording import phrases
from bannerman.text.english import counted, decimal, listed

WORDING = Wording()

_MANNERS = {"say": "Said: ", "ooc": "Out of character: ", "emote": "", "desc": ""}
_DOINGS = {"say": "says", "ooc": "says, out of character", "emote": "acts", "desc": "describes"}
_NOT_A_ROLL = str.maketrans("‹›", "<>")
NOT_RUN = {
    "refused": "refused",
    "talk": "talk",
    "quote": "quoted or struck out",
    "another program": "another program's command",
    "ability": "it calls an ability on a Roll20 character sheet",
    "record": "a bot's result",
    "like an order": "taken for talk, though it starts like an order (a / before it makes it one)",
    "may be a repeat": "an order that may be a repeat; if it is new, paste it without --round",
    "whispered order": "an order inside a whisper; give it on a line of its own",
}


def working(roll: Working) -> Phrase:
    pieces = [Run(str(p), "" if p.counts else "struck") if isinstance(p, Shown) else p for p in roll.pieces()]
    dialects = f" (read as {listed(TITLES[name] for name in roll.dialects)})" if roll.dialects else ""
    return [pieces, " = ", strong(roll.result), dim(dialects)]


def _speech(parts: list[str | events.Inline]) -> Phrase:
    """Word speech with its inline rolls between ‹ and ›. Those marks are taken out of the text itself."""
    return [
        part.translate(_NOT_A_ROLL)
        if isinstance(part, str)
        else ["‹", f"{part.label.translate(_NOT_A_ROLL)}: " if part.label else "", working(part.roll), "›"]
        for part in parts
    ]


def by_speaker(event: Event, doing: str) -> Phrase:
    """Start a line with its writer's name, unless that is the game master, so it cannot pass for the report."""
    return [strong(event.speaker), f" {doing}: "] if event.speaker else ""


@WORDING.of(Listing)
def _listing(event: Listing) -> Iterator[Line]:
    yield line(event.title, kind="heading")
    yield from (row(*cells) for cells in event.rows)
    if event.note:
        yield line(dim(event.note), depth=1)


@WORDING.of(events.Rolled)
def _rolled(event: events.Rolled) -> Iterator[Line]:
    if event.speaker:
        yield line(by_speaker(event, "rolls"), working(event.roll), dim(f" ({event.label})" if event.label else ""))
    else:
        yield line(f"{event.label}: " if event.label else "Roll: ", working(event.roll))


@WORDING.of(events.RollsCounted)
def _rolls_counted(event: events.RollsCounted) -> Iterator[Line]:
    yield line(
        by_speaker(event, "counts"),
        strong(f"{event.successes} of {counted(event.rolls, 'roll')}"),
        f" reached {decimal(event.target)}",
    )


@WORDING.of(events.QueryAnswered)
def _query_answered(event: events.QueryAnswered) -> Iterator[Line]:
    yield line(
        by_speaker(event, "is asked"),
        dim(f"Query {event.prompt}: {event.answer}" + (" (the default)" if event.by_default else "")),
    )


@WORDING.of(events.Spoke)
def _spoke(event: events.Spoke) -> Iterator[Line]:
    if event.speaker:
        start = by_speaker(event, f"whispers to {listed(event.to)}" if event.to else _DOINGS[event.manner])
    else:
        start = dim(f"Whisper to {listed(event.to)}: " if event.to else _MANNERS[event.manner])
    yield line(start, _speech(event.parts))


@WORDING.of(events.TemplateShown)
def _template_shown(event: events.TemplateShown) -> Iterator[Line]:
    titles = [value for key, value in event.fields if key == ["name"]]
    yield line(
        by_speaker(event, "shows"),
        _speech(titles[0]) if titles else "Template",
        f" (whisper to {listed(event.to)})" if event.to else "",
        kind="heading",
    )
    for key, value in event.fields:
        if not titles or value is not titles[0]:
            cells = [_speech(key), _speech(value)] if key else [_speech(value)]
            yield row([by_speaker(event, "shows"), cells[0]], *cells[1:])


@WORDING.of(events.FacesEntered)
def _faces_entered(event: events.FacesEntered) -> Iterator[Line]:
    waiting = f"; {event.waiting} are waiting" if event.waiting != event.added else ""
    entered = f"Entered {counted(event.added, 'face')} thrown at the table, marked * where used{waiting}"
    yield line(dim(entered if event.added else "The entered faces are cleared"))


@WORDING.of(events.FacesLeft)
def _faces_left(event: events.FacesLeft) -> Iterator[Line]:
    yield line(f"Entered faces not yet used: {', '.join(str(face or 'random') for face in event.faces) or 'none'}")


@WORDING.of(events.Overridden)
def _overridden(event: events.Overridden) -> Iterator[Line]:
    change = f" {event.name}.{event.attribute} was {event.before}, and is set to {event.after}"
    yield line(
        strong("Change:" if event.is_bookkeeping else "Override:"), change, f" ({event.reason})" if event.reason else ""
    )


@WORDING.of(events.RuleChanged)
def _rule_changed(event: events.RuleChanged) -> Iterator[Line]:
    before = {name: f" (was {value})" for name, value in event.before.items() if value != event.changes[name]}
    yield line(
        strong("House rule: "),
        ", ".join(f"{name} = {value}{before.get(name, '')}" for name, value in event.changes.items()),
    )


@WORDING.of(events.Undone)
def _undone(event: events.Undone) -> Iterator[Line]:
    first, more, _ = event.statement.partition("\n")
    statement = first[:200] + (" …" if more or first[200:] else "") or "a statement that players do not see"
    yield line(strong("Redone: " if event.redo else "Undone: "), statement)


@WORDING.of(events.Revealed)
def _revealed(event: events.Revealed) -> Iterator[Line]:
    thrown = f"its last die was number {event.dice:,}, and " if event.dice else ""
    yield line(strong("The secret is revealed: "), event.key, dim(f" ({thrown}later dice have a new one)"))


@WORDING.of(events.DiceUnseen)
def _dice_unseen(event: events.DiceUnseen) -> Iterator[Line]:
    yield line(dim(f"{counted(event.count, 'sealed die', 'sealed dice')} went to a roll that players do not see"))


WORDING.of(FieldShown)(lambda event: ())
WORDING.of(DiceTakenBack)(lambda event: ())
WORDING.of(Move)(lambda event: ())


@WORDING.of(events.LineNotRun)
def _line_not_run(event: events.LineNotRun) -> Iterator[Line]:
    # The words of a whisper are not repeated.
    words = "" if event.because == "whispered order" else f": {event.text}"
    text = f"Not run, line {event.line}, {NOT_RUN[event.because]}{words}"
    yield line(strong(text) if "order" in event.because else dim(text))


@WORDING.of(events.StillOpen)
def _still_open(event: events.StillOpen) -> Iterator[Line]:
    asked, sides = event.question, " vs ".join(map(listed, event.sides))
    if asked:
        waits = f"It waits for {asked.addressee(event.player)} to answer {listed(asked.answers, 'or')}."
    elif event.was_undone and event.silent:
        waits = "That round was undone. Go on with round now, or write reopen for new orders."
    else:
        waits = f"It waits for {listed(event.silent)}." if event.silent else "Go on with round or fight."
    if event.others:
        waits = waits if asked or event.silent else f"Go on with battle {event.in_battle}; round."
        yield line(strong(f"Battle {event.in_battle} is still open: {sides}, round {event.round}."), f" {waits}")
    else:
        what = (
            f"battle is still open: {sides}, round {event.round}" if event.sides else f"{event.contest} is still open"
        )
        yield line(strong(f"The {what}."), f" {waits}")


@WORDING.of(events.StatusShown)
def _status(event: events.StatusShown) -> Iterator[Line]:
    yield line(f"Week {event.week}, {event.rulebook}" + (f". {event.battle}" if event.battle else ""), kind="heading")
    for army in event.armies:
        if army.notes or len(army.cards) != 1:
            yield line(strong(army.name), f": {', '.join(army.notes)}" if army.notes else "", depth=1)
        yield from phrases.card_rows(army.cards, depth=2)
    yield from (row(strong(name), traits) for name, traits in event.commanders.items())
    yield from (line(remark, depth=1) for remark in event.remarks)
    if not event.armies and not event.commanders:
        yield line("There are no armies yet. Raise one like this: army Stark 3000", depth=1)


# The events that take one short line

sentence = WORDING.sentence
sentence(Notice, lambda event: line(event.text))
sentence(events.Printed, lambda event: line(by_speaker(event, "prints"), event.text))
sentence(events.Defined, lambda event: line(by_speaker(event, "defines"), event.name))
sentence(events.SeedDrawn, lambda event: line(dim(f"To throw the same dice again, add --seed {event.seed}")))
sentence(events.Seeded, lambda event: line(dim("The dice follow a seed that the game master chose")))
sentence(
    events.StandingOrderGiven, lambda event: line(f"Standing order: when {event.condition}: {event.order}", depth=1)
)
sentence(events.StandingOrderFired, lambda event: line(strong("A standing order fires: "), event.condition, depth=1))
sentence(
    events.StandingOrderLapsed,
    lambda event: line(dim(f'The standing order "{event.order}" lapses: {event.because}'), depth=1),
)
sentence(
    events.Sealed, lambda event: line(strong("The dice are sealed."), f" The hash of their secret is {event.hash}")
)
sentence(events.Stirred, lambda event: line(strong("Stirred into the dice: "), event.words))
sentence(
    events.DiceElsewhere,
    lambda event: line(dim(f"{counted(event.count, 'sealed die', 'sealed dice')} went to rolls outside this battle")),
)

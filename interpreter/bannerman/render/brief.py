"""A report in which each round is one message for a phone: what happened, and how the sides stand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from msgspec import Struct, structs

from bannerman.event import Event
from bannerman.events import field as events
from bannerman.events.field import Status
from bannerman.events.players import HINTS, DeadlineMissed
from bannerman.events.referee import FIGHTING_PERIODS, BonusGiven, RecurringRan
from bannerman.events.table import FacesEntered, Seeded, StillOpen
from bannerman.render.lines import Line, Phrase, bad, dim, line, strong
from bannerman.render.narration import Wording, lines_of, merge_repeats
from bannerman.render.ranges import listed_in_ranges
from bannerman.render.standings import SideStanding, Standing, Tracker, by_formation, summed
from bannerman.render.wording import phrases
from bannerman.text.english import counted, duration, listed
from bannerman.text.names import split_number

_DETAILS = (events.Combat, events.Left, events.Paired, events.OrderGiven, events.OrderLapsed, events.Waited)
_LEFT_OUT = (*HINTS, events.RulingApplied, events.RoundBegan, FacesEntered, Seeded)
_MOST_SUB_UNITS_SINGLY = 40
_MOST_NAMES = 6
_MOST_HIGHLIGHTS = 20

Message: TypeAlias = list[Line]
Detail: TypeAlias = Callable[[SideStanding, Counter[str]], Iterator[Line]]


class _Round(Struct):
    """What the message of a round, an opening or an outcome is made from."""

    headings: list[str]
    standing: Standing
    news: Message
    highlights: list[Event]
    waiting: Message = []
    has_short_notes: bool = False
    """The cards at the start and the end of a battle say too much for a phone."""


def messages(
    wording: Wording, shown: list[Event], fits: Callable[[Message], bool], *, bare_figures: bool = True
) -> list[Message]:
    """Return a message for each round, in as much detail as `fits`. The rest is worded as usual, between them.

    With `bare_figures`, a formation that has no room for names is a row of figures before it is a sum.
    """
    tracker, parts, latest = Tracker(), list[_Round | Message]([[]]), dict[int, _Round]()
    news: dict[int, Message] = defaultdict(list)
    notable: dict[int, list[Event]] = defaultdict(list)
    paused_at = _rolls_before_pauses(shown)
    has_several = len({event.in_battle for event in shown} - {0}) > 1
    for event in merge_repeats(wording, shown, but=_DETAILS):
        battle = event.in_battle
        is_mid_round = battle in tracker.fighting
        if isinstance(event, events.RoundUndone):
            notable.pop(battle, None)
        if standing := tracker.follow(event):
            headings = _headings(event, standing, has_several=has_several)
            if standing.amends_the_last:
                latest[battle].headings, latest[battle].standing = headings, standing
                latest[battle].news += news.pop(battle, [])
                latest[battle].highlights += notable.pop(battle, [])
                latest[battle].has_short_notes = False
            else:
                latest[battle] = _Round(headings, standing, news.pop(battle, []), notable.pop(battle, []))
                latest[battle].has_short_notes = isinstance(event, events.RoundEnded)
                parts += [latest[battle], []]
        elif battle and type(event) in wording.highlights:
            notable[battle].append(event)
        elif isinstance(event, StillOpen) and battle in latest and not is_mid_round:
            latest[battle].waiting = _waiting(event, "Waiting")
        elif not (
            isinstance(event, _LEFT_OUT)
            or (battle and isinstance(event, _DETAILS))
            or (is_mid_round and _is_routine(event))
        ):
            lines = (
                _waiting(event, f"Battle {battle} is waiting" if event.others or has_several else "Waiting")
                if isinstance(event, StillOpen)
                else lines_of(wording, [event])
            )
            assert isinstance(parts[-1], list)
            (news[battle] if is_mid_round or isinstance(event, DeadlineMissed) else parts[-1]).extend(lines)
    for battle, fighting in tracker.fighting.items():
        heading = [line(f"Battle {battle}, in mid-round", kind="heading")] if battle in paused_at else []
        roll = lines_of(wording, paused_at.get(battle, []))
        earlier = (each for each in notable[battle] if each not in paused_at.get(battle, []))
        told = _highlights(wording, earlier, _MOST_NAMES, by_formation=False)
        parts.append([*heading, *_so_far(fighting.losses), *told, *roll, *news[battle]])
    parts += (lines for battle, lines in news.items() if battle not in tracker.fighting)
    return [_fitted(wording, part, fits, bare_figures) if isinstance(part, _Round) else part for part in parts if part]


def _is_routine(event: Event) -> bool:
    """Whether a rule of the fighting reports it for each engagement, which would crowd out the round."""
    if isinstance(event, RecurringRan):
        return event.period in FIGHTING_PERIODS
    return isinstance(event, BonusGiven) and event.engagements == 1


def _rolls_before_pauses(shown: list[Event]) -> dict[int, list[Event]]:
    """Return, for each battle that is left paused, the roll that its question is about."""
    last_rolls, paused_at = dict[int, list[Event]](), dict[int, list[Event]]()
    for event in shown:
        if isinstance(event, events.Asked):
            paused_at[event.in_battle] = last_rolls.get(event.in_battle, [])
        elif isinstance(event, (events.Combat, *events.STANDINGS)):
            paused_at.pop(event.in_battle, None)
        if isinstance(event, events.BattleRoll):
            last_rolls[event.in_battle] = [event]
    return paused_at


def _headings(event: Event, standing: Standing, *, has_several: bool) -> list[str]:
    if isinstance(event, events.BattleEnded):
        return [f"Outcome{f' of {standing.title}' * has_several}: {standing.moment}", phrases.why(event)]
    if isinstance(event, events.BattleOpened):
        return [f"Battle {event.number}: {standing.title}" + (f" at {event.place}" if event.place else "")]
    assert isinstance(event, events.RoundEnded)
    return [f"Round {event.number}: {standing.title}"]


def _waiting(event: StillOpen, start: str) -> Message:
    who = [event.question.addressee(event.player)] if event.question else event.silent
    time = f", for up to {duration(event.minutes)}" if event.minutes else ""
    return [line(f"{start} for ", strong(listed(who, most=12)), time)] if who else []


def _so_far(losses: Counter[str]) -> Message:
    """Return the losses so far of a round that is paused."""
    lost = [f"{name} {_change(amount)}" for name, amount in losses.items() if amount]
    return [line(f"So far this round: {listed(lost, most=_MOST_SUB_UNITS_SINGLY)}")] if lost else []


def _fitted(wording: Wording, part: _Round, fits: Callable[[Message], bool], bare_figures: bool) -> Message:
    """Word a round in as much detail as one message has room for."""
    standing = part.standing
    is_small = sum(len(side.cards) + len(side.gone) for side in standing.sides) <= _MOST_SUB_UNITS_SINGLY
    singly: list[Detail] = ([_singly, _in_one_line] if bare_figures else [_singly]) if is_small else []
    if is_small and part.has_short_notes:
        singly.insert(0, partial(_singly, with_notes=True))
    attempts: list[tuple[Detail | None, int]] = [(detail, _MOST_HIGHLIGHTS) for detail in singly]
    attempts += [(_summed_by_formation, _MOST_NAMES), (_summed_by_formation, 3), (None, 3), (None, 1), (None, 0)]
    message: Message = []
    for detail, most in attempts:
        message = [line(part.headings[0], kind="heading"), *map(line, part.headings[1:])]
        for side in standing.sides:
            message += [_side_line(side), *(detail(side, standing.fighting.losses) if detail else ())]
            message += _departures(side, standing.fighting.involved, min(most, _MOST_NAMES))
        message += _highlights(wording, part.highlights, most, by_formation=detail not in singly)
        if fits(message := [*message, *part.news, *part.waiting]):
            break
    return message


def _side_line(side: SideStanding) -> Line:
    deployed = counted(len(side.cards) + len(side.gone), "sub unit")
    present = f"{len(side.cards):,} of {deployed} left" if side.gone else deployed
    return line(strong(side.name), f": {side.score}, {present if side.cards else 'none left'}")


def _change(loss: int) -> str:
    return f"({-loss:+,})" if loss else ""


def _singly(side: SideStanding, losses: Counter[str], *, with_notes: bool = False) -> Iterator[Line]:
    cards = side.cards if with_notes else [structs.replace(card, notes=[]) for card in side.cards]
    for name, card in phrases.alike(cards, lambda card: losses[card.name]):
        change, notes = f" {_change(losses[card.name])}".rstrip(), card.notes
        yield line(f"{name} ", phrases.strength(card), dim(", ".join([change, *notes])), depth=1)


def _in_one_line(side: SideStanding, losses: Counter[str]) -> Iterator[Line]:
    for name, cards in by_formation(side.cards):
        figures = (
            f"{card.men if card.morale is None else card.morale:,}{_change(losses[card.name])}" for card in cards
        )
        yield line(f"{name}, {'men' if cards[0].morale is None else 'morale'}: {' · '.join(figures)}", depth=1)


def _summed_by_formation(side: SideStanding, losses: Counter[str]) -> Iterator[Line]:
    for name, cards in by_formation(side.cards):
        lost = sum(losses[card.name] for card in cards)
        change: Phrase = dim(f" ({lost:,} lost{' in all' * (len(cards) > 1)})" if lost else "")
        yield line(f"{name}: {counted(len(cards), 'sub unit')}, {summed(cards)}", change, depth=1)


def _departures(side: SideStanding, involved: set[str], most: int) -> Iterator[Line]:
    by_status: dict[Status, list[str]] = defaultdict(list)
    for name, status in side.gone.items():
        if name in involved:
            by_status[status].append(name)
    for status, names in by_status.items():
        who = listed_in_ranges(names, most) if most else counted(len(names), "sub unit")
        yield line(bad(f"{status.capitalize()}: {who}"), depth=1)


def _highlights(wording: Wording, notable: Iterable[Event], most: int, *, by_formation: bool) -> Iterator[Line]:
    """Yield a line for each topic, such as naturals or routs. It tells at most `most` things, and counts the rest."""
    told: dict[str, Counter[str]] = {topic: Counter() for topic, _ in wording.highlights.values()}
    labelled: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for event in notable:
        topic, tell = wording.highlights[type(event)]
        if isinstance(text := tell(event, _troops_of_its_formation if by_formation else str), list):
            for label, name in text:
                labelled[topic][label].add(name)
        elif text:
            told[topic][text] += 1
    for topic, counts in told.items():
        shown = counts.most_common(most)
        texts = [text + {1: "", 2: " (twice)"}.get(count, f" ({count:,} times)") for text, count in shown]
        if rest := counts.total() - sum(count for _, count in shown):
            texts.append(f"and {rest:,} more" if shown else f"{rest:,}")
        texts += (_with_names(label, names, most) for label, names in labelled[topic].items())
        if texts:
            yield line(strong(f"{topic}:"), " ", "; ".join(texts))


def _with_names(label: str, names: set[str], most: int) -> str:
    in_order = sorted(names, key=lambda name: (split_number(name)[0], split_number(name)[1] or 0))
    return f"{label} ({listed_in_ranges(in_order, most=most)})" if most else label


def _troops_of_its_formation(name: str) -> str:
    formation, number = split_number(name)
    return name if number is None else f"{formation} troops"

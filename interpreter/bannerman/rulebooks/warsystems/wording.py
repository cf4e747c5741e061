"""Wording for War Systems."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bannerman.engine.figures import UNBOUNDED
from bannerman.events.field import Troops
from bannerman.render.lines import Line, Phrase, dim, line, row, strong
from bannerman.render.narration import Namer, Wording
from bannerman.render.ranges import ranges
from bannerman.render.wording import phrases
from bannerman.rulebooks.warsystems import events
from bannerman.text.english import counted, decimal, listed, men

WORDING = Wording()

_ROLES = phrases.ROLES | {"pair": "clashes with", "skirmish": "clashes with"}
_GROUND = {"holds": "holds its ground", "falls back": "falls back", "routs": "routs"}


def cause_of(cause: events.Cause, troops: Sequence[Troops]) -> str:
    """Say why a group of these troops throws a die."""
    amount, subject = decimal(cause.amount), cause.subject
    where = {"": "", "hidden": " in hiding"}.get(cause.where, f" in {cause.where}")
    called = listed(dict.fromkeys(each.name or subject for each in troops if each.kind == subject)) or subject
    heads = phrases.troops(Troops(int(cause.amount), name=called)) if called != subject else ""
    heads = heads or counted(int(cause.amount), subject[:-1])
    reasons = {
        "size": heads,
        "recruits": f"{heads} who are recruits",
        "level": f"level {amount}",
        "share": f"being {amount}% {called}",
        "race": f"{subject} troops{where}",
        "tactic": f"{subject} against {cause.where}",
        "fatigue": f"{subject} fatigue",
        "bonus": subject,
    }
    return reasons[cause.sort] + (f" (a d{cause.capped_from}, were there more men)" if cause.capped_from else "")


def _source(source: events.Source, troops: Sequence[Troops]) -> str:
    why = cause_of(source.cause, troops)
    if not source.dice:
        return f"{source.amount:+} for {why}"
    counts = Counter(die.sides for die in source.dice)
    dice = "+".join(f"{count if count > 1 else ''}d{sides}" for sides, count in counts.items())
    each = " each" if len(source.dice) > 1 and source.cause.sort in ("size", "recruits") else ""
    return f"{'-' * (source.sign < 0)}{dice} for {why}{each}"


def _party(party: events.Party) -> Iterator[Line]:
    faces = "".join(
        f" {'+' if source.sign > 0 else '-'} {phrases.face(die)}" for source in party.sources for die in source.dice
    )
    faces += "".join(f" {'+-'[each.amount < 0]} {abs(each.amount)}" for each in party.sources if each.amount)
    thrown, tactic = faces.removeprefix(" + "), f", {party.tactic}" if party.tactic else ""
    working = f"{thrown} = " if " " in thrown else ""
    yield line(
        f"{party.name} ({men(party.men)}{tactic}): {working}", strong(str(party.total) if working else thrown), depth=2
    )
    yield line(dim("; ".join(_source(source, party.troops) for source in party.sources)), depth=3)


@WORDING.of(events.Clashed)
def _clashed(event: events.Clashed) -> Iterator[Line]:
    notes = ["by the captain"] if event.by_captain else []
    notes += [f"in {event.terrain}"] if event.role == "skirmish" and event.terrain else []
    yield phrases.engagement(event.first.name, _ROLES[event.role], event.second.name, notes)
    yield from _party(event.first)
    yield from _party(event.second)
    if event.row is None:
        yield line(dim("a tie"), depth=2)
        return
    low, high = event.row
    scaled = f", which counts as {event.scaled} for such large groups" if event.scaled != event.difference else ""
    bounds = f"{low} and up" if high == UNBOUNDED else f"{low}–{high}"
    verdict = strong(f"{event.winner} wins by {event.difference}")
    yield line(verdict, f"{scaled}. Row {bounds} of the results table says:", depth=2)


@WORDING.highlight(events.Clashed, "Tactics")
def _tactics_used(event: events.Clashed, called: Namer) -> list[tuple[str, str]]:
    return [(party.tactic, called(party.name)) for party in (event.first, event.second) if party.tactic]


@WORDING.of(events.Casualties)
def _casualties(event: events.Casualties) -> Iterator[Line]:
    ground = _GROUND.get(event.ground) or f"{'gains' if event.ground[0] == '+' else 'loses'} {event.ground[1:]} ground"
    fatigue = [f"has {event.fatigue} fatigue"] if event.fatigue != "none" else []
    effects = [f"loses {event.percent}%", *fatigue, ground]
    healed = f" + {event.returned:,} healed (clerics heal {event.healing} of losses)" if event.healing else ""
    left = event.men_before - event.lost + event.returned
    sums: Phrase = [f"{event.unit}: {event.men_before:,} - {event.lost:,}{healed} = ", strong(men(left))]
    yield row(f"the {'winner' if event.won else 'loser'} {listed(effects)}", sums, depth=3, kind="roll")
    if len(event.contingents) > 1:
        losses = (f"{each.lost:,} of {phrases.troops(each.before)}" for each in event.contingents)
        yield line(dim(f"lost: {'; '.join(losses)}"), depth=4)


WORDING.sentence(events.Hid, lambda event: line(strong(event.unit), " lies hidden until its next clash", depth=1))


@WORDING.of(events.Rested)
def _rested(event: events.Rested) -> Iterator[Line]:
    names = listed(ranges(event.units), most=8)
    yield line(f"Rested and ready: {names}" if names else "Rest does nothing for the surrendered or destroyed")

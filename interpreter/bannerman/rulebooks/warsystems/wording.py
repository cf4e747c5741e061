"""Wording for War Systems."""

from collections.abc import Iterator

from bannerman.engine.figures import UNBOUNDED
from bannerman.render.lines import Line, Phrase, dim, line, row, strong
from bannerman.render.narration import Namer, Wording
from bannerman.render.wording import phrases
from bannerman.rulebooks.warsystems import events
from bannerman.text.english import counted, decimal, listed, men

WORDING = Wording()

_ROLES = {"flank": "flanks", "reinforce": "joins the fight against"}
_GROUND = {"holds": "holds its ground", "falls back": "falls back", "routs": "routs"}


def cause_of(cause: events.Cause) -> str:
    amount, subject = decimal(cause.amount), cause.subject
    where = {"": "", "hidden": " in hiding"}.get(cause.where, f" in {cause.where}")
    reasons = {
        "level": f"level {amount}",
        "share": f"{amount}% {subject}",
        "race": f"{subject} troops{where}",
        "tactic": f"{subject} against {cause.where}",
        "fatigue": f"{subject} fatigue",
        "bonus": subject,
    }
    reason = reasons.get(cause.sort) or counted(int(cause.amount), subject[:-1]) + (
        " as recruits" if cause.sort == "recruits" else ""
    )
    return reason + (f", capped from d{cause.capped_from}" if cause.capped_from else "")


def _source(source: events.Source) -> str:
    if not source.dice:
        return f"{source.amount:+} for {cause_of(source.cause)}"
    count, sides = len(source.dice), {die.sides for die in source.dice}
    dice = (
        f"{count if count > 1 else ''}d{min(sides)}"
        if len(sides) == 1
        else "+".join(f"d{die.sides}" for die in source.dice)
    )
    each = " each" if count > 1 and source.cause.sort in ("size", "recruits") else ""
    return f"{'-' * (source.sign < 0)}{dice} for {cause_of(source.cause)}{each}"


def _party(party: events.Party) -> Iterator[Line]:
    faces = "".join(
        f" {'+' if source.sign > 0 else '-'} {phrases.face(die)}" for source in party.sources for die in source.dice
    )
    faces += "".join(f" {'+-'[each.amount < 0]} {abs(each.amount)}" for each in party.sources if each.amount)
    thrown = faces.removeprefix(" + ")
    total = strong(str(party.total)) if " " in thrown else ""
    tactic = f", {party.tactic}" if party.tactic else ""
    yield line(
        f"{party.name} ({men(party.men)}{tactic}): ", [thrown, " = ", total] if total else strong(thrown), depth=2
    )
    yield line(dim("; ".join(map(_source, party.sources))), depth=3)


@WORDING.of(events.Clashed)
def _clashed(event: events.Clashed) -> Iterator[Line]:
    notes = ["by the captain"] if event.by_captain else []
    notes += [f"in {event.terrain}"] if event.role == "skirmish" and event.terrain else []
    yield phrases.engagement(event.first.name, _ROLES.get(event.role, "clashes with"), event.second.name, notes)
    yield from _party(event.first)
    yield from _party(event.second)
    if event.row is None:
        yield line(dim("a tie"), depth=2)
        return
    low, high = event.row
    scaled = f", scaled to {event.scaled}" if event.scaled != event.difference else ""
    bounds = f"{low} and up" if high == UNBOUNDED else f"{low}–{high}"
    yield line(
        strong(f"{event.winner} wins by {event.difference}"),
        f"{scaled}. Row {bounds} of the results table says:",
        depth=2,
    )


@WORDING.highlight(events.Clashed, "Tactics")
def _tactics_used(event: events.Clashed, called: Namer) -> str:
    parties = sorted((event.first, event.second), key=lambda party: party.name != event.winner)
    winner, loser = (f"{called(party.name)} ({party.tactic or 'no tactic'})" for party in parties)
    verb = "beat" if event.winner else "tied with"
    return f"{winner} {verb} {loser}" if event.first.tactic or event.second.tactic else ""


@WORDING.of(events.Casualties)
def _casualties(event: events.Casualties) -> Iterator[Line]:
    ground = _GROUND.get(event.ground) or f"{'gains' if event.ground[0] == '+' else 'loses'} {event.ground[1:]} ground"
    effects = [
        f"loses {event.percent}%",
        *([f"has {event.fatigue} fatigue"] if event.fatigue != "none" else []),
        ground,
    ]
    healed = f" + {event.returned:,} healed by clerics ({event.healing})" if event.healing else ""
    left = event.men_before - event.lost + event.returned
    sums: Phrase = [f"{event.unit}: {event.men_before:,} - {event.lost:,}{healed} = ", strong(men(left))]
    yield row(f"the {'winner' if event.won else 'loser'} {listed(effects)}", sums, depth=3, kind="roll")
    if len(event.contingents) > 1:
        losses = (f"{each.lost:,} of {phrases.troops(each.before)}" for each in event.contingents)
        yield line(dim(f"net loss: {'; '.join(losses)}"), depth=4)


@WORDING.of(events.Hid)
def _hid(event: events.Hid) -> Iterator[Line]:
    yield line(strong(event.unit), " lies hidden until its next clash", depth=1)


@WORDING.of(events.Rested)
def _rested(event: events.Rested) -> Iterator[Line]:
    yield line(
        f"Rested and ready: {listed(event.units, most=8)}"
        if event.units
        else "Rest does nothing for the surrendered or destroyed"
    )

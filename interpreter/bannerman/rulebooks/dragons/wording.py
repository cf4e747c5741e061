"""Wording for War and Dragon Combat."""

from collections.abc import Iterator
from itertools import groupby

from bannerman.dice.source import Throw
from bannerman.render.lines import Line, Phrase, bad, dim, good, line, row, strong
from bannerman.render.narration import Namer, Wording
from bannerman.render.ranges import ranges
from bannerman.render.wording import phrases
from bannerman.rulebooks.dragons import events
from bannerman.text.english import counted, listed, men, told_apart

WORDING = Wording()
WORDING.merge("name", events.Freed)

_FATES = {"fled": "has fled", "dead": "is dead", "wounded": "is wounded", "badly wounded": "is badly wounded"}


def _sum(check: events.Check) -> str:
    faces = [phrases.face(die) for die in check.dice]
    mean = check.total - sum(bonus.amount for bonus in check.bonuses)
    text = faces[0] if len(faces) == 1 else f"({' + '.join(faces)})/{len(faces)} → {mean}"
    bonuses = "".join(f" {bonus.amount:+} {bonus.reason}{_thrown(bonus.dice)}" for bonus in check.bonuses)
    return f"{text}{bonuses} = {check.total}" if bonuses else text


def _thrown(dice: tuple[Throw, ...]) -> str:
    return f" ({', '.join(f'd{die.sides}: {phrases.face(die)}' for die in dice)})" if dice else ""


def _versus(first: events.Check, second: events.Check) -> str:
    return "  vs  ".join(f"{check.name}: {_sum(check)}" for check in (first, second))


def _roll(roll: Phrase, outcome: Phrase) -> Line:
    return row(roll, outcome, depth=2, kind="roll")


@WORDING.of(events.DragonJoined)
def _dragon_joined(event: events.DragonJoined) -> Iterator[Line]:
    facts = [f"rider {event.rider}", f"age {event.age}" if event.age else ""]
    facts += [f"bonded {counted(event.bonded, 'year')}" if event.bonded else ""]
    facts += ["veteran" if event.veteran else "new to battle", counted(event.kills, "kill") if event.kills else ""]
    yield line("Dragon ", strong(event.name), f" joins {event.army}: {', '.join(filter(None, facts))}", kind="muster")


@WORDING.of(events.ChoicesSet)
def _choices_set(event: events.ChoicesSet) -> Iterator[Line]:
    overturn = f"overturn {event.overturn}, " if event.overturn else ""
    others = f" (not for {listed(event.left_to_others)}: a dragon's own player decides)" if event.left_to_others else ""
    yield line("Orders for ", strong(event.army), f": {overturn}flee {event.flee}", dim(others))


@WORDING.of(events.Engaged)
def _engaged(event: events.Engaged) -> Iterator[Line]:
    uneven = f", though the smaller has men for only {event.matched:,}" if event.matched < event.rolls else ""
    notes = [counted(event.rolls, "roll") + uneven] if event.role != "attack" else []
    notes += ["by the captain"] if event.by_captain else []
    yield phrases.engagement(event.first, phrases.ROLES[event.role], event.second, notes)


@WORDING.of(events.OpposedRoll)
def _opposed_roll(event: events.OpposedRoll) -> Iterator[Line]:
    first, second = event.first, event.second
    if second is None:
        against = f"  vs  {event.against}" if event.against else ""
        roll = f"{first.name}: natural {phrases.face(first.dice[0])}{against}"
    elif event.natural:
        roll = f"{first.name}: {_sum(first)}  vs  {second.name}: natural {phrases.face(second.dice[0])}"
    else:
        roll = _versus(first, second)
    if not event.winner or event.harmless:
        yield _roll(roll, dim(f"{event.winner} wins, but does no damage" if event.winner else "a tie"))
    else:
        yield line(roll, depth=2, kind="roll")


def _means(event: events.Overturned) -> str:
    return {"scorpion": "a scorpion", "mages": "mages"}.get(event.by, f"{event.family} specialists")


@WORDING.of(events.Overturned)
def _overturned(event: events.Overturned) -> Iterator[Line]:
    effect = "cancelled" if event.cancelled else "overturned"
    yield line(good(f"{event.unit}'s loss is {effect} by {_means(event)}"), depth=2, kind="roll")


@WORDING.of(events.MoraleLost)
def _morale_lost(event: events.MoraleLost) -> Iterator[Line]:
    left = phrases.gauge(event.morale, event.max_morale + event.extra_morale)
    yield line(f"{event.unit} loses {event.amount}  ", left, depth=2, kind="outcome")


@WORDING.of(events.RoutRoll)
def _rout_roll(event: events.RoutRoll) -> Iterator[Line]:
    fate = good("it escapes, defeated") if event.escaped else bad("it is captured")
    roll = f" and rolls {_sum(event.check)}, needing over {event.needs_over} to escape: "
    yield line(strong(f"{event.check.name} routs"), roll, fate, depth=1)


@WORDING.of(events.RetreatSpent)
def _retreat_spent(event: events.RetreatSpent) -> Iterator[Line]:
    yield line(f"Staying on the field, having no retreat left: {listed(ranges(event.units))}", depth=1)


@WORDING.of(events.WithdrawalRoll)
def _withdrawal_roll(event: events.WithdrawalRoll) -> Iterator[Line]:
    yield line(strong(event.own.name), f" tries a fighting withdrawal from {event.enemy.name}", depth=1)
    outcome = good("it breaks off") if event.succeeded else bad("it fails, and must stay")
    yield _roll(_versus(event.own, event.enemy), outcome)


@WORDING.of(events.EnlistRoll)
def _enlist_roll(event: events.EnlistRoll) -> Iterator[Line]:
    outcome = good(f"{men(event.men)} won over") if event.won_over else dim(f"{men(event.men)} stay prisoners")
    yield row(f"Enlisting: {_versus(event.captor, event.prisoners)}", outcome, depth=0, kind="roll")


@WORDING.of(events.Enlisted)
def _enlisted(event: events.Enlisted) -> Iterator[Line]:
    joined = f", as {listed(event.sub_units, most=6)}" if event.sub_units else ""
    yield line(strong(event.army), f" gains {men(event.men)}{joined}; {event.still_prisoners:,} stay prisoners")


@WORDING.of(events.Scored)
def _scored(event: events.Scored) -> Iterator[Line]:
    yield line("The score is each side's average morale", depth=1)
    means = told_apart([sum(morale) / len(morale) for morale in event.morale])
    for name, morale, mean in zip(event.sides, event.morale, means, strict=True):
        tallies = ((value, len(list(same))) for value, same in groupby(sorted(morale, reverse=True)))
        terms = map(str, morale) if len(morale) <= 8 else (f"{count} × {value}" for value, count in tallies)
        yield row(name, f"({' + '.join(terms)})/{len(morale)} = {mean}" if len(morale) > 1 else mean, depth=2)
    if event.fought_on:
        yield line(f"No winner yet ({event.because}): sudden death", depth=1)


@WORDING.of(events.DuelBegan)
def _duel_began(event: events.DuelBegan) -> Iterator[Line]:
    points = dim(f" ({counted(event.hit_points, 'hit point')} each)")
    yield line(strong(event.challenger), " duels ", strong(event.defender), points, depth=1)


@WORDING.of(events.Initiative)
def _initiative(event: events.Initiative) -> Iterator[Line]:
    outcome = f"{event.winner} goes first" if event.winner else dim("a tie, thrown again")
    yield _roll(f"initiative: {_versus(event.first, event.second)}", outcome)


@WORDING.of(events.Exchange)
def _exchange(event: events.Exchange) -> Iterator[Line]:
    hit: Phrase = [f"{event.loser} is hit  ", phrases.gauge(event.hit_points, event.max_hit_points)]
    yield _roll(_versus(event.first, event.second), hit if event.loser else dim("a tie"))


@WORDING.of(events.FleeRoll)
def _flee_roll(event: events.FleeRoll) -> Iterator[Line]:
    roll = f"{event.check.name} tries to flee: {_sum(event.check)}, needing {event.needs}"
    yield _roll(roll, good("it gets away") if event.fled else bad("it fails"))


@WORDING.of(events.FatalityRoll)
def _fatality_roll(event: events.FatalityRoll) -> Iterator[Line]:
    roll = f"fatality roll for {event.name}: {phrases.face(event.die)}, needing {event.lives_on} to live"
    alive = good("alive; what else befalls them is for the game master to say")
    yield _roll(roll, alive if event.fate == "alive" else bad(event.fate))


@WORDING.of(events.DuelEnded)
def _duel_ended(event: events.DuelEnded) -> Iterator[Line]:
    kills = f", and has {counted(event.kills, 'kill')}" if event.fate != "fled" else ""
    yield line(strong(f"{event.winner} wins the duel"), f"{kills}. {event.loser} {_FATES[event.fate]}", depth=1)


WORDING.sentence(events.RollStood, lambda event: line(f"{event.army} lets the roll stand", depth=2, kind="roll"))
WORDING.sentence(
    events.CommanderTaken, lambda event: line(bad(f"{event.name} is taken hostage by {event.by}"), depth=1)
)
WORDING.sentence(events.Freed, lambda event: line(good(f"{event.name} is freed by the victory"), depth=1))


# What a brief post tells


@WORDING.highlight(events.OpposedRoll, "Naturals")
def _natural(event: events.OpposedRoll, called: Namer) -> str:
    settled_by = event.second or event.first
    return f"{called(settled_by.name)} rolled {phrases.face(settled_by.dice[0])}" if event.natural else ""


@WORDING.highlight(events.Overturned, "Overturns")
def _overturn(event: events.Overturned, called: Namer) -> str:
    return f"{called(event.unit)} {'cancelled' if event.cancelled else 'reversed'} a loss with {_means(event)}"


@WORDING.highlight(events.DuelEnded, "Duels")
def _duel(event: events.DuelEnded, called: Namer) -> str:
    return f"{event.winner} beat {event.loser}, which {_FATES[event.fate]}"


@WORDING.highlight(events.FatalityRoll, "Riders")
def _riders_fate(event: events.FatalityRoll, called: Namer) -> str:
    return f"{event.name} {'survived the fall' if event.fate == 'alive' else 'died'}" if event.rider else ""


@WORDING.highlight(events.WithdrawalRoll, "Withdrawals")
def _failed_withdrawal(event: events.WithdrawalRoll, called: Namer) -> str:
    return "" if event.succeeded else f"{called(event.own.name)} failed to break off"


@WORDING.highlight(events.RoutRoll, "Routs")
def _rout(event: events.RoutRoll, called: Namer) -> str:
    return f"{called(event.check.name)} {'escaped' if event.escaped else 'failed to escape'}"


@WORDING.highlight(events.CommanderTaken, "Hostages")
def _hostage(event: events.CommanderTaken, called: Namer) -> str:
    return f"{event.name} was taken by {event.by}"


@WORDING.highlight(events.Freed, "Freed by the victory")
def _captive_freed(event: events.Freed, called: Namer) -> str:
    return called(event.name)


@WORDING.highlight(events.Scored, "Sudden death")
def _sudden_death(event: events.Scored, called: Namer) -> str:
    return f"no winner yet ({event.because})" if event.fought_on else ""

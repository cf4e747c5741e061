"""Wording for odds and advice."""

from collections.abc import Iterator

from bannerman.events import odds as events
from bannerman.render.lines import Line, dim, good, line, row, strong
from bannerman.render.narration import Wording
from bannerman.text.english import decimal, percent

WORDING = Wording()

_BAR_LENGTH = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"
_ROUTS = ("escaped", "captured")


def _method(samples: int, margin: float) -> str:
    return f"sampled {samples:,} times, ±{100 * margin:.1f} points at 95%" if samples else "exact"


def _bar(share: float) -> str:
    whole, part = divmod(round(share * _BAR_LENGTH * 8), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def _assumes(assumptions: list[str]) -> Iterator[Line]:
    if assumptions:
        yield line(dim(f"Assuming: {'; '.join(assumptions)}."), depth=1)


@WORDING.of(events.FormulaOdds)
def _formula_odds(event: events.FormulaOdds) -> Iterator[Line]:
    yield line(f"Odds of {event.formula} ({_method(event.samples, event.margin)})", kind="heading")
    fraction = f" ({event.fraction})" if event.fraction else ""
    if event.bars:
        reach = f"from {decimal(event.least)} to {decimal(event.most)}"
        yield line(
            "Mean ",
            strong(decimal(event.mean)),
            f"{fraction}, standard deviation {decimal(event.spread)}, {reach}",
            depth=1,
        )
        fractions = any(bar.fraction for bar in event.bars)
        yield row(*map(dim, ("total", "chance", *(["exactly"] if fractions else []), "at least")))
        tallest = max(bar.chance for bar in event.bars)
        for bar in event.bars:
            total = decimal(bar.low) + (f" to {decimal(bar.high)}" if bar.high != bar.low else "")
            yield row(
                total,
                percent(bar.chance),
                *([bar.fraction] if fractions else []),
                percent(bar.at_least),
                good(_bar(bar.chance / tallest)),
            )
    else:
        yield line("Chance ", strong(percent(event.mean)), fraction, depth=1)
    if event.tail:
        yield line(
            dim(f"Exploding dice were cut off; the tail that is left out has a chance of {event.tail:.0e}."), depth=1
        )


def _fates(unit: events.UnitOdds) -> Iterator[str]:
    if unit.men_lost:
        yield f"loses {unit.men_lost:,.1f} of {unit.men:,} men on average"
    if routs := sum(unit.fates.get(status, 0) for status in _ROUTS):
        yield f"routs {percent(routs)}"
    yield from (
        f"{fate} {percent(chance)}"
        for fate, chance in unit.fates.items()
        if fate not in ("ready", "fighting", "escaped")
    )


@WORDING.of(events.FightOdds)
def _fight_odds(event: events.FightOdds) -> Iterator[Line]:
    first, second = event.sides
    yield line(
        f"Odds of the {event.kind}, {first} vs {second} ({_method(event.samples, event.margin)})", kind="heading"
    )
    for label, chance in (
        (f"{first} wins", event.win),
        ("tie" if event.kind == "clash" else "draw", event.draw),
        (f"{second} wins", event.loss),
    ):
        if chance or label != "draw" or event.kind == "battle":
            yield row(label, strong(percent(chance)), good(_bar(chance)))
    yield from (row(unit.name, ", ".join(_fates(unit)) or "always holds out", depth=2) for unit in event.units)
    if event.margin_of_fates > 1.05 * event.margin:
        yield line(dim(f"The sub units' chances are within ±{100 * event.margin_of_fates:.1f} points."), depth=2)
    yield from _assumes(event.assumes)


@WORDING.of(events.Advice)
def _advice(event: events.Advice) -> Iterator[Line]:
    yield line(f"Advice for {event.army}, best chance first", kind="heading")
    yield row(*map(dim, ("order", "to win", event.risk)))
    for choice in event.choices:
        margin = f" ±{100 * choice.margin:.1f}" if choice.margin else ""
        close = dim("too close to tell from the one above" if choice.as_good_as_above else "")
        yield row(choice.orders, [strong(percent(choice.win)), margin], percent(choice.risk), close)
    yield from _assumes(event.assumes)

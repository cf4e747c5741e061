"""Where the parts of a chart of both sides' scores go. page.html draws them."""

import math

from msgspec import Struct

from bannerman.text.english import told_apart

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 420, 200, 52, 16, 12, 26
_MOST_TICKS = 8
_MEANINGS = {"morale": "the mean morale of all that was deployed", "men": "the men on the field"}


class Point(Struct):
    x: float
    y: float
    label: str


class Chart(Struct):
    caption: str
    levels: list[Point]
    rounds: list[Point]
    lines: list[tuple[str, list[Point]]]
    width: int = _WIDTH
    height: int = _HEIGHT
    right: int = _WIDTH - _RIGHT


def chart(names: list[str], measure: str, scores: dict[int, list[float]]) -> Chart:
    """`scores` has both sides' scores for each round, and for round 0."""
    last, highest = max(scores), max(max(pair) for pair in scores.values())
    step = _round_step(highest / 5)
    top = step * max(1, math.ceil(highest / step))

    def point(number: int, score: float, label: str) -> Point:
        x = _LEFT + (_WIDTH - _LEFT - _RIGHT) * number / last
        y = _TOP + (_HEIGHT - _TOP - _BOTTOM) * (1 - score / top)
        return Point(round(x, 1), round(y, 1), label)

    return Chart(
        f"Score, round by round: {_MEANINGS.get(measure, measure)}",
        [point(0, level, f"{level:,}") for level in range(0, top + 1, step)],
        [point(number, 0, str(number or "start")) for number in range(0, last + 1, math.ceil(last / _MOST_TICKS))],
        [
            (name, [point(number, pair[side], told_apart(pair)[side]) for number, pair in scores.items()])
            for side, name in enumerate(names)
        ],
    )


def _round_step(least: float) -> int:
    scale: int = 10 ** int(math.log10(max(1, least)))
    return next(scale * factor for factor in (1, 2, 5, 10) if scale * factor >= least)

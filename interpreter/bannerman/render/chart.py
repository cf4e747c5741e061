"""Both sides' scores, round by round, as SVG."""

import math

from bannerman.text.english import decimal

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 420, 200, 52, 16, 12, 26
_MOST_TICKS = 8


def chart(names: list[str], measure: str, scores: dict[int, list[float]]) -> str:
    """`names` and `measure` are already escaped."""
    last, highest = max(scores), max(max(pair) for pair in scores.values())
    step = _round_step(highest / 5)
    top = step * max(1, math.ceil(highest / step))

    def x(number: int) -> str:
        return f"{_LEFT + (_WIDTH - _LEFT - _RIGHT) * number / last:.1f}"

    def y(score: float) -> str:
        return f"{_TOP + (_HEIGHT - _TOP - _BOTTOM) * (1 - score / top):.1f}"

    shapes = []
    for level in range(0, top + 1, step):
        shapes.append(f'<line x1="{_LEFT}" x2="{x(last)}" y1="{y(level)}" y2="{y(level)}"/>')
        shapes.append(f'<text x="{_LEFT - 8}" y="{y(level)}" dy="4" text-anchor="end">{level:,}</text>')
    for number in range(0, last + 1, math.ceil(last / _MOST_TICKS)):
        shapes.append(f'<text x="{x(number)}" y="{_HEIGHT - 6}" text-anchor="middle">{number or "start"}</text>')
    for side, name in enumerate(names):
        points = " ".join(f"{x(number)},{y(pair[side])}" for number, pair in scores.items())
        dots = "".join(
            f'<circle cx="{x(number)}" cy="{y(pair[side])}" r="3.5">'
            f"<title>{name}: {decimal(pair[side])}</title></circle>"
            for number, pair in scores.items()
        )
        shapes.append(f'<g class="side{side}"><polyline points="{points}"/>{dots}</g>')
    legend = " ".join(f'<span class="key side{side}">{name}</span>' for side, name in enumerate(names))
    caption = f"{measure.capitalize()} on the field, round by round"
    return (
        f"<figure><figcaption>{caption} {legend}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{caption}">{"".join(shapes)}</svg></figure>'
    )


def _round_step(least: float) -> int:
    scale: int = 10 ** int(math.log10(max(1, least)))
    return next(scale * factor for factor in (1, 2, 5, 10) if scale * factor >= least)

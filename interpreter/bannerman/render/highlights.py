"""What a brief post tells of the fighting: a line for each topic, such as naturals, overturns or routs."""

from collections import Counter
from collections.abc import Iterable, Iterator

from bannerman.event import Event
from bannerman.render.lines import Line, line, strong
from bannerman.render.narration import Wording
from bannerman.text.names import split_number


def highlights(wording: Wording, events: Iterable[Event], most: int, *, by_formation: bool) -> Iterator[Line]:
    """Tell at most `most` different things on each line, and count the rest."""
    told: dict[str, Counter[str]] = {topic: Counter() for topic, _ in wording.highlights.values()}
    for event in events:
        topic, tell = wording.highlights[type(event)]
        if text := tell(event, _troops_of_its_formation if by_formation else str):
            told[topic][text] += 1
    for topic, counts in told.items():
        shown = counts.most_common(most)
        texts = [text + _how_often(count) for text, count in shown]
        if rest := counts.total() - sum(count for _, count in shown):
            texts.append(f"and {rest:,} more" if shown else f"{rest:,}")
        if texts:
            yield line(strong(f"{topic}:"), " ", "; ".join(texts))


def _how_often(count: int) -> str:
    return {1: "", 2: " (twice)"}.get(count, f" ({count:,} times)")


def _troops_of_its_formation(name: str) -> str:
    formation, number = split_number(name)
    return name if number is None else f"{formation} troops"

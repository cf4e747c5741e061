"""Where the parts of the picture of the field go. picture.svg draws them, for a web page, the report and the PNG.

The two lines run down the picture, so that a long one still fits the width of a phone.
The SVG has no script, style or id, so several can stand inline in one page. picture.css gives it a dark theme.
A sub unit is `<g class="unit" data-name="NAME" data-side="0">`, with its name as a script must write it.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from bannerman.event import Event
from bannerman.events.field import Strike
from bannerman.refusal import Refusal
from bannerman.render.lettering import cut, text_width, wrap
from bannerman.render.standings import Standing, Tracker
from bannerman.render.templates import TEMPLATES
from bannerman.render.tiles import Tile, tiles_of
from bannerman.text.characters import printable

MOST_TILES_IN_A_REPORT = 30
_MOST_TILES = 100
_MARGIN, _PADDING, _GAP = 8, 9, 9
_TILE_HEIGHT, _NAME_SIZE, _NAME_LINE, _MOST_NAME_LINES = 50, 13, 15, 3
_MOST_HEADING_LINES = 10
_KEY_WIDTH, _KEY_ROW = 34, 20

# Each role meets a tile at its own distance from the middle, so that two arrows do not hide each other.
_OFFSETS = {"pair": 0, "duel": 0, "flank": -13, "reinforce": 13, "attack": 13, "order": -6}
_LABELS = {"pair": "fights", "flank": "flanks", "reinforce": "reinforces", "attack": "attacks", "order": "ordered"}


class Layout(Struct, frozen=True):
    width: int
    tile_width: int


NARROW = Layout(360, 142)
"""For a phone. A tile is still 44 pixels tall when the picture is shown 320 wide."""
WIDE = Layout(640, 236)


class Text(Struct, frozen=True):
    """Lines of text, and the baseline of the first."""

    lines: tuple[str, ...]
    size: int
    y: int

    @property
    def leading(self) -> int:
        return self.size + 3

    @property
    def bottom(self) -> int:
        return self.y + self.leading * (len(self.lines) - 1)


class Box(Struct):
    """A tile, with its place in the picture."""

    tile: Tile
    side: int
    name: tuple[str, ...]
    loss: str
    x: int
    y: int = 0
    height: int = 0


class Arrow(Struct, frozen=True):
    """A curve between the inner edges of two tiles. It leaves and arrives level."""

    role: str
    start: tuple[int, int]
    end: tuple[int, int]
    start_bend: int
    end_bend: int
    """How far the curve's control point is to the right of its end."""

    @property
    def style(self) -> str:
        return _style(self.role)


def svg(standing: Standing, layout: Layout = NARROW, most_tiles: int = _MOST_TILES) -> str:
    """Draw the field. A side with more than `most_tiles` sub units is drawn by formation."""
    room = layout.width - 2 * _MARGIN
    moment = _text(_capital(standing.moment), 17, room, below=10)
    where = _text(_capital(standing.where), 13, room, below=moment.bottom + 3)
    names = [_text(side.name, 15, room // 2 - _MARGIN, below=where.bottom + 12) for side in standing.sides]
    scores_y = max(name.bottom for name in names) + 18
    boxes, bottom = _place_tiles(standing, layout, most_tiles, top=scores_y + 24)
    captions = []
    for caption in standing.fighting.captions:
        captions.append(_text(caption, 13, room, below=bottom))
        bottom = captions[-1].bottom + _GAP
    arrows = list(dict.fromkeys(_arrows(standing, boxes, layout)))
    legend = list(_legend(arrows, layout, bottom + _KEY_ROW // 2))
    drawn = TEMPLATES.get_template("picture.svg").render(
        standing=standing,
        width=layout.width,
        height=(legend[-1][0].end[1] + _KEY_ROW // 2 if legend else bottom) + _MARGIN // 2,
        margin=_MARGIN,
        padding=_PADDING,
        tile_width=layout.tile_width,
        name_size=_NAME_SIZE,
        name_line=_NAME_LINE,
        moment=moment,
        where=where,
        names=names,
        scores_y=scores_y,
        first_share=_first_share(standing),
        boxes=boxes,
        arrows=arrows,
        captions=captions,
        legend=legend,
        cut=cut,
        text_width=text_width,
    )
    # XML forbids these two characters.
    return printable(drawn).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def last_svg(events: Iterable[Event]) -> str:
    """Draw the last standing among the events."""
    standings = list(filter(None, map(Tracker().follow, events)))
    if not standings:
        raise Refusal(
            "there is no field to draw, as no battle was opened or fought here",
            "for an earlier one, write bannerman log --campaign FILE --format png --output FILE",
        )
    return svg(standings[-1], most_tiles=MOST_TILES_IN_A_REPORT)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _text(text: str, size: int, room: int, *, below: int) -> Text:
    return Text(wrap(text, size, room, _MOST_HEADING_LINES) if text else (), size, below + size + 2)


def _first_share(standing: Standing) -> float:
    """Return the first side's share of the two scores."""
    first, second = (max(0, side.figure) for side in standing.sides)
    return first / (first + second) if first + second else 0.5


def _place_tiles(standing: Standing, layout: Layout, most_tiles: int, top: int) -> tuple[list[Box], int]:
    """Return the tiles in their places, and where they end. Tiles that stand side by side are equally tall."""
    columns = [
        [_box(tile, number, layout) for tile in tiles_of(side, standing, most_tiles)]
        for number, side in enumerate(standing.sides)
    ]
    for index in range(max(map(len, columns))):
        row = [column[index] for column in columns if index < len(column)]
        height = _TILE_HEIGHT + _NAME_LINE * (max(len(box.name) for box in row) - 1)
        for box in row:
            box.y, box.height = top, height
        top += height + _GAP
    return [box for column in columns for box in column], top


def _box(tile: Tile, side: int, layout: Layout) -> Box:
    loss = f"{-tile.loss:+,}".replace("-", "−") if tile.loss else ""
    room = layout.tile_width - 2 * _PADDING - text_width(loss and f" {loss}", _NAME_SIZE)
    x = layout.width - _MARGIN - layout.tile_width if side else _MARGIN
    return Box(tile, side, wrap(tile.name, _NAME_SIZE, room, _MOST_NAME_LINES), loss, x)


def _style(role: str) -> str:
    """Return how an arrow is drawn. A role that only one rulebook has is drawn like an attack."""
    return role if role in _OFFSETS else "attack"


def _arrows(standing: Standing, boxes: list[Box], layout: Layout) -> Iterator[Arrow]:
    cards = (card for side in standing.sides for card in side.cards)
    strikes = [Strike(card.name, card.opponent, "pair") for card in cards if card.opponent]
    strikes += standing.fighting.strikes
    strikes += [Strike(name, order.target, "order") for name, order in standing.orders.items()]
    box_of = {name: box for box in boxes for name in box.tile.members}
    reach = (layout.width - 2 * (_MARGIN + layout.tile_width)) // 2
    for strike in strikes:
        first, second = box_of.get(strike.attacker), box_of.get(strike.target)
        if not first or not second or first is second:
            continue
        if strike.role == "pair" and first.side:
            first, second = second, first
        offset = _OFFSETS[_style(strike.role)]
        start, end = (
            (box.x if box.side else box.x + layout.tile_width, box.y + box.height // 2 + offset)
            for box in (first, second)
        )
        yield Arrow(strike.role, start, end, *(-reach if box.side else reach for box in (first, second)))


def _legend(arrows: list[Arrow], layout: Layout, y: int) -> Iterator[tuple[Arrow, str]]:
    """Yield a sample of each sort of arrow that is drawn, with its meaning."""
    x = _MARGIN
    for role in dict.fromkeys(arrow.role for arrow in arrows):
        label = cut(_LABELS.get(role, role), 12, layout.tile_width)
        length = _KEY_WIDTH + round(text_width(label, 12))
        if x + length > layout.width - _MARGIN:
            x, y = _MARGIN, y + _KEY_ROW
        yield Arrow(role, (x, y), (x + _KEY_WIDTH - 5, y), 1, -1), label
        x += length + _GAP

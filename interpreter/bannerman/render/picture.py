"""Where the parts of the picture of the field go. picture.svg draws them, for the page and as PNG.

The two lines run down the picture, so that a long one still fits the width of a phone.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from bannerman.event import Event
from bannerman.events.field import Card, Strike
from bannerman.refusal import Refusal
from bannerman.render.standings import SideStanding, Standing, Tracker, by_formation, summed
from bannerman.render.templates import TEMPLATES
from bannerman.render.wording import phrases
from bannerman.text.characters import printable, width
from bannerman.text.english import counted
from bannerman.text.names import split_number

_WIDTH, _MARGIN, _TILE_WIDTH, _TILE_HEIGHT, _ROW, _TOP = 390, 8, 146, 38, 44, 78
_LEGEND_ROW = 24
_MOST_TILES = 30
_MOST_PIPS = 7
_LEGEND = {"pair": "fights", "flank": "flanks", "reinforce": "reinforces", "attack": "dragon"}


class Tile(Struct):
    name: str
    members: list[str]
    detail: str
    pips: tuple[int, int] = (0, 0)
    """How many are filled, and how many there are."""
    loss: int = 0
    roving: bool = False
    gone: bool = False
    x: int = 0
    y: int = 0


class Arrow(Struct, frozen=True):
    role: str
    x1: int
    y1: int
    x2: int
    y2: int


def svg(standing: Standing) -> str:
    columns = [_column(side, standing) for side in standing.sides]
    for x, tiles in zip((_MARGIN, _WIDTH - _MARGIN - _TILE_WIDTH), columns, strict=True):
        for row, tile in enumerate(tiles):
            tile.x, tile.y = x, _TOP + row * _ROW
    facing = (
        Strike(card.name, card.opponent, "pair") for side in standing.sides for card in side.cards if card.opponent
    )
    arrows = list(_arrows([*facing, *standing.fighting.strikes], columns))
    bottom = _TOP + _ROW * max(map(len, columns))
    legend = [(role, label) for role, label in _LEGEND.items() if any(each.role == role for each in arrows)]
    drawn = TEMPLATES.get_template("picture.svg").render(
        width=_WIDTH,
        height=bottom + _LEGEND_ROW * bool(legend) + _MARGIN,
        tile_width=_TILE_WIDTH,
        tile_height=_TILE_HEIGHT,
        moment=_cut(standing.moment[:1].upper() + standing.moment[1:], 40),
        title=standing.title,
        names=[_cut(side.name, 21) for side in standing.sides],
        scores=[side.score for side in standing.sides],
        columns=columns,
        arrows=arrows,
        legend=legend,
        legend_y=bottom + _LEGEND_ROW // 2,
    )
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(drawn))


def last_svg(events: Iterable[Event]) -> str:
    """Draw the last standing among the events."""
    standings = list(filter(None, map(Tracker().follow, events)))
    if not standings:
        raise Refusal(
            "there is no field to draw, as no battle was opened or fought here",
            "for an earlier one, write bannerman log --campaign FILE --format png --output FILE",
        )
    return svg(standings[-1])


def _column(side: SideStanding, standing: Standing) -> list[Tile]:
    cards = sorted(side.cards, key=lambda card: not card.in_line)
    if len(cards) + len(side.gone) <= _MOST_TILES:
        tiles = [_tile(card) for card in cards]
        lately_first = sorted(side.gone, key=lambda name: name not in standing.fighting.involved)
        tiles += [Tile(name, [name], side.gone[name], gone=True) for name in lately_first]
    else:
        tiles = [_tile(each[0]) if len(each) == 1 else _sum(name, each) for name, each in by_formation(cards)]
        if len(tiles) > _MOST_TILES:
            shown = {name for tile in tiles[: _MOST_TILES - 1] for name in tile.members}
            tiles[_MOST_TILES - 1 :] = [_sum("The rest", [card for card in cards if card.name not in shown])]
        for status in dict.fromkeys(side.gone.values()):
            names = [name for name, each in side.gone.items() if each == status]
            tiles.append(Tile(counted(len(names), "sub unit"), names, status, gone=True))
    for tile in tiles:
        tile.loss = sum(standing.fighting.losses[name] for name in tile.members)
        tile.name = _cut(tile.name, 14 if tile.loss else 17)
    return tiles


def _tile(card: Card) -> Tile:
    most = max(card.morale or 0, card.max_morale or 0)
    if most > _MOST_PIPS:
        return Tile(card.name, [card.name], f"morale {card.morale} of {most}", roving=not card.in_line)
    return Tile(card.name, [card.name], phrases.size(card), (card.morale or 0, most), roving=not card.in_line)


def _sum(name: str, cards: list[Card]) -> Tile:
    return Tile(name, [card.name for card in cards], f"{len(cards):,} ×, {summed(cards)}")


def _cut(name: str, columns: int) -> str:
    """A sub unit keeps its number."""
    stem, number = split_number(name)
    ending = "" if number is None else f".{number}"
    if width(name) <= columns:
        return name
    stem = stem[:columns]
    while width(stem + ending) >= columns:
        stem = stem[:-1]
    return f"{stem.rstrip()}…{ending}"


def _arrows(strikes: list[Strike], columns: list[list[Tile]]) -> Iterator[Arrow]:
    tile_of = {name: (side, tile) for side, tiles in enumerate(columns) for tile in tiles for name in tile.members}
    arrows: dict[Arrow, None] = {}
    for strike in (each for each in strikes if each.attacker in tile_of and each.target in tile_of):
        role = strike.role if strike.role in _LEGEND else "attack"
        ends = [tile_of[strike.attacker], tile_of[strike.target]]
        ends.sort(key=lambda end: end[0] if role == "pair" else 0)
        # Each role has its own height on a tile, so that two arrows between the same tiles do not hide each other.
        height = {"pair": 19, "flank": 9, "reinforce": 29, "attack": 32}[role]
        (x1, y1), (x2, y2) = ((tile.x + _TILE_WIDTH * (1 - side), tile.y + height) for side, tile in ends)
        arrows[Arrow(role, x1, y1, x2, y2)] = None
    return iter(arrows)

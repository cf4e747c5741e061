"""What the picture of the field says about each sub unit. A side with too many has a tile for each formation."""

from msgspec import Struct

from bannerman.events.field import FIGHTING, Card
from bannerman.render.standings import ShownOrder, SideStanding, Standing, by_formation, summed
from bannerman.render.wording import phrases
from bannerman.text.english import counted, listed
from bannerman.text.names import typed


class Gauge(Struct, frozen=True):
    left: int
    lost: int
    """What was lost in this round."""
    most: int


class Tile(Struct):
    """What the picture shows of one sub unit, or of several together."""

    name: str
    members: list[str]
    detail: str
    script_name: str = ""
    """It is empty if a script has no one name for the members."""
    status: str = FIGHTING
    morale: Gauge | None = None
    men: Gauge | None = None
    """Where there is no morale: its men, measured against those it deployed with, or else the largest sub unit."""
    roving: bool = False
    loss: int = 0
    order: ShownOrder | None = None
    notes: list[str] = []
    opponent: str = ""

    @property
    def is_gone(self) -> bool:
        return self.status != FIGHTING

    @property
    def description(self) -> str:
        """All that the tile shows, in words for a screen reader."""
        facts = [self.detail]
        if self.morale:
            facts.append(f"morale {self.morale.left} of {self.morale.most}")
        if self.loss:
            facts.append(f"{'lost' if self.loss > 0 else 'gained'} {abs(self.loss):,} this round")
        if self.opponent:
            facts.append(f"fighting {self.opponent}")
        elif (self.morale or self.men) and not self.roving:
            facts.append("no opponent")
        if self.order:
            facts.append(f"order {'held' if self.order.is_held else 'in force'}: {self.order.words}")
        return f"{self.name}: {', '.join([*facts, *self.notes])}"


def tiles_of(side: SideStanding, standing: Standing, most_tiles: int) -> list[Tile]:
    """List the line in its order, then what roves, then what has left the field."""
    cards = sorted(side.cards, key=lambda card: not card.in_line)
    losses = standing.fighting.losses
    largest = max((card.men + losses[card.name] for each in standing.sides for card in each.cards), default=0)

    def single(card: Card) -> Tile:
        return _single(card, max(0, losses[card.name]), standing.men_deployed.get(card.name, largest))

    if len(cards) + len(side.gone) <= most_tiles:
        tiles = [single(card) for card in cards]
        for name in sorted(side.gone, key=lambda name: name not in standing.fighting.involved):
            tiles.append(Tile(name, [name], side.gone[name], typed(name), side.gone[name]))
    else:
        tiles = [
            single(each[0]) if len(each) == 1 else _sum(name, each, typed(name)) for name, each in by_formation(cards)
        ]
        if len(tiles) > most_tiles:
            shown = {name for tile in tiles[: most_tiles - 1] for name in tile.members}
            tiles[most_tiles - 1 :] = [_sum("The rest", [card for card in cards if card.name not in shown], "")]
        for status in dict.fromkeys(side.gone.values()):
            names = [name for name, each in side.gone.items() if each == status]
            tiles.append(Tile(counted(len(names), "sub unit"), names, status, status=status))
    for tile in tiles:
        tile.loss = sum(losses[name] for name in tile.members)
        tile.order = _order_of(tile.members, standing.orders)
    return tiles


def _single(card: Card, lost: int, full: int) -> Tile:
    tile = Tile(card.name, [card.name], phrases.size(card), typed(card.name), roving=not card.in_line)
    tile.notes, tile.opponent = card.notes, card.opponent
    if card.morale is None:
        tile.men = Gauge(card.men, lost, max(1, full, card.men + lost))
    else:
        most = max(1, (card.max_morale or 0) + card.extra_morale, card.morale + lost)
        tile.morale = Gauge(card.morale, lost, most)
    return tile


def _sum(name: str, cards: list[Card], script_name: str) -> Tile:
    return Tile(name, [card.name for card in cards], f"{len(cards):,} ×, {summed(cards)}", script_name)


def _order_of(members: list[str], orders: dict[str, ShownOrder]) -> ShownOrder | None:
    """Return the order of a sub unit, or those of several as one."""
    given = [orders[name] for name in members if name in orders]
    if not given:
        return None
    if len(given) == len(members) and len(set(given)) == 1:
        return given[0]
    words = listed(dict.fromkeys(order.words for order in given), most=3)
    return ShownOrder(f"{len(given):,}: {words}", is_held=any(order.is_held for order in given))

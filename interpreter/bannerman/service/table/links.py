"""Private links to the table in the browser. A link's token is all that says who a visitor is."""

from secrets import token_urlsafe
from typing import Literal

from msgspec import Struct

from bannerman.engine import seats as seat_rows
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.run import Run
from bannerman.service.table import seats
from bannerman.service.table.game_master import require_game_master
from bannerman.service.table.replies import Hints
from bannerman.service.table.seats import Account
from bannerman.service.table.visit import Visit
from bannerman.storage.records import Record, Table

_PLATFORM = "web"
_TOKEN_BYTES = 18
_TEXT = Record(str)
_GAME_MASTER, _SPECTATORS, _ADDRESS = "GM", "Spectators", "address"


class Link(Struct, frozen=True):
    name: str
    role: Literal["game master", "player", "guest"]
    token: str

    def url(self, address: str) -> str:
        """A browser sends no fragment to a server, so the token reaches no log and no referrer."""
        return f"{address}#{self.token}"


class UnknownLink(Exception):
    """A token is wrong, or has been replaced, or its player has left."""


class LinkVisit(Visit):
    """A visit by the holder of a link. With `as_player`, a game master sees and acts as that player would."""

    hints = Hints(stale_offer="the page now shows the present one; send it again if you still mean it")

    def __init__(self, run: Run, token: str, *, as_player: str = "", battle: int | None = None) -> None:
        saved = _saved(run)
        is_game_master = token == saved.get(_GAME_MASTER)
        if not (
            is_game_master or token == saved.get(_SPECTATORS) or seat_rows.player_with(run.draft(), _PLATFORM, token)
        ):
            raise UnknownLink
        if as_player and not is_game_master:
            raise Forbidden("only the game master can view the table as somebody else")
        if as_player and not (token := seats.seated(run, _PLATFORM).get(as_player, "")):
            raise Refusal(f'no player is called "{as_player}"', "view the table as the game master")
        exists = battle is not None and 1 <= battle <= run.draft().campaign.counters.battles
        account = Account(_PLATFORM, token)
        super().__init__(
            run, account, is_game_master=is_game_master and not as_player, battle=battle if exists else None
        )


def _saved(run: Run) -> Table[str, str]:
    """Return the address, and the tokens that are no player's. A player's token is the account of their seat."""
    return Table(run.transaction, "table/links", str, _TEXT)


def issue(run: Run) -> list[Link]:
    """Return everybody's link, the game master's first. Whoever has none is given one."""
    saved, seated = _saved(run), seats.seated(run, _PLATFORM)
    for name in (_GAME_MASTER, _SPECTATORS):
        saved[name] = saved.get(name) or token_urlsafe(_TOKEN_BYTES)
    run.transaction.write(saved.changes())
    links = [Link(_GAME_MASTER, "game master", saved[_GAME_MASTER])]
    for _, player in sorted(run.draft().players.items()):
        links.append(Link(player.name, "player", seated.get(player.name) or _seat(run, player.name)))
    return [*links, Link(_SPECTATORS, "guest", saved[_SPECTATORS])]


def _seat(run: Run, player: str) -> str:
    token = token_urlsafe(_TOKEN_BYTES)
    seats.link(run, player, Account(_PLATFORM, token))
    return token


def listed_for(visit: Visit) -> list[Link]:
    require_game_master(visit)
    return issue(visit.run)


def find(visit: Visit, token: str) -> Link:
    for link in listed_for(visit):
        if link.token == token:
            return link
    raise Refusal("that link has been replaced already")


def renew(visit: Visit, token: str) -> Link:
    """End a link, and return the one that takes its place."""
    old = find(visit, token)
    if old.role == "player":
        return Link(old.name, old.role, _seat(visit.run, old.name))
    saved = _saved(visit.run)
    saved[old.name] = token_urlsafe(_TOKEN_BYTES)
    visit.run.transaction.write(saved.changes())
    return Link(old.name, old.role, saved[old.name])


def address(run: Run, new: str = "") -> str:
    """Return the address at which the table was last served, or nothing. With `new`, save that as it."""
    saved = _saved(run)
    if new:
        saved[_ADDRESS] = new
        run.transaction.write(saved.changes())
    return saved.get(_ADDRESS) or ""

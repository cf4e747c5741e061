"""Private links to the table in the browser. A link's token is all that says who a visitor is."""

from secrets import token_urlsafe
from typing import Literal

from msgspec import Struct

from bannerman.engine import seats as seat_rows
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.run import Run
from bannerman.service.table import seats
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
        """Return the link. The token is its fragment, which a browser sends to no log and no referrer."""
        return f"{address}#{self.token}"


class UnknownLink(Exception):
    """A token is wrong, or has been replaced, or its player has left."""


class LinkVisit(Visit):
    """A visit by the holder of a link. With `as_player`, a game master sees and acts as that player would."""

    hints = Hints(
        stale_offer="the page now shows the present one; send it again if you still mean it",
        files="under Run, press Upload a file or Upload a rulebook",
        guests="a spectator can watch, speak and roll; to play, ask the game master for a player's link",
    )

    def __init__(self, run: Run, token: str, *, as_player: str = "", battle: int | None = None) -> None:
        saved, draft = _saved(run), run.draft()
        is_game_master = token == saved.get(_GAME_MASTER)
        if not (is_game_master or token == saved.get(_SPECTATORS) or seat_rows.player_with(draft, _PLATFORM, token)):
            raise UnknownLink
        if as_player and not is_game_master:
            raise Forbidden("only the game master can view the table as somebody else")
        if as_player and not (token := seats.seated(run, _PLATFORM).get(as_player, "")):
            raise Refusal(f'no player is called "{as_player}"', "view the table as the game master")
        battle = battle if battle in range(1, draft.campaign.counters.battles + 1) else None
        super().__init__(run, Account(_PLATFORM, token), is_game_master=is_game_master and not as_player, battle=battle)


def _saved(run: Run) -> Table[str, str]:
    """Return the table of the address and of the tokens that are no player's. A player's token is in their seat."""
    return Table(run.transaction, "table/links", str, _TEXT)


def _save(run: Run, key: str, value: str) -> None:
    saved = _saved(run)
    saved[key] = value
    run.transaction.write(saved.changes())


def issue(run: Run) -> list[Link]:
    """Return everybody's link, the game master's first. Whoever has none is given one."""
    saved, seated = _saved(run), seats.seated(run, _PLATFORM)
    links = [
        Link(_GAME_MASTER, "game master", saved.get(_GAME_MASTER) or ""),
        *(Link(each.name, "player", seated.get(each.name, "")) for _, each in sorted(run.draft().players.items())),
        Link(_SPECTATORS, "guest", saved.get(_SPECTATORS) or ""),
    ]
    return [link if link.token else renew(run, link) for link in links]


def listed_for(visit: Visit) -> list[Link]:
    """Return everybody's link. Only a game master may ask."""
    visit.require_game_master()
    return issue(visit.run)


def find(visit: Visit, token: str) -> Link:
    for link in listed_for(visit):
        if link.token == token:
            return link
    raise Refusal("that link has been replaced already")


def renew(run: Run, link: Link) -> Link:
    """End a link, and return the one that takes its place."""
    token = token_urlsafe(_TOKEN_BYTES)
    if link.role == "player":
        seats.link(run, link.name, Account(_PLATFORM, token))
    else:
        _save(run, link.name, token)
    return Link(link.name, link.role, token)


def address(run: Run, new: str = "") -> str:
    """Return the address at which the table was last served, or nothing. With `new`, save that as it."""
    if new:
        _save(run, _ADDRESS, new)
    return _saved(run).get(_ADDRESS) or ""

"""Seats: the links from accounts on any platform to players."""

import re
from collections.abc import Iterable
from itertools import chain, count

from msgspec import Struct

from bannerman import limits
from bannerman.commands.players import NO_PLAYERS_NAMES
from bannerman.engine import players, seats
from bannerman.language.source import Source
from bannerman.service.run import Run
from bannerman.text.names import fold


class Account(Struct, frozen=True):
    platform: str
    id: str
    name: str = ""
    """The display name. It is never used to find a player, as anybody can take any name."""


def seated(run: Run, platform: str) -> dict[str, str]:
    """Return the account of each player who has one on this platform, by the player's name."""
    known = (draft := run.draft()).players
    return {known[name].name: account for name, account in seats.seated(draft, platform).items() if name in known}


def link(run: Run, player: str, account: Account) -> None:
    """Link a player to this account, in place of their old one on its platform. `undo` cannot take this back."""
    draft = run.draft()
    seats.link(draft, players.named(draft, player), account.platform, account.id)
    run.transaction.write(draft.changes())


def name_for(run: Run, account: Account, formation: str, *, also_taken: Iterable[str] = ()) -> str:
    """Return the name of the player that an account is to be.

    That is its present player; or else the formation's player, if they have no account; or else a new name.
    """
    view = run.interpreter()
    if player := seats.player_with(view.whole, account.platform, account.id):
        return player.name
    named = view.game.campaign.names.get(fold(formation).strip('"'))
    holder = view.game.formations[named.id].player if named and named.kind != "commander" else ""
    taken = {*NO_PLAYERS_NAMES, *map(fold, [*view.whole.settings.gamemaster_aliases, *also_taken])}
    if holder and holder not in seated(run, account.platform) and fold(holder) not in taken:
        return holder
    stem = " ".join(re.findall(r"\w+", Source(account.name, "").text))[: limits.NAME_CHARACTERS // 2] or "Player"
    candidates = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(
        each for each in candidates if fold(each) not in taken and not players.known_in_chat_as(view.whole, each)
    )

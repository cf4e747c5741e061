"""Seats. Each links a player to their account on one platform."""

from bannerman.engine.draft import Draft
from bannerman.engine.state import Player
from bannerman.refusal import Refusal
from bannerman.text.names import fold


def seated(draft: Draft, platform: str) -> dict[str, str]:
    """Return the account of each player who has one on this platform, by their folded name."""
    prefix = f"{platform}:"
    return {key.removeprefix(prefix): account for key, account in draft.seats.items() if key.startswith(prefix)}


def player_with(draft: Draft, platform: str, account: str) -> Player | None:
    names = (name for name, each in seated(draft, platform).items() if each == account)
    return next(filter(None, map(draft.players.get, names)), None)


def link(draft: Draft, player: Player, platform: str, account: str) -> None:
    """Give a player this account, in place of any that they had on the platform."""
    if (other := player_with(draft, platform, account)) and other is not player:
        raise Refusal(f"that account is already {other.name}'s", "an account can stand for only one player")
    draft.seats[f"{platform}:{fold(player.name)}"] = account


def unlink_all(draft: Draft, player: Player) -> None:
    for key in [key for key in draft.seats if key.partition(":")[2] == fold(player.name)]:
        del draft.seats[key]

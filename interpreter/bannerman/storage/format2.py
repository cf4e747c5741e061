"""The rows that change when a campaign of format 2 becomes one of format 3.

Format 2 kept a Discord account and refused lines in their player's row, the clock among the bot's rows, and a queue of
unposted batches.
"""

import sys
from collections.abc import Iterator
from typing import Any

from msgspec import MsgspecError, json

from bannerman.storage.history import CHANGE, HEAD, saved
from bannerman.storage.rows import Damaged, Overlay, RowKey, Rows, RowSource


def migrate(old: RowSource) -> Rows:
    try:
        rows = dict(_log(old)) | dict(_clock_and_actions(old)) | dict(_refusals(old))
        return {key: as_row(value) for key, value in rows.items()} | _seats(old)
    except (MsgspecError, LookupError, TypeError, ValueError, AttributeError):
        raise Damaged from None


def as_row(value: object) -> bytes | None:
    """Encode plain JSON as version 1 of its record."""
    return None if value is None else json.encode((1, value))


def _value(data: bytes | None) -> Any:
    return json.decode(data)[1] if data else {}


def _log(old: RowSource) -> Iterator[tuple[RowKey, object]]:
    head, unposted = _value(old.fetch("history", "log")), old.scan("unposted")
    for battle in range(-1, head.get("battles", 0) + 1):
        yield from ((("places", place), battle) for place in old.scan(f"events/{battle}"))
    yield from ((("unposted", place), None) for place in unposted)
    if head.get("is_posted"):
        yield ("table/cursors", "discord"), min((int(place) - 1 for place in unposted), default=head["batches"])


def _clock_and_actions(old: RowSource) -> Iterator[tuple[RowKey, object]]:
    yield ("table/clock", "seconds"), _value(old.fetch("bot/setup", "0")).get("seconds_up")
    for battle, data in old.scan("bot/turns").items():
        turn = _value(data)
        yield ("table/turns", battle), {key: turn[key] for key in ("name", "began", "deadline", "minutes_extended")}
        yield ("bot/calls", battle), turn | {"handed_over": "handed_over" in turn}
        yield ("bot/turns", battle), None
    for account, data in old.scan("bot/accounts").items():
        yield ("table/actions", f"discord:{account}"), [str(each) for each in _value(data).get("handled", ())]


def _refusals(old: RowSource) -> Iterator[tuple[RowKey, object]]:
    """Make an open line of each line that was not taken. Its key is below that of any later one."""
    players = map(_value, old.scan("players").values())
    refused = ((player["name"], text) for player in players for text in player.get("refused", ()))
    for key, (name, text) in enumerate(refused, -sys.maxsize):
        yield ("open lines", str(key)), {"player": name, "rounds": {}, "text": text}


def _seats(old: RowSource) -> Rows:
    """Give each account a seat, now and in each step of undo and redo.

    The players' rows are left as they are, because a step may be stored as a patch to one.
    """
    rows = dict(_seat(player, data) for player, data in old.scan("players").items())
    head = HEAD.decode(old.fetch("history", "head") or b"[1,{}]")
    for number in (head.to_undo, head.to_redo):
        game, steps_left = Overlay(old), head.entries
        while number:
            # Only a damaged file has a stack that runs in a circle.
            if (steps_left := steps_left - 1) < 0:
                raise Damaged
            change = CHANGE.decode(old.fetch("changes", str(number)))
            if players := change.rows_over(game, only="players"):
                game.write(players)
                change.rows += saved(dict(_seat(player, data) for (_, player), data in players.items()))
                rows["changes", str(number)] = CHANGE.encode(change)
            number = change.below
    return rows


def _seat(player: str, data: bytes | None) -> tuple[RowKey, bytes | None]:
    account = _value(data).get("discord")
    return ("seats", f"discord:{player}"), as_row(str(int(account)) if account else None)

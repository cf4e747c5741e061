"""A player's drafts and lines that were not taken. The round waits until they have been settled."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from bannerman.engine.game import Game
from bannerman.engine.state import Campaign, OpenLine
from bannerman.event import Audience
from bannerman.events.players import DraftDropped
from bannerman.text.names import fold


def of_player(campaign: Campaign, player: str) -> dict[int, OpenLine]:
    """Return their lines in the order written, without those for a round that is not the coming one."""
    own = {key: line for key, line in campaign.open_lines.items() if line.player == player}
    return {key: own[key] for key in sorted(own) if _is_current(campaign, own[key])}


def drafts(campaign: Campaign) -> list[OpenLine]:
    lines = (campaign.open_lines[key] for key in sorted(campaign.open_lines))
    return [line for line in lines if line.statements and _is_current(campaign, line)]


def _is_current(campaign: Campaign, line: OpenLine) -> bool:
    return not line.rounds or any(
        number in campaign.open_battles and campaign.battles[number].round == round
        for number, round in line.rounds.items()
    )


def writers_waited_for(game: Game) -> set[str]:
    lines = game.campaign.open_lines.values()
    return {line.player for line in lines if line.is_waited_for and line.rounds.get(game.number) == game.battle.round}


def add(campaign: Campaign, key: int, line: OpenLine) -> None:
    """Keep a line, in place of the earlier ones that it repeats or replaces."""
    units = {member for members in line.troops for member in members}
    for other, earlier in list(campaign.open_lines.items()):
        is_repeated = (earlier.statements or earlier.text) == (line.statements or line.text)
        is_replaced = bool(line.statements) and _is_replaced(earlier, units, line.chooses)
        if not _is_current(campaign, earlier) or (earlier.player == line.player and (is_repeated or is_replaced)):
            del campaign.open_lines[other]
    campaign.open_lines[key] = line


def drop_last_call_like(campaign: Campaign, line: OpenLine) -> None:
    """Drop the writer's latest draft that calls the same macro for the same army, whatever its other values."""
    call = line.chooses.partition(",")[0]
    alike = [key for key, each in of_player(campaign, line.player).items() if each.chooses.partition(",")[0] == call]
    for key in alike[-1:]:
        del campaign.open_lines[key]


def _is_about(line: OpenLine, units: set[int]) -> bool:
    return any(members and units.issuperset(members) for members in line.troops)


def _is_replaced(line: OpenLine, units: set[int], chooses: str) -> bool:
    if line.statements:
        return line.chooses == chooses != "" and (_is_about(line, units) or not any(line.troops))
    return not line.rounds or _is_about(line, units)


def note_order(campaign: Campaign, player: str, units: Collection[int], chooses: str, *, unseen_from: int) -> None:
    """Settle the lines that are about the sub units which the player has now given an order."""
    for key, line in of_player(campaign, player).items():
        if _is_replaced(line, set(units), chooses):
            del campaign.open_lines[key]
            continue
        shared = {member for members in line.troops for member in members}.intersection(units)
        if line.statements and chooses == "held order" and shared:
            campaign.open_lines[key] = replace(line, overtaken=tuple(sorted({*line.overtaken, *shared})))
        if line.statements and chooses == "tactic" and shared:
            later = tuple(sorted({*line.with_later_tactics, *shared}))
            campaign.open_lines[key] = replace(line, with_later_tactics=later)
        if key < unseen_from and _is_about(line, set(units)):
            _pass_over(campaign, key)


def note_ready(campaign: Campaign, player: str, battle: int, *, unseen_from: int) -> None:
    """Stop waiting for the lines that the player has had a receipt for. Between battles, `battle` is 0."""
    for key, line in of_player(campaign, player).items():
        if key < unseen_from and battle in (line.rounds or [0]):
            _pass_over(campaign, key)


def _pass_over(campaign: Campaign, key: int) -> None:
    """Stop waiting for a line. A draft can still be confirmed until the round."""
    line = campaign.open_lines.pop(key)
    if line.statements:
        campaign.open_lines[key] = replace(line, is_waited_for=False)


def drop(campaign: Campaign, player: str, battle: int = 0, units: set[int] | None = None) -> list[str]:
    """Drop a player's lines: all, or those for one battle, or for some sub units. Returns the drafts' statements."""
    dropped = []
    for key, line in of_player(campaign, player).items():
        is_here = not (battle and line.rounds) or battle in line.rounds
        if is_here and (units is None or any(units.intersection(members) for members in line.troops)):
            del campaign.open_lines[key]
            dropped += [line.statements] if line.statements else []
    return dropped


def drop_for_battle(game: Game) -> None:
    """Drop every line for this battle, and old refusals that are for none. Tell each player of their drafts."""
    for key, line in sorted(game.campaign.open_lines.items()):
        if game.number in line.rounds or not (line.rounds or line.statements):
            del game.campaign.open_lines[key]
            if line.statements and line.rounds[game.number] == game.battle.round:
                game.report(DraftDropped(line.statements, audience=Audience((line.player,))))


def drop_as_time_passes(game: Game) -> None:
    """Drop the lines that wait for no round, and the drafts that call a macro. Tell each player of their drafts."""
    for key, line in sorted(game.campaign.open_lines.items()):
        if not line.rounds or (re.search("^/", line.statements, re.M) and _is_current(game.campaign, line)):
            del game.campaign.open_lines[key]
            if line.statements:
                game.report(DraftDropped(line.statements, time_passed=True, audience=Audience((line.player,))))


def drop_drafts_that_match(game: Game, folded: re.Pattern[str]) -> None:
    """Drop the drafts that use a name which has gone, as it could be given to other troops. Tell each player."""
    for key, line in sorted(game.campaign.open_lines.items()):
        if folded.search(fold(line.statements)) and _is_current(game.campaign, line):
            del game.campaign.open_lines[key]
            game.report(DraftDropped(line.statements, names_what_is_gone=True, audience=Audience((line.player,))))

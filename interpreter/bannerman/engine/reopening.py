"""Locking the orders of an undone round whose dice the players have seen, until the game master writes `reopen`."""

from bannerman.engine import checkpoints, players
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import Battle, RoundsSeen, Scene
from bannerman.events.players import Reopened
from bannerman.refusal import Refusal, RoundLocked


def note_played(draft: Draft, battle: Battle[Scene], *, new_round: bool) -> None:
    """Note that the players have seen a round, and the dice up to here."""
    seen = draft.rounds_seen.get(battle.number) or RoundsSeen()
    if new_round:
        seen_up_to = seen.round if seen.played > battle.reopened_after else 0
        seen.round, seen.is_fought_again = max(battle.round, seen_up_to), battle.round <= seen_up_to
        seen.played += 1
    seen.key, seen.position = draft.stream.key, draft.stream.position
    draft.rounds_seen[battle.number] = seen


def is_locked(draft: Draft, battle: Battle[Scene]) -> bool:
    """Whether a battle's players have already seen the dice of the coming round."""
    seen = draft.rounds_seen.get(battle.number)
    return bool(seen and battle.round <= seen.round and seen.played > battle.reopened_after and not battle.agenda)


def is_reopened(draft: Draft, battle: Battle[Scene]) -> bool:
    """Whether the coming round was undone, and may be ordered afresh."""
    seen = draft.rounds_seen.get(battle.number)
    return bool(seen and seen.played == battle.reopened_after > 0)


def require_unlocked(draft: Draft, player: str) -> None:
    """Refuse a player who has seen the dice of a round that is still to be fought, or is paused, in their battle."""
    for number in sorted(draft.campaign.open_battles):
        if not (seen := draft.rounds_seen.get(number)):
            continue
        battle = draft.campaign.battles[number]
        is_paused_again = bool(battle.agenda) and seen.is_fought_again
        has_seen_the_dice = is_paused_again or is_locked(draft, battle)
        if has_seen_the_dice and players.side_of(draft.campaign, battle, player) is not None:
            problem = f"round {battle.round} of {battle.title} was undone"
            problem += ", and nothing can be changed now that its dice have been seen"
            hint = "the game master can write reopen, which brings fresh dice"
            raise RoundLocked(problem, "wait until it has been fought again" if is_paused_again else hint)


def undone_round_reserves_dice(draft: Draft) -> bool:
    """Whether plain `undo` has given a round's dice back to the stream, where anybody's roll would shift them."""
    seen = (draft.rounds_seen.get(number) for number in draft.campaign.open_battles)
    return any(each and each.key == draft.stream.key and each.position > draft.stream.position for each in seen)


def reopen(draft: Draft, game: Game) -> None:
    battle = game.battle
    if not is_locked(draft, battle):
        raise Refusal(
            f"round {battle.round} has not been undone, so its orders are open already", "undo round takes one back"
        )
    seen = draft.rounds_seen[battle.number]
    battle.reopened_after = seen.played
    battle.readiness, battle.left_to_the_captain = dict.fromkeys(battle.readiness, "ordered"), []
    checkpoints.forget_undone_rounds(draft, battle)
    if seen.key == draft.stream.key:
        draft.stream.position = max(draft.stream.position, seen.position)
    game.report(Reopened(battle.round, draft.stream.position))

"""Following the stream of dice through a list of events."""

from collections import Counter

from bannerman.dice.source import Throw
from bannerman.event import Event, found_in
from bannerman.events.field import BattleEnded, BattleOpened, RoundBegan, RoundUndone
from bannerman.events.players import Reopened
from bannerman.events.table import DiceUnseen, Undone


def stream_positions(event: Event) -> list[int]:
    """Where in the stream the event's dice came from, in order."""
    if isinstance(event, DiceUnseen):
        return list(range(event.first, event.first + event.count))
    return sorted(die.position for die in found_in(event, Throw) if die.position)


class RepeatedDice:
    """Tells the dice that an undone round throws again from those that are new."""

    def __init__(self) -> None:
        self.rounds: dict[int, int] = {}
        """The round that each battle is in."""
        self._undone: dict[tuple[int, int], list[int]] = {}
        self._before_reopening: dict[tuple[int, int], list[int]] = {}
        self._waiting: dict[int, Counter[int]] = {}

    def follow(self, event: Event) -> None:
        battle = event.in_battle
        if isinstance(event, RoundUndone):
            self._undone[battle, event.number] = event.positions
        elif isinstance(event, Undone):
            # It may be `reopen` that is taken back.
            self._undone = self._before_reopening | self._undone
        elif isinstance(event, BattleOpened | Reopened):
            self._before_reopening = self._undone if isinstance(event, Reopened) else {}
            self._undone = {key: positions for key, positions in self._undone.items() if key[0] != battle}
        elif isinstance(event, RoundBegan):
            self.rounds[battle] = event.number
        # Undo may lead back into the middle of a round that is being fought again.
        if isinstance(event, RoundBegan) or (isinstance(event, Undone) and battle in self._waiting):
            self._waiting[battle] = Counter(self._undone.get((battle, self.rounds.get(battle, 0)), ()))
        elif isinstance(event, RoundUndone):
            self._waiting.pop(battle, None)
        elif isinstance(event, BattleEnded) and battle in self._waiting:
            self._waiting[battle].clear()

    def take(self, battle: int, position: int) -> bool:
        """Whether the die at this position is one that is thrown again. Each counts once."""
        waiting = self._waiting.get(battle)
        if not waiting or not waiting[position]:
            return False
        waiting[position] -= 1
        return True

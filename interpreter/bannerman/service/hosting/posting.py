"""Turning what has been logged into posts. Each is drawn from the share of one reader, or of everyone."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from bannerman.engine import audiences, battles, players
from bannerman.engine.state import GUEST, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Event
from bannerman.events.field import STANDINGS, Asked, BattleEnded, BattleOpened, RoundBegan, RoundEnded, RoundUndone
from bannerman.events.players import OrderHeld, OrdersCancelled, PlayerReady
from bannerman.events.table import DiceUnseen, Revealed, StillOpen
from bannerman.service.hosting import turns
from bannerman.service.hosting.messages import attach, compose, said
from bannerman.service.hosting.records import Message, Post, Records
from bannerman.service.run import Run
from bannerman.text.characters import printable
from bannerman.text.english import listed

IN_A_RECEIPT = (OrderHeld, OrdersCancelled, PlayerReady)
_LONGEST_THREAD_NAME = 90


class Posting:
    def __init__(self, run: Run, records: Records) -> None:
        self._run, self._records = run, records

    @cached_property
    def _view(self) -> Interpreter:
        return self._run.interpreter()

    def post_the_log(self, *, told: int = 0, channel: int = 0) -> None:
        """`told` is an account that has had its own share already. With `channel`, what is public goes there."""
        queued = self._run.log.take_queued()
        if not queued:
            return
        logged = audiences.resolve((event for _, batch in queued for event in batch), self._view.whole)
        by_battle = defaultdict[int, list[Event]](list)
        for event in audiences.seen_by(GUEST, logged):
            # A post that says no more than this would show when somebody rolls in secret.
            if not isinstance(event, DiceUnseen):
                by_battle[0 if channel else event.in_battle].append(event)
        for number, events in by_battle.items():
            if number:
                self._post_battle(number, events, first_place=queued[0][0])
            else:
                self._post_in_words(events, channel=channel)
        if any(isinstance(event, Revealed) for event in logged):
            self._post_the_record()
        for account, events in self._private_shares(logged):
            if account != told:
                self._queue(compose(events), account=account, is_talk=all(each.speaker for each in events))

    def post_open_battles(self) -> None:
        """For a new channel."""
        self._run.log.keeps_undone_rounds = False
        for battle in battles.open_battles(self._view.game):
            standings = [each for each in self._run.log.battle(battle.number) if isinstance(each, STANDINGS)]
            self._open_thread(battle.number, battle.title)
            self._post_in_thread(battle.number, self._run.seen_by(GUEST, standings[-1:]))

    def _queue(self, messages: list[Message], *, account: int = 0, battle: int = 0, is_talk: bool = False) -> None:
        for message in messages:
            self._records.queue(Post(message, account, battle, is_talk=is_talk))

    def _open_thread(self, number: int, title: str) -> None:
        name = f"Battle {number}: {title}"
        self._records.queue(Post(said(name), battle=number, opens_thread=printable(name)[:_LONGEST_THREAD_NAME]))

    def _post_battle(self, number: int, events: list[Event], first_place: int) -> None:
        for opening in (each for each in events if isinstance(each, BattleOpened)):
            self._open_thread(number, " vs ".join(listed(side.armies) for side in opening.sides))
        marks = (each for each in events if isinstance(each, RoundBegan | RoundUndone | RoundEnded | BattleEnded))
        if isinstance(next(marks, None), RoundEnded | BattleEnded):
            # A round that was paused is posted whole when it ends.
            earlier = self._run.seen_by(GUEST, self._run.log.round_so_far(number, first_place))
            if not any(isinstance(each, RoundEnded | RoundUndone) for each in earlier):
                events = [*(each for each in earlier if not isinstance(each, Asked)), *events]
        self._post_in_thread(number, events)

    def _post_in_thread(self, number: int, events: list[Event]) -> None:
        if not any(isinstance(each, (*STANDINGS, Asked)) for each in events):
            self._post_in_words(events, battle=number)
            return
        shown = [*events, *self._still_open(number)]
        messages = compose(shown, brief=True)
        # What a standing order says must not crowd out the round. The report that is attached has it.
        if len(messages) > 1:
            messages = min(messages, compose([each for each in shown if not each.speaker], brief=True), key=len)
        attach(messages[-1], events, with_picture=any(isinstance(each, STANDINGS) for each in events))
        self._queue(messages, battle=number)

    def _post_in_words(self, events: list[Event], *, battle: int = 0, channel: int = 0) -> None:
        is_talk = all(each.speaker for each in events)
        messages = compose(events, most_parts=1) if is_talk else compose(events)
        if is_talk and messages[0].files:
            messages[0].text = said(f"{events[0].speaker} has said or rolled more than fits here: see the file.").text
        for message in messages:
            self._records.queue(Post(message, battle=battle, channel=channel, is_talk=is_talk))

    def _still_open(self, number: int) -> Iterator[Event]:
        game = self._view.game.at(number)
        if number in game.campaign.open_battles and players.in_battle(game) and not game.battle.question:
            sides, minutes = [side.names for side in game.battle.sides], self._view.whole.settings.deadline
            yield StillOpen(
                sides, game.battle.round, None, turns.called(players.not_ready(game)), minutes=minutes, in_battle=number
            )

    def _post_the_record(self) -> None:
        self._run.log.keeps_undone_rounds = True
        message = said("Anyone can check the sealed dice: save this file, and run bannerman verify record.json")
        message.files = ["record"]
        message.events = self._run.catalog.events_record.encode(self._run.seen_by(GUEST, self._run.log.everything()))
        self._queue([message])

    def _private_shares(self, logged: list[Event]) -> Iterator[tuple[int, list[Event]]]:
        """The game masters get what players whisper; they can look up the rest."""
        secrets = [each for each in logged if each.secret and not isinstance(each, IN_A_RECEIPT)]
        for player in self._view.whole.players.values() if secrets else ():
            if player.discord:
                yield int(player.discord), audiences.seen_by(Speaker("player", player.name), secrets)
        for account in self._records.game_masters:
            yield account, [each for each in secrets if each.speaker]

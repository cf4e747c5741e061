"""Turning the feed into posts. Each is drawn from the share of one reader, or of everyone."""

from collections import defaultdict
from collections.abc import Iterator

from bannerman.apps.discord.messages import attach, compose, said
from bannerman.apps.discord.records import PLATFORM, Message, Post, Records
from bannerman.event import Event
from bannerman.events.field import STANDINGS, Asked, BattleOpened
from bannerman.events.table import Revealed
from bannerman.service.run import Run
from bannerman.service.table import feed, seats, turns
from bannerman.text.characters import printable
from bannerman.text.english import listed

_LONGEST_THREAD_NAME = 90


class Posting:
    def __init__(self, run: Run, records: Records) -> None:
        self._run, self._records = run, records

    def post_the_news(self, *, told: int = 0, channel: int = 0) -> None:
        """Queue a post for each piece of news in the feed.

        The account `told` has had its own share already. With `channel`, what is public goes there.
        """
        if not (news := feed.take(self._run, PLATFORM)):
            return
        by_battle = defaultdict[int, list[Event]](list)
        for event in (public := news.public()):
            by_battle[0 if channel else event.in_battle].append(event)
        for number, events in by_battle.items():
            if number:
                self._post_battle(number, events, first_place=news.after + 1)
            else:
                self.post_in_words(events, channel=channel)
        if any(isinstance(event, Revealed) for event in public):
            self._post_the_record()
        for account, events in self._private_shares(news):
            if events and account != told:
                self._queue(compose(events), account=account, is_talk=all(each.speaker for each in events))

    def post_open_battles(self) -> None:
        """Give each open battle a thread in a new channel."""
        campaign = self._run.draft().campaign
        for number in sorted(campaign.open_battles):
            standings: list[Event] = [each for each in feed.of_battle(self._run, number) if isinstance(each, STANDINGS)]
            self._open_thread(number, campaign.battles[number].title)
            self._post_in_thread(number, standings[-1:])

    def _queue(self, messages: list[Message], *, account: int = 0, battle: int = 0, is_talk: bool = False) -> None:
        for message in messages:
            self._records.queue(Post(message, account, battle, is_talk=is_talk))

    def _open_thread(self, number: int, title: str) -> None:
        name = f"Battle {number}: {title}"
        self._records.queue(Post(said(name), battle=number, opens_thread=printable(name)[:_LONGEST_THREAD_NAME]))

    def _post_battle(self, number: int, events: list[Event], first_place: int) -> None:
        for opening in (each for each in events if isinstance(each, BattleOpened)):
            self._open_thread(number, " vs ".join(listed(side.armies) for side in opening.sides))
        self._post_in_thread(number, feed.with_start_of_round(self._run, events, first_place))

    def _post_in_thread(self, number: int, events: list[Event]) -> None:
        if not any(isinstance(each, (*STANDINGS, Asked)) for each in events):
            self.post_in_words(events, battle=number)
            return
        shown = [*events, *turns.still_open(self._run, number)]
        messages = compose(shown, brief=True)
        # What a standing order says must not crowd out the round. The report that is attached has it.
        if len(messages) > 1:
            messages = min(messages, compose([each for each in shown if not each.speaker], brief=True), key=len)
        attach(messages[-1], events, with_picture=any(isinstance(each, STANDINGS) for each in events))
        self._queue(messages, battle=number)

    def post_in_words(self, events: list[Event], *, battle: int = 0, channel: int = 0) -> None:
        is_talk = all(each.speaker for each in events)
        messages = compose(events, most_parts=1) if is_talk else compose(events)
        if is_talk and messages[0].files:
            messages[0].text = said(f"{events[0].speaker} has said or rolled more than fits here: see the file.").text
        for message in messages:
            self._records.queue(Post(message, battle=battle, channel=channel, is_talk=is_talk))

    def _post_the_record(self) -> None:
        message = said("Anyone can check the sealed dice: save this file, and run bannerman verify record.json")
        message.files = ["record"]
        message.events = self._run.catalog.events_record.encode(feed.record_for_verifying(self._run))
        self._queue([message])

    def _private_shares(self, news: feed.News) -> Iterator[tuple[int, list[Event]]]:
        """Yield each account's secrets. The game masters get what players whisper; they can look up the rest."""
        for player, account in seats.seated(self._run, PLATFORM).items() if news.secrets else ():
            yield int(account), news.secrets_of(player)
        yield from ((account, news.for_game_masters()) for account in self._records.game_masters)

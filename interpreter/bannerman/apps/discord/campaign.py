"""The bot's transactions, each of which saves the game together with the bot's own records."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeAlias, TypeVar

from bannerman.apps.discord.actions import Caller, Command
from bannerman.apps.discord.calling import Calling
from bannerman.apps.discord.messages import draw, said
from bannerman.apps.discord.posting import Posting
from bannerman.apps.discord.records import PLATFORM, Message, Records
from bannerman.completion.suggestions import Suggestion
from bannerman.refusal import Refusal
from bannerman.service.run import Run
from bannerman.service.table import seats
from bannerman.service.table.clock import Pending
from bannerman.service.table.host import Host
from bannerman.service.table.odds import OddsQuestion
from bannerman.service.table.visit import Reply

Result = TypeVar("Result")
Action: TypeAlias = Callable[[Command], Reply]

_MOST_MAIL_AT_ONCE = 5
_NOT_POSTED = "Nothing is posted until you choose the war's channel with /here."


class CampaignQueue:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._has_a_channel = False

    async def transact(self, action: Callable[[Run, Records], Result], *, keep: bool = True) -> Result:
        """Call `action`, and save the game together with what is to be posted about it."""

        def with_records(run: Run) -> Result:
            result = action(run, records := Records(run.transaction))
            records.save()
            return result

        return await self.host.on_thread(partial(self.host.transact, with_records, keep=keep))

    async def game_masters(self) -> list[int]:
        return await self.transact(lambda run, records: records.game_masters, keep=False)

    async def tick(self, seconds: float) -> None:
        """Play and queue what is due. No time is counted before /here, as the players cannot use the bot."""
        await self.host.on_thread(partial(self.host.tick, seconds if self._has_a_channel else 0, self._attend))

    def _attend(self, run: Run, waiting: list[Pending]) -> None:
        records = Records(run.transaction)
        self._has_a_channel = bool(records.setup.channel)
        if self._has_a_channel:
            Posting(run, records).post_the_news()
            Calling(run, records).attend_to(waiting)
            records.save()


def take_over(owner: int, run: Run, records: Records) -> bool:
    """Note the bot's owner, and return whether the war has a channel. A new owner clears the game masters."""
    if records.setup.owner != owner:
        records.setup.owner, records.setup.game_masters = owner, []
    return bool(records.setup.channel)


def answer(caller: Caller, action: Action, run: Run, records: Records) -> list[Message] | OddsQuestion:
    """Carry out a command, and return its answer. A command that has come before gets none."""

    def if_admitted(command: Command) -> Reply:
        command.require_admission()
        return action(command)

    if (command := Command(run, records, caller)).is_repeat(str(caller.id)):
        return []
    user = records.user(caller.account)
    user.last_direct_message = max(user.last_direct_message, caller.id * caller.is_a_message)
    Posting(run, records).post_the_news()
    reply = command.attempt(if_admitted)
    Posting(run, records).post_the_news(told=caller.account, channel=command.posts_in)
    if isinstance(reply, OddsQuestion):
        return reply
    mail = records.mail(caller.account)
    messages = [post.message for number in sorted(mail)[:_MOST_MAIL_AT_ONCE] if (post := mail.pop(number))]
    messages += draw(reply, user)
    return [*messages, said(_NOT_POSTED)] if command.is_game_master and not records.setup.channel else messages


def suggest(caller: Caller, text: str, as_game_master: bool, run: Run, records: Records) -> list[Suggestion]:
    with suppress(Refusal):
        (command := Command(run, records, caller)).require_admission()
        return command.complete(text, as_game_master=as_game_master)
    return []


def last_messages_read(run: Run, records: Records) -> dict[int, int]:
    """Return, for each player's account, the last of its direct messages that has been seen."""
    accounts, first = map(int, seats.seated(run, PLATFORM).values()), records.setup.first_message
    return {each: records.user(each).last_direct_message or first for each in accounts if first}

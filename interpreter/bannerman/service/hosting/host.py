"""The transactions of a hosted campaign. Each saves the game, and what is to be posted about it, together."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from bannerman.completion.suggestions import Suggestion
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.service.hosting import game_master, looking
from bannerman.service.hosting.messages import compose, explain
from bannerman.service.hosting.posting import Posting
from bannerman.service.hosting.records import Message, Post, Records, Setup, Thread
from bannerman.service.hosting.request import Caller, Reply, Request
from bannerman.service.hosting.timekeeper import Timekeeper
from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.storage.history import Entry

Result = TypeVar("Result")

_MOST_IDS_KEPT = 100
_MOST_MAIL_AT_ONCE = 5
_SECONDS_BETWEEN_SAVES_OF_THE_CLOCK = 60


class AddressedPost(Struct):
    post: Post
    channel: int
    """The war's."""
    thread: Thread | None
    """Its battle's."""


class Host:
    def __init__(self, session: Session) -> None:
        assert session.campaign
        self.roster_folder = Path(f"{session.campaign}.rosters")
        self._session = session
        session.front_end.is_shared = True
        self._seconds_up = self._transact(lambda run, records: records.setup.seconds_up)

    def _transact(self, action: Callable[[Run, Records], Result], *, keep: bool = True) -> Result:
        def with_records(run: Run) -> Result:
            records = Records(run.transaction)
            result = action(run, records)
            records.save()
            return result

        return self._session.transact(with_records, keep=keep)

    def take_over(self, owner: int) -> Setup:
        """Those whom another owner named are no game masters of this one's."""

        def note(run: Run, records: Records) -> Setup:
            if records.setup.owner != owner:
                records.setup.owner, records.setup.game_masters = owner, []
            return records.setup

        return self._transact(note)

    # Commands

    def answer(self, caller: Caller, action: Callable[[Request], Reply]) -> Reply:
        """There is no reply to a command that has been answered before."""

        def carry_out(run: Run, records: Records) -> Reply:
            _keep_musters_secret(run)
            request = Request(run, records, caller)
            account = request.account
            if caller.id in account.handled:
                return []
            account.handled = [*account.handled[1 - _MOST_IDS_KEPT :], caller.id]
            account.last_direct_message = max(account.last_direct_message, caller.id * caller.is_a_message)
            Posting(run, records).post_the_log()
            reply = _whole_or_not_at_all(request, action)
            Posting(run, records).post_the_log(told=caller.account, channel=request.posts_in)
            return [*_mail(records, caller.account), *reply] if reply and isinstance(reply, list) else reply

        return self._transact(carry_out)

    def refusal_for_others(self, caller: Caller) -> list[Message]:
        """Nothing for a game master. It is asked before a file is fetched."""

        def ask(run: Run, records: Records) -> list[Message]:
            try:
                game_master.require_game_master(Request(run, records, caller))
            except Refusal as refusal:
                return compose(explain(refusal))
            return []

        return self._transact(ask, keep=False)

    def suggest(self, caller: Caller, text: str, *, as_game_master: bool) -> list[Suggestion]:
        def ask(run: Run, records: Records) -> list[Suggestion]:
            _keep_musters_secret(run)
            with suppress(Refusal):
                (request := Request(run, records, caller)).require_admission()
                return looking.suggestions(request, text, as_game_master=as_game_master)
            return []

        return self._transact(ask, keep=False)

    def last_messages_read(self) -> dict[int, int]:
        """By account, for each player: their direct messages after this one have not been seen."""

        def read(run: Run, records: Records) -> dict[int, int]:
            accounts = (int(each.discord) for each in run.draft().players.values() if each.discord)
            first = records.setup.first_message
            return {each: records.account(each).last_direct_message or first for each in accounts if first}

        return self._transact(read, keep=False)

    # Time

    def tick(self, seconds: float) -> None:
        """Do all that is due, now that the bot has been connected for so much longer."""
        self._seconds_up += seconds

        def advance(run: Run, records: Records) -> bool:
            if self._seconds_up - records.setup.seconds_up >= _SECONDS_BETWEEN_SAVES_OF_THE_CLOCK:
                records.setup.seconds_up = self._seconds_up
            return bool(records.setup.channel) and Timekeeper(run, records, self._seconds_up).advance()

        while self._transact(advance):
            pass

    # The outbox

    def next_post(self, *, public_too: bool) -> AddressedPost | None:
        def read(run: Run, records: Records) -> AddressedPost | None:
            post = records.outbox.most_pressing(public_too=public_too)
            return AddressedPost(post, records.setup.channel, records.threads.get(post.battle)) if post else None

        return self._transact(read, keep=False)

    def note_attempt(self, post: Post) -> None:
        def note(run: Run, records: Records) -> None:
            if waiting := records.outbox.stored(post):
                waiting.tried_after = waiting.tried_after or records.setup.last_message

        self._transact(note)

    def note_arrival(self, post: Post, message: int) -> None:
        def note(run: Run, records: Records) -> None:
            records.outbox.remove(post)
            records.setup.last_message = max(records.setup.last_message, message)
            if post.opens_thread:
                records.threads[post.battle] = Thread(message, post.opens_thread)

        self._transact(note)

    def note_refusal(self, post: Post) -> None:
        """It is kept for its reader, or for the owner if it was public. /orders repeats one that has buttons."""

        def note(run: Run, records: Records) -> None:
            records.outbox.remove(post)
            if not post.message.buttons:
                records.mail(post.account or records.setup.owner)[post.number] = post
            if post.if_refused:
                records.queue(Post(post.if_refused, battle=post.battle))

        self._transact(note)


def _keep_musters_secret(run: Run) -> None:
    """Armies are raised before they are given to players, and the whole server would otherwise see them meanwhile."""
    if not run.draft().settings.has_players:
        view = run.interpreter()
        view.whole.settings.has_players = True
        run.record(view, Entry("# The bot keeps secrets as if a player had been declared."))


def _whole_or_not_at_all(request: Request, action: Callable[[Request], Reply]) -> Reply:
    fork = request.run = request.run.fork()
    try:
        request.require_admission()
        reply = action(request)
    except (ScriptError, Refusal) as error:
        if not (isinstance(error, ScriptError) and error.stands):
            return compose(explain(error))
        reply = compose([*fork.seen_by(request.speaker, error.events), *explain(error)])
    fork.keep()
    return reply


def _mail(records: Records, account: int) -> list[Message]:
    mail = records.mail(account)
    return [post.message for number in sorted(mail)[:_MOST_MAIL_AT_ONCE] if (post := mail.pop(number))]

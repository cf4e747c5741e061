"""One command from one account: who they are, and which battle they mean."""

from typing import TypeAlias

from msgspec import Struct

from bannerman import limits
from bannerman.engine import players, rights
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait, Who
from bannerman.event import Event
from bannerman.language import statements as st
from bannerman.language.source import Source
from bannerman.refusal import Forbidden
from bannerman.service.hosting import turns
from bannerman.service.hosting.odds import OddsQuestion
from bannerman.service.hosting.records import Account, Message, Records
from bannerman.service.run import Run

Reply: TypeAlias = list[Message] | OddsQuestion
"""It is for the caller alone. Whatever is public goes by way of the outbox."""


class Caller(Struct, frozen=True):
    id: int
    """Of the command or the direct message."""
    account: int
    name: str
    server: int = 0
    """0 in a direct message."""
    channel: int = 0
    is_a_message: bool = False


class Request:
    def __init__(self, run: Run, records: Records, caller: Caller) -> None:
        self.run, self.records, self.caller = run, records, caller
        self.is_game_master = caller.account in records.game_masters
        player = players.with_account(run.draft(), caller.account)
        otherwise = GAME_MASTER if self.is_game_master else Speaker("guest", caller.name)
        self.speaker = Speaker("player", player.name) if player else otherwise
        """A game master who also plays speaks as that player, but in /gm."""
        self.thread = next((number for number, each in records.threads.items() if each.id == caller.channel), None)
        """The battle in whose thread it was given."""
        self.posts_in = 0
        """The channel for what it makes public, if that is not the usual one."""
        if not self.is_game_master:
            run.limit(work_of_others=limits.BOT_WORK, characters=limits.BOT_OUTPUT_CHARACTERS)

    @property
    def account(self) -> Account:
        return self.records.account(self.caller.account)

    def require_admission(self) -> None:
        """Anybody can write to a bot, or add it to a server of their own."""
        server = self.records.setup.server
        if not (server or self.is_game_master):
            raise Forbidden("the war has no channel yet", "the game master chooses one with /here")
        is_at_home = self.caller.server == server or (not self.caller.server and self.speaker.role == "player")
        if not (is_at_home or self.is_game_master):
            raise Forbidden("this bot serves one server, and its players", "the game master makes you one with /player")

    def require(self, who: Who, what: str) -> None:
        try:
            rights.require(GAME_MASTER if self.is_game_master else self.speaker, who, self.run.draft().settings, what)
        except Forbidden as forbidden:
            forbidden.hint = "/help lists what you can do"
            raise

    def focus(self, speaker: Speaker, battle: int | None = None) -> None:
        turns.focus_on(self.run, speaker, self.thread if battle is None else battle)

    def focus_on_own(self, battle: int | None = None) -> None:
        """A thread says which battle a player's orders are for only if they are in it."""
        is_in_it = self.thread in players.battles_of(self.run.draft().campaign, self.speaker.name)
        thread = self.thread if is_in_it or self.speaker.role != "player" else None
        turns.focus_on(self.run, self.speaker, thread if battle is None else battle)

    def parse(self, source: Source) -> st.Block:
        return self.run.catalog.parser.parse(source)

    def play(self, speaker: Speaker, statements: st.Block) -> list[Event]:
        return self.run.seen_by(speaker, self.run.play_as(speaker, statements))

    def as_odds(self, speaker: Speaker, statements: st.Block) -> OddsQuestion | None:
        if len(statements) != 1 or Trait.SLOW not in self.run.catalog.verbs[statements[0].verb].traits:
            return None
        snapshot = self.run.draft().snapshot().own_rows()
        return OddsQuestion(snapshot, statements[0].span.text, speaker, self.run.options.preferences.focuses)

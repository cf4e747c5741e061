"""One account at the table, for one transaction: who they are, and which battle they mean."""

from collections.abc import Callable
from typing import Self, TypeAlias

from bannerman import limits
from bannerman.completion.suggestions import Suggestion, complete
from bannerman.engine import players, rights, seats
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Trait, Who
from bannerman.event import Event
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.run import Run
from bannerman.service.table import turns
from bannerman.service.table.odds import OddsQuestion
from bannerman.service.table.replies import Hints, Part, explain, notice, refusal_in
from bannerman.service.table.seats import Account
from bannerman.storage.history import Entry
from bannerman.storage.records import Record, Table

Reader: TypeAlias = Speaker
"""A visitor's identity, which an app can keep between transactions and hand to the feed."""
Reply: TypeAlias = list[Part] | OddsQuestion
"""An answer for the visitor alone. What others may know reaches them through the feed."""

_ACTION_IDS = Record(list[str])
_MOST_IDS_KEPT = 100


class Visit:
    """An account's access to the campaign during one transaction.

    The app vouches for the account, and says whether it is a game master's. An account with no seat is a guest.
    """

    hints = Hints()

    def __init__(self, run: Run, account: Account, *, is_game_master: bool = False, battle: int | None = None) -> None:
        self.run, self.account, self.is_game_master, self.battle = run, account, is_game_master, battle
        draft = run.draft()
        player = seats.player_with(draft, account.platform, account.id)
        otherwise = GAME_MASTER if is_game_master else Speaker("guest", account.name)
        self.speaker = Speaker("player", player.name) if player else otherwise
        """Who the visitor speaks as. A game master who also plays is that player, except in a script."""
        if not is_game_master:
            run.limit(work_of_others=limits.BOT_WORK, characters=limits.BOT_OUTPUT_CHARACTERS)
        if not draft.settings.has_players:
            # Armies are raised before they are given to players, and every guest would see them meanwhile.
            view = run.interpreter()
            view.whole.settings.has_players = True
            run.record(view, Entry("# Secrets are kept as if a player had been declared."))

    def is_repeat(self, action_id: str) -> bool:
        """Note an action's id, and return whether this account has sent it before."""
        handled = Table(self.run.transaction, "table/actions", str, _ACTION_IDS)
        earlier = handled.get(key := f"{self.account.platform}:{self.account.id}") or []
        if action_id not in earlier:
            handled[key] = [*earlier[1 - _MOST_IDS_KEPT :], action_id]
            self.run.transaction.write(handled.changes())
        return action_id in earlier

    def attempt(self, action: Callable[[Self], Reply]) -> Reply:
        """Do an action whole or not at all, and return an error as its reply. Dice that were thrown stand."""
        outer, self.run = self.run, self.run.fork()
        try:
            reply = action(self)
            self.run.keep()
        except (ScriptError, Refusal) as error:
            if self.speaker.role == "guest" and not self.is_game_master and isinstance(refusal_in(error), Forbidden):
                error.message, error.hint = self.hints.guests or error.message, self.hints.forbidden
            reply = notice(*explain(error, self.hints))
            reply[0].places = [error.excerpt()] if isinstance(error, ScriptError) else []
            if isinstance(error, ScriptError) and error.stands:
                reply[0].events[:0] = self.run.seen_by(self.speaker, error.events)
                self.run.keep()
        self.run = outer
        return reply

    def require(self, who: Who, what: str) -> None:
        """Refuse a visitor who lacks a right. `what` follows "cannot" in the refusal."""
        try:
            rights.require(GAME_MASTER if self.is_game_master else self.speaker, who, self.run.draft().settings, what)
        except Forbidden as forbidden:
            forbidden.hint = self.hints.forbidden
            raise

    def require_game_master(self) -> None:
        self.require(Who.GAME_MASTER, "do this")

    def focus(self, speaker: Speaker, battle: int | None = None) -> None:
        """Choose the battle that the speaker's statements mean. By default it is the one that the visitor looks at."""
        turns.focus_on(self.run, speaker, self.battle if battle is None else battle)

    def focus_on_own(self, battle: int | None = None) -> None:
        """Choose the battle for a player's orders. The one that they are looking at counts only if they are in it."""
        is_in_it = self.battle in players.battles_of(self.run.draft().campaign, self.speaker.name)
        looked_at = self.battle if is_in_it or self.speaker.role != "player" else None
        turns.focus_on(self.run, self.speaker, looked_at if battle is None else battle)

    def parse(self, source: Source) -> st.Block:
        return self.run.catalog.parser.parse(source)

    def play(self, speaker: Speaker, statements: st.Block) -> list[Event]:
        """Run statements, and return the events that the speaker may see."""
        return self.run.seen_by(speaker, self.run.play_as(speaker, statements))

    def as_odds(self, speaker: Speaker, statements: st.Block) -> OddsQuestion | None:
        """Return a lone slow statement, such as `odds`, as a question for another process, or else None."""
        if len(statements) != 1 or Trait.SLOW not in self.run.catalog.verbs[statements[0].verb].traits:
            return None
        snapshot, focuses = self.run.draft().snapshot().own_rows(), self.run.options.preferences.focuses
        return OddsQuestion(snapshot, statements[0].span.text, speaker, focuses, self.hints)

    def run_one(self, text: str) -> Reply:
        """Run one statement, such as `status` or a roll, with the visitor's rights."""
        self.focus(self.speaker)
        statements = self.parse(Source(text.strip(), "<command>"))
        if len(statements) > 1:
            raise ScriptError("this holds a second statement", statements[1].span, "send that as an order")
        return self.as_odds(self.speaker, statements) or [Part(self.play(self.speaker, statements))]

    def complete(self, text: str, *, as_game_master: bool = False) -> list[Suggestion]:
        speaker = GAME_MASTER if as_game_master and self.is_game_master else self.speaker
        self.focus(speaker)
        with (view := self.run.interpreter()).speaking(speaker):
            return complete(view, text)

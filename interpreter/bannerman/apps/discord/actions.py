"""What a command or a direct message does, where that is particular to Discord."""

import re

from msgspec import Struct

from bannerman import limits
from bannerman.apps.discord.mentions import Mentions
from bannerman.apps.discord.posting import Posting
from bannerman.apps.discord.records import PLATFORM, Records
from bannerman.event import Listing, Notice
from bannerman.language.source import Source
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.run import Run
from bannerman.service.table import feed, game_master, ordering, seats
from bannerman.service.table.replies import Hints, Part, notice
from bannerman.service.table.seats import Account
from bannerman.service.table.visit import Reply, Visit

TOO_MANY = f"the limit is {limits.BOT_COMMANDS_A_MINUTE} commands a minute. Wait a little, and send it again."
_COMMAND_TYPED_AS_TEXT = re.compile(r"\A\s*/order\s+(?:text:\s*)?", re.I)
_HOW_TO_PLAY = [
    ["/order", 'Give orders in your own words, like "Vanguard flanks their left". A direct message does the same'],
    ["/ready", "Say that your orders are complete. The round is played when everyone has"],
    ["/orders", "See your orders again, and any question that waits for you"],
    ["/status, /odds, /advise", "See how things stand, as far as you know"],
    ["/log 2.7", "See the seventh roll of round 2 again, with its dice and modifiers"],
    ["/roll", "Roll in public"],
]
_HOW_TO_RUN_IT = [
    ["/here", "Post the war in this channel"],
    ["/gm", "Run statements, a script or a roster. With no text it opens a form"],
    ["/player", "Give an account its army"],
    ["/gamemaster", "Name another game master"],
]


class Caller(Struct, frozen=True):
    id: int
    """The id of the command or of the direct message."""
    account: int
    name: str
    server: int = 0
    """The id of the server, or 0 in a direct message."""
    channel: int = 0
    is_a_message: bool = False
    mentioned: dict[int, str] = {}
    """For a game master: the name that Discord shows for each account that they mention."""


class Command(Visit):
    """A visit from Discord. It means the battle in whose thread it was given."""

    hints = Hints(
        unclear_battle="type it in the thread of the battle that you mean",
        stale_offer="/orders shows what waits for you now",
        forbidden="/help lists what you can do",
        listing_orders="In a battle's thread, /gm orders lists its orders.",
        files="attach the file to /gm",
    )

    def __init__(self, run: Run, records: Records, caller: Caller) -> None:
        account = Account(PLATFORM, str(caller.account), caller.name)
        battle = next((number for number, each in records.threads.items() if each.id == caller.channel), None)
        super().__init__(run, account, is_game_master=caller.account in records.game_masters, battle=battle)
        self.records, self.caller = records, caller
        self.posts_in = 0
        """The channel for what it makes public, if that is not the usual one."""

    def read(self, text: str) -> str:
        """Return what was typed, with names in place of Discord's codes."""
        if "<" not in text:
            return text
        return Mentions(self.run, self.records.game_masters, self.caller.mentioned).rewrite(text)

    def run_one(self, text: str) -> Reply:
        return super().run_one(self.read(text))

    def require_admission(self) -> None:
        """Refuse a stranger. Anybody can write to a bot, or add it to a server of their own."""
        server = self.records.setup.server
        if not (server or self.is_game_master):
            raise Forbidden("the war has no channel yet", "the game master chooses one with /here")
        is_at_home = self.caller.server == server or (not self.caller.server and self.speaker.role == "player")
        if not (is_at_home or self.is_game_master):
            raise Forbidden("this bot serves one server, and its players", "the game master makes you one with /player")


def order(command: Command, text: str, *, author: int | None = None) -> Reply:
    if author not in (None, command.caller.account):
        raise Forbidden("only a message of your own can be read as your orders")
    return ordering.order(command, command.read(_COMMAND_TYPED_AS_TEXT.sub("", text)))


def run_script(command: Command, text: str) -> Reply:
    command.require_game_master()
    return game_master.run_script(command, Source(command.read(text), "<your text>"))


def run_file(command: Command, name: str, data: bytes, first: str) -> Reply:
    command.require_game_master()
    return game_master.run_file(command, name, data, first=command.read(first))


def late_order(command: Command, text: str) -> Reply:
    """Take a message that came while the bot was down, unless it was meant for an earlier turn."""
    for number, turn in ordering.own_turns(command).items():
        call = command.records.calls.get(number)
        if call is None or call.name != turn or command.caller.id < call.after_message:
            problem = f'"{text[:100]}" came while the bot was down, and the battle has moved on since'
            raise Refusal(problem, "send it again if you still mean it")
    return order(command, text)


def press(command: Command, number: int) -> Reply:
    return ordering.accept(command, command.records.user(command.caller.account).buttons.get(number))


def refuse(command: Command, problem: str, hint: str = "") -> Reply:
    raise Refusal(problem, hint)


def roll(command: Command, formula: str) -> Reply:
    """Roll, and have the result posted in the channel where it was asked for."""
    has_its_command = re.match(r"\s*(?:/\w*r(?:oll)?|!r+)\s", formula)
    reply = command.run_one(formula if has_its_command else f"/r {formula}")
    if command.caller.server != command.records.setup.server or not command.caller.server:
        return reply
    command.posts_in = command.caller.channel
    is_public = isinstance(reply, list) and not any(each.secret for each in reply[0].events)
    return notice("Rolled in public.") if is_public else reply


def show_help(command: Command, topic: str) -> Reply:
    if topic:
        return command.run_one("help" if topic == "statements" else f"help {topic}")
    rows = _HOW_TO_PLAY + _HOW_TO_RUN_IT * command.is_game_master
    return [Part([Listing("How to play", rows, "/help statements lists all that you can write.")])]


def add_player(command: Command, account: int, shown_name: str, formations: str) -> Reply:
    command.require_game_master()
    name = seats.name_for(command.run, Account(PLATFORM, str(account), shown_name), formations)
    script = f'player "{name}" discord {account}; player "{name}" plays {formations}'
    return game_master.run_script(command, Source(script, "<command>"))


def post_here(command: Command) -> Reply:
    """Make the caller's channel the one where the war is posted."""
    command.require_game_master()
    setup, caller = command.records.setup, command.caller
    if setup.channel == caller.channel:
        return notice("The war is posted in this channel already.")
    setup.server, setup.channel = caller.server, caller.channel
    setup.first_message, setup.last_message = setup.first_message or caller.id, caller.id
    command.records.threads.clear()
    feed.follow(command.run, PLATFORM)
    posting = Posting(command.run, command.records)
    posting.post_in_words([Notice("The war is posted here, and each battle has a thread. /help says how to play.")])
    posting.post_open_battles()
    return notice("The war is now posted in this channel. Next: /gm for your armies, and /player for each player.")


def name_game_master(command: Command, account: int, shown_name: str, *, remove: bool) -> Reply:
    setup = command.records.setup
    if command.caller.account != setup.owner:
        raise Forbidden("only the owner of the bot can name its game masters")
    if account == setup.owner:
        raise Refusal("the owner of the bot is always a game master")
    setup.game_masters = [each for each in setup.game_masters if each != account] + [account] * (not remove)
    return notice(f"{shown_name} is {'no game master' if remove else 'a game master, and can see every secret'}.")

"""What the bot keeps in the campaign file. It is saved with the game, but undo leaves it alone."""

import secrets
from typing import Any, Literal

from msgspec import Struct

from bannerman.service.table.replies import Offer
from bannerman.storage.records import Record, Table
from bannerman.storage.rows import Overlay

PLATFORM = "discord"
_MOST_BUTTONS_KEPT = 60


class Setup(Struct, omit_defaults=True):
    owner: int = 0
    game_masters: list[int] = []
    """The accounts that the owner has named."""
    server: int = 0
    channel: int = 0
    first_message: int = 0
    """The id of the command that chose the channel. Discord's ids grow with time."""
    last_message: int = 0
    """The id of the last post that is known to have arrived."""
    posts: int = 0


class User(Struct, omit_defaults=True):
    last_direct_message: int = 0
    buttons: dict[int, Offer] = {}

    def offer(self, button: Offer) -> tuple[int, str]:
        """Keep what a button does, and return its id and its label."""
        number = next((key for key, each in self.buttons.items() if each == button), max(self.buttons, default=0) + 1)
        self.buttons[number] = button
        if len(self.buttons) > _MOST_BUTTONS_KEPT:
            del self.buttons[min(self.buttons)]
        return number, button.label


class Call(Struct, omit_defaults=True):
    """A record of who has been asked for orders in a turn, and who has been reminded."""

    name: str
    deadline: int
    after_message: int = 0
    """The id of a message that is older than it."""
    asked: list[tuple[str, int]] = []
    reminded: list[tuple[str, int]] = []
    """Each as a player's name, or "" for the game master, and an account."""
    handed_over: bool = False
    """Whether the game masters have been told that it is left to them."""


class Message(Struct, omit_defaults=True):
    text: str
    """The text, in Discord's markup."""
    buttons: list[tuple[int, str]] = []
    mentions: list[int] = []
    """The only accounts that it pings."""
    files: list[Literal["picture", "report", "record"]] = []
    events: bytes = b""
    """The encoded events that the files are made from."""


class Post(Struct, omit_defaults=True):
    """A message that waits to be sent: to an account if it has one, and otherwise in public."""

    message: Message
    account: int = 0
    battle: int = 0
    channel: int = 0
    """Where it was asked for, if that is not its battle's thread or the war's channel."""
    is_talk: bool = False
    """Whether it is speech or a roll. These are sent last, so that no flood of them can hold up a round."""
    opens_thread: str = ""
    """The name of the thread that starts from it."""
    if_refused: Message | None = None
    """What is said in public if the account takes no direct messages."""
    number: int = 0
    nonce: str = ""
    tried_after: int = 0
    """If it may have been sent already: the id of a message that is older than it would be."""


class Thread(Struct):
    id: int
    """The id of the thread, and of the message that it starts from."""
    name: str


class Places(Struct):
    """The range of places that are taken in a queue."""

    start: int = 0
    end: int = 0


SETUP, USER, CALL, POST, THREAD = Record(Setup), Record(User), Record(Call), Record(Post), Record(Thread)
PLACES = Record(Places)


class Outbox:
    """The posts that wait to be sent. Each sort has a queue, so that the next is found without reading the rest."""

    def __init__(self, rows: Overlay) -> None:
        self._places = Table(rows, "bot/queues", str, PLACES)
        self._posts = Table(rows, "bot/outbox", str, POST)
        self.tables: list[Table[Any, Any]] = [self._places, self._posts]

    def add(self, post: Post) -> None:
        queue = _queue_of(post)
        places = self._places[queue] = self._places.get(queue) or Places()
        self._posts[f"{queue} {places.end}"] = post
        places.end += 1

    def next_to_send(self, *, public_too: bool) -> Post | None:
        firsts = [self._posts.get(f"{queue} {places.start}") for queue, places in self._places.items()]
        sendable = [post for post in firsts if post and (post.account or public_too)]
        return min(sendable, key=lambda post: (post.is_talk, post.number), default=None)

    def remove(self, post: Post) -> None:
        """Remove a post that `next_to_send` gave, unless it has left since."""
        places = self._places[_queue_of(post)]
        first = self._posts.get(key := f"{_queue_of(post)} {places.start}")
        if first and first.number == post.number:
            del self._posts[key]
            places.start += 1


def _queue_of(post: Post) -> str:
    return f"{'direct' if post.account else 'public'} {'talk' if post.is_talk else 'news'}"


class Records:
    """The bot's tables in one transaction."""

    def __init__(self, rows: Overlay) -> None:
        self._rows = rows
        self._setups = Table(rows, "bot/setup", int, SETUP)
        self.setup = self._setups[0] = self._setups.get(0) or Setup()
        self._users = Table(rows, "bot/accounts", int, USER)
        self.calls = Table(rows, "bot/calls", int, CALL)
        """The calls for orders, by battle, with 0 for a contest outside any."""
        self.outbox = Outbox(rows)
        self.threads = Table(rows, "bot/threads", int, THREAD)
        self._mail: dict[int, Table[int, Post]] = {}

    @property
    def game_masters(self) -> list[int]:
        return [self.setup.owner, *self.setup.game_masters]

    def user(self, account: int) -> User:
        user = self._users[account] = self._users.get(account) or User()
        return user

    def mail(self, account: int) -> Table[int, Post]:
        """Return the direct messages that an account has refused. They are sent with its next answer."""
        return self._mail.setdefault(account, Table(self._rows, f"bot/mail/{account}", int, POST))

    def queue(self, post: Post) -> None:
        self.setup.posts += 1
        post.number, post.nonce = self.setup.posts, secrets.token_hex(12)
        self.outbox.add(post)

    def save(self) -> None:
        tables: list[Table[Any, Any]] = [self._setups, self._users, self.calls, self.threads, *self.outbox.tables]
        for table in (*tables, *self._mail.values()):
            self._rows.write(table.changes())

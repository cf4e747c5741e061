"""In two campaigns that differ only in secrets, another player is sent the same bytes at the same times."""

import json
import random

import pytest

from web_table import Server

PLAYERS = "player Alice plays North; player Bob plays South; player Zed plays East; deploy North vs South"
WARS = {
    "dragons": f"army North: 3000 men, 1 mage; army South 4000; army East 1000; {PLAYERS}",
    "warsystems": f"rules warsystems; army North 300; army South 400; army East 100; {PLAYERS}",
}
SECRETS = [
    ("Bob", "flank North.1 with South.4"),
    ("Bob", "reserve South.4"),
    ("Bob", "retreat South.2"),
    ("Bob", "when @South.1.men < 5: retreat South.1"),
    ("Bob", "we surrender"),
    ("Bob", "flank Nowhere"),
    ("Bob", "/gmr 3d6"),
    ("Bob", "/w Zed strike at dawn"),
    ("Bob", "let plan = 7"),
    ("Bob", "macro ruse { /gmr 1d4 }"),
    ("GM", "/gmr 1d100"),
    ("GM", "let treasure = 12"),
    ("GM", "macro plot { print 1 }"),
    ("GM", "set East.1.men = 60"),
]
OWN_SECRETS = {"dragons": [("Bob", "orders South: flee never")], "warsystems": [("Bob", "tactic South.3 ambush")]}


class Watched:
    """A war, and all that Alice and a spectator are sent of it."""

    def __init__(self, server):
        self.clients = {name: server.client(name) for name in ("GM", "Alice", "Bob", "Zed", "Spectators")}
        self.watchers = [self.clients["Alice"], self.clients["Spectators"]]
        self.draws = 0

    def say(self, who, text):
        return self.clients[who].say(text)

    def updates(self):
        """Return the bytes of what a waiting poll would be woken with, which is null if it would sleep on."""
        # A renewal is answered only after the news has gone out, and a new look only after the page is drawn.
        self.clients["Zed"].token = self.clients["GM"].ask("renew", text=self.clients["Zed"].token)["token"]
        self.draws += 1
        received = []
        for client in self.watchers:
            client.look = {"panel": "armies", "step": 100 + self.draws}
            received.append(client.request("poll", {"tab": client.tab, "seen": client.seen, "waits": False})[1])
            client.seen += json.loads(received[-1]) is not None
        return received

    def answers(self):
        requests = [
            ("poll", {"tab": "another", "seen": 0}),
            ("older", {"tab": "another", "number": 0}),
            ("older", {"tab": "another", "number": 1}),
            ("rolls", {"number": 1, "look": {"battle": 1}}),
            *(("menu", {"text": name}) for name in ("North.1", "South.3", "South.4", "East.1")),
            *(("complete", {"text": text}) for text in ("/", "print @", "flank ", "retreat ")),
            ("say", {"id": f"orders {self.draws}", "text": "orders", "turns": {}}),
        ]
        return [client.request(route, body) for client in self.watchers for route, body in requests]


@pytest.mark.parametrize("book", WARS)
def test_secrets_change_no_byte_and_wake_nobody(book, tmp_path):
    secrets = SECRETS + OWN_SECRETS[book]
    random.Random(book).shuffle(secrets)
    with Server(tmp_path / "one", WARS[book]) as one, Server(tmp_path / "other", WARS[book]) as other:
        quiet, busy = Watched(one), Watched(other)

        def in_both(who, text):
            assert quiet.say(who, text) == busy.say(who, text)
            updates = quiet.updates()
            assert updates == busy.updates()
            return updates

        assert quiet.updates() == busy.updates()
        for who, text in secrets:
            assert not busy.say(who, text).get("failed") or text == "flank Nowhere"
            if text.startswith("/gmr"):
                # Both wars follow one seed, so the other must use up as many dice.
                quiet.say("Zed", f"{text}0")
            assert busy.updates() == quiet.updates() == [b"null", b"null"], text
            assert b"null" not in in_both("Alice", "/r 1d20")
        assert busy.answers() == quiet.answers()
        busy.say("Bob", "cancel")
        in_both("Alice", "ready")
        for war in (quiet, busy):
            war.say("Bob", "ready")
        updates = quiet.updates()
        assert updates == busy.updates() and b"Round 1: North vs South" in updates[0]
        assert busy.answers() == quiet.answers()
        gm = busy.clients["GM"]
        gm.poll()
        assert "strike at dawn" in str(gm.ask("older", tab=gm.tab, number=0))

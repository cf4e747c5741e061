"""A campaign that the bot of 0.3.0 hosted, and was stopped in.

Its owner is 2, and 20 is another game master. Alice (11) has given an order against Bob (12) in battle 1, and battle 2
is paused for Cleo (13). Of a deadline of 60 minutes, 40 have passed. Bob refused a whisper. One post is unsent, and one
line is logged but not posted. The last steps were: Dev gets long aliases, Dev's account 14 becomes 44 (stored as a
patch), Eve gets account 15, and undo.
"""

import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from bannerman import Session
from bannerman.apps.discord import actions
from bannerman.apps.discord.actions import Caller
from bannerman.apps.discord.campaign import CampaignQueue, answer
from bannerman.service.table import feed, seats
from bannerman.service.table.host import Host
from discord_stand_in import CHANNEL, SERVER, StandIn, direct_channel
from helpers import ROOT, call, of_type
from web_table import Server

SAVED = ROOT / "tests" / "campaigns" / "format-2-hosted.campaign"
ACCOUNTS = {"Alice": "11", "Bob": "12", "Cleo": "13", "Dev": "44"}


@pytest.fixture
def war(tmp_path):
    return shutil.copy(SAVED, tmp_path / "war")


def accounts(session):
    return session.transact(partial(seats.seated, platform="discord"), keep=False)


def rounds(session, battle):
    return len(of_type(session.log(battle), "RoundEnded"))


async def test_the_bot_goes_on_where_it_stopped(war):
    async with StandIn() as discord:
        await discord.launch(war)
        assert "war.format-2" in await discord.printed("Connected")
        await discord.until(lambda: discord.messages[CHANNEL] and discord.messages[1016])
        assert "yield by dawn" in await discord.ask(12, "status")
        assert "Done" in await discord.ask(20, "gm", text="let x = 1")
        assert "Held: **retreat North.3**" in await discord.ask(11, "orders")
        (in_thread,), (in_channel,) = discord.messages[1016], discord.messages[CHANNEL]
        assert "An unsent post" in in_thread["content"] and "Logged and not yet posted" in in_channel["content"]
        assert not any(discord.messages[direct_channel(int(each))] for each in ACCOUNTS.values() if each != "44")


async def test_its_buttons_work_and_a_command_is_not_obeyed_twice(war):
    with Session(campaign=war) as session, closing(Host(session)) as host:
        campaign = CampaignQueue(host)

        async def press(command, account, button):
            caller = Caller(command, account, "", SERVER, CHANNEL)
            return await campaign.transact(partial(answer, caller, partial(actions.press, number=button)))

        assert await press(1027, 11, 2) == []
        for command, (account, button) in enumerate([(11, 1), (12, 1), (13, 2)], 2000):
            await press(command, account, button)
        await campaign.tick(0)
        assert (rounds(session, 1), rounds(session, 2)) == (1, 1)


def test_its_clock_has_twenty_minutes_left(war):
    with Session(campaign=war) as session:
        left = []
        Host(session).tick(0, lambda run, waiting: left.extend(each.seconds_left for each in waiting))
        assert left == [1200, 1200]


def test_undo_and_redo_move_accounts_across_the_migration(war):
    with Session(campaign=war) as session:
        assert accounts(session) == ACCOUNTS
        session.run("redo")
        assert accounts(session) == ACCOUNTS | {"Eve": "15"}
        session.run("player Dev discord 55; undo; undo; undo")
        assert accounts(session) == ACCOUNTS | {"Dev": "14"}
        session.run("redo; redo; redo")
        assert accounts(session) == ACCOUNTS | {"Dev": "55", "Eve": "15"}
        while session.transact(lambda run: run.history.head.to_undo):
            session.run("undo")
        assert session.transact(lambda run: dict(run.draft().seats.items())) == {}


def test_a_new_consumer_can_read_its_whole_log(war):
    with Session(campaign=war) as session:
        assert session.transact(lambda run: feed.News(run, 0).seen_by(run.speaker(None))) == session.log()


def test_looking_leaves_it_alone_and_the_first_write_keeps_a_copy(war, tmp_path):
    assert "Waiting for" in call("run", "--campaign", war, "-", input="status").stdout
    assert war.read_bytes() == SAVED.read_bytes()
    assert "war.format-2" in call("run", "--campaign", war, "-", input="let x = 1").stderr
    with closing(sqlite3.connect(tmp_path / "war.format-2")) as copy, closing(sqlite3.connect(SAVED)) as saved:
        assert list(copy.iterdump()) == list(saved.iterdump())
        assert copy.execute("PRAGMA user_version").fetchone() == (2,)


async def test_its_players_fight_on_through_the_bot_and_the_table_at_once(war):
    with Server(war) as server:
        async with StandIn() as discord:
            await discord.launch(war)
            await discord.printed("Connected")
            alice, cleo = server.client("Alice"), server.client("Cleo")
            alice.wait_for("retreat North.3")
            cleo.wait_for("your choice")
            cleo.say("use mages")
            alice.say("ready")
            await discord.ask(12, "ready")
            await discord.until(lambda: len(discord.posts("### Round 1")) == 2)
            alice.wait_for("Round 2: your turn")
            assert sorted((each.in_battle, each.number) for each in server.log("RoundEnded")) == [(1, 1), (2, 1)]

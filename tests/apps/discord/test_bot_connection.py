"""The bot as a process, with the unchanged library, against a stand-in for Discord on loopback."""

import asyncio
import itertools
import shutil
import signal
import ssl
import subprocess
import time
from functools import partial

import pytest
from aiohttp import web

from bannerman import Session
from bannerman.service.table import feed
from bannerman.service.table.host import Host
from discord_stand_in import CHANNEL, INVALID_SESSION, OWNER, RECONNECT, TOKEN, StandIn, answer, direct_channel
from helpers import call, of_type

pytestmark = pytest.mark.slow

ALICE, BOB = 11, 12
WAR = f"""rule rounds = 99, morale = 99; army North 1000; army South 1000
    player Alice plays North; player Alice discord {ALICE}; player Bob plays South; player Bob discord {BOB}
    deploy North vs South"""


@pytest.fixture
def campaign(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(WAR)
    return tmp_path / "war"


@pytest.fixture
async def discord():
    async with StandIn() as stand_in:
        yield stand_in


def was_called_to(discord, round_number):
    """The last thing that the bot sends about a round is its call to Bob for the next."""
    return sum(f"Round {round_number} of" in each["content"] for each in discord.messages[direct_channel(BOB)])


async def start(discord, campaign, **how):
    await discord.launch(campaign, **how)
    printed = await discord.printed("Connected")
    await discord.ask(OWNER, "here")
    await discord.until(lambda: was_called_to(discord, 1))
    await discord.ask(ALICE, "ready")
    return printed


async def require_played_and_posted_once(discord, campaign, rounds=1):
    await discord.until(lambda: was_called_to(discord, rounds + 1))
    # A command that is answered has waited behind all that the bot had to save.
    await discord.ask(OWNER, "help")
    with Session(campaign=campaign) as session:
        assert [each.number for each in of_type(session.log(), "RoundEnded")] == [*range(1, rounds + 1)]
    assert [each.split()[2] for each in discord.posts("### Round")] == [f"{each}:" for each in range(1, rounds + 1)]
    assert (was_called_to(discord, rounds + 1), len(discord.threads)) == (1, 1)


async def test_it_starts_plays_a_round_and_stops(discord, campaign):
    printed = await start(discord, campaign, token=f' "{TOKEN}"\n')
    assert "https://discord.com/oauth2/authorize?client_id=1&" in printed and "/here" in printed
    assert {"order", "orders", "ready", "status", "odds", "advise", "help", "roll", "gm", "player"} <= {
        *discord.commands
    }
    await discord.ask(BOB, "ready")
    await require_played_and_posted_once(discord, campaign)
    discord.process.send_signal(signal.SIGINT)
    printed += await discord.printed("All is saved")
    assert await discord.process.wait() == 0 and "Traceback" not in printed
    assert TOKEN not in printed and TOKEN.encode() not in campaign.read_bytes()


@pytest.mark.parametrize(("token", "words"), [("not.this.one", "does not accept"), ("123456789", "not a bot's token")])
async def test_a_wrong_token(discord, campaign, token, words):
    await discord.launch(campaign, token)
    printed = await discord.printed("Reset Token")
    assert words in printed and token not in printed and await discord.process.wait() == 1


async def test_no_connection(campaign):
    async with StandIn() as discord:
        pass
    await discord.launch(campaign)
    assert "Traceback" not in await discord.printed("check your internet connection")
    assert await discord.process.wait() == 1


@pytest.mark.parametrize("how", ["unavailable", "closed"])
async def test_the_first_connection_to_the_gateway_fails(discord, campaign, how):
    async def fail(request, handler):
        if request.path != "/":
            return None
        if how == "unavailable":
            return answer({}, 503)
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.close(code=4000)
        return socket

    discord.faults.append(fail)
    await discord.launch(campaign)
    printed = await discord.printed("start the bot again")
    assert "Discord cannot be reached" in printed and "Traceback" not in printed and "keeps trying" not in printed
    assert await discord.process.wait() == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
async def test_a_certificate_that_is_not_trusted_is_named(campaign, tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in -keyout key.pem -out certificate.pem"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    async with StandIn(tls) as discord:
        await discord.launch(campaign, mode="tls")
        printed = await discord.printed("start the bot again")
    assert "certificate is not trusted" in printed and "internet connection" not in printed


async def test_a_routine_reconnect_is_not_mentioned(discord, campaign):
    await start(discord, campaign)
    await discord.socket.send_json({"op": RECONNECT})
    await discord.until(lambda: discord.resumes)
    await discord.ask(BOB, "ready")
    await require_played_and_posted_once(discord, campaign)
    discord.process.send_signal(signal.SIGINT)
    assert (await discord.printed("All is saved")).startswith("The bot has stopped")


async def test_a_new_session_reads_what_the_old_one_missed(discord, campaign):
    await start(discord, campaign)
    socket, discord.socket = discord.socket, None
    await discord.write(BOB, "ready")
    await socket.send_json({"op": INVALID_SESSION, "d": False})
    await require_played_and_posted_once(discord, campaign)
    assert discord.log_ins == 2


async def test_an_archived_thread_is_reopened_before_a_player_is_sent_there(discord, campaign):
    await start(discord, campaign)
    (thread,) = discord.threads.values()
    thread["thread_metadata"]["archived"] = True
    await discord.ask(OWNER, "gm", text="deadline 1 hour; autoplay off")
    await discord.ask(BOB, "ready")
    await discord.until(lambda: discord.messages[direct_channel(OWNER)])
    assert discord.messages[direct_channel(OWNER)][-1]["content"].endswith(f"<#{thread['id']}>")
    assert not thread["thread_metadata"]["archived"]


async def test_nobody_is_sent_to_a_locked_thread(discord, campaign):
    await start(discord, campaign)
    (thread,) = discord.threads.values()
    thread["thread_metadata"] |= {"archived": True, "locked": True}
    await discord.ask(BOB, "ready")
    await require_played_and_posted_once(discord, campaign)
    assert discord.messages[CHANNEL][-1]["content"].startswith("### Round 1")
    assert "<#" not in discord.messages[direct_channel(BOB)][-1]["content"]


def test_it_needs_a_campaign():
    assert "--campaign FILE" in call("discord").stderr


async def test_a_dropped_connection_whose_events_are_replayed(discord, campaign):
    await start(discord, campaign)
    await discord.write(ALICE, "ready")
    await discord.write(ALICE, "/r 1d20")
    await discord.until(lambda: discord.posts("\u200b\u200b"))
    await discord.socket.close(code=4000)
    await discord.write(BOB, "ready")
    await require_played_and_posted_once(discord, campaign)
    await discord.socket.close(code=4000)
    await discord.until(lambda: discord.resumes == 2)
    await require_played_and_posted_once(discord, campaign)
    assert (discord.log_ins, discord.resumes, sum("rolls" in each for each in discord.posts(""))) == (1, 2, 1)


async def test_another_app_serves_the_war_from_another_process(discord, campaign):
    await start(discord, campaign)
    with Session(campaign=campaign) as session:
        host = Host(session)
        host.transact(partial(feed.follow, consumer="web"))
        for rounds in (1, 2, 3):
            session.run("ready", player="Bob")
            # Both come to the round at once.
            await asyncio.gather(discord.ask(ALICE, "help"), asyncio.to_thread(host.tick, 0, lambda *waiting: None))
            await require_played_and_posted_once(discord, campaign, rounds)
            (seen,) = of_type(host.transact(partial(feed.take, consumer="web")).public(), "RoundEnded")
            assert seen.number == rounds
            await discord.ask(ALICE, "ready")


def is_the_rounds_post(request):
    return request.content_type == "multipart/form-data"


async def test_a_429_is_obeyed(discord, campaign):
    times = []

    async def slow_down(request, handler):
        times.extend([time.monotonic()] * is_the_rounds_post(request))
        if is_the_rounds_post(request):
            return answer({"message": "You are being rate limited.", "retry_after": 0.3, "global": False}, 429, Via="1")
        return None

    await start(discord, campaign)
    discord.faults += [slow_down, slow_down]
    await discord.ask(BOB, "ready")
    await require_played_and_posted_once(discord, campaign)
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize("how", ["cut off", "cut off for long", "bad gateway"])
async def test_a_post_whose_answer_is_lost(discord, campaign, how):
    async def lose_the_answer(request, handler):
        if not is_the_rounds_post(request):
            return None
        await handler(request)
        if how == "cut off for long":
            discord.nonces.clear()
        if how != "bad gateway":
            request.transport.close()
        return answer({}, 502)

    await start(discord, campaign)
    discord.faults.append(lose_the_answer)
    await discord.ask(BOB, "ready")
    await discord.until(lambda: not discord.faults)
    await discord.ask(ALICE, "help")
    await require_played_and_posted_once(discord, campaign)


async def test_killed_at_each_step_between_the_last_ready_and_the_post(discord, campaign):
    await start(discord, campaign, mode="report commits")
    for step in itertools.count(1):
        await discord.until(lambda: time.monotonic() - discord.last_step > 0.2)
        discord.steps_to_live = step
        await discord.write(BOB, "ready")
        await discord.until(lambda step=step: discord.process.returncode or was_called_to(discord, step + 1))
        was_killed, discord.steps_to_live = discord.steps_to_live is None, None
        if was_killed:
            await discord.process.wait()
            # It may be down for longer than Discord remembers a nonce.
            discord.nonces.clear()
            await discord.launch(campaign, mode="report commits")
            await discord.printed("Connected")
        await require_played_and_posted_once(discord, campaign, rounds=step)
        if not was_killed:
            break
        await discord.ask(ALICE, "ready")
    assert step > 10

"""The bot under load, against the tests' stand-in for Discord, on Linux: .venv/bin/python benchmarks/bot.py"""

import asyncio
import itertools
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import bannerman

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from discord_stand_in import OWNER, StandIn

PLAYERS, BATTLES, FIRST_ACCOUNT = 50, 20, 100
ORDERS, ORDERS_A_SECOND, COMMANDS = 1000, 10, 10_000
VISITS_FOR_A_ROUND = 3


def war():
    """Each battle has 12,000 a side or more. Ten have a third player."""
    yield "rule rounds = 100, morale = 99"
    for number in range(PLAYERS):
        yield f"army Host{number} {14_000 if number < BATTLES else 6000}"
        yield f"player P{number} plays Host{number}; player P{number} discord {FIRST_ACCOUNT + number}"
    for number in range(BATTLES):
        enemies = " and ".join(f"Host{each}" for each in range(number + BATTLES, PLAYERS, BATTLES))
        yield f"deploy Host{number} vs {enemies}"


def orders():
    """The players of each battle in turn give two orders each. Every few visits they end with ready, for a round.

    A retreat in plain words is only a draft, so it is confirmed before it is cancelled.
    """
    for visit, battle in enumerate(itertools.cycle(range(BATTLES))):
        for player in range(battle, PLAYERS, BATTLES):
            has_spares, account = player < BATTLES, FIRST_ACCOUNT + player
            yield (
                account,
                f"Host{player} " + ("14 flanks their left" if has_spares else "1 retreats if its morale drops to 1"),
            )
            ending = "cancel; ready" if visit % VISITS_FOR_A_ROUND == 0 else "cancel"
            yield account, ending if has_spares else f"confirm; {ending}"


async def timed(discord, account, text):
    started = time.perf_counter()
    reply = await discord.ask(account, "order", text=text)
    assert "Orders of" in reply and "Not taken" not in reply, reply
    return time.perf_counter() - started


async def keep_asking_for_advice(discord):
    while True:
        token = await discord.slash(FIRST_ACCOUNT, "advise")
        await discord.replies[token]


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def measure(discord):
    given, pace, answers = orders(), random.Random(1), []
    advice = asyncio.create_task(keep_asking_for_advice(discord))
    for account, text in itertools.islice(given, ORDERS):
        answers.append(asyncio.create_task(timed(discord, account, text)))
        await asyncio.sleep(pace.expovariate(ORDERS_A_SECOND))
    times = sorted(await asyncio.gather(*answers))
    advice.cancel()
    slow, rounds = times[len(times) * 99 // 100], len(discord.posts("### Round"))
    result = f"{slow * 1000:.0f} ms (median {times[len(times) // 2] * 1000:.0f} ms), with {rounds} rounds posted"
    yield "An order to the bot, 99th percentile", result, "under 250 ms", slow < 0.25

    sizes = []
    for _ in range(5):
        for account, text in itertools.islice(given, COMMANDS // 5):
            await timed(discord, account, text)
        sizes.append(megabytes(discord.process))
    result = f"{', '.join(f'{each:.0f}' for each in sizes)} MB"
    yield "The bot's memory after each 2,000 of 10,000 commands", result, "within 5%", sizes[-1] < 1.05 * sizes[0]


async def main():
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        with bannerman.Session(1, campaign=Path(folder, "war")) as session:
            session.run("\n".join(war()))
        async with StandIn() as discord:
            await discord.launch(session.campaign, mode="allow floods")
            await discord.printed("Connected")
            await discord.ask(OWNER, "here")
            await discord.until(lambda: len(discord.threads) == BATTLES and time.monotonic() - discord.last_step > 1)
            async for work, result, target, met in measure(discord):
                print(f"| {work} | {result} | {target}{'' if met else ', MISSED'} |", flush=True)
                missed += not met
    return bool(missed)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

"""Time the table in the browser, over HTTP on loopback: python benchmarks/web.py [ACTIONS]. It needs Linux."""

import asyncio
import random
import re
import statistics
import sys
import tempfile
import time
from itertools import accumulate, count
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import aiohttp

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from web_table import Server

PLAYERS, BATTLES, ORDERS = 50, 20, 500
ORDERS_A_SECOND = 10
IDS = count()


def troops_of(player):
    return f"A{player}" if player < 2 * BATTLES else f"U{player - 2 * BATTLES}"


def war(battles_over=0):
    """Each side has a player, and ten have a second."""
    lines = ["rule rounds = 20, morale = 30"]
    for n in range(battles_over):
        lines.append(f"army Old{n} 3000; army Foe{n} 2000; deploy Old{n} vs Foe{n}; fight")
    for n in range(2 * BATTLES):
        lines.append(f"army A{n} {3000 if n % 2 else 4000}; player P{n} plays A{n}")
    for n in range(PLAYERS - 2 * BATTLES):
        lines.append(f"unit U{n} joins A{n}: 1000 men; player P{2 * BATTLES + n} plays U{n}")
    return "\n".join(lines + [f"deploy A{2 * n} vs A{2 * n + 1}" for n in range(BATTLES)])


class Page:
    def __init__(self, http, link):
        self.http, self.address = http, link.partition("#")[0]
        self.headers = {"Table-Token": urlsplit(link).fragment}
        self.seen, self.arrivals = 0, {}

    async def ask(self, route, **body):
        async with self.http.post(f"{self.address}api/{route}", json=body, headers=self.headers) as reply:
            assert reply.status == 200, await reply.text()
            return await reply.json()

    async def say(self, text):
        answer = await self.ask("say", id=str(next(IDS)), text=text, turns={})
        assert not answer.get("failed"), answer

    async def watch(self):
        """Note when the news of each round comes, and when the field does."""
        while True:
            if update := await self.ask("poll", tab="one", seen=self.seen):
                self.seen = update["number"]
                for entry in update["chat"]:
                    self.arrivals |= dict.fromkeys(re.findall(r"Round 1: (A\d+) vs", entry), time.perf_counter())
                if "Round 2" in update["parts"].get("field", ""):
                    self.arrivals.setdefault("field", time.perf_counter())


def show(what, seconds):
    worst = sorted(seconds)[round(0.99 * len(seconds)) - 1]
    figures = f"median {1000 * statistics.median(seconds):.0f} ms, 99 of 100 within {1000 * worst:.0f} ms"
    print(f"{what}: {figures}, slowest {1000 * max(seconds):.0f} ms", flush=True)


async def advise_for_ever(page):
    while True:
        await page.say("advise")


async def time_orders(pages):
    pace = random.Random(1)
    moments = list(accumulate(pace.expovariate(ORDERS_A_SECOND) for _ in range(ORDERS)))

    async def order(n):
        await asyncio.sleep(moments[n])
        army, start = 2 * (n % BATTLES), time.perf_counter()
        await pages[army].say(f"retreat A{army}.{1 + n // BATTLES % 4}")
        return time.perf_counter() - start

    show("An order", await asyncio.gather(*map(order, range(ORDERS))))
    for army in range(0, 2 * BATTLES, 2):
        await pages[army].say("cancel")


async def time_rounds(pages):
    seconds = []
    for first in range(0, 2 * BATTLES, 2):
        sides = [pages[n] for n in (first, first + 1, first + 2 * BATTLES, first + 2 * BATTLES + 1) if n < PLAYERS]
        for page in sides:
            start = time.perf_counter()
            await page.say("ready")
        awaited = [(page, f"A{first}") for page in pages] + [(page, "field") for page in sides]
        while not all(what in page.arrivals for page, what in awaited):
            await asyncio.sleep(0.05)
        seconds.append(max(page.arrivals[what] for page, what in awaited) - start)
    show(f"From the last Ready to the round on all {PLAYERS} pages", seconds)


async def measure_memory(server, pages, actions):
    sizes = []
    for step in range(1, actions // PLAYERS + 1):
        text = ("/r 2d6", "retreat {}", "cancel", "/say hold fast")[step % 4]
        await asyncio.gather(*(page.say(text.format(troops_of(n))) for n, page in enumerate(pages)))
        if step % (actions // PLAYERS // 5) == 0:
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            sizes.append(f"{int(re.search(r'VmRSS:.(.*) kB', status)[1]) / 1000:.1f}")
    print(f"The server's memory after each fifth of {actions:,} actions: {', '.join(sizes)} MB")


async def play(server, actions):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http, asyncio.TaskGroup() as group:
        links = server.links()
        pages = [Page(http, links[f"P{n}"]) for n in range(PLAYERS)]
        tasks = [group.create_task(page.watch()) for page in pages]
        while not all(page.seen for page in pages):
            await asyncio.sleep(0.1)
        advice = group.create_task(advise_for_ever(pages[2 * BATTLES - 1]))
        await time_orders(pages)
        await time_rounds(pages)
        advice.cancel()
        if actions:
            await measure_memory(server, pages, actions)
        for task in tasks:
            task.cancel()


def time_first_page(folder, battles_over):
    with Server(folder / f"after-{battles_over}", war(battles_over)) as server:
        address = server.printed.partition("#")[0]
        static = Path(__file__).parent.parent / "interpreter/bannerman/apps/web/static"
        paths = ["", "static/picture.css", *(f"static/{each.name}" for each in static.glob("*.[cjs]*"))]
        files = sum(len(urlopen(address + path).read()) for path in paths)
        client, seconds = server.client("P0"), []
        for tab in map(str, range(21)):
            start = time.perf_counter()
            requests = ("poll", {"tab": tab, "seen": 0}), ("older", {"tab": tab, "number": 0})
            size = files + sum(len(client.request(*each)[1]) for each in requests)
            seconds.append(time.perf_counter() - start)
        median = 1000 * statistics.median(seconds)
        print(f"The first page, with battles over: {battles_over}: {size / 1000:.0f} kB, drawn in {median:.0f} ms")


def main(actions=10_000):
    with tempfile.TemporaryDirectory() as folder:
        for battles_over in (1, 100):
            time_first_page(Path(folder), battles_over)
        with Server(Path(folder, "war"), war()) as server:
            asyncio.run(play(server, actions))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

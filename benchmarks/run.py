"""Measure what docs/speed.md reports, on Linux or macOS: .venv/bin/python benchmarks/run.py [WORD ...]

The peers are installed in benchmarks/.venv. A word chooses the measurements whose name has it.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import bannerman
from bannerman.analysis.verification import verify
from bannerman.catalog import catalog
from bannerman.language.source import Source

HERE = Path(__file__).parent
PEERS = HERE / ".venv" / "bin" / "python"
COMMAND = [sys.executable, "-m", "bannerman"]
FOUR_LINES = "army Stark 3000\narmy Lannister 2000\ndeploy Stark vs Lannister\nfight\n"
# A child's peak memory starts from its parent's, so the parent must be a small process.
WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def output_of(*command):
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def process(command, text="", status=0):
    """Seconds, and the peak megabytes of its largest process."""
    done = subprocess.run([sys.executable, "-S", "-c", WATCHER, *command], input=text.encode(), capture_output=True)
    ended, seconds, peak = done.stdout.split()
    assert int(ended) == status, (command, text[:80])
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def first_call(setup, timed):
    """The best of five new processes, so that nothing is remembered from an earlier call."""
    code = f"import bannerman, timeit; {setup}; print(timeit.timeit(lambda: {timed}, number=1))"
    return min(output_of(sys.executable, "-c", code) for _ in range(5))


def rolls():
    for formula in ("1d20+5", "4d6kh3", "1d10+1d6+1d10+1d4+1d8+1d6"):
        ours = min(timeit.repeat(lambda formula=formula: bannerman.roll(formula).total, number=5000, repeat=7)) / 5000
        ratio = output_of(PEERS, HERE / "peer.py", "roll", formula) / ours
        yield f"Rolling `{formula}`", f"{ratio:.1f} × d20's rolls a second", "2 or more", ratio >= 2


def distributions():
    for formula, target in (("100d20", 10), ("20d20 - 20d20", 10), ("10d10kh3", 1)):
        ours = first_call("bannerman.distribution('2d2kh - 1d2')", f"dict(bannerman.distribution('{formula}'))")
        ratio = min(output_of(PEERS, HERE / "peer.py", "distribution", formula) for _ in range(5)) / ours
        yield f"Distribution of `{formula}`", f"{ratio:.1f} × icepool's speed", f"{target} or more", ratio >= target


def start_up():
    pairs = [
        (process([*COMMAND, "run", "-"], FOUR_LINES), process([PEERS, "-c", "import d20; d20.roll('1d20')"]))
        for _ in range(15)
    ]
    ours, theirs = (min(seconds for seconds, _ in runs) for runs in zip(*pairs, strict=True))
    result = f"{ours * 1000:.0f} ms, {ours / theirs:.2f} × a process that rolls once with d20"
    yield "The four-line battle, whole process", result, "2 or less", ours <= 2 * theirs


def odds():
    setup = "session = bannerman.Session(); session.run('army A 1000; army B 1000; deploy A vs B; odds 1d2')"
    seconds = first_call(setup, "session.run('odds')")
    yield "Exact odds of 1000 v 1000", f"{seconds * 1000:.0f} ms", "under 50 ms", seconds < 0.05
    script = "army A 10000; dragon D joins A: rider R; army B: 12000 men, 2 scorpions; deploy A vs B"
    seconds, megabytes = process([*COMMAND, "odds", "-"], script)
    at_most = megabytes * (min(4, os.cpu_count()) + 2)
    result = f"{seconds:.1f} s, at most {at_most:.0f} MB in all its processes"
    yield (
        "Odds of 10,000 and a dragon v 12,000 and two scorpions",
        result,
        "under 5 s and 200 MB",
        seconds < 5 and at_most < 200,
    )


def events():
    rule = 'every engagement "charge" { if @first.kind == "cavalry" { bonus @first +2 "charge" for 1 engagement } }'
    war = "army A {0}k cavalry; army B {0}k; deploy A vs B\n{1}\n"
    plain, scripted = (
        min(process([*COMMAND, "odds", "-"], war.format(5, each))[0] for _ in range(5)) for each in ("", rule)
    )
    result = f"{scripted:.2f} s, {scripted / plain:.1f} × that without it"
    yield "Odds of 5 v 5 sub units with a bonus from `every engagement`", result, "under 1 s", scripted < 1
    small, large = (
        first_call(f"session = bannerman.Session(1); session.run({war.format(size, rule)!r})", "session.run('round')")
        for size in (100, 1000)
    )
    result = f"{large:.2f} s, {large / small:.1f} × a tenth of it"
    yield "A round of 1,000 sub units a side with that event", result, "13 or less", large <= 13 * small


def library():
    roads = {
        "in a line": [(place, place + 1) for place in range(499)],
        "in a grid": [(place, place + step) for step in (1, 20) for place in range(500 - step)],
        "round one hub": [(0, place) for place in range(1, 500)],
    }
    for shape, pairs in roads.items():
        session = bannerman.Session(1)
        session.run("import march\n" + "".join(f"/road P{a} to P{b}, {1 + (a + b) % 3}\n" for a, b in pairs))
        seconds = timeit.timeit(partial(session.run, "print route(P0, P499)"), timer=time.process_time, number=1)
        yield f"A route over 500 places {shape}", f"{seconds * 1000:.0f} ms", "under 1 s", seconds < 1
    # On a ring of short roads, every army reaches a place and meets another in each week.
    ring = "".join(f"/road P{place} to P{(place + 1) % 50}, 1\n" for place in range(50))
    for who, players in (("no players", 0), ("8 players", 8)):
        session = bannerman.Session(1)
        session.run(f"import march\n{ring}army X 1000; army Y 1000; deploy X vs Y; fight")
        for n in range(100):
            session.run(f"army A{n} 5000; /station A{n} at P{n % 50}; /march A{n} to P{(n + 20) % 50}")
            session.run(f"player Q{n % players} plays A{n}" if players else "")
        week = partial(session.run, "advance 1 week")
        seconds = statistics.median(timeit.repeat(week, timer=time.process_time, number=1, repeat=9))
        yield f"A week for 100 marching armies, with {who}", f"{seconds * 1000:.0f} ms", "under 100 ms", seconds < 0.1


def rulebook():
    war = "rules combat_value; army A: 1000 cavalry, 2000 archers, 2000 men; army B: {}; deploy A vs B"
    for what, enemy in (("even", "1000 cavalry, 2000 archers, 2000 men"), ("uneven", "2000 cavalry, 3000 men")):
        seconds = min(process([*COMMAND, "odds", "-"], war.format(enemy))[0] for _ in range(5))
        yield f"Odds of 5 v 5 sub units under `combat_value`, {what}", f"{seconds:.2f} s", "under 1 s", seconds < 1


def completion():
    session, times = bannerman.Session(), []
    session.run(
        "army Stark 110k; dragon Balerion joins Stark: rider Aegon; army Two Kings 90k; deploy Stark vs Two Kings"
    )
    lines = [
        "flank Two Kings.1 with Stark.110",
        "dragon attack Two Kings.45",
        "when @Stark.7.morale <= 2: retreat Stark.7",
    ]
    lines += ["deploy Stark.100 to Stark.3", "status Stark.12", "rule overturn = cancel", "set Stark.3.morale = 2"]
    for line in lines * 5:
        for end in range(1, len(line) + 1):
            started = time.perf_counter()
            session.complete(line[:end])
            times.append(time.perf_counter() - started)
    slow = sorted(times)[len(times) * 99 // 100]
    yield "Completion with 200 sub units, 99th percentile", f"{slow * 1000:.1f} ms", "under 10 ms", slow < 0.01


def campaign():
    cycle = "army A{0} 2000\narmy B{0} 1000\ndeploy A{0} vs B{0}\nfight\nadvance 1 week\n"
    seconds, sizes = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, 1000, 10_000):
            path = Path(folder, str(count))
            with bannerman.Session(1, campaign=path) as session:
                session.run("".join(map(cycle.format, range(count // 5))))
            sizes[count] = path.stat().st_size
            seconds[count] = min(
                process([*COMMAND, "run", "--campaign", path, "-"], f"army New{n} 1000")[0] for n in range(9)
            )
    ratio, growth = seconds[10_000] / seconds[100], sizes[10_000] / sizes[1000]
    yield "A run of one statement on a campaign of 10,000", f"{ratio:.2f} × one of 100", "1.5 or less", ratio <= 1.5
    yield (
        "The file at 10,000 statements",
        f"{sizes[10_000] / 1e6:.0f} MB, {growth:.1f} × that at 1,000",
        "under 15 MB, and about 10",
        sizes[10_000] < 15e6 and growth < 11,
    )


def open_battles():
    fought = "army A{0} 2000\narmy B{0} 1000\ndeploy A{0} vs B{0}\nfight\nadvance 1 week\n"
    opened = "army C{0} 12000\narmy D{0} 10000\ndeploy C{0} vs D{0}\nround\n"
    with tempfile.TemporaryDirectory() as folder, bannerman.Session(1, campaign=Path(folder, "war")) as session:
        session.run("".join([*map(fought.format, range(1984)), *map(opened.format, range(20))]))
        orders = [f"{verb} C{number}.12" for number in range(20) for verb in ("reserve", f"flank D{number} with")] * 5
        slowest = max(timeit.timeit(lambda order=order: session.run(order), number=1) for order in orders)
    work = f"The slowest of {len(orders)} orders, in a campaign of 10,000 statements with 20 open battles"
    yield work, f"{slowest * 1000:.0f} ms", "under 50 ms", slowest < 0.05


def scaling():
    battle = "army A{0} 3000\narmy B{0} 2000\ndeploy A{0} vs B{0}\nfight\n"
    chat = "Tom — Today at 3:52 PM\nthat went badly\n**army A{0} 1000**\n!r 1d20+{0}\n"
    jobs = {
        "1,000 battles": ("run", lambda tenths: "".join(map(battle.format, range(100 * tenths)))),
        "A million men a side, dragons": (
            "run",
            lambda tenths: f"army A {tenths}00k; army B {tenths}00k; deploy A vs B; fight",
        ),
        "A million men a side, warsystems": (
            "run",
            lambda tenths: f"rules warsystems; army A {tenths}00k; army B {tenths}00k; deploy A vs B; fight",
        ),
        "A paste of 10,000 lines": ("paste", lambda tenths: "".join(map(chat.format, range(250 * tenths)))),
    }
    for name, (command, text) in jobs.items():
        small, large = (process([*COMMAND, command, "--seed", "1", "-"], text(tenths)) for tenths in (1, 10))
        slower, larger = large[0] / small[0], large[1] / small[1]
        result = f"{large[0]:.1f} s and {large[1]:.0f} MB: {slower:.1f} × and {larger:.1f} × a tenth of it"
        yield name, result, "13 or less", max(slower, larger) <= 13


def verifying():
    battle = "army A{0} 3000\narmy B{0} 2000\ndeploy A{0} vs B{0}\nround\nundo round\nset A{0}.1.men = 900\nfight\n"
    seconds = []
    # The first run warms up.
    for count in (30, 30, 300):
        session = bannerman.Session(1)
        session.run("".join(["seal\n", *map(battle.format, range(count)), "reveal"]))
        record = [Source(bannerman.report(session.log(), "json"), "record")]
        runs = timeit.repeat(
            lambda record=record: verify(catalog(), record), timer=time.process_time, number=1, repeat=3
        )
        seconds.append(min(runs))
    slower = seconds[2] / seconds[1]
    yield "Verifying 300 battles", f"{seconds[2]:.1f} s, {slower:.1f} × a tenth of it", "13 or less", slower <= 13


def growth():
    jobs = {
        "1,000 units that join one army": ("army A 1000", "unit U{0} joins A: 1000 men"),
        "1,000 standing orders": ("army A 1000; army B 1000; deploy A vs B", "when @A.men < {0}: retreat A"),
        "1,000 undeclared leaders": ("", "army A{0}: 1000 men, led by Lord{0}"),
    }
    for name, (start, line) in jobs.items():
        seconds, sizes = [], []
        # The first run warms up. No two share a line, as a line that has been parsed is remembered.
        for numbers in (range(100), range(100, 200), range(200, 1200)):
            with tempfile.TemporaryDirectory() as folder, bannerman.Session(1, campaign=f"{folder}/war") as session:
                began = time.perf_counter()
                session.run("\n".join([start, *map(line.format, numbers)]))
                seconds.append(time.perf_counter() - began)
                sizes.append(session.campaign.stat().st_size)
        slower, larger = seconds[2] / seconds[1], sizes[2] / sizes[1]
        result = (
            f"{seconds[2]:.2f} s and a file of {sizes[2] / 1e6:.1f} MB: {slower:.1f} × and {larger:.1f} × a tenth of it"
        )
        yield name, result, "13 or less", max(slower, larger) <= 13


def refusals():
    bodies = [
        "let x = 1",
        "/r 10000d20",
        "print 1d20",
        "status",
        "odds 1d6",
        "odds A vs B",
        "deploy A vs B; retreat A; set A.retreated = false",
    ]
    scripts = [f"army A 3000; army B 2000; while true {{ {body} }}" for body in bodies]
    scripts += [
        "macro f(n) { if @n > 0 { /f @n - 1; /f @n - 1 } }; /f 40",
        "macro f() { /f }; /f",
        "repeat 9999 { repeat 9999 { } }",
        "macro f(n) { return f(@n + 1) + f(@n + 1) }; print f(1)",
        "macro f(n) { if @n == 0 { return 1 }; return f(@n - 1) + f(@n - 1) }; print f(90)",
        "let a = [1]; while true { let a += @a }",
        "let a = [1]; while true { let a = [@a, @a] }",
        "let a = [@n for n in 1..99999]; while true { let b = sort(@a) }",
        "print [@x for x in 1..9999 for y in 1..9999]",
    ]
    scripts += [
        "print " + "(" * 10**5,
        "print 1\n" * 10**6,
        "army A 10000000k",
        "/r 9999999d20",
        "/r 1d1x",
        "print 9 ** 9 ** 9",
    ]
    capped = [shutil.which("sh"), "-c", 'ulimit -v 1048576; exec "$@"', "sh", *COMMAND, "run", "-"]
    slowest = max(process(capped, script, status=1)[0] for script in scripts)
    yield f"The slowest of {len(scripts)} refusals, under a cap of 1 GB", f"{slowest:.1f} s", "under 2 s", slowest < 2


def report(measures, words):
    """Print a row for each measurement that a word chooses. Returns whether any missed its target."""
    if not PEERS.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS.parent.parent], check=True)
        subprocess.run([PEERS, "-m", "pip", "install", "--quiet", "d20", "icepool", "asteval"], check=True)
    missed = 0
    print("| Work | Measured | Target |\n|---|---|---|")
    for measure in (each for each in measures if not words or any(word in each.__name__ for word in words)):
        for work, result, target, met in measure():
            print(f"| {work} | {result} | {target}{'' if met else ', MISSED'} |", flush=True)
            missed += not met
    return bool(missed)


if __name__ == "__main__":
    MEASURES = [rolls, distributions, start_up, odds, events, completion, campaign, open_battles, scaling, growth]
    sys.exit(report([*MEASURES, rulebook, library, verifying, refusals], sys.argv[1:]))

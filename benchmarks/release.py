"""Time the same work under this checkout and under the last release: .venv/bin/python benchmarks/release.py [WORD ...]

The release is installed in benchmarks/.venv, from this repository's history.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from run import FOUR_LINES, HERE, output_of, process

RELEASE, COMMIT = "0.3.0", "c8eff6d"
RELEASED = HERE / ".venv" / RELEASE / "bin" / "python"
TARGETS = {"A paste of": 1 / 2, "": 1.15}

BATTLE = "army A{0} 3000\narmy B{0} 2000\ndeploy A{0} vs B{0}\nfight\n"
CHAT = "Tom — Today at 3:52 PM\nthat went badly\n**army A{0} 1000**\n!r 1d20+{0}\n"
ORDERS = """Alice — Today at 3:52 PM
sorry, I was at the dentist for {0} minutes
Vanguard flanks their left, and Caraxes burns the Kingsguard
Bob — Today at 4:05 PM
no worries
/r 1d20+{0}
ready
Alice — Today at 4:06 PM
reserve Vanguard
"""
DRAGON = "army A 10000; dragon D joins A: rider R; army B: 12000 men, 2 scorpions; deploy A vs B"
BATTLES = {
    "10,000 and a dragon v 12,000": DRAGON,
    "100 sub units a side": "army A 100k; army B 100k; deploy A vs B",
    "2000 v 3000 with standing orders": "import cautious; army A 2000; army B 3000; deploy A vs B; /cautious B",
    "1000 v 1200, War Systems": "rules warsystems; army A 1000; army B 1200; deploy A vs B",
    "1000 v 1000, War Systems": "rules warsystems; army A 1000; army B 1000; deploy A vs B",
}
COMPLETION = """
import bannerman, time
session, times = bannerman.Session(), []
session.run("army Stark 110k; dragon Balerion joins Stark: rider Aegon; army Two Kings 90k; deploy Stark vs Two Kings")
lines = ["flank Two Kings.1 with Stark.110", "dragon attack Two Kings.45", "when @Stark.7.morale <= 2: retreat Stark.7",
         "deploy Stark.100 to Stark.3", "status Stark.12", "rule overturn = cancel", "set Stark.3.morale = 2"]
for text in [line[:end] for line in lines * 5 for end in range(1, len(line) + 1)]:
    started = time.perf_counter()
    session.complete(text)
    times.append(time.perf_counter() - started)
print(sorted(times)[len(times) * 99 // 100])
"""


def command(name, text, *options, status=0):
    return lambda python: process([python, "-m", "bannerman", name, *options, "-"], text, status)[0]


def call(setup, timed, number=1):
    code = f"import bannerman, timeit; {setup}; print(timeit.timeit(lambda: {timed}, number={number}))"
    return lambda python: output_of(python, "-c", code)


def on_a_long_campaign(python):
    with tempfile.TemporaryDirectory() as folder:
        campaign = ["--quiet", "--campaign", Path(folder, "war")]
        command("run", "".join(f"{BATTLE.format(number)}advance 1 week\n" for number in range(2000)), *campaign)(python)
        return min(command("run", f"army New{number} 1000", *campaign)(python) for number in range(9))


def players_paste(python):
    with tempfile.TemporaryDirectory() as folder:
        campaign = ["--campaign", Path(folder, "war")]
        command("run", (HERE.parent / "examples" / "ford.war").read_text("utf-8"), *campaign)(python)
        return command("paste", "".join(map(ORDERS.format, range(500))), *campaign)(python)


def played(script):
    return command("run", script, "--seed", "1")


SMALL = "session = bannerman.Session(); session.run('army A 1000; army B 1000; deploy A vs B; odds 1d2')"
JOBS = {
    "Rolling `4d6kh3`": (5, call("bannerman.roll('1d4')", "bannerman.roll('4d6kh3').total", 20_000)),
    "Distribution of `100d20`": (5, call("bannerman.distribution('1d2')", "dict(bannerman.distribution('100d20'))")),
    "The four-line battle, whole process": (20, played(FOUR_LINES)),
    "Exact odds of 1000 v 1000": (7, call(SMALL, "session.run('odds')")),
    **{f"Odds of {name}": (3, command("odds", script)) for name, script in BATTLES.items()},
    **{f"Advice for {name}": (3, played(f"{script}; advise B")) for name, script in BATTLES.items()},
    "Completion with 200 sub units, 99th percentile": (3, lambda python: output_of(python, "-c", COMPLETION)),
    "One statement on a campaign of 10,000": (1, on_a_long_campaign),
    "1,000 battles": (3, played("".join(map(BATTLE.format, range(1000))))),
    "A million men a side, dragons": (3, played("army A 1000k; army B 1000k; deploy A vs B; fight")),
    "A million men a side, War Systems": (
        1,
        played("rules warsystems; army A 1000k; army B 1000k; deploy A vs B; fight"),
    ),
    "A paste of 1,500 messages from players": (3, players_paste),
    "A paste of 10,000 lines from a guest": (3, command("paste", "".join(map(CHAT.format, range(2500))))),
    "Refusing a loop that never ends": (3, command("run", "while true { let x = 1 }", status=1)),
    "Refusing a loop of battles": (
        3,
        command(
            "run",
            "army A 3000; army B 2000; while true { deploy A vs B; retreat A; set A.retreated = false }",
            status=1,
        ),
    ),
}


def measure(job, python):
    # Two versions that share the parser's cache would each build it afresh after the other.
    os.environ["XDG_CACHE_HOME"] = str(HERE.resolve() / ".venv" / f"cache-{'old' if python == RELEASED else 'new'}")
    process([python, "-m", "bannerman", "run", "-"], FOUR_LINES)
    return job(python)


def main(words):
    if not RELEASED.exists():
        subprocess.run([sys.executable, "-m", "venv", RELEASED.parent.parent], check=True)
        subprocess.run(
            [RELEASED, "-m", "pip", "install", "--quiet", f"git+{HERE.resolve().parent.as_uri()}@{COMMIT}"], check=True
        )
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parent / "interpreter"], check=True)
    missed = 0
    print(f"| Work | Time | As a share of {RELEASE}'s |\n|---|---|---|")
    for work, (repeats, job) in JOBS.items():
        if not words or any(word in work for word in words):
            pairs = [(measure(job, sys.executable), measure(job, RELEASED)) for _ in range(repeats)]
            ours, theirs = map(min, zip(*pairs, strict=True))
            is_missed = ours > theirs * next(most for start, most in TARGETS.items() if work.startswith(start))
            print(f"| {work} | {ours:.2f} s | {ours / theirs:.2f}{', MISSED' * is_missed} |", flush=True)
            missed += is_missed
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

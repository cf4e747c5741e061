"""Measure the language: .venv/bin/python benchmarks/language.py [WORD ...]

Programs are compared with asteval, a safe interpreter of Python that is itself written in Python.
"""

import sys
import time

from run import HERE, PEERS, output_of, report

import bannerman

RECORD = "let worth = [@n: @n % 7 for n in 1..2000]"
PROGRAMS = {
    "fib": (
        "A recursive function, `fib(17)`",
        "macro fib(n) { if @n < 2 { return @n }; return fib(@n - 1) + fib(@n - 2) }",
        "let result = fib(17)",
        3,
    ),
    "comprehension": (
        "Comprehensions over a record of 2,000 keys",
        RECORD,
        "repeat 10 { let result = sum([@worth[@k] * 2 for k in @worth if @worth[@k] > 2]) }",
        3,
    ),
    "loop": ("A counting loop", "", "let result = 0; while @result < 20000 { let result = @result + 1 }", 5),
}
WAR = "army North 3000; army South 3000; player Ann plays North; player Bob plays South; deploy North vs South"
TALLY = "macro tally(n) { local total = 0; for i in 1..@n { let total += @i % 3 }; return @total + 1d2 }"
SEA_FIGHT = """macro sea_fight(a, b) {
  while @a > 0 and @b > 0 { if 1d6 > 2 { let b -= 1 } else { let a -= 1 } }
  return @a > 0
}"""


def best_of(tries, setup, timed):
    """Return the least time that a function takes on a new session, and that session."""
    times = []
    for _ in range(tries):
        session = bannerman.Session(1)
        session.run(setup)
        started = time.process_time()
        timed(session)
        times.append(time.process_time() - started)
    return min(times), session


def programs():
    for key, (title, setup, script, target) in PROGRAMS.items():
        ours, session = best_of(7, setup, lambda session, script=script: session.run(script))
        ratio = output_of(PEERS, HERE / "peer.py", "program", key, str(session.evaluate("@result"))) / ours
        yield title, f"{ratio:.1f} × asteval's speed", f"{target} or more", ratio >= target


def appending():
    def seconds(count):
        return best_of(7, "let a = []", lambda session: session.run(f"for n in 1..{count} {{ let a += [@n] }}"))[0]

    ratio = seconds(10_000) / seconds(1000)
    yield "Appending 10,000 items one at a time", f"{ratio:.1f} × a tenth of it", "13 or less", ratio <= 13


def interfaces():
    """A player's standing order has a smaller allowance than the others, and the odds run the macro once a trial."""
    ways = {
        "a script": (50_000, lambda session, n: session.run(f"/tally {n}")),
        "a player's paste": (50_000, lambda session, n: session.paste(f"Ann: /tally {n}")),
        "a player's standing order, with its round": (
            500,
            lambda session, n: session.run(f"as Ann {{ when tally({n}) < 0: retreat North }}; round now"),
        ),
        "`odds`": (50_000, lambda session, n: session.run(f"odds tally({n})")),
    }
    for name, (large, use) in ways.items():
        small, big = (
            best_of(5, f"{WAR}; {TALLY}; share tally", lambda session, n=n, use=use: use(session, n))[0]
            for n in (10, large)
        )
        result = f"{small * 1000:.1f} ms for 10 turns of a loop, {big * 1000:.0f} ms for {large:,}"
        yield f"A macro through {name}", result, "under 1 s", big < 1
    seconds = best_of(3, SEA_FIGHT, lambda session: session.run("odds sea_fight(5, 5)"))[0]
    yield "Sampled odds of a macro that throws about seven dice", f"{seconds:.2f} s", "under 1 s", seconds < 1


if __name__ == "__main__":
    sys.exit(report([programs, appending, interfaces], sys.argv[1:]))

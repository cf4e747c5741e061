"""The peers' side of a measurement. It runs in their own environment, as d20 needs an older Lark."""

import sys
import time
import timeit

import asteval
import d20
from icepool import Die


def die(sides):
    """A new die each time, as icepool remembers results on each."""
    return Die(range(1, sides + 1))


DISTRIBUTIONS = {
    "100d20": lambda: 100 @ die(20),
    "20d20 - 20d20": lambda: 20 @ (d := die(20)) - 20 @ d,
    "10d10kh3": lambda: die(10).highest(10, 3),
}

PROGRAMS = {
    "fib": ("def fib(n):\n    if n < 2:\n        return n\n    return fib(n - 1) + fib(n - 2)", "result = fib(17)"),
    "comprehension": (
        "worth = {str(n): n % 7 for n in range(1, 2001)}",
        "for turn in range(10):\n    result = sum([worth[k] * 2 for k in worth if worth[k] > 2])",
    ),
    "loop": ("", "result = 0\nwhile result < 20000:\n    result = result + 1"),
}


def time_program(key, expected):
    setup, script = PROGRAMS[key]
    run = asteval.Interpreter()
    run(setup)
    seconds = min(timeit.repeat(lambda: run(script), timer=time.process_time, number=1, repeat=7))
    assert run("result") == int(expected)
    return seconds


if __name__ == "__main__":
    kind, formula, *rest = sys.argv[1:]
    if kind == "roll":
        print(min(timeit.repeat(lambda: d20.roll(formula).total, number=5000, repeat=7)) / 5000)
    elif kind == "program":
        print(time_program(formula, *rest))
    else:
        print(timeit.timeit(DISTRIBUTIONS[formula], number=1))

"""Naming many sub units in few words."""

from collections.abc import Iterable

from bannerman.text.english import listed
from bannerman.text.names import split_number

FEWEST_TO_MERGE = 3
"""What is said of so many sub units is said once for all."""
EACH_OF = "Each of "


def ranges(names: Iterable[str]) -> list[str]:
    """Return the names, with `A.1 to A.9` in place of each run of numbers."""
    runs: list[list[str]] = []
    for name in names:
        formation, number = split_number(name)
        if number and runs and split_number(runs[-1][-1]) == (formation, number - 1):
            runs[-1].append(name)
        else:
            runs.append([name])
    return [each for run in runs for each in (run if len(run) < FEWEST_TO_MERGE else [f"{run[0]} to {run[-1]}"])]


def listed_in_ranges(names: list[str], most: int) -> str:
    """List at most so many names or ranges. A list that is cut short has no ranges, so that `3 more` is exact."""
    runs = ranges(names)
    return listed(runs if len(runs) <= most else names, most=most)


def each_of(names: Iterable[str]) -> str:
    """Return a subject for several sub units that still takes a singular verb."""
    return EACH_OF + listed(ranges(names))

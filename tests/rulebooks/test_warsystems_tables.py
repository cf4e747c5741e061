"""Each row and boundary of the book's tables. The figures are written out here, apart from stdlib/."""

import itertools

import pytest

from helpers import game, of_type


def pool(troops, then=""):
    return game(f"rules warsystems; army A; unit U joins A: {troops}; {then}").evaluate("@U.pool")


@pytest.mark.parametrize(
    ("low", "high", "die"), [(1, 4, 4), (5, 10, 6), (11, 20, 8), (21, 50, 10), (51, 75, 12), (76, 100, 20)]
)
def test_size_dice(low, high, die):
    assert pool(f"{low} men") == pool(f"{high} men") == f"1d{die}"


@pytest.mark.parametrize(
    ("low", "high", "dice"),
    [
        (1, 1, "1d12+1d4"),
        (2, 4, "1d20"),
        (5, 8, "1d20+1d6"),
        (9, 13, "1d20+1d10"),
        (14, 20, "1d20+1d12"),
        (21, 99, "2d20"),
    ],
)
def test_levels(low, high, dice):
    assert pool(f"100 men level {low}") == pool(f"100 men level {high}") == dice


@pytest.mark.parametrize(
    ("count", "mages", "clerics", "healing", "paladins"),
    [
        (9, None, None, "", None),
        (10, 6, 4, "1/16", None),
        (40, 6, 4, "1/16", None),
        (41, 8, 6, "1/8", None),
        (80, 8, 6, "1/8", None),
        (81, 12, 8, "1/4", 4),
        (99, 12, 8, "1/4", 4),
    ],
)
def test_shares(count, mages, clerics, healing, paladins):
    for kind, die in (("mages", mages), ("clerics", clerics), ("paladins", paladins)):
        session = game(f"rules warsystems; army A: {100 - count} men, {count} {kind}; army B 1; dice 5")
        events = session.run("clash A vs B")
        sources = of_type(events, "Clashed")[0].first.sources
        assert [source.dice[0].sides for source in sources if source.cause.sort == "share"] == ([die] if die else [])
        assert of_type(events, "Casualties")[0].healing == (healing if kind == "clerics" else "")


@pytest.mark.parametrize(
    ("race", "terrain", "dice"),
    [
        ("humans", "woods", "1d20"),
        ("elves", "underground", "1d20+1d4"),
        ("elves", "woods", "1d20+1d8"),
        ("dwarves", "woods", "1d20+1d6"),
        ("dwarves", "underground", "1d20+1d8"),
        ("dwarves", "underdark", "1d20+1d8"),
        ("drow", "underground", "1d20+1d6"),
        ("drow elves", "underdark", "1d20+1d10"),
        ("halflings", "woods", "1d20"),
    ],
)
def test_races(race, terrain, dice):
    assert pool(f"100 {race}", f"army B 1; deploy A vs B in {terrain}") == dice


def test_a_race_needs_more_than_half():
    assert (pool("50 elves, 50 men"), pool("51 elves, 49 men")) == ("1d20", "1d20+1d4")


def test_a_class_needs_ten_heads():
    assert (pool("21 men, 9 mages"), pool("20 men, 10 mages")) == ("1d10", "1d8+2d6")


TACTICS = ["wedge", "flank", "ambush", "loose", "phalanx", "hardline"]
CHART = [" - -++", "+ ++-+", " - +-+", "+--   ", "-++  +", "--- - "]


@pytest.mark.parametrize(("own", "enemy"), list(itertools.product(range(6), repeat=2)))
def test_tactics_chart(own, enemy):
    session = game(f"rules warsystems; army A 100; army B 100; tactic A {TACTICS[own]}; tactic B {TACTICS[enemy]}")
    party = of_type(session.run("dice 10, 3; clash A vs B"), "Clashed")[0].first
    assert party.total == {"+": 13, "-": 7, " ": 10}[CHART[own][enemy]]


@pytest.mark.parametrize(
    ("differences", "winner", "loser"),
    [
        ((1, 6), (95, "none", 0, "ready"), (85, "none", 0, "ready")),
        ((7, 12), (90, "none", 0, "ready"), (80, "none", 0, "ready")),
        ((13, 18), (80, "none", 0, "ready"), (65, "moderate", -1, "ready")),
        ((19, 24), (60, "severe", 0, "ready"), (55, "severe", 0, "ready")),
        ((25, 30), (70, "moderate", 1, "ready"), (40, "severe", -3, "ready")),
        ((31, 36, 37, 39), (80, "none", 3, "ready"), (30, "severe", 0, "routed")),
    ],
)
def test_results(differences, winner, loser):
    for difference in differences:
        total = difference + 1
        session = game("rules warsystems; army A: 100 men level 21; army B 100")
        session.run(f"dice {total // 2}, {total - total // 2}, 1; clash A vs B")
        for army, wanted in (("A", winner), ("B", loser)):
            assert (
                tuple(session.evaluate(f"@{army}.{each}") for each in ("men", "fatigue", "ground", "status")) == wanted
            )


def test_losses_fall_by_largest_remainder_and_the_first_among_equals():
    session = game("rules warsystems; army A: 10 men, 10 elves, 10 dwarves; army B 100; dice 1, 2")
    casualties = of_type(session.run("clash A vs B"), "Casualties")[1]
    assert [each.lost for each in casualties.contingents] == [2, 2, 1]


def test_the_report_names_the_house_rules():
    session = game("rules warsystems; rule results.1.loser.losses = 10; rule break_point = 50; army A 1; army B 1")
    assert of_type(session.run("deploy A vs B"), "BattleOpened")[0].house_rules == {"results.1.loser.losses": "10"}

"""A brief post tells who is winning, and what happened."""

import re

import pytest

from bannerman import Session, report
from helpers import game

TIES = "10, 10, 10, 10"


def post(session, script, **options):
    return report(session.run(script), brief=True, **options)


@pytest.mark.parametrize(
    ("muster", "orders", "figures"),
    [
        ("army A 3000; army B 1000", f"set B.1.morale = 4; retreat A.2; retreat A.3; dice {TIES}", ("1.67", "4")),
        ("rules warsystems; army A 1200; army B 100", "rule break_point = 1; retreat A.12", None),
    ],
)
def test_the_post_the_toolbar_the_chart_and_the_picture_show_the_deciding_score(muster, orders, figures):
    session = game(f"{muster}; deploy A vs B; {orders}")
    events = session.run("round")
    scores = [side.score for side in events[-1].sides]
    first, second = figures or (f"{score:,}" for score in scores)
    words = "score {}" if figures else "{} men"
    text, page = report(events, brief=True), report(session.log(1), "html")
    for name, figure in (("A", first), ("B", second)):
        assert f"{name}: {words.format(figure)}," in text
        assert f"<title>{name}: {figure}</title>" in page
        assert f">{words.format(figure)}</text>" in page.rpartition("After round 1")[2]
    assert f"score: A {first} vs B {second}" in session.guidance().toolbar


def test_scores_that_differ_are_never_shown_as_equal():
    session = game("army A 300000; army B 300000; set A.1.morale = 4")
    text = post(session, "deploy A vs B")
    assert "A: score 4.997," in text and "B: score 5," in text


def test_an_outcome_says_why_the_higher_score_did_not_win():
    session = game("rule rounds = 1; army A 1000; army B 1000; set B.1.morale = 4; deploy A vs B")
    assert "Why: the side with the higher score has dealt no damage" in post(session, f"dice {TIES}; round")


def test_naturals_overturns_and_routs_have_a_line_each():
    session = game(
        "army A: 1500 men, led by Ann; army B: 1500 men, 1 mage; set A.1.morale = 2; deploy A vs B; dice 20, 9, 20, 3"
    )
    lines = post(session, "round").splitlines()
    assert "Naturals: A.1 rolled 20*; B.1 rolled 20*" in lines
    assert "Overturns: B.1 reversed a loss with mages" in lines
    assert "Routs: A.1 failed to escape" in lines
    assert "Hostages: Ann was taken by B" in lines


def test_a_duel_is_told_with_the_fate_of_the_rider():
    session = game(
        "army A; army B; dragon D joins A: rider Ra; dragon E joins B: rider Rb; orders B: flee never; deploy A vs B"
    )
    lines = post(session, f"dragon attack E; dice {'19, 2, ' * 5} 1, 1; round").splitlines()
    assert "Duels: D beat E, which is dead" in lines and "Riders: Rb died" in lines


def test_only_the_tactics_that_a_clash_used_are_told():
    session = game(
        "rules warsystems; army A 300; army B 100; player Al plays A; deploy A vs B\n"
        "tactic A.1 wedge; tactic A.2 ambush; tactic A.3 loose; tactic B hardline; flank B with A.2"
    )
    text = post(session, "round now", format="discord")
    assert "wedge (A.1); hardline (B.1); flank (A.2)" in text
    assert "ambush" not in text and "loose" not in text


def test_every_tactic_that_was_used_is_told_however_large_the_battle():
    tactics = ["wedge", "flank", "ambush", "loose", "phalanx", "hardline"]
    units = "".join(
        f"unit Company {army}z{chr(97 + number)} joins {army}: 100 men\n"
        f"tactic Company {army}z{chr(97 + number)} {tactics[number % spread]}\n"
        for army, spread in (("A", 6), ("B", 5))
        for number in range(24)
    )
    session = game(f"rules warsystems; army A; army B\n{units}deploy A vs B")
    (told,) = [line for line in post(session, "round", format="discord").splitlines() if "Tactics:" in line]
    assert all(tactic in told for tactic in tactics)


def test_an_undone_pause_tells_nothing_in_the_next_post():
    session = game("army A: 500 men, 1 mage; army B 500; orders A: overturn ask; deploy A vs B")
    events = session.run("dice 1; round; undo round; dice clear; dice 10, 10; round")
    assert "Round 1: A vs B" in (text := report(events, brief=True)) and "Naturals" not in text


@pytest.mark.parametrize("rules", ["dragons", "warsystems"])
@pytest.mark.parametrize("name", ["North", "_*" * 20])
def test_every_round_of_a_large_battle_fits_one_message(rules, name):
    size = 8000 if rules == "dragons" else 800
    sides = [[f'"{name}{side}{letter}"' for letter in "abcd"] for side in "xy"]
    extra = ", 1 mage" if rules == "dragons" else "; tactic {} wedge"
    muster = "".join(f"army {army}: {size} men{extra.format(army)}\n" for side in sides for army in side)
    session = Session(1)
    session.run(f"rules {rules}\n{muster}deploy {' vs '.join(' and '.join(side) for side in sides)}")
    messages = report(session.run("fight"), "discord", brief=True).split("\n\n")
    assert all(re.match("### (Round|Outcome)", message) for message in messages)
    assert all(len(message.encode("utf-16-le")) <= 4000 for message in messages)
    assert all(re.search("Naturals:|Tactics:|Routs:", message) for message in messages)


@pytest.mark.parametrize(("book", "men", "measure"), [("dragons", 20_000, "morale"), ("warsystems", 2000, "men")])
def test_a_row_of_figures_says_what_they_measure(book, men, measure):
    name = "The Free Companies of the Disputed Lands Beyond the Narrow Sea"
    session = game(f"rules {book}; army {name} {men}; army B {men}; deploy {name} vs B")
    assert f", {measure}: " in report(session.run("round"), "discord", brief=True)


def test_a_post_about_two_battles_says_which_has_ended_and_which_waits():
    session = game("army A 1; army B 1; army C 1; army D 1; player Gus plays C; deploy A vs B; deploy C vs D")
    text = report([*session.run("battle 1; retreat B"), *session.loose_ends()], brief=True)
    assert "Outcome of A vs B: A wins" in text and "Battle 2 is waiting for Gus" in text

"""What holds for many sub units is said once."""

import html
import re
from collections import Counter

import pytest

from bannerman import Session, report
from bannerman.render.ranges import each_of
from helpers import game

NAMED_UNITS = "".join(f"unit {name}guard joins A: {1000 + men} men\n" for men, name in enumerate("BCDEFGHIJKLM"))
WARS = [
    "army A 11500; dragon D joins A: rider R; army B 17000; deploy A vs B; round; retreat B; advance 1 week; status",
    f"army A; {NAMED_UNITS} dragon D joins A: rider R; army B 1000; deploy A vs B; round; surrender A",
    "rules warsystems; army A 730; army B 1400; deploy A vs B; tactic A wedge; surrender B",
]


def test_runs_of_sub_units_are_named_by_their_ends():
    names = ["A.1", "A.2", "A.3", "A.5", "A.6", "Van", "B.7", "B.8", "B.9"]
    assert each_of(names) == "Each of A.1 to A.3, A.5, A.6, Van and B.7 to B.9"


@pytest.mark.parametrize("war", WARS)
@pytest.mark.parametrize("format", ["text", "markdown", "discord", "bbcode", "html"])
def test_no_remark_is_made_for_each_sub_unit(war, format):
    text = html.unescape(re.sub(r"(?s)<svg.*?</svg>", "", report(Session(1).run(war), format, gm=True)))
    remarks = Counter(re.findall("deployed with|waits:|retreats;|surrenders|cannot retreat again|held by", text))
    assert remarks and max(remarks.values()) <= 2, remarks


def test_only_events_that_say_the_same_are_merged():
    session = game("army A 6000; army B 1000; set A.2.max_morale = 4; deploy A vs B")
    text = report(session.run("retreat A"))
    assert "Each of A.1 and A.3 to A.6 retreats; its maximum morale is now 3" in text and "A.2 retreats" in text


def test_a_secret_is_not_merged_with_what_others_may_see():
    session = game("rules warsystems; army A 300; army B 300; player Al plays A; player Bo plays B; deploy A vs B")
    events = session.run("; ".join(f"tactic {army}.{number} wedge" for army in "AB" for number in (1, 2, 3)))
    assert report(events).splitlines() == [
        "  (GM and Al only) Each of A.1 to A.3 takes the wedge tactic",
        "  (GM and Bo only) Each of B.1 to B.3 takes the wedge tactic",
    ]


@pytest.mark.parametrize("brief", [False, True])
def test_morale_from_a_dragon_has_a_pip_of_its_own(brief):
    session = game("army A 500; dragon D joins A: rider R; army B 500; deploy A vs B; dragon hold D")
    text = report(session.run("dice 1; round"), brief=brief)
    assert text.count("●●●●●○ 5") == (1 if brief else 2) and "A.1 ●●●●● 5" not in text


def test_the_page_shows_the_opening_field_once_and_keeps_its_notes():
    page = report(Session(1).run("army A 1000; dragon D joins A: rider R; army B 1000; deploy A vs B; round"), "html")
    text = re.sub(r"(?s)<svg.*?</svg>|<[^>]+>", "", page.partition("Battle 1")[2])
    opening = text.partition("Round 1")[0]
    assert "●" not in opening and "A.1: deployed with +1 morale for a dragon" in opening and "D: rider R" in opening
    assert "After round 1" in page and "After round 1" not in text

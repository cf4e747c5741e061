"""`@X.captor`, and the library's `/ransom`."""

import pytest

from bannerman import ScriptError
from helpers import game

TAKEN = """import ransom; track gold = 100; army A 1000; army B: 2000 men, led by Ty; army C 1000
deploy A vs B; surrender B"""
TWO_CAPTORS = """import ransom; track gold = 100; army A 1000; army B 2000; army C 1000
deploy A vs B; surrender B.1; truce; deploy C vs B; surrender B.2"""


def gold(session):
    return [session.evaluate(f"@{army}.gold") for army in "ABC"]


@pytest.mark.parametrize("captive", ["B", "B.2", "Ty"])
def test_a_ransom_goes_to_the_captor_and_nobody_else(captive):
    session = game(TAKEN)
    assert session.evaluate(f"@{captive}.captor") == "A"
    for parties, why in [("B, C", "not their captor"), ("A, B", "not their captor"), ("A, A", "pay itself")]:
        with pytest.raises(ScriptError, match=why):
            session.run(f"/ransom {captive}, {parties}, 30")
    session.run(f'/ransom {captive}, B, "a", 30')
    assert (gold(session), session.evaluate(f"@{captive}.captor")) == ([130, 70, 100], "none")


def test_prisoners_of_several_captors_are_ransomed_apart():
    session = game(TWO_CAPTORS)
    with pytest.raises(ScriptError, match="several captors: A and C"):
        session.run("/ransom B, B, A, 30")
    session.run("/ransom B.1, B, A, 30; /ransom B, B, C, 5")
    assert gold(session) == [130, 65, 105]


def test_nothing_is_paid_for_those_who_are_free():
    session = game(TAKEN)
    with pytest.raises(ScriptError, match="prisoner"):
        session.run("/ransom C, C, A, 30")
    assert gold(session) == [100, 100, 100]


def test_a_hostage_made_by_set_can_be_ransomed():
    assert gold(game(f"{TAKEN}; set Ty.status = hostage; /ransom Ty, B, C, 1")) == [100, 99, 101]


def test_a_captor_cannot_be_set():
    for name in ("Ty", "B"):
        with pytest.raises(ScriptError, match="cannot be set"):
            game(f'{TAKEN}; set {name}.captor = "C"')


def test_a_player_learns_only_of_the_prisoners_that_they_hold():
    session = game(f"{TWO_CAPTORS}; army D 1; player Al plays A; player Di plays D")
    assert session.evaluate("@B.captor", player="Al") == "A"
    with pytest.raises(ScriptError, match="may not know"):
        session.evaluate("@B.captor", player="Di")

"""Who is asked in a pause, who may answer, and whose choices count."""

import pytest

from bannerman import ScriptError, report
from helpers import game, of_type

BATTLE = """
army A: 500 men, 1 mage; army B 500; player Al plays A; player Bo plays B
orders A: overturn ask; deploy A vs B; dice 3, 17
"""
DRAGONS = """
army A; army B; dragon D joins A: rider Ra; dragon E joins B: rider Rb; dragon F joins A: rider Rc
player Al plays A; player Di plays D; player Bo plays B
"""


def paused_battle():
    session = game(BATTLE)
    return session, session.run("round now")


def refusal(session, text):
    with pytest.raises(ScriptError) as caught:
        session.run(text)
    return caught.value.message


def duel_until_hurt(session, dragon="D"):
    """The dragon wins the initiative and loses two exchanges. What it does then."""
    events = session.run(f"dice 19, 2, 2, 19, 2, 19, 2, 19, 2, 19; duel {dragon} vs E")
    if asked := of_type(events, "Asked"):
        return f"asks {asked[0].player}"
    return "flees" if any(each.check.name == dragon for each in of_type(events, "FleeRoll")) else "stays"


@pytest.mark.parametrize("brief", [False, True])
def test_a_pause_names_its_player(brief):
    session, events = paused_battle()
    assert "Paused: Al (A) may overturn" in report(events, brief=brief)
    assert "for Al (A)" in report(session.loose_ends(), brief=brief)
    assert "paused for Al (A) to choose" in refusal(session, "retreat B")


def test_a_pause_follows_a_change_of_player():
    session, _ = paused_battle()
    session.run("player Cy plays A")
    assert "waits for Cy (A)" in report(session.loose_ends())


@pytest.mark.parametrize("answer", ["pass", "use mages", "flee"])
def test_somebody_elses_answer_is_told_who_must_answer(answer):
    session, _ = paused_battle()
    assert "Bo cannot answer: the fighting is paused for Al (A) to choose" in refusal(session, f"as Bo: {answer}")
    assert of_type(session.run("as Al: use mages"), "Overturned")


def test_choices_can_be_changed_during_a_pause_and_count_from_the_next_roll():
    session = game(BATTLE.replace("500", "1000"))
    session.run("round now; as Al: orders A: overturn first")
    events = session.run("dice 3, 17; as Al: pass")
    assert [len(of_type(events, kind)) for kind in ("RollStood", "Overturned", "Asked")] == [1, 1, 0]
    assert "It waits for Al and Bo" in report(session.loose_ends())


@pytest.mark.parametrize(
    ("orders", "dragon", "does"),
    [
        ("as Al: orders A: flee never", "D", "flees"),
        ("as Al: orders A: flee never", "F", "stays"),
        ("as Di: orders A: flee never", "D", "stays"),
        ("as Di: orders A: flee never", "F", "flees"),
        ("as Di: orders D: flee ask\nas Al: orders A: flee never", "D", "asks Di"),
        ("as Al: orders F: flee ask\nas Al: orders A: flee never", "F", "stays"),
        ("as Al: orders F: flee ask\nas Al: orders A: overturn never", "F", "asks Al"),
        ("as Di: orders D: flee never\norders A: flee ask", "D", "asks Di"),
    ],
)
def test_a_dragons_own_player_decides_whether_it_flees(orders, dragon, does):
    assert duel_until_hurt(game(DRAGONS + orders), dragon) == does


def test_nobody_chooses_for_troops_that_are_not_theirs():
    session = game(DRAGONS)
    assert "Di plays it" in refusal(session, "as Al: orders D: flee never")
    assert "Al plays it" in refusal(session, "as Di: orders A: overturn never, flee never")
    assert "overturns belong to the army" in refusal(session, "as Di: orders D: overturn never")
    assert "not for D" in report(session.run("as Al: orders A: flee never"))


def test_a_dragons_choice_is_its_sides_secret():
    session = game(DRAGONS + "deploy A vs B\nas Di: orders D: flee never")
    for look in ("orders", "status", "status D"):
        assert "flee never" in report(session.run(f"as Di: {look}"))
        assert "flee never" not in report(session.run(f"as Bo: {look}"))
    assert "flee never" not in report(session.run("status") + session.log(), "discord")

"""Copies of a chat that overlap, in which players have edited or repeated themselves."""

import pytest

from bannerman import report
from helpers import EXAMPLES, game, of_type

ARMIES = "army Stark 3000; army Frey 2000; player Alice plays Stark; player Bob plays Frey; deploy Stark vs Frey"
EARLY, LATER = "Alice — 02/01/2027 19:02\n", "Alice — 02/01/2027 19:09\n"
BOB = "Bob — 02/01/2027 19:10\nready\n"
LEFT, RIGHT = "Stark 3 flanks their left", "Stark 3 flanks their right"


def paste(session, text):
    """Return Alice's receipts, and whether a round was fought."""
    events = session.paste(text, then_round=True)
    return [each for each in of_type(events, "Receipt") if each.to == "Alice"], bool(of_type(events, "RoundBegan"))


@pytest.mark.parametrize(("before", "now"), [(f"{EARLY}{LEFT}\n", f"{LEFT}! (edited)"), ("", LEFT)])
def test_an_older_message_does_not_replace_an_order_that_was_taken(before, now):
    session = game(ARMIES)
    paste(session, f"{before}{LATER}{RIGHT}\n")
    (receipt,), was_fought = paste(session, f"{EARLY}{now}\n{LATER}{RIGHT}\n{BOB}")
    assert receipt.held == ["flank Frey.2 with Stark.3"] and "out of date" in receipt.drafts[0] and not was_fought


def test_an_edit_to_last_rounds_message_is_no_order_for_this_round():
    session = game(ARMIES)
    assert paste(session, f"{EARLY}{LEFT}\n{BOB}")[1]
    assert not paste(session, f"{EARLY}{LEFT}! (edited)\nBob — 03/01/2027 19:10\nready\n")[1]


def test_an_edit_to_the_latest_order_replaces_it():
    session = game(ARMIES)
    paste(session, f"{EARLY}{LEFT}\n")
    assert paste(session, f"{EARLY}{RIGHT} (edited)\n")[0][0].held == ["flank Frey.2 with Stark.3"]


def test_an_order_that_is_struck_out_holds_up_the_round():
    session = game(ARMIES)
    paste(session, f"{EARLY}{LEFT}\n")
    (receipt,), was_fought = paste(session, f"{EARLY}~~{LEFT}~~ (edited)\n{BOB}")
    assert "struck out" in receipt.refused[0] and not was_fought


def test_a_repeated_answer_is_not_taken_for_the_next_pause():
    session = game(f"{ARMIES}; set Stark.mages = 1; orders Stark: overturn ask; dice 1, 1, 1; round now")
    (receipt,), _ = paste(session, f"{EARLY}pass\n{LATER}let it stand\n")
    assert len(receipt.read_as) == 1 and "you have answered" in receipt.refused[0]
    assert session.evaluate("@Stark.1.morale") == 4


@pytest.mark.parametrize("below", ["unless Bob pays 500 gold", "except Frey 2"])
def test_a_condition_below_an_order_about_captives_stops_it(below):
    session = game(f"{ARMIES}; surrender Frey; round now")
    (receipt,), _ = paste(session, f"{EARLY}enlist Frey into Stark\n{below}\n")
    assert "condition" in receipt.refused[0] and not receipt.read_as


TWO = f"{ARMIES}; army Tully 1000; army West 1000; player Alice plays Tully; deploy Tully vs West"


@pytest.mark.parametrize("text", ["battle 2; ready", "Battle 2: ready", "battle 2\nready"])
def test_a_player_can_say_which_battle_they_are_ready_for(text):
    assert "Round 1" in report(game(TWO).paste(f"{EARLY}{text}\n", then_round=True))


def test_a_standing_order_that_could_never_act_is_not_taken():
    receipts, _ = paste(game(TWO), f"{EARLY}If Tully 1 drops to 3 morale Stark 1 retreats\n")
    assert "acts in one battle" in "".join(text for each in receipts for text in each.refused)


@pytest.mark.parametrize(
    ("rules", "text", "statements"),
    [
        ("border", "Stark 1 charges Frey 2", "tactic Stark.1 charge; deploy Stark.1 vs Frey.2"),
        ("warsystems", "Stark 1 attacks Frey 2 in a wedge", "tactic Stark.1 wedge; deploy Stark.1 vs Frey.2"),
    ],
)
def test_an_attack_with_a_tactic_is_drafted_whole(rules, text, statements):
    book = f'"{(EXAMPLES / "border-wars.war").as_posix()}"' if rules == "border" else rules
    session = game(f"rules {book}; {ARMIES}")
    assert f"read as {statements}." in paste(session, f"{EARLY}{text}\n")[0][0].drafts[0]
    assert "tactic Stark.2 charge" not in "".join(paste(session, f"{LATER}Stark 2 stops charging\n")[0][0].drafts)


def test_later_talk_does_not_make_an_edited_order_late():
    session = game(ARMIES)
    paste(session, f"{EARLY}{LEFT}\n{LATER}gl\n")
    assert paste(session, f"{EARLY}{RIGHT} (edited)\n{LATER}gl\n")[0][0].held == ["flank Frey.2 with Stark.3"]


def test_a_quotation_that_is_edited_in_is_no_struck_order():
    session = game(ARMIES)
    paste(session, f"{EARLY}{LEFT}\n")
    assert paste(session, f"{EARLY}{LEFT}\n> Stark 1 retreats\nnot a chance (edited)\n{BOB}")[1]


@pytest.mark.parametrize(
    "text",
    [
        f"Except for the rain it was a fine day.\n{LEFT}",
        f"{LEFT}\nIf we win 2 rounds drinks are on me",
        f"Battle 2\n{LEFT}",
    ],
)
def test_talk_beside_an_order_leaves_it_held(text):
    assert paste(game(ARMIES), f"{EARLY}{text}\n")[0][0].held == ["flank Frey.1 with Stark.3"]


def test_a_player_who_is_asked_in_two_battles_can_answer_both():
    pause = "set {0}.mages = 1; orders {0}: overturn ask; battle {1}; dice 1; round now"
    session = game(f"{TWO}; {pause.format('Stark', 1)}; {pause.format('Tully', 2)}")
    assert len(of_type(session.paste("battle 1\npass\nbattle 2\npass", player="Alice"), "RollStood")) == 2

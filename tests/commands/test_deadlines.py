"""The statements behind the bot's clock."""

import pytest

from bannerman import ScriptError, Session, report
from helpers import game, of_type

WAR = """
army North 4000; dragon Smoke joins North: rider Jon; army South 2000; dragon Ash joins South: rider Dany
player Alice plays North; player Bob plays South; deploy North vs South
"""


def idle(events):
    return {event.unit for event in of_type(events, "Waited")}


@pytest.mark.parametrize(
    ("said", "left_idle", "silent"),
    [
        ("as Bob: ready", {"Ash"}, ["Alice"]),
        ("as Alice: reserve North.4", {"North.3", "North.4", "Smoke"}, ["Bob"]),
        ("player Alice leaves; as Bob: ready", {"Ash"}, ["the game master"]),
        ("player Alice leaves; ready", {"North.3", "North.4", "Smoke"}, ["Bob"]),
        ("player Alice leaves; reserve North.4", {"North.3", "North.4", "Smoke"}, ["Bob"]),
    ],
)
def test_the_captain_directs_only_the_troops_of_the_silent(said, left_idle, silent):
    events = game(WAR + said).run("deadline now")
    assert (idle(events), of_type(events, "DeadlineMissed")[0].silent) == (left_idle, silent)


def test_the_captain_has_them_for_one_round():
    session = game("army N 9000; army S 4000; player Alice plays N; deploy N vs S")
    assert not idle(session.run("deadline now")) and idle(session.run("round now"))


def test_such_a_round_is_fought_again_as_it_was_unless_it_is_reopened():
    session = game(WAR + "as Bob: ready")
    first = of_type(session.run("deadline now"), "RoundEnded")
    assert of_type(session.run("undo round; round now"), "RoundEnded") == first
    assert "Smoke" in idle(session.run("undo round; reopen; round now"))


def test_after_reopen_nobody_is_ready_and_nobody_is_silent():
    session = game(WAR + "as Bob { ready }; as Alice { ready }; round; undo round; reopen")
    (receipt,) = session.run("orders", player="Bob")
    assert (receipt.ready, receipt.silent) == ([], [])


def test_the_missed_deadline_is_part_of_the_rounds_brief_message():
    post = report(game(WAR).run("deadline now"), "discord", brief=True)
    assert "\n\n" not in post and "the captain directs the troops of Alice and Bob" in post


@pytest.mark.parametrize(
    ("written", "told"),
    [
        ("24 hours", "24 hours"),
        ("1 day", "24 hours"),
        ("90 Minutes", "1 hour and 30 minutes"),
        ("73 hours", "3 days and 1 hour"),
        ("1 week", "7 days"),
        ("1w", "7 days"),
        ("48h", "2 days"),
        ("2D", "2 days"),
        ("90m", "1 hour and 30 minutes"),
        ("2 hrs", "2 hours"),
        ("1d12h", "36 hours"),
        ("1h 30m", "1 hour and 30 minutes"),
    ],
)
def test_a_deadline_is_told_back(written, told):
    assert report(Session(1).run(f"deadline {written}")) == f"Each round and each pause has {told}\n"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("deadline 2 months", "minutes, hours, days or weeks"),
        ("deadline 5ms", "minutes, hours, days or weeks"),
        ("deadline 48", "deadline 24 hours"),
        ("deadline 0h", "at least 1"),
        ("deadline 52w2d", "365"),
        ("deadline pause", "no deadline"),
        ("deadline 1h; deadline pause; deadline pause", "paused already"),
        ("deadline 1h; deadline pause; deadline off; deadline resume", "not paused"),
        ("as Bob: deadline pause", "only the game master"),
        ("as Bob: deadline resume", "only the game master"),
        ("deadline 0 hours", "at least 1"),
        ("deadline 366 days", "365"),
        ("deadline extend 1 hour", "no deadline"),
        ("as Bob: deadline off", "only the game master"),
        ("as Bob: deadline now", "only the game master"),
        ("ready", "not waiting for the game master"),
    ],
)
def test_refusals(script, words):
    with pytest.raises(ScriptError) as raised:
        game(WAR).run(script)
    assert words in str(raised.value)


def test_a_deadline_that_is_set_during_a_pause_says_that_it_is_paused():
    assert "Deadlines are paused" in report(game("deadline 1h; deadline pause").run("deadline 2h"))


@pytest.mark.parametrize(
    ("text", "offered"),
    [("deadline ", {"pause", "resume"}), ("deadline 2 ", {"hours", "weeks"}), ("deadline extend 2 d", {"days"})],
)
def test_completion(text, offered):
    found = {each.text for each in game(WAR).complete(text)}
    assert offered <= found and "men" not in found


def test_dice_before_a_unit_are_still_rolled():
    assert report(Session(1).run("dice 5; deadline 1d6 hours")).endswith("has 5 hours\n")

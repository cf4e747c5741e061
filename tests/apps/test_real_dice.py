import sys

import pytest

from helpers import call

if sys.platform == "win32":
    pytest.skip("there are no pseudo-terminals on Windows", allow_module_level=True)

from terminal import Terminal

CTRL_C, CTRL_D = "\x03", "\x04"
A, B = (f"{one}.1 throws 1d20 against {other}.1, for who loses morale:" for one, other in ("AB", "BA"))
KEEP = "Press Enter to keep this, or type back:"
WAR = "army A 2000; army B 1000; deploy A vs B; dice ask"


def answer(repl, *steps):
    """Type each answer, and wait for the question after it."""
    for typed, question in steps:
        row = repl.screen.cursor.y
        repl.send(typed if typed in (CTRL_C, CTRL_D) else f"{typed}\r")
        repl.wait_until(lambda row=row: repl.screen.cursor.y > row)
        repl.wait_for_prompt(question)


def test_each_result_is_shown_at_once_and_any_die_can_be_taken_back(tmp_path):
    with Terminal(folder=tmp_path, rows=100) as repl:
        repl.wait_for_prompt()
        answer(repl, (WAR, "bannerman>"), ("round", A), ("back", A), ("21", A), ("15", B), ("7", A))
        assert "no throw to take back" in repl.text and "give a face from 1 to 20" in repl.text
        assert "A.1: 15*  vs  B.1: 7*" in repl.text and "B.1 loses 1" in repl.text
        answer(repl, ("back", B), ("17", A), ("2", B), ("3", KEEP))
        assert "After round 1" in repl.text
        answer(repl, ("back", B), ("back", A), ("20", KEEP), ("", "bannerman>"))
        assert repl.text.count("B.1: 17*") == 1 and repl.text.count("Round 1") == 1
        answer(repl, ("save game.war", "bannerman>"))
    replayed = call("run", tmp_path / "game.war").stdout
    assert "A.1: 15*  vs  B.1: 17*" in replayed and "natural 20*" in replayed and "B.1: 7*" not in replayed


def test_a_stopped_round_keeps_each_throw_for_its_owner():
    with Terminal(rows=100) as repl:
        repl.wait_for_prompt()
        answer(repl, (WAR, "bannerman>"), ("round", A), ("15", B), (CTRL_C, "bannerman>"))
        repl.wait_for("round 1 | score: A 5 vs B 5 | waiting for orders | 1 throw kept")
        answer(repl, ("/r 1d20 + ?{Bonus} luck", "Bonus?"), ("2", "The game master throws 1d20 for luck:"))
        answer(repl, ("9", KEEP), ("", "bannerman>"), ("round", B), ("7", A), (CTRL_D, "bannerman>"))
        answer(repl, ("flank B.1", "bannerman>"), ("round", A), ("auto", "bannerman>"))
        assert repl.text.count("A.1: 15*  vs  B.1: 7*") == 2 and "A.2 flanks B.1" in repl.text
        assert repl.text.count("This used") == 1 and "This used 2 throws from a statement" in repl.text
        assert "= 11" in repl.text and repl.text.count("Bonus?") == 1
        repl.wait_until(lambda: "round 2" in repl.text and "throws kept" not in repl.text)


def test_throws_that_are_kept_on_leaving_wait_in_the_campaign(tmp_path):
    with Terminal("--campaign", tmp_path / "war", rows=100) as repl:
        repl.wait_for_prompt()
        answer(repl, (WAR, "bannerman>"), ("round", A), ("4", B), (CTRL_C, "bannerman>"), ("dice clear", "bannerman>"))
        answer(repl, ("round", A), ("15", B), ("7", A), (CTRL_D, "bannerman>"))
        repl.send(CTRL_D)
        assert repl.exit_status() == 0
    (tmp_path / "next.war").write_text("round")
    assert "A.1: 15*  vs  B.1: 7*" in call("run", "--campaign", tmp_path / "war", tmp_path / "next.war").stdout

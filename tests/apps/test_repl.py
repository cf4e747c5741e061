import re
import resource
import sys

import pytest

from helpers import call

if sys.platform == "win32":
    pytest.skip("there are no pseudo-terminals on Windows", allow_module_level=True)

from terminal import Terminal

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


@pytest.fixture
def repl(tmp_path):
    (tmp_path / "muster.war").write_text("army Stark: 3000 men, 1 mage; army Two Kings 2000; deploy Stark vs Two Kings")
    with Terminal("run", "-i", "--seed", 1, "muster.war", folder=tmp_path) as terminal:
        terminal.wait_for_prompt()
        yield terminal


def test_a_whole_battle_is_played_saved_and_exported(tmp_path):
    with Terminal(folder=tmp_path, rows=200) as repl:
        repl.wait_for_prompt()
        assert "army Stark 3000" in repl.text
        repl.enter("army Stark 3000")
        repl.enter("army Lannister 2000")
        assert "Next: deploy Stark vs Lannister" in repl.text
        repl.enter("deploy Stark vs Lannister")
        repl.wait_for("dragons | round 1 | score: Stark 5 vs Lannister 5 | waiting for orders")
        repl.enter("fight")
        outcome = re.search("Outcome: .*\n.*", repl.text)[0]
        repl.enter("export html report.html")
        repl.enter("save report.html", then="[y/N]")
        repl.enter("no")
        repl.enter("save game.war")
        repl.send(CTRL_D)
        assert repl.exit_status() == 0
    assert outcome in call("run", tmp_path / "game.war").stdout
    assert outcome.splitlines()[0] in (tmp_path / "report.html").read_text("utf-8")


def test_a_saved_game_is_replayed_with_the_roster_as_it_was(tmp_path):
    (tmp_path / "roster.csv").write_text("army,count\nStark,3000\n")
    with Terminal(folder=tmp_path) as repl:
        repl.wait_for_prompt()
        repl.enter('import "roster.csv"')
        repl.enter("save game.war")
        assert '"imported files"' in repl.text
    (tmp_path / "roster.csv").write_text("army,count\nStark,9000\n")
    assert "Army Stark: 3,000 men" in call("run", tmp_path / "game.war").stdout


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it limits the size of another process's files")
def test_a_save_that_fails_part_way_leaves_the_old_file(tmp_path):
    (tmp_path / "game.war").write_text("old")
    with Terminal(folder=tmp_path) as repl:
        repl.wait_for_prompt()
        repl.enter("army Stark 3000")
        resource.prlimit(repl.process.pid, resource.RLIMIT_FSIZE, (8, 8))
        repl.enter("save game.war", then="[y/N]")
        repl.enter("yes")
        assert 'cannot write "game.war"' in repl.text
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()} == {"game.war": "old"}


def test_completion(repl):
    repl.send("flank tw")
    repl.wait_for("Two Kings.2  1,000 men, morale 5")
    repl.send("\t")
    repl.wait_for("bannerman> flank Two Kings.1")
    repl.send("\r")
    repl.wait_for("Stark.3 will flank Two Kings.1")


def test_a_paste_is_shown_and_runs_on_confirmation(repl):
    paste = "\x1b[200~Tom — Today at 3:52 PM\rwe hold!\r**retreat Stark.1**\x1b[201~"
    for answer, status in (("no", "fighting"), ("yes", "retreated")):
        repl.send(paste)
        repl.wait_for_prompt("Run 1 order? [y/N]")
        assert "order  retreat Stark.1" in repl.text and "talk   we hold!" in repl.text
        repl.enter(answer)
        repl.enter("print @Stark.1.status")
        assert f"\n{status}\n" in repl.text


def test_a_pause_and_a_query_become_prompts(repl):
    repl.enter("orders Stark: overturn ask; dice 1; round", then="1 use mages, 2 pass?")
    repl.wait_for("waiting for Stark")
    repl.send("1\r")
    repl.wait_for("overturned by mages")
    repl.wait_for_prompt()
    repl.enter("/r 10 + ?{Stance|Bold,1|Wary,-1}", then="[Bold]?")
    repl.enter("wary")
    assert "= 9" in repl.text


def test_a_block_runs_when_it_closes_and_an_error_changes_nothing(repl):
    repl.enter("if true {", then="...")
    repl.enter("retreat Stark.1", then="...")
    repl.enter("retreat Strak }")
    assert "did you mean retreat Stark?" in repl.text
    repl.enter("print @Stark.1.status")
    assert "\nfighting\n" in repl.text


def test_ctrl_c_in_the_middle_of_a_statement_changes_nothing(repl):
    repl.enter("army A 300k; army B 300k")
    repl.send("if true { retreat Stark.1; odds A vs B }\r")
    repl.wait_for("Ctrl-C stops")
    repl.send(CTRL_C)
    repl.wait_for("Cancelled")
    repl.wait_for_prompt()
    repl.enter("print @Stark.1.status")
    assert "\nfighting\n" in repl.text and "Traceback" not in repl.raw


def test_leaving_with_unsaved_work_asks_first(repl):
    repl.enter("round")
    repl.send(CTRL_D)
    repl.wait_for_prompt("Leave anyway? [y/N]")
    repl.enter("no")
    repl.enter("quit", then="[y/N]")
    repl.send("y\r")
    assert repl.exit_status() == 0


def test_history_and_a_campaign_are_kept_between_runs(tmp_path):
    with Terminal("--campaign", tmp_path / "war") as first:
        first.wait_for_prompt()
        first.enter("army Remembered 1234")
    with Terminal("--campaign", tmp_path / "war") as second:
        second.wait_for_prompt()
        second.send(UP)
        second.wait_for("bannerman> army Remembered 1234")
        second.send("\r")
        second.wait_for("already the name of an army")


NOWHERE = "/dev/null/home"


@pytest.mark.parametrize(
    "setting",
    [
        {"TERM": "dumb"},
        {"NO_COLOR": "1"},
        {"columns": 24},
        {"HOME": NOWHERE, "XDG_CACHE_HOME": NOWHERE, "XDG_STATE_HOME": NOWHERE},
    ],
)
def test_poor_terminals_and_a_home_that_cannot_be_written(setting):
    with Terminal(**setting) as repl:
        repl.wait_for_prompt()
        repl.send("print 6 * 7\r")
        repl.wait_for("\n42\n")
        repl.wait_for_prompt()
        repl.send(CTRL_D)
        assert repl.exit_status() == 0
        coloured = re.search(r"\x1b\[(?:\d+;)*3[1-8][;m]", repl.raw)
        assert bool(coloured) == ("TERM" not in setting and "NO_COLOR" not in setting)

import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bannerman import CampaignError, ScriptError, Session, report
from bannerman.language.source import Source
from helpers import CASES, COMMAND, EXAMPLES, call, game, parse

PAUSING = """
import cautious
let bonus = 1/3
rule rounds = 3
dialect roll20
army A: 2000 men, 1 mage, family Umber; dragon D joins A: rider Ra
army B: 1000 men, 1 scorpion; dragon E joins B: rider Sif
orders A: overturn ask, flee ask
deploy A vs B
/cautious B
dice 1
round
odds 1d6; print @odds.mean + @bonus
use mages
/r 3d6>4
undo; redo; print @last
while @battle.winner == none and @A.overturns > 5 { round }
status
"""
SCRIPTS = [PAUSING, *(path.read_text("utf-8") for path in sorted(CASES.glob("*/campaigns/*00[0-3].war")))]
SCRIPTS += [
    (CASES / "dragons" / name).read_text("utf-8") for name in ("duel-pauses-to-flee.war", "asked-to-overturn.war")
]


def in_parts(path, statements, cuts):
    events = []
    for start, stop in zip([0, *cuts], [*cuts, len(statements)], strict=True):
        with Session(None if start else 1, campaign=path) as session:
            events += session.run("\n".join(statements[start:stop]))
    return events


def statements_of(script):
    return [statement.span.text for statement in parse(Source(script, "test"))]


@given(st.sampled_from(SCRIPTS), st.data())
@settings(max_examples=settings().max_examples // 3)
def test_a_script_cut_anywhere_gives_the_same_events(tmp_path_factory, script, data):
    statements = statements_of(script)
    cut = data.draw(st.integers(1, len(statements) - 1))
    assert in_parts(tmp_path_factory.mktemp("cut") / "war", statements, [cut]) == Session(1).run(script)


@pytest.mark.parametrize("script", [PAUSING, *SCRIPTS[-2:]])
def test_a_script_cut_at_every_statement_and_pause(tmp_path, script):
    statements = statements_of(script)
    assert in_parts(tmp_path / "war", statements, list(range(1, len(statements)))) == Session(1).run(script)


@pytest.fixture
def war(tmp_path):
    path = tmp_path / "war"
    result = call("run", "--campaign", path, "-", input="army A 3000; army B 2000; deploy A vs B; round")
    assert "Started a new campaign" in result.stderr
    return path


def run(path, script, *options):
    return call("run", "--campaign", path, *options, "-", input=script)


def test_a_failed_run_saves_nothing(war, tmp_path):
    before = war.read_bytes()
    assert "nothing from this run was saved" in run(war, "army C 1; fight; retreat Nobody").stderr
    assert war.read_bytes() == before
    assert run(tmp_path / "new", "army C 1; fight").exit_code == 1
    assert not (tmp_path / "new").exists()


def test_what_was_not_saved_is_not_written_as_a_post(war):
    assert run(war, "round; flank Nobody", "--format", "discord").stdout == ""


def test_private_advice_does_not_reach_the_log(war):
    assert "Advice" in run(war, "advise B").stdout
    assert "Advice" not in call("log", "--campaign", war, "--all").stdout


def test_undo_across_runs_throws_the_same_dice(war):
    first = run(war, "round").stdout
    assert "Undone: round" in run(war, "undo").stdout
    assert run(war, "round").stdout == first
    assert call("log", "--campaign", war, 1).stdout.count("Undone: round") == 1


def test_undoing_the_very_first_statement_keeps_the_dice(tmp_path):
    first = run(tmp_path / "war", "/r 10d100").stdout
    run(tmp_path / "war", "undo")
    assert run(tmp_path / "war", "/r 10d100").stdout == first


def test_history_is_not_worked_out_again(war):
    before = call("log", "--campaign", war, 1, "--round", 1).stdout
    run(war, "rule die = 6; rule damage = 3; fight")
    assert call("log", "--campaign", war, 1, "--round", 1).stdout == before
    assert "Round 1" in before and "Round 2" not in before


def test_the_seed_is_in_no_report_or_export(tmp_path):
    shown = run(tmp_path / "war", "/r 1d6; status", "--seed", "hunter2").output
    shown += call("log", "--campaign", tmp_path / "war", "--format", "json", "--gm").output
    assert "hunter2" not in shown + call("log", "--campaign", tmp_path / "war", "--export").output


def test_the_export_holds_the_whole_campaign(war):
    export = json.loads(call("log", "--campaign", war, "--export").stdout)
    assert sorted(unit["name"] for unit in export["state"]["units"].values()) == ["A.1", "A.2", "A.3", "B.1", "B.2"]
    assert export["events"][-1]["type"] == "round_ended"


def alter(path, *commands):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for command in commands:
            database.execute(command)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_text("army Stark 3000\n" * 50), "not a Bannerman campaign"),
        (lambda path: path.write_text("x"), "not a Bannerman campaign"),
        (lambda path: (path.unlink(), alter(path, "CREATE TABLE other (x)")), "not a Bannerman campaign"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "damaged"),
        (lambda path: alter(path, "UPDATE records SET data = 'x' WHERE kind = 'units'"), "damaged"),
        (lambda path: alter(path, "DELETE FROM records WHERE kind = 'units'"), "damaged"),
        (
            lambda path: alter(path, "CREATE TRIGGER t AFTER INSERT ON records BEGIN DELETE FROM records; END"),
            "damaged",
        ),
        (lambda path: alter(path, "PRAGMA user_version = 4"), "newer version"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(war, spoil, reason):
    spoil(war)
    before = war.read_bytes()
    result = run(war, "round")
    assert (result.exit_code, war.read_bytes()) == (1, before)
    assert reason in result.stderr


def test_a_seed_is_refused_for_an_existing_campaign(war):
    assert "--seed cannot be used" in run(war, "round", "--seed", "1").stderr


@pytest.mark.parametrize(
    ("pragma", "reason"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_file_that_cannot_be_written_loses_nothing(war, pragma, reason):
    before = war.read_bytes()
    with Session(campaign=war) as session, pytest.raises(CampaignError, match=reason):
        session._store.backend._db.execute(f"PRAGMA {pragma}")
        session.run("army Horde 1000k")
    assert war.read_bytes() == before


def test_a_saved_macro_cannot_read_files(war, tmp_path):
    (tmp_path / "private.war").write_text("print 1")
    run(war, f'macro peek() {{ import "{tmp_path / "private.war"}" }}')
    assert "cannot import a file" in run(war, "/peek").stderr


@pytest.mark.slow
def test_a_killed_run_leaves_the_campaign_as_before_or_as_after(war, tmp_path):
    script = tmp_path / "long.war"
    script.write_text("fight; army C 600k; army D 600k; deploy C vs D; fight")
    copy = tmp_path / "copy"

    def start():
        shutil.copy(war, copy)
        return subprocess.Popen([*COMMAND, "run", "--quiet", "--campaign", copy, script])

    def export(path):
        with Session(campaign=path) as session:
            return session.export()

    assert start().wait() == 0
    either, caught_writing = (export(war), export(copy)), 0
    for milliseconds in (0, 0, 1, 2, 4, 8, 16, 32):
        process = start()
        while process.poll() is None and not copy.with_name("copy-journal").exists():
            pass
        time.sleep(milliseconds / 1000)
        process.kill()
        process.wait()
        caught_writing += copy.with_name("copy-journal").exists()
        assert export(copy) in either
        copy.with_name("copy-journal").unlink(missing_ok=True)
    assert caught_writing


def test_what_is_saved_as_a_script_replays():
    session = Session(answers={"Bonus": "3"})
    events = session.run(PAUSING.replace("use mages", 'use mages; seal; stir "x"\n/r 9d20 + ?{Bonus}\nreveal'))
    replayed = Session().run(session.as_script())
    assert [each for each in replayed if type(each).__name__ == "Rolled"] == [
        each for each in events if type(each).__name__ == "Rolled"
    ]
    assert report(replayed).count("Round 1") == 1


def test_a_failed_statement_changes_nothing_dice_included():
    session = game("army A 3000; army B 2000; deploy A vs B; dice 20, 20")
    before = session.export()
    with pytest.raises(ScriptError):
        session.run("if true { fight; army C 1; assert false }")
    assert session.export() == before
    assert session.run("fight") == game("army A 3000; army B 2000; deploy A vs B; dice 20, 20").run("fight")


def test_the_example_war(tmp_path):
    for part in sorted((EXAMPLES / "war").iterdir()):
        assert call("run", "--campaign", tmp_path / "war", part).exit_code == 0
    assert call("log", "--campaign", tmp_path / "war").stdout.count(" vs ") == 2

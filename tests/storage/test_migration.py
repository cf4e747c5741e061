"""Campaigns that earlier versions saved. The files in campaigns/ are never made again: if one fails, write a migration.

NAME.json is what 0.1.0 exported. NAME.steps.json holds statements that 0.1.0 ran on the file, with what it printed.
"""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest

from bannerman import CampaignError, ScriptError, Session, report
from helpers import ROOT, call, of_type

FOLDER = ROOT / "tests" / "campaigns"


def copy_of(name, folder):
    return shutil.copy(FOLDER / f"format-1-{name}.campaign", folder / "war")


def saved(name, ending):
    return json.loads((FOLDER / f"format-1-{name}{ending}").read_text("utf-8"))


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def export(path):
    with Session(campaign=path) as session:
        return json.loads(session.export())


def figures(text):
    """The dice, totals and losses. 0.1.0 did not number its rolls, name both rollers, or draw a dragon's pip."""
    return re.findall(r"(?<![\w.])\d+(?![\d.])\*?|●+|Undone.*|Redone.*|Paused.*", text)


def holds(now, then):
    """Later versions may add to what was saved, but not change it."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items() if value is not None)
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@pytest.mark.parametrize("name", ["dragons", "warsystems"])
def test_a_campaign_opens_whole_and_plays_on(name, tmp_path):
    war, then = copy_of(name, tmp_path), saved(name, ".json")
    now = export(war)
    assert holds(now["events"], then["events"])
    for table in ("units", "commanders", "names", "declared"):
        assert holds(now["state"][table], then["state"][table])
    assert {name: each["value"] for name, each in now["state"]["variables"].items()} == then["state"]["variables"]
    with Session(campaign=war) as session:
        session.run("undo; redo; status; /volley" + ("; use mages" if name == "dragons" else "") + "; retreat B")
        assert session.evaluate("@battle.winner") == "A"


@pytest.mark.parametrize("name", ["sealed", "duel"])
def test_undo_redo_and_a_pause_go_on_as_they_did(name, tmp_path):
    with Session(campaign=copy_of(name, tmp_path)) as session:
        for statement, printed in saved(name, ".steps.json"):
            try:
                assert figures(report(session.run(statement))) == figures(printed), statement
            except ScriptError as error:
                assert error.message == printed, statement


def test_an_open_seal_still_verifies(tmp_path):
    war = copy_of("sealed", tmp_path)
    assert call("run", "--campaign", war, "-", input="pass; reveal").exit_code == 0
    for selection in ([], ["2"]):
        result = call("verify", input=call("log", "--campaign", war, "--format", "json", *selection).stdout)
        assert "Confirmed" in result.stdout and "not yet revealed" not in result.stdout


def test_a_round_from_before_the_migration_is_left_to_undo(tmp_path):
    assert "0.1.0" in call("run", "--campaign", copy_of("sealed", tmp_path), "-", input="undo round").stderr


def test_looking_leaves_the_file_alone_and_the_first_write_keeps_a_copy(tmp_path):
    war = copy_of("dragons", tmp_path)
    before, whole = war.read_bytes(), export(war)
    assert "Waiting for A" in call("run", "--campaign", war, "-", input="status; battles; log 1").stdout
    assert "Round 1" in call("log", "--campaign", war, 2).stdout
    assert "A wins" in call("odds", "--campaign", war, "if { use mages; retreat B }").stdout
    assert call("run", "--campaign", war, "-", input="pass; assert false").exit_code == 1
    assert (war.read_bytes(), files_in(tmp_path)) == (before, ["war"])

    assert "war.format-1" in call("run", "--campaign", war, "-", input="pass").stderr
    assert (format_of(war), format_of(tmp_path / "war.format-1")) == (3, 1)
    assert export(tmp_path / "war.format-1") == whole


def test_a_different_copy_is_not_overwritten(tmp_path):
    (tmp_path / "war.format-1").write_text("somebody's")
    call("run", "--campaign", copy_of("dragons", tmp_path), "-", input="pass")
    assert (tmp_path / "war.format-1").read_text() == "somebody's"
    assert format_of(tmp_path / "war.format-1.2") == 1


def test_a_read_only_file_can_be_looked_at(tmp_path, monkeypatch):
    war, connect = copy_of("dragons", tmp_path), sqlite3.connect
    # Permissions do not stop root, so SQLite is told directly.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda address, *more, **named: connect(f"{address.as_uri()}?mode=ro", *more, uri=True, **named),
    )
    with Session(campaign=war) as session:
        assert report(session.run("status; print @A.men; odds 1d2")).count("\n2000\n") == 1
        with pytest.raises(CampaignError, match="read-only"):
            session.run("pass")
    assert files_in(tmp_path) == ["war"]


def test_two_programs_may_both_have_it_open(tmp_path):
    war = copy_of("dragons", tmp_path)
    with Session(campaign=war) as one, Session(campaign=war) as other:
        one.run("let n = 1")
        other.run("let n = @n + 1")
        assert one.evaluate("@n") == 2


def test_a_damaged_file_is_refused(tmp_path):
    war = copy_of("dragons", tmp_path)
    with closing(sqlite3.connect(war, isolation_level=None)) as database:
        database.execute("UPDATE state SET value = CAST('{}' AS BLOB) WHERE key = 'now'")
    assert "damaged" in call("run", "--campaign", war, "-", input="pass").stderr


KILLED_AT = """
import os, sqlite3, sys
from bannerman import Session

left, connect = int(sys.argv[2]), sqlite3.connect

def step(*ignored):
    global left
    left -= 1
    if not left:
        os._exit(9)

def watched(*arguments, **named):
    step()
    database = connect(*arguments, **named)
    # A small cache makes SQLite write to the file before it commits.
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(lambda sql: sql.startswith(("SELECT", "INSERT")) and "'game'" not in sql or step())
    return database

sqlite3.connect = watched
with Session(campaign=sys.argv[1]) as session:
    session.run("use mages")
    step()
"""


@pytest.mark.slow
def test_a_migration_killed_at_any_point_leaves_a_campaign_that_opens_whole(tmp_path):
    before, outcomes, journals = export(copy_of("dragons", tmp_path)), [], 0
    for steps in count(1):
        folder = tmp_path / str(steps)
        folder.mkdir()
        war = copy_of("dragons", folder)
        status = subprocess.call([sys.executable, "-c", KILLED_AT, war, str(steps)])
        journals += (folder / "war-journal").exists()
        outcomes.append(export(war))
        assert all(export(copy) == before for copy in folder.glob("war.format-1*"))
        assert call("run", "--campaign", war, "-", input="let n = 1").exit_code == 0
        # A process that is killed cannot delete its temporary file.
        assert [name for name in files_in(folder) if not name.startswith(".bannerman-")] == ["war", "war.format-1"]
        if status != 9:
            break
    assert status == 0 and journals > 5
    assert before != outcomes[-1] and all(each in (before, outcomes[-1]) for each in outcomes)


def test_a_campaign_of_0_2_0_opens_whole_and_plays_on(tmp_path):
    saved = ROOT / "tests" / "campaigns" / "format-2-players"
    with Session(campaign=shutil.copy(f"{saved}.campaign", tmp_path)) as session:
        assert report(session.log(), "json", gm=True) == saved.with_suffix(".jsonl").read_text("utf-8")
        assert session.run("orders", player="Alice")[0].held == ["reserve North.3"]
        (first,) = of_type(session.log(2), "RoundEnded")
        assert of_type(session.run("undo; battle 2; undo round; round"), "RoundEnded") == [first]
        session.run("deadline now; reveal")
        (tmp_path / "record").write_text(report(session.log(), "json"), "utf-8")
    assert call("verify", tmp_path / "record").exit_code == 0


@pytest.fixture
def undone_by_0_3_0(tmp_path):
    """Release 0.3.0 ran these statements. The message "reserve Nobody" was pasted as Ann's.

    army A 2000; army B 1000; player Ann plays A; deploy A vs B; round now; advance 1 week; let n = 1
    as Ann: /r 1d100; undo; (her message); undo; as Ann: /r 1d6 + 1d100
    """
    with Session(campaign=shutil.copy(FOLDER / "format-2-undone.campaign", tmp_path)) as session:
        yield session


@pytest.mark.parametrize("more", ["", "undo", "undo; undo; redo"])
def test_a_saved_script_undoes_the_rolls_and_messages_that_0_3_0_undid(undone_by_0_3_0, more):
    undone_by_0_3_0.run(more)
    replayed = Session()
    replayed.run(undone_by_0_3_0.as_script())
    assert replayed.evaluate("[@n, 1d1000000]") == undone_by_0_3_0.evaluate("[@n, 1d1000000]")


def test_a_round_of_0_3_0_can_be_undone_after_weeks_in_which_no_event_ran(undone_by_0_3_0):
    assert of_type(undone_by_0_3_0.run("undo round"), "RoundUndone")


def test_a_starting_morale_that_0_3_0_did_not_note_is_not_taken_for_0(undone_by_0_3_0):
    with pytest.raises(ScriptError, match="did not note its morale"):
        undone_by_0_3_0.evaluate("@A.starting_morale")

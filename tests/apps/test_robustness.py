"""Damaged files, reports that cannot be written, and runs that would never end."""

import os
import random
import sqlite3
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from bannerman import CampaignError, ScriptError, Session, limits, report
from helpers import COMMAND, call, game

WAR = 'army A 2000; army B 1000; let x = 5; deploy A vs B; when @x > 9 { retreat A }; round; /em "hello"'


@pytest.fixture
def war(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(WAR)
    return tmp_path / "war"


def contents(path):
    with Session(campaign=path) as session:
        return session.export(), session.as_script(), session.run("undo; undo; status")


def test_a_flipped_bit_is_refused_or_changes_nothing(war):
    data, copy = war.read_bytes(), war.with_name("copy")
    wanted, chance, refused = contents(war), random.Random(1), 0
    for place in chance.sample([place for place, byte in enumerate(data) if byte], 500):
        copy.write_bytes(data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :])
        try:
            assert contents(copy) == wanted, place
        except CampaignError:
            refused += 1
    assert refused > 100


def test_an_unknown_error_of_sqlite_keeps_its_name(war, monkeypatch):
    error = sqlite3.OperationalError("locking protocol")
    error.sqlite_errorname = "SQLITE_PROTOCOL"
    monkeypatch.setattr(sqlite3, "connect", mock.Mock(side_effect=error))
    with pytest.raises(CampaignError, match="cannot be used: locking protocol"):
        Session(campaign=war)


def test_a_backup_is_whole_while_the_campaign_is_open_and_overwrites_nothing(war):
    copy = war.with_name("copy")
    with Session(campaign=war) as session:
        assert call("backup", "--campaign", war, copy).exit_code == 0
        before = session.export()
        session.run("round")
    assert "already exists" in call("backup", "--campaign", war, copy).stderr
    assert contents(copy)[0] == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
@pytest.mark.parametrize("output", [">/dev/full", ">&-"])
def test_a_round_whose_report_cannot_be_written_is_said_to_be_saved(war, output):
    command = ["sh", "-c", f'"$@" {output}', "sh", *COMMAND, "run", "--campaign", war, "-"]
    result = subprocess.run(command, input="let x = 6; /r 1d6", text=True, capture_output=True, check=False)
    assert (result.returncode, "HAS been saved" in result.stderr, "Traceback" in result.stderr) == (3, True, False)
    with Session(campaign=war) as session:
        assert session.evaluate("@x") == 6


def test_ctrl_c_after_saving_says_so(war, monkeypatch):
    monkeypatch.setattr("bannerman.apps.terminal.report", mock.Mock(side_effect=KeyboardInterrupt))
    assert "HAS been saved" in call("run", "--campaign", war, "-", input="let x = 6").stderr


def test_the_output_of_a_whole_paste_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "OUTPUT_CHARACTERS", 100_000)
    with pytest.raises(ScriptError, match="limit of 100,000 characters"):
        Session(1).paste(f'/let s = "{"x" * 1000}"\n' + "/repeat 30 { print @s }\n" * 20)


def test_the_work_of_a_whole_paste_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "PASTE_WORK", 5_000)
    with pytest.raises(ScriptError, match="limit of 5,000 steps"):
        Session(1).paste("/repeat 3000 { let n = 1 }\n" * 20)


def test_players_standing_orders_cannot_make_the_odds_endless():
    session = game("army A 3000; army B 3000; player Al plays A; deploy A vs B")
    session.run("when true { repeat 9999 { let n = 1 } }\n" * 20, player="Al")
    with pytest.raises(ScriptError, match="in one trial"):
        session.run("odds")


@pytest.mark.parametrize("format", ["markdown", "discord", "bbcode", "html", "text"])
def test_links_and_direction_marks_do_not_act(format):
    text = report(Session(1).run("/say join discord.gg/abc \u200ea\u200fb\u061c"), format)
    assert not {"\u200e", "\u200f", "\u061c"} & set(text)
    assert ("discord.gg/" in text) == (format in ("html", "text"))


def test_a_bare_number_and_bracket_is_no_list():
    assert "8\\)" in report(Session(1).run('print "8)"'), "markdown")


def test_a_star_that_the_shell_expanded_is_refused(tmp_path, monkeypatch):
    (tmp_path / "notes").touch()
    monkeypatch.chdir(tmp_path)
    assert "use quotes" in call("roll", "2d6", "notes", "2").stderr


def test_units_that_join_one_army_cost_no_copy_of_it_and_can_be_undone(tmp_path):
    def size(units):
        with Session(1, campaign=tmp_path / str(units)) as session:
            session.run("army A 1000\n" + "".join(f"unit U{n} joins A: 1000 men\n" for n in range(units)))
            size = session.campaign.stat().st_size
            session.run("undo\n" * 20 + "redo\n" * 10)
            assert session.evaluate("@A.men") == 1000 * (units - 9)
            return size

    assert size(1000) < 13 * size(100)


@pytest.mark.parametrize("name", ["x" * 300, "x" * 300 + "/x", "loop", "a.war/x"], ids=lambda name: name[-8:])
@pytest.mark.parametrize(
    "arguments",
    [
        "run NAME",
        "run NAME --output out",
        "run a.war --output NAME",
        "run a.war --pictures NAME",
        "run a.war --campaign NAME",
        "roster NAME.csv",
        "log --campaign NAME",
        "backup --campaign NAME",
        "backup --campaign war NAME",
    ],
)
def test_a_name_that_no_file_can_have_is_an_error(war, monkeypatch, arguments, name):
    monkeypatch.chdir(war.parent)
    Path("a.war").write_text("print 1")
    Path("loop").symlink_to("loop")
    result = call(*arguments.replace("NAME", name).split())
    assert result.exit_code in (1, 2) and "error: " in result.stderr.lower()


@pytest.mark.parametrize("name", ["a\0.war", "a\0.csv", "x" * 300, "loop"], ids=lambda name: repr(name[-8:]))
def test_a_name_that_no_file_can_have_is_an_error_in_a_program(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("loop").symlink_to("loop")
    with pytest.raises(ScriptError, match=r"cannot read|cannot be the name of a file"):
        Session().run(f'import "{name}"')
    with pytest.raises(CampaignError, match="cannot be opened"):
        Session(campaign=name)


NOT_UTF_8 = os.fsdecode(b"Ren\xe9")


@pytest.mark.parametrize("option", ["--as", "--for", "--answer"])
def test_an_option_that_is_not_utf_8_is_refused(war, option):
    result = call("roll", "?{q}", "--campaign", war, option, f"q={NOT_UTF_8}")
    assert result.exit_code == 2 and option in result.stderr and "not UTF-8" in result.stderr


def test_a_program_may_pass_text_that_is_not_utf_8(war):
    with Session(campaign=war, answers={"q": NOT_UTF_8}) as session:
        assert "Ren\ufffd" in report(session.run("/em ?{q}"))
        with pytest.raises(ScriptError, match="no player"):
            session.run("status", player=NOT_UTF_8)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_the_home_and_the_working_folder_need_not_be_utf_8_nor_the_input_open(tmp_path):
    (folder := tmp_path / NOT_UTF_8).mkdir()
    (folder / "a.war").write_text('import "b.war"')
    (folder / "b.war").write_text("let x = 7; print @x")
    command = ["sh", "-c", 'XDG_CACHE_HOME=$PWD "$@" <&-', "sh", *COMMAND, "run", "a.war", "-", "--campaign", "war"]
    assert subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout == b"7\n"


def test_on_windows_the_console_is_asked_for_colours(monkeypatch):
    monkeypatch.setitem(sys.modules, "colorama", colorama := mock.Mock())
    monkeypatch.setattr("bannerman.apps.terminal.sys", mock.Mock(platform="win32"))
    call("roll", "1")
    colorama.just_fix_windows_console.assert_called_once_with()

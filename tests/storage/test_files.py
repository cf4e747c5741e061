"""Files that are written whole or not at all, and campaign files that other programs move."""

import compileall
import os
import shutil
import stat
import subprocess
from unittest import mock

import pytest

from bannerman import CampaignError, Session
from bannerman.service.table.host import Host
from bannerman.storage.files import write_whole
from helpers import COMMAND, ROOT, call


@pytest.fixture
def war(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run("army A 9000; army B 9000; let x = 1; deploy A vs B; round")
    return tmp_path / "war"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_a_shell(line, folder, *arguments):
    return subprocess.run(["sh", "-c", line, "sh", *COMMAND, *arguments], cwd=folder, text=True, capture_output=True)


def test_a_backup_touches_no_other_file(war, tmp_path):
    campaign = war.rename(tmp_path / "war.copying")
    before = campaign.read_bytes()
    assert call("backup", "--campaign", campaign, war).exit_code == 0
    assert files_in(tmp_path).keys() == {"war", "war.copying"} and campaign.read_bytes() == before


def test_a_migration_touches_no_other_file(tmp_path):
    war = shutil.copyfile(ROOT / "tests/campaigns/format-2-players.campaign", tmp_path / "war")
    (tmp_path / "war.copying").write_text("mine")
    (tmp_path / "war.format-2").symlink_to("on a disk that is unplugged")
    assert call("run", "--campaign", war, "-", input="let x = 1").exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"war", "war.copying", "war.format-2", "war.format-2.2"}
    assert (tmp_path / "war.copying").read_text() == "mine" and (tmp_path / "war.format-2").is_symlink()


@pytest.mark.parametrize("name", ["war-journal", "war-wal"])
def test_a_file_with_a_name_that_sqlite_uses_is_kept(war, tmp_path, name):
    with Session(campaign=war) as session:
        (tmp_path / name).write_text("Dear diary")
        with pytest.raises(CampaignError, match=f'needs the name "{name}"'):
            session.run("let x = 2")
    assert f'needs the name "{name}"' in call("log", "--campaign", war).stderr
    assert (tmp_path / name).read_text() == "Dear diary"


@pytest.mark.parametrize(
    "arguments", ["log --format html --output old", "log --export --output old", "log 1 --pictures .", "backup copy"]
)
def test_a_write_that_fails_part_way_changes_nothing(war, tmp_path, arguments):
    for name in ("old", "battle-1.png"):
        (tmp_path / name).write_text("last week's")
    before = files_in(tmp_path)
    # Bytecode that Python cached under the limit would be cut short, and break every later import.
    compileall.compile_dir(ROOT / "interpreter", quiet=1)
    # Under the limit, Python would leave half a .pyc file, which breaks every later import of that module.
    result = in_a_shell('ulimit -f 8; PYTHONDONTWRITEBYTECODE=1 "$@" --campaign war', tmp_path, *arguments.split())
    assert result.returncode == 1 and "error: cannot write" in result.stderr
    assert files_in(tmp_path) == before


def test_a_file_keeps_its_permissions_and_links(tmp_path):
    report, link = tmp_path / ("r" * 255), tmp_path / "link"
    report.touch()
    report.chmod(0o660)
    link.symlink_to(report)
    write_whole(link, b"new")
    assert link.is_symlink() and report.read_bytes() == b"new" and stat.S_IMODE(report.stat().st_mode) == 0o660


def test_a_read_only_file_is_not_replaced(war, monkeypatch):
    # The tests may be run by root, to whom no file is read-only.
    monkeypatch.setattr(os, "access", mock.Mock(return_value=False))
    with pytest.raises(PermissionError):
        write_whole(war, b"new")
    assert war.read_bytes().startswith(b"SQLite")


@pytest.mark.parametrize("redirection", [">> log", "| cat >> log"])
def test_output_to_a_stream_goes_into_that_stream(tmp_path, redirection):
    in_a_shell(f'echo old > log; "$@" roll 1+1 --quiet --output /dev/fd/1 {redirection}', tmp_path)
    assert files_in(tmp_path) == {"log": b"old\n2\n"}


DISPLACEMENTS = {
    "replaced by another file": lambda war, copy: copy.replace(war),
    "deleted, moved or renamed": lambda war, copy: war.unlink(),
    "moved or renamed": lambda war, copy: war.replace(copy),
    "overwritten by an older copy": lambda war, copy: war.write_bytes(copy.read_bytes()),
}


@pytest.mark.parametrize("cause", DISPLACEMENTS)
@pytest.mark.parametrize("script", ["let x = 3", '/em "is only added to the log"'])
def test_a_campaign_that_is_displaced_while_open_takes_no_more_writes(war, tmp_path, cause, script):
    copy = shutil.copyfile(war, tmp_path / "copy")
    with Session(campaign=war) as session:
        session.run("let x = 2")
        DISPLACEMENTS[cause](war, copy)
        before = files_in(tmp_path)
        with pytest.raises(CampaignError, match=f"{cause} while it was open"):
            session.run(script)
    assert files_in(tmp_path) == before


def test_a_campaign_that_is_replaced_in_the_middle_of_a_write_says_so(war, tmp_path):
    copy = shutil.copyfile(war, tmp_path / "copy")
    with Session(campaign=war) as session, pytest.raises(CampaignError, match="replaced while it was open"):
        session.transact(lambda run: (run.play(session.parse('/em "waves"')), copy.replace(war)))


def test_the_game_in_a_deleted_campaign_can_still_be_saved_as_a_script(war):
    with Session(campaign=war) as session:
        war.unlink()
        assert "let x = 1" in session.as_script()


def test_an_app_that_serves_a_war_loses_none_of_its_own_rows_silently(war):
    with Session(campaign=war) as session:
        host = Host(session)
        session._store.backend._db.execute("PRAGMA query_only = ON")
        with pytest.raises(CampaignError, match="read-only"):
            host.transact(lambda run: run.transaction.write({("app", "cursor"): b"1"}))
        war.unlink()
        with pytest.raises(CampaignError, match="deleted"):
            host.tick(1, mock.Mock())


@pytest.mark.parametrize("ending", ["-wal", "-journal"])
@pytest.mark.parametrize("command", [["backup"], ["status", "--output"]])
def test_nothing_is_written_under_a_name_that_the_campaign_needs(war, command, ending):
    result = call(*command, f"{war}{ending}", "--campaign", war)
    assert result.exit_code == 1 and "needs that name" in result.stderr
    assert list(files_in(war.parent)) == ["war"]


@pytest.mark.parametrize("commits", [1, 3])
def test_a_campaign_that_is_overwritten_by_a_diverged_copy_takes_no_more_writes(war, tmp_path, commits):
    with Session(campaign=war) as session:
        session.run("let x = 2")
        copy = shutil.copyfile(war, tmp_path / "copy")
        session.run("let x = 3")
        with Session(campaign=copy) as elsewhere:
            for _ in range(commits):
                elsewhere.run("let x += 10")
        war.write_bytes(copy.read_bytes())
        with pytest.raises(CampaignError, match="overwritten by a different copy"):
            session.run("let x = 4")


def test_any_number_of_other_programs_may_write_meanwhile(war):
    with Session(campaign=war) as session:
        session.run("let x = 0")
        for _ in range(20):
            with Session(campaign=war) as other:
                other.run("let x += 1")
            assert session.evaluate("@x") > 0
        session.run("let x += 1")
        assert session.evaluate("@x") == 21

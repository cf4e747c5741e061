"""A script that `save` writes replays the files that were imported as they were then."""

import json
from pathlib import Path

import pytest

from bannerman import CampaignError, Session, report
from bannerman.commands.imports import COPIES
from helpers import call, game


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("war/lists").mkdir(parents=True)


def replayed(session, question):
    """Save the game in another folder, spoil every file that it read, and run the saved script."""
    Path("saved").mkdir()
    Path("saved/game.war").write_text(f"{session.as_script()}{question}")
    assert session.write_imported_files(Path("saved")) == Path("saved/imported files")
    for path in Path("war").rglob("*.*"):
        path.write_text("spoilt")
    result = call("run", "--quiet", "saved/game.war")
    assert result.exit_code == 0, result.stderr
    return result.stdout.split()


def test_each_version_of_a_roster_is_replayed_from_a_campaign():
    with Session(1, campaign="war.campaign") as session:
        for men in (3000, 5000):
            Path("war/roster.csv").write_text(f"army,count\nStark,{men}\n")
            session.run('import "war/roster.csv"; print @Stark.men; set Stark.1.men -= 100')
    with Session(campaign="war.campaign") as session:
        assert replayed(session, "print @Stark.men") == ["3000", "4900", "4800"]


def test_a_rulebook_a_script_and_all_that_they_import_are_replayed():
    Path("war/ours.war").write_text('rules dragons\nimport "lists/figures.war"')
    Path("war/lists/figures.war").write_text("let levy = 7")
    Path("war/start.war").write_text(f'import "lists/road.json"\nimport "{Path("war/lists/roster.csv").absolute()}"')
    Path("war/lists/road.json").write_text(json.dumps({"name": "Road", "results": [{"text": "rain"}]}))
    Path("war/lists/roster.csv").write_text("army,count\nStark,2000\n")
    session = game('rules "war/ours.war"; import "war/start.war"')
    assert replayed(session, "print @levy; print road(); print @Stark.men") == ["7", "rain", "2000"]


def test_a_loop_that_imports_several_files_is_replayed():
    Path("war/one.war").write_text("let total += 1")
    Path("war/ten.war").write_text("let total += 10")
    session = game('let total = 0; for file in ["war/one.war", "war/ten.war", "war/one.war"] { import @file }')
    assert replayed(session, "print @total") == ["12"]


@pytest.mark.parametrize("script", ['"war/each.war"', "@script"])
def test_a_script_that_imports_another_file_at_each_turn_of_a_loop_is_replayed(script):
    Path("war/each.war").write_text('if @turn == 1 { import "one.war" } else { import "ten.war" }')
    Path("war/one.war").write_text("let total += 1")
    Path("war/ten.war").write_text("let total += 10")
    session = game(f'let total = 0; let script = "war/each.war"; for n in 1..3 {{ let turn = @n; import {script} }}')
    assert replayed(session, "print @total") == ["21"]


def test_a_copy_that_has_been_edited_is_not_overwritten():
    Path("war/one.war").write_text("let total = 1")
    session = game('import "war/one.war"')
    (copy,) = session.write_imported_files(Path()).glob("*/one.war")
    session.write_imported_files(Path())
    copy.write_text("let total = 2")
    with pytest.raises(ValueError, match="has been changed"):
        session.write_imported_files(Path())
    assert copy.read_text() == "let total = 2"


def test_a_game_that_imported_no_file_needs_no_copies():
    session = game("import supply")
    assert session.write_imported_files(Path("saved")) is None
    assert "supply" in report(Session().run(f"{session.as_script()}help supply"))


def test_a_campaign_cannot_have_a_copy_written_outside_the_folder():
    session = game("army Stark 1000")
    session.transact(lambda run: run.transaction.write({(COPIES, "ab/../../../outside"): b"x"}))
    with pytest.raises(CampaignError):
        session.write_imported_files(Path("war"))
    assert not Path("outside").exists()

"""Importing a roster that was imported before."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from bannerman import ScriptError, Session, report
from helpers import call, game, of_type

SHEET = """army,unit,count,kind,leader,int,gold,player,family
Stark,,3000,,Robb,2,300,Al,Umber
,,2,mages,,,,,
,Van,1000,archers,,,,,
Reach,,2000,,,,,,
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(session, text, name="roster.csv"):
    Path(name).write_text(text, "utf-8")
    return report(session.run(f'import "{name}"'))


def played(script=""):
    session = game("track gold")
    load(session, SHEET)
    session.run(script)
    return session


def read(session, *references):
    return [of_type(session.run(f"print {each}"), "Printed")[0].text for each in references]


def sizes(session, name):
    return read(session, f"[@u.men for u in @{name}.units]")[0]


def test_the_same_sheet_changes_nothing_that_happened_in_play():
    session = played("set Stark.1.men = 700; set Stark.gold = 10; set Robb.int = 0; set Stark.leader = Ned")
    before = session.roster()
    assert "has not changed" in load(session, SHEET, "roster (1).csv") and session.roster() == before


@pytest.mark.parametrize(
    ("count", "after"),
    [
        (4000, "[700, 1000, 1000, 1000, 1000]"),
        (3200, "[700, 1000, 1200, 1000]"),
        (1900, "[700, 900, 1000]"),
        (2700, "[700, 1000, 1000, 1000]"),
        (0, "[1000]"),
    ],
)
def test_a_count_changes_by_as_much_as_its_cell_and_losses_are_kept(count, after):
    session = played("set Stark.1.men = 700")
    load(session, SHEET.replace("3000", str(count)))
    assert sizes(session, "Stark") == after


def test_each_change_is_shown_and_one_undo_takes_all_back():
    session = played("set Stark.gold -= 100; set Stark.mages = 1")
    sheet = SHEET.replace("Robb,2,300,Al", "Robb,3,350,Bo").replace("2,mages,,,,,", "4,mages,,,,,Manderly")
    before, said = session.roster(), load(session, sheet.replace("2000,,", "2000,,Loras") + "Vale,,1000,,,,,,\n")
    wanted = "@Robb.int", "@Stark.gold", "@Stark.mages", "@Stark.player", "@Reach.leader", "@Vale.men"
    assert read(session, *wanted) == ["3", "250", "3", "Bo", "Loras", "1000"]
    assert all(each in said for each in ("Manderly", "250", "from 2 to 4", "Loras")) and "Van" not in said
    session.run("undo")
    assert session.roster() == before and load(session, sheet).count("250") == 1


def test_what_has_gone_is_reported_once_and_is_not_added_when_it_returns():
    session = played()
    before = session.roster()
    shorter = "\n".join(SHEET.splitlines()[:2]).replace(",300,", ",,")
    assert "Stark (its mages and its gold), Van and Reach" in load(session, shorter, "new.csv")
    assert "No longer" not in load(session, shorter)
    load(session, SHEET)
    assert session.roster() == before


def test_another_roster_does_not_report_the_first_as_gone():
    session = played()
    assert "No longer" not in load(session, "army,unit,count,leader\nVale,,1000,Robb\nStark,Rear,1000,", "south.csv")
    assert "has not changed" in load(session, SHEET)


def test_a_renamed_army_is_found_by_either_name():
    session = played("rename Stark to North; rename Robb to King")
    load(session, SHEET.replace("3000", "4000") + "Stark,Rear,1000,,Robb,,,,\n")
    said = load(session, SHEET.replace("3000", "5000").replace("Stark", "North").replace("Robb", "King"))
    assert read(session, "@North.men", "@Rear.leader") == ["7000", "King"] and "still in the game: Rear." in said


def test_what_was_disbanded_is_not_raised_again():
    session = played("disband Van; disband Reach")
    assert "has not changed" in load(session, SHEET)
    assert "disbanded or merged: Van" in load(session, SHEET.replace("1000", "2000"))
    assert read(session, "@Stark.men") == ["3000"]


def test_a_unit_can_change_its_army_and_its_kind():
    session = played("set Van.men = 900")
    assert "No longer" not in load(session, SHEET.replace(",Van,1000,archers", "Reach,Van,1000,crossbowmen"))
    assert read(session, "@Van.army", "@Van.kind", "@Van.men") == ["Reach", "crossbowmen", "900"]


def test_a_new_level_is_the_same_men():
    session = game("rules warsystems")
    load(session, "army,count,race,level\nA,200,elf,2")
    session.run("set A.1.men = 50")
    load(session, "army,count,race,level\nA,300,elves,3")
    assert session.roster().count("elf,3") == 3 and sizes(session, "A") == "[50, 100, 100]"


def test_a_dragon_and_the_values_of_sub_units_follow_the_sheet():
    sheet = "army,unit,count,kind,rider,age,ammo\nA,,2000,,,,5\n,Ash,,dragon,Sif,30,"
    session = game("track ammo for units")
    load(session, sheet)
    session.run("set A.1.ammo = 1")
    load(session, sheet.replace("2000,,,,5", "3000,,,,6").replace("Sif,30", "Ulf,31"))
    assert read(session, "@A.1.ammo", "@A.2.ammo", "@A.3.ammo", "@Ash.age", "@Ash.rider") == [
        "2",
        "6",
        "6",
        "31",
        "Ulf",
    ]


def test_troops_in_a_battle_cannot_change_but_their_gold_can():
    session = played("deploy Stark vs Reach")
    with pytest.raises(ScriptError, match="open battle"):
        load(session, SHEET.replace("3000", "4000"))
    load(session, SHEET.replace(",300,", ",400,"))
    assert read(session, "@Stark.gold", "@Stark.men") == ["400", "4000"]


def test_an_army_that_a_script_raised_is_still_a_taken_name():
    with pytest.raises(ScriptError, match="already the name"):
        load(game("army Reach 500; track gold"), SHEET)


def test_the_sheet_is_remembered_in_the_campaign():
    Path("roster.csv").write_text("army,count,player\nStark,3000,Al\nReach,1234,Bo")
    call("run", "--campaign", "war", "roster.csv")
    Path("roster.csv").write_text("army,count,player\nStark,3000,Al\nReach,1777,Bo")
    assert "1,234 to 1,777" in call("run", "--campaign", "war", "roster.csv").stdout


@settings(max_examples=20)
@given(
    some.sampled_from(["dragons", "warsystems", "custom"]),
    some.lists(some.tuples(*[some.sampled_from([0, 1, 250, 1000, 2600])] * 3), min_size=2, max_size=4),
)
def test_without_play_the_troops_are_always_those_of_the_last_sheet(book, sheets):
    session = Session(1)
    session.run(f"rules {book}")
    for counts in sheets:
        load(session, "army,foot,archers,heavy cavalry\nA," + ",".join(map(str, counts)))
    kinds = [f'get(@A.troops, "{each}", 0)' for each in ("foot", "archers", "heavy cavalry")]
    assert read(session, *kinds) == list(map(str, sheets[-1]))


@pytest.mark.parametrize("captured", ["Stark.1", "Reach"])
def test_an_exported_roster_changes_nothing_though_some_troops_are_prisoners(captured):
    script = f"set Stark.men -= 600; set Reach.men -= 100; set {captured}.status = captured"
    session = Session(1, campaign="war")
    session.run("track gold")
    load(session, SHEET)
    session.run(script)
    load(session, call("roster", "--campaign", "war").output, "exported.csv")
    assert read(session, "@Stark.men", "@Reach.men") == ["3400", "1900"]

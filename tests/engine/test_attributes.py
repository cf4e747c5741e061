"""What scripts read of the war, and the kinds that troops keep."""

import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bannerman import ScriptError, Session, report
from helpers import ROOT, game

WAR = """commander Robb: int +2, str +1; commander Jon: deception -1; commander Idle
    army Stark: 1000 cavalry, 1000 archers, 500 infantry, 2 mages, led by Robb
    unit Van joins Stark: 1000 men; dragon Ghost joins Stark: rider Jon
    army Frey 1000; army Bolton 1000; army Empty
"""
OPEN = 'army A 2000; army B 1000; army C 1000; deploy A vs B and C at "Twins"'


def kinds(session, name):
    return session.evaluate(f"@{name}.troops")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("@stark.1.name", "Stark.1"),
        ("@Ghost.army", "Stark"),
        ("@Stark.units", ["Stark.1", "Stark.2", "Van"]),
        ("@Stark.dragons", ["Ghost"]),
        ("@Stark.troops", {"cavalry": 1000, "archers": 1000, "infantry": 500, "men": 1000}),
        ("@Ghost.troops", {}),
        ("@Stark.kind", "cavalry"),
        ("@Stark.2.kind == archers", True),
        ("@Van.kind == men", True),
        ("@Ghost.kind == dragon", True),
        ("@Empty.kind", "none"),
        ("@Van.int", 2),
        ("@Stark.1.str", 1),
        ("@Ghost.deception", -1),
        ("@Frey.int", 0),
        ("@Van.opponent", "none"),
        ("@Stark.in_battle", 0),
        ("@Jon.army", "Stark"),
        ("@Idle.army", "none"),
        ("armies", ["Stark", "Frey", "Bolton", "Empty"]),
        ("commanders", ["Robb", "Jon", "Idle"]),
        ("@battle.armies", []),
        ("@battle.place", "none"),
    ],
)
def test_reading(expression, value):
    assert game(WAR).evaluate(expression) == value


def test_a_leader_who_is_not_free_gives_no_modifier():
    assert game(f"{WAR}set Robb.status = hostage").evaluate("@Stark.int") == 0


def test_a_name_wins_over_a_list():
    assert game("army Commanders 1000").evaluate("commanders") == "Commanders"


@pytest.mark.parametrize("book", ["dragons", "warsystems"])
def test_opponents_and_battles_under_either_book(book):
    session = game(f"rules {book}; army A 100; army B 100; deploy A vs B; round")
    assert [session.evaluate(each) for each in ("@A.opponent", "@B.1.opponent", "@B.in_battle")] == ["B.1", "A.1", 1]


@pytest.mark.parametrize(
    ("ending", "values"),
    [("", ["none", [], []]), ("surrender A", ["A", ["B", "C"], ["A"]]), ("truce", ["none", [], []])],
)
def test_the_sides_of_a_battle(ending, values):
    session = game(f"{OPEN}; {ending}")
    read = [session.evaluate(f"@battle.{each}") for each in ("loser", "winners", "losers", "armies", "place")]
    assert read == [*values, ["A", "B", "C"], "Twins"]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("print @Stark.opponent", "name one, such as Stark.1"),
        ("set Stark.kind = archers", "cannot be set"),
        ("set Stark.int = 3", "set it for the commander"),
        ("set Robb.name = Bob", "rename"),
        ("unit X from Stark: 1001 cavalry", "only 1,000 cavalry"),
        ("unit X from Frey: 1000 knights", "it has 1,000 men"),
    ],
)
def test_refusals(statement, words):
    with pytest.raises(ScriptError, match=words):
        game(WAR + statement)


@pytest.mark.parametrize(("book", "size"), [("dragons", 1000), ("warsystems", 100)])
def test_troops_keep_their_kinds(book, size):
    session = game(f"rules {book}; army A: {size} men, {size + size // 2} cavalry, {size // 2} archers, {size} foot")
    assert kinds(session, "A.3") == {"cavalry": size // 2, "archers": size // 2}
    session.run("set A.3.men -= 20%")
    assert kinds(session, "A.3") == {"cavalry": size * 2 // 5, "archers": size * 2 // 5}
    session.run(f"unit Plain from A: {size} men; unit Horse from A: {size} cavalry")
    assert (kinds(session, "Plain"), kinds(session, "Horse")) == ({"men": size}, {"cavalry": size})
    session.run("disband Plain; disband Horse")
    assert kinds(session, "A") == {"cavalry": size * 2 // 5, "archers": size * 2 // 5, "foot": size}


def test_part_of_a_sub_unit_is_taken_in_proportion():
    session = game("army A: 2000 foot, 1000 cavalry, 500 archers; unit X from A: 1200 men")
    assert kinds(session, "X") == {"cavalry": 800, "archers": 400}
    assert kinds(session, "A.2") == {"foot": 1000, "cavalry": 200, "archers": 100}


def test_enlisted_men_keep_their_kinds():
    session = game("army A 1000; army B: 1200 archers, 600 foot; deploy A vs B; surrender B; rule men_per_roll = 900")
    session.run("dice 20, 1, 1, 20; enlist B into A")
    assert kinds(session, "A.2") == kinds(session, "B") == {"archers": 600, "foot": 300}


@pytest.mark.parametrize("book", ["dragons", "warsystems"])
@given(
    troops=st.lists(
        st.tuples(st.integers(1, 2500), st.sampled_from(["men", "cavalry", "archers"])), min_size=1, max_size=4
    ),
    taken=st.tuples(st.integers(1000, 2500), st.sampled_from(["men", "cavalry"])),
)
def test_no_split_or_merge_changes_the_count_of_any_kind(book, troops, taken):
    session = game(f"rules {book}; army A: 1500 cavalry, " + ", ".join(f"{count} {kind}" for count, kind in troops))
    raised = sum((Counter({kind: count}) for count, kind in troops), Counter(cavalry=1500))
    for statement in ("unit X from A: {} {}".format(*taken), "merge X into A"):
        try:
            session.run(statement)
        except ScriptError:
            break
        assert kinds(session, "A") == raised and session.evaluate("@A.men") == raised.total()


def test_status_counts_the_kinds_of_the_men_that_it_counts():
    session = game("army A: 2000 men-at-arms; army B 1000; deploy A vs B; surrender A.2; truce")
    assert "A: 1,000 men-at-arms at liberty" in report(session.run("status A"))


def test_rangers_are_reported_as_rangers_and_fight_as_paladins():
    session = game("rules warsystems; army A: 60 paladins, 40 rangers; army B: 100 paladins")
    assert "40 human rangers" in report(session.run("status A"))
    assert kinds(session, "A") == {"paladins": 60, "rangers": 40}
    assert session.evaluate("@A.pool") == session.evaluate("@B.pool")


@pytest.mark.parametrize(
    ("troops", "dice"),
    [
        ("100 rangers", "d20 for 100 rangers; d4 for being 100% rangers"),
        ("60 paladins, 40 rangers", "d20 for 100 paladins and rangers"),
        ("100 lancers level 1", "d12 for 100 lancers who are recruits"),
        ("70 fighters, 30 wizards", "d12 for 70 fighters; d10 for 30 wizards; d6 for being 30% wizards"),
        ("1 magic-user", "d4 for 1 magic user;"),
    ],
)
def test_a_clash_calls_troops_what_their_owner_called_them(troops, dice):
    session = game(f"rules warsystems; kind lancers: soldiers; army A: {troops}; army B 100")
    assert dice in report(session.run("clash A vs B"))


def test_wizards_and_fighters_keep_their_names_but_are_mages_and_men_to_scripts_and_splits():
    session = game("rules warsystems; army A: 20 mages, 20 wizards, 30 fighters; army B: 20 mages")
    assert kinds(session, "A") == {"mages": 40, "men": 30}
    text = report(session.run("unit U from A: 15 wizards; unit W from B: 15 wizards; unit X from A: 10 men"))
    assert all(f"{each} of level 2" in text for each in ("15 human wizards", "15 human mages", "10 human fighters"))


def test_status_does_not_count_men_inside_men():
    text = report(game("army A: 500 knights, 1000 men").run("status A"))
    assert "A: 1,500 men (500 knights and 1,000 others)" in text and "1,000 men" not in text
    assert "B: 900 knights\n" in report(game("army B: 900 knights").run("status"))


def test_a_ruling_gives_the_figure_in_force():
    session = game("rules warsystems; rule break_point = 90; army A 100; army B 100; deploy A vs B")
    assert "falls below 90% of its men" in report(session.run("fight"))
    assert "falls below 90% of its men" in report(session.run("rule break_point"))


def test_a_campaign_of_0_3_0_has_its_kinds_and_its_tracked_kind(tmp_path):
    """Stark was raised as 1000 cavalry, 1000 archers and 1500 men-at-arms, and has lost 300 of the last."""
    with Session(campaign=shutil.copy(ROOT / "tests/campaigns/format-2-kinds.campaign", tmp_path)) as session:
        parts = [{"cavalry": 1000}, {"archers": 1000}, {"men-at-arms": 1200}, {"men": 1000, "knights": 500}]
        assert [kinds(session, name) for name in ("Stark.1", "Stark.2", "Stark.3", "Van")] == parts
        session.run("undo round; truce; set Stark.kind += 1; track kind = 4; unit Horse from Stark: 1000 cavalry")
        assert [session.evaluate(f"@{name}.kind") for name in ("Stark", "Frey", "Horse")] == [8, 4, "cavalry"]
        assert session.roster().splitlines()[0].endswith("army kind")
        session.run("merge Van into Stark")
        assert kinds(session, "Stark") == {
            "archers": 1000,
            "men-at-arms": 1200,
            "men": 1000,
            "knights": 500,
            "cavalry": 1000,
        }

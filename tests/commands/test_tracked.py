"""Values that the game master keeps on armies, sub units and commanders."""

from fractions import Fraction

import pytest

from bannerman import ScriptError, Session, report
from helpers import game, of_type

ARMIES = "army Stark: 2000 men, led by Robb; dragon Ghost joins Stark: rider Robb; army Frey: 1000, led by Walder\n"
TRACKED = """track gold = 100; track place = Winterfell; track met = armies; track bold = false
    track wounds = 0 for commanders; track place = none for commanders; track banner2 = grey for units
"""
WAR = ARMIES + TRACKED
PLAYERS = "player Ann plays Stark; player Bob plays Frey\n"


@pytest.mark.parametrize(
    ("script", "expression", "value"),
    [
        ('set Stark.place = "Twins"', "@Stark.place", "Twins"),
        ('set Stark.place = The Woods "a march"', "@Stark.place", "The Woods"),
        ("set Stark.place = Twins", "@Robb.place", "none"),
        ("set Stark.gold -= 10%", "@Stark.gold", 90),
        ("set Stark.gold = -5", "@Stark.gold", -5),
        ("set Stark.gold = 1/3", "@Stark.gold", Fraction(1, 3)),
        ("set Robb.wounds += 1", "@Robb.wounds", 1),
        ("set Robb.wounds += 1", "@Walder.wounds", 0),
        ("set Stark.met += commanders", "@Stark.met", ["Stark", "Frey", "Robb", "Walder"]),
        ("set Stark.met += commanders", "@Frey.met", ["Stark", "Frey"]),
        ("set Stark.met += armies; let kept = @Stark.met; set Stark.met += armies", "@kept", ["Stark", "Frey"] * 2),
        (
            "set Stark.met += armies; set Frey.met = @Stark.met; set Stark.met += armies",
            "@Frey.met",
            ["Stark", "Frey"] * 2,
        ),
        ('track kit = [] for units; set Stark.kit += ["rams"]; set Ghost.kit += [2]', "@Ghost.kit", ["rams", 2]),
        ('track s = [ale: 1]; set Stark.s += [salt: 2]; set Stark.s -= ["ale"]', "@Stark.s", {"salt": 2}),
        ("set Stark.met -= armies", "@Stark.met", []),
        ("set Stark.banner2 = red", "@Ghost.banner2", "red"),
        ("set Stark.2.banner2 = red", "@Stark.1.banner2", "grey"),
        ("set Stark.1.banner2 = red; unit Van from Stark: 1000", "@Stark.1.banner2 + @Van.banner2", "redgrey"),
        ("track wounds for commanders; track gold", "@Frey.gold", 100),
        ('every round "r" { set Robb.wounds += 1 }; deploy Stark vs Frey; round; round; undo round', "@Robb.wounds", 1),
    ],
)
def test_setting(script, expression, value):
    assert game(WAR + script).evaluate(expression) == value


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("set Stark.gold = lots", 'nothing is called "lots"'),
        ('set Stark.gold += "a"', "a number is needed"),
        ('let town = "Twins"; set Stark.place = town', "write @town"),
        ("set Stark.met += 1", "put it in brackets"),
        ("set Stark.bold += 1", "not a number"),
        ("set Stark.gold = +5", "unclear"),
        ("print @Stark.wounds", "tracked for commanders"),
        ("print @Robb.gold", "tracked for armies"),
        ("print @Stark.1.gold", "not an army"),
        ("print @Stark.banner2", "name one"),
        ("track x = 1 for dragons", "armies, units or commanders"),
        ("track kind = 1", "already an attribute"),
    ],
)
def test_refusals(statement, words):
    with pytest.raises(ScriptError, match=words):
        game(WAR + statement)


def test_sub_units_that_change_alike_are_reported_once():
    session = game(WAR)
    assert [each.name for each in of_type(session.run("set Stark.banner2 = red"), "Overridden")] == ["Stark"]
    events = session.run("set Ghost.banner2 = blue; set Stark.banner2 = white")
    assert [each.name for each in of_type(events, "Overridden")] == ["Ghost", "Stark.1", "Stark.2", "Ghost"]


def test_a_long_list_is_reported_by_its_length():
    session = game(WAR)
    text = report(session.run("repeat 10 { set Stark.met += @Stark.met }; status"))
    assert "was a list of 1,024 items, and is set to a list of 2,048 items" in text and "met a list of 2,048" in text


def test_adding_to_a_list_does_not_count_as_copying_it():
    assert len(game(f"{WAR}repeat 5000 {{ set Stark.met += armies }}").evaluate("@Stark.met")) == 10_002


def test_a_player_knows_their_own_and_what_is_shared():
    session = game(f"{WAR}{PLAYERS}deploy Stark vs Frey; set Robb.wounds = 3; set Stark.1.banner2 = red")
    for ask in ("status", "log"):
        bob = report(session.run(ask, player="Bob"), gm=True)
        assert "red" not in bob.split() and "wounds" not in bob.replace("has wounds", "")
    status = report(session.run("status", player="Ann"), gm=True)
    assert "wounds 3" in status and "banner2 red" in status
    with pytest.raises(ScriptError, match="may not know the wounds of Robb"):
        session.run("print @Robb.wounds", player="Bob")
    session.run("share wounds; share banner2")
    status = report(session.run("status", player="Bob"), gm=True)
    assert "wounds 3" in status and "banner2 red" in status


def test_they_survive_the_file_undo_and_save(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(f"{WAR}set Stark.met += commanders; set Robb.place = Twins; set Stark.met -= armies")
    with Session(campaign=tmp_path / "war") as session:
        session.run("undo")
        for each in (session, game(session.as_script())):
            assert each.evaluate("@Stark.met") == ["Stark", "Frey", "Robb", "Walder"]
            assert each.evaluate("@Robb.place") == "Twins"


def test_completion():
    session = game(WAR)

    def offered(text):
        return {each.text for each in session.complete(text)}

    assert {"@Robb.wounds", "@Robb.army"} <= offered("print @Robb.") and "@Robb.gold" not in offered("print @Robb.")
    assert {".gold", ".banner2", ".men"} <= offered("set Stark.") and ".kind" not in offered("set Stark.")
    assert offered("track x = 1 for ") == {"armies", "units", "commanders"}
    assert "cavalry" in offered("if @Stark.1.kind == ") and "commanders" in offered("print comm")
    assert "wounds" in offered("share ")


@pytest.mark.parametrize(
    "value",
    [
        '"Twins"',
        '"=1+1"',
        '"12"',
        '"none"',
        '""',
        '"true"',
        '"[a"',
        '"a  b"',
        '"-x"',
        "-3",
        "2.5",
        "true",
        *("[]", "[ [1] ]", '["a, b", 1/3, [:], "say ""hi""", "@" + "{x}"]', '["light horse": 2, rams: [1, false]]'),
    ],
)
def test_a_roster_gives_back_every_value(value, tmp_path):
    targets = [
        "Stark.place",
        "Frey.gold",
        "Robb.place",
        "Idle.wounds",
        "Stark.2.banner2",
        "Frey.1.banner2",
        "Ghost.banner2",
    ]
    tracked = TRACKED.replace("track met = armies; ", "")
    session = game(f"{ARMIES}commander Idle\n{tracked}" + "; ".join(f"set {each} = {value}" for each in targets))
    (tmp_path / "roster.csv").write_text(session.roster(), "utf-8")
    again = game(f'{tracked}import "{tmp_path}/roster.csv"')
    for each in (*targets, "Stark.1.banner2", "Walder.place", "Stark.bold"):
        assert repr(again.evaluate(f"@{each}")) == repr(session.evaluate(f"@{each}"))
    assert ",=" not in session.roster()


@pytest.mark.parametrize(
    "cell", ["[1d6]", "[[1]] + @x", "[@last]", "[f()]", '"""@{last}"""', "[1]; print 2", "ladders"]
)
def test_a_cell_runs_nothing(cell, tmp_path):
    (tmp_path / "roster.csv").write_text(f"army,count,met\nA,1000,{cell}\n", "utf-8")
    with pytest.raises(ScriptError, match=r'row 2, column "met".*is not a value'):
        game(f'track met = armies; /r 1d6; import "{tmp_path}/roster.csv"')

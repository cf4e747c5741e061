"""`rename` and `disband`."""

import pytest

from bannerman import ScriptError, Session, report
from bannerman.language.source import Source
from bannerman.render.formats import FORMATS
from helpers import call, game

WAR = """commander Robb: int +2; army Stark: 2000 men, led by Robb; unit Van joins Stark: 1000 men
    dragon Ghost joins Stark: rider Jon; army Frey: 1000 men, led by Walder; army Reach 1000
    track gold = 100; track wounds = 0 for commanders; track kit = 0 for units
    set Stark.gold = 5; set Robb.wounds = 1; set Van.kit = 2
"""
WON = f"{WAR}deploy Stark vs Frey; round; surrender Frey\n"
PLAYERS = "player Ann plays Stark; player Bob plays Frey\n"


def values(session, *expressions):
    return [session.evaluate(each) for each in expressions]


def test_all_that_is_theirs_follows_the_new_name():
    session = game(
        f"{WON}{PLAYERS}rename Stark to North; rename Robb to King; rename Van to Wolves; rename Ghost to Snow"
    )
    assert values(session, "@North.units", "@North.dragons") == [["North.1", "North.2", "Wolves"], ["Snow"]]
    assert values(session, "@North.gold", "@King.wounds", "@Wolves.kit", "@North.leader") == [5, 1, 2, "King"]
    assert values(session, "@Frey.captor", "@Walder.captor", "@battle.winner") == ["North"] * 3
    assert "Stark.1" in report(session.log())
    session.run("enlist Frey into North; release Walder", player="Ann")
    assert session.evaluate("@Walder.status") == "free"


def test_a_new_army_of_the_old_name_holds_none_of_the_captives():
    with pytest.raises(ScriptError, match="did not surrender to Stark"):
        game(f"{WON}rename Stark to North; army Stark 1000; enlist Frey into Stark")


def test_a_name_may_change_only_its_capitals():
    assert game("army stark 1000; rename stark to Stark").evaluate("@Stark.units") == ["Stark.1"]


def test_namesakes_are_renamed_one_at_a_time():
    session = game(
        f'{WAR}{PLAYERS}set Frey.men = 3000; as Bob {{ unit Van from Frey: 1000 }}; rename "Van (Frey)" to Rear'
    )
    assert values(session, "@Van.army", "@Rear.army") == ["Stark", "Frey"]


def test_disbanding_an_army_frees_its_names_and_keeps_its_commanders():
    session = game(f"{WON}release Frey; release Walder; disband Stark; army Stark 1000; unit Van joins Reach: 1000")
    assert values(session, "armies", "@Robb.army", "@Stark.gold", "@Van.kit") == [
        ["Frey", "Reach", "Stark"],
        "none",
        100,
        0,
    ]
    assert "Ghost" not in report(session.run("status; battles")) + session.roster()
    assert "Ghost" in report(session.run("log 1"))


def test_disbanding_parts():
    session = game(f"{WAR}disband Stark.1; disband Van.1; disband Ghost; disband Robb; commander Robb")
    assert values(session, "@Stark.units", "@Stark.dragons", "@Stark.leader") == [["Stark.2"], [], "none"]
    assert values(session, "commanders", "@Robb.wounds") == [["Jon", "Walder", "Robb"], 0]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        *(
            (f"deploy Stark vs Frey; {each}", "open battle")
            for each in ("rename Stark to X", "disband Van", "disband Robb")
        ),
        ("disband Jon", "needs a rider"),
        ("rename Stark to Robb", "already the name"),
        ("rename Stark to battle", "taken"),
        ("rename Stark.1 to X", "no name of its own"),
        ("deploy Stark vs Frey; surrender Frey; disband Stark", "still holds .*Frey.1"),
        (f"{PLAYERS}as Ann: disband Van", "game master"),
    ],
)
def test_refusals(script, words):
    with pytest.raises(ScriptError, match=words):
        game(WAR + script)


@pytest.mark.parametrize("statement", ["rename Stark to North", "rename Robb to King", "disband Frey", "disband Robb"])
def test_undo_takes_it_back_and_undo_round_waits_for_that(statement, tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(WON)
        before = report(session.run("status"))
        session.run(statement)
    with Session(campaign=tmp_path / "war") as session:
        with pytest.raises(ScriptError, match="cannot be undone"):
            session.run("undo round")
        session.run("undo")
        assert report(session.run("status")) == before
        session.run("undo round")
        assert session.evaluate("@Stark.in_battle") == 1


def test_a_draft_never_falls_on_a_new_bearer_of_the_name():
    session = game(WON + PLAYERS)
    session.paste("Ann: execute Walder")
    assert "no longer in use" in report(session.run("rename Walder to Old Man"), gm=True)
    assert "no draft" in report(session.run("commander Walder; confirm Ann"), gm=True)


def test_the_game_master_is_told_what_still_has_the_name():
    session = game(f'{WAR}let ally = "Stark"; let other = "Starkey"; every week "tax" {{ set Stark.gold += 1 }}')
    assert 'still named in @ally and the event "tax".' in report(session.run("rename Stark to North"), gm=True)


def test_everybody_hears_of_an_army_and_only_its_players_of_its_parts():
    session = game(f"{WAR}{PLAYERS}rename Van to Wolves; disband Robb; rename Stark to North; disband North")
    ann, bob = (report(session.log(player=name), gm=True) for name in ("Ann", "Bob"))
    assert "Wolves" in ann and "Robb is disbanded" in ann
    assert "now called North" in bob and "North is disbanded" in bob and "Wolves" not in bob and "Robb" not in bob


def test_check_and_completion_know_the_new_name():
    session = game(WAR)
    assert not session.check([Source("rename Stark to North; status North", "")])
    assert session.check([Source("rename Starck to North", "")])
    assert {"Stark", "Robb"} <= {each.text for each in session.complete("disband ")}


def test_a_round_whose_ending_disbanded_troops_is_not_half_undone():
    session = game(f'{WAR}every battle "melt" {{ disband Reach; disband Van }}; deploy Stark vs Frey; fight')
    assert session.evaluate("@Stark.units") == ["Stark.1", "Stark.2"]
    with pytest.raises(ScriptError, match="disbanded Van"):
        session.run("undo round")


@pytest.mark.parametrize("format", FORMATS)
def test_an_old_battle_can_be_read_when_all_who_fought_are_gone(format):
    session = game(f"{WON}{PLAYERS}disband Frey; disband Walder; disband Stark; disband Robb; disband Jon")
    for player in (None, "Ann"):
        assert "Stark.1" in report(session.run("battle 1; status; battles; log 1", player=player), format)
    assert session.evaluate("@battle.armies") == ["Stark", "Frey"] and b"Reach" in session.export()


@pytest.mark.parametrize("script", ["import supply; /provision A; rename A to North", "import ransom; disband A"])
def test_the_librarys_own_code_is_not_said_to_use_a_name(script):
    assert "still named" not in report(game("army A 1000").run(script))


@pytest.mark.parametrize("loser", ["Stark", "Frey"])
def test_check_does_not_trust_its_own_dice_to_say_whether_a_name_is_free(loser):
    script = f"army Stark 2000; army Frey 2000\ndeploy Stark vs Frey\nfight\ndisband {loser}\narmy {loser} 100"
    assert call("check", "-", input=script).exit_code == 0


def test_a_player_cannot_name_troops_none():
    with pytest.raises(ScriptError, match="a word that scripts read"):
        game("army A 3000; player Ann plays A").run("unit none from A: 1000 men", player="Ann")

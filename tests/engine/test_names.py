"""Two units of one name. test_secrecy.py shows that neither's player learns of the other."""

import pytest

from bannerman import ScriptError, Session, report
from helpers import call, game, of_type

ARMIES = """rule morale = 20; army Stark 3000; army Reach 1000; army Frey 3000; army Vale 1000
unit Scouts joins Reach: 1200 men; player Alice plays Stark; player Carol plays Reach; player Bob plays Frey"""
GUESS = "as Alice { unit Scouts from Stark: 1000 men }"


def both(before="", after=""):
    return game(f"{ARMIES}\n{before}\n{GUESS}\n{after}")


def men(session):
    return [session.evaluate(f'@"Scouts ({army})".men') for army in ("Reach", "Stark")]


@pytest.mark.parametrize(
    "statement",
    [
        *("print @Scouts.men", "set Scouts.1.men = 5", "status Scouts", "for u in Scouts { }", "print Scouts"),
        *('every week "w" { set Scouts.men = 5 }', 'every week "w" { print @Scouts.men }'),
        "deploy Stark vs Frey; when true { print @Scouts.men }",
    ],
)
def test_the_game_master_is_asked_which_is_meant(statement):
    with pytest.raises(ScriptError) as asked:
        both().run(statement)
    assert '"Scouts (Reach)"' in asked.value.hint and '"Scouts (Stark)"' in asked.value.hint


def test_each_player_means_their_own_and_hears_only_of_that():
    session = both()
    assert [session.evaluate("@Scouts.men", player=name) for name in ("Carol", "Alice")] == [1200, 1000]
    events = session.run('set "Scouts (Stark)".morale = 1; bonus "Scouts (Stark)" +1 "luck"; advance 1 week')
    assert report(events, player="Alice").count("Scouts") == 3 and "Scouts" not in report(events, player="Carol")


def test_loops_and_macros_keep_them_apart():
    session = both(after="for force in armies { for u in @force { set @u.men -= 1 } }")
    session.run('macro cut(force) { set @force.men -= 9 }; /cut "Scouts (Stark)"')
    assert men(session) == [1199, 990]


def test_an_earlier_event_keeps_its_troops():
    event = 'every week "w" { if @Scouts.men > 1100 { set Scouts.men -= 1 }; for u in Stark { set @u.men -= 5 } }'
    assert men(both(event, "advance 1 week")) == [1199, 995]


def test_an_allowed_macro_keeps_its_troops_and_takes_the_callers():
    session = both("macro cut(force) { set Scouts.men -= 1; set @force.men -= 5 }; allow cut")
    session.run("/cut Scouts", player="Alice")
    assert men(session) == [1199, 995]


def test_a_commander_keeps_their_name():
    session = game(f"army Stark 3000; commander Scouts: int +2; army Reach 1; player Alice plays Stark; {GUESS}")
    events = session.run('set Reach.leader = Scouts; set "Scouts (commander)".int = +3')
    assert session.evaluate('@"Scouts (commander)".int') == 3 and not report(events, player="Alice").strip()


@pytest.mark.parametrize("order", ["retreat Scouts", "when @Scouts.men == 1000: retreat Scouts"])
@pytest.mark.parametrize("then", ["", "deploy Reach to Frey", "deploy Reach to Stark", "deploy Reach vs Vale"])
def test_held_and_standing_orders_keep_their_troops(order, then):
    session = both(after=f"deploy Stark vs Frey; as Alice {{ {order} }}\n{then}\nbattle 1; round now")
    assert session.evaluate('@"Scouts (Stark)".status') == "retreated"
    assert session.evaluate('@"Scouts (Reach)".status') != "retreated"


def test_reports_use_full_names_once_both_stand_on_a_field():
    session = both(after="deploy Stark vs Reach")
    post = report(session.run("round now"), "discord")
    assert "Scouts (Stark)" in post and "Scouts (Reach)" in post
    with pytest.raises(ScriptError, match="more than one"):
        session.run("print @Scouts.men", player="Bob")
    session.run('retreat "Scouts (Stark)"', player="Alice")
    session.run('round now; truce; merge "Scouts (Stark)" into Stark')
    assert session.evaluate("@Scouts.men") == 1200


def test_undoing_the_arrival_of_a_namesake_brings_back_the_plain_name():
    session = both(after="deploy Stark vs Frey; round now; deploy Reach to Frey; undo round")
    assert "Scouts (" not in report(session.run("round now"), "discord")


def test_a_pause_asks_the_player_of_the_one_on_the_field():
    session = game("army Stark: 2000 men, 1 mage; army Reach 1; army Frey 2000; unit Scouts joins Reach: 1000 men")
    session.run(f"player Alice plays Stark; player Carol plays Reach; {GUESS}; orders Stark: overturn ask")
    (asked,) = of_type(session.run("deploy Stark vs Frey; dice 9, 9, 9, 9, 1; round now"), "Asked")
    assert (asked.question.unit, asked.player) == ("Scouts", "Alice")
    session.run("pass", player="Alice")


def test_advice_is_for_the_one_in_the_armys_battle():
    session = both("rule rounds = 1", "deploy Reach vs Frey; deploy Stark vs Vale; retreat Stark.2")
    assert "Scouts" in report(session.run("advise Stark"))


def test_one_army_cannot_have_both():
    with pytest.raises(ScriptError, match="already has troops called Scouts"):
        both(after='unit "Scouts (Stark)" joins Reach')


@pytest.mark.parametrize("then", ["deploy Reach to Frey", "deploy Reach vs Vale; round now"])
def test_the_record_verifies_and_the_campaign_keeps_both(tmp_path, then):
    script = f"seal; {ARMIES}; {GUESS}; deploy Stark vs Frey; round now; {then}; battle 1; round now; reveal"
    assert call("run", "--campaign", tmp_path / "war", "-", input=script).exit_code == 0
    result = call("verify", input=call("log", "--campaign", tmp_path / "war", "--format", "json").stdout)
    assert result.exit_code == 0, result.output
    with Session(campaign=tmp_path / "war") as session:
        assert men(session) == [1200, 1000]

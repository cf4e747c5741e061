"""A flank goes on when arrivals lengthen the enemy line."""

import pytest

from bannerman import ScriptError, report
from helpers import call, game, of_type

WAR = "army A 5000; army B 1000; unit Rear joins B: 1000 men; army C 1000; deploy A vs B"
PLAYERS = "player Al plays A; player Bo plays B"


def flanks(events):
    return [(each.first, each.second) for each in of_type(events, "Engaged") if each.role == "flank"]


@pytest.mark.parametrize("players", ["", PLAYERS])
@pytest.mark.parametrize("target", ["Rear", "Rear.1"])
def test_a_given_or_held_flank_keeps_its_target(players, target):
    session = game(f"{WAR}\n{players}\nflank {target} with A.5; deploy C to B")
    assert flanks(session.run("round now")) == [("A.5", "Rear")]


def test_it_stays_on_the_receipt_and_lapses_when_its_target_leaves():
    session = game(f"rule morale = 20; {WAR}; {PLAYERS}; as Al {{ flank Rear with A.5 }}; round now; deploy C to B")
    assert "flank" in report(session.run("status A", player="Al"))
    assert "A.5" not in of_type(session.run("ready", player="Al"), "PlayerReady")[0].idle
    assert "no longer there" in report(session.run("retreat Rear; round now"))


def test_a_new_flank_must_strike_the_new_end():
    with pytest.raises(ScriptError, match="not at an end"):
        game(f"{WAR}; deploy C to B; flank Rear with A.5")


@pytest.mark.parametrize("players", ["", PLAYERS])
def test_the_odds_count_it(players):
    def chance(order):
        war = "rule rounds = 1; army A 500; unit U joins A: 1000 men; unit W joins A: 1000 men"
        war += "; unit X joins A: 1000 men; army B 500; unit Rear joins B: 1000 men; army C 500; deploy A vs B"
        return game(f"{war}\n{players}\n{order}; deploy C to B; odds").evaluate("@odds.win")

    assert chance("flank Rear with X") != chance("reserve X")


def test_the_record_verifies(tmp_path):
    script = f"seal; {WAR}; flank Rear with A.5; round; deploy C to B; round; reveal"
    assert call("run", "--campaign", tmp_path / "war", "-", input=script).exit_code == 0
    assert call("verify", input=call("log", "--campaign", tmp_path / "war", "--format", "json").stdout).exit_code == 0

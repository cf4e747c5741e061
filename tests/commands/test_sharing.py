"""`share`, `allow` and `any`. tests/engine/test_secrecy.py shows that what is not shared stays unseen."""

import pytest

from bannerman import ScriptError, report
from helpers import game

WAR = """
army Stark: 1000 men, led by Robb; army Frey: 1000 men, led by Walder; unit Spies joins Stark: 1000 men
player Alice plays Stark; player Bob plays Frey; track gold = 100
"""


def test_a_shared_macro_is_read_by_anybody_and_runs_with_their_rights():
    session = game(f"{WAR}macro tax(force) {{ set @force.gold -= 1 }}; share tax")
    assert "set @force.gold" in report(session.run("help tax", player="Bob"))
    with pytest.raises(ScriptError, match="Bob cannot use set"):
        session.run("/tax Frey", player="Bob")


def test_the_librarys_macros_are_shared_but_not_ones_own_in_their_place():
    session = game(f"{WAR}import supply")
    assert session.evaluate("upkeep(Frey)", player="Bob") == 10
    session.run("macro upkeep(force) { return 4500 }")
    with pytest.raises(ScriptError, match="no function"):
        session.evaluate("upkeep(Frey)", player="Bob")


def test_sharing_outlasts_a_new_definition():
    session = game(f"{WAR}macro toll {{ return 1 }}; share toll; share gold; macro toll {{ return 2 }}; track gold = 7")
    assert session.evaluate("toll() + @Stark.gold", player="Bob") == 9
    assert "gold 7" in report(session.run("status", player="Bob"))


def test_what_a_secret_macro_returns_is_not_posted():
    session = game(f"{WAR}macro garrison {{ return 4500 }}")
    assert "4500" not in report(session.run("print garrison(); /garrison"), "discord")
    assert "4500" in report(session.run("share garrison; print garrison()"), "discord")


def test_an_allowed_macros_assert_gives_its_words_and_not_its_source():
    session = game(f'{WAR}macro buy(n) {{ assert @n < 4500 "too many" }}; allow buy')
    with pytest.raises(ScriptError, match="too many") as failure:
        session.run("/buy 9000", player="Bob")
    assert "4500" not in str(failure.value)


@pytest.mark.parametrize("argument", ["Stark", '"stark"', "Robb", '"Spies"', "Spies", '"Sta" + "rk"'])
def test_an_allowed_macro_does_not_act_on_anothers_troops(argument):
    session = game(f"{WAR}macro sap(it) {{ set @it.status = dead }}; allow sap; deploy Stark vs Frey")
    before = session.last_change()
    with pytest.raises(ScriptError, match="not theirs"):
        session.run(f"/sap {argument}", player="Bob")
    assert session.last_change() == before


def test_hidden_troops_cannot_be_named_to_an_allowed_macro():
    session = game(f"{WAR}macro sap(any it) {{ set @it.men = 1 }}; allow sap")
    with pytest.raises(ScriptError, match="could not be carried out"):
        session.run("/sap Spies", player="Bob")
    assert session.evaluate("@Spies.men") == 1000


def test_ones_own_commander_may_be_handed_over():
    session = game(f"{WAR}macro train(lord) {{ set @lord.int += 1 }}; allow train; as Bob: /train Walder")
    assert session.evaluate("@Walder.int") == 1


def test_a_parameter_may_still_be_called_any():
    assert game("macro same(any) { return @any }").evaluate("same(2)") == 2


@pytest.mark.parametrize(("reason", "told"), [("not enough gold", "not enough gold"), ("it is @{cost}", "carried out")])
def test_an_allowed_macro_that_has_read_a_secret_gives_only_a_reason_in_fixed_words(reason, told):
    session = game("army A 1000; player Ann plays A; track gold = 100; let cost = 577")
    session.run(f'macro buy(f) {{ assert @f.gold >= @cost "{reason}" }}; allow buy')
    with pytest.raises(ScriptError, match=told) as raised:
        session.run("/buy A", player="Ann")
    assert "577" not in str(raised.value)


@pytest.mark.parametrize(
    ("body", "is_told"),
    [
        ("print @A.gold; let turn += 1", True),
        ("if @A.gold > 500 { let turn += 1 }", True),
        ("let turn += 1; print @A.gold", False),
        ("print @A.gold; let turn += 1; share turn", False),
    ],
)
def test_the_game_master_is_told_once_when_a_shared_variable_turns_secret(body, is_told):
    session = game("army A 1000; player Ann plays A; track gold = 100; let turn = 0; share turn")
    session.run(f'every week "ledger" {{ {body} }}')
    first, second = (session.run("advance 1 week") for _ in range(2))
    assert ("can no longer read @turn" in report(first)) == is_told
    assert "no longer" not in report(first, "discord") + report(second)


@pytest.mark.parametrize("roll", ["let garrison = 1d1000 + reserves()", "/forage B"])
def test_a_secret_roll_takes_none_of_the_dice_that_reveal_makes_known(roll):
    session = game("import supply; army B 1000; player Bob plays B; macro reserves() { return 5000 }; seal")
    assert not session.run(f"{roll}; reveal")[-1].dice


def test_a_players_odds_never_take_a_starting_value_for_a_secret():
    session = game("army A 1; army B 1; player Ann plays A; track gold = 100; set A.gold = 7; set B.gold = 5")
    session.run("macro worth(any force) { return @force.gold }; allow worth")
    assert session.run("odds worth(A); print @odds.mean", player="Ann")[-1].text == "7"
    with pytest.raises(ScriptError):
        session.run("odds worth(B)", player="Ann")


@pytest.mark.parametrize(("text", "player"), [("/gamble A", "Ann"), ("as Ann { print 1; /gamble A }", None)])
def test_a_saved_script_goes_on_after_a_players_line_that_failed_after_its_dice(text, player):
    session = game("army A 1000; player Ann plays A; track gold = 100")
    session.run('macro gamble(p) { set @p.gold -= 1d6; assert @p.gold > 100 "no" }; allow gamble')
    with pytest.raises(ScriptError):
        session.run(text, player=player)
    session.run("set A.gold += 1d1000")
    again = game(game(session.as_script()).as_script())
    assert again.evaluate("@A.gold") == session.evaluate("@A.gold")

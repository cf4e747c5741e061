"""One player cannot use up another's work or output, and an event happens whole or not at all."""

import pytest

from bannerman import ScriptError, Session, limits, report
from helpers import game, of_type

WAR = """
army North: 2000 men, 1 mage; army South 2000
player Alice plays North; player Bob plays South
deploy North vs South
"""
LOOP = "/repeat 40000 { let n = 1 + 2 + 3 }"


def test_one_players_loops_do_not_get_the_next_message_refused(monkeypatch):
    monkeypatch.setattr(limits, "PASTE_WORK", 100_000)
    alice, bob = of_type(game(WAR).paste(f"Alice: {LOOP}\n{LOOP}\n{LOOP}\nBob: {LOOP}\nready"), "Receipt")
    assert "what Alice has sent has passed the limit" in alice.refused[0]
    assert (bob.refused, bob.ready) == ([], ["Bob"])


def test_a_pause_answered_after_a_long_loop_leaves_the_enemys_standing_order_alone(monkeypatch):
    monkeypatch.setattr(limits, "PASTE_WORK", 70_000)
    session = game(f"""{WAR}orders North: overturn ask
        as Bob: when @North.1.morale < 6 and @North.morale < 5 {{ repeat 400 {{ }}; retreat South.2 }}
        dice 1; round now""")
    session.run(f"{LOOP}; /repeat 3300 {{ let n = 1 }}; pass", player="Alice")
    assert session.evaluate("@South.2.status") == "retreated"


@pytest.mark.parametrize(
    "body", ["repeat 9 { print @long }", "/say " + "x" * 9000 + "\n", "repeat 900 { }", "# " + "x" * 9000 + "\n"]
)
def test_standing_orders_that_renew_themselves_lapse_and_spoil_nothing(body, tmp_path):
    session = Session(1, campaign=tmp_path / "war")
    session.run("army North 100k; army South 100k; player Alice plays North; player Bob plays South")
    session.run("deploy North vs South\nas Bob: when @North.100.morale + @South.100.morale < 10: print 77")
    script = f'let long = "{"x" * 9000}"; macro again {{ when true {{ {body}\n/again }} }}; repeat 5 {{ /again }}'
    session.run(script, player="Alice")
    events = session.run("round now")
    assert "the standing orders of Alice" in of_type(events, "StandingOrderLapsed")[0].because
    assert of_type(events, "RoundEnded") and "77" in report(events, player="Bob")
    assert (tmp_path / "war").stat().st_size < 1_000_000


@pytest.mark.parametrize(("period", "cause"), [("week", "advance 1 week"), ("round", "round"), ("battle", "truce")])
def test_an_event_that_fails_changes_nothing(period, cause):
    session = game(f"""
        army A 1000; army B 1000; army C 1000; track gold = 5; let n = 1; deploy A vs B
        every {period} "half" {{ set C.men = 1; set A.gold = 0; let n = 2
            army D 1; rule rounds = 9; print 77; assert false }}
        every {period} "whole" {{ let n += 10 }}""")
    events = session.run(cause)
    assert of_type(events, "RecurringFailed") and not of_type(events, "Printed") + of_type(events, "Overridden")
    assert [session.evaluate(each) for each in ("@C.men", "@A.gold", "@n")] == [1000, 5, 11]
    assert "rounds = 9" not in report(session.run("army D 1; status; rule rounds"))


def test_a_failed_event_leaves_no_battle_open():
    session = game('army A 1; army B 1; every week "raid" { deploy A vs B; round; assert false }; advance 1 week')
    assert of_type(session.run("deploy A vs B"), "BattleOpened")[0].number == 1


def test_a_script_cannot_tell_a_trial_by_its_dice():
    """With a fixed key, the trial's first die would always be the same."""
    session, outcomes = game(WAR), set()
    for _ in range(40):
        receipt = of_type(session.paste("/if 1d2 == 1 { print @nothing }", player="Alice"), "Receipt")[0]
        outcomes.add("stands" in "".join(receipt.refused[-1:]))
        session.run("cancel", player="Alice")
    assert outcomes == {True, False}


def test_weekly_events_count_toward_the_work_of_the_whole_run(monkeypatch):
    monkeypatch.setattr(limits, "RUN_WORK", 50_000)
    with pytest.raises(ScriptError, match="limit of 50,000 steps"):
        game('every week "slow" { repeat 9000 { } }; advance 100 weeks')

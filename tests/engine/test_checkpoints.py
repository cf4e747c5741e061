"""`undo round` never takes back what was done outside its battle."""

import shutil

import pytest

from bannerman import ScriptError, Session
from helpers import ROOT, game

ARMIES = "commander Ned; army Keep: 2000 men, led by Ned; army Horde 2000; army C 1000; army D 1000"
OPEN = f"rule rounds = 9; {ARMIES}; deploy Keep vs Horde"
ROUND = "dice 9, 9, 9, 9, 9, 9, 9, 9; round"


def why_refused(session):
    with pytest.raises(ScriptError, match="cannot be undone") as refused:
        session.run("battle 1; undo round")
    return refused.value.message


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("set Keep.1.men -= 100", "Keep.1"),
        ("set Ned.int += 1", "Ned"),
        ("set Horde.mages = 2", "Horde"),
        ('bonus Keep -1 "hunger"', "Keep"),
        ("retreat Keep.2", "Keep.2"),
        ("surrender Horde", "Horde.1"),
        ("deploy C to Keep", "C.1"),
        ("round; set Keep.1.men -= 100", "Keep.1"),
    ],
)
def test_it_is_refused_after_a_weekly_event_changed_the_troops(body, name):
    session = game(f'{OPEN}; every week "w" {{ {body} }}; {ROUND}; advance 1 week')
    assert name in why_refused(session)
    session.run("undo; undo round")
    assert session.evaluate("@battle.round") == 1


@pytest.mark.parametrize(
    "body",
    [
        "set C.men -= 100",
        "unit Levy joins Keep: 1000 men; set Levy.men -= 1",
        "set Keep.gold += 1",
        "set Keep.1.men -= 100; assert false",
        "round",
    ],
)
def test_a_weekly_event_that_leaves_them_alone_does_not_stop_it(body):
    session = game(f'track gold; {OPEN}; every week "w" {{ {body} }}; {ROUND}; advance 1 week; undo round')
    assert (session.evaluate("@campaign.week"), session.evaluate("@Keep.1.men")) == (1, 1000)


def test_rounds_are_undone_only_back_to_the_hunger():
    session = game(f'{OPEN}; every week "w" {{ set Keep.1.men -= 1 }}; {ROUND}; advance 1 week; round; round')
    session.run("undo round; undo round")
    assert "round 1 cannot" in why_refused(session)
    assert session.evaluate("@Keep.1.men") == 999


def test_ending_the_battle_does_not_hide_the_hunger():
    assert "Keep.1" in why_refused(
        game(f'{OPEN}; every week "w" {{ set Keep.1.men -= 1 }}; round; advance 1 week; truce')
    )


@pytest.mark.parametrize("event", ['every round "e" { set Ned.int += 1 }', "when true { set Ned.int += 1 }"])
def test_it_is_refused_after_another_battle_changed_a_commander(event):
    assert "Ned" in why_refused(game(f"{OPEN}; {ROUND}; deploy C vs D; {event}; round"))


def test_it_is_refused_after_undoing_another_battle_changed_a_commander_back():
    script = f"{OPEN}; deploy C vs D; when true {{ set Ned.int += 1 }}; round; battle 1; round; battle 2; undo round"
    assert "Ned" in why_refused(game(script))


def test_it_is_refused_after_mages_joined_the_army_off_the_field():
    session = game("army A; unit Van joins A: 2000 men; army B 2000; deploy A vs B; dice 9, 9, 9, 9, 9, 9, 9, 9; round")
    session.run("unit Late joins A: 1000 men, 2 mages; merge Late into A")
    assert "Late" in why_refused(session)


@pytest.mark.parametrize(
    ("script", "named", "not_named"),
    [
        (f"{OPEN}; dice 20, 20, 20, 20; round; truce; advance 1 week", "Horde", "Keep"),
        (f"{OPEN}; {ROUND}; truce; set Ned.int = +3", "Ned", "Horde"),
        ("rules warsystems; army A 99; army B 99; deploy A vs B; round; retreat B; advance 1 week", "B", "C"),
    ],
)
def test_after_the_battle_the_refusal_names_who_changed(script, named, not_named):
    why = why_refused(game(script))
    assert named in why and not_named not in why


def test_a_failed_event_of_the_round_leaves_nothing_to_take_back():
    session = game(f'{OPEN}; every round "e" {{ set C.men -= 1; set C.men -= 1; assert false }}; round; undo round')
    assert session.evaluate("@C.men") == 1000


def test_rounds_that_bannerman_0_3_0_began_are_undone_only_where_that_is_safe(tmp_path):
    # Battle 1 had a round and then a week of hunger. After that, battle 2 had a round that ended it.
    path = shutil.copy(ROOT / "tests" / "campaigns" / "format-2-hunger.campaign", tmp_path)
    with Session(campaign=path) as session:
        assert "Keep" in why_refused(session)
        session.run("battle 2; undo round")
        assert [session.evaluate(each) for each in ("@battle.winner", "@Keep.men")] == ["none", 900]


def test_a_variable_that_stops_an_undo_is_named_with_the_way_round():
    session = game('army A 1000; army B 1000; let kills = 0; every engagement "e" { let kills += 1 }')
    session.run("deploy A vs B; round; let kills = 7")
    with pytest.raises(ScriptError, match="@kills has been changed") as raised:
        session.run("undo round")
    session.run(f"{raised.value.hint.partition('first write ')[2]}; undo round")
    assert session.evaluate("@kills") == 0

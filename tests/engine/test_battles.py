"""Several battles at once, and `undo round`."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from bannerman import ScriptError, Session, report
from helpers import call, game, of_type

FOUR = "army A 3000; army B 2000; army C 2000; army D 2000"
TWO_OPEN = f'{FOUR}; deploy A vs B at "Ford"; deploy C vs D at "Hill"'


def state(session):
    return json.loads(session.export())["state"]


def refusal(session, script):
    with pytest.raises(ScriptError) as caught:
        session.run(script)
    return caught.value.message


MUSTERS = {
    "dragons": "army {0}: 3000 men, 1 mage, led by Lord {0}; army {1}: 2000 men, 1 scorpion\n"
    "dragon Wyrm {0} joins {0}: rider Rider {0}; dragon Wyrm {1} joins {1}: rider Rider {1}",
    "warsystems": "army {0}: 200 men, 100 elf clerics; army {1}: 200 dwarves",
}
SHARED = [
    "round",
    "round",
    "round",
    "flank {1}",
    "retreat {0}.1",
    "surrender {1}.2",
    "when @{0}.men > 0: retreat {1}.1",
]
ORDERS = {
    "dragons": [
        *SHARED,
        "orders {0}: overturn ask, flee ask",
        "pass",
        "use mages",
        "dragon attack Wyrm {1}",
        "withdraw {0}.2",
    ],
    "warsystems": [*SHARED, "tactic {0} wedge", "hide {1}.2", "clash {0}.3 vs {1}.1", "unit Van {0} from {0}.2: 30"],
}


@given(st.sampled_from(list(MUSTERS)), st.data())
@settings(max_examples=settings().max_examples // 4)
def test_battles_fought_turn_about_end_as_each_does_alone(book, data):
    pairs = [("A", "B"), ("C", "D"), ("E", "F")]
    turn = st.tuples(st.sampled_from(pairs), st.sampled_from(ORDERS[book]), st.randoms(use_true_random=True))
    turns = [
        (pair, order.format(*pair), ", ".join(str(random.randint(1, 4)) for _ in range(150)))
        for pair, order, random in data.draw(st.lists(turn, min_size=8, max_size=25))
    ]

    def outcomes(fought):
        session = game(f"rules {book}")
        for pair in fought:
            session.run(f'{MUSTERS[book]}; deploy {{0}} vs {{1}} at "{{0}}"'.format(*pair))
        told = {pair: [] for pair in fought}
        for pair, order, faces in (each for each in turns if each[0] in fought):
            session.run(f'battle "{pair[0]}"; dice clear; dice {faces}')
            try:
                told[pair] += [event for event in session.run(order) if not of_type([event], "RoundBegan")]
            except ScriptError:
                told[pair].append("refused")
        for pair in fought:
            told[pair] += [of_type(session.run(f"status {army}"), "StatusShown")[0].armies for army in pair]
            told[pair].append(session.run(f'battle "{pair[0]}"; print @battle.winner')[-1].text)
        return {
            pair: re.sub(r"in_battle=\d|(?<=BattleEnded\(number=)\d", "", repr(events)) for pair, events in told.items()
        }

    assert outcomes(pairs) == {pair: outcomes([pair])[pair] for pair in pairs}


def test_battles_lists_what_each_waits_for():
    session = game(f"{FOUR}; set A.mages = 1; orders A: overturn ask; deploy A vs B; dice 1; round; deploy C vs D")
    assert session.run("battles")[0].rows == [
        ["1", "A vs B", "round 1, waiting for A to answer use mages or pass", ""],
        ["2", "C vs D", "round 1, waiting for orders", "current"],
    ]


@pytest.mark.parametrize(
    "statement", ["round", "fight", "odds", "print @battle.round", "when clear", "pass", "undo round"]
)
def test_in_a_new_run_a_battle_must_be_chosen(tmp_path, statement):
    call("run", "--campaign", tmp_path / "war", "-", input=TWO_OPEN)
    result = call("run", "--campaign", tmp_path / "war", "-", input=statement)
    assert "1 (A vs B at Ford) and 2 (C vs D at Hill)" in result.stderr


def test_orders_and_standing_orders_find_their_own_battle(tmp_path):
    call("run", "--campaign", tmp_path / "war", "-", input=TWO_OPEN)
    with Session(campaign=tmp_path / "war") as session:
        events = session.run("flank B.1; when @battle.round == 1 and @D.men > 0: retreat D\nodds if { retreat A }")
        assert [event.in_battle for event in events[:2]] == [1, 2]
        assert (events[2].sides, events[2].loss) == (["A", "B"], 1)
        session.run("battle 1; round")
        assert session.evaluate("@D.status") == "fighting"
        session.run('battle "hill"; round')
        assert session.evaluate("@battle.winner") == "C"


def test_a_failed_statement_does_not_change_the_choice():
    session = game(TWO_OPEN)
    refusal(session, "if true { battle 1; assert false }")
    assert session.run("battle")[0].title == "C vs D at Hill"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("flank D.1 with A.3", "it is in battle 1, and this order is for battle 2"),
        ("deploy A.1 vs C.1", "it is in battle 2"),
        ("deploy A vs C", "already in an open battle"),
        ("battle 3", "no battle 3"),
        ('battle "Frod"', "Frod"),
        ("set A.leader = Ned; set C.leader = Ned", "Ned is already in an open battle"),
        ("set A.leader = Ned; set B.leader = Ned", "both sides"),
        ("set A.leader = Ned; army E: 1 man, led by Ned; army F 1; deploy E vs F", "Ned is already"),
        (
            "set A.leader = Ned; army E; dragon X joins E: rider Ned; dragon Y joins E: rider Sif; duel X vs Y",
            "Ned is already",
        ),
    ],
)
def test_nobody_is_in_two_battles(script, words):
    assert words in refusal(game(TWO_OPEN), script)


def test_a_standing_order_does_not_reach_into_another_battle():
    events = game(TWO_OPEN).run("when @C.men > 0: retreat A\nround")
    assert "cannot act in battle 1" in of_type(events, "StandingOrderLapsed")[0].because


PAUSED_DUEL = """army X; army Y; dragon Ember joins X: rider Ra; dragon Frost joins Y: rider Sif
orders X: flee ask; dice 9, 1, 1, 9, 1, 9; duel Ember vs Frost"""


def test_a_paused_duel_holds_up_only_its_dragons():
    session = game(f"{FOUR}; {PAUSED_DUEL}")
    session.run("deploy A vs B; round; advance 1 week")
    assert "paused for X" in refusal(session, "deploy X vs C")
    assert "paused for X" in refusal(session, "set Ember.kills = 3")
    session.run("dice 20; flee")
    assert session.evaluate("@Ember.status") == "fled"


def test_an_answer_goes_to_the_fight_that_paused_last():
    session = game(f"{FOUR}; {PAUSED_DUEL}; set A.mages = 1; orders A: overturn ask; deploy A vs B; dice 1; round")
    assert of_type(session.run("pass"), "RollStood")


def test_a_wounded_dragon_starts_to_heal_when_its_battle_ends():
    session = game(
        f"{FOUR}; dragon E joins A: rider Ra; deploy A vs B; set E.status = wounded; advance 9 weeks; retreat B"
    )
    session.run("advance 3 weeks")
    assert session.evaluate("@E.status") == "wounded"
    session.run("advance 1 week")
    assert session.evaluate("@E.status") == "ready"


def test_a_report_says_when_it_turns_to_another_battle():
    text = report(Session(1).run(f"{TWO_OPEN}; flank B.1; round"))
    assert "In battle 1\n  Order: A.3 will flank" in text and "Round 1 of battle 2, C vs D at Hill" in text


def test_each_battle_has_its_own_log():
    session = game(f"{TWO_OPEN}; round; battle 1; round; army E 1; advance 1 week")
    assert {event.in_battle for event in session.log(1)} == {1}
    assert len(of_type(session.log(2), "RoundBegan")) == 1


def test_what_is_saved_as_a_script_keeps_to_the_battles_of_each_run(tmp_path):
    for script in (f"{TWO_OPEN}; retreat C", "round", "deploy D vs C", "battle 1; round"):
        assert call("run", "--campaign", tmp_path / "war", "-", input=script).exit_code == 0
    with Session(campaign=tmp_path / "war") as session:
        assert state(game(session.as_script())) == state(session)


# undo round

IN_A_ROUND = {
    "dragons": (
        "army A: 3000 men, 1 mage, led by Ned; army B 2000; dragon E joins A: rider Ra; army C 1000; army D 1000",
        [
            "round",
            "fight",
            "retreat A.1",
            "withdraw A",
            "surrender B",
            "set Ned.int = +3",
            "orders A: overturn ask",
            "pass",
        ],
    ),
    "warsystems": (
        "army A 300; unit Van joins A: 50; army B 200; army C 100; army D 100",
        ["round", "fight", "tactic A wedge", "unit New from A.2: 30", "merge Van into A.1", "merge A.3 into A.2"],
    ),
}


@given(st.sampled_from(list(IN_A_ROUND)), st.integers(0, 99), st.data())
def test_undoing_every_round_restores_the_battle_and_leaves_the_rest(book, seed, data):
    muster, orders = IN_A_ROUND[book]
    opening = f"rules {book}; {muster}; let n = 0; deploy A vs B; flank B.1\nwhen @A.men > 0 {{ let n = @n + 1 }}"
    elsewhere = "unit Late joins A: 1000 men; let m = 7; deploy C vs D; dice 1, 2, 3, 4, 1, 2, 3, 4; round; dice clear"
    session, untouched = game(opening, seed), game(f"{opening}\n{elsewhere}", seed)
    first_round = session.run("round")
    for script in data.draw(st.lists(st.sampled_from(orders), max_size=5)):
        with suppress(ScriptError):
            session.run(f"if @battle.winner == none {{ {script} }}")
    session.run(f"{elsewhere}; battle 1")
    while of_type(session.run("undo round"), "RoundUndone")[0].number > 1:
        pass
    assert session.run("status") == untouched.run("status")
    assert (session.evaluate("@n"), session.evaluate("@m")) == (0, 7)
    assert session.run("round")[1:] == first_round[1:]


def test_undo_round_takes_one_round_of_a_fight():
    session = game(f"{FOUR}; deploy C vs D", seed=2)
    rounds = of_type(session.run("fight"), "RoundBegan")
    session.run("undo round")
    assert (session.evaluate("@battle.winner"), session.evaluate("@battle.round")) == ("none", len(rounds))
    assert len(of_type(session.run("round"), "RoundBegan")) == 1


def test_entered_faces_come_again_until_they_are_cleared():
    session = game("army A 500; army B 500; deploy A vs B; dice 20; round")
    assert "1 entered face" in report(session.run("undo round"))
    session.run("round; assert @B.morale == 4; undo round; dice clear; dice 1; round; assert @A.morale == 4")


def test_undo_takes_back_undo_round():
    session = game(f"{TWO_OPEN}; round")
    before = state(session)
    session.run("undo round; undo")
    assert state(session) == before


@pytest.mark.parametrize(
    ("since", "words"),
    [
        ("retreat B; advance 2 weeks", "used or changed"),
        ("retreat B; deploy A vs C", "used or changed"),
        ("surrender B.1; enlist B into A", "enlisted"),
        ("let n = 5", "@n"),
    ],
)
def test_undo_round_is_refused_once_something_outside_builds_on_it(since, words):
    session = game(f"{FOUR}; deploy A vs B; when true {{ let n = 1 }}\ndice 1; round; {since}; battle 1")
    before = state(session)
    assert words in refusal(session, "undo round")
    assert state(session) == before


def test_there_must_be_a_round_to_undo():
    assert "no round" in refusal(game(TWO_OPEN), "undo round")


SEALED = f"""seal; {TWO_OPEN}
round; battle 1; round; stir "one"; /r 3d6; round; battle 2; round; /gmr 2d6
battle 1; undo round; undo round; stir "two"; round; reserve A.3; round; undo; round
battle 2; undo round; fight; reveal"""


@pytest.mark.parametrize("selection", [[], ["1"], ["2"], ["--gm"]])
def test_sealed_dice_verify_across_battles_and_undone_rounds(tmp_path, selection):
    # No rout may end a battle before the script is done with it.
    assert call("run", "--campaign", tmp_path / "war", "-", input=f"rule morale = 30; {SEALED}").exit_code == 0
    record = call("log", "--campaign", tmp_path / "war", "--format", "json", *selection).stdout
    result = call("verify", input=record)
    assert result.exit_code == 0, result.stderr
    assert "undo of round" in result.stdout

    events = [json.loads(line) for line in record.splitlines()]
    undone = max(index for index, event in enumerate(events) if event["type"] == "round_undone")
    die = next(event for event in events[undone:] if event["type"] == "opposed_roll")["first"]["dice"][0]
    die["face"] = die["face"] % 20 + 1
    assert "is wrong" in call("verify", input="\n".join(map(json.dumps, events))).stderr


@pytest.mark.parametrize("book", ["dragons", "warsystems"])
def test_each_roll_can_be_looked_up_by_its_number(book):
    session = game(f"rules {book}; army A 5000; army B 5000; deploy A vs B")
    rolls = [each for each in session.run("round; round") if getattr(each, "roll_number", "")]
    assert {"2.1", "2.10"} <= {each.roll_number for each in rolls}
    for roll in rolls:
        shown = session.run(f"log {roll.roll_number}")
        assert [each for each in shown if getattr(each, "roll_number", "")] == [structs.replace(roll, in_battle=0)]


def test_a_roll_is_shown_with_what_came_of_it_and_an_undone_one_is_gone():
    session = game("army A 500; army B 500; deploy A vs B; dice 15, 5; round; round")
    text = report(session.run("log 1.1"))
    assert "Roll 1.1 of A vs B" in text and "B.1 loses 1" in text and "1.2" not in text
    session.run("undo round")
    with pytest.raises(ScriptError, match=r"A vs B has no roll 2\.1"):
        session.run("log 2.1")


def test_a_variable_can_stand_for_a_level_a_face_or_a_battles_number():
    session = game("rules warsystems; let n = 3; army A: 100 men level @n; army B 100; deploy A vs B; let one = 1")
    assert session.evaluate("@A.level") == 3
    assert of_type(session.run("dice @n, 2; dice"), "FacesLeft")[0].faces == [3, 2]
    assert of_type(session.run("log @one"), "BattleOpened")

import pytest

from bannerman import Session, report
from bannerman.dice.asking import ALL_THROWN, DiceWanted, TableAsker, question_for, read_throw
from bannerman.dice.source import Handful
from bannerman.refusal import Refusal

DRAGONS = "army A 500; army B 500; dragon D joins A: rider R; dragon E joins B: rider S"


def asked(war, statement, faces=(), format="text"):
    """The questions of a statement, and its report. Dice after the given faces are random."""
    session, throws, faces = Session(1), [], list(faces)
    session.run(war)
    session.preferences.asks_for_dice = True
    while True:
        session.front_end.asker = TableAsker(throws)
        try:
            events = session.run(statement)
        except DiceWanted as wanted:
            throws.append(read_throw(wanted.handful, str(faces.pop(0)) if faces and wanted.handful.dice else ""))
        else:
            return [question_for(each.handful) for each in throws if each.handful != ALL_THROWN], report(events, format)


@pytest.mark.parametrize(("answer", "faces"), [("3 4", (3, 4)), ("3,4", (3, 4)), ("18", (10, 8)), ("2", (1, 1))])
def test_the_table_gives_faces_or_a_total(answer, faces):
    assert read_throw(Handful("Keep.3", (10, 8), ""), answer).faces == faces


@pytest.mark.parametrize("answer", ["19", "1", "11 1", "1 2 3", "x", "-3 4", "0 4"])
def test_an_answer_that_does_not_fit_is_refused(answer):
    with pytest.raises(Refusal, match="2 faces in that order, or their total, from 2 to 18"):
        read_throw(Handful("Keep.3", (10, 8), ""), answer)


@pytest.mark.parametrize(
    ("war", "statement", "faces", "questions"),
    [
        (
            'army A 500; army B 500; bonus A +1d4-1d6 "mud" always; deploy A vs B; set B.1.morale = 1',
            "round",
            [15, 4, 1, 2],
            [
                "A.1 throws 1d20 against B.1, for who loses morale",
                "A.1 throws 1d4 against B.1, for mud, to add",
                "A.1 throws 1d6 against B.1, for mud, to take off",
                "B.1 throws 1d20 against A.1, for who loses morale",
                "B.1 throws 1d20 to escape capture, needing 16",
            ],
        ),
        (
            DRAGONS,
            "duel D vs E",
            [9, 2],
            [
                "D throws 1d20 against E, for who goes first in the duel",
                "E throws 1d20 against D, for who goes first in the duel",
                "D throws 1d20 against E, for who is hit in the duel",
            ],
        ),
        (
            "rules warsystems; army A: 100 soldiers level 5; army B 100; deploy A vs B\n"
            "tactic A wedge; tactic B loose; set A.1.fatigue = moderate",
            "round",
            [],
            [
                "A.1 throws 1d20+1d6 to win the clash with B.1 (1d20 for 100 soldiers; 1d6 for level 5)",
                "A.1 throws 1d4 in the clash with B.1, for wedge against loose, to take off",
                "A.1 throws 1d6 in the clash with B.1, for moderate fatigue, to take off",
            ],
        ),
        (
            "rules combat_value; army A 1000; army B 1000; deploy A vs B",
            "round",
            [],
            ["A.1 throws 3d6 for the men that B.1 loses", "B.1 throws 3d6 for the men that A.1 loses"],
        ),
        (
            'rules custom; every engagement "fight" { local attack = 2d6 + @first.int; local luck = 1d4 }\n'
            "army A 1000; army B 1000; deploy A vs B",
            "round",
            [],
            ["A.1 throws 2d6 for attack, against B.1", "The game master throws 1d4 for luck, in A.1 against B.1"],
        ),
        ("import weather", "/weather", [], ["The game master throws 2d6 on the table weather"]),
        ("", "/r 2dF", [], ['The game master throws 2d3 for "/r 2dF" (type 1 for -1, up to 3 for 1)']),
    ],
)
def test_every_question_says_whose_die_it_is_and_what_it_decides(war, statement, faces, questions):
    assert asked(war, statement, faces)[0][: len(questions)] == questions


@pytest.mark.parametrize("statement", ["/r 2d6kh1", "/r 2d6cs>3", "print faces(2d6)"])
def test_a_total_is_refused_where_each_face_matters(statement):
    with pytest.raises(Refusal, match=r"2 faces in that order'"):
        asked("", statement, [7])


def test_the_report_says_when_faces_were_made_up_from_a_total():
    assert "Only a total was given for The game master (7)" in asked("", "/r 2d6", [7])[1]


def test_the_total_of_a_secret_roll_stays_secret():
    assert asked("", "/gmr 2d6", [7], "discord")[1] == ""
    assert "Only a total" in asked("", "/r 2d6", [7], "discord")[1]

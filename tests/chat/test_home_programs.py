"""Chat that must mean what it means in Foundry, Roll20 and Avrae."""

import pytest

from bannerman import ScriptError, Session, distribution, report
from helpers import game


@pytest.mark.parametrize(
    ("script", "total"),
    [
        ("/r max(2,300,4)", 300),
        ("/r -7 % 4", -3),
        ("!r -7 % 4", 1),
        ("dice 1, 2; /r 1d6min3r1", 2),
        ("dice 1, 2; !r 1d6mi3ro1", 3),
        ("dice 1, 5; /r 2d6min3cs>=3", 1),
        ("/blindr clamp(9, 1, 5) + sqrt(9/4) * 2", 8),
        ("!r (1)k1", 1),
        ("dice 1, 6; !r (2d6)kh1", 6),
        ("dice 9; /roll 1d20 + ?{Stance|\n  Bold,2|\n  Wary,0\n} &{tracker}", 11),
        ('dice 4; /as "Old Nan" counts [[1d6]]', 4),
        ('dice 4; /emas "Old Nan" counts [[1d6]]', 4),
    ],
)
def test_totals(script, total):
    assert game(script).evaluate("@last") == total


def test_nested_inline_rolls_count_innermost_first():
    assert "from 2 to 12" in report(Session(1).run("dice 2; /em [[ [[1d6]] + 10 ]] from $[[0]] to $[[1]]"))


def test_a_typed_answer_cannot_be_a_command():
    session = Session(1, answers={"What": "/roll 1d6"})
    assert [type(event).__name__ for event in session.run("?{What}")] == ["QueryAnswered", "Spoke"]


def test_a_token_is_explained():
    with pytest.raises(ScriptError, match="no tokens"):
        game("/r 1d20 + @{selected|str}")


def test_odds_of_a_clamp():
    assert distribution("clamp(1d6, 2, 5)") == distribution("1d6min2max5")


def test_odds_of_bounded_dice_are_exact():
    assert distribution("12d6min2kh3").exact and distribution("4d6min2kh3") == distribution(
        "4d6mi2kh3", dialect="avrae"
    )


def test_a_label_keeps_its_commas():
    assert "for min(1,000), or so: max(2, 300) = 300" in report(Session(1).run("/r max(2,300) for min(1,000), or so"))

import hashlib
from fractions import Fraction

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bannerman
from bannerman.dice.every_way import weigh
from bannerman.dice.notation import read_roll
from bannerman.dice.roller import Roller
from bannerman.dice.scope import Scope
from bannerman.dice.source import face_at
from bannerman.dice.weights import Budget


def test_the_stream_is_pinned():
    assert [face_at("7", position, 20) for position in range(1, 9)] == [19, 6, 12, 20, 20, 16, 5, 2]
    assert face_at("key", 3, 6) == int(hashlib.sha256(b"key:3:0").hexdigest(), 16) % 6 + 1


def test_a_roll_shows_what_became_of_each_die():
    session = bannerman.Session()
    events = session.run("dice 1, 6, 3, 4, 2; /r 3d6r1xkh3 + 2 # charge")
    assert bannerman.report(events[1:]) == (
        "charge: 3d6r1xkh3 [1* rerolled, 4*, 6*!, 2* dropped, 3*] + 2 = 15 (read as Foundry)\n"
    )


def test_the_same_seed_gives_the_same_roll():
    assert (
        str(bannerman.roll("20d20", seed=1))
        == str(bannerman.roll("20d20", seed=1))
        != str(bannerman.roll("20d20", seed=2))
    )


def chances(die):
    return {outcome: Fraction(weight, die.denominator()) for outcome, weight in die.items() if weight}


@st.composite
def terms(draw):
    count, sides = draw(st.integers(1, 6)), draw(st.sampled_from([2, 4, 6, 10]))
    some, face, die = draw(st.integers(1, count)), draw(st.integers(1, sides)), icepool.d(sides)
    modifier, expected = draw(
        st.sampled_from(
            [
                ("", lambda: count @ die),
                (f"kh{some}", lambda: die.highest(count, some)),
                (f"kl{some}", lambda: die.lowest(count, some)),
                (f"r{face}", lambda: count @ die.reroll([face], depth=1)),
                (f"rr{face}kh{some}", lambda: die.reroll([face], depth="inf").highest(count, some)),
                ("xo", lambda: count @ die.explode(depth=1)),
                (f"min{face}", lambda: count @ die.clip(face, None)),
                (f"cs>={face}", lambda: count @ die.map(lambda value: int(value >= face))),
            ]
        )
    )
    return f"{count}d{sides}{modifier}", expected()


@given(terms(), terms(), st.sampled_from("+-*"))
def test_distributions_agree_with_icepool(left, right, symbol):
    expected = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}[symbol]
    assert dict(bannerman.distribution(f"{left[0]} {symbol} {right[0]}")) == chances(expected)


MODIFIERS = {
    "foundry": [
        "kh2",
        "kl",
        "dh",
        "d1",
        "r<3",
        "xo",
        "min2",
        "max3",
        "cs>2",
        "cf<2",
        "even",
        "df=1",
        "sf<3",
        "ms>4",
        "r1<3",
    ],
    "roll20": ["kh2", "dl1", "ro<2", "s", "cs>3"],
    "avrae": ["kh1", "kl1", "p<2", "k>1", "ro1", "ra4", "mi2", "rol1"],
}


@given(
    st.data(),
    st.sampled_from(sorted(MODIFIERS)),
    st.sampled_from(["{}", "floor({} / 2)", "{{{}, 1d4}}kh1", "{} >= 1d6"]),
)
def test_distributions_agree_with_trying_every_way(data, dialect, shape):
    modifiers = data.draw(st.lists(st.sampled_from(MODIFIERS[dialect]), max_size=3, unique=True))
    formula = shape.format(f"{data.draw(st.integers(1, 2))}d4{''.join(modifiers)}")
    root = read_roll(formula, dialect).root
    weights = weigh(lambda dice: Roller(dice, dialect, Scope()).roll(root), Budget(10**9), 1)
    expected = {outcome: Fraction(weight, sum(weights.values())) for outcome, weight in weights.items()}
    assert dict(bannerman.distribution(formula, dialect=dialect)) == expected


def test_a_large_sum_agrees_with_icepool():
    assert dict(bannerman.distribution("120d12r1")) == chances(120 @ icepool.d(12).reroll([1], depth=1))


def test_a_middle_rank_is_kept():
    assert dict(bannerman.distribution("5d6dh1dl2")) == chances(icepool.d(6).pool(5)[2:4].sum())


@pytest.mark.parametrize(("formula", "mean"), [("1d6x", 4.2), ("2d6!!", 8.4), ("1d6!p", 4), ("1d10xcs>=8", 1 / 3)])
def test_exploding_dice_state_their_tail(formula, mean):
    distribution = bannerman.distribution(formula)
    assert float(distribution.mean) == pytest.approx(mean)
    assert 0 < distribution.tail < 1e-11
    assert sum(distribution.values()) == 1


def test_a_formula_too_hard_is_sampled_and_says_so():
    distribution = bannerman.distribution("8d6xkh3")
    assert not distribution.exact
    assert dict(distribution) == dict(bannerman.distribution("8d6xkh3"))
    assert "sampled 10,000 times" in bannerman.report(bannerman.Session().run("odds 8d6xkh3"))


@pytest.mark.parametrize(
    "label",
    [
        "kh 3",
        "min 2",
        "p1",
        "sd",
        "fire 1d6 cold",
        "multiplied by 2",
        "plus five",
        "@bonus",
        "dis adv",
        "drop lowest",
        "5",
    ],
)
def test_a_label_that_could_be_formula_is_refused(label):
    with pytest.raises(bannerman.ScriptError):
        bannerman.roll(f"1d20 {label}")


@pytest.mark.parametrize(
    "label", ["vs DC 15", "2nd attack", "(stealth)", "for Stark.1", "drop the bridge", "a two-handed blow"]
)
def test_a_label_is_only_a_label(label):
    assert bannerman.roll(f"1d1 + 1 {label}").total == 2

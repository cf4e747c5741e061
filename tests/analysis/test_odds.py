import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from random import Random
from statistics import mean, median, pvariance

import pytest

from bannerman import Session, report
from bannerman.analysis import exact, helper_process, sampled
from bannerman.analysis.estimate import Estimate
from bannerman.analysis.sampled import Sampler
from bannerman.analysis.scenario import Supposition, set_up
from bannerman.dice.distribution import margin_of
from bannerman.dice.stratified import TRIALS_IN_A_SET, StratifiedDice
from bannerman.dice.weights import Budget
from bannerman.evaluator.false_conditions import FalseConditions
from bannerman.language.source import Source
from helpers import COMMAND, game, of_type, parse

DRAGONS = "army A; army B; dragon D joins A: rider Ra, veteran; dragon E joins B: rider Sif"
GROUPS = "rules warsystems; army A: 80 elves, 20 clerics; army B 100; tactic A flank; tactic B wedge"


@pytest.mark.parametrize(
    ("armies", "chance"),
    [
        ("army A 1000; army B 1000", 0.40),
        ("army A 1000; army B 500", 0.67),
        ('army A 1000; army B 1000; bonus A +2 "walls"', 0.59),
        ("rules warsystems; army A 105 dwarves level 5; army B 100 dwarves level 5", 0.515),
        ("army A 3000; army B 2000", 0.81),
        ("army A 2000; dragon D joins A: rider R; army B 3000", 0.78),
    ],
)
def test_the_reading_of_the_rules_gives_the_known_chances(armies, chance):
    assert float(game(f"{armies}; odds A vs B").evaluate("@odds.win")) == pytest.approx(chance, abs=0.02)


def sample(start, margin, workers=1):
    estimate = Estimate((start,), margin)
    Sampler([estimate], lambda: None).finish(workers)
    return estimate


def position(session, orders):
    with session.looking() as view:
        return set_up(view, Supposition(parse(Source(orders, "test")))).position


@pytest.mark.parametrize(
    ("setup", "contest", "won"),
    [
        ("army A: 1000 men, 1 mage; army B 1400", "deploy A vs B; fight", "@battle.winner == A"),
        (DRAGONS, "duel D vs E", "@D.status == ready"),
        (GROUPS, "clash A vs B", "@B.men < @A.men"),
    ],
)
def test_exact_sampled_and_played_agree(setup, contest, won):
    session, plays = game(setup), 600
    chance = float(exact.solve(position(session, contest), Budget(10**7)).chance("win"))
    estimated = sample(position(session, contest), 0.01).win
    played = sum(game(f"{setup}; {contest}", seed).evaluate(won) for seed in range(plays)) / plays
    assert abs(estimated - chance) < 0.015
    assert abs(played - chance) < margin_of(plays)


def test_sampled_and_played_agree_for_a_war_systems_battle():
    setup, plays = "rules warsystems; army A: 100 elves; army B 100; deploy A vs B", 400
    chance = game(f"{setup}; odds").evaluate("@odds.win")
    played = sum(game(f"{setup}; fight", seed).evaluate("@battle.winner == A") for seed in range(plays)) / plays
    assert abs(played - chance) < margin_of(plays) + 0.01


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal masks")
def test_a_ctrl_c_is_not_lost_while_a_helper_starts_beside_another_thread(monkeypatch):
    def interrupt_from_another_thread(process):
        thread = threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT))
        thread.start()
        thread.join()

    monkeypatch.setattr("multiprocessing.process.BaseProcess.start", interrupt_from_another_thread)
    threading.Thread(target=(done := threading.Event()).wait).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            # It is kept, as Python would swallow an interrupt that arrived in its pipe's finaliser.
            _helper = helper_process.HelperProcess(abs)
            done.wait(1)
    finally:
        done.set()


def test_odds_neither_move_the_dice_nor_depend_on_them():
    setup = "army A 3000; army B 2000; deploy A vs B"
    assert game(f"{setup}; odds if {{ round }}").run("fight") == game(setup).run("fight")
    assert game(setup, seed=1).run("odds") == game(f"{setup}; dice 20, 20", seed=2).run("dice clear; odds")[1:]


@pytest.mark.parametrize("forks", [False, *[True] * (sys.platform == "linux")])
def test_sharing_the_work_does_not_change_the_answer(forks, monkeypatch):
    start = position(game("army A 3000; army B 2000; deploy A vs B\nwhen @A.morale < 3: retreat A"), "")
    monkeypatch.setattr(sampled, "_BATCHES_TO_EXPECT", 10**9)
    monkeypatch.setattr(helper_process, "can_fork", lambda: forks)
    shared, alone = sample(start, 0.03, workers=3), sample(start, 0.03)
    assert (shared.tally, shared.margin) == (alone.tally, alone.margin)


@pytest.mark.parametrize(
    "armies", ["army A 1000; army B 1000", "commander K: int +12; army A: 1000 men, led by K; army B 1000"]
)
@pytest.mark.slow
def test_the_stated_margin_holds_as_often_as_it_claims_though_sampling_stops_early(armies, monkeypatch):
    """Each estimate is made from its own random choice among batches that were really played."""
    start = position(game(f"rule rounds = 2; {armies}; deploy A vs B"), "")
    truth = exact.solve(start, Budget(10**7))
    batches, choice = sampled.Batches([(start,)]), Random(1).choice
    played = {mirrors: [batches.play(0, seed, mirrors) for seed in range(1000)] for mirrors in (True, False)}
    monkeypatch.setattr(sampled.Batches, "play", lambda batches, number, seed, mirrors: choice(played[mirrors]))
    for margin in (0.01, 0.02):
        estimates = [sample(start, margin) for _ in range(200)]
        assert max(each.margin for each in estimates) <= margin
        assert median(each.tally.samples for each in estimates) < (0.98 / margin) ** 2
        for result in ("win", "draw", "loss"):
            held = sum(abs(each.tally.chance(result) - truth.chance(result)) <= each.margin for each in estimates)
            assert held >= 0.92 * len(estimates), "95%, less twice the standard error of this test"


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_each_trial_of_a_batch_has_fair_and_independent_dice(is_mirrored):
    pairs = Counter()
    for seed in range(3600):
        dice = StratifiedDice()
        dice.begin_set(seed, is_mirrored=is_mirrored)
        dice.begin_trial(7)
        pairs[dice.roll(6), dice.roll(6)] += 1
    assert len(pairs) == 36 and sum((count - 100) ** 2 / 100 for count in pairs.values()) < 58


@pytest.mark.parametrize("thrown", [(20, -20, 4, -6), (20,) * 23 + (-12,) * 30, (1000, -6)])
def test_a_sampled_total_has_the_mean_and_the_spread_of_its_dice(thrown):
    dice, totals = StratifiedDice(), []
    for seed in range(200):
        dice.begin_set(seed // 2, is_mirrored=seed % 2)
        for trial in range(TRIALS_IN_A_SET):
            dice.begin_trial(trial)
            totals.append(dice.total(thrown))
    assert mean(totals) == pytest.approx(sum(sides + (1 if sides > 0 else -1) for sides in thrown) / 2, abs=0.1)
    assert pvariance(totals) == pytest.approx(sum(sides**2 - 1 for sides in thrown) / 12, rel=0.08)


STANDING_ORDERS = [
    "import cautious; /cautious A at 3",
    "when @A.morale < 4 and not @battle.round == 1: retreat A.1",
    "let least = 3\nwhen @B.1.morale <= 4 { let least = 5 }\nwhen @A.1.morale < @least: retreat A.1",
    "when @B.2.morale <= 4 { unit U joins B: 1000 men; deploy U to B }\nwhen @B.men > 2000: retreat A.1",
    "player Ann plays A\nas Ann { when @A.1.morale < @B.1.morale: retreat A.1 }",
]
TAKEN_BACK = 'every round "x" { set A.1.morale -= 1; assert 1d2 == 1 }\nwhen @A.1.morale < 4: retreat A.1'


@pytest.mark.parametrize("orders", [*STANDING_ORDERS, TAKEN_BACK])
def test_remembering_false_conditions_changes_no_battle(orders, monkeypatch):
    def battles():
        sessions = [game(f"seed {seed}; army A 3000; army B 2000; deploy A vs B\n{orders}") for seed in range(10)]
        return [session.run("fight now") for session in sessions]

    remembered = battles()
    monkeypatch.setattr(FalseConditions, "is_false", lambda self, key: False)
    assert remembered == battles()
    assert any(of_type(events, "StandingOrderFired") for events in remembered)


@pytest.mark.parametrize("orders", STANDING_ORDERS)
def test_remembering_false_conditions_changes_no_trial(orders, monkeypatch):
    start = position(game(f"army A 3000; army B 2000; deploy A vs B\n{orders}"), "")
    remembered = sampled.Batches([(start,)]).play_all([(0, 0, True), (0, 1, True)])
    monkeypatch.setattr(FalseConditions, "is_false", lambda self, key: False)
    assert remembered == [sampled.Batches([(start,)]).play(0, seed, True) for seed in (0, 1)]
    assert any(status == "retreated" for _, status, _ in remembered[0].fates)


@pytest.mark.parametrize(
    ("armies", "mirrors"),
    [
        ("rules warsystems; army A 700; army B 700", True),
        ("rule rounds = 1; army A 1000; army B 1000", False),
        ("army A 3000; army B 2000", False),
    ],
)
def test_trials_are_mirrored_only_in_a_close_fight_with_few_mirrored_draws(armies, mirrors):
    assert sample(position(game(f"{armies}; deploy A vs B"), ""), 0.03).should_mirror() == mirrors


def test_advice_stops_early_on_an_order_that_is_clearly_worse():
    (advice,) = game("army A 3000; army B 2000; deploy A vs B").run("advise A")
    margins = {each.orders: each.margin for each in advice.choices}
    assert advice.choices[0].margin <= 0.02 < margins["reserve A.3"] <= 0.04


def test_a_standing_order_that_fails_lapses_in_the_odds_as_it_does_in_play():
    opening = "rule rounds = 1; army A 1; army B 1; deploy A vs B\n"
    plain, failing = (game(f"{opening}{more}\nodds") for more in ("", "when @battle.round == 1: print @typo"))
    assert failing.evaluate("@odds.draw") == pytest.approx(plain.evaluate("@odds.draw"), abs=0.01)


def test_two_suppositions_that_throw_dice_do_not_share_an_answer():
    questions = "".join(f"odds if {{ set {army}.morale = 1d2 }}\n" for army in "AAB")
    first, _, last = of_type(Session(1).run(f"army A 500; army B 500; deploy A vs B\n{questions}"), "FightOdds")
    assert first.win == pytest.approx(last.loss) and first.win < 0.2


def test_house_rules_count():
    assert float(game("rule rounds = 1; army A 1; army B 1; odds A vs B").evaluate("@odds.draw")) == 18 / 400


def test_odds_on_a_secret_tactic_are_not_posted():
    events = game(GROUPS).run("odds clash A vs B; print @odds.win")
    assert "%" in report(events)
    assert "%" not in report(events, "markdown")
    assert "0." not in report(events, "json")


def test_advice_ranks_the_orders():
    (advice,) = game("rule rounds = 1; army A 1000; unit U joins A: 1000 men; army B 1000; deploy A vs B").run(
        "advise A"
    )
    orders = [choice.orders for choice in advice.choices]
    assert {"flank B.1 with U", "deploy U to A.1", "reserve U"} < set(orders)
    assert (orders[-1], advice.choices[-1].win, advice.choices[-1].risk) == ("retreat A", 0, 0)
    assert [choice.win for choice in advice.choices] == sorted((choice.win for choice in advice.choices), reverse=True)
    # The captain would flank too, so that is no better than holding.
    assert [choice.orders for choice in advice.choices if choice.as_good_as_above] == ["flank B.1 with U"]


def test_advice_tries_one_of_several_targets_that_are_alike():
    def tried(changes):
        session = game(f"rule rounds = 1; army A 4000; army B 3000; deploy A vs B; {changes}")
        return sorted(each.orders for each in session.run("advise A")[0].choices if "A.4" in each.orders)

    assert tried("") == ["deploy A.4 to A.1", "flank B.1 with A.4", "reserve A.4"]
    assert {"deploy A.4 to A.2", "flank B.3 with A.4"} < {*tried("set A.2.morale = 1; set B.3.morale = 2")}


def test_advice_is_blind_to_the_enemys_secrets():
    def advice(secrets):
        session = game(f"rules warsystems; army A 30; army B: 30 halflings; deploy A vs B\n{secrets}")
        return of_type(session.run("advise A"), "Advice")

    assert advice("tactic B ambush; hide B") == advice("when true: tactic B wedge")


def test_a_rough_answer_comes_first_and_sharpens_and_changes_nothing():
    session, seen, question = Session(1), [], "army A 3000; army B 2000; odds A vs B"
    session.front_end.progress = lambda words: seen.append(words and words())
    assert session.run(question) == Session(1).run(question)
    assert re.fullmatch(r"A wins \d+% ±16", seen[0]) and re.fullmatch(r"A wins 8\d% ±1", seen[-2]) and seen[-1] is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_stops_long_odds_cleanly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "odds", "-"], **pipes, text=True, start_new_session=True) as process:
        process.stdin.write("army A 900k; army B 900k; deploy A vs B")
        process.stdin.close()
        time.sleep(4)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "Stopped.\n")


@pytest.mark.parametrize(
    "script",
    ["odds A vs B\nassert @odds.win > 0.2", "odds 8d6xkh3 < 8\nassert @odds.chance > 0\nassert @odds.chance < 0.01"],
)
def test_a_dry_run_finds_no_error_in_what_follows_from_odds_that_it_skipped(script):
    session = game("army A 1000; army B 1000")
    assert session.check([Source(script, "")]) == []
    assert len(session.check([Source(script.partition("\n")[0] + "\nassert @A.men == 5", "")])) == 1
    session.paste(script, trust=True)

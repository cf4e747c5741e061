"""`verify` accuses no honest game. `HONEST_GAMES=2000` plays that many."""

import os
import random
import re
from contextlib import suppress

import pytest

from analysis.records import published, verdict
from bannerman import ScriptError
from bannerman.refusal import Mistake
from engine.test_properties import DRAGONS, NAMES_TO_TRY, SHARED, WARSYSTEMS, DragonsWar, WarSystemsWar
from helpers import CASES, game

PLAYERS = "player Al plays A; player Bo plays B, C; player Cy plays Van"
FIGHTING = """\
round now|round now|round now|round now|round now|round now|round now|undo round|undo round|undo|undo|redo|reopen
deadline now|fight now|stir "x"|stir "y"|reveal; seal|/gmr 2d6|/r 3d6x|deploy A vs B|deploy C vs F|battle 1
bonus {} +1 "hill" for 2 engagements"""
EVENTS = """\
every engagement "a" {{ bonus @first +1d4 "surprise" for 1 engagement }}
every engagement "b" {{ set @second.men -= 1d6 }}
every engagement "c" {{ if 1d4 == 1 {{ retreat @first }} }}
every engagement "d" {{ set {}.status = retreated; /gmr 1d6 }}
every engagement "e" {{ set @first.men -= 1; retreat @second; assert 1d2 == 1 }}
every rout "f" {{ set @unit.men -= 30% }}|every rout "g" {{ surrender {} }}|every rout "h" {{ deploy F to {} }}
every round "i" {{ bonus {} +1 "dawn" for 1 round; /r 1d6 }}|every round "j" {{ deploy C to {} }}
every battle "k" {{ /r 1d8; release {} }}|every week "l" {{ round now; assert 1d2 == 1 }}|stop "a"|stop "e"
when 1d3 == 1: surrender {}|when 1d4 == 1: set {}.men -= 10%|when 1d6 == 1: truce|when 1d2 == 1: flank {}"""
UNDER_DRAGONS = """\
every engagement "m" {{ set @second.morale -= 2 }}|every rout "n" {{ set {}.morale -= 3 }}
every engagement "o" {{ rule damage = 2 }}|orders {}: overturn late|orders {}: flee never|duel D vs E|pass|pass
dragon attack E|dragon attack D|enlist B into A|surrender B.1|orders A: overturn ask, flee ask|withdraw A.1
withdraw B|set Ra.int = 3"""
UNDER_WARSYSTEMS = "clash C vs F|tactic A.1 ambush|hide Van|tactic B phalanx|set {}.fatigue = severe"
WARS = [
    (DragonsWar.muster, f"{DRAGONS}|{UNDER_DRAGONS}"),
    (WarSystemsWar.muster, f"{WARSYSTEMS}|{UNDER_WARSYSTEMS}"),
    (f"{DragonsWar.muster}; {PLAYERS}", f"{DRAGONS}|{UNDER_DRAGONS}"),
    (f"{WarSystemsWar.muster}; {PLAYERS}", f"{WARSYSTEMS}|{UNDER_WARSYSTEMS}"),
]


def play(seed, *, templates=f"{SHARED}|{FIGHTING}|{EVENTS}", own=True):
    muster, under_its_book = WARS[seed % len(WARS)]
    chance, session = random.Random(seed), game(f'{muster}; seal; deploy A vs B; stir "{seed}"', seed)
    for template in chance.choices(re.split(r"[|\n]", f"{templates}|{under_its_book * own}"), k=70):
        player = chance.choice([None] * 9 + ["Al", "Bo", "Cy"]) if PLAYERS in muster else None
        with suppress(ScriptError):
            session.run(template.format(*chance.choices(NAMES_TO_TRY, k=3)), player=player)
    session.run("reveal")
    return session


@pytest.mark.parametrize("seed", range(int(os.environ.get("HONEST_GAMES", "30"))))
def test_an_honest_war_is_confirmed(seed):
    session = play(seed)
    for record in (published(session), published(session, gm=True), published(session, 1)):
        assert verdict(record).hashes


@pytest.mark.parametrize("seed", range(16))
def test_where_only_orders_are_given_no_change_is_listed(seed):
    orders = "flank {}|reserve {}|retreat {}.1|withdraw {}|dragon attack {}|tactic {} wedge|hide {}"
    fighting = "round now|round now|deadline now|undo round|undo|redo|orders {}: overturn ask|pass"
    result = verdict(published(play(seed, templates=f"{orders}|{fighting}|when 1d9 == 1: retreat {{}}", own=False)))
    assert result.replayed and not [what for _, what in result.given if what.startswith("change")]


@pytest.mark.parametrize(
    "script",
    [
        'round now; undo round; stir "w"; /r 1d6; undo; round now; reveal',
        'round now; undo round; stir "w"; round now; undo; /r 1d100; round now; reveal',
        "round now; reveal; undo round; reopen; round now; undo round; round now",
        "round now; undo round; reopen; undo; round now; reveal",
        "surrender A.2; round now; release A.2; round now; reveal",
        "round now; reveal; seal; undo round; round now; round now; reveal",
        "reveal; round now; seal; undo round; round now; round now; reveal",
    ],
)
def test_what_is_taken_back_or_set_free_is_no_forgery(script):
    session = game(f"army A 2000; army B 2000; player Al plays A; seal; deploy A vs B; {script}")
    assert verdict(published(session)).confirmed and verdict(published(session, 1)).confirmed


def test_an_undo_in_another_battle_may_give_dice_back():
    session = game("army A 2000; army B 2000; army C 9; army D 9; seal; deploy A vs B; deploy C vs D; round")
    session.run("battle 1; set A.1.men = 9; undo; undo; round; reveal")
    assert verdict(published(session, 1)).replayed


def test_a_missed_deadline_may_come_back_with_an_undone_round():
    session = game("army A 3000; army B 1000; set B.max_morale = 50; set B.morale = 50; player Al plays A; seal")
    session.run("deploy A vs B; round now; deadline now; undo round; undo round; round now; round now; reveal")
    assert any("left to the captain gains A" in what for _, what in verdict(published(session)).given)


def test_namesakes_can_clash_outside_a_battle():
    session = game("rules warsystems; army A 9; army B 9; player Al plays A; unit Scouts joins B: 30 elves")
    session.run("unit Scouts from A: 5", player="Al")
    session.run('seal; clash "Scouts (A)" vs "Scouts (B)"; reveal')
    assert verdict(published(session)).replayed


@pytest.mark.parametrize("folder", ["dragons", "warsystems", "dice", "referee", "language", "players", "battles"])
def test_each_case_is_confirmed_when_played_under_a_seal(folder):
    for path in sorted((CASES / folder).glob("*.war")):
        script = path.read_text("utf-8")
        session = game("rules warsystems; seal" if "rules warsystems" in script else "seal")
        with suppress(ScriptError):
            session.run(re.sub(r"(?m)^(?:odds|advise|seed|dice \d|rules).*", "", script))
        session.run("reveal")
        try:
            assert verdict(published(session)).hashes
        except Mistake as error:
            pytest.fail(f"{path.name}: {error.message}")

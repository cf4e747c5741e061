"""Two wars that differ only in their secrets have the same public record."""

import json

import pytest

from analysis.records import published, verdict
from helpers import game

DRAGONS = """army A: 3000 men, led by Ra; army B: 2000 men, 1 mage; army C 10; dragon D joins A: rider Ra
    player Al plays A; player Bo plays B"""
WARSYSTEMS = """rules warsystems; army A: 150 elves; unit Van joins A: 50; army B: 140 dwarves; army C 10
    player Al plays A; player Bo plays B"""
BATTLE = "deploy A vs B; SECRET; round now; round now"

SECRETS = {
    "a hidden army": (
        DRAGONS,
        'SECRET; army E 9; bonus B +1 "x"; deploy A vs B and E; round now',
        "unit Spies joins C: 5000",
    ),
    "troops that stay behind": (DRAGONS, BATTLE, "unit Spies joins A: 1700 men, led by Varys"),
    "a standing order that never fires": (DRAGONS, BATTLE, "as Al: when @A.morale < 0: retreat A"),
    "a standing order that only looks": (DRAGONS, BATTLE, "when @B.1.morale > 1d2 { /gmr 1d6 }"),
    "an order that is taken back": (DRAGONS, BATTLE, "as Al { reserve A.3; cancel }"),
    "a choice that is never used": (DRAGONS, BATTLE, "orders A: overturn never, flee never"),
    "an event that changes hidden troops": (DRAGONS, BATTLE, 'every engagement "x" { set C.men += 1 }'),
    "a tracked value": (DRAGONS, BATTLE, "set A.gold = 9"),
    "a held order that the battle's end forestalls": (
        DRAGONS,
        "deploy A vs B; SECRET; surrender B; round now",
        "as Al: flank B.1 with A.3",
    ),
    "a tactic that is never used": (WARSYSTEMS, BATTLE, "tactic Van wedge; hide Van"),
    "hiding that changes no die": (WARSYSTEMS, BATTLE, "hide B"),
    "a duellist's age and rider": (
        f"{DRAGONS}; dragon E joins B: rider Sif; orders A: flee never; orders B: flee never",
        "SECRET; duel D vs E",
        "set D.age = 3; set D.morale = 2; set Ra.deception = 4; set Ra.str = 2; set A.mages = 3",
    ),
    "the past of a group that clashes": (WARSYSTEMS, "SECRET; clash Van vs B", "set Van.ground = 3; set A.1.men = 7"),
}


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_leaves_no_trace(name, monkeypatch):
    monkeypatch.setattr("bannerman.commands.dice.fresh_secret", lambda: "the same")
    muster, script, secret = SECRETS[name]
    records = []
    for statement in ("", secret):
        session = game(f"{muster}; track gold; seal")
        session.run(script.replace("SECRET;", f"{statement}\n") + "; reveal")
        records.append([each for each in published(session) if each["type"] in ("field_shown", "move")])
        assert verdict(published(session)).replayed
    assert records[0] and records[0] == records[1]


def test_troops_that_stayed_behind_before_there_were_players_are_not_shown():
    session = game("army A 9; unit Spies joins A: 1000; set Spies.morale = 0; army B 9; seal; deploy A vs B; round")
    assert "Spies" not in json.dumps([each for each in published(session) if each["type"] in ("field_shown", "move")])


def test_nothing_is_added_to_a_record_without_a_seal():
    record = published(game("army A 1000; army B 1000; deploy A vs B; fight"))
    assert not {"field_shown", "move"} & {each["type"] for each in record}

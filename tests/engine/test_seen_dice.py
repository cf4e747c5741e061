"""A player who has seen the dice of an undone round can change nothing until it is reopened."""

import pytest

from bannerman import ScriptError
from bannerman.engine import rights
from bannerman.engine.state import Settings, Speaker
from bannerman.engine.verbs import Trait, Who
from helpers import CATALOG, game

ARMIES = "army North 3000; army South 2000; army Home 3000; unit Flag joins Home: 1000 men; army Far 1000; army E 1000"
PLAYERS = "player Alice plays North, Home; player Bob plays South; player Carol plays Far"
ALICE = Speaker("player", "Alice")
CHANGING = [
    verb
    for verb in CATALOG.verbs.values()
    if verb.who is not Who.ANYONE and not verb.traits & (Trait.LOOKS | Trait.ANSWERS)
]
PLAYERS_VERBS = [verb for verb in CHANGING if rights.may(ALICE, verb.who, Settings("dragons"))]


def undone(book="dragons", first=""):
    return game(f"rules {book}; {ARMIES}; {PLAYERS}\n{first}\ndeploy North vs South; round now; undo round")


def refused(session, statement):
    with pytest.raises(ScriptError) as caught:
        session.run(statement, player="Alice")
    return caught.value.message


@pytest.mark.parametrize("verb", PLAYERS_VERBS, ids=lambda verb: verb.key)
def test_every_verb_that_changes_anything_is_refused(verb):
    session = undone((*verb.books, "dragons")[0], f"macro do() {{ {verb.example} }}; share do")
    assert "was undone" in refused(session, verb.example)
    assert "was undone" in refused(session, "/do")


@pytest.mark.parametrize(
    "body",
    ["set Flag.men = 7", "let n = 1", "reopen", "round now", "dice 20", "as Carol: let n = 1", "rule rounds = 1"],
)
def test_so_is_an_allowed_macro(body):
    session = undone(first=f"macro do() {{ {body} }}; allow do")
    refused(session, "/do")
    session.run("reopen; round now; undo round; reopen")
    if body != "reopen":
        session.run("/do", player="Alice")


@pytest.mark.parametrize(
    "statement", ["hide Flag", "tactic Home wedge", "delegate Flag to Carol", "merge Flag into Home"]
)
def test_troops_off_the_field_are_free_again_after_reopen(statement):
    session = undone("warsystems")
    assert "was undone" in refused(session, statement)
    session.run("reopen")
    session.run(statement, player="Alice")


def test_a_draft_from_before_cannot_be_confirmed():
    session = game(f"{ARMIES}; {PLAYERS}; deploy Home vs E; deploy North vs South")
    session.paste("Alice: retreat Flag")
    session.run("round now; undo round")
    assert "was undone" in refused(session, "confirm")
    session.run("confirm Alice; battle 1; round now")
    assert session.evaluate("@Flag.status") != "retreated"


def test_a_pause_in_the_round_can_be_answered_and_no_more():
    session = game(f"army North: 1000 men, 1 mage; army South 1000; army Home; army Far; {PLAYERS}")
    session.run("orders North: overturn ask; deploy North vs South; dice 1, 9, 9; round now")
    session.run("let n = 1", player="Alice")
    session.run("undo round; round now")
    assert "was undone" in refused(session, "let n = 2")
    session.run("pass", player="Alice")


def test_looking_and_talking_go_on_and_so_do_other_players():
    session = undone()
    session.run("status; orders; print @North.men; /r 1d6", player="Alice")
    session.run("let n = 1", player="Carol")
    assert session.evaluate("@n", player="Carol") == 1

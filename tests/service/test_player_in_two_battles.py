"""A player who is in two battles, and writes in the thread or on the page of one of them."""

from functools import partial

import pytest

from bannerman.apps.web import chat
from bannerman.service.table import ordering
from bannerman.service.table.state import state_for
from helpers import of_type
from service.test_table import offers_of, serve, text_of

WAR = """army Stark: 3000 men, 1 mage; army Tully: 3000 men, 1 mage; army Frey 2000; army West 2000
    player Alice plays Stark; player Alice plays Tully; player Bob plays Frey; player Bob plays West
    track gold = 9; macro hire(force, men) { set @force.gold -= @men }; allow hire
    deploy Stark vs Frey; deploy Tully vs West"""


@pytest.fixture
def app(tmp_path):
    return serve(tmp_path / "war", WAR)[0]


def looking_at(app, battle, action):
    def look(visit):
        visit.battle = battle
        return action(visit)

    return app.visit("Alice", look)


def say(app, battle, text):
    return looking_at(app, battle, partial(ordering.order, text=text))


def receipts(reply):
    return {each.in_battle: each for part in reply for each in of_type(part.events, "Receipt")}


def held(app):
    return [order for each in receipts(say(app, None, "orders")).values() for order in each.held]


def test_we_are_the_army_in_the_chosen_battle(app):
    say(app, 2, "we retreat")
    say(app, 2, "confirm")
    assert held(app) == ["retreat Tully"]


def test_we_is_asked_about_where_no_battle_is_chosen(app):
    assert list(offers_of(say(app, None, "we retreat")))[:2] == ["retreat Stark", "retreat Tully"]


def test_a_choice_for_one_battle_leaves_the_other_ready(app):
    say(app, 1, "ready")
    first, second = receipts(say(app, 2, "only use my mage to stop a rout")).values()
    assert (first.choices, first.ready, second.choices) == ([], ["Alice"], ["Tully: overturn late"])


@pytest.mark.parametrize("battle", [None, 1, 2])
def test_their_left_is_in_the_battle_of_the_troops_that_are_named(app, battle):
    first, second = receipts(say(app, battle, "Tully 3 flanks their left")).values()
    assert second.held == ["flank West.1 with Tully.3"] and second.read_as and not first.read_as


@pytest.mark.parametrize("is_typed", [True, False])
def test_confirm_takes_only_the_drafts_on_its_receipt(app, is_typed):
    stark = offers_of(say(app, 1, "Stark surrenders"))["Confirm"]
    tully = offers_of(say(app, 2, "Tully 1 retreats")[-1:])["Confirm"]
    assert looking_at(app, 2, state_for).own_drafts == ["retreat Tully.1"]
    say(app, 2, "confirm") if is_typed else app.accept("Alice", tully)
    assert held(app) == ["retreat Tully.1"]
    assert "Yours is for another" in text_of(say(app, 2, "confirm"))
    app.accept("Alice", stark)
    assert held(app) == ["surrender Stark", "retreat Tully.1"]


def test_dropping_a_draft_leaves_the_other_battles(app):
    say(app, 1, "Stark 1 retreats")
    app.accept("Alice", offers_of(say(app, 2, "Tully 1 retreats")[-1:])["Drop the draft"])
    say(app, None, "confirm")
    assert held(app) == ["retreat Stark.1"]


def test_a_drafted_call_belongs_to_the_battle_where_it_was_written(app):
    first, second = receipts(say(app, 2, "Tully hires 5 men")).values()
    assert second.drafts and not first.drafts


@pytest.mark.parametrize("text", ["Tully holds position", "Tully ready", "ready Tully"])
def test_an_army_that_is_ready_does_not_ready_the_other_battle(app, text):
    reply = say(app, 1, text)
    assert not any(each.ready for each in receipts(reply).values())
    offer = offers_of(reply)["battle 2; ready"]
    assert receipts(app.accept("Alice", offer))[2].ready == ["Alice"]


def test_an_answer_finds_the_one_battle_that_is_paused_for_its_player(app):
    app.run("orders Stark: overturn ask; battle 1; dice 2, 19; round now")
    say(app, 2, "use my mage")
    assert of_type(app.session.log(1), "Overturned")


def test_a_player_is_told_which_undone_round_holds_them_up(app):
    app.run("battle 1; round now")
    app.session.run("battle 1; undo round")
    for text in ("reserve Tully.3", "/hire Tully, 1"):
        assert "round 1 of Stark vs Frey was undone" in text_of(say(app, 2, text))


def test_the_page_says_where_a_draft_for_the_other_battle_waits(app):
    assert "Waits to be confirmed in Tully vs West" in chat.answer(say(app, 1, "Tully 1 retreats"), is_a_players=True)

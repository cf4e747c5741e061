"""Orders in plain English. The lines in orders/ are model-written and model-labelled."""

import random

import pytest

from bannerman import ScriptError, limits, report
from bannerman.chat.plain.reader import Plain
from bannerman.language.source import Source
from helpers import call, game, of_type, parse
from order_scores import FOLDER, read, scene, score, with_reader

TALK = Plain()
UNREAD, TAKEN_BACK = "it has a condition that cannot be checked", "it seems to be taken back"


def message(*lines, name="ford", exact=()):
    return read(scene(name), "Priya" if name == "pass" else "Alice", lines, exact)


def line(text, name="ford"):
    return message(text, name=name)[0]


def sure(*statements):
    return Plain(list(statements))


def draft(*statements):
    return Plain(list(statements), is_sure=False)


def test_the_lines_that_it_was_tuned_on():
    found = score(FOLDER / "tuning.tsv")
    assert found["misread"] == 0
    assert found["understood"] >= 0.95 * found["orders"] and found["talk questioned"] <= 0.1 * found["talk lines"]
    assert found["messages right"] >= 0.9 * found["messages"]


@pytest.mark.parametrize(
    ("name", "text", "statements"),
    [
        ("ford", "My vanguard flanks their left.", ["flank Lannister.1 with Vanguard"]),
        ("ford", "ok guys flank left with tully 2 pls", ["flank Lannister.1 with Tully.2"]),
        ("ford", "Send Greatjon to help North 1, Tully in reserve", ["deploy Vanguard to North.1", "reserve Tully"]),
        ("ford", "Vanguard to my left flank", ["deploy Vanguard to North.1"]),
        ("ford", "we surrender", ["surrender North"]),
        ("ford", "hold position", ["ready"]),
        ("ford", "Caraxes holds position", ["dragon hold Caraxes"]),
        ("ford", "retreat if we drop to 2", ["when @North.morale <= 2: retreat North"]),
        ("ford", "only use my mage to stop a rout", ["orders North: overturn late"]),
        ("ford", "retreat North 1 and 2", ["retreat North.1", "retreat North.2"]),
        ("ford", "Vanguard: flank left", ["flank Lannister.1 with Vanguard"]),
        ("ford", "dragon attack Lannister.2", ["dragon attack Lannister.2 with Caraxes"]),
        ("ford", "withdraw North 2, everyone else holds", ["withdraw North.2"]),
        ("pass", "West 1 attacks Greymoor 2", ["deploy West.1 vs Greymoor.2"]),
        ("hills", "Change Ironguard from wedge to phalanx", ["tactic Ironguard phalanx"]),
        ("hills", "scouts hide wardens spread out", ["hide Scouts", "tactic Wardens loose"]),
        ("hills", "Ironguard and Hold form a phalanx", ["tactic Ironguard phalanx", "tactic Hold phalanx"]),
        ("hills", "scouts n wardens retreat", ["retreat Scouts", "retreat Wardens"]),
        ("hills", "Hold retreats", ["retreat Hold"]),
        ("hills", "Wardens use the flank tactic", ["tactic Wardens flank"]),
        ("hills", "Wardens flank the Black Company", ["flank Black Company with Wardens"]),
    ],
)
def test_a_line_whose_every_word_is_known_is_sure(name, text, statements):
    assert line(text, name) == sure(*statements)


@pytest.mark.parametrize(
    ("name", "text", "statements"),
    [
        ("ford", "Vangaurd flanks left", ["flank Lannister.1 with Vanguard"]),
        ("ford", "Vanguard gleefully flanks left", ["flank Lannister.1 with Vanguard"]),
        ("ford", "next round, Vanguard flanks left", ["flank Lannister.1 with Vanguard"]),
        ("ford", "Caraxes can attack Vhagar", ["dragon attack Vhagar with Caraxes"]),
        ("ford", "Tully 1 attacks the Kingsguard", ["flank Kingsguard with Tully.1"]),
        ("ford", "Vanguard reinforces my right", ["deploy Vanguard to North.3"]),
        ("ford", 'Rain falls. Robb cries, "Tully 1, aid North 3!" Horns sound.', ["deploy Tully.1 to North.3"]),
        ("ford", "North 3 is struggling, so the Vanguard supports them", ["deploy Vanguard to North.3"]),
        ("ford", "retreat North 1, no wait retreat North 2", ["retreat North.2"]),
        ("ford", "That's it, we surrender", ["surrender North"]),
        ("hills", "If Ironguard has under 60 men, they retreat", ["when @Ironguard.men < 60: retreat Ironguard"]),
        ("hills", "ironguard come out of phalanx", ["tactic Ironguard none"]),
        ("ford", "ugh fine. Retreat!", ["retreat North"]),
        ("hills", "iron guard phalanx", ["tactic Ironguard phalanx"]),
        ("hills", "ironguard withdraw", ["retreat Ironguard"]),
        ("hills", "Wardens flank", ["tactic Wardens flank"]),
    ],
)
def test_a_guess_is_a_draft(name, text, statements):
    assert line(text, name) == draft(*statements)


@pytest.mark.parametrize(
    "text",
    [
        "Should I flank with the Vanguard?",
        "can caraxes attack vhagar",
        "I wish I had retreated",
        "Northerners don't surrender",
        "My guess is that Bob will surrender",
        "Bob surrenders",
        "Bob, surrender already",
        "Retreat, Bob!",
        "@Bob surrender",
        "Kingsguard retreats",
        "they surrender",
        "vanguard make them surrender",
        "Sorry for all the edits!",
        "Caraxes roars, and the river trembles.",
        "Caraxes roars at Vhagar",
        "Robb scoffs at surrender",
        "anyone else want flank steak now",
        "I have no mage",
        "Hypothetically, North 1 retreats",
        "Orders:",
    ],
)
def test_talk(text):
    assert line(text) == TALK


@pytest.mark.parametrize(
    "text",
    [
        "retreat North 1 if it drops 2 morale",
        "retreat North 1 if it loses 30 men",
        "retreat if we drop to 500",
        "retreat if we drop below 50%",
        "retreat North 1 unless they flank",
        "we retreat if they have less than 500 men",
        "if things go badly north 1 retreats",
        "Tully in reserve, and Vanguard flanks left if Vhagar attacks",
    ],
)
def test_an_order_is_never_offered_without_its_condition(text):
    assert line(text) == Plain(doubt=UNREAD)


@pytest.mark.parametrize(
    "text",
    [
        "help North 1",
        "flank left",
        "Caraxes attacks",
        "everyone retreats but Tully",
        "retreat North 4",
        "retreat to Tully",
        "have the Vanguard help someone",
        "put Tully 1 in something safer",
        "withdraw North 1 slash North 2",
        "some of North retreats",
    ],
)
def test_an_incomplete_order_is_asked_about_and_nothing_is_invented(text):
    found = line(text)
    assert found.doubt and not (found.statements or found.offers)


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        (
            "pull North 1 back, Caraxes holds",
            ["retreat North.1; dragon hold Caraxes", "withdraw North.1; dragon hold Caraxes"],
        ),
        ("Vanguard in reserve and Vanguard flanks left", ["reserve Vanguard", "flank Lannister.1 with Vanguard"]),
    ],
)
def test_each_offer_stands_for_the_whole_line(text, offers):
    assert line(text) == Plain(doubt="it can be read in more than one way", offers=offers)


@pytest.mark.parametrize(
    "talk",
    [
        "my orders for round 2:",
        "and pray",
        "lol",
        "hold on, the door",
        "see you next week",
        "if anyone needs me I'm at work",
        "no",
    ],
)
def test_talk_beside_an_order_leaves_it_alone(talk):
    assert message(talk, "Tully in reserve", talk) == [TALK, sure("reserve Tully"), TALK]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "doubt"),
    [
        ("Rules question. Suppose this happens:", "", UNREAD),
        ("only if it goes badly for us:", "", UNREAD),
        ("", "but only if it goes badly", UNREAD),
        ("", "or not", UNREAD),
        ("next week", "", UNREAD),
        ("", "scratch that", TAKEN_BACK),
        ("", "jk", TAKEN_BACK),
        ("", "*2", TAKEN_BACK),
        ("", "don't retreat North 1", TAKEN_BACK),
        ("", "I meant North 2 retreats", TAKEN_BACK),
    ],
)
def test_the_lines_around_an_order_can_hold_it_up(before, after, doubt, exact):
    found = message(before, "retreat North.1", after, exact=[1] * exact)[1]
    assert (found.statements, found.doubt) == ([], doubt)


@pytest.mark.parametrize("army", ["House Velaryon of Driftmark", "Velaryon Host"])
@pytest.mark.parametrize("text", ["Velaryon 1 retreats", "House Velaryon 1 retreats"])
def test_troops_with_a_long_name_are_known_by_its_chief_word(army, text):
    session = game(f'army "{army}" 2000; army Frey 1000; player Ann plays "{army}"; deploy "{army}" vs Frey')
    assert [each.replace('"', "") for each in read(session, "Ann", [text])[0].statements] == [f"retreat {army}.1"]


def test_two_sub_units_are_not_both_paired_with_one_enemy():
    found = line("ironguard and wardens both attack the black company", "hills")
    assert not (found.is_sure and found.statements)


def test_a_change_of_mind_takes_back_only_what_it_is_about():
    orders = ["Vanguard flanks left", "Tully in reserve"]
    assert [each.doubt for each in message(*orders, "cancel the flank")] == [TAKEN_BACK, "", ""]
    assert [each.doubt for each in message(*orders, "scratch that")] == ["", TAKEN_BACK, ""]
    assert [each.doubt for each in message(*orders, "ignore all that, I must think")] == [TAKEN_BACK, TAKEN_BACK, ""]
    assert [each.doubt for each in message(*orders, "Correction: Vanguard flanks right")] == ["", "", ""]
    assert [each.doubt for each in message(*orders, "don't retreat North 1")] == ["", "", ""]


def test_a_change_of_mind_by_itself_may_be_about_an_earlier_message():
    assert line("no wait") == Plain(takes_back=True) and line("oops, wrong channel") == TALK


@pytest.mark.parametrize(
    ("lines", "statement"),
    [
        (["North 2 is in trouble", "Send Tully 1 to help them"], "deploy Tully.1 to North.2"),
        (["Vanguard:", "flank their left"], "flank Lannister.1 with Vanguard"),
        (["If North 1 drops to 2 morale:", "withdraw it"], "when @North.1.morale <= 2: withdraw North.1"),
        (["North 1 retreats at 2 morale", "same for North 2"], "when @North.2.morale <= 2: retreat North.2"),
        (["Bob said:", "Tully in reserve"], "reserve Tully"),
    ],
)
def test_a_line_that_leans_on_the_one_before_is_a_draft(lines, statement):
    assert message(*lines)[-1] == draft(statement)


@pytest.mark.parametrize(
    ("words", "is_label"), [("Correction", True), ("SOP", True), ("Tom", False), ("Mara B", False)]
)
def test_a_label_is_no_speaker(words, is_label):
    assert with_reader(scene("ford"), "Alice", lambda reader: reader.is_label(words)) == is_label


def test_somebody_with_no_side_speaks_for_the_troops_that_are_to_act():
    found = read(scene("ford"), None, ["flank Lannister 1 with the Vanguard", "the Kingsguard retreats"])
    assert found == [sure("flank Lannister.1 with Vanguard"), sure("retreat Kingsguard")]


def test_with_no_troops_no_prose_is_an_order():
    lines = ["we surrender", "using One for all to aid him", "ready"]
    assert read(game("print 1"), None, lines) == [TALK] * 3


def test_a_tactic_is_known_from_the_figures_in_force(monkeypatch):
    session = game("rules warsystems; army A 1000; army B 1000; player Al plays A; deploy A vs B")
    book = session.transact(lambda run: type(run.interpreter().game.book), keep=False)
    monkeypatch.setattr(book, "words", lambda *_: {"tactics": ["testudo", "charge"]})
    found = read(session, "Al", ["we form a testudo", "our tactic is charge", "we form a wedge"])
    assert [each.statements for each in found] == [["tactic A testudo"], ["tactic A charge"], []]


def test_a_word_in_an_enemys_name_is_still_a_word():
    session = game("army Ash 1000; army Royal Army 1000; player Al plays Ash; deploy Ash vs Royal Army")
    assert read(session, "Al", ["my army retreats"]) == [sure("retreat Ash")]


def test_one_who_plays_only_a_unit_means_that_unit():
    session = game("army Ash 3000; unit Van joins Ash: 1000 men; army B 3000; player Bo plays Van; deploy Ash vs B")
    found = read(session, "Bo", ["i retreat if i go under 4 morale", "Ash 1 retreats"])
    assert found == [sure("when @Van.morale < 4: retreat Van"), TALK]


def test_one_who_plays_only_a_dragon_chooses_for_that_dragon():
    session = game(
        "army Ash 1000; dragon Ember joins Ash: rider Mo; army B 1000; player Bo plays Ember; deploy Ash vs B"
    )
    assert read(session, "Bo", ["Ember never flees"]) == [sure("orders Ember: flee never")]


def test_an_order_to_one_of_two_dragons_leaves_the_other_alone():
    session = game("army Ash 1000; dragon Ember joins Ash: rider Mo; dragon Soot joins Ash: rider Jo; army B 1000")
    session.run("player Bo plays Ash; deploy Ash vs B")
    found = read(session, "Bo", ["Ember never flees", "my dragons hold"])
    assert found == [sure("orders Ember: flee never"), sure("dragon hold Ember", "dragon hold Soot")]


def test_a_line_past_the_limit_is_not_read():
    assert "limit" in line("Tully in reserve" + "," * limits.PLAIN_LINE_CHARACTERS).doubt


def test_jumbled_words_give_only_statements_that_parse():
    rows = [row.split("\t") for row in (FOLDER / "tuning.tsv").read_text("utf-8").splitlines()]
    texts, chance = [text.split() for name, _, text, _ in rows if name == "ford"], random.Random(1)
    given = []
    for _ in range(100):
        lines = [" ".join(chance.choice(texts)[:5] + chance.choice(texts)[-4:]) for _ in range(3)]
        given += (text for each in message(*lines) for text in (*each.statements, *each.offers))
    assert given and all(parse(Source(text, "")) for text in given)


PAUSED = "army A: 500 men, 1 mage; army B 500; player Al plays A; player Bo plays B; orders A: overturn ask"
NO_ANSWER = "it does not name one answer to the pause"


@pytest.mark.parametrize(
    ("text", "player", "expected"),
    [
        ("yes use my mage pls!", "Al", sure("use mages")),
        ("no, save it", "Al", sure("pass")),
        ("let it stand", "Al", sure("pass")),
        ("yeah use it", "Al", sure("use mages")),
        ("ugh fine burn the mage", "Al", Plain(doubt=NO_ANSWER, offers=["use mages", "pass"])),
        ("yes", "Al", Plain(doubt=NO_ANSWER, offers=["use mages"])),
        ("nope", "Al", Plain(doubt=NO_ANSWER, offers=["pass"])),
        ("no mage", "Al", Plain(doubt=NO_ANSWER, offers=["use mages", "pass"])),
        ("never use my mage", "Al", sure("orders A: overturn never")),
        ("use the mage?", "Al", TALK),
        ("yes", "Bo", TALK),
    ],
)
def test_a_pause_is_answered_in_plain_words_only_by_naming_the_choice(text, player, expected):
    assert read(game(f"{PAUSED}; deploy A vs B; dice 1; round now"), player, [text]) == [expected]


@pytest.mark.parametrize("text", ["use my mage pls!", "let it stand", "yeah use it"])
def test_an_answer_from_the_wrong_player_is_told_whom_the_battle_is_paused_for(text):
    session = game(f"{PAUSED}; deploy A vs B; dice 1; round now")
    (receipt,) = of_type(session.paste(text, player="Bo"), "Receipt")
    assert "paused for Al (A)" in receipt.refused[0]
    assert of_type(session.paste("use my mage", player="Al"), "Overturned")


def test_a_guests_plain_line_is_a_question_and_a_scripts_is_an_error_with_a_hint():
    muster = "army Stark 3000; army Frey 1000; deploy Stark vs Frey\n"
    with pytest.raises(ScriptError, match=r"did you mean flank Frey\.1 with Stark\.3"):
        game(muster).paste("Stark 3 flanks their left.")
    for text in ("Stark 3 flanks their left.", "reserve the third Stark"):
        assert "Stark.3?" in call("run", "-", input=muster + text).stderr


@pytest.mark.parametrize(("morale", "overturned"), [(5, False), (1, True)])
def test_overturn_late_waits_for_a_rout(morale, overturned):
    session = game(f"army A: 500 men, 1 mage; army B 500; orders A: overturn late; set A.morale = {morale}")
    assert bool(of_type(session.run("deploy A vs B; dice 1; round"), "Overturned")) == overturned


def test_overturn_late_is_spent_in_the_last_round():
    session = game("rule rounds = 1; army A: 500 men, 1 mage; army B 500; orders A: overturn late")
    assert of_type(session.run("deploy A vs B; dice 1; round"), "Overturned")


def test_an_army_of_one_sub_unit_is_ordered_by_its_own_name():
    session = game("army Ash 2000; army Oak 1000; army Elm 2000; player Al plays Oak; deploy Ash vs Elm")
    session.run("deploy Oak to Ash; round now")
    assert "flank Elm." in report(session.paste("oak flanks their left", player="Al"))


def test_a_receipt_keeps_a_tactic_that_is_in_force():
    session = game("rules warsystems; army A 1000; army B 1000; player Al plays A; deploy A vs B")
    session.run("tactic A.1 wedge", player="Al")
    session.run("round now")
    assert "A.1: tactic wedge" in report(session.run("orders", player="Al"))


def test_a_player_is_told_who_can_bring_a_relief_force():
    session = game("army A 1000; army B 1000; army Relief 1000; player Al plays A, Relief; deploy A vs B")
    with pytest.raises(ScriptError, match="cannot bring troops into a battle: only the game master"):
        session.run("deploy Relief to A", player="Al")


@pytest.mark.parametrize(
    ("battle", "text", "reason"),
    [
        ("deploy Stark vs Frey", "Stark flanks Frey", "no spare sub unit"),
        ("deploy Stark vs Frey", "Stark stays in reserve", "no spare sub unit"),
        ("deploy Stark vs Frey", "we reinforce Stark 1", "no spare sub unit"),
        ("deploy Stark vs Frey", "Stark attacks Frey", "an attack pairs one sub unit"),
        ("deploy Stark vs Frey", "Stark burns Frey", "not a dragon"),
        ("deploy Stark vs Frey; player Al plays Tully", "Tully retreats", "not on the field"),
        ("deploy Tully vs Frey", "we surrender", "not on the field"),
        ("deploy Tully vs Frey", "Stark attacks Frey", "no troops in a battle"),
        ("", "Stark flanks Frey", "no troops in a battle"),
        ("", "Stark stays in reserve", "no battle has begun"),
    ],
)
def test_a_clear_order_that_the_rules_refuse_is_not_taken(battle, text, reason):
    session = game(f"army Stark 2000; army Frey 3000; army Tully 1000; player Al plays Stark\n{battle}")
    (receipt,) = of_type(session.paste(text, player="Al"), "Receipt")
    assert reason in receipt.refused[0]


@pytest.mark.parametrize(
    "text",
    [
        "cancel the retreat",
        "cancel retreat North.1",
        "cancel: retreat North.1",
        "undo that retreat",
        "take back North 1's retreat",
        "cancel when @North.1.morale < 3: retreat North.1",
        "cancel the retreat\nAlice: ready",
        "scratch that\nAlice: ready",
        "cancel the retreat, ready",
        "cancel the retreat and reserve North 4",
        "cancel the retreat\nAlice: reserve North.4",
    ],
)
def test_words_that_cancel_an_earlier_order_are_neither_talk_nor_that_order(text):
    session = game("army North 4000; army South 2000; player Alice plays North; deploy North vs South")
    session.run("as Alice: retreat North.1")
    (receipt,) = of_type(session.paste(f"Alice: {text}"), "Receipt")
    assert "take an order back" in "".join(receipt.refused)
    assert not receipt.drafts and not receipt.talk


def test_cancel_that_with_a_deed_is_about_the_order_above():
    assert [each.doubt for each in message("Vanguard flanks left", "cancel that flank")] == [TAKEN_BACK, ""]


@pytest.mark.parametrize("condition", ["@North.1.men < 5", "North.1.men < 5", "@North.1.men<5"])
def test_a_condition_that_is_written_as_in_a_script_keeps_its_measure(condition):
    assert line(f"when {condition} retreat North.1").statements == ["when @North.1.men < 5: retreat North.1"]


def after_three_orders(text):
    session = game("army North 5000; army South 2000; player Alice plays North; deploy North vs South")
    session.run("as Alice { reserve North.3; flank South.1 with North.5; retreat North.1 }")
    (receipt,) = of_type(session.paste(text, player="Alice"), "Receipt")
    return receipt


@pytest.mark.parametrize("text", ["cancel North 1", "Cancel the orders for north 1.", "cancel North 1's orders"])
def test_cancel_takes_a_name_as_people_write_it(text):
    assert after_three_orders(text).held == ["reserve North.3", "flank South.1 with North.5"]


@pytest.mark.parametrize(
    "text",
    [
        "cancel North 1?",
        "call off North 1",
        "don't cancel North 1",
        "they will cancel North 1",
        "cancel North 1\njk",
        "cancel North 1 if it wins",
    ],
)
def test_a_cancel_that_may_not_be_meant_cancels_nothing(text):
    assert len(after_three_orders(text).held) == 3


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        ("cancel the retreat", "cancel North.1?"),
        ("cancel the flank", "cancel North.5?"),
        ("dont retreat North 1", "cancel North.1?"),
        ("cancel my orders", "cancel?"),
        ("scratch that, ready", "cancel; ready?"),
        ("scratch that, North 4 retreats", "[cancel North.1; retreat North.4], "),
        ("scratch that\nreserve North 4", "[cancel North.1; reserve North.4], "),
    ],
)
def test_the_offer_takes_back_only_the_order_that_may_be_meant(text, offer):
    receipt = after_three_orders(text)
    assert f"did you mean {offer}" in receipt.refused[0]
    assert len(receipt.held) == 3 and not receipt.drafts


def test_scratch_that_with_a_new_order_for_the_same_troops_replaces_their_order():
    assert after_three_orders("scratch that, flank right with North 3").held[-1] == "flank South.2 with North.3"


@pytest.mark.parametrize(
    "text",
    [
        "North 1 retreats if its morale drops by 1",
        "North 1 retreats if its men drop by 200",
        "North 1 retreats if morale > 2",
        "North 1 retreats if morale is 2 or 3",
        "North 1 and 2 retreat if both are under 2 morale",
        "each unit retreats if its morale drops to 2",
        "all units retreat if their morale drops to 2",
        "retreat if any unit drops to 2 morale",
        "retreat if a unit drops to 2 morale",
    ],
)
def test_a_condition_that_is_no_threshold_for_one_figure_is_not_read_as_one(text):
    assert line(text) == Plain(doubt=UNREAD)


CAPTOR = """army Stark 1000; unit Outriders joins Stark: 1000 men; army Frey: 2000 men, led by Walder
    player Al plays Stark; player Bob plays Frey; deploy Stark vs Frey; as Bob: surrender Frey\nround now"""


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Release Walder.", "@Walder.status", "free"),
        ("I release Walder", "@Walder.status", "free"),
        ("We execute Walder!", "@Walder.status", "dead"),
        ("Delegate Outriders to Bob.", "@Outriders.player", "Bob"),
    ],
)
def test_a_statement_that_is_written_as_a_sentence_is_a_draft(text, question, answer):
    session = game(CAPTOR)
    assert of_type(session.paste(text, player="Al"), "Receipt")[0].drafts
    session.paste("confirm", player="Al")
    assert report(session.run(f"print {question}"), gm=True).split()[-1] == answer


@pytest.mark.parametrize(
    "text",
    [
        "Release the hounds!",
        "I execute a pirouette",
        "Release Walder?",
        "I merge with the crowd.",
        "Release Walder!",
        "I will execute Walder.",
    ],
)
def test_role_play_that_starts_like_a_statement_is_talk(text):
    assert of_type(game(CAPTOR).paste(text, player="Al"), "Receipt")[0].talk == [text]


@pytest.mark.parametrize(
    "above",
    ["Pay up or I will", "I will never", "I refuse to", "we won't", "I don't want to", "Do not", "Stark will never"],
)
def test_the_end_of_a_sentence_on_a_line_of_its_own_is_not_carried_out(above):
    (receipt,) = of_type(game(CAPTOR).paste(f"{above}\nexecute Walder", player="Al"), "Receipt")
    assert "the end of the sentence above it" in receipt.refused[0]


ROADS = """import march; army Stark 1000; player Al plays Stark
    /road Winterfell to Twins, 2; /road Winterfell to Riverrun, 3; /station Stark at Winterfell"""


@pytest.mark.parametrize(
    "more", [" and then we halt", ", then halt", "\nsorry i meant Riverrun", "\n*Riverrun", "\nno, to the riverrun"]
)
def test_a_march_that_is_corrected_or_ended_is_asked_about(more):
    (receipt,) = of_type(game(ROADS).paste(f"we march to Twins{more}", player="Al"), "Receipt")
    assert receipt.refused and not receipt.read_as


@pytest.mark.parametrize("more", ["oops wrong channel", "Winterfell!"])
def test_talk_leaves_a_march_alone(more):
    (receipt,) = of_type(game(ROADS).paste(f"we march to Twins\n{more}", player="Al"), "Receipt")
    assert receipt.read_as and receipt.talk == [more]


@pytest.mark.parametrize(
    "text", ["Actually don't march", "sorry i meant Riverrun", "cancel the march", "cancel", "don't march to Twins"]
)
def test_a_player_who_takes_back_an_earlier_march_is_told_that_it_goes_on(text):
    session = game(f"{ROADS}; as Al: /march Stark to Twins")
    assert "such as to halt" in report(session.paste(text, player="Al"), gm=True)


@pytest.mark.parametrize("text", ["We will not halt!", "We won't march to the Twins", "No, Winterfell!"])
def test_a_denial_of_an_order_that_was_never_given_is_talk(text):
    assert of_type(game(ROADS).paste(text, player="Al"), "Receipt")[0].talk == [text]


@pytest.mark.parametrize("text", ["cancel the march", "don't march"])
def test_taking_back_a_drafted_march_offers_to_drop_the_draft(text):
    session = game(ROADS)
    session.paste("we march to Twinz", player="Al")
    assert "did you mean cancel drafts?" in of_type(session.paste(text, player="Al"), "Receipt")[0].refused[0]


def test_a_draft_that_was_cancelled_between_battles_leaves_a_script_that_runs():
    session = game(ROADS)
    session.paste("we march to Twinz", player="Al")
    session.paste("cancel", player="Al")
    assert game(session.as_script()).evaluate("len(@Stark.march_due)") == 0


@pytest.mark.parametrize("above", ["Do what you will", "Come what may", "Thanks Will", "Surrender? Never"])
def test_a_whole_sentence_does_not_run_on_into_the_order_below(above):
    assert message(above, "reserve Vanguard")[1].statements == ["reserve Vanguard"]

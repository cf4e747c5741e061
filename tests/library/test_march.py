"""The library's `march`."""

import itertools
import random
import re

import pytest

from bannerman import ScriptError, Session, report
from helpers import call, game, of_type

WAR = """import march
army Stark: 2000 men, led by Robb; army Frey 1000; army Tully 1000; unit Kingsguard joins Frey: 1000 men
player Alice plays Stark; player Bob plays Frey; player Carol plays Tully
/road Winterfell to Moat Cailin, 2; /road Twins to Moat Cailin, 1; /road Twins to Riverrun, 3; /road Pyke to Harlaw, 1
/station Stark at Winterfell; /station Frey at Twins; /station Tully at Riverrun
"""


def news(events):
    return [(each.to, each.text) for each in of_type(events, "Announced")]


def meetings(events):
    return [each for each in news(events) if " meet " in each[1]]


def refusal(session, text, player=None):
    with pytest.raises(ScriptError) as caught:
        session.run(text, player=player)
    return str(caught.value)


@pytest.mark.parametrize("seed", range(5))
def test_a_route_is_as_quick_as_any(seed):
    dice, places = random.Random(seed), range(9)
    roads = {frozenset(dice.sample(places, 2)): dice.randint(1, 6) for _ in range(12)}
    session = game("import march\n" + "".join(f"/road P{a} to P{b}, {weeks}\n" for (a, b), weeks in roads.items()))
    known = sorted(set().union(*roads))
    least = {(a, b): 0 if a == b else roads.get(frozenset((a, b)), 999) for a in known for b in known}
    for via in known:
        for a, b in least:
            least[a, b] = min(least[a, b], least[a, via] + least[via, b])
    for (a, b), weeks in least.items():
        way = [int(name[1:]) for name in session.evaluate(f"route(p{a} to p{b})")]
        assert (way[:1], way[-1:]) == (([a], [b]) if weeks < 999 else ([], []))
        assert sum(roads[frozenset(leg)] for leg in itertools.pairwise(way)) == weeks % 999


def test_a_meeting_is_told_once_to_its_players_and_the_game_master():
    events = game(WAR + "as Alice: /march Stark to Twins").run("advance 5 weeks")
    met = "Stark and Frey meet at Twins."
    assert news(events) == [
        ("Alice", "Stark arrives at Twins."),
        ("Alice", met),
        ("Bob", met),
        ("the game master", met),
    ]


@pytest.mark.parametrize("weeks", [1, 2, 3, 4])
@pytest.mark.parametrize("head_start", [0, 1])
def test_armies_cannot_pass_each_other_unseen(weeks, head_start):
    session = game(WAR + f"/road Twins to Riverrun, {weeks + head_start}; /march Frey to Riverrun")
    events = session.run(f"advance {head_start} weeks; /march Tully to Twins; advance 6 weeks")
    met = "Frey and Tully meet on the road between Twins and Riverrun."
    assert meetings(events) == [("Bob", met), ("Carol", met), ("the game master", met)]


@pytest.mark.parametrize(
    "setup",
    [
        "player Alice plays Frey",
        "advance 2 weeks; /march Frey to Riverrun",
        "merge Kingsguard into Frey; set Frey.status = captured",
    ],
    ids=["one player has both", "it has left", "it has no troops"],
)
def test_who_is_not_met(setup):
    session = game(WAR + f"/march Stark to Twins; {setup}")
    assert [text for _, text in meetings(session.run("advance 3 weeks")) if "Stark" in text] == []
    assert session.evaluate("@Stark.place") == "Twins"


def test_with_no_players_the_game_master_is_told():
    session = game("import march; army A 1000; army B 1000; /road X to Y, 1; /station A at X; /station B at Y")
    assert meetings(session.run("/march A to Y; advance 1 week")) == [("the game master", "A and B meet at Y.")]


TRIES = [
    "/march Frey to Riverrun",
    "/halt Frey",
    "/station Frey at Pyke",
    "/station Stark at Pyke",
    "/road Winterfell to Pyke, 1",
    '/march ["Frey"] to Twins',
    '/march "Frey.1" to Twins',
    "/march Robb to Twins",
    "/march Kingsguard to Twins",
    "/march Stark to Kingsguard",
    "/march Stark to Frey",
    "/march Stark to Pyke",
    "print @Frey.place",
    "print @Frey.march_due",
    '/_march_meet ["Stark", "Frey"], "here"',
    "print _march_has_troops(Frey)",
    "import march",
    "unit armies from Stark: 1000 men",
]
LOOKS = ["status", "help march", "print @march_roads", "print route(Winterfell to Riverrun)", "/halt Stark"]


def test_what_a_player_reads_does_not_depend_on_where_others_are():
    def read_by_alice(secrets):
        session = game(WAR + secrets + "\nas Alice: /march Stark to Moat Cailin")
        session.run("advance 2 weeks")
        seen = [refusal(session, each, "Alice") for each in TRIES]
        seen += [report(session.run(each, player="Alice")) for each in LOOKS]
        return [*seen, report(session.log(player="Alice")), session.roster(player="Alice")]

    elsewhere = "/station Frey at Pyke; as Bob: /march Frey to Harlaw\nas Carol: /march Tully to Twins"
    seen = read_by_alice(elsewhere)
    assert seen == read_by_alice("as Bob: /halt Frey")
    assert "Stark arrives at Moat Cailin" in seen[-2]


def test_a_hidden_name_is_refused_like_any_other():
    session = game(WAR)
    for order in ("/march {} to Twins", "/march Stark to {}", "/halt {}"):
        hidden, unknown = (refusal(session, order.format(name), "Alice") for name in ("Kingsguard", "Queenguard"))
        assert hidden.replace("Kingsguard", "Queenguard") == unknown


def test_a_player_is_told_the_places_even_if_a_road_was_given_from_a_secret():
    session = game(WAR + "/road @Frey.place to Seagard, 1")
    assert "the places are Harlaw, Moat Cailin, Pyke, Riverrun, Seagard, Twins, Winterfell" in refusal(
        session, "/march Stark to Twnis", "Alice"
    )


def test_a_player_with_one_unit_cannot_move_its_army():
    session = game(WAR + "delegate Kingsguard to Alice")
    assert "only a whole army" in refusal(session, "/march Kingsguard to Riverrun", "Alice")
    assert "not theirs" in refusal(session, "/march Frey to Riverrun", "Alice")


def test_a_players_own_names_do_not_steer_it():
    session = game(WAR)
    session.run(
        """let march_roads = [Winterfell: [Riverrun: 1], Riverrun: [Winterfell: 1]]; let due = [Riverrun: 1]
        macro _march_route(a, b) { return [@a, @b] }; macro route(a, b) { return [@a, @b] }; macro len(x) { return 1 }
        unit force from Stark: 1000 men
        /march Stark to Riverrun""",
        player="Alice",
    )
    assert session.evaluate("@Stark.march_due") == {"Moat Cailin": 2, "Twins": 3, "Riverrun": 6}


def test_the_game_masters_own_names_are_left_alone():
    names = ["roads", "places", "due", "open", "weeks", "week", "way", "total", "news", "standing"]
    session = game(WAR + "".join(f"let {name} = 7; share {name}\n" for name in names))
    session.run('every week "march" { }; macro route(a, b) { return 0 }; /march Stark to Twins; advance 3 weeks')
    assert session.evaluate("@Stark.place") == "Twins"
    assert {session.evaluate(f"@{name}", player="Bob") for name in names} == {7}


def test_undo_and_save():
    session = game(WAR + "as Alice: /march Stark to Riverrun\nadvance 2 weeks\nadvance 1 week\nundo")
    replayed = Session()
    replayed.run(session.as_script())
    for each in (session, replayed):
        assert each.evaluate("[@Stark.place, @Stark.march_due]") == ["Moat Cailin", {"Twins": 3, "Riverrun": 6}]


def test_a_march_goes_on_in_a_campaign_file_and_through_a_roster(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(WAR + "/march Stark to Twins")
        (tmp_path / "roster.csv").write_text(session.roster(), "utf-8")
    from_roster = game(f'import march; import "{tmp_path / "roster.csv"}"')
    with Session(campaign=tmp_path / "war") as reopened:
        for each in (reopened, from_roster):
            each.run("advance 3 weeks")
            assert each.evaluate("@Stark.place") == "Twins"


def test_troops_pass_between_two_armies_only_where_both_stand():
    session = game(f"{WAR}army Umber 1000; player Alice plays Umber; /station Umber at Twins")
    for player in ("Alice", None):
        assert "Umber is at Twins, and Stark is at Winterfell" in refusal(session, "merge Umber into Stark", player)
    session.run("merge Kingsguard into Frey", player="Bob")
    session.run("/station Umber at Winterfell; as Alice: merge Umber into Stark")
    session.run("army Levy 1000; merge Levy into Stark; assert @Stark.men == 4000")


def test_a_player_is_not_told_why_a_rule_for_merges_has_broken():
    session = game(f'{WAR}player Alice plays Tully; stop "march: armies must be together"; let plot = "poison"')
    session.run('every merge "toll" { print 1 / @plot }')
    assert "poison" in refusal(session, "merge Tully into Stark")
    text = refusal(session, "merge Tully into Stark", "Alice")
    assert "a rule for merges has failed" in text and "poison" not in text and "@plot" not in text


def test_a_place_is_known_with_or_without_the():
    session = game(f'{WAR}/road Twins to The Neck, 1; print route("the twins", "neck")')
    assert '["Twins", "The Neck"]' in report(session.log())


def test_news_for_a_player_is_printed_beside_their_receipt_and_is_not_posted(tmp_path):
    war = ["--campaign", tmp_path / "war", "--format", "discord"]
    call("run", *war, "-", input=WAR)
    done = call("paste", *war, input="Bob: /march Frey to Riverrun\nAlice: /march Stark to Twins")
    shares = [re.findall(r"(?:Orders of|News for) \w+", each) for each in done.stderr.split("\n\n")]
    assert shares == [["Orders of Alice", "News for Alice"], ["Orders of Bob", "News for Bob"]] and not done.stdout
    assert "no open battle" not in done.stderr
    done = call("run", *war, "-", input="advance 3 weeks")
    assert "News for Alice: Stark arrives at Twins." in done.stderr and "Twins" not in done.stdout
    assert "News" not in call("log", *war).stderr


def receipt_for(session, text):
    return of_type(session.paste(f"Alice: {text}"), "Receipt")[0]


@pytest.mark.parametrize(
    "text",
    [
        "march stark to twins",
        "we march to the Twins!",
        "We’re marching on twins 🐺",
        "Robb marches to Twins.",
        "march to twins pls",
        "sry we march to twins",
        "/march to Twins",
        "/march to Twins.",
        "/march to “Twins”",
    ],
)
def test_a_player_orders_a_march_in_their_own_words(text):
    session = game(WAR)
    assert receipt_for(session, text).read_as
    assert session.evaluate("@Stark.march_due.Twins") == 3
    assert receipt_for(session, "we halt").read_as == [("we halt", "/halt Stark")]


@pytest.mark.parametrize(
    ("text", "becomes"),
    [
        ("Robb calls the banners and we march to Twins", "drafts"),
        ("we march to Twins and burn it", "drafts"),
        ("we march to Twins if Bob moves", "refused"),
        ("if Bob moves, we march to Twins", "refused"),
        ("if Bob moves:\nwe march to Twins", "refused"),
        ("we march to Twins\nbut only if Frey stays", "refused"),
        ("we march to Twins, jk", "talk"),
        ("we march to Twins\nscratch that", "refused"),
        ("we march to Twins\nnext week", "refused"),
        ("next week\nwe march to Twins", "refused"),
        ("we march to Twins\nor not", "refused"),
        ("we march to Twins\ndon't march", "refused"),
        ("we march to Twins\nwe will not march to Twins", "refused"),
        ("we march to Twins\nif it stops raining", "refused"),
        ("/march to Twins\nscratch that", "refused"),
        ("/march Stark to Twins\nscratch that", "refused"),
        ("/march Stark to Twins\nif it stops raining", "refused"),
        ("we march to Twins next week", "refused"),
        ("we march to war", "refused"),
        ("do we march to Twins?", "talk"),
        ("we march to Twins?", "talk"),
        ("we march to Twins!?", "talk"),
        ("we march to Twins ❓", "talk"),
        ("we march from Pyke to Twins", "drafts"),
        ("we don't march to Twins", "talk"),
        ("oops", "talk"),
        ("wait", "talk"),
        ("Frey marches to Twins", "talk"),
        ("we march at dawn", "talk"),
        ("Halt! Who goes there", "talk"),
    ],
)
def test_no_army_sets_out_on_words_that_are_not_a_clear_order(text, becomes):
    session = game(WAR)
    found = receipt_for(session, text)
    assert getattr(found, becomes) and not found.read_as
    assert becomes != "talk" or not (found.drafts or found.refused)
    assert session.evaluate("len(@Stark.march_due)") == 0


@pytest.mark.parametrize("text", ["we march to Twins, ready", "we march to Twins. done", "we march to Twins\nready"])
def test_ready_between_battles_does_not_spoil_a_march(text):
    session = game(WAR)
    found = receipt_for(session, text)
    assert found.read_as[-1][1].endswith("ready") and not found.refused
    assert session.evaluate("@Stark.march_due.Twins") == 3


def test_ready_between_battles_settles_a_line_that_was_not_taken():
    session = game(WAR)
    assert receipt_for(session, "we march to Dorne\nready").refused
    assert not receipt_for(session, "ready").refused


@pytest.mark.parametrize("text", ["hold position", "Stark holds"])
def test_an_order_to_hold_is_not_taken_for_ready_while_the_army_marches_on(text):
    session = game(WAR)
    receipt_for(session, "we march to Twins")
    (refused,) = receipt_for(session, text).refused
    assert "no troops in a battle" in refused


def test_a_player_with_two_armies_is_asked_which_is_to_march():
    (refused,) = receipt_for(game(f"{WAR}player Alice plays Tully"), "/march to Twins").refused
    assert '/march Stark to "Twins" or /march Tully to "Twins"' in refused


@pytest.mark.parametrize("place", ["D4", "Armies", "Sink or Swim", '"St. Mary"'])
def test_a_place_is_never_worked_out_as_an_expression(place):
    name = place.strip('"')
    session = game(f'{WAR}/road Winterfell to "{name}", 1')
    receipt_for(session, f"we march to {place}")
    assert session.evaluate("join(keys(@Stark.march_due))") == name


def test_the_calls_of_one_line_are_made_in_the_order_written():
    session = game(WAR)
    receipt_for(session, "We march to Twins. We halt.")
    session.run("confirm")
    assert session.evaluate("len(@Stark.march_due)") == 0


@pytest.mark.parametrize(
    ("text", "at_once", "confirmed"),
    [
        ("We feast!", 100, 50),
        ("/feast", 100, 50),
        ("/feast Stark", 50, 50),
        ("we pay to Frey", 100, 90),
        ("I'll pay for Frey", 100, 100),
        ("we pay to Frey, 30", 100, 70),
        ("pay Stark to Frey, price = 30.", 100, 70),
        ("pay Stark, Frey, 10 + 20", 100, 70),
        ("hire Stark, 40", 100, 60),
        ("we hire 40", 100, 60),
        ("Stark hires 40 men.", 100, 60),
        ("/hire 40", 100, 60),
        ("we hire 40 dragons", 100, 100),
        ("hire Stark, men = 40 and we feast", 100, 10),
        ("hire Stark, 40?", 100, 100),
        ("Stark revels", 100, 50),
        ("we gamble", 100, 100),
        ("we bribe with 1,000", 100, -900),
    ],
)
def test_plain_words_spend_nothing_until_they_are_confirmed(text, at_once, confirmed):
    session = game(
        f"""{WAR}track gold = 100
        macro feast(force) {{ set @force.gold -= 50 }}; allow feast
        macro pay(force to any payee, price = 10) {{ set @force.gold -= @price }}; allow pay
        macro bribe(force with price) {{ set @force.gold -= @price }}; allow bribe
        macro hire(force, men) {{ set @force.gold -= @men }}; allow hire
        macro revel(host) {{ /feast @host }}; allow revel
        macro gamble(any stake) {{ set @Stark.gold = 0 }}; allow gamble"""
    )
    receipt_for(session, text)
    assert session.evaluate("@Stark.gold") == at_once
    session.run("confirm")
    assert session.evaluate("@Stark.gold") == confirmed


def test_a_later_march_settles_a_draft_and_a_slip():
    session = game(WAR)
    assert receipt_for(session, "we march to Dorne").refused
    assert receipt_for(session, "To arms, we march to Riverrun").drafts
    found = receipt_for(session, "we march to Twins")
    assert not (found.refused or found.drafts)


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("Tully marches to Twins, ready", '/march Tully to "Twins"; ready'),
        ("ready, Tully marches to Twins", '/march Tully to "Twins"; ready'),
        ("Stark 2 retreats and Tully marches to Twins", 'retreat Stark.2; /march Tully to "Twins"'),
        ("Stark 2 retreats Tully marches to Twins", 'retreat Stark.2; /march Tully to "Twins"'),
        ("Tully marches to Twins. Stark surrenders", '/march Tully to "Twins"; surrender Stark'),
        ("Stark and Tully march to Twins", '/march Stark to "Twins"; /march Tully to "Twins"'),
        ("Tully marches to Twins and halts", '/march Tully to "Twins"; /halt Tully'),
        ("Tully marches to Twins, no wait Tully halts", "/halt Tully"),
        ("hire Tully, 100, ready", "/hire Tully, 100; ready"),
        ("hire Tully, retreat", "/hire Tully, retreat"),
    ],
)
def test_a_call_and_the_other_orders_of_its_line_are_all_read(text, statements):
    session = game(f"{WAR}player Alice plays Tully; deploy Stark vs Frey; macro hire(force, men) {{ }}; allow hire")
    assert "; ".join(session.preview(text, player="Alice").lines[0].statements) == statements


@pytest.mark.parametrize("setup", ["", "player Alice plays Tully; deploy Stark vs Frey"])
@pytest.mark.parametrize("time", ["1 week", "1 real day"])
def test_a_drafted_march_is_dropped_when_time_passes(setup, time):
    session = game(WAR + setup)
    army = "Tully" if setup else "Stark"
    assert receipt_for(session, f"To arms, {army} marches to Twins").drafts
    assert not of_type(session.run("advance 0 weeks"), "DraftDropped")
    (dropped,) = of_type(session.run(f"advance {time}"), "DraftDropped")
    assert "before time passed" in report([dropped])
    assert ["is dropped" in report(session.log(player=each)) for each in ("Alice", "Bob")] == [True, False]
    assert "no draft" in report(session.run("confirm", player="Alice"))


def test_denying_one_macro_leaves_another_alone():
    assert receipt_for(game(WAR), "we march to Twins\nwe don't halt").read_as


@pytest.mark.parametrize(("first", "second"), [("The Neck", "Neck"), ("Neck", "the neck")])
def test_roads_to_a_place_with_and_without_the_meet(first, second):
    session = game(f"{WAR}/road Twins to {first}, 1; /road {second} to Pyke, 1")
    assert session.evaluate("route(Twins, Pyke)") == ["Twins", first, "Pyke"]


@pytest.mark.parametrize("call", ["/road 0101 to Twins, 1", "/road Twins to D6, 1", "/march Stark to 12"])
def test_a_place_that_would_be_taken_for_a_number_needs_quotes(call):
    session = game(f'{WAR}/road Twins to "12", 1')
    assert "in quotes" in str(refusal(session, call))


@pytest.mark.parametrize("words", ["Twinns", "the Twnis", "Twins to help Bob"])
def test_a_place_that_is_nearly_right_makes_a_draft(words):
    session = game(WAR)
    assert receipt_for(session, f"we march to {words}").drafts and not session.evaluate("len(@Stark.march_due)")
    session.run("confirm")
    assert session.evaluate("@Stark.march_due.Twins") == 3


@pytest.mark.parametrize("text", ["/w gm we march to Twins", "/w gm /march Stark to Twins", "(To GM): /march to Twins"])
def test_a_march_can_be_whispered_to_the_game_master(text):
    session = game(WAR)
    receipt_for(session, text)
    assert session.evaluate("@Stark.march_due.Twins") == 3


def test_a_change_of_mind_in_a_later_message_is_told_that_the_march_stands():
    (refused,) = receipt_for(game(WAR), "we march to Twins\nAlice: scratch that").refused
    assert "takes effect at once" in refused


@pytest.mark.parametrize(("old", "new", "later"), list(itertools.product([2, 3, 6], [1, 4, 9], [0, 1])))
def test_armies_meet_once_on_a_road_whose_length_has_changed(old, new, later):
    session = game(
        f"""{WAR}/road Twins to Riverrun, {old}; /march Frey to Riverrun; {"advance 1 week" * later}
        /road Twins to Riverrun, {new}; /march Tully to Twins"""
    )
    assert [to for to, _ in meetings(session.run("advance 10 weeks"))].count("Bob") == 1


def test_armies_meet_on_a_road_though_one_came_by_while_the_other_was_in_a_battle():
    session = game(f"{WAR}/road Twins to Riverrun, 6; /march Frey to Riverrun; advance 3 weeks; /march Tully to Twins")
    session.run("deploy Frey vs Stark; advance 4 weeks; as Alice { retreat Stark }; round now")
    assert [to for to, _ in meetings(session.run("advance 5 weeks"))].count("Bob") == 1


def test_a_place_from_a_roster_may_be_spelt_with_the():
    session = game(f'{WAR}set Frey.place = "the twins"; /march Stark to Twins')
    assert ("Bob", "Stark and Frey meet at Twins.") in meetings(session.run("advance 3 weeks"))
    session.run("merge Frey into Stark")


def test_troops_cannot_pass_to_an_army_that_is_weeks_down_the_road():
    session = game(
        f"{WAR}/station Stark at Twins; /march Stark to Riverrun; merge Kingsguard into Stark; advance 2 weeks"
    )
    assert "on the road" in refusal(session, "merge Frey into Stark")


def test_a_place_that_is_a_number_stops_no_march():
    session = game(f"{WAR}set Tully.place = 101; /march Frey to Moat Cailin; advance 1 week")
    assert session.evaluate("@Frey.place") == "Moat Cailin"

"""Two campaigns that differ only in what somebody may not know give them the same output, whatever they type."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bannerman import ScriptError, Session, report
from bannerman.engine import audiences, views
from bannerman.engine.views import View
from bannerman.render.formats import FORMATS

# Each list holds the ways in which one secret may differ. Bob and the guests may know none of them.
ANY_WAR = [
    ["/gmr 1d1 + 3", "/gmr 1d1 + 17"],
    ["let kept = @last", "let kept = @last * 2"],
    ["/w Alice the ford", "/w Alice the bridge"],
]
WITH_PLAYERS = [
    ["player Alice plays Stark; player Bob plays Lannister; player Carol plays Reach; macro peek() { print @plot }"],
    ["let plot = 1", "let plot = 2", 'let poison = "wine"'],
    ["", "macro garrison(men = 45) { return @men }", "macro garrisons { return 1 }"],
    ["", 'table rumours { "the heir lives" }', 'table rumours { "the vault is empty"; "a spy" }'],
    ["", 'every week "plague" { print 1 }', 'every battle "loot" { print 2 }'],
    ["", 'after 2 weeks "raven" { print 1 }', 'announce "the ford" to Alice', 'announce "a spy" to none'],
    ['every rout "pursuit" { print 1 }', 'every rout "mercy" { print 2 }'],
    ["macro toll(n = 5) { assert @n > 1 + 1 }; allow toll", "macro toll(n = 7) { assert @n > 2 }; allow toll"],
    ["macro spy(any force) { assert @force.men >= 0 }; allow spy"],
    ["", "unit Scouts joins Reach: 1000", "unit Roses joins Reach: 1200"],
    ["", "set Reach.1.men = 7"],
    ["", "as Alice: let plan = 1", "as Alice: macro charge() { print 2 }", "as Alice: /gm we are lost"],
    ["track seat = Home; track kit = 0 for units; track wounds = 0 for commanders"],
    ["track flag = 0 for units; share flag"],
    ["", "set Reach.kit = armies; set Reach.flag = 3", "set Stark.seat = Twins; set Reach.seat = Oldtown"],
    ["", "set Stark.1.kit = 2"],
    ["", "unit Horse joins Reach: 1000 cavalry; rename Horse to Riders", "unit Horse joins Reach: 1000; disband Horse"],
    ["deploy Stark vs Lannister"],
    ["as Alice: ready", "as Alice: retreat Stark.1", "as Alice: flank Lannister.1", "as Alice: surrender Stark"],
    ["", "as Alice: when @Stark.men > 0: retreat Stark", "as Alice: when @Stark.men < 5: surrender Stark"],
]
FACES = [["dice 1, 2", "dice 3, 4"]]
OPEN_BATTLE = [["deploy Stark vs Lannister"], ["", "when @Stark.men > 0: retreat Stark"]]
DRAGONS = [["rule rounds = 1; army Stark: 2000 men, 1 mage; army Lannister 1000; army Reach 500"]]
CHOICES = [["", "orders Stark: overturn never", "orders Stark: overturn ask, flee ask"]]
LEADERS = [["", "commander Olenna: int +3; set Reach.leader = Olenna", "commander Olenna; set Olenna.wounds = 2"]]
SYSTEMS = [
    ["rules warsystems;  army Stark: 10 halflings; unit Van joins Stark: 5 men; army Lannister 10; army Reach 50"]
]
TACTICS = [["", "tactic Stark ambush", "tactic Stark wedge"]]
WARS = {
    "dragons": DRAGONS + WITH_PLAYERS + CHOICES + LEADERS + ANY_WAR + FACES,
    "warsystems": SYSTEMS + WITH_PLAYERS + TACTICS + ANY_WAR + FACES,
    "dragons, no players": DRAGONS + OPEN_BATTLE + CHOICES + ANY_WAR,
    "warsystems, no players": SYSTEMS + OPEN_BATTLE + TACTICS + ANY_WAR,
}
NAMES = ["Stark", "Stark.1", "Stark.2", "Lannister", "Reach", "Reach.1", "Scouts", "Scout", "Roses", "Olenna"]
TRIES = """\
status|status {}|log|log 1|battles|battle 1|orders|ready|cancel|cancel {}|help|receipts|reopen|print @dice.left
print @last|if @last > 10 {{ print "high" }}|macro q(a = @last) {{ print @a }}; /q|/r 1d1 + @last|print @kept|print @kep
print @plot|print @poison|print @plan|print @plo|/peek|/charge|/charg|let plan = 3; print @plan|print @battle.waiting
print @{}.men|print @{}.status|print @{}.pool|print @{}.tactic|print @{}.player|print @{}.int|print @{}.leader
print {}|for each in {} {{ print @each }}|reserve {}|flank {}|deploy Lannister.1 to {}|merge {} into Lannister
when @{}.men > 0: retreat Lannister|when @last > 10: retreat Lannister|delegate {} to Bob|assert @{}.men > 100
print garrison()|/garrison|/garriso|help garrison|/rumours|print rumours()|/r 1t[rumours]|odds garrison()|help rumour
print commanders|print armies|print @{}.units|print @{}.dragons|print @{}.troops|print @{}.kind|print @{}.opponent
print @{}.name|print @{}.army|print @{}.in_battle|print @{}.seat|print @{}.kit|print @{}.flag|print @{}.wounds
print @battle.armies|print Riders|rename {} to Horse|disband {}|set {}.seat = Moon
/toll 1|/toll 3|/toll 1, 2|help toll|/tol|/spy {}|stop "plague\""""

ALL_TRIES = sorted({each.format(name) for each in TRIES.replace("\n", "|").split("|") for name in NAMES})


def campaign(choices):
    session = Session(1)
    for statement in choices:
        session.run(statement)
    return session


def seen(action, formats):
    try:
        events, error = action(), ""
    except ScriptError as failure:
        events, error = failure.events, str(failure)
    return [error, *(report(events, format, gm=format == "text") for format in formats)]


def bob_sees(session, statement):
    offers = [session.complete(statement[:end], player="Bob") for end in (statement.find(" ") + 1, len(statement) - 1)]
    return offers, seen(partial(session.run, statement, player="Bob"), FORMATS)


def a_guest_sees(session, statement):
    return seen(partial(session.paste, f"```\n{statement}\n```"), [format for format in FORMATS if format != "text"])


def everything_seen(war, choices, statements):
    session, has_players = campaign(choices), "no players" not in war
    readers = [bob_sees, a_guest_sees] if has_players else [a_guest_sees]
    answers = [reader(session, statement) for statement in statements for reader in readers]
    logs = [seen(partial(session.log, player="Bob"), FORMATS)] if has_players else []
    return [*answers, *logs, report(session.log(), "json")]


@pytest.mark.parametrize("war", WARS)
@given(data=st.data(), statements=st.lists(st.sampled_from(ALL_TRIES), min_size=4, max_size=8))
@settings(max_examples=settings().max_examples // 3)
def test_secrets_change_nothing_for_those_who_may_not_know_them(war, data, statements):
    one, other = (data.draw(st.tuples(*map(st.sampled_from, WARS[war]))) for _ in range(2))
    assert everything_seen(war, one, statements) == everything_seen(war, other, statements)


def extremes(war, statements):
    return [everything_seen(war, [ways[end] for ways in WARS[war]], statements) for end in (0, -1)]


@pytest.mark.parametrize("war", WARS)
def test_nor_do_they_change_the_odds_or_the_advice(war):
    advice = ["advise Lannister", "odds if { retreat Stark.1 }"] if "dragons" in war else []
    one, other = extremes(war, ["odds", "odds 1d6 + @last", *advice])
    assert one == other and "%" in str(one)


GUESSES = """\
unit Guess from Lannister: 1000 men|unit Guess from Lannister: 1000 men|status|status Guess|print @Guess.men|print Guess
for u in Lannister { print @u; print @u.men }|print @"Guess (Reach)".men|print @"Guess (commander)".int|/drill Guess
unit "Guess (Reach)" from Lannister: 1000 men|delegate Guess to Bob|merge Guess into Lannister|print @Guess.men
/recruit Guess|tactic Guess wedge|hide Guess|GM advance 1 week|GM deploy Stark vs Lannister|status|print @Guess.men
when @Guess.men > 0: print @Guess.men|retreat Guess|orders|odds|GM round now|status Guess|log"""
HIDDEN = [
    ("dragons", "unit Guess joins Reach: 1000"),
    ("dragons", "dragon Guess joins Reach: rider Ra"),
    ("dragons", "commander Guess: int +3"),
    ("dragons", 'let guess = "Reach"'),
    ("warsystems", "unit Guess joins Reach: 1000"),
    ("warsystems", "as Carol: unit GUESS from Reach: 7"),
]


@pytest.mark.parametrize(("book", "secret"), HIDDEN)
def test_a_guess_at_a_hidden_name_gets_the_same_answer_then_and_afterwards(book, secret):
    def answers(hidden):
        session = campaign([f"rules {book}; army Stark 500; army Lannister 2000; army Reach 500", WITH_PLAYERS[0][0]])
        session.run("macro drill(force) { set @force.men -= 1; print @force.men }; allow drill")
        session.run("macro recruit(name) { unit @name from Lannister: 1000 men }; allow recruit")
        session.run(f"rule {'rounds = 1' if book == 'dragons' else 'break_point = 99'}\n{hidden}")
        for statement in GUESSES.replace("\n", "|").split("|"):
            if statement.startswith("GM "):
                yield report(session.run(statement.removeprefix("GM ")), player="Bob")
            elif statement != "odds" or book == "dragons":
                yield bob_sees(session, statement)

    one, other = list(answers("")), list(answers(secret))
    assert one == other and "retreat Guess" in str(one)


@pytest.mark.parametrize("war", ["dragons", "warsystems"])
def test_nor_what_can_be_read_of_the_war(war):
    attributes = [
        "name",
        "army",
        "units",
        "dragons",
        "opponent",
        "troops",
        "kind",
        "int",
        "in_battle",
        "seat",
        "kit",
        "flag",
        "wounds",
    ]
    reads = [
        f"print @{name}.{each}" for name in ("Stark", "Stark.1", "Reach", "Reach.1", "Olenna") for each in attributes
    ]
    one, other = extremes(war, [*reads, "print commanders", "print armies", "status"])
    assert one == other and "Stark.1" in str(one)


@pytest.mark.parametrize(
    ("expression", "is_secret"),
    [
        *((each, True) for each in ("commanders", "@Reach.units", "@Reach.kind", "@Reach.int", "@Olenna.wounds")),
        *((each, True) for each in ("@Stark.seat", "@Stark.1.kit", "@Reach.1.flag", "@Olenna.army")),
        *((each, False) for each in ("armies", "@Stark.troops", "@Reach.in_battle", "@Stark.1.flag", "@battle.armies")),
    ],
)
def test_what_the_game_master_prints_is_secret_if_what_was_read_is(expression, is_secret):
    session = campaign(ways[-1] for ways in WARS["dragons"])
    assert [event.secret for event in session.run(f"print {expression}")] == [is_secret]
    assert [event.secret for event in session.run(f"track copy = {expression}")] == [is_secret]


@pytest.mark.parametrize(
    ("secrets", "rule"),
    [
        (["let edge = 0", "let edge = 9", ""], 'every engagement "e" { bonus @first +@edge "e" }'),
        (["macro edge { return 0 }", "macro edge { return 9 }", ""], 'every engagement "e" { bonus A +edge() "e" }'),
        (['table sky { "rain" }', 'table sky { "sun" }'], 'every rout "e" { if sky() == "sun" { truce } }'),
        (["set A.gold = 0", "set A.gold = 9"], 'every engagement "e" { bonus A +@A.gold "e" }'),
        (["", "set C.men = 9"], 'every engagement "e" { for a in armies { if @a.men < 10 { truce } } }'),
        (["let n = 0", "let n = 9"], 'macro rule_of(k) { every engagement "e" { bonus A +@k "e" } }; /rule_of @n'),
    ],
)
def test_a_rule_that_needs_a_secret_gives_no_odds_whatever_the_secret_is(secrets, rule):
    war = "army A 1000; army B 1000; army C 1000; player Bob plays B; track gold = 0; rule rounds = 1; deploy A vs B"
    sessions = [campaign([war, secret, rule]) for secret in secrets]
    first, *others = ([bob_sees(session, each) for each in ("odds", "advise", "status")] for session in sessions)
    assert all(each == first for each in others)
    assert all("no figure can be given" in error for _, (error, *_) in first[:2])


@pytest.mark.parametrize(
    ("war", "name", "statement"),
    [
        ("dragons", "_battle", "odds"),
        ("dragons", "_standing_order", "odds"),
        ("dragons", "_variable", "print @kept"),
        ("dragons", "_macro", "print garrisons()"),
        ("dragons", "knows_values_of", "print @Stark.seat"),
        ("warsystems", "_unit", "status Stark"),
    ],
)
def test_the_comparison_fails_when_a_filter_is_taken_out(war, name, statement, monkeypatch):
    one, other = extremes(war, [statement])
    assert one == other
    monkeypatch.setattr(View, name, lambda *arguments: arguments[-1])
    for kind, keep in views._FILTERS.items():
        monkeypatch.setitem(views._FILTERS, kind, getattr(View, keep.__name__, keep))
    one, other = extremes(war, [statement])
    assert one != other


def test_it_fails_when_events_are_not_filtered(monkeypatch):
    monkeypatch.setattr(audiences, "seen_by", lambda reader, events: list(events))
    one, other = extremes("dragons", [])
    assert one != other

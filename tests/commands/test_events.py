"""`every engagement`, `every rout`, `after`, `announce`, and bonuses that are counted in engagements."""

import pytest

from bannerman import ScriptError, Session, report
from bannerman.storage.journal import Journal
from helpers import call, game, of_type

TWO = "army A 1000; army B 1000"
GROUPS = "rules warsystems; army A 100; army B 100"
PLAYERS = f"{TWO}; army C 1000; player Ann plays A; player Bob plays B"
TELL = 'every engagement "tell" { print @first + " " + @role + " " + @second }'
TELL_ROUTS = 'every rout "routs" { print @unit }'
CHARGE = 'every engagement "charge" { bonus @first +2 "charge" for 1 engagement }'
FAILS = 'every engagement "fails" { bonus @first +9 "x" always; set @second.morale = 0; assert false }'


def printed(session, script):
    events = session.run(script)
    assert not of_type(events, "RecurringFailed")
    return [each.text for each in of_type(events, "Printed")]


def odds(script, player=None, question="odds"):
    (answer,) = of_type(game(script).run(question, player=player), "FightOdds")
    return answer.win, answer.draw, answer.samples


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        (
            "army A 3000; army B 1000; dragon D joins A: rider Ra; deploy A vs B; deploy A.2 to A.1; flank B.1 with A.3"
            "; dragon attack B.1; dice 10, 10, 10, 10, 10, 10, 10, 10, 9, 10, 9, 10; round",
            ["A.1 pair B.1", "A.2 reinforce B.1", "A.3 flank B.1", "D dragon B.1"],
        ),
        (f"{GROUPS}; clash B vs A", ["B.1 pair A.1"]),
        (f"{GROUPS}; deploy A vs B; round", ["A.1 pair B.1"]),
        (
            "army A 1000; army B: 1000 men, 1 mage; orders B: overturn ask; deploy A vs B; dice 20, 5, 5; round; pass",
            ["A.1 pair B.1"],
        ),
    ],
)
def test_each_engagement_runs_the_event_once(script, wanted):
    rules, _, rest = script.partition("army")
    assert printed(game(f"{rules}{TELL}"), f"army{rest}") == wanted


@pytest.mark.parametrize(
    ("war", "body", "winner"),
    [
        (TWO, "retreat @first", "B"),
        (TWO, "set @second.morale = 0", "A"),
        (TWO, "set @first.morale = 0; set @second.morale = 0", "draw"),
        (TWO, "truce", "draw"),
        (GROUPS, "set @second.men = 0", "A"),
        (GROUPS, "surrender @first", "B"),
    ],
)
def test_there_is_no_roll_once_a_party_has_gone(war, body, winner):
    session = game(f'{war}; every engagement "e" {{ {body} }}; deploy A vs B')
    events = session.run("fight")
    assert not of_type(events, "OpposedRoll") + of_type(events, "Clashed") + of_type(events, "RecurringFailed")
    assert len(of_type(events, "BattleEnded")) == 1 and session.evaluate("@battle.winner") == winner


def test_the_rolls_use_what_the_event_leaves():
    session = game(f'{TWO}; every engagement "e" {{ set @first.men = 400; set @second.men = 400 }}; deploy A vs B')
    assert len(of_type(session.run("round"), "OpposedRoll")) == 1


@pytest.mark.parametrize("body", ["set @second.men = 0", "deploy A vs B", "/again"])
def test_an_event_cannot_break_a_clash_outside_a_battle(body):
    events = game(f'{GROUPS}; macro again {{ clash A vs B }}; every engagement "e" {{ {body} }}').run("clash A vs B")
    assert len(of_type(events, "Clashed")) == len(of_type(events, "RecurringFailed")) == (body == "/again")


@pytest.mark.parametrize(
    "body",
    [
        "set @second.morale = 0; let n += 1",
        "retreat @first; reserve A.3",
        "unit New joins A: 1000; deploy New to A",
        'truce; after 1 week "x" { }; rule rounds = 9; stop "e"',
    ],
)
def test_an_event_that_fails_changes_nothing(body):
    def ending(event):
        session = game(f'army A 3000; army B 2000; let n = 0; every engagement "e" {{ {event} }}; deploy A vs B')
        # Faces that are entered, as a rout that is taken back has still used a die.
        session.run("dice " + "10, " * 40 + "10; round; dice clear")
        return session.transact(lambda run: run.draft().snapshot().own_rows() | {("recurring", "e"): None})

    assert ending(f"{body}; assert false") == ending("")


def test_a_rule_that_runs_away_is_not_tried_again_in_that_statement():
    session = game(
        'army A 5000; army B 5000; every engagement "e" { repeat 9000 { let n = 1 }; assert false }; deploy A vs B'
    )
    assert len(of_type(session.run("round"), "RecurringFailed")) == 1


def test_the_odds_refuse_a_rule_that_takes_too_long():
    with pytest.raises(ScriptError, match="limit"):
        odds(f'{TWO}; every engagement "e" {{ repeat 9000 {{ let n = 1 }} }}; deploy A vs B')


def test_a_wrong_face_does_not_show_a_player_the_rule():
    session = game("""army A 2000; army B: 2000 men, 1 mage; player Bob plays B; orders B: overturn ask; deploy A vs B
        every engagement "e" { if @first == A.2 { let plot = 1d4 } }; dice 15, 5, 9, 9, 20; round now""")
    with pytest.raises(ScriptError, match="entered face") as refusal:
        session.run("pass", player="Bob")
    assert "1d4" not in str(refusal.value)


def test_undo_round_takes_back_what_the_events_did():
    session = game(f"""{TWO}; army C 1000; let n = 0; track gold = 0; deploy A vs B
        every engagement "e" {{ let n += 1; set A.gold += 1; set C.men -= 1; after 1 week "w" {{ print 1 }} }}
        bonus A +1 "once" for 1 engagement""")
    before = report(session.run("status"))
    session.run("round; undo round")
    assert report(session.run("status")) == before and session.evaluate("@n") == 0


@pytest.mark.parametrize("body", ["unit New joins B: 1000; deploy New to B", "set C.men += 1; deploy C to A"])
def test_undo_round_takes_back_troops_that_an_event_changed_and_brought_on(body):
    session = game(f'{TWO}; army C 1000; deploy A vs B; every engagement "e" {{ {body}; truce }}')
    before = report(session.run("status"))
    session.run("round; undo round")
    assert report(session.run("status")) == before


def test_the_losers_routs_cannot_change_the_outcome():
    session = game(f'{TWO}; every rout "r" {{ truce }}; rule rounds = 1; deploy A vs B; dice 20, 20, 18; round')
    assert session.evaluate("@battle.winner") == "A"


def test_the_work_of_an_event_does_not_grow_with_the_battle(monkeypatch):
    def items_copied(size):
        copied, duplicate = [], Journal.duplicate
        with monkeypatch.context() as patch:
            patch.setattr(Journal, "duplicate", lambda self, row: copied.append(row) or duplicate(self, row))
            game(f"army A {size}000; army B {size}000; {CHARGE}; deploy A vs B; round")
        return sum(len(each) if isinstance(each, list | dict) else 1 for each in copied)

    assert 0 < items_copied(100) <= 10 * items_copied(10)


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        ("army A 1000; army B 2000; deploy A vs B; set B.morale = 0", ["B.1", "B.2"]),
        (f"{TWO}; rule rounds = 1; deploy A vs B; dice 20, 20, 18; round", ["B.1"]),
        (
            f"""{TWO}; deploy A vs B
            every rout "again" {{ set @unit.morale = 1; set @unit.status = fighting; set @unit.morale = 0 }}
            set B.morale = 0""",
            ["B.1"],
        ),
        (
            'army A 1000; army B 2000; deploy A vs B; every rout "panic" { set B.morale = 0 }; set B.2.morale = 0',
            ["B.2", "B.1"],
        ),
        (f'{GROUPS}; bonus A +99 "x" always; clash A vs B', ["B.1"]),
        (f'{GROUPS}; bonus A +99 "x"; deploy A vs B; round', ["B.1"]),
    ],
)
def test_each_rout_runs_the_event_once(script, wanted):
    rules, _, rest = script.partition("army")
    session = game(f"{rules}{TELL_ROUTS}")
    assert printed(session, f"army{rest}") == wanted
    assert "open" not in report(session.run("status"))


def test_a_bonus_is_counted_in_each_sub_units_own_engagements():
    session = game('army A 2000; army B: 2000 men, 1 mage; orders B: overturn ask; bonus A +1 "ale" for 2 engagements')
    rounds = session.run(f"deploy A vs B; dice 15, 5, {'9, 10, ' * 7}{'9, 9, ' * 4}9; round; pass; round; round")
    assert [len(each.first.bonuses) for each in of_type(rounds, "OpposedRoll")] == [1] * 8 + [0] * 4


def test_a_bonus_outlasts_a_battle_only_if_it_has_engagements_left():
    session = game(f'{GROUPS}; bonus A +99 "one" for 1 engagement; bonus A +1 "two" for 2 engagements')
    status = report(session.run("deploy A vs B; round; status")[-1:])
    assert "two for 1 engagement" in status and "for one" not in status


def test_each_raven_arrives_in_its_own_week_with_its_own_words(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run("""macro raven(n, words) { after @n weeks "raven" { print @words + @campaign.week } }
            /raven 3, "b"; /raven 1, "a"; /raven 3, "c"; after 1 moon "x" { after 1 week "x" { print "d" } }""")
    with Session(campaign=tmp_path / "war") as session:
        assert printed(session, "advance 100,000 weeks") == ["a1", "b3", "c3", "d"]
        assert printed(session, "undo; advance 8 real days") == ["a1"]
        assert printed(session, 'stop "raven"; advance 30 real days') == ["d"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('after 0 weeks "x" { }', "time to wait"),
        ('after 2 days "x" { }', "weeks or moons"),
        ('after 1 week "x" { advance 1 week }', "after cannot give advance"),
        ('every rout "x" { fight }', "every rout cannot give fight"),
        ('army A 1; bonus A +1 "x" for 0 engagements', "the engagements"),
        ('announce "x" to Nobody', "no player"),
    ],
)
def test_mistakes(script, words):
    with pytest.raises(ScriptError, match=words):
        game(script)


def test_news_reaches_its_readers_whatever_was_read():
    session = game(PLAYERS)
    session.run("""let plot = "wine"
        macro shout { announce "all:" + @plot; after 1 week "w" { announce "caller" to @player } }; allow shout
        every week "news" { for a in armies { announce @a + ":" + @plot to @a.player } }""")
    events = session.run("/shout", player="Bob") + session.run("advance 1 week")
    texts = ["all:wine", "A:wine", "B:wine", "C:wine", "caller"]
    readers = {"Ann": {"player": "Ann"}, "Bob": {"player": "Bob"}, "GM": {"gm": True}, "all": {}}
    heard = {who: [each for each in texts if each in report(events, "json", **how)] for who, how in readers.items()}
    assert heard == {"Ann": texts[:2], "Bob": ["all:wine", "B:wine", "caller"], "GM": texts, "all": texts[:1]}
    with pytest.raises(ScriptError, match="only the game master"):
        session.run('announce "peace"', player="Bob")


@pytest.mark.parametrize(
    ("format", "markup"), [("html", "<b>x"), ("discord", "@everyone"), ("markdown", "**x**"), ("bbcode", "[url]")]
)
def test_news_stays_text(format, markup):
    assert markup not in report(Session().run(f'announce "{markup}"'), format)


@pytest.mark.parametrize("player", [None, "Bob"])
@pytest.mark.parametrize("war", [f"{TWO}; rule rounds = 2", "army A 3000; army B 3000; rule rounds = 1", GROUPS])
def test_the_odds_count_a_rule_as_they_would_a_plain_bonus(war, player, monkeypatch):
    monkeypatch.setattr("bannerman.analysis.odds.MOST_EFFORT_WITH_RULES", 10**9)
    start = f"{war}; player Bob plays B; deploy A vs B"
    assert odds(f"{start}; {CHARGE}", player) == odds(f'{start}; bonus A +2 "charge"', player) != odds(start, player)


def test_the_odds_take_back_an_event_that_fails():
    start = f"{TWO}; rule rounds = 1; deploy A vs B"
    assert odds(f"{start}; {FAILS}") == pytest.approx(odds(start))
    assert "failed in some trials" in report(game(f"{start}; {FAILS}").run("odds"))


def test_the_game_master_is_told_of_a_name_that_a_rule_would_not_find():
    told = report(
        Session().run('every engagement "e" { let n = @garrison.men + @second.men + @battle.round; print @n }')
    )
    assert "reads @garrison, which" in told


def test_a_bonus_of_dice_counts_in_the_odds():
    start = f"{TWO}; rule rounds = 2; deploy A vs B"
    assert odds(f"{start}; {CHARGE.replace('+2', '+1d4')}") == odds(f'{start}; bonus A +1d4 "charge"')


def test_the_odds_count_routs_and_clashes_outside_a_battle():
    assert (
        odds(f'{GROUPS}; every engagement "e" {{ bonus @first +99 "x" for 1 engagement }}', None, "odds A.1 vs B.1")[0]
        == 1
    )
    start = "army A 1000; army B 2000; set B.1.morale = 1; rule rounds = 1; deploy A vs B"
    assert odds(f'{start}; every rout "panic" {{ set B.morale = 0 }}')[0] > odds(start)[0]


@pytest.mark.parametrize(
    ("definition", "value"),
    [
        ("let edge = 2", "@edge"),
        ("macro edge { return 2 }", "edge()"),
        ("track edge = 2", "@A.edge"),
        ("macro edge { return 2 }; allow edge", "edge()"),
    ],
)
def test_a_players_odds_wait_for_what_the_game_master_is_told_to_share(definition, value):
    session = game(f"{PLAYERS}; rule rounds = 1; deploy A vs B; {definition}")
    told = session.run(f'every engagement "e" {{ bonus @first +{value} "x" for 1 engagement }}')
    assert "share edge" in report(told) and "share" not in report(told, player="Bob")
    for question in ("odds", "advise"):
        with pytest.raises(ScriptError, match="not shared") as refusal:
            session.run(question, player="Bob")
        assert "edge" not in str(refusal.value)
    assert "withheld" in report(session.run("odds"), "discord")
    own = session.run("share edge; odds")
    assert of_type(session.run("odds", player="Bob"), "FightOdds")[0].win == of_type(own, "FightOdds")[0].win
    assert "%" in report(own, "discord")


@pytest.mark.parametrize(
    "war", ["army A 3000; dragon D joins A: rider Ra; army B 3000", "rules warsystems; army A 300; army B 200"]
)
@pytest.mark.parametrize("seed", range(4))
def test_a_battle_with_events_is_verified(war, seed):
    script = f"""{war}; {CHARGE}; every rout "pursuit" {{ set @unit.men -= 1d6 }}
        every engagement "panic" {{ if 1d12 == 1 {{ surrender @second }} }}; seal; deploy A vs B; fight; reveal"""
    result = call("verify", input=call("run", "--seed", seed, "--format", "json", "-", input=script).stdout)
    assert result.exit_code == 0, result.stderr


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("every en", "engagement"),
        ("after 2 ", "moons"),
        ('bonus A +1 "x" for 1 ', "engagements"),
        ('announce "x" to ', "Ann"),
        ('every rout "x" { print @u', "@unit"),
        ('every engagement "x" {\n if @first.mo', "@first.morale"),
    ],
)
def test_completion(text, wanted):
    assert wanted in [each.text for each in game(PLAYERS).complete(text)]


def test_events_that_multiply_stop_the_advance():
    session = game('macro spread { after 1 week "p" { /spread }; after 1 week "p" { /spread } }; /spread')
    with pytest.raises(ScriptError, match="limit of 2,000 events"):
        session.run("advance 52 weeks")
    assert session.evaluate("@campaign.week") == 0


def test_a_player_uses_up_only_their_own_share_of_the_events_that_wait():
    session = game("army A 1; army B 1; player Ann plays A; player Bob plays B")
    session.run('macro raven { after 2 weeks "raven" { print 1 } }; allow raven')
    session.run("repeat 100 { /raven }", player="Ann")
    assert "Ann has reached the limit of 100" in report(session.paste("Ann: /raven"))
    assert "runs once" in report(session.paste("Bob: /raven"))


@pytest.mark.parametrize(("period", "name"), [("engagement", "secnod"), ("engagement", "unit"), ("rout", "first")])
def test_a_local_that_an_event_lacks_is_refused_when_it_is_given(period, name):
    with pytest.raises(ScriptError, match=f'nothing is called "@{name}"'):
        game(f'every {period} "x" {{ if 1d6 > 3 {{ set @{name}.morale -= 1 }} }}')


NAMESAKES = """army Stark 2000; army Frey 2000; unit Scouts joins Stark: 1234 men
    player Ann plays Stark; player Bob plays Frey
    macro muster(force) { after 1 week "muster" { set @force.men += 100 } }; allow muster
    macro raven(any force, words) { after 2 weeks "raven" { announce @words to @force.player } }
"""


def test_a_delayed_event_acts_on_the_troops_that_its_caller_meant():
    session = game(NAMESAKES + "as Bob { unit Scouts from Frey: 1000 men; /muster Scouts }; advance 1 week")
    assert session.evaluate('[@"Scouts (Stark)".men, @"Scouts (Frey)".men]') == [1234, 1100]


def test_a_delayed_event_cannot_reach_troops_that_its_caller_could_not_see():
    session = game(NAMESAKES + "as Bob { /muster Scouts }; advance 1 week")
    assert session.evaluate("@Scouts.men") == 1234


@pytest.mark.parametrize(
    ("name", "change"), [("Scouts", "merge Scouts into Stark"), ("Stark", "rename Stark to North")]
)
def test_taking_over_a_name_does_not_bring_a_player_its_raven(name, change):
    session = game(
        f'{NAMESAKES}/raven {name}, "Strike at dawn"; {change}; as Bob {{ unit {name} from Frey: 1000 men }}'
    )
    events = session.run("advance 2 weeks")
    assert of_type(events, "RecurringFailed") and not of_type(events, "Announced")


def test_a_delayed_event_neither_shows_a_namesake_nor_loses_a_name_in_a_list():
    session = game(
        NAMESAKES
        + """macro note(forces) { after 1 week "note" { for f in @forces { announce "@{f} has @{f.men}" } } }
        allow note
        as Bob { unit Scouts from Frey: 1000 men; /note ["Scouts"] }"""
    )
    assert of_type(session.run("advance 1 week"), "Announced")[0].text == "Scouts has 1000"

"""The table, as any app uses it. Two apps serve each war here, and neither is Discord."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from bannerman import Session, report
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.render.picture import svg
from bannerman.render.standings import ShownOrder
from bannerman.service.table import feed, game_master, macros, ordering, seats
from bannerman.service.table.choices import menu_for
from bannerman.service.table.field import standing_for
from bannerman.service.table.host import Host
from bannerman.service.table.replies import Offer
from bannerman.service.table.seats import Account
from bannerman.service.table.state import ledger_for, state_for, summary_of
from bannerman.service.table.visit import Visit
from bannerman.storage.campaign_file import CampaignFile
from helpers import ROOT, of_type

PLAYERS = "player Alice plays North; player Bob plays South"
BOOKS = {
    "dragons": f"""army North: 3000 men, 1 mage; unit Vanguard joins North: 1000 men; army South 3000; {PLAYERS}
        deploy North vs South; unit Zebra joins South: 1000 men""",
    "warsystems": f"""rules warsystems; army North 300; unit Vanguard joins North: 100 men; army South 300; {PLAYERS}
        deploy North vs South; unit Zebra joins South: 100 men""",
}


class App:
    """The least that an app is. It has its own connection to the campaign, as another process would."""

    def __init__(self, path, platform):
        self.session, self.platform = Session(campaign=path), platform
        self.host, self.public, self.waiting = Host(self.session), [], []
        self.secrets = {"Alice": [], "Bob": []}
        self.host.transact(partial(feed.follow, consumer=platform))

    def seat(self, player, account=None):
        self.host.transact(lambda run: seats.link(run, player, Account(self.platform, account or f"{player}'s")))

    def visit(self, who, action):
        account = Account(self.platform, f"{who}'s", who)
        return self.host.transact(lambda run: action(Visit(run, account, is_game_master=who == "Mara")))

    def say(self, who, text):
        return self.visit(who, lambda visit: visit.attempt(partial(ordering.order, text=text)))

    def run(self, text):
        reply = self.visit("Mara", partial(game_master.run_script, source=Source(text, "<text>")))
        self.tick()
        return reply

    def accept(self, who, offer):
        return self.visit(who, lambda visit: visit.attempt(partial(ordering.accept, offer=offer)))

    def tick(self, seconds=0):
        self.host.tick(seconds, self._attend)

    def _attend(self, run, waiting):
        self.waiting = waiting
        if news := feed.take(run, self.platform):
            self.public += news.public()
            for name, secrets in self.secrets.items():
                secrets += news.secrets_of(name)

    def rounds(self):
        return [each.number for each in of_type(self.public, "RoundEnded")]


def choices_for(reader, formation):
    return menu_for(reader, formation).choices


def summary(reader):
    return summary_of(reader.run, 1)


def state(reader):
    reader.battle = 1
    return summary(reader), state_for(reader)


def text_of(parts):
    return report([event for part in parts for event in part.events], gm=True)


def offers_of(parts):
    return {offer.label: offer for part in parts for offer in part.offers}


def serve(path, script=BOOKS["dragons"]):
    """Alice has her seat on the web, and Bob has his in a chat."""
    with Session(1, campaign=path) as session:
        session.run("let opened = true")
    web, chat = App(path, "web"), App(path, "chat")
    web.run(script)
    web.seat("Alice")
    chat.seat("Bob")
    return web, chat


@pytest.fixture
def apps(tmp_path):
    return serve(tmp_path / "war")


def standing(app, who):
    return app.visit(who, partial(standing_for, number=1))


@pytest.mark.parametrize("book", BOOKS)
def test_a_held_order_is_drawn_for_its_side_and_changes_nothing_for_others(tmp_path, book):
    web, chat = serve(tmp_path / "war", BOOKS[book])
    before = svg(standing(chat, "Bob"))
    web.say("Alice", "flank South.3 with Vanguard")
    for who in ("Alice", "Mara"):
        assert standing(web, who).orders == {"Vanguard": ShownOrder("flank South.3", "South.3")}
    drawn = svg(standing(web, "Alice"))
    assert "order held: flank South.3" in drawn and 'class="arrow order"' in drawn
    assert svg(standing(chat, "Bob")) == svg(standing(web, "A spectator")) == before


def test_an_order_stays_in_force_until_a_held_one_replaces_it(tmp_path):
    web, _ = serve(tmp_path / "war")
    web.say("Alice", "deploy Vanguard to North.2")
    web.run("round now")
    assert standing(web, "Alice").orders == {"Vanguard": ShownOrder("reinforce North.2", "North.2", is_held=False)}
    web.say("Alice", "retreat Vanguard")
    assert standing(web, "Alice").orders == {"Vanguard": ShownOrder("retreat")}


def test_a_flank_on_a_whole_army_points_at_the_end_that_it_will_strike(tmp_path):
    web, _ = serve(tmp_path / "war")
    web.say("Alice", "flank South with Vanguard")
    assert standing(web, "Alice").orders == {"Vanguard": ShownOrder("flank South", "South.1")}


@pytest.mark.parametrize("book", BOOKS)
def test_a_whole_war_with_two_consumers_of_the_feed(book, tmp_path):
    web, chat = serve(tmp_path / "war", BOOKS[book])
    chat.say("Bob", "/w Alice yield by dawn")
    flank = next(
        each for each in web.visit("Alice", partial(choices_for, formation="Vanguard")) if "flank" in each.statement
    )
    assert f"Held: {flank.statement}" in text_of(web.say("Alice", flank.statement))
    for _ in range(100):
        if web.visit("Eve", summary).outcome:
            break
        for app, name in ((web, "Alice"), (chat, "Bob")):
            offers = offers_of(app.visit(name, ordering.list_orders))
            assert "Not done" not in text_of(app.accept(name, offers["Ready"]))
        web.tick()
    assert "earlier round" in text_of(chat.accept("Bob", offers["Ready"]))

    # One read the feed after each round, and the other reads it only now.
    chat.tick()
    assert web.rounds() == [*range(1, len(web.rounds()) + 1)] and len(web.rounds()) > 1
    assert web.public == chat.public and web.secrets == chat.secrets and of_type(web.public, "BattleEnded")
    assert "dawn" in report(chat.secrets["Alice"], gm=True) and "Zebra" in report(web.secrets["Bob"], gm=True)
    assert "dawn" not in repr(web.public) and "Zebra" not in repr([web.public, web.secrets["Alice"]])


def test_the_table_imports_nothing_of_discords():
    names = [path.stem for path in (ROOT / "interpreter" / "bannerman" / "service" / "table").glob("[a-z]*.py")]
    script = "".join(f"import bannerman.service.table.{name}\n" for name in names) + "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "service.table.feed" in loaded and "discord" not in loaded


# The clock


def test_two_apps_do_not_count_the_time_twice(apps):
    web, chat = apps
    web.run("deadline 10 minutes")
    for _ in range(59):
        web.tick(10)
        chat.tick(10)
    assert web.rounds() == [] and [app.waiting[0].seconds_left for app in apps] == [10, 10]
    assert web.visit("Alice", summary).ends_at - web.host.now == 10
    for app in (chat, web):
        app.tick(10)
    assert web.rounds() == chat.rounds() == [1]


def test_an_app_that_joins_or_comes_back_takes_up_the_others_time(apps, tmp_path):
    web, chat = apps
    web.run("deadline 10 minutes")
    web.tick(360)
    chat.tick(10)
    late = App(tmp_path / "war", "late")
    late.tick()
    assert chat.waiting[0].seconds_left == late.waiting[0].seconds_left == 240


def test_a_paused_clock_keeps_its_time_through_a_restart(apps, tmp_path):
    web, chat = apps
    web.run("deadline 10m")
    web.tick(250)
    web.run("deadline pause")
    for app in (web, chat):
        app.tick(9000)
        assert app.rounds() == [] and not app.waiting[0].is_late
    restarted = App(tmp_path / "war", "web")
    restarted.run("deadline extend 1m")
    battle = restarted.visit("Alice", summary)
    assert (battle.ends_at, battle.paused_with) == (None, 410)
    restarted.run("deadline resume")
    restarted.tick(409)
    assert restarted.rounds() == []
    restarted.tick(1)
    assert restarted.rounds() == [1]


def test_undoing_a_pause_or_its_end_loses_no_time(apps):
    web, _ = apps
    web.run("deadline 10m")
    web.tick(100)
    web.run("deadline pause")
    web.run("deadline resume")
    web.tick(100)
    web.run("undo")
    web.tick(9000)
    web.run("undo")
    assert web.rounds() == [] and web.waiting[0].seconds_left == 400


def test_during_a_pause_a_round_is_played_when_all_are_ready_and_the_next_has_all_its_time(apps):
    web, chat = apps
    web.run("deadline 10m; deadline pause")
    web.say("Alice", "ready")
    chat.say("Bob", "ready")
    web.tick(10)
    web.tick(9000)
    web.run("deadline resume")
    assert web.rounds() == [1] and web.waiting[0].seconds_left == 600


def test_apps_that_tick_at_once_play_each_round_once(apps):
    web, chat = apps
    web.run("rule rounds = 9")
    with ThreadPoolExecutor(2) as threads:
        for _ in range(3):
            web.say("Alice", "ready")
            chat.say("Bob", "ready")
            list(threads.map(App.tick, apps))
    assert web.rounds() == chat.rounds() == [1, 2, 3]


def test_a_round_that_fails_is_reported_to_every_app(apps):
    web, chat = apps
    web.run("dice 99")
    web.say("Alice", "ready")
    chat.say("Bob", "ready")
    for app in apps:
        app.tick()
        assert app.waiting[0].due == "round" and "99" in app.waiting[0].problem[0]
    web.run("dice clear")
    assert web.rounds() == [1]


# The feed


def test_reading_the_feed_costs_only_what_is_new(apps, monkeypatch):
    web, _ = apps
    web.run("\n".join(f"/say old {number}" for number in range(200)))
    web.say("Alice", "/say new")
    read, fetch, scan = [], CampaignFile.fetch, CampaignFile.scan
    monkeypatch.setattr(CampaignFile, "fetch", lambda *key: read.append(key) or fetch(*key))
    monkeypatch.setattr(CampaignFile, "scan", lambda *kind: read.extend(scan(*kind)) or scan(*kind))
    assert "new" in report(web.host.transact(partial(feed.take, consumer="web")).public())
    assert len(read) < 20
    assert web.host.transact(partial(feed.take, consumer="web")) is None


def test_a_reader_may_keep_their_own_cursor(apps):
    web, chat = apps
    cursor = web.host.transact(lambda run: feed.News(run, 0).cursor)
    chat.say("Bob", "retreat South.3")
    chat.say("Bob", "/w gm psst")
    shares = [
        app.visit(name, lambda visit: feed.News(visit.run, cursor).seen_by(visit.speaker))
        for app, name in ((web, "Alice"), (chat, "Bob"))
    ]
    assert shares[0] == [] and "psst" in repr(shares[1])


# Seats


def test_a_seat_is_for_one_platform_and_a_new_one_ends_the_old_for_good(apps):
    web, chat = apps
    assert "only a player" in text_of(chat.say("Alice", "ready"))
    web.run('player Alice aka "alice_77"')
    web.seat("Alice", "Cleo's")
    web.run("undo")
    assert "only a player" in text_of(web.say("Alice", "ready")) and "Ready: Alice" in text_of(web.say("Cleo", "ready"))
    with pytest.raises(Refusal, match="already Alice's"):
        web.seat("Bob", "Cleo's")


def test_a_player_who_leaves_loses_every_seat_until_that_is_undone(apps):
    web, _ = apps

    def accounts():
        return web.host.transact(lambda run: [seats.seated(run, each).get("Alice") for each in ("web", "discord")])

    web.run("player Alice discord 11; player Alice leaves; player Alice plays North")
    assert accounts() == [None, None]
    web.run("undo; undo")
    assert accounts() == ["Alice's", "11"]
    web.run("undo")
    assert accounts() == ["Alice's", None]


def test_save_keeps_a_discord_account():
    saved, again = Session(1), Session()
    saved.run("player Alice discord 011")
    again.run(saved.as_script())
    assert again.transact(partial(seats.seated, platform="discord")) == {"Alice": "11"}


def test_an_action_that_comes_twice_is_known_by_its_id(apps):
    web, _ = apps
    asked = [web.visit(name, lambda visit: visit.is_repeat("a1")) for name in ("Alice", "Alice", "Eve")]
    assert asked == [False, True, False]


# State and choices


@pytest.mark.parametrize("book", BOOKS)
def test_a_readers_state_does_not_depend_on_the_enemys_secrets(book, tmp_path):
    web, chat = serve(tmp_path / "war", BOOKS[book])
    before = [web.visit(name, state) for name in ("Alice", "Eve")]
    chat.say("Bob", "retreat South.1")
    secret = "tactic South.2 ambush" if book == "warsystems" else "retreat South.2"
    assert "Not" not in text_of(chat.say("Bob", secret))
    assert [web.visit(name, state) for name in ("Alice", "Eve")] == before and "Zebra" not in repr(before)
    assert "retreat South.1" in text_of(chat.visit("Bob", ordering.list_orders))


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize("formation", ["North", "Vanguard", "North.1"])
def test_every_choice_is_taken_when_it_is_given(book, formation, tmp_path):
    web, _ = serve(tmp_path / "war", BOOKS[book])
    choices = web.visit("Alice", partial(choices_for, formation=formation))
    assert f"retreat {formation}" in [each.statement for each in choices] and "Zebra" not in repr(choices)
    for choice in choices:
        web.session.transact(
            lambda run, choice=choice: run.play_as(run.speaker("Alice"), web.session.parse(choice.statement)),
            keep=False,
        )


def test_choices_follow_the_rules_and_the_readers_rights(apps):
    web, chat = apps

    def choices(app, name, formation):
        return [each.statement for each in app.visit(name, partial(choices_for, formation=formation))]

    flanks = [each for each in choices(web, "Alice", "Vanguard") if each.startswith("flank")]
    assert flanks == ["flank South.1 with Vanguard", "flank South.3 with Vanguard"]
    assert choices(web, "Mara", "Vanguard") == choices(web, "Alice", "Vanguard")
    grave = [each.statement for each in web.visit("Alice", partial(choices_for, formation="Vanguard")) if each.is_grave]
    assert grave == ["retreat Vanguard", "surrender Vanguard"]
    assert choices(chat, "Bob", "Vanguard") == choices(web, "Eve", "Vanguard") == []
    with pytest.raises(Refusal, match="Zebra"):
        choices(web, "Alice", "Zebra")


def test_a_very_long_line_offers_the_targets_near_its_ends_and_any_that_is_asked_for(tmp_path):
    web, _ = serve(tmp_path / "war", f"army North 70000; army South 60000; {PLAYERS}; deploy North vs South")
    menu = web.visit("Alice", partial(menu_for, formation="North.70"))
    targets = {each.target for each in menu.choices}
    assert menu.is_partial and {"South.1", "South.60", "North.25"} <= targets and "South.30" not in targets
    aimed = web.visit("Alice", partial(menu_for, formation="North.70", target="south.30"))
    assert [each.statement for each in aimed.choices] == ["deploy North.70 vs South.30"]


@pytest.mark.parametrize("book", ["dragons", "warsystems", "custom"])
@pytest.mark.parametrize("army", ["North", "Iron Host", "Sons of the Harpy", "O'Neill-Smith", "1st and Last"])
def test_every_standing_order_that_is_offered_is_taken(book, army, tmp_path):
    script = f'rules {book}; army "{army}" 2000; army South 2000; player Alice plays "{army}"; player Bob plays South'
    web, _ = serve(tmp_path / "war", f'{script}; deploy "{army}" vs South')
    menu = web.visit("Alice", partial(menu_for, formation=f"{army}.1"))
    given = [f"when {measure} <= 1: {each.statement}" for measure in menu.measures for each in menu.standing]
    web.say("Alice", "\n".join(given))
    assert given and [each.statement for each in web.visit("Alice", state)[1].sides[0].standing] == given


def test_a_joke_can_be_dropped_without_losing_an_order(apps):
    web, _ = apps
    web.say("Alice", "flank South.1 with Vanguard")
    web.say("Alice", "retreat South")
    web.accept("Alice", offers_of(web.say("Alice", "haha we surrender"))["Drop the draft"])
    _, left = web.visit("Alice", state)
    assert (left.drafts, left.not_taken) == ({}, [])
    assert [each.statement for each in left.sides[0].held] == ["flank South.1 with Vanguard"]


def test_what_a_macro_answers_a_player_is_public_only_if_it_threw_dice(apps):
    web, _ = apps
    web.run("import march; /road Winterfell to Twins, 2\nmacro luck { return 1d1 + 776 }; share luck")
    assert "Twins" in text_of(web.say("Alice", "/route Winterfell to Twins"))
    web.say("Alice", "/luck")
    web.tick()
    assert [each.value for each in of_type(web.public, "Returned")] == ["777"]


def test_the_ledger_has_only_the_armies_whose_muster_the_reader_knows(apps):
    web, _ = apps
    web.run("track gold = 5; army Hidden 2000")
    assert [row["Army"] for row in web.visit("Mara", ledger_for)] == ["North", "South", "Hidden"]
    own = {"Army": "North", "Player": "Alice", "Men": "4,000", "In battle": "North vs South", "gold": "5"}
    assert web.visit("Alice", ledger_for) == [own] and web.visit("Eve", ledger_for) == []


def test_no_cache_keeps_a_message_that_has_been_answered(apps):
    web, _ = apps

    def sources_alive():
        for text in ("/r 2d6", "retreat North", "cancel", "/say hold fast"):
            web.say("Alice", text)
        gc.collect()
        return sum(isinstance(each, Source) for each in gc.get_objects())

    assert sources_alive() >= sources_alive()


@pytest.mark.parametrize(
    ("order", "who"), [("dragon attack Rear with Vhagar", "Vhagar"), ("flank Rear with North.4", "North.4")]
)
def test_troops_whose_target_has_gone_are_shown_as_idle(tmp_path, order, who):
    script = f"""rule morale = 30; army North 4000; dragon Vhagar joins North: rider Aemond; army South 1000
        unit Rear joins South: 1000 men; deploy North vs South; {order}; round; retreat Rear; {PLAYERS}"""
    web, _ = serve(tmp_path / "war", script)
    (side,) = web.visit("Alice", state)[1].sides
    assert who in side.idle and side.in_force == []
    assert web.visit("Alice", partial(standing_for, number=1)).orders == {}


def test_one_standing_order_is_taken_back_alone_and_only_by_its_giver(apps):
    web, chat = apps
    chat.say("Bob", "when @South.1.men < 9: retreat South.1")
    web.say("Alice", "reserve Vanguard")
    for men in (5, 7):
        web.say("Alice", f"when @Vanguard.men < {men}: retreat Vanguard")
    (side,) = web.visit("Alice", state)[1].sides
    assert "no such standing order" in text_of(chat.say("Bob", side.standing[0].take_back))
    assert "no such standing order" in text_of(chat.say("Bob", "cancel when 2"))
    web.say("Alice", "cancel when 1")
    north, south = web.visit("Mara", state)[1].sides
    assert [each.statement for each in north.standing] == ["when @Vanguard.men < 7: retreat Vanguard"] and north.held
    web.visit("Mara", partial(ordering.order, text=south.standing[0].take_back, battle=1))
    assert [len(each.standing) for each in web.visit("Mara", state)[1].sides] == [1, 0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("/say if morale <a third and men >500 then run", "if morale <a third and men >500 then run"),
        ("/w Bob hello <b>x</b>", "hello <b>x</b>"),
        ('<span class="a b" id=c>/say if <a third and >5</span>', "if <a third and >5"),
    ],
)
def test_speech_keeps_its_angle_brackets(apps, text, said):
    apps[0].say("Alice", text)
    assert of_type(apps[0].session.log(), "Spoke")[-1].parts == [said]


@pytest.mark.parametrize("verb", ["flank", "reserve"])
def test_an_armys_menu_orders_all_its_idle_spares_together(tmp_path, verb):
    web, _ = serve(
        tmp_path / "war", f"rules warsystems; army North 3000; army South 1000; {PLAYERS}; deploy North vs South"
    )
    web.say("Alice", "reserve North.30")
    offered = [each for each in web.visit("Alice", partial(choices_for, formation="North")) if each.verb == verb]
    assert [each.target for each in offered] == {"flank": ["South.1", "South.10"], "reserve": [""]}[verb]
    web.say("Alice", offered[0].statement)
    (side,) = web.visit("Alice", state)[1].sides
    assert len(side.held) == 20 and side.idle == [] and "reserve North.30" in [each.statement for each in side.held]


def test_an_undone_round_shows_no_deadline_and_nothing_to_take_back_until_it_is_reopened(apps):
    web, _ = apps
    web.say("Alice", "reserve Vanguard\nwhen @Vanguard.men < 5: retreat Vanguard")
    web.run("deadline 2 hours; round now")
    for statement, is_open in (("undo round", False), ("reopen", True)):
        web.run(statement)
        battle, own = web.visit("Alice", state)
        assert (battle.ends_at is not None) == is_open
        assert [bool(each.take_back) for each in own.sides[0].held + own.sides[0].standing] == [is_open] * 2


@pytest.mark.parametrize(
    "second",
    [
        "when @Vanguard.men * 2 < @North.men * 1: retreat Vanguard",
        'when @{Vanguard.men} > 9: /say “Hold”, "all" @{Vanguard.men} of you; it\'s [[1d4]] #1',
        "when @Vanguard.men < 9 { withdraw Vanguard; retreat Vanguard }",
    ],
)
def test_a_take_back_means_its_own_standing_order_after_others_have_gone(apps, second):
    web, _ = apps
    for order in ("when @North.1.men < 5: retreat North.1", second, "when @North.2.men < 5: retreat North.2"):
        web.say("Alice", order)
    *tapped, last = web.visit("Alice", state)[1].sides[0].standing
    assert len(tapped) == 2
    for order in tapped:
        assert f"Cancelled: {order.statement}" in " ".join(text_of(web.say("Alice", order.take_back)).split())
    assert "no such standing order" in text_of(web.say("Alice", tapped[0].take_back))
    assert web.visit("Alice", state)[1].sides[0].standing == [last]


@pytest.mark.parametrize("who", ["Alice", "Mara"])
def test_speech_and_rolls_belong_to_no_round(apps, who):
    web, _ = apps

    def is_refused(text):
        return "earlier round" in text_of(web.accept(who, Offer("", text, 1, {1: "an earlier turn"})))

    assert not any(map(is_refused, ["/say good luck", "/r 2d6", "/w Bob yield\n/em waits"]))
    assert len(of_type(web.session.log(), "Spoke")) == 3
    assert all(map(is_refused, ["ready", "/say go\nretreat North", "we all retreat", "/retreat North"]))


TEXTS = [
    *("Yes.", "3rd", "No.5", "and", "...", "(aside) we attack", '"Hold" he said', "[urgent] help", "@Bob come here"),
    *(
        "now or never",
        "(aside)",
        "5 # of them",
        "1; ready",
        "1) + (2",
        "0101",
        "a [[1d4]] @{b}",
        "Storm's End",
        "North",
    ),
]
FORMULAS = {"1,000": "1000", "2d1 + 1": "3", "@North.1.men / 2": "500", '"D6"': "D6", "max(1, 2)": "2", "-3": "-3"}


@pytest.mark.parametrize(("written", "value"), [*zip(TEXTS, TEXTS, strict=True), *FORMULAS.items()])
def test_a_field_of_a_macros_form_is_a_formula_or_else_text(apps, written, value):
    web, _ = apps
    web.run('macro note(text, more = "") { announce "@{text}@{more}" }; allow note')
    web.say("Alice", macros.call_with("/note", {"text": written, "more": " "}))
    assert [each.text for each in of_type(web.session.log(), "Announced")] == [value]


def test_a_reader_has_buttons_only_for_the_macros_that_they_can_call(apps):
    web, _ = apps
    web.run(
        "import march; import cautious; import ransom; macro flee_all { if true { retreat North } }; share flee_all"
    )
    gm, player, guest = ({each.name for each in web.visit(who, macros.macros_for)} for who in ("Mara", "Alice", "Eve"))
    assert gm - player == {"road", "station", "pay", "ransom"} and guest == {"route"}
    web.run("allow ransom")
    assert "ransom" in [each.name for each in web.visit("Alice", macros.macros_for)]


def test_a_suggestion_has_quotes_only_if_it_needs_them(apps):
    web, _ = apps
    web.run('import march; /road "The Twins" to "D6", 1')
    march = next(each for each in web.visit("Alice", macros.macros_for) if each.name == "march")
    assert [each.suggestions for each in march.fields] == [["North"], ['"D6"', "The Twins"]]


def test_a_wrong_value_for_a_macro_shows_no_library_source_and_no_place_in_the_message(apps):
    web, _ = apps
    web.run("import march; macro double(n) { print @n * 2 }")
    (part,) = web.say("Mara", call := macros.call_with("/road", {"start": "A", "end": "B", "weeks": "1 week"}))
    assert text_of([part]).strip() == 'Not done: /road: "1 week" is text, and a number is needed here'
    assert part.places == [("", call, "")]
    assert text_of(web.say("Mara", '/double "x"')).strip().endswith("In the macro double")


BETWEEN_BATTLES = f"""import march; army North 2000; army South 2000; army West 1000; {PLAYERS}; track gold = 100
    /road Winterfell to Twins, 1; /road Winterfell to Pyke, 1; /station North at Winterfell
    macro send(force, amount to any payee) {{ set @force.gold -= @amount; set @payee.gold += @amount }}; allow send"""


@pytest.mark.parametrize("text", ["we march to Twinz", "We march to the Twins! Winter is coming", "we send 10 to West"])
def test_a_drafted_call_of_a_macro_gets_a_receipt_and_a_button(tmp_path, text):
    web, _ = serve(tmp_path / "war", BETWEEN_BATTLES)
    reply = web.say("Alice", text)
    assert f'Draft: "{text}"' in text_of(reply) and "Confirm" in offers_of(reply)


def test_two_drafted_payments_are_both_made_but_a_march_replaces_a_march(tmp_path):
    web, _ = serve(tmp_path / "war", BETWEEN_BATTLES)
    web.say("Alice", "we march to Twinz")
    web.say("Alice", "we send 10 to South\nwe send 20 to West")
    web.say("Alice", "we march to Pyke")
    web.say("Alice", "confirm")
    printed = text_of(web.run("print [@North.gold, @South.gold, @West.gold, keys(@North.march_due)]"))
    assert '[70, 110, 120, ["Pyke"]]' in printed


@pytest.mark.parametrize(
    ("text", "statement"), [("odds?", "odds"), ("what are my odds?", "odds"), ("advice", "advise")]
)
def test_odds_that_are_asked_for_in_words_go_to_another_process(apps, text, statement):
    assert apps[0].say("Alice", text).text == statement


def test_a_request_for_odds_does_not_cost_a_message_its_orders(apps):
    reply = text_of(apps[0].say("Alice", "Vanguard flanks their left\nodds?"))
    assert "Held: flank South.1 with Vanguard" in reply and "must be asked by itself" in reply


def test_a_game_master_who_plays_elsewhere_can_say_ready_for_troops_that_nobody_plays(tmp_path):
    script = (
        f"army North 2000; army South 2000; army Wild 2000; {PLAYERS}; player Mara plays South; deploy North vs Wild"
    )
    web, _ = serve(tmp_path / "war", script)
    web.seat("Mara")
    web.say("Alice", "ready")
    web.say("Mara", "ready")
    web.tick()
    assert web.rounds() == [1]


HIRING = f"{BETWEEN_BATTLES}; macro hire(force, men) {{ set @force.men += @men }}; allow hire"


@pytest.mark.parametrize(
    ("messages", "men"),
    [
        (["we hire 100 men", "no wait, we hire 200 men instead"], 2200),
        (["we hire 100 men\nactually we hire 300 men"], 2300),
        (["we hire 100 men", "no, we hire 200 men"], 2200),
        (["we hire 100 men", "scratch that\nwe hire 200 men"], 2200),
        (["we hire 100 men", "sorry for the wait\nwe hire 200 men"], 2300),
        (["we hire 100 men", "we hire 1,000 men"], 3100),
    ],
)
def test_a_second_call_adds_to_the_first_unless_it_corrects_it(tmp_path, messages, men):
    web, _ = serve(tmp_path / "war", HIRING)
    for text in (*messages, "confirm"):
        web.say("Alice", text)
    assert web.session.evaluate("@North.men") == men


def test_we_leaves_out_an_army_that_has_been_merged_away(tmp_path):
    web, _ = serve(tmp_path / "war", f"{BETWEEN_BATTLES}; player Alice plays West; merge West into North")
    assert "North leaves Winterfell" in text_of(web.say("Alice", "we march to Twins"))


def test_the_game_master_can_read_why_an_allowed_macro_failed(tmp_path):
    web, _ = serve(tmp_path / "war", HIRING)
    assert "ask the game master why" in text_of(web.say("Alice", '/hire North, "many"'))
    gm, alice = (
        web.visit(who, lambda visit: feed.News(visit.run, 0).seen_by(visit.speaker)) for who in ("Mara", "Alice")
    )
    assert 'Why "/hire North, "many"" of Alice failed' in report(gm, gm=True) and "Why" not in report(alice, gm=True)
    (told,) = web.visit("Mara", lambda visit: feed.News(visit.run, 0).for_game_masters())
    assert told.text.startswith("Why")


def test_news_that_was_undone_is_no_longer_the_latest(tmp_path):
    web, _ = serve(tmp_path / "war", f"{BETWEEN_BATTLES}; as Alice: /march North to Twins")

    def latest_after(statement):
        web.session.run(statement)
        return web.visit("Alice", lambda visit: feed.latest_news(visit.run, visit.speaker))[0].text

    assert "arrives" in latest_after("advance 1 week")
    assert "leaves" in latest_after("undo")
    assert "arrives" in latest_after("redo")


@pytest.mark.parametrize("statement", ["cancel North", "as Alice: cancel drafts", "cancel drafts"])
def test_a_player_is_told_what_the_game_master_cancels(apps, statement):
    web, _ = apps
    web.say("Alice", "reserve Vanguard\nNorth 1 retreats")
    web.run(statement)
    assert of_type(web.secrets["Alice"], "OrdersCancelled")[0].statements
    assert not of_type(web.secrets["Bob"], "OrdersCancelled")


def test_a_ready_on_the_line_of_an_order_is_not_dropped_in_silence(apps):
    assert "Your ready is not counted" in text_of(apps[0].say("Alice", "Vanguard flanks their right. Ready"))


def test_the_entry_that_ends_a_paused_round_has_all_its_rolls(apps):
    web, _ = apps
    web.run("orders North: overturn ask; dice 19, 2, 2, 19; round now")
    while web.waiting and web.visit("Alice", summary).question:
        web.say("Alice", "pass")
        web.tick()
    entries = web.visit("Bob", lambda visit: feed.News(visit.run, 0).entries_for(visit.speaker))
    (whole,) = (entry for entry in entries if of_type(entry, "RoundEnded"))
    assert any(of_type(entry, "Asked") for entry in entries) and not of_type(whole, "Asked")
    assert [each.roll_number for each in whole if hasattr(each, "roll_number")][:3] == ["1.1", "1.2", "1.3"]


def test_news_from_before_a_pause_is_listed_once(apps):
    web, _ = apps
    web.run('every round "horn" { announce "A horn sounds" }; orders North: overturn ask; dice 2, 19; round now')
    while web.visit("Alice", summary).question:
        web.say("Alice", "pass")
    news = web.visit("Bob", lambda visit: feed.latest_news(visit.run, visit.speaker))
    assert [each.text for each in news] == ["A horn sounds"]

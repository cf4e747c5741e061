"""The bot's commands, limits and failures, in a server that simcord imitates."""

import discord
import pytest

from bannerman import Session, limits
from bannerman.service.table import ordering
from discord_table import Answer, Table, labels, plain, seat
from helpers import call

ARMIES = "army North: 3000 men, 1 mage; unit Vanguard joins North: 1000 men; army South 3000; army Reach 1000"


@pytest.fixture
async def table(simcord_env, tmp_path):
    table = await seat(simcord_env, tmp_path / "war", ARMIES, Alice="North", Bob="South")
    await table.run("deploy North vs South")
    return table


async def both_ready(table):
    return [await table.slash(name, "ready") for name in ("Alice", "Bob")]


def everything_public(table):
    return "\n".join(map(plain, table.public()))


def refuse_direct_messages(table, name):
    path = f"/channels/{table.member(name).user.dm_channel.id}/messages"
    table.env.inject_error("POST", path, status=403, code=50007, times=None)


async def test_news_from_an_event_goes_to_its_reader_alone(table):
    await table.run('every round "news" { announce "for Bob" to Bob; announce "for Mara" to @Reach.player }')
    await both_ready(table)
    texts = {name: "\n".join(map(plain, table.inbox(name))) for name in ("Alice", "Bob", "Mara")}
    texts["channel"] = everything_public(table)
    heard = {name: [each for each in ("for Bob", "for Mara") if each in text] for name, text in texts.items()}
    assert heard == {"Alice": [], "Bob": ["for Bob"], "Mara": ["for Mara"], "channel": []}


# Orders


async def test_plain_orders_only_offer_ready_but_statements_may_say_it(table):
    receipt = await table.slash("Alice", "order", text="vanguard flanks their left, ready")
    assert "You are not ready yet" in receipt and "Ready: Alice" not in receipt
    assert "Ready: Alice" in await table.slash("Alice", "order", text="reserve Vanguard; ready")


async def test_a_questions_button_sends_only_its_own_line(table):
    await table.member("Alice").send_dm("/r 1d6\nvanguard flanks their left and right")
    receipt = await table.press("Alice", table.inbox("Alice")[-1], "flank South.1 with Vanguard")
    assert "Held: flank South.1 with Vanguard" in receipt and everything_public(table).count("Alice rolls") == 1
    assert "No order is held" in await table.press("Alice", receipt, "Cancel")


async def test_a_questions_button_keeps_the_other_order_of_its_line(table):
    question = await table.slash("Alice", "order", text="North 1 retreats, vanguard in reserve, vanguard flanks left")
    receipt = await table.press("Alice", question, "reserve Vanguard, and the rest")
    assert "Held: reserve Vanguard" in receipt and "Held: retreat North.1" in receipt


async def test_a_grave_order_in_plain_words_waits_for_its_confirm_button(table):
    await table.slash("Bob", "ready")
    draft = await table.slash("Alice", "order", text="North 1 retreats")
    assert "Draft" in draft and labels(draft.messages[-1].message) == ["Confirm", "Drop the draft", "Ready"]
    receipt = await table.press("Alice", draft, "Confirm")
    assert "Held: retreat North.1" in receipt and "Draft" not in receipt and table.rounds(1) == []
    await table.press("Alice", receipt, "Ready")
    assert table.rounds(1) == ["Round 1"] and table.value("@North.1.status") != "fighting"


async def test_an_old_confirm_button_does_not_confirm_a_later_draft(table):
    first = await table.slash("Alice", "order", text="North 1 retreats")
    await table.press("Alice", first, "Drop the draft")
    joke = await table.slash("Alice", "order", text="lol we surrender")
    assert "Your whole army would surrender" in joke
    assert "drafts have changed" in await table.press("Alice", first, "Confirm")
    assert "No order is held" in await table.press("Alice", joke, "Drop the draft")


async def test_a_draft_holds_up_the_round_until_the_deadline_drops_it_and_tells_its_player(table):
    await table.run("deadline 5 minutes")
    await table.slash("Alice", "ready")
    await table.slash("Alice", "order", text="lol we surrender")
    await table.slash("Bob", "ready")
    assert table.rounds(1) == []
    await table.wait(5.5)
    assert table.rounds(1) == ["Round 1"] and any("surrender North" in plain(each) for each in table.inbox("Alice"))
    assert "surrender" not in everything_public(table) + "".join(map(plain, table.inbox("Bob")))


async def test_a_pasted_draft_between_battles_is_confirmed_or_cancelled_by_its_player(table):
    await table.run("truce")
    for button, player in (("Drop the draft", "Alice"), ("Confirm", "Bob")):
        table.session.paste("Alice: delegate Vanguard to Bob")
        answer = await table.press("Alice", await table.slash("Alice", "orders"), button)
        assert "Draft" not in answer and table.value("@Vanguard.player") == player


async def test_a_macro_of_the_library_without_its_slash_gets_the_whole_call(table):
    answer = await table.slash("Mara", "gm", text="ransom Jaime 200")
    assert "import ransom, and then /ransom CAPTIVE, PAYER to CAPTOR, PRICE" in answer


async def test_a_player_looks_up_a_disputed_roll(table):
    await both_ready(table)
    assert "Roll 1.1 of North vs South" in await table.slash("Bob", "log", number="1.1")


async def test_only_ones_own_message_is_read_as_orders(table):
    message = await table.member("Alice").send(table.channel, "keep the vanguard in reserve")
    assert "of your own" in Answer(await table.member("Bob").context_menu(table.channel, "Read as orders", message))
    own = Answer(await table.member("Alice").context_menu(table.channel, "Read as orders", message))
    assert "Held: reserve Vanguard" in own


async def test_a_name_or_a_header_makes_nobody_a_player(table):
    await table.member("Bob").send_dm("Alice — Today at 3:52 PM\nretreat North")
    table.members["impostor"] = table.guild.add_member(table.env.create_user("Alice"))
    assert "only a player" in await table.slash("impostor", "order", text="retreat North")
    assert "No order is held" in await table.slash("Alice", "orders")


async def test_talk_an_edit_and_a_file_are_each_told_that_they_gave_no_order(table):
    alice = table.member("Alice").user
    await alice.edit(await alice.send_dm("nice weather"), "retreat North")
    file = table.env.backend.cdn.store_attachment(1, alice.dm_channel.id, "message.txt", b"retreat North", None)
    await alice.send_dm("retreat North", attachments=[file])
    talk, edit, file = map(plain, table.inbox("Alice")[-3:])
    assert 'Talk: "nice weather"' in talk and "An edit changes no order" in edit and "with a file" in file


async def test_direct_messages_sent_while_the_bot_was_down_are_read_once(table):
    await table.member("Alice").send_dm("/r 1d6")
    await table.stop_bot()
    await table.member("Alice").send_dm("reserve Vanguard; ready")
    for text in ("ready", "ready"):
        await table.member("Bob").send_dm(text)
    for _ in range(2):
        await table.start_bot()
    assert table.rounds(1) == ["Round 1"] and everything_public(table).count("Alice rolls") == 1
    assert table.value("@battle.waiting") == 2


def fail_to_read(table, name, **error):
    table.env.inject_error("GET", f"/channels/{table.member(name).user.dm_channel.id}/messages", times=None, **error)


@pytest.mark.parametrize("restarts", [False, True])
async def test_the_round_waits_for_missed_messages_that_cannot_be_read_yet(table, restarts):
    await table.run("deadline 1 minute")
    await table.stop_bot()
    await table.member("Alice").send_dm("reserve Vanguard")
    fail_to_read(table, "Alice", status=503)
    await table.start_bot()
    await table.member("Alice").send_dm("ready")
    await table.slash("Bob", "ready")
    await table.wait(2)
    assert table.value("@battle.round") == 1
    if restarts:
        await table.stop_bot()
    table.env.backend.faults.clear()
    await (table.start_bot() if restarts else table.wait(0.2))
    receipts = [plain(each) for each in table.inbox("Alice") if "Orders of" in each.content]
    assert table.rounds(1) == ["Round 1"] and len(receipts) == 2
    assert all("Held: reserve Vanguard" in each for each in receipts)


async def test_an_account_that_cannot_be_read_or_answered_holds_up_nothing(table):
    await table.stop_bot()
    for text in ("reserve Vanguard", "ready"):
        await table.member("Alice").send_dm(text)
    refuse_direct_messages(table, "Alice")
    fail_to_read(table, "Bob", status=403, code=50001)
    await table.start_bot()
    await table.slash("Bob", "ready")
    assert table.rounds(1) == ["Round 1"]


async def test_a_connection_that_stays_lost_is_mentioned_once(table, capsys):
    await table.env.bot.on_disconnect()
    await table.wait(2)
    await table.env.bot.on_resumed()
    printed = capsys.readouterr().err
    assert printed.count("keeps trying") == printed.count("The connection is back") == 1


async def test_a_message_that_was_refused_is_not_obeyed_after_a_restart(table):
    await table.member("Cleo").send_dm("surrender Reach")
    for _ in range(limits.BOT_COMMANDS_A_MINUTE):
        await table.slash("Bob", "help")
    await table.member("Bob").send_dm("surrender South")
    assert "commands a minute" in table.inbox("Bob")[-1].content
    await table.run("deploy Reach to North")
    await table.slash("Mara", "player", user=table.member("Cleo"), formation="Reach")
    await table.stop_bot()
    await table.start_bot()
    assert "surrender" not in await table.run("orders")


async def test_a_missed_message_does_not_count_for_a_later_round(table):
    await table.stop_bot()
    await table.member("Bob").send_dm("/order surrender South")
    with Session(campaign=table.path) as session:
        session.run("round now")
    await table.start_bot()
    assert "has moved on" in plain(table.inbox("Bob")[-2]) and "surrender" not in await table.run("orders")
    await table.member("Bob").send_dm("/order surrender South")
    assert "Held: surrender South" in plain(table.inbox("Bob")[-1])


async def test_a_receipt_shows_an_order_that_stands_from_an_earlier_round(table):
    await table.slash("Alice", "order", text="flank South.1 with Vanguard")
    await both_ready(table)
    assert "In force: Vanguard: flank South.1" in await table.slash("Alice", "orders")


async def test_completion_offers_what_was_typed_first_and_nothing_secret(table):
    await table.run("unit Zebra joins South: 1000 men")

    async def offered(name, command, option, text):
        return [each["value"] for each in await table.member(name).autocomplete(table.channel, command, option, text)]

    assert await offered("Alice", "order", "text", "reserve V") == ["reserve V", "reserve Vanguard"]
    assert (
        await offered("Bob", "status", "name", "Z")
        == await offered("Mara", "player", "formation", "Z")
        == ["Z", "Zebra"]
    )
    assert await offered("Alice", "status", "name", "Z") == ["Z"]
    assert await offered("Alice", "gm", "text", "status Z") == ["status Z"]
    assert await offered("Mara", "gm", "text", 'import "') == ['import "']


async def test_a_thread_says_which_battle_is_meant(table):
    await table.run("army East 1000; player Alice plays Reach; player Bob plays East; deploy Reach vs East")
    assert "several battles are open" in await table.slash("Alice", "ready")
    assert "in the thread of the battle" in await table.slash("Alice", "advise")
    for name in ("Alice", "Bob"):
        await table.slash(name, "ready", table.thread(2))
    assert (table.rounds(1), table.rounds(2)) == ([], ["Round 1"])


# Rolls and secrets


async def test_a_roll_is_public_under_its_rollers_name_and_pings_nobody(table):
    elsewhere = table.guild.create_text_channel("tavern")
    await table.slash("Eve", "roll", elsewhere, formula=f"1d1 # @everyone {table.gm.mention}")
    post = table.public()[-1]
    assert post.channel.name == "tavern" and plain(post).startswith('Guest "Eve" rolls: 1d1')
    assert not (post.mention_everyone or post.mentions) and "@everyone" not in post.content


@pytest.mark.parametrize("formula", ["/gmr 1d20 + 4321", "1d1 + @Reach.men + 4321", "4321 +", "1d20; /say 4321"])
async def test_a_hidden_secret_or_faulty_roll_is_not_posted(table, formula):
    await table.run("player Alice plays Reach")
    before = everything_public(table)
    await table.slash("Alice", "roll", formula=formula)
    assert everything_public(table) == before


@pytest.mark.parametrize(
    "text", ["Roll 1.3 looked off. Zebra flanks", "roll 1d20 was unfair, Zebra", "ooc Zebra", "Zebra loses [[1d6]] men"]
)
async def test_nothing_in_a_private_message_is_posted_unless_a_slash_asks_for_that(table, text):
    await table.member("Alice").send_dm(text)
    assert "Zebra" not in everything_public(table)


async def test_a_receipt_names_all_who_are_not_ready_and_one_who_holds_the_line_is_not_silent(table):
    await table.run("deploy Reach to South")
    assert "Ready: Alice" in await table.slash("Alice", "order", text="hold the line")
    assert "Waiting for: the game master" in await table.slash("Bob", "ready")
    assert "troops of the game master" in await table.run("deadline now")


async def test_no_muster_is_posted_or_shown_before_there_are_players(simcord_env, tmp_path):
    table = await seat(simcord_env, tmp_path / "war", ARMIES)
    assert "Vanguard" not in everything_public(table) + (await table.slash("Eve", "status")).text


async def test_a_whisper_reaches_its_addressee_and_the_game_master(table):
    await table.slash("Alice", "order", text="/w Bob yield by dawn")
    assert all("yield by dawn" in plain(table.inbox(name)[-1]) for name in ("Bob", "Mara"))
    assert "dawn" not in everything_public(table)


async def test_a_refused_direct_message_comes_with_the_next_private_answer(table):
    refuse_direct_messages(table, "Bob")
    before = everything_public(table)
    await table.slash("Alice", "order", text="/w Bob yield by dawn")
    assert everything_public(table) == before
    assert ["yield by dawn" in await table.slash("Bob", "status") for _ in range(2)] == [True, False]


async def test_a_pause_calls_in_the_thread_on_a_player_who_takes_no_direct_messages(table):
    refuse_direct_messages(table, "Alice")
    await table.run("orders North: overturn ask; dice 1")
    await both_ready(table)
    assert [each.name for each in table.posts(1)[-1].mentions] == ["Alice"]
    await table.press("Alice", await table.slash("Alice", "orders"), "Use mages")
    assert table.rounds(1) == ["Round 1"]


async def test_a_pause_that_follows_an_answer_is_asked_once(table):
    await table.run("orders North: overturn ask; dice 1, 1")
    await both_ready(table)
    answer = await table.slash("Alice", "order", text="let it stand")
    assert "Paused" not in answer and sum("Paused" in each.content for each in table.inbox("Alice")) == 2


async def test_a_fault_is_told_in_private_and_saves_nothing(table, monkeypatch, capsys):
    monkeypatch.setattr(ordering, "_with_receipts", lambda *arguments: {}["Zebra"])
    answer = await table.slash("Alice", "ready")
    assert "fault in Bannerman" in answer and "Zebra" not in answer.text + everything_public(table)
    assert "KeyError" in capsys.readouterr().err and table.value("@battle.waiting") == 2


async def test_another_server_and_a_strangers_direct_message_are_turned_away(table):
    guild = table.env.create_guild("Other")
    channel, eve = guild.create_text_channel("general"), guild.add_member(table.env.create_user("Eve"))
    assert "one server" in Answer(await eve.slash(channel, "status"))
    await eve.send_dm("/r 1d20")
    assert "one server" in eve.user.dm_channel.last_message.content and "rolls" not in everything_public(table)


# Limits


async def test_a_flood_stops_only_its_sender_and_only_for_a_minute(table):
    answers = [await table.slash("Alice", "help") for _ in range(limits.BOT_COMMANDS_A_MINUTE + 1)]
    assert ["commands a minute" in each for each in answers[-2:]] == [False, True]
    assert "How to play" in await table.slash("Bob", "help")
    await table.wait(1)
    assert "How to play" in await table.slash("Alice", "help")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("repeat 500000 { let x = 1 }", f"{limits.BOT_WORK:,} steps"),
        ("repeat 20 { /r 10000d20 }", "limit of"),
        ('repeat 200 { print "' + "la " * 1000 + '" }', f"{limits.BOT_OUTPUT_CHARACTERS:,} characters"),
        ("if true { advise North }", "use /odds or /advise"),
    ],
)
async def test_a_heavy_message_is_refused_and_says_so(table, text, words):
    assert words in await table.slash("Alice", "order", text=text)


async def test_long_speech_is_posted_as_a_file(table):
    before = len(table.public())
    await table.slash("Alice", "order", text='repeat 30 { print "' + "la " * 300 + '" }')
    assert [len(each.attachments) for each in table.public()[before:]] == [1]


async def test_speech_in_a_standing_order_does_not_crowd_out_the_round(table):
    await table.slash("Bob", "order", text='when true { repeat 6 { print "' + "la " * 600 + '" } }')
    await both_ready(table)
    assert table.posts(1)[-1].content.startswith("### Round 1") and "la la" not in everything_public(table)
    assert b"la la" in await table.posts(1)[-1].attachments[1].read()


async def test_a_round_is_posted_ahead_of_rolls_that_wait(table):
    for place in (table.channel, table.thread(1)):
        table.env.inject_error("POST", f"/channels/{place.id}/messages", status=403, code=50013)
    await table.slash("Eve", "roll", table.thread(1), formula="1d20")
    await both_ready(table)
    await table.wait(1)
    assert [plain(each)[:9] for each in table.posts(1)[-2:]] == ["### Round", 'Guest "Ev']


async def test_odds_and_advice_come_from_the_askers_view(table):
    await table.slash("Bob", "order", text="surrender South")
    assert "North wins · 100.0%" in await table.slash("Mara", "odds")
    advice = await table.slash("Alice", "advise")
    assert "Advice for North" in advice and "100" not in advice
    assert "mean 3.5" in (await table.slash("Alice", "order", text="odds 1d6")).text.lower()
    assert "second statement" in await table.slash("Alice", "odds", question="1d6; retreat North")


async def test_odds_that_take_too_long_are_stopped(table, monkeypatch):
    monkeypatch.setattr(limits, "BOT_SECONDS_FOR_ODDS", 0)
    assert "longer than the limit" in await table.slash("Alice", "advise")


# Time


async def test_the_game_master_is_waited_for_where_troops_have_no_player(table):
    await table.run("player Bob leaves")
    await table.slash("Alice", "ready")
    assert table.rounds(1) == []
    await table.press("Mara", await table.slash("Mara", "orders"), "Ready")
    assert table.rounds(1) == ["Round 1"] and labels(table.inbox("Mara")[-1]) == ["Ready"]


async def test_whoever_comes_to_be_waited_for_in_the_middle_of_a_round_is_asked(table):
    refuse_direct_messages(table, "Mara")
    await table.run("deploy Reach to North")
    assert [each.name for each in table.posts(1)[-1].mentions] == ["Mara"]
    await table.slash("Mara", "player", user=table.member("Cleo"), formation="Reach")
    assert labels(table.inbox("Cleo")[-1]) == ["Ready"]


async def test_no_deadline_runs_while_the_bot_is_down_and_one_can_be_extended(table):
    await table.run("deadline 10 minutes")
    await table.wait(6)
    await table.stop_bot()
    await table.wait(600)
    await table.start_bot()
    await table.run("deadline extend 5 minutes")
    await table.wait(8)
    assert table.rounds(1) == []
    await table.wait(2)
    assert table.rounds(1) == ["Round 1"]
    await table.wait(10.5)
    assert table.rounds(1) == ["Round 1", "Round 2"]


async def test_one_who_has_ordered_is_reminded_in_private(table):
    await table.run("deadline 8 minutes")
    await table.slash("Alice", "order", text="reserve Vanguard")
    await table.wait(7)
    assert [[each.name for each in post.mentions] for post in table.posts(1) if "left" in post.content] == [["Bob"]]
    assert sum("not ready yet. Time left: 2 minutes" in each.content for each in table.inbox("Alice")) == 1


async def test_a_pause_that_runs_out_gets_the_usual_answer(table):
    await table.run("deadline 5 minutes; orders North: overturn ask; dice 1")
    await both_ready(table)
    question = table.inbox("Alice")[-1]
    await table.wait(5.5)
    assert table.rounds(1) == ["Round 1"] and "North is taken to answer use mages" in everything_public(table)
    assert "earlier round or pause" in await table.press("Alice", question, "Pass")


async def test_with_autoplay_off_the_game_master_is_told_once(table):
    await table.run("autoplay off")
    await both_ready(table)
    await table.wait(1)
    assert table.rounds(1) == [] and sum("Everyone is ready" in each.content for each in table.inbox("Mara")) == 1
    await table.run("autoplay on")
    assert table.rounds(1) == ["Round 1"]


async def test_a_reopened_round_waits_for_its_players_again(table):
    await both_ready(table)
    await table.run("undo round; reopen")
    assert table.rounds(1) == ["Round 1"]
    await both_ready(table)
    assert table.rounds(1) == ["Round 1", "Round 1"]


async def test_a_round_that_fails_is_left_to_the_game_master(table):
    await table.run("dice 99")
    await both_ready(table)
    assert table.rounds(1) == [] and "99" in plain(table.inbox("Mara")[-1]) and "99" not in everything_public(table)
    await table.run("dice clear")
    assert table.rounds(1) == ["Round 1"]


async def test_a_duel_outside_any_battle_asks_its_player(table):
    await table.run("""army East 1000; player Alice plays East; orders East: flee ask
        dragon Smoke joins East: rider Jon; dragon Ash joins Reach: rider Dany
        set Smoke.morale = 2; dice 2, 19; duel Smoke vs Ash""")
    assert labels(table.inbox("Alice")[-1]) == ["Flee", "Pass"]
    assert "Not" not in await table.press("Alice", table.inbox("Alice")[-1], "Flee")


async def test_before_here_a_round_is_played_when_all_are_ready_but_no_deadline_runs(simcord_env, tmp_path):
    table = Table(simcord_env, tmp_path / "war")
    await table.start_bot(seed=1)
    script = f"{ARMIES}; player Alice plays North; player Bob plays South; deadline 1 minute; deploy North vs South"
    assert "Nothing is posted until" in await table.run(script)
    await table.wait(3)
    assert table.value("@battle.round") == 1
    await table.run("as Alice: ready\nas Bob: ready")
    assert table.value("@battle.round") == 2 and table.public() == []


async def test_what_the_command_line_plays_is_posted(table):
    with Session(campaign=table.path) as session:
        session.run("round now")
    await table.wait(1)
    assert table.rounds(1) == ["Round 1"]


# The game master


async def test_an_attached_table_from_foundry_is_imported(table):
    data = b'{"name": "Road Events", "formula": "1d4", "results": [{"range": [1, 4], "text": "Mud"}]}'
    assert "road" in await table.slash("Mara", "gm", file=("fvtt-RollTable-road.json", data))
    assert "Mud" in await table.slash("Mara", "gm", text="print road_events()")


async def test_a_form_a_script_and_a_roster(table):
    form = await table.gm.slash(table.channel, "gm")
    failed = Answer(await table.gm.submit_modal(form, {"script": "army East 1000\nstatus Est"}))
    assert 'line 2, "status Est"' in failed and "East" not in await table.slash("Mara", "status")
    script = await table.slash("Mara", "gm", file=("more.war", "army Dörne 1000".encode("utf-16")))
    roster = await table.slash("Mara", "gm", file=("../My roster.csv", b"army,count\nVale,2000\n"), text="track gold")
    assert "Army Dörne" in script and "Army Vale" in roster
    saved = table.path.with_name("saved.war")
    saved.write_text(table.session.as_script(), "utf-8")
    table.session.write_imported_files(saved.parent)
    assert "Army Vale" in call("run", saved).stdout
    assert "only the game master" in await table.slash("Bob", "gm", file=("x.csv", b"army,count\nIsles,2000\n"))
    assert "Isles" not in await table.slash("Mara", "status")


async def test_a_form_outlasts_a_restart(table):
    form = await table.gm.slash(table.channel, "gm")
    await table.stop_bot()
    await table.start_bot()
    assert "Army East" in Answer(await table.gm.submit_modal(form, {"script": "army East 1000"}))


@pytest.mark.parametrize(
    ("path", "code"), [("/channels/{thread}/messages", 50083), ("*/threads", 160006), ("*/threads", 200001)]
)
async def test_a_round_whose_thread_is_refused_is_posted_in_the_channel(table, path, code):
    table.env.inject_error("POST", path.format(thread=table.thread(1).id), status=400, code=code, times=None)
    if path == "*/threads":
        await table.run("truce; deploy North vs South")
    await both_ready(table)
    assert sum(each.content.startswith("### Round 1") for each in table.posts()) == 1
    assert sum("so it uses the channel" in each.content for each in table.inbox("Mara")) == 1


async def test_undo_asks_before_it_takes_back_what_somebody_else_did_and_tells_them(table):
    await table.run("let x = 1")
    assert "It was: let x = 1" in await table.run("undo")
    await table.slash("Bob", "order", text="retreat South.1")
    stale = await table.slash("Mara", "gm", text="undo")
    await table.slash("Bob", "order", text="retreat South.2")
    assert "as Bob: retreat South.1" in stale and "has changed" in await table.press("Mara", stale, "Undo it")
    await table.press("Mara", await table.slash("Mara", "gm", text="undo"), "Undo it")
    assert "taken back a statement of Bob's: retreat South.2" in plain(table.inbox("Bob")[-1])
    assert "retreat" not in everything_public(table)


async def test_no_file_of_the_game_masters_computer_can_be_read(table):
    assert "cannot import a file" in await table.slash("Mara", "gm", text=f'import "{__file__}"')


async def test_only_the_owner_names_game_masters(table):
    await table.slash("Mara", "gamemaster", user=table.member("Deputy"))
    assert "Done" in await table.slash("Deputy", "gm", text="let x = 1")
    assert "only the owner" in await table.slash("Deputy", "gamemaster", user=table.member("Bob"))
    await table.slash("Mara", "gamemaster", user=table.member("Deputy"), remove=True)
    assert "only the game master" in await table.slash("Deputy", "gm", text="let x = 1")


@pytest.mark.parametrize(
    ("shown", "formation", "player"),
    [
        ("zed_77", "East", "Cleo"),
        ("Cleo", "Reach", "Cleo 2"),
        ('x"; undo #🐉', "Reach", "x undo"),
        ("GM", "Reach", "GM 2"),
    ],
)
async def test_an_account_takes_the_declared_player_of_its_army_and_never_one_of_its_name(
    table, shown, formation, player
):
    await table.run("army East 1000; player Cleo plays East")
    await table.slash("Mara", "player", user=table.member(shown), formation=formation)
    assert table.value(f"@{formation}.player") == player


async def test_a_new_channel_gets_the_open_battles(table):
    await both_ready(table)
    table.channel = table.guild.create_text_channel("war-2")
    await table.slash("Mara", "here")
    assert table.rounds(1) == ["Round 1"]


async def test_a_missing_permission_is_named_and_no_post_is_lost(table):
    no_files = {table.guild.default_role: discord.PermissionOverwrite(attach_files=False)}
    assert "lacks Attach Files" in await table.slash(
        "Mara", "here", table.guild.create_text_channel("bare", overwrites=no_files)
    )
    for place in (table.channel, table.thread(1)):
        table.env.inject_error("POST", f"/channels/{place.id}/messages", status=403, code=50013)
    await both_ready(table)
    assert table.rounds(1) == [] and any("Give it View Channel" in each.content for each in table.inbox("Mara"))
    await table.wait(1)
    assert table.rounds(1) == ["Round 1"]

"""Wars in a real browser."""

import re
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from bannerman import Session
from bannerman.service.table.host import Host
from discord_stand_in import OWNER, StandIn
from helpers import call
from web_browser import DESKTOP, PHONE, button, chat, chromium, needs_chromium, shows, submit, tap, unit
from web_table import Server

pytestmark = [needs_chromium, pytest.mark.slow]

TWO = "army North: 4000 men, 1 mage; army South 3000; player Alice plays North; player Bob plays South"
FOUR = f"{TWO}; army East 2000; army West 2000; player Cara plays East; player Dan plays West; rule morale = 30"


def rounds(server):
    return [(each.in_battle, each.number) for each in server.log("RoundEnded")]


async def test_a_war_of_four_players_and_a_spectator(tmp_path):
    with Server(tmp_path / "war", FOUR) as server:
        async with chromium() as open_link:
            links = server.links()
            gm, dan, spectator = [await open_link(links[name]) for name in ("GM", "Dan", "Spectators")]
            alice, bob, cara = [await open_link(links[name], PHONE) for name in ("Alice", "Bob", "Cara")]
            await shows(alice, "#field", "No battle has begun")
            for first, second in (("North", "South"), ("East", "West")):
                await tap(gm, "Run")
                await submit(gm, "deploy", first=first, second=second, place="the <b>ford</b>")
                await shows(gm, "#field", f"{first} vs {second} at the <b>ford</b>")
            await expect(alice).to_have_title("● Your turn · Bannerman")

            # Orders by taps, which only their own side sees.
            await unit(alice, "North.4").click()
            await expect(alice.locator("#menu p .chance")).to_contain_text("%")
            await unit(alice, "North.2").click()
            await shows(alice, "#toast", "deploy North.4 to North.2")
            await tap(alice, "Take back")
            await shows(alice, "#orders", "None yet")
            await unit(alice, "North.4").click()
            await unit(alice, "South.1").and_(alice.locator(".target")).click()
            await alice.get_by_role("group", name="flank").get_by_role("button").click()
            await shows(alice, "#field", "order held: flank South.1")
            await tap(alice, "North.1")
            await alice.get_by_text("Give a standing order").click()
            await submit(alice, "standing", level="2")
            await shows(alice, "dialog", "Order North.1 to retreat when that happens?")
            await tap(alice, "Yes, do it")
            await shows(alice, "#orders", "when @North.1.morale <= 2: retreat North.1")
            await button(alice.locator("#orders li", has_text="Standing"), "Take back").click()
            await expect(alice.locator("#orders li")).to_have_text(["Held flank South.1 with North.4 Take back"])
            await expect(bob.locator("body")).not_to_contain_text("flank")

            # A grave order asks first, and one in plain words is a draft.
            await unit(bob, "South.3").click()
            await bob.get_by_role("button", name="Surrender").click()
            await tap(bob, "No", "Close")
            await chat(bob, "South 3 retreats")
            await tap(bob, "Confirm")
            await expect(bob.locator("#orders li")).to_have_text(["Held retreat South.3 Take back"])

            # A pause, after a double tap.
            await chat(alice, "orders North: overturn ask")
            await chat(gm, "dice 1")
            await tap(bob, "Ready")
            await shows(bob, "#turn", "You are ready")
            await button(alice, "Ready").dblclick()
            await shows(spectator, "#turn", "Paused for Alice")
            await tap(alice, "Use mages")
            await shows(alice, "#turn", "Round 2: your turn")
            await spectator.get_by_text("Round 1, roll by roll").click()
            await shows(spectator, "#rolls", "1.1")
            await tap(spectator, "Start")
            await shows(spectator, "#field", "As deployed")
            assert rounds(server) == [(1, 1)]

            # The other battle's round is forced, undone, reopened, and played by its deadline.
            await tap(gm, "Force the round", "Yes, do it")
            await shows(dan, "#turn", "Round 2: your turn")
            await tap(gm, "Run", "Undo the round", "Yes, do it")
            await shows(cara, "#turn", "Undone")
            await tap(gm, "Reopen for new orders")
            await shows(cara, "#turn", "Round 1: your turn")
            await submit(gm, "deadline", count="2", unit="minutes")
            await expect(dan.locator("#turn time")).to_have_text(re.compile(r"\d:\d\d"))
            await tap(gm, "Pause the clock")
            await shows(dan, "#turn", "The clock is stopped")
            await tap(gm, "Start the clock")
            await shows(dan, "#turn", "Due")
            with Session(campaign=server.campaign) as session:
                Host(session).tick(119, lambda run, waiting: None)
                Host(session).tick(600, lambda run, waiting: None)
            await shows(dan, "#log", "Time is up")
            await shows(cara, "#turn", "Round 2: your turn")

            # Chat, and a link that is ended.
            await chat(cara, "/w Dan yield, or [[2d6]] men die")
            await shows(dan, "#log", "yield, or")
            await chat(spectator, "/r 1d20 # luck")
            await shows(alice, "#log", "luck")
            await expect(alice.locator("#log")).not_to_contain_text("yield")
            await tap(gm, "Players")
            await button(gm.get_by_role("group", name="Dan"), "New link").click()
            await tap(gm, "Yes, do it")
            await expect(dan.get_by_text("This link does not open the table")).to_be_visible()
            assert "West" not in await dan.content()
            await expect(gm.get_by_label("Link for Dan")).not_to_have_value(links["Dan"])
            await dan.goto(await gm.get_by_label("Link for Dan").input_value())
            await shows(dan, "#log", "yield, or")


async def test_a_game_master_starts_a_war_without_a_statement(tmp_path):
    (tmp_path / "armies.csv").write_text("Army,Count\nSouth,300\n")
    with Server(tmp_path / "war") as server:
        async with chromium() as open_link:
            gm = await open_link(server.printed)
            await tap(gm, "raise your armies one by one")
            await submit(gm, "rules", book="warsystems")
            await submit(gm, "army", name='The "Free" Folk', men="400", more="50 archers")
            async with gm.expect_file_chooser() as chooser:
                await tap(gm, "Upload a file")
            await (await chooser.value).set_files(tmp_path / "armies.csv")
            await submit(gm, "bonus", formation="South", amount="+1", reason="dug in", length="always")
            await submit(gm, "advance")
            await submit(gm, "deploy", first="The 'Free' Folk", second="South", terrain="woods")
            await tap(gm, "Players")
            await submit(gm, "player", name="Bob B", formation="South")
            await button(gm.get_by_role("group", name="Bob B"), "QR code").click()
            await expect(gm.locator("dialog svg")).to_be_visible()
            await tap(gm, "Close", "Scripts")

            await gm.get_by_label("Statements").fill("print @nothing")
            await tap(gm, "Check it")
            await shows(gm, "form[name=script] mark", "nothing")
            await gm.get_by_label("Statements").fill("macro shot(bonus) { /r 1d1 + @bonus + ?{Wind} }\nshare shot")
            await tap(gm, "Run the script")
            await gm.get_by_label("Messages copied").fill("Bob B: retreat South.3\nBob B: good luck all")
            await tap(gm, "Show how it reads")
            await shows(gm, "form[name=pasted] .answer", "draft")
            await tap(gm, "Run these orders", "Confirm")

            await gm.get_by_label("View as").select_option("Bob B")
            await shows(gm, "#orders", "Your orders")
            await tap(gm, "/shot…")
            await gm.get_by_label("Bonus").last.fill("20")
            await tap(gm, "Run")
            await gm.get_by_label("Wind").fill("300")
            await tap(gm, "Answer")
            await shows(gm, ".total", "321")
            await unit(gm, "South.1").click()
            await gm.get_by_role("button", name="wedge").click()
            await shows(gm, "#orders", "wedge")
            await tap(gm, "Ready", "Back to game master")
            await shows(gm, "#orders", "Orders of South")
            await tap(gm, "Ready")
            await shows(gm, "#log", "Round 1: ")
            await tap(gm, "Run")
            async with gm.expect_download() as download:
                await tap(gm, "Download the report")
            assert "South.3" in (await (await download.value).path()).read_text("utf-8")
            await expect(gm.locator(".entry.failed")).to_have_count(0)


async def test_the_sample_war_by_keyboard_alone_and_the_accessibility_of_each_screen(tmp_path):
    async def require_accessible(page):
        for scheme in ("light", "dark"):
            await page.emulate_media(color_scheme=scheme)
            found = (await Axe().run(page)).response["violations"]
            assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] != "minor"] == []
        assert await page.evaluate("[document.body, panels].every(each => each.scrollWidth <= each.clientWidth)")

    async def press(page, target):
        await expect(target).to_be_visible()
        for _ in range(80):
            if await target.evaluate("target => target === document.activeElement"):
                return await page.keyboard.press("Enter")
            await page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {target}")

    with Server(tmp_path / "war") as server:
        async with chromium() as open_link:
            gm = await open_link(server.printed, DESKTOP)
            await require_accessible(gm)
            await press(gm, button(gm, "Start the sample war"))
            await shows(gm, "#turn", "Waiting for Alice and Bob")
            alice = await open_link(server.links()["Alice"], PHONE)
            await press(alice, button(alice, "Caraxes"))
            await expect(alice.locator("#menu")).to_be_visible()
            await require_accessible(alice)
            await press(alice, alice.locator("#menu [data-target=Kingsguard]"))
            await shows(alice, "#orders", "dragon attack Kingsguard with Caraxes")
            await press(alice, alice.get_by_label("Chat"))
            await alice.keyboard.type("/vol")
            await expect(alice.get_by_role("option")).to_have_count(1)
            for key in ("Tab", "Enter"):
                await alice.keyboard.press(key)
            await shows(gm, "#log .throw", "2d6")
            await alice.keyboard.press("ArrowUp")
            await expect(alice.get_by_label("Chat")).to_have_value("/volley")
            await press(alice, button(alice, "Ready"))
            await shows(gm, "#turn", "Waiting for Bob")
            await press(gm, button(gm, "Force the round"))
            await press(gm, button(gm, "Yes, do it"))
            await shows(alice, "#log", "Round 1: North vs Lannister")
            await require_accessible(gm)
            for page, panel, words in (
                (alice, "Log", "See the field"),
                (alice, "Armies", "gold 100"),
                (gm, "Run", "Pass time"),
                (gm, "Players", "Add a player"),
                (gm, "Scripts", "Orders from elsewhere"),
            ):
                await tap(page, panel)
                await expect(page.get_by_text(words).last).to_be_visible()
                await require_accessible(page)


@asynccontextmanager
async def proxy(port_behind):
    """Serve `/war/` as a plain reverse proxy does: it reads each answer whole, and answers 502 if there is none."""

    async def forward(request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        url = f"http://127.0.0.1:{port_behind()}/{request.match_info['rest']}"
        try:
            async with aiohttp.request(request.method, url, headers=headers, data=await request.read()) as answer:
                return web.Response(status=answer.status, headers=answer.headers, body=await answer.read())
        except aiohttp.ClientError:
            return web.Response(status=502, text="Bad gateway")

    application = web.Application()
    application.router.add_route("*", "/war/{rest:.*}", forward)
    runner = web.AppRunner(application, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}/war"
    await runner.cleanup()


async def test_behind_a_proxy_under_a_path_with_the_server_killed(tmp_path):
    async with proxy(lambda: server.port) as address, chromium() as open_link:
        with Server(tmp_path / "war", f"{TWO}; deploy North vs South", "--public-url", address) as server:
            assert server.printed.startswith(f"{address}/#")
            stranger = await open_link(f"{address}/")
            await expect(stranger.get_by_text("This link does not open the table")).to_be_visible()
            alice, bob = [await open_link(server.links()[name], PHONE) for name in ("Alice", "Bob")]
            await tap(bob, "Ready")
            await shows(bob, "#turn", "You are ready")
            await bob.get_by_label("Chat").fill("half a thou")
            server.kill()
            await expect(bob.get_by_text("The connection is lost")).to_be_visible()
            await tap(alice, "Ready")
            server.start()
            await shows(bob, "#turn", "Round 2: your turn")
            await expect(bob.get_by_text("The connection is lost")).to_be_hidden()
            await bob.reload()
            await expect(bob.get_by_label("Chat")).to_have_value("half a thou")
            await expect(bob.locator(".entry.round", has_text="Round 1: ")).to_have_count(1)
            assert rounds(server) == [(1, 1)]


async def test_with_the_bot_on_the_same_campaign(tmp_path):
    bobs_account = 12
    with Server(tmp_path / "war", f"{FOUR}; player Bob discord {bobs_account}; deploy North vs South") as server:
        async with StandIn() as discord, chromium() as open_link:
            await discord.launch(server.campaign)
            await discord.printed("Connected")
            await discord.ask(OWNER, "here")
            alice = await open_link(server.links()["Alice"])
            await tap(alice, "Ready")
            await shows(alice, "#turn", "You are ready")
            await discord.ask(bobs_account, "ready")
            await shows(alice, "#turn", "Round 2: your turn")
            await discord.ask(bobs_account, "ready")
            await shows(alice, "#battles", "Your turn")
            await tap(alice, "Ready")
            await shows(alice, "#turn", "Round 3: your turn")
            await discord.until(lambda: len(discord.posts("### Round")) == 2)
            assert rounds(server) == [(1, 1), (1, 2)]


async def test_between_battles_nobody_needs_a_statement_or_a_spreadsheet(tmp_path):
    script = """import march; army North 1000; army South 1000; player Alice plays North; player Bob plays South
        /road Winterfell to "Storm's End", 1
        /station North at Winterfell"""
    with Server(tmp_path / "war", script) as server:
        async with chromium() as open_link:
            gm, alice = await open_link(server.printed), await open_link(server.links()["Alice"], PHONE)
            await chat(alice, "/march North to Nowhere")
            await expect(alice.locator("#turn .bar")).to_have_count(0)
            await tap(alice, "Close", "Log", "/march…")
            await expect(button(alice, "/station…")).to_have_count(0)
            await expect(alice.get_by_label("Force")).to_have_value("North")
            await submit(alice, "macro", place=await alice.locator("dialog option").nth(1).get_attribute("value"))
            await tap(gm, "Run", "Seal the dice", "Yes, do it")
            await submit(gm, "stir", words="winter")
            await submit(gm, "import", script="import casualties")
            await submit(gm, "track", name="gold")
            await submit(gm, "set", army="South", value="gold", amount="75")
            await submit(gm, "advance")
            await chat(alice, "/r 2d6")
            await tap(gm, "Reveal the secret", "Yes, do it", "Armies")
            await expect(gm.locator(".ledger tr").nth(1)).to_contain_text("Storm's End")
            await expect(gm.locator(".ledger tr").nth(2)).to_contain_text("75")
            async with alice.expect_download() as download:
                await tap(alice, "Download the record")
            verified = call("verify", await (await download.value).path())
            assert verified.exit_code == 0 and "Confirmed: 2 dice" in verified.stdout
            await expect(gm.locator(".entry.failed")).to_have_count(0)


async def test_actions_that_wait_for_the_connection_are_sent_in_order(tmp_path):
    with Server(tmp_path / "war", f"{TWO}; deploy North vs South; as Bob: ready") as server:
        async with chromium() as open_link:
            alice, lost = await open_link(server.links()["Alice"], PHONE), []

            async def lose_the_order_twice(route):
                if "flank" in route.request.post_data and len(lost) < 2:
                    lost.append(route)
                    await route.abort()
                else:
                    await route.continue_()

            await alice.route("**/api/say", lose_the_order_twice)
            await unit(alice, "North.4").click()
            await alice.get_by_role("group", name="flank").get_by_role("button").first.click()
            await tap(alice, "Ready")
            await shows(alice, "#turn", "Round 2: your turn")
            assert [each.unit for each in server.log("OrderGiven")] == ["North.4"]


async def test_a_new_player_is_offered_an_army_that_nobody_plays(tmp_path):
    with Server(tmp_path / "war", "army North 1000; army South 1000") as server:
        async with chromium() as open_link:
            gm = await open_link(server.printed)
            await tap(gm, "Players")
            for name, army in (("Alice", "North"), ("Bob", "South")):
                await submit(gm, "player", name=name)
                await expect(gm.get_by_role("group", name=name)).to_contain_text(f"plays {army}")
            await expect(gm.locator("form[name=player] select")).to_have_value("")
            await submit(gm, "player", name="Cara", formation="North")
            await shows(gm, "#log", "Cara plays North, in place of Alice")
            await expect(gm.get_by_role("group", name="Alice")).to_contain_text("has no troops")
            await button(gm.get_by_role("group", name="Alice"), "Remove").click()
            await tap(gm, "Yes, do it")
            await expect(gm.get_by_role("group", name="Alice")).to_have_count(0)


async def test_a_dragon_is_added_by_its_form_under_a_rulebook_that_has_them(tmp_path):
    with Server(tmp_path / "war", TWO) as server, Server(tmp_path / "other", "rules warsystems; army A 100") as other:
        async with chromium() as open_link:
            gm, without = await open_link(server.printed), await open_link(other.printed)
            await tap(gm, "Run")
            await submit(gm, "army", name="East", men="1000", more="1 dragon")
            await shows(gm, "#log", "a dragon needs a name and a rider")
            await submit(gm, "dragon", name="Old Vhagar", army="South", rider="Aemond", age="90", veteran="veteran")
            (added,) = server.log("DragonJoined")
            assert (added.name, added.army, added.rider, added.age) == ("Old Vhagar", "South", "Aemond", 90)
            await tap(without, "Run")
            await shows(without, "#war", "Raise an army")
            await expect(without.locator("form[name=dragon]")).to_have_count(0)


async def test_a_macros_form_takes_plain_text_and_formulas(tmp_path):
    script = f'{TWO}; macro pay(force, amount, note = "") {{ print [@force.men + @amount, @note] }}; allow pay'
    with Server(tmp_path / "war", script) as server:
        async with chromium() as open_link:
            alice = await open_link(server.links()["Alice"])
            for amount, note, total in (("1,000", "for the bridge, mostly", 5000), ("2d1 + 1", "it's #1; so?", 4003)):
                await tap(alice, "/pay…")
                await alice.get_by_label("Note (optional)").fill(note)
                await submit(alice, "macro", amount=amount)
                await shows(alice, "#log", f'[{total}, "{note}"]')


SPARES = "army North 6000; army South 3000; player Alice plays North; player Bob plays South; deploy North vs South"


async def test_a_double_tap_takes_back_one_order_and_taps_on_two_rows_take_back_two(tmp_path):
    orders = "\n".join(f"as Alice: retreat North.{number}" for number in range(1, 6))
    with Server(tmp_path / "war", f"{SPARES}; {orders}") as server:
        async with chromium() as open_link:
            alice = await open_link(server.links()["Alice"], PHONE, has_touch=True)
            rows = alice.locator("#orders li code")
            await expect(rows).to_have_count(5)
            await alice.clock.install()
            await alice.clock.pause_at(2**32)
            await rows.first.evaluate("row => row.scrollIntoView({block: 'center'})")
            for row, taps, left in ((1, 2, 4), (3, 1, 3)):
                box = await button(alice, "Take back").nth(row).bounding_box()
                for _ in range(taps):
                    await alice.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                    await expect(alice.locator(".sending")).to_have_count(0)
                    await expect(rows).to_have_count(left)
            await expect(rows).to_have_text([f"retreat North.{number}" for number in (1, 3, 4)])


async def test_taps_that_wait_for_the_server_outlast_the_page(tmp_path):
    with Server(tmp_path / "war", f"{SPARES}; as Alice {{ reserve North.4; reserve North.5 }}") as server:
        async with chromium() as open_link:
            alice = await open_link(link := server.links()["Alice"], PHONE)
            server.kill()
            await button(alice, "Take back").first.click()
            await alice.get_by_label("Chat").fill("/say good luck")
            await tap(alice, "Send")
            await tap(alice, "Ready")
            await alice.goto("about:blank")
            server.start()
            await alice.goto(link)
            await shows(alice, "#turn", "You are ready")
            await expect(alice.locator("#orders li code")).to_have_text(["reserve North.5"])
            await expect(alice.get_by_label("Chat")).to_have_value("")
            assert len(server.log("Spoke")) == 1


async def test_a_phone_lists_what_waits_and_takes_ready_again_after_a_take_back(tmp_path):
    with Server(tmp_path / "war", f"{SPARES}; as Alice: reserve North.4") as server:
        async with chromium() as open_link:
            alice = await open_link(server.links()["Alice"], PHONE)
            server.kill()
            await tap(alice, "Ready")
            await expect(button(alice, "Ready")).to_have_css("opacity", "0.5")
            await tap(alice, "Take back", "Ready")
            await expect(alice.locator("#waiting code")).to_have_text(["ready", "cancel North.4", "ready"])
            await expect(alice.get_by_text("Waiting to send")).to_be_visible()
            server.start()
            await expect(alice.locator("#waiting")).to_be_empty()
            await shows(alice, "#orders", "None yet")
            await shows(alice, "#turn", "You are ready")


async def test_a_phone_shows_a_marchs_result_the_week_and_the_news(tmp_path):
    script = f"""import march; {TWO}; /road Winterfell to "The Twins", 3; /road Winterfell to "D6", 1
        /station North at Winterfell"""
    with Server(tmp_path / "war", script) as server:
        async with chromium() as open_link:
            alice, bob = [await open_link(server.links()[name], PHONE) for name in ("Alice", "Bob")]
            await tap(alice, "/march…")
            await submit(alice, "macro", place="The Twins")
            await shows(alice, "#toast", '/march force = "North", place = "The Twins"')
            await shows(alice, "#toast", "due at The Twins in week 3")
            server.client("GM").say("advance 3 weeks")
            await shows(alice, "#news h3", "Week 3")
            await expect(alice.locator("#news p")).to_contain_text(["arrives at The Twins", "leaves Winterfell"])
            await shows(bob, "#news", "no recent news")
            await tap(alice, "Log")
            await expect(alice.locator("#log").get_by_text("arrives at The Twins")).to_be_visible()
            await expect(alice.locator("#log").get_by_text("march_due").last).to_be_hidden()


async def test_the_troops_stand_above_any_number_of_orders(tmp_path):
    with Server(tmp_path / "war", f"{SPARES}; as Alice {{ reserve North.4; reserve North.5 }}") as server:
        async with chromium() as open_link:
            alice = await open_link(server.links()["Alice"], PHONE)
            troops, orders = [await alice.locator(f"#orders .{each}").bounding_box() for each in ("troops", "orders")]
            assert troops["y"] < orders["y"]

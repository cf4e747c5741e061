"""A whole war through the bot, with eight players and two battles at once, under each rulebook."""

import re

import pytest

from bannerman import report
from bannerman.catalog import visible
from discord_table import labels, plain, seat
from helpers import call

PLAYERS = {
    "Alice": "North", "Bob": "Tully", "Cleo": "West", "Dev": "Frey",
    "Eli": "Reach", "Fay": "Dorne", "Gus": "Vale", "Hal": "Isles",
}  # fmt: skip
BOOKS = {
    "dragons": """army North: 3000 men, 1 mage; unit Vanguard joins North: 1000 men
        army Tully 2000; army West 2000; army Frey 2000; army Reach 3000; army Dorne 2000
        army Vale 2000; army Isles 1000; rule rounds = 9""",
    "warsystems": """rules warsystems; army North 300; unit Vanguard joins North: 100 men
        army Tully 200; army West 200; army Frey 200; army Reach 300; army Dorne 200; army Vale 200; army Isles 200""",
    "custom": """rules combat_value; army North 3000; unit Vanguard joins North: 1000 men; army Tully 2000
        army West 2000; army Frey 2000; army Reach 3000; army Dorne 2000; army Vale 2000; army Isles 1000
        rule rounds = 9""",
}
OPENING = """deadline 20 minutes
    deploy North and Tully vs West and Frey at "the Ford"; deploy Reach and Dorne vs Vale and Isles
    unit Zebra Reserve joins West: 1777 men; let plot = "Zebra poison" """
THE_BOTS_OWN = re.compile(
    r"The war is posted here.*|Battle \d: [\w ]+|(<@\d+> )+Round \d of [\w ]+ waits for you: .*"
    r"|Waiting for [\w, *]+, for up to 20 minutes|So far this round: .*|### Battle \d, in mid-round"
    r"|Anyone can check the sealed dice.*"
)


def lines(text):
    return {" ".join(line.replace("\u200b", "").lstrip("- ").split()) for line in text.splitlines()} - {""}


async def check_every_public_message(table):
    """Each line, and each line of each attached report, is one that the public log has."""
    log = visible(table.session.log(), "discord")
    logs = [log, *([each for each in log if each.in_battle == battle] for battle in (1, 2)), *([each] for each in log)]
    posted = {line for each in logs for brief in (False, True) for line in lines(report(each, "discord", brief=brief))}
    attached = {line for each in logs for line in lines(report(each))}
    for message in table.public():
        assert [each for each in lines(message.content) - posted if not THE_BOTS_OWN.fullmatch(each)] == []
        assert "Zebra" not in message.content and "1,777" not in message.content
        for file in message.attachments:
            assert b"Zebra" not in (data := await file.read())
            if file.filename == "report.txt":
                assert lines(data.decode("utf-8-sig")) - attached == set()


async def all_ready(table, names, battle):
    for name in names:
        await table.slash(name, "ready", table.thread(battle))


@pytest.mark.parametrize("book", BOOKS)
async def test_a_whole_war(book, simcord_env, tmp_path):
    first, second = list(PLAYERS)[:4], list(PLAYERS)[4:]
    table = await seat(simcord_env, tmp_path / "war", BOOKS[book], **PLAYERS)
    await table.run("seal\n" + OPENING)
    assert [len(table.posts(battle)[0].attachments) for battle in (1, 2)] == [2, 2]

    # Those who try what they may not.
    assert "only the game master" in await table.slash("Stranger", "gm", text="print @plot")
    assert "only the game master" in await table.slash("Cleo", "gm", text="truce")
    assert "Cleo cannot order North.1: Alice plays it" in await table.slash("Cleo", "order", text="retreat North.1")
    assert "Zebra" not in await table.slash("Alice", "status")
    assert "Zebra Reserve" in await table.slash("Cleo", "status")

    # Plain orders, and a question that a button answers.
    asked = await table.slash("Alice", "order", text="vanguard flanks their left and right")
    assert "Not taken" in asked and "No order is held" in asked
    receipt = await table.press("Alice", asked, labels(asked.messages[-1].message)[0])
    assert re.search(r"Held: flank West(\.1)? with Vanguard", receipt.text)
    await table.member("Dev").send_dm('when "Zebra" == "quagga": retreat Frey')
    assert "Standing: when" in plain(table.inbox("Dev")[-1])
    assert "Vanguard" not in await table.slash("Dev", "orders")
    assert "with Vanguard" in await table.slash("Bob", "orders")

    # A round needs nothing of the game master, and the other battle does not wait for it.
    await all_ready(table, first[1:], 1)
    assert table.rounds(1) == []
    await table.press("Alice", receipt, "Ready")
    assert (table.rounds(1), table.rounds(2)) == (["Round 1"], [])
    assert [each.filename for each in table.posts(1)[-1].attachments] == ["field.png", "report.txt"]
    assert "earlier round" in await table.press("Alice", receipt, "Cancel")

    # An undone round is not played again by itself.
    post = table.posts(1)[-1].content
    await table.run("undo round", table.thread(1))
    assert "dice have been seen" in await table.slash("Alice", "order", text="reserve Vanguard")
    await table.wait(1)
    assert table.rounds(1) == ["Round 1"] and "It was undone" in plain(table.inbox("Mara")[-1])
    await table.run("round", table.thread(1))
    assert table.posts(1)[-1].content == post

    if book == "dragons":
        await table.slash("Alice", "order", text="orders North: overturn ask")
        await table.run("set North.overturns = 1; dice 1, 20")
        await all_ready(table, first, 1)
        assert "Paused" in plain(table.posts(1)[-1]) and labels(table.inbox("Alice")[-1]) == ["Use specialists", "Pass"]
        assert "paused for Alice (North)" in await table.slash("Cleo", "order", text="pass")
        await table.press("Alice", table.inbox("Alice")[-1], "Use specialists")
        assert table.rounds(1)[-1] == "Round 2"
        assert b"1*" in await table.posts(1)[-1].attachments[1].read()

    # A missed deadline.
    await all_ready(table, second[:3], 2)
    await table.wait(17)
    (reminder,) = [each for each in table.posts(2) if "Time left: 5 minutes" in each.content]
    assert [each.name for each in reminder.mentions] == ["Hal"] and table.rounds(2) == []
    await table.wait(3)
    assert table.rounds(2) == ["Round 1"] and "directs the troops of Hal" in plain(table.posts(2)[-1])

    for battle, losers in ((1, first[2:]), (2, second[2:])):
        for name in losers:
            await table.press(name, await table.slash(name, "order", text="we surrender"), "Confirm")
        await all_ready(table, first if battle == 1 else second, battle)
        assert "Outcome" in plain(table.posts(battle)[-1])
    await table.run("reveal")
    (tmp_path / "record.json").write_bytes(await table.posts()[-1].attachments[0].read())
    assert "Confirmed" in call("verify", tmp_path / "record.json").stdout
    await check_every_public_message(table)

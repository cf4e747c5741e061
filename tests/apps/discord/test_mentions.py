"""Mentions and custom emoji, which reach the bot as codes."""

import pytest

from discord_table import plain, seat

ARMIES = "army North 3000; unit Vanguard joins North: 1000 men; army South 3000; army East 1000; army West 1000"


@pytest.fixture
async def table(simcord_env, tmp_path):
    return await seat(simcord_env, tmp_path / "war", ARMIES, Alice="North", **{"Bob Stark": "South"})


@pytest.mark.parametrize("to", ["<@{bob}>", "<@!{bob}>", "[<@{bob}>, <@{gm}>]"])
async def test_a_whisper_reaches_the_account_that_it_mentions(table, to):
    to = to.format(bob=table.member("Bob Stark").id, gm=table.gm.id)
    await table.slash("Alice", "order", text=f"/w {to} yield by dawn")
    assert "whispers to Bob Stark" in plain(table.inbox("Bob Stark")[-1])
    assert not any("dawn" in each.content for each in table.public())


async def test_a_whisper_to_a_name_that_is_typed_with_an_at_sign(table):
    await table.member("Bob Stark").send_dm("/w @alice yield by dawn")
    assert "yield by dawn" in plain(table.inbox("Alice")[-1])


async def test_a_whisper_to_a_stranger_with_a_players_name_is_refused(table):
    stranger = table.guild.add_member(table.env.create_user("Bob Stark"))
    assert "not a player" in await table.slash("Alice", "order", text=f"/w {stranger.mention} yield")
    assert not table.inbox("Bob Stark")


async def test_the_game_master_declares_and_names_players_by_mention(table):
    cleo, alice = table.member("Cleo").mention, table.member("Alice").mention
    await table.run(f"player {cleo} plays East; player {alice} plays West; as {alice}: delegate Vanguard to {cleo}")
    assert [table.value(f"@{each}.player") for each in ("East", "West", "Vanguard")] == ["Cleo", "Alice", "Cleo"]
    assert "Cleo rolls" in await table.slash("Cleo", "order", text="/r 1d6")


async def test_accounts_with_one_name_become_different_players(table):
    first, second = (table.guild.add_member(table.env.create_user("Cleo")).mention for _ in range(2))
    await table.run(f"army Isles 10; player Cleo plays Isles; player {first} plays East; player {second} plays West")
    assert [table.value(f"@{each}.player") for each in ("Isles", "East", "West")] == ["Cleo", "Cleo 2", "Cleo 3"]


@pytest.mark.parametrize(
    "text", ["as {bob}: surrender South", "{bob}: surrender South", "player {alice} plays South", "/as {bob} I yield"]
)
async def test_a_mention_gives_a_player_no_rights(table, text):
    await table.run("deploy North vs South")
    mentions = {"bob": table.member("Bob Stark").mention, "alice": table.member("Alice").mention}
    await table.slash("Alice", "order", text=text.format(**mentions))
    assert "No order is held" in await table.slash("Bob Stark", "orders")
    assert table.value("@South.player") == "Bob Stark"
    assert all(plain(each).startswith("Alice") for each in table.public() if "I yield" in each.content)


async def test_speech_has_names_in_place_of_codes_and_pings_nobody(table):
    bob, eve = table.member("Bob Stark").mention, table.member("Eve").mention
    await table.slash("Alice", "order", text=f"/say as {bob} told {eve} <:pog:123><a:wave:45>")
    post = table.public()[-1]
    assert plain(post).endswith("as @Bob_Stark told @someone :pog: :wave:") and not post.mentions


async def test_the_name_of_an_emoji_is_no_word_of_an_order(table):
    await table.run("deploy North vs South")
    receipt = await table.slash("Alice", "order", text="<:sword:1> vanguard in reserve<:retreat:2><:flank:3>")
    assert "Held: reserve Vanguard" in receipt and "Not taken" not in receipt

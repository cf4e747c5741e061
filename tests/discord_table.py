"""A game master, players and the bot in a server that simcord imitates."""

import discord

from bannerman import Session
from bannerman.apps.discord.bot import Bot
from bannerman.service.table.host import Host


def plain(message):
    return message.content.replace("\u200b", "").replace("\\", "").replace("**", "")


class Answer:
    def __init__(self, result):
        assert result.acknowledged
        self.messages = [each for each in (result.response, *result.followups) if each]
        assert all(each.ephemeral for each in self.messages)
        self.text = "\n".join(map(plain, self.messages))

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return self.text

    def with_button(self, label):
        return next(each for each in self.messages if label in labels(each.message))


def labels(message):
    return [button.label for row in message.components for button in row.children]


class Table:
    def __init__(self, env, path):
        self.env, self.path = env, path
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("war")
        self.members = {}
        self.gm = self.member("Mara")
        self.session = None

    def member(self, name):
        if name not in self.members:
            self.members[name] = self.guild.add_member(self.env.create_user(name))
        return self.members[name]

    async def start_bot(self, seed=None):
        """simcord's application belongs to the bot itself, so it is given its owner here."""
        owner = self.gm.id

        class OwnedBot(Bot):
            async def application_info(self):
                application = await super().application_info()
                application.owner = discord.Object(owner)
                return application

        self.session = Session(seed, campaign=self.path)
        await self.env.restart_bot(OwnedBot(Host(self.session)))

    async def stop_bot(self):
        await self.env.restart_bot(no_bot())
        self.session.close()

    async def slash(self, who, name, where=None, /, **options):
        return Answer(await self.member(who).slash(where or self.channel, name, **options))

    async def run(self, text, where=None):
        answer = await self.slash("Mara", "gm", where, text=text)
        assert "Not done" not in answer, answer.text
        return answer

    async def press(self, who, message, label):
        message = message.with_button(label) if isinstance(message, Answer) else message
        is_direct = message.message.guild is None if hasattr(message, "message") else message.guild is None
        actor = self.member(who).user if is_direct else self.member(who)
        return Answer(await actor.click(message, label=label))

    async def wait(self, minutes):
        await self.env.advance_time(60 * minutes)

    def thread(self, battle):
        return next(each for each in self.channel.threads if each.name.startswith(f"Battle {battle}:"))

    def posts(self, battle=0):
        messages = (self.thread(battle) if battle else self.channel).history()
        return [each for each in messages if each.author.bot and not (each.flags.ephemeral or each.is_system())]

    def public(self):
        places = [*self.guild.channels.values(), *self.channel.threads]
        found = {each.id: each for place in places for each in place.history() if not each.flags.ephemeral}
        return [each for _, each in sorted(found.items()) if each.author.bot and not each.is_system()]

    def inbox(self, who):
        return [each for each in self.member(who).user.dm_channel.history() if each.author.bot]

    def rounds(self, battle):
        return [
            plain(each).partition(":")[0][4:] for each in self.posts(battle) if each.content.startswith("### Round")
        ]

    def value(self, expression):
        return self.session.evaluate(expression)


def no_bot():
    return discord.Client(intents=discord.Intents(guilds=True))


async def seat(env, path, script, **armies):
    """The channel is chosen, the script is run, and each army is given to the member of that name."""
    env.settle_timeout = 60
    table = Table(env, path)
    await table.start_bot(seed=1)
    await table.slash("Mara", "here")
    await table.run(script)
    for name, army in armies.items():
        assert "Not done" not in await table.slash("Mara", "player", user=table.member(name), formation=army)
    return table

"""The slash commands. Each hands its text to the service, which decides who may do what."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

import discord
from discord import Interaction, app_commands

from bannerman import limits
from bannerman.apps.discord import actions
from bannerman.apps.discord.actions import Caller
from bannerman.apps.discord.answering import Answering, caller_of
from bannerman.apps.discord.campaign import Action, CampaignQueue, suggest
from bannerman.apps.discord.delivery import PERMISSIONS
from bannerman.completion.suggestions import Suggestion
from bannerman.service.table import ordering
from bannerman.storage.store import CampaignError
from bannerman.text.english import listed

_MOST_CHOICES, _LONGEST_CHOICE = 25, 100
_SECONDS_FOR_COMPLETION = 2


def add_commands(tree: app_commands.CommandTree, answering: Answering, campaign: CampaignQueue) -> None:
    """Declare the players' commands, and then the game master's."""
    answer, completion = answering.command, _Completion(campaign)

    @tree.command(description="Give orders in your own words. Only your side sees them")
    @app_commands.describe(text="Like: Vanguard flanks their left")
    @app_commands.autocomplete(text=completion.after(""))
    async def order(interaction: Interaction, text: str) -> None:
        await answer(interaction, partial(actions.order, text=text))

    @tree.context_menu(name="Read as orders")
    async def read_as_orders(interaction: Interaction, message: discord.Message) -> None:
        await answer(interaction, partial(actions.order, text=message.content, author=message.author.id))

    @tree.command(description="See your orders again, and what waits for you")
    async def orders(interaction: Interaction) -> None:
        await answer(interaction, ordering.list_orders)

    @tree.command(description="Say that your orders for the round are complete")
    async def ready(interaction: Interaction) -> None:
        await answer(interaction, partial(actions.order, text="ready"))

    @tree.command(description="See the armies, or one formation")
    @app_commands.describe(name="A formation or a commander")
    @app_commands.autocomplete(name=completion.after("status "))
    async def status(interaction: Interaction, name: str = "") -> None:
        await answer(interaction, lambda command: command.run_one(f"status {name}"))

    @tree.command(description="See the chances of your battle")
    @app_commands.describe(question="Or a formula, or: if { retreat Stark.2 }")
    async def odds(interaction: Interaction, question: str = "") -> None:
        await answer(interaction, lambda command: command.run_one(f"odds {question}"))

    @tree.command(description="Rank your army's orders for the coming round")
    @app_commands.describe(army="Another army than your own")
    @app_commands.autocomplete(army=completion.after("advise "))
    async def advise(interaction: Interaction, army: str = "") -> None:
        await answer(interaction, lambda command: command.run_one(f"advise {army}"))

    @tree.command(description="See one roll again, or a whole battle")
    @app_commands.describe(number="A roll's number, like 2.7; or a battle's, like 1")
    async def log(interaction: Interaction, number: str = "") -> None:
        await answer(interaction, lambda command: command.run_one(f"log {number}"))

    @tree.command(description="Roll in public")
    @app_commands.describe(formula="Like: 1d20 + 2")
    async def roll(interaction: Interaction, formula: str) -> None:
        await answer(interaction, partial(actions.roll, formula=formula))

    @tree.command(description="How to play")
    @app_commands.describe(topic="A word, like flank")
    async def help(interaction: Interaction, topic: str = "") -> None:
        await answer(interaction, partial(actions.show_help, topic=topic))

    @tree.command(description="Game master: run statements, a script or a roster. With neither, a form opens")
    @app_commands.describe(text="Like: deploy Stark vs Lannister", file="A script or a roster, read after the text")
    @app_commands.autocomplete(text=completion.after("", as_game_master=True))
    async def gm(interaction: Interaction, text: str = "", file: discord.Attachment | None = None) -> None:
        if file:
            await _run_attachment(interaction, file, text, answering, campaign)
        elif text:
            await answer(interaction, partial(actions.run_script, text=text))
        else:
            await interaction.response.send_modal(_script_form())

    @tree.command(description="Game master: make an account the player of an army or a unit")
    @app_commands.describe(user="Who plays", formation="What they play")
    @app_commands.autocomplete(formation=completion.after("player X plays ", as_game_master=True))
    async def player(interaction: Interaction, user: discord.User, formation: str) -> None:
        await answer(interaction, lambda command: actions.add_player(command, user.id, user.display_name, formation))

    @tree.command(description="Game master: post the war in this channel")
    @app_commands.guild_only()
    async def here(interaction: Interaction) -> None:
        missing = [title for name, title in PERMISSIONS.items() if not getattr(interaction.app_permissions, name)]
        if not isinstance(interaction.channel, discord.TextChannel):
            problem = "Not done: the war needs an ordinary text channel, in which threads can be made."
        elif missing:
            problem = f"Not done: the bot lacks {listed(missing)} here. Allow that under Edit Channel, Permissions."
        else:
            await answer(interaction, actions.post_here)
            return
        await interaction.response.send_message(problem, ephemeral=True)

    @tree.command(description="The bot's owner: name another game master, who will see every secret")
    @app_commands.describe(user="Who", remove="Take it away again")
    async def gamemaster(interaction: Interaction, user: discord.User, remove: bool = False) -> None:
        naming = partial(actions.name_game_master, account=user.id, shown_name=user.display_name, remove=remove)
        await answer(interaction, naming)


async def _run_attachment(
    interaction: Interaction, file: discord.Attachment, text: str, answering: Answering, campaign: CampaignQueue
) -> None:
    if not await answering.acknowledge(interaction):
        return
    action: Action
    if file.size > limits.ROSTER_BYTES:
        action = partial(actions.refuse, problem=f"the limit for a file is {limits.ROSTER_BYTES:,} bytes")
    else:
        # Only a game master's file is fetched. Anybody else is refused by `run_file`.
        data = await file.read() if interaction.user.id in await campaign.game_masters() else b""
        action = partial(actions.run_file, name=file.filename, data=data, first=text)
    await answering.command(interaction, action)


def _script_form() -> discord.ui.Modal:
    form = discord.ui.Modal(title="Statements")
    script = discord.ui.TextInput[discord.ui.Modal](style=discord.TextStyle.paragraph, custom_id="script")
    form.add_item(discord.ui.Label(text="One on each line", component=script))
    # discord.py would forget the form at a restart, so the bot reads what comes back itself.
    form.stop()
    return form


def script_in_form(interaction: Interaction) -> str:
    submitted: Any = interaction.data
    return str(submitted["components"][0]["component"]["value"])


class _Completion:
    def __init__(self, campaign: CampaignQueue) -> None:
        self._campaign = campaign
        self._typing: set[int] = set()

    def after(
        self, start: str, *, as_game_master: bool = False
    ) -> Callable[[Interaction, str], Coroutine[None, None, list[app_commands.Choice[str]]]]:
        """Return the completer for an option whose text follows `start` in a statement."""

        async def choices(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
            found = await self._suggestions(caller_of(interaction), start + typed, as_game_master)
            whole = (typed[: len(typed) - each.replaces] + each.text for each in found if each.replaces <= len(typed))
            # Enter takes the first choice, so that must be what they typed.
            texts = dict.fromkeys([typed, *whole] if len(typed) <= _LONGEST_CHOICE else [])
            fitting = [each for each in texts if each.strip() and len(each) <= _LONGEST_CHOICE]
            return [app_commands.Choice(name=each, value=each) for each in fitting[:_MOST_CHOICES]]

        return choices

    async def _suggestions(self, caller: Caller, text: str, as_game_master: bool) -> list[Suggestion]:
        """Return the suggestions, or none if the campaign is busy, as Discord does not wait for them."""
        if caller.account in self._typing:
            return []
        self._typing.add(caller.account)
        try:
            asking = self._campaign.transact(partial(suggest, caller, text, as_game_master), keep=False)
            return await asyncio.wait_for(asking, _SECONDS_FOR_COMPLETION)
        except (TimeoutError, CampaignError):
            return []
        finally:
            self._typing.remove(caller.account)

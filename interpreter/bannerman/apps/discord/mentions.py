"""Discord's codes for mentions and custom emoji, as text that the language reads.

A mention is looked up by its account, never by the name that Discord shows, and never becomes a mention again.
"""

import re

from bannerman.apps.discord.records import PLATFORM
from bannerman.refusal import Refusal
from bannerman.service.run import Run
from bannerman.service.table import seats
from bannerman.service.table.seats import Account

MENTION = re.compile(r"<@[!&]?([0-9]{1,20})>")
_EMOJI = re.compile(r" ?<a?(:\w+:)[0-9]+>(?=(\w)?)")
_STATEMENT_START = r"(?:^|(?<=[;{:|`]))[ \t]{0,20}"
_DECLARATION = re.compile(rf"({_STATEMENT_START})player +{MENTION.pattern}(?= +plays +([^;#}}\n]*))", re.I | re.M)
_WHERE_A_NAME_GOES = re.compile(
    rf"({_STATEMENT_START}(?:/w|/whisper|player|as(?= +<[^<>]+> *:)|delegate [^;\n]{{1,100}} to) +){MENTION.pattern}",
    re.I | re.M,
)
_LIST_OF_ADDRESSEES = re.compile(r"/w(?:hisper)? +\[[^\[\]\n]*\]", re.I)


class Mentions:
    def __init__(self, run: Run, game_masters: list[int], shown_names: dict[int, str]) -> None:
        """Prepare to rewrite one writer's text. `shown_names` has the accounts that they may make players of."""
        self._run, self._shown_names = run, shown_names
        self._players = {int(account): name for name, account in seats.seated(run, PLATFORM).items()}
        self._game_masters = game_masters

    def rewrite(self, text: str) -> str:
        """Replace each mention: by a quoted name where a statement needs one, and elsewhere by a harmless `@Name`."""
        # An emoji is set apart, or its name would be read as a word of the order.
        text = _EMOJI.sub(lambda found: f" {found[1]}{' ' if found[2] else ''}", text)
        text = _DECLARATION.sub(self._declare, text)
        text = _WHERE_A_NAME_GOES.sub(lambda found: f'{found[1]}"{self._require_name(found[2])}"', text)
        text = _LIST_OF_ADDRESSEES.sub(self._list_names, text)
        return MENTION.sub(lambda found: "@" + re.sub(r"\W+", "_", self._name(found[1]) or "someone"), text)

    def _name(self, account: str) -> str:
        return self._players.get(int(account), "GM" if int(account) in self._game_masters else "")

    def _require_name(self, account: str) -> str:
        if not (name := self._name(account)):
            raise Refusal("this mentions somebody who is not a player", "the game master makes them one with /player")
        return name

    def _list_names(self, addressees: re.Match[str]) -> str:
        return MENTION.sub(lambda found: self._require_name(found[1]), addressees[0])

    def _declare(self, found: re.Match[str]) -> str:
        """Seat the account that `player @Bob plays …` mentions, as /player does."""
        start, account, formations = found[1], int(found[2]), found[3]
        if account in self._players or account not in self._shown_names:
            return found[0]
        # The script has not run yet, so the campaign does not know the players that its other lines declare.
        declared = re.findall(r'\bplayer +"?([\w ]+?)"? +(?:plays|aka|discord)\b', found.string, re.I)
        newcomer = Account(PLATFORM, str(account), self._shown_names[account])
        name = seats.name_for(self._run, newcomer, formations.strip(), also_taken=[*declared, *self._players.values()])
        self._players[account] = name
        return f'{start}player "{name}" discord {account}; player "{name}"'

"""The game master's commands."""

import re
from hashlib import sha256
from itertools import chain, count, takewhile
from pathlib import Path

from bannerman import limits
from bannerman.commands.players import NO_PLAYERS_NAMES
from bannerman.engine import players
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Who
from bannerman.evaluator.saved_code import how_to_call
from bannerman.event import Listing, Notice
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, decode_source, is_a_roster
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.hosting.messages import compose, said
from bannerman.service.hosting.posting import Posting
from bannerman.service.hosting.records import Button, Message, Post
from bannerman.service.hosting.request import Reply, Request
from bannerman.text.names import fold

_NOT_POSTED = "Nothing is posted until you choose the war's channel with /here."


def require_game_master(request: Request) -> None:
    request.require(Who.GAME_MASTER, "do this")


def run_script(request: Request, source: Source, *, battle: int | None = None) -> Reply:
    require_game_master(request)
    statements = _parse(request, source)
    return _question_undo(request, source, statements) or _run(request, statements, battle)


def _parse(request: Request, source: Source) -> st.Block:
    try:
        return request.parse(source)
    except ScriptError as error:
        if error.span.start == error.span.line_start and error.span.text.strip():
            error.hint = how_to_call(request.run.interpreter(), error.span.text) or error.hint
        raise


def _question_undo(request: Request, source: Source, statements: st.Block) -> list[Message]:
    """The last change is often not the game master's own, and they cannot see what came in meanwhile."""
    history = request.run.history
    entries = history.next_to_undo(len(list(takewhile(lambda each: each.verb == "undo", statements))))
    if not any(each.speaker or each.rounds or each.script.startswith("#") for each in entries):
        return []
    rows = [[each.script.removeprefix("# ")[:200], f"battle {each.battle}" if each.battle else ""] for each in entries]
    note = "undo takes back the last change by anybody. In a battle's thread, undo round takes back its round."
    messages = compose([Listing("Not done yet: this would take back", rows, note)])
    button = Button("Undo it", source.text, request.thread, {}, True, history.head.last_change)
    messages[-1].buttons = [request.account.offer(button)]
    return messages


def confirm_undo(request: Request, button: Button) -> Reply:
    require_game_master(request)
    if button.confirms_undo_of != request.run.history.head.last_change:
        raise Refusal("the game has changed since you were asked", "give undo again")
    return _run(request, request.parse(Source(button.text, "<your text>")), button.battle)


def _run(request: Request, statements: st.Block, battle: int | None = None) -> Reply:
    request.focus(GAME_MASTER, battle)
    if question := request.as_odds(GAME_MASTER, statements):
        return question
    events = request.play(GAME_MASTER, statements) or [Notice("Done.")]
    return compose(events if request.records.setup.channel else [*events, Notice(_NOT_POSTED)])


def run_file(request: Request, name: str, data: bytes, *, folder: Path, first: str = "") -> Reply:
    """A roster is kept in the folder, so that the campaign's history can import it again."""
    require_game_master(request)
    if is_a_roster(Path(name)):
        path = folder / f"{sha256(data).hexdigest()[:8]}-{re.sub(r'[^0-9A-Za-z.]+', '-', name)[-60:]}"
        try:
            folder.mkdir(exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise Refusal(f'cannot keep the roster in "{folder}": {error.strerror}') from None
        source = Source(f'import "{path.name}"', "<command>", folder=folder)
    else:
        source = decode_source(data, name)
    return _run(request, (*request.parse(Source(first, "<your text>")), *request.parse(source)))


def add_player(request: Request, account: int, shown_name: str, formations: str) -> Reply:
    require_game_master(request)
    name = _name_for(request, account, shown_name, formations)
    return run_script(
        request, Source(f'player "{name}" discord {account}; player "{name}" plays {formations}', "<command>")
    )


def _name_for(request: Request, account: int, shown_name: str, formation: str) -> str:
    """A name that is shown in Discord never picks a player: anybody can take any."""
    view = request.run.interpreter()
    if player := players.with_account(view.whole, account):
        return player.name
    named = view.game.campaign.names.get(fold(formation).strip('"'))
    holder = view.game.formations[named.id].player if named and named.kind != "commander" else ""
    if holder and not view.whole.players[fold(holder)].discord:
        return holder
    stem = " ".join(re.findall(r"\w+", Source(shown_name, "").text))[: limits.NAME_CHARACTERS // 2] or "Player"
    candidates = chain([stem], (f"{stem} {number}" for number in count(2)))
    taken = {*NO_PLAYERS_NAMES, *map(fold, view.whole.settings.gamemaster_aliases)}
    return next(
        each for each in candidates if fold(each) not in taken and not players.known_in_chat_as(view.whole, each)
    )


def post_here(request: Request) -> Reply:
    require_game_master(request)
    setup, caller = request.records.setup, request.caller
    if setup.channel == caller.channel:
        return [said("The war is posted in this channel already.")]
    setup.server, setup.channel = caller.server, caller.channel
    setup.first_message, setup.last_message = setup.first_message or caller.id, caller.id
    request.records.threads.clear()
    request.run.log.start_queueing()
    request.records.queue(Post(said("The war is posted here, and each battle has a thread. /help says how to play.")))
    Posting(request.run, request.records).post_open_battles()
    return [said("The war is now posted in this channel. Next: /gm for your armies, and /player for each player.")]


def name_game_master(request: Request, account: int, shown_name: str, *, remove: bool) -> Reply:
    setup = request.records.setup
    if request.caller.account != setup.owner:
        raise Forbidden("only the owner of the bot can name its game masters")
    if account == setup.owner:
        raise Refusal("the owner of the bot is always a game master")
    setup.game_masters = [each for each in setup.game_masters if each != account] + [account] * (not remove)
    return [said(f"{shown_name} is {'no game master' if remove else 'a game master, and can see every secret'}.")]

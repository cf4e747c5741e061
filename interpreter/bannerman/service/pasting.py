"""Running the orders of a paste under the names of those who wrote them, or only showing them."""

from collections.abc import Iterable, Iterator

from bannerman.chat.paste import TALK_HINT, Message, Paste
from bannerman.commands.held_orders import report_receipts
from bannerman.engine import audiences, battles, held_orders, players, rights
from bannerman.engine.draft import Draft
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import require_rights
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Event, Listing, Notice
from bannerman.events.players import Advisory
from bannerman.events.table import LineNotRun
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import line_numbers
from bannerman.service.run import Run
from bannerman.storage.history import Entry
from bannerman.text.names import fold

_HOW_TO_DECLARE = (
    "Several people speak in this paste, and any of them can order any army. To give each their own, write "
    'player NAME plays ARMY, and player NAME aka "their name in chat".'
)


def writer_of(draft: Draft, name: str, *, trust: bool, player: Speaker | None) -> Speaker | None:
    """Who a message under this name is from. None if it is only quoted."""
    known = players.known_in_chat_as(draft, name) if name else None
    if player:
        return player if not name or (known and known.name == player.name) else None
    is_own = not name or not draft.settings.has_players or fold(name) in map(fold, draft.settings.gamemaster_aliases)
    if trust and is_own:
        return GAME_MASTER
    return Speaker("player", known.name) if known else Speaker("guest", name)


def play(run: Run, paste: Paste, first: st.Block, *, trust: bool, player: Speaker | None) -> list[Event]:
    events, draft = run.play(first), run.draft()
    speakers = [writer_of(draft, message.speaker, trust=trust, player=player) for message in paste.messages]
    not_run = [LineNotRun(line.line, line.text, line.because) for line in paste.not_run]
    if draft.settings.has_players:
        events += _play_each_alone(run, zip(speakers, paste.messages, strict=True), not_run)
    else:
        events += _play_together(run, paste, speakers) + _advice_on_players(run, paste)
    view = run.interpreter()
    for line in sorted(not_run, key=lambda line: line.line):
        view.game.report(line)
    return events + (view.game.events or [])


def _play_together(run: Run, paste: Paste, speakers: list[Speaker | None]) -> list[Event]:
    said = [
        (who, each) for who, message in zip(speakers, paste.messages, strict=True) if who for each in message.orders
    ]
    try:
        return run.play(paste.orders) if GAME_MASTER in speakers else run.play_for_others(said)
    except ScriptError as error:
        error.stands &= GAME_MASTER not in speakers
        error.events = error.events if error.stands else []
        error.notes += [TALK_HINT] if error.span.source in paste.might_be_talk else []
        raise


def _advice_on_players(run: Run, paste: Paste) -> list[Event]:
    """It is given once in a campaign."""
    view = run.interpreter()
    given = view.whole.table("hints given")
    if len({fold(message.speaker) for message in paste.messages if message.orders} - {""}) < 2 or "players" in given:
        return []
    given["players"] = True
    run.transaction.write(view.whole.changes())
    view.report(Advisory(_HOW_TO_DECLARE))
    return view.game.events or []


def _play_each_alone(
    run: Run, messages: Iterable[tuple[Speaker | None, Message]], not_run: list[LineNotRun]
) -> list[Event]:
    """One that is refused holds up nobody else. Each player who wrote gets a receipt."""
    events, writers = list[Event](), set[str]()
    for speaker, message in messages:
        if speaker is None:
            not_run += (LineNotRun(each.span.line, each.span.text, "quote") for each in message.orders)
            continue
        played, errors = _play_message(run, speaker, message)
        events += played
        not_run += (
            LineNotRun(error.line, f"{rights.called(speaker)}: {_explained(error)}", "refused") for error in errors
        )
        if speaker.role == "player" and (
            errors or any(run.catalog.verbs[each.verb].who is not Who.ANYONE for each in message.orders)
        ):
            writers.add(fold(speaker.name))
            if errors:
                _note_refusal(run, speaker, errors)
    view = run.interpreter()
    for name in sorted(writers & view.whole.players.keys()):
        report_receipts(view, view.whole.players[name])
    return events + (view.game.events or [])


def _play_message(run: Run, speaker: Speaker, message: Message) -> tuple[list[Event], list[ScriptError]]:
    if message.errors:
        return [], message.errors
    with run.transaction.savepoint() as roll_back:
        try:
            if speaker is GAME_MASTER:
                return run.play(message.orders), []
            return run.play_for_others([(speaker, each) for each in message.orders]), []
        except ScriptError as error:
            if not error.stands:
                roll_back()
            return error.events if error.stands else [], [error]


def _explained(error: ScriptError) -> str:
    stands = " (what was played before it stands)" if error.stands else ""
    line = error.span.source.text[error.span.line_start :].partition("\n")[0].strip()
    return f'"{line[:200]}": {error.message}' + (f" ({error.hint})" if error.hint else "") + stands


def _note_refusal(run: Run, speaker: Speaker, errors: list[ScriptError]) -> None:
    """They count as silent until their next order, as they may believe that this one was given."""
    view = run.interpreter()
    view.whole.players[fold(speaker.name)].refused = list(map(_explained, errors))
    for battle in battles.open_battles(view.game):
        if not held_orders.is_locked(view.whole, battle):
            battle.readiness.pop(speaker.name, None)
    run.record(view, Entry(f"# A message from {speaker.name} was refused."))


def describe(view: Interpreter, paste: Paste, *, trust: bool, player: Speaker | None) -> list[Event]:
    """What was understood, for the game master to look over."""
    found: dict[bool, list[list[str]]] = {False: [], True: []}
    numbers, has_players = line_numbers(each.span for each in paste.orders), view.whole.settings.has_players
    for message in paste.messages:
        speaker = writer_of(view.whole, message.speaker, trust=trust, player=player)
        who = [f"{rights.called(speaker)} ({speaker.role})" if speaker else "quoted"] if has_players else []
        for given in message.orders:
            secret = has_players or holds_secrets(view, (given,))
            found[secret] += (
                [f"line {number}", *who, text] for number, text in enumerate(given.span.text.split("\n"), next(numbers))
            )
    skipped = [[f"line {each.line}", each.because, each.text] for each in paste.not_run]

    private = audiences.only(player or GAME_MASTER)
    listings = [
        Listing("Orders found", found[False]),
        Listing("Secret orders found", found[True], audience=private),
        Listing("Not run", skipped, audience=private),
    ]
    return [*(each for each in listings if each.rows), *([] if paste.orders else [Notice("No orders were found.")])]


def needing_trust(view: Interpreter, paste: Paste) -> Iterator[ScriptError]:
    """The lines that would be the game master's under --trust, and that nobody else may give."""
    for message in paste.messages:
        if writer_of(view.whole, message.speaker, trust=True, player=None) is GAME_MASTER:
            for statement in message.orders:
                try:
                    with view.speaking(GUEST):
                        require_rights(view, [statement])
                except ScriptError as error:
                    yield error


def dry_run(run: Run, paste: Paste, *, trust: bool, player: Speaker | None) -> list[Event]:
    """Raise the error that running the paste would, unless it depends on the dice. Returns the refused messages."""
    run.make_dry()
    try:
        events = play(run, paste, (), trust=trust, player=player)
    except ScriptError as error:
        if error.certain or not run.keys_drawn_from:
            error.events, error.stands = [], False
            raise
        return []
    return [event for event in events if isinstance(event, LineNotRun) and event.because == "refused"]

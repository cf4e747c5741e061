"""The entry points for a message and a paste, and the receipts and remarks that they return."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from bannerman.commands.held_orders import report_receipts
from bannerman.engine import battles, held_orders, open_lines, players, rights
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.engine.verbs import Who
from bannerman.evaluator.options import Focus
from bannerman.event import Event
from bannerman.events.players import Advisory, DraftsWaiting, Receipt
from bannerman.events.table import LineNotRun
from bannerman.language.source import Source
from bannerman.service.intake.lines import TakenLine, TakenMessage
from bannerman.service.intake.taking import Intake
from bannerman.service.run import Run
from bannerman.text.english import counted
from bannerman.text.names import fold

_HOW_TO_DECLARE = (
    "Several people speak in this paste, and any of them can order any army. To give each their own, write "
    'player NAME plays ARMY, and player NAME aka "their name in chat".'
)


class Outcome(Struct):
    events: list[Event]
    """What happened, without what the receipts say again."""
    receipts: list[Receipt]
    offers: list[str]
    """What the lines that were not taken may mean. Each can be sent by itself."""
    places: list[tuple[str, str, str]]
    """An excerpt of each of those lines, which shows where it is wrong."""


def take_message(run: Run, speaker: Speaker, source: Source) -> Outcome:
    """Take a private message from a writer who is known. One that only rolls, speaks or looks has no receipt."""
    intake = Intake(run, source, sender=speaker, is_private=True)
    intake.take()
    lines = [line for message in intake.messages for line in message.lines]
    verbs = (run.catalog.verbs[each.verb] for line in lines for each in line.reading.statements)
    needs_receipts = any(line.kind != "order" or line.is_draft for line in lines)
    needs_receipts |= any(verb.who is not Who.ANYONE for verb in verbs)
    receipts = _receipts(run, speaker.name, lines) if needs_receipts and speaker.role == "player" else []
    # Under its writer's name, the feed takes it to the game master as it does a whisper.
    reasons = (_why_it_failed(speaker, line) for line in lines if line.error and line.error.withheld)
    run.log.add(replace(each, speaker=speaker.name) for each in reasons)
    offers = [offer for line in lines if line.error for offer in line.spelled]
    places = [line.error.excerpt() for line in lines if line.error]
    return Outcome([each for each in intake.events if not each.in_a_receipt], receipts, offers, places)


def take_paste(run: Run, source: Source, *, sender: Speaker | None, trust: bool, then_round: bool) -> list[Event]:
    """Take text copied from chat. With `then_round`, fight a round in each battle whose orders are then complete."""
    had_players = run.draft().settings.has_players
    intake = Intake(run, source, sender=sender, trust=trust, skips_repeats=then_round)
    intake.take()
    written = defaultdict[str, list[TakenLine]](list)
    for message in intake.messages:
        if (writer := message.speaker or sender) and writer.role == "player":
            written[writer.name] += message.lines
    writers = (name for name, lines in written.items() if any(line.reading.not_run != "repeat" for line in lines))
    receipts = [each for name in sorted(writers, key=fold) for each in _receipts(run, name, written[name])]
    events = [*intake.events, *receipts, *_lines_not_run(intake.messages, sender)]
    events += [] if had_players else _advice_on_players(run, intake.messages)
    events += _fight_what_is_due(run, intake.messages) if then_round else []
    return [*events, *_waiting_drafts(run)]


def _receipts(run: Run, name: str, lines: list[TakenLine]) -> list[Receipt]:
    """Return a player's receipts. Each line that they have just written is listed on one of them."""
    context = run.interpreter()
    if fold(name) not in context.whole.players:
        return []
    report_receipts(context, context.whole.players[fold(name)])
    receipts = [each for each in context.game.events or () if isinstance(each, Receipt)]
    listed = {text for each in receipts for text in (*each.refused, *each.drafts)}
    chosen = run.chosen_battle(Speaker("player", name))
    otherwise = next((each for each in receipts if each.in_battle == chosen), receipts[0])
    with_orders = [(each, {*each.held, *each.standing}) for each in receipts]
    for line in lines:
        receipt = next((each for each, orders in with_orders if orders.intersection(line.spelled)), otherwise)
        if line.error:
            receipt.refused += [] if line.why_not in listed else [line.why_not]
        elif line.is_draft:
            is_listed = any(text.startswith(f'"{line.own_words}"') for text in listed)
            receipt.refused += [] if is_listed else [f'"{line.own_words}": a later line took its place']
        elif line.spelled:
            receipt.read_as.append((line.own_words, "; ".join(line.spelled)))
        elif line.reading.not_run != "repeat":
            receipt.talk.append(line.own_words)
            if line.reading.not_run not in ("talk", "like an order"):
                receipt.not_run[line.own_words] = line.reading.not_run
    return receipts


def _lines_not_run(messages: list[TakenMessage], sender: Speaker | None) -> Iterator[Event]:
    repeats = 0
    for message in messages:
        writer = message.speaker or sender or GAME_MASTER
        is_listed = writer.role == "player"
        for line in message.lines:
            chunk, because = line.reading.chunk, "refused" if line.error else line.reading.not_run
            text = f"{rights.called(writer)}: {line.why_not}" if line.error else chunk.text
            repeats += because == "repeat"
            if line.error and line.error.withheld:
                yield _why_it_failed(writer, line)
            if because not in ("", "repeat"):
                yield LineNotRun(chunk.line.number, text, because, audience=GAME_MASTER_ALONE, in_a_receipt=is_listed)
    if repeats:
        lines = counted(repeats, "line")
        yield _advisory(f"Not run again: {lines} of an earlier paste. Without --round, paste takes every line.")


def _why_it_failed(writer: Speaker, line: TakenLine) -> Advisory:
    """Give the game master the reason that was kept from a line's writer."""
    assert line.error
    return _advisory(f'Why "{line.own_words}" of {rights.called(writer)} failed: {line.error.withheld}.')


def _advisory(text: str) -> Advisory:
    return Advisory(text, audience=GAME_MASTER_ALONE)


def _advice_on_players(run: Run, messages: list[TakenMessage]) -> list[Event]:
    """Advise declaring players if several people gave statements. This is done once in a campaign."""
    writers = {fold(each.name) for each in messages if any(line.reading.statements for line in each.lines)}
    draft = run.draft()
    given = draft.hints_given
    if len(writers - {""}) < 2 or "players" in given:
        return []
    given["players"] = True
    run.transaction.write(draft.changes())
    return [_advisory(_HOW_TO_DECLARE)]


def _fight_what_is_due(run: Run, messages: list[TakenMessage]) -> Iterator[Event]:
    """Fight a round in each battle that has all its orders, and say why each other battle waits."""
    context, due = run.interpreter(), list[int]()
    own_lines = (line for each in messages if each.speaker is GAME_MASTER for line in each.lines)
    is_unclear = any(line.reading.not_run == "may be a repeat" for line in own_lines)
    for game in filter(
        players.in_battle, (context.game.at(each.number) for each in battles.open_battles(context.game))
    ):
        why = held_orders.why_not_due(context.whole, game, needs_ready=False)
        if why := why or ("a line of yours may be a repeat, and was not run" if is_unclear else ""):
            yield _advisory(f"Battle {game.number} is not fought: {why}.")
        else:
            due.append(game.number)
    focuses = run.options.preferences.focuses
    for number in due:
        run.options.preferences.focuses = {GAME_MASTER.key: Focus(number, on_contest=False)}
        yield from run.play(run.catalog.parser.parse(Source("round", "--round")))
    run.options.preferences.focuses = focuses


def _waiting_drafts(run: Run) -> Iterator[Event]:
    by_player = defaultdict[str, list[str]](list)
    for draft in open_lines.drafts(run.draft().campaign):
        by_player[draft.player] += draft.statements.splitlines()
    return (DraftsWaiting(name, statements, audience=GAME_MASTER_ALONE) for name, statements in by_player.items())

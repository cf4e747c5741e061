"""What anybody in the server may ask: status, the log, odds, advice, help, completion and a roll."""

import re

from bannerman.completion.suggestions import Suggestion, complete
from bannerman.engine.state import GAME_MASTER
from bannerman.event import Listing
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.hosting.messages import compose, said
from bannerman.service.hosting.request import Reply, Request

_HOW_TO_PLAY = [
    ["/order", 'Give orders in your own words, like "Vanguard flanks their left". A direct message does the same'],
    ["/ready", "Say that your orders are complete. The round is played when everyone has"],
    ["/orders", "See your orders again, and any question that waits for you"],
    ["/status, /odds, /advise", "See how things stand, as far as you know"],
    ["/log 2.7", "See the seventh roll of round 2 again, with its dice and modifiers"],
    ["/roll", "Roll in public"],
]
_HOW_TO_RUN_IT = [
    ["/here", "Post the war in this channel"],
    ["/gm", "Run statements, a script or a roster. With no text it opens a form"],
    ["/player", "Give an account its army"],
    ["/gamemaster", "Name another game master"],
]


def _one_statement(request: Request, text: str) -> st.Block:
    request.focus(request.speaker)
    statements = request.parse(Source(text, "<command>"))
    if len(statements) > 1:
        raise ScriptError("this holds a second statement", statements[1].span, "give that with /order")
    return statements


def look(request: Request, verb: str, argument: str) -> Reply:
    statements = _one_statement(request, f"{verb} {argument}".strip())
    return request.as_odds(request.speaker, statements) or compose(request.play(request.speaker, statements))


def roll(request: Request, formula: str) -> Reply:
    has_its_command = re.match(r"\s*(?:/\w*r(?:oll)?|!r+)\s", formula)
    events = request.play(request.speaker, _one_statement(request, formula if has_its_command else f"/r {formula}"))
    if request.caller.server == request.records.setup.server != 0:
        request.posts_in = request.caller.channel
    return (
        [said("Rolled in public.")] if request.posts_in and not any(each.secret for each in events) else compose(events)
    )


def show_help(request: Request, topic: str) -> Reply:
    if topic:
        return look(request, "help", "" if topic == "statements" else topic)
    rows = _HOW_TO_PLAY + _HOW_TO_RUN_IT * request.is_game_master
    return compose([Listing("How to play", rows, "/help statements lists all that you can write.")])


def suggestions(request: Request, text: str, *, as_game_master: bool) -> list[Suggestion]:
    speaker = GAME_MASTER if as_game_master and request.is_game_master else request.speaker
    request.focus(speaker)
    with (view := request.run.interpreter()).speaking(speaker):
        return complete(view, text)

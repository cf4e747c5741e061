"""HTTP: the page's files, and the checks that every other request passes before it is acted on."""

from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias, get_type_hints

from msgspec import MsgspecError, Struct, json
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from bannerman import limits, render
from bannerman.apps import faults
from bannerman.apps.web.actions import PATHS, Actions, Count, Id
from bannerman.apps.web.room import Room
from bannerman.apps.web.tabs import START_AGAIN, Look
from bannerman.language.errors import ScriptError
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.table.links import UnknownLink
from bannerman.service.table.replies import Hints, explain
from bannerman.service.table.throttle import Throttle

Handler: TypeAlias = Callable[[str, Any], Awaitable[object]]

SECONDS_A_POLL_WAITS = 25
# A file comes as Base64, which makes it a third longer.
_GAME_MASTERS_BYTES = limits.ROSTER_BYTES * 4 // 3 + limits.WEB_MESSAGE_BYTES
_FILES = [*(Path(__file__).parent / "static").iterdir(), Path(render.__file__).parent / "picture.css"]
# The types that Python would guess come from the registry on Windows, and may be wrong.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Polling(Struct, kw_only=True):
    tab: Id
    seen: Count
    """How many updates the page has had."""
    look: Look = Look()
    waits: bool = True


class _Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        self.status, self.text = status, text


def application(room: Room) -> Starlette:
    gate, actions = _Gate(room), Actions(room)
    routes = [Route("/api/poll", partial(gate.answer, Polling, gate.poll), methods=["POST"])]
    for name in PATHS.split():
        handler = getattr(actions, name)
        endpoint = partial(gate.answer, get_type_hints(handler)["asked"], partial(gate.counted, handler))
        routes.append(Route(f"/api/{name}", endpoint, methods=["POST"]))
    for path in (each for each in _FILES if each.suffix in _TYPES):
        url = "/" if path.name == "index.html" else f"/static/{path.name}"
        routes.append(Route(url, partial(_send_file, path.read_bytes(), _TYPES[path.suffix])))
    return Starlette(routes=routes)


async def _send_file(data: bytes, media_type: str, request: Request) -> Response:
    headers = _HEADERS | {"Cache-Control": "no-cache", "ETag": f'"{sha256(data).hexdigest()[:16]}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return Response(None, 304, headers)
    return Response(data, 200, headers, media_type)


class _Gate:
    """Checks each request's link, size and rate, and turns every result or error into a response."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._requests = Throttle(limits.WEB_REQUESTS_A_MINUTE)
        self._wrong_links = Throttle(limits.WEB_WRONG_LINKS_A_MINUTE)

    async def answer(self, shape: type[Struct], handler: Handler, request: Request) -> Response:
        status = 200
        try:
            token = self._token_of(request)
            result = await handler(token, await self._read(request, token, shape))
        except _Refused as refused:
            status, result = refused.status, {"error": refused.text}
        except UnknownLink:
            status, result = 401, {"error": "This link does not work. Ask the game master for yours."}
        except (Refusal, ScriptError) as error:
            status, result = 403 if isinstance(error, Forbidden) else 422, {"error": ". ".join(explain(error, Hints()))}
        except Exception as error:
            status, result = 500, {"error": faults.report(error)}
        headers = _HEADERS | ({"Table-Clock": f"{self._room.now:.0f}"} if status == 200 else {})
        if isinstance(result, bytes):
            return Response(result, status, headers, "application/octet-stream")
        return Response(json.encode(result), status, headers, "application/json")

    def _token_of(self, request: Request) -> str:
        """Return a request's token, or refuse it.

        Behind a proxy all requests have one address, so wrong tokens are counted together and lock nobody out.
        """
        # A proxy may want the Authorization header for a password of its own.
        token: str = request.headers.get("Table-Token", "")
        if token in self._room.links:
            return token
        if not self._wrong_links.admits("anybody"):
            raise _Refused(429, "This link does not work, and too many such have been tried. Wait a minute.")
        raise UnknownLink

    async def _read(self, request: Request, token: str, shape: type[Struct]) -> Struct:
        most = _GAME_MASTERS_BYTES if self._room.links[token].role == "game master" else limits.WEB_MESSAGE_BYTES
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise _Refused(413, f"Not done: this is longer than the limit of {most:,} bytes.")
            return json.decode(body, type=shape)
        except (MsgspecError, UnicodeError, RecursionError, ClientDisconnect) as error:
            raise _Refused(400, f"Not done: the request cannot be read. {error}") from None

    def _count(self, token: str) -> None:
        if not self._requests.admits(token):
            limit = f"the limit is {limits.WEB_REQUESTS_A_MINUTE} requests a minute"
            raise _Refused(429, f"Not done: {limit}. Wait a little, and send it again.")

    async def counted(self, handler: Handler, token: str, asked: Struct) -> object:
        self._count(token)
        return await handler(token, asked)

    async def poll(self, token: str, asked: Polling) -> object:
        """Wait until the page has something new. The answer is null if it has had nothing for a while."""
        tab = self._room.tabs.get((token, asked.tab))
        if not asked.seen:
            self._count(token)
            tab = await self._room.open_tab(token, asked.tab, asked.look)
        elif not (tab and tab.can_go_on_from(asked.seen) and tab.look.player == asked.look.player):
            return START_AGAIN
        elif tab.look != asked.look:
            self._count(token)
            await self._room.turn_to(tab, asked.look)
        return await tab.update_after(asked.seen, SECONDS_A_POLL_WAITS if asked.waits else 0)

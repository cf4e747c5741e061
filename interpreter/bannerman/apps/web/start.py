"""Starting and stopping the server, and the address that its links have."""

import asyncio
import socket
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import urlsplit

import ifaddr
import uvicorn

from bannerman.apps import terminal
from bannerman.apps.web.room import Room
from bannerman.apps.web.routes import application
from bannerman.refusal import Refusal
from bannerman.service.session import Session
from bannerman.service.table import links
from bannerman.service.table.host import Host

_EVERY_ADDRESS = ("0.0.0.0", "::")
_SECONDS_TO_FINISH = 3
# A proxy that keeps an idle connection for longer than we do would send a request into one that is closing.
_SECONDS_A_CONNECTION_IS_KEPT = 120


def serve(session: Session, interface: str, port: int, public_url: str | None, *, opens_browser: bool) -> None:
    public_url = _checked(public_url) if public_url else None
    with _listen(interface, port) as listener:
        port = listener.getsockname()[1]
        is_everywhere = interface in _EVERY_ADDRESS
        address = public_url or _url(_address_on_the_network() if is_everywhere else interface, port)
        verb = "Started a new" if session.is_new else "Using the"
        host = Host(session)
        terminal.tell(f'{verb} campaign in "{session.campaign}".')
        terminal.tell_of_migration(session)
        host.transact(lambda run: links.address(run, address))
        own_link = host.transact(links.issue)[0]
        print(own_link.url(address), flush=True)
        terminal.tell(f"That is the game master's link: keep it to yourself. Listening on port {port}; Ctrl-C stops.")
        if opens_browser:
            # A tunnel may not be running yet. With some browsers, the call returns only when they are closed.
            here = own_link.url(_url("127.0.0.1" if is_everywhere else interface, port))
            threading.Thread(target=webbrowser.open, args=(here,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(Room(host), listener))
    terminal.tell("The table is closed. All is saved, and no deadline runs until it is opened again.")


def _checked(public_url: str) -> str:
    """Return the address with a slash at its end, or refuse one that cannot start a link."""
    with suppress(ValueError):
        parts = urlsplit(public_url)
        if parts.scheme in ("http", "https") and parts.hostname and not any(mark in public_url for mark in "?# "):
            return f"{public_url.rstrip('/')}/"
    raise Refusal(f'--public-url: "{public_url}" is not an address', "write it like https://example.org/war/")


def _listen(interface: str, port: int) -> socket.socket:
    try:
        is_ipv6 = ":" in interface
        family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
        listener = socket.create_server((interface, port), family=family, dualstack_ipv6=interface == "::")
    except OSError as error:
        hint = "if the table is open already, bannerman links prints its links; or choose another --port or --host"
        raise Refusal(f"cannot listen on {interface}, port {port}: {error.strerror}", hint) from None
    # asyncio sets this only on sockets that it makes. Without it each answer waits 40 ms between its head and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_on_the_network() -> str:
    """Return this computer's address. One of a home network comes before those of a VPN or a container."""
    addresses = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)]
    return min(addresses, key=lambda each: (each.startswith(("127.", "169.254.")), not each.startswith("192.168.")))


def _url(interface: str, port: int) -> str:
    return f"http://[{interface}]:{port}/" if ":" in interface else f"http://{interface}:{port}/"


async def _run(room: Room, listener: socket.socket) -> None:
    config = uvicorn.Config(
        application(room),
        log_level="error",
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=_SECONDS_A_CONNECTION_IS_KEPT,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    await room.catch_up()
    await asyncio.gather(server.serve([listener]), room.keep_current(until=lambda: server.should_exit))

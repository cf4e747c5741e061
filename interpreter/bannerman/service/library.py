"""Listing and reading the library's scripts, for which no campaign is needed."""

from bannerman.catalog import catalog
from bannerman.evaluator import library
from bannerman.event import Listing
from bannerman.refusal import Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest


def list_scripts() -> Listing:
    return Listing("The library", library.contents(catalog()), "bannerman library NAME prints one, to read or to copy.")


def read_script(name: str) -> bytes:
    wanted, known = fold(name).removesuffix(".war"), library.names()
    if wanted not in known:
        raise Refusal(f'the library has no script called "{name}"', suggest(name, known, f"it has {listed(known)}"))
    return library.path(wanted).read_bytes()

"""Storing a long row as its difference from another, so that adding to a list costs no copy of the list."""

import zlib
from bisect import bisect_left

from msgspec import Struct

from bannerman.storage.rows import Damaged

_SHORTEST_WORTH_IT = 2000
_SHORTEST_BASE = 500
"""Format 2 patched rows as short as this."""
_END_OF_A_LIST = b"],"


class Patch(Struct, array_like=True):
    checksum: int
    """Of the row that it applies to."""
    pieces: list[tuple[int, bytes]]
    """For each list in the row: how many of its bytes are kept, and what follows them."""


def may_be_a_base(row: bytes | None) -> bool:
    """Whether a patch may rest on this row. If so, only a step of the history may change it."""
    return row is not None and len(row) >= _SHORTEST_BASE


def between(base: bytes | None, wanted: bytes | None) -> Patch | None:
    """Return the patch that turns `base` into `wanted`, or None if it is better to store the row itself."""
    if not (base and wanted) or min(len(base), len(wanted)) < _SHORTEST_WORTH_IT:
        return None
    old, new = base.split(_END_OF_A_LIST), wanted.split(_END_OF_A_LIST)
    if len(old) != len(new):
        return None
    kept = (_shared_length(one, other) for one, other in zip(old, new, strict=True))
    pieces = [(length, piece[length:]) for length, piece in zip(kept, new, strict=True)]
    is_smaller = sum(len(rest) + 10 for _, rest in pieces) < len(wanted) // 2
    return Patch(zlib.crc32(base), pieces) if is_smaller else None


def _shared_length(one: bytes, other: bytes) -> int:
    if one == other:
        return len(one)
    return bisect_left(range(min(len(one), len(other))), True, key=lambda end: one[: end + 1] != other[: end + 1])


def applied(patch: Patch, base: bytes | None) -> bytes:
    if base is None or zlib.crc32(base) != patch.checksum:
        raise Damaged
    pairs = zip(base.split(_END_OF_A_LIST), patch.pieces, strict=True)
    return _END_OF_A_LIST.join(piece[:length] + rest for piece, (length, rest) in pairs)

"""Records: values stored as `[version, value]` in JSON, and tables of them that load as they are used."""

from collections.abc import Callable, ItemsView, Iterator, ValuesView
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import MsgspecError, Struct, json
from msgspec.structs import astuple

from bannerman.refusal import Refusal
from bannerman.storage.rows import Damaged, Rows, RowSource

Key = TypeVar("Key", int, str)
Held = TypeVar("Held")
Upgrade: TypeAlias = Callable[[Any], Any]

_UNREADABLE = (
    MsgspecError,
    TypeError,
    ValueError,
    LookupError,
    RecursionError,
    ArithmeticError,
    AttributeError,
    Refusal,
)


ENCODER = json.Encoder(enc_hook=lambda value: value.to_json())
"""A class that is no struct stores itself, with `to_json` and `from_json`."""


def _from_json(kind: Any, data: object) -> object:
    return kind.from_json(data)


class Record(Generic[Held]):
    """How one sort of value is stored.

    A new field needs only a default. For any other change, add an upgrade: a function from the plain JSON of
    the version before to that of the new one. Old rows are upgraded as they are read, wherever they are kept.
    """

    def __init__(self, shape: type[Held], *upgrades: Upgrade) -> None:
        self.shape = shape
        self.version = 1 + len(upgrades)
        self._upgrades = upgrades
        self._prefix = b"[%d," % self.version

    @cached_property
    def _decoder(self) -> json.Decoder[tuple[int, Held]]:
        return json.Decoder(tuple[int, self.shape], dec_hook=_from_json)  # type: ignore[name-defined]

    def encode(self, value: Held) -> bytes:
        return ENCODER.encode((self.version, value))

    def decode(self, data: bytes | None) -> Held:
        try:
            if data and data.startswith(self._prefix):
                return self._decoder.decode(data)[1]
            version, value = json.decode(data or b"")
            if not 1 <= version <= self.version:
                raise Damaged
            for upgrade in self._upgrades[version - 1 :]:
                value = upgrade(value)
            return self._decoder.decode(self.encode(value))[1]
        except _UNREADABLE:
            raise Damaged from None

    def differs(self, data: bytes | None, stored: bytes | None) -> bool:
        """Whether a row has changed. One that an earlier version stored has not changed merely by being read."""
        return data != stored and (data is None or stored is None or data != self.encode(self.decode(stored)))


def overwrite(struct: Struct, other: Any) -> None:
    for name, old, new in zip(struct.__struct_fields__, astuple(struct), astuple(other), strict=True):
        if old is not new:
            setattr(struct, name, new)


class Table(dict[Key, Held]):
    """A dict that fetches each row when it is first asked for, and can say afterwards which rows changed.

    It extends dict so that indexing a row that is already loaded costs no Python call.
    """

    __slots__ = ("_complete", "_source", "_stored", "before_use", "key_of", "kind", "record")
    before_use: Callable[[str, Key, Held | None], None]

    def __init__(self, source: RowSource, kind: str, key_type: type[Key], record: Record[Held]) -> None:
        self.kind = kind
        self.record = record
        self._source = source
        self.key_of: type[Key] = key_type
        self._stored: dict[Key, bytes | None] = {}
        self._complete = False

    def _load(self, key: Key) -> bool:
        """Fetch a row if that has not been tried, and return whether it exists."""
        if dict.__contains__(self, key):
            return True
        if self._complete or key in self._stored:
            return False
        data = self._stored[key] = self._source.fetch(self.kind, str(key))
        if data is not None:
            dict.__setitem__(self, key, self.record.decode(data))
        return data is not None

    def _load_all(self) -> None:
        if not self._complete:
            for text, data in self._source.scan(self.kind).items():
                key = self.key_of(text)
                if key not in self._stored:
                    self._stored[key] = data
                    if not dict.__contains__(self, key):
                        dict.__setitem__(self, key, self.record.decode(data))
            self._complete = True

    def __missing__(self, key: Key) -> Held:
        if not self._load(key):
            raise Damaged
        return self[key]

    __contains__ = _load  # type: ignore[assignment]

    def get(self, key: Key, default: Held | None = None) -> Held | None:  # type: ignore[override]
        if (held := dict.get(self, key)) is not None:
            return held
        return self[key] if self._load(key) else default

    def pop(self, key: Key, default: Held | None = None) -> Held | None:  # type: ignore[override]
        if key not in self._stored:
            self._stored[key] = self._source.fetch(self.kind, str(key))
            if self._stored[key] is not None and not dict.__contains__(self, key):
                return self.record.decode(self._stored[key])
        return dict.pop(self, key, default)

    __delitem__ = pop  # type: ignore[assignment]

    def __iter__(self) -> Iterator[Key]:
        self._load_all()
        return dict.__iter__(self)

    def __len__(self) -> int:
        self._load_all()
        return dict.__len__(self)

    def clear(self) -> None:
        self._load_all()
        dict.clear(self)

    def items(self) -> ItemsView[Key, Held]:  # type: ignore[override]
        self._load_all()
        return dict.items(self)

    def values(self) -> ValuesView[Held]:  # type: ignore[override]
        self._load_all()
        return dict.values(self)

    def dump(self, key: Key) -> bytes | None:
        return self.record.encode(self[key]) if self._load(key) else None

    def restore(self, key: str, data: bytes | None) -> None:
        """Put a row back as it was dumped."""
        self.put_back(self.key_of(key), None if data is None else self.record.decode(data))

    def put_back(self, key: Key, value: Held | None) -> None:
        """Set a row, or delete it for None. A struct is changed in place, as the rules may be holding it."""
        if value is None:
            self.pop(key)
        elif isinstance(present := self.get(key), Struct) and not present.__struct_config__.frozen:
            overwrite(present, value)
        else:
            self[key] = value

    def revert(self) -> None:
        """Put every row back as the source has it."""
        for key in dict.keys(self) - self._stored.keys():
            dict.pop(self, key)
        for key, data in self._stored.items():
            self.put_back(key, None if data is None else self.record.decode(data))

    def watch(self, before_use: Callable[[str, Key, Held | None], None] | None) -> None:
        """Call a function with the kind, the key and the row before each use of a row; or, with None, stop.

        The table changes its class meanwhile, so that one that is not watched keeps the speed of a dict.
        """
        if before_use:
            self.before_use = before_use
        self.__class__ = _WatchedTable if before_use else Table

    def changes(self) -> Rows:
        if not (self._stored or dict.__len__(self)):
            return {}
        record, stored = self.record, self._stored
        now: dict[Key, bytes | None] = dict.fromkeys(stored)
        for key, value in dict.items(self):
            now[key] = record.encode(value)
        return {(self.kind, str(key)): data for key, data in now.items() if record.differs(data, stored.get(key))}


class _WatchedTable(Table[Any, Any]):
    __slots__ = ()

    def get(self, key: Any, default: Any = None) -> Any:
        held = dict.get(self, key)
        if held is None and self._load(key):
            held = dict.get(self, key)
        if held is None:
            return default
        self.before_use(self.kind, key, held)
        return held

    def __getitem__(self, key: Any) -> Any:
        if (held := self.get(key)) is None:
            raise Damaged
        return held

    def __setitem__(self, key: Any, value: Any) -> None:
        if self.get(key) is None:
            self.before_use(self.kind, key, None)
        dict.__setitem__(self, key, value)

    def pop(self, key: Any, default: Any = None) -> Any:
        self.get(key)
        return super().pop(key, default)

    __delitem__ = pop

    def items(self) -> ItemsView[Any, Any]:  # type: ignore[override]
        for key, held in (rows := super().items()):
            self.before_use(self.kind, key, held)
        return rows

    def values(self) -> ValuesView[Any]:  # type: ignore[override]
        self.items()
        return super().values()

    def clear(self) -> None:
        self.items()
        super().clear()

"""The templates of the page and the picture. Whatever is put into one is escaped."""

from contextlib import suppress
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from platformdirs import user_cache_path


class _Cache(FileSystemBytecodeCache):
    """Keeps compiled templates between runs, as compiling takes longer than a report. It need not be writable."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    trim_blocks=True,
    undefined=StrictUndefined,
    auto_reload=False,
    bytecode_cache=_Cache(str(user_cache_path("bannerman"))),
)

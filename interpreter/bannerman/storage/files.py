"""Reading a file within a limit, and writing one whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bannerman.refusal import Mistake

# These name a stream that is already open. If the shell has pointed it at a file, that file must not be replaced.
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def read_at_most(path: Path, limit: int, what: str) -> bytes:
    """Return a file's bytes, or refuse one that has more than the limit for `what` it is."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        problem = "there is no such file" if isinstance(error, FileNotFoundError) else getattr(error, "strerror", error)
        raise Mistake(f'cannot read "{path}": {problem}', "check its name, and the folder you are in") from None
    if len(data) > limit:
        raise Mistake(f'"{path}" is larger than the limit of {limit:,} bytes for {what}')
    return data


def _refuse_a_journals_name(path: Path) -> None:
    """Refuse a name that SQLite would need if the file beside it is a campaign.

    That file is not opened to find out, as closing it would end this process's locks on it.
    """
    stem, _, ending = path.name.rpartition("-")
    if stem and ending in ("wal", "journal") and path.with_name(stem).is_file():
        raise OSError(errno.EINVAL, f'a campaign called "{stem}" needs that name while it saves')


@contextmanager
def temporary_beside(path: Path, mode: int) -> Iterator[Path]:
    """Make an empty file in the folder of `path`, under a name that no file has. It is deleted unless it is renamed."""
    _refuse_a_journals_name(path)
    temporary = path.with_name(f".bannerman-{os.urandom(8).hex()}")
    temporary.touch(mode | stat.S_IRUSR | stat.S_IWUSR, exist_ok=False)
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was. Its permissions, and symbolic links to it, stay."""
    try:
        old_mode = path.stat().st_mode
    except FileNotFoundError:
        old_mode = 0
    if old_mode and (not stat.S_ISREG(old_mode) or str(path).startswith(_OPEN_STREAMS)):
        with path.open("ab") as stream:
            stream.write(data)
        return
    # Renaming needs only the folder's permission, so it would replace a read-only file.
    if old_mode and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target = path.resolve()
    with temporary_beside(target, stat.S_IMODE(old_mode or 0o666)) as temporary:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old_mode:
            temporary.chmod(stat.S_IMODE(old_mode))
        temporary.replace(target)

"""Writing a whole campaign as a script or as JSON."""

import re
from pathlib import Path

from bannerman.commands.imports import COPIES
from bannerman.engine import audiences
from bannerman.engine.draft import GAME, TEXT
from bannerman.service.run import Run
from bannerman.storage.files import write_whole
from bannerman.storage.records import ENCODER
from bannerman.storage.rows import Damaged
from bannerman.storage.store import FORMAT_VERSION


def as_script(run: Run, first_dialect: str | None) -> str:
    """Return what has been played, as a script that plays it again with the same dice."""
    seed = TEXT.decode(run.transaction.fetch(GAME, "first seed"))
    lines = ["# Written by save. It holds the seed and any secrets, so keep it from the players.", f'seed "{seed}"']
    lines += [f"dialect {first_dialect}"] if first_dialect else []
    chosen: dict[str, int] = {}
    for entry in run.history.entries_to_replay():
        # A choice of battle ended with the run that made it, but the saved script is all one run.
        whose = "" if entry.speaker == "as guest" else entry.speaker
        if entry.current not in (0, chosen.get(whose)):
            lines.append(f"{entry.speaker}: battle {entry.current}".removeprefix(": "))
        lines.append(entry.script)
        chosen[whose] = entry.opened or entry.current or chosen.get(whose, 0)
    return "".join(f"{line}\n" for line in lines)


def write_copies(run: Run, folder: Path) -> Path | None:
    """Write each version of each file that has been imported, under the path that `as_script` gives it."""
    copies = run.transaction.scan(COPIES)
    for name, content in copies.items():
        # A campaign may come from somebody else, and must not name a path outside the folder.
        if not re.fullmatch(r"[0-9a-f]+/[^/\\]+", name):
            raise Damaged
        path = folder / COPIES / name
        if path.exists() and path.read_bytes() != content:
            raise ValueError(f'the copy "{path}" has been changed; move it out of that folder, and save again')
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return folder / COPIES if copies else None


def as_json(run: Run) -> bytes:
    """Return the state and the log as JSON, without the secrets behind the dice."""
    draft = run.draft()
    campaign = draft.campaign
    state: dict[str, object] = {"settings": draft.settings, "counters": campaign.counters, "contest": campaign.contest}
    state |= {kind: dict(sorted(draft.table_of_rows(kind).items())) for kind in draft.kinds()}
    return ENCODER.encode(
        {"format": FORMAT_VERSION, "state": state, "events": audiences.resolve(run.log.everything(), draft)}
    )

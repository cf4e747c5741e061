"""`undo round`: taking back one battle's last round, whatever has happened elsewhere since.

As each round begins, the battle's own rows are saved: the battle, its troops, their formations and
commanders, and its standing orders. Undoing the round puts those back, and leaves the rest alone.
"""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from msgspec import MsgspecError, json, structs

from bannerman.dice.source import Tape
from bannerman.engine import battles, names, players, roster
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import Battle, Checkpoint, Commander, Formation, Named, RowChange, Scene, Unit
from bannerman.events.field import RoundUndone
from bannerman.refusal import Refusal
from bannerman.storage.compression import compress, expand
from bannerman.storage.event_log import has_run_a_weekly_event
from bannerman.storage.history import SavedRows, saved, unsaved
from bannerman.storage.rows import Damaged, Overlay, Rows, RowSource
from bannerman.text.english import listed
from bannerman.values.value import as_written

_HINT = "take that back first with undo, or put things right with set"
_ROWS = json.Decoder(SavedRows)
_HASH_BYTES = 4
_MOST_BYTES = 250_000_000
"""The most that a checkpoint may expand to. It is enough for half a million sub units."""
_NOT_PUT_BACK: dict[str, Any] = {"members": [], "attached": [], "numbered": {}, "player": ""}
"""A formation may gain or lose other troops, or change hands, and its round can still be undone."""


def _key(battle: Battle[Scene], round_number: int) -> str:
    return f"{battle.number}.{round_number}"


def latest(draft: Draft, battle: Battle[Scene]) -> Checkpoint | None:
    """Return the checkpoint of a battle's last round. There is none for a round that began under format 1."""
    return draft.checkpoints.get(_key(battle, battle.rounds_begun))


def _own_keys(draft: Draft, battle: Battle[Scene]) -> dict[str, list[int]]:
    campaign = draft.campaign
    units = [member for side in battle.sides for member in side.deployed]
    armies = [army for side in battle.sides for army in side.armies]
    return {
        "battles": [battle.number],
        "commitments": battle.committed,
        "units": units,
        "formations": list(dict.fromkeys([*armies, *(campaign.units[member].formation for member in units)])),
        "commanders": [number for number in battle.committed if number not in armies],
        f"standing orders/{battle.number}": list(draft.standing_orders(battle.number)),
    }


def save(draft: Draft, battle: Battle[Scene]) -> Checkpoint:
    """Save the battle's own rows as a round begins."""
    tables = ((draft.table_of_rows(kind), keys) for kind, keys in _own_keys(draft, battle).items())
    rows = {(table.kind, str(key)): table.dump(key) for table, keys in tables for key in keys}
    undone = draft.checkpoints.get(_key(battle, battle.round))
    checkpoint = Checkpoint(_compressed(rows), undone.dice if undone else Tape())
    draft.checkpoints[_key(battle, battle.round)] = checkpoint
    return checkpoint


def note_arrival(draft: Draft, battle: Battle[Scene], units: list[Unit]) -> None:
    """Add troops that are about to arrive to the last checkpoint, so that undoing its round sends them back."""
    if checkpoint := latest(draft, battle):
        formations = {number for unit in units for number in (unit.army, unit.formation)}
        leaders = {draft.campaign.formations[number].leader for number in formations} - {0}
        keys = {"units": {unit.id for unit in units}, "formations": formations, "commanders": leaders}
        rows = {(kind, str(key)): draft.table_of_rows(kind).dump(key) for kind in keys for key in sorted(keys[kind])}
        # An event of the round may have changed or raised them already.
        rows |= {(kind, key): before for kind, key, before, _ in reversed(checkpoint.outside) if (kind, key) in rows}
        rows = {key: data for key, data in rows.items() if data is not None}
        checkpoint.rows = _compressed(rows | _rows_of(checkpoint))


def note_changes(draft: Draft, number: int, changes: list[RowChange]) -> None:
    """Note what a statement of a standing order or a recurring event changed outside its own battle.

    That goes back with the round of battle `number`, which is 0 for a weekly event. If it changed the troops of any
    other battle, that battle's round can no longer be undone.
    """
    if number and (checkpoint := latest(draft, draft.campaign.battles[number])):
        checkpoint.outside += changes
    before = Overlay(draft.source, {(kind, key): old for kind, key, old, _ in changes})
    _note_in_other_battles(draft, number, changes, before)


def _note_in_other_battles(draft: Draft, own_battle: int, changes: list[RowChange], before: RowSource) -> None:
    changed: dict[int, list[str]] = defaultdict(list)
    for kind, _, *versions in changes:
        if kind not in ("units", "formations", "commanders"):
            continue
        old, new = (draft.table_of_rows(kind).record.decode(data) if data else None for data in versions)
        thing: Any = new or old
        if kind == "formations" and old and new:
            old = structs.replace(old, **{field: getattr(new, field) for field in _NOT_PUT_BACK})
        if old != new and (number := _open_battle_of(draft, thing, before)) not in (0, own_battle):
            changed[number].append(thing.name)
    for number, troops in changed.items():
        note_outside_use(draft, draft.campaign.battles[number], "changed", troops)


def _open_battle_of(draft: Draft, thing: Unit | Formation | Commander, before: RowSource) -> int:
    """Return the battle that it is deployed in, or was until the statement ended that battle; or 0."""
    holder = thing.id if isinstance(thing, Commander) else thing.army
    if not (data := draft.commitments.dump(holder) or before.fetch("commitments", str(holder))):
        return 0
    number = draft.commitments.record.decode(data).battle
    if thing.id == holder:
        return number
    units = [draft.campaign.units.get(each) for each in thing.members] if isinstance(thing, Formation) else [thing]
    return number if any(isinstance(unit, Unit) and unit.battle == number for unit in units) else 0


def note_outside_use(draft: Draft, battle: Battle[Scene], how: str, troops: Iterable[str]) -> None:
    """Keep the last round from being undone. Its rows are dropped, as only plain `undo` can make them useful again."""
    checkpoint = latest(draft, battle)
    if checkpoint and not checkpoint.used_outside:
        checkpoint.used_outside, checkpoint.troops_used = how, _listed(troops)
        checkpoint.rows = _compressed({})


def note_ending(draft: Draft, battle: Battle[Scene]) -> None:
    """Keep hashes of the troops as the battle left them, so that `undo round` can tell if they change."""
    if checkpoint := latest(draft, battle):
        checkpoint.ending = b"".join(digest for _, digest in _hashes(draft, battle))


def _hashes(draft: Draft, battle: Battle[Scene]) -> list[tuple[list[str], bytes]]:
    """Return the names and a short hash of each side and each commander, so that a refusal can say which changed."""
    campaign = draft.campaign
    parts: list[tuple[list[str], object]] = []
    for side in battle.sides:
        units = list(map(campaign.units.get, side.deployed))
        holders = dict.fromkeys([*side.armies, *(unit.formation for unit in units if unit)])
        formations = [each and structs.replace(each, **_NOT_PUT_BACK) for each in map(campaign.formations.get, holders)]
        parts.append((side.names, [units, formations]))
    parts += [([each.name], each) for each in map(campaign.commanders.get, battle.committed) if each]
    return [(troops, sha256(json.encode(part)).digest()[:_HASH_BYTES]) for troops, part in parts]


def _hash_of_0_3_0(source: RowSource, battle: Battle[Scene]) -> bytes:
    """Return the one hash that Bannerman 0.3.0 kept of everything, with the fields that its rows were stored with."""

    def row(kind: str, key: int) -> Any:
        data = source.fetch(kind, str(key))
        return data and json.decode(data)[1]

    units = [row("units", member) for side in battle.sides for member in side.deployed]
    holders = [*(army for side in battle.sides for army in side.armies), *(unit["formation"] for unit in units if unit)]
    formations = {number: row("formations", number) | _NOT_PUT_BACK for number in dict.fromkeys(holders)}
    return sha256(json.encode([units, formations, [row("commanders", each) for each in battle.committed]])).digest()


def undo_round(draft: Draft, game: Game) -> None:
    battle = draft.campaign.battles[game.number]
    checkpoint = _undoable(draft, battle)
    rows = _rows_of(checkpoint)
    number, deployed = battle.rounds_begun, {member for side in battle.sides for member in side.deployed}
    _put_back_outside(draft, battle.number, checkpoint, rows)
    _put_back_troops(draft, game, rows, deployed)
    _reopen(draft, game, rows)
    checkpoint.dice.rewind()
    draws = checkpoint.dice.to_repeat
    positions = [at for draw in draws if draw.key is not None for at in range(draw.first, draw.first + draw.count)]
    game.report(RoundUndone(number, battle.title, positions, sum(draw.key is None for draw in draws)))


def _undoable(draft: Draft, battle: Battle[Scene]) -> Checkpoint:
    if not battle.rounds_begun:
        raise Refusal(f"no round of battle {battle.number} has been fought", "undo takes back the last statement")
    checkpoint = latest(draft, battle)
    if not checkpoint:
        problem = f"round {battle.rounds_begun} began under Bannerman 0.1.0, which kept no way back for one round"
        raise Refusal(problem, "undo takes back one statement at a time")
    if why := _why_not(draft, battle, checkpoint):
        raise Refusal(f"round {battle.rounds_begun} cannot be undone: {why}", _HINT)
    return checkpoint


def _why_not(draft: Draft, battle: Battle[Scene], checkpoint: Checkpoint) -> str:
    """Say what has been done to the troops outside the battle since its last round began, if anything has."""
    everybody = [name for side in battle.sides for name in side.names]
    if checkpoint.used_outside:
        troops = checkpoint.troops_used or _listed(everybody)
        return f"since then something outside the battle has {checkpoint.used_outside} {troops}"
    if changed := _changed_since_the_end(draft, battle, checkpoint.ending) if battle.over else []:
        return f"since then something outside the battle has used or changed {_listed(changed)}"
    if checkpoint.misses_outside_changes and _an_event_may_have_run(draft, battle):
        return f"it began under Bannerman 0.3.0, which did not note whether an event changed {_listed(everybody)}"
    return ""


def _an_event_may_have_run(draft: Draft, battle: Battle[Scene]) -> bool:
    """Whether a weekly event, or an event of another battle, may have run since this battle opened."""
    counters = draft.campaign.counters
    if counters.battles > 1 and draft.recurring:
        return True
    return counters.weeks > battle.week and has_run_a_weekly_event(draft.source, counters.battles)


def _changed_since_the_end(draft: Draft, battle: Battle[Scene], ending: bytes) -> list[str]:
    if ending == _hash_of_0_3_0(draft.source, battle):
        return []
    changed = []
    for index, (troops, digest) in enumerate(_hashes(draft, battle)):
        if not ending.startswith(digest, index * _HASH_BYTES):
            changed += troops
    return changed


def _listed(troops: Iterable[str]) -> str:
    return listed(sorted(set(troops)), most=8)


def _put_back_outside(draft: Draft, number: int, checkpoint: Checkpoint, own_rows: Rows) -> None:
    """Restore the rows that the round changed outside its battle. Refuse if one has changed again since."""
    changes = [change for change in checkpoint.outside if change[:2] not in own_rows]
    in_the_battle = {
        (kind, str(key)) for kind, keys in _own_keys(draft, draft.campaign.battles[number]).items() for key in keys
    }
    for kind, key, before, after in reversed(changes):
        table = draft.table_of_rows(kind)
        if (kind, key) not in in_the_battle and table.record.differs(table.dump(table.key_of(key)), after):
            row, hint = table.record.decode(after or before), _HINT
            name = getattr(row, "name", f"one of the {kind} that it changed")
            if kind == "variables" and after:
                name, hint = (
                    f"@{key}",
                    f"to undo it all the same, first write let {key} = {as_written(row.slot.value)[:200]}",
                )
            raise Refusal(f"the round cannot be undone: {name} has been changed again since", hint)
        table.restore(key, before)
    _note_in_other_battles(draft, number, changes, draft.source)


def _put_back_troops(draft: Draft, game: Game, rows: Rows, deployed: set[int]) -> None:
    """Restore the troops of a checkpoint.

    Groups may have been split or merged in the battle, while their army gained or lost others outside it.
    """
    then = {int(key) for kind, key in rows if kind == "units"}
    newer = [game.units[member] for member in deployed - then if member in game.units]
    roster.delete_units(game, newer)
    for formation in {unit.formation for unit in newer}:
        roster.dissolve_if_empty(game, game.formations[formation])
    for (kind, key), data in rows.items():
        if kind == "formations":
            _put_back_formation(game, draft.table_of_rows(kind).record.decode(data), then)
        elif kind in ("units", "commanders"):
            draft.table_of_rows(kind).restore(key, data)
    for member in then:
        game.campaign.recovering[member] = True


def _put_back_formation(game: Game, old: Formation, units: set[int]) -> None:
    present = game.formations[old.id]
    members = units.union(each for each in present.members if each in game.units)
    holders = {each for each in present.attached if each in game.formations}
    holders.update(game.units[member].formation for member in units.intersection(old.members))
    old.members = list(dict.fromkeys(each for each in (*old.members, *present.members) if each in members))
    old.attached = list(dict.fromkeys(each for each in (*old.attached, *present.attached) if each in holders))
    old.numbered = {
        number: each for number, each in sorted((present.numbered | old.numbered).items()) if each in members
    }
    old.player = present.player
    if not (bearers := names.all_called(game, old.name)):
        names.declare(game, Named(old.name, old.kind, old.id))
    elif all(each.id != old.id for each in bearers):
        raise Refusal(f'the round cannot be undone: the name "{old.name}" has been given to another since', _HINT)
    game.formations[old.id] = old


def _reopen(draft: Draft, game: Game, rows: Rows) -> None:
    campaign, number = game.campaign, game.number
    battle = campaign.battles[number]
    draft.standing_orders(number).clear()
    for each in () if battle.over else battle.committed:
        del campaign.commitments[each]
    for (kind, key), data in rows.items():
        if kind not in ("units", "formations", "commanders", "commitments"):
            draft.table_of_rows(kind).restore(key, data)
    campaign.open_battles[number] = True
    battle.captain, battle.committed = False, []
    for (_, key), data in (row for row in rows.items() if row[0][0] == "commitments"):
        who = game.formations.get(int(key)) or game.commanders[int(key)]
        battles.commit(game, who, draft.commitments.record.decode(data).side)
    players.require_one_side_each(game, battle.sides[0].armies)


def drop_entered_faces(draft: Draft, battle: Battle[Scene]) -> None:
    """Forget the entered faces that the battle's undone rounds would take again."""
    number = max(1, battle.rounds_begun)
    while checkpoint := draft.checkpoints.get(_key(battle, number)):
        checkpoint.dice.to_repeat = [draw for draw in checkpoint.dice.to_repeat if draw.key is not None]
        number += 1


def forget_undone_rounds(draft: Draft, battle: Battle[Scene]) -> None:
    number = battle.round
    while draft.checkpoints.pop(_key(battle, number), None):
        number += 1


def hold_orders_again(draft: Draft, battle: Battle[Scene]) -> None:
    """Give the coming round back its held orders, if it was undone along with the one before."""
    if checkpoint := draft.checkpoints.get(_key(battle, battle.round)):
        then = draft.table_of_rows("battles").record.decode(_rows_of(checkpoint)["battles", str(battle.number)])
        battle.held, battle.readiness, battle.left_to_the_captain = then.held, then.readiness, then.left_to_the_captain


def _compressed(rows: Rows) -> bytes:
    return compress(json.encode(saved(rows)))


def _rows_of(checkpoint: Checkpoint) -> Rows:
    try:
        return unsaved(_ROWS.decode(expand(checkpoint.rows, _MOST_BYTES)))
    except MsgspecError:
        raise Damaged from None

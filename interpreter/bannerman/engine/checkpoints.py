"""`undo round`: taking back one battle's last round, whatever has happened elsewhere since.

As each round begins, the battle's own rows are saved: the battle, its troops, their formations and
commanders, and its standing orders. Undoing the round puts those back, and leaves the rest alone.
"""

import zlib
from hashlib import sha256

from msgspec import MsgspecError, json, structs

from bannerman.dice.source import Tape
from bannerman.engine import battles, names, players, roster
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import Battle, Checkpoint, Formation, Named, Scene, Unit
from bannerman.events.field import RoundUndone
from bannerman.refusal import Refusal
from bannerman.storage.history import SavedRows, saved, unsaved
from bannerman.storage.rows import Damaged, Overlay, Rows
from bannerman.text.names import fold

_HINT = "take that back first with undo, or put things right with set"
_ROWS = json.Decoder(SavedRows)


def _key(battle: Battle[Scene], round_number: int) -> str:
    return f"{battle.number}.{round_number}"


def latest(draft: Draft, battle: Battle[Scene]) -> Checkpoint | None:
    """There is none for a round that began in a campaign of format 1."""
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
    """Called as a round begins."""
    tables = ((draft.table_of_rows(kind), keys) for kind, keys in _own_keys(draft, battle).items())
    rows = {(table.kind, str(key)): table.dump(key) for table, keys in tables for key in keys}
    undone = draft.checkpoints.get(_key(battle, battle.round))
    checkpoint = Checkpoint(zlib.compress(json.encode(saved(rows)), 1), undone.dice if undone else Tape())
    draft.checkpoints[_key(battle, battle.round)] = checkpoint
    return checkpoint


def note_arrival(draft: Draft, battle: Battle[Scene], units: list[Unit]) -> None:
    """Called before they arrive, so that undoing the last round sends them back as they were."""
    if checkpoint := latest(draft, battle):
        formations = {number for unit in units for number in (unit.army, unit.formation)}
        leaders = {draft.campaign.formations[number].leader for number in formations} - {0}
        keys = {"units": {unit.id for unit in units}, "formations": formations, "commanders": leaders}
        rows = {(kind, str(key)): draft.table_of_rows(kind).dump(key) for kind in keys for key in sorted(keys[kind])}
        checkpoint.rows = zlib.compress(json.encode(saved(rows | _rows_of(checkpoint))), 1)


def note_changes(draft: Draft, battle: Battle[Scene], earlier: Rows, later: Rows) -> None:
    """Note what a statement in the middle of a round changed outside its battle, to go back with the round."""
    if checkpoint := latest(draft, battle):
        before, after = Overlay(draft.source, earlier), Overlay(draft.source, later)
        pairs = ((key, before.fetch(*key), after.fetch(*key)) for key in earlier | later)
        checkpoint.outside += [(*key, old, new) for key, old, new in pairs if old != new]


def note_ending(draft: Draft, battle: Battle[Scene]) -> None:
    if checkpoint := latest(draft, battle):
        checkpoint.ending = _hash_of_troops(draft, battle)


def _hash_of_troops(draft: Draft, battle: Battle[Scene]) -> bytes:
    """An army may gain or lose other troops without changing this."""
    campaign = draft.campaign
    units = [campaign.units.get(member) for side in battle.sides for member in side.deployed]
    formations = (campaign.formations[unit.formation] for unit in units if unit)
    armies = (campaign.formations[army] for side in battle.sides for army in side.armies)
    bare = {
        each.id: structs.replace(each, members=[], attached=[], numbered={}, player="")
        for each in (*armies, *formations)
    }
    commanders = [campaign.commanders.get(number) for number in battle.committed]
    return sha256(json.encode([units, bare, commanders])).digest()


def undo_round(draft: Draft, game: Game) -> None:
    battle = draft.campaign.battles[game.number]
    checkpoint = _undoable(draft, battle)
    rows = _rows_of(checkpoint)
    number, deployed = battle.rounds_begun, {member for side in battle.sides for member in side.deployed}
    _put_back_outside(draft, checkpoint, rows)
    _put_back_troops(draft, game, rows, deployed)
    _reopen(draft, game, rows)
    checkpoint.dice.rewind()
    draws = checkpoint.dice.to_repeat
    positions = [at for draw in draws if draw.key is not None for at in range(draw.first, draw.first + draw.count)]
    game.report(RoundUndone(number, battle.title, positions, sum(draw.key is None for draw in draws)))


def note_outside_use(draft: Draft, battle: Battle[Scene], how: str) -> None:
    if checkpoint := latest(draft, battle):
        checkpoint.used_outside = how


def _undoable(draft: Draft, battle: Battle[Scene]) -> Checkpoint:
    if not battle.rounds_begun:
        raise Refusal(f"no round of battle {battle.number} has been fought", "undo takes back the last statement")
    checkpoint = latest(draft, battle)
    if not checkpoint:
        problem = f"round {battle.rounds_begun} began under Bannerman 0.1.0, which kept no way back for one round"
        raise Refusal(problem, "undo takes back one statement at a time")
    changed = battle.over and checkpoint.ending != _hash_of_troops(draft, battle)
    if changed or checkpoint.used_outside:
        how = checkpoint.used_outside or "used or changed"
        raise Refusal(
            f"round {battle.rounds_begun} cannot be undone: its troops have since been {how} outside the battle", _HINT
        )
    return checkpoint


def _put_back_outside(draft: Draft, checkpoint: Checkpoint, own_rows: Rows) -> None:
    for kind, key, before, after in reversed(checkpoint.outside):
        if (kind, key) not in own_rows:
            table = draft.table_of_rows(kind)
            if table.record.differs(table.dump(table.key_of(key)), after):
                problem = f"the round cannot be undone: one of the {kind} that it changed has been changed again since"
                raise Refusal(problem, _HINT)
            table.restore(key, before)


def _put_back_troops(draft: Draft, game: Game, rows: Rows, deployed: set[int]) -> None:
    """Groups may have been split or merged in the battle, while their army gained or lost others outside it."""
    then = {int(key) for kind, key in rows if kind == "units"}
    newer = [game.units[member] for member in deployed - then if member in game.units]
    roster.strike_off(game, newer)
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
    named = names.find(game, old.name)
    if named and named.id != old.id:
        raise Refusal(f'the round cannot be undone: the name "{old.name}" has been given to another since', _HINT)
    game.campaign.names[fold(old.name)] = Named(old.name, old.kind, old.id)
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
        battles.commit(game, who, draft.table("commitments").record.decode(data).side)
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
    """If the coming round was undone along with the one before, it gets back the orders that were held for it."""
    if checkpoint := draft.checkpoints.get(_key(battle, battle.round)):
        then = draft.table("battles").record.decode(_rows_of(checkpoint)["battles", str(battle.number)])
        battle.held, battle.readiness, battle.left_to_the_captain = then.held, then.readiness, then.left_to_the_captain


def _rows_of(checkpoint: Checkpoint) -> Rows:
    try:
        return unsaved(_ROWS.decode(zlib.decompress(checkpoint.rows)))
    except (zlib.error, MsgspecError):
        raise Damaged from None

"""Compressing rows with zlib, and expanding them within a limit."""

import zlib

from bannerman.storage.rows import Damaged

# Most rows are too short to compress well alone, so zlib starts from these pieces of typical ones.
# They are part of the file format, and can never change, even if a field that they name does.
_DICTIONARY = (
    b'{"type":"clashed","first":{"name":"","men":100,"sources":[{"cause":{"sort":"size","subject":"soldiers",'
    b'"amount":100},"dice":[],"tactic":"","troops":[],"terrain":"","difference":1,"scaled":1,"row":[{"type":'
    b'"casualties","won":true,"percent":20,"men_before":100,"lost":20,"healing":"","returned":0,"ground":"holds",'
    b'"contingents":[{"count":100,"kind":"soldiers","race":"human","level":2}],"tactic":"","shown_tactic":"",'
    b'"fatigue":"none","fatigue_spent":false,"healing_carried":[0,1],"hidden":false,"has_clashed":false,"ground":0,'
    b'"deployed_with":100}]{"type":"rolled","roll":{"formula":"1d6","terms":[{"end":3,"faces":[{"value":3,"die":'
    b'{"type":"battle_opened","number":1,"rulebook":"War and Dragon Combat","measure":"morale","sides":[{"armies":["'
    b'{"type":"round_began","number":1,"in_battle":1},{"type":"ruling_applied","name":"spares","text":"'
    b'{"type":"engaged","first":"","second":"","role":"pair","rolls":2,"matched":2,"by_captain":true,"in_battle":1},'
    b'{"type":"opposed_roll","first":{"name":"","dice":[{"sides":20,"face":1,"position":1}],"bonuses":[{"amount":1,'
    b'"reason":"flank"}],"total":2},"second":{"name":"","winner":"","roll_number":"1.1"},{"type":"morale_lost",'
    b'"unit":"","amount":1,{"type":"round_ended",{"type":"battle_ended","because":"holds the field","cards":['
    b'{"name":"","status":"fighting","men":1000,"morale":5,"max_morale":5,"opponent":"}],"score":5.0,"gone":{}},'
    b'[1,[{"type":"time_passed","weeks":1,"real_days":0,"week":1,"days_carried":0},{"type":"recovered","card":'
    b'[1,[{"type":"raised","name":"","army":"","troops":[{"count":1000,"kind":"soldiers"}],"sub_units":[1000,1000],'
    b'"audience":{"armies":[1],"once_there_are_players":true}}]]'
    b'[1,{"rows":[["game","counters",[1,{"last_id":1,"battles":1,"weeks":1,"days":0,"has_bonuses":false}]],'
    b'["game","dice",[1,{"key":"","position":1}]],["names","",null],["recovering","1",[1,true]],["open battles","1",'
    b'null],["checkpoints","1.1",null]],"below":1,"patches":[]}]'
    b'[["battles","1",[1,{"scene":{"overturns":{"1":{"families":[],"mages":false,"scorpions":0,"shots":{}}},'
    b'"hostages":{},"blow":null,"duel":null},"agenda":[],"question":null,"cited":["spares","captain","ties",'
    b'"support"],"contestants":[],"victor":0,"number":1,"sides":[{"names":[""],"armies":[1],"deployed":[1],'
    b'"line":{},"roving":{}}],"terrain":"","place":"","week":0,"round":1,"rounds_begun":1,"rolls":0,"orders":{},'
    b'"held":[],"readiness":{},"left_to_the_captain":[],"minutes_extended":0,"reopened_after":0,"committed":[1],'
    b'"captain":true,"over":false,"winner":null}]],["commitments","1",[1,{"battle":1,"side":0}]],'
    b'["formations","1",[1,{"id":1,"name":"","kind":"army","army":1,"numbered":{"1":2},"members":[2],"attached":[],'
    b'"leader":0,"player":"","bonuses":[],"families":[],"mages":0,"scorpions":0,"overturn":"first","flee":"always",'
    b'"own_flee":"","raised_as":[]}]],["units","1",[1,{"id":1,"name":"","army":1,"formation":1,"men":1000,'
    b'"contingents":[],"in_line":true,"status":"ready","battle":0,"side":0,"opponent":0,"commander":0,"held_by":"",'
    b'"wave":0,"bonuses":[],"morale":5,"max_morale_change":0,"retreats":0,"defeated":false,"enlisting_tried":false,'
    b'"dragon":null,"starting_morale":5,"heartened_by":0,"dealt_damage":false,"has_flanked":false,"engaged_in":0,'
    b'"duelled_in":0,"tried_withdrawal_in":0}]]'
)
# A small window makes the compressor cheap to copy for each row. With it, zlib's header starts with X, as no JSON does.
_COMPRESSOR, _HEADER = zlib.compressobj(level=3, wbits=13, memLevel=5, zdict=_DICTIONARY), b"X"
_SHORTEST_WORTH_IT = 300
_HIGHEST_RATIO = 100


def compress(data: bytes) -> bytes:
    compressor = _COMPRESSOR.copy()
    return compressor.compress(data) + compressor.flush()


def expand(data: bytes, limit: int) -> bytes:
    """Decompress zlib data. Raises `Damaged` if it is broken, or holds more than `limit` bytes."""
    decompressor = zlib.decompressobj(zdict=_DICTIONARY)
    try:
        expanded = decompressor.decompress(data, limit + 1)
    except zlib.error:
        raise Damaged from None
    if len(expanded) > limit or not decompressor.eof:
        raise Damaged
    return expanded


def pack(row: bytes) -> bytes:
    """Return a row as the file stores it. One that compresses too well for `unpack` to accept is padded."""
    if len(row) < _SHORTEST_WORTH_IT and not row.startswith(_HEADER):
        return row
    return compress(row).ljust(len(row) // _HIGHEST_RATIO + 1, b"\0")


def unpack(stored: bytes) -> bytes:
    """Return the row that `pack` was given. A hostile file cannot expand to more than a fixed multiple of its size."""
    return expand(stored, len(stored) * _HIGHEST_RATIO) if stored.startswith(_HEADER) else stored

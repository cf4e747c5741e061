"""Rows are compressed in the campaign file."""

import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bannerman import CampaignError, Session
from bannerman.storage import compression
from bannerman.storage.rows import Damaged
from helpers import ROOT

FIVE_STATEMENTS = "army A{0} 2000; army B{0} 1000; deploy A{0} vs B{0}; fight; advance 1 week\n"


@given(st.binary(max_size=300))
@example(b"X")
@example(bytes(1_000_000))
def test_any_row_comes_back_as_it_was(row):
    assert compression.unpack(compression.pack(row)) == row


def test_the_dictionary_never_changes():
    assert zlib.adler32(compression._DICTIONARY) == 0x6802147B


@pytest.mark.parametrize("spoil", [lambda data: data[:-1], lambda data: data[:20] + b"?" + data[21:]])
def test_broken_data_is_damage(spoil):
    with pytest.raises(Damaged):
        compression.unpack(spoil(compression.pack(bytes(range(200)) * 2)))


def test_nothing_expands_past_its_limit():
    assert compression.expand(zlib.compress(bytes(1000)), 1000) == bytes(1000)
    with pytest.raises(Damaged):
        compression.expand(zlib.compress(bytes(1001)), 1000)


def test_a_row_that_expands_too_far_is_refused_although_its_checksum_is_right(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run("let x = 1")
    row = compression.compress(b'[2,{"value":["number","1"]}]' + b" " * 1_000_000)
    with closing(sqlite3.connect(tmp_path / "war", isolation_level=None)) as database:
        checksum = zlib.crc32(b"variables\nx" + row)
        database.execute("UPDATE records SET data = ?, checksum = ? WHERE kind = 'variables'", (row, checksum))
    with Session(campaign=tmp_path / "war") as session, pytest.raises(CampaignError, match="damaged"):
        session.run("print @x")


def test_a_statement_takes_under_1500_bytes_and_all_can_be_undone(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run("".join(map(FIVE_STATEMENTS.format, range(40))))
        assert (tmp_path / "war").stat().st_size < 200 * 1500
        session.run("undo\n" * 199)
        assert session.evaluate("armies") == ["A0"]


@pytest.mark.parametrize("name", ["format-1-sealed", "format-2-hosted"])
def test_an_old_file_shrinks_when_it_is_migrated(tmp_path, name):
    war = shutil.copyfile(ROOT / "tests" / "campaigns" / f"{name}.campaign", tmp_path / "war")
    before = war.stat().st_size
    with Session(campaign=war) as session:
        session.run("let x = 1")
    assert war.stat().st_size < 0.7 * before

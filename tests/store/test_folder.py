import os
import sqlite3

import pytest

from gleanery.project.tokens import own_token
from gleanery.store import database
from gleanery.store.folder import create_file, link, name_after


def test_nothing_needs_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    for content in (b"first", b"second"):
        create_file(tmp_path / "token", content)
    link(tmp_path / "token", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == b"first"


def test_a_damaged_token_is_replaced(tmp_path, caplog):
    (tmp_path / "token").write_bytes(b"ab\xe3d")
    assert (own_token(tmp_path / "token").isascii(), "damaged" in caplog.text) == (True, True)


def test_a_database_in_a_read_only_folder_is_read_and_leaves_no_file(tmp_path, monkeypatch):
    arguments = tmp_path / "a.sqlite", "create table t (x); insert into t values (7)", 1
    database.connect(*arguments).close()
    monkeypatch.setattr(os, "access", lambda *_: False)
    reader = database.connect(*arguments)
    assert (reader.execute("select x from t").fetchall(), [*tmp_path.iterdir()]) == ([(7,)], [arguments[0]])
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        reader.execute("delete from t")
    reader.close()


@pytest.mark.parametrize("latest", ["", "20200101-000000-000000-ffff", "29991231-235959-999999-ffff"])
def test_names_rise_whatever_the_clock_says(latest):
    assert name_after(name_after(latest)) > latest

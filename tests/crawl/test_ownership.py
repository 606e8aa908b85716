"""The crawl database has one owner, and its SQL one home."""

import ast
import re
from pathlib import Path

import gleanery
from gleanery.frontier.url_record import UrlRecord

SOURCE = Path(gleanery.__file__).parent
FILES = [*SOURCE.glob("crawl/*.py"), *SOURCE.glob("frontier/*.py")]


def test_only_crawldb_changes_a_record():
    def writes_a_field(node):
        is_write = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        return is_write and node.attr in UrlRecord.__struct_fields__ and ast.unparse(node.value) != "self"

    writers = {path.name for path in FILES if any(map(writes_a_field, ast.walk(ast.parse(path.read_text()))))}
    # `status` adds up an `on_topic` of its own.
    assert writers == {"crawldb.py", "status.py"}


def test_the_sql_is_in_one_file_and_suits_sqlite_3_34():
    assert [path.name for path in FILES if re.search(r"sqlite3|\.execute", path.read_text())] == ["tables.py"]
    assert not re.search(r"on conflict do|returning|drop column", (SOURCE / "frontier/tables.py").read_text())

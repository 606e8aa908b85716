import ast
import re
from pathlib import Path

import gleanery

# RHEL 9 has SQLite 3.34, which lacks these.
TOO_NEW = re.compile(
    r"on\s+conflict\s+do\s+update|\b(?:insert|update|delete)\b.*\breturning\b|drop\s+column|as\s+materialized"
    r"|\)\s*strict\b|\bunixepoch\(|\b(?:right|full)\s+(?:outer\s+)?join\b",
    re.IGNORECASE | re.DOTALL,
)


def test_no_statement_needs_a_sqlite_later_than_3_34():
    assert TOO_NEW.search("insert into t values (1) on conflict do update set x = 2")
    trees = [ast.parse(path.read_text()) for path in Path(gleanery.__file__).parent.rglob("*.py")]
    texts = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert [text for text in texts if isinstance(text, str) and TOO_NEW.search(text)] == []

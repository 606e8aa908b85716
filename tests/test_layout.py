import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = sorted((ROOT / "src").rglob("*.py"))


def test_every_file_of_tests_is_collected(request):
    """pytest passes over folders with names such as `build`, and files with the wrong name, without a word."""
    if request.config.args_source != pytest.Config.ArgsSource.TESTPATHS or request.config.option.keyword:
        pytest.skip("only some of the tests were asked for")
    holding_tests = {path for path in (ROOT / "tests").rglob("*.py") if re.search(r"(?m)^def test_", path.read_text())}
    assert holding_tests - {item.path for item in request.session.items} == set()


def test_no_two_classes_share_a_name():
    modules = (ast.parse(path.read_text()) for path in SOURCES)
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []

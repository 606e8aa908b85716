import shutil

import pytest

from gleanery.parse import versions
from gleanery.parse.config import ParseConfig


def forget():
    for function in (versions.code_version, versions._modules, versions._imports):
        function.cache_clear()


@pytest.mark.parametrize(
    ("changed", "stages"),
    [
        ("extract/links.py", (True, False)),
        ("extract/main_text.npz", (True, False)),
        ("duplicates/sketches.py", (False, True)),
        ("topic/features.py", (False, True)),
        ("records.py", (True, True)),
        ("search/engine.py", (False, False)),
        ("__init__.py", (False, False)),
    ],
)
def test_a_stage_is_outdated_by_its_own_code_alone(tmp_path, monkeypatch, changed, stages):
    before = ParseConfig(1, for_topics=False)
    copy = shutil.copytree(versions._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__", "web"))
    (copy / changed).write_bytes((copy / changed).read_bytes() + b"\n")
    monkeypatch.setattr(versions, "_PACKAGE", copy)
    forget()
    after = ParseConfig(1, for_topics=False)
    forget()
    assert (after.extraction_code != before.extraction_code, after.analysis_code != before.analysis_code) == stages

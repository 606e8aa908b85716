"""A stage's version is a digest of its code, so nobody has to remember to raise a number.

What is cached under a version is made again exactly when the code that made it has changed, and a release that leaves
a stage alone keeps its results.
"""

import re
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^ *from gleanery([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_version(module: str, without: tuple[str, ...] = ()) -> str:
    """Of a module such as `parse.cache`, all of ours that it imports, and the weights that lie beside them."""
    code: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in code and name not in without and (path := _path(name)):
            code[name] = source = path.read_bytes()
            for parent, names in _IMPORT.findall(source):
                waiting += [f"{parent.decode()}{last}"[1:] for last in ("", *_dotted(names))]
    digest = xxh3_64()
    for name in sorted(code):
        digest.update(code[name])
    for package in sorted({name.partition(".")[0] for name in code}):
        for path in sorted((_PACKAGE / package).glob("*.*")):
            if path.suffix != ".py" and path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


def _path(module: str) -> Path | None:
    """None for a name that is no module, and for the top package, which holds the release's number."""
    base = _PACKAGE.joinpath(*module.split("."))
    paths = (base.with_suffix(".py"), base / "__init__.py") if module else ()
    return next((path for path in paths if path.is_file()), None)


def _dotted(names: bytes) -> list[str]:
    return [f".{name}" for name in re.findall(r"\b[a-z]\w*", names.decode())]

"""A stage's version is a digest of its code, so nobody has to remember to raise a number.

What is cached under a version is made again exactly when the code that made it has changed, and a release that leaves
a stage alone keeps its results.
"""

import re
from functools import cache
from pathlib import Path

from xxhash import xxh3_64

_PACKAGE = Path(__file__).parents[1]
_OPENING_BYTES = 1 << 18
_IMPORT = re.compile(r"^ *from gleanery([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_version(module: str, without: tuple[str, ...] = ()) -> str:
    """A digest of a module such as `parse.cache`, all of ours that it imports, and the weights that lie beside them."""
    found: set[str] = set()
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in found and name not in without and name in _modules():
            found.add(name)
            waiting += _imports(name)
    digest = xxh3_64()
    for name in sorted(found):
        digest.update(_digest(_modules()[name]))
    for package in sorted({name.partition(".")[0] for name in found}):
        for path in sorted(_weights(package)):
            digest.update(_digest(path))
    return digest.hexdigest()[:10]


@cache
def _modules() -> dict[str, Path]:
    """The top package is left out, as it holds the release's number."""
    paths = (path for path in _PACKAGE.rglob("*.py") if path != _PACKAGE / "__init__.py")
    start = len(_PACKAGE.parts)
    return {".".join(path.parts[start:]).removesuffix(".py").removesuffix(".__init__"): path for path in paths}


@cache
def _imports(module: str) -> list[str]:
    """All the names that might be modules."""
    statements = _IMPORT.findall(_modules()[module].read_text("utf-8"))
    names = ((parent, ["", *(f".{name}" for name in re.findall(r"\w+", names))]) for parent, names in statements)
    return [f"{parent}{last}"[1:] for parent, lasts in names for last in lasts]


def _weights(package: str) -> list[Path]:
    return [path for path in (_PACKAGE / package).rglob("*.*") if path.suffix not in (".py", ".pyc")]


@cache
def _digest(path: Path) -> bytes:
    """A large table is known by its size and its opening, which spares every command the reading of it."""
    with path.open("rb") as file:
        return xxh3_64(file.read(_OPENING_BYTES), seed=path.stat().st_size).digest()

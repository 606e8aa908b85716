"""Gleanery: a topic and a few URLs in, a fast faceted search engine out.

Start with `Project`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gleanery.errors import GleaneryError
    from gleanery.project import Project
    from gleanery.queries import Query

__version__ = "0.3.0.dev0"
__all__ = ["GleaneryError", "Project", "Query"]

_HOMES = {"GleaneryError": "errors", "Project": "project", "Query": "queries"}


def __getattr__(name: str) -> object:
    """Import on first use, as worker processes and `--help` need none of these."""
    if name not in _HOMES:
        raise AttributeError(f"module 'gleanery' has no attribute {name!r}")
    return getattr(import_module(f"gleanery.{_HOMES[name]}"), name)

"""What mining finds on one site."""

from msgspec import Struct


class Label(Struct, frozen=True, array_like=True):
    """One value of one item, with the list page that says so."""

    name: str
    value: str
    evidence: str


class DrillDown(Struct, frozen=True, array_like=True):
    """The condition name=value leads from the list `parent` to the list `child`, which holds `size` items."""

    parent: str
    child: str
    name: str
    value: str
    size: int


class SiteFacets(Struct, frozen=True):
    labels: dict[str, tuple[Label, ...]] = {}
    """By the item's URL."""
    lists: frozenset[str] = frozenset()
    graph: tuple[DrillDown, ...] = ()

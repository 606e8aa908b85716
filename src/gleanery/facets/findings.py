"""What mining finds on one site. None of it depends on the settings, so it can be kept until the site changes."""

from msgspec import Struct

from gleanery.records import Facets


class Label(Struct, frozen=True, array_like=True):
    """A label gives one item one value, and names the page that says so."""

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


class Proposal(Struct, frozen=True):
    """A proposal is a filter with too little evidence to be shown until the operator accepts it."""

    name: str
    why: str
    labels: dict[str, tuple[Label, ...]]


class SiteFacets(Struct, frozen=True):
    """These are the filters of one host. Labels and quantities are keyed by the item's URL."""

    labels: dict[str, tuple[Label, ...]] = {}
    lists: frozenset[str] = frozenset()
    graph: tuple[DrillDown, ...] = ()
    doubtful: tuple[Proposal, ...] = ()
    quantities: dict[str, Facets] = {}
    """The numbers that items state, such as a price, and their units."""

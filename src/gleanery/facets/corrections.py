"""The operator's corrections, as changes to the settings.

The operator names a filter as it is shown now. Each entry that is written names it as it was found, so no entry
depends on another, and deleting one undoes that correction alone. `found` is `FacetReport.found`.
"""

from collections.abc import Collection

from msgspec.structs import replace

from gleanery.errors import UsageError
from gleanery.facets.options import BUILT_IN, FacetOptions
from gleanery.facets.report import FacetReport
from gleanery.facets.schema import proposal_key
from gleanery.facets.spelling import Spellings, fold

_LONGEST_NAME = 60


def renamed(options: FacetOptions, found: Collection[str], name: str, new_name: str) -> FacetOptions:
    """Show a filter under another name. If a filter has that name already, the two become one."""
    new_name = " ".join(new_name.split())
    if not 0 < len(new_name) <= _LONGEST_NAME or ":" in new_name or new_name.startswith("-"):
        raise UsageError(f"A filter's name has from 1 to {_LONGEST_NAME} characters, no colon, and no leading minus.")
    sources = _sources(options, found, name)
    if fold(new_name) in BUILT_IN and fold(new_name) not in sources:
        raise UsageError(f"{new_name!r} is the name of a built-in filter. Choose another.")
    spelling = Spellings(dict.fromkeys(sources, 1), options.rename, {})
    kept = {old: new for old, new in options.rename.items() if spelling[old] not in sources}
    return replace(options, rename=kept | {source: new_name for source in sources if source != new_name})


def merged(options: FacetOptions, found: Collection[str], name: str, value: str, new_value: str) -> FacetOptions:
    """Show a value as another, together with those that were merged into it."""
    if not (new_value := " ".join(new_value.split())):
        raise UsageError("Give the value to show in its place.")
    merge = dict(options.merge)
    for source in _sources(options, found, name):
        own = {old: new_value if fold(new) == fold(value) else new for old, new in merge.get(source, {}).items()}
        merge[source] = {old: new for old, new in ({value: new_value} | own).items() if old != new}
    return replace(options, merge={source: own for source, own in merge.items() if own})


def hidden(options: FacetOptions, found: Collection[str], name: str, value: str = "") -> FacetOptions:
    """Leave out a filter, or one of its values."""
    entries = [f"{source}:{value}" if value else source for source in _sources(options, found, name)]
    return replace(options, hide=tuple(dict.fromkeys((*options.hide, *entries))))


def accepted(options: FacetOptions, report: FacetReport, entry: str) -> FacetOptions:
    """Show a doubtful filter, given as "site/name"."""
    doubtful = {proposal_key(known): known for known in (f"{each.site}/{each.name}" for each in report.doubtful)}
    if (known := doubtful.get(proposal_key(entry))) is None:
        raise UsageError(f"{entry!r} is not a doubtful filter. Those are: {', '.join(doubtful.values()) or 'none'}.")
    return replace(options, accept=tuple(dict.fromkeys((*options.accept, known))))


def _sources(options: FacetOptions, found: Collection[str], name: str) -> list[str]:
    """The filters, as they were found, that are shown under this name. Spellings of one name count once."""
    spelling = Spellings(dict.fromkeys(found, 1), [name, *options.rename, *options.rename.values()], {})
    shown = {spelling[old]: spelling[new] for old, new in options.rename.items()}
    sources = [each for each in found if each == spelling[each] and shown.get(each, each) == spelling[name]]
    if not sources:
        raise UsageError(f"There is no filter named {name!r}.")
    return sources

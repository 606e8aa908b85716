"""A page's sections are stored in columns, so that showing a hit need not decode them all."""

from array import array
from bisect import bisect_right

from msgspec import Struct

from gleanery.index.names import heading_names, term_names
from gleanery.structure import BlockKind, Section

_NONE = -1
_NAME_BYTES = 4


class SectionTable(Struct, frozen=True, array_like=True):
    """A section table holds the sections of one page. Numbers are packed as 32-bit integers."""

    starts: bytes
    ends: bytes
    parents: bytes
    kinds: bytes
    anchors: str
    """One a line."""
    names: bytes
    named: bytes
    """The section that has each of the names."""

    @classmethod
    def of(cls, text: str, sections: tuple[Section, ...]) -> "SectionTable":
        parents, names, named = array("i"), array("I"), array("i")
        for number, section in enumerate(sections):
            parent = number - 1
            while parent != _NONE and sections[parent].end <= section.start:
                parent = parents[parent]
            parents.append(parent)
            own = sorted((term_names if section.kind == BlockKind.TERM else heading_names)(section.title(text)))
            names.extend(own)
            named.extend([number] * len(own))
        return cls(
            starts=array("i", [section.start for section in sections]).tobytes(),
            ends=array("i", [section.end for section in sections]).tobytes(),
            parents=parents.tobytes(),
            kinds=bytes(section.kind for section in sections),
            anchors="\n".join(section.anchor.replace("\n", " ") for section in sections),
            names=names.tobytes(),
            named=named.tobytes(),
        )

    def sections(self) -> tuple[Section, ...]:
        return tuple(map(Section, _numbers(self.starts), _numbers(self.ends), self.kinds, self.anchors.split("\n")))

    def around(self, offset: int) -> list[Section]:
        """The sections that hold a place in the text, innermost first."""
        if not self.kinds:
            return []
        starts, ends, parents = _numbers(self.starts), _numbers(self.ends), _numbers(self.parents)
        number, found = bisect_right(starts, offset) - 1, []
        anchors = self.anchors.split("\n", number + 1)
        while number != _NONE:
            if offset < ends[number]:
                found.append(Section(starts[number], ends[number], self.kinds[number], anchors[number]))
            number = parents[number]
        return found

    def start_of(self, name: int) -> int | None:
        """Where the first section with a name starts."""
        place, unaligned = divmod(self.names.find(array("I", [name]).tobytes()), _NAME_BYTES)
        return None if unaligned else _numbers(self.starts)[_numbers(self.named)[place]]


def _numbers(packed: bytes) -> memoryview:
    return memoryview(packed).cast("i")

"""A link's fragment names a place in a page. This module finds that place in the page's stored text."""

import re
from urllib.parse import unquote

from gleanery.structure import Structure

_TEXT_DIRECTIVE = ":~:text="


def locate(fragment: str, text: str, structure: Structure) -> int | None:
    """The offset of a section's anchor, or else of a text fragment's first words. None if the page has neither."""
    anchor, _, directive = fragment.partition(_TEXT_DIRECTIVE)
    anchors = {section.anchor: section.start for section in reversed(structure.sections) if section.anchor}
    start = anchors.get(unquote(anchor))
    # The form is [prefix-,]start[,end][,-suffix], with any other comma, dash or ampersand escaped.
    quoted = next((part for part in directive.partition("&")[0].split(",") if not part.endswith("-")), "")
    if words := unquote(quoted).split():
        found = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE).search(text, start or 0)
        return found.start() if found else start
    return start

"""Which links of a page belong together, and what does the page call them?

This is the part of facet mining that needs the tree. It judges nothing that takes a second page to judge: whether a
group is a list of items or a menu of filters is settled in `gleanery.facets`.

Read `survey.outline` first. `triage` picks the links, `places` gives each a shape, `labels` reads the words around
it, `controls` turns forms into links, and `pagers` finds the other pages of a list.
"""

from gleanery.extract.outline.survey import Survey, outline

__all__ = ["Survey", "outline"]

"""The attributes that a page states about itself."""

from turbohtml import Document

from gleanery.records import Facets


def declared(document: Document) -> Facets:
    """Facts that make good filters."""
    tags = tuple(filter(None, (meta.attr("content") for meta in document.select('meta[property="article:tag"]'))))
    return {"tag": tags} if tags else {}

"""How does a program use Gleanery?

Through `Project`, which every command calls too. It is a thin face on three parts: a `searcher.Searcher` answers from
the current snapshot, an `indexer.Indexer` imports and builds, and a `daemon` crawls and builds until it is stopped. An
`edge.Edge` has a searcher and nothing else. This package wires other packages together, and holds no algorithm.
"""

from gleanery.project.project import Project

__all__ = ["Project"]

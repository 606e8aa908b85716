"""How are pages laid out on disk, so that a search reads little and a rebuild writes little?

A catalog is a few segments and one table. A segment holds what follows from its pages' words: texts, postings and
vectors. It never changes, so later snapshots link to it. The table holds what a build decided about each page, and
says which row of which segment is that page; a row that it does not name is dead. All statistics are counted over
live rows at query time, so a catalog answers alike whatever its history.

Start with `writer.CatalogPlan` and `catalog.Catalog`. Nothing here ranks.
"""

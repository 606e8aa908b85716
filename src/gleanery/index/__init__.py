"""How are pages laid out on disk, so that a search reads little and a rebuild writes little?

An index is a few segments. Each has Tantivy's postings, and its pages' texts and vectors. These never
change, so later snapshots link to them. Beside them is a table of what the build decided about each row, such as its
authority, or that it is dead. Tantivy cannot change a value without the text; a table is simply written again.

Start with `plan.IndexPlan` and `reader.IndexReader`. `schema` lists the fields. Nothing here ranks.
"""

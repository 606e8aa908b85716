"""Which of the archived pages are searchable, and with what filters and weight?

`pipeline.build` is the whole story, from a `corpus.Corpus` to a published snapshot. It depends on nothing but the
archive and the settings. Its reasons go to the snapshot's `report`.
"""

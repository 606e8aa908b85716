"""This package answers one question: which pages lie in a band of relevance, and by what path was each one found?

The structures are those of Mukhopadhyay and Sinha (2008, 2019), rebuilt from prose descriptions as flat arrays.
They index scores, not words. Read `relevance_index.RelevanceIndex`, which is all that the rest of the product uses.
`discovery` holds the RPaT and the RPaG; `hert` regroups the first, and `ibag` the second.
"""

"""How large is one search engine beside another, and how much of their subject has it still to find?

By capture and recapture (Bharat and Broder 1998): draw pages from each engine, and look for them in the other. Read
`estimate.compare` first. `samplers` draw the pages, `probing` looks for them, and both know an engine only as an
`index.Index`, so a folder and a distant server are measured alike.
"""

SAMPLERS = ("random-query", "random-walk", "random-search", "random-address")
DEFAULT_SAMPLER = "random-query"
MAX_PAGES = 5000
"""How many pages of each engine are examined at most, unless the operator says otherwise."""

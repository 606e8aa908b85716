"""What do the links between pages say about them?

Pages are numbered from 0, and a graph is two arrays with an element for each link: `sources` and `targets`.
Read `rank.link_rank` first. `links` turns the graph round, and `shape` describes it as a whole.
"""

"""What do the links between pages say about them?

Pages are numbered from 0, and a graph is two arrays with an element for each link: `sources` and `targets`.
Read `rank.settle` first. `links` says which links count, and `shape` describes the graph as a whole.
"""

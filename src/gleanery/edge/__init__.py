"""How does a machine near the searchers answer them, whatever becomes of its line to the origin?

`sync.Replica` keeps a verified copy of the snapshot that an `origin.Origin` publishes. A machine with no room for one
keeps a `cache.ReplyCache` instead. On a slow machine, `placement.PlacedEngine` sends some stages of each search on a
`staged_search.StagedSearch` to the origin, where `measurement` shows that this pays.
`project.edge.Edge` wires them together.
"""

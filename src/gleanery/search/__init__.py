"""Which pages answer a query, and in what order?

Start with `engine.Engine.search`, which runs the stages: `plan` reads the query, `retrieval` matches and ranks, and
`counting` and `snippets` present what it found. Each stage is a function of one snapshot and of small values that
can be serialised, so it gives the same answer on any machine that holds that snapshot.
"""

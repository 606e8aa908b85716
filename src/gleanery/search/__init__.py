"""Which pages answer a query, and in what order?

Start with `engine.Engine.search`, which runs the `stages`: plan, embed, retrieve, count facets, make snippets. A stage
asks each `shard` to run small steps on its own pages, and merges the replies. One machine is the case of one shard.
"""

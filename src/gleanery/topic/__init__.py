"""Is this page about the subject?

Start with `definition.Topic`, which is what the operator asked for, and `features.TopicFeatures`,
which is what we keep of a page.
`model.Model` learns a topic from a collection. `assess.assess` applies it at build time, and `judge.Judge` during a
crawl. Only `ontology` reads files.
"""

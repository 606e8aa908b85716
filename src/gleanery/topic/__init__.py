"""Is this page about the subject?

Start with `definition.Topic`, which is what the operator asked for, and `gist.Gist`, which is what we keep of a page.
`assess.assess` judges a whole collection at build time.
"""

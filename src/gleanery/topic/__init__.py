"""This package answers one question: is this page about the subject?

Start with `definition.Topic`, which is what the operator asked for, and `profile.Profile`, which matches its wording
against a page's `features`. `model.fit` widens that to the pages that resemble the matches. `assess.assess` applies it
at build time, and `judge.Judge` during a crawl. Only `ontology` reads the operator's files.
"""

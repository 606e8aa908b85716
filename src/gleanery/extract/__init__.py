"""What does a capture say?

Read `pages.extract` first. `formats` decides what the bytes are. For HTML, `visibility` marks what no reader sees,
`layout` walks the tree once to leave blocks of text, `main_text` chooses among them, and `links`, `metadata`, `dates`
and `language` fill the other fields. `discovery.listed` reads sitemaps and feeds.

It runs no scripts and fetches no style sheets, so it is blind to whatever only they would reveal.
"""

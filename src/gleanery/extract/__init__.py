"""What does a capture say?

Read `pages.extract` first. `formats` decides what the bytes are. For HTML, `visibility` marks what no reader sees,
`layout` walks the tree once to leave blocks of text, `main_text` chooses among them, and `assembly` and `sections` join
those into a text with its structure. `links`, `titles`, `dates`, `metadata` and `language` fill the other fields.
`files` reads every other format, mostly by way of HTML. `discovery.listed` reads sitemaps and feeds.

It runs no scripts and fetches no style sheets, so it is blind to whatever only they would reveal.
"""

"""How do people and programs reach the search engine over HTTP?

Read `app.create_app` first: it puts `gate.Gate` in front of the JSON routes (`api`), the HTML routes (`pages`) and
the XML ones (`feeds`). Each route parses its `parameters`, takes one snapshot, asks it, and renders the answer.
`server.serve` runs the whole on uvicorn, with the `console` and the `monitor` that `operated` adds.
"""

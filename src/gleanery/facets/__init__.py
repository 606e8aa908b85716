"""Which filters does a site already offer, and which pages does each hold?

A site sorts its items into lists, such as Level > Beginner. Reading those lists gives every item its attributes, even
where its own page shows none. The method follows Xie (2021): find the lists, join the pages of each query, follow the
drill-downs and pass their conditions to the items. A wrong filter is worse than a missing one, so doubt means no.

Read `mining.mine` first. It takes one host's pages through these steps:

    pages       what is kept of each page
    results     which pages are lists, and which links are their items
    listings    which pages answer one query
    menus       which links may offer filters; `sections` reads indexes that fit on one page
    captions    which labels name their links
    evidence    how well each menu is supported: shown, doubtful or neither
    naming      which menus are one attribute, and its name
    conditions  which offers can be believed
    backlinks   what items' own links add; `declarations` fits in what their markup states

`schema` unites the filters of all sites with the built-in ones, in one `vocabulary` that the operator's `corrections`
change. `guide` tells the crawler which lists to fetch. All words that the method knows are in `wording`, and all that
it reads from URLs is in `addresses`.
"""

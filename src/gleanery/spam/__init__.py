"""Is a page what it seems to be?

Read `findings` for how evidence adds up, and `inspection.inspect` for the rules that need only the page.
`planted`, `farms` and `doorways` compare pages with one another, and `cloaking` compares fetches of one page.
`soft_errors` knows the error and block pages that servers send in place of the page that was asked for.
"""

"""How does an operator build and run a search engine with no terminal?

Read `app.attach` first: it mounts the console behind `guard.ConsoleGuard`. Most other modules hold the routes of a page
or a few. A route reads its `forms.Form`, calls the project, and answers with one of `views`. After a change, it leaves
a `receipts.Receipt` that says what was done. What is to be shown or changed is decided in `project`.
"""

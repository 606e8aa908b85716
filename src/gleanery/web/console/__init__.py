"""How does an operator build and run a search engine with no terminal?

Read `app.attach` first: it mounts the console behind `guard.ConsoleGuard`. Each other module holds the routes of a few
pages (`overview`, `setup`, `teaching`, `insight`). A route reads its `forms.Form`, calls the project, and answers
with one of `views`. What is to be shown or changed is decided in `project`, and none of it here.
"""

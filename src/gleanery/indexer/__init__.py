"""Which of the archived pages are searchable, and with what filters and weight?

`pipeline.Pipeline` is the whole story, from the archive to a published snapshot. It picks a `workload`, which is all
the pages or only those that a change can affect, takes them through the steps in `decisions`, and writes the result.
A full build depends on nothing but the archive and the settings. Its reasons go to the snapshot's `report`.

The leading process holds only a `corpus`, which is columns of numbers. Whatever needs a page's URL, facts or links is
one of the `tasks`, which sees a partition of the pages and can run on any machine.
"""

from tests.consoles import words
from tests.projects import configure


def test_a_table_of_records_says_what_became_of_them(new_project, console):
    def upload(**spelling):
        mine.post("documents", {"files": ("books.csv", table)}, **spelling)
        mine.settled()
        return mine.page("documents")

    table = "url,title,date\n" + "".join(f"https://example.org/{n},Book {n},01/02/2024\n" for n in range(3))
    configure(project := new_project(), build={"remove": ["https://example.org/1"]})
    mine = console(project)

    page = upload()
    assert '<details id="spelling" open>' in page
    assert "could be day first or month first" in words(page) and "and upload it again" in words(page)

    assert "3 added. 2 searchable. 1 left out: removed" in words(upload(date_order="day-first"))
    assert {page.date for page in project.pages()} == {"2024-02-01"}

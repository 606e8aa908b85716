from tests.consoles import words
from tests.loopback import prose
from tests.projects import configure, paths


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


def test_an_owner_s_files_are_kept_whatever_the_topic_until_the_box_is_cleared(new_project, console):
    def upload(**box):
        reply = mine.post("documents", {"files": ("minutes.txt", prose(1))}, **{"asks-keep": "yes"}, **box)
        return words(mine.follow(reply))

    mine = console(project := new_project(topics=[{"description": "beekeeping"}]))
    assert 'name="keep" value="yes" checked' in mine.page("documents")

    assert "is now kept, whatever the topic" in upload(keep="yes")
    mine.settled()
    assert [page.url for page in project.pages()] == ["http://localhost/uploads/minutes.txt"]

    assert "is now judged by the topic" in upload()
    assert project.settings.topics[0].keep == ()


def test_removing_an_upload_can_be_undone_even_after_a_double_click(copy, console):
    mine = console(copy)
    mine.post("documents", {"files": ("minutes.txt", prose(1))})
    receipt = [mine.follow(mine.post("documents/remove", name="minutes.txt")) for _ in range(2)][-1]
    mine.settled()
    assert "/uploads/minutes.txt" not in paths(copy)

    page = [mine.follow(mine.press(receipt, "Undo")) for _ in range(2)][-1]
    mine.settled()
    assert "minutes.txt is back." in page and "1 upload" in words(page)
    assert "/uploads/minutes.txt" in paths(copy)

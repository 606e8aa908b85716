import pytest

from gleanery.records import Page
from gleanery.spam.soft_errors import block_page, soft_404

FILLER = "We moved things about last spring, and some old links broke. " * 6


def reasons(title, text, path="/lessons/7"):
    page = Page(f"https://example.org{path}", title, text)
    return [rejection.reason for rejection in (soft_404(page), block_page(page)) if rejection]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("404 Not Found", ""),
        ("Page not found – Rye Weekly", "Try the search box."),
        ("Rye Weekly", "Sorry, /lessons/7 was not found on this server."),
        ("Rye Weekly", "Sorry, we could not find /lessons/7."),
        ("Error", "Oops! That page can’t be found."),
        ("Error 404", f"We couldn't find the page you were looking for.\n{FILLER}"),
        ("Seite nicht gefunden | Roggen", "Zur Startseite"),
        ("Erreur 404 : page introuvable", "Retour"),
        ("", "お探しのページは見つかりませんでした。"),
        ("页面不存在", "返回首页"),
    ],
)
def test_a_not_found_notice_is_no_page(title, text):
    assert reasons(title, text) == ["soft-404"]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Just a moment...", "Enable JavaScript and cookies to continue"),
        ("example.org", "Checking your browser before accessing example.org."),
        ("Access Denied", "Reference 18.2f"),
        ("Rye Weekly", "You must be logged in to view this page."),
        ("Sign in | Rye Weekly", "Email\nPassword"),
        ("Maintenance", "We're currently down for maintenance. Please come back later."),
        ("Проверка браузера", ""),
    ],
)
def test_a_wall_in_front_of_a_page_is_no_page(title, text):
    assert reasons(title, text) == ["block-page"]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("404 Not Found", f"Page not found\n{FILLER * 3}"),
        ("404 Not Found", "This status indicates that the server has nothing at the address."),
        ("Page not found: how to design a good one", "Keep it short."),
        ("Why a page is not found", "Links rot."),
        ("Access denied", f"Access denied\n{FILLER}"),
        ("Room 404", "Fourth floor"),
        ("Bicycle maintenance", "Oil the chain."),
        ("Lost and found", "Ask at the desk."),
        ("", ""),
    ],
)
def test_a_page_about_such_things_stays(title, text):
    assert reasons(title, text) == []


def test_a_login_form_at_its_own_address_blocks_nothing():
    assert reasons("Sign in", "Email\nPassword", "/account/sign-in") == []

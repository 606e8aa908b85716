import pytest

from gleanery.frontier.actions import is_action

ACTIONS = """
/shop/?add-to-cart=77 /p/mug/?add_to_wishlist=7&x=1 /cart/?remove_item=abc /?action=yith-woocompare-add-product&id=3
/cart/add?id=9 /checkout/cart/add/uenc/aHR0/product/12/ /add-to-cart/12 /index.php?route=checkout/cart/add&product_id=4
/index.php?main_page=index&action=buy_now /w/index.php?title=Tea&action=edit /w/index.php?title=Tea&action=history
/doku.php?id=start&do=revert /posting.php?mode=reply&t=4 /hello/?replytocom=31 /node/12/edit /posts/12/delete
/polls/5/vote/ /wp-login.php?action=logout&_wpnonce=1f /list?unsubscribe=1 /shop/wishlist/index/add/product/61/
"""
ACTIONS_IF_NOFOLLOW = """
/Tea?action=info /start?do=revisions /comments/flag/12 /cart/add /vote?id=3 /page?edit /like/7
/index.php?title=Tea&oldid=41 /doku.php?id=tea&rev=17 /books/tea/revisions /bin/Tea?viewer=diff
"""
PAGES = """
/docs/15/sql-delete.html /docs/2/delete /api/cart/add /commands/remove /2024/05/edit /blog/add-to-cart-buttons/
/index.php?action=history /index.php?action=view&id=3 /search?q=delete /index.php?action=address /?do=editorial
/docs/git-add.html /tag/vote /index.php?page=about&action=history /reference/csrf/
"""
PAGES_EVEN_IF_NOFOLLOW = """
/shop/?filter_colour=red /shop/?orderby=price /watch?v=1 /index.php?action=show /add-ons/
/about/history /?subject=history
"""


@pytest.mark.parametrize(
    ("targets", "plain", "nofollow"),
    [(ACTIONS, True, True), (ACTIONS_IF_NOFOLLOW, False, True), (PAGES_EVEN_IF_NOFOLLOW, False, False)],
)
def test_a_link_is_judged_by_its_target_and_its_marking(targets, plain, nofollow):
    verdicts = {target: (is_action(target), is_action(target, nofollow=True)) for target in targets.split()}
    assert verdicts == dict.fromkeys(targets.split(), (plain, nofollow))


def test_pages_about_actions_are_pages():
    assert [target for target in PAGES.split() if is_action(target)] == []

"""A faceted application that can be dressed in many ways. Its item pages show none of their attributes."""

import random
from dataclasses import dataclass, field
from hashlib import sha1
from urllib.parse import parse_qsl, urlencode

from tests.facets.crawling import article, document

ENGLISH = {
    "attributes": {"fabric": ["Wool", "Linen", "Raw silk"], "price": ["Under $10", "$10 – $50", "Over $50"]},
    "all": "All",
    "next": "Next page",
    "sort": "Sort by",
    "orders": ["Name", "Rating"],
    "recent": "Just in",
}
CHINESE = {
    "attributes": {"产地": ["云南", "福建", "浙江"], "工艺": ["绿茶", "红茶", "乌龙茶"]},
    "all": "全部",
    "next": "下一页",
    "sort": "排序：",
    "orders": ["销量", "人气"],
    "recent": "本周上新",
}

STYLES = {
    "words": [ENGLISH, CHINESE],
    "addresses": ["query", "numbers", "packed", "path", "opaque"],
    "menu": ["list", "inline", "definitions", "plain", "pictures", "select"],
    "rows": ["bullets", "table", "cards", "flat"],
    "counts": ["", "brackets", "badge", "after"],
    "pager": ["numbers", "next", "none"],
    "chosen": ["class", "toggle", "text", "cross"],
    "sidebar": ["aside", "div"],
    "widens": [False, True],
}


def random_shop(seed):
    choices = random.Random(seed)
    return Shop(seed, **{name: choices.choice(options) for name, options in STYLES.items()})


@dataclass
class Shop:
    seed: int = 0
    words: dict = field(default_factory=lambda: ENGLISH, repr=False)
    addresses: str = "query"
    menu: str = "list"
    rows: str = "cards"
    counts: str = "brackets"
    pager: str = "numbers"
    chosen: str = "class"
    sidebar: str = "aside"
    widens: bool = False
    size: int = 24

    def __post_init__(self):
        self.attributes = self.words["attributes"]
        self.per_page = self.size if self.pager == "none" else 6
        choices = random.Random(self.seed)
        self.items = {
            f"/{_digest(number)}.html": {(name, choices.choice(values)) for name, values in self.attributes.items()}
            for number in range(self.size)
        }
        self.states = {}
        self.root = self.url(frozenset())

    def truth(self):
        return {(item, name, value) for item, own in self.items.items() for name, value in own}

    def __call__(self, target):
        if target == "/":
            return document("Shop", f'<h1>Welcome</h1><nav><a href="{self.root}">Catalogue</a></nav>')
        if target in self.items:
            others = random.Random(target).sample(sorted(self.items), 4)
            return article(f"Item {target[1:7]}", f"<section>{self._rows(others)}</section>")
        if target not in self.states and "?" in target:
            self.url(frozenset(pair for pair in parse_qsl(target.partition("?")[2]) if pair[0] in self.attributes))
        return self._list(*self.states[target]) if target in self.states else None

    def url(self, chosen, order=0, page=1):
        names = list(self.attributes)
        codes = [(names.index(name), self.attributes[name].index(value)) for name, value in sorted(chosen)]
        extra = [("sort", order)] * bool(order) + [("page", page)] * (page > 1)
        pairs = {
            "query": sorted(chosen),
            "numbers": [(f"a{name}", value) for name, value in codes],
            "packed": [(f"f[{index}]", f"{name}:{value}") for index, (name, value) in enumerate(sorted(chosen))],
        }.get(self.addresses, []) + extra
        path = "/shop/" + "".join(f"{name}-{value}/" for name, value in codes if self.addresses == "path")
        url = f"/{_digest((codes, extra))}.html" if self.addresses == "opaque" else f"{path}?{urlencode(pairs)}"
        self.states[url.rstrip("?")] = chosen, order, page
        return url.rstrip("?")

    def matches(self, chosen):
        wanted = [{pair for pair in chosen if pair[0] == name} for name in self.attributes]
        return [item for item, own in self.items.items() if all(own & pairs for pairs in wanted if pairs)]

    def _list(self, chosen, order, page):
        items = sorted(self.matches(chosen), key=lambda item: _digest((item, order)))
        orders = " ".join(
            f'<a href="{self.url(chosen, number)}">{name}</a>' for number, name in enumerate(self.words["orders"], 1)
        )
        recent = "".join(f'<li><a href="{item}">Item {item[1:7]}</a></li>' for item in list(self.items)[:3])
        menus = "".join(self._menu(name, chosen, order) for name in self.attributes)
        return document(
            "Catalogue",
            f'<nav><a href="/">Home</a> <a href="{self.root}">Catalogue</a></nav><h1>Catalogue</h1>'
            f"<{self.sidebar}>{menus}<div><h4>{self.words['recent']}</h4><ul>{recent}</ul></div></{self.sidebar}>"
            f"<div><p><span>{self.words['sort']}</span> {orders}</p>"
            f"{self._rows(items[(page - 1) * self.per_page :][: self.per_page])}"
            f"{self._pager(chosen, order, page, -(-len(items) // self.per_page))}</div>",
        )

    def _menu(self, name, chosen, order):
        others = frozenset(pair for pair in chosen if pair[0] != name)
        entries = [f'<a href="{self.url(others, order)}">{self.words["all"]}</a>']
        options = [f'<option value="{self.url(others, order)}">{self.words["all"]}</option>']
        for value in self.attributes[name]:
            pair = (name, value)
            url = self.url(chosen ^ {pair} if self.widens or pair in chosen else others | {pair}, order)
            entries.append(self._entry(url, value, len(self.matches(others | {pair})), pair in chosen))
            options.append(f'<option value="{url}" {"selected" * (pair in chosen)}>{value}</option>')
        title, bullets = name.title(), "".join(f"<li>{entry}</li>" for entry in entries)
        return {
            "inline": f"<p>{title}: {' | '.join(entries)}</p>",
            "definitions": f"<dl><dt>{title}</dt>{''.join(f'<dd>{entry}</dd>' for entry in entries)}</dl>",
            "plain": f"<div><div>{title}</div><div>{''.join(f'<div>{entry}</div>' for entry in entries)}</div></div>",
            "select": f"<label>{title} <select onchange='location=value'>{''.join(options)}</select></label>",
        }.get(self.menu, f"<div><h3>{title}</h3><ul>{bullets}</ul></div>")

    def _entry(self, url, value, count, is_chosen):
        text = f'<img src="swatch.png" alt="{value}">' if self.menu == "pictures" else value
        if self.menu != "pictures":
            text += {"brackets": f" ({count})", "badge": f"<span>{count}</span>"}.get(self.counts, "")
        link = f'<a href="{url}">{text}</a>' + f" {count}" * (self.counts == "after")
        marked = {
            "class": f'<a class="is-active" href="{url}">{text}</a>',
            "text": f"<strong>{value}</strong>",
            "cross": f'<a href="{url}">× {value}</a>',
        }
        return marked.get(self.chosen, link) if is_chosen else link

    def _rows(self, items):
        opening, row, closing = {
            "bullets": ("<ul>", "<li>{link}</li>", "</ul>"),
            "table": (
                "<table><tr><th>Name</th><th>Stock</th></tr>",
                "<tr><td>{link}</td><td>many</td></tr>",
                "</table>",
            ),
            "cards": (
                '<div class="grid">',
                '<div class="card"><a href="{url}"><img src="x.png"></a><h3>{link}</h3><p>A fine thing</p></div>',
                "</div>",
            ),
            "flat": ("", "<h2>{link}</h2><p>A fine thing, described at some length for the reader.</p>", ""),
        }[self.rows]
        rows = (row.format(url=item, link=f'<a href="{item}">Item {item[1:7]}</a>') for item in items)
        return opening + "".join(rows) + closing

    def _pager(self, chosen, order, page, last):
        if self.pager == "next":
            return f'<p><a href="{self.url(chosen, order, page + 1)}">{self.words["next"]}</a></p>' * (page < last)
        numbers = (
            f"<b>{each}</b>" if each == page else f'<a href="{self.url(chosen, order, each)}">{each}</a>'
            for each in range(1, last + 1)
        )
        return f'<div class="pagination">{" ".join(numbers)}</div>' * (last > 1)


def _digest(value):
    return sha1(repr(value).encode()).hexdigest()[:10]

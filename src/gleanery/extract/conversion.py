"""Turns Markdown and plain text into plain HTML, which is then read as any page is."""

import re
from collections.abc import Iterable
from html import escape
from textwrap import dedent

from msgspec import Struct

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n((?=[\w-]+ ?[:=]).*?)\n\1 *(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"""^(\w+) ?[:=] *["']?(.*)""", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n{2,}")
_UNDERLINED = re.compile(r"(?:[=*~-]{3,}\n)? *(\S.{0,100})\n *([=*~-])\2{2,}$\n?", re.MULTILINE)
_ALIGNED = re.compile(r"\n[ \t]|\S {3}|\t")
# Chinese and Japanese break a line inside any word, and so does a range of numbers after its dash.
_BREAK_IN_WORD = re.compile(r"\n(?:(?<=[、-ヿ一-鿿！-～]\n)(?=[、-ヿ一-鿿！-～])|(?<=\d[-–]\n)(?=\d))")
_WRAPPED_LINE = range(45, 101)  # characters


class Properties(Struct, frozen=True):
    """The properties of a file are what it says of itself, outside its content."""

    title: str = ""
    about: str = ""
    date: str = ""
    """In any spelling."""


class Conversion(Struct, frozen=True):
    """A conversion is the content of a file as HTML, all of which is main text."""

    html: str
    properties: Properties = Properties()


def unwrapped(lines: Iterable[str]) -> str:
    """The lines of a paragraph as one."""
    return _BREAK_IN_WORD.sub("", "\n".join(lines)).replace("\n", " ")


def from_markdown(source: str) -> Conversion:
    """GitHub's Markdown, with the title, description and date of any front matter."""
    from markdown_it import MarkdownIt

    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.rstrip("\"' ") for name, value in _FIELD.findall(front[2])}
        source = source[front.end() :]
    html = MarkdownIt().enable(["table", "strikethrough"]).render(source)
    return Conversion(html, Properties(*(fields.get(name, "") for name in ("title", "description", "date"))))


def from_plain_text(source: str) -> Conversion:
    """Blank lines part the blocks. An underlined line is a heading, and what is laid out with spaces stays so."""
    parts = []
    for block in _BLANK_LINES.split("\n".join(map(str.rstrip, source.splitlines())).strip("\n")):
        if heading := _UNDERLINED.match(block):
            tag = "h1" if heading[2] in "=*" else "h2"
            parts.append(f"<{tag}>{escape(heading[1])}</{tag}>")
            block = block[heading.end() :]
        flush = dedent(block).strip()
        lines = escape(flush).split("\n")
        if _ALIGNED.search(flush):
            parts.append(f"<pre>{escape(block)}</pre>")
        else:
            is_wrapped = all(len(line) in _WRAPPED_LINE for line in flush.split("\n")[:-1])
            parts.append(f"<p>{unwrapped(lines) if is_wrapped else '<br>'.join(lines)}</p>")
    return Conversion("".join(parts))

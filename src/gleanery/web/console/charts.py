"""Numbers are placed here on the small charts that the templates draw as SVG."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from gleanery.crawl.status import ProgressSample
from gleanery.graph.shape import TAIL_STARTS_AT, Shape

WIDTH, HEIGHT = 290, 130
"""Of the area inside the axes."""
_MOST_STEPS = 40
_ROUND_NUMBERS = (1, 2, 4, 6, 8, 10)

Point = tuple[float, float]


class Chart(NamedTuple):
    """A chart's points and ticks are in the picture's coordinates."""

    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    line: list[Point]
    dots: list[Point]


def harvest(moments: Sequence[ProgressSample]) -> Chart | None:
    """The share on topic so far, by pages fetched."""
    return _line([(now.fetched, 100 * now.on_topic / now.fetched) for now in moments if now.fetched], "%", top=100)


def pace(moments: Sequence[ProgressSample]) -> Chart | None:
    """Pages a second, by pages fetched. A pause shows as a dip."""
    steps = pairwise(moments[:: len(moments) // _MOST_STEPS + 1])
    return _line([(b.fetched, max(b.fetched - a.fetched, 0) / (b.at - a.at)) for a, b in steps if b.at > a.at], "")


def in_degrees(shape: Shape) -> Chart | None:
    """How many pages have at least so many links, on logarithmic axes, where a power law is a straight line."""
    degrees = sorted(filter(None, shape.in_degrees), reverse=True)
    if not degrees:
        return None
    at_least = dict(zip(degrees, accumulate(shape.in_degrees[degree] for degree in degrees), strict=True))
    x_decades, y_decades = (max(ceil(log10(most)), 1) for most in (degrees[0], at_least[degrees[-1]]))

    def place(degree: float, pages: float) -> Point:
        return _place(log10(degree) / x_decades, log10(pages) / y_decades)

    line = []
    if shape.exponent:
        tail = max(pages for degree, pages in at_least.items() if degree >= TAIL_STARTS_AT)
        slope = shape.exponent - 1
        end = min(degrees[0], TAIL_STARTS_AT * tail ** (1 / slope))  # where the fit falls to one page
        line = [place(TAIL_STARTS_AT, tail), place(end, tail * (end / TAIL_STARTS_AT) ** -slope)]
    x_ticks = [(place(10**power, 1)[0], f"{10**power:,}") for power in range(x_decades + 1)]
    y_ticks = [(place(1, 10**power)[1], _short(10**power)) for power in range(y_decades + 1)]
    return Chart(x_ticks, y_ticks, line, [*dict.fromkeys(place(*point) for point in at_least.items())])


def _line(points: list[Point], unit: str, top: float | None = None) -> Chart | None:
    if len(points) < 2:
        return None
    right = _round_up(max(x for x, _ in points))
    top = top or _round_up(max(y for _, y in points))
    x_ticks = [(_place(share, 0)[0], _short(right * share)) for share in (0, 0.5, 1)]
    y_ticks = [(_place(0, share)[1], _short(top * share) + unit) for share in (0, 0.5, 1)]
    return Chart(x_ticks, y_ticks, [_place(x / right, y / top) for x, y in points], [])


def _place(across: float, up: float) -> Point:
    return round(across * WIDTH, 1), round((1 - up) * HEIGHT, 1)


def _round_up(value: float) -> float:
    scale = 10.0 ** floor(log10(value or 1))
    return next(number * scale for number in _ROUND_NUMBERS if number * scale >= value)


def _short(value: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"

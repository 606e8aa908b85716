"""A site's drill-down graph, in Graphviz's DOT language."""

from collections.abc import Iterable

from gleanery import urls
from gleanery.facets.findings import DrillDown


def draw(site: str, graph: Iterable[DrillDown]) -> str:
    """Lists are boxes, and each arrow carries the condition that it adds."""
    lines = [f"digraph {_quoted(site)} {{", "  rankdir=LR;", "  node [shape=box];"]
    for step in graph:
        parent, child = _quoted(urls.target(step.parent)), _quoted(urls.target(step.child))
        lines.append(f"  {parent} -> {child} [label={_quoted(f'{step.name}: {step.value} ({step.size})')}];")
    return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

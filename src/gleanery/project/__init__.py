"""How does a program use Gleanery?

Through `Project`, which every command calls too. This package wires the parts together and holds no algorithm.
"""

from gleanery.project.project import Project

__all__ = ["Project"]

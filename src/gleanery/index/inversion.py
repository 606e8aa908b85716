"""These names have moved to `segment`."""

from gleanery.index.segment import Draft, write_segments

__all__ = ["Draft", "write_segments"]

"""Write the part of a snapshot that browsing by relevance reads."""

from pathlib import Path

import numpy as np

from gleanery.browse.relevance_index import RelevanceIndex
from gleanery.indexer.baseline import PageColumns


def write_repository(folder: Path, pages: PageColumns) -> None:
    supports = pages.supports & pages.is_searchable[:, None]
    index = RelevanceIndex.build(pages.relevance, supports, pages.rows_of(pages.parents).astype(np.int32))
    folder.mkdir()
    for name, array in (index.to_arrays() | {"keys": pages.keys}).items():
        np.save(folder / name, array)

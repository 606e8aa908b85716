"""Publish a snapshot to shared storage, in the layout from which replicas read it."""

from typing import TYPE_CHECKING

import msgspec

from gleanery.store.snapshots import MANIFEST, Snapshots, read_manifest

# Servers use the layout too, and may lack the `cluster` extra.
if TYPE_CHECKING:
    from gleanery.store.shared import SharedStore

CURRENT = f"snapshots/{MANIFEST}"
FILES = "snapshots/files"
"""Each is named by its checksum, so a file that has not changed is not sent again."""


def mirror(snapshots: Snapshots, store: "SharedStore") -> None:
    """The manifest goes last, and is the one commit point. The files of the snapshots that we keep stay too."""
    current = snapshots.current()
    assert current
    if (manifest := read_manifest(current)).is_interim:
        return
    present = store.sizes(FILES)
    for name, file in manifest.files.items():
        if present.get(f"{FILES}/{file.sha256}") != file.size:
            store.upload(current / name, f"{FILES}/{file.sha256}")
    store.write(CURRENT, msgspec.json.encode(manifest))
    kept = {f"{FILES}/{file.sha256}" for each in snapshots.manifests().values() for file in each.files.values()}
    store.delete([name for name in present if name not in kept])

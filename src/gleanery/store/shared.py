"""Shared storage is S3 or HDFS, through fsspec, which every machine of a cluster can reach."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, BinaryIO, Self, cast

import fsspec

from gleanery.errors import GleaneryError
from gleanery.store.interface import Store
from gleanery.store.options import StorageOptions

BLOCK = 1 << 18
BLOCKS_CACHED = 256
MAPS_CACHED = 6
_PATIENT = {"connect_timeout": 5, "read_timeout": 60, "retries": {"max_attempts": 8, "mode": "standard"}}
_HASTY = {"connect_timeout": 3, "read_timeout": 5, "retries": {"max_attempts": 1, "mode": "standard"}}


@dataclass(frozen=True)
class SharedStore(Store):
    """This store is on S3 or HDFS. Credentials never travel with it: each machine has its own in its environment."""

    options: StorageOptions
    drafts: Path | None = None
    """A folder of the project. Unlike a temporary one, it is on a disk and is cleared after a crash."""

    def checked(self) -> Self:
        """Fail now, and quickly, if the store cannot be used."""
        with self._errors():
            files, root = _connect(self.options, patient=False)
            if self.options.url.startswith("s3:"):  # a key may be limited to its prefix
                bucket, _, prefix = f"{root}/".partition("/")
                files.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=1)
            else:
                files.ls("/")
        return self

    def draft(self) -> Path:
        if self.drafts and os.access(self.drafts.parent, os.W_OK):  # other machines lack it
            self.drafts.mkdir(exist_ok=True)
            return self.drafts / secrets.token_hex(8)
        return Path(_temporary_folder().name, secrets.token_hex(8))

    def keep(self, path: Path, name: str) -> None:
        self.upload(path, name)
        path.unlink()

    def upload(self, path: Path, name: str) -> None:
        with self._at(name) as (files, target):
            if self.options.url.startswith("s3:"):  # where an object appears whole or not at all
                files.put_file(str(path), target)
            else:
                files.makedirs(target.rpartition("/")[0], exist_ok=True)
                files.put_file(str(path), draft := f"{target}.{secrets.token_hex(4)}.draft")
                files.mv(draft, target)

    def fetch(self, name: str, path: Path) -> None:
        with self._at(name) as (files, source):
            files.get_file(source, str(path))

    def sizes(self, folder: str) -> dict[str, int]:
        with self._at(folder) as (files, under):
            found = files.find(under, detail=True)
        return {folder + path.removeprefix(under): found[path]["size"] for path in sorted(found)}

    def open(self, name: str) -> BinaryIO:
        """The whole file is fetched first, so that a fault of the store is never taken for a damaged file."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with self._at(name) as (files, source), files.open(source) as file:
            shutil.copyfileobj(file, copy)
        copy.seek(0)
        return cast(BinaryIO, copy)

    def stream(self, name: str, start: int) -> Iterator[bytes]:
        """A file from `start` on, as it arrives."""
        with self._at(name) as (files, source), files.open(source) as file:
            file.seek(start)
            yield from iter(lambda: file.read(BLOCK), b"")

    def read_range(self, name: str, start: int, end: int) -> bytes:
        first = start // BLOCK
        blocks = b"".join(_block(self, name, number) for number in range(first, (end - 1) // BLOCK + 1))
        return blocks[start - first * BLOCK : end - first * BLOCK]

    def map(self, name: str) -> memoryview:
        return _mapped(self, name)

    def delete(self, names: list[str]) -> None:
        """One by one, since s3fs does not report the failures of a bulk delete."""
        for name in names:
            with suppress(FileNotFoundError), self._at(name) as (files, path):
                files.rm_file(path)
        _block.cache_clear()  # a damaged file is made again under the same name
        _mapped.cache_clear()

    @contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        with self._errors(passing=FileNotFoundError):
            files, root = _connect(self.options, patient=True)
            yield files, f"{root}/{name}"

    @contextmanager
    def _errors(self, passing: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        try:
            yield
        except passing:
            raise
        except ImportError as error:
            raise GleaneryError('Shared storage needs the `cluster` extra: pip install ".[cluster]"') from error
        except Exception as error:  # each kind of store has its own family of errors
            raise GleaneryError(
                f"The storage at {self.options.url} failed ({type(error).__name__}: {error}). Check storage.url and "
                "storage.endpoint, that the bucket exists, and this machine's credentials."
            ) from error


@lru_cache(BLOCKS_CACHED)
def _block(store: SharedStore, name: str, number: int) -> bytes:
    with store._at(name) as (files, path):
        return bytes(files.cat_file(path, start=number * BLOCK, end=(number + 1) * BLOCK))


_mapped = lru_cache(MAPS_CACHED)(Store.map)


@cache
def _connect(options: StorageOptions, *, patient: bool) -> tuple[Any, str]:
    s3 = {"endpoint_url": options.endpoint or None, "config_kwargs": _PATIENT if patient else _HASTY}
    files, root = fsspec.url_to_fs(options.url, use_listings_cache=False, **s3 if options.url.startswith("s3:") else {})
    return files, root.rstrip("/")


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gleanery-")

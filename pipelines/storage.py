"""A place on disk or in a bucket, and the few operations that seasift needs of it."""

from __future__ import annotations

import os
import posixpath
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

import fsspec
from fsspec.implementations.local import LocalFileSystem

from .errors import UsageError

Address = str | os.PathLike[str]
"""A local path or an fsspec URL."""


@dataclass(frozen=True)
class Location:
    """A file or folder. Names are literal: `[` and `*` are never patterns."""

    fs: fsspec.AbstractFileSystem
    path: str

    @staticmethod
    def of(address: Address, **options: Any) -> Location:
        """`options` go to the file system: an endpoint, say, or a profile."""
        text = os.fspath(address)
        if "://" not in text:
            return Location(LocalFileSystem(), Path(text).expanduser().resolve().as_posix())
        try:
            # A cached listing would hide what other processes write.
            fs, path = fsspec.url_to_fs(text, use_listings_cache=False, **options)
        except (ValueError, ImportError) as error:
            raise UsageError(f"Cannot open {urlsplit(text).scheme}:// URLs: {error}") from error
        return Location(fs, path.rstrip("/"))

    def __truediv__(self, name: str) -> Location:
        return replace(self, path=f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        """The path or URL, without credentials."""
        return self.path if self.is_local else self.fs.unstrip_protocol(self.path)

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> Location:
        return replace(self, path=posixpath.dirname(self.path))

    def exists(self) -> bool:
        return self.fs.exists(self.path)

    def is_file(self) -> bool:
        return self.fs.isfile(self.path)

    def files(self) -> list[str]:
        """The sorted paths of all files below this folder, relative to it."""
        return sorted(path[len(self.path) :].lstrip("/") for path in self.fs.find(self.path))

    def read(self) -> bytes:
        return cast(bytes, self.fs.cat_file(self.path))

    def write(self, content: bytes | memoryview, staging: Location | None = None) -> None:
        """Create or replace the file at once: no reader ever sees part of it.

        On disk the bytes go first to a file in `staging`, by default this file's own folder.
        """
        if not self.is_local:
            self.fs.pipe_file(self.path, bytes(content))
            return
        target = Path(self.path)
        staged = Path((staging or self.parent).path, f".{uuid.uuid4().hex}.partial")
        for folder in {target.parent, staged.parent}:
            folder.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_bytes(content)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)

    def delete(self) -> None:
        """Remove the file, if it is there."""
        with suppress(FileNotFoundError):
            self.fs.rm_file(self.path)

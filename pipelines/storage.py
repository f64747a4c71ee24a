"""A place on disk or in a bucket, and the few operations that seasift needs of it."""

from __future__ import annotations

import errno
import io
import os
import posixpath
import random
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from urllib.parse import urlsplit, urlunsplit

import fsspec
from fsspec.implementations.local import LocalFileSystem

from .errors import RunError, UsageError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Result = TypeVar("Result")

# What a store answers when it is the credentials, not the one object, that it will not accept.
BAD_CREDENTIALS = {
    "ExpiredToken",
    "InvalidAccessKeyId",
    "InvalidToken",
    "NoCredentialsError",
    "PartialCredentialsError",
    "ProfileNotFound",
    "SignatureDoesNotMatch",
    "TokenRefreshRequired",
}
FINAL_ANSWERS = {errno.EINVAL, errno.ENOSPC, errno.ENAMETOOLONG}
PATIENCE = 120
"""Seconds for which a store that has answered once may be away before that ends a run."""


@dataclass(frozen=True)
class Location:
    """A file or folder. Names are literal: `[` and `*` are never patterns."""

    fs: fsspec.AbstractFileSystem
    path: str
    patience: float = 0
    """For how many seconds a remote store that does not answer is tried again."""

    @staticmethod
    def of(address: Address, **options: Any) -> Location:
        """`options` go to fsspec: `endpoint_url`, `profile` or `anon`, say."""
        if isinstance(address, Location):
            return address
        text = os.fspath(address)
        if "://" not in text:
            return Location(LocalFileSystem(), Path(text).expanduser().resolve().as_posix())
        if text.startswith(("s3://", "s3a://")):
            options = {"max_concurrency": 1} | options  # or each read would first ask for the size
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
        if self.is_local:
            return self.path
        if "://" not in self.path:
            return self.fs.unstrip_protocol(self.path)
        url = urlsplit(self.path)
        return urlunsplit((url.scheme, url.netloc.rpartition("@")[2], url.path, "", ""))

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
        return self.ask(lambda: self.fs.exists(self.path))

    def require(self) -> None:
        """Raise UsageError if it is not there, and OSError or RunError if that cannot be known."""
        try:
            self.info()
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{self} does not exist.") from None

    def is_file(self) -> bool:
        return self.exists() and self.info()["type"] == "file"

    def info(self) -> dict[str, Any]:
        return self.ask(lambda: self.fs.info(self.path))

    def files(self) -> list[str]:
        """The sorted paths of all files below this folder, relative to it."""
        paths = self.ask(lambda: self.fs.find(self.path))
        return sorted(path[len(self.path) :].lstrip("/") for path in paths)

    def read(self, start: int | None = None, end: int | None = None) -> bytes:
        return cast(bytes, self.ask(lambda: self.fs.cat_file(self.path, start=start, end=end)))

    def open(self, size: int, read_ahead: int) -> io.BufferedReader:
        """The file as a stream that can seek, fetched `read_ahead` bytes at a time."""
        if self.is_local:
            return Path(self.path).open("rb")
        return io.BufferedReader(Ranges(self, size), read_ahead)

    def write(
        self, content: bytes | memoryview, staging: Location | None = None, *, durable: bool = False
    ) -> None:
        """Create or replace the file at once: no reader ever sees part of it.

        On disk the bytes go first to a file in `staging`, by default this file's own folder.
        If `durable`, not even a power cut leaves part of it.
        """
        if not self.is_local:
            self.ask(lambda: self.fs.pipe_file(self.path, bytes(content)))
            return
        target = Path(self.path)
        staged = Path((staging or self.parent).path, f".{uuid.uuid4().hex}.partial")
        for folder in {target.parent, staged.parent}:
            folder.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_bytes(content)
            if durable:
                with staged.open("r+b") as file:
                    os.fsync(file)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)

    def create(self, content: bytes) -> bool:
        """Write the file unless it exists. Of several who try at once, only one gets True."""
        if self.is_local:
            Path(self.parent.path).mkdir(parents=True, exist_ok=True)

        def attempt() -> bool:
            try:
                if self.is_local:
                    with Path(self.path).open("xb") as file:
                        file.write(content)
                else:
                    self.fs.pipe_file(self.path, content, mode="create")
            except OSError:
                # Stores differ in how they tell the loser.
                if not self.fs.exists(self.path):
                    raise
                return self.fs.cat_file(self.path) == content
            return True

        return self.ask(attempt)

    def delete(self) -> None:
        """Remove the file, if it is there."""
        with suppress(FileNotFoundError):
            self.ask(lambda: self.fs.rm_file(self.path))

    def ask(self, request: Callable[[], Result]) -> Result:
        """Make a request of the store, with backoff.

        A fault of this one file is an OSError. A fault of the store as a whole is a RunError.
        """
        deadline, pause = time.monotonic() + self.patience, 0.2
        while True:
            try:
                return request()
            except Exception as error:
                answer = getattr(error.__cause__ or error, "response", None)
                code = answer.get("Error", {}).get("Code") if isinstance(answer, dict) else None
                if {code, type(error).__name__} & BAD_CREDENTIALS:
                    raise RunError(f"Cannot sign in to {self}: {error}") from error
                if (
                    self.is_local
                    or isinstance(error, FileNotFoundError | PermissionError)
                    or getattr(error, "errno", None) in FINAL_ANSWERS
                ):
                    raise
                if time.monotonic() + pause > deadline:
                    raise RunError(f"Cannot reach {self}: {error}") from error
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 5)


Address = str | os.PathLike[str] | Location
"""A local path, an fsspec URL, or a Location that has options of its own."""


class Ranges(io.RawIOBase):
    """A remote file read by ranges, so that a dropped connection costs only one request."""

    def __init__(self, file: Location, size: int) -> None:
        self.file, self.size, self.position = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "cannot seek before the start of a file")
        self.position = position
        return position

    def readinto(self, buffer: WriteableBuffer) -> int:
        view = memoryview(buffer)
        end = min(self.position + len(view), self.size)
        content = self.file.read(self.position, end) if end > self.position else b""
        view[: len(content)] = content
        self.position += len(content)
        return len(content)


@contextmanager
def stopping_on_storage_errors(doing: str) -> Iterator[None]:
    """A full disk or a forbidden folder ends the work, with its cause."""
    try:
        yield
    except OSError as error:
        way_out = (
            " Check credentials and permissions." if isinstance(error, PermissionError) else ""
        )
        raise RunError(f"Cannot {doing}: {error.strerror or error}.{way_out}") from error

"""List a folder or bucket as a stream, so that millions of files never sit in memory at once."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..storage import Location
from .frames import Entry
from .names import CLUTTER, as_key

MISSING = "0:missing"
"""The fingerprint of a file that is named, by a list or a link, but is not there."""


def list_files(folder: Location, unlisted: list[str]) -> Iterator[Entry]:
    """Every file below a folder. What could not be listed, and why, is added to `unlisted`."""
    if folder.is_local:
        return on_disk(folder.path, "", frozenset([os.path.realpath(folder.path)]), unlisted)
    if "s3" in folder.fs.protocol:
        return in_bucket(folder)
    found: Any = folder.ask(lambda: folder.fs.find(folder.path, detail=True))
    return (described(path[len(folder.path) + 1 :], found[path]) for path in sorted(found))


def on_disk(
    folder: str, prefix: str, above: frozenset[str], unlisted: list[str]
) -> Iterator[Entry]:
    folders = []
    try:
        with os.scandir(folder) as children:
            for child in children:
                if child.is_dir():
                    folders.append(child)
                elif child.is_file():
                    try:
                        status = child.stat()
                    except FileNotFoundError:
                        continue
                    key = as_key(prefix + child.name)
                    yield fingerprinted(key, status.st_size, status.st_mtime)
                elif child.is_symlink() and not Path(child).exists():
                    yield Entry(as_key(prefix + child.name), 0, MISSING)
    except OSError as error:
        unlisted.append(f"{as_key(folder)} ({error.strerror})")
    for child in sorted(folders, key=lambda child: child.name):
        real = os.path.realpath(child)
        if real not in above and not CLUTTER.search(f"{child.name}/"):  # links can make loops
            yield from on_disk(child.path, f"{prefix}{child.name}/", above | {real}, unlisted)


def in_bucket(folder: Location) -> Iterator[Entry]:
    bucket, _, prefix = f"{folder.path}/".partition("/")
    request = {"Bucket": bucket, "Prefix": prefix}
    s3: Any = folder.fs
    while True:
        page = folder.ask(lambda: s3.call_s3("list_objects_v2", **request))
        for item in page.get("Contents", []):
            if not item["Key"].endswith("/"):  # a folder marker
                yield fingerprinted(item["Key"][len(prefix) :], item["Size"], item["ETag"])
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]


def described(key: str, info: Mapping[str, Any]) -> Entry:
    """From what fsspec knows of a file. Each kind of store has its own name for a version."""
    names = ("ETag", "etag", "mtime", "last_modified", "created")
    return fingerprinted(key, info["size"] or 0, next((info[n] for n in names if n in info), ""))


def fingerprinted(key: str, size: int, version: object) -> Entry:
    return Entry(key, size, f"{size}:" + str(version).strip('"'))

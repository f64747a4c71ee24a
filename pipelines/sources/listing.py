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
        return on_disk(folder.path, "", (Path(folder.path).resolve(),), unlisted)
    if "s3" in folder.fs.protocol:
        return in_bucket(folder)
    found: Any = folder.ask(lambda: folder.fs.find(folder.path, detail=True))
    return (described(path[len(folder.path) + 1 :], found[path]) for path in sorted(found))


def on_disk(
    folder: str, prefix: str, above: tuple[Path, ...], unlisted: list[str]
) -> Iterator[Entry]:
    """`above` holds the real paths from the source down to this folder."""
    folders = []
    try:
        with os.scandir(folder) as children:
            for child in children:
                key = as_key(prefix + child.name)
                try:
                    if child.is_dir():
                        folders.append(child)
                    elif child.is_file():
                        status = child.stat()
                        yield fingerprinted(key, status.st_size, status.st_mtime)
                    elif child.is_symlink() and not Path(child).exists():
                        yield Entry(key, 0, MISSING)
                except FileNotFoundError:
                    continue
                except OSError as error:
                    unlisted.append(f"{as_key(child.path)} ({error.strerror})")
    except OSError as error:
        unlisted.append(f"{as_key(folder)} ({error.strerror})")
    for child in sorted(folders, key=lambda child: child.name):
        real = Path(child).resolve() if child.is_symlink() else above[-1] / child.name
        repeats = real in above or (child.is_symlink() and is_listed_from(above[0], real))
        if not repeats and not CLUTTER.search(f"{child.name}/"):
            yield from on_disk(child.path, f"{prefix}{child.name}/", (*above, real), unlisted)


def is_listed_from(top: Path, folder: Path) -> bool:
    """If so, a link to it (`latest`, say) would give each of its frames a second row."""
    return folder.is_relative_to(top) and not CLUTTER.search(
        f"{folder.relative_to(top).as_posix()}/"
    )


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

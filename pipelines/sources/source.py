"""SOURCE: what it holds, and where each of its files is."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import UsageError
from ..results.layout import ENHANCED, STATE, TABLE
from ..storage import Location
from ..streams import prefetched
from .file_list import LIST_SUFFIXES, listed_paths
from .frames import Entry
from .listing import MISSING, described, list_files
from .names import as_key, as_name, kind_of, suffix_of, why_skipped


@dataclass(frozen=True)
class Source:
    location: Location
    form: Literal["folder", "file", "list"]

    @staticmethod
    def open(location: Location) -> Source:
        if not location.is_file():
            return Source(location, "folder")
        if kind_of(location.name):
            return Source(location, "file")
        if suffix_of(location.name) in LIST_SUFFIXES:
            return Source(location, "list")
        raise UsageError(
            f"{location} is not a folder, image, archive, video or list of files "
            f"({', '.join(LIST_SUFFIXES)})."
        )

    def entries(self, unlisted: list[str]) -> Iterator[Entry]:
        """Every file but seasift's own results. Folders that fail are added to `unlisted`."""
        if self.form == "folder":
            yield from without_results(list_files(self.location, unlisted))
            return
        files = [as_key(self.location.name)] if self.form == "file" else listed_paths(self.location)
        with ThreadPoolExecutor(32) as pool:
            yield from prefetched(lambda file: self.entry(file, unlisted), files, pool, ahead=256)

    def entry(self, file: str, unlisted: list[str]) -> Entry:
        try:
            return described(file, self.locate(file).info())
        except OSError as error:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                unlisted.append(f"{file} ({error.strerror or error})")
            return Entry(file, 0, MISSING)

    def why_skipped(self, file: str) -> str | None:
        """A list may well lead into a hidden folder, such as `~/.cache`."""
        return why_skipped(posixpath.basename(file) if self.form == "list" else file)

    def locate(self, file: str) -> Location:
        """Where the `file` of a row is."""
        if self.form == "list":
            return self.listed(file)
        place = self.location / file if self.form == "folder" else self.location
        if place.is_local and "\\x" in file and not place.exists():
            return self.location / as_name(file)
        return place

    def listed(self, path: str) -> Location:
        """A relative path starts at the list's own folder."""
        own = self.location
        scheme, is_url, rest = path.partition("://")
        if is_url and scheme in ("s3", "s3a") and scheme in own.fs.protocol:
            return replace(own, path=rest)  # with the list's endpoint and credentials
        if is_url or Path(path).is_absolute():
            return replace(Location.of(path), patience=own.patience)
        relative = path.replace("\\", "/")
        return replace(own, path=posixpath.normpath(posixpath.join(own.parent.path, relative)))


def without_results(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Leave out any run's results. Their state folder, listed first, gives them away."""
    results: tuple[str, ...] = ()
    for entry in entries:
        if entry.file.startswith(results):
            continue
        folder, found, _ = f"/{entry.file}".partition(f"/{STATE}/")
        if found:
            results += tuple(f"{folder}/{name}/"[1:] for name in (STATE, ENHANCED, TABLE))
        else:
            yield entry

"""What a name says about a file: whether it holds frames, and whether the user wants them."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..images import SUFFIXES

Kind = Literal["image", "tar", "packed tar", "zip", "video"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys(SUFFIXES, "image"),
    ".tar": "tar",
    **dict.fromkeys([".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"], "packed tar"),
    ".zip": "zip",
    **dict.fromkeys([".mp4", ".m4v", ".mov", ".mkv", ".avi", ".mts", ".m2ts", ".mxf"], "video"),
}

CLUTTER = re.compile(
    r"(?:^|/)(?:\.(?!\.?/)"
    r"|(?:__MACOSX|@eaDir|\$RECYCLE\.BIN|System Volume Information|lost\+found)/"
    r"|(?:Thumbs\.db|desktop\.ini)$)",
    re.IGNORECASE,
)
"""What operating systems and file servers leave beside users' files."""
EXTENSION = re.compile(r"\.\d?[a-z][a-z0-9]{0,9}")


def suffix_of(name: str) -> str:
    stem, dot, extension = name.rpartition("/")[2].lower().rpartition(".")
    if stem.endswith(".tar") and f".tar.{extension}" in KINDS:
        return f".tar.{extension}"
    return dot and dot + extension


def kind_of(name: str) -> Kind | None:
    return KINDS.get(suffix_of(name))


def why_skipped(name: str, *, in_archive: bool = False) -> str | None:
    """What to count a file as, if it is not read for frames."""
    if CLUTTER.search(name):
        return "hidden or system"
    suffix = suffix_of(name)
    if suffix not in KINDS:
        # Dates and serial numbers would give a kind for every file, and a URL's query a secret.
        return suffix if EXTENSION.fullmatch(suffix) else "no extension"
    return f"{suffix} inside an archive" if in_archive and KINDS[suffix] != "image" else None


def as_key(name: str) -> str:
    """The name as valid text. Bytes that are not UTF-8 are spelled out, as in `\\xe9`."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_name(key: str) -> str:
    """The reverse of `as_key`."""
    return re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), key)


@dataclass(frozen=True)
class Filter:
    """Shell patterns on keys, in any letter case.

    One with a `/` starts at the top of the source, and one without at any folder. A pattern that
    matches a folder, archive or video matches all that it holds.
    """

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def __str__(self) -> str:
        return " ".join([*(f"+{p}" for p in self.include), *(f"-{p}" for p in self.exclude)])

    def wants(self, key: str) -> bool:
        included = not self.include or self.included.match(f"{key}/")
        return bool(included) and not (self.exclude and self.excluded.match(f"{key}/"))

    def may_want_part_of(self, container: str) -> bool:
        if self.exclude and self.excluded.match(f"{container}/"):
            return False
        starts = [re.split(r"[*?[]", top(p))[0].lower() if "/" in p else "" for p in self.include]
        inside = f"{container}/".lower()
        return not starts or any(inside.startswith(s) or s.startswith(inside) for s in starts)

    @cached_property
    def included(self) -> re.Pattern[str]:
        return compiled(self.include)

    @cached_property
    def excluded(self) -> re.Pattern[str]:
        return compiled(self.exclude)


def top(pattern: str) -> str:
    return pattern.removeprefix("./").rstrip("/")


def compiled(patterns: Sequence[str]) -> re.Pattern[str]:
    globs = [f"{top(p)}/*" for p in patterns] + [f"*/{p}/*" for p in patterns if "/" not in p]
    return re.compile("|".join(map(fnmatch.translate, globs)), re.IGNORECASE)

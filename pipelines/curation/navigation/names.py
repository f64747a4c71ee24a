"""Which frame a logged file name means. Cameras reuse names, so a doubtful one means none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ...results.table import Table
from .times import microseconds

EXTENSION = r"\.[a-z][a-z0-9]{1,3}$"


def spelled(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lower().lstrip("/")


def stem(name: str) -> str:
    return re.sub(EXTENSION, "", name)


def endings(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


class Names:
    """The keys whose file names occur among `names`, by every ending of their paths."""

    def __init__(self, table: Table, names: Iterable[str | None]) -> None:
        stems = {stem(spelled(name).rpartition("/")[2]) for name in names if name}
        mentioned = pa.array(stems, pa.string())
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.ending: dict[str, list[str]] = defaultdict(list)
        self.folders: set[str] = set()
        self.clocks: dict[str, int] = {}
        for batch in table.scan(["key", "present", "taken_at"]):
            rows = batch.filter(batch["present"])
            paths = pc.utf8_lower(pc.replace_substring(rows["key"], "\\", "/"))
            parts = pc.extract_regex(paths, "(?s)^(?P<folder>.*/)?(?P<file>[^/]*)$")
            for folder in pc.unique(parts.field("folder")).to_pylist():
                while folder and folder not in self.folders:
                    self.folders.add(folder)
                    folder = folder[: folder.rfind("/", 0, -1) + 1]
            files = pc.replace_substring_regex(parts.field("file"), EXTENSION, "")
            rows = rows.filter(pc.is_in(files, mentioned))
            keys = rows["key"].to_pylist()
            self.clocks.update(zip(keys, microseconds(rows["taken_at"]).tolist(), strict=True))
            for key in keys:
                self.whole[spelled(key)].append(key)
                for ending in endings(stem(spelled(key))):
                    self.ending[ending].append(key)
        self.folder_names = {folder.split("/")[-2] for folder in self.folders}

    def match(
        self, names: Sequence[str | None], folder: str = ""
    ) -> tuple[dict[str, list[int]], int]:
        """The rows that name each key, and how many names were too doubtful to use.

        `folder` ends in `/`, and holds all the frames that the names can mean.
        """
        rows: dict[str, list[int]] = defaultdict(list)
        inexact, doubtful = set(), 0
        for row, name in enumerate(names):
            path = spelled(name or "")
            exact = self.whole.get(folder.lower() + path) or self.whole.get(path) or []
            keys = [key for key in exact if key.startswith(folder)] or self.like(path, folder)
            if len(keys) == 1:
                rows[keys[0]].append(row)
                inexact.update(keys if keys != exact else [])
            doubtful += len(keys) > 1
        # Where most names could mean any dive's frame, the rest may be another dive's as well.
        wary = doubtful > len(rows)
        sure = {
            key: found
            for key, found in rows.items()
            if len({names[row] for row in found}) == 1 and not (wary and key in inexact)
        }
        return sure, doubtful + len(rows) - len(sure)

    def like(self, path: str, folder: str) -> list[str]:
        """The keys that end most like the path: a log keeps the folders of the ship's computer."""
        for ending in endings(stem(path)):
            if keys := [key for key in self.ending.get(ending, []) if key.startswith(folder)]:
                # The path goes on through a folder that we know, and that these are not in.
                above = stem(path).removesuffix(ending).split("/")[-2:][0]
                if above in self.folder_names and all(stem(spelled(k)) != ending for k in keys):
                    return []
                return [key for key in keys if spelled(key).endswith(path[-4:])] or keys
        return []

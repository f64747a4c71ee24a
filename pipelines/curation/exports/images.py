"""The image that stands for each selected frame: where it is, or where its copy goes."""

import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import RunError, UsageError
from ...results.layout import ENHANCED, EXTENSIONS, enhanced_name, folded
from ...results.manifest import Method
from ...results.schema import Row
from ...sources.names import kind_of
from ...sources.source import Source
from ...storage import Location
from ...streams import prefetched
from ..originals import NEEDED, Original, read_originals

COLUMNS = [*NEEDED, "enhanced"]
AHEAD = 16


@dataclass
class Images:
    source: Source
    out: Location
    method: Method
    enhanced: bool
    copies: Location | None
    """The folder to copy into."""
    taken: set[str] = field(default_factory=set)
    """The names of the copies, folded."""

    @property
    def root(self) -> Location:
        """The folder that names start from."""
        if self.copies or self.enhanced:
            return self.copies or self.out / ENHANCED
        return self.source.location if self.source.form == "folder" else self.source.location.parent

    def attach(self, rows: pa.RecordBatch, hashes: bool) -> pa.RecordBatch:
        """Add `name`, below `root`, and `image`, a path or URL: null if it is no file of its own.

        With `hashes`, `sha256` becomes that of the image.
        """
        if self.enhanced and rows["enhanced"].null_count:
            key = rows.filter(rows["enhanced"].is_null())["key"][0]
            raise UsageError(
                f"{key} has no enhanced image. Run again with --write all, or use the originals."
            )
        if self.copies or (hashes and self.enhanced):
            names, digests = self.read(rows.select(COLUMNS).to_pylist())
            if hashes:
                rows = rows.drop_columns("sha256").append_column("sha256", digests)
        elif self.enhanced:
            names = pc.utf8_slice_codeunits(rows["enhanced"], len(ENHANCED) + 1)
        else:
            names = pc.if_else(pc.equal(rows["key"], rows["file"]), rows["key"], None)
        if self.source.form == "list" and not (self.copies or self.enhanced):
            places = [name and str(self.source.locate(name)) for name in names.to_pylist()]
            addresses = pa.array(places, pa.string())
        else:
            addresses = pc.binary_join_element_wise(str(self.root), names, "/")
        return rows.append_column("name", names).append_column("image", addresses)

    def read(self, rows: list[Row]) -> tuple[pa.Array, pa.Array]:
        """Read each image, and copy it if that is wanted. Gives the names and digests."""
        names = {row["key"]: self.name(row) for row in rows}

        def store(found: Original) -> tuple[str, str]:
            key = found.row["key"]
            if found.problem:
                raise RunError(
                    f"Cannot hand on {key}: {found.problem}. Bring the results up to date with "
                    "`seasift run`, or give the originals' new place with --source."
                )
            if self.copies:
                write_new(self.copies / names[key], found.content)
            return key, hashlib.sha256(found.content).hexdigest()

        with ThreadPoolExecutor(AHEAD) as pool:
            ahead = 0 if self.root.is_local else AHEAD
            digests = dict(prefetched(store, self.contents(rows, pool), pool, ahead))
        return pa.array(names.values(), pa.string()), pa.array(map(digests.get, names), pa.string())

    def contents(self, rows: list[Row], pool: ThreadPoolExecutor) -> Iterator[Original]:
        def read(row: Row) -> Original:
            try:
                return Original(row, (self.out / row["enhanced"]).read())
            except FileNotFoundError:
                raise RunError(f"{self.out / row['enhanced']} has been deleted.") from None

        if self.enhanced:
            return prefetched(read, rows, pool, 0 if self.out.is_local else AHEAD)
        return read_originals(self.source, self.method, rows)

    def name(self, row: Row) -> str:
        if self.enhanced:
            name = row["enhanced"].removeprefix(f"{ENHANCED}/")
        elif folded(name := copy_name(row["key"], self.method, clash=False)) in self.taken:
            name = copy_name(row["key"], self.method, clash=True)
        self.taken.add(folded(name))
        return name

    def strangers(self) -> int:
        """How many images lie among the copies that are not of this selection."""
        files = self.copies.files() if self.copies else []
        return sum(kind_of(file) == "image" and folded(file) not in self.taken for file in files)


def copy_name(key: str, method: Method, clash: bool) -> str:
    """Made safe as an enhanced image's name is, but with the original's own extension."""
    file = re.sub(r"/copy\d+$", "", key)
    is_file = kind_of(file) == "image"
    extension = file[file.rfind(".") :] if is_file else EXTENSIONS[method.image_format][0]
    name = enhanced_name(f"{key.removesuffix(extension)}.png", "png", clash)
    return name.removeprefix(f"{ENHANCED}/").removesuffix(".png") + extension


def write_new(file: Location, content: bytes) -> None:
    """An identical file is what an interrupted export left."""
    if not file.exists():
        file.write(content)
    elif not file.is_file() or file.read() != content:
        raise UsageError(f"{file} exists, and is something else. Choose another --to.")


def url_of(address: str) -> str:
    scheme, is_url, rest = address.partition("://")
    if scheme in ("http", "https"):
        return address
    return f"{scheme}://{quote(rest)}" if is_url else Path(address).as_uri()

"""The examples that networks learn from and are judged on."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import cv2
import pyarrow as pa

from ...models.pixels import Pixels
from ..errors import UsageError
from ..images import SUFFIXES, UnreadableError, decode
from ..sources.names import CLUTTER
from ..storage import Address, Location
from ..tables import numbers, place, read_table, texts


@dataclass(frozen=True)
class Pair:
    """A picture and what it should become. The two may differ in size."""

    name: str
    input: Location
    reference: Location

    @property
    def scene(self) -> str:
        return self.name


@dataclass(frozen=True)
class Opinion:
    """A picture and its mean opinion score, on any scale where higher is better."""

    name: str
    file: Location
    mos: float
    scene: str
    """Shared by pictures of one thing, which no split may part. By default the picture's name."""
    split: str | None
    """In lower case."""


def read_picture(file: Location) -> Pixels:
    """The picture in RGB. A bad one is refused, since leaving it out would change the results."""
    return read_oriented(file)[0]


def read_oriented(file: Location) -> tuple[Pixels, int]:
    """The picture as stored, and its EXIF orientation."""
    try:
        picture = decode(file.read())
    except (OSError, UnreadableError) as error:
        raise UsageError(f"Cannot read {file}: {error}. Replace or remove it.") from error
    if picture.damaged:
        raise UsageError(f"{file} is damaged or cut short. Replace or remove it.")
    pixels = picture.pixels
    rgb = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels
    return rgb, picture.metadata.orientation


def is_folder(location: Location) -> bool:
    try:
        return location.ask(lambda: location.fs.isdir(location.path))
    except OSError as error:
        raise UsageError(f"Cannot list {location}: {error}") from error


def find_pictures(folder: Location) -> list[str]:
    """The sorted paths of the pictures below a folder, without hidden files and other clutter."""
    try:
        files = sorted(_files_on_disk(Path(folder.path))) if folder.is_local else folder.files()
    except OSError as error:
        raise UsageError(f"Cannot list {folder}: {error}") from error
    return [
        str(path)
        for path in map(PurePosixPath, files)
        if path.suffix.lower() in SUFFIXES and not CLUTTER.search(str(path))
    ]


def match_pictures(folders: Sequence[Location]) -> dict[str, list[Location]]:
    """For each name, whatever its extension, the picture of that name in every folder."""
    listings = [_by_name(folder) for folder in folders]
    names = sorted({name for listing in listings for name in listing})
    gaps = [
        f"{folder} has no picture named {some(missing)}."
        for folder, listing in zip(folders, listings, strict=True)
        if (missing := [name for name in names if name not in listing])
    ]
    if gaps:
        raise UsageError(f"{' '.join(gaps)} Pictures match by name: add, rename or remove these.")
    return {name: [listing[name] for listing in listings] for name in names}


def find_pairs(address: Address) -> list[Pair]:
    """The pictures in a folder's `input/` and `reference/`, matched by name."""
    folder = Location.of(address)
    sides = [folder / "input", folder / "reference"]
    if absent := [f"{side.name}/" for side in sides if not is_folder(side)]:
        raise UsageError(
            f"{folder} has no {' or '.join(absent)}. Name a folder that holds input/ and "
            "reference/, with pictures of the same names in both."
        )
    return [Pair(name, *files) for name, files in match_pictures(sides).items()]


def file_names(table: pa.Table) -> list[str]:
    """A table's `file` column, with `/` between folders as on any system but Windows."""
    return [name.replace("\\", "/") for name in texts(table, "file")]


def find_opinions(address: Address) -> list[Opinion]:
    """The rows of a table, or of a folder's `labels.csv`. Paths start at the table's folder."""
    location = Location.of(address)
    if is_folder(location):
        location /= "labels.csv"
    table = read_table(location, ("file", "mos"), ("scene", "split"))
    if not table.num_rows:
        raise UsageError(f"{location} has no rows. Add one for each picture.")
    names = file_names(table)
    files = [_beside(location, name) for name in names]
    first_rows: dict[str, int] = {}
    for row, file in enumerate(files):
        if first_rows.setdefault(str(file), row) != row:
            raise UsageError(
                f"{place(table, row)} lists {names[row]} again. Give each picture one mean score."
            )
    if missing := _missing(files):
        raise UsageError(
            f"{location} lists files that do not exist: {some([names[row] for row in missing])}. "
            f"Paths start at {location.parent}."
        )
    scenes, splits = _scenes(table) or names, table["split"].to_pylist()
    return [
        Opinion(name, file, mos, scene, split and split.lower())
        for name, file, mos, scene, split in zip(
            names, files, numbers(table, "mos"), scenes, splits, strict=True
        )
    ]


def _files_on_disk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """Sets are often put together from links to folders, which fsspec would pass over."""
    if not folder.is_dir() or folder.resolve() in above:
        return
    for child in folder.iterdir():
        if not child.is_dir():
            yield child.name
        elif not CLUTTER.search(f"{child.name}/"):
            below = _files_on_disk(child, (*above, folder.resolve()))
            yield from (f"{child.name}/{path}" for path in below)


def _scenes(table: pa.Table) -> list[str]:
    """All or none. Merged cells are saved as gaps, and taking those for scenes would part one."""
    if table["scene"].null_count == table.num_rows:
        return []
    return [scene.lower() for scene in texts(table, "scene")]


def _by_name(folder: Location) -> dict[str, Location]:
    paths = defaultdict(list)
    for path in find_pictures(folder):
        paths[posixpath.splitext(path)[0]].append(path)
    if not paths:
        raise UsageError(f"{folder} holds no pictures ({', '.join(sorted(SUFFIXES))}).")
    if clashes := [" and ".join(same) for same in paths.values() if len(same) > 1]:
        raise UsageError(
            f"In {folder}, pictures differ only by extension: {some(clashes)}. Keep one of each."
        )
    return {name: folder / path for name, (path,) in paths.items()}


def _beside(table: Location, name: str) -> Location:
    if "://" in name:
        return Location.of(name)
    return Location(table.fs, posixpath.normpath(posixpath.join(table.parent.path, name)))


def _missing(files: Sequence[Location]) -> list[int]:
    # In a bucket, one listing costs far less than a request for each file.
    buckets = {file.parent for file in files if not file.is_local}
    try:
        listed = {folder / path for folder in buckets for path in folder.files()}
    except OSError as error:
        raise UsageError(f"Cannot list the folders of the table's pictures: {error}") from error
    return [
        row
        for row, file in enumerate(files)
        if not (file.is_file() if file.is_local else file in listed)
    ]


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest

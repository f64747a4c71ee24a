"""A source that is a list of paths: text with one on each line, CSV or Parquet."""

from ..errors import UsageError
from ..storage import Location
from .names import kind_of, suffix_of

LIST_SUFFIXES = (".txt", ".lst", ".csv", ".tsv", ".parquet")
PATH_COLUMNS = ("file", "path", "filepath", "filename", "key", "url", "image")


def listed_paths(file: Location) -> list[str]:
    """The paths as listed, each once."""
    from ..tables import read_table

    if suffix_of(file.name) in (".txt", ".lst"):
        try:
            lines = file.read().decode("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise UsageError(f"{file} is not UTF-8 text ({error}). Save it as UTF-8.") from error
        # Windows' "Copy as path" and spreadsheets put quotes round them.
        paths = [line.strip().strip('"') for line in lines]
    else:
        table = read_table(file, (), PATH_COLUMNS)
        columns = (table[name].drop_null().to_pylist() for name in PATH_COLUMNS)
        paths = next((cells for cells in columns if any(map(kind_of, cells))), None)
        if paths is None:
            raise UsageError(
                f"{file} has no column of paths to images, archives or videos. "
                f"Name it {' or '.join(PATH_COLUMNS)}."
            )
    if any("\0" in path for path in paths):
        raise UsageError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    return list(dict.fromkeys(filter(None, paths)))

"""A source that is a list of paths: text with one on each line, CSV or Parquet."""

from ..errors import UsageError
from ..storage import Location
from .names import suffix_of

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
        paths = [line.strip() for line in lines]
    else:
        table = read_table(file, (), PATH_COLUMNS)
        filled = [name for name in PATH_COLUMNS if table[name].null_count < len(table)]
        if not filled:
            raise UsageError(f"{file} has no column of paths. Name it {' or '.join(PATH_COLUMNS)}.")
        paths = table[filled[0]].to_pylist()
    return list(dict.fromkeys(filter(None, paths)))

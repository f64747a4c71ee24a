"""Everything that a user can say about how a selection is written."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal, get_args

from ...errors import UsageError

if TYPE_CHECKING:
    from ...storage import Address

Format = Literal[
    "list", "csv", "parquet", "files", "biigle", "ifdo", "coco", "cvat", "label-studio", "fiftyone"
]
Version = Literal["original", "enhanced"]


@dataclass(frozen=True)
class Export:
    to: Address
    format: Format | None = None
    """By default `csv` or `parquet` if `to` ends so, or else `list`."""
    _: KW_ONLY
    images: Version = "original"
    copy: bool = False
    """Copy the images as well, and refer to the copies."""
    overwrite: bool = False
    base_url: str | None = None
    """Where the folder of images is served."""
    ifdo_header: Address | None = None
    source: Address | None = None
    """Where the originals are. By default, where the run found them."""

    def __post_init__(self) -> None:
        if self.format not in (None, *get_args(Format)):
            choices = ", ".join(get_args(Format))
            raise UsageError(f"--format is {self.format!r}, but must be one of {choices}.")
        if self.images not in get_args(Version):
            raise UsageError(f"--images is {self.images!r}, but must be original or enhanced.")
        if self.base_url and self.format not in ("label-studio", "ifdo"):
            raise UsageError("--base-url is for --format label-studio or ifdo.")
        if self.ifdo_header and self.format != "ifdo":
            raise UsageError("--ifdo-header is for --format ifdo.")

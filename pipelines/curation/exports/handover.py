"""An export, checked before any frame is chosen and written once they all are."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...errors import UsageError
from ...results.manifest import Manifest
from ...sources.file_list import LIST_SUFFIXES
from ...sources.names import kind_of, suffix_of
from ...sources.source import Source
from ...storage import Location
from ..navigation.documents import IFDO_SUFFIXES, read_ifdo
from ..navigation.options import Navigation
from . import tabular, tools
from .destination import Destination, within
from .ifdo import write_ifdo
from .images import Images
from .options import Export, Format
from .parcel import Parcel, Selected

WRITERS: dict[Format, Callable[[Parcel], None]] = {
    "list": tabular.write_list,
    "csv": tabular.write_csv,
    "parquet": tabular.write_parquet,
    "files": tabular.write_files,
    "biigle": tools.write_biigle,
    "ifdo": write_ifdo,
    "coco": tools.write_coco,
    "cvat": tools.write_cvat,
    "label-studio": tools.write_label_studio,
    "fiftyone": tools.write_fiftyone,
}
IN_FOLDER: dict[Format, list[str]] = {
    "files": [],
    "biigle": [tools.BIIGLE_LIST, tools.BIIGLE_METADATA],
    "cvat": [tools.CVAT_MANIFEST],
    "fiftyone": [tools.FIFTYONE_LABELS],
}
"""The formats for which `--to` is a folder, and their documents. The others are one file."""
BY_SUFFIX: dict[str, Format] = {".csv": "csv", ".parquet": "parquet"}


@dataclass(frozen=True)
class Handover:
    export: Export
    format: Format
    to: Location
    destination: Destination
    images: Images
    ifdo: Location | None

    @staticmethod
    def prepare(
        export: Export, out: Location, manifest: Manifest, navigation: Navigation
    ) -> Handover:
        """Raises UsageError, having written nothing, if the export cannot go where it is sent."""
        to, source = Location.of(export.to), Location.of(export.source or manifest.source)
        if export.format is None and suffix_of(to.name) == ".json":
            raise UsageError(f"Say what {to.name} is: --format ifdo, coco or label-studio.")
        form = export.format or BY_SUFFIX.get(suffix_of(to.name), "list")
        if export.images == "enhanced" and not manifest.settings.enhance:
            raise UsageError(f"{out} was made with --no-enhance, so it has no enhanced images.")

        logs = [Location.of(file) for file in navigation.files]
        ifdos = [log for log in logs if log.name.lower().endswith(IFDO_SUFFIXES)]
        ifdo = ifdos[0] if len(ifdos) == 1 else None
        if export.ifdo_header:
            read_ifdo(ifdo := Location.of(export.ifdo_header))
        folder = to if form in IN_FOLDER else to.parent
        inputs = [source, *logs, *filter(None, [ifdo])]
        destination = Destination(folder, out, inputs, export.overwrite)
        for name in IN_FOLDER.get(form, [to.name]):
            destination.check(name)

        copies = None
        if export.copy or form == "files":
            copies = folder if form in IN_FOLDER else folder / "images"
            destination.check_outside_results(copies)
            if within(copies, source):
                raise UsageError(
                    f"{copies} is inside the source, where the next run would take the copies for "
                    "new frames. Choose another --to."
                )
            if copies.is_file():
                raise UsageError(
                    f"{copies} is a file, but a folder is needed. Choose another --to."
                )
        # A folder need not be at hand for its files to be named.
        maybe_file = kind_of(source.name) or suffix_of(source.name) in LIST_SUFFIXES
        opened = Source.open(source) if maybe_file else Source(source, "folder")
        images = Images(opened, out, manifest.settings, export.images == "enhanced", copies)
        return Handover(export, form, to, destination, images, ifdo)

    def write(self, selected: Selected, columns: list[str]) -> Parcel:
        """Gives the parcel, for its notes and warnings."""
        with tempfile.TemporaryDirectory(prefix="seasift") as folder:
            staging = Path(folder)
            parcel = Parcel(
                self.export, self.to, self.images, selected, columns, staging, self.ifdo
            )
            WRITERS[self.format](parcel)
            self.destination.publish(staging)
        if self.images.copies:
            self.destination.written.append(f"{self.images.copies}/")
        if strangers := self.images.strangers():
            parcel.warnings.append(
                f"{self.images.copies} holds {strangers:,} other images, which were left alone."
            )
        return parcel

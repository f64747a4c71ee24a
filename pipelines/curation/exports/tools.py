"""The formats of BIIGLE, COCO, CVAT, Label Studio and FiftyOne."""

import csv
import hashlib
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TextIO
from urllib.parse import quote

from ...errors import UsageError
from ...streams import grouped
from .parcel import Parcel
from .tabular import FORMULA, for_spreadsheets

BIIGLE_LIST, BIIGLE_METADATA = "files.txt", "metadata.csv"
CVAT_MANIFEST, FIFTYONE_LABELS = "manifest.jsonl", "labels.csv"
MOST_TASKS, MOST_TASK_BYTES = 250_000, 49_000_000
MEASURED = ["quality", "latitude", "longitude", "altitude", "depth"]


def write_biigle(parcel: Parcel) -> None:
    ours = ["taken_at", "longitude", "latitude", "depth", "altitude", "area", "heading"]
    theirs = ["taken_at", "lng", "lat", "gps_altitude", "distance_to_ground", "area", "yaw"]
    cautions = {
        ",": "holds a comma: upload files.txt rather than pasting the names.",
        FORMULA: "would be computed by a spreadsheet: do not open metadata.csv in one.",
    }
    with parcel.open(BIIGLE_LIST) as names, parcel.open(BIIGLE_METADATA) as metadata:
        table = csv.writer(metadata, lineterminator="\n")
        table.writerow(["filename", *theirs])
        for row in parcel.files_below_root(ours):
            name = row["name"]
            if len(name.encode()) > 255 or re.search(r"[\r\n]", name):
                parcel.refuse(
                    row, "is over 255 bytes or one line", "Rename it, or leave it out with --where"
                )
            for pattern in [pattern for pattern in cautions if re.search(pattern, name)]:
                parcel.warnings.append(f"{name!r} {cautions.pop(pattern)}")
            row["taken_at"] = row["taken_at"] and row["taken_at"].isoformat(" ", "seconds")
            row["depth"] = row["depth"] and -row["depth"]
            names.write(f"{name}\n")
            table.writerow([name, *(row[column] for column in ours)])
    parcel.notes.append(f"In BIIGLE, the volume's URL must serve {parcel.images.root}.")


def write_coco(parcel: Parcel) -> None:
    def images() -> Iterator[str]:
        for row in parcel.files(["width", "height", "taken_at", "quality"]):
            image = {
                # The same in every export, and exact in JavaScript.
                "id": int(hashlib.sha256(row["key"].encode()).hexdigest()[:13], 16),
                "file_name": row["name"],
                **{name: row[name] for name in ("width", "height", "key", "quality")},
            }
            if row["taken_at"]:
                image["date_captured"] = row["taken_at"].isoformat(" ", "seconds")
            yield json.dumps(image)

    with parcel.open(parcel.to.name) as file:
        file.write('{"info": {"description": "Frames selected by seasift"}, "licenses": [], ')
        file.write('"categories": [], "annotations": [], "images": [')
        write_separated(file, images(), "]}")
    parcel.notes.append(f"The file names start from {parcel.images.root}.")


def write_cvat(parcel: Parcel) -> None:
    with parcel.open(CVAT_MANIFEST) as file:
        file.write('{"version":"1.1"}\n{"type":"images"}\n')
        for row in parcel.files_below_root(["width", "height", "orientation"]):
            name, extension = posixpath.splitext(row["name"])
            size = row["width"], row["height"]
            width, height = size[::-1] if row["orientation"] in (5, 6, 7, 8) else size
            line = {"name": name, "extension": extension, "width": width, "height": height}
            file.write(json.dumps(line, separators=(",", ":")) + "\n")
    if str(parcel.images.root) != str(parcel.to):
        parcel.notes.append(f"For CVAT, put the manifest in {parcel.images.root}.")


def write_label_studio(parcel: Parcel) -> None:
    # It may serve any file below its document root, which has to lie above the images' folder.
    document_root = posixpath.dirname(parcel.images.root.path)

    def tasks() -> Iterator[str]:
        for row in parcel.files(["dive", *MEASURED]):
            if re.search(r"\.(tiff?|p[gpn]m)$", row["name"], re.IGNORECASE):
                parcel.refuse(
                    row, "is of a kind that browsers do not show", "Pass --images enhanced"
                )
            image = row["image"]
            if "://" not in image:
                if not (parcel.export.base_url or image.startswith(f"{parcel.images.root}/")):
                    parcel.refuse(row, "is not below the folder of the file list")
                image = f"/data/local-files/?d={quote(posixpath.relpath(image, document_root))}"
            known = {
                name: row[name] for name in ("key", "dive", *MEASURED) if row[name] is not None
            }
            yield json.dumps({"data": {"image": parcel.served(row) or image} | known})

    stem, extension = posixpath.splitext(parcel.to.name)
    parts = grouped(tasks(), MOST_TASKS, lambda task: len(task) + 2, MOST_TASK_BYTES)
    count, part = 0, next(parts, [])
    while part is not None:
        count += 1
        with parcel.open(f"{stem}-{count}{extension}" if count > 1 else parcel.to.name) as file:
            file.write("[")
            write_separated(file, part, "]")
        part = next(parts, None)
    if (stale := parcel.to.parent / f"{stem}-{count + 1}{extension}").exists():
        parcel.warnings.append(f"{stale} is not part of this selection.")
    if parcel.images.root.is_local and not parcel.export.base_url:
        parcel.notes.append(
            "Start Label Studio with LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true and "
            f"LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT={document_root}, and add "
            f"{parcel.images.root} to the project as local storage."
        )


def write_fiftyone(parcel: Parcel) -> None:
    if not (parcel.images.root.is_local and parcel.to.is_local):
        raise UsageError("FiftyOne reads from disk. Pass --copy, with a local --to.")
    texts = ["key", "dive", "verdict", "faults"]
    with parcel.open(FIFTYONE_LABELS) as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["filepath", *texts, *MEASURED])
        for rows in parcel.batches([*texts, *MEASURED]):
            parcel.check_files(rows)
            cells = for_spreadsheets(rows.select(["image", *texts, *MEASURED]))
            table.writerows(row.values() for row in cells.to_pylist())
    parcel.notes.append(
        "To load it:\n  import fiftyone as fo\n"
        f"  fields = dict.fromkeys({texts}, str) | dict.fromkeys({MEASURED}, float)\n"
        f"  labels = {(parcel.to / FIFTYONE_LABELS).path!r}\n"
        "  dataset = fo.Dataset.from_dir(None, fo.types.CSVDataset, labels_path=labels, "
        "fields=fields)"
    )


def write_separated(file: TextIO, items: Iterable[str], end: str) -> None:
    """The inside of a JSON array or object, an item a line, never all in memory."""
    for index, item in enumerate(items):
        file.write(f"{',' if index else ''}\n{item}")
    file.write(f"\n{end}\n")

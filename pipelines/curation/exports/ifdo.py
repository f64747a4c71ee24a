"""iFDO 2.2.1. What only the user can know comes from their own iFDO or header."""

import hashlib
import json
import posixpath
import uuid
from collections import Counter
from collections.abc import Iterator

from ...results.schema import Row
from ...results.table import Table
from ..navigation.documents import HEADER, ITEMS, Fields, read_ifdo
from ..navigation.names import Names
from .images import url_of
from .parcel import Parcel
from .tools import write_separated

REQUIRED = [
    f"image-{name}"
    for name in [
        "datetime",
        "latitude",
        "longitude",
        "altitude-meters",
        "coordinate-reference-system",
        "coordinate-uncertainty-meters",
        "context",
        "project",
        "event",
        "platform",
        "sensor",
        "pi",
        "creators",
        "license",
        "copyright",
        "abstract",
    ]
]
"""Of the header, besides the set's own name, UUID, handle and version."""

IDENTITY = ("image-set-name", "image-set-uuid", "image-set-handle")
OF_THE_FILE = (
    "image-uuid",
    "image-handle",
    "image-entropy",
    "image-average-color",
    "image-quality",
)
FROM_FIRST_ITEM = ("image-datetime", "image-latitude", "image-longitude", "image-altitude-meters")
TIME_FORMAT = "%Y-%m-%d %H:%M:%S.%f"
COLUMNS = ["utc", "latitude", "longitude", "depth", "altitude", "heading", "area"]
COLUMNS += ["quality", "verdict", "faults"]


def write_ifdo(parcel: Parcel) -> None:
    given, their_items = read_ifdo(parcel.ifdo) if parcel.ifdo else ({}, {})
    their_names = [name for name, entries in their_items.items() if len(entries) == 1]
    theirs = {}
    if their_names:
        theirs, _ = Names(Table(parcel.images.out), their_names).match(their_names)
    if their_items:  # a selection is another set than the one it was drawn from
        given = {name: value for name, value in given.items() if name not in IDENTITY}
    time_format = str(given.get("image-datetime-format", TIME_FORMAT))
    firsts: Fields = {}
    lacking: Counter[str] = Counter()
    digest, minted = hashlib.sha256(), 0

    def items() -> Iterator[str]:
        nonlocal minted
        for row in parcel.files(COLUMNS, hashes=True):
            key = row["key"]
            own = their_items[their_names[theirs[key][0]]][0] if key in theirs else {}
            if parcel.images.enhanced:
                own = {name: value for name, value in own.items() if name not in OF_THE_FILE}
            minted += "image-uuid" not in own
            item = item_of(row, own, parcel.served(row), time_format)
            digest.update(str(item["image-uuid"]).encode())
            lacking.update(name for name in FROM_FIRST_ITEM if name not in item)
            for name in FROM_FIRST_ITEM:
                if name in item and "image-datetime-format" not in item:
                    firsts.setdefault(name, item[name])
            yield f"{json.dumps(row['name'])}: {json.dumps(item, default=str)}"

    with parcel.open(parcel.to.name) as file:
        file.write(f'{{"{ITEMS}": {{')
        write_separated(file, items(), "},")
        header = header_of(parcel, firsts, given, uuid_of(digest.hexdigest()))
        file.write(f'"{HEADER}": {json.dumps(header, indent=2, default=str)}}}\n')
    if borrowed := [f"{name} ({lacking[name]:,})" for name in firsts if lacking[name]]:
        parcel.warnings.append(
            f"Some images have no {', '.join(borrowed)}. iFDO readers give them the header's "
            "value, which was not measured for them. Leave them out with --where if that matters."
        )
    if missing := [name for name in REQUIRED if name not in header]:
        parcel.warnings.append(
            f"A valid iFDO also needs {', '.join(missing)}. Give them in a JSON or YAML file with "
            "--ifdo-header."
        )
    if minted:
        parcel.notes.append(
            f"{minted:,} images got an image-uuid. The standard wants it in their EXIF too, but "
            "seasift changes no image."
        )


def item_of(row: Row, own: Fields, served: str | None, time_format: str) -> Fields:
    """The user's own entry for the image stands, but for the digest and what logs have added."""
    defaults = {
        "image-uuid": uuid_of(row["key"] + row["sha256"]),
        "image-handle": url_of(row["image"]),
        "image-datetime": row["utc"]
        and row["utc"].strftime(own.get("image-datetime-format", time_format)),
    }
    ours = {
        "image-handle": served,
        "image-hash-sha256": row["sha256"],
        "image-latitude": row["latitude"],
        "image-longitude": row["longitude"],
        "image-altitude-meters": row["depth"] and -row["depth"],
        "image-meters-above-ground": row["altitude"],
        "image-camera-yaw-degrees": row["heading"],
        "image-area-square-meters": row["area"],
        **{f"seasift-{name}": row[name] for name in ("key", "quality", "verdict", "faults")},
    }
    layers = (defaults, own, ours)
    return {name: v for layer in layers for name, v in layer.items() if v is not None and v != ""}


def header_of(parcel: Parcel, firsts: Fields, given: Fields, set_uuid: str) -> Fields:
    root = parcel.images.root
    defaults = {
        "image-set-name": posixpath.splitext(parcel.to.name)[0],
        "image-set-uuid": set_uuid,
        "image-set-handle": url_of(str(parcel.to)),
        **(
            {"image-coordinate-reference-system": "EPSG:4326"} if "image-latitude" in firsts else {}
        ),
    }
    ours = {
        "image-set-ifdo-version": "v2.2.1",
        "image-acquisition": "photo",
        **({"image-quality": "processed"} if parcel.images.enhanced else {}),
        **({"image-set-local-path": root.path} if root.is_local else {}),
    }
    return defaults | firsts | given | ours


def uuid_of(text: str) -> str:
    """Of version 4, as the schema demands, yet the same in every export."""
    return str(uuid.UUID(bytes=hashlib.sha256(text.encode()).digest()[:16], version=4))

"""Where things are in OUT, and what enhanced images are called."""

import hashlib
import re
import unicodedata

from ..settings import ImageFormat

TABLE = "frames"
ENHANCED = "enhanced"
MANIFEST = "run.json"
REPORT = "report.html"
STATE = "_seasift"
JOURNAL = f"{STATE}/journal"
LEASES = f"{STATE}/leases"
STAGING = f"{STATE}/staging"
IN_HAND = f"{STATE}/in-hand"
CONTAINERS = f"{STATE}/containers.parquet"
RELABELLING = f"{STATE}/relabelling"
INPUTS = f"{STATE}/inputs"

EXTENSIONS = {"jpeg": (".jpg", ".jpeg"), "png": (".png",)}
ADDED_EXTENSIONS = r"(\.[a-z]+)(\.jpg|\.png)+$"
"""`a.tif` and `a.tif.jpg` would share an image."""

# What Windows or an exFAT drive would refuse, and what could lead out of the folder.
UNSAFE = re.compile(
    r'[\x00-\x1f\\:*?"<>|]|[. ]$|^$|^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)', re.IGNORECASE
)
LONGEST_PART, LONGEST_NAME = 200, 700
MARK = r"~[0-9a-f]{12}\.[a-zA-Z]+$"
"""How a name that had to be altered ends."""


def enhanced_name(key: str, image_format: ImageFormat, clash: bool = False) -> str:
    """The key, with an extension if its own does not fit.

    A name that is unsafe, or that would `clash` with another, ends in a hash of the key.
    """
    fitting = EXTENSIONS[image_format]
    name = key if key.lower().endswith(fitting) else key + fitting[0]
    stem, _, extension = name.rpartition(".")
    *folders, file = stem.split("/")
    # A folder with an image's name could stand in that image's way.
    folders = [re.sub(r"(?i)\.(jpe?g|png)$", r"_\1", folder) for folder in folders]
    parts = [shortened(UNSAFE.sub("_", part), LONGEST_PART) for part in [*folders, file]]
    safe = shortened("/".join(parts), LONGEST_NAME)
    if clash or safe != stem:
        safe += "~" + hashlib.sha256(key.encode()).hexdigest()[:12]
    return f"{ENHANCED}/{safe}.{extension}"


def folded(key: str) -> str:
    """The same for any two keys whose images could share a file, on any file system."""
    # Python and DuckDB differ in the lower case of these two letters, as file systems do.
    lower = unicodedata.normalize("NFC", key).lower().replace("ς", "σ").replace("i\u0307", "i")
    return re.sub(ADDED_EXTENSIONS, r"\1", lower)


FOLDED_MACRO = rf"""
CREATE MACRO folded(key) AS regexp_replace(
    lower(nfc_normalize(key)).replace('ς', 'σ').replace('i' || chr(775), 'i'),
    '{ADDED_EXTENSIONS}', '\1'
)"""
"""`folded` for DuckDB, where a call to Python for each of millions of files would be slow."""


def shortened(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")

"""An output folder belongs to one source, one pair of models and one way of reading pixels."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...models.faults import Thresholds
from ...models.weights import identify
from ..errors import RunError, UsageError
from ..images import UnreadableError, decode
from ..settings import Settings
from ..sources.names import as_key
from ..storage import Address, Location
from ..weights import fetch_weights
from .journal import Journal
from .labels import Labels
from .layout import ENHANCED, INPUTS, JOURNAL, REPORT, STATE, TABLE
from .manifest import Input, Manifest, Method

COPIES = {"enhancer": "enhancer.safetensors", "scorer": "scorer.safetensors", "mask": "mask"}


@dataclass(frozen=True)
class Admission:
    """The terms on which a run may write to OUT."""

    manifest: Manifest
    earlier: Manifest | None
    contents: dict[str, bytes]
    """The bytes of each of the manifest's inputs."""
    notes: list[str]

    def store(self, journal: Journal) -> None:
        if Manifest.read(journal.out) != self.earlier:
            raise RunError(f"Another run has just written to {journal.out}. Run again.")
        if self.earlier is None:
            journal.clear(JOURNAL)  # of results that were deleted but for their state folder
            for name, content in self.contents.items():
                journal.write(f"{INPUTS}/{COPIES[name]}", content)
        # What the rows were made with stands until they have been brought up to date.
        replace(self.earlier or self.manifest, finished_at=None, settled=None).write(journal)


def admit(source: Location, out: Location, settings: Settings) -> Admission:
    """Raises UsageError, having written nothing, if the run does not belong in OUT."""
    earlier = Manifest.read(out)
    if earlier is None:
        check_vacant(out)
    if f"{source}/".startswith(tuple(f"{out / name}/" for name in (ENHANCED, TABLE, STATE))):
        raise UsageError(f"{source} is among the results in {out}. Choose another --out.")

    inputs, contents, notes = {}, {}, []
    asked = {"scorer": settings.scorer, "enhancer": settings.enhancer, "mask": settings.mask}
    for name, address in asked.items():
        if address is None and earlier and name in earlier.inputs:
            inputs[name], contents[name] = earlier.inputs[name], stored_copy(out, name, earlier)
        elif address is not None or name == "scorer" or (name == "enhancer" and settings.enhance):
            contents[name], origin = fetch(name, address)
            inputs[name] = Input(identify(contents[name]), origin)
    if earlier and (kept := [name for name in inputs if asked[name] is None]):
        listed = " and ".join(f"{name} {inputs[name].id}" for name in kept)
        notes.append(f"Using the {listed} stored with these results.")

    known = earlier.labels if earlier else Labels(as_key(source.name))
    pattern = known.dive_pattern if settings.dive_pattern is None else settings.dive_pattern
    labels = Labels(known.top, pattern or None, thresholds(known, settings))
    method = Method(settings.enhance, settings.image_format, settings.interval, settings.bit_depth)
    manifest = Manifest(str(source), method, inputs, labels)
    if earlier:
        check_same(out, earlier, manifest, settings.moved)
        manifest = replace(earlier, source=manifest.source, labels=labels)
    return Admission(manifest, earlier, contents, notes)


def check_vacant(out: Location) -> None:
    if out.is_file():
        raise UsageError(f"{out} is a file. --out must be a folder.")
    for name in (ENHANCED, TABLE, REPORT):
        if (out / name).exists() and (out / name).files():
            raise UsageError(
                f"{out / name} exists, with no run.json beside it to show that it is seasift's. "
                "Choose another --out, so that nothing is overwritten."
            )


def check_same(out: Location, earlier: Manifest, now: Manifest, moved: bool) -> None:
    def terms(manifest: Manifest) -> dict[str, Any]:
        inputs = {name: manifest.inputs[name].id for name in manifest.inputs}
        return (
            {"source": manifest.source} | asdict(manifest.settings) | dict.fromkeys(COPIES) | inputs
        )

    before, after = terms(earlier), terms(now)
    names = [n for n in before if before[n] != after[n] and not (n == "source" and moved)]
    if names:
        differences = [f"{n.replace('_', ' ')} {before[n]} (now {after[n]})" for n in names]
        way_out = "pass --moved if it is the same archive" if "source" in names else "run as before"
        raise UsageError(
            f"{out} was made with {', '.join(differences)}. Choose a new --out, or {way_out}."
        )


def thresholds(known: Labels, settings: Settings) -> dict[str, float]:
    """All of them, so that a later release's defaults cannot mix with these in one table."""
    values = asdict(Thresholds()) | dict(known.thresholds)
    for name, value in settings.thresholds.items():
        if name not in values or not math.isfinite(value):
            raise UsageError(f"Cannot set {name} to {value}. The thresholds: {', '.join(values)}.")
    return values | dict(settings.thresholds)


def fetch(name: str, address: Address | None) -> tuple[bytes, str]:
    if name in ("enhancer", "scorer"):
        fetched = fetch_weights(address, name)
        return fetched.content, fetched.origin
    file = Location.of(address or "")
    try:
        content = file.read()
        if (decode(content).pixels > 127).all():
            raise UnreadableError("it is white all over, which would hide every pixel")
    except (OSError, UnreadableError) as error:
        raise UsageError(f"Cannot use {file} as the mask: {error}.") from error
    return content, str(file)


def stored_copy(out: Location, name: str, earlier: Manifest) -> bytes:
    file = out / INPUTS / COPIES[name]
    if not file.exists() or identify(content := file.read()) != earlier.inputs[name].id:
        raise UsageError(f"{file} is missing or altered. Pass the original with --{name}.")
    return content

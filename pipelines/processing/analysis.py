"""The way of a frame: decode, check faults, score, enhance, score, encode. It touches no file."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from ...models.enhancer.correction import Correction
from ...models.enhancer.predictor import Enhancer
from ...models.faults import WORKING_SIZE, measure
from ...models.overlap import sketch
from ...models.pixels import Pixels, halve, headroom, working_copy
from ...models.scorer.predictor import Scorer
from ..images import Picture, UnreadableError, count_pages, decode, encode
from ..results.labels import DAMAGED, DEPTH_GUESSED
from ..results.layout import enhanced_name
from ..results.schema import Row
from ..sources.frames import Frame
from .job import Job

Content = bytes | Picture | Exception


@dataclass
class Page:
    """One picture on its way to a row. Only a TIFF has more than one."""

    frame: Frame
    content: Content
    row: Row
    index: int = 0
    last: bool = True
    picture: Picture | None = None
    """Kept only while there is an enhanced image to make."""
    copies: dict[str, Pixels] = field(default_factory=dict)
    """Each network's working copy."""
    correction: tuple[Correction, int] | None = None
    image: bytes | None = None

    @property
    def area(self) -> int:
        return self.picture.width * self.picture.height if self.picture else 0


class Analysis:
    """`prepare` and `render` take one page and are thread-safe. `infer` takes a batch."""

    def __init__(self, job: Job, device: str) -> None:
        self.method, self.labels, self.images = (
            job.manifest.settings,
            job.manifest.labels,
            job.images,
        )
        self.scorer = Scorer(job.contents["scorer"], device)
        self.enhancer = Enhancer(job.contents["enhancer"], device) if self.method.enhance else None
        networks = {"scorer": self.scorer, "enhancer": self.enhancer}
        self.sizes = {name: model.runtime.size for name, model in networks.items() if model}
        self.models = {name: job.manifest.inputs[name].id for name in self.sizes}
        widths, heights = zip(WORKING_SIZE, *map(headroom, self.sizes.values()), strict=True)
        self.shared_size = (max(widths), max(heights))
        self.mask = None
        if "mask" in job.contents:
            mask = decode(job.contents["mask"]).pixels
            self.mask = (mask if mask.ndim == 2 else mask.max(2)) > 127

    def pages(self, frame: Frame, content: Content) -> Iterator[Page]:
        row = {"file": frame.entry.file, "fingerprint": frame.entry.fingerprint, "present": True}
        if not isinstance(content, Exception):
            stored = content if isinstance(content, bytes) else content.pixels.data
            row["sha256"] = hashlib.sha256(stored).hexdigest()
        count = count_pages(content) if isinstance(content, bytes) else 1
        for index in range(count):
            key = f"{frame.key}/page{index + 1}" if index else frame.key
            yield Page(frame, content, row | {"key": key}, index, last=index == count - 1)

    def prepare(self, page: Page) -> Page:
        try:
            picture = self.open(page)
            shared = halve(picture.pixels, self.shared_size)
            measures = measure(shared, self.mask)
            page.row["sketch"] = sketch(shared, self.mask)
            page.copies = {name: working_copy(shared, size) for name, size in self.sizes.items()}
        except Exception as error:  # one frame never ends the run
            return self.fail(page, error)
        about = picture.metadata
        of_file = {DAMAGED: picture.damaged, DEPTH_GUESSED: picture.depth_guessed}
        page.row = self.labels(
            page.row
            | self.models
            | asdict(measures)
            | {
                "status": "ok",
                "retry": False,
                "width": picture.width,
                "height": picture.height,
                "orientation": about.orientation,
                "bit_depth": picture.bit_depth,
                "taken_at": about.taken_at,
                "utc_offset": about.utc_offset,
                "latitude": about.latitude,
                "longitude": about.longitude,
                "camera_serial": about.camera_serial,
                "faults": [fault for fault, found in of_file.items() if found],
            }
        )
        if self.images == "all" or (self.images == "kept" and page.row["verdict"] != "reject"):
            page.picture = picture
        return page

    def open(self, page: Page) -> Picture:
        content, page.content = page.content, b""
        if isinstance(content, Exception):
            raise content
        if isinstance(content, Picture):
            return content
        least = self.shared_size if self.images == "none" else None
        return decode(content, page=page.index, bit_depth=self.method.bit_depth, at_least=least)

    def infer(self, batch: Sequence[Page]) -> None:
        if not (pages := [page for page in batch if page.copies]):
            return
        frames = [page.copies["scorer"] for page in pages]
        if self.enhancer:
            correction = self.enhancer.estimate([page.copies["enhancer"] for page in pages])
            for index, page in enumerate(pages):
                page.correction = correction, index
                frames.append(Enhancer.apply(correction, index, frames[index]))
        quality, embeddings = self.scorer.assess(frames)
        for index, page in enumerate(pages):
            page.row["quality_raw"] = float(quality[index])
            page.row["quality"] = float(quality[index - len(pages)])
            page.row["embedding"] = embeddings[index].tolist()

    def render(self, page: Page) -> Page:
        picture, page.picture, page.copies = page.picture, None, {}
        if picture is None or page.correction is None:
            return page
        image_format = self.method.image_format
        try:
            pixels = Enhancer.apply(*page.correction, picture.pixels, in_place=True)
            page.image = encode(pixels, image_format, picture.metadata)
        except Exception as error:
            return self.fail(page, error)
        page.row["enhanced"] = enhanced_name(page.row["key"], image_format, page.frame.clash)
        return page

    def fail(self, page: Page, error: Exception) -> Page:
        if isinstance(error, UnreadableError):
            cause = str(error)
        elif isinstance(error, FileNotFoundError):
            cause = "the file is listed but is not there"
        elif isinstance(error, OSError):
            cause = f"the file could not be read ({error.strerror or error})"
        else:
            cause = f"the frame could not be processed ({type(error).__name__}: {error})"
        retry = isinstance(error, OSError | MemoryError)
        known = {
            name: page.row.get(name) for name in ("key", "file", "fingerprint", "present", "sha256")
        }
        page.row = self.labels(known | {"status": "error", "error": cause, "retry": retry})
        page.copies = {}
        return page

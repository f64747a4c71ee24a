"""Decode each example once, at the size that the network learns from. Needs no torch."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...models.pixels import Size, working_copy
from ..errors import UsageError
from .alignment import aligned
from .datasets import Opinion, Pair, read_oriented

Block = dict[str, np.ndarray]
"""Columns: an example's `row`, `digest` and `problem`, beside those of a training batch."""

PROBLEMS_SHOWN = 50


def load(rows: Iterable[int], examples: Sequence[Pair | Opinion], size: Size) -> Block:
    """A bad example gets a `problem` and does not raise, so that all can be named at once."""
    loaded = [{"row": row} | load_one(examples[row], size) for row in rows]
    return {name: np.array([example[name] for example in loaded]) for name in loaded[0]}


def load_one(example: Pair | Opinion, size: Size) -> dict[str, Any]:
    if isinstance(example, Pair):
        files, label, labels = {"input": example.input, "reference": example.reference}, {}, ()
    else:
        files, label = {"input": example.file}, {"mos": np.float32(example.mos)}
        labels = (example.mos, example.scene, example.split)
    digest = hashlib.sha256(repr((example.name, *labels)).encode())
    stored, problems = {}, []
    for side, file in files.items():
        try:
            stored[side] = read_oriented(file)
            digest.update(np.ascontiguousarray(stored[side][0]).data)
        except UsageError as error:
            problems.append(str(error))
    pictures = {side: pixels for side, (pixels, _) in stored.items()}
    if isinstance(example, Pair) and not problems:
        try:
            pictures = dict(zip(files, aligned(example, *stored.values()), strict=True))
        except UsageError as error:
            problems.append(str(error))
    blank = np.zeros((1, 1, 3), np.uint8)
    copies = {side: working_copy(pictures.get(side, blank), size) for side in files}
    return copies | label | {"digest": digest.hexdigest(), "problem": "\n".join(problems)}


def checked_fingerprint(blocks: Iterable[Mapping[str, np.ndarray]]) -> str:
    """Of the names, pixels and scores, wherever they are stored. Raises if any example is bad."""
    digests, problems = [], []
    for block in blocks:
        digests += block["digest"].tolist()
        problems += filter(None, block["problem"].tolist())
    if problems:
        more = len(problems) - PROBLEMS_SHOWN
        shown = sorted(problems)[:PROBLEMS_SHOWN] + ([f"And {more:,} more."] if more > 0 else [])
        heading = f"{len(problems):,} of the {len(digests):,} examples cannot be used."
        raise UsageError("\n".join([heading, *shown]))
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()[:12]

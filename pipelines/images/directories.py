"""TIFF's directories of tags, which are also the layout of EXIF.

Values stay as the camera's bytes. That is quicker than Pillow's way of interpreting each one, and
carries over the wrongly typed tags of real cameras, which Pillow fails to write back.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    BYTE = 1
    TEXT = 2
    SHORT = 3
    LONG = 4
    RATIONAL = 5
    UNDEFINED = 7


# The struct format of one value of each kind. Those from 16 exist only in BigTIFF.
_FORMATS = {1: "B", 2: "B", 3: "H", 4: "I", 5: "2I", 6: "b", 7: "B", 8: "h", 9: "i", 10: "2i"}
_FORMATS |= {11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q"}
_SIZES = {kind: struct.calcsize(code) for kind, code in _FORMATS.items()}
_LARGEST_VALUE = 4096


class Tag(NamedTuple):
    """One entry of a directory."""

    kind: int
    value: bytes

    @classmethod
    def of_text(cls, text: str) -> "Tag":
        return cls(Kind.TEXT, text.encode() + b"\0")

    @classmethod
    def of_numbers(cls, kind: Kind, order: str, *numbers: int) -> "Tag":
        """A rational is given as two numbers."""
        return cls(kind, struct.pack(f"{order}{len(numbers)}{_FORMATS[kind][-1]}", *numbers))

    def text(self) -> str:
        return self.value.partition(b"\0")[0].decode(errors="replace").strip()

    def numbers(self, order: str) -> list[float]:
        values = struct.iter_unpack(order + _FORMATS[self.kind], self.value)
        return [value[0] if len(value) == 1 else _ratio(*value) for value in values]


Directory = dict[int, Tag]


class Directories:
    """The directories of a TIFF file or an EXIF block. What is out of bounds reads as absent."""

    def __init__(self, content: bytes) -> None:
        self.order = ">" if content.startswith(b"MM") else "<"
        big = content[2:4] in (b"+\0", b"\0+")
        self._content = content
        self._count_size, self._pointer_size = (8, 8) if big else (2, 4)
        self._entry = struct.Struct(self.order + ("HHQ8s" if big else "HHI4s"))
        self.first = self._number(self._pointer_size, self._pointer_size)

    def chain(self) -> Iterator[int]:
        """The offset of each top-level directory. In a file cut short the last is out of bounds."""
        offset, seen = self.first, {0}
        while offset not in seen:
            yield offset
            seen.add(offset)
            offset = self._number(self._entries(offset)[1], self._pointer_size)

    def read(self, offset: int, at_most: int = 1024) -> Directory:
        """The first tags at `offset`, except bulky ones."""
        start, end = self._entries(offset)
        entries = self._content[start : min(end, start + at_most * self._entry.size)]
        if not offset or len(entries) % self._entry.size:
            return {}
        tags = {}
        for code, kind, count, inline in self._entry.iter_unpack(entries):
            size = _SIZES.get(kind, 0) * count
            if not 0 < size <= _LARGEST_VALUE:
                continue
            if size <= self._pointer_size:
                tags[code] = Tag(kind, inline[:size])
            elif (at := self._integer(inline)) + size <= len(self._content):
                tags[code] = Tag(kind, self._content[at : at + size])
        return tags

    def follow(self, pointer: Tag | None) -> Directory:
        """The directory that a tag points to."""
        return self.read(self._integer(pointer.value)) if pointer else {}

    def _entries(self, offset: int) -> tuple[int, int]:
        start = offset + self._count_size
        return start, start + self._number(offset, self._count_size) * self._entry.size

    def _number(self, offset: int, size: int) -> int:
        return self._integer(self._content[offset : offset + size])

    def _integer(self, stored: bytes) -> int:
        return int.from_bytes(stored, "big" if self.order == ">" else "little")


def _ratio(numerator: int, denominator: int) -> float:
    if numerator == 0:  # Cameras write 0/0 for unused parts, such as the seconds of an angle.
        return 0
    return numerator / denominator if denominator else float("nan")


def write(order: str, main: Directory, children: dict[int, Directory]) -> bytes:
    """An EXIF block of `main` and, by the code of the tag that points to each, its `children`."""
    children = {code: tags for code, tags in children.items() if tags}
    pointers = dict.fromkeys(children, Tag.of_numbers(Kind.LONG, order, 0))
    header = (b"MM" if order == ">" else b"II") + struct.pack(order + "HI", 42, 8)
    start = len(header) + len(_pack(order, main | pointers, 0))
    rest = b""
    for code, tags in children.items():
        pointers[code] = Tag.of_numbers(Kind.LONG, order, start + len(rest))
        rest += _pack(order, tags, start + len(rest))
    return header + _pack(order, main | pointers, len(header)) + rest


def _pack(order: str, tags: Directory, offset: int) -> bytes:
    entry = struct.Struct(order + "HHI4s")
    values_start = offset + 2 + len(tags) * entry.size + 4
    entries, values = [], b""
    for code, (kind, value) in sorted(tags.items()):
        inline = value
        if len(value) > 4:
            inline = struct.pack(order + "I", values_start + len(values))
            values += value + bytes(len(value) % 2)
        entries.append(entry.pack(code, kind, len(value) // _SIZES[kind], inline))
    return struct.pack(order + "H", len(tags)) + b"".join(entries) + bytes(4) + values

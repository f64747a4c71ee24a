"""Images in tar and zip files. Nothing is unpacked to disk, so a member's name is only a key."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from ..images import UnreadableError
from ..results.layout import folded
from ..storage import Location
from .frames import MAX_RATIO, Entry, Frame, Member, Reading, check_size, ready
from .names import as_key, why_skipped

DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
RATIO_FROM = 64 << 20
"""Below this size a blank picture may well beat MAX_RATIO, and can do no harm."""


class Keys:
    """Gives each wanted member of one archive its key, in the archive's own order."""

    def __init__(self, entry: Entry, reading: Reading) -> None:
        self.entry, self.reading = entry, reading
        self.copies: dict[str, int] = {}
        self.image_names: set[str] = set()

    def admit(self, name: str) -> tuple[str, bool] | None:
        """The key, and whether its enhanced image's name is already taken."""
        name = as_key(name).removeprefix("./")
        if reason := why_skipped(name, in_archive=True):
            self.reading.skipped[reason] += 1
            return None
        copy = self.copies[name] = self.copies.get(name, 0) + 1
        key = f"{self.entry.file}/{name}" + (f"/copy{copy}" if copy > 1 else "")
        clash = folded(name) in self.image_names
        self.image_names.add(folded(name))
        return (key, clash) if self.reading.filter.wants(key) else None


@contextmanager
def naming_damage() -> Iterator[None]:
    broken = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error)
    try:
        yield
    except (*broken, EOFError, NotImplementedError, struct.error, ValueError) as error:
        raise UnreadableError(f"the archive is damaged or cut short ({error})") from error
    except OSError as error:
        if error.args != ("Invalid data stream",):  # how bz2 says so
            raise
        raise UnreadableError(f"the archive is damaged ({error})") from error


def tar_members(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    """The files and links. Python takes a cut or a bad header for the archive's end; we do not."""
    while (info := tar.next()) is not None:
        tar.members.clear()  # pyright: ignore[reportAttributeAccessIssue]
        if not info.isdir():
            yield info
    stream: Any = tar.fileobj
    if stream.tell() < tar.offset + tarfile.BLOCKSIZE or any(stream.read(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError(f"no proper end at byte {tar.offset:,}")
    if b"ustar" in stream.read(2 * tarfile.RECORDSIZE):
        raise UnreadableError("another archive is joined to the end of this one; pack them anew")


def plain_file(info: tarfile.TarInfo, reading: Reading) -> bool:
    if not info.isfile():
        reading.skipped["link inside an archive"] += 1
    return info.isfile()


def stream_tar(file: Location, entry: Entry, reading: Reading) -> Iterator[Frame]:
    """Read a tar from end to end, compressed or not."""
    keys, position = Keys(entry, reading), 0
    with naming_damage(), file.open(entry.size, read_ahead=16 << 20) as stored:
        start = stored.peek(8)
        unpack = next((f for magic, f in DECOMPRESSORS.items() if start.startswith(magic)), None)
        stream: IO[bytes] = unpack(stored) if unpack else stored
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            for info in tar_members(tar):
                if unpack and info.offset_data + info.size > MAX_RATIO * entry.size + RATIO_FROM:
                    raise UnreadableError(
                        f"the archive unpacks to over {MAX_RATIO} times its size, the limit"
                    )
                if plain_file(info, reading) and (admitted := keys.admit(info.name)):
                    try:
                        check_size(info.size)
                        content = tar.extractfile(info).read()  # pyright: ignore[reportOptionalMemberAccess]
                    except UnreadableError as error:
                        content = error
                    weight, position = stored.tell() - position, stored.tell()
                    yield Frame(admitted[0], entry, ready(content), weight, admitted[1])
        while unpack and stream.read(1 << 20) and stream.tell() < tar.offset + RATIO_FROM:
            pass  # the checksum is at the very end


def index_tar(file: Location, entry: Entry, reading: Reading) -> list[Member]:
    """Where the images are in an uncompressed tar, from its headers alone."""
    keys, members = Keys(entry, reading), []
    with (
        naming_damage(),
        file.open(entry.size, read_ahead=4096) as stored,
        tarfile.open(fileobj=stored, mode="r:") as tar,
    ):
        for info in tar_members(tar):
            if info.issparse():
                raise UnreadableError("the archive has sparse members, which must be streamed")
            if plain_file(info, reading) and (admitted := keys.admit(info.name)):
                start = info.offset_data
                members.append(Member(admitted[0], start, start + info.size, admitted[1]))
    return members


def index_zip(file: Location, entry: Entry, reading: Reading) -> list[Member]:
    keys, members = Keys(entry, reading), []
    with naming_damage(), file.open(entry.size, 1 << 16) as stored, zipfile.ZipFile(stored) as z:
        infos = sorted(z.infolist(), key=lambda info: info.header_offset)
        ends = [*(info.header_offset for info in infos[1:]), z.start_dir]
    for info, end in zip(infos, ends, strict=False):
        name = zip_name(info)
        if not name.endswith("/") and (admitted := keys.admit(name)):
            members.append(Member(admitted[0], info.header_offset, end, admitted[1], info))
    return members


def zip_name(info: zipfile.ZipInfo) -> str:
    """Most tools write UTF-8 without saying so, and old Windows ones write backslashes."""
    name = info.filename
    if not info.flag_bits & 0x800 and name == info.orig_filename:
        name = name.encode("cp437").decode(errors="surrogateescape")
    return name.replace("\\", "/")


def read_member(file: Location, member: Member) -> bytes:
    """One request, whatever the archive's size."""
    info = member.zipped
    check_size(max(member.end - member.start, info.file_size if info else 0))
    if info is not None:
        if info.flag_bits & 1:
            raise UnreadableError("the member is encrypted")
        # Other methods cannot be made to stop at the size that the member states.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("the member is neither stored nor deflated; zip it again")
    stored = file.read(member.start, member.end) if member.end > member.start else b""
    if info is None:
        return stored
    with naming_damage():
        stream = io.BytesIO(stored)
        stream.seek(30 + sum(struct.unpack_from("<HH", stored, 26)))
        return zipfile.ZipExtFile(stream, "r", info).read(info.file_size + 1)

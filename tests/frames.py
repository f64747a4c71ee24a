"""Small simulated frames, and archives and videos of them."""

import io
import tarfile
import zipfile
from fractions import Fraction
from functools import cache

import av
import numpy as np

from seasift.models.simulator.survey import dive
from seasift.pipelines.images import encode


@cache
def shots():
    return list(dive(12, seed=1, size=(480, 320), ruined_every=0))


def jpeg(number=0):
    """A usable frame. No two numbers give the same pixels."""
    return encode(np.roll(shots()[number % 12].raw, number // 12, axis=1), "jpeg")


def black_jpeg():
    return encode(np.zeros((320, 480, 3), np.uint8), "jpeg")


def fill(folder, files):
    """`folder` is a Path or a Location."""
    for name, content in files.items():
        if hasattr(folder, "fs"):
            (folder / name).write(content)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return folder


def tar_of(members, compression=""):
    """`members` is a dict, or pairs where a name comes twice."""
    stored = io.BytesIO()
    with tarfile.open(fileobj=stored, mode=f"w:{compression}") as tar:
        for name, content in members.items() if isinstance(members, dict) else members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return stored.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stored.getvalue()


def video_of(count, rate=Fraction(30000, 1001), codec="libx264", container="mp4"):
    """Frame n is flat, at grey level n modulo 200, plus 20."""
    stored = io.BytesIO()
    with av.open(stored, "w", format=container) as video:
        options = {"libx265": {"x265-params": "log-level=none"}, "libx264": {"qp": "4", "g": "45"}}
        stream = video.add_stream(codec, rate, options=options.get(codec, {}))
        stream.cctx.width, stream.cctx.height = 96, 64
        stream.cctx.pix_fmt = "yuv422p10le" if codec == "prores_ks" else "yuv420p"
        for number in range(count):
            pixels = np.full((64, 96, 3), 20 + number % 200, np.uint8)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        video.mux(stream.encode())
    return stored.getvalue()

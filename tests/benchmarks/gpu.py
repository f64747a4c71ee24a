"""The generator alone, and whole runs through the actor pool, on a GPU: python gpu.py DATA"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from throughput import contender
from timing import CORES, FEW, copies, seasift_run, steady

from seasift.models.networks import build
from seasift.models.runtime import Runtime, reduced_precision
from seasift.models.tensors import to_frames


def generator_rate(device="cuda", batch=256, batches=40):
    """The paper's generator at 256×256, from pixels on the card. Speed needs no trained weights."""
    runtime = Runtime(build("enhancer", {}), device, float32=False)
    pixels = torch.randint(256, (batch, 256, 256, 3), dtype=torch.uint8, device=device)
    with torch.inference_mode(), reduced_precision(runtime.device):
        for count in (3, batches):  # the first few choose the kernels
            started = time.perf_counter()
            for _ in range(count):
                frames = to_frames(pixels, device)
                enhanced = runtime.network(frames)(frames)
            enhanced.sum().item()  # waits for the card
    return batch * batches / (time.perf_counter() - started)


def run_rates(data, device="cuda", count=1500 * CORES):
    """1080p JPEG to enhanced JPEG and scores; and the same cores only decoding and encoding."""
    with tempfile.TemporaryDirectory() as scratch:
        frames = []
        for file in sorted(Path(data).glob("survey/towed/*/*.JPG"))[:100]:
            frames.append(Path(scratch, f"{len(frames)}.jpg"))
            pixels = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR)
            cv2.imwrite(frames[-1], cv2.resize(pixels, (1920, 1080)))
        few, many = (copies(frames, n, Path(scratch, str(n))) for n in (FEW, count))
        commands = seasift_run("--device", device), contender("limit")
        return [steady(command, few, many, count)[0] for command in commands]


def main(data):
    if not torch.cuda.is_available():
        print("Skipped: needs a GPU")
        return
    print(f"{torch.cuda.get_device_name()}, {CORES} cores")
    print(f"paper generator, 256×256: {generator_rate():,.0f} frames/s")
    rate, limit = run_rates(data)
    print(f"1080p run: {rate:,.0f} frames/s, {rate / limit:.0%} of decode + encode ({limit:,.0f})")


if __name__ == "__main__":
    main(*sys.argv[1:])

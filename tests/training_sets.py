"""Small generated training sets, and recipes for networks that learn from them in seconds."""

import cv2
import numpy as np
from PIL import Image

TINY = {
    "decomposer": """
        base = "paper"
        network = { size = [24, 24], width = 8, depth = 1 }
        schedule = { epochs = 30, batch_size = 4, learning_rate = 0.01, averaging = 0.1 }
        data = { size = [32, 32] }
    """,
    "enhancer": """
        base = "paper"
        network = { size = [32, 32], widths = [8, 16] }
        losses = { perceptual = 0, adversarial = 0.01, smallest_crop = 0.8 }
        schedule = { epochs = 12, batch_size = 4, learning_rate = 0.01, averaging = 0.1 }
        data = { size = [32, 32] }
    """,
    "scorer": """
        base = "paper"
        schedule = { epochs = 12, batch_size = 4, learning_rate = 0.003 }
        losses = { artefacts = 0.02 }
        data = { size = [64, 64] }
        [network]
        size = [64, 64]
        widths = [8, 8, 8, 8, 8]
        depth = 1
        batch_norm = true
        context = true
    """,
}


def tiny_recipe(folder, kind):
    (folder / f"tiny-{kind}.toml").write_text(TINY[kind])
    return str(folder / f"tiny-{kind}.toml")


def scene(seed, size=(96, 64)):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, size)


def save(file, pixels):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.astype(np.uint8)).save(file)


def write_pairs(folder, count=15):
    """Each input is its reference, dimmed and short of red."""
    for seed in range(count):
        save(folder / f"reference/{seed:02}.png", scene(seed))
        save(folder / f"input/{seed:02}.png", scene(seed) * np.array([0.3, 0.6, 0.7]))
    return folder


def write_opinions(folder, count=20):
    """Scores from 1 to 5, which rise with brightness."""
    rows = ["file,mos"]
    for seed, light in enumerate(np.linspace(0.1, 1, count)):
        save(folder / f"{seed:02}.png", scene(seed) * light)
        rows.append(f"{seed:02}.png,{1 + 4 * seed / (count - 1)}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder

import cv2
import numpy as np
import pytest


@pytest.fixture
def seabed():
    """A crisp, evenly lit 810×540 frame with the same contrast in every octave, as gravel has."""
    rng = np.random.default_rng(0)
    octaves = (rng.normal(0, 9, (540 // 2**level, 810 // 2**level)) for level in range(6))
    grey = 125 + sum(cv2.resize(octave, (810, 540)) for octave in octaves)
    return np.clip(grey[..., None] * [0.8, 1, 1], 0, 255).astype(np.uint8)

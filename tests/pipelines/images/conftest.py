import io

import numpy as np
import pytest
import tifffile
from PIL import Image


@pytest.fixture
def scene():
    """A 96×64 RGB picture with gradients and grain."""
    rows, columns = np.mgrid[:64, :96]
    smooth = np.stack([2 * columns, 3 * rows, rows + columns], axis=-1)
    return (smooth + np.random.default_rng(0).integers(0, 60, (64, 96, 1))).astype(np.uint8)


@pytest.fixture
def saved():
    """The file that Pillow writes for some pixels."""

    def save(pixels, image_format, **options):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, image_format, **options)
        return file.getvalue()

    return save


@pytest.fixture
def tiff():
    """The file that tifffile writes for some pages, each a pair of samples and options."""

    def write(*pages, **options):
        file = io.BytesIO()
        with tifffile.TiffWriter(file, **options) as writer:
            for samples, page_options in pages:
                writer.write(samples, **page_options)
        return file.getvalue()

    return write

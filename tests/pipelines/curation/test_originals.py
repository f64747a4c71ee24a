import io

import numpy as np
import pytest
import tifffile
from frames import fill, jpeg, tar_of, video_of, zip_of
from in_process import results_of, rows_of

from seasift.pipelines import Location
from seasift.pipelines.curation.originals import read_originals
from seasift.pipelines.images import decode
from seasift.pipelines.results.manifest import Manifest
from seasift.pipelines.sources.source import Source


@pytest.fixture
def survey(tmp_path):
    pages = io.BytesIO()
    with tifffile.TiffWriter(pages) as tiff:
        for level in (60, 180):
            tiff.write(np.full((32, 48), level, np.uint8))
    files = {
        "a.jpg": jpeg(0),
        "b.tar": tar_of({"1.jpg": jpeg(1), "2.jpg": jpeg(2)}),
        "c.tar.gz": tar_of({"3.jpg": jpeg(3), "4.jpg": jpeg(4)}, "gz"),
        "d.zip": zip_of({"x/5.jpg": jpeg(5), "s.tif": pages.getvalue()}),
        "v.mp4": video_of(450, rate=30),
    }
    fill(tmp_path / "source", files)
    results_of(tmp_path / "source", tmp_path / "out", enhance=False, interval=2)

    def fetch(*keys):
        rows, method = (
            rows_of(tmp_path / "out"),
            Manifest.of(Location.of(tmp_path / "out")).settings,
        )
        source = Source.open(Location.of(tmp_path / "source"))
        found = {o.row["key"]: o for o in read_originals(source, method, map(rows.get, keys))}
        return [found[key] for key in keys]

    return fetch


def test_every_kind_of_frame_comes_back(survey):
    stills = survey("a.jpg", "b.tar/2.jpg", "c.tar.gz/3.jpg", "d.zip/x/5.jpg")
    assert [still.content for still in stills] == [jpeg(0), jpeg(2), jpeg(3), jpeg(5)]
    made = survey(
        "d.zip/s.tif/page2", "v.mp4/000014000ms", "v.mp4/000000000ms", "v.mp4/000002000ms"
    )
    levels = [decode(frame.content).pixels.mean() for frame in made]
    assert levels == pytest.approx([180, 420 % 200 + 20, 20, 60 + 20], abs=3)


def test_a_changed_or_missing_file_is_named_and_never_passed_off(survey, tmp_path):
    changed = {"a.jpg": jpeg(9), "b.tar": tar_of({"1.jpg": jpeg(1)}), "v.mp4": video_of(30)}
    fill(tmp_path / "source", changed)
    (tmp_path / "source/d.zip").unlink()
    same, gone, *others = survey(
        "b.tar/1.jpg", "d.zip/x/5.jpg", "a.jpg", "b.tar/2.jpg", "v.mp4/000002000ms"
    )
    assert same.content == jpeg(1)
    assert gone.problem == "the file is no longer in the source"
    assert {(o.content, o.problem) for o in others} == {(b"", "the file has changed since the run")}

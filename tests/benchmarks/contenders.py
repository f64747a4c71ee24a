"""What seasift is measured against: python contenders.py NAME SOURCE OUT"""

import multiprocessing
import sys
from functools import partial
from pathlib import Path


def recode(path, out):
    import cv2
    import numpy as np

    cv2.setNumThreads(1)
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tofile(out / path.name)


def limit(source, out):
    """Bare decode, encode and write, in one process for each core."""
    with multiprocessing.Pool() as pool:
        pool.map(partial(recode, out=out), sorted(source.iterdir()), chunksize=4)


class Models:
    def __init__(self):
        import cv2
        import torch

        from seasift.models import Enhancer, Scorer

        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        self.enhancer, self.scorer = Enhancer(), Scorer()

    def __call__(self, batch):
        from seasift.pipelines.images import Metadata, encode

        enhanced = [self.enhancer(image) for image in batch["image"]]
        return {
            "path": batch["path"],
            "quality_raw": self.scorer.batch(list(batch["image"])),
            "quality": self.scorer.batch(enhanced),
            "jpeg": [encode(image, "jpeg", Metadata(subsampling="420")) for image in enhanced],
        }


def recipe(source, out):
    """Ray's documented batch inference, with seasift's own models and encoder and no fault checks.

    With a whole core for each actor, none is left for reading and it hangs.
    """
    from seasift.pipelines.cluster import cluster

    with cluster():
        import ray

        pool = ray.data.ActorPoolStrategy(size=multiprocessing.cpu_count())
        frames = ray.data.read_images(str(source), mode="RGB", include_paths=True)
        frames.map_batches(Models, batch_size=4, compute=pool, num_cpus=0.5).write_parquet(str(out))


def cleanvision(source, out):
    """Its default checks."""
    from cleanvision import Imagelab

    Imagelab(str(source)).find_issues(n_jobs=multiprocessing.cpu_count())


def start_worker(job):
    from seasift.pipelines.processing.worker import Worker

    global worker
    worker = Worker(job)


def work(unit):
    return list(worker.process(unit))[-1].frames


def bare_worker(source, out):
    """seasift's worker in a process pool: no Ray, no planning, no commits, no table, no report."""
    from unittest import mock

    from seasift.pipelines import Location, Settings
    from seasift.pipelines.processing.job import Job
    from seasift.pipelines.processing.units import Ledger
    from seasift.pipelines.results.admission import admit
    from seasift.pipelines.results.journal import Journal
    from seasift.pipelines.results.lease import Lease
    from seasift.pipelines.sources.frames import Piece, Reading
    from seasift.pipelines.sources.source import Source

    source, out = Source.open(Location.of(source)), Location.of(out)
    terms = admit(source.location, out, Settings())
    job = Job(source, Reading(), Journal(Lease(out, 0)), terms.manifest, terms.contents, "all", 300)
    pieces = [Piece(entry, entry.size) for entry in source.entries([])]
    weight = sum(piece.weight for piece in pieces)
    units = Ledger(source, job.reading, weight, multiprocessing.cpu_count()).units(pieces)
    with (
        mock.patch.object(Journal, "commit"),
        multiprocessing.get_context("fork").Pool(None, start_worker, [job]) as pool,
    ):
        assert sum(pool.imap_unordered(work, units)) == len(pieces)


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))

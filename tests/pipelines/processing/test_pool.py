"""The pool's own promises, on a private cluster, mostly with workers that do nothing."""

import os
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from frames import fill, jpeg
from in_process import rows_of

from seasift.pipelines import Location, RunError, Settings, run
from seasift.pipelines.cluster import cluster
from seasift.pipelines.sources.frames import Entry, Piece
from seasift.pipelines.sources.source import Source


@pytest.fixture(scope="module")
def processing():
    with cluster(cpus=2):
        from seasift.pipelines.processing import actor, pool, units, window

        yield SimpleNamespace(actor=actor, pool=pool, units=units, window=window)


@pytest.fixture
def process(processing, monkeypatch, tmp_path):
    """Hands units to actors that call `start` and then `work(unit)`, which gives reports."""

    def process(numbers, work, start=lambda: None, **shape):
        class Actor(processing.actor.Actor):
            def __init__(self, _):
                start()
                self.worker = SimpleNamespace(process=lambda unit, after_crash: work(unit.number))
                self.suspects = 0

        monkeypatch.setattr(processing.pool, "Actor", Actor)
        place = Location.of(tmp_path)
        job = SimpleNamespace(source=Source(place, "folder"), journal=SimpleNamespace(out=place))
        fill(tmp_path, {"_seasift/leases/1": b""})
        pieces = (Piece(Entry("a.jpg", 1, ""), 1),)
        units = (processing.units.Unit(number, pieces) for number in numbers)
        return processing.pool.Pool(**{"workers": 2} | shape).process(job, units)

    return process


def test_a_long_run_keeps_its_actors_and_holds_few_units(processing, process, monkeypatch):
    monkeypatch.setattr(processing.window, "SPARE", 2)
    report, numbers, seen, actors = processing.units.Report, iter(range(100)), Counter(), set()
    for one in process(numbers, lambda unit: [report(unit, written=os.getpid(), finished=True)]):
        seen[one.unit] += 1
        actors.add(one.written)
        assert 100 - numbers.__length_hint__() - len(seen) <= 10
    assert seen == Counter(range(100)) and len(actors) <= 2


def test_a_retry_that_reports_less_often_is_not_lost(processing, process, tmp_path, capsys):
    report, died = processing.units.Report, tmp_path / "died"

    def work(unit):
        if unit == 0 and not died.exists():
            yield from [report(unit)] * 3
            died.touch()
            time.sleep(1)
            os._exit(1)
        yield report(unit, finished=True)

    assert {one.unit for one in process(range(3), work) if one.finished} == {0, 1, 2}
    assert capsys.readouterr().out == ""


def test_workers_that_crash_while_starting_end_the_run(process):
    with pytest.raises(RunError, match="crash while loading"):
        list(process([0], list, start=lambda: os._exit(1)))


def test_workers_that_no_node_can_hold_end_the_run(process):
    with pytest.raises(RunError, match="no node with 3 CPU"):
        list(process([0], list, cpus=3, wait=1))


def test_a_worker_that_cannot_see_a_local_source_says_so(processing, tmp_path, monkeypatch):
    """The source is unmounted, as it were, between the driver's look and the worker's."""
    source, look = fill(tmp_path / "survey", {"a.jpg": jpeg()}), processing.pool.local_paths

    def look_and_unmount(*arguments):
        paths = look(*arguments)
        (source / "a.jpg").unlink()
        return paths

    monkeypatch.setattr(processing.pool, "local_paths", look_and_unmount)
    with pytest.raises(RunError, match=f"cannot see {source}. Use a bucket"):
        run(source, tmp_path / "out")
    assert rows_of(tmp_path / "out") == {}


@pytest.mark.parametrize(
    ("nodes", "private", "workers", "shape"),
    [
        ([(8, 0)], True, None, (8, 1, 0)),
        ([(2, 0)], True, 5, (5, 0.333, 0)),
        ([(2, 0), (2, 0)], False, 50, (4, 1, 0)),
        ([(16, 1)], True, None, (4, 4, 0.25)),
        ([(14, 1)], True, None, (3, 4, 0.333)),
        ([(2, 4)], True, None, (4, 0.5, 1)),
        ([(16, 2)], True, 1, (1, 8, 1)),
        ([(64, 0), (8, 1), (32, 4)], False, None, (10, 4, 0.5)),
        ([(8, 1)], False, 100, (2, 4, 0.5)),
    ],
)
def test_the_pool_fits_the_cores_beside_each_gpu(
    processing, monkeypatch, nodes, private, workers, shape
):
    listed = [
        {"NodeID": number, "Alive": True, "Resources": {"CPU": cpus, "GPU": gpus}}
        for number, (cpus, gpus) in enumerate(nodes)
    ]
    monkeypatch.setattr("ray.nodes", lambda: listed)
    monkeypatch.setattr("ray.cluster_resources", lambda: {"CPU": sum(cpus for cpus, _ in nodes)})
    monkeypatch.setattr(processing.pool, "is_private", lambda: private)
    pool = processing.pool.Pool.fitting(Settings(workers=workers))
    assert (pool.workers, pool.cpus, pool.gpus) == shape

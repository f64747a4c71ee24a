from concurrent.futures import ThreadPoolExecutor

import pytest

from seasift.pipelines import Location, RunError
from seasift.pipelines.results import lease
from seasift.pipelines.results.journal import Journal


@pytest.fixture(params=["disk", "s3"])
def out(request, tmp_path):
    return Location.of(tmp_path if request.param == "disk" else request.getfixturevalue("s3"))


def test_a_second_run_is_turned_away_until_the_first_ends(out):
    with lease.leased(out) as first, pytest.raises(RunError, match="Another run is writing"):
        lease.claim(out)
    assert lease.claim(out) > first.generation


def test_a_dead_runs_claim_is_taken_over_and_its_actors_can_no_longer_write(out, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY", 0.3)
    monkeypatch.setattr(lease, "TRUSTED", 0.2)
    orphan = Journal(lease.Lease(out, lease.claim(out)))
    orphan.write("before", b"x")
    with lease.leased(out), pytest.raises(RunError, match="taken over"):
        orphan.write("after", b"x")
    assert not (out / "after").exists()


def test_of_many_who_create_one_file_one_wins(out):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda number: (out / "claim").create(b"%d" % number), range(8)))
    assert won.count(True) == 1 and (out / "claim").read() == b"%d" % won.index(True)

"""The real command on real Ray, when things go wrong."""

import json
import signal

import pytest
from chaos import assert_as_if_undisturbed, messy_survey, run_through, sabotaging, slow_frames
from command import is_alive, seasift, start, wait_until
from frames import fill
from in_process import results_of, rows_of

from seasift.pipelines import Location
from seasift.pipelines.results.layout import JOURNAL


def test_kills_and_a_poison_frame_on_disk_lose_nothing_else(tmp_path):
    root = Location.of(tmp_path)
    source = messy_survey(root / "survey", 100, ["poison"])
    run_through(["driver", "actor"], source, root / "out")
    assert_as_if_undisturbed(source, root / "out", root / "calm", ["poison"])


def test_kills_a_restarted_server_and_a_hanging_frame_on_s3_lose_nothing_else(
    s3, s3_server, tmp_path
):
    root = Location.of(s3)
    source = messy_survey(root / "survey", 100, ["hang"])
    run_through(["actor", "driver", "server"], source, root / "out", s3_server)
    assert_as_if_undisturbed(source, root / "out", Location.of(tmp_path), ["hang"])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_run_can_be_watched_keeps_others_out_and_stops_cleanly(tmp_path, stop):
    source, out = fill(tmp_path / "survey", slow_frames(300)), Location.of(tmp_path / "out")
    driver = start("run", source, "--out", out, "--workers", 1, env=sabotaging())
    try:
        wait_until(lambda: (out / JOURNAL).files())
        if stop == signal.SIGINT:
            second = seasift("run", source, "--out", out)
            assert second.returncode == 1 and "Another run is writing" in second.stderr
        else:
            status = json.loads(seasift("status", out, "--json").stdout)
            assert status["state"] == "running" and 0 < status["totals"]["frames"] < 300
        children = driver.children(recursive=True)
    finally:
        driver.send_signal(stop)
    _, errors = driver.communicate(timeout=60)

    assert driver.returncode == 1 and "run again" in errors and "Traceback" not in errors
    assert [child for child in children if is_alive(child)] == []
    kept = len(rows_of(out))
    assert 0 < kept < 300
    assert results_of(source, out).processed == 300 - kept

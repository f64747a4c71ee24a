import json

import pytest
from command import seasift
from invented import invented_rows, store


@pytest.fixture
def out(tmp_path):
    verdicts = ["reject"] * 20 + ["keep"] * 80
    return store(tmp_path / "out", invented_rows(100, dives=2, verdict=verdicts))


def test_it_prints_what_each_rule_removed_the_gaps_and_the_retention(out, tmp_path):
    done = seasift(
        "select", out, "--to", tmp_path / "picks.csv", "--best", "50%", "--by", "verdict"
    )
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    expected = {"-20 rejected", "-40 not among the best 50%", "40 selected", "keep 50% 40 of 80"}
    assert expected | {"dive-0000 30% 15 of 50"} <= set(lines)
    assert any(line.startswith("Warning: a gap of 2") for line in lines)
    assert len((tmp_path / "picks.csv").read_text().splitlines()) == 1 + 40


def test_navigation_options_reach_the_join(out, tmp_path):
    (tmp_path / "log.csv").write_text("Zeit;Druck\n01.03.2025 02:02:00;5,5")
    done = seasift(
        *["select", out, "--json", "--navigation", tmp_path / "log.csv", "--where", "depth = 5.5"],
        *["--column", "time=Zeit", "--column", "depth=Druck", "--time-format", "%d.%m.%Y %H:%M:%S"],
        *[
            "--time-zone",
            "-1",
            "--log-time-zone",
            "+1",
            "--clock-offset",
            "-10",
            "--tolerance",
            "5",
        ],
    )
    account = json.loads(done.stdout)
    assert (account["selected"], account["matched"]["time"]) == (3, 3)


@pytest.mark.parametrize(
    "arguments", [["--best", "lots"], ["--column", "depth"], ["--time-zone", "Mars"], ["--copy"]]
)
def test_a_wrong_call_exits_with_2_and_no_traceback(out, arguments):
    done = seasift("select", out, *arguments)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: ")

"""The journal and the table, under any order of commits, repeats, late writers and crashes."""

import tempfile
from contextlib import suppress
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import rows_of

from seasift.pipelines import Location
from seasift.pipelines.results import publishing
from seasift.pipelines.results.journal import Journal
from seasift.pipelines.results.layout import JOURNAL
from seasift.pipelines.results.lease import Lease, leased

KEYS = [f"{letter}.jpg" for letter in "abcde"]
GENERATIONS = [1, 2, 3, 4]


class CrashError(Exception):
    pass


class Mortal(Lease):
    """Lets any generation write, dies after so many writes, and reads the table before each."""

    writes_left = float("inf")
    seen = frozenset()

    def check(self):
        keys = rows_of(self.out).keys()
        assert keys >= self.seen
        self.seen = frozenset(keys)
        self.writes_left -= 1
        if self.writes_left < 0:
            raise CrashError


# The generation from which each file has its second version.
changes = st.fixed_dictionaries(dict.fromkeys(KEYS, st.integers(1, 5)))
outcomes = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(["ok", "error"]), min_size=1)
commits = st.tuples(st.sampled_from(GENERATIONS), outcomes)
crashes = st.integers(0, 6)


@settings(max_examples=60)
@given(changes, st.lists(commits | commits | crashes, min_size=4, max_size=14))
def test_one_row_per_key_and_that_the_newest(changed_at, events):
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(publishing, ROWS_IN_FILE=2, FOLD_ROWS=5),
    ):
        out, committed = Location.of(folder), []
        for event in events:
            if isinstance(event, int):
                lease = Mortal(out, max(GENERATIONS))
                lease.writes_left = event
                with suppress(CrashError):
                    publishing.publish(Journal(lease))
                continue
            generation, statuses = event
            rows = [
                {
                    "key": key,
                    "file": key,
                    "status": status,
                    "retry": False,
                    "generation": generation,
                }
                | {"fingerprint": "a" if generation >= changed_at[key] else "z"}
                for key, status in statuses.items()
            ]
            Journal(Mortal(out, generation)).commit(rows)
            committed += rows
        publishing.publish(Journal(Mortal(out, max(GENERATIONS))))

        table = rows_of(out)
        assert table.keys() == {row["key"] for row in committed}
        assert (out / JOURNAL).files() == []
        for key, row in table.items():
            history = [past for past in committed if past["key"] == key]
            newest = max(history, key=lambda past: past["generation"])
            statuses = {p["status"] for p in history if p["fingerprint"] == newest["fingerprint"]}
            assert (row["generation"], row["fingerprint"]) == (
                newest["generation"],
                newest["fingerprint"],
            )
            assert row["status"] == ("ok" if "ok" in statuses else "error")


def test_in_a_bucket_each_row_is_replaced_in_its_own_file(s3, monkeypatch):
    monkeypatch.setattr(publishing, "ROWS_IN_FILE", 2)
    out, keys = Location.of(s3) / "out", [f"{number:02}.jpg" for number in range(40)]
    for version, written in {"old": keys, "new": keys[::3]}.items():
        with leased(out) as lease:
            about = {"status": "ok", "retry": False, "fingerprint": version}
            Journal(lease).commit([{"key": key, "file": key} | about for key in written])
            publishing.publish(Journal(lease))
    versions = {key: row["fingerprint"] for key, row in rows_of(out).items()}
    assert versions == dict.fromkeys(keys, "old") | dict.fromkeys(keys[::3], "new")

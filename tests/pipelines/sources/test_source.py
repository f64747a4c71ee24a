import pytest

from seasift.pipelines import Location, UsageError
from seasift.pipelines.sources.file_list import listed_paths
from seasift.pipelines.sources.source import Source


def test_links_are_followed_unless_they_would_repeat_frames(tmp_path):
    survey = tmp_path / "survey"
    for folder in (survey / "dive", survey / ".store", tmp_path / "disk"):
        folder.mkdir(parents=True)
        (folder / "a.jpg").touch()
    links = {
        "latest": "dive",
        "stored": ".store",
        "far": "../disk",
        "dive/up": "..",
        "knot": "knot",
    }
    for name, target in links.items():
        (survey / name).symlink_to(target)
    unlisted = []
    files = [entry.file for entry in Source.open(Location.of(survey)).entries(unlisted)]
    assert files == ["dive/a.jpg", "far/a.jpg", "stored/a.jpg"]
    assert len(unlisted) == 1 and "knot" in unlisted[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("quoted.txt", '"d/a b.jpg"\r\n\r\n"d/c.jpg"\r\n'),
        ("numbered.csv", "File;Path\n1;d/a b.jpg\n2;d/c.jpg\n"),
    ],
)
def test_a_list_gives_its_paths_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert listed_paths(Location.of(tmp_path / name)) == ["d/a b.jpg", "d/c.jpg"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_list_in_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "list.txt").write_text("a.jpg", encoding)
    with pytest.raises(UsageError, match="UTF-8"):
        listed_paths(Location.of(tmp_path / "list.txt"))

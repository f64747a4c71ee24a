from itertools import combinations

from hypothesis import example, given, settings
from hypothesis import strategies as st

from seasift.pipelines.database import database
from seasift.pipelines.results.layout import FOLDED_MACRO, enhanced_name, folded

parts = st.sampled_from(
    ["a", "A", "..", ".", "", "a?", "a_", "con", "é", "e\u0301", "x" * 300, "a.jpg"]
)
endings = st.sampled_from([".jpg", ".JPG", ".png", ".png.jpg", ".jpg.png", ".tif", ".tif/page2"])
keys = st.builds(
    lambda path, end: "/".join(path) + end, st.lists(parts, min_size=1, max_size=3), endings
)


@settings(max_examples=300)
@given(st.lists(keys, unique=True, max_size=12), st.sampled_from(["jpeg", "png"]))
def test_names_stay_inside_and_no_two_keys_share_one(keys, image_format):
    claims = [folded(key) for key in keys]
    names = [enhanced_name(key, image_format, claims.count(folded(key)) > 1) for key in keys]
    for name in names:
        assert all(
            part not in ("", ".", "..") and len(part.encode()) < 256 for part in name.split("/")
        )
    for first, second in combinations([name.lower() for name in names], 2):
        assert not f"{first}/".startswith(f"{second}/") and not second.startswith(f"{first}/")


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(keys | st.text(st.characters(max_codepoint=0x52F, categories="LMNP")), min_size=9))
@example(["ΝΑΞΟΣ/1.jpg", "Ναξος/1.jpg", "İzmir.tif.jpg", "I\u0307zmir.jpg", "i\u0307zmir.jpg"])
def test_the_database_folds_names_as_python_does(keys):
    with database() as db:
        db.execute(FOLDED_MACRO)
        found = db.execute("SELECT key, folded(key) FROM unnest(?) t(key)", [keys]).fetchall()
    assert dict(found) == {key: folded(key) for key in keys}


def test_a_final_sigma_clashes_with_its_capital():
    assert folded("ΝΑΞΟΣ.jpg") == folded("Ναξος.jpg")


def test_ordinary_keys_keep_their_names():
    assert enhanced_name("025/IMG_0001.JPG", "jpeg") == "enhanced/025/IMG_0001.JPG"
    assert enhanced_name("v.mp4/000012340ms", "png") == "enhanced/v.mp4/000012340ms.png"

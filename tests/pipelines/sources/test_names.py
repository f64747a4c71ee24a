import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines.sources.names import Filter, as_key, as_name, why_skipped


@pytest.mark.parametrize(
    ("pattern", "key", "matches"),
    [
        ("*.jpg", "d/A.JPG", True),
        ("thumbs", "d/thumbs/a.jpg", True),
        ("thumbs", "d/no-thumbs/a.jpg", False),
        ("d1/*", "d1/x/a.jpg", True),
        ("d1/*", "e/d1/a.jpg", False),
        ("./d1/", "d1/a.jpg", True),
        ("d1.tar", "d1.tar/a.jpg", True),
        ("dive[[]1]", "dive[1]/a.jpg", True),
    ],
)
def test_patterns(pattern, key, matches):
    assert Filter(include=[pattern]).wants(key) is matches
    assert Filter(exclude=[pattern]).wants(key) is not matches


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("d/a.CR2", ".cr2"),
        ("a.7z", ".7z"),
        ("log.20250301", "no extension"),
        ("https://host/a.jpg?Signature=secret", "no extension"),
    ],
)
def test_skipped_files_are_counted_under_real_extensions_only(name, kind):
    assert why_skipped(name) == kind


paths = st.lists(st.sampled_from(["a", "B", "ab"]), min_size=1, max_size=3).map("/".join)
patterns = st.lists(st.text("ab*?/", min_size=1, max_size=5), max_size=2)


@given(patterns, patterns, paths, paths)
def test_an_archive_is_opened_if_any_member_could_be_wanted(include, exclude, archive, member):
    filter = Filter(include, exclude)
    assert filter.may_want_part_of(archive) or not filter.wants(f"{archive}/{member}")


@given(st.binary().filter(lambda name: b"\\" not in name))
def test_any_file_name_has_a_key_that_leads_back_to_it(name):
    key = as_key(os.fsdecode(name)).encode().decode()
    assert os.fsencode(as_name(key)) == name

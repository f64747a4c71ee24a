import csv
import io
import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines import UsageError
from seasift.pipelines.storage import Location
from seasift.pipelines.tables import LINE, booleans, numbers, read_table, texts


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = Location.of(tmp_path_factory.mktemp("tables") / "labels[1].csv")

    def read(content, required=("file", "mos"), optional=(), **options):
        file.write(content.encode() if isinstance(content, str) else content)
        return read_table(file, required, optional, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "file,mos\n007,0.5\né b.jpg,2",
        "\ufeffFile , MOS\r\n007, 0.5\r\né b.jpg , 2\r\n",
        "file,mos\r007,0.5\ré b.jpg,2\r",
        "sep=;\nmos;file\n0,5;007\n2;é b.jpg\n",
        "file\tnote\tmos\n007\ta, b, c, d\t.5\né b.jpg\t\t2e0\n",
        "Scores, dive 3, by file, final\n\nfile,mos,,\n,,,\n007,0.5,,\n\né b.jpg,2\n",
        '"file","mos"\n"007","0,5"\n"file","mos"\n"é b.jpg","2"\n',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, content):
    table = read(content)
    assert (texts(table, "file"), numbers(table, "mos")) == (["007", "é b.jpg"], [0.5, 2])


@given(
    st.lists(st.tuples(*[st.text("a1,;|\t\n\"' é", min_size=1).map("x{}x".format)] * 2)),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(read, rows, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("file", "mos"), *rows])
    table = read(content.getvalue())
    assert list(zip(texts(table, "file"), texts(table, "mos"), strict=True)) == rows


def test_parquet_reads_as_text_too(read):
    content = io.BytesIO()
    pq.write_table(pa.table({"FILE": ["a", "b"], "mos": [0.1, None], "ok": [True, False]}), content)
    table = read(content.getvalue(), optional=["ok"])
    assert (table["mos"].to_pylist(), booleans(table, "ok")) == (["0.1", None], [True, False])
    with pytest.raises(UsageError, match="row 2: mos is empty"):
        numbers(table, "mos")


def test_an_absent_optional_column_is_null(read):
    table = read("file,mos,other\na,1,x\n", optional=["Scene"])
    assert table.to_pylist() == [{LINE: 2, "file": "a", "mos": "1", "Scene": None}]


def test_all_columns_are_read_without_knowing_their_names(read):
    table = read("Cruise 6\nTime;Line;Depth\n10:00;4;7,5\n", (), others=True)
    assert table.to_pylist() == [{LINE: 3, "time": "10:00", "line": "4", "depth": "7,5"}]


def test_gaps_in_numbers_are_nan_when_allowed(read):
    values = numbers(read("file,mos\na,\nb,NaN\nc,−3\n"), "mos", gaps=True)
    assert values == pytest.approx([math.nan, math.nan, -3], nan_ok=True)


def test_booleans_have_several_spellings(read):
    table = read("ok\nTRUE\nno\n1\nN\n", ["ok"])
    assert booleans(table, "ok") == [True, False, True, False]
    with pytest.raises(UsageError, match="line 3: ok is 'maybe'"):
        booleans(read("ok\nyes\nmaybe\n", ["ok"]), "ok")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('Title\n\nfile,mos\n"a\nb",1\n\nc,high\n', "line 7: mos is 'high'"),
        ("file,mos\na,1e999\n", "line 2: mos is '1e999'"),
        ("file,mos\na,1_0\n", "line 2: mos is '1_0'"),
        ("file,mos\na\n", "line 2: mos is empty"),
        ("file;mos\na;1,234\n", "line 2: .* '1,234' could mark decimals or thousands"),
        ("file;mos\na;1.234\nb;0,5\n", "line 3: .* decimals or thousands"),
        ("file,mos\na,0,5\n", "line 2 has 3 cells but the header has 2"),
        ('file,mos,note\na,1,"open\nb,2,x\n', "line 2 is not valid CSV"),
        ("file,score\na,1\n", r"no column named mos \(its columns: file, score\)"),
        ("file,mos,MOS\na,1,2\n", "two columns named mos"),
        ("", "no column named file or mos"),
        ("file,mos\né,1".encode("cp1252"), "not UTF-8"),
        (b"PAR1 and no more", "damaged Parquet"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        numbers(read(content), "mos")


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.csv: there is no such file"):
        read_table(Location.of(tmp_path / "gone.csv"), ["file"])

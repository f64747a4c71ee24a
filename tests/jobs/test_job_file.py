from dataclasses import fields

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from seasift import pipelines
from seasift.jobs.app import app
from seasift.pipelines import Settings, UsageError

EVERYTHING = """
source = "s3://raw/dives"
out = "s3://results/dives"
source-endpoint = "http://127.0.0.1:1"
anonymous = true
json = true
enhance = true
write = "kept"
image-format = "png"
enhancer = "models:/e@best"
scorer = "s.safetensors"
include = ["*.jpg", "*.tar"]
exclude = ["thumbs"]
interval = 2
bit_depth = 12
mask = "mask.png"
dive-pattern = '^(dive\\d+)/'
threshold = { dark = 0.5 }
sample = 9
moved = true
retry-errors = true
device = "cuda"
workers = 3
address = "head:6379"
frame-timeout = 7.5
wait = 60
max-error-rate = 0.25
experiment = "nightly"
"""


class Called(BaseException):
    pass


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Gives the source, out and settings that the command would run with."""

    def stop(*arguments):
        raise Called(*arguments[:3])

    def call(text, *flags):
        (tmp_path / "job.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        with pytest.raises(Called) as called:
            arguments = ["run", *flags, "--job", str(tmp_path / "job.toml")]
            print(CliRunner().invoke(app, arguments, catch_exceptions=False).output)
        return called.value.args

    monkeypatch.setitem(vars(pipelines), "run", stop)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return call


def test_a_job_file_can_state_every_setting(call):
    source, out, settings = call(EVERYTHING)
    assert (str(source), str(out)) == ("s3://raw/dives", "s3://results/dives")
    assert source.fs.anon and not out.fs.anon
    assert (settings.thresholds, settings.dive_pattern) == ({"dark": 0.5}, r"^(dive\d+)/")
    defaults = Settings()
    untouched = [
        f.name for f in fields(Settings) if getattr(settings, f.name) == getattr(defaults, f.name)
    ]
    assert untouched == ["enhance"]


def test_flags_override_the_file_even_with_their_default_value(call):
    flags = ["s3://other", "--write", "all", "--include", "*.png", "--no-moved"]
    source, _, settings = call(EVERYTHING, *flags)
    assert (str(source), settings.write, settings.include) == ("s3://other", "all", ["*.png"])
    assert (settings.moved, settings.workers) == (False, 3)


def test_a_file_saved_on_windows_reads_the_same(call):
    *_, settings = call('\ufeffsource = "a"\r\nout = "b"\r\nenhance = false\r\n')
    assert settings == Settings(enhance=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wokers = 2", "unknown key, wokers. Did you mean workers?"),
        ("no-enhance = true", "Did you mean enhance?"),
        ('[run]\nout = "o"', "unknown key, run"),
        ('job = "other.toml"', "unknown key, job"),
        ("workers = 2.5", "workers in .* is 2.5.*integer"),
        ("workers = true", "integer"),
        ('enhance = "no"', "boolean"),
        ('include = "*.jpg"', "list"),
        ('write = "some"', "'all', 'kept' or 'none'"),
        ("bit-depth = 10\nbit_depth = 12", "twice"),
        ("out = results", "not TOML.*line 1"),
        (b"\xff\xfeo\x00", "not TOML"),
        pytest.param("#" * (2 << 20), "over 1 MiB", id="huge"),
        ('source = "a"\nout = "b"\nmax-error-rate = 5', "from 0 to below 1"),
    ],
)
def test_a_wrong_job_file_is_refused_with_the_cause(call, text, cause):
    with pytest.raises(UsageError, match=cause):
        call(text)


def test_a_missing_job_file_is_named():
    with pytest.raises(UsageError, match=r"job file nowhere\.toml: No such file"):
        get_command(app).commands["train"].make_context("train", ["--job", "nowhere.toml"])

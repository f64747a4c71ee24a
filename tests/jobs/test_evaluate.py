"""`seasift evaluate` and `seasift compare`, on generated pictures and untrained networks."""

import json
import os

import cv2
import numpy as np
import pytest
import torch
import typer
from command import seasift
from PIL import Image
from scipy import stats
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from typer.testing import CliRunner

from seasift.jobs import compare, evaluate
from seasift.models import Enhancer, Scorer
from seasift.models.degradations import DEGRADATIONS
from seasift.models.networks import build
from seasift.models.training.recipe import Recipe
from seasift.models.weights import Weights
from seasift.pipelines import UsageError
from seasift.pipelines.training.datasets import find_pairs
from seasift.pipelines.training.fitting import train_on
from seasift.pipelines.training.options import TrainingOptions
from seasift.pipelines.training.splits import folds

app = typer.Typer()
app.add_typer(evaluate.app, name="evaluate")
app.command()(compare.compare)


def call(command):
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def figures(command):
    return json.loads(call(f"{command} --json"), parse_constant=pytest.fail)


def picture(seed, contrast=1.0, size=(60, 40)):
    coarse = np.random.default_rng(seed).uniform(-100, 100, (8, 12, 3))
    return (120 + contrast * cv2.resize(coarse, size)).astype(np.uint8)


def resized(pair):
    return [cv2.resize(pixels, (256, 256), interpolation=cv2.INTER_AREA) for pixels in pair]


@pytest.fixture(scope="module")
def weights():
    torch.manual_seed(0)
    found = {}
    for kind in ("enhancer", "scorer"):
        network = build(kind, Recipe.open(kind, "default").network)
        found[kind] = Weights.of(network, kind, {}).content
    return found


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch, weights):
    """Work in an empty folder that holds the weights, and save pictures there."""
    monkeypatch.chdir(tmp_path)
    for kind, content in weights.items():
        (tmp_path / kind).write_bytes(content)

    def save(name, pixels):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
        return pixels

    return save


@pytest.fixture
def pairs(save):
    return [
        (
            save(f"pairs/input/{n}.png", picture(n, 0.2 + n / 8)),
            save(f"pairs/reference/{n}.bmp", picture(n)),
        )
        for n in range(4)
    ]


@pytest.fixture
def opinions(save, tmp_path):
    """Pictures whose opinion score is their contrast. The last six are the test split."""
    rows = [f"{n}.png,{n + 1},s{n // 3},{'train' if n < 6 else 'test'}" for n in range(12)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,mos,scene,split", *rows]))
    return [save(f"{n}.png", picture(0, (n + 1) / 12)) for n in range(12)]


@pytest.fixture
def methods(save):
    for n in range(5):
        for method, contrast in {"[b]faint": 0.2, "$full$": 1, "half": 0.5}.items():
            save(f"runs/{method}/{n}.png", picture(n, contrast))
    return "runs/[b]faint runs/$full$ runs/half"


ENHANCER = "evaluate enhancer --model enhancer --data"
SCORER = "evaluate scorer --model scorer --data"


def test_pairs_give_scikit_images_means_at_both_sizes(pairs, weights):
    found = figures(f"{ENHANCER} pairs")
    for size, pictures in {"native": pairs, "resized": [*map(resized, pairs)]}.items():
        for row, change in {
            "untouched": np.copy,
            "enhanced": Enhancer(weights["enhancer"]),
        }.items():
            results = [(change(raw), reference) for raw, reference in pictures]
            psnr = np.mean([peak_signal_noise_ratio(*result) for result in results])
            ssim = np.mean([structural_similarity(*result, channel_axis=2) for result in results])
            assert (found[size][row]["psnr"], found[size][row]["ssim"]) == pytest.approx(
                (psnr, ssim)
            )


def test_a_pair_of_two_sizes_is_compared_at_the_smaller(save):
    reference = save("pairs/reference/a.png", picture(0))
    save("pairs/input/a.png", reference.repeat(3, axis=0).repeat(2, axis=1))
    assert figures(f"{ENHANCER} pairs")["native"]["untouched"]["ssim"] == pytest.approx(1)


def test_a_cropped_reference_is_refused_rather_than_stretched(save):
    save("pairs/reference/a.png", save("pairs/input/a.png", picture(0))[:30])
    with pytest.raises(UsageError, match=r"is 60×40 but .* is 60×30"):
        call(f"{ENHANCER} pairs")


def test_folds_of_fixed_weights_say_that_they_are_not_cross_validation(pairs):
    found = figures(f"{ENHANCER} pairs --folds 2")
    first, second = (fold["psnr"] for fold in found["folds"]["each"])
    assert (first + second) / 2 == pytest.approx(found["resized"]["enhanced"]["psnr"])
    assert found["folds"]["deviation"]["psnr"] == pytest.approx(abs(first - second) / 2**0.5)
    assert not found["retrained"]
    assert "not cross-validation" in " ".join(call(f"{ENHANCER} pairs --folds 2").split())


def test_a_recipe_trains_for_each_fold_without_the_pairs_that_judge_it(pairs):
    found = figures("evaluate enhancer --data pairs --folds 2 --recipe default --epochs 1")
    split = folds(find_pairs("pairs"), 2)[1]
    options = TrainingOptions(epochs=1, from_scratch=True, device="cpu")
    enhance = Enhancer(train_on("enhancer", split.train, options).content)
    held_out = [resized(pairs[int(pair.name)]) for pair in split.held_out]
    expected = np.mean([peak_signal_noise_ratio(enhance(raw), ideal) for raw, ideal in held_out])
    assert found["retrained"]
    assert found["folds"]["each"][1]["psnr"] == pytest.approx(expected)


def test_survey_frames_are_chosen_by_dive_and_habitat(save, tmp_path):
    save("survey/d1/sand.png", np.full((20, 30), 90, np.uint8))
    for name in ("d1/reef", "d10/sand", "d2/sand"):
        save(f"survey/{name}.png", picture(0))
    rows = "file,habitat\nd1/sand.png,Sand\nd1/reef.png,reef\nd10/sand.png,sand\n"
    (tmp_path / "habitats.csv").write_text(rows)
    assert "over 4 frames" in call(f"{ENHANCER} survey")
    found = figures(f"{ENHANCER} survey --dive d1 --labels habitats.csv --habitat sand")
    assert (found["frames"], found["untouched"]["evenness"]) == pytest.approx((1, 1))
    with pytest.raises(UsageError, match=r"no habitat mud\. It has reef, sand"):
        call(f"{ENHANCER} survey --labels habitats.csv --habitat mud")


def test_scorer_is_judged_on_the_chosen_split_beside_the_customary_measures(opinions, weights):
    found = figures(f"{SCORER} . --split TEST --plot plot.png")
    scorer = Scorer(weights["scorer"])
    expected = stats.pearsonr([scorer(pixels) for pixels in opinions[6:]], range(6)).statistic
    assert found["overall"]["scorer"]["plcc"] == pytest.approx(expected)
    assert found["overall"]["uciqe"]["srocc"] == pytest.approx(1)
    assert (found["pictures"], found["notes"]) == (6, [])
    assert found["lowered"].keys() == DEGRADATIONS.keys()
    assert Image.open("plot.png").format == "PNG"


def test_training_rows_and_fixed_weights_are_pointed_out(opinions):
    text = " ".join(call(f"{SCORER} labels.csv --repeats 3 --no-degradations").split())
    assert "Over 3 80/20 splits" in text
    assert "not cross-validation" in text
    assert "includes the table's train split" in text


@pytest.mark.parametrize(
    ("option", "caution"), [("", "includes the table's train"), ("--split test", "scenes (reef)")]
)
def test_rows_and_scenes_that_training_would_see_are_pointed_out(
    opinions, tmp_path, option, caution
):
    rows = "file,mos,scene,split\n0.png,1,Reef,\n1.png,2,reef,test\n2.png,3,sand,test"
    (tmp_path / "labels.csv").write_text(rows)
    (note,) = figures(f"{SCORER} . --no-degradations {option}")["notes"]
    assert caution in note


def test_tables_print_on_a_terminal_that_knows_only_ascii(methods):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = seasift("compare", *methods.split(), "--metric", "uciqe", env=ascii_only)
    assert result.returncode == 0 and "Mean rank ?" in result.stdout


def test_a_recipe_trains_for_each_split_and_claims_no_overall_figure(opinions):
    found = figures("evaluate scorer --data . --repeats 2 --recipe default --epochs 1")
    assert (found["retrained"], found["overall"], found["notes"]) == (True, None, [])
    assert [split["srocc"] for split in found["repeats"]["uciqe"]["each"]] == pytest.approx([1, 1])


def test_verdicts_are_counted_against_labels(save, tmp_path):
    save("black.png", np.zeros((540, 810, 3), np.uint8))
    (tmp_path / "usable.csv").write_text("file,usable\nblack.png,no\n")
    assert figures("evaluate verdicts --data usable.csv")["unusable"]["reject"] == 1


def test_methods_are_ranked_best_first_under_their_literal_names(methods):
    found = figures(f"compare {methods} --metric uciqe --sheet sheet.svg")
    ranking = [(method["name"], method["mean_rank"]) for method in found["methods"]]
    assert ranking == [("$full$", 1), ("half", 2), ("[b]faint", 3)]
    assert found["test"]["iman_davenport_p"] == pytest.approx(6**-4)
    assert "[b]faint" in call(f"compare {methods} --metric uiqm")


def test_the_sheet_puts_the_best_method_first(save):
    save("grey/a.png", np.full((40, 60, 3), 100, np.uint8))
    save("vivid/a.png", picture(0))
    assert "One scene cannot show" in call("compare grey vivid --metric uciqe --sheet sheet.png")
    left, right = np.array_split(np.asarray(Image.open("sheet.png").convert("RGB")), 2, axis=1)
    assert (left == 100).all(axis=2).mean() < 0.05 < 0.3 < (right == 100).all(axis=2).mean()


def test_methods_are_ranked_by_the_scorer_by_default(methods, weights):
    found = figures(f"compare {methods} --scorer scorer")
    half = next(method for method in found["methods"] if method["name"] == "half")
    assert half["scores"]["3"] == pytest.approx(Scorer(weights["scorer"])(picture(3, 0.5)))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{ENHANCER} nowhere", "not a folder of pictures"),
        (f"{ENHANCER} pairs --folds 5", "needs 5 scenes"),
        (f"{ENHANCER} pairs --dive a", "holds pairs"),
        (f"{ENHANCER} runs --folds 2", "--folds needs pairs"),
        (f"{ENHANCER} runs --dive a", "no frames in a/. Its dives are .*half"),
        (f"{ENHANCER} runs --habitat reef", "--habitat needs --labels"),
        (f"{ENHANCER} runs --labels labels.csv", "None of the chosen frames"),
        (f"{ENHANCER} pairs --folds 2 --recipe paper", "--model has no use"),
        (f"{ENHANCER} pairs --epochs 2", "--epochs needs a --recipe"),
        ("evaluate enhancer --data pairs --recipe paper", "Add --folds"),
        ("evaluate scorer --data . --recipe paper", "Add --repeats"),
        ("evaluate scorer --data . --repeats 2 --recipe best", "Cannot use the recipe best"),
        (f"{SCORER} . --split val", "splits: test, train"),
        (f"{SCORER} . --repeats 1", "2 or more --repeats"),
        (f"{SCORER} . --plot plot.doc", "End its name with .png"),
        (f"{SCORER} . --plot labels.csv/plot.png", "Cannot write"),
        (f"{SCORER} . --decomposer x", "--decomposer needs a --recipe"),
        ("evaluate scorer --data . --repeats 2 --recipe paper --decomposer x", "x does not exist"),
        ("evaluate scorer --data . --model enhancer", "not the scorer"),
        ("compare runs/half runs/half/", "two or more folders"),
        ("compare runs/half pairs/input", "input has no picture named 4"),
        ("compare tiny/a tiny/b --metric uiqm", "is 60×9 pixels"),
    ],
)
def test_a_wrong_call_names_its_cause(command, cause, pairs, opinions, methods, save):
    for name in "ab":
        save(f"tiny/{name}/0.png", picture(0, size=(60, 9)))
    with pytest.raises(UsageError, match=cause):
        call(command)

import getpass
import json
import socket
from dataclasses import replace

import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from training_sets import tiny_recipe, write_opinions, write_pairs

from seasift.models.training.catalogue import packaged_recipes
from seasift.pipelines import TrainingOptions
from seasift.pipelines.training import fitting as module
from seasift.pipelines.training.checkpoint import Checkpoint, Epoch
from seasift.pipelines.training.command import Trained
from seasift.pipelines.training.curriculum import Curriculum
from seasift.pipelines.training.datasets import find_opinions, find_pairs
from seasift.pipelines.training.feed import Feed
from seasift.pipelines.training.fitting import Fitting, train_on
from seasift.pipelines.training.loading import load
from seasift.pipelines.training.plan import Plan
from seasift.pipelines.training.samples import sample_sheet

BACKBONE = "timm/vgg16.tv_in1k"
KINDS = ["decomposer", "enhancer", "scorer"]


def examples(folder, kind, count):
    if kind == "scorer":
        return find_opinions(write_opinions(folder, count))
    return find_pairs(write_pairs(folder, count))


def checkpoints(plan, curriculum, resumed=None):
    blocks = [load(range(len(curriculum.examples)), curriculum.examples, plan.recipe.data.size)]
    fitting = Fitting(plan, plan.objective(), curriculum, "fingerprint", resumed)
    return list(fitting.run(Feed(blocks, curriculum, plan.recipe), torch.device("cpu")))


@pytest.mark.parametrize(("kind", "name"), [(k, n) for k in KINDS for n in packaged_recipes(k)])
def test_every_recipe_trains_all_of_its_network(tmp_path, monkeypatch, kind, name):
    """On small pictures and batches, but with the recipe's own layers and losses."""
    size = "" if name in ("default", "fine-tune") else "size = [64, 64]"
    file = tmp_path / "small.toml"
    file.write_text(
        f'base = "{name}"\n[schedule]\nbatch_size = 2\n[network]\n{size}\n[data]\n{size}'
    )
    options = TrainingOptions(recipe=str(file), epochs=1, from_scratch=True)
    if Plan.of(kind, options).settings().get("losses.perceptual"):
        if not try_to_load_from_cache(BACKBONE, "model.safetensors"):
            pytest.skip(f"needs the perceptual backbone: hf download {BACKBONE} model.safetensors")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        options = replace(options, backbone=BACKBONE)
    plan = Plan.of(kind, options)
    objective = plan.objective()
    monkeypatch.setattr(Plan, "objective", lambda _: objective)

    given = examples(tmp_path, kind, 3)
    weights = train_on(kind, given, options)

    assert all(p.grad is not None for p in objective.parameters() if p.requires_grad)
    assert all(value.isfinite().all() for value in weights.network().state_dict().values())
    assert sample_sheet(weights, given).std() > 0


def test_the_papers_gan_learns_from_all_three_terms(tmp_path, monkeypatch):
    if not try_to_load_from_cache(BACKBONE, "model.safetensors"):
        pytest.skip(f"needs the perceptual backbone: hf download {BACKBONE} model.safetensors")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (file := tmp_path / "gan.toml").write_text(
        'base = "paper"\nnetwork = { size = [32, 32], widths = [4] }\nschedule = { batch_size = 2 }'
    )
    plan = Plan.of("enhancer", TrainingOptions(recipe=str(file), epochs=1, backbone=BACKBONE))
    (last,) = checkpoints(plan, Curriculum.of(examples(tmp_path, "enhancer", 2), 0))
    terms = last.history[0].training
    fused = terms["adversarial"] + 0.7 * terms["l1"] + 0.3 * terms["perceptual"]
    assert terms["loss"] == pytest.approx(fused, rel=0.01)
    assert min(terms.values()) > 0 and "discriminator" in terms


def test_the_best_epoch_is_kept_and_resuming_changes_nothing(tmp_path, monkeypatch):
    """The held-out inputs need no change, so that learning does harm."""
    monkeypatch.setattr(module, "CHECKPOINT_SECONDS", -1)
    pairs = examples(tmp_path, "enhancer", 10)
    plan = Plan.of("enhancer", TrainingOptions(recipe=tiny_recipe(tmp_path, "enhancer"), epochs=6))
    curriculum = Curriculum(
        [*pairs[:8], *(replace(p, reference=p.input) for p in pairs[8:])], 8, []
    )
    whole = checkpoints(plan, curriculum)
    psnr = [epoch.validation["psnr"] for epoch in whole[-1].history]
    best = psnr.index(max(psnr))
    assert best < 4
    assert whole[-1].best == whole[best].best

    resumed = checkpoints(plan, curriculum, Checkpoint.from_bytes(whole[3].to_bytes()))
    assert [checkpoint.epochs for checkpoint in resumed] == [5, 6]
    assert (resumed[-1].trainer, resumed[-1].best) == (whole[-1].trainer, whole[-1].best)


def test_fine_tuning_on_less_than_a_batch_improves_and_tells_nothing_private(tmp_path):
    pairs = examples(tmp_path / "secret-survey", "decomposer", 5)
    recipe = tiny_recipe(tmp_path, "decomposer")
    start = train_on("decomposer", pairs, TrainingOptions(recipe=recipe, epochs=1))
    (tmp_path / "secret-start").write_bytes(start.content)
    options = TrainingOptions(recipe=recipe, start_from=tmp_path / "secret-start", seed=7)
    about = train_on("decomposer", pairs[:3], options).provenance

    assert about["validation"]["negative_loss"] > about["validation_at_start"]["negative_loss"]
    wanted = {"seed": 7, "start": start.id, "schedule.epochs": 30, "examples.training": 2}
    assert about["settings"].items() >= wanted.items()
    for private in ("secret", "/", f'"{socket.gethostname()}"', f'"{getpass.getuser()}"'):
        assert private not in json.dumps(about)


@pytest.mark.parametrize(("trained", "warned"), [(19.0, True), (21.0, False)])
def test_weights_worse_than_the_start_come_with_a_warning(trained, warned):
    history = [Epoch(n, {}, {"psnr": psnr}) for n, psnr in enumerate([20.0, trained, 18.0])]
    summary = str(Trained(None, "file", history, "run", None))
    assert f"psnr {trained:g}, from psnr 20 at the start" in summary
    assert ("Warning" in summary) == warned


def test_one_example_more_than_fills_a_batch_trains_a_scorer_with_batch_norm(tmp_path):
    options = TrainingOptions(recipe=tiny_recipe(tmp_path, "scorer"), epochs=1, validation_share=0)
    weights = train_on("scorer", examples(tmp_path, "scorer", 5), options)
    assert all(value.isfinite().all() for value in weights.network().state_dict().values())

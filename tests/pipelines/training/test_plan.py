import pytest
import torch
from training_sets import tiny_recipe

from seasift.models.networks import build
from seasift.models.training.recipe import Recipe
from seasift.models.weights import Weights
from seasift.pipelines import RunError, TrainingOptions, UsageError
from seasift.pipelines.training.plan import Plan


def plan(kind, **options):
    return Plan.of(kind, TrainingOptions(**options))


def same(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


@pytest.mark.parametrize("kind", ["decomposer", "enhancer", "scorer"])
def test_the_default_is_to_fine_tune_the_packaged_weights_gently(kind):
    tuning = plan(kind)
    assert same(tuning.objective().network, Weights.open(None, kind).network())
    assert (
        tuning.recipe.schedule.learning_rate < Recipe.open(kind, "default").schedule.learning_rate
    )
    assert "from the packaged" in str(tuning)


@pytest.mark.parametrize("options", [{"recipe": "paper"}, {"from_scratch": True}])
def test_training_from_scratch_says_so_and_is_seeded(options):
    first, again, other = (plan("decomposer", seed=seed, **options) for seed in (1, 1, 2))
    assert "from scratch" in str(first)
    assert first.recipe == Recipe.open("decomposer", options.get("recipe", "default"))
    assert same(first.objective(), again.objective())
    assert not same(first.objective(), other.objective())


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_the_scorer_takes_the_named_decomposer_frozen(tmp_path, recipe):
    decomposer = build("decomposer", {"width": 5, "depth": 3})
    (tmp_path / "d").write_bytes(Weights.of(decomposer, "decomposer", {}).content)
    scorer = plan("scorer", recipe=recipe, decomposer=tmp_path / "d").objective().network
    assert not any(parameter.requires_grad for parameter in scorer.decomposer.parameters())
    assert same(Weights.of(scorer, "scorer", {}).network().decomposer, decomposer)


def test_weights_of_another_network_are_refused_with_what_differs(tmp_path):
    (tmp_path / "d").write_bytes(
        Weights.of(build("decomposer", {"width": 5}), "decomposer", {}).content
    )
    with pytest.raises(UsageError, match="width is 5, not 64"):
        plan("decomposer", recipe="paper", start_from=tmp_path / "d")


def test_a_backbone_that_cannot_be_had_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RunError, match=r"Cannot load nobody/vgg.*--backbone"):
        plan("enhancer", recipe="paper", backbone="nobody/vgg").objective()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"from_scratch": True, "start_from": "x"}, "contradict"),
        ({"epochs": 0}, "--epochs is 0"),
        ({"workers": 0}, "--workers is 0"),
        ({"seed": -1}, "--seed is -1"),
        ({"validation_share": 20}, "--validation-share is 20"),
        ({"recipe": "absent.toml"}, "absent.toml"),
        ({"seed": 2**64}, "must be below"),
        ({"workers": 99}, "Raise it to 99, or pass fewer --workers"),
        ({"recipe": "plain-unet", "backbone": "x"}, "Drop --backbone"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        plan("enhancer", **options)


def test_no_worker_is_left_to_normalise_a_single_frame(tmp_path):
    recipe = tiny_recipe(tmp_path, "scorer")
    assert plan("scorer", recipe=recipe, workers=2).recipe.schedule.batch_size == 4
    with pytest.raises(UsageError, match=r"each worker needs 2 of it\. Raise it to 6"):
        plan("scorer", recipe=recipe, workers=3)

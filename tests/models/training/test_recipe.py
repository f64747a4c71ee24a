import pytest

from seasift.models.networks import build
from seasift.models.training.catalogue import packaged_recipes
from seasift.models.training.recipe import Recipe
from seasift.models.weights import Weights


def test_the_paper_generator_is_27_megabytes():
    network = build("enhancer", Recipe.open("enhancer", "paper").network)
    assert len(Weights.of(network, "enhancer", {}).content) / 2**20 == pytest.approx(27.1, abs=0.2)


@pytest.mark.parametrize("kind", ["enhancer", "scorer"])
def test_each_ablation_differs_from_the_paper_and_the_others_but_trains_as_long(kind):
    names = set(packaged_recipes(kind)) - {"default", "fine-tune"}
    recipes = [Recipe.open(kind, name) for name in names]
    assert len({repr((recipe.network, recipe.losses)) for recipe in recipes}) == len(names) >= 6
    assert {recipe.schedule for recipe in recipes} == {Recipe.open(kind, "paper").schedule}


def test_a_file_changes_only_what_it_names_of_its_base(tmp_path):
    (tmp_path / "mine.toml").write_text('\ufeffbase = "no-attention"\n[schedule]\nepochs = 3\n')
    recipe = Recipe.open("enhancer", str(tmp_path / "mine.toml"))
    assert (recipe.name, recipe.schedule.epochs, recipe.schedule.batch_size) == ("mine", 3, 64)
    assert recipe.network == {"attention": False}


@pytest.mark.parametrize(
    ("kind", "text", "complaint"),
    [
        ("enhancer", "[schedule]\nepoch = 3", "unknown setting 'epoch'; there are epochs"),
        ("enhancer", "[shedule]\nepochs = 3", "unknown setting 'shedule'"),
        ("enhancer", '[schedule]\nepochs = "3"', "must be of type int"),
        ("enhancer", "[schedule]\nbatch_size = 0", "above zero"),
        ("enhancer", '[schedule]\ndecay = "linear"', "must be one of"),
        ("enhancer", "[network]\nsize = [100, 100]", "multiples of 32"),
        ("enhancer", "[losses]\nl2 = 1", "unknown setting 'l2'"),
        ("enhancer", '[data]\nrepeat = { "a*" = 1.5 }', "whole number"),
        ("enhancer", "[data]\nsize = [0, 64]", "above zero"),
        ("enhancer", 'base = "papers"', "base must be one of"),
        ("enhancer", "epochs: 3", "line 1"),
        ("scorer", "[network]\nsize = [128, 128]", r"must be the network's \(128, 128\)"),
        ("scorer", "[losses]\nartefacts = 1", "0 without"),
        ("scorer", 'base = "default"\n[losses]\nartefacts = 0', "above 0 with context"),
        ("scorer", "[losses]\ndegraded = 2", "from 0 to 1"),
        ("decomposer", 'base = "default"\n[data]\nsize = [130, 130]', "multiples of the stride"),
        ("decomposer", "[data]\nsize = [128, 64]", "at least that of the network's crops"),
    ],
)
def test_a_wrong_recipe_is_refused_with_the_cause(tmp_path, kind, text, complaint):
    (tmp_path / "wrong.toml").write_text(text)
    with pytest.raises(ValueError, match=f"wrong.toml.*{complaint}"):
        Recipe.open(kind, str(tmp_path / "wrong.toml"))


def test_an_unknown_name_lists_the_packaged_recipes():
    with pytest.raises(ValueError, match=r"default.*no-fusion.*paper"):
        Recipe.open("scorer", "papr")

from dataclasses import replace

import numpy as np
import torch
from training_sets import scene

from seasift.models.degradations import noisy
from seasift.models.networks import build
from seasift.models.tensors import to_frames
from seasift.models.training.loop import Trainer
from seasift.models.training.recipe import Recipe
from seasift.models.weights import Weights

PICTURES = torch.from_numpy(np.stack([scene(seed, (64, 64)) // 2 + 60 for seed in range(12)]))


def test_a_scorer_learns_to_mark_down_artefacts_that_no_label_mentions():
    torch.manual_seed(0)
    recipe = Recipe.open("scorer", "default")
    recipe = replace(recipe, losses=recipe.losses | {"degraded": 1, "artefacts": 1})
    small = {"widths": [8] * 5, "decomposer": {"width": 4, "depth": 1, "stride": 8}}
    objective = recipe.objective(build("scorer", recipe.network | small))
    trainer = Trainer(objective, replace(recipe.schedule, epochs=1), 100)
    trainer.train_epoch([{"input": PICTURES[:8], "mos": torch.full([8], 0.6)}] * 100)

    unseen = to_frames(PICTURES[8:])
    clean, spoilt = map(trainer.averaged, (unseen, noisy(unseen, torch.ones(4, 1, 1, 1))))
    assert (spoilt.quality < 0.8 * clean.quality).all()


def test_steadiness_is_nil_for_a_fixed_correction_and_not_for_one_that_follows_the_frame():
    recipe = Recipe.open("enhancer", "default")
    fixed, packaged = (
        Weights.open(None, "enhancer").network(),
        Weights.open(None, "enhancer").network(),
    )
    fixed.register_forward_pre_hook(lambda _, frames: torch.full_like(frames[0], 0.5))
    batch = {"input": PICTURES, "reference": PICTURES}
    nil, some = (
        next(recipe.objective(n.eval()).losses(batch)).terms["steadiness"]
        for n in (fixed, packaged)
    )
    assert nil < 1e-5 < 1e-3 < some

from concurrent.futures import ThreadPoolExecutor
from subprocess import check_call
from sys import executable

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import distributed, nn

from seasift.models.networks import build
from seasift.models.training.enhancing import EnhancerLosses, EnhancerObjective
from seasift.models.training.loop import Trainer
from seasift.models.training.objective import Loss, Objective
from seasift.models.training.recipe import Schedule


class Line(Objective):
    """Least squares, whose answer is known."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.network = nn.Linear(2, 1)

    def losses(self, batch):
        with torch.autocast("cpu", enabled=False):
            error = (self.network(batch["x"]) - batch["y"]).square().mean()
        yield Loss("network", error, {})

    def validate(self, network, batches):
        return {}


def line_batches(share=slice(None)):
    points = torch.randn(10, 8, 2, generator=torch.Generator().manual_seed(1))
    return [{"x": x[share], "y": x[share] @ torch.tensor([[2.0], [-1.0]]) + 0.5} for x in points]


def fitted_line(epochs, share=slice(None)):
    trainer = Trainer(Line(), Schedule(epochs, learning_rate=0.1, decay="cosine"), 10)
    for _ in range(epochs):
        trainer.train_epoch(line_batches(share))
    return trainer.averaged.state_dict()


def gan(seed):
    torch.manual_seed(seed)
    network = build("enhancer", {"size": [32, 32], "widths": [4, 8]})
    objective = EnhancerObjective(network, EnhancerLosses(perceptual=0, jitter=0.2))
    return Trainer(objective, Schedule(epochs=3, decay="cosine", averaging=0.5), steps_per_epoch=3)


def pictures():
    pixels = torch.randint(
        256, (3, 2, 32, 32, 3), generator=torch.Generator().manual_seed(0)
    ).byte()
    return [{"input": batch // 2, "reference": batch} for batch in pixels]


def test_the_loop_finds_a_known_line():
    found = fitted_line(epochs=20)
    assert [*found["weight"][0], *found["bias"]] == pytest.approx([2, -1, 0.5], abs=0.01)


def test_a_restored_gan_ends_exactly_as_one_never_stopped():
    whole, stopped, restored = gan(0), gan(0), gan(1)
    stopped.train_epoch(pictures())
    restored.restore(stopped.checkpoint())
    for trainer in (whole, restored):
        while trainer.epoch < 3:
            trainer.train_epoch(pictures())
    assert restored.checkpoint() == whole.checkpoint() != stopped.checkpoint()


def test_a_step_moves_both_the_generator_and_the_discriminator():
    before, after = gan(0), gan(0)
    after.train_epoch(pictures()[:1])
    for name, learner in after.objective.learners().items():
        untrained = before.objective.learners()[name].parameters()
        assert not all(map(torch.equal, learner.parameters(), untrained))


@pytest.mark.parametrize(
    ("decay", "rates"),
    [("none", [1, 1, 1]), ("exponential", [1, 0.02**0.5, 0.02]), ("cosine", [0.05, 0.5, 0])],
)
def test_the_learning_rate_at_the_start_middle_and_end(decay, rates):
    trainer = Trainer(Line(), Schedule(epochs=10, learning_rate=1.0, decay=decay), 10)
    for trainer.step, rate in zip((0, 50, 100), rates, strict=True):
        assert trainer.learning_rate() == pytest.approx(rate)


def test_a_loss_that_is_not_finite_stops_training():
    batch = {"x": torch.ones(1, 2), "y": torch.tensor([[torch.nan]])}
    with pytest.raises(FloatingPointError, match="learning rate"):
        Trainer(Line(), Schedule(), 1).train_epoch([batch])


def test_two_processes_with_half_of_each_batch_learn_what_one_does(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    commands = [[executable, __file__, str(tmp_path), rank] for rank in "01"]
    assert list(ThreadPoolExecutor(2).map(check_call, commands)) == [0, 0]
    first, second = (load_file(tmp_path / rank) for rank in "01")
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(first, dict(fitted_line(epochs=1)))


if __name__ == "__main__":
    from sys import argv
    from weakref import ref

    # The first optimiser would import this, whose default arguments keep whatever group there is.
    # That group's threads would then outlive Python, and now and again abort the process.
    import torch.distributed.nn

    folder, rank = argv[1], int(argv[2])
    distributed.init_process_group("gloo", f"file://{folder}/meeting", world_size=2, rank=rank)
    save_file(fitted_line(epochs=1, share=slice(rank, None, 2)), f"{folder}/{rank}")
    group = ref(distributed.group.WORLD)
    distributed.destroy_process_group()
    assert group() is None

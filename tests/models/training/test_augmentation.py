import pytest
import torch

from seasift.models.training.augmentation import chance, crop, reframe


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def places(count, side=16):
    """Frames whose two channels are each pixel's column and row."""
    steps = torch.arange(side).float()
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy")).expand(count, -1, -1, -1)


@pytest.mark.parametrize("probability", [0, 0.3, 1])
def test_chance_picks_its_share_of_the_frames(probability):
    picked = chance(places(4000, 1), probability)
    assert picked.float().mean().item() == pytest.approx(probability, abs=0.02)


def test_a_whole_frame_is_only_ever_mirrored():
    frame = places(1)[0]
    found = reframe(places(40), (16, 16), smallest=1)
    kept, mirrored = (
        sum(torch.allclose(one, expected, atol=1e-4) for one in found)
        for expected in (frame, frame.flip(2))
    )
    assert kept + mirrored == 40 and min(kept, mirrored) > 10


def test_turning_gives_all_eight_ways_up():
    corners = reframe(places(200), (16, 16), smallest=1, turned=1)[..., 0, ::15].round()
    assert len(corners.unique(dim=0)) == 8


def test_crops_keep_pairs_aligned_and_are_no_smaller_than_asked():
    pairs = torch.cat([places(100, 64), 2 * places(100, 64)], 1)
    first, second = reframe(pairs, (48, 32), smallest=0.5, turned=0.5).chunk(2, 1)
    assert first.shape == (100, 2, 32, 48)
    torch.testing.assert_close(2 * first, second)
    shares = (first.amax((2, 3)) - first.amin((2, 3))) / 64
    assert 0.47 < shares.min() < 0.55 and shares.max() > 0.9


def test_a_window_keeps_the_scale_and_reaches_every_place():
    windows = [crop(places(1, 4), (3, 2))[0] for _ in range(100)]
    corners = {tuple(window[:, 0, 0].tolist()) for window in windows}
    assert corners == {(x, y) for x in (0, 1) for y in (0, 1, 2)}
    assert all(torch.equal(w - w[:, :1, :1], places(1)[0, :, :2, :3]) for w in windows)

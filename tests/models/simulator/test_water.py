import pytest
import torch

from seasift.models.simulator.water import strobe_lit, sunlit

GREY = torch.full((64, 3, 24, 36), 0.6)


def photographed(light, scenes, seed=0):
    torch.manual_seed(seed)
    return light(scenes)


@pytest.mark.parametrize("light", [strobe_lit, sunlit])
def test_frames_are_seeded_varied_and_in_range_whatever_the_scene(light):
    scenes = torch.linspace(-0.1, 1.1, 64).view(-1, 1, 1, 1).expand_as(GREY)
    frames = photographed(light, scenes)
    assert frames.shape == scenes.shape and frames.min() >= 0 and frames.max() <= 1
    assert torch.equal(frames, photographed(light, scenes))
    assert not torch.equal(frames, photographed(light, scenes, seed=1))


@pytest.mark.parametrize("light", [strobe_lit, sunlit])
def test_water_takes_red_first(light):
    red, green, _ = photographed(light, GREY).mean((2, 3)).T
    assert (red < green).float().mean() > 0.8  # close up, white balance may give it all back


def test_a_strobe_leaves_the_corners_dark_and_daylight_does_not():
    def corners_over_centre(light):
        green = photographed(light, GREY)[:, 1]
        return (green[:, ::23, ::35].mean((1, 2)) / green[:, 12, 18]).median()

    assert corners_over_centre(strobe_lit) < 0.6
    assert corners_over_centre(sunlit) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("light", [strobe_lit, sunlit])
def test_the_scene_stays_in_place_with_less_contrast(light):
    spotted = torch.full_like(GREY, 0.1)
    spotted[..., 10:14, 16:20] = 0.9
    green = photographed(light, spotted)[:, 1]
    spot, beside = green[:, 10:14, 16:20].mean((1, 2)), green[:, 10:14, 20:24].mean((1, 2))
    assert (spot > 1.1 * beside).all() and (spot / beside).median() < 9

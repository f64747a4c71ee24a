import numpy as np
import pytest

from seasift.pipelines.images import UnreadableError, count_pages, decode


def page(level, **options):
    return np.full((20, 30), level, np.uint8), options


@pytest.mark.parametrize("layout", [{}, {"bigtiff": True}, {"byteorder": ">"}])
def test_every_page_is_a_frame_but_thumbnails_are_not(tiff, layout):
    def dated(level, day):
        return page(level, datetime=f"2024:05:0{day} 10:00:00")

    thumbnail = page(9, subfiletype=1)
    content = tiff(thumbnail, dated(10, 1), thumbnail, dated(20, 2), dated(30, 3), **layout)
    pictures = [decode(content, page=number) for number in range(count_pages(content))]
    assert [picture.pixels.max() for picture in pictures] == [10, 20, 30]
    assert [picture.metadata.taken_at.day for picture in pictures] == [1, 2, 3]
    with pytest.raises(UnreadableError, match="no page 4"):
        decode(content, page=3)


def test_the_pages_of_a_real_file_keep_their_own_size_and_colour(data):
    content = (data / "formats/pillow/multipage.tiff").read_bytes()
    pages = [decode(content, page=number).pixels for number in range(count_pages(content))]
    assert [pixels.shape[0] for pixels in pages] == [10, 10, 20]
    assert [pixels[0, 0].tolist() for pixels in pages] == [[0, 128, 0], [255, 0, 0], [0, 0, 255]]


def test_pages_lost_to_a_cut_get_an_error_and_the_others_are_read(tiff):
    whole = tiff(page(10), page(20))
    content = whole[: whole.index(bytes([10]) * 600) + 600]
    assert count_pages(content) == 2
    assert decode(content).pixels.max() == 10
    with pytest.raises(UnreadableError, match="cut short"):
        decode(content, page=1)


def test_pages_that_loop_are_counted_once(tiff):
    content = bytearray(tiff(page(10)))
    next_page = 10 + 12 * content[8]
    content[next_page : next_page + 4] = content[4:8]
    assert count_pages(bytes(content)) == 1


def test_white_is_zero_is_inverted(tiff):
    assert decode(tiff(page(10, photometric="miniswhite"))).pixels.max() == 245


def test_missing_tiles_are_not_filled_with_black(tiff):
    tiles = iter([np.ones((16, 16), np.uint8), None])
    content = tiff((tiles, {"shape": (16, 32), "dtype": np.uint8, "tile": (16, 16)}))
    with pytest.raises(UnreadableError, match="missing"):
        decode(content)


def test_other_colour_spaces_are_refused_by_name(tiff, scene):
    with pytest.raises(UnreadableError, match="CIELAB"):
        decode(tiff((scene, {"photometric": "cielab"})))

"""The detector, against OpenCV's own and against sums that are done the slow way."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vision.simulated import clutter

from gumption import InputError
from gumption.vision import CascadeClassifier
from gumption.vision.cascades.detector import load_detector
from gumption.vision.cascades.grouping import Groups, cluster, strongest
from gumption.vision.cascades.integral import (
    SQUARES,
    SUMS,
    TILTED,
    Layout,
    integrate,
    integrate_tilted,
    place,
)
from gumption.vision.cascades.model import corners
from gumption.vision.cascades.pyramid import Search, levels
from gumption.vision.cascades.scanning import stepped_over

SHIPPED = sorted(Path(cv2.data.haarcascades).glob("haar*.xml"))
FACES = cv2.data.haarcascades + "haarcascade_frontalface_default.xml"


def rows(boxes):
    return sorted(map(tuple, np.reshape(boxes, (-1, 4)).tolist()))


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("width", [11, 12])
def test_four_corners_give_a_box_its_sum(step, width):
    pixels = np.random.default_rng(0).integers(256, size=(10, width))
    layout = Layout(11 * 16, 16, step)
    table = np.full(3 * layout.plane, -7)
    integrate(pixels, table, layout)
    integrate_tilted(pixels, table, layout, np.empty((2, 30), int))

    def total(plane, *box):
        across, down = corners(np.array([[box]]), np.array([plane == TILTED]))
        return table[place(layout, plane, across, down)].ravel() @ (1, -1, -1, 1)

    assert total(SUMS, 0, 0, width, 10) == pixels.sum()
    assert total(SUMS, 3, 2, 5, 4) == pixels[2:6, 3:8].sum()
    assert total(SQUARES, 3, 2, 5, 4) == np.square(pixels[2:6, 3:8]).sum()
    assert total(TILTED, 4, 2, 1, 1) == pixels[2:4, 3].sum()
    assert total(TILTED, 4, 2, 2, 1) == pixels[2:4, 3].sum() + pixels[3:5, 4].sum()


@given(st.integers(0, 2**16 - 1), st.booleans())
def test_the_window_after_a_failure_is_stepped_over(failed, carry):
    skipped = [carry]
    for lane in range(16):
        skipped.append(not skipped[-1] and bool(failed >> lane & 1))
    expected = sum(bit << lane for lane, bit in enumerate(skipped[:16])), skipped[16]
    assert stepped_over(failed, int(carry)) == expected


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_every_shipped_cascade_passes_the_windows_that_opencv_does(file, portrait):
    """Cut to its first stages too, since few of them find anything in this picture."""
    text = file.read_text()
    ours, theirs = CascadeClassifier(file), cv2.CascadeClassifier(str(file))
    assert rows(ours.detectMultiScale(portrait, 1.2, 0)) == rows(
        theirs.detectMultiScale(portrait, 1.2, 0)
    )
    ending = "</next></_>" if "<trees>" in text else "</weakClassifiers></_>"
    first = ending.join(text.split(ending)[:4]) + ending
    Path("short.xml").write_text(first + text[text.index("</stages>") :])
    ours, theirs = CascadeClassifier("short.xml"), cv2.CascadeClassifier("short.xml")
    expected = rows(theirs.detectMultiScale(portrait, 1.5, 0))
    assert len(expected) > 20
    assert rows(ours.detectMultiScale(portrait, 1.5, 0)) == expected


@given(
    size=st.tuples(st.integers(10, 300), st.integers(10, 300)),
    scale=st.sampled_from([1.05, 1.1, 1.3, 2.0]),
    neighbors=st.integers(0, 4),
    least=st.sampled_from([0, 40, 57]),
    most=st.sampled_from([0, 57, 120]),
)
def test_any_size_and_options_give_opencvs_boxes(size, scale, neighbors, least, most):
    file = cv2.data.haarcascades + "haarcascade_smile.xml"  # It sees smiles everywhere.
    picture = clutter(np.random.default_rng(size), *size)
    options = {"minSize": (least, least // 2), "maxSize": (most, most)}
    ours = CascadeClassifier(file).detectMultiScale(picture, scale, neighbors, **options)
    theirs = cv2.CascadeClassifier(file).detectMultiScale(picture, scale, neighbors, **options)
    assert rows(ours) == rows(theirs)


def test_sums_that_pass_32_bits_do_no_harm(portrait):
    picture = np.full((300, 4000, 3), 255, np.uint8)
    picture[:, -256:] = portrait
    expected = rows(cv2.CascadeClassifier(FACES).detectMultiScale(picture))
    assert expected
    assert rows(CascadeClassifier(FACES).detectMultiScale(picture)) == expected


def test_the_results_have_opencvs_types(portrait):
    ours, theirs = CascadeClassifier(FACES), cv2.CascadeClassifier(FACES)
    view = portrait[::-1, ::-1][::-1]
    options = {"scaleFactor": 1.1, "minNeighbors": 5, "flags": cv2.CASCADE_SCALE_IMAGE}
    for name, more in (("2", {}), ("3", {"outputRejectLevels": True})):
        calls = (getattr(each, f"detectMultiScale{name}") for each in (ours, theirs))
        for mine, other in zip(*(call(view, **options, **more) for call in calls), strict=True):
            assert (mine.dtype, mine.shape) == (other.dtype, other.shape)
            np.testing.assert_allclose(mine, other)
    assert ours.getOriginalWindowSize() == (24, 24)
    assert not ours.empty()


@pytest.mark.parametrize("shape", [(23, 200), (200, 23), (1, 1), (0, 0), (0, 5, 3), (90, 90)])
def test_a_small_or_blank_picture_has_no_boxes(shape):
    assert CascadeClassifier(FACES).detectMultiScale(np.zeros(shape, np.uint8)) == ()


def test_what_is_not_a_picture_or_a_scale_is_refused(portrait):
    with pytest.raises(InputError, match="not None"):
        CascadeClassifier(FACES).detectMultiScale(None)
    with pytest.raises(InputError, match="scale"):
        CascadeClassifier(FACES).detectMultiScale(portrait, 1.0)
    with pytest.raises(InputError, match="empty"):
        CascadeClassifier().detectMultiScale(portrait)


def test_a_size_between_two_levels_searches_the_nearest():
    [level] = levels((400, 400), (24, 24), Search(min_size=(115, 115), max_size=(115, 115)))
    assert level.window == (110, 110)


def test_threads_change_nothing(portrait):
    detector, picture = load_detector("smile"), portrait[..., 1].copy()
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda n: detector.detect(picture, Search(), n).boxes, (1, 2, 3)))
    assert len(found[0])
    assert found[0].tolist() == found[1].tolist() == found[2].tolist()


def test_near_windows_are_averaged_and_a_lone_one_is_dropped():
    boxes = np.array([[10, 10, 40, 40], [200, 9, 40, 40], [14, 12, 44, 44]], np.int32)
    groups = strongest(cluster(Groups(boxes, np.ones(3, int), np.array([1.0, 5.0, 2.0]))), 1)
    assert [each.tolist() for each in groups] == [[[12, 11, 42, 42]], [2], [2.0]]

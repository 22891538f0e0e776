import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption.core.statistics import wilson
from gumption.vision.boxes import Found, as_boxes, overlaps, reshaped
from gumption.vision.scoring import Tally, match

A, B, C, FAR = ([x, 0, 10, 10] for x in (0, 20, 40, 300))
BOXES = st.lists(st.tuples(*[st.integers(1, 12)] * 4), max_size=6)


def matched(found, truth, ignored=(), scores=None, size=(640, 480)):
    scores = -np.arange(len(found)) if scores is None else np.array(scores)
    return match(Found(as_boxes(found), scores), as_boxes(truth), as_boxes(ignored), size)


def test_overlap_is_the_common_area_over_the_whole():
    assert overlaps(as_boxes(A), as_boxes([[5, 0, 10, 10], A, B])).tolist() == [[1 / 3, 1, 0]]


def test_a_reshaped_box_keeps_its_centre_and_area():
    assert reshaped(as_boxes([0, 0, 40, 10]), (24, 24)).tolist() == [[10, -5, 20, 20]]


def test_a_second_box_on_one_object_is_false():
    picture = matched([A, [1, 0, 10, 10]], [A, B], scores=[1, 2])
    assert picture.found.boxes[picture.is_right].tolist() == [[1, 0, 10, 10]]
    assert (picture.is_right.tolist(), picture.is_found.tolist()) == ([True, False], [True, False])


def test_a_box_in_an_ignored_region_is_neither_right_nor_wrong():
    tally = Tally([matched([A, B, FAR], [A], ignored=[[0, 0, 100, 100]])])
    assert (tally.hits, tally.false_boxes, tally.precision().mean) == (1, 1, 0.5)


def test_average_precision_on_worked_numbers():
    """Right, false, right, right among 4 objects: precisions of 1, 3/4 and 3/4."""
    tally = Tally([matched([A, FAR, B, C], [A, B, C, [90, 0, 10, 10]])])
    assert tally.average_precision() == pytest.approx(2.5 / 4)


def test_boxes_of_one_score_count_together():
    for found in ([A, FAR], [FAR, A]):
        assert Tally([matched(found, [A], scores=[1, 1])]).average_precision() == 0.5


def test_false_boxes_are_counted_by_area():
    rate = Tally([matched([A, B], [], size=(1280, 960))]).false_rate()
    assert (rate.mean, rate.low, rate.high) == pytest.approx((0.5, 0.2422 / 4, 7.2247 / 4), 1e-3)


def test_a_rate_of_nothing_is_undefined():
    tally = Tally([matched([], [])])
    assert tally.recall() is tally.precision() is tally.average_precision() is None
    assert Tally([matched([], [A])]).average_precision() == 0


def test_objects_that_share_pictures_widen_the_interval():
    crowd = [[20 * n, 0, 10, 10] for n in range(50)]
    recall = Tally([matched(crowd, crowd), matched([], crowd)] * 3).recall()
    assert recall.mean == 0.5
    assert recall.low < wilson(150, 300).low - 0.2


@given(BOXES, BOXES)
def test_each_right_box_has_an_object_of_its_own(found, truth):
    picture = matched(found, truth)
    assert picture.is_right.sum() == picture.is_found.sum() <= min(len(found), len(truth))
    assert matched(truth, truth).is_found.all()

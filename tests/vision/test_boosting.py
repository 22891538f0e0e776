import itertools

import numpy as np
import pytest
from vision.simulated import clutter, signs

from gumption.vision.boxes import as_boxes
from gumption.vision.cascades.detector import Detector
from gumption.vision.cascades.model import Cascade
from gumption.vision.cascades.training.boosting import boost, grow, passing_threshold
from gumption.vision.cascades.training.examples import altered, cut_out, plain
from gumption.vision.cascades.training.features import MOST_FEATURES, all_features, integral_table
from gumption.vision.cascades.training.mining import mine
from gumption.vision.cascades.training.settings import Settings
from gumption.vision.cascades.training.splits import Splitter
from gumption.vision.cascades.trials import Scene

WINDOW = (12, 9)
FEATURES = all_features(WINDOW)


@pytest.fixture(scope="module")
def patches():
    """150 signs in heavy noise, then 151 patches of clutter."""
    rng = np.random.default_rng(0)
    pictures = [*signs(150, rng), *(clutter(rng, 40, 40) for _ in range(151))]
    clean = plain([cut_out(each, as_boxes([0, 0, 40, 40]), WINDOW) for each in pictures], WINDOW, 0)
    return (clean // 4 + rng.integers(190, size=clean.shape)).astype(np.uint8)


def splitter(patches, threads=1):
    return Splitter(FEATURES, integral_table(patches), 150, np.random.default_rng(0), threads)


def test_a_24_by_24_window_has_162336_features():
    assert len(all_features((24, 24))) == 162_336
    assert 100_000 < len(all_features((48, 48))) <= MOST_FEATURES


def test_a_features_value_is_its_boxes_over_the_deviation_and_area(patches):
    table, pixels = integral_table(patches[:1]), patches[0].astype(float)
    for feature in range(0, len(FEATURES), 37):
        [node] = FEATURES.node(feature, 0)
        sums = [pixels[y : y + h, x : x + w].sum() for x, y, w, h in node["boxes"]]
        expected = node["weights"] @ sums / (pixels[1:-1, 1:-1].std() * 10 * 7)
        assert FEATURES.values(feature, table)[0] == pytest.approx(expected, abs=1e-5)


def test_the_search_is_nearly_as_good_as_trying_every_threshold_of_every_feature(patches):
    search = splitter(patches)
    weights = np.random.default_rng(1).dirichlet(np.ones(301)).astype(np.float32)
    values = np.array([FEATURES.values(each, search.table) for each in range(len(FEATURES))])
    order = values.argsort(axis=1)
    mass, lead = (np.cumsum(each[order], 1, float) for each in (weights, weights * search.labels))
    rest = (lead[:, -1:] - lead) ** 2 / (mass[:, -1:] - mass + 1e-9)
    best, split = (lead**2 / mass + rest).max(), search.best(weights)
    assert 0.93 * best < split.gain <= best + 1e-6
    assert splitter(patches, threads=3).best(weights) == split


def test_a_leaf_is_the_weighted_mean_of_its_labels(patches):
    search, weights = splitter(patches), np.linspace(1, 2, 301, dtype=np.float32) / 450
    _, votes = grow(search, weights, depth=2)
    assert len(set(votes)) == 4
    for leaf in set(votes):
        own = votes == leaf
        assert leaf == pytest.approx(np.average(search.labels[own], weights=weights[own]), abs=1e-5)


def test_a_threshold_passes_the_share_that_was_asked_for():
    totals = np.arange(1000.0)
    assert [(totals >= passing_threshold(totals, s)).sum() for s in (0.995, 0.9951, 1)] == [
        995,
        996,
        1000,
    ]


@pytest.mark.parametrize("depth", [1, 3])
def test_the_detector_passes_exactly_the_patches_that_training_did(depth, patches):
    stages = list(itertools.islice(boost(splitter(patches), depth, 0.9), 8))
    assert stages[-1].false_alarm < min(0.1, stages[0].false_alarm)
    for boosted in stages:
        passes = Detector(Cascade(WINDOW, (boosted.stage,))).passes(patches)
        assert (passes[:150].mean(), passes[150:].mean()) == (boosted.hit_rate, boosted.false_alarm)
        assert boosted.hit_rate >= 0.9


def test_an_example_is_cut_where_its_box_is():
    picture = np.random.default_rng(0).integers(256, size=(50, 60), dtype=np.uint8)
    [patch] = plain([cut_out(picture, as_boxes([20, 7, 12, 9]), WINDOW)], WINDOW, 0)
    assert np.array_equal(patch, picture[7:16, 20:32])


@pytest.mark.parametrize(("mirror", "share"), [(False, 0), (True, 0.5)])
def test_mirroring_can_be_switched_off(mirror, share):
    ramp = np.tile(np.linspace(0, 255, 24).astype(np.uint8), (18, 1))
    examples = [cut_out(ramp, as_boxes([0, 0, 24, 18]), WINDOW)] * 400
    behind, rng = np.zeros((1, 9, 12), np.uint8), np.random.default_rng(0)
    patches = altered(examples, behind, Settings(mirror=mirror), rng)
    assert (patches[:, 4, 1] > patches[:, 4, -2]).mean() == pytest.approx(share, abs=0.07)


def test_backgrounds_show_through_a_cut_out():
    clear = np.dstack([np.full((18, 24), 255, np.uint8), np.zeros((18, 24), np.uint8)])
    examples = [cut_out(clear, as_boxes([0, 0, 24, 18]), WINDOW)] * 9
    black = np.zeros((1, 9, 12), np.uint8)
    assert altered(examples, black, Settings(), np.random.default_rng(0)).max() == 0


@pytest.mark.parametrize("kind", ["boxes", "ignored"])
def test_a_labelled_object_is_never_mined_however_its_picture_is_turned(kind):
    pixels, box = np.zeros((60, 100), np.uint8), as_boxes([70, 10, 12, 12])
    pixels[10:22, 70:82] = 255
    scene = Scene(pixels, as_boxes([]), as_boxes([]))._replace(**{kind: box})
    views = mine(
        Detector(Cascade((12, 12))), [lambda: scene], 10**5, 0, np.random.default_rng(0), 1
    )
    patches = np.concatenate([each.patches for each in views])
    assert len(patches) > 1000
    assert patches.mean(axis=(1, 2)).max() < 0.62 * 255

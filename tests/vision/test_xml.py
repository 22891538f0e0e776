from pathlib import Path

import cv2
import numpy as np
import pytest

from gumption import InputError
from gumption.vision import CascadeClassifier
from gumption.vision.cascades.detector import load_detector
from gumption.vision.cascades.xml_file import parse_cascade, to_xml

OLD = """<?xml version="1.0"?>
<!---------- XML forbids this comment, and old files have it. ---------->
<opencv_storage><mine type_id="opencv-haar-classifier"><size>12 10</size><stages><_><trees><_>
  <_><feature><rects><_>0 0 12 10 -1.</_><_>0 0 6 10 2.</_></rects><tilted>0</tilted></feature>
     <threshold>0.3</threshold><left_val>-1.</left_val><right_node>2</right_node></_>
  <_><feature><rects><_>0 0 12 10 -0.5</_><_>0 0 12 5 1.25</_></rects><tilted>0</tilted></feature>
     <threshold>0.5</threshold><left_val>1.</left_val><right_val>-0.5</right_val></_>
  <_><feature><rects><_>5 1 4 4 -1.</_><_>5 1 2 4 2.</_></rects><tilted>1</tilted></feature>
     <threshold>0.</threshold><left_node>1</left_node><right_val>-0.25</right_val></_>
</_></trees><stage_threshold>0.</stage_threshold><parent>-1</parent><next>-1</next></_></stages>
</mine></opencv_storage>"""
NEW = to_xml(parse_cascade(OLD.encode(), "old"))


def windows(classifier, picture):
    return sorted(classifier.detectMultiScale(picture, 1.5, 0).tolist())


def test_an_old_tree_in_any_order_means_what_it_does_to_opencv(portrait):
    Path("old.xml").write_text(OLD)
    Path("new.xml").write_text(NEW)
    expected = windows(cv2.CascadeClassifier("new.xml"), portrait)
    assert len(expected) > 100
    assert windows(CascadeClassifier("old.xml"), portrait) == expected
    [stage] = load_detector("old.xml").cascade.stages
    assert stage.nodes["jumps"].tolist() == [[0, 1], [1, 0], [0, 0]]
    assert stage.nodes["leaves"].tolist() == [[-1, 0], [0, -0.25], [1, -0.5]]


@pytest.mark.parametrize("name", ["eye_tree_eyeglasses", "license_plate_rus_16stages"])
def test_writing_and_reading_changes_nothing(name):
    cascade = load_detector(name).cascade
    again = parse_cascade(to_xml(cascade).encode(), name)
    assert again.window == cascade.window
    assert np.array_equal(again.nodes, cascade.nodes)
    thresholds = ([np.float32(s.threshold) for s in each.stages] for each in (cascade, again))
    assert next(thresholds) == next(thresholds)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editors_encoding_and_line_ends_are_read(encoding):
    cascade = parse_cascade(NEW.replace("\n", "\r\n").encode(encoding), "edited")
    assert cascade.window == (12, 10)


@pytest.mark.parametrize(
    ("text", "before", "after", "message"),
    [
        (NEW, "HAAR", "LBP", "LBP features. Only Haar"),
        (NEW, "</opencv_storage>", "", "no element found"),
        (NEW, "stages>", "steps>", "no <stages>"),
        (NEW, "<width>12", "<width>11", "outside the window"),
        (NEW, "<width>12", "<width>9000", "a side must be"),
        (NEW, "<width>12", "<width>inf", "infinity"),
        (NEW, "<internalNodes>0 1 0", "<internalNodes>0 1 -1", "not there"),
        (NEW, "<internalNodes>0 1 0", "<internalNodes>-9 1 0", "not there"),
        (NEW, "<internalNodes>0 1 0", "<internalNodes>0 1", "valid Haar"),
        (OLD, "5 1 4 4", "3 1 4 4", "outside the window"),
        (OLD, "5 1 4 4", "5 3 4 4", "outside the window"),
        (OLD, "0 0 6 10", "2147483647 0 6 10", "outside the window"),
        (OLD, "0 0 6 10", "99999999999 0 6 10", "valid Haar"),
        (OLD, "0 0 6 10", "6 0 -6 10", "outside the window"),
        (OLD, "0 0 6 10 2.", "0 0 6 10", "5 numbers"),
        (OLD, "<left_node>1", "<left_node>2", "twice"),
        (OLD, "<threshold>0.3", "<threshold>nan", "not finite"),
        (OLD, "<threshold>0.3", "<threshold>1e99", "not finite"),
        (OLD, "<left_val>1.</left_val>", "", "<left_val> is missing"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_model_is_refused_with_the_cause(text, before, after, message):
    assert before in text
    Path("bad.xml").write_text(text.replace(before, after))
    with pytest.raises(InputError, match=f"bad.xml.*{message}"):
        CascadeClassifier("bad.xml")


def test_a_model_is_a_file_or_a_name():
    assert load_detector("Eye").cascade.window == (20, 20)
    assert load_detector("haarcascade_smile.xml").cascade.window == (36, 18)
    with pytest.raises(InputError, match="Did you mean smile"):
        load_detector("smiles")
    with pytest.raises(InputError, match=r"Could not read mine\.xml"):
        load_detector("mine.xml")


def test_a_file_that_changes_is_read_again():
    for width in (12, 14):
        Path("mine.xml").write_text(OLD.replace("<size>12", f"<size>{width}"))
        assert load_detector("mine.xml").cascade.window == (width, 10)

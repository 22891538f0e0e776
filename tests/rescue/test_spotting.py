import json
import math
import signal
from pathlib import Path

import cv2
import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from gumption import InputError, rescue
from gumption.cli import app
from gumption.core import archive
from gumption.nets.hourglass import convolve, new_hourglass
from gumption.nets.layers import Layer
from gumption.rescue.spotting import cells
from gumption.rescue.spotting.cameras import EARTH, Lens, Places, Pose
from gumption.rescue.spotting.flight_logs import read_flight
from gumption.rescue.spotting.flights import Moment
from gumption.rescue.spotting.looking import Look
from gumption.rescue.spotting.merging import Merger
from gumption.rescue.spotting.pairing import seconded
from gumption.rescue.spotting.scanning import votes_on
from gumption.rescue.spotting.spotter import CONFIDENCE, SHIPPED, Spotter
from gumption.rescue.spotting.training import course
from gumption.rescue.spotting.training.crops import PERSON, Cropper, Frame
from gumption.vision.boxes import Found, as_boxes, overlaps
from gumption.vision.inputs import Input

SIZE = (160, 128)
DOWN = Pose(46.6, 14.26, 100, 0, -90)


def scene(people, seed=0, size=SIZE):
    """Simulated: warm ovals of 11×19 pixels on mottled ground."""
    noise = np.random.default_rng(seed).normal(90, 40, size[::-1])
    ground = cv2.GaussianBlur(noise, (0, 0), 3).astype(np.uint8)
    for middle in people:
        cv2.ellipse(ground, tuple(map(int, middle)), (5, 9), 0, 0, 360, 230, -1)
    return cv2.GaussianBlur(ground, (0, 0), 0.8)


def boxes_of(people):
    return as_boxes([(x - 5, y - 9, 11, 19) for x, y in people])


def named(*files):
    return [Input(file, Path(file), Path(file)) for file in files]


def tinted(grey):
    return np.dstack([grey // 3, grey // 2, grey])


def labelled(folder, count, paint=lambda grey: grey):
    folder.mkdir()
    random, lines = np.random.default_rng(0), []
    for number in range(count):
        people = random.integers((15, 15), (60, 110), (2, 2)) + [(0, 0), (80, 0)]  # noqa: RUF005
        cv2.imwrite(str(folder / f"{number}.png"), paint(scene(people, number)))
        lines.append(f"{number}.png 2 {' '.join(map(str, boxes_of(people).astype(int).ravel()))}")
    (folder / "info.dat").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spotter")
    return rescue.train_spotter(labelled(folder / "ovals", 20), steps=80, out=folder / "run")


def test_a_convolution_is_scipys_correlation():
    random = np.random.default_rng(0)
    picture, kernel = random.random((8, 6), np.float32), random.random((3, 3), np.float32)
    ours = convolve(Layer(kernel.reshape(9, 1), np.ones(1)), picture[None, :, :, None])
    assert np.allclose(ours[0, :, :, 0], correlate2d(picture, kernel, "same") + 1, atol=1e-5)


def test_a_picture_in_tiles_gives_the_votes_of_the_whole():
    network = new_hourglass(1, cells.OUTPUTS, np.random.default_rng(0))
    picture = scene([(100, 120)], size=(203, 250))[..., None]
    assert np.allclose(votes_on(network, picture, tile=128), votes_on(network, picture), atol=1e-5)


def test_a_colour_network_starts_as_the_grey_one():
    network, grey = Spotter.load().network, scene([(50, 50)])[..., None]
    colour = votes_on(network.for_channels(3), grey.repeat(3, axis=2))
    assert np.allclose(colour, votes_on(network, grey), atol=1e-3)


def test_a_vote_draws_the_box_that_it_was_made_from():
    votes = np.full((8, 8, cells.OUTPUTS), -9.0)
    wanted = cells.vote_for(
        np.array([13.0, 22.5]), np.array([10.0, 20.0]), cells.centres(8, 8)[5, 3]
    )
    votes[5, 3], votes[5, 4, 0] = (math.log(3), *wanted), 0.5
    boxes, scores = cells.count_votes(votes, 0.3)
    assert (boxes, scores) == (pytest.approx(np.array([[8, 12.5, 10, 20]])), pytest.approx([0.75]))


def test_a_crops_mark_stays_on_its_person():
    pixels = np.zeros((128, 160, 1), np.uint8)
    pixels[40:60, 70:82] = 255
    cropper = Cropper([Frame(pixels, as_boxes([70, 40, 12, 20]), as_boxes([]))])
    crops, marks = cropper.batch(60, np.zeros((0, 3)), np.random.default_rng(0))
    is_whole = (marks[:, 0, 4] == PERSON) & (abs(marks[:, 0, :2] - 40) < 22).all(axis=1)
    assert is_whole.sum() > 10
    for crop, mark in zip(crops[is_whole], marks[is_whole, 0], strict=True):
        rows, columns = np.nonzero(crop[..., 0] > (crop.max() + crop.min()) / 2)
        assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(mark[:2], abs=0.6)


def test_the_shipped_spotter_is_small_says_what_made_it_and_finds_warm_figures():
    spotter, people = Spotter.load(), [(40, 40), (110, 80)]
    assert SHIPPED.stat().st_size <= 2_000_000
    assert "--from-scratch" in spotter.command
    assert (
        overlaps(boxes_of(people), spotter.find(scene(people), 0.1).boxes).max(axis=1).min() > 0.4
    )
    assert not len(spotter.find(np.full((128, 160), 90, np.uint8)).boxes)


def test_training_is_scored_on_the_last_fifth_by_number(trained):
    assert [each.file.stem for each in trained.material.tests] == ["16", "17", "18", "19"]
    assert trained.trial.ap50.mean > 0.95
    assert "AP50" in (trained.run / "report.html").read_text(encoding="utf-8")


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(course, "ROUND", 3)
    options = {"boxes": labelled(tmp_path / "ovals", 3), "steps": 6, "report": False}
    whole = rescue.train_spotter(**options)
    part = rescue.train_spotter(**options, seconds=1e-3)
    assert (part.status, part.steps) == ("limit", 3)
    rest = rescue.train_spotter(resume=part.run, report=False)
    assert jax.tree.all(jax.tree.map(np.array_equal, whole.spotter.network, rest.spotter.network))


def test_a_truncated_picture_is_left_out_of_training_and_of_its_score(tmp_path):
    folder = labelled(tmp_path / "ovals", 10)
    for file in (folder / "0.png", folder / "9.png"):
        file.write_bytes(file.read_bytes()[:300])
    result = rescue.train_spotter(folder, steps=2, report=False)
    assert (len(result.trial.pictures), len(result.to_json()["skipped"])) == (1, 2)
    assert result.spotter.command.startswith(f"{Spotter.load().command}\n")
    score = rescue.evaluate_spotter(folder, report=False).to_json()
    assert (score["pictures"], len(score["skipped"])) == (8, 2)


def test_ctrl_c_keeps_the_score_so_far(tmp_path):
    def interrupt(line):
        if line.startswith("Scoring picture 2 "):
            signal.raise_signal(signal.SIGINT)

    result = rescue.evaluate_spotter(labelled(tmp_path / "ovals", 5), progress=interrupt)
    assert (result.status, len(result.trial.pictures)) == ("interrupted", 2)
    assert "Stopped early" in (result.run / "report.html").read_text(encoding="utf-8")


def test_a_spotter_of_a_newer_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "FORMAT", 2)
    Spotter.load().save(tmp_path)
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        Spotter.load(tmp_path)


def test_the_manual_and_the_help_give_the_real_default_confidence():
    manual = (Path(__file__).parents[2] / "docs/rescue-onboard.md").read_text(encoding="utf-8")
    assert f"| `--confidence` | {CONFIDENCE} |" in manual
    shown = CliRunner().invoke(app, ["rescue", "spot", "--help"]).stdout
    assert f"Default: {CONFIDENCE}." in " ".join(shown.split())


def test_larger_people_are_found_at_their_own_size(trained):
    large = cv2.resize(scene([(40, 40)]), None, fx=4, fy=4)
    boxes, _ = Spotter.load(trained.run).find(large, person_size=64)
    assert overlaps(4 * boxes_of([(40, 40)]), boxes[:1]) > 0.6


@pytest.mark.parametrize(
    ("pixel", "pose", "bearing", "metres"),
    [
        ((160, 64), DOWN, 90, 100),
        ((80, 24), DOWN._replace(heading=270), -90, 50),
        ((80, 64), DOWN._replace(heading=30, pitch=-45), 30, 100),
        ((160, 64), DOWN._replace(longitude=179.9999, latitude=78), 90, 100),
    ],
)
def test_places_worked_by_hand(pixel, pose, bearing, metres):
    [latitude], [longitude], _ = Lens(90).locate(np.array([pixel], float), SIZE, pose)
    found = EARTH.inv(pose.longitude, pose.latitude, longitude, latitude)
    assert (found[0], found[2]) == pytest.approx((bearing, metres), abs=1e-3)
    assert abs(longitude) <= 180


@given(
    st.floats(0, 360),
    st.floats(-100, -50),
    st.floats(-30, 30),
    st.floats(0, 160),
    st.floats(0, 128),
)
def test_places_agree_with_rotation_matrices(heading, pitch, roll, x, y):
    pose = DOWN._replace(heading=heading, pitch=pitch, roll=roll)
    turn = Rotation.from_euler("ZYX", [heading, pitch, roll], degrees=True)
    north, east, down = turn.apply([80 / math.tan(math.radians(25)), x - 80, y - 64])
    [latitude], [longitude], _ = Lens(50).locate(np.array([[x, y]]), SIZE, pose)
    bearing, _, metres = EARTH.inv(pose.longitude, pose.latitude, longitude, latitude)
    ours = metres * np.exp(1j * math.radians(bearing))
    assert ours == pytest.approx(100 * complex(north, east) / down, abs=1e-3)


def test_the_sky_has_no_place():
    places = Lens(60).locate(np.array([[80.0, 10]]), SIZE, DOWN._replace(pitch=-5))
    assert np.isnan(places).all()


def test_a_log_is_followed_across_north_and_the_date_line_but_not_across_a_gap():
    log = pd.DataFrame(
        {"Time (ms)": [0, 2000, 60_000], "lat": 1.0, "lon": [179.9, -179.7, 0], "Height (ft)": 100}
    ).assign(yaw=[350, 30, 0])
    flight = read_flight(log, {"pitch": -90}, None, named("a.mp4"))
    assert flight(Moment("a.mp4", 25, 25)) == pytest.approx((1, -179.9, 30.48, 10, -90, 0))
    assert flight(Moment("a.mp4", 750, 25)) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lat": 140.0}, "latitude comes first"),
        ({"pitch": 90}, "Straight down is -90"),
        ({"altitude": 1200}, "above the sea"),
        ({"file": "a.jpg", "lat": [1.0, 2.0]}, "same picture"),
    ],
)
def test_a_doubtful_log_is_refused(change, message):
    log = {
        "file": ["a.jpg", "b.jpg"],
        "lat": 1.0,
        "lon": 2.0,
        "altitude": 60,
        "yaw": 0,
        "pitch": -90,
    }
    with pytest.raises(InputError, match=message):
        read_flight(pd.DataFrame(log | change), {}, None, named("a.jpg"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (("a.mp4", "still.jpg"), "needs a column called file"),
        (("100/a.jpg", "101/A.JPG"), "2 of the files are called a.jpg"),
    ],
)
def test_a_picture_never_takes_the_position_of_another(files, message):
    log = pd.DataFrame({"seconds": [0], "lat": 1.0, "lon": 2.0, "height": 60, "yaw": 0})
    with pytest.raises(InputError, match=message):
        read_flight(log, {"pitch": -90}, None, named(*files))


def test_a_log_may_begin_a_little_below_the_ground():
    log = pd.DataFrame({"seconds": [0, 2], "lat": 1.0, "lon": 2.0, "height": [-0.2, 8], "yaw": 0})
    assert read_flight(log, {"pitch": -90}, None, named("a.mp4"))(Moment("a.mp4", 1)).height == 4


def look(moment, people, pose=None):
    middles = np.array(people, float).reshape(-1, 2)
    nowhere = Places(*np.full((3, len(middles)), np.nan))
    places = Lens(90).locate(middles, SIZE, pose) if pose else nowhere
    found = Found(boxes_of(people), np.full(len(middles), 0.5))
    return Look(moment, SIZE, found, np.zeros(len(middles), bool), pose, places)


def test_a_second_pass_meets_the_same_people_and_neighbours_stay_two():
    merger = Merger()
    first = merger.add(look(Moment("a.jpg"), [(100, 64), (102, 64)], DOWN))
    back = look(Moment("b.jpg"), [(58, 64), (60, 64), (140, 20)], DOWN._replace(heading=180))
    assert merger.add(back)[:2] == first[::-1]
    assert [find.sightings for find in merger.finds] == [2, 2, 1]


def test_a_person_is_followed_through_a_blink_but_not_into_another_video():
    merger = Merger()
    for frame in range(12):
        merger.add(look(Moment("a.mp4", frame, 25), [] if 5 < frame < 10 else [(12 * frame, 50)]))
    merger.add(look(Moment("b.mp4", 12, 25), [(144, 50)]))
    assert [find.sightings for find in merger.finds] == [8, 1]


def test_colour_raises_only_the_box_that_it_agrees_with():
    thermal = Found(boxes_of([(120, 64), (40, 30)]), np.array([0.4, 0.4]))
    colour = Found(
        boxes_of([(400, 256)]), np.array([0.5])
    )  # Twice the view, in 4 times the pixels.
    found, agrees = seconded(thermal, SIZE, colour, (640, 512), widening=2)
    assert (found.scores.tolist(), agrees.tolist()) == (pytest.approx([0.7, 0.4]), [True, False])


def test_a_flight_over_one_person_gives_one_find_at_the_right_place(trained, tmp_path):
    metres_a_pixel, rows = 2 * 60 * math.tan(math.radians(5)) / 160, ["frame;lat;lon;height"]
    video = cv2.VideoWriter("pass.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 10, SIZE)
    for frame, y in enumerate(range(24, 105, 10)):
        video.write(scene([(80, y)], frame)[..., None].repeat(3, axis=2))
        longitude, latitude, _ = EARTH.fwd(14.26, 46.6, 0, (y - 64) * metres_a_pixel)
        rows.append(f"{frame};{latitude:.8f};{longitude:.8f};60".replace(".", ","))
    video.release()
    (tmp_path / "log.csv").write_text("\n".join(rows))
    words = "rescue spot pass.mp4 --flight log.csv --fov 10 --heading 0 --pitch -90 --out o --json"
    done = CliRunner().invoke(app, [*words.split(), "--model", str(trained.run)])
    [find] = json.loads(done.stdout)["finds"]
    assert find["sightings"] == 9
    [feature] = json.loads((tmp_path / "o/finds.geojson").read_text())["features"]
    assert EARTH.inv(14.26, 46.6, *feature["geometry"]["coordinates"])[2] < 0.3


def test_a_colour_model_is_trained_and_seconds_the_thermal_one(trained, tmp_path):
    pictures = labelled(tmp_path / "tinted", 4, tinted)
    colour = rescue.train_spotter(pictures, model=trained.run, steps=30, report=False)
    assert colour.spotter.sees_colour
    thermal, twin = scene([(40, 40), (110, 80)]), tinted(scene([(41, 41)]))
    alone = rescue.spot(thermal, trained.run, report=False)
    both = rescue.spot(thermal, trained.run, rgb=twin, rgb_model=colour.run, report=False)
    assert [(find.agrees, find.box[0] < 80) for find in both.finds] == [
        (True, True),
        (False, False),
    ]
    assert both.finds[0].confidence > alone.finds[0].confidence


def test_colour_is_remarked_on_even_after_a_dark_start():
    frames = [np.zeros((*SIZE[::-1], 3), np.uint8)] + [tinted(scene([]))] * 10
    assert "The pictures are in colour" in rescue.spot(frames, report=False).notes[0]


def test_black_hot_and_a_damaged_neighbour_change_nothing(trained, tmp_path):
    cv2.imwrite("a.png", 255 - scene([(40, 40)]))
    (tmp_path / "b.png").write_bytes(b"not a picture")
    result = rescue.spot(["a.png", "b.png"], trained.run, black_hot=True, report=False)
    assert result.looks[0].found.boxes == pytest.approx(
        trained.spotter.find(scene([(40, 40)])).boxes
    )
    assert "b.png is damaged" in result.skipped[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"position": "46,14,80", "heading": 0, "pitch": -90}, "needs --fov"),
        ({"position": "46,14", "fov": 30}, "LAT,LON,HEIGHT"),
        ({"rgb": np.zeros((8, 8))}, "--rgb and --rgb-model go together"),
        ({"confidence": 30}, "--confidence"),
        ({"model": "nowhere"}, "no spotter"),
    ],
)
def test_bad_options_are_refused_before_a_run_starts(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rescue.spot(np.zeros((8, 8)), **options)
    assert not list(tmp_path.iterdir())

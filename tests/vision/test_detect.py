import csv
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from gumption import InputError
from gumption.vision import detect
from gumption.vision.boxes import overlaps
from gumption.vision.pictures import read_picture, read_size

FACES = cv2.data.haarcascades + "haarcascade_frontalface_default.xml"


@pytest.fixture
def face(portrait):
    [box] = cv2.CascadeClassifier(FACES).detectMultiScale(portrait).tolist()
    return box


@pytest.fixture
def clip(portrait):
    writer = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 25, (256, 300))
    for number in range(12):
        writer.write(portrait * (number % 3 > 0))
    writer.release()
    return Path("clip.avi")


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "gumption", "cascade", *words], capture_output=True, text=True
    )


FORMS = {
    "colour.png": lambda bgr, grey: bgr,
    "colour.bmp": lambda bgr, grey: bgr,
    "grey.pgm": lambda bgr, grey: grey,
    "alpha.png": lambda bgr, grey: cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
    "grey 16.png": lambda bgr, grey: grey.astype(np.uint16) * 257,
    "colour 16.png": lambda bgr, grey: bgr.astype(np.uint16) * 257,
    "grey 16.TIF": lambda bgr, grey: grey.astype(np.uint16) * 257,
}
NARROW_FORMS = {
    "grey 12.png": lambda bgr, grey: grey.astype(np.uint16) * 16,
    "colour 12.png": lambda bgr, grey: bgr.astype(np.uint16) * 16,
    "thermal.tiff": lambda bgr, grey: grey.astype(np.uint16) * 4 + 29000,
    "float.tiff": lambda bgr, grey: grey.astype(np.float32) / 255,
}


@pytest.mark.parametrize("name", FORMS | NARROW_FORMS)
def test_every_kind_of_picture_gives_the_face(name, portrait, face):
    pixels = (FORMS | NARROW_FORMS)[name](portrait, cv2.cvtColor(portrait, cv2.COLOR_BGR2GRAY))
    cv2.imwrite(name, pixels)
    for source in (name, pixels):
        boxes = detect(source).boxes
        assert overlaps(boxes, np.array([face])).max() > 0.9
        assert name in NARROW_FORMS or boxes.tolist() == [face]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_phone_photo_is_turned_upright(suffix, orientation, turns, portrait, face):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = Path(f"phone.{suffix}")
    Image.fromarray(np.rot90(portrait[..., ::-1], turns)).save(file, exif=exif)
    assert read_size(file) == (256, 300)
    assert overlaps(detect(file).boxes, np.array([face])).max() > 0.85


def test_what_is_transparent_is_not_seen(portrait):
    cv2.imwrite("hidden.png", np.dstack([portrait, np.zeros((300, 256), np.uint8)]))
    assert (read_picture(Path("hidden.png")) == 255).all()


def test_a_pillow_image_is_in_its_own_colour_order(portrait, face):
    assert detect(Image.fromarray(portrait[..., ::-1])).boxes.tolist() == [face]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_broken_file_is_reported_and_the_rest_are_done(workers, portrait, face):
    Path("photos/inner").mkdir(parents=True)
    good = ["a.bmp", "a.png", "=b<i>.PNG", "inner/a.png", *(f"n{n}.png" for n in range(4))]
    for name in good:
        cv2.imwrite(f"photos/{name}", portrait)
    cv2.imwrite("photos/tiny.png", portrait[:9, :9])
    Path("photos/cut.jpg").write_bytes(cv2.imencode(".jpg", portrait)[1].tobytes()[:3000])
    for name in ("empty.png", "notes.txt", "._a.png", "empty.mp4"):
        Path("photos", name).touch()
    result = detect("photos", out="run", workers=workers)
    found = {each["file"]: each["boxes"] for each in result.to_json()["images"]}
    assert found == {str(Path("photos", n)): [face] for n in good} | {
        str(Path("photos/tiny.png")): []
    }
    assert len(result.skipped) == 3
    assert all(name in str(result) for name in ("cut.jpg", "empty.png", "empty.mp4"))
    assert len(list(Path("run/annotated").rglob("*.png"))) == 9
    assert cv2.imread("run/annotated/inner/a.png")[face[1], face[0]].tolist() == [60, 230, 0]
    assert len(list(csv.reader(Path("run/boxes.csv").read_text().splitlines()))) == 9
    assert "<i>" not in Path("run/report.html").read_text(encoding="utf-8")


def test_a_picture_past_the_limit_is_refused_from_its_header():
    Path("huge.pgm").write_bytes(b"P5 20000 20000 255\n")
    with pytest.raises(InputError, match=r"400 megapixels.*--max-megapixels"):
        detect("huge.pgm", out="run")
    assert not Path("run").exists()
    with pytest.raises(InputError, match="Could not read"):
        detect("huge.pgm", max_megapixels=500)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": 1}, "--scale"),
        ({"scale": float("nan")}, "--scale"),
        ({"neighbors": -1}, "--neighbors"),
        ({"min_size": "big"}, "--min-size"),
        ({"min_size": 50, "max_size": 40}, "--max-size"),
        ({"camera": 0}, "or else"),
        ({"show": True}, "--show"),
        ({"max_megapixels": 0}, "above 0"),
    ],
)
def test_a_bad_option_is_named(options, message, portrait):
    with pytest.raises(InputError, match=message):
        detect(portrait, **options)


def test_sizes_bound_the_boxes(portrait, face):
    assert len(detect(portrait, min_size=face[2] - 30).boxes) == 1
    assert len(detect(portrait, max_size="50x50").boxes) == 0


def test_a_video_gives_each_frame_and_an_annotated_copy(clip):
    result = detect(clip, min_size=60, out="run", workers=2, show=True)
    assert [(each.frame, len(each.boxes)) for each in result.images] == [
        (number, number % 3 > 0) for number in range(12)
    ]
    copy = cv2.VideoCapture("run/annotated/clip.mp4")
    assert (copy.get(cv2.CAP_PROP_FRAME_COUNT), copy.get(cv2.CAP_PROP_FPS)) == (12, 25)
    assert [file.name for file in Path("run/annotated").iterdir()] == ["clip.mp4"]


def test_a_video_that_breaks_off_says_so(clip):
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    assert "breaks off" in detect(clip).skipped[0]


def test_a_copy_that_a_full_disk_cuts_short_is_not_kept(clip, monkeypatch):
    resource = pytest.importorskip("resource")
    detect(clip)  # The limit must not cut compiled code short too.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, usual[1]))
    try:
        with pytest.raises(OSError, match=r"Could not write .*clip\.mp4"):
            detect(clip, out="run")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert not list(Path("run/annotated").iterdir())


def test_a_camera_is_watched_until_the_time_is_up(monkeypatch, portrait, face):
    class MockCamera:
        def __init__(self, number):
            self.frame = portrait if number == 1 else None

        def read(self):
            return self.frame is not None, self.frame

        get = set = release = lambda *_: 0

    kinds = {int: MockCamera, str: cv2.VideoCapture}
    monkeypatch.setattr(cv2, "VideoCapture", lambda source: kinds[type(source)](source))
    result = detect(camera=1, seconds=0.3, out="run")
    assert (result.status, result.images[-1].boxes.tolist()) == ("limit", [face])
    assert Path("run/annotated/camera.mp4").exists()
    with pytest.raises(InputError, match="Could not open camera 0"):
        detect(camera=0)


def test_the_command_prints_json_and_writes_nothing(portrait, face):
    cv2.imwrite("photo.png", portrait)
    printed = json.loads(command("detect", "photo.png", "--json").stdout)
    assert printed["images"] == [{"file": "photo.png", "boxes": [face]}]
    assert [file.name for file in Path().iterdir()] == ["photo.png"]
    refused = command("detect", "photo.png", "--model", "photo.png")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith("Error: photo.png is not a valid Haar cascade")

"""Haar cascades beside OpenCV, and how well the ones that are trained here do.

`--vision-data` is a folder of public data, which docs/performance.md describes.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import vision_sets as sets
from measuring import ratio, run_gumption, run_json, table, verdict

from gumption import vision
from gumption.vision.boxes import as_boxes, overlaps

_SHIPPED = Path(cv2.data.haarcascades)
_FACES = _SHIPPED / "haarcascade_frontalface_default.xml"
_SCRIPT = """
import cv2, json, sys
boxes = cv2.CascadeClassifier(sys.argv[1]).detectMultiScale(cv2.imread(sys.argv[2]))
print(json.dumps({"boxes": len(boxes)}))
"""
_FIRST_UNSEEN_DAY = "20210121"
_TOP_DOWN: dict[str, Any] = {"size": 20, "stages": 15, "hit_rate": 0.99, "depth": 3}
_TOP_DOWN |= {"quarter_turns": True, "margin": 0.2}


def _pictures(options: argparse.Namespace) -> dict[Path, Any]:
    files = (options.vision_data.resolve() / "pictures").iterdir()
    return dict(sorted(((f, cv2.imread(str(f))) for f in files), key=lambda it: it[1].size))


def _seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def _agreement(model: Path, pictures: list[Any]) -> tuple[object, ...]:
    """The boxes of each, the shares that the other matches at IoU 0.9, and the ratio of times."""
    pair = vision.CascadeClassifier(model), cv2.CascadeClassifier(str(model))
    counts, matched, seconds, same = np.zeros(2, int), np.zeros(2), np.zeros(2), 0
    for picture in pictures:
        found = []
        for side, classifier in enumerate(pair):
            began = time.perf_counter()
            found.append(as_boxes(classifier.detectMultiScale(picture)))
            seconds[side] += time.perf_counter() - began
        near = overlaps(*found) >= 0.9
        counts += near.shape
        matched += near.any(axis=1).sum(), near.any(axis=0).sum()
        same += sorted(found[0].tolist()) == sorted(found[1].tolist())
    shares = np.divide(matched, counts, out=np.ones(2), where=counts > 0)
    cells = (f"{share:.1%} of {count:,}" for share, count in zip(shares, counts, strict=True))
    return (
        model.stem,
        *cells,
        same,
        f"{seconds[1] / seconds[0]:.1f}×",
        verdict(shares.min() >= 0.98),
    )


_AGREEMENT = ["Cascade", "Ours matched", "OpenCV's matched", "Identical pictures", "Speed", "98%"]


def agreement(options: argparse.Namespace) -> Iterator[str]:
    pictures = list(_pictures(options).values())
    yield table(_AGREEMENT, [_agreement(file, pictures) for file in sorted(_SHIPPED.glob("*.xml"))])


def speed(options: argparse.Namespace) -> Iterator[str]:
    """The best of 5 calls of each, in turn, on the same colour array."""
    pictures = _pictures(options)
    pair = vision.CascadeClassifier(_FACES), cv2.CascadeClassifier(str(_FACES))
    for threads in (1, 2):
        cv2.setNumThreads(threads)
        rows, ratios = [], []
        for file, picture in pictures.items():
            calls = [partial(each.detectMultiScale, picture) for each in pair]
            ours, theirs = np.min([list(map(_seconds, calls)) for _ in range(5)], axis=0)
            ratios.append(theirs / ours)
            size = "{1}×{0}".format(*picture.shape)
            times = f"{1000 * ours:.1f}", f"{1000 * theirs:.1f}"
            rows.append((file.name, size, *times, ratio(theirs, ours, 1)))
        yield table([f"{threads} thread(s)", "Size", "Gumption, ms", "OpenCV, ms", "1×"], rows)
        yield f"Median: {ratio(median(ratios), 1, 2.5)}. Least: {ratio(min(ratios), 1, 1)}."
    files = list(pictures)
    for file in (files[0], files[-1]):
        ours = median(run_gumption("cascade", "detect", file)["wall"] for _ in range(3))
        script = [sys.executable, "-c", _SCRIPT, _FACES, file]
        theirs = median(run_json(script)["wall"] for _ in range(3))
        yield f"The whole command on {file.name}: {ours:.2f} s. A script on OpenCV: {theirs:.2f} s."


def video(options: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        clip = sets.standard_clip(options.vision_data / "video.avi", Path(folder, "clip.mp4"))
        for name, flags in (("Boxes", []), ("With an annotated copy", ["--out=run"])):
            run = run_gumption("cascade", "detect", clip, *flags)
            rate = len(run["images"]) / run["wall"]
            yield f"{name}: {rate:.0f} frames a second, start-up included, {verdict(rate >= 30)}."


def training(options: argparse.Namespace) -> Iterator[str]:
    """A tenth of the crops is held out, which leaves about 2,000."""
    data = options.vision_data.resolve()
    with TemporaryDirectory() as folder:
        crops = sorted((data / sets.FACE_CROPS).glob("*.jpg"))[:2250]
        (listed := Path(folder, "crops.txt")).write_text("\n".join(map(str, crops)))
        sources = "--positives", listed, "--negatives", data / "backgrounds"
        run = run_gumption("cascade", "train", *sources, "--size=24", "--stages=15", weigh=True)
    met = len(run["stages"]) == 15 and run["wall"] <= 300 and run["megabytes"] <= 4000
    cost = f"{run['wall']:.0f} s and {run['megabytes']:,.0f} MB"
    yield f"{len(run['stages'])} stages on {run['examples']:,} examples: {cost}, {verdict(met)}."


def _scores(name: str, model: Any, labels: Path, **options: Any) -> tuple[object, ...]:
    result = vision.evaluate(model, labels, report=False, **options)
    recall, false = result.recall, result.false_per_picture
    found = f"{recall.mean:.1%} ({recall.low:.1%} to {recall.high:.1%}) of {result.tally.objects:,}"
    points = result.to_json()["by_neighbors"]
    allowed = max((it["recall"] for it in points if it["false_per_picture"] <= 1), default=0)
    met = verdict(recall.mean >= 0.9 and false.mean <= 1)
    return name, found, f"{false.mean:.2f}", met, f"{allowed:.1%}"


_SCORES = ["", "Found", "False in 640×480", "90% at 1", "Found at the best --neighbors for 1"]


def faces(options: argparse.Namespace) -> Iterator[str]:
    data = options.vision_data.resolve()
    with TemporaryDirectory() as folder:
        run = vision.train(data / sets.FACE_CROPS, data / "backgrounds", out=Path(folder, "run"))
        labels = sets.cmu_mit(data, Path(folder, "info.dat"))
        yield f"{run.verdict} It took {run.seconds:.0f} s."
        theirs = _scores("OpenCV's file, at IoU 0.3 for its tighter boxes", _FACES, labels, iou=0.3)
        yield table(_SCORES, [_scores("Ours, on CMU+MIT", run.model, labels), theirs])
        yield table(_AGREEMENT, [_agreement(run.model, list(_pictures(options).values()))])


def few(options: argparse.Namespace) -> Iterator[str]:
    """ORL's first 30 people train. The other 10 are pasted on backgrounds of another collection."""
    data, orl = options.vision_data.resolve(), np.load(options.data / "faces/orl-patches-24x24.npz")
    known, unknown = (orl[f"x_{part}"][orl[f"y_{part}"] == 1] for part in ("train", "test"))
    with TemporaryDirectory() as folder:
        labels = sets.pasted(unknown, data / "backgrounds", Path(folder, "scenes"))
        rows = [_scores("OpenCV's file", _FACES, labels)]
        for examples in (known, known[::30]):
            out = Path(folder, str(len(examples)))
            model = vision.train(examples, data / sets.FACE_SCENES, out=out, report=False).model
            rows.append(_scores(f"{len(examples)} faces", model, labels))
    yield table(_SCORES, rows)


def overhead(options: argparse.Namespace) -> Iterator[str]:
    """HIT-UAV, parted by the day of the flight."""
    images = options.vision_data.resolve() / "hit-uav"
    with TemporaryDirectory() as folder:
        earlier, later = sets.hit_uav(
            images,
            Path(folder),
            earlier=lambda split, day: day < _FIRST_UNSEEN_DAY,
            later=lambda split, day: day >= _FIRST_UNSEEN_DAY,
        )
        cars = {"label": "car", "images": images}
        run = vision.train(earlier, earlier, out=Path(folder, "run"), **cars, **_TOP_DOWN)
        yield f"{run.verdict} It took {run.seconds:.0f} s."
        rows = [_scores(f"IoU {iou}", run.model, later, iou=iou, **cars) for iou in (0.5, 0.3)]
    yield table(_SCORES, rows)


PARTS = {part.__name__: part for part in (agreement, speed, video, training, faces, few, overhead)}

"""Simulated inputs for timing `cascade`, and `rescue spot`, `triage` and `explore`."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from jobs import Call, Job

from gumption import vision
from gumption.rescue.triage.people import SENSORS, simulated_readings


def _ground(random: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """Mottled at several scales, with blocks for edges."""
    layers = (cv2.resize(random.normal(0, 22, (n, n)), size) for n in (5, 20, 80))
    picture = (110 + sum(layers)).clip(0, 200).astype(np.uint8)
    for x, y, width, height, shade in random.integers((*size, 70, 70, 200), size=(40, 5)).tolist():
        cv2.rectangle(picture, (x, y, width, height), shade, -1)
    return picture


def _scenes(folder: Path, count: int, box: tuple[int, int], size: tuple[int, int]) -> Path:
    """Each has three bright ovals with a dark spot, which are listed in the info.dat."""
    random, lines = np.random.default_rng(count), []
    folder.mkdir()
    for number in range(count):
        picture = _ground(random, size)
        corners = random.integers(np.divide(size, (3, 1)) - box, size=(3, 2))
        corners[:, 0] += np.arange(3) * size[0] // 3
        for x, y in (corners + np.floor_divide(box, 2)).tolist():
            cv2.ellipse(picture, ((x, y), box, 0), 235, -1, cv2.LINE_AA)
            cv2.circle(picture, (x, y), box[0] // 6, 60, -1, cv2.LINE_AA)
        cv2.imwrite(str(folder / f"{number}.jpg"), picture)
        boxes = " ".join(f"{x} {y} {box[0]} {box[1]}" for x, y in corners)
        lines.append(f"{number}.jpg 3 {boxes}\n")
    (folder / "info.dat").write_text("".join(lines))
    return folder


def _signs(folder: Path, count: int) -> Path:
    return _scenes(folder / f"signs-{count}", count, (40, 40), (640, 480))


def _thermal(folder: Path, count: int) -> Path:
    return _scenes(folder / "frames", count, (11, 19), (640, 512))


def _detect(folder: Path, large: bool) -> Call:
    count = 200 if large else 1
    return Call(f"{count} of 640×480", (_signs(folder, count),))


def _train(folder: Path, large: bool) -> Call:
    count, stages = (400, 5) if large else (40, 2)
    scenes = _signs(folder, count)
    options = {"positives": scenes, "negatives": scenes, "stages": stages}
    return Call(f"{count} scenes, {stages} stages", (), options)


def _evaluate(folder: Path, large: bool) -> Call:
    lessons, count = _signs(folder, 30), 200 if large else 20
    run = vision.train(lessons, lessons, samples=1000, out=folder / "run", report=False).run
    return Call(f"{count} of 640×480", (run, _signs(folder, count)))


def _spot(folder: Path, large: bool) -> Call:
    count = 300 if large else 10
    return Call(f"{count} of 640×512", (_thermal(folder, count),))


def _train_spotter(folder: Path, large: bool) -> Call:
    count, steps = (200, 200) if large else (20, 20)
    boxes, size = _thermal(folder, count), f"{count} frames, {steps} steps"
    return Call(size, (), {"boxes": boxes, "steps": steps}, {"train": boxes, "steps": steps})


def _test_spotter(folder: Path, large: bool) -> Call:
    boxes = _thermal(folder, count := 200 if large else 20)
    return Call(f"{count} frames", (), {"boxes": boxes}, {"test": boxes})


def _triage(folder: Path, large: bool) -> Call:
    count = 10_000 if large else 24
    readings = pd.DataFrame(simulated_readings(count, np.random.default_rng(7)), columns=SENSORS)
    readings.to_csv(folder / "finds.csv", index_label="id", float_format="%.2f")
    return Call(f"{count:,} finds", (folder / "finds.csv",))


def _weigh_triage(folder: Path, large: bool) -> Call:
    options = {"episodes": 600 if large else 60}
    return Call(f"{options['episodes']:,} incidents", (), options, options | {"evaluate": True})


def _explore(folder: Path, large: bool) -> Call:
    count = 30 if large else 3
    return Call(f"{count} buildings", (), {"buildings": count, "seed": 7})


JOBS = [
    Job("cascade detect", "vision.detect", _detect),
    Job("cascade train", "vision.train", _train),
    Job("cascade evaluate", "vision.evaluate", _evaluate),
    Job("rescue spot", "rescue.spot", _spot),
    Job("rescue spot", "rescue.train_spotter", _train_spotter),
    Job("rescue spot", "rescue.evaluate_spotter", _test_spotter),
    Job("rescue triage", "rescue.rank_finds", _triage),
    Job("rescue triage", "rescue.evaluate_triage", _weigh_triage),
    Job("rescue explore", "rescue.explore", _explore),
]

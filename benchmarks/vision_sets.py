"""Public data sets, put into the formats that Gumption reads."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

FACE_CROPS = "faces/caltech_faces/Caltech_CropFaces"
FACE_SCENES = "faces/train_non_face_scenes"


def standard_clip(source: Path, clip: Path) -> Path:
    reader = cv2.VideoCapture(str(source))
    writer = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"mp4v"), 30, (640, 480))
    while (frame := reader.read()[1]) is not None:
        writer.write(cv2.resize(frame, (640, 480), interpolation=cv2.INTER_AREA))
    writer.release()
    return clip


def cmu_mit(data: Path, info: Path) -> Path:
    """All 130 pictures, with those that have no faces. Its corners count from 1."""
    scenes, boxes = data / "faces/test_scenes", defaultdict(list)
    for line in (scenes / "ground_truth_bboxes.txt").read_text().splitlines():
        name, (left, top, right, bottom) = line.split()[0], map(int, line.split()[1:])
        boxes[name].append(f"{left - 1} {top - 1} {right - left + 1} {bottom - top + 1}")
    files = sorted((scenes / "test_jpg").glob("*.jpg"))
    info.write_text("".join(f"{f} {len(boxes[f.name])} {' '.join(boxes[f.name])}\n" for f in files))
    return info


def pasted(faces: Any, backgrounds: Path, folder: Path) -> Path:
    """Simulated scenes of 640×480, each with one face of 32 to 128 pixels."""
    folder.mkdir()
    rng, lines = np.random.default_rng(1), []
    files = rng.choice(sorted(backgrounds.glob("*.jpg")), len(faces), replace=False)
    for number, (face, file) in enumerate(zip(faces, files, strict=True)):
        scene = cv2.resize(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), (640, 480))
        side = round(32 * 4 ** rng.random())
        x, y = rng.integers((640 - side, 480 - side))
        scene[y : y + side, x : x + side] = cv2.resize(face, (side, side))
        cv2.imwrite(str(folder / f"{number}.png"), scene)
        lines.append(f"{number}.png 1 {x} {y} {side} {side}\n")
    (folder / "info.dat").write_text("".join(lines))
    return folder / "info.dat"


def hit_uav(source: Path, folder: Path, **parts: Callable[[str, str], bool]) -> list[Path]:
    """A COCO file for each part, which picks frames by their official split and their day.

    The official split alone has neighbouring frames on both sides.
    """
    images, notes = [], []
    for split in ("train", "val", "test"):
        content = json.loads((source / f"annotations/{split}.json").read_text())
        for image in content["images"]:
            place = {"id": f"{split}{image['id']}", "filename": f"{split}/{image['filename']}"}
            images.append(image | place | {"split": split})
        notes += [
            note | {"image_id": f"{split}{note['image_id']}"} for note in content["annotation"]
        ]
    folder.mkdir(exist_ok=True)
    for name, has in parts.items():
        own = {each["id"]: each for each in images if has(each["split"], each["date_captured"])}
        part = {
            "images": list(own.values()),
            "annotations": [note for note in notes if note["image_id"] in own],
            "categories": content["categories"],
        }
        (folder / f"{name}.json").write_text(json.dumps(part))
    return [folder / f"{name}.json" for name in parts]

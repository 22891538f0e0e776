"""Simulated pictures: a road sign, among clutter."""

from pathlib import Path

import cv2
import numpy as np

QUICK = {"samples": 300, "size": 16, "false_windows": 60, "report": False}


def clutter(rng, width=160, height=120):
    picture = cv2.resize(rng.integers(40, 215, (6, 8), np.uint8), (width, height))
    for _ in range(width * height // 500):
        x, y, size, shade = map(int, rng.integers((width, height, 25, 256)))
        if rng.random() < 0.5:
            cv2.circle(picture, (x, y), size, shade, int(rng.choice([-1, 3])), cv2.LINE_AA)
        else:
            cv2.rectangle(picture, (x, y, size + 2, int(rng.integers(2, 25))), shade, -1)
    return picture


def add_sign(picture, x, y, side):
    """A dark disc in a light rim, with a light bar across it."""
    centre = x + side // 2, y + side // 2
    cv2.circle(picture, centre, side // 2, 235, -1, cv2.LINE_AA)
    cv2.circle(picture, centre, side * 2 // 5, 40, -1, cv2.LINE_AA)
    cv2.rectangle(picture, (x + side // 5, y + side * 2 // 5, side * 3 // 5, side // 5), 235, -1)
    return picture


def signs(count, rng):
    return [add_sign(clutter(rng, 40, 40), 0, 0, 40) for _ in range(count)]


def save(folder, pictures):
    Path(folder).mkdir(parents=True)
    for number, picture in enumerate(pictures):
        cv2.imwrite(f"{folder}/{number}.png", picture)
    return Path(folder)


def save_scenes(folder, count, rng):
    """Each has one sign. Gives their info.dat."""
    boxes = [tuple(map(int, rng.integers((5, 5, 28), (100, 60, 50)))) for _ in range(count)]
    folder = save(folder, [add_sign(clutter(rng), *box) for box in boxes])
    lines = [f"{n}.png 1 {x} {y} {side} {side}" for n, (x, y, side) in enumerate(boxes)]
    (folder / "info.dat").write_text("\n".join(lines))
    return folder / "info.dat"

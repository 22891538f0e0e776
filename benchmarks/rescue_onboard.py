"""What runs on board a rescue drone: the spotter, triage, and exploration indoors.

`python benchmarks/rescue_onboard.py HIT_UAV FOLDER` writes the split that the spotter learned from.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import run_gumption, table, verdict
from vision_sets import hit_uav

from gumption import rescue

_UNSEEN_DAYS = ("20210116", "20210120")


def split_hit_uav(source: Path, folder: Path) -> None:
    """The lessons have no frame of two whole days, nor any of the official test's."""
    hit_uav(
        source,
        folder,
        lessons=lambda split, day: split == "train" and day not in _UNSEEN_DAYS,
        validation=lambda split, day: split == "val" and day not in _UNSEEN_DAYS,
        unseen=lambda split, day: day in _UNSEEN_DAYS,
        official=lambda split, day: split == "test",
    )


def spotter(options: argparse.Namespace) -> Iterator[str]:
    images, rows = options.vision_data.resolve() / "hit-uav", []
    with TemporaryDirectory() as folder:
        split_hit_uav(images, Path(folder))
        for name in ("unseen", "official"):
            boxes, out = Path(folder, f"{name}.json"), Path(folder, name)
            trial = rescue.evaluate_spotter(boxes, label="person", images=images, out=out).trial
            false = f"{trial.shown.false_boxes / len(trial.pictures):.2f}"
            counts = len(trial.pictures), trial.shown.objects
            rows.append((name, *counts, trial.ap50, trial.shown.recall(), false))
            if name == "unseen":
                yield f"AP50 of 0.80 on unseen days: {verdict(trial.ap50.mean >= 0.8)}."
    yield table(["Frames of", "Frames", "People", "AP50", "Recall", "False a frame"], rows)


def frame_rate(options: argparse.Namespace) -> Iterator[str]:
    frames = options.vision_data.resolve() / "hit-uav/test"
    result = run_gumption("rescue", "spot", frames)
    whole = result["frames"] / result["wall"]
    yield (
        f"{result['frames']} frames: {result['frames_per_second']:.0f} a second, and {whole:.0f} "
        f"with start-up and the report, {verdict(whole >= 20)}."
    )


def triage(options: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        result = rescue.evaluate_triage(out=folder)
    rows = [each.row() for each in result.outages]
    yield table(list(rows[0]), [list(row.values()) for row in rows])
    is_ahead = all(each.beats_both for each in result.outages if len(each.dead) <= 1)
    yield f"Ahead of both with at most one sensor dead: {verdict(is_ahead)}."


def indoors(options: argparse.Namespace) -> Iterator[str]:
    """Each seed has its own logs, network and buildings."""
    for seed in range(options.peer_seeds):
        algo = "network" if seed else "network,scripted,straight"
        with TemporaryDirectory() as folder:
            result = rescue.explore(buildings=100, algo=algo, seed=seed, out=folder, report=False)
        yield f"Seed {seed}: {verdict(result.success.mean >= 0.95)}."
        yield table(list(result.rows()[0]), [list(row.values()) for row in result.rows()])


PARTS = {part.__name__: part for part in (spotter, frame_rate, triage, indoors)}

if __name__ == "__main__":
    split_hit_uav(*map(Path, sys.argv[1:]))

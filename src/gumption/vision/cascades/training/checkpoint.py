"""What is saved after each stage: the cascade for anyone, and all that `--resume` needs."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from gumption.core.archive import open_archive, write_archive
from gumption.core.files import write_whole
from gumption.vision.boxes import Size
from gumption.vision.cascades.training.course import StageRecord, State
from gumption.vision.cascades.xml_file import MODEL_FILE, parse_cascade, to_xml

_FILE = "checkpoint.safetensors"


def save(folder: Path, state: State) -> None:
    xml = to_xml(state.cascade)
    description = {"xml": xml, "stages": list(map(asdict, state.records))}
    write_archive(folder / _FILE, description, {"survivors": state.survivors})
    write_whole(folder / MODEL_FILE, xml)


def restore(folder: Path, window: Size) -> State:
    if not (folder / _FILE).exists() and not (folder / MODEL_FILE).exists():
        return State.empty(window)
    with open_archive(folder / _FILE, "cascade checkpoint") as (description, arrays):
        cascade = parse_cascade(str(description["xml"]).encode(), folder / _FILE)
        records: Sequence[StageRecord] = [StageRecord(**each) for each in description["stages"]]
        survivors = arrays["survivors"].astype(np.uint8)
        if not cascade.window == window == survivors.shape[:0:-1] or len(records) != len(
            cascade.stages
        ):
            raise ValueError("its parts do not fit together")
        return State(cascade, survivors, tuple(records))

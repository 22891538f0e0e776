"""`gumption rescue spot`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.cli.cascade import Images, Label, Megapixels, Threads
from gumption.core.errors import InputError
from gumption.core.settings import parse_assignments

_BOXES = "COCO's JSON, a YOLO or VOC folder, or info.dat."
Model = Annotated[
    Path | None, Option(metavar="RUN", help="A spotter from --train. Default: the thermal one.")
]


def spot(
    sources: Annotated[
        list[Path] | None, Argument(metavar="IMAGES|VIDEO", help="Files or folders.")
    ] = None,
    model: Model = None,
    confidence: Annotated[
        float | None, Option(metavar="C", help="Lower finds more, and errs more. Default: 0.4.")
    ] = None,
    person_size: Annotated[
        float | None, Option(metavar="PIXELS", help="If people are far from 16 pixels across.")
    ] = None,
    black_hot: Annotated[bool, Option("--black-hot", help="Warm things are dark.")] = False,
    flight: Annotated[
        Path | None, Option(metavar="LOG.csv", help="Where the camera was for each frame.")
    ] = None,
    position: Annotated[
        str | None, Option(metavar="LAT,LON,HEIGHT", help="Of a drone that held still.")
    ] = None,
    heading: Annotated[
        float | None, Option(metavar="DEG", help="Of the camera, clockwise from true north.")
    ] = None,
    pitch: Annotated[
        float | None, Option(metavar="DEG", help="Of the camera: -90 is straight down.")
    ] = None,
    fov: Annotated[
        float | None, Option(metavar="DEG", help="The field of view, from left to right.")
    ] = None,
    rgb: Annotated[
        Path | None, Option(metavar="IMAGES|VIDEO", help="Colour frames of the same moments.")
    ] = None,
    rgb_model: Annotated[
        Path | None, Option(metavar="RUN", help="A spotter trained on colour pictures.")
    ] = None,
    rgb_fov: Annotated[
        float | None, Option(metavar="DEG", help="If the colour camera's differs from --fov.")
    ] = None,
    read: options.ReadHints = None,
    train: Annotated[Path | None, Option(metavar="BOXES", help=f"Learn from {_BOXES}")] = None,
    test: Annotated[Path | None, Option(metavar="BOXES", help="Score on these pictures.")] = None,
    label: Label = None,
    images: Images = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train from random weights.")
    ] = False,
    steps: options.Steps = None,
    resume: options.Resume = None,
    seed: options.Seed = None,
    seconds: options.Seconds = None,
    max_megapixels: Megapixels = 120,
    out: options.Out = None,
    workers: Threads = None,
    json: options.Json = False,
) -> None:
    """Find people in thermal pictures from a drone, and place them on the map."""
    given = {name: value for name, value in locals().items() if _is_given(value)}
    given.pop("json", None)
    if "read" in given:
        given["read"] = parse_assignments(read or (), "--read")
    command: Any
    if train or resume:
        command, job = gumption.rescue.train_spotter, "--train"
        given["boxes"] = given.pop("train", None)
    elif test:
        command, job = gumption.rescue.evaluate_spotter, "--test"
        given["boxes"] = given.pop("test")
    else:
        command, job = gumption.rescue.spot, "pictures to search"
    if job != "--train":
        given.pop("seed", None)  # Nothing else is random.
    _refuse_strays(given, command, job)
    with terminal.working() as progress:
        result = command(**given, progress=progress)
    terminal.show(result, json)


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != []


def _refuse_strays(given: dict[str, object], command: Any, job: str) -> None:
    import inspect

    for name in given.keys() - inspect.signature(command).parameters.keys():
        flag = "IMAGES|VIDEO" if name == "sources" else f"--{name.replace('_', '-')}"
        raise InputError(f"{flag} does not go with {job}.")

"""`gumption cascade`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments

app = typer.Typer(help="Find objects with Haar cascades, and train your own.", no_args_is_help=True)

_MODEL = "An XML file, a training run, or a name such as eye."
Scale = Annotated[float, Option(metavar="S", help="The ratio between the sizes that are tried.")]
Neighbors = Annotated[int, Option(metavar="N", help="A box needs more windows than this.")]
MinSize = Annotated[str | None, Option(metavar="N", help="The smallest box, as 30 or 60x20.")]
MaxSize = Annotated[str | None, Option(metavar="N", help="The largest box.")]
Megapixels = Annotated[float, Option(metavar="N", help="Larger pictures are refused.")]
Label = Annotated[str | None, Option(metavar="CLASS", help="Where boxes are of several classes.")]
Images = Annotated[
    Path | None, Option(metavar="DIR", help="The labelled pictures, if not beside their boxes.")
]
Threads = Annotated[
    int | None, Option(metavar="N", help="Threads to share the work. The result is the same.")
]


@app.command()
def detect(
    sources: Annotated[
        list[Path] | None, Argument(metavar="IMAGE|FOLDER|VIDEO", help="One or more.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="FILE.xml", help=f"{_MODEL} Default: frontal faces.")
    ] = None,
    camera: Annotated[int | None, Option(metavar="N", help="Watch it until Ctrl-C.")] = None,
    scale: Scale = 1.1,
    neighbors: Neighbors = 3,
    min_size: MinSize = None,
    max_size: MaxSize = None,
    seconds: options.Seconds = None,
    show: Annotated[bool, Option("--show", help="Play a video or camera in a window.")] = False,
    max_megapixels: Megapixels = 120,
    out: options.ReportOut = None,
    workers: Threads = None,
    json: options.Json = False,
) -> None:
    """Find faces, or whatever the model knows. Boxes are x, y, width and height."""
    with terminal.working() as progress:
        result = gumption.vision.detect(
            sources,
            model,
            camera=camera,
            scale=scale,
            neighbors=neighbors,
            min_size=min_size,
            max_size=max_size,
            seconds=seconds,
            show=show,
            max_megapixels=max_megapixels,
            out=out,
            workers=workers,
            progress=progress,
        )
    terminal.show(result, json)


@app.command()
def train(
    positives: Annotated[
        Path | None,
        Option(metavar="DIR|ANNOTATIONS", help="Crops, or info.dat, COCO, YOLO or VOC boxes."),
    ] = None,
    negatives: Annotated[
        Path | None,
        Option(metavar="DIR", help="Backgrounds, bg.txt, or pictures with every object boxed."),
    ] = None,
    label: Label = None,
    images: Images = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="The window. Default: about 24x24, to fit.")
    ] = None,
    stages: Annotated[
        int | None, Option(metavar="N", help="Default: until false boxes are rare.")
    ] = None,
    hit_rate: Annotated[
        float | None, Option(metavar="R", help="The share of objects that a stage must pass.")
    ] = None,
    false_alarm: Annotated[
        float | None, Option(metavar="R", help="The share of backgrounds that it may pass.")
    ] = None,
    seconds: options.Seconds = None,
    settings: options.Settings = None,
    resume: options.Resume = None,
    seed: options.Seed = None,
    max_megapixels: Megapixels = 120,
    out: options.Out = None,
    workers: Threads = None,
    json: options.Json = False,
) -> None:
    """Train a cascade for an object of your own, as XML that OpenCV also loads."""
    rates = {"hit_rate": hit_rate, "false_alarm": false_alarm}
    changes = {name: rate for name, rate in rates.items() if rate is not None}
    with terminal.working() as progress:
        result = gumption.vision.train(
            positives,
            negatives,
            label=label,
            images=images,
            size=size,
            stages=stages,
            seconds=seconds,
            settings=parse_assignments(settings or (), "--set") | changes,
            resume=resume,
            seed=seed,
            max_megapixels=max_megapixels,
            out=out,
            workers=workers,
            progress=progress,
        )
    terminal.show(result, json)


@app.command()
def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL)],
    annotations: Annotated[
        Path,
        Argument(metavar="ANNOTATIONS", help="info.dat, COCO's JSON, or a YOLO or VOC folder."),
    ],
    label: Label = None,
    images: Images = None,
    iou: Annotated[float, Option(metavar="R", help="The overlap that counts as found.")] = 0.5,
    scale: Scale = 1.1,
    neighbors: Neighbors = 3,
    min_size: MinSize = None,
    max_size: MaxSize = None,
    max_megapixels: Megapixels = 120,
    out: options.Out = None,
    workers: Threads = None,
    json: options.Json = False,
) -> None:
    """Measure a cascade's precision and recall, and see its worst mistakes."""
    with terminal.working() as progress:
        result = gumption.vision.evaluate(
            model,
            annotations,
            label=label,
            images=images,
            iou=iou,
            scale=scale,
            neighbors=neighbors,
            min_size=min_size,
            max_size=max_size,
            max_megapixels=max_megapixels,
            out=out,
            workers=workers,
            progress=progress,
        )
    terminal.show(result, json)

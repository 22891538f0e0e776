"""`gumption cascade detect`."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.vision.cascades.detector import load_detector
from gumption.vision.cascades.pyramid import Search
from gumption.vision.inputs import Input, inputs_of, several
from gumption.vision.pictures import MAX_MEGAPIXELS
from gumption.vision.sightings import Sightings, write_sightings
from gumption.vision.stopping import watching
from gumption.vision.sweeping import Sweep
from gumption.vision.threads import thread_count


def detect(
    sources: Any = None,
    model: str | Path | None = None,
    *,
    camera: int | None = None,
    scale: float = 1.1,
    neighbors: int = 3,
    min_size: Any = None,
    max_size: Any = None,
    seconds: float | None = None,
    show: bool = False,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> Sightings:
    """Find objects, by default faces, in a picture, a folder, a video, or a list of those.

    A picture may be a Pillow image, or an array that is grey or BGR. A `camera` is watched until
    Ctrl-C or for `seconds`. Only with `out` are annotated copies and a report written.
    """
    check_at_least(camera=(camera, 0))
    sources = several(sources)
    if bool(sources) == (camera is not None):
        raise InputError("Give a picture, a folder or a video, or else --camera N.")
    inputs = inputs_of(sources) or [Input(f"camera {camera}", camera, Path("camera"))]
    if show and not any(each.moves for each in inputs):
        raise InputError("--show plays a video or a camera. For pictures, use --out DIR.")
    search = Search.of_options(scale, neighbors, min_size, max_size)
    detector = load_detector(model)
    options = {"model": model and str(model), "camera": camera, **search.options()}
    options |= {"seconds": seconds}
    name = (name_of(sources[0], "") or "pictures") if sources else inputs[0].name
    run = cache(lambda: RunFolder.create(out, "cascade-detect", name, 0, options))
    sweep = Sweep(
        lambda picture, threads: detector.detect(picture, search, threads).boxes,
        thread_count(workers),
        max_megapixels,
        None if out is None else run,
        show,
    )
    with watching(seconds, progress) as watch, announcing_compilation(progress):
        images = list(sweep.over(inputs, watch.is_over))
    if sweep.skipped and not images:
        raise InputError("\n".join(sweep.skipped[:5]))
    result = Sightings(watch.status, images, sweep.skipped, watch.clock.wall)
    if out is not None:
        result = replace(result, run=run().path)
        command = command_line("cascade detect", *sources, **options)
        write_sightings(run().finish(result.to_json()), result, sweep.tiles, command)
    return result

"""`gumption rescue spot`."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.files import TableSource
from gumption.core.report import write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import Progress, counted
from gumption.rescue.spotting.cameras import Lens
from gumption.rescue.spotting.files import is_colourful
from gumption.rescue.spotting.flights import Flight, hovering
from gumption.rescue.spotting.frames import frames_of, listed, twinned
from gumption.rescue.spotting.looking import Look, Lookout
from gumption.rescue.spotting.merging import Merger
from gumption.rescue.spotting.report import Album, spotting_report
from gumption.rescue.spotting.result import Spotted, write_tables
from gumption.rescue.spotting.spotter import CONFIDENCE, CREDIT, Spotter, check_options
from gumption.vision.inputs import Input, several
from gumption.vision.pictures import MAX_MEGAPIXELS
from gumption.vision.stopping import watching
from gumption.vision.threads import streamed, thread_count

_ONLY_THERMAL = "Only white-hot thermal pictures were validated."
_FRAMES_A_CHECK = 10


def spot(
    sources: Any = None,
    model: str | Path | None = None,
    *,
    confidence: float = CONFIDENCE,
    person_size: float | None = None,
    black_hot: bool = False,
    flight: TableSource | None = None,
    position: str | Sequence[float] | None = None,
    heading: float | None = None,
    pitch: float | None = None,
    fov: float | None = None,
    rgb: Any = None,
    rgb_model: str | Path | None = None,
    rgb_fov: float | None = None,
    read: Mapping[str, object] | None = None,
    seconds: float | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    out: str | Path | None = None,
    report: bool = True,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> Spotted:
    """The people in pictures, folders, videos or arrays: one or a list.

    With `fov`, and a `flight` log or a `position` (latitude, longitude, height), each gets a
    place. `rgb` holds colour frames of the same moments, for `rgb_model` to confirm them in.
    """
    check_options(confidence, person_size)
    inputs = listed(sources)
    pairs = twinned(inputs, rgb)
    if (rgb is None) != (rgb_model is None) or (rgb_fov is not None and None in (fov, rgb_model)):
        raise InputError(
            "--rgb and --rgb-model go together, and --rgb-fov needs them and --fov. No colour "
            "model is shipped: `gumption rescue spot --train BOXES` makes one."
        )
    lookout = Lookout(
        Spotter.load(model),
        confidence,
        person_size,
        black_hot,
        _flight(flight, position, heading, pitch, fov, read, inputs),
        None if fov is None else Lens(fov),
        None if rgb_model is None else Spotter.load(rgb_model),
        None if rgb_fov is None else Lens(rgb_fov),
    )
    command = command_line(
        "rescue spot",
        *several(sources),
        model=model,
        confidence=confidence,
        person_size=person_size,
        black_hot=black_hot,
        flight=_typed(flight),
        position=position
        if position is None or isinstance(position, str)
        else ",".join(map(str, position)),
        heading=heading,
        pitch=pitch,
        fov=fov,
        rgb=_typed(rgb),
        rgb_model=rgb_model,
        rgb_fov=rgb_fov,
        read=read,
    )
    name, run = name_of(several(sources)[0], "pictures"), None
    merger, album, skipped = Merger(), Album(), list[str]()
    looks, owners, is_unsuited = list[Look](), list[list[int]](), False
    frames, began = frames_of(pairs, max_megapixels, skipped), time.perf_counter()
    seen = streamed(lambda each: (each.pixels, lookout.look(each)), frames, thread_count(workers))
    with watching(seconds, progress) as watch, closing(frames), closing(seen):
        for pixels, look in seen:
            if run is None:
                run = RunFolder.create(out, "rescue-spot", name, 0, {"command": command})
            if len(looks) % _FRAMES_A_CHECK == 0:  # A video may begin in the dark.
                is_unsuited |= not lookout.spotter.sees_colour and is_colourful(pixels)
            finds = merger.add(look)
            looks.append(look)
            owners.append([find.number for find in finds])
            if report:
                album.keep(pixels, look, finds)
            if watch.is_over(f"Frame {len(looks):,} | {counted(len(merger.finds), 'find')}"):
                break
    if run is None:
        raise InputError(skipped[0])
    ranked = sorted(merger.finds, key=lambda find: -find.confidence)
    notes, took = list(_notes(looks, lookout, is_unsuited)), time.perf_counter() - began
    result = Spotted(watch.status, ranked, looks, owners, notes, skipped, took, run.path)
    write_tables(run, result)
    run = run.finish(result.summary())
    if report:
        about = _ONLY_THERMAL if model else f"{CREDIT} {_ONLY_THERMAL}"
        write_report(run, spotting_report(name, result, album, about, command))
    return result


def _typed(source: object) -> object:
    return source if source is None or isinstance(source, str | Path) else "FILE"


def _flight(
    log: TableSource | None,
    position: object,
    heading: float | None,
    pitch: float | None,
    fov: float | None,
    hints: Mapping[str, object] | None,
    inputs: Sequence[Input],
) -> Flight | None:
    if log is None and position is None:
        if (heading, pitch) != (None, None):
            raise InputError("--heading and --pitch go with --position or --flight.")
        return None
    if log is not None and position is not None:
        raise InputError("Give --flight or --position, not both.")
    if fov is None:
        raise InputError("Placing finds needs --fov, the camera's degrees from left to right.")
    if log is None:
        return hovering(position, heading, pitch)
    from gumption.rescue.spotting.flight_logs import read_flight  # It loads pandas.

    return read_flight(log, {"heading": heading, "pitch": pitch}, hints, inputs)


def _notes(looks: Sequence[Look], lookout: Lookout, is_unsuited: bool) -> Iterator[str]:
    if is_unsuited:
        yield (
            "The pictures are in colour, and this model knows grey thermal ones. Set a thermal "
            "camera to white-hot, or fit a colour model with --train."
        )
    if lookout.flight is None:
        if sum(look.moment.frame is None for look in looks) > 1:
            yield "Without --flight, a person who is in several pictures counts in each."
    elif unplaced := [look.moment for look in looks if look.pose is None]:
        frame = "" if unplaced[0].frame is None else f", frame {unplaced[0].frame}"
        yield (
            f"The flight log has no position for {len(unplaced):,} of {len(looks):,} frames, from "
            f"{unplaced[0].file}{frame}. Their finds have no place."
        )
    if skyward := sum(np.isnan(look.places.latitudes).sum() for look in looks if look.pose):
        yield (
            f"{skyward:,} sightings lie too near the horizon to place, or above it. "
            "A camera that looks down has a negative pitch."
        )

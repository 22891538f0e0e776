"""Pictures and videos as one stream of frames, each with any colour twin."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from gumption.core.errors import InputError
from gumption.rescue.spotting.files import by_number
from gumption.rescue.spotting.flights import Moment
from gumption.vision.inputs import Input, inputs_of, several
from gumption.vision.pictures import Pixels
from gumption.vision.video import Footage

Pair = tuple[Input, Input | None]


class Frame(NamedTuple):
    moment: Moment
    pixels: Pixels
    colour: Pixels | None = None


def listed(sources: object) -> list[Input]:
    """Each folder's files are in the order of their numbers."""
    if not (given := several(sources)):
        raise InputError("Name pictures, folders or videos to search, or give --train BOXES.")
    if not all(isinstance(source, str | Path) for source in given):
        return inputs_of(given)
    folders = (sorted(inputs_of([each]), key=lambda own: by_number(own.name)) for each in given)
    return [each for folder in folders for each in folder]


def twinned(inputs: Sequence[Input], colour: object) -> list[Pair]:
    if colour is None:
        return [(each, None) for each in inputs]
    twins = listed(colour)
    if [each.moves for each in inputs] != [each.moves for each in twins]:
        raise InputError(
            f"--rgb pairs files in the order of their names, a picture with a picture and a video "
            f"with a video. There are {len(inputs):,} thermal files and {len(twins):,} colour ones."
        )
    return list(zip(inputs, twins, strict=True))


def frames_of(pairs: Sequence[Pair], max_megapixels: float, skipped: list[str]) -> Generator[Frame]:
    """A fault in one file is noted in `skipped`. A thermal file is searched without its twin."""
    for own, twin in pairs:
        try:
            if own.moves:
                yield from _filmed(own, twin, max_megapixels, skipped)
            else:
                colour = twin and _twin(twin, max_megapixels, skipped)
                yield Frame(Moment(own.name), own.read(max_megapixels), colour)
        except InputError as error:
            skipped.append(str(error))


def _twin(twin: Input, max_megapixels: float, skipped: list[str]) -> Pixels | None:
    try:
        return twin.read(max_megapixels)
    except InputError as error:
        skipped.append(str(error))
        return None


def _filmed(
    own: Input, twin: Input | None, max_megapixels: float, skipped: list[str]
) -> Iterator[Frame]:
    with (
        closing(Footage(own.content, max_megapixels)) as footage,
        closing(_in_step(twin, footage.rate, max_megapixels, skipped)) as colours,
    ):
        for number, pixels in enumerate(footage):
            yield Frame(Moment(own.name, number, footage.rate), pixels, next(colours, None))
        skipped += footage.faults()


def _in_step(
    twin: Input | None, rate: float, max_megapixels: float, skipped: list[str]
) -> Generator[Pixels]:
    """Its frames at another rate. The two videos are taken to start together."""
    if twin is None:
        return
    try:
        with closing(Footage(twin.content, max_megapixels)) as footage:
            given = 0
            for number, pixels in enumerate(footage):
                while given / rate < (number + 0.5) / footage.rate:
                    given += 1
                    yield pixels
    except InputError as error:
        skipped.append(str(error))

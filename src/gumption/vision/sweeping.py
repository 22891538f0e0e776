"""Any detector, run over pictures, folders, videos or a camera."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.files import write_whole, writing
from gumption.core.run_folder import RunFolder
from gumption.core.text import counted
from gumption.vision import pictures, video
from gumption.vision.boxes import Boxes
from gumption.vision.drawing import Tile, annotated, short, thumbnail
from gumption.vision.inputs import Input
from gumption.vision.pictures import Pixels
from gumption.vision.sightings import Sighting
from gumption.vision.threads import streamed

Finder = Callable[[Pixels, int], Boxes]
"""Takes a grey picture, and the number of threads that it may use."""

_MOST_TILES = 12
_FRAMES_A_TILE = 30


@dataclass
class Sweep:
    find: Finder
    threads: int
    max_megapixels: float
    run: Callable[[], RunFolder] | None
    """Where annotated copies go. It is first called when there is one to keep."""
    shows: bool = False
    skipped: list[str] = field(default_factory=list)
    tiles: list[Tile] = field(default_factory=list)
    _taken: set[str] = field(default_factory=set)

    def over(self, inputs: Sequence[Input], is_over: Callable[[str], bool]) -> Iterator[Sighting]:
        """`is_over` takes a line of progress. A fault in one input is noted in `skipped`."""
        stills = [each for each in inputs if not each.moves]
        yield from self._stills(stills, is_over)
        for each in inputs:
            if each.moves and not is_over(f"Opening {each.name}"):
                try:
                    footage = video.Footage(each.content, self.max_megapixels)
                except InputError as error:
                    self.skipped.append(str(error))
                    continue
                with closing(footage):
                    yield from self._frames(footage, each.saved_as, is_over)

    def _stills(
        self, stills: Sequence[Input], is_over: Callable[[str], bool]
    ) -> Iterator[Sighting]:
        # Threads share the pictures where there are enough, and else each picture's levels.
        outer, inner = (self.threads, 1) if len(stills) >= 4 * self.threads else (1, self.threads)

        def look(still: Input) -> tuple[Boxes, tuple[bytes, Tile] | None] | str:
            try:
                pixels = still.read(self.max_megapixels)
            except InputError as error:
                return str(error)
            boxes = self.find(pictures.grey(pixels), inner)
            if not (self.run and pixels.size):
                return boxes, None
            _, encoded = pictures.opencv().imencode(_suffix(still), annotated(pixels, boxes))
            tile = thumbnail(pixels, boxes, short(Path(still.name).name, 32))
            return boxes, (encoded.tobytes(), tile)

        with closing(streamed(look, stills, outer)) as results:
            for number, (still, seen) in enumerate(zip(stills, results, strict=True), 1):
                if isinstance(seen, str):
                    self.skipped.append(seen)
                    continue
                boxes, copy = seen
                if copy:
                    write_whole(self._place(still.saved_as, _suffix(still)), copy[0])
                    self._keep(copy[1])
                yield Sighting(still.name, boxes)
                if number < len(stills) and is_over(f"Picture {number:,} of {len(stills):,}"):
                    return

    def _frames(
        self, footage: video.Footage, saved_as: Path, is_over: Callable[[str], bool]
    ) -> Iterator[Sighting]:
        # Reading ahead of a camera would make it lag.
        outer, inner = (1, self.threads) if footage.is_live else (self.threads, 1)
        began = time.perf_counter()
        with ExitStack() as stack:
            show = self.shows and stack.enter_context(video.screen(footage.name, footage.rate))
            write = self.run and stack.enter_context(
                video.recording(self._place(saved_as, ".mp4"), footage.rate)
            )
            results = streamed(lambda f: (f, self.find(pictures.grey(f), inner)), footage, outer)
            for number, (frame, boxes) in enumerate(stack.enter_context(closing(results)), 1):
                yield Sighting(footage.name, boxes, number - 1)
                drawn = annotated(frame, boxes) if write or show else frame
                if write:
                    write(drawn)
                    if number % max(_FRAMES_A_TILE, footage.length // _MOST_TILES) == 1:
                        self._keep(thumbnail(frame, boxes, f"frame {number - 1}"))
                total = f" of {footage.length:,}" if footage.length else ""
                pace = number / (time.perf_counter() - began)
                line = f"Frame {number:,}{total}, {pace:.0f} a second: {counted(len(boxes), 'box')}"
                if is_over(line) or (show and not show(drawn)):
                    return
        self.skipped += footage.faults()

    def _keep(self, tile: Tile) -> None:
        """The first few, with those that have boxes before those that have none."""
        self.tiles.append(tile)
        self.tiles.sort(key=lambda each: not len(each.outlines[0][0]))
        del self.tiles[_MOST_TILES:]

    def _place(self, wanted: Path, suffix: str) -> Path:
        """A file of its own, even where two inputs share a name."""
        assert self.run
        stem = self.run().path / "annotated" / wanted.with_suffix("")
        endings: Iterable[str] = itertools.chain([""], (f"-{n}" for n in itertools.count(2)))
        names = (f"{stem}{ending}{suffix}" for ending in endings)
        path = Path(next(name for name in names if name.casefold() not in self._taken))
        self._taken.add(str(path).casefold())
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _suffix(still: Input) -> str:
    return ".jpg" if still.saved_as.suffix.lower() in (".jpg", ".jpeg") else ".png"

"""What a user gives a detector: pictures, folders, videos, a camera, or arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gumption.core.errors import InputError
from gumption.vision import pictures, video
from gumption.vision.pictures import Pixels


class Input(NamedTuple):
    name: str
    content: Any
    """A file, a camera's number, or a picture in memory."""
    saved_as: Path

    @property
    def moves(self) -> bool:
        content = self.content
        return isinstance(content, int) or (isinstance(content, Path) and video.is_video(content))

    def read(self, max_megapixels: float) -> Pixels:
        """For one that does not move."""
        if isinstance(self.content, Path):
            return pictures.read_picture(self.content, max_megapixels)
        pixels = pictures.as_pixels(self.content)
        pictures.check_size(pictures.size_of(pixels), self.name, max_megapixels)
        return pixels


def several(sources: object) -> list[object]:
    return list(sources) if isinstance(sources, list | tuple) else [sources] * (sources is not None)


def inputs_of(sources: Sequence[object]) -> list[Input]:
    inputs = []
    for number, source in enumerate(sources):
        if not isinstance(source, str | Path):
            inputs.append(Input(f"picture {number}", source, Path(f"{number}.png")))
        elif (path := Path(source)).is_dir():
            files = [
                f for f in pictures.files_in(path) if pictures.is_picture(f) or video.is_video(f)
            ]
            if not files:
                raise InputError(f"{path} has no pictures or videos.")
            inputs += [Input(str(file), file, file.relative_to(path)) for file in files]
        elif path.exists():
            inputs.append(Input(str(path), path, Path(path.name)))
        else:
            raise InputError(f"There is no file or folder called {path}.")
    return inputs

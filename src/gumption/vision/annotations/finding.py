"""Where a picture is, given the name that an annotation file has for it."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath


def locate(names: Sequence[str], source: Path, images: Path | None) -> list[Path]:
    """In the usual folder that holds most of them. A picture that is not there is still given.

    One folder serves for all, because the splits of a data set often repeat their file names.
    """
    here, split = source.parent, source.stem.rpartition("_")[2]
    above = here.resolve().parent
    usual = [here / split, here / "images" / split, here, here / "images"]
    usual += [above / split, above / "images" / split, above / "images", above, Path()]
    written = [PurePosixPath(name.strip().replace("\\", "/")) for name in names]
    choices = [written]
    if len({path.name for path in written}) == len(set(written)):
        # The paths may be those of another machine.
        choices.append([PurePosixPath(path.name) for path in written])
    step = max(1, len(names) // 50)
    folder, paths = max(
        ((folder, paths) for paths in choices for folder in ([images] if images else usual)),
        key=lambda choice: sum(_is_file(choice[0] / path) for path in choice[1][::step]),
    )
    return [folder / path for path in paths]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Its name is too long to be one.
        return False

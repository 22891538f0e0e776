"""Any source of labelled pictures, told apart by what it is."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gumption.core.errors import InputError
from gumption.vision.annotations import sidecars
from gumption.vision.annotations.coco import read_coco
from gumption.vision.annotations.labelled import Annotations, Marked, fitted, of_one_class
from gumption.vision.annotations.lists import read_list
from gumption.vision.pictures import MAX_MEGAPIXELS, files_in, is_picture, read_size

_BOX_FILE = re.compile(r".*\.dat|info\.(txt|lst)|.*(coco|annot|instances).*\.json", re.IGNORECASE)
_PICTURE_FOLDERS = {boxes: pictures for pictures, boxes in sidecars.TWIN_FOLDERS.items()}


def read_annotations(
    source: str | Path,
    label: str | None = None,
    images: str | Path | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
) -> Annotations:
    """From COCO's JSON, OpenCV's lists, or a folder of pictures with any YOLO or VOC files.

    Only boxes of the class `label` are kept. `images` is the pictures' folder, if it is not in
    one of the usual places. A picture that is missing, is unreadable or does not fit its boxes
    is named in `skipped`.
    """
    source, folder = Path(source), Path(images) if images else None
    if not source.exists():
        raise InputError(f"There is no file or folder called {source}.")
    skipped: list[str] = []
    if source.is_dir():
        if inner := _box_file(source):
            return read_annotations(inner, label, images, max_megapixels)
        marked, has_boxes = _read_folder(source, folder, max_megapixels, skipped)
    elif is_picture(source):
        marked, has_boxes = [(source, [])], False
    elif source.suffix.lower() == ".json":
        marked, has_boxes = read_coco(source, folder), True
    elif source.suffix.lower() in (".vec", ".yaml", ".yml", ".xml"):
        raise InputError(f"In place of {source}, give the folder of pictures that it stands for.")
    else:
        marked, has_boxes = read_list(source, folder)
        if not has_boxes and (found := _sidecars([file for file, _ in marked], None)):
            marked, has_boxes = _read_sidecars(found, max_megapixels, skipped), True
    pictures = []
    for file, marks in of_one_class(marked, label, source).items():
        try:
            pictures.append(fitted(file, read_size(file, max_megapixels), marks))
        except InputError as error:
            skipped.append(str(error))
    if not pictures:
        hint = f" {skipped[0]} If they are elsewhere, give --images DIR." if skipped else ""
        raise InputError(f"{source} has no pictures that can be used.{hint}")
    return Annotations(pictures, has_boxes, skipped)


def _box_file(folder: Path) -> Path | None:
    """One file that labels a whole folder. Without it, the pictures would pass for crops."""
    found = [
        file
        for file in sorted(folder.iterdir())
        if _BOX_FILE.fullmatch(file.name) and not file.name.startswith(".")
    ]
    if len(found) > 1:
        raise InputError(f"{folder} has several files of boxes. Name one, such as {found[0]}.")
    return found[0] if found else None


def _read_folder(
    source: Path, images: Path | None, max_megapixels: float, skipped: list[str]
) -> tuple[list[Marked], bool]:
    for folder in [images] if images else [source, sidecars.twin(source, _PICTURE_FOLDERS)]:
        if folder.is_dir() and (files := list(filter(is_picture, files_in(folder)))):
            break
    else:
        return [], False
    if found := _sidecars(files, source if images else None):
        return _read_sidecars(found, max_megapixels, skipped), True
    if images and any(map(is_picture, files_in(source))):
        return _read_folder(source, None, max_megapixels, skipped)
    return [(file, []) for file in files], False


def _sidecars(files: Sequence[Path], also: Path | None) -> dict[Path, Path | None]:
    """Each picture's own file of boxes, or nothing if none has one."""
    twin = cache(lambda folder: sidecars.twin(folder, sidecars.TWIN_FOLDERS))
    found = {
        file: sidecars.sidecar(file, [also] if also else [file.parent, twin(file.parent)])
        for file in files
    }
    return found if any(found.values()) else {}


def _read_sidecars(
    found: dict[Path, Path | None], max_megapixels: float, skipped: list[str]
) -> list[Marked]:
    """As YOLO has it, a picture with no file of boxes holds no objects."""
    names = cache(sidecars.class_names)
    marked: list[Marked] = []
    for picture, boxes in found.items():
        try:
            size = read_size(picture, max_megapixels)
        except InputError as error:
            skipped.append(str(error))
            continue
        if boxes is None:
            marked.append((picture, []))
        elif boxes.suffix.lower() == ".xml":
            marked.append((picture, sidecars.read_voc(boxes)))
        else:
            marked.append((picture, sidecars.read_yolo(boxes, size, names(boxes.parent))))
    return marked

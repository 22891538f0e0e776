"""A file of boxes for each picture: YOLO's text, or Pascal VOC's XML."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

from gumption.core.errors import InputError
from gumption.core.files import read_bytes, read_text
from gumption.vision.annotations.labelled import Mark, checked_box, stated_size
from gumption.vision.boxes import Size

TWIN_FOLDERS = {"images": "labels", "JPEGImages": "Annotations"}
"""The boxes for pictures in a folder of one name lie beside them, or in its twin."""

_NAME_FILES = ("classes.txt", "*.names", "*.yaml", "*.yml")
_ROUNDING = 1.05


def twin(path: Path, renames: Mapping[str, str]) -> Path:
    """The same path, with the last folder that has a twin changed to it."""
    parts = list(path.absolute().parts)
    for place in reversed(range(len(parts))):
        if parts[place] in renames:
            return Path(*parts[:place], renames[parts[place]], *parts[place + 1 :])
    return path


def sidecar(picture: Path, folders: Sequence[Path]) -> Path | None:
    names = [picture.stem + suffix for suffix in (".txt", ".xml", ".TXT", ".XML")]
    return next(
        (file for each in folders for name in names if (file := each / name).is_file()), None
    )


def class_names(folder: Path) -> dict[str, str]:
    """By number, from the nearest list of them in this folder or the two above it."""
    places = [folder, twin(folder, TWIN_FOLDERS), *folder.absolute().parents[:2]]
    for file in (file for place in places for name in _NAME_FILES for file in place.glob(name)):
        text = read_text(file, most_megabytes=1)
        names = _yaml_names(text, file) if "ml" in file.suffix else text.strip().splitlines()
        if names and isinstance(names, list | dict):
            numbered = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): str(name).strip() for number, name in numbered}
    return {}


def read_yolo(file: Path, size: Size, names: Mapping[str, str]) -> list[Mark]:
    """A line is a class, then a centre and a size, or an outline, as shares of the picture."""
    marks = []
    for number, line in enumerate(read_text(file, most_megabytes=10).splitlines(), 1):
        line = line.partition("#")[0].strip("\ufeff \t,;")
        words = re.split(r"[,;]?\s+|;" if re.search(r"[\s;]", line) else ",", line)
        if words != [""]:
            kind, shares = _yolo_row(words, f"{file}, line {number}")
            box = [share * side for share, side in zip(shares, size * 2, strict=True)]
            marks.append(Mark(box, names.get(kind, kind), number=kind))
    return marks


def read_voc(file: Path) -> list[Mark]:
    content = read_bytes(file, most_megabytes=10)
    try:
        root = fromstring(content)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file} is not valid XML: {error}.") from None
    marks, size = [], stated_size(root.findtext("size/width"), root.findtext("size/height"))
    for each in root.findall("object"):
        edges = (each.findtext(f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax"))
        left, top, right, bottom = checked_box(edges, str(file))
        box = checked_box((left, top, right - left, bottom - top), str(file))
        is_hard = each.findtext("difficult", "").strip() == "1"
        marks.append(Mark(box, each.findtext("name", "").strip(), is_hard, drawn_on=size))
    return marks


def _yolo_row(words: Sequence[str], where: str) -> tuple[str, list[float]]:
    try:
        kind, *shares = (float(word.replace(",", ".")) for word in words)
    except ValueError:
        kind, shares = 0.5, []
    is_outline = len(shares) >= 6 and len(shares) % 2 == 0
    if not kind.is_integer() or not (is_outline or len(shares) in (4, 5)):
        raise InputError(
            f"{where}: a YOLO box is a class's number, then the centre's x and y, the width and "
            f"the height, not {' '.join(words)!r:.60}."
        )
    if not all(1 - _ROUNDING <= share <= _ROUNDING for share in shares):
        raise InputError(f"{where}: YOLO's numbers are shares of the picture, from 0 to 1.")
    if is_outline:
        across, down = shares[::2], shares[1::2]
        left, top = min(across), min(down)
        return str(int(kind)), [left, top, max(across) - left, max(down) - top]
    x, y, width, height = checked_box(shares[:4], where)
    return str(int(kind)), [x - width / 2, y - height / 2, width, height]


def _yaml_names(text: str, file: Path) -> object:
    import yaml  # type: ignore[import-untyped, unused-ignore]

    if not re.search(r"^names\s*:", text, re.MULTILINE):
        return None
    try:
        return yaml.safe_load(text)["names"]
    except (yaml.YAMLError, TypeError, KeyError, ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None

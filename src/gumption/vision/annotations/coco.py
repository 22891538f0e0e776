"""COCO's JSON, and HIT-UAV's, which spells two keys differently."""

import json
from pathlib import Path
from typing import Any

from gumption.core.errors import InputError
from gumption.core.files import read_bytes
from gumption.vision.annotations.finding import locate
from gumption.vision.annotations.labelled import (
    MOST_MEGABYTES,
    Mark,
    Marked,
    checked_box,
    stated_size,
)


def read_coco(file: Path, images: Path | None) -> list[Marked]:
    content = read_bytes(file, MOST_MEGABYTES)
    try:
        return _marked(json.loads(content), file, images)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{file} is not in COCO's format: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{file} is not in COCO's format: {error}.") from None


def _marked(content: Any, file: Path, images: Path | None) -> list[Marked]:
    pictures = content["images"]
    classes = {str(each["id"]): str(each["name"]) for each in content.get("categories", ())}
    marks: dict[str, list[Mark]] = {str(picture["id"]): [] for picture in pictures}
    if len(marks) < len(pictures):
        raise InputError(f"{file} gives one id to several images.")
    sizes = {str(it["id"]): stated_size(it.get("width"), it.get("height")) for it in pictures}
    for number, note in enumerate(_either(content, "annotations", "annotation"), 1):
        where, kind = f"{file}, annotation {number}", str(note.get("category_id", ""))
        if (picture := str(note["image_id"])) not in marks:
            raise InputError(f"{where} is for image {picture:.40}, which the file does not list.")
        is_doubtful = any(note.get(key) in (1, "1") for key in ("iscrowd", "ignore"))
        box = checked_box(note["bbox"], where)
        marks[picture].append(Mark(box, classes.get(kind, kind), is_doubtful, kind, sizes[picture]))
    names = [_either(picture, "file_name", "filename") for picture in pictures]
    return list(zip(locate(names, file, images), marks.values(), strict=True))


def _either(record: Any, key: str, other: str) -> Any:
    return record[other if other in record else key]

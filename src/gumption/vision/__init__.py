"""Finding objects in pictures: Haar cascades, and the boxes and scores that any detector needs."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.vision.annotations import read_annotations
    from gumption.vision.cascades.classifier import CascadeClassifier
    from gumption.vision.cascades.detecting import detect
    from gumption.vision.cascades.evaluating import evaluate
    from gumption.vision.cascades.training.training import train

__all__ = ["CascadeClassifier", "detect", "evaluate", "read_annotations", "train"]

__getattr__ = lazy_attributes(
    __name__,
    CascadeClassifier="cascades.classifier",
    detect="cascades.detecting",
    evaluate="cascades.evaluating",
    read_annotations="annotations",
    train="cascades.training.training",
)


def __dir__() -> list[str]:
    return __all__

"""Labelled boxes, from the files that labelling tools write. Nothing here knows of a detector."""

from gumption.vision.annotations.labelled import Annotations, Labelled
from gumption.vision.annotations.reading import read_annotations

__all__ = ["Annotations", "Labelled", "read_annotations"]

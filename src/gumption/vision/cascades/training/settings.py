"""What shapes a cascade. docs/cascades.md explains each."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from gumption.core.settings import Positive


@dataclass(frozen=True)
class Settings:
    hit_rate: Annotated[float, Interval(ge=0.5, le=1)] = 0.999
    """The share of objects that each stage must pass."""
    false_alarm: Annotated[float, Interval(gt=0, lt=1)] = 0.5
    """The share of background windows that it may pass."""
    false_windows: Positive = 8.0
    """With no number of stages, training ends when so few pass in a 640×480 background."""
    samples: Annotated[int, Interval(ge=100, le=100_000)] = 8000
    """Altered examples for each stage, and as many background windows."""
    depth: Annotated[int, Interval(ge=1, le=6)] = 1
    max_trees: Annotated[int, Interval(ge=1, le=5000)] = 300
    margin: Annotated[float, Interval(ge=-0.5, le=0.5)] = 0.0
    """The window is wider than a labelled box by this share, and so are the boxes that it gives."""
    mirror: bool = True
    rotation: Annotated[float, Interval(ge=0, le=180)] = 10.0
    """The most degrees by which an example is turned, either way."""
    quarter_turns: bool = False
    """For objects that are seen from above."""

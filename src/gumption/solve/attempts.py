"""What the solvers share when several algorithms try one problem."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from gumption.core.figures import BLUE, GREY
from gumption.core.run_folder import RunFolder

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDE_SPREAD = 20  # From this ratio of the longest bar to the shortest, the scale is logarithmic.


class _Ended(Protocol):
    @property
    def status(self) -> str: ...


def until_interrupted[Ended: _Ended](attempts: Iterable[Ended]) -> list[Ended]:
    """Ctrl-C ends the attempt that is under way, and those after it are never begun."""
    made = []
    for attempt in attempts:
        made.append(attempt)
        if attempt.status == "interrupted":
            break
    return made


def write_attempts(run: RunFolder, records: Sequence[Mapping[str, object]]) -> None:
    run.write_table("attempts", list(records[0]), (list(each.values()) for each in records))


def draw_bars(values: Sequence[float], are_finished: Sequence[bool], axes: Axes) -> None:
    axes.barh(range(len(values)), values, color=[BLUE if each else GREY for each in are_finished])
    if max(values) > _WIDE_SPREAD * (least := min(filter(None, values), default=0)):
        axes.set(xscale="log", xlim=(least / 2, None))
        axes.minorticks_off()

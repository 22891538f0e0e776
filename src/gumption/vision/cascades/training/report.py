"""The report of a training run."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, ORANGE, Chart, chart
from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import readable
from gumption.vision.cascades.evaluation import trade_off_sections
from gumption.vision.cascades.training.course import StageRecord
from gumption.vision.cascades.training.examples import altered, plain
from gumption.vision.cascades.training.plan import Plan
from gumption.vision.cascades.training.result import NEIGHBORS, Named, Trained, held_out_scenes
from gumption.vision.cascades.training.settings import Settings
from gumption.vision.cascades.trials import Trial
from gumption.vision.drawing import Tile, gallery
from gumption.vision.mistakes import mistake_sections
from gumption.vision.pictures import Pixels, opencv
from gumption.vision.sightings import skipped_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEATURES = 7
_PATCHES = 18
_ZOOM = 8
_LIGHT, _DARK = (255, 225, 150), (0, 70, 213)
_MOST_AVERAGED = 2000


def write_training_report(run: RunFolder, result: Trained, plan: Plan) -> None:
    records, window = result.state.records, result.state.cascade.window
    header = ["stage", *(each.name for each in fields(StageRecord))]
    run.write_table("stages", header, [(n, *astuple(each)) for n, each in enumerate(records, 1)])
    objects, backgrounds = held_out_scenes(result.material, result.state)
    sections = [
        Section(
            "The first features",
            "On the mean object. Each weighs the pixels under orange against those under blue.",
            _first_features(result, plan.settings.margin),
            wide=True,
        ),
        _rejections(result),
        *trade_off_sections(result.trade_off, NEIGHBORS),
        Section(
            "What it learned from",
            "Above, examples as they are altered for each stage. Below, the hardest backgrounds: "
            "they passed every stage. Any object among those needs a box, or taking out.",
            _patches(result, plan.settings),
            wide=True,
        ),
        *_mistakes(result.objects, objects, "misses"),
        *_mistakes(result.backgrounds, backgrounds, "false-boxes"),
        Section(
            "Stages",
            "The two rates are on a stage's own patches. If new examples fall away much faster, "
            "raise the setting called samples.",
            rows=_rows(records),
        ),
        Section(
            "Settings",
            " ".join(result.unusable_lines),
            table={"size": "{}×{}".format(*window), **asdict(plan.settings)},
        ),
        *skipped_sections(result.skipped),
    ]
    headline = {"Stages": str(len(records))}
    if result.recall:
        headline["Held-out examples found"] = f"{result.recall.mean:.1%}"
    if result.false_per_picture:
        headline["False boxes in 640×480"] = f"{result.false_per_picture.mean:.2f}"
    headline["Training time"] = f"{sum(each.seconds for each in records):,.0f} s"
    title = f"A cascade for {plan.label or run.record.name}"
    write_report(run, Report(title, result.verdict, headline, sections, "\n".join(plan.commands)))


def _first_features(result: Trained, margin: float) -> Chart:
    cv2, cascade, examples = opencv(), result.state.cascade, result.material.examples
    mean = plain(examples[:: len(examples) // _MOST_AVERAGED + 1], cascade.window, margin).mean(
        axis=0
    )
    mean = cv2.normalize(mean, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    mean = cv2.resize(mean, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    tiles = [Tile(mean, "The mean object")]
    numbered = [(n, node) for n, stage in enumerate(cascade.stages, 1) for node in stage.nodes]
    for place, (stage, node) in enumerate(numbered[:_FEATURES], 1):
        under = cv2.cvtColor(mean, cv2.COLOR_GRAY2BGR)
        paint = under.copy()
        for (x, y, width, height), weight in zip(
            node["boxes"] * _ZOOM, node["weights"], strict=True
        ):
            paint[y : y + height, x : x + width] = _DARK if weight > 0 else _LIGHT
        tiles.append(
            Tile(cv2.addWeighted(paint, 0.55, under, 0.45, 0), f"{place}, in stage {stage}")
        )
    return gallery("features", tiles, _FEATURES + 1)


def _rejections(result: Trained) -> Section:
    """Measured on held-out backgrounds, or else as mining found them."""
    reached: Any = result.backgrounds.reached
    if result.backgrounds.tried and reached[1]:
        untried = f"{1 - reached[1] / reached[0]:.0%} of the windows were flat, or stepped over"
        where = f"held-out backgrounds. Before the first stage, {untried}"
        meeting, passing = reached[1:-1], reached[2:]
    else:
        where = "the training backgrounds, since none were held out"
        meeting = np.array([each.false_windows for each in result.state.records])
        passing = np.minimum(
            meeting, [*meeting[1:], meeting[-1] * result.state.records[-1].false_alarm]
        )
    stages, rejected = np.arange(1, len(meeting) + 1), 100 * (meeting - passing)

    def draw(axes: Axes) -> None:
        axes.bar(stages, rejected / meeting[0], color=BLUE, label="Of all that were tried")
        own = rejected / np.where(meeting > 0, meeting, np.nan)
        axes.plot(stages, own, "o-", color=ORANGE, label="Of those that reach it")
        axes.set_ylim(0, 103)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    figure = chart("rejections", "Stage", "Rejected, %", draw)
    return Section("What each stage rejects", f"On {where}.", figure)


def _patches(result: Trained, settings: Settings) -> Chart:
    rng, examples, hardest = (
        np.random.default_rng(0),
        result.material.examples,
        result.state.survivors,
    )
    blank = np.full((_PATCHES, *hardest.shape[1:]), 255, np.uint8)
    drawn = [examples[number] for number in rng.integers(len(examples), size=_PATCHES)]
    above = altered(drawn, hardest if len(hardest) else blank, settings, rng)
    below = np.concatenate([rng.permutation(hardest), blank])[:_PATCHES]

    def strip(patches: Pixels) -> Pixels:
        return np.hstack(list(np.pad(patches, ((0, 0), (1, 1), (1, 1)), constant_values=255)))

    return gallery("patches", [Tile(np.vstack([strip(above), strip(below)]))], 1)


def _mistakes(trial: Trial, scenes: Named, kind: str) -> list[Section]:
    tried = [scenes[number] for number in trial.tried]
    names = [name for name, _ in tried]
    return mistake_sections(trial.tallies[NEIGHBORS], names, lambda n: tried[n][1]().pixels, [kind])


def _rows(records: Sequence[StageRecord]) -> list[dict[str, object]]:
    return [
        {
            "Stage": number,
            "Examples that reach it": f"{each.reaching:.1%}",
            "Windows that do, in 640×480": readable(each.false_windows),
            "Trees": each.trees,
            "Hit rate": f"{each.hit_rate:.1%}",
            "False alarms": f"{each.false_alarm:.1%}",
            "Seconds": f"{each.seconds:.1f}",
        }
        for number, each in enumerate(records, 1)
    ]

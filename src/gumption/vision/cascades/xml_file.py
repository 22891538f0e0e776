"""OpenCV's cascade files. Both layouts are read, and the new one is written."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from gumption.core.errors import InputError, unknown_name
from gumption.core.run_folder import RECORD_FILE
from gumption.vision.cascades.model import MAX_SIDE, NODE, Cascade, Nodes, Stage, corners
from gumption.vision.pictures import opencv

DEFAULT_MODEL = "frontalface_default"
MODEL_FILE = "cascade.xml"
MOST_MEGABYTES = 50

_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)  # Some hold "--", which XML forbids.


class _Split(NamedTuple):
    """A node as a file has it. A branch is a later node's number, or a leaf's value."""

    feature: Element
    threshold: float
    branches: Sequence[int | float]


def find_model(model: str | Path | None) -> Path:
    """A file, a training run's folder, or the name of one of OpenCV's files, such as `eye`."""
    path = Path(model or DEFAULT_MODEL)
    if model and path.is_dir() and (path / MODEL_FILE).exists():
        return path / MODEL_FILE
    if model and (path / RECORD_FILE).exists():
        raise InputError(f"{path} is a run with no {MODEL_FILE}. `cascade train` makes one.")
    if (model and path.is_file()) or len(path.parts) != 1:
        return path
    folder = Path(opencv().data.haarcascades)
    shipped = {file.stem.removeprefix("haarcascade_"): file for file in folder.glob("haar*.xml")}
    if not shipped:
        raise InputError(
            "This OpenCV has no cascade files. Give --model FILE.xml, or install "
            "opencv-contrib-python-headless in its place."
        )
    if (name := path.name.lower().removeprefix("haarcascade_").removesuffix(".xml")) in shipped:
        return shipped[name]
    if path.suffix or path.exists():
        return path
    raise unknown_name("cascade", path.name, shipped)


def parse_cascade(content: bytes, name: object) -> Cascade:
    try:
        root = fromstring(_COMMENT.sub(b"", content).strip()).find("*[stages]")
        if root is None:
            raise ValueError("it has no <stages>")
        if (kind := root.findtext("featureType", "HAAR").strip()) != "HAAR":
            raise InputError(f"{name} has {kind:.10} features. Only Haar cascades can be used.")
        with np.errstate(over="ignore"):
            return _checked(_new_layout(root) if root.find("size") is None else _old_layout(root))
    except InputError:
        raise
    except (ParseError, ValueError, LookupError, OverflowError) as error:
        raise InputError(f"{name} is not a valid Haar cascade: {error}.") from None


def to_xml(cascade: Cascade) -> str:
    features = iter(range(len(nodes := cascade.nodes)))
    stages = "".join(_stage_xml(stage, features) for stage in cascade.stages)
    most_trees = max((int(stage.roots.sum()) for stage in cascade.stages), default=0)
    return f"""<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>{cascade.window[1]}</height>
  <width>{cascade.window[0]}</width>
  <stageParams><maxWeakCount>{most_trees}</maxWeakCount></stageParams>
  <featureParams><maxCatCount>0</maxCatCount></featureParams>
  <stageNum>{len(cascade.stages)}</stageNum>
  <stages>{stages}</stages>
  <features>{"".join(map(_feature_xml, nodes))}</features>
</cascade>
</opencv_storage>
"""


def _new_layout(root: Element) -> Cascade:
    features = dict(enumerate(_child(root, "features")))

    def splits(tree: Element) -> Iterator[_Split]:
        words = _words(tree, "internalNodes")
        leaves = dict(enumerate(map(float, _words(tree, "leafValues"))))
        for start in range(0, len(words), 4):
            left, right, feature, threshold = words[start : start + 4]
            try:
                branches = [to if to > 0 else leaves[-to] for to in (int(left), int(right))]
                yield _Split(features[int(feature)], float(threshold), branches)
            except KeyError:
                raise ValueError("a node names a feature or a leaf that is not there") from None

    stages = (
        _stage(
            [list(splits(tree)) for tree in _child(stage, "weakClassifiers")],
            _number(stage, "stageThreshold"),
        )
        for stage in _child(root, "stages")
    )
    return Cascade((int(_number(root, "width")), int(_number(root, "height"))), tuple(stages))


def _old_layout(root: Element) -> Cascade:
    """As in OpenCV, stages run in the order of the file, whatever their <parent> and <next>."""

    def branch(node: Element, side: str) -> int | float:
        is_leaf = node.find(f"{side}_node") is None
        return _number(node, f"{side}_val") if is_leaf else int(_number(node, f"{side}_node"))

    def split(node: Element) -> _Split:
        branches = branch(node, "left"), branch(node, "right")
        return _Split(_child(node, "feature"), _number(node, "threshold"), branches)

    stages = (
        _stage(
            [list(map(split, tree)) for tree in _child(stage, "trees")],
            _number(stage, "stage_threshold"),
        )
        for stage in _child(root, "stages")
    )
    width, height = map(int, _words(root, "size"))
    return Cascade((width, height), tuple(stages))


def _stage(trees: Sequence[Sequence[_Split]], threshold: float) -> Stage:
    if not trees or not all(trees):
        raise ValueError("a stage or a tree is empty")
    return Stage(np.array([node for tree in trees for node in _nodes(tree)], NODE), threshold)


def _nodes(tree: Sequence[_Split]) -> Iterator[tuple[Any, ...]]:
    """Root first and then level by level, so that every jump is forwards."""
    order, unused = [0], set(range(1, len(tree)))
    for place, number in enumerate(order):
        feature, threshold, branches = tree[number]
        jumps, leaves = [0, 0], [0.0, 0.0]
        for side, branch in enumerate(branches):
            if isinstance(branch, float):
                leaves[side] = branch
            elif branch in unused:
                unused.remove(branch)
                jumps[side] = len(order) - place
                order.append(branch)
            else:
                raise ValueError("a tree leads to a node twice, or to one that is not there")
        rows = [(box.text or "").split() for box in _child(feature, "rects")]
        if not 1 <= len(rows) <= 3 or any(len(row) != 5 for row in rows):
            raise ValueError("a feature must have up to 3 boxes, each of 5 numbers")
        rows += [["0"] * 5] * (3 - len(rows))
        boxes, weights = [list(map(int, row[:4])) for row in rows], [float(row[4]) for row in rows]
        yield boxes, weights, bool(int(feature.findtext("tilted", "0"))), threshold, jumps, leaves


def _checked(cascade: Cascade) -> Cascade:
    """The scan reads memory unchecked, so nothing may reach outside the window."""
    nodes, (width, height) = cascade.nodes, cascade.window
    if not cascade.stages:
        raise ValueError("it has no stages")
    if not 3 <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise ValueError(f"its window is {width}×{height}, and a side must be 3 to {MAX_SIDE}")
    across, down = corners(nodes["boxes"].astype(np.int64), nodes["tilted"])
    if min(nodes["boxes"].min(), across.min()) < 0 or across.max() > width or down.max() > height:
        raise ValueError("a feature lies outside the window")
    numbers = [nodes[field] for field in ("weights", "threshold", "leaves")]
    numbers.append(np.array([stage.threshold for stage in cascade.stages], np.float32))
    if not all(np.isfinite(each).all() for each in numbers):
        raise ValueError("a number is not finite")
    return cascade


def _child(parent: Element, tag: str) -> Element:
    if (child := parent.find(tag)) is None:
        raise ValueError(f"a <{tag}> is missing")
    return child


def _words(parent: Element, tag: str) -> list[str]:
    return (_child(parent, tag).text or "").split()


def _number(parent: Element, tag: str) -> float:
    return float(_child(parent, tag).text or "")


def _stage_xml(stage: Stage, features: Iterator[int]) -> str:
    trees = [_tree_xml(tree, features) for tree in stage.trees]
    return f"""
    <_>
      <maxWeakCount>{len(trees)}</maxWeakCount>
      <stageThreshold>{stage.threshold:.8e}</stageThreshold>
      <weakClassifiers>{"".join(trees)}</weakClassifiers></_>"""


def _tree_xml(tree: Nodes, features: Iterator[int]) -> str:
    words: list[str] = []
    leaves: list[str] = []
    for place, node in enumerate(tree):
        for jump, leaf in zip(node["jumps"], node["leaves"], strict=True):
            words.append(str(place + jump if jump else -len(leaves)))
            leaves += [] if jump else [f"{leaf:.8e}"]
        words.append(f"{next(features)} {node['threshold']:.8e}")
    return f"""
        <_>
          <internalNodes>{" ".join(words)}</internalNodes>
          <leafValues>{" ".join(leaves)}</leafValues></_>"""


def _feature_xml(node: np.void) -> str:
    boxes = "".join(
        f"<_>{' '.join(map(str, box))} {weight:.9g}</_>"
        for box, weight in zip(node["boxes"], node["weights"], strict=True)
        if weight
    )
    return f"\n    <_><rects>{boxes}</rects><tilted>{int(node['tilted'])}</tilted></_>"

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from vision.simulated import QUICK, clutter, save, signs

import gumption
from gumption import InputError
from gumption.vision import CascadeClassifier, evaluate, train
from gumption.vision.cascades.training.settings import Settings

HERE = Path(__file__).parent


def xml(result):
    return result.model.read_text()


def test_a_cascade_finds_signs_in_scenes_that_it_never_saw(trained, data):
    assert (trained.status, trained.recall.mean) == ("finished", 1)
    result = evaluate(trained.run, data / "scenes/info.dat", out="scored")
    assert result.recall.mean >= 0.9
    assert result.precision.mean >= 0.9
    assert result.to_json()["objects"] == 40
    assert "Found against false" in Path("scored/report.html").read_text(encoding="utf-8")


def test_each_stage_meets_its_rates_and_the_report_shows_them(trained):
    stages = json.loads((trained.run / "run.json").read_text())["result"]["stages"]
    assert all(each["hit_rate"] >= 0.999 and each["false_alarm"] <= 0.5 for each in stages)
    assert {"features.png", "rejections.svg", "stages.csv"} <= {
        f.name for f in trained.run.iterdir()
    }
    assert "It stopped because only" in (trained.run / "report.html").read_text(encoding="utf-8")
    assert gumption.runs(trained.run.parent)[0].score == 1


@pytest.mark.parametrize("depth", [1, 3])
def test_opencv_finds_the_same_boxes_with_our_file(depth, data):
    model = train(data / "signs", data / "clutter", stages=3, depth=depth, **QUICK).model
    pair, count = (CascadeClassifier(model), cv2.CascadeClassifier(str(model))), 0
    for number in range(10):
        picture = cv2.imread(str(data / f"scenes/{number}.png"))
        ours, theirs = (sorted(map(list, each.detectMultiScale(picture, 1.1, 0))) for each in pair)
        assert ours == theirs
        count += len(ours)
    assert count > 100


def test_three_examples_are_enough(data):
    result = train(signs(3, np.random.default_rng(1)), data / "clutter", **QUICK)
    assert result.recall is None
    assert "Too little was held out" in str(result)
    assert evaluate(result.model, data / "scenes", report=False).recall.mean >= 0.9


def test_labelled_scenes_serve_as_their_own_backgrounds(data):
    result = train(data / "scenes/info.dat", data / "scenes", **QUICK)
    assert result.status in ("finished", "no_negatives")
    assert result.recall.mean == 1


def test_crops_of_background_are_tiled(data):
    rng = np.random.default_rng(0)
    result = train(data / "signs", [clutter(rng, 16, 16) for _ in range(100)], stages=2, **QUICK)
    assert result.state.records[1].negatives > 100
    assert "backgrounds were crops" in result.verdict


def test_ctrl_c_and_resume_give_the_same_cascade_on_any_threads(data):
    def interrupt(line):
        if line.startswith("Stage 3: alter"):
            signal.raise_signal(signal.SIGINT)

    sources = data / "signs", data / "clutter"
    whole = train(*sources, stages=4, workers=1, seed=5, **QUICK)
    stopped = train(*sources, stages=4, workers=3, seed=5, progress=interrupt, out="run", **QUICK)
    assert (stopped.status, len(stopped.state.records)) == ("interrupted", 2)
    assert "--resume run" in str(stopped)
    assert not cv2.CascadeClassifier("run/cascade.xml").empty()
    assert xml(train(resume="run", workers=2, report=False)) == xml(whole)
    assert xml(train(*sources, stages=4, seed=6, **QUICK)) != xml(whole)


def test_a_run_that_is_out_of_time_before_any_stage_can_resume(data):
    result = train(data / "signs", data / "clutter", seconds=1e-6, out="run", **QUICK)
    assert (result.status, result.model) == ("limit", None)
    assert train(resume="run", stages=1, report=False).model.exists()


def test_running_out_of_backgrounds_is_explained_and_more_can_be_added(data):
    plain = np.zeros((60, 60), np.uint8)
    plain[:, 30:] = 200
    result = train(data / "signs", [plain], stages=6, out="run", **QUICK | {"report": True})
    assert result.status == "no_negatives"
    assert "More pictures" in str(result)
    stages = len(result.state.records) + 1
    more = train(negatives=data / "clutter", stages=stages, resume="run", report=False)
    assert len(more.state.records) == stages
    assert more.false_per_picture is None


def test_a_broken_picture_is_reported_and_training_goes_on(data):
    for folder in ("signs", "clutter"):
        shutil.copytree(data / folder, folder)
        Path(folder, "empty.jpg").touch()
        Path(folder, "cut.png").write_bytes(Path(folder, "0.png").read_bytes()[:200])
    result = train("signs", "clutter", stages=3, **QUICK)
    assert (len(result.state.records), len(result.skipped)) == (3, 4)


def test_the_window_fits_the_examples(data):
    wide = [cv2.resize(each, (90, 40)) for each in signs(5, np.random.default_rng(0))]
    result = train(wide, data / "clutter", stages=1, samples=100, report=False)
    assert result.state.cascade.window == (36, 16)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"negatives": None}, "--negatives"),
        ({"negatives": "nowhere"}, "no file or folder"),
        ({"positives": [np.zeros((30, 30))]}, "contrast"),
        ({"positives": [np.eye(9)]}, "smaller --size"),
        ({"negatives": [np.zeros((90, 90))]}, "only 0 windows"),
        ({"size": 64}, "--size"),
        ({"hit_rate": 1.5}, "hit_rate"),
        ({"hitrate": 0.9}, "Did you mean hit_rate"),
        ({"stages": 0}, "--stages"),
        ({"resume": "run"}, "--resume keeps"),
    ],
)
def test_what_cannot_be_trained_is_explained(changes, message, data):
    with pytest.raises(InputError, match=message):
        train(**{"positives": data / "signs", "negatives": data / "clutter"} | QUICK | changes)


def test_examples_that_look_like_backgrounds_stall():
    crops = save("crops", [clutter(np.random.default_rng(n))[:16, :16] for n in range(300)])
    with pytest.raises(InputError, match="holds only the positives"):
        train(crops, crops, **QUICK)
    backgrounds = [clutter(np.random.default_rng(n)) for n in range(40)]
    with pytest.raises(InputError, match="could not tell"):
        train(crops, backgrounds, max_trees=1, **QUICK)


def test_a_stored_run_of_format_1_opens_and_resumes(data):
    run = Path(shutil.copytree(HERE / "format_1", "run"))
    before = (run / "cascade.xml").read_text()
    assert gumption.runs(".")[0].status == "finished"
    assert evaluate(run, data / "scenes", report=False).recall.mean > 0.5
    result = train(data / "signs", data / "clutter", resume=run, stages=5)
    assert len(result.state.records) == 5
    assert before[before.index("<stages>") : before.index("</stages>")] in xml(result)


def test_a_run_of_a_newer_format_is_refused():
    record = Path(shutil.copytree(HERE / "format_1", "run"), "run.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        train(resume="run")


def test_a_damaged_checkpoint_is_refused_and_the_model_is_kept(trained):
    run = Path(shutil.copytree(trained.run, "run"))
    (run / "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="damaged"):
        train(resume=run)
    assert (run / "cascade.xml").read_text() == xml(trained)


def test_the_commands_train_and_evaluate(data):
    def command(*words):
        start = [sys.executable, "-m", "gumption", "cascade"]
        return json.loads(subprocess.check_output([*start, *map(str, words), "--json"]))

    sources = "--positives", data / "signs", "--negatives", data / "clutter"
    made = command(
        "train", *sources, "--size=16", "--stages=2", "--hit-rate=1", "--set=samples=200"
    )
    assert [stage["hit_rate"] for stage in made["stages"]] == [1, 1]
    scored = command("evaluate", made["model"], data / "scenes", "--iou=0.3", "--min-size=24")
    assert scored["recall"] == scored["found"] / 40 > 0


def test_every_setting_is_in_the_manual():
    manual = (HERE.parent.parent / "docs/cascades.md").read_text(encoding="utf-8")
    assert [name for name in vars(Settings()) if f"`{name}`" not in manual] == []

import json
from pathlib import Path

import pytest

from gumption import InputError, runs
from gumption.core.run_folder import RunFolder


def start(out=None, name="Toy-v0"):
    return RunFolder.create(out, "train", name, 3, {"gamma": 0.9})


def test_a_record_reads_back_as_written():
    run = start().finish({"status": "solved"})
    assert RunFolder.open(run.path) == run


def test_runs_that_start_together_get_their_own_folders():
    assert len({start().path for _ in range(3)}) == 3


def test_a_name_cannot_lead_out_of_the_runs_folder():
    assert start(name="../../up/Env").path.parent == Path("runs")


@pytest.mark.parametrize("taken", ["used", "used/notes.txt"])
def test_nothing_is_overwritten(taken):
    Path("used").mkdir()
    Path("used/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="never overwrites"):
        start(Path(taken))
    assert [file.read_text() for file in Path("used").iterdir()] == ["mine"]


@pytest.mark.parametrize("content", ["", "{", "[]", "null", '{"format": 1}'])
def test_a_damaged_record_is_called_so(content):
    run = start()
    (run.path / "run.json").write_text(content)
    with pytest.raises(InputError, match="damaged"):
        RunFolder.open(run.path)
    assert [summary.status for summary in runs()] == ["damaged"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_again_by_an_editor_opens(encoding):
    run = start(name="Größe")
    file = run.path / "run.json"
    file.write_text(json.dumps(json.loads(file.read_text()), ensure_ascii=False), encoding)
    assert RunFolder.open(run.path) == run


def test_only_one_holder_can_work_on_a_run():
    run = start()
    with run.locked(), pytest.raises(InputError, match="in use"), RunFolder.open(run.path).locked():
        pass


def test_a_newer_format_asks_for_an_upgrade():
    run = start()
    (run.path / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="Upgrade Gumption"):
        RunFolder.open(run.path)


def test_the_list_shows_how_each_run_ended():
    start(Path("runs/a")).finish({"status": "solved", "score": {"mean": 2.5}})
    start(Path("runs/b"))
    assert [(run.status, run.score) for run in runs()] == [("solved", 2.5), ("unfinished", None)]


def test_taking_the_lock_clears_only_what_a_killed_process_half_wrote():
    run = RunFolder.create("run", "train", "x", 0, {})
    for name in (".checkpoint.safetensors.4711.part", "notes.part"):
        (run.path / name).touch()
    with run.locked():
        assert [file.name for file in run.path.glob("*.part")] == ["notes.part"]

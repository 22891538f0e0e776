import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gumption import InputError, evaluate, load, train, tune, watch
from gumption.rl.agent_file import AGENT_FILE, save

from toys import ACTIONS, Aim, weights


@pytest.fixture
def run(cartpole):
    return Path(shutil.copytree(cartpole.run, "copy"))


def rename_environment(run, env):
    record = json.loads((run / "run.json").read_text())
    record["settings"]["env"] = env
    (run / "run.json").write_text(json.dumps(record))


@pytest.mark.parametrize("algo", ACTIONS)
def test_a_new_process_acts_the_same_without_jax(algo):
    result = train(Aim(ACTIONS[algo], offset=1000), algo, steps=6000, out="run", report=False)
    script = (
        "import sys, gumption, numpy; agent = gumption.load('run');"
        "print([numpy.asarray(agent.act([x])).tolist() for x in (1000, 1001)]);"
        "assert 'jax' not in sys.modules"
    )
    actions = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert actions == [np.asarray(result.agent.act([x])).tolist() for x in (1000, 1001)]
    assert actions[0] < actions[1]


@pytest.mark.parametrize("algo", ACTIONS)
def test_saving_and_loading_five_times_changes_nothing(algo):
    result = train(Aim(ACTIONS[algo]), algo, steps=1500, report=False)
    record = (result.run / "run.json").read_bytes()
    for _ in range(5):
        save(load(result.run), result.run)
    assert weights(load(result.run)) == weights(result.agent)
    assert load(result.run).value([1]) == result.agent.value([1])
    assert (result.run / "run.json").read_bytes() == record


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["emptied", "cut short", "one bit flipped"],
)
def test_a_damaged_agent_is_called_so(run, damage):
    (run / AGENT_FILE).write_bytes(damage((run / AGENT_FILE).read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        load(run)


@pytest.mark.parametrize("env", ["copy.planted:X-v0", "this:X-v0"])
def test_a_run_cannot_bring_or_start_code(run, env):
    (run / "planted.py").write_text("open('ran', 'w')")
    rename_environment(run, env)
    with pytest.raises(InputError, match="may not import"):
        evaluate(run)
    assert not Path("ran").exists()


@pytest.mark.parametrize("observation", [[0, 0], [0, 0, 0, np.nan], "left", (np.zeros(4), {})])
def test_an_agent_refuses_what_is_not_an_observation(cartpole, observation):
    with pytest.raises(InputError, match="Expected one finite observation"):
        cartpole.agent.act(observation)


def test_a_run_stored_in_format_1_opens_scores_and_resumes():
    stored = Path(shutil.copytree(Path(__file__).with_name("format_1"), "stored"))
    recorded = json.loads((stored / "run.json").read_text())["result"]
    score = evaluate(stored, workers=1).score
    assert score.mean == pytest.approx(recorded["score"]["mean"], rel=0.02)
    said = []
    assert train(resume=stored, steps=384, workers=1, announce=said.append).steps == 384
    assert "from step 256" in said[-1]


def test_a_table_stored_in_format_1_opens_scores_and_resumes():
    stored = Path(shutil.copytree(Path(__file__).with_name("format_1_table"), "stored"))
    recorded = json.loads((stored / "run.json").read_text())["result"]
    assert evaluate(stored, workers=1).conduct.value == pytest.approx(recorded["exact"]["value"])
    resumed = train(resume=stored, episodes=4000, report=False)
    unbroken = train("FrozenLake-v1", "q-learning", episodes=4000, report=False)
    assert resumed.agent.table.values == pytest.approx(unbroken.agent.table.values)


@pytest.mark.parametrize(
    ("fixture", "file", "reopen"),
    [
        ("format_1", "run.json", evaluate),
        ("format_1", "agent.safetensors", load),
        ("format_1_table", "checkpoint.safetensors", lambda run: train(resume=run)),
        ("format_1_tuning", "run.json", lambda run: tune(resume=run, trials=9)),
    ],
)
def test_a_newer_format_is_refused_and_left_as_it_is(fixture, file, reopen):
    stored = Path(shutil.copytree(Path(__file__).with_name(fixture), "stored"))
    newer = re.sub(rb'("format": ?"?)1', rb"\g<1>2", (stored / file).read_bytes(), count=1)
    (stored / file).write_bytes(newer)
    with pytest.raises(InputError, match=rf"{file} is in format 2.*Upgrade Gumption"):
        reopen(stored)
    assert (stored / file).read_bytes() == newer


def test_an_interrupted_evaluation_gives_the_score_so_far(cartpole):
    def interrupt(line):
        signal.raise_signal(signal.SIGINT)

    brief = {"max_episode_steps": 7}
    found = evaluate(cartpole.run, 10**6, env_args=brief, workers=1, progress=interrupt)
    assert (found.status, found.returns) == ("interrupted", (7,) * 100)


def test_evaluation_repeats_the_final_score(cartpole):
    assert evaluate(cartpole.run, workers=1).score == cartpole.score


def test_evaluation_takes_other_arguments_but_not_other_spaces(cartpole):
    shortened = evaluate(cartpole.run, 3, env_args={"max_episode_steps": 7}, workers=1)
    assert shortened.returns == (7, 7, 7)
    with pytest.raises(InputError, match="Acrobot-v1 has"):
        evaluate(cartpole.run, env="Acrobot-v1")


def test_watching_writes_a_moving_picture(cartpole):
    viewing = watch(cartpole.run, "pole.gif", env_args={"max_episode_steps": 40})
    with Image.open("pole.gif") as gif:
        assert gif.n_frames > 5
    assert viewing.returns == (40,)


def test_watching_plays_in_a_window(cartpole):
    assert watch(cartpole.run, episodes=2, env_args={"max_episode_steps": 3}).returns == (3, 3)

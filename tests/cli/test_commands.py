import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from html import unescape
from pathlib import Path

import psutil
import pytest

from gumption import load

from toys import weights

COMMAND = [sys.executable, "-m", "gumption"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")

OWN_ENVIRONMENT = """
import gymnasium as gym

class Chatty(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(2)

    def __init__(self, prize=1):
        print("noise on standard output")
        self.prize = prize

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.coin = self.np_random.integers(2)
        return self.coin, {}

    def step(self, action):
        return self.coin, self.prize * (action == self.coin), True, False, {}

gym.register("Chatty-v0", Chatty, reward_threshold=2.5)
"""


def gumption(line):
    return subprocess.run(COMMAND + shlex.split(line), capture_output=True, text=True, timeout=300)


def answer(line):
    finished = gumption(f"{line} --json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def training():
    """A long run that has saved its first agent."""
    arguments = shlex.split("train CartPole-v1 --seconds 200 --out run --workers 2 --json")
    with subprocess.Popen(
        COMMAND + arguments, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        wait_until(Path("run/agent.safetensors").exists)
        yield process
        process.kill()


def test_the_main_job_lands_the_ship():
    result = answer("train LunarLander-v3")
    assert (result["status"], result["solved"], result["algo"]) == ("solved", True, "dqn")
    assert result["score"]["high"] > result["score"]["mean"] >= 200
    assert min(result["steps"], result["episodes"], result["train_seconds"]) > 0
    assert Path(result["run"], "agent.gif").is_file()
    assert [run["run"] for run in answer("runs")["runs"]] == [result["run"]]


def test_an_environment_from_the_current_folder_trains_evaluates_and_repeats():
    Path("mine.py").write_text(OWN_ENVIRONMENT)
    result = answer("train mine:Chatty-v0 --env-arg prize=3 --set hidden=8,8 --workers 2")
    assert (result["status"], result["score"]["mean"]) == ("solved", 3)
    assert answer(f"evaluate {result['run']} --episodes 5")["returns"] == [3] * 5

    page = Path(result["run"], "report.html").read_text()
    repeated = answer(unescape(re.search("<pre>gumption (.*)</pre>", page)[1]))
    first, second = (Path(run["run"], "losses.csv").read_text() for run in (result, repeated))
    assert first == second


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train LunarLandr-v3", "Did you mean LunarLander-v3"),
        ("train CartPole-v1 --set gamma=2", "gamma is not valid"),
        ("train CartPole-v1 --steps many", "--steps"),
        ("evaluate nowhere", "no agent at nowhere"),
        ("watch nowhere --gif film.mp4", "ends in .gif"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(line, message):
    finished = gumption(line)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert message in finished.stderr
    assert "Traceback" not in finished.stderr


@pytest.mark.parametrize(
    ("line", "key", "wanted"),
    [
        ("solve tiles 1 2 3 4 5 6 0 7 8 --algo idastar", "plan", ["right", "right"]),
        ("solve grid room.map --start 0,0 --goal 2,0 --neighbors 4", "length", 4),
        ("solve route roads.csv --start c --goal a", "path", ["c", "b", "a"]),
        ("mdp moves.csv --gamma 0.5", "policy", {"a": "go"}),
        ("baskets roads.csv --support 1 --layout lists", "itemset_count", 1),
        ("ngram roads.csv --column 'column 1'", "vocabulary", 2),
        ("train FrozenLake-v1 --algo q-learning --episodes 50 --no-report", "episodes", 50),
    ],
)
def test_the_small_commands(line, key, wanted):
    Path("room.map").write_text(".#.\n...\n")
    Path("roads.csv").write_text("a,b,1\nb,c,2\n")
    Path("moves.csv").write_text("state,action,next_state,reward\na,wait,a,1\na,go,b,3\n")
    assert answer(line)[key] == wanted


def test_help_loads_nothing_heavy():
    script = "import sys, gumption.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "jax", "gymnasium", "matplotlib", "pydantic"} & set(loaded)
    assert "train" in gumption("--help").stdout


@posix_only
def test_ctrl_c_ends_with_a_result(training):
    os.killpg(training.pid, signal.SIGINT)  # As a terminal does: helpers get it too.
    assert json.loads(training.communicate(timeout=120)[0])["status"] == "interrupted"
    assert Path("run/report.html").is_file()


@posix_only
def test_a_killed_run_leaves_an_agent_and_no_helpers(training):
    def is_gone(helper):
        try:
            return helper.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    helpers = psutil.Process(training.pid).children(recursive=True)
    assert helpers
    training.kill()
    training.wait()
    wait_until(lambda: all(map(is_gone, helpers)))
    assert answer("evaluate run --episodes 2")["episodes"] == 2


@posix_only
def test_a_killed_run_resumes_to_the_same_agent(training):
    wait_until(Path("run/checkpoint.safetensors").exists)
    assert "in use" in gumption("train --resume run").stderr
    training.kill()
    training.wait()
    steps = answer("train --resume run --steps 1 --no-report")["steps"] + 2048
    answer(f"train --resume run --steps {steps} --no-report")
    answer(f"train CartPole-v1 --steps {steps} --out unbroken --no-report")
    for name in ("agent.safetensors", "losses.csv"):
        assert _content(Path("run", name)) == _content(Path("unbroken", name))


def _content(file):
    return file.read_text() if file.suffix == ".csv" else weights(load(file))


def test_compare_and_export():
    result = answer("compare CartPole-v1 --vary hidden=8,[16,16] --seeds 2 --steps 500")
    names = {standing["name"] for standing in result["standings"]}
    assert names == {"dqn hidden=8", "dqn hidden=[16, 16]"}
    exported = answer(f"export {result['standings'][0]['runs'][0]} --onnx pole.onnx")
    assert exported["inputs"] == {"observation": "float32 (batch, 4)"}

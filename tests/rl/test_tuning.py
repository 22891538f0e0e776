import json
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import optuna
import pytest

from gumption import GumptionError, InputError, load, train, tune
from gumption.core.clock import Stopwatch
from gumption.rl import learner
from gumption.rl.algorithms import MODULES
from gumption.rl.defaults import settings_for
from gumption.rl.task import open_task
from gumption.rl.tuning import search
from gumption.rl.tuning.ledger import Entry
from gumption.rl.tuning.pace import Pace
from gumption.rl.tuning.plan import TuningPlan
from gumption.rl.tuning.space import default_space, parse_space
from gumption.rl.tuning.trial import Outcome

from toys import ACTIONS, Aim

RATES = {"learning_rate": {"low": 1e-3, "high": 1e-2, "log": True}}
QUICK = {"steps": 1600, "batch": 3, "finalists": 2, "seeds": 2}


def tried(result):
    return [(e.study, e.settings, e.steps, e.seed, e.outcome.score) for e in result.history]


@pytest.fixture
def scripted(monkeypatch):
    """Trials take their outcomes from a function of the order, and train nothing."""
    orders = []

    def script(outcome_of):
        monkeypatch.setattr(search, "run_trial", lambda o: orders.append(o) or outcome_of(o))
        return orders

    return script


def peaked(order):
    """Best at a gamma of 0.5, with a little luck in each seed."""
    luck = np.random.default_rng(order.seed).normal(0, 0.01)
    return Outcome("complete", luck - abs(order.settings.get("gamma", 0.99) - 0.5))


GAMMA = {"gamma": {"low": 0, "high": 1}}


def test_a_real_search_writes_what_train_and_load_take():
    result = tune(Aim, trials=6, space=RATES | {"n_step": [2], "memory": ["none"]}, **QUICK)
    assert result.score.mean == 1
    assert load(result.run).act(np.float32([1])) == 1
    again = train(Aim, config=result.run / "best.toml", report=False, gamma=0.5)
    settings = json.loads((again.run / "run.json").read_text())["settings"]["agent"]
    assert (settings["learning_rate"], settings["n_step"]) == (result.best["learning_rate"], 2)
    assert (again.steps, settings["gamma"], again.score.mean) == (1600, 0.5, 1)
    stored = optuna.load_study(study_name="ga", storage=f"sqlite:///{result.run}/study.db")
    assert len(stored.trials) == result.trials == 6
    assert len(list(result.run.glob("*.png"))) == 3


def test_trials_with_the_same_shapes_compile_once():
    space = RATES | {"n_step": {"low": 1, "high": 9}, "train_every": [128, 256, 384]}
    before = learner._update._cache_size()
    tune(Aim, trials=4, space=space, **QUICK)
    assert learner._update._cache_size() <= before + 1


def test_a_hopeless_trial_is_pruned():
    space = {"learning_rate": [1e-12, 1e-2, 2e-2, 3e-2], "warmup": [64], "layer_norm": [True]}
    options = QUICK | {"batch": 8, "finalists": 1, "steps": 3000}
    history = tune(Aim, optimizer="tpe", trials=24, space=space, **options).history
    pruned = [entry for entry in history if entry.outcome.state == "pruned"]
    assert pruned
    assert all(e.settings["learning_rate"] == 1e-12 and e.number >= 8 for e in pruned)


def test_a_trial_that_diverges_is_recorded_and_the_search_goes_on():
    result = tune(Aim, optimizer="random", trials=2, space={"learning_rate": [1e30, 4e-3]}, **QUICK)
    assert result.best["learning_rate"] == 4e-3
    assert "1 failed" in result.verdict
    assert "diverged" in result.report.read_text()


@pytest.mark.parametrize("optimizer", ["ga", "hill", "anneal", "mimic", "random", "tpe"])
def test_resuming_ends_as_an_unbroken_search_does(scripted, optimizer, monkeypatch):
    monkeypatch.setattr("gumption.rl.tuning.tuning.write_tuning_report", lambda *_: None)
    orders = scripted(peaked)
    whole = tune(Aim, optimizer=optimizer, trials=11, space=GAMMA, **QUICK)
    orders.clear()

    def interrupted(order):
        if len(orders) == 8:
            raise KeyboardInterrupt
        return peaked(order)

    scripted(interrupted)
    part = tune(Aim, optimizer=optimizer, trials=11, space=GAMMA, **QUICK)
    assert (part.status, part.trials, part.score) == ("interrupted", 7, None)
    assert "--resume" in str(part)
    resumed = tune(Aim, resume=part.run)
    assert sum(bool(order.rungs) for order in orders[8:]) == 4
    assert (tried(resumed), resumed.score) == (tried(whole), whole.score)
    with pytest.raises(InputError, match="has finished"):
        tune(Aim, resume=part.run)


def test_a_lucky_trial_does_not_win_and_the_score_comes_from_seeds_that_chose_nothing(scripted):
    def outcome(order):
        is_lucky = order.rungs and order.settings["gamma"] == 0.1
        return Outcome("complete", 1.0) if is_lucky else peaked(order)

    orders = scripted(outcome)
    result = tune(Aim, optimizer="random", trials=2, space={"gamma": [0.1, 0.5]}, **QUICK)
    assert result.best["gamma"] == 0.5
    assert result.beats_defaults
    choosing, scoring = orders[:-4], orders[-4:]
    assert not {order.seed for order in choosing} & {order.seed for order in scoring}
    episodes = [{seed for o in part for seed in o.episode_seeds} for part in (choosing, scoring)]
    assert not episodes[0] & episodes[1]
    assert result.score.mean == np.mean([peaked(order).score for order in scoring[:2]])


def test_a_winner_that_does_not_beat_the_defaults_is_called_so(scripted):
    scripted(lambda order: Outcome("complete", order.settings.get("gamma", 0.99)))
    result = tune(Aim, trials=3, space={"gamma": {"low": 0, "high": 0.9}}, **QUICK)
    assert not result.to_json()["beats_defaults"]
    assert "does not beat the defaults" in result.report.read_text()


def test_it_says_so_when_the_defaults_themselves_win(scripted):
    scripted(lambda order: Outcome("complete", order.settings.get("gamma", 0.99)))
    result = tune(Aim, trials=3, space={"gamma": {"low": 0, "high": 0.99}}, **QUICK)
    assert result.verdict.startswith("No trial held up better than the defaults.")


def test_a_search_that_could_not_write_its_winner_can_be_resumed(scripted):
    scripted(peaked)

    def block(line):
        if line == "Writing the report…":
            Path("run/best.toml").mkdir()

    with pytest.raises(GumptionError, match="Could not write"):
        tune(Aim, trials=3, space=GAMMA, out="run", progress=block, **QUICK)
    Path("run/best.toml").rmdir()
    assert tune(Aim, resume="run").status == "finished"


@pytest.mark.parametrize(
    ("camping", "winner", "words"),
    [({0.9}, 0.5, "passed over (1): the highest, with 0.9, stays"), ({0.5, 0.9}, 0.9, "Flagged")],
)
def test_a_camper_never_wins_silently(scripted, camping, winner, words):
    def outcome(order):
        gamma = order.settings.get("gamma", 0)
        return Outcome("complete", gamma, ["stays"] * (gamma in camping))

    scripted(outcome)
    result = tune(Aim, optimizer="random", trials=2, space={"gamma": [0.5, 0.9]}, **QUICK)
    assert result.best["gamma"] == winner
    assert words in result.verdict


def test_a_race_has_equal_budgets_and_the_step_budget_can_be_a_gene(scripted):
    orders = scripted(peaked)
    space = GAMMA | {"steps": {"low": 100, "high": 900}}
    result = tune(Aim, optimizer="ga, hill,MIMIC", trials=7, batch=3, space=space)
    assert [e.study for e in result.history] == ["ga"] * 7 + ["hill"] * 7 + ["mimic"] * 7
    assert {finalist.trial.study for finalist in result.finals.finalists} == {"ga", "hill", "mimic"}
    best = tomllib.loads((result.run / "best.toml").read_text())
    assert best["steps"] == orders[-1].steps == result.best["steps"]
    assert "The race" in result.report.read_text()


def test_it_gives_up_if_every_trial_fails(scripted):
    orders = scripted(lambda order: Outcome("failed", error="No fuel"))
    with pytest.raises(GumptionError, match="The last: No fuel"):
        tune(Aim, seconds=1000, space=GAMMA)
    assert len(orders) == 20


@pytest.mark.parametrize(
    ("elapsed", "allowed", "checks"), [(400, True, (4, 3, 6)), (830, False, (4, 3, 6))]
)
def test_a_budget_in_time_leaves_room_for_the_checks(elapsed, allowed, checks):
    sizes = {"steps": 1, "trials": None, "horizon": 9, "batch": 9, "finalists": 4, "seeds": 6}
    plan = TuningPlan(
        algo="dqn",
        optimizers=[],
        space={},
        is_default_space=False,
        fixed={},
        seconds=1000,
        **sizes,
    )
    clock, runs = Stopwatch(), [Entry("ga", 0, {}, 1, 0, 0, Outcome("complete", seconds=14))]
    clock.wall = elapsed
    pace = Pace(plan, clock, runs)
    assert (pace.allows_a_trial(2), pace.checks(2, 4)) == (allowed, checks)
    clock.wall = 940
    assert pace.checks(2, 4) == (4, 1, 2)


@pytest.mark.parametrize("algo", MODULES)
def test_each_algorithm_has_a_default_space_that_holds_its_defaults(algo):
    defaults = settings_for(open_task(Aim(ACTIONS[algo])), algo, {})
    space = parse_space(default_space(defaults), defaults, "")
    assert len(space.genes) >= 5
    assert space.holds(asdict(defaults))
    assert not space.holds(asdict(defaults) | {"gamma": 0.1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rate = { low = -1, high = 1 }", "at learning_rate.*greater than 0"),
        ("learning_rat = [1, 2]", "Did you mean learning_rate"),
        ("gamma = { low = 0.9, high = 0.5 }", "low below high"),
        ("gamma = { min = 0, max = 1 }", "low, high"),
        ("n_step = { low = 1.5, high = 3 }", "n_step"),
        ("hidden = { low = 8, high = 64 }", "list of choices"),
        ("gamma = []", "two or more"),
        ("gamma = 0.9", "nothing to search"),
        ("gamma = [0.9,", "not valid TOML"),
    ],
)
def test_a_bad_space_is_refused_before_anything_runs(text, message):
    Path("space.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        tune(Aim, space="space.toml")
    assert not Path("runs").exists()


def test_a_config_may_not_import_a_module():
    Path("best.toml").write_text('env = "evil:Env-v0"')
    with pytest.raises(InputError, match="may not import"):
        train(config="best.toml")


def test_a_stored_search_of_format_1_goes_on():
    shutil.copytree(Path(__file__).parent / "format_1_tuning", "run")
    result = tune(resume="run", trials=5, workers=1)
    assert (result.trials, result.history[0].outcome.state) == (5, "complete")
    assert load("run").action_space == gym.spaces.Discrete(2)

import optuna
import pytest

from gumption.optimize.samplers import Sampler


def _height(trial):
    x = trial.suggest_float("x", 1e-3, 1e3, log=True)
    n = trial.suggest_int("n", 0, 40, step=5)
    grid = trial.suggest_float("grid", 0, 1, step=0.25)
    kind = trial.suggest_categorical("kind", ["a", "b", None])
    return -(abs(1 - x) ** 0.5) - abs(n - 15) / 5 - abs(grid - 0.75) - (kind is not None)


@pytest.mark.parametrize("algo", ["ga", "hill", "anneal", "mimic", "beam"])
def test_on_its_own_it_climbs(algo):
    study = optuna.create_study(direction="maximize", sampler=Sampler(algo, horizon=300))
    study.optimize(_height, 300)
    assert study.best_value > -0.5


@pytest.mark.parametrize("algo", ["ga", "anneal", "random"])
def test_a_new_sampler_takes_up_a_stored_study_exactly(algo):
    whole = optuna.create_study(sampler=Sampler(algo, seed=3))
    whole.optimize(_height, 45)
    resumed = optuna.create_study(sampler=Sampler(algo, seed=3))
    resumed.add_trials(whole.trials[:27])
    resumed.optimize(_height, 18)
    assert [trial.params for trial in resumed.trials] == [trial.params for trial in whole.trials]


def test_it_steers_away_from_failures_and_broken_constraints():
    def cost(trial):
        if (x := trial.suggest_float("x", 0, 1)) < 0.2:
            raise optuna.TrialPruned
        trial.set_constraint("floor", 0.5 - x)
        return x

    study = optuna.create_study(sampler=Sampler("ga"))
    study.optimize(cost, 150)
    assert 0.5 <= study.best_value < 0.505


def test_the_genetic_algorithm_takes_several_objectives():
    study = optuna.create_study(directions=["minimize", "maximize"], sampler=Sampler("ga"))
    study.optimize(lambda t: ((x := t.suggest_float("x", -50, 50)) ** 2, -((x - 2) ** 2)), 200)
    assert (
        sum(0 <= trial.params["x"] <= 2 for trial in study.trials[-50:]) > 12
    )  # Chance gives one.

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from gumption import GumptionError, InputError, mdp, train
from gumption.rl.tabular.settings import PLANNERS

from toys import Coin

CAR = """State;Action;Next state;Probability;Reward
cool;slow;cool;1;1
cool;fast;cool;0,5;2
cool;fast;warm;0,5;2
warm;slow;cool;0,5;1
warm;slow;warm;0,5;1
warm;fast;broken;1;-10
"""


@pytest.mark.parametrize("algo", PLANNERS)
def test_a_table_worked_by_hand(algo):
    # Fast when cool and slow when warm: cool = 2 + (cool + warm) / 4, and warm is 1 less.
    Path("car.csv").write_text(CAR)
    found = mdp("car.csv", algo, gamma=0.5, out="run")
    assert found.policy == {"cool": "fast", "warm": "slow"}
    assert found.values == pytest.approx({"cool": 3.5, "warm": 2.5, "broken": 0})
    assert found.q_values["cool"]["slow"] == pytest.approx(2.75)


@given(st.integers(0, 10**6), st.sampled_from(PLANNERS), st.sampled_from([0, 0.6, 0.97]))
def test_values_solve_the_linear_program(seed, algo, gamma):
    random = np.random.default_rng(seed)
    chances, rewards = random.dirichlet([0.3] * 6, (6, 3)), random.normal(size=(6, 3))
    ends = random.random((6, 3, 6)) < 0.1
    table = [
        [[(chances[s, a, t], t, rewards[s, a], ends[s, a, t]) for t in range(6)] for a in range(3)]
        for s in range(6)
    ]
    bounds = (gamma * chances * ~ends - np.eye(6)[:, None]).reshape(18, 6)
    wanted = linprog(np.ones(6), bounds, -rewards.ravel(), bounds=(None, None)).x
    assert list(mdp(table, algo, gamma=gamma).values.values()) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize("algo", PLANNERS)
def test_with_no_discount_it_does_not_go_round_in_circles(algo):
    calm = train("FrozenLake-v1", algo, env_args={"is_slippery": False}, gamma=1, report=False)
    assert (calm.status, calm.score.mean, calm.steps) == ("converged", 1, 0)
    assert mdp(gym.make("FrozenLake-v1").unwrapped.P, algo, gamma=1).values[0] == pytest.approx(
        14 / 17
    )
    assert mdp(gym.make("CliffWalking-v1").unwrapped.P, algo, gamma=1).values[36] == pytest.approx(
        -13
    )


@pytest.mark.parametrize("reach", [1500, 2], ids=["well mixed", "a chain"])
def test_policy_iteration_on_many_states_agrees_with_value_iteration(reach, monkeypatch):
    if reach > 2:  # Its factors would be dense.
        monkeypatch.setattr("scipy.sparse.linalg.spsolve", None)
    random, states = np.random.default_rng(0), 1500
    ahead, rewards = random.integers(1, reach + 1, (states, 2, 2)), random.normal(size=(states, 2))
    table = [
        [[(0.5, (s + step) % states, rewards[s, a]) for step in ahead[s, a]] for a in range(2)]
        for s in range(states)
    ]
    found, wanted = (mdp(table, algo) for algo in ("policy-iteration", "value-iteration"))
    assert found.values == pytest.approx(wanted.values, abs=2e-9)


def test_a_mistyped_next_state_is_named_as_an_end():
    Path("car.csv").write_text(CAR.replace("slow;warm", "slow;wram"))
    assert "having no rows: 'wram', 'broken'." in mdp("car.csv").verdict


def test_returns_without_bound_are_never_called_solved():
    forever = {0: {0: [(1, 0, 1, False)]}}
    assert mdp(forever, gamma=1, max_iterations=50).status == "limit"
    with pytest.raises(InputError, match="never stop growing"):
        mdp(forever, "policy-iteration", gamma=1)
    with pytest.raises(GumptionError, match="max_iterations"):
        train("FrozenLake-v1", "value-iteration", max_iterations=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CAR.replace("fast;cool;0,5", "fast;cool;0,4"), "line 3: .* add up to 0.9"),
        (CAR.replace("Reward", "Prize"), "needs the columns"),
        (CAR.replace("Probability", "Odds"), "no column probability"),
        (CAR.replace("broken", ""), "line 7: a name is blank"),
        (CAR.replace("-10", "1e308"), "line 7: .* reward is not a number within"),
    ],
)
def test_a_malformed_table_is_refused(text, message):
    Path("car.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        mdp("car.csv")


def test_planning_needs_a_table_and_takes_a_users_own():
    with pytest.raises(InputError, match="q-learning"):
        train(Coin, "value-iteration")

    class Known(Coin):
        def __init__(self):
            self.P = {s: {a: [(1.0, s, s - a == 2, True)] for a in (1, 2)} for s in (3, 4)}

    assert train(Known, "policy-iteration", report=False).score.mean == 1

from pathlib import Path

import numpy as np
import pytest

from gumption import GumptionError, InputError, compare, runs, train
from gumption.rl.standings import Standing, Trial, differences, ranked, seeds_needed

from toys import Aim


def standing(name, scores, steps=None):
    steps = steps or [1] * len(scores)
    pairs = zip(scores, steps, strict=True)
    return Standing(name, [Trial(name, 0, s, s > 0, 1, n, 1.0, Path(), []) for s, n in pairs])


def test_contenders_that_do_not_differ_are_seldom_said_to():
    random = np.random.default_rng(0)
    contests = [[standing(name, random.normal(size=5)) for name in "abc"] for _ in range(60)]
    assert sum(any(d.supported for d in differences(c, "score")) for c in contests) <= 5


def test_a_run_that_never_solved_is_slower_than_any_that_did():
    quitter = standing("quitter", [0] * 5, steps=[10] * 5)
    plodder = standing("plodder", [1] * 5, steps=[900, 1000, 1100, 1200, 1300])
    [difference] = differences([quitter, plodder], "steps")
    assert (difference.ahead, difference.supported) == ("plodder", True)
    assert ranked([quitter, plodder], "steps")[0] is plodder
    assert (quitter.to_solve("steps"), plodder.to_solve("steps")) == (None, 1100)


def test_how_many_seeds_a_difference_needs():
    # Three seeds each have 20 orders, of which 2 are as far apart as can be: p = 0.1.
    assert [seeds_needed(count) for count in (2, 3, 5)] == [4, 5, 6]


def test_a_real_difference_is_found_and_each_run_can_be_repeated():
    vary = {"learning_rate": [1e-9, 3e-3]}
    result = compare(
        Aim(Aim().action_space), "ppo", 4, vary=vary, steps=4096, settings={"clip": 0.1}
    )
    best, worst = result.standings
    assert (best.name, best.score.mean) == ("ppo learning_rate=0.003", 1)
    assert result.verdict in result.report.read_text()
    alone = train(Aim, "ppo", 3, 4096, clip=0.1, learning_rate=1e-9, report=False)
    assert worst.trials[3].score == alone.score.mean


def test_a_failure_says_where_the_finished_runs_are():
    with pytest.raises(GumptionError, match="diverged") as failure:
        compare(Aim, vary={"learning_rate": [1e-3, 1e30]}, steps=2048, out="both")
    assert "finished are in both" in failure.value.__notes__[-1]
    assert [run.status for run in runs(".") + runs("both")] == ["failed", "budget", "failed"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algo": "dqn,sac"}, "sac cannot act"),
        (
            {"algo": "dqn,ppo", "vary": {"epsilon_steps": [1, 2]}},
            "ppo has no setting|epsilon_steps",
        ),
        ({"seeds": 1}, "--seeds"),
        ({"vary": {"batch_size": range(1, 99)}}, "24 contenders"),
    ],
)
def test_a_bad_contender_is_refused_before_any_runs(options, message):
    with pytest.raises(InputError, match=message):
        compare(Aim, **options)
    assert not Path("runs").exists()

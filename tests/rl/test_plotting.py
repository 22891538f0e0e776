from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from gumption import InputError, plot
from gumption.rl.curves import read_curves

MONITOR = '#{"t_start": 1.5, "env_id": "CartPole-v1"}\nr,l,t\n'


def averages(*files, **options):
    return [curve.averaged.tolist() for curve in plot(files, **options).curves]


def test_monitors_are_merged_in_the_order_that_episodes_ended():
    Path("logs").mkdir()
    Path("logs/0.monitor.csv").write_text(MONITOR + "1,10,0.1\n5,30,0.9\n")
    Path("logs/1.monitor.csv").write_text(MONITOR + "3,20,0.4\n")
    assert averages("logs/0.monitor.csv") == [[[10, 1], [40, 3]]]
    assert averages("logs", window=2) == [[[10, 1], [30, 2], [60, 4]]]


def test_progress_has_gaps_and_two_curves():
    header = "rollout/ep_rew_mean,time/total_timesteps,eval/mean_reward\n"
    Path("progress.csv").write_text(header + "1.5,100,\n,150,9.0\n2.5,200,\n")
    assert averages("progress.csv") == [[[100, 1.5], [200, 2.5]], [[150, 9]]]


def test_evaluations_are_averaged_one_by_one_under_the_given_words():
    np.savez("evaluations.npz", timesteps=[10, 20], results=[[1, 3], [5, 9]])
    words = {"title": "Cost in $ & <b>", "xlabel": "Frames", "ylabel": "Points"}
    assert averages("evaluations.npz", out="run", **words) == [[[10, 2], [20, 7]]]
    picture = Path("run/curves.svg").read_text()
    assert all(text in picture for text in ("Cost in $ &amp; &lt;b&gt;", "Frames", "Points"))


def test_trials_are_averaged_by_generation_for_each_optimiser():
    rows = "ga,1,2\nga,1,4\nhill,1,7\nga,2,\nga,2,8\n"
    Path("trials.csv").write_text("optimizer,generation,score\n" + rows)
    assert averages("trials.csv") == [[[1, 3], [2, 8]], [[1, 7]]]


def test_a_run_of_ours(cartpole):
    training, validation = plot(cartpole.run).curves
    assert len(training.raw) == cartpole.episodes
    assert validation.averaged[-1, 1] == pytest.approx(cartpole.history.checks[-1].mean)


def test_a_pickle_is_never_opened_and_other_tables_are_refused():
    np.savez("evaluations.npz", timesteps=[1], results=np.array([{}], object))
    Path("other.csv").write_text("a,b\n1,5\n")
    for file, message in (("evaluations.npz", "allow_pickle"), ("other.csv", "steps and score")):
        with pytest.raises(InputError, match=message):
            plot(file)


def test_a_log_with_no_episode_yet_leaves_the_others_to_be_drawn():
    Path("logs").mkdir()
    Path("logs/0.monitor.csv").write_text(MONITOR)
    with pytest.raises(InputError, match="holds no curve"):
        plot("logs")
    Path("logs/1.monitor.csv").write_text(MONITOR + "3,20,0.4\n")
    Path("logs/rounds.csv").write_text("iteration,change\n1,0.5\n")
    assert averages("logs") == [[[20, 3]]]


def test_a_damaged_archive_is_read_or_refused():
    np.savez_compressed("whole.npz", timesteps=[10, 20], results=[[1, 3], [5, 9]])
    whole, file = Path("whole.npz").read_bytes(), Path("damaged.npz")
    for place in range(len(whole)):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x61]) + whole[place + 1 :])
        with suppress(InputError):
            assert read_curves(file, None, None)[0].averaged.tolist() == [[10, 2], [20, 7]]


def test_evaluations_with_no_finite_score_are_refused():
    np.savez("evaluations.npz", timesteps=[10], results=[[np.nan]])
    with pytest.raises(InputError, match="holds no curve"):
        plot("evaluations.npz")

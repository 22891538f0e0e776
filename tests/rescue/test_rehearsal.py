import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from gumption import InputError, rescue
from gumption.rescue.planning.dispatch import SEARCH
from gumption.rescue.rehearsal import command
from gumption.rescue.rehearsal.conditions import Conditions, bandwidth

STORED = Path(__file__).parent / "format_1_plan"
CALM = dict.fromkeys(
    ("fog", "smoke", "darkness", "false_per_hour", "losses_per_hour", "takeover"), 0
)


@pytest.fixture
def simulate(monkeypatch):
    monkeypatch.setattr(command, "write_rehearsal_report", lambda *_: None)
    return lambda count, **settings: rescue.simulate(STORED, count, settings=CALM | settings)


def test_with_nothing_going_wrong_it_agrees_with_the_plans_own_figure(simulate):
    expected = json.loads((STORED / "run.json").read_text())["result"]["find"]
    result = simulate(300, detection=1, survivors=1)
    assert result.share("found").mean > 0.98
    assert result.time_to("found").mean == pytest.approx(expected, rel=0.15)
    assert (result.minutes("found") <= result.minutes("informed")).all()
    assert (result.minutes("informed") <= result.minutes("reached")).all()


def test_fog_hides_people(simulate):
    clear, foggy = (simulate(60, detection=0.5, fog=fog).share("found") for fog in (0, 1))
    assert clear.clearly_above(foggy)


def test_when_a_drone_is_lost_the_rest_fly_its_legs(simulate):
    missions = simulate(20, losses_per_hour=1, takeover=1, false_per_hour=10).missions
    losses = [[each for each in mission.events if each.what == "lost"] for mission in missions]
    assert 1 in map(len, losses)
    for mission, lost in zip(missions, losses, strict=True):
        moves, board = mission.moves, mission.plan.scheduler.board
        for loss in lost:
            assert moves["time"][moves["drone"] == loss.drone].max() == loss.seconds
        if len(lost) < len(board.scenario.fleet):
            flown = moves["node"][moves["kind"] == SEARCH] // 2
            assert np.array_equal(np.sort(flown), np.arange(len(board.legs)))


def test_a_find_is_reassured_then_pinged_then_pictured(simulate):
    [mission, _] = simulate(2, detection=1, survivors=1).missions
    told = {each.what: each for each in mission.events if each.survivor == 0}
    order = [told[what].seconds for what in ("reassurance played", "ping", "picture")]
    assert order == sorted(order)
    assert all(word in told["ping"].detail for word in ("priority", "oxygen", "radiation"))
    assert [bandwidth(Conditions(), hops) for hops in (1, 2, 4)] == [4, 2, 0.5]


def test_a_stored_plan_of_format_1_is_rehearsed_the_same_each_time():
    first, second = (rescue.simulate(STORED, 3, seed=4) for _ in range(2))
    assert first.missions[2].events == second.missions[2].events
    assert "not clinically validated" in (first.run / "report.html").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="holds no rescue plan"):
        rescue.simulate(first.run)


def test_a_plan_of_a_later_format_asks_for_an_upgrade():
    record = Path(shutil.copytree(STORED, "later"), "run.json")
    record.write_text(record.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        rescue.simulate("later")

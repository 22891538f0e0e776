from types import SimpleNamespace

import pandas as pd
import pygame
import pytest

from gumption import GumptionError, InputError, racing
from gumption.racing import cockpit


def key(code, kind=pygame.KEYDOWN):
    return pygame.Event(kind, key=code)


def axis(which, travel):
    return pygame.Event(pygame.CONTROLLERAXISMOTION, axis=which, value=round(32767 * travel))


@pytest.fixture
def play(monkeypatch):
    """Posts events to the real window at given ticks. Sleeping only moves a pretend clock."""
    clock = SimpleNamespace(now=0.0)
    clock.monotonic, clock.sleep = lambda: clock.now, lambda s: setattr(clock, "now", clock.now + s)
    monkeypatch.setattr(cockpit, "time", clock)

    def played(events, pad=None, **options):
        ticks = iter(range(10_000))
        monkeypatch.setattr(cockpit, "plugged_in", lambda: pad)

        def post(line):
            for event in events.get(next(ticks), ()) if line.endswith(" m") else ():
                pygame.event.post(event)

        return racing.record(out="run", progress=post, **options), pd.read_csv("run/laps.csv")

    played.clock = clock
    return played


def test_the_keyboard_drives_at_real_time_pace_with_automatic_gears(play):
    events = {0: [key(pygame.K_UP)], 260: [key(pygame.K_LEFT)], 264: [key(pygame.K_ESCAPE)]}
    result, ticks = play(events)
    assert (result.status, result.driver, len(ticks)) == ("interrupted", "keyboard", 266)
    assert ticks["gear"].unique().tolist() == [0, 1, 2, 3]
    assert (ticks["steer"][-5:].diff().dropna() > 0).all()
    assert play.clock.now == pytest.approx(266 * 0.02, abs=0.15)


def test_a_gamepad_is_analogue_past_its_dead_zone(play):
    stick, throttle = pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_TRIGGERRIGHT
    events = {
        0: [axis(stick, 0.1), axis(throttle, 0.56)],
        2: [axis(stick, -1), axis(pygame.CONTROLLER_AXIS_TRIGGERLEFT, 1)],
        4: [pygame.Event(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_START)],
    }
    result, ticks = play(events, pad=object())
    assert result.driver == "gamepad"
    assert ticks.loc[1, ["steer", "accel"]].tolist() == pytest.approx([0, 0.5], abs=1e-3)
    assert ticks.loc[3, ["steer", "accel", "brake"]].tolist() == [1, 0, 0.5]


def test_a_restart_goes_back_to_the_grid_and_is_no_lap(play):
    events = {0: [key(pygame.K_w)], 90: [key(pygame.K_r)], 95: [pygame.Event(pygame.QUIT)]}
    result, ticks = play(events)
    assert ticks["distRaced"][90] > 0 == ticks["distRaced"].iloc[-1]
    assert result.laps == []


def test_an_unplugged_gamepad_loses_no_tick(play):
    events = {20: [pygame.Event(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)]}
    with pytest.raises(GumptionError, match="unplugged") as caught:
        play(events, pad=SimpleNamespace(attached=lambda: False))
    assert "laps.csv" in caught.value.__notes__[0]
    assert len(pd.read_csv("run/laps.csv")) == 21


def test_asking_for_a_gamepad_that_is_not_there(play):
    with pytest.raises(InputError, match="No gamepad"):
        play({}, driver="gamepad")

import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import GumptionError, InputError, racing
from gumption.racing.sensors import CONTROL_NAMES, SENSOR_NAMES, SENSORS, blank_controls
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.torcs import protocol
from gumption.racing.torcs.installation import SETTING

import scr

CAPTURE = Path(__file__).parents[3] / "shared" / "data" / "torcs" / "scr-capture.txt"
GOOD = scr.datagram(scr.Rails().sensors())
posix_only = pytest.mark.skipif(os.name != "posix", reason="launches a shell script")


def joined(server, **options):
    return closing(gym.make("gumption/Torcs-v0", port=server.port, **options))


def servers_under(process):
    return [child for child in process.children(recursive=True) if "-r" in child.cmdline()]


@pytest.fixture
def installed(tmp_path, monkeypatch, oval_xml):
    monkeypatch.setenv(SETTING, str(script := scr.install(tmp_path / "torcs", oval_xml)))
    return script


@pytest.mark.skipif(not CAPTURE.exists(), reason="needs the shared data")
def test_every_recorded_datagram_is_read():
    lines = [line[3:] for line in CAPTURE.read_text().splitlines() if line.startswith("S< (")]
    rows = np.array([protocol.readings(line.replace("\\0", "\0").encode()) for line in lines])
    first = rows.view(SENSORS)[0, 0]
    assert (first["angle"], first["distFromStart"], first["track"][5]) == (
        0.0149152,
        1957.56,
        63.4035,
    )
    assert first["wheelSpinVel"].tolist() == [0, 0, 2.31036, -2.40034]


def test_sensors_are_read_by_name_in_any_order():
    sensors = scr.Rails().sensors() | {"speedX": [1.5e-7], "img": [1, 2, 3]}
    backwards = scr.datagram(dict(reversed(sensors.items())))
    assert np.array(protocol.readings(backwards)).view(SENSORS)["speedX"] == 1.5e-7


@given(st.integers(0, len(GOOD)), st.integers(0, 30), st.binary(max_size=10))
def test_a_damaged_datagram_is_whole_or_nothing(start, length, junk):
    numbers = protocol.readings(GOOD[:start] + junk + GOOD[start + length :])
    assert numbers is None or np.isfinite(np.array(numbers).view(SENSORS).view(float)).all()


def test_a_snakeoil_program_drives_by_its_own_names():
    with scr.serving(ticks=4) as server, joined(server) as env:
        env.reset()
        controls = {"accel": 0.5, "gear": 2, "steer": -0.25, "focus": [-90, 0], "meta": 0}
        steps = [env.step(controls) for _ in range(4)]
    assert server.greetings[0].startswith(b"SCR(init -90 -60")
    assert server.heard[0] == controls | {"focus": -90, "brake": 0, "clutch": 0}
    assert [step[0]["distRaced"] for step in steps[:3]] == [0.5, 1, 1.5]
    assert [step[3] for step in steps] == [False, False, False, True]


def test_lost_late_and_malformed_datagrams_leave_actions_in_step():
    def mangle(tick, own):
        spoiled = {2: [], 4: [own[:200]], 6: [b"\xff junk", own, own.replace(b"7.5", b"nan")]}
        return spoiled.get(tick, [own])

    with scr.serving(ticks=10, mangle=mangle, wait=0.2) as server, joined(server) as env:
        seen = [env.reset()[0]]
        while not (step := env.step({"accel": 1, "steer": seen[-1]["distRaced"] / 10}))[3]:
            seen.append(step[0])
    assert [each["distRaced"] for each in seen] == [0, 1, 3, 5, 6, 7, 8, 9]
    assert [round(10 * action["steer"]) for action in server.heard] == [0, 1, 3, 5, 6, 7, 8, 9]


def test_a_slow_client_skips_to_the_latest_tick():
    with scr.serving(wait=0.01) as server, joined(server) as env:
        env.reset()
        time.sleep(0.5)
        assert env.step([0, 0, 0])[0]["curLapTime"] > 0.1


def test_a_restart_shakes_hands_again():
    with scr.serving() as server, joined(server) as env:
        env.reset()
        assert env.step([0, 1, 0])[0]["distRaced"] == 1
        assert env.reset()[0]["distRaced"] == 0
    assert len(server.greetings) == 2


def test_a_silent_server_is_a_clear_error():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        env = gym.make("gumption/Torcs-v0", port=mute.getsockname()[1], patience=0.1)
        with pytest.raises(GumptionError, match=r"127.0.0.1:\d+ is silent.*race doctor"):
            env.reset()


def test_a_driver_laps_over_udp_as_it_does_in_the_simulator(cloned):
    class Simulated:
        def __init__(self):
            self.cars, self.controls = Simulator([racing.track("meadow")]), blank_controls(1)

        def sensors(self):
            return {name: self.cars.sensors[name].ravel().tolist() for name in SENSOR_NAMES}

        def tick(self, action):
            self.controls[0] = tuple(action.get(name, 0) for name in CONTROL_NAMES)
            self.cars.tick(self.controls)

    with scr.serving(car=Simulated) as server:
        [lap] = racing.drive(cloned.run, laps=1, port=server.port).laps
    assert lap.clean
    assert lap.seconds == pytest.approx(cloned.laps[0].seconds, abs=0.05)


@posix_only
def test_our_own_servers_take_a_port_each_relaunch_and_stop(installed):
    with closing(gym.make("gumption/Torcs-v0", track="oval")) as first:
        first.reset()
        with closing(gym.make("gumption/Torcs-v0", track="Oval")) as second:
            second.reset()
            assert first.step([0, 1, 0])[0]["distRaced"] == 1
            assert second.step([0, 0.5, 0])[0]["distRaced"] == 0.5
        before = servers_under(psutil.Process())
        assert first.reset()[0]["distRaced"] == 0
        after = servers_under(psutil.Process())
    assert before
    assert not set(before) & set(after)
    assert not servers_under(psutil.Process())


@posix_only
def test_a_server_does_not_outlive_a_killed_client(installed):
    program = "from gumption.racing.torcs.session import Torcs; t = Torcs('oval'); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", program], **pipes) as client:
        client.stdout.readline()
        servers = servers_under(psutil.Process(client.pid))
        client.kill()
    assert servers
    _, alive = psutil.wait_procs(servers, timeout=5)
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]


@posix_only
def test_the_doctor_names_what_is_missing(installed):
    assert racing.doctor().to_json()["status"] == "ready"
    installed.write_text(installed.read_text().rsplit("\n", 2)[0] + "\necho no libGL >&2")
    assert "no libGL" in racing.doctor().problem
    (installed.parent / "lib/drivers/scr_server/scr_server.so").unlink()
    found = racing.doctor()
    assert (found.tracks, found.scr_server) == (1, False)
    assert "fmirus/torcs-1.3.7" in str(found)
    with pytest.raises(InputError, match="has no SCR server"):
        racing.demo(torcs=True)
    assert not Path("runs").exists()


@pytest.mark.skipif(SETTING not in os.environ, reason=f"{SETTING} names no real TORCS")
def test_the_real_torcs_agrees_with_the_simulator():
    real, simulated = (
        racing.record("g-track-1", driver="scripted", laps=2, torcs=torcs)
        for torcs in (True, False)
    )
    assert all(lap.clean for lap in real.laps)
    assert real.best_clean == pytest.approx(simulated.best_clean, rel=0.01)

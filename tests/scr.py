"""A stand-in for TORCS's SCR server, on loopback, that keeps to the recorded traffic's form.

Run as a script, it stands in for the `torcs` program too.
"""

import re
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

LAP = 50.0


def datagram(sensors):
    groups = (
        f"({name} {' '.join(f'{v:.6g}' for v in values)})" for name, values in sensors.items()
    )
    return "".join(groups).encode() + b"(x 19.8922)(speedGlobalY 3.31e-05)\0"


class Rails:
    """A car that goes a metre a tick at full throttle."""

    def __init__(self):
        self.raced = self.ticks = 0

    def sensors(self):
        names = "angle damage fuel gear lastLapTime racePos rpm speedX speedY speedZ trackPos z"
        return dict.fromkeys(names.split(), (0,)) | {
            "curLapTime": [0.02 * self.ticks],
            "distFromStart": [self.raced % LAP],
            "distRaced": [self.raced],
            "opponents": [200] * 36,
            "track": [7.5] * 19,
            "wheelSpinVel": [0] * 4,
            "focus": [-1] * 5,
        }

    def tick(self, action):
        self.raced, self.ticks = self.raced + action.get("accel", 0), self.ticks + 1


class Server:
    """`mangle` gives the datagrams to send in place of each tick's own."""

    def __init__(self, car=Rails, port=0, ticks=10**6, mangle=lambda tick, own: [own], wait=5.0):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", port))
        self.port, self.heard, self.greetings = self.socket.getsockname()[1], [], []
        self._car, self._ticks, self._mangle, self._wait = car, ticks, mangle, wait

    def serve(self):
        with suppress(OSError):
            while self._race():
                self.socket.sendto(b"***restart***\0", self._client)
            self.socket.sendto(b"***shutdown***\0", self._client)

    def _race(self):
        self.socket.settimeout(10)
        greeting = b""
        while not greeting.startswith(b"SCR"):
            greeting, self._client = self.socket.recvfrom(1000)
        self.greetings.append(greeting)
        self.socket.sendto(b"***identified***\0", self._client)
        self.socket.settimeout(self._wait)
        car, action = self._car(), {}
        for tick in range(self._ticks):
            for each in self._mangle(tick, datagram(car.sensors())):
                self.socket.sendto(each, self._client)
            with suppress(TimeoutError):  # It then repeats the last action.
                pairs = re.findall(r"\((\w+) (\S+)\)", self.socket.recv(1000).decode())
                self.heard.append(action := {name: float(value) for name, value in pairs})
            if action.get("meta"):
                return True
            car.tick(action)
        return False


@contextmanager
def serving(**options):
    server = Server(**options)
    threading.Thread(target=server.serve, daemon=True).start()
    with server.socket:
        yield server


def install(folder, track_xml, *, with_server=True):
    """An installation whose one track is `oval`. Returns its `torcs` script."""
    (track := folder / "data/tracks/road/oval").mkdir(parents=True)
    (track / "oval.xml").write_text(track_xml)
    (driver := folder / "lib/drivers/scr_server").mkdir(parents=True)
    if with_server:
        (driver / "scr_server.so").touch()
    lines = ["#!/bin/sh", f"prefix={folder}", "LIBDIR=${prefix}/lib", "DATADIR=$prefix/data"]
    (script := folder / "torcs").write_text(
        "\n".join([*lines, f'"{sys.executable}" "{__file__}" "$@"\n'])
    )
    script.chmod(0o755)
    return script


if __name__ == "__main__":
    index = re.search(r'name="idx" val="(\d)"', Path(sys.argv[2]).read_text())[1]
    Server(port=3001 + int(index), wait=60).serve()

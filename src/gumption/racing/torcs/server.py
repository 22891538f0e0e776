"""A headless TORCS that we own. It has its own home folder, and never outlives this process."""

import os
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import filelock
import jinja2

from gumption.core.errors import GumptionError, InputError, unknown_name
from gumption.core.files import cache_folder, writing
from gumption.racing.torcs.client import LOOPBACK
from gumption.racing.torcs.installation import drivable_torcs
from gumption.racing.torcs.protocol import FIRST_PORT

MOST_SERVERS = 10
_LAPS = 1000
_REPLY_MICROSECONDS = 600_000_000  # It waits for us, so a run repeats exactly.
# However we end, the pipe closes, and the watcher ends the process group that it is in.
_WATCHED = 'exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null'


class Server:
    def __init__(self, track: str) -> None:
        self._torcs = drivable_torcs()
        if (file := self._torcs.tracks.get(track.lower())) is None:
            raise unknown_name("TORCS track", track, self._torcs.tracks)
        self._process: subprocess.Popen[bytes] | None = None
        with ExitStack() as held:
            self.port = _reserve_port(held)
            self._home = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="torcs-")))
            self._race = self._home / "race.xml"
            with writing(self._race):
                self._race.write_text(race_file(file, self.port - FIRST_PORT), encoding="utf-8")
            self._held = held.pop_all()

    def launch(self) -> None:
        """Begin a new race. Headless TORCS crashes when it is asked to restart one."""
        self.stop()
        command = [self._torcs.launcher, "-r", self._race, "-t", str(_REPLY_MICROSECONDS)]
        with (self._home / "log").open("wb") as log:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, "sh", *map(str, command)],
                env={**os.environ, "HOME": str(self._home)},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def failure(self) -> GumptionError:
        last = (self._home / "log").read_text(errors="replace").strip().splitlines()[-5:]
        return GumptionError("\n".join(["TORCS stopped answering. Its last words:", *last]))

    def stop(self) -> None:
        if self._process is not None:
            with self._process, suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None

    def close(self) -> None:
        self.stop()
        self._held.close()


def race_file(track_file: Path, index: int = 0) -> str:
    """A practice session for the SCR car that listens on port 3001 + `index`."""
    template = jinja2.Template(Path(__file__).with_name("race.xml").read_text(), autoescape=True)
    category = track_file.parents[1].name
    return str(template.render(track=track_file.stem, category=category, index=index, laps=_LAPS))


def _reserve_port(held: ExitStack) -> int:
    """The lock keeps the port ours between one race and the next."""
    for port in range(FIRST_PORT, FIRST_PORT + MOST_SERVERS):
        lock = filelock.FileLock(cache_folder() / f"scr-{port}.lock", blocking=False)
        with suppress(OSError), ExitStack() as attempt:
            attempt.enter_context(lock)
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind((LOOPBACK, port))
            held.push(attempt.pop_all())
            return port
    raise InputError(f"All {MOST_SERVERS} SCR ports from {FIRST_PORT} are in use.")

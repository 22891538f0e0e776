"""Where TORCS is on this machine, and whether it can be driven."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from gumption.core.errors import InputError

SETTING = "GUMPTION_TORCS"
_USUAL_FOLDERS = ("/usr/local/bin", "/usr/local/games", "/usr/games")
_GET_A_SERVER = (
    "Build TORCS 1.3.7 with the SCR patch, as in https://github.com/fmirus/torcs-1.3.7, and set "
    f"{SETTING} to its `torcs` script. That server listens on every network interface unless "
    "you bind it to loopback."
)


@dataclass(frozen=True)
class Installation:
    launcher: Path
    libraries: Path
    data: Path

    @property
    def has_server(self) -> bool:
        return (self.libraries / "drivers/scr_server/scr_server.so").is_file()

    @property
    def tracks(self) -> dict[str, Path]:
        files = self.data.glob("tracks/*/*/*.xml")
        return {file.stem.lower(): file for file in sorted(files) if file.stem == file.parent.name}


def find_torcs() -> Installation | None:
    """The one that the setting names, or else the first with an SCR server, or else the first."""
    if named := os.environ.get(SETTING):
        if (chosen := _described_by(Path(named).expanduser())) is None:
            raise InputError(f"{SETTING} is {named}, which is not TORCS's `torcs` script.")
        return chosen
    launchers = (shutil.which("torcs", path=folder) for folder in (None, *_USUAL_FOLDERS))
    found = filter(None, (_described_by(Path(each)) for each in launchers if each))
    return max(found, key=lambda each: each.has_server, default=None)


def drivable_torcs() -> Installation:
    if (torcs := find_torcs()) is None:
        raise InputError(f"TORCS is not installed. {_GET_A_SERVER}")
    if not torcs.has_server:
        raise InputError(f"The TORCS at {torcs.launcher} has no SCR server. {_GET_A_SERVER}")
    return torcs


def installed_tracks() -> dict[str, Path]:
    return torcs.tracks if (torcs := find_torcs()) else {}


def _described_by(launcher: Path) -> Installation | None:
    """The script begins by assigning its folders, so they can be had without running it."""
    try:
        with launcher.open(errors="replace") as file:
            script = file.read(10_000)
    except OSError:
        return None
    values: dict[str, str] = {}
    for name, value in re.findall(r"^(\w+)=(.*)$", script, re.MULTILINE):
        values[name] = re.sub(r"\$\{?(\w+)\}?", lambda used: values.get(used[1], ""), value)
    if not {"LIBDIR", "DATADIR"} <= values.keys():
        return None
    return Installation(launcher.absolute(), Path(values["LIBDIR"]), Path(values["DATADIR"]))

"""`gumption race doctor`."""

from dataclasses import dataclass
from typing import Any

from gumption.core.errors import GumptionError
from gumption.racing.torcs.installation import drivable_torcs, find_torcs
from gumption.racing.tracks.finding import DEFAULT_TORCS_TRACK


@dataclass(frozen=True)
class Diagnosis:
    torcs: str | None
    tracks: int
    scr_server: bool
    gamepad: str | None
    problem: str | None
    """What stands in the way of `--torcs`, and its mend."""

    def to_json(self) -> dict[str, Any]:
        return {"status": "missing" if self.problem else "ready", **vars(self)}

    def __str__(self) -> str:
        findings = {
            "Simulator": "ready, and it needs nothing below",
            "TORCS": f"{self.torcs}, with {self.tracks} tracks" if self.torcs else "not found",
            "SCR server": "installed" if self.scr_server else "missing",
            "Gamepad": self.gamepad or "none, so `record` takes the keyboard",
        }
        verdict = self.problem or "A test race started and answered, so --torcs will work."
        return "\n".join([*(f"{name:<12}{found}" for name, found in findings.items()), "", verdict])


def doctor() -> Diagnosis:
    """Say what is installed and what is missing. With an SCR server, it starts a test race."""
    from gumption.racing.cockpit import plugged_in
    from gumption.racing.torcs.session import Torcs

    torcs = problem = None
    try:
        torcs = find_torcs()
        Torcs(next(iter(drivable_torcs().tracks), DEFAULT_TORCS_TRACK)).close()
    except GumptionError as error:
        problem = str(error)
    pad = plugged_in()
    if torcs is None:
        return Diagnosis(None, 0, False, pad and pad.name, problem)
    return Diagnosis(
        str(torcs.launcher), len(torcs.tracks), torcs.has_server, pad and pad.name, problem
    )

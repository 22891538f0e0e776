"""`gumption/Racing-v0` and `gumption/Torcs-v0`: one environment, on either kind of car."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector.utils import batch_space

from gumption.core.errors import InputError, unknown_name
from gumption.core.settings import is_finite
from gumption.racing.aids import shift
from gumption.racing.sensors import (
    CONTROL_NAMES,
    RAYS,
    SENSOR_NAMES,
    SENSORS,
    TICK,
    Cars,
    Records,
    blank_controls,
)
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.torcs.client import LOOPBACK, PATIENCE
from gumption.racing.torcs.session import Torcs
from gumption.racing.tracks import finding
from gumption.racing.tracks.track import Track

Observation = dict[str, Any]
_PEDALS = ("steer", "accel", "brake")
_PICTURE = (640, 400)


def _spaces() -> tuple[gym.Space[Any], gym.Space[Any]]:
    sensors = [(n, Box(-np.inf, np.inf, SENSORS[n].shape, np.float64)) for n in SENSOR_NAMES]
    return Dict(sensors), Box(np.array([-1, 0, 0], np.float32), 1)


class Racing(gym.Env[Observation, Any]):
    """An observation has SCR's sensors by name. The reward is the metres gained.

    An action is (steer, accel, brake), with automatic gears, or a mapping of SCR's controls.
    With `off_track_ends`, leaving the track ends the episode.
    """

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": round(1 / TICK)}  # type: ignore[misc]

    def __init__(
        self,
        start: Callable[[], Cars],
        track: Callable[[], Track],
        off_track_ends: bool = True,
        render_mode: str | None = None,
    ) -> None:
        self.observation_space, self.action_space = _spaces()
        self.render_mode, self._off_track_ends = render_mode, off_track_ends
        self._start, self._track = start, track
        self._cars: Cars | None = None
        self._view: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        is_new, self._cars = self._cars is None, self._cars or self._start()
        if isinstance(self._cars, Simulator):
            self._cars.random, is_new = self.np_random, False
        if not is_new:
            self._cars.restart(np.ones(1, bool))
        return _named(self._cars.sensors[0]), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if (cars := self._cars) is None:
            raise gym.error.ResetNeeded("Call reset() before step().")
        if isinstance(action, Mapping) and action.get("meta"):
            return _named(cars.sensors[0]), 0.0, False, True, {}
        controls = _manual(action) if isinstance(action, Mapping) else _automatic(cars, action)
        [metres], [off] = _advanced(cars, controls)
        ended = bool(off and self._off_track_ends)
        return _named(cars.sensors[0]), float(metres), ended, bool(cars.retired[0]), {}

    def render(self) -> Any:
        from gumption.racing.view import View

        if self.render_mode is None or self._cars is None:
            return None
        self._view = self._view or View(self._track(), _PICTURE)
        return self._view.picture(self._cars.sensors[0])

    def close(self) -> None:
        if self._cars is not None:
            self._cars.close()
        self._cars = None


def _simulator(track: Track, count: int, variety: float = 0.0, **options: Any) -> Simulator:
    if not (is_finite(variety) and 0 <= variety < 1):
        raise InputError(f"variety is a share from 0 to under 1, such as 0.04, not {variety!r}.")
    return Simulator([track], count, variety=variety, **options)


def simulated(
    track: finding.TrackSource = finding.DEFAULT_TRACK,
    rays: Sequence[float] = RAYS,
    scatter: bool = False,
    variety: float = 0.0,
    **options: Any,
) -> Racing:
    circuit = finding.track(track)
    cars = _simulator(circuit, 1, variety, scatter=scatter, rays=rays)
    return Racing(lambda: cars, lambda: circuit, **options)


def real(
    track: str = finding.DEFAULT_TORCS_TRACK,
    rays: Sequence[float] = RAYS,
    host: str = LOOPBACK,
    port: int | None = None,
    patience: float = PATIENCE,
    **options: Any,
) -> Racing:
    """It launches its own TORCS, unless it is given the `port` of one."""
    start = partial(Torcs, track, host=host, port=port, rays=rays, patience=patience)
    return Racing(start, partial(finding.track, track), **options)


simulated.metadata = real.metadata = Racing.metadata  # type: ignore[attr-defined]


class RacingFleet(gym.vector.VectorEnv[Observation, Any, Any]):
    """Many simulated cars in one call. One whose episode ended starts again at the next step."""

    metadata: ClassVar = {"autoreset_mode": gym.vector.AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int,
        max_episode_steps: int,
        track: finding.TrackSource = finding.DEFAULT_TRACK,
        off_track_ends: bool = True,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            raise InputError('To render many cars, give vectorization_mode="sync".')
        self.num_envs, self._limit, self._off_track_ends = (
            num_envs,
            max_episode_steps,
            off_track_ends,
        )
        self.single_observation_space, self.single_action_space = _spaces()
        self.observation_space, self.action_space = (batch_space(s, num_envs) for s in _spaces())
        self._cars = _simulator(finding.track(track), num_envs, **options)
        self._age, self._ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._cars.random, self._age[:], self._ended[:] = self.np_random, 0, False
        self._cars.restart(~self._ended)
        return _named(self._cars.sensors), {}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        metres, off = _advanced(self._cars, _automatic(self._cars, actions))
        if (new := self._ended).any():
            self._cars.restart(new)
        self._age = np.where(new, 0, self._age + 1)
        terminated, truncated = off & ~new & self._off_track_ends, self._age >= self._limit
        self._ended = terminated | truncated
        return _named(self._cars.sensors), metres * ~new, terminated, truncated, {}


def _named(sensors: Records) -> Observation:
    return {name: np.array(sensors[name]) for name in SENSOR_NAMES}


def _advanced(cars: Cars, controls: Records) -> tuple[Any, Any]:
    if not np.isfinite(controls.view(float)).all():
        raise InputError("A control is NaN or infinite.")
    before = cars.sensors["distRaced"].copy()
    cars.tick(controls)
    return cars.sensors["distRaced"] - before, np.abs(cars.sensors["trackPos"]) > 1


def _automatic(cars: Cars, actions: Any) -> Records:
    controls = blank_controls(count := len(cars.sensors))
    try:
        rows = np.asarray(actions, float).reshape(count, len(_PEDALS))
    except TypeError, ValueError:
        raise InputError(
            f"Expected (steer, accel, brake) for each car, not {actions!r:.60}."
        ) from None
    for name, column in zip(_PEDALS, rows.T, strict=True):
        controls[name] = column
    shift(cars.sensors, controls)
    return controls


def _manual(action: Mapping[str, Any]) -> Records:
    """Of a list, such as SnakeOil's `focus`, the server reads only the first."""
    controls = blank_controls(1)
    for name in action.keys() - {"meta"}:
        if name not in CONTROL_NAMES:
            raise unknown_name("control", name, [*CONTROL_NAMES, "meta"])
        try:
            controls[name] = np.asarray(action[name], float).flat[0]
        except TypeError, ValueError, IndexError:
            raise InputError(f"{name} takes a number, not {action[name]!r:.60}.") from None
    return controls

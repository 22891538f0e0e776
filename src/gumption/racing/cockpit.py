"""A person at the wheel: a window at real-time pace, and a gamepad or the keyboard."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pygame

from gumption.core.errors import GumptionError, InputError
from gumption.core.kernels import Array
from gumption.racing.laps import ticking
from gumption.racing.sensors import TICK, Cars, Records
from gumption.racing.tracks.track import Track
from gumption.racing.view import View
from gumption.rl.animation import window

DEAD_ZONE = 0.12
_SIZE = (960, 640)
_FULL_TRAVEL = 32_767
_TURN_IN, _PRESS = 2.5, 6.0  # A key is all or nothing, so it moves its control this much a second.
_SLACK = 0.1  # A server that keeps real time itself sends in bursts, and must not be kept waiting.

_LEFT, _RIGHT = {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}
_UP, _DOWN = {pygame.K_UP, pygame.K_w}, {pygame.K_DOWN, pygame.K_s, pygame.K_SPACE}


class Keyboard:
    name, hint = "keyboard", "arrows drive\nR restarts\nEsc stops"

    def __init__(self) -> None:
        self._held: set[int] = set()
        self._command = np.zeros(2)

    def notice(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._held.add(event.key)
        elif event.type == pygame.KEYUP:
            self._held.discard(event.key)

    def command(self) -> Array:
        left, right, up, down = (bool(self._held & keys) for keys in (_LEFT, _RIGHT, _UP, _DOWN))
        wanted = np.array([left - right, -1 if down else up])
        is_returning = wanted * self._command <= 0
        most = TICK * np.array([_TURN_IN, _PRESS]) * (1 + is_returning)
        self._command += np.clip(wanted - self._command, -most, most)
        return self._command


class Gamepad:
    """SDL gives every make of pad an Xbox pad's layout."""

    name, hint = "gamepad", "stick, triggers\nBack restarts\nStart stops"

    def __init__(self, device: Any) -> None:
        self._device = device  # Its events stop when it is let go.
        self._axes: dict[int, float] = defaultdict(float)

    def notice(self, event: pygame.Event) -> None:
        if event.type == pygame.CONTROLLERAXISMOTION:
            self._axes[event.axis] = past_dead_zone(event.value / _FULL_TRAVEL)
        elif event.type == pygame.CONTROLLERDEVICEREMOVED and not self._device.attached():
            raise GumptionError("The gamepad was unplugged.")

    def command(self) -> Array:
        stick = self._axes[pygame.CONTROLLER_AXIS_LEFTX]
        brake = self._axes[pygame.CONTROLLER_AXIS_TRIGGERLEFT]
        pedal = -brake if brake else self._axes[pygame.CONTROLLER_AXIS_TRIGGERRIGHT]
        return np.array([-stick * math.sqrt(abs(stick)), pedal])  # Finer near the middle.


def past_dead_zone(travel: float) -> float:
    """It rises from zero at the zone's edge, with no jump."""
    return math.copysign(min(max(abs(travel) - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1), travel)


def plugged_in() -> Any:
    """The first gamepad, or None."""
    from pygame._sdl2 import controller

    controller.init()
    found = filter(controller.is_controller, range(controller.get_count()))
    return next(map(controller.Controller, found), None)


class Cockpit:
    """With no `device` named, it takes a gamepad if there is one."""

    def __init__(self, track: Track, device: str | None) -> None:
        self._window = window(_SIZE, track.name, "Use --driver scripted.")
        pad = None if device == Keyboard.name else plugged_in()
        if pad is None and device == Gamepad.name:
            self.close()
            raise InputError("No gamepad is plugged in. Plug one in, or use --driver keyboard.")
        self.hands = Keyboard() if pad is None else Gamepad(pad)
        self._view, self._due, self._clock = View(track, _SIZE), -math.inf, math.inf
        self._wants_to_stop = self._wants_to_restart = False

    def drive(self, cars: Cars, laps: int, must_stop: Callable[[Records], object]) -> Records:
        """Until `laps` are done or the person stops. No one is hurried, however long they stand."""
        history, done, clock = [], 0, -math.inf
        for now in ticking(cars, self._command, 1):
            history.append(now)
            done, clock = done + (-TICK < now["curLapTime"][0] < clock), now["curLapTime"][0]
            if must_stop(now) or self._wants_to_stop or done >= laps or cars.retired[0]:
                break
            if self._wants_to_restart:
                cars.restart(np.ones(1, bool))
                self._wants_to_restart = False
        return np.concatenate(history)

    def close(self) -> None:
        pygame.display.quit()

    def _command(self, sensors: Records) -> Array:
        [sensed] = sensors
        last = [f"last {sensed['lastLapTime']:.2f} s"] if sensed["lastLapTime"] else []
        self._window.blit(self._view.draw(sensed, notes=[*last, "", self.hands.hint]))
        pygame.display.flip()
        self._keep_pace(sensed["curLapTime"])
        for event in pygame.event.get():
            self.hands.notice(event)
            key = event.key if event.type == pygame.KEYDOWN else None
            button = event.button if event.type == pygame.CONTROLLERBUTTONDOWN else None
            self._wants_to_restart |= key == pygame.K_r or button == pygame.CONTROLLER_BUTTON_BACK
            self._wants_to_stop |= (
                key == pygame.K_ESCAPE or button == pygame.CONTROLLER_BUTTON_START
            )
            self._wants_to_stop |= event.type == pygame.QUIT
        return self.hands.command()[None]

    def _keep_pace(self, clock: float) -> None:
        """By the race's own clock, whose ticks vary. After a hold-up it does not rush."""
        elapsed, self._clock = clock - self._clock, clock
        self._due = max(self._due + (elapsed if elapsed > 0 else TICK), time.monotonic())
        time.sleep(max(0, self._due - _SLACK - time.monotonic()))

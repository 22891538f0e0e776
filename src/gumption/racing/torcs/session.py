"""Cars in the real TORCS, with the simulator's interface."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

import numpy as np
from numpy.typing import NDArray

from gumption.racing.aids import load_aids
from gumption.racing.sensors import (
    RAYS,
    Records,
    blank_controls,
    blank_sensors,
    checked_rays,
    numbers,
)
from gumption.racing.torcs.client import LOOPBACK, PATIENCE, Client, ServerSilent
from gumption.racing.torcs.server import Server


class Torcs:
    """A server of our own on `track` for each car, or one car on a server at `port`."""

    def __init__(
        self,
        track: str,
        count: int = 1,
        *,
        host: str = LOOPBACK,
        port: int | None = None,
        rays: Sequence[float] = RAYS,
        patience: float = PATIENCE,
    ) -> None:
        self._rays, self._patience = checked_rays(rays), patience
        self.sensors, self.retired = blank_sensors(count), np.zeros(count, bool)
        self._numbers = numbers(self.sensors)
        if port is not None:
            load_aids()
        with ExitStack() as held:
            owned = range(count if port is None else 0)
            self._servers = [held.enter_context(closing(Server(track))) for _ in owned]
            self._clients = [] if port is None else [Client(host, port, self._rays, patience)]
            held.callback(self._hang_up)
            self._clients += [self._launched(server) for server in self._servers]
            for car in range(count):
                self._join(car)
            self.close = held.pop_all().close

    def tick(self, controls: Records, *, look: bool = True) -> None:
        racing = np.flatnonzero(~self.retired).tolist()
        for car in racing:
            self._clients[car].send(controls[car].item())
        for car in racing:
            with self._explained(car):
                self._note(car, self._clients[car].receive())

    def restart(self, which: NDArray[np.bool_]) -> None:
        cars = np.flatnonzero(which).tolist()
        for car in cars:
            if self._servers:
                self._clients[car].close()
                self._clients[car] = self._launched(self._servers[car])
            while not (self._servers or self.retired[car]):  # Until the server has heard.
                self._clients[car].send(blank_controls(1).item(), restart=True)
                self._note(car, self._clients[car].receive())
        for car in cars:
            self._join(car)

    def _hang_up(self) -> None:
        for client in self._clients:
            client.close()

    def _launched(self, server: Server) -> Client:
        server.launch()
        return Client(LOOPBACK, server.port, self._rays, self._patience, server.is_alive)

    def _join(self, car: int) -> None:
        with self._explained(car):
            self._note(car, self._clients[car].join())

    def _note(self, car: int, readings: list[float] | None) -> None:
        self.retired[car] = readings is None
        if readings:
            self._numbers[car] = readings

    @contextmanager
    def _explained(self, car: int) -> Iterator[None]:
        try:
            yield
        except ServerSilent as silence:
            raise (self._servers[car].failure() if self._servers else silence) from None

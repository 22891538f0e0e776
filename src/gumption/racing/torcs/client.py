"""One car's conversation with an SCR server."""

import select
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from gumption.core.errors import GumptionError, InputError
from gumption.racing.torcs import protocol

LOOPBACK = "127.0.0.1"
PATIENCE = 10.0
_GREET_EVERY = 0.02
_LARGEST_DATAGRAM = 65_535


class ServerSilent(GumptionError):  # noqa: N818 - It names a state, as `WorkerLost` does.
    """Nothing that makes sense came from the server in time."""


class Client:
    """`is_alive` says whether the server's process still runs, where that can be known."""

    def __init__(
        self,
        host: str,
        port: int,
        rays: Sequence[float],
        patience: float = PATIENCE,
        is_alive: Callable[[], bool] = lambda: True,
    ) -> None:
        self._address, self._greeting = f"{host}:{port}", protocol.greeting(rays)
        self._patience, self._is_alive = patience, is_alive
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.connect((host, port))  # So that no other sender is heard.
        except (OSError, OverflowError) as error:
            self.close()
            raise InputError(f"{self._address} is not an address to race at: {error}.") from None
        self._socket.setblocking(False)

    def join(self) -> list[float] | None:
        """Greet the server until the race begins. A greeting that comes too early is lost."""
        return self._await(greet=True)

    def send(self, controls: Sequence[float], *, restart: bool = False) -> None:
        self._send(protocol.action(controls, restart=restart))

    def receive(self) -> list[float] | None:
        """The latest sensors, or None at the end of the race.

        An action is never sent twice. The server reads one a tick, so each later one would lag.
        """
        return self._await(greet=False)

    def close(self) -> None:
        self._socket.close()

    def _await(self, *, greet: bool) -> list[float] | None:
        deadline, heard = time.monotonic() + self._patience, False
        while time.monotonic() < deadline and self._is_alive():
            if not select.select([self._socket], [], [], _GREET_EVERY)[0] and greet:
                self._send(self._greeting)
            for datagram in reversed(self._waiting()):
                heard, greet = True, greet and not datagram.startswith(protocol.IDENTIFIED)
                if datagram.startswith((protocol.RESTART, protocol.SHUTDOWN)):
                    return None
                if numbers := protocol.readings(datagram):
                    return numbers
        fault = "sent nothing that reads as sensors" if heard else "is silent"
        raise ServerSilent(
            f"The SCR server at {self._address} {fault}. Check that a race with the scr_server "
            "driver is running there, and see `gumption race doctor`."
        )

    def _waiting(self) -> list[bytes]:
        datagrams = []
        while True:
            try:
                datagrams.append(self._socket.recv(_LARGEST_DATAGRAM))
            except BlockingIOError, ConnectionError:  # The second: no one was listening yet.
                return datagrams

    def _send(self, datagram: bytes) -> None:
        with suppress(ConnectionError):
            self._socket.send(datagram)

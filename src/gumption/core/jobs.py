"""Long jobs, each whole in one process: here, in helper processes, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from gumption.core.errors import GumptionError, InputError, import_extra
from gumption.core.text import Progress
from gumption.core.workers import start_helper

_CONNECT_SECONDS = 10


class WorkerLost(GumptionError):  # noqa: N818 - It is also yielded as a result.
    """The job's process died under it, and did so again when it was tried once more."""


class Jobs(Protocol):
    @property
    def lanes(self) -> int:
        """How many jobs can run at once."""

    def run[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | WorkerLost]]:
        """Yield results as they come. An item is taken only when a lane is free for it."""


@contextmanager
def job_pool(
    helpers: int,
    cluster: str | None = None,
    *,
    modules: Sequence[Path] = (),
    warm: Callable[[], object] | None = None,
    progress: Progress = lambda line: None,
) -> Iterator[Jobs]:
    """With no helpers and no cluster, jobs run in this process. A cluster is sent `modules`.

    Helpers call `warm` at once, to get their imports out of the way.
    """
    if cluster is not None and not cluster.strip():
        raise InputError("--cluster needs a scheduler's address, such as tcp://10.0.0.1:8786.")
    if cluster is None and not helpers:
        yield _Here()
        return
    with closing(
        _Cluster(cluster, modules, progress) if cluster else _Helpers(helpers, warm)
    ) as pool:
        yield pool


class _Here:
    lanes = 1

    def run[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | WorkerLost]]:
        return ((item, function(item)) for item in items)


class _Helpers:
    def __init__(self, count: int, warm: Callable[[], object] | None) -> None:
        self.lanes = count
        self._idle = [start_helper() for _ in range(count)]
        for helper in self._idle if warm else ():
            helper.submit(warm)
        self._busy: dict[Future[Any], Any] = {}

    def run[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | WorkerLost]]:
        for abandoned in self._busy.values():  # By a caller that was interrupted.
            abandoned.shutdown(kill_workers=True)
        self._busy.clear()
        self._idle += [start_helper() for _ in range(self.lanes - len(self._idle))]
        return _as_they_come(self, function, items)

    def submit[Item, Result](
        self, function: Callable[[Item], Result], item: Item
    ) -> Future[Result]:
        helper = self._idle.pop()
        try:
            future: Future[Result] = helper.submit(function, item)
        except BrokenExecutor:  # It was killed while idle.
            future = (helper := start_helper()).submit(function, item)
        self._busy[future] = helper
        return future

    def collect[Result](self, future: Future[Result]) -> Result:
        self._idle.append(self._busy.pop(future))
        try:
            return future.result()
        except BrokenExecutor:
            self._idle[-1] = start_helper()
            raise

    def close(self) -> None:
        for helper in (*self._idle, *self._busy.values()):
            helper.shutdown(kill_workers=True)


class _Cluster:
    def __init__(self, address: str, modules: Sequence[Path], progress: Progress) -> None:
        self._dask = import_extra("distributed", "cluster", "--cluster")
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        if not self._client.nthreads():
            progress("Waiting for a worker to join the scheduler…")
            self._client.wait_for_workers(1)
        for module in modules:
            self._client.upload_file(str(module), load=False)
        self._executor = self._client.get_executor(pure=False)

    @property
    def lanes(self) -> int:
        with self._connected():
            return max(1, sum(self._client.nthreads().values()))

    def run[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | WorkerLost]]:
        return _as_they_come(self, function, items)

    def submit[Item, Result](
        self, function: Callable[[Item], Result], item: Item
    ) -> Future[Result]:
        import cloudpickle

        # Sealed, so that the scheduler neither rearranges a job nor imports what it needs.
        with self._connected():
            future: Future[Result] = self._executor.submit(
                _unseal, cloudpickle.dumps((function, item))
            )
        return future

    def collect[Result](self, future: Future[Result]) -> Result:
        with self._connected():
            try:
                return future.result()
            except self._dask.KilledWorker:  # The scheduler has already tried it again.
                raise WorkerLost("The job killed every worker that took it.") from None

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except GumptionError:
            raise
        except Exception as error:
            raise GumptionError(
                f"The cluster failed. {type(error).__name__}: {error}. Check that the scheduler "
                "is up, and that each worker has this version of Gumption and the environment."
            ) from error


def _as_they_come[Item, Result](
    pool: _Helpers | _Cluster, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | WorkerLost]]:
    running: dict[Future[Result], tuple[Item, bool]] = {}
    waiting = iter(items)
    while True:
        for _, item in zip(range(pool.lanes - len(running)), waiting, strict=False):
            running[pool.submit(function, item)] = item, False
        if not running:
            return
        # Now and then it looks up, in case more workers have joined.
        for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
            item, is_retry = running.pop(future)
            outcome: Result | WorkerLost
            try:
                outcome = pool.collect(future)
            except WorkerLost as lost:
                outcome = lost
            except BrokenExecutor:
                if not is_retry:
                    running[pool.submit(function, item)] = item, True
                    continue
                outcome = WorkerLost("Its worker process died twice, or could not load the job.")
            yield item, outcome


def _unseal(job: bytes) -> Any:
    function, item = pickle.loads(job)
    return function(item)

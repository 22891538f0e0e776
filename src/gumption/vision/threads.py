"""Work that releases the interpreter's lock, shared between threads. Results keep their order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from gumption.core.settings import check_at_least
from gumption.core.workers import core_count


def thread_count(workers: int | None) -> int:
    check_at_least(workers=(workers, 1))
    return workers or core_count()


def shared[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """For jobs of a few milliseconds. The caller works too, so nobody waits to be woken."""
    if (helpers := min(threads, len(items)) - 1) < 1:
        return list(map(function, items))
    waiting, results = iter(range(len(items))), {}

    def work() -> None:
        for index in waiting:
            results[index] = function(items[index])

    with ThreadPoolExecutor(helpers) as pool:
        helping = [pool.submit(work) for _ in range(helpers)]
        work()
    for each in helping:
        each.result()
    return [results[index] for index in range(len(items))]


def streamed[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result]:
    """Like `map`, and only a few items ahead of its reader, so `items` may be endless."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(function, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

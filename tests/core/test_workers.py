import os

import pytest

from gumption import GumptionError
from gumption.core.workers import Workers


def test_results_keep_their_order_across_processes():
    with Workers(3) as workers:
        results = workers.map(lambda item: (item**2, os.getpid()), range(7))
    squares, processes = zip(*results, strict=True)
    assert squares == (0, 1, 4, 9, 16, 25, 36)
    assert len(set(processes)) == 3


def test_a_helpers_error_reaches_the_caller():
    with Workers(2) as workers, pytest.raises(ZeroDivisionError):
        workers.map(lambda item: 1 / item, [1, 0])


def test_a_dead_helper_is_a_message():
    with Workers(2) as workers, pytest.raises(GumptionError, match="--workers 1"):
        workers.map(lambda fatal: fatal and os._exit(1), [False, True])

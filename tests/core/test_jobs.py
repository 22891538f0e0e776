import os

from gumption.core.jobs import WorkerLost, job_pool


def test_a_job_that_kills_its_worker_is_lost_and_the_rest_go_on():
    with job_pool(2) as pool:
        results = dict(pool.run(lambda n: os._exit(1) if n == 2 else n * n, range(5)))
    assert isinstance(results.pop(2), WorkerLost)
    assert results == {0: 0, 1: 1, 3: 9, 4: 16}


def test_workers_stay_warm_and_take_items_only_when_free():
    taken = []
    with job_pool(2) as pool:
        results = pool.run(lambda _: os.getpid(), (taken.append(n) for n in range(6)))
        first = next(results)
        assert len(taken) == 2
        assert len({first[1], *(process for _, process in results)}) == 2

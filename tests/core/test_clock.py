from gumption.core import clock


def test_pauses_are_left_out_of_counted_time_only(monkeypatch):
    now = [10.0]
    monkeypatch.setattr(clock.time, "perf_counter", lambda: now[0])
    watch = clock.Stopwatch(started=9.0)
    with watch.paused():
        now[0] += 5
    now[0] += 2
    assert (watch.wall, watch.counted) == (8.0, 3.0)

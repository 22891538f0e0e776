import signal

import pytest

from gumption.core.interrupts import deferred_interrupt


def test_the_first_interrupt_is_a_request_and_the_second_is_not():
    before = signal.getsignal(signal.SIGINT)
    with deferred_interrupt() as requested:
        signal.raise_signal(signal.SIGINT)
        assert requested.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is before

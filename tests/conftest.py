import os
import signal

import pytest
from hypothesis import settings

os.environ["JAX_PLATFORMS"] = "cpu"  # A GPU rounds otherwise, and does not repeat exactly.
os.environ["OMP_NUM_THREADS"] = "1"  # Its threads would spin on the other tests' core.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore Ctrl-C.
settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_no_screen(tmp_path_factory):
    """xdist's workers share the cache, or each would compile the same learners."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ.setdefault("GUMPTION_CACHE", str(shared / "cache"))
    os.environ["SDL_VIDEODRIVER"] = "dummy"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cartpole(tmp_path_factory, _own_cache_and_no_screen):
    """A finished run. Tests that change it work on a copy."""
    from gumption import train

    return train("CartPole-v1", out=tmp_path_factory.mktemp("cartpole"), workers=1)

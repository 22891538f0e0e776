import cv2
import numpy as np
import pytest
from matplotlib import cbook
from vision.simulated import clutter, save, save_scenes, signs

import gumption


@pytest.fixture(scope="session")
def portrait():
    """Matplotlib's photograph of Grace Hopper, at 256×300."""
    picture = cv2.imread(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))
    return cv2.resize(picture, (256, 300), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("simulated"), np.random.default_rng(0)
    save(folder / "signs", signs(60, rng))
    save(folder / "clutter", [clutter(rng) for _ in range(60)])
    save_scenes(folder / "scenes", 40, rng)
    return folder


@pytest.fixture(scope="session")
def trained(data):
    """A finished run. Tests that change it work on a copy."""
    return gumption.vision.train(
        data / "signs",
        data / "clutter",
        size=16,
        samples=500,
        false_windows=30,
        out=data / "run",
        workers=2,
    )

"""A network from `nets`, with the methods of a scikit-learn learner. It predicts without JAX."""

from typing import Any, Self

import numpy as np

from gumption.nets.design import Design
from gumption.nets.layers import Layer
from gumption.nets.network import Inputs, InputShape, Network, initialise

_FEWEST_ROWS, _BLOCK = 512, 32
_FARTHEST = 6.0  # Standard deviations.


class Neural:
    def __init__(self, settings: dict[str, Any], is_classes: bool, seed: int) -> None:
        self.settings, self.is_classes, self.seed = settings, is_classes, seed

    def fit(self, x: Any, y: Any) -> Self:
        """Rows repeat up to a power of two and columns are padded, so few shapes need compiling."""
        from gumption.nets.fitting import Schedule, fit

        own, rows = self.settings, max(_FEWEST_ROWS, 1 << (len(y) - 1).bit_length())
        taken = np.arange(rows) % len(y)
        self.classes_: Any = np.unique(y) if self.is_classes else y[:1]
        labels = self.classes_.searchsorted(y)
        targets = labels.astype(np.int32) if self.is_classes else y[:, None].astype(np.float32)
        inputs = _inputs(x[taken])
        shape, random = InputShape(inputs.vector.shape[2]), np.random.default_rng(self.seed)
        schedule = Schedule(
            learning_rate=own["rate"],
            weight_decay=0.3,
            dropout=own["dropout"],
            batch_size=max(64, rows // 16),
            epochs=own["epochs"],
            held_out=0,
        )
        network = initialise(self._design, shape, len(self.classes_), random)
        loss: Any = "cross_entropy" if self.is_classes else "squared_error"
        fitted = fit(network, inputs, targets[taken], loss, schedule, self.seed).network
        self.layers_ = [list(layer) for layer in fitted.dense]
        return self

    def predict(self, x: Any) -> Any:
        return self._outputs(x)[:, 0]

    def predict_proba(self, x: Any) -> Any:
        from scipy.special import softmax

        return softmax(self._outputs(x), axis=1)

    @property
    def _design(self) -> Design:
        width, slope = self.settings["width"], self.settings["slope"]
        return Design(hidden=(width,), activation=("leaky_relu",), slope=slope, layer_norm=False)

    def _outputs(self, x: Any) -> Any:
        return Network(self._design, (), (), tuple(map(Layer._make, self.layers_)))(_inputs(x))


def _inputs(x: Any) -> Inputs:
    padded = np.pad(x.clip(-_FARTHEST, _FARTHEST), ((0, 0), (0, -x.shape[1] % _BLOCK)))
    return Inputs(padded[:, None].astype(np.float32))

import jax
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from gumption.nets import layers, recurrent
from gumption.nets.design import Design
from gumption.nets.layers import Layer
from gumption.nets.network import Inputs, InputShape, Network, initialise
from gumption.nets.optimiser import Step, descend, initial_moments


def test_a_worked_forward_pass():
    # (1, -7) has a root mean square of 5, so the hidden layer is (0.2 - 0.4, 0 - 0.4).
    dense = (Layer(np.eye(2), np.zeros(2)), Layer(np.array([[10.0], [100]]), np.ones(1)))
    output = Network(Design(), (), (), dense)(Inputs(np.array([[[1.0, -7]]])))
    assert output.item() == pytest.approx(-2 - 40 + 1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("relu", [0, 3]),
        ("leaky_relu", [-0.2, 3]),
        ("tanh", np.tanh([-2, 3])),
        ("sigmoid", expit([-2, 3])),
        ("step", [0, 1]),
    ],
)
def test_activations(name, expected):
    x = np.float32([-2, 3])
    assert layers.activate(x, name, slope=0.1) == pytest.approx(expected, abs=1e-6)
    assert jax.grad(lambda x: layers.activate(x, name, 0.1).sum())(x)[1] > 0


@pytest.mark.parametrize(("kernel", "stride"), [(1, 1), (3, 1), (2, 2), (4, 2), (8, 4)])
def test_patches_make_xlas_convolution(kernel, stride):
    random = np.random.default_rng(0)
    images, filters = random.normal(size=(2, 13, 11, 3)), random.normal(size=(kernel, kernel, 3, 5))
    numbers = ("NHWC", "HWIO", "NHWC")
    oracle = jax.lax.conv_general_dilated(
        images, filters, (stride,) * 2, "VALID", None, None, numbers
    )
    # A filter, cut up as a one-window image, is in the order of any other window.
    matrix = layers.patches(filters.transpose(3, 0, 1, 2), kernel, stride)[:, 0, 0].T
    np.testing.assert_allclose(layers.patches(images, kernel, stride) @ matrix, oracle, atol=1e-4)


def test_max_pooling():
    pooled = layers.max_pool(np.arange(20).reshape(1, 4, 5, 1), 2)
    assert pooled[0, :, :, 0].tolist() == [[6, 8], [16, 18]]


def test_worked_recurrent_steps():
    def gates(*biases):
        return Layer(np.zeros((2, len(biases))), np.array(biases))

    x, state = np.ones((1, 1)), np.array([[0.5]])
    summing = Layer(np.ones((2, 1)), np.zeros(1))
    assert recurrent.advance("rnn", (summing,), x, state) == pytest.approx(np.tanh(1.5))
    gru = recurrent.advance("gru", (gates(0, 1), summing), x, state)
    assert gru == pytest.approx(expit(1) * 0.5 + expit(-1) * np.tanh(1 + 0.5 * 0.5))
    kept = expit(2 + 1) * 3 + expit(1) * np.tanh(0.3)
    lstm = recurrent.advance("lstm", (gates(1, 2, 0.3, -1),), x, np.array([[0.5, 3]]))
    assert lstm[0] == pytest.approx([expit(-1) * np.tanh(kept), kept])


@given(st.sampled_from([None, "rnn", "lstm", "gru"]), st.booleans(), st.booleans())
def test_numpy_and_jax_agree_and_rows_are_independent(memory, pooling, pictures):
    random = np.random.default_rng(0)
    design = Design(memory=memory, pooling=pooling, convolutions=((4, 4, 2), (4, 2, 2)))
    network = initialise(design, InputShape(3, (2, 14, 17) if pictures else None, 2), 2, random)
    inputs = Inputs(
        random.standard_normal((4, 2, 3), np.float32),
        random.integers(256, size=(4, 2, 2, 14, 17), dtype=np.uint8) if pictures else None,
        np.ones((4, 2), bool),
        np.zeros((4, recurrent.state_size(memory, 32)), np.float32),
    )
    alone = [network(jax.tree.map(lambda part, row=row: part[[row]], inputs)) for row in range(4)]
    np.testing.assert_allclose(
        jax.jit(Network.__call__)(network, inputs), np.vstack(alone), atol=1e-5
    )


@pytest.mark.parametrize("memory", ["rnn", "lstm", "gru"])
def test_memory_skips_padding_and_can_be_carried_forward(memory):
    random = np.random.default_rng(0)
    network = initialise(Design(memory=memory), InputShape(3), 2, random)
    vector, state = random.normal(size=(1, 3, 3)), np.zeros((1, recurrent.state_size(memory, 32)))
    real = np.array([[False, True, True]])
    _, carried = network.perceive(Inputs(vector[:, 1:2], None, real[:, 1:2], state))
    stepped = network(Inputs(vector[:, 2:], None, real[:, 2:], carried))
    assert network(Inputs(vector, None, real, state)) == pytest.approx(stepped)


def test_descent_is_clipped_adamw():
    ours = theirs = {"a": np.float32([1, 2]), "b": np.float32([[3]])}
    adamw = optax.adamw(0.1, b2=0.99, weight_decay=0.5)
    oracle = optax.chain(optax.clip_by_global_norm(1.0), adamw)
    moments, state = initial_moments(ours), oracle.init(theirs)
    for size in (0.1, 50.0, -0.3):
        gradient = {"a": np.float32([size, 0.2]), "b": np.float32([[-size]])}
        ours, moments = descend(ours, gradient, moments, Step(0.1, 1.0, 0.5))
        updates, state = oracle.update(gradient, state, theirs)
        theirs = optax.apply_updates(theirs, updates)
    for name in ours:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-5)


def _seeing(pixels, **design):
    shape = InputShape(0, pixels.shape[2:], steps=pixels.shape[1])
    design = Design(convolutions=((8, 4, 4), (8, 2, 1)), **design)
    return initialise(design, shape, 3, np.random.default_rng(0))(Inputs(pixels=pixels))


def test_differences_show_the_latest_frame_and_what_changed():
    frames = np.random.default_rng(0).random((2, 3, 2, 16, 16), np.float32)
    shown = np.concatenate([3 * (frames[:, 2:] - frames[:, :2]), frames[:, 2:]], axis=1)
    assert _seeing(frames, differences=True) == pytest.approx(_seeing(shown), abs=1e-5)


@pytest.mark.parametrize(("placed", "alike"), [(0, True), (2, False), (None, False)])
def test_peaks_see_a_thing_the_same_wherever_it_is(placed, alike):
    pictures = np.zeros((2, 1, 1, 32, 32), np.uint8)
    pictures[0, ..., 9:12, 5:7] = pictures[1, ..., 17:20, 21:23] = 200
    assert np.allclose(*_seeing(pictures, placed_channels=placed), atol=1e-6) == alike

import copy
import pickle

import numpy as np
import pytest

from gradtrace import nn
from gradtrace.autograd import GradtraceError, Value, check, grad, tanh
from support import close, mazur, required


def gradients(loss, layer):
    return np.array([grad(loss, neuron.weights) for neuron in layer.neurons])


def test_the_exact_xor_solution():
    model = nn.MLP.from_weights([np.ones((2, 2)), [1, -2]], [[0, -1], 0])
    X, y = nn.datasets.xor()
    assert [model(x)[0].data for x in X] == model.predict(X)[:, 0].tolist() == [0, 1, 1, 0]
    assert y.tolist() == [0, 1, 1, 0]


def test_mazurs_published_numbers():
    model, loss = mazur()
    assert loss.data == close(0.298371109, 1e-8)
    loss.backward()
    nn.SGD([w for layer in model.layers for n in layer.neurons for w in n.weights], 0.5).step()
    state = model.state_dict()
    assert state["0.weight"].ravel() == close(
        [0.149780716, 0.19956143, 0.24975114, 0.29950229], 1e-7
    )
    assert state["2.weight"].ravel() == close(
        [0.35891648, 0.408666186, 0.51130127, 0.561370121], 1e-7
    )


@pytest.mark.parametrize("expand", [False, True])
def test_the_c0_network(expand):
    weights = [[[0.1, 0.2], [0.3, 0.4]], [[0.5, 0.6], [0.7, 0.8]]]
    model = nn.MLP.from_weights(weights, output="relu", expand=expand)
    cost = nn.sse(model([1, 0.5]), [1, 0])
    assert cost.data == close(0.6516)
    assert gradients(cost, model.layers[0]) == close(np.array([[0.156, 0.078], [0.144, 0.072]]))
    assert gradients(cost, model.layers[1]) == close(np.array([[-0.24, -0.6], [0.216, 0.54]]))
    assert check(cost, {"w1_0_1": 0.078, "w2_1_0": "2 a2_1 step(z2_1) a1_0"}).ok


def test_a_weighted_sum_is_one_node_unless_expanded():
    xs = [Value(1.0), Value(2.0)]
    z = nn.Neuron(2, seed=0)(xs)
    assert (z.op, z.label, len(z.parents)) == ("dot", "z1_0", 5)
    expanded = nn.Neuron(2, seed=0, expand=True)(xs)
    assert [p.op for p in expanded.parents] == ["mul", "mul", None]
    assert expanded.data == close(z.data)


@pytest.mark.parametrize(("activation", "variance"), [("relu", 2 / 200), ("tanh", 2 / 300)])
def test_initial_weights_suit_the_activation(activation, variance):
    assert nn.Layer(200, 100, activation, seed=1).state_dict()["weight"].var() == close(
        variance, 0.05
    )


def test_a_seed_decides_the_weights_and_no_global_state_does():
    before = np.random.get_state()[1].copy()
    a, b, c = ([p.data for p in nn.MLP(2, [3, 1], seed=s).parameters()] for s in (1, 1, 2))
    assert a == b != c
    assert (np.random.get_state()[1] == before).all()


def test_awkward_shapes_work():
    assert len(nn.MLP(3, [1, 2], seed=0)(x for x in (1, 2, 3))) == 2
    neuron = nn.Neuron(10_000, seed=0)
    assert grad(neuron(range(10_000)), neuron.weights) == list(range(10_000))


def test_activations_by_layer_and_as_functions():
    model = nn.MLP(1, [1, 1, 1], ["Leaky ReLU", lambda z: z * tanh(z)], output=tanh, seed=3)
    a, b, c = (layer.neurons[0].weights[0].data for layer in model.layers)
    z = b * max(a * 0.7, 0.01 * a * 0.7)
    assert model([0.7])[0].data == close(np.tanh(c * z * np.tanh(z)))
    assert "MLP 1-1-1-1, 6 parameters" in repr(model)


class Residual(nn.Module):
    def __init__(self):
        self.block = nn.Layer(2, 2, "tanh", seed=0)
        self.again, self.extras = [self.block], {"gain": Value(0.5)}

    def forward(self, xs):
        return [x + self.extras["gain"] * h for x, h in zip(xs, self.block(xs), strict=True)]


def test_own_modules_list_a_shared_parameter_once():
    model = Residual()
    assert len(model.parameters()) == 7
    assert set(model.state_dict()) == {"block.weight", "block.bias", "extras.gain"}
    assert model.predict([[1, 2]])[0] == close([v.data for v in model([1, 2])])


def test_a_state_dict_is_a_copy_that_loads_into_pytorch_and_back():
    torch = required("torch")
    model, X = nn.MLP(3, [4, 2], "tanh", seed=0), np.random.default_rng(0).normal(size=(5, 3))
    twin = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
    state = model.state_dict()
    twin.double().load_state_dict({key: torch.tensor(array) for key, array in state.items()})
    state["0.weight"][:] = 0
    expected = twin(torch.tensor(X)).detach().numpy()
    other = nn.MLP(3, [4, 2], "tanh", seed=1)
    other.load_state_dict(twin.state_dict())
    assert model.predict(X) == close(expected) and other.predict(X) == close(expected)


def test_a_state_that_does_not_fit_changes_nothing():
    model = nn.MLP(2, [2, 1], seed=0)
    before = model.predict([[1, 2]])
    state = {key: array + 1 for key, array in model.state_dict().items()}
    with pytest.raises(GradtraceError, match=r"2\.bias has shape \(3,\)"):
        model.load_state_dict(state | {"2.bias": np.zeros(3)})
    assert model.predict([[1, 2]]) == before


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copied_model_trains_on_alike_and_apart(clone):
    model, data = nn.MLP(2, [3, 1], "tanh", seed=0), nn.datasets.xor()
    nn.fit(model, *data, epochs=5)
    twin = clone(model)
    assert nn.fit(twin, *data, epochs=5).train_loss == nn.fit(model, *data, epochs=5).train_loss


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: nn.MLP(3, [2])([1, 2]), r"3 input\(s\), got 2"),
        (lambda: nn.MLP(3, [2]).predict([[1, 2]]), r"3 input\(s\), got 2"),
        (lambda: nn.MLP(2, [2])([[1, 2], [3, 4]]), "predict"),
        (lambda: nn.MLP(2, [2, 1], "rleu"), "Unknown activation 'rleu'"),
        (lambda: nn.MLP(2, 4), "sizes must list"),
        (lambda: nn.MLP(2, [0, 1]), "at least 1"),
        (lambda: nn.MLP.from_weights([np.ones((3, 2)), np.ones((1, 2))]), "layer 1 has 3 units"),
    ],
)
def test_bad_input_is_named(action, cause):
    with pytest.raises(GradtraceError, match=cause):
        action()

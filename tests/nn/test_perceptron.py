import pytest

from gradtrace import nn
from gradtrace.autograd import GradtraceError
from support import close


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [-1, -1, -1, 1]])
def test_and_takes_eighteen_updates(labels):
    X, y = nn.datasets.truth_table(labels)
    perceptron = nn.Perceptron(2).fit(X, y)
    assert perceptron.converged and len(perceptron.updates) == 18
    assert (perceptron.weights.tolist(), perceptron.bias) == ([3, 2], -4)
    assert perceptron.updates[0] == (0, 0, (0, 0), -1)
    assert perceptron.predict(X).tolist() == labels
    assert perceptron.distance(X) == close([z / 13**0.5 for z in (-4, -2, -1, 1)])


def test_xor_does_not_converge():
    with pytest.warns(UserWarning, match="did not converge"):
        perceptron = nn.Perceptron(2).fit(*nn.datasets.xor())
    assert not perceptron.converged and "did not converge" in str(perceptron)


def test_mixed_labels_are_refused():
    with pytest.raises(GradtraceError, match="row 1: labels must be"):
        nn.Perceptron(2).fit(*nn.datasets.truth_table([-1, 0, 1, 1]))

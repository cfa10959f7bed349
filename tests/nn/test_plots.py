import sys

import numpy as np
import pytest

from gradtrace import nn
from gradtrace.autograd import GradtraceError, MissingExtraError
from gradtrace.nn import datasets, plots
from support import close, mazur, required


@pytest.fixture(autouse=True)
def _close_figures():
    pyplot = required("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def curve(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata().T


def test_activations_are_drawn_on_the_given_axes_with_their_slopes():
    (ax,) = plots.panels(1)
    assert plots.activations(ax=ax) is ax
    z, slope = curve(ax, "slope of tanh")
    assert (z[0], z[-1]) == (-4, 4) and slope == close(1 / np.cosh(z) ** 2)


def test_a_decision_boundary_lies_on_the_hyperplane():
    X, y = datasets.truth_table([0, 0, 0, 1])
    ax = plots.decision_boundary(nn.Perceptron(2).fit(X, y), X, y)
    (line, *_) = (c for c in ax.collections if getattr(c, "filled", None) is False)
    assert line.get_paths()[0].vertices @ [3, 2] == close(4, 1e-9)


def test_an_optimisers_path():
    descent = {"plain": lambda p: nn.SGD(p, 0.25)}
    ax = plots.optimizer_paths(lambda a, b: a**2 + 2 * b**2, (8, 1), descent, 3)
    assert curve(ax, "plain").tolist() == [[8, 4, 2, 1], [1, 0, 0, 0]]


def test_gradient_sizes_by_layer():
    model, loss = mazur()
    loss.backward()
    sizes = [np.sqrt(np.mean([p.grad**2 for p in layer.parameters()])) for layer in model.layers]
    assert curve(plots.gradient_sizes({"E": loss}), "E")[1] == close(sizes)


def test_loss_curves_and_a_slider_that_needs_no_kernel(page):
    train, validation = datasets.split(*datasets.noisy_sine(), 0.4)
    model = nn.MLP(1, [4, 1], "tanh", seed=0)
    history = nn.fit(model, *train, epochs=21, validation=validation, snapshots=10)
    assert curve(history.plot(), f"best epoch: {np.argmin(history.validation_loss)}").any()
    before = model.predict([[1]])
    slider = plots.epoch_slider(model, history, lambda ax: plots.fitted_curve(model, *train, ax=ax))
    assert model.predict([[1]]) == before
    page.set_content(slider.html)
    first = page.get_attribute("#frame", "src")
    page.press("#slider", "End")
    assert page.inner_text("#epoch") == "epoch 20" and page.get_attribute("#frame", "src") != first


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(MissingExtraError, match="pip install matplotlib"):
        plots.activations()


def test_datasets():
    X, y = datasets.moons(50, noise=0)
    assert np.hypot(*(X - np.outer(y, [1, 0.5])).T) == close(1) and y.sum() == 25
    x, t = datasets.noisy_sine(4000, noise=0.3)
    assert np.std(t - np.sin(x[:, 0])) == close(0.3, 0.05)
    (a, a_labels), (b, _) = datasets.split(range(10), range(0, 20, 2), train=0.4)
    assert len(a) == 4 and sorted([*a, *b]) == list(range(10)) and (a_labels == 2 * a).all()
    assert datasets.one_hot([2, 0]).tolist() == [[0, 0, 1], [1, 0, 0]]
    with pytest.raises(GradtraceError, match="row 1"):
        datasets.one_hot([0, 3], 3)


def test_each_frame_of_a_slider_starts_from_empty_axes():
    model, left_over = nn.MLP(2, [1], seed=0), []

    def bars(ax):
        left_over.append(len(ax.patches))
        ax.bar([0, 1], model.state_dict()["0.weight"][0])

    plots.epoch_slider(model, nn.fit(model, *datasets.xor(), epochs=3, snapshots=1), bars)
    assert left_over == [0, 0, 0]

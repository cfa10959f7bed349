"""Errors that no test of a feature provokes. Each must name its cause."""

import pickle
import sys

import pytest

from gradtrace import nn
from gradtrace.autograd import (
    GradtraceError,
    Value,
    check,
    define_op,
    draw,
    explain,
    parse,
    record,
    to_sympy,
    total,
)
from gradtrace.autograd.engine.op import OPS
from gradtrace.nn import datasets, plots

x = Value(2.0, "x")
y = (x * x).named("y")
XOR = datasets.xor()


def fit(**settings):
    return nn.fit(nn.MLP(2, [1], seed=0), *XOR, epochs=1, **settings)


CAUSES = {
    "Edit a leaf": lambda: setattr(y, "data", 1.0),
    "A label is text": lambda: Value(1, 3),
    "No claim is about 'y'": lambda: check(y, {x: 4})["y"],
    "up to 500,000 edges": lambda: check(total([x] * 500_001), {x: 1}),
    "in no group": lambda: draw(y, open=x),
    "nothing to draw": lambda: draw([]),
    "not in this graph": lambda: draw(y, around=Value(1)),
    "max_paths must be at least 1": lambda: explain(y, x, max_paths=0),
    "a prime needs a function of one argument": lambda: check(y, {x: "max'(x, 1)"}),
    "one argument and no prime": lambda: check(y, {x: "sec'(x)"}),
    "Did you mean sin": lambda: check(y, {x: "np.sine(x)"}),
    "must be one derivative": lambda: parse("x = 2; y = x^2; dy/dx + 1 = 5"),
    "with one output": lambda: record(lambda a: [a, a]).value_and_grad(1.0),
    '"he" or "glorot"': lambda: nn.MLP(2, [1], init="zeros"),
    "an entry for each hidden layer": lambda: nn.MLP(2, [2, 1], ["relu", "relu"]),
    "use binary_cross_entropy": lambda: nn.cross_entropy([x], 0),
    "no hyperplane": lambda: nn.Perceptron(2).distance(XOR[0]),
    "must return one Value": lambda: fit(loss=lambda outputs, target: outputs),
    "must be a pair": lambda: fit(validation=0.2),
    r"\(1, 1\) columns": lambda: fit(validation=([1], [1])),
    "2, 4, 8": lambda: datasets.truth_table([0, 1, 1]),
    "each part needs a row": lambda: datasets.split(*XOR, train=0.01),
    "3 is not a square": lambda: plots.images([[1, 2, 3]]),
    "no snapshots": lambda: plots.epoch_slider(nn.MLP(2, [1]), fit(), print),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_the_cause_is_named(cause):
    with pytest.raises(GradtraceError, match=cause):
        CAUSES[cause]()


@pytest.mark.parametrize(
    ("module", "action"), [("sympy", lambda: to_sympy(y)), ("mlxtend.data", datasets.digits)]
)
def test_a_missing_extra_names_its_command(module, action, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(GradtraceError, match=f"pip install {module.partition('.')[0]}"):
        action()


def test_pickling_a_graph_whose_op_has_changed_or_gone():
    node = define_op("twice", lambda a: 2 * a, lambda a: 2)(x)
    pickled = pickle.dumps(node)
    define_op("twice", lambda a: a + a, lambda a: 2)
    with pytest.raises(GradtraceError, match="defined again"):
        pickle.dumps(node)
    del OPS["twice"]
    with pytest.raises(GradtraceError, match="Run its define_op first"):
        pickle.loads(pickled)


def test_models_and_places_that_cannot_be_saved(tmp_path):
    class Own(nn.Layer):
        pass

    subclassed, mixed = nn.MLP(2, [2]), nn.MLP(2, [2])
    subclassed.layers[0], mixed.layers[0].neurons[1].activation = Own(2, 2), "tanh"
    for model, cause in ((subclassed, "subclass"), (mixed, "one activation for each layer")):
        with pytest.raises(nn.StorageError, match=cause):
            nn.save(model, tmp_path / "model.npz")
    with pytest.raises(FileNotFoundError, match="does not exist"):
        nn.save(nn.MLP(2, [2]), tmp_path / "missing" / "model.npz")

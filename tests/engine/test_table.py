"""Every entry of the op table against mpmath: value, slopes, second slopes and textbook form."""

import operator

import mpmath as mp
import numpy as np
import pytest

from gradtrace.autograd import Value, grad, softmax
from gradtrace.autograd.engine.op import OPS, ManyOp
from gradtrace.autograd.engine.terms import evaluate
from gradtrace.autograd.notation.symbols import local_rule
from support import EXACT, close

TRUTH = EXACT | {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "pow", "neg", "abs")},
    "div": operator.truediv,
    "max": max,
    "min": min,
    "identity": lambda x: x,
    "total": lambda *xs: sum(xs),
    "dot": lambda a, b, c, d, e: a * c + b * d + e,
    "sech2": lambda x: mp.sech(x) ** 2,
    "xlogy": lambda a, b: a * mp.log(b),
    "equal": lambda a, b: mp.mpf(a == b),
}
POSITIVE_ONLY = {"log", "sqrt", "pow", "xlogy"}


@pytest.mark.parametrize("first", [0.37, -0.62, 0.93])
@pytest.mark.parametrize("name", sorted(set(OPS) - {"stop_gradient", "pinned"}))
def test_op(name, first):
    op, truth = OPS[name], TRUTH[name]
    size = 5 if isinstance(op, ManyOp) else len(op.rules)
    point = [abs(first) if name in POSITIVE_ONLY else first, 0.81, -0.4, 0.2, 0.55][:size]
    xs = [Value(x) for x in point]
    y = op(*xs)
    value = float(truth(*map(mp.mpf, point)))
    assert [y.data, op(*point), op(*np.array(point)[:, None])[0]] == close([value] * 3)

    def exact(*positions):
        return close(
            float(mp.diff(truth, point, [positions.count(k) for k in range(size)])), 1e-11, 1e-15
        )

    for i, slope in enumerate(grad(y, xs, create_graph=True)):
        assert grad(y, xs)[i] == exact(i)
        assert slope.data == exact(i)
        assert evaluate(local_rule(y, i), lambda node: node.data) == exact(i)
        assert grad(slope, xs) == [exact(i, j) for j in range(size)]


@pytest.mark.parametrize("name", ["sigmoid", "tanh", "softplus", "atan", "expm1"])
@pytest.mark.parametrize("x", [-45.0, -20.0, 20.0, 45.0])
def test_slopes_stay_accurate_in_saturation(name, x):
    leaf = Value(x)
    assert grad(OPS[name](leaf), [leaf]) == close([float(mp.diff(EXACT[name], x))])


@pytest.mark.parametrize("logits", [[2.0, 1.0, 0.1], [1e17, 1e17], [1000.0, 0.0, -1000.0], [3.0]])
def test_softmax(logits):
    xs = [Value(x) for x in logits]
    powers = [mp.exp(x) for x in logits]
    truth = [float(power / sum(powers)) for power in powers]
    ps = softmax(xs)
    assert [p.data for p in ps] == close(truth)
    assert grad(ps[0], xs) == close(
        [truth[0] * ((i == 0) - p) for i, p in enumerate(truth)], abs=1e-16
    )

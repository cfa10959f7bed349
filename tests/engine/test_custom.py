import math
import pickle

import numpy as np
import pytest

from gradtrace import autograd as ag
from gradtrace.autograd import GradtraceError, Value, define_op, grad
from support import close

STYLES = {
    "gradtrace": (lambda x: x * ag.exp(x), lambda x: (1 + x) * ag.exp(x)),
    "numpy": (lambda x: x * np.exp(x), lambda x: (1 + x) * np.exp(x)),
    "math": (lambda x: x * math.exp(x), lambda x: (1 + x) * math.exp(x)),
    "branch": (lambda x: x * ag.exp(x) if x else 0.0, lambda x: (1 + x) * ag.exp(x) if x else 1.0),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_users_op_works_everywhere(style):
    ramp = define_op("ramp", *STYLES[style])
    x = Value(0.5, "x")
    y = ramp(2 * x).named("y")
    assert grad(y, x) == close([4 * math.e])
    assert ag.record(lambda x: ramp(2 * x)).value_and_grad([0.5, 0.0])[1][0] == close(
        [4 * math.e, 2]
    )
    assert ag.check(y, {x: "2(1 + 2x) e^(2x)"}).ok and ag.check(y, {x: ag.explain(y, x).formula}).ok
    assert ag.check(y, {x: "2"})[x].mistakes[0].kind == "skipped_factor"
    assert ag.parse("x = 1; y = Ramp(x)").output.data == close(math.e)
    assert ag.gradcheck(y).ok and "ramp" in ag.draw(y).svg and "ramp" in str(ag.trace(y))
    assert pickle.loads(pickle.dumps(y)).operation is ramp
    (slope,) = grad(y, x, create_graph=True)
    if style == "math":
        with pytest.raises(GradtraceError, match=r"math\.exp"):
            grad(slope, x)
    else:
        assert grad(slope, x) == close([12 * math.e])


def test_two_inputs_and_kinks():
    hypot = define_op(
        "hypot", math.hypot, lambda a, b: a / math.hypot(a, b), lambda a, b: b / math.hypot(a, b)
    )
    a, b = Value(3), Value(4)
    assert grad(hypot(a, b), [a, b]) == close([0.6, 0.8])
    clip = define_op("clip", lambda x: min(x, 3), lambda x: 1.0 if x < 3 else 0.0, kinks=[3])
    assert ag.check(clip(a), {a: 1})[a].slopes == (1, 0)


def test_bad_definitions_and_values():
    for arguments in (("exp", abs, abs), ("a b", abs, abs), ("f", lambda a, b: a, abs), ("f", abs)):
        with pytest.raises(GradtraceError):
            define_op(*arguments)
    root = define_op("root", lambda x: x**0.5, lambda x: 0.5 * x**-0.5)
    for attempt in (
        lambda: root(Value(-1)),
        lambda: root(Value(0)).backward(),
        lambda: ag.record(root)([1.0, -1.0]),
    ):
        with pytest.raises(ag.DomainError, match="root"):
            attempt()

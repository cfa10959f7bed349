import copy
import gc
import math
import pickle
import subprocess
import sys
import weakref
from fractions import Fraction

import numpy as np
import pytest

from gradtrace import autograd as ag
from gradtrace.autograd import DomainError, GradtraceError, StaleGraphError, Value, grad
from support import close, neuron


def test_what_was_written_is_the_graph():
    a, b = Value(2), Value(3)
    assert ((a - b).op, (a - b).parents) == ("sub", (a, b))
    assert (a / b).parents == (a, b)
    assert (a * a).parents == (a, a)
    assert (2 * a).parents == (a,)
    assert ag.dot([a, b], [b, 1], a).parents == (a, b, b, a)
    assert (a.op, a.grad, +a) == (None, None, a)


def test_backward_replaces_unless_asked_to_accumulate():
    x = Value(3)
    h = x * x
    y = h * 2
    y.backward()
    y.backward()
    assert (x.grad, h.grad) == (12, 2)
    y.backward(accumulate=True)
    assert (x.grad, h.grad) == (24, 2)


def test_an_edited_leaf_is_named_until_forward_runs():
    n = neuron()
    n["w"].data = 0.7
    n["L"].backward()
    n["w"].data = 0
    for view in (
        Value.backward,
        ag.trace,
        ag.draw,
        lambda y: grad(y, [n["w"]]),
        lambda y: ag.check(y, {"w": 1}),
    ):
        with pytest.raises(StaleGraphError, match=r"of w .*\.forward\(\)"):
            view(n["L"])
    n["L"].forward().backward()
    assert (n["L"].data, n["w"].grad) == close((0.09, 2 * 0.3 * 0.25 * 1.5))


def test_forward_on_one_output_leaves_another_stale():
    x = Value(1, "x")
    h = x * 2
    one, other = h + 1, h * h
    x.data = 5
    late = h * 3
    one.forward()
    for y in (other, late):
        with pytest.raises(StaleGraphError, match="x"):
            y.backward()
    Value(0).data = 1
    other.forward()
    assert grad(one, x) == [2]


def test_a_failed_forward_changes_nothing():
    x = Value(1)
    h = x * 2
    y = h.log()
    x.data = -1
    with pytest.raises(DomainError, match=r"log\(-2\)"):
        y.forward()
    assert h.data == 2


@pytest.mark.parametrize("bad", ["1", None, 1j, math.nan, math.inf, 10**400, Value(1), [1.0]])
def test_bad_data_is_refused(bad):
    with pytest.raises(GradtraceError):
        Value(bad)
    with pytest.raises(GradtraceError):
        Value(1).data = bad


@pytest.mark.parametrize("bad", [math.inf, math.nan, 1j, "1", None])
def test_bad_operands_are_refused(bad):
    for attempt in (lambda v: v / bad, lambda v: bad - v, lambda v: ag.maximum(v, bad)):
        with pytest.raises((TypeError, DomainError)):
            attempt(Value(1))


@pytest.mark.parametrize("good", [2, Fraction(4, 2), np.float32(2), np.int8(2), np.float64(2)])
def test_real_numbers_become_floats(good):
    assert type(Value(good).data) is float
    assert [(Value(3) * good).data, (good * Value(3)).data, (good ** Value(3)).data] == [6, 6, 8]


def test_python_protocols():
    v = Value(2.5)
    for cut in (float, int, math.exp):
        with pytest.raises(TypeError, match=r"\.data.*exp\(v\)"):
            cut(v)
    with pytest.raises(TypeError):
        _ = v == 2.5
    assert v > 2 and v <= Value(2.5) and v and not Value(0)
    assert v != Value(2.5) and len({v, v, Value(2.5)}) == 2
    assert f"{v:.3f}" == "2.500"


def test_numpy_gives_nodes():
    xs = np.array([Value(0.5), Value(-1)])
    y = (
        np.mean(np.tanh(xs))
        + np.dot(xs, [2.0, 3.0])
        + np.exp(xs[0])
        + np.arcsin(xs[0])
        + ag.relu(xs).sum()
    )
    slopes = [
        0.5 / math.cosh(0.5) ** 2 + 2 + math.exp(0.5) + 0.75**-0.5 + 1,
        0.5 / math.cosh(1) ** 2 + 3,
    ]
    assert grad(y, xs) == close(slopes)
    assert [v.data for v in xs[0] * np.array([2, 4])] == [1, 2]
    assert np.var(xs).data == close(0.5625)


def test_a_deep_chain_differentiates_pickles_copies_and_frees():
    x = y = Value(1, "x")
    for _ in range(50_000):
        y = y + x
    for x2, y2 in (pickle.loads(pickle.dumps((x, y))), copy.deepcopy((y, x))[::-1]):
        assert x2 is not x and grad(y2, x2) == [50_001]
    y.backward()
    gc.disable()
    try:
        alive = weakref.ref(x)
        del x, y
        assert alive() is None
    finally:
        gc.enable()


def test_copies_keep_sharing_and_staleness():
    n = neuron()
    twin = copy.deepcopy(dict(reversed(n.items())))
    assert grad(twin["L"], [twin["z"]]) == grad(n["L"], [n["z"]]) != [0]
    assert copy.copy(n["L"]).parents == n["L"].parents
    n["w"].data = 1
    script = "import pickle, sys; pickle.load(sys.stdin.buffer).backward()"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(n["L"]), capture_output=True
    )
    assert b"StaleGraphError" in done.stderr


def test_grad_answers_for_what_was_asked():
    x, w = Value(0), Value(2)
    y = x.sqrt() + w * ag.stop_gradient(w)
    assert grad(y, [w, Value(1)]) == [2, 0]
    assert w.grad is None


def test_a_gradient_graph_past_a_gate_refuses_other_points():
    x = Value(-1)
    (slope,) = grad(x.relu().sqrt(), [x], create_graph=True)
    x.data = 4
    with pytest.raises(DomainError):
        slope.forward()


def test_autolabel():
    w, xs = Value(1), [Value(2), Value(3)]
    kept, W = Value(4, "mine"), [[Value(5), w]]
    ag.autolabel(locals())
    assert [v.label for v in (w, *xs, kept, W[0][0])] == ["w", "xs0", "xs1", "mine", "W0_0"]

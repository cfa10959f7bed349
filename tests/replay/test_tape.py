import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradtrace.autograd import (
    DomainError,
    GradtraceError,
    TapeError,
    Value,
    define_op,
    dot,
    grad,
    log,
    maximum,
    record,
    relu,
    softmax,
    sqrt,
    total,
)
from support import FUNCTIONS, close, random_graph


def as_function(inputs, steps):
    def function(*xs):
        nodes = dict(zip(inputs, xs, strict=True))
        for name, text in steps:
            nodes[name] = eval(text, dict(FUNCTIONS), nodes)
        return nodes["out"]

    return function


def assert_matches_the_engine(function, rows, tolerance=1e-12):
    tape = record(function)
    values, grads = tape.value_and_grad(*rows.T)
    assert tape(*rows.T).tolist() == values.tolist()
    for i, row in enumerate(rows.tolist()):
        xs = [Value(x) for x in row]
        expected = grad(y := function(*xs), xs)
        scale = tolerance * max(1.0, *map(abs, expected))
        value, gradient = tape.value_and_grad(*row)
        assert [value, values[i], tape(*row)] == close([y.data] * 3, abs=tolerance)
        assert gradient == close(expected, abs=scale)
        assert [g[i] for g in grads] == close(expected, abs=scale)


@given(st.integers(0, 10**6), st.integers(1, 25))
def test_random_graphs(seed, size):
    rows = np.random.default_rng(seed).uniform(-1.5, 1.5, (5, 3))
    assert_matches_the_engine(as_function(*random_graph(seed, size)), rows)


@given(st.integers(0, 10**6))
def test_wide_graphs_whose_like_nodes_are_grouped(seed):
    captured = [Value(x) for x in np.random.default_rng(seed).normal(size=12).tolist()]

    forms = [
        lambda one, some, shared: one * some(1)[0],
        lambda one, some, shared: (some(1)[0] - one).tanh(),
        lambda one, some, shared: dot(captured[6:9], shared, some(1)[0]),
        lambda one, some, shared: dot(shared, [*captured[4:6], 2.0]).relu() + one,
        lambda one, some, shared: dot(some(3), shared).sin(),
        lambda one, some, shared: maximum(one, *some(2)),
    ]

    def function(*xs):
        rng, layer = random.Random(seed), list(xs)

        def some(count):
            return rng.choices([*layer, *captured[:3], 0.5], k=count)

        for _ in range(4):
            form, shared = rng.choice(forms), rng.choices(layer, k=3)
            layer = [
                form(one, some, shared) for one in rng.choices(layer, k=rng.choice([2, 9, 20]))
            ]
        return total(layer) + softmax(layer)[0]

    rows = np.random.default_rng(seed).normal(size=(4, 3))
    assert_matches_the_engine(function, rows, 1e-9)  # long sums cancel, in another order


def test_kinks_and_switched_off_edges():
    rows = np.array([[1.0, 2.0], [0.0, 0.0], [-1.0, -1.0], [0.0, 3.0]])
    assert_matches_the_engine(lambda x, y: relu(x) + abs(y) + maximum(x, y), rows)
    assert_matches_the_engine(lambda x, y: relu(sqrt(abs(x)) - 0.5) * y, rows)


def test_own_ops_written_for_one_number_at_a_time():
    erf = define_op("erf", math.erf, lambda x: 2 / math.sqrt(math.pi) * math.exp(-x * x))
    assert_matches_the_engine(lambda x: erf(2 * x), np.array([[0.1], [-0.7], [3.0]]))


def test_captured_leaves_are_read_at_each_call():
    w = Value(2.0)
    tape = record(lambda x: w * w * x)
    assert tape(3.0) == 12 and tape([3, 4]).tolist() == [12, 16]
    w.data = 3.0
    assert tape(3.0) == 27 and tape([3, 4]).tolist() == [27, 36]


def test_rows_past_one_chunk_with_a_number_for_all():
    x = np.linspace(1, 2, 50_000)
    value, (by_x, by_k) = record(lambda x, k: k * log(x)).value_and_grad(x, 3)
    assert np.allclose([value, by_x, by_k], [3 * np.log(x), 3 / x, np.log(x)], rtol=1e-14, atol=0)


def test_errors_name_the_row_and_the_operation():
    x = np.ones(20_000)
    x[17_001] = -1
    with pytest.raises(DomainError, match=r"row 17001: log\(-1\)"):
        record(log)(x)
    with pytest.raises(DomainError, match=r"row 1: .*sqrt\(0\)"):
        record(sqrt).value_and_grad([1, 0])
    hidden = record(lambda x: 1 / (x * x))
    assert hidden(2.0) == 0.25
    for point in (1e200, [1.0, 1e200]):
        with pytest.raises(DomainError, match="mul"):
            hidden(point)


@pytest.mark.parametrize("function", [lambda x: x if x > 0 else -x, lambda x: max(x, 2 * x)])
def test_a_branch_is_refused(function):
    with pytest.raises(TapeError, match="maximum"):
        record(function)(1.0)


def test_a_way_round_the_graph_is_caught():
    with pytest.raises(TapeError, match=r"\.data"):
        record(lambda x: x * math.sin(x.data))(1.0)
    far_branch = record(lambda x: x if x.data < 100 else 2 * x)
    assert far_branch(1.0) == 1
    for point in (200.0, [1.0, 200.0]):
        with pytest.raises(TapeError, match=r"\.data"):
            far_branch(point)
    with pytest.raises(TapeError, match="from call to call"):
        record(lambda x: x * random.random())(1.0)


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ((1.0,), "2 argument"),
        (([1, 2], [1, 2, 3]), "one length"),
        (([1, np.nan], 1), "row 1"),
        ((np.ones((2, 2)), 1), "1-D"),
        (("a", 1), "real number"),
    ],
)
def test_bad_arguments(point, cause):
    tape = record(lambda x, y: x * y)
    tape(1.0, 2.0)
    with pytest.raises(GradtraceError, match=cause):
        tape(*point)

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradtrace.autograd import GradtraceError, Value, jacobian, parse, trace
from support import build, neuron, random_graph


@given(st.integers(0, 10**6))
def test_trace_agrees_with_backward(seed):
    y = build(*random_graph(seed))["out"]
    traced = trace(y)
    assert y.grad is None
    y.backward()
    totals = {y: 1.0}
    for edge in traced.backward:
        assert edge.upstream == edge.node.grad
        assert edge.contribution == edge.upstream * edge.local
        totals[edge.parent] = totals.get(edge.parent, 0.0) + edge.contribution
        assert edge.total == totals[edge.parent]
    assert totals == {record.node: record.node.grad for record in traced.forward}
    assert len(traced.backward) == sum(len(record.node.parents) for record in traced.forward)


def test_rules_stand_beside_their_numbers_in_every_format():
    traced = trace(neuron()["L"])
    assert re.search(r"z -> a +a\(1 - a\) +1.082 +0.192 +0.2077 +dL/dz = 0.2077", str(traced))
    assert "| z → a | a(1 - a) | 1.082 | 0.192 | 0.2077 |" in traced.to_markdown()
    assert r"z \to a & a(1 - a) & 1.082 & 0.192 & 0.2077" in traced.to_latex()
    assert ">a(1 - a)</td>" in traced._repr_html_()
    assert str(traced) == str(trace(neuron()["L"]))


def test_names_never_clash():
    y = Value(1, "v1") * Value(2, "z") + Value(3, "z") * Value(4)
    assert [record.name for record in trace(y).forward] == [
        "v1",
        "z@1",
        "z@2",
        "v2",
        "v3",
        "v4",
        "out",
    ]


def test_a_long_trace_says_what_it_left_out():
    y = Value(1, "x")
    for _ in range(500):
        y = y + 1
    assert "440 of 500 edges left out" in str(trace(y)) and "dout/dx = 1" in str(trace(y))
    assert "left out" not in trace(y).to_text(max_rows=None)


def test_kinks_and_closed_gates_are_flagged():
    traced = trace(parse("x = 0; w = -1; y = abs(x) + sqrt(relu(w))").output)
    assert [traced.names[edge.parent] for edge in traced.backward if edge.kink] == ["x"]
    assert "kink" in str(traced) and "switched off" in str(traced)
    json.dumps(traced.to_dict(), allow_nan=False)


def test_labels_stay_text():
    traced = trace(Value(1, "<img src=x> | $\\input{y}% \x1b[2J\n").exp())
    assert "<img" not in traced.to_html() and "<img" not in traced.to_markdown()
    assert r"\| \$" in traced.to_markdown() and "\x1b" not in str(traced)
    assert not re.search(r"\\input|(?<!\\)[$%]", traced.to_latex())


def test_the_table_sums_over_users():
    u = parse("u1 = 2; u2 = 3; u3 = u1 u2; u4 = u3 + u1; u5 = u3 u2")
    table = jacobian([u["u4"], u["u5"]])
    assert np.array_equal(table.array, [[4, 2, 1, 1, 0], [9, 12, 3, 0, 1]])
    assert table[u["u5"], u["u2"]] == table["u5", "u2"] == table[1, 1] == 12
    assert re.search(r"u5 +9 +12 +3 +0 +1", str(table))
    assert jacobian([u["u3"], u["u5"]], [u["u3"]]).array.tolist() == [[1], [3]]
    with pytest.raises(GradtraceError, match="outputs"):
        table["u1", "u1"]

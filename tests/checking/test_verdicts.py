import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradtrace import nn
from gradtrace.autograd import (
    GradtraceError,
    TooLargeError,
    Value,
    check,
    define_op,
    grad,
    gradcheck,
    parse,
    total,
)
from support import build, cases, close, exact_slope, exactly, mazur, neuron, random_graph


def verdicts(sheet):
    return [finding.verdict for finding in parse(sheet).check()]


@cases("claims")
def test_claims(case):
    nodes = build(case["inputs"], case["steps"])
    finding = check(nodes[case["output"]], {case["wrt"]: case["claim"]})[case["wrt"]]
    assert (finding.verdict, finding.ok) == (case["verdict"], case["verdict"] == "correct")
    assert finding.ok or finding.mistakes[0].kind in case["kinds"]
    if case["verdict"] == "coincidence":
        point = case["inputs"] | finding.counterexample
        claimed = exactly(point, [*case["steps"], ("claim", case["claim"])])
        assert float(claimed) != close(exact_slope(point, case["steps"], case["wrt"]), 1e-6)


@given(st.integers(0, 10**6))
def test_no_correct_claim_is_rejected(seed):
    inputs, steps = random_graph(seed, 14)
    nodes = build(inputs, steps)
    y, x = nodes["out"], nodes["x"]
    true = exact_slope(inputs, steps, "x")
    assert check(y, {x: grad(y, x, create_graph=True)[0]})[x].verdict == "correct"
    assert abs(true) < 1e-9 or check(y, {x: true, "dout/dx": f"{true:.3e}"}).ok


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("0.0822", "rounded"),
        ("0.0821", "rounded"),
        ("0.0820", "wrong"),
        ("0.08", "rounded"),
        ("0.09", "wrong"),
        ("0.1", "wrong"),
        ("0", "wrong"),
        (0.082, "rounded"),
        ("8.22e-2", "rounded"),
        ("0.741*0.187*0.593", "rounded"),
        ("0.741*0.187*0.6", "wrong"),
        (0.08216704056423078, "correct"),
    ],
)
def test_numbers(claim, verdict):
    assert check(mazur()[1], {"w2_0_0": claim})["w2_0_0"].verdict == verdict


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("x = 1; y = 5.01x; dy/dx = 5; dy/dx = 5.0", "wrong rounded"),
        ("x = 21; y = softplus(x); dy/dx = 1", "wrong"),
        ("x = 1; y = 0.1x + 0.2x - 0.3x; dy/dx = 0; dy/dx = 0 x", "correct correct"),
        (
            "x = 40; a = sigmoid(x); da/dx = a(1 - a); da/dx = a - a^2; da/dx = 0",
            "correct correct wrong",
        ),
        ("x = 1; w = 2; y = (w x)^2; dy/dw = 2w x", "coincidence"),
        ("x = 1; y = x^2; dy/dx = 2.000001x", "wrong"),
        ("x = 1; y = 1e-30 x^2; dy/dx = 1e-30 x", "wrong"),
        ("x = 1; y = x^2 + relu(x - 1e6); dy/dx = 2x", "coincidence"),
        ("x = 1; y = x^2; dy/dx = 2x + relu(x - 1e6)", "coincidence"),
        ("x = 1; y = x^2 + relu(x - 777) - relu(x - 777.01); dy/dx = 2x", "coincidence"),
        ("x = 2; y = sqrt(x^2); dy/dx = x/x", "coincidence"),
        ("x = 2; y = sqrt(x^2); dy/dx = x/x; range x = [0, 9]", "correct"),
        ("x = 1000; y = ln(x - 999); dy/dx = 1/(x - 999)", "correct"),
        ("x = 1; y = sqrt(1e-18 - (x - 1)^2); dy/dx = (1 - x)/y", "inconclusive"),
        ("x = -2; y = x^2; dy/dx = 2 sqrt(x)^2", "wrong"),
        ("x = -1; y = sqrt(relu(x)); dy/dx = 0 x", "coincidence"),
        ("x = 0; y = relu(x)^2; dy/dx = 2relu(x)", "correct"),
        ("x = 3; w = 1; y = w^2; dy/dx = 0; dy/dy = 1", "correct correct"),
    ],
)
def test_formulas(sheet, expected):
    assert verdicts(sheet) == expected.split()


@pytest.mark.parametrize(
    ("graph", "slopes", "fair", "unfair"),
    [
        ("y = 3relu(x)", (0, 3), ["0", "3", "1.5", "3step(x)", "3(x >= 0)", "3relu(x)/x"], ["1"]),
        ("y = abs(x)", (-1, 1), ["0", "-1", "1", "sign(x)"], ["0.3"]),
        ("y = relu(x) - relu(-x)", (1, 1), ["0", "1", "2"], ["-1"]),
        ("w = 0; y = max(x, w)", (0, 1), ["0", "0.5", "1"], ["2"]),
        ("y = step(x)", (0, 0), ["0"], ["1"]),
    ],
)
def test_kinks(graph, slopes, fair, unfair):
    for claim in fair + unfair:
        (finding,) = parse(f"x = 0; {graph}; dy/dx = {claim}").check()
        assert (finding.verdict, finding.ok, finding.slopes) == (
            "kink",
            claim in fair,
            close(slopes),
        )


NEURON = "w = 0.7; x = 1.5; y = 0.2; z = w x; a = sigmoid(z); L = (a - y)^2; "


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ("dL/da = a - y; dL/dz = dL/da a(1 - a); dL/dw = dL/dz x", "wrong follows follows"),
        ("dL/da = a - y; dL/dw = (a - y) a(1 - a) x", "wrong follows"),
        ("dL/da = a - y; dL/dw = 2(a - y) a(1 - a) x", "wrong correct"),
        ("dL/da = a - y; dL/dw = dL/da x", "wrong wrong"),
        ("da/dz = a; dz/dw = x; dL/dw = 2(a - y) a x", "wrong correct follows"),
        ("dL/da = a - y; da/dz = a; dL/dw = (a - y) a x", "wrong wrong follows"),
        ("dL/da = 0.541; dL/dz = 0.104; dL/dw = 0.156", "wrong follows follows"),
        ("dL/da = 1.08; dL/dz = dL/da * 0.192", "rounded rounded"),
        ("dL/dw = dL/da * da/dz * dz/dw", "correct"),
    ],
)
def test_derivations(claims, expected):
    assert verdicts(NEURON + claims) == expected.split()


def test_labels_that_vary_are_named_and_can_be_held():
    sheet = "z = 0.3; y = 1; a = sigmoid(z); L = -(y ln a + (1 - y) ln(1 - a)); dL/dz = a - 1"
    (finding,) = parse(sheet).check()
    assert finding.verdict == "coincidence" and "holds at the given y = 1" in str(finding)
    assert verdicts(sheet + "; hold y") == ["correct"]
    assert check(parse(sheet).output, {"z": "a - 1"}, hold=["y"]).ok


def test_value_expressions_and_keys():
    n = neuron()
    a, x, y = n["a"], n["x"], n["y"]
    report = check(n["L"], {n["w"]: 2 * (a - y) * x, "∂a/∂z": a * (1 - a), (n["z"], "w"): x})
    assert [f.verdict for f in report] == ["wrong", "correct", "correct"] and not report
    assert report["w"] is report[n["w"]] is report[0] and report["da/dz"] is report[1]
    assert report["w"].read_as == "2*(a - y)*x" and report["w"].mistakes[0].nodes == (n["z"], a)
    assert json.loads(json.dumps(report.to_dict()))["claims"][0]["mistakes"][0]["nodes"] == [
        "z",
        "a",
    ]
    assert all(node.grad is None for node in n.values())


def test_claims_on_a_network_may_name_its_probabilities():
    model = nn.MLP(2, [3, 2], "tanh", "softmax", seed=1)
    loss = nn.cross_entropy(model([0.5, -1]), 0)
    assert check(loss, {"z2_0": "a2_0 - 1", "w2_1_2": "a2_1 a1_2"}).ok


@pytest.mark.parametrize(
    "options",
    [
        {"claims": {"q": 1}},
        {"claims": {"w": None}},
        {"claims": {"w": float("nan")}},
        {"claims": ["w"]},
        {"claims": {3: 1}},
        {"claims": {"w": "dL/dw"}},
        {"hold": ["z"]},
        {"ranges": {"x": (2, 1)}},
    ],
)
def test_bad_requests(options):
    with pytest.raises(GradtraceError):
        check(neuron()["L"], **{"claims": {"w": "x"}} | options)


def test_reports_keep_labels_as_text():
    x = Value(1, "<script>")
    assert "<script>" not in check(x.exp(), {x: x})._repr_html_()


@pytest.mark.parametrize(
    ("sheet", "verdict"),
    [
        ("x = 1e-5; y = ln x", "agrees"),
        ("x = 1; y = x + 1e12", "inconclusive"),
        ("x = 0; y = relu(x)", "inconclusive"),
        ("x = 0; y = x^2", "agrees"),
        ("x = -1; y = relu(x)", "agrees"),
        ("x = 1e-4; y = abs(x)", "agrees"),
        ("x = 300; y = sin(1000x)", "agrees"),
        ("x = 1e8; y = x^3", "agrees"),
        ("x = 0.7; y = sin(1e8 x)", "inconclusive"),
    ],
)
def test_gradcheck(sheet, verdict):
    assert gradcheck(parse(sheet).output).verdict == verdict


@pytest.mark.parametrize("slope", [lambda x: -2e-7 * x, lambda x: 2.001e-7 * x, lambda x: 0.0])
def test_gradcheck_catches_a_small_wrong_gradient(slope):
    result = gradcheck(define_op("faint", lambda x: 1e-7 * x * x, slope)(Value(0.5, "x")))
    assert result.verdict == "disagrees" and result["x"].estimate == close(1e-7, 1e-6)


@given(st.integers(0, 10**6))
def test_gradcheck_never_disputes_a_right_gradient(seed):
    assert gradcheck(build(*random_graph(seed))["out"]).verdict != "disagrees"


def test_gradcheck_moves_inner_nodes_too_and_refuses_too_much_work():
    nodes = neuron()
    assert gradcheck(nodes["L"], ["z", "w", "a"]).ok
    inputs = [Value(i) for i in range(8000)]
    with pytest.raises(TooLargeError, match="inputs="):
        gradcheck(total(inputs))


def test_the_work_on_one_sheet_is_bounded():
    report = parse("x = 2; y = sin x; " + "".join(f"dy/dx = {n}x;" for n in range(2, 54))).check()
    assert [f.verdict for f in report] == ["wrong"] * 52 and "first 50" in report[50].advice[0]
    with pytest.raises(TooLargeError, match="4,000 claims"):
        parse("x = 2; y = sin x;" + "dy/dx = 1;" * 4000).check()

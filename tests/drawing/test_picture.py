import os
import sys
from xml.etree import ElementTree

import pytest

from gradtrace import nn
from gradtrace.autograd import (
    GradtraceError,
    LayoutError,
    TooLargeError,
    Value,
    check,
    draw,
    explain,
    group,
    parse,
    total,
)
from support import MARKUP, mazur, neuron

SVG = "{http://www.w3.org/2000/svg}"


def parts(picture, kind):
    """Return the classes and lines of text of each node or edge."""
    return [
        (g.get("class").split()[1:], [text.text for text in g.iter(f"{SVG}text")])
        for g in ElementTree.fromstring(picture.svg).iter(f"{SVG}g")
        if g.get("class", "").startswith(kind)
    ]


def boxes(picture):
    return {lines[0]: (classes, lines[1:]) for classes, lines in parts(picture, "node")}


def test_nodes_and_edges_show_their_numbers():
    picture = draw(parse("x = 3; w = -2; p = x w; y = p + x^2").output)
    assert boxes(picture) == {
        "x": (["input"], ["3", "grad 4"]),
        "w": (["input"], ["-2", "grad 3"]),
        "2": (["constant"], []),
        "p": (["operation"], ["x × w", "-6", "grad 1"]),
        "v1": (["operation"], ["x^2", "9", "grad 1"]),
        "y": (["output"], ["p + v1", "3", "grad 1"]),
    }
    edges = parts(picture, "edge")
    assert (["negative"], ["-2"]) in edges and (["positive"], ["6"]) in edges and len(edges) == 6


def test_a_kink_is_flagged():
    picture = draw(Value(0.0, "x").relu().named("y"))
    assert "kink" in boxes(picture)["y"][0] and parts(picture, "edge")[0][1] == ["0 (kink)"]


def test_an_exercise_gives_nothing_away():
    y = parse("x = 3.25; w = 1.5; y = x^2 w").output
    key, blank = draw(y), draw(y, values=False, gradients=False)
    for answer in ("15.844", "10.562", "9.75", "6.5"):
        assert f"{answer}<" in key.svg and f"{answer}<" not in blank.svg
    assert boxes(blank)["x"][1] == ["3.25", "grad ______"]


@pytest.mark.parametrize("label", MARKUP)
def test_labels_stay_text(label):
    x = Value(1.0, label)
    picture = draw(2 * x, title=label)
    assert label in boxes(picture) and "<script" not in picture.svg + picture._repr_html_()


def test_each_format_is_written(tmp_path):
    picture = draw(neuron()["L"])
    for name, start in {
        "a.svg": b"<svg",
        "a.PNG": b"\x89PNG",
        "a.pdf": b"%PDF",
        "a.dot": b"digraph",
    }.items():
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(GradtraceError, match=r"must end in \.svg"):
        picture.save(tmp_path / "a.txt")


def marked(picture):
    return {name for name, (classes, _) in boxes(picture).items() if "marked" in classes}


def test_paths_and_mistakes_are_marked():
    nodes = neuron()
    loss = nodes["L"]
    assert marked(draw(loss, highlight=explain(loss, "y"))) == {"y", "v1", "L"}
    assert marked(draw(loss, highlight=check(loss, {"w": "2(a - y) x"}))) == {"z", "a"}


def test_a_network_folds_to_the_finest_readable_level():
    model = nn.MLP(2, [16, 16, 1], seed=0)
    loss = nn.mse(model([0.5, -1.0]), 1.0)
    by_neuron = draw(loss)
    assert "folded into 33 neurons" in by_neuron.notes[0]
    assert len(parts(by_neuron, "edge")) > 2 * 16 + 16 * 16 + 16
    assert {"layer 1", "layer 2", "layer 3"} <= set(boxes(draw(loss, level="layer")))


def test_a_neuron_picture_has_weights_on_its_edges_and_one_can_be_opened():
    model, loss = mazur()
    assert boxes(draw(loss, level="neuron"))["w2_0_0 = 0.4"] == (["tag"], ["grad 0.08217"])
    assert boxes(draw(loss, level="neuron"))["neuron 2_0"][1][0] == "b2_0 = 0.6, grad 0.1385"
    opened = boxes(draw(loss, level="neuron", open=model.layers[1].neurons[0]))
    assert {"w2_0_0", "z2_0", "neuron 2_1"} <= set(opened) and "z2_1" not in opened


def test_own_groups_and_neighbourhoods():
    nodes = neuron()
    group("unit", nodes["a"], inputs=[nodes["x"]])
    folded = boxes(draw(nodes["L"], level="group"))
    assert set(folded) == {"x", "w = 0.7", "unit", "y", "v1", "2", "L"}
    near = draw(nodes["L"], level="scalar", around="z", radius=1)
    assert set(boxes(near)) == {"w", "x", "z", "a"} and "3 of 7 nodes are hidden" in near.notes[0]


def test_a_large_network_stays_small():
    model = nn.MLP(784, [64, 128, 512, 10], output="softmax", seed=0)
    loss = nn.cross_entropy(model([0.5] * 784), 3)
    picture = draw(loss)
    assert "layer 4" in boxes(picture) and len(picture.svg) < 300_000
    with pytest.raises(TooLargeError, match="around="):
        draw(loss, level="scalar")


def test_a_chain_that_reuses_an_input():
    x = y = Value(0.5, "x")
    for _ in range(300):
        y = (y * x).tanh()
    assert len(parts(draw(y), "edge")) == 900
    with pytest.raises(TooLargeError):
        draw(total(Value(i) for i in range(3000)))


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for dot is a script")
@pytest.mark.parametrize(
    ("script", "timeout", "advice"),
    [
        ("exit('no libs')", 30, "no libs.*Install"),
        ("__import__('time').sleep(30)", 0.2, "timeout="),
    ],
)
def test_a_failed_layout_says_what_to_do(script, timeout, advice, tmp_path, monkeypatch):
    (tmp_path / "dot").write_text(f"#!{sys.executable}\n{script}")
    (tmp_path / "dot").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LayoutError, match=advice):
        draw(neuron()["L"], timeout=timeout).save(tmp_path / "a.svg")

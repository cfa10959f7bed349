"""The stepper, in Chromium. The `page` fixture fails on any console error or request."""

import pytest

from gradtrace import nn
from gradtrace.autograd import Value, parse, stepper, trace
from support import MARKUP, close, mazur, neuron

SHARED = "x = 3; w = -2; p = x w; y = p + sin(x)"


def equation(page):
    cells = page.eval_on_selector_all(
        ".cell", "cells => cells.map(c => [c.dataset.role, c.querySelector('.number').textContent])"
    )
    return {role: float(number) for role, number in cells}


def box(page, name):
    return page.locator(f".node:has(text:first-of-type:text-is('{name}'))")


def go_to(page, title):
    while page.inner_text("#title") != title:
        assert page.get_attribute("#next", "aria-disabled") == "false"
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize(
    ("y", "level"), [(neuron()["L"], "auto"), (mazur()[1], "scalar"), (mazur()[1], "neuron")]
)
def test_every_step_shows_the_traces_numbers_there_and_back(page, y, level):
    page.set_content(stepper(y, level=level).html)
    seen = []
    for _ in range(int(page.get_attribute("#slider", "max"))):
        page.click("#next")
        seen.append((equation(page), page.text_content("svg")))
    edges = [numbers for numbers, _ in seen if "local" in numbers]
    assert edges == [
        {
            role: close(getattr(edge, role), 1e-3)
            for role in ("upstream", "local", "contribution", "total")
        }
        for edge in trace(y).backward
    ]
    for step in reversed(seen):
        assert (equation(page), page.text_content("svg")) == step
        page.click("#back")


def test_a_shared_node_waits_and_a_true_zero_looks_different(page):
    page.set_content(stepper(parse(SHARED + " + relu(w) + 0 k; k = 1").output).html)
    assert box(page, "x").get_attribute("data-state") is None
    go_to(page, "x → v1")
    assert box(page, "x").get_attribute("data-state") == "summing"
    assert "waiting: 1 of 2" in box(page, "x").text_content()
    assert page.locator(".edge.lit").count() == 1
    page.keyboard.press("End")
    assert [box(page, name).get_attribute("data-state") for name in "xk"] == ["done", "zero"]
    box(page, "x").click()
    assert "dy/dp × dp/dx: 1 × (-2)" in page.inner_text("#sum")
    assert page.inner_text("#sum").endswith("= -2.99")


def test_a_quiz_by_keyboard_alone(page):
    page.set_content(stepper(parse(SHARED).output, quiz=True).html)
    page.keyboard.press("ArrowRight")
    assert box(page, "p").locator(".value").text_content() == "?"
    page.keyboard.type("−12/2\n")
    assert box(page, "p").locator(".value").text_content() == "-6"
    assert page.locator(".cell.right").count() == 1
    page.keyboard.press("ArrowRight")
    page.keyboard.type("7\n")
    assert page.locator(".cell.wrong .number").text_content() == "0.1411"


def test_a_quiz_does_not_show_a_constant_slope_as_its_rule(page):
    page.set_content(stepper(parse("x = 3; y = 5 - x").output, quiz=True).html)
    page.keyboard.press("End")
    assert page.inner_text("[data-role=local] .symbols") == "dy/dx"
    page.keyboard.type("1\n")
    assert page.inner_text("[data-role=local] .symbols") == "dy/dx = -1"


def test_play_the_slider_and_a_view_that_follows(page):
    model = nn.MLP(2, [16, 16, 1], seed=0)
    page.set_viewport_size({"width": 420, "height": 600})
    page.set_content(stepper(nn.mse(model([0.5, -1.0]), 1.0)).html)
    page.click("#play")
    page.wait_for_selector("#count:text-matches('^[2-9] ')")
    page.click("#play")
    page.fill("#slider", "20")
    lit, stage = page.locator(".node.lit").bounding_box(), page.locator("#stage").bounding_box()
    assert stage["y"] <= lit["y"] <= stage["y"] + stage["height"] and 0 <= lit["x"] <= 420
    page.click("#zoom-in")
    assert page.locator(".node.lit").bounding_box()["width"] == close(1.3 * lit["width"], 0.02)
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_two_on_a_page_are_independent(page):
    page.set_content(stepper(neuron()["L"])._repr_html_() * 2)
    first, second = (page.frame_locator("iframe").nth(i) for i in (0, 1))
    first.locator("#next").click()
    assert [frame.locator("#count").inner_text()[0] for frame in (first, second)] == ["1", "0"]


def test_a_page_that_loads_while_hidden_is_laid_out_right(page):
    page.set_content(f"<div hidden>{stepper(neuron()['L'])._repr_html_()}</div>")
    frame = page.frame_locator("iframe")
    frame.locator("#count:has-text('0 /')").wait_for(state="attached")
    page.eval_on_selector("div", "div => div.hidden = false")
    frame.locator("#next").click()
    shape, value = (box(frame, "L").locator(part).bounding_box() for part in ("path", ".value"))
    assert value["x"] + value["width"] / 2 == close(shape["x"] + shape["width"] / 2, abs=2)


def test_labels_stay_text(page):
    y = sum(Value(1.0, label) for label in MARKUP).named("</title><i>")
    page.set_content(stepper(y)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#next").press("End")
    assert set(MARKUP) <= set(frame.locator(".node text").all_text_contents())
    assert MARKUP[0] in frame.locator("#title").inner_text()
    assert frame.locator("i, img").count() == page.locator("i, script").count() == 0


def test_without_its_frame_a_picture_and_a_table_remain(page):
    page.set_content(stepper(neuron()["L"])._repr_html_())
    page.eval_on_selector("iframe", "frame => frame.remove()")
    page.click("summary")
    assert page.eval_on_selector("img", "image => image.naturalWidth") > 300
    assert "dL/dw = 0.3115" in page.inner_text("details")

from contextlib import suppress

from support import required

CODE = """from gradtrace.autograd import explain, parse, stepper
y = parse("x = 3; y = x sin(x)").output
display(explain(y, "x"))
stepper(y)"""


def test_the_stepper_falls_back_until_the_notebook_is_run(lab, tmp_path):
    nbformat, nbclient = required("nbformat"), required("nbclient")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CODE)], metadata=kernel)
    nbformat.write(nbclient.execute(notebook), tmp_path / "handout.ipynb")

    page = lab("handout.ipynb")  # it comes from elsewhere, so it is not trusted
    page.click(".jp-OutputArea summary")
    page.wait_for_selector(".jp-OutputArea img")
    assert "dy/dx = -2.829" in page.inner_text(".jp-OutputArea details")
    assert page.locator(".jp-OutputArea iframe").count() == 0

    for _ in range(30):  # JupyterLab drops a request to run while its kernel is starting
        page.click(".jp-InputArea-editor")
        page.keyboard.press("Control+Enter")
        with suppress(required("playwright.sync_api").TimeoutError):
            page.wait_for_selector(".jp-OutputArea iframe", timeout=4000)
            break
    page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
    frame = page.frame_locator(".jp-OutputArea iframe")
    frame.locator("#next").click()
    page.keyboard.press("End")
    assert frame.locator(".cell[data-role=total] .number").inner_text() == "-2.829"
    page.wait_for_selector(".jp-OutputArea mjx-container")
    assert page.locator("mjx-merror").count() == 0

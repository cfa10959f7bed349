"""A JupyterLab server on loopback, which keeps all its files in one folder and calls no one."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def jupyterlab(folder):
    """Serve `folder`, and yield a function from a notebook's name to its address."""
    home, token = folder / ".jupyter", secrets.token_hex()
    places = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *OPTIONS],
        cwd=folder,
        env=os.environ | places | {"JUPYTER_TOKEN": token},
    )
    try:
        deadline = time.monotonic() + 60
        while not list(home.glob("RUNTIME/jpserver-*-open.html")):  # written after its .json
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.1)
        url = json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_text())["url"]
        yield lambda name: f"{url}doc/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait()

"""Timing helpers. Each contestant runs in a process of its own, and they take turns."""

import json
import subprocess
import sys
import time


def best_time(work, seconds=0.5, least=3):
    """Return the shortest time of one call, over batches that fill `seconds`."""
    start = time.perf_counter()
    work()
    calls = max(1, int(0.02 / (time.perf_counter() - start)))
    times, deadline = [], time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - start) / calls)
    return min(times)


def in_process(script, function, *arguments):
    """Call a function of `script` in a new interpreter and return its result."""
    command = [sys.executable, script, json.dumps([function.__name__, *arguments])]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def run(namespace):
    """Serve one `in_process` call, or else run the script's `main`, or the sections named."""
    if sys.argv[1:] and sys.argv[1].startswith("["):
        name, *arguments = json.loads(sys.argv[1])
        print(json.dumps(namespace[name](*arguments)))
    else:
        for section in sys.argv[1:] or ["main"]:
            namespace[section]()


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

"""Timing, memory and tables, shared by all benchmarks."""

import ctypes
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any


def seconds(call: Callable[[], object], budget: float = 0.5) -> float:
    """Median wall time over about `budget` seconds of repeats.

    The first run is left out, as it pays for fresh memory. A call that takes over 2 s runs only
    once, so compile numba kernels beforehand.
    """
    times: list[float] = []
    while (sum(times) < budget and len(times) < 500) or (sum(times) < 2 and len(times) < 4):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def peak_megabytes(prepare: Callable[..., Callable[[], object]], *arguments: Any) -> float:
    """How far resident memory rises while `prepare(*arguments)()` runs, in a fresh process.

    `prepare` is a module-level function that builds the inputs and warms up. Linux only.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_peak_here, prepare, arguments).result()


def _peak_here(prepare: Callable[..., Callable[[], object]], arguments: tuple[Any, ...]) -> float:
    call = prepare(*arguments)
    ctypes.CDLL("libc.so.6").malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = resident_megabytes("VmRSS")
    call()
    return resident_megabytes("VmHWM") - before


def resident_megabytes(field: str, process: int | str = "self") -> float:
    """A process's memory now (`VmRSS`) or at its peak (`VmHWM`)."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def cold_seconds(setup: str, statement: str) -> float:
    """The time of `statement` in a new Python with no numba cache, after `setup`."""
    timed = f"{setup}\nimport time\n_t = time.perf_counter()\n{statement}\n"
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", timed + "print(time.perf_counter() - _t)"]
        output = subprocess.check_output(command, env={**os.environ, "NUMBA_CACHE_DIR": cache})
    return float(output.split()[-1])


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)

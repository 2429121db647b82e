"""Compile a lesson's methods in a second process, while the student reads its first page.

That process fills numba's cache on disk, where the lesson's own calls then find their kernels.
A thread would not do: compiling holds the interpreter, so Run All would gain nothing.
"""

import subprocess
import sys
import threading

import numpy as np

import segtools

# Each name that a lesson may use, and a small call that compiles what it needs. A lesson that uses
# several opens with the one that comes first here.
_CALLS = {
    "VolumeExplorer": lambda photo, seeds: segtools.random_walker(photo, np.dstack(3 * [seeds])),
    "count_objects": lambda photo, seeds: segtools.count_objects(photo[..., 0]),
    "graph_cut": lambda photo, seeds: segtools.graph_cut(photo, seeds),
    "cut_out": lambda photo, seeds: segtools.cut_out(photo, seeds),
    "polygon_snake": lambda photo, seeds: segtools.polygon_snake(photo[..., 0]),
    "back_project": lambda photo, seeds: segtools.back_project(photo, seeds == 2),
    "gaussian_likelihood": lambda photo, seeds: segtools.gaussian_likelihood(photo, seeds == 2),
    "random_walker": lambda photo, seeds: segtools.random_walker(photo, seeds),
    "statistical_snake": lambda photo, seeds: segtools.statistical_snake(photo[..., 0]),
}


def compile_ahead(*names: str) -> None:
    """Start compiling, and return at once."""
    command = [sys.executable, "-P", "-m", __name__, *names]
    quietly = {"capture_output": True, "stdin": subprocess.DEVNULL}
    threading.Thread(target=subprocess.run, args=[command], kwargs=quietly, daemon=True).start()


def setup_lines(code: str) -> str:
    """What the set-up cell of a lesson with this `code` ends with."""
    names = ", ".join(f'"{name}"' for name in _CALLS if name in code)
    return names and f"\n\nfrom {__name__} import compile_ahead\n\ncompile_ahead({names})"


def warm_up(*names: str) -> None:
    """Make the calls, on a small simulated photo."""
    photo = np.random.default_rng(0).integers(0, 40, (64, 64, 3), np.uint8)
    photo[20:44, 20:44] += np.array([200, 100, 50], np.uint8)
    seeds = np.zeros((64, 64), int)
    seeds[2], seeds[30:34, 30:34] = 1, 2
    for name in names:
        _CALLS[name](photo, seeds)


if __name__ == "__main__":
    warm_up(*sys.argv[1:])

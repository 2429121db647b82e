"""Compiling ahead spares a lesson's first call the wait."""

import os
import subprocess
import sys
import threading

from segtools.course import warm_up

FIRST_CALL = """
import numpy as np
import segtools as st
from numba.core import event

photo = st.sample("coffee")
with event.install_recorder("numba:compile") as compiled:
    st.gaussian_likelihood(photo, photo[..., 0] > 200)
print(len(compiled.buffer))
"""


def test_the_set_up_lines_fill_the_cache_for_another_process(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    before = set(threading.enumerate())
    exec(warm_up.setup_lines("scores = gaussian_likelihood(photo, roi)"))
    (waiter,) = set(threading.enumerate()) - before
    waiter.join()
    assert (
        subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=os.environ).strip() == b"0"
    )


def test_a_lesson_without_kernels_starts_no_process():
    assert warm_up.setup_lines("mask = image > threshold_otsu(image)") == ""


def test_every_call_still_runs():
    exec(warm_up.setup_lines(" ".join(warm_up._CALLS)).replace("compile_ahead", "warm_up"))

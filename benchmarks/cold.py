"""What a student waits for when nothing is compiled yet, as at every start in Colab.

python -m benchmarks.cold [NUMBER ...]
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from nbclient import NotebookClient

from benchmarks.measure import cold_seconds, seconds, table
from benchmarks.walker import peer, picture, strokes
from tools.lessons import SOURCES, WIDGET_VIEW, generate, needs_torch

READING = 5  # seconds between the set-up cell and the next
SETUP = """
from segtools import back_project, gaussian_likelihood, polygon_snake, random_walker
from segtools import sample, statistical_snake, threshold_seeds
photo, gray = sample("coffee"), sample("coins")
roi, seeds = photo[..., 0] > 200, threshold_seeds(gray)
"""
FIRST_CALLS = """
gaussian_likelihood(photo, roi), back_project(photo, roi), random_walker(gray, seeds)
statistical_snake(gray), polygon_snake(gray)
"""


def first_calls() -> Iterator[list[object]]:
    image = picture("camera", 512, 512)
    ours, theirs = cold_seconds(SETUP, FIRST_CALLS), seconds(lambda: peer(image, strokes(image)))
    yield [ours, theirs, ours / theirs]


def first_explorer(source: Path, reading: float) -> float:
    """The time of the cells after the set-up, until one has shown an explorer. Imports count."""
    notebook = generate(source, solved=False)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, resources={"metadata": {"path": folder}})
        with client.setup_kernel(env={**os.environ, "NUMBA_CACHE_DIR": folder}):
            client.execute_cell(notebook.cells[1], 1)
            time.sleep(reading)
            start = time.perf_counter()
            for number, cell in enumerate(notebook.cells[2:], 2):
                client.execute_cell(cell, number)
                if any(WIDGET_VIEW in each.get("data", {}) for each in cell.get("outputs", [])):
                    break
            waited = time.perf_counter() - start
        time.sleep(max(0, READING - reading - waited))  # so that its compiling slows no other
    return waited


def first_explorers(numbers: tuple[str, ...]) -> Iterator[list[object]]:
    for source in SOURCES:
        if source.name.startswith(numbers or "") and not needs_torch(source):
            yield [source.stem, first_explorer(source, 0), first_explorer(source, READING)]


if __name__ == "__main__":
    header = ["Time, s", "scikit-image's walk at 512², s", "Walks"]
    table("First calls of the color models, the walker and the snakes", header, first_calls())
    header = ["Lesson", "Under Run All, s", f"After {READING} s of reading, s"]
    table("A lesson's first explorer", header, first_explorers(tuple(sys.argv[1:])))

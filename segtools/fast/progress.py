"""A progress bar that appears only in a notebook, and only once a call turns out to be slow."""

import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

PATIENCE_SECONDS = 1.0


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


def status_line(text: str) -> None:
    """In a notebook, replace the current line of output. An empty `text` erases it."""
    if in_notebook():
        print(f"\r{text:<72}\r", end="", flush=True)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. `total` is the number of steps, if known."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    done, bar = 0, None
    lock = threading.Lock()  # steps may end on several threads, which must share one bar

    def advance() -> None:
        nonlocal done, bar
        with lock:
            done += 1
            if bar is not None:
                bar.update()
            elif time.monotonic() > deadline and in_notebook():
                from tqdm import tqdm

                bar = tqdm(None, description, total, leave=False, file=sys.stdout, initial=done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def interruptible(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """In a notebook, run on a thread, so that the cell counts the seconds and can be interrupted.

    It is for a function with no side effects, since interrupted work runs to its end unseen.
    """

    @functools.wraps(function)
    def wait_for(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        if not in_notebook() or threading.current_thread() is not threading.main_thread():
            return function(*arguments, **keywords)
        worker, seconds = ThreadPoolExecutor(1), 0
        future = worker.submit(function, *arguments, **keywords)
        worker.shutdown(wait=False)
        try:
            while not wait([future], PATIENCE_SECONDS).done:
                seconds += 1
                status_line(f"{function.__name__}: working, {seconds} s")
        finally:
            if seconds:
                status_line("")
        return future.result()

    return wait_for

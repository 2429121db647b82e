"""Spread kernels over the cores with ordinary threads."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# joblib sets numba's variable in its workers. Past eight cores, memory is the bottleneck.
CORES = min(int(os.environ.get("NUMBA_NUM_THREADS") or _AVAILABLE or 1), 8)

_libraries = functools.cache(ThreadpoolController)  # finding them takes a millisecond
_limits: list[Any] = []
_limits_lock = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy's own threads would compete with ours, or on a small product only wait.

    The limit holds for the whole process. So of overlapping calls, the last to end lifts it.
    """
    with _limits_lock:
        _limits.append(_libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process, since threads do not survive a fork."""
    return ThreadPoolExecutor(CORES - 1, thread_name_prefix="segtools")


def in_parallel(
    function: Callable[[Item], Answer], items: Iterable[Item], is_worth_it: bool = True
) -> list[Answer]:
    """`[function(item) for item in items]`, on all cores if the work is worth waking them.

    The pool works from the front while the caller works from the back, so a nested call or a
    busy pool never blocks, and an interrupt waits for no more than the items in hand.
    """
    work = list(items)
    if CORES == 1 or len(work) < 2 or not is_worth_it:
        return [function(item) for item in work]
    futures = [_pool(os.getpid()).submit(function, item) for item in work[:-1]]
    try:
        answers = [function(work[-1])]
        for item, future in zip(work[-2::-1], futures[::-1], strict=True):
            answers.append(function(item) if future.cancel() else future.result())
    finally:
        for future in futures:
            future.cancel()
    return answers[::-1]


def cores_for(bands: list[Item]) -> int:
    """How many cores very quick work can use: a few bands are done before a thread wakes up."""
    return min(CORES, len(bands) // 4 + 1)


def for_each_band(function: Callable[[Item], Answer], bands: list[Item]) -> list[Answer]:
    """`in_parallel` for very quick work."""
    return in_parallel(function, bands, cores_for(bands) > 1)


def row_bands(shape: tuple[int, ...], pixels: int = 1 << 18) -> list[slice]:
    """Cut an image into bands of whole rows, each of at most about `pixels` pixels."""
    rows, columns = shape[:2]
    count = min(rows, -(-rows * columns // pixels))
    return [slice(rows * band // count, rows * (band + 1) // count) for band in range(count)]

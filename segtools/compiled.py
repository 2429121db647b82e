"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile with numba, cache the result on disk, and release the GIL while running.

    Kernels never use `parallel=True`: numba's threading layers crash or hang when called from
    several threads or after a fork. `segtools.threads` spreads them over the cores instead.
    """
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # neither the package nor the home folder is writable
            return numba.njit(**options)(function)

    return compile_lazily

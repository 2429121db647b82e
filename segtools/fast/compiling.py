"""How hot loops are compiled, and what a student sees while they are."""

import functools
import gc
import hashlib
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import overload

from segtools.fast.progress import status_line

Function = Callable[..., Any]

# For what only kernels call. It is compiled once, with no way in from Python, and cached with them.
subroutine = functools.partial(
    numba.njit, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba on first use, cache the result on disk, and release the GIL.

    Kernels never use `parallel=True`: numba's threading layers crash or hang when called from
    several threads or after a fork. `segtools.fast.threads` spreads them over the cores instead.
    """
    options = {"nogil": True, "error_model": "numpy", **options}

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        if options.get("inline") == "always":  # it becomes part of its callers, and their caches
            return numba.njit(**options)(function)
        call = _with_cache(function, options)
        # This lets one kernel call another.
        overload(call, jit_options=options, strict=False)(lambda *args, **keywords: function)
        return call

    return decorate


def _with_cache(function: Function, options: dict[str, Any]) -> Function:
    """`function` compiled, such that a stale, damaged or unwritable cache costs time only."""
    # numba names cache files after the function, and notices changes to its own file only.
    # With the sources' fingerprint in the name, a change to a kernel that it calls counts too.
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = numba.njit(**options)(function)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments, **keywords)
        except Exception as error:
            if not _raised_by_numba(error):
                raise
        if folder := compiled.stats.cache_path:
            with suppress(OSError):
                for file in Path(folder).glob(f"*.{function.__qualname__}-*"):
                    file.unlink()
        compiled = numba.njit(**options)(function)
        return compiled(*arguments, **keywords)

    return call


@functools.cache
def _fingerprint(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:8]


def _raised_by_numba(error: Exception) -> bool:
    """Whether the kernel failed to load or compile, and so has not run yet."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__name__", "").startswith("numba.") for frame, _ in frames)


class _CompilingNotice(event.Listener):
    """Say what the wait is for, since a first call can take a few seconds."""

    def on_start(self, compiling: event.Event) -> None:
        self._tell(compiling, "Compiling {}. This happens on first use only…")

    def on_end(self, compiling: event.Event) -> None:
        self._tell(compiling, "")

    def _tell(self, compiling: event.Event, text: str) -> None:
        function = compiling.data["dispatcher"].py_func
        if str(function.__module__).startswith("segtools."):
            status_line(text.format(function.__name__.strip("_")))


class _PostponedInterrupt(event.Listener):
    """Hold an interrupt until the kernel in hand is compiled.

    One that lands within LLVM's callbacks would be lost, or would leave the kernel half built.
    """

    depth = 0  # the compiler's lock is taken again for each kernel that a kernel calls

    def on_start(self, locking: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            if self.depth == 0:
                self.interrupted = False
                self.handler = signal.signal(signal.SIGINT, self._remember)
            self.depth += 1

    def on_end(self, locking: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self.depth -= 1
            if self.depth == 0:
                signal.signal(signal.SIGINT, self.handler)
                if self.interrupted:
                    signal.raise_signal(signal.SIGINT)

    def _remember(self, *_: object) -> None:
        self.interrupted = True


class _PausedCollection(event.Listener):
    """Collect no garbage while compiling, which saves about a tenth of the time."""

    def __init__(self) -> None:
        self.was_enabled: list[bool] = []  # for each kernel in hand; they nest, under one lock

    def on_start(self, compiling: event.Event) -> None:
        self.was_enabled.append(gc.isenabled())
        gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if self.was_enabled.pop():
            gc.enable()


event.register("numba:compile", _PausedCollection())
event.register("numba:compile", _CompilingNotice())
event.register("numba:compiler_lock", _PostponedInterrupt())

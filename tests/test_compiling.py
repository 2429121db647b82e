"""Compiling may be interrupted, and its cache may be stale, damaged or unwritable."""

import gc
import importlib
import signal
import sys
from contextlib import suppress

import numba
import pytest
from numba.core import event

from segtools.fast import compiling

HEADER = "from segtools.fast.compiling import kernel\n"
OUTER = """
from factors import factor

@kernel()
def scale(x):
    if x < 0:
        raise ValueError("negative")
    return factor() * x
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Write a kernel that calls one in another file, and import it as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "scaling.py").write_text(HEADER + OUTER)

    def install(factor=2):
        (tmp_path / "factors.py").write_text(f"{HEADER}@kernel()\ndef factor(): return {factor}")
        compiling._fingerprint.cache_clear()
        importlib.invalidate_caches()
        for name in ("scaling", "factors"):
            sys.modules.pop(name, None)
        return importlib.import_module("scaling").scale

    return install


def is_compiled_by(call):
    with event.install_recorder("numba:compile") as recorder:
        assert call(21) == 42
    return bool(recorder.buffer)


def test_a_second_start_uses_the_cache(install):
    assert is_compiled_by(install())
    assert not is_compiled_by(install())


def test_no_stale_kernel_runs_after_an_update(install):
    assert install(2)(21) == 42
    assert install(3)(21) == 63


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:40], lambda data: b"junk"])
def test_a_damaged_cache_costs_time_only_and_heals(install, tmp_path, suffix, damage):
    install()(21)
    (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_compiled_by(install()) for _ in range(3)] == [True, True, False]


def test_a_cache_that_can_no_longer_be_written(install, tmp_path):
    scale = install()
    (tmp_path / "__pycache__").rmdir()
    (tmp_path / "__pycache__").touch()
    assert scale(21) == 42


def test_a_kernels_own_error_leaves_the_cache_alone(install):
    with pytest.raises(ValueError, match="negative"):
        install()(-1)
    assert not is_compiled_by(install())


class InterruptedCallback(event.Listener):
    """Like a callback from LLVM, it cannot pass an exception on."""

    def on_start(self, compiling):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    def on_end(self, compiling):
        pass


def test_an_interrupt_while_compiling_is_heard_and_does_no_harm(install):
    scale = install()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        listening = event.install_listener("numba:compile", InterruptedCallback())
        with listening, pytest.raises(KeyboardInterrupt):
            scale(21)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert scale(21) == 42


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_compiling_leaves_garbage_collection_as_it_was(install, switch):
    switch()
    try:
        install()(21)
        with pytest.raises(numba.TypingError):
            install()("text")
        assert gc.isenabled() == (switch is gc.enable)
    finally:
        gc.enable()


def test_a_users_own_compiled_function_can_call_a_kernel(install):
    scale = install()
    assert numba.njit(lambda x: scale(x) + 1)(20) == 41

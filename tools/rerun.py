"""Run a notebook's cells in this process, many times over, at the cost of what has changed.

A cell that meets the very objects that it read before is not run again: its results are put back.
Figures are built but not painted, and a warning is an error.
"""

import ast
import builtins
import io
import linecache
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure

from segtools.widgets.explorer import Explorer

_MISSING = object()


@dataclass(eq=False)
class Run:
    """One run of one cell: what it took from earlier cells, and what it left."""

    source: str
    read: dict[str, Any] = field(default_factory=dict)
    written: dict[str, Any] = field(default_factory=dict)
    value: Any = None
    printed: str = ""

    @property
    def explorers(self) -> list[Explorer]:
        return [each for each in (*self.written.values(), self.value) if isinstance(each, Explorer)]


class _Namespace(dict[str, Any]):
    """A notebook's variables. It notes in `run` which are read and which are written."""

    run = Run("")

    def __getitem__(self, name: str) -> Any:
        if name not in self.run.written:
            self.run.read.setdefault(name, self.get(name, _MISSING))
        return super().__getitem__(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self.run.written[name] = value
        super().__setitem__(name, value)


class Session:
    """A notebook's variables, and the runs of its cells that can be used again."""

    def __init__(self) -> None:
        self._namespace = _Namespace()
        self._runs: list[Run] = []

    def run_all(self, cells: Sequence[str]) -> list[Run]:
        """Restart and run all."""
        self.restart()
        return [self.run(source) for source in cells]

    def restart(self) -> None:
        self._namespace.clear()
        self._namespace.update(__name__="__main__", __builtins__=vars(builtins), display=display)

    def run(self, source: str) -> Run:
        """Run one cell, or put back the results of an earlier run."""
        for run in self._runs:
            if run.source == source and all(
                self._namespace.get(name, _MISSING) is value for name, value in run.read.items()
            ):
                self._namespace.update(run.written)
                return run
        self._runs.append(self._run(source))
        return self._runs[-1]

    @contextmanager
    def aside(self, changed: Explorer | None = None) -> Iterator[None]:
        """Forget these runs afterward. Within, the cells that read `changed` run again."""
        kept = self._runs
        self._runs = [
            run
            for run in kept
            if not (changed is not None and any(changed is v for v in run.read.values()))
        ]
        try:
            yield
        finally:
            self._runs = kept

    def _run(self, source: str) -> Run:
        run = self._namespace.run = Run(source)
        try:
            with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
                run.value = _evaluate(source, self._namespace)
                if isinstance(run.value, Explorer):
                    _ = run.value.frames
                elif run.value is not None:
                    print(repr(run.value))
        except Exception as error:
            error.add_note(f"In this cell:\n{source}")
            raise
        finally:
            self._namespace.run = Run("")  # an explorer may call the cell's functions later
            plt.close("all")
        run.printed = printed.getvalue()
        return run


def _evaluate(source: str, namespace: dict[str, Any]) -> Any:
    """Run a cell, and return its last expression, as a notebook does."""
    name = f"<cell {hash(source):x}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    code = ast.parse(source)
    last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, name, "exec"), namespace)
    return last and eval(compile(ast.Expression(last.value), name, "eval"), namespace)


@contextmanager
def session(home: Path) -> Iterator[Session]:
    """A session in the folder `home`, whose explorers remember nothing."""
    plt.switch_backend("agg")
    with (
        chdir(home),
        mock.patch.dict(os.environ, SEGTOOLS_REMEMBER="0"),
        mock.patch.object(Figure, "savefig"),
        mock.patch.object(plt, "show"),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "", DeprecationWarning, "matplotlib|pyparsing|ipy")
        warnings.filterwarnings("ignore", "scipy.optimize: The `disp`")  # an older scikit-learn's
        yield Session()

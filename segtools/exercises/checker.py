"""Say whether an answer is right, not attempted yet, or what is wrong with it."""

import copy
import html
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Status = Literal["right", "wrong", "not attempted"]
_STYLES = {
    "right": ("✓ Right.", "#009e73"),
    "wrong": ("✗ Not yet.", "#d55e00"),
    "not attempted": ("○ Not attempted yet.", "#888888"),
}


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check, which shows as a line in the notebook."""

    status: Status
    message: str

    def __repr__(self) -> str:
        return f"{_STYLES[self.status][0]} {self.message}".strip()

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {_STYLES[self.status][1]}; padding: 4px 10px"
        return f'<div style="{style}">{html.escape(repr(self))}</div>'


_NOT_ATTEMPTED = Verdict("not attempted", "Replace the ... above, run that cell, then this one.")


@dataclass(frozen=True)
class FunctionExercise:
    """The student writes a function, and it must agree with `solution` on each of `cases()`.

    `mistakes` maps a hint to a function that makes that mistake. An answer that behaves like one
    of them, or raises what it raises, gets its hint. Any other wrong answer gets `hint`.
    """

    solution: Callable[..., Any]
    cases: Callable[[], Sequence[tuple[Any, ...]]]
    hint: str
    mistakes: Mapping[str, Callable[..., Any]]
    praise: str = ""
    tolerance: float = 1e-5

    def __call__(self, answer: Any) -> Verdict:
        if answer is ...:
            return _NOT_ATTEMPTED
        if not callable(answer):
            return Verdict("wrong", "Pass the function itself, with no parentheses after its name.")
        cases = self.cases()
        runs = [_run(answer, case) for case in cases]
        outputs = [output for output, _ in runs]
        if all(output is ... for output in outputs):
            return _NOT_ATTEMPTED
        expected = [_run(self.solution, case)[0] for case in cases]
        differences = list(filter(None, map(self._difference, outputs, expected)))
        if not differences:
            if all(_same_arrays(case, used) for case, (_, used) in zip(cases, runs, strict=True)):
                return Verdict("right", self.praise)
            return Verdict("wrong", "The result is right, but it changes its input. Use a copy.")
        if all(output is None for output in outputs):
            return Verdict(
                "wrong", "Your function returns nothing. End it with a return statement."
            )
        for hint, mistake in self.mistakes.items():
            if not any(map(self._difference, outputs, (_run(mistake, case)[0] for case in cases))):
                return Verdict("wrong", hint)
        return Verdict("wrong", f"{differences[0]} {self.hint}")

    def _difference(self, output: Any, expected: Any) -> str:
        """A sentence on how `output` departs from `expected`, or "" if it does not."""
        if isinstance(output, Exception):
            same = type(output) is type(expected)
            return "" if same else f"Your function raised {_describe(output)}."
        if isinstance(expected, Exception):
            return f"It should raise {type(expected).__name__}."
        if isinstance(expected, tuple):
            if not isinstance(output, tuple | list | np.ndarray) or _length(output) != len(
                expected
            ):
                return f"It should return {len(expected)} values."
            return next(filter(None, map(self._difference, output, expected)), "")
        try:
            got = np.asarray(output.toarray() if hasattr(output, "toarray") else output, float)
        except (TypeError, ValueError):
            return f"It should return numbers, not {type(output).__name__}."
        wanted = np.asarray(expected, float)
        if got.shape != wanted.shape:
            return f"The result has shape {got.shape}, and should have shape {wanted.shape}."
        off = ~np.isclose(got, wanted, self.tolerance, self.tolerance, equal_nan=True)
        if not off.any():
            return ""
        index = tuple(np.argwhere(off)[0].tolist())
        where = f" at {list(index)}" if index else ""
        return f"On a test it gives {got[index]:.4g}{where}, where {wanted[index]:.4g} is right."


@dataclass(frozen=True)
class ValueExercise:
    """The student finds a value, such as a threshold or a mask.

    `judge` returns what is wrong with it, or "" if it is right. The tests try each of
    `mistakes()`, which maps some words of the expected hint to a wrong answer.
    """

    judge: Callable[[Any], str]
    mistakes: Callable[[], Mapping[str, Any]] = field(repr=False)
    praise: str = ""

    def __call__(self, answer: Any) -> Verdict:
        if answer is ... or answer is None:
            return _NOT_ATTEMPTED
        try:
            fault = self.judge(answer)
        except (TypeError, ValueError, AttributeError, LookupError) as error:
            fault = f"That is not the kind of answer asked for. {error}"
        return Verdict("wrong", fault) if fault else Verdict("right", self.praise)


def _run(function: Callable[..., Any], case: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """What the function returns or raises on a copy of the arguments, and that copy."""
    arguments = copy.deepcopy(case)
    try:
        with np.errstate(all="ignore"):
            return function(*arguments), arguments
    except Exception as error:
        return error, arguments


def _same_arrays(before: tuple[Any, ...], after: tuple[Any, ...]) -> bool:
    pairs = zip(before, after, strict=True)
    return all(a.tobytes() == b.tobytes() for a, b in pairs if isinstance(a, np.ndarray))


def _length(values: Any) -> int:
    return len(values) if getattr(values, "ndim", 1) else 0


def _describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    line = f", in the line: {frames[0].line}" if frames and frames[0].line else ""
    return f"{type(error).__name__} ({error}){line}"

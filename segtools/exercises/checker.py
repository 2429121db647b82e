"""Say whether an answer is right, not attempted yet, or what is wrong with it."""

import contextlib
import copy
import html
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Literal

import numpy as np

from segtools.exercises.recording import record

Status = Literal["right", "wrong", "not attempted", "recorded"]
Case = tuple[Any, ...]
_STYLES = {
    "right": ("✓ Right.", "#009e73"),
    "wrong": ("✗ Not yet.", "#d55e00"),
    "not attempted": ("○ Not attempted yet.", "#888888"),
    "recorded": ("● Recorded.", "#0072b2"),
}
_BLANK = "Replace the ... above, run that cell, then this one."
_LIBRARIES = {"segtools", "scipy", "skimage", "sklearn", "cv2", "PIL", "numba", "torch"}
_LONGEST_CASE = 300  # characters; nobody works through a longer one by hand


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true only if the answer is right."""

    status: Status
    message: str
    hints: Sequence[str] = ()
    record: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{_STYLES[self.status][0]} {self.message}".strip()

    def _repr_html_(self) -> str:
        folded = ""  # each hint holds the next, so that they open one at a time
        for number, hint in reversed(list(enumerate(self.hints, 1))):
            summary = f"<summary>Hint {number} of {len(self.hints)}</summary>"
            folded = f"<details>{summary}{html.escape(hint)}{folded}</details>"
        color = _STYLES[self.status][1]
        style = f"border-left: 4px solid {color}; padding: 4px 10px; white-space: pre-wrap"
        answer = f' data-answer="{self.record}"' if self.record else ""
        return f'<div style="{style}"{answer}>{html.escape(repr(self))}{folded}</div>'


@dataclass(frozen=True, kw_only=True)
class FunctionExercise:
    """The student writes a function, and it must agree with `solution` on many cases.

    Attributes
    ----------
    random_case : callable
        Makes the arguments of one call from a random generator. It is called `count` times.
    cases : callable
        Lists the edge cases, which are tried first.
    hints : sequence of str
        From a nudge to nearly the code. They accuse the student of nothing.
    mistakes : mapping
        From a description of a mistake to a function that makes it.
    numpy_alone : bool
        Refuse an answer that calls segtools, SciPy, scikit-image and their like.
    forbidden : sequence of str
        Refuse an answer that calls a library function or package of one of these names.
    compare : callable, optional
        For tasks with several right outputs. Given the output, the solution's output and the
        arguments, it says what is wrong, or returns "".
    """

    solution: Callable[..., Any]
    mistakes: Mapping[str, Any]  # functions, whose lambdas mypy cannot always type
    random_case: Callable[[np.random.Generator], Case]
    cases: Callable[[], Sequence[Case]] = tuple
    count: int = 30
    hints: Sequence[str]
    praise: str = ""
    tolerance: float = 1e-5
    numpy_alone: bool = False
    forbidden: Sequence[str] = ()
    compare: Callable[..., str] | None = None

    def __call__(self, answer: Any, *, seed: int = 0) -> Verdict:
        """Judge `answer`. Another `seed` gives other random cases, as for a hidden test."""
        if answer is ...:
            return Verdict("not attempted", _BLANK, self.hints)
        if not callable(answer):
            return Verdict("wrong", "Pass the function itself, with no parentheses after its name.")
        rng = np.random.default_rng(seed)
        cases = [*self.cases(), *(self.random_case(rng) for _ in range(self.count))]
        used = [copy.deepcopy(case) for case in cases]
        # What the student prints is shown once, and not for every case.
        outputs = [_run(answer, case, quiet=number > 0) for number, case in enumerate(used)]
        if all(output is ... for output in outputs):
            return Verdict("not attempted", _BLANK, self.hints)
        fault = (
            self._wrong_output(outputs, cases)
            or _changed_input(cases, used)
            or self._forbidden_call(answer, cases)
        )
        return Verdict("wrong", fault, self.hints) if fault else Verdict("right", self.praise)

    def _wrong_output(self, outputs: list[Any], cases: list[Case]) -> str:
        if all(output is None for output in outputs):
            return "Your function returns nothing. End it with a return statement."
        faults = []
        for output, case in zip(outputs, cases, strict=True):
            expected = _run(self.solution, copy.deepcopy(case))
            if fault := self._fault(output, expected, case):
                faults.append(fault + _arguments(case))
        if not faults:
            return ""
        report = f"It fails {len(faults)} of {len(cases)} tests. {faults[0]}"
        if mistake := self._mistake(outputs, cases):
            return f"Its results match a common mistake. {mistake}\n{report}"
        return report

    def _fault(self, output: Any, expected: Any, case: Case) -> str:
        if isinstance(output, Exception):
            return "" if type(output) is type(expected) else _describe(output)
        if isinstance(expected, Exception):
            return f"It should raise {type(expected).__name__}."
        if self.compare is None:
            return _difference(output, expected, self.tolerance)
        return _judged(self.compare, output, expected, *case)

    def _mistake(self, outputs: list[Any], cases: list[Case]) -> str:
        """The one listed mistake that explains every output, or ""."""
        # Unrelated slips end in the same error, or in the same blank array.
        if any(isinstance(output, Exception) for output in outputs) or all(map(_is_flat, outputs)):
            return ""
        matches = [
            description
            for description, mistake in self.mistakes.items()
            if not any(
                _difference(output, _run(mistake, copy.deepcopy(case)), self.tolerance)
                for output, case in zip(outputs, cases, strict=True)
            )
        ]
        return matches[0] if len(matches) == 1 else ""

    def _forbidden_call(self, answer: Callable[..., Any], cases: list[Case]) -> str:
        refused = {*self.forbidden, *(_LIBRARIES if self.numpy_alone else ())}
        # The solution's helpers lie in its module. A `partial` keeps its function as `func`.
        own = getattr(getattr(self.solution, "func", self.solution), "__module__", None)
        for module, name in library_calls(answer, [cases[0], cases[-1]]):
            package = module.partition(".")[0]
            if module == own or refused & {package, name}:
                is_other = self.numpy_alone and package != "numpy"
                rule = "Use NumPy alone." if is_other else "Write that part yourself."
                return f"The result is right, but it comes from {package}'s {name}. {rule}"
        return ""


@dataclass(frozen=True)
class ValueExercise:
    """The student finds a value, such as a threshold or a mask.

    `judge` returns what it measured to be wrong with it, or "" if it is right. The tests try each
    of `mistakes()`, which maps some words of the expected message to a wrong answer.
    """

    judge: Callable[[Any], str]
    mistakes: Callable[[], Mapping[str, Any]] = field(default=dict, repr=False)
    praise: str = ""
    hints: Sequence[str] = ()

    def __call__(self, answer: Any, *, seed: int = 0) -> Verdict:
        """Judge `answer`. There is one question, so `seed` changes nothing."""
        if answer is ... or answer is None:
            return Verdict("not attempted", _BLANK, self.hints)
        if fault := _judged(self.judge, answer):
            return Verdict("wrong", fault, self.hints)
        return Verdict("right", self.praise, record=record(answer))


def hand_in(answer: Any) -> Verdict:
    """Record a project's answer in the notebook. Only the instructor can tell if it is right."""
    if answer is ... or answer is None:
        return Verdict("not attempted", _BLANK)
    if not (packed := record(answer)):
        return Verdict("wrong", "Hand in a number, a list of numbers or a mask.")
    message = f"{_shown(answer)} will be graded. If you change it, run this cell again and save."
    return Verdict("recorded", message, record=packed)


def _judged(judge: Callable[..., str], *arguments: Any) -> str:
    try:
        return judge(*arguments)
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        return f"That is not the kind of answer asked for. {error}"


def _run(function: Callable[..., Any], arguments: Case, quiet: bool = True) -> Any:
    """What the function returns or raises."""
    printed = io.StringIO() if quiet else sys.stdout
    try:
        with np.errstate(all="ignore"), contextlib.redirect_stdout(printed):
            return function(*arguments)
    except Exception as error:
        return error


def _difference(output: Any, expected: Any, tolerance: float) -> str:
    """A sentence on how `output` departs from `expected`, or "" if it does not."""
    if isinstance(expected, tuple):
        several = isinstance(output, tuple | list) or getattr(output, "ndim", 0) > 0
        if not several or len(output) != len(expected):
            return f"It should return {len(expected)} values."
        pairs = zip(output, expected, strict=True)
        return next(filter(None, (_difference(*pair, tolerance) for pair in pairs)), "")
    got, wanted = _numbers(output), _numbers(expected)
    if got is None or wanted is None:
        return f"It should return numbers, not {type(output).__name__}."
    if got.shape != wanted.shape:
        return f"The result has shape {got.shape}, and should have shape {wanted.shape}."
    off = ~np.isclose(got, wanted, tolerance, tolerance, equal_nan=True)
    if not off.any():
        return ""
    index = tuple(np.argwhere(off)[0].tolist())
    where = f" at {list(index)}" if index else ""
    return f"On one it gives {_short(got[index])}{where}, where {_short(wanted[index])} is right."


def _short(value: np.generic) -> str:
    return f"{value:.7g}" if isinstance(value, np.floating) else str(value)


def _numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    except (TypeError, ValueError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _is_flat(output: Any) -> bool:
    values = _numbers(output)
    return values is not None and values.size > 1 and np.unique(values).size == 1


def _changed_input(cases: list[Case], used: list[Case]) -> str:
    for case, copied in zip(cases, used, strict=True):
        for before, after in zip(case, copied, strict=True):
            if isinstance(before, np.ndarray) and before.tobytes() != after.tobytes():
                return "The result is right, but it changes its input. Use a copy."
    return ""


def _arguments(case: Case) -> str:
    return "\nIts arguments:\n" + "\n".join(map(_shown, case)) if case else ""


def _shown(value: Any) -> str:
    with np.printoptions(precision=4, suppress=True, legacy="1.25"):  # 3, not np.int64(3)
        text = repr(value)
    if isinstance(value, np.ndarray) and (value.size > 100 or len(text) > _LONGEST_CASE):
        return f"An array of {value.dtype} with shape {value.shape}"
    return text[:_LONGEST_CASE]


def _describe(error: Exception) -> str:
    """The student's error, and the last line of theirs that ran."""
    report = f"Your function raised {type(error).__name__}: {error}"
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if _package(frame) not in {"numpy", *_LIBRARIES, *sys.stdlib_module_names}:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            report += f"\nin the line: {line}" if line else ""
            break
    if "truth value of an array" in str(error):
        report += (
            "\nPython's and, or, not, if, min, max and a < b < c each need one True or False. "
            "For whole arrays there are (test) & (test), |, ~, np.where and np.minimum."
        )
    return report


def _package(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def library_calls(answer: Callable[..., Any], cases: list[Case]) -> list[tuple[str, str]]:
    """The module and name of each library function that the answer is, or calls itself."""
    calls = []
    given = {value.__code__ for case in cases for value in case if hasattr(value, "__code__")}

    def note(frame: FrameType, event: str, _: Any) -> None:
        caller, name = frame.f_back, frame.f_code.co_name
        if event != "call" or _package(frame) not in {"numpy", *_LIBRARIES} or caller is None:
            return
        libraries = {_package(frame), *_LIBRARIES}
        by_student = _package(caller) not in libraries or caller.f_code is _run.__code__
        importing = name in ("<module>", "__getattr__")
        if by_student and not importing and frame.f_code not in given:
            if name == "wait_for":  # `interruptible` runs the real function on another thread
                name = frame.f_locals["function"].__name__
            calls.append((frame.f_globals["__name__"], name))

    earlier = sys.getprofile()
    sys.setprofile(note)
    try:
        for case in cases:
            _run(answer, copy.deepcopy(case))
    finally:
        sys.setprofile(earlier)
    return calls

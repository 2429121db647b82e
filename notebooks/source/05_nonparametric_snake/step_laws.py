"""Checks for lesson 5."""

import numpy as np
from scipy.special import xlogy

from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.inputs import as_number
from segtools.snakes.free.contour import LOG_8


def _length(counts: np.ndarray, widths: np.ndarray | int = 1) -> float:
    return -xlogy(counts, counts / counts.sum() / widths).sum()


step_length = FunctionExercise(
    solution=_length,
    cases=lambda: [
        (np.array([6, 2, 12]), np.array([4, 2, 10])),
        (np.array([5, 0, 3]), np.array([1, 5, 2])),
    ],
    random_case=lambda rng: (rng.permutation(12)[:4], rng.integers(1, 30, 4)),
    numpy_alone=True,
    hints=(
        "Each pixel of step j costs -log(counts[j] / (counts.sum() * widths[j])).",
        "Multiply that by the step's count, and add up the steps.",
        "To leave out the empty steps, index both arrays with counts > 0.",
    ),
    mistakes={
        "An empty step gives 0 * log(0), which is NaN. It should cost nothing: leave it out.": (
            lambda n, w: -(n * np.log(n / n.sum() / w)).sum()
        ),
        "That names each pixel's step, but not its level within the step. Use the widths.": (
            lambda n, w: _length(n)
        ),
        "A code length is minus the logarithm, so it is positive.": lambda n, w: -_length(n, w),
        "That is in bits. Use np.log, for nats.": lambda n, w: _length(n, w) / np.log(2),
    },
    praise="Summed over both regions, that is the pixels' term.",
)


def _judge_radius(answer: float) -> str:
    radius, right = as_number(answer, "The radius"), LOG_8 / (2 * 0.1)
    if abs(radius - right) < 0.45:
        return ""
    saving, cost = 4 * 0.1 * np.pi * radius**2, LOG_8 * 2 * np.pi * radius
    return f"A disc of that radius saves {saving:.0f} nats, and its outline costs {cost:.0f}."


smallest_radius = ValueExercise(
    _judge_radius,
    mistakes=lambda: {"saves 34 nats": 5.2, "costs 544": 41.6},
    hints=(
        "The saving is 4B for each pixel of area, and the cost is log 8 for each pixel of outline.",
        "Set 4B · πR² equal to log 8 · 2πR, and solve for R.",
    ),
    praise="The distributions cost a little more, so in practice the disc must be somewhat larger.",
)


def _fusing_costs(counts: np.ndarray) -> np.ndarray:
    """How far Δ_S rises when each pair of neighboring steps becomes one."""

    def unexplained(steps: np.ndarray) -> np.ndarray:
        return -xlogy(steps, steps / steps.sum(axis=0)).sum(axis=0)

    apart = unexplained(counts)
    return unexplained(counts[:, :-1] + counts[:, 1:]) - apart[:-1] - apart[1:]


cheapest_fusion = FunctionExercise(
    solution=lambda counts: _fusing_costs(counts).argmin(),
    cases=lambda: [
        (np.array([[900, 40, 400, 30, 5], [10, 21, 200, 45, 60]]),),
        (np.array([[800, 8, 60, 55], [100, 1, 400, 380]]),),
    ],
    random_case=lambda rng: (np.exp(rng.uniform(1, 8, (2, rng.integers(4, 9)))).astype(int),),
    numpy_alone=True,
    hints=(
        "Try each j in a loop. Make the array with columns j and j + 1 added together.",
        "Its Δ_S is step_length of both rows, with its own column sums as the widths.",
        "Return the j whose Δ_S is least.",
    ),
    mistakes={
        "That pair costs the most to fuse. You want the smallest rise.": (
            lambda counts: _fusing_costs(counts).argmax()
        ),
        "That compares the counts. What matters is how the two regions share each step.": (
            lambda counts: np.abs(np.diff(counts)).sum(axis=0).argmin()
        ),
        "Return the first step of the pair, j, and not j + 1.": (
            lambda counts: _fusing_costs(counts).argmin() + 1
        ),
    },
    praise="Two steps that the regions share in the same proportion fuse for free.",
)

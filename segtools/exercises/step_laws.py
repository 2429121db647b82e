"""Checks for lesson 5."""

import numpy as np
from scipy.special import xlogy

from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.inputs import as_number
from segtools.snakes.contour import LOG_8


def _length(counts: np.ndarray, widths: np.ndarray | int = 1) -> float:
    return -xlogy(counts, counts / counts.sum() / widths).sum()


step_length = FunctionExercise(
    solution=_length,
    cases=lambda: [
        (np.array([6, 2, 12]), np.array([4, 2, 10])),
        (np.array([5, 0, 3]), np.array([1, 5, 2])),
    ],
    hint="Each pixel of step j costs -log(counts[j] / (counts.sum() * widths[j])).",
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
    if abs(radius - right / 2) < 0.3:
        return "That is half the radius. The outline is 2πR long, and the area is πR²."
    if abs(radius - 4 * right) < 1.5:
        return "Each pixel saves 4B nats, not B."
    return "Set the saving, 4B · πR², equal to the cost, log 8 · 2πR, and solve for R."


smallest_radius = ValueExercise(
    _judge_radius,
    mistakes=lambda: {"half the radius": 5.2, "not B": 41.6, "solve for R": 3},
    praise="The laws cost a little more, so in practice the disc must be somewhat larger.",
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
    hint="For each j, merge columns j and j + 1, then add up step_length for both rows.",
    mistakes={
        "That pair is the dearest to fuse. You want the smallest rise.": (
            lambda counts: _fusing_costs(counts).argmax()
        ),
        "Like counts are not what matters, but like shares of the two regions.": (
            lambda counts: np.abs(np.diff(counts)).sum(axis=0).argmin()
        ),
        "Return the first step of the pair, j, and not j + 1.": (
            lambda counts: _fusing_costs(counts).argmin() + 1
        ),
    },
    praise="Two steps that the regions share in the same proportion fuse for free.",
)

"""Checks for lesson 16."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.inputs import as_number

_DYE_SLIPS = {
    "That is the fraction of the light that passes. Now take its logarithm.": 0.05,
    "An absorbance is minus the logarithm, so it is positive.": -1.301,
    "Use the logarithm to base 10, np.log10.": 2.996,
    "The fractions multiply. It is the absorbances that add.": 0.222,
    "That is the second dye alone, or the product of the two absorbances. Add them.": 0.301,
    "Use the fractions that pass, and not those that are absorbed.": 0.347,
}


def _judge_dyes(answer: float) -> str:
    absorbance = as_number(answer, "The answer")
    if abs(absorbance - 1.301) < 0.01:
        return ""
    slips = (hint for hint, wrong in _DYE_SLIPS.items() if abs(absorbance - wrong) < 0.01)
    return next(slips, f"An absorbance of {absorbance:g} does not fit these two dyes.")


two_dyes = ValueExercise(
    _judge_dyes,
    mistakes=lambda: _DYE_SLIPS,
    hints=(
        "The second dye passes half of what the first one has left.",
        "Find the fraction that passes both, and take minus its logarithm to base 10.",
    ),
    praise="It is also the sum of the two absorbances, 1 and 0.30.",
)


def _two_cells(rng: np.random.Generator) -> tuple:
    cells = np.array([[1, 1, 1, 0, 2, 2], [1, 1, 1, 2, 2, 2], [0, 1, 1, 2, 2, 2]])
    nuclei = np.array([[0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 2, 2], [0, 0, 0, 0, 2, 0]])
    channel = rng.integers(20, 100, cells.shape).astype(float)
    return channel, nuclei, cells, int(rng.integers(1, 3)), int(rng.integers(5, 15))


def _ratio(
    channel: np.ndarray, nuclei: np.ndarray, cells: np.ndarray, number: int, background: float
) -> float:
    signal = channel - background
    return signal[nuclei == number].mean() / signal[(cells == number) & (nuclei == 0)].mean()


nuclear_ratio = FunctionExercise(
    solution=_ratio,
    random_case=_two_cells,
    hints=(
        "Make two masks: the nucleus, and the pixels of the cell that are not in the nucleus.",
        "The second is (cells == number) & (nuclei != number). Take channel[mask].mean() of each.",
    ),
    mistakes={
        "The background is still in. It pulls every ratio toward 1.": (
            lambda *case: _ratio(case[0] + case[4], *case[1:])
        ),
        "You divided by the whole cell, which includes its nucleus.": (
            lambda channel, nuclei, cells, number, background: (
                (channel[nuclei == number].mean() - background)
                / (channel[cells == number].mean() - background)
            )
        ),
        "The ratio is upside down.": lambda *case: 1 / _ratio(*case),
        "That measures all of the cells together. Keep to the one with the given number.": (
            lambda channel, nuclei, cells, number, background: _ratio(
                channel, nuclei > 0, cells > 0, 1, background
            )
        ),
    },
    praise="A brighter lamp raises both means alike, so the ratio can be compared between images.",
)


def _means(values: np.ndarray, animal: np.ndarray) -> np.ndarray:
    return np.array([values[animal == each].mean() for each in np.unique(animal)])


def _animals(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    numbers = rng.choice(9, rng.integers(3, 5), replace=False) + 1
    animal = rng.permutation(np.repeat(numbers, rng.integers(2, 5, len(numbers))))
    return rng.integers(10, 40, len(animal)).astype(float), animal


standard_error = FunctionExercise(
    solution=lambda values, animal: stats.sem(_means(values, animal)),
    random_case=_animals,
    numpy_alone=True,
    hints=(
        "First reduce each animal to its mean. np.unique(animal) lists the animals.",
        "Divide the standard deviation of those means by the square root of their number.",
    ),
    mistakes={
        "That treats every cell as a replicate.": lambda values, animal: stats.sem(values),
        "Here n is the number of animals, and not of cells.": (
            lambda values, animal: _means(values, animal).std(ddof=1) / np.sqrt(len(values))
        ),
        "Take the standard deviation of the animals' means, and not of the cells.": (
            lambda values, animal: values.std(ddof=1) / np.sqrt(len(np.unique(animal)))
        ),
        "nan is the mean of no cells. Did you loop over np.unique(animal)?": (
            lambda values, animal: np.nan
        ),
        "That is the standard deviation. Divide it by the square root of n.": (
            lambda values, animal: _means(values, animal).std(ddof=1)
        ),
        "Use std(ddof=1).": lambda values, animal: stats.sem(_means(values, animal), ddof=0),
    },
    praise="Measuring more cells cannot bring this to zero. Only more animals can.",
)


def _drawn_means(*groups: np.ndarray) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.choice(each, (20_000, len(each))).mean(axis=1) for each in groups]


def _interval(control: np.ndarray, treated: np.ndarray, tail: float = 2.5) -> np.ndarray:
    without, with_drug = _drawn_means(control, treated)
    return np.percentile(with_drug / without, [tail, 100 - tail])


_INTERVAL_SLIPS = {
    "That is a 90% interval. Leave out 2.5% at each end.": (
        lambda control, treated: _interval(control, treated, 5)
    ),
    "The ratio is upside down.": lambda control, treated: _interval(treated, control),
    "That is the difference of the means. The effect is their ratio.": (
        lambda control, treated: np.percentile(
            np.subtract(*_drawn_means(treated, control)), [2.5, 97.5]
        )
    ),
    "Make one random generator for both groups. Two with one seed draw the same positions.": (
        lambda control, treated: np.percentile(
            _drawn_means(treated)[0] / _drawn_means(control)[0], [2.5, 97.5]
        )
    ),
    "The control mean is uncertain too. Draw from both groups.": (
        lambda control, treated: _interval(control.mean(keepdims=True), treated)
    ),
}


def _compare_intervals(answer: ArrayLike, expected: np.ndarray, *groups: np.ndarray) -> str:
    """Random draws differ, so each end may be off by about five times its own standard error."""
    ends = np.asarray(answer, float)
    if ends.shape != (2,):
        return "It should return two numbers, (low, high)."

    def is_near(interval: np.ndarray) -> bool:
        return np.abs(ends - interval).max() < 0.055 * np.ptp(interval)

    if is_near(expected):
        return ""
    slip = next((hint for hint, make in _INTERVAL_SLIPS.items() if is_near(make(*groups))), "")
    return f"It gives {ends.round(3)}, where about {expected.round(3)} is right. {slip}".strip()


effect_interval = FunctionExercise(
    solution=_interval,
    random_case=lambda rng: tuple(
        rng.normal(mean, 10, rng.integers(8, 13)).round(1) for mean in (100, 130)
    ),
    count=10,
    compare=_compare_intervals,
    numpy_alone=True,
    hints=(
        "Draw from each group separately, as many values as that group has.",
        "rng.choice(control, (10_000, len(control))).mean(axis=1) gives 10,000 control means.",
        "Divide the treated means by the control means, and take np.percentile at 2.5 and 97.5.",
    ),
    mistakes=_INTERVAL_SLIPS,
    praise="If this interval contains 1, the experiment has not shown that the drug does anything.",
)

"""The lesson's checks. Students get this file, and every file that it or the lesson names."""

from segtools import load_image
from segtools.exercises import lesson_file
from segtools.exercises.checker import FunctionExercise, ValueExercise

# The student's function must agree with the solution on random cases. Grading draws fresh ones.
coverage = FunctionExercise(
    solution=lambda image, threshold: (image > threshold).mean(),
    random_case=lambda rng: (rng.integers(0, 10, (3, 4)), rng.integers(2, 8)),
    hints=("A comparison gives a mask.", "The mean of a mask is the share of it that is True."),
    mistakes={
        "That is the number of pixels, not their share.": lambda image, t: (image > t).sum(),
        "A pixel that equals the threshold is not brighter.": lambda image, t: (image >= t).mean(),
    },
)


def _judge_quarter(threshold: float) -> str:
    """What is wrong with the answer, or "" if nothing is."""
    share = (load_image(lesson_file("grains.png")) > threshold).mean()
    return "" if 0.2 <= share <= 0.3 else f"That covers {share:.0%}."


quarter = ValueExercise(
    judge=_judge_quarter,
    hints=("Use the slider, or your function.", "A higher threshold covers less."),
)

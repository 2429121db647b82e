"""Every listed mistake earns its own hint, and the checker copes with odd answers."""

import importlib
import pkgutil

import numpy as np
import pytest
from scipy import ndimage

import segtools.exercises
from segtools import iou
from segtools.exercises.checker import FunctionExercise, ValueExercise

EXERCISES = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(segtools.exercises.__path__)
    if module.name.isidentifier()  # the others are the lessons themselves
    for name, value in vars(importlib.import_module(f"segtools.exercises.{module.name}")).items()
    if isinstance(value, FunctionExercise | ValueExercise)
}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)


FUNCTIONS = {name: each for name, each in EXERCISES.items() if isinstance(each, FunctionExercise)}
each_function = pytest.mark.parametrize("exercise", FUNCTIONS.values(), ids=FUNCTIONS)


@each_exercise
def test_typical_mistakes_are_named(exercise):
    mistakes = exercise.mistakes() if callable(exercise.mistakes) else exercise.mistakes
    assert len(mistakes) >= 2 and len(exercise.hints) >= 2
    for words, answer in mistakes.items():
        verdict = exercise(answer)
        assert verdict.status == "wrong"
        assert words in verdict.message


@each_function
def test_fresh_cases_suit_the_solution_which_cannot_be_handed_in(exercise):
    assert exercise.count >= 10
    verdict = exercise(exercise.solution, seed=1)
    assert not verdict and verdict.message.startswith("The result is right, but it comes from")


@each_exercise
def test_blank_and_odd_answers(exercise):
    assert exercise(...).status == "not attempted"
    for answer in ["yes", object(), lambda *_: "yes", lambda *_: None, lambda *_: 1 / 0, lambda: 0]:
        verdict = exercise(answer)
        assert verdict.status == "wrong" and "common mistake" not in verdict.message


def right(image, low, high):
    return (image >= low) & (image <= high)


def exercise_with(**changes):
    settings = {
        "solution": right,
        "random_case": lambda rng: (rng.integers(0, 20, (3, 4), np.uint8), 5, rng.integers(9, 15)),
        "hints": ("Two masks.", "Join them with <b>&</b>."),
        "mistakes": {
            "Use <=.": lambda image, low, high: (image >= low) & (image < high),
            "Use &, not |.": lambda image, low, high: (image >= low) | (image <= high),
            "Do not chain.": lambda image, low, high: low <= image <= high,
        },
    }
    return FunctionExercise(**settings | changes)


between = exercise_with()


def test_only_a_right_verdict_is_true():
    assert between(right)
    assert not between(...) and not between(lambda image, low, high: image > low)


def test_a_mistake_is_named_only_on_evidence():
    assert "Use <=." in between(lambda image, low, high: (low <= image) & (high > image)).message
    for other in [
        lambda image, low, high: (image >= low) & image <= high,  # all True, as with |
        lambda image, low, high: image.reshape(5),  # a ValueError, as with chaining
        lambda image, low, high: (image > low) & (image < high),
    ]:
        assert "common mistake" not in between(other).message
    twins = exercise_with(mistakes=dict.fromkeys("ab", between.mistakes["Use <=."]))
    assert "common mistake" not in twins(between.mistakes["Use <=."]).message


def test_an_error_shows_with_the_students_own_line():
    def helper(image):
        return np.stack([image, image.T])

    message = between(lambda image, low, high: helper(image)).message
    assert "ValueError: all input arrays must have the same shape" in message
    assert "return np.stack([image, image.T])" in message


def test_answers_learned_by_heart_fail_on_another_seed():
    learned = {}
    assert between(lambda *case: learned.setdefault(repr(case), right(*case)))
    assert between(lambda *case: learned[repr(case)])
    assert not between(lambda *case: learned[repr(case)], seed=1)


def test_libraries_are_refused_only_where_the_exercise_says_so():
    def with_scipy(*case):
        return ndimage.label(right(*case))[0] > 0

    def with_segtools(*case):
        return right(*case) * iou([[True]], [[True]])

    assert between(with_scipy) and between(with_segtools)
    alone, no_label = exercise_with(numpy_alone=True), exercise_with(forbidden=["label"])
    assert alone(right) and no_label(with_segtools)
    assert "scipy's label" in alone(with_scipy).message and not no_label(with_scipy)
    assert "segtools's iou" in alone(with_segtools).message


def test_only_the_solutions_own_module_is_refused():
    exercise = FUNCTIONS["thresholds.dice_from_iou"]

    def with_a_lessons_function(score):
        segtools.polygon_scene()
        return 2 * score / (1 + score)

    assert exercise(with_a_lessons_function)
    assert "comes from" in exercise(lambda score: exercise.solution(score)).message


def test_numpys_functions_can_be_forbidden():
    def with_cov(image, low, high):
        np.cov(image)
        return right(image, low, high)

    message = exercise_with(forbidden=["cov"], numpy_alone=True)(with_cov).message
    assert message.endswith("numpy's cov. Write that part yourself.")
    assert exercise_with(numpy_alone=True)(with_cov)


def test_several_outputs_can_be_right():
    either = exercise_with(
        compare=lambda got, wanted, *_: "" if np.ptp(1 * got ^ wanted) == 0 else "No."
    )
    assert either(lambda *case: ~right(*case))
    assert "No." in either(lambda image, low, high: image > low).message


def test_changing_the_input_is_wrong():
    def answer(image, low, high):
        mask = right(image, low, high)
        image[:] = 0
        return mask

    assert "changes its input" in between(answer).message


def test_hints_are_nested_and_text_stays_text():
    def answer(*_):
        raise KeyError("<img src=x>")

    page = between(answer)._repr_html_()
    assert "<img" not in page and "<b>" not in page
    assert "Two masks.<details><summary>Hint 2 of 2" in page

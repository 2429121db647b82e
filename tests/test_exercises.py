"""Every listed mistake earns its own hint, and the checker copes with odd answers."""

import importlib
import pkgutil

import numpy as np
import pytest

import segtools.exercises
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.exercises.thresholds import between

EXERCISES = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(segtools.exercises.__path__)
    for name, value in vars(importlib.import_module(f"segtools.exercises.{module.name}")).items()
    if isinstance(value, FunctionExercise | ValueExercise)
}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)


@each_exercise
def test_typical_mistakes_get_their_hints(exercise):
    mistakes = exercise.mistakes() if callable(exercise.mistakes) else exercise.mistakes
    assert len(mistakes) >= 2
    for hint, answer in mistakes.items():
        verdict = exercise(answer)
        assert verdict.status == "wrong"
        assert hint in verdict.message


@each_exercise
def test_blank_and_odd_answers(exercise):
    assert exercise(...).status == "not attempted"
    for answer in ["yes", object(), lambda *_: "yes", lambda *_: None, lambda *_: 1 / 0, lambda: 0]:
        assert exercise(answer).status == "wrong"


def test_an_error_names_its_line():
    def answer(image, low, high):
        return image.nonsense

    assert "AttributeError" in between(answer).message
    assert "return image.nonsense" in between(answer).message


def test_changing_the_input_is_wrong():
    def answer(image, low, high):
        mask = (image >= low) & (image <= high)
        image[:] = 0
        return mask

    assert "changes its input" in between(answer).message
    assert between(lambda image, low, high: np.clip(image, low, high) == image).status == "right"


def test_a_verdict_shows_text_as_text():
    def answer(*_):
        raise KeyError("<img src=x>")

    assert "<img" not in between(answer)._repr_html_()

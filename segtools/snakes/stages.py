"""The paper's three stages, for any laws and either kind of contour."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from segtools.snakes.criterion import Contour, Model
from segtools.snakes.free.contour import FreeContour
from segtools.snakes.results import SnakeResult, SnakeState
from segtools.snakes.view import View

SETTLED = 0.02  # of the smallest region: if fewer pixels move, the laws hardly change

History = list[SnakeState]
Outcome = TypeVar("Outcome", bound=SnakeResult)


@dataclass(frozen=True, eq=False)
class Snake:
    """What all the descents on one image share. Labels and contours are those of the `view`."""

    view: View
    model: Model
    regions: int
    contour_around: Callable[[np.ndarray, int], Contour]  # labels, and the side of their cells
    price: float  # nats per pixel of boundary, by which rough guesses are compared
    advance: Callable[[], None] = lambda: None  # called after each move, to show progress

    @classmethod
    def free(
        cls, view: View, model: Model, weight: float, method: str, advance: Callable[[], None]
    ) -> "Snake":
        """A snake with a free contour, which costs `weight` nats per sample of its length."""
        price = weight / model.area**0.5  # the contour needs no finer a grid than the noise's
        around = partial(FreeContour.around, price=price, method=method)
        return cls(view, model, 2, around, price, advance)

    def begin(self, contour: Contour, action: str = "start") -> SnakeState:
        names = np.arange(1, self.regions + 1, dtype=np.uint8)
        return SnakeState(0, action, contour, self.model, self.view, names, self.view.shape)

    def three_stages(self, start: SnakeState) -> History:
        """Fit the contour, choose the laws' steps for it, and fit it again."""
        history = [start, *self.descend(replace(start, stage=1))]
        chosen = choose_steps(history[-1])
        if chosen.model is not start.model:
            history += [chosen, *self.descend(replace(chosen, stage=3))]
        return history

    def descend(self, state: SnakeState) -> History:
        """Move the contour under fixed laws, then refit the laws, until both are at rest."""
        history: History = []
        while state.found:
            moves = []
            for action, contour in state.contour.moves(state.model.evidence(state.fit)):
                moves.append(replace(state, action=action, contour=contour))
                self.advance()
            # With a soft edge, keep the moves even if Δ rises: the contour belongs at half height.
            is_soft = state.model.guess is not None
            if not moves or not (
                is_soft or moves[-1].description_length < state.description_length
            ):
                break
            moved = np.count_nonzero(moves[-1].contour.labels() != state.contour.labels())
            history, state = history + moves, moves[-1]
            if moved <= SETTLED * state.fit.sizes[state.fit.sizes > 0].min():
                break
        return history

    @cached_property
    def one_region(self) -> SnakeState:
        """The description with no contour, which any other has to beat."""
        nothing = np.zeros(self.model.levels.index.shape, np.uint8)
        state = self.begin(self.contour_around(nothing, max(nothing.shape)))
        return replace(choose_steps(state), action="remove the contour")

    def beats_one_region(self, state: SnakeState) -> bool:
        length = state.description_length + state.contour.position_length
        return state.found and length < self.one_region.description_length

    def give_up(self, history: History) -> History:
        """End with no contour. The whole image takes the lowest label."""
        last = history[-1]
        return [*history, replace(self.one_region, stage=last.stage, names=np.sort(last.names))]

    def result(
        self, image: np.ndarray, history: History, kind: type[Outcome], of_state: type[SnakeState]
    ) -> Outcome:
        states, alone = tuple(map(of_state.of, history)), self.one_region.description_length
        return kind.of(history[-1], image=image, one_region_length=alone, history=states)


def choose_steps(state: SnakeState) -> SnakeState:
    """Stage 2: hold the contour, and give the laws the steps that minimize Δ."""
    model = state.model.with_best_steps(state.contour.labels(), len(state.names))
    if model is state.model:
        return state
    return replace(state, stage=2, action="choose steps", model=model)

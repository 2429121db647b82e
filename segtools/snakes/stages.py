"""The paper's three stages, for any laws and either kind of contour."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from segtools.snakes.blocks import Blocks
from segtools.snakes.criterion import Contour, Model
from segtools.snakes.free.contour import LOG_8, FreeContour
from segtools.snakes.polygons.contour import PolygonContour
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
    method: str  # how the contour moves: "polygons", or one of the free contour's METHODS
    regions: int = 2
    weight: float = LOG_8  # nats per sample of a free contour's length
    search: bool = True
    advance: Callable[[], None] = lambda: None  # called after each move, to show progress

    @property
    def price(self) -> float:
        """Nats per pixel of boundary. The contour needs no finer a grid than the noise's."""
        return self.weight / self.model.area**0.5

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.model.levels, self.model.area, self.price)

    def begin(self, labels: np.ndarray, action: str = "start", side: int = 1) -> SnakeState:
        """The state whose contour goes around `labels`, which are constant on cells of `side`."""
        if self.method == "polygons":
            return self.state(PolygonContour.around(labels, side, self.model.area), action)
        return self.state(FreeContour.around(labels, self.price, self.method), action)

    def state(self, contour: Contour, action: str = "start") -> SnakeState:
        names = np.arange(1, self.regions + 1, dtype=np.uint8)
        return SnakeState(0, action, contour, self.model, self.view, names, self.view.shape)

    def three_stages(self, start: SnakeState) -> History:
        """Fit the contour, choose the laws' steps for it, and fit it again."""
        history = [start, *self.descend(replace(start, stage=1))]
        chosen = choose_steps(history[-1])
        if chosen.model is not start.model:
            history += [chosen, *self.descend(replace(chosen, stage=3))]
        return history

    def descend(self, state: SnakeState, evidence: np.ndarray | None = None) -> History:
        """Move the contour under fixed laws, then refit the laws, until both are at rest.

        Given some other `evidence` than the laws', the contour follows that, whatever Δ does.
        """
        history: History = []
        while state.found:
            moves, pull = [], state.model.evidence(state.fit) if evidence is None else evidence
            for action, contour in state.contour.moves(pull):
                moves.append(replace(state, action=action, contour=contour))
                self.advance()
            if not moves or (
                evidence is None and moves[-1].description_length >= state.description_length
            ):
                break
            moved = np.count_nonzero(moves[-1].contour.labels() != state.contour.labels())
            history, state = history + moves, moves[-1]
            is_there = evidence is not None and self.search  # it began at the answer
            if is_there or moved <= SETTLED * state.fit.sizes[state.fit.sizes > 0].min():
                break
        return history

    @cached_property
    def one_region(self) -> SnakeState:
        """The description with no contour, which any other has to beat."""
        nothing = np.zeros(self.model.levels.index.shape, np.uint8)
        state = self.begin(nothing, side=max(nothing.shape))
        return replace(choose_steps(state), action="remove the contour")

    def beats_one_region(self, state: SnakeState) -> bool:
        length = state.description_length + state.contour.position_length
        return state.found and length < self.one_region.description_length

    def give_up(self, history: History) -> History:
        """End with no contour. The whole image takes the lowest label."""
        last = history[-1]
        return [*history, replace(self.one_region, stage=last.stage, names=np.sort(last.names))]

    def result(
        self,
        image: np.ndarray,
        history: History,
        kind: type[Outcome],
        reason: str,
        edge_width: int = 0,
    ) -> Outcome:
        states, alone = tuple(map(kind.State.of, history)), self.one_region.description_length
        more = {"one_region_length": alone, "reason": reason, "edge_width": edge_width}
        return kind.of(history[-1], image=image, history=states, **more)


def choose_steps(state: SnakeState) -> SnakeState:
    """Stage 2: hold the contour, and give the laws the steps that minimize Δ."""
    model = state.model.with_best_steps(state.contour.labels(), len(state.names))
    if model is state.model:
        return state
    return replace(state, stage=2, action="choose steps", model=model)

"""One run of the polygon snake: the paper's three stages, and a record of every step."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from segtools.snakes.fitted import Law
from segtools.snakes.laws import Model
from segtools.snakes.polygons.descent import descend
from segtools.snakes.polygons.description import Description, describe
from segtools.snakes.polygons.result import PolygonResult, PolygonState
from segtools.snakes.polygons.tables import rasterize, region_sizes, sum_table
from segtools.snakes.polygons.tracing import trace

CLEAR_GAIN = 1.0  # nats by which another start must win


class Step(NamedTuple):
    stage: int
    action: str
    description: Description
    laws: dict[int, Law]  # by region


class Run:
    """The best description so far, `now`, and the steps that led to it."""

    def __init__(self, model: Model, regions: int) -> None:
        self.model, self.table, self.regions = model, sum_table(model), regions
        self.steps: list[Step] = []
        self.stage = 0
        self._one_region = self._without_contour()

    @property
    def now(self) -> Description:
        return self.steps[-1].description

    def begin(self, graph: np.ndarray, action: str = "start") -> None:
        self.record(action, describe(graph, self.table, self.regions))

    def record(self, action: str, description: Description) -> None:
        self.steps.append(self._step(action, description, self.model))

    def descend(self, tick: Callable[[], None]) -> None:
        """Fit the contour: stage 1, or stage 3 once the steps are chosen."""
        self.stage = 3 if self.stage == 2 else 1
        descend(self.now, self.model, self.table, self.record, tick)

    def descend_from(self, graph: np.ndarray, tick: Callable[[], None]) -> None:
        """Stage 1. The outcome of a later start is kept only if it is the shorter one."""
        earlier, self.steps, self.stage = self.steps, [], 0
        self.begin(graph)
        self.descend(tick)
        if earlier:
            wins = self.now.length < earlier[-1].description.length - CLEAR_GAIN
            # Fewer steps may yet make the earlier contour pay, so none at all does not replace it.
            wins = wins and len(self.steps[-1].laws) > 1
            self.steps = earlier + [self.steps[-1]._replace(action="start afresh")] * wins

    def choose_steps(self) -> None:
        """Stage 2, unless the laws leave nothing to choose."""
        labels = rasterize(self.now.graph, self.model.data.shape)
        model = self.model.with_best_steps(labels, self.regions)
        if model is not self.model:
            self.model, self.table, self.stage = model, sum_table(model), 2
            self.begin(self.now.graph, "choose steps")

    def pays(self, allowance: float = 0.0) -> bool:
        """Whether the contour shortens the description at all, given `allowance` nats for free."""
        return self.now.length - allowance < self._one_region.description.length - 1e-3

    def give_up(self) -> None:
        self.steps.append(self._one_region._replace(stage=self.stage))

    def result(self, image: np.ndarray, names: np.ndarray) -> PolygonResult:
        """The outcome, in which region u has the label `names[u]`."""
        history = tuple(
            PolygonState(
                stage,
                action,
                dict(sorted((int(names[region]), law) for region, law in laws.items())),
                *description.terms,
                description.graph,
                names,
                image.shape,
            )
            for stage, action, description, laws in self.steps
        )
        return PolygonResult(
            **vars(history[-1]),
            image=image,
            one_region_length=self._one_region.description.length,
            correlation=self.model.code.area,
            history=history,
            model=self.model,
        )

    def _step(self, action: str, description: Description, model: Model) -> Step:
        used = np.flatnonzero(region_sizes(model.code, description.sums))
        laws = dict(zip(used.tolist(), model.laws(description.sums[used]), strict=True))
        return Step(self.stage, action, description, laws)

    def _without_contour(self) -> Step:
        shape = self.model.data.shape
        frame = trace(np.zeros((1, 1)), shape, max(shape))
        whole = describe(frame, self.table, self.regions)
        terms = whole.terms[0], self.model.lone_law_length(whole.sums), 0.0
        return self._step("remove the contour", replace(whole, terms=terms), self.model)

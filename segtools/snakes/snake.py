"""The statistical snake with a free contour: two regions of any topology."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_gray, as_mask, as_number, check_choice
from segtools.progress import progress
from segtools.snakes.contour import LOG_8, contour_length, smaller_region
from segtools.snakes.criterion import data_length, law_length
from segtools.snakes.cuts import descend_by_cuts
from segtools.snakes.fitted import Law
from segtools.snakes.grid import Grid, first_cells
from segtools.snakes.history import PackedMask, SnakeResult, SnakeState
from segtools.snakes.laws import Model, StepModel, prepare
from segtools.snakes.level_set import descend_by_level_set, smooth_staircases
from segtools.snakes.search import Search

METHODS = {"cuts": descend_by_cuts, "level_set": descend_by_level_set}

Path = list[tuple[np.ndarray, int]]  # masks with their cells' side, which lead to a start


def statistical_snake(
    image: ArrayLike,
    start: ArrayLike | None = None,
    *,
    law: str = "steps",
    method: str = "cuts",
    steps: int | None = None,
    looks: float | None = None,
    weight: float = LOG_8,
    correlation: float | None = None,
    search: bool = True,
) -> SnakeResult:
    """Split a gray image into the two regions that describe it most briefly.

    The description length is Δ = Δ_S + Δ_P + Δ_C: the code lengths of the pixels, of the two
    regions' laws, and of the contour. Nothing needs tuning; the keywords after `method` are
    there for experiments.

    Parameters
    ----------
    image : (H, W) array
        Any one value per pixel. For color, pass a feature such as `hue(image)`.
    start : (H, W) bool array, optional
        Points at the object: a patch inside it, or a rough outline. Without it the start is
        automatic, and the object is the region that has less of the image's border.
    law : {"steps", "gaussian", "gamma", "poisson"}
        The regions' laws. Step functions fit any noise.
    method : {"cuts", "level_set"}
        How the contour moves: by minimum cuts in a band, or as the paper's level set. Under
        noise as fine as the pixels, the cuts end with one smoothing round of the level set.
    steps : int, optional
        Fit once with this many steps, up to 256, in place of the three stages.
    looks : float, optional
        The order L of the Gamma law. By default it is estimated.
    weight : float
        Nats per pixel of contour.
    correlation : float, optional
        The noise's correlation area in pixels. By default it is estimated; the paper assumes 1.
    search : bool
        Look for parts and holes away from the contour. If False, the contour only descends from
        its start to the nearest minimum.

    Returns
    -------
    SnakeResult
        With `mask`, `laws`, `description_length` and its three terms, and `history`. The mask
        is empty if one region is the shorter description.

    References
    ----------
    P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based
    on the minimum stochastic complexity", IEEE Transactions on Image Processing, 2006.
    """
    gray = as_gray(image)
    check_choice(method, "method", METHODS)
    weight = as_number(weight, "weight", 0.01, 1e6)
    pointed = None if start is None else _as_start(start, gray.shape)
    with progress("Statistical snake") as advance:
        model = prepare(gray, law, steps=steps, looks=looks, correlation=correlation)
        laws, data_alone, law_alone = _one_region(model)
        one_region = data_alone + law_alone
        history: list[SnakeState] = []
        for path in _starts(model, weight, pointed, search):
            descent = Descent(METHODS[method], weight, search, advance)
            grid = descent.run(model, path)
            found = _beats(grid, one_region)
            if found and method == "cuts" and model.code.area < 2:  # noise as fine as the pixels
                smooth_staircases(grid)
                if _beats(grid, one_region):
                    descent.record(descent.history[-1].stage, grid)
            history = descent.history if found else history or descent.history
            if found:
                break
    if _is_inside_out(history[-1].mask, pointed):
        drawn = history[:1] if pointed is not None else []
        history = drawn + [state.inverted() for state in history[len(drawn) :]]
    last = history[-1]
    if found:
        best = last.mask, last.laws, last.data_length, last.law_length, last.contour_length
    else:
        best = np.zeros(gray.shape, bool), laws * 2, data_alone, law_alone, 0.0
    return SnakeResult(gray, *best, one_region, model.code.area, tuple(history))


@dataclass
class Descent:
    """The three stages from one start, from coarse cells down to pixels."""

    move: Callable[[Grid, float, bool], Iterator[None]]
    weight: float
    search: bool
    advance: Callable[[], None]
    history: list[SnakeState] = field(default_factory=list)

    def run(self, model: Model, path: Path) -> Grid:
        for mask, side in path:
            self.record(0, Grid(model, self.weight, mask, side))
        grid = Grid(model, self.weight, *first_cells(*path[-1], model.data.shape))
        self._fit(1, grid)
        while grid.side > 1:
            grid.refine()
            self._fit(1, grid)
        final = model.with_best_steps(grid.mask, 2)
        if final is not model:
            grid = Grid(final, self.weight, grid.mask, 1)
            self.record(2, grid)
            self._fit(3, grid)
        return grid

    def _fit(self, stage: int, grid: Grid) -> None:
        tolerance = max(grid.price / 2, grid.terms()[2] / 500)
        for _ in self.move(grid, tolerance, self.search):
            self.record(stage, grid)

    def record(self, stage: int, grid: Grid) -> None:
        packed = PackedMask.of(grid.mask, grid.side, grid.model.data.shape)
        state = SnakeState(stage, grid.model.laws(grid.sums), *grid.terms(), packed)
        last = self.history[-1] if self.history else None
        if not last or (last.stage, last.description_length) != (stage, state.description_length):
            self.history.append(state)
        self.advance()


def _as_start(start: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    mask = as_mask(start, shape, "start")
    if not mask.any() or mask.all():
        raise ValueError(
            f"The start {'covers the whole image' if mask.any() else 'is empty'}. Mark a part of "
            "the object and leave some background, or omit the start to have it chosen for you."
        )
    return mask


def _one_region(model: Model) -> tuple[tuple[Law, ...], float, float]:
    """The law, Δ_S and Δ_P of the image without a contour."""
    sums = model.sums(np.zeros(model.data.shape, bool), 1)
    if isinstance(model, StepModel) and not model.fixed:
        # In ranks, the whole image's law is flat: a single step, which costs nothing.
        return model.laws(sums), data_length(model.code, sums), 0.0
    return model.laws(sums), data_length(model.code, sums), law_length(model.code, sums)


def _starts(
    model: Model, weight: float, pointed: np.ndarray | None, search: bool
) -> Iterator[Path]:
    """The starts to try, until one leads to an object."""
    if pointed is None:
        for guess in Search(model, weight).automatic():
            yield [(guess.mask, guess.side)]
        return
    if search:
        for guesses in Search(model, weight).from_start(pointed):
            yield [(pointed, 1), *((guess.mask, guess.side) for guess in guesses)]
    yield [(pointed, 1)]


def _beats(grid: Grid, one_region: float) -> bool:
    """Whether two regions are shorter than one, once the object has also said where it is.

    Δ_C leaves out that log N. An object that is mere dust owes it for every pixel, or the rarest
    values of pure noise would pass for one.
    """
    mask = grid.mask
    pixels = smaller_region(mask)
    positions = pixels if pixels < 0.6 * contour_length(mask) else 1
    return pixels > 0 and sum(grid.terms()) + positions * math.log(mask.size) < one_region


def _is_inside_out(mask: np.ndarray, pointed: np.ndarray | None) -> bool:
    """Whether the object is the region outside the mask."""
    if pointed is not None:
        return bool(mask[pointed].mean() < mask.mean())
    border = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    return bool((border.mean(), mask.mean()) > (0.5, 0.5))

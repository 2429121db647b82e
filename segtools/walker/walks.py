"""Simulated walks: the experiment whose outcome the linear system predicts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.fast.progress import progress
from segtools.fast.walker.walking import MAX_STEPS, PATH_POINTS, walk
from segtools.inputs import as_count
from segtools.results import SeededResult, most_probable
from segtools.walker.segment import checked_problem
from segtools.walker.weights import BETA, edge_weights

MAX_PIXELS = 25_000_000
MAX_WALKERS = 10_000_000
MOST_PATHS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Walks(SeededResult):
    """Walkers that set out from one pixel. As a picture, it shows the seeds and the paths.

    Attributes
    ----------
    image, seeds : arrays
    label_values : (K,) array
        The seeds' labels, ascending.
    arrivals : (walkers,) array
        The label that each walker met, or 0 if it was stopped first.
    steps : (walkers,) array
        How many steps each took.
    paths : list of (n, 2) arrays
        The (row, column) positions of the first 1,000 walkers, from start to end. A walk of 1,000
        steps or more is thinned evenly to at most 1,000 positions.
    """

    image: np.ndarray
    seeds: np.ndarray
    label_values: np.ndarray
    arrivals: np.ndarray
    steps: np.ndarray
    paths: list[np.ndarray]

    @property
    def counts(self) -> np.ndarray:
        """How many walkers met each label."""
        return np.array([np.count_nonzero(self.arrivals == label) for label in self.label_values])

    @property
    def unfinished(self) -> int:
        """How many walkers met no seed within `max_steps`."""
        return int(np.count_nonzero(self.arrivals == 0))

    @property
    def labels(self) -> np.ndarray:
        """The seeds, and along each path the label that its walker met."""
        trodden = self.seeds.copy()
        for path, label in zip(self.paths, self.arrivals, strict=False):
            if label:
                trodden[path[:, 0], path[:, 1]] = label
        return trodden

    def __repr__(self) -> str:
        met = [f"{n} met label {v}" for n, v in zip(self.counts, self.label_values, strict=True)]
        if self.unfinished:
            met.append(f"{self.unfinished} were stopped after {self.steps.max():,} steps")
        return f"Walks({', '.join(met)})"


@dataclass(frozen=True, eq=False, repr=False)
class Arrivals(SeededResult):
    """Where the walkers from every pixel ended up.

    Attributes
    ----------
    image : array
    label_values : (K,) array
        The seeds' labels, ascending.
    counts : (K, H, W) array of int
        How many walkers from each pixel met each label.
    unfinished : (H, W) array of int
        How many met no seed within `max_steps`.
    walkers : int
        How many set out from each pixel.
    """

    image: np.ndarray
    label_values: np.ndarray
    counts: np.ndarray
    unfinished: np.ndarray
    walkers: int

    @property
    def shares(self) -> np.ndarray:
        """`counts / walkers`, which tends to `random_walker`'s probabilities if all arrive."""
        return self.counts / self.walkers

    @property
    def labels(self) -> np.ndarray:
        """The label that most walkers from each pixel met."""
        return most_probable(self.counts, self.label_values)

    def __repr__(self) -> str:
        return f"Arrivals({self.walkers:,} walkers a pixel, {self.unfinished.sum():,} unfinished)"


def release_walkers(
    image: ArrayLike,
    seeds: ArrayLike,
    start: tuple[int, int],
    *,
    walkers: int = 50,
    beta: float = BETA,
    max_steps: int = 1_000_000,
    rng: int | np.random.Generator | None = None,
) -> Walks:
    """Let walkers wander from one pixel until each meets a seed.

    Parameters
    ----------
    image, seeds, beta
        As for `random_walker`.
    start : (row, column)
    walkers : int
    max_steps : int
        A walker is stopped after this many, and counts as unfinished. Crossing n pixels takes
        about n² steps, and leaving an area with a sharp outline can take billions.
    rng : int or numpy.random.Generator, optional
        Give a number to get the same walks each time.
    """
    array, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    if np.shape(start) != (2,):
        raise ValueError(f"start must be a pair (row, column), not {start!r}.")
    row = as_count(start[0], "The start's row", 0, classes.shape[0] - 1)
    column = as_count(start[1], "The start's column", 0, classes.shape[1] - 1)
    if classes[row, column] < 0:
        raise ValueError(f"Pixel ({row}, {column}) is masked, so no walker can start there.")
    starts = np.full(as_count(walkers, "walkers", 1, MAX_WALKERS), row * classes.shape[1] + column)
    trails = np.empty((min(len(starts), MOST_PATHS), PATH_POINTS), np.int32)
    met, steps = _simulate(array, classes, beta, starts, max_steps, rng, trails)
    paths = [np.column_stack(np.divmod(trail[trail >= 0], classes.shape[1])) for trail in trails]
    names = np.insert(label_values, 0, 0)
    return Walks(array, names[np.maximum(classes, 0)], label_values, names[met], steps, paths)


def count_arrivals(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    walkers: int = 100,
    beta: float = BETA,
    max_steps: int = 100_000,
    rng: int | np.random.Generator | None = None,
) -> Arrivals:
    """Release `walkers` from every pixel of a small image, and count where they arrive.

    The error of the shares falls as 1 / √walkers. The parameters are those of `release_walkers`.
    """
    array, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    walkers = as_count(walkers, "walkers")
    pixels = np.flatnonzero(classes >= 0)
    if len(pixels) * walkers > MAX_WALKERS:
        raise ValueError(
            f"That makes {len(pixels) * walkers:,} walkers, and the limit is {MAX_WALKERS:,}. "
            "Use fewer walkers or a smaller image, or call random_walker for the exact answer."
        )
    starts, no_trails = pixels.repeat(walkers), np.empty((0, 0), np.int32)
    met, _ = _simulate(array, classes, beta, starts, max_steps, rng, no_trails)
    tally = np.bincount(
        met * classes.size + starts, minlength=(len(label_values) + 1) * classes.size
    )
    tally = tally.reshape(-1, *classes.shape)
    return Arrivals(array, label_values, tally[1:], tally[0], walkers)


def _simulate(
    image: np.ndarray,
    classes: np.ndarray,
    beta: float,
    starts: np.ndarray,
    max_steps: int,
    rng: int | np.random.Generator | None,
    trails: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The class that each walker met, or 0, and its number of steps. Also fills `trails`."""
    max_steps = as_count(max_steps, "max_steps", 1, MAX_STEPS)
    generator = np.random.default_rng(rng)
    odds = _cumulative_odds(*edge_weights(image, beta=beta))
    moves = np.array([-classes.shape[1], classes.shape[1], -1, 1])
    met, steps = np.zeros((2, len(starts)), np.int64)
    trails.fill(-1)
    done = 0
    with progress("Walking") as advance:
        while done < len(starts):
            done = walk(
                odds, moves, classes.ravel(), starts, done, max_steps, generator, met, steps, trails
            )
            advance()
    return met, steps


def _cumulative_odds(down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Running sums of each pixel's weights: up, down, left, right."""
    odds = np.zeros((len(across), down.shape[1], 4))
    odds[1:, :, 0] = odds[:-1, :, 1] = down
    odds[:, 1:, 2] = odds[:, :-1, 3] = across
    return odds.cumsum(axis=2, out=odds).reshape(-1, 4)

"""Where a snake begins, with or without the user's help, and which of its descents is kept.

A descent only finds the nearest minimum, so the start decides much of the answer.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.special import chdtri

from segtools.snakes.blocks import Blocks, Guess
from segtools.snakes.masks import boundary_length, enlarge, margin_of
from segtools.snakes.results import SnakeState
from segtools.snakes.search import search_everywhere
from segtools.snakes.stages import History, Snake
from segtools.snakes.steps import histogram_distance

MOST_BLOCKS = 1 << 12  # to split in two; smaller parts are left to the search
# To join a growing object, a block needs this share of the evidence that is typical inside it.
# With less, some background gets in, the object's law widens, and the rest follows.
EVIDENCE_SHARE = 0.65
GROWTH_ROUNDS = 8
MAX_DISTANCE = 0.03  # the distance B from the start's histogram, beyond what chance would give
MAX_DISTANCE_RATIO = 0.6  # a longer description wins only if it is this much nearer to the start

Start = tuple[np.ndarray, int]  # labels, and the side of the cells on which they are constant
Drawn = tuple[SnakeState, np.ndarray]  # the first state, and each pixel's region as it was drawn


def from_start(snake: Snake, drawn: Drawn | None) -> History:
    """The three stages, from the user's start if there is one."""
    if drawn is None:
        return from_automatic_starts(snake, automatic_starts(snake))
    state, labels = drawn
    if state.model is not snake.model:  # a contour's price depends on the model's correlation area
        state = replace(snake.begin(labels), names=state.names)
    return from_drawn_start(snake, state, labels)


def automatic_starts(snake: Snake) -> Iterator[Start]:
    """First labels, the most promising first."""
    for guess in automatic_guesses(snake.blocks, snake.regions):
        labels = snake.blocks.pixels(guess), guess.side
        yield search_everywhere(snake.model, labels[0], snake.regions) if snake.search else labels


def from_automatic_starts(snake: Snake, starts: Iterable[Start]) -> History:
    """Descend from one of the `starts` after another, until one beats a single region."""
    descents = []
    for labels, side in starts:
        start = snake.begin(labels, "search" if snake.search else "start", side)
        descents.append(snake.three_stages(start))
        if snake.beats_one_region(descents[-1][-1]):
            break
    return named_by_margin(_shortest(snake, descents))


def from_drawn_start(snake: Snake, start: SnakeState, labels: np.ndarray) -> History:
    """Descend from the user's start and, with `search`, from all that looks like it.

    Of these two descents, the one with the shorter description is kept. The exception is when its
    object's histogram is far from the start's: then a descent that ends much nearer to it wins.
    """
    own, blocks = snake.three_stages(start), snake.blocks
    if not snake.search:
        return _with_start_labels(own, labels)
    if snake.regions > 2:
        found = snake.three_stages(_searched(snake, labels))
        return _shortest(snake, [own, [start, *(replace(s, names=start.names) for s in found)]])
    target = blocks.guess(pointed_at(blocks, labels), 1, 2).histograms

    def from_guess(guess: np.ndarray) -> History:
        found = snake.three_stages(_searched(snake, guess, rounds=1))
        return _with_start_labels([start, *found], labels)

    descents = [_with_start_labels(own, labels), from_guess(blocks.pixels(_grow(blocks, target)))]
    shortest = _shortest(snake, descents)

    def distance(history: History) -> float:
        found = snake.beats_one_region(history[-1])
        return _distance_from_target(blocks, history[-1], target[1]) if found else np.inf

    # Here the criterion is overruled: the shortest description may be some stronger split, such
    # as light against shade, that the user did not mean.
    if distance(shortest) > MAX_DISTANCE:
        nearest = min([descents[1], from_guess(labels)], key=distance)
        if distance(nearest) < MAX_DISTANCE_RATIO * distance(shortest):
            return nearest
    return shortest


def automatic_guesses(blocks: Blocks, regions: int) -> Iterator[Guess]:
    """Rough segmentations, the most promising first."""
    sides = [side for side, counts in blocks.counts.items() if counts[..., 0].size <= MOST_BLOCKS]
    halves = _best_split(blocks, [blocks.one_region(side) for side in sides])
    yield _subdivide(blocks, halves, sides[0], regions)
    yield blocks.with_oddest_square(blocks.one_region(blocks.finest))


def _best_split(blocks: Blocks, guesses: list[Guess]) -> Guess:
    splits = [split for guess in guesses for split in blocks.splits(guess)]
    return max(splits or guesses, key=lambda guess: guess.saving)


def _subdivide(blocks: Blocks, guess: Guess, side: int, regions: int) -> Guess:
    """Add one region at a time, while that saves anything. A split can overlook a small one."""
    for _ in range(2, regions):
        before = blocks.relabel(guess.histograms, side)
        options = _best_split(blocks, [before]), blocks.with_oddest_square(before)
        guess = max(options, key=lambda option: option.saving)
        if guess.saving <= before.saving:
            break
    return guess


def pointed_at(blocks: Blocks, labels: np.ndarray) -> np.ndarray:
    """The pixels that a start points at.

    A loose outline holds some background too. If much of the start stands out from its
    surroundings, only that part is meant. A stroke is too thin to be an outline.
    """
    side = blocks.finest
    covered = labels[::side, ::side] == 1
    reach = 1 + round(np.count_nonzero(covered) / (boundary_length(covered) + 1) / 2)
    nearby = blocks.histogram(ndimage.maximum_filter(covered, 2 * reach + 1), side)
    inner = blocks.histogram(covered, side)
    part = covered & (
        blocks.relabel(np.array([nearby - inner, inner]), side, EVIDENCE_SHARE).labels == 1
    )
    inner = blocks.histogram(part, side)
    large = reach > 1 and 3 * np.count_nonzero(part) > np.count_nonzero(covered)
    if large and blocks.saving(np.array([nearby - inner, inner]), part, side) > 0:
        return enlarge(part, side, labels.shape) & (labels == 1)
    return labels == 1


def _grow(blocks: Blocks, histograms: np.ndarray) -> Guess:
    """Relabel the blocks and refit their histograms, until a guess beats one region.

    The finest such guess is taken. The one that saves most could be some other, stronger split.
    """
    for _ in range(GROWTH_ROUNDS):
        options = []
        for side in blocks.counts:
            options.append(blocks.relabel(histograms, side, EVIDENCE_SHARE))
            if options[-1].saving > 0:
                return options[-1]
        best = max(options, key=lambda guess: (guess.histograms.any(axis=1).all(), guess.saving))
        histograms = best.histograms
    return best


def _distance_from_target(blocks: Blocks, state: SnakeState, target: np.ndarray) -> float:
    """B between the object's histogram and the start's, less what a small start owes to chance."""
    found = blocks.guess(state.contour.labels(), 1, 2).histograms[state.names.argmax()]
    chance = chdtri(len(target), 0.001) / (8 * target.sum())
    return max(histogram_distance(found, target) - chance, 0)


def _searched(snake: Snake, labels: np.ndarray, rounds: int | None = None) -> SnakeState:
    labels, side = search_everywhere(snake.model, labels, snake.regions, rounds)
    return snake.begin(labels, "search", side)


def _shortest(snake: Snake, descents: list[History]) -> History:
    found = [history for history in descents if snake.beats_one_region(history[-1])]
    return min(found or descents[:1], key=lambda history: history[-1].description_length)


def _with_start_labels(history: History, start: np.ndarray) -> History:
    """Label a descent's regions as the start's were. Of two, the object is the one it overlaps."""
    names, last = history[0].names, history[-1].contour.labels()
    if len(names) == 2 and last[start == 1].mean() < last.mean():
        names = names[::-1]
    return [history[0], *(replace(state, names=names) for state in history[1:])]


def named_by_margin(history: History) -> History:
    """Label the regions from 1, by falling share of the image's margin and then by falling area."""
    last = history[-1]
    on_margin = last.contour.labels()[margin_of(last.model.levels.valid)]
    order = np.lexsort([-last.fit.sizes, -np.bincount(on_margin, minlength=len(last.names))])
    return [replace(state, names=(np.argsort(order) + 1).astype(np.uint8)) for state in history]

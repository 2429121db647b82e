"""Where a snake begins, with or without the user's help.

A descent only finds the nearest minimum, so the start decides much of the answer.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from segtools.snakes.blocks import Blocks, Guess
from segtools.snakes.masks import margin_of
from segtools.snakes.pointing import blocks_like, pointed_at
from segtools.snakes.results import SnakeState
from segtools.snakes.search import search_everywhere
from segtools.snakes.stages import History, Snake

MOST_BLOCKS = 1 << 12  # to split in two; smaller parts are left to the search

Start = tuple[np.ndarray, int]  # labels, and the side of the cells on which they are constant
Drawn = tuple[SnakeState, np.ndarray]  # the first state, and each pixel's region as it was drawn


def from_start(snake: Snake, drawn: Drawn | None) -> History:
    """The three stages, from all that looks like the user's start if there is one.

    The start itself comes second, since it may slide to a stronger split that was not meant. The
    automatic starts come last: a dab's few pixels can give too rough a law to find anything.
    """
    if drawn is None:
        return from_automatic_starts(snake, automatic_starts(snake))
    start, labels = drawn
    if start.model is not snake.model:  # a contour's price depends on the model's correlation area
        start = replace(snake.begin(labels), names=start.names)
    if snake.search:
        meant = pointed_at(snake.blocks, labels) if snake.regions == 2 else labels > 0
        guess = blocks_like(snake.blocks, meant) if snake.regions == 2 else labels
        descent = _searched(snake, guess)
        # The first search had only the start's rough laws, and may have missed a part.
        again = _searched(snake, descent[-1].contour.labels())
        descent = min(descent, again, key=lambda history: history[-1].description_length)
        history = _with_start_labels([start, *descent], labels)
        is_kept = history[-1].names[history[-1].contour.labels()] == start.names[labels]
        if snake.beats_one_region(history[-1]) and is_kept[meant].mean() > 0.5:
            return history
    history = snake.three_stages(start)
    if snake.search and snake.regions == 2 and not snake.beats_one_region(history[-1]):
        history = [start, *from_start(snake, None)]
    return _with_start_labels(history, labels)


def _searched(snake: Snake, labels: np.ndarray) -> History:
    """A descent after one round of the search. More rounds would drift from the `labels`' laws."""
    found, side = search_everywhere(snake.model, labels, snake.regions, rounds=1)
    return snake.three_stages(snake.begin(found, "search", side))


def automatic_starts(snake: Snake) -> Iterator[Start]:
    """First labels, the most promising first."""
    blocks = snake.blocks
    for guess in _automatic_guesses(blocks, snake.regions):
        labels, side = blocks.pixels(guess), guess.side
        if snake.search:
            labels, side = search_everywhere(snake.model, labels, snake.regions)
        # A pattern as fine as the blocks is lost on them. A plain threshold then saves far more.
        plain, saving = blocks.thresholded, blocks.guess(labels, 1, snake.regions).saving
        yield (plain.labels, 1) if plain.saving > 2 * max(saving, 0) else (labels, side)


def from_automatic_starts(snake: Snake, starts: Iterable[Start]) -> History:
    """Descend from one of the `starts` after another, until one beats a single region."""
    for labels, side in starts:
        start = snake.begin(labels, "search" if snake.search else "start", side)
        history = snake.three_stages(start)
        if snake.beats_one_region(history[-1]):
            break
    return named_by_margin(history)


def _automatic_guesses(blocks: Blocks, regions: int) -> Iterator[Guess]:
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

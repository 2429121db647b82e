"""The statistical snake, with a free contour or with polygons."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from segtools.fast.progress import progress
from segtools.inputs import MAX_PIXELS, as_count, as_gray, as_number, check_choice
from segtools.snakes.criterion import Model
from segtools.snakes.drawn import start_from_mask, start_from_polygons
from segtools.snakes.frames import without_and_with_frame
from segtools.snakes.free.contour import LOG_8, METHODS, FreeContour
from segtools.snakes.laws import prepare
from segtools.snakes.polygons.contour import PolygonContour
from segtools.snakes.results import PolygonResult, PolygonState, SnakeResult, SnakeState
from segtools.snakes.selection import with_best_model
from segtools.snakes.stages import History, Snake
from segtools.snakes.starts import from_start
from segtools.snakes.view import View

MAX_REGIONS = 64
MAX_TABLE_ENTRIES = 400_000_000  # of four bytes: one per pixel and region


def statistical_snake(
    image: ArrayLike,
    start: ArrayLike | None = None,
    *,
    law: str = "steps",
    plain: bool = False,
    method: str = "cuts",
    steps: int | None = None,
    looks: float | None = None,
    weight: float = LOG_8,
    correlation: float | None = None,
    search: bool = True,
) -> SnakeResult:
    """Split a gray image into the two regions that describe it most briefly.

    The description length is Δ = Δ_S + Δ_P + Δ_C: the code lengths of the pixels, of the two
    regions' laws, and of the contour. The snake fits the contour, chooses the laws' steps, and
    fits the contour again. It then adds smooth shading or a soft edge to the model, if they
    shorten the description by more than they cost. Nothing needs tuning; the keywords after
    `method` are for experiments.

    The result is a local minimum of Δ, except where two rules overrule Δ. A shorter description
    is passed over if it has strayed from the `start` (see `starts.from_drawn_start`), and the
    cuts end with a smoothing that lengthens Δ a little (see `smooth_the_outline`). A soft edge
    is put at half height, which is the least-squares fit (see `half_height`).

    Parameters
    ----------
    image : (H, W) array
        Any one value per pixel. For color, pass a feature such as `hue(image)`. Pixels with no
        data (NaN or masked) have no say, and get the label 0. So does a black frame or strip,
        unless the rest holds no object: the black is then taken for the background.
    start : (H, W) mask, optional
        Points at the object: a patch inside it, or a rough outline. Without it the start is
        automatic, and the object is the region that has less of the image's border.
    law : {"steps", "gaussian", "gamma", "poisson"}
        A law is the distribution of a region's gray levels. "steps" is a histogram with adaptive
        bins, which fits any noise.
    plain : bool
        Keep to the paper's model, with no shading and a sharp edge. A parametric `law` and a
        fixed number of `steps` always do.
    method : {"cuts", "level_set"}
        How the contour moves: by minimum cuts in a band, or as the paper's level set.
    steps : int, optional
        Fit once with this many steps, up to 256, in place of the three stages.
    looks : float, optional
        The order L of the Gamma law. By default it is estimated.
    weight : float
        Nats per pixel of contour. Under correlated noise it is divided by √correlation.
    correlation : float, optional
        The noise's correlation area in pixels. By default it is estimated; the paper assumes 1.
    search : bool
        Look for parts and holes away from the contour. If False, the contour only descends from
        its start to the nearest minimum.

    Returns
    -------
    SnakeResult
        With `mask`, `laws`, `description_length` and its three terms, `shading`, `edge_width` and
        `history`. The mask is empty if one region is the shorter description.

    References
    ----------
    P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based
    on the minimum stochastic complexity", IEEE Transactions on Image Processing, 2006.
    """
    gray = as_gray(image)
    check_choice(method, "method", METHODS)
    weight = as_number(weight, "weight", 0.01, 1e6)
    plain = plain or law != "steps" or steps is not None
    with progress("Statistical snake") as advance:
        for scene in without_and_with_frame(gray):
            # 1. Rank the gray levels, and start each region's distribution with 20 steps.
            view = View.of(scene)
            values = view.apply(scene)
            model = prepare(
                values, law, plain=plain, steps=steps, looks=looks, correlation=correlation
            )
            snake = Snake.free(view, model, weight, method, advance)
            # 2. The three stages: fit the contour, choose the steps, and fit the contour again.
            drawn = None if start is None else start_from_mask(snake, start)
            if plain:
                history = from_start(snake, drawn, search)
            else:  # 3. Run them with smooth shading or a soft edge, if either pays.
                snake, history = with_best_model(values, snake, drawn, search)
            if snake.beats_one_region(history[-1]):
                break
        # 4. Keep the contour only if it gives a shorter description than one region does.
        if not snake.beats_one_region(history[-1]):
            history = snake.give_up(history)
        elif method == "cuts":
            history = smooth_the_outline(snake, history)
    return snake.result(gray, history, SnakeResult, SnakeState)


def polygon_snake(
    image: ArrayLike,
    start: ArrayLike | None = None,
    *,
    regions: int = 2,
    law: str = "steps",
    plain: bool = False,
    steps: int | None = None,
    looks: float | None = None,
    correlation: float | None = None,
    search: bool = True,
) -> PolygonResult:
    """Split a gray image into polygonal regions, with the nodes that describe it most briefly.

    This is `statistical_snake` with another contour, whose Δ_C counts nodes in place of length.
    A region may have several parts and holes, share boundaries and junctions with others, and
    touch the image's border. Nothing needs tuning; the keywords after `plain` are for experiments.

    The result is a local minimum of Δ. With two regions, a shorter description is passed over if
    it has strayed from the `start` (see `starts.from_drawn_start`).

    Parameters
    ----------
    image : (H, W) array
        Any one value per pixel. For color, pass a feature such as `hue(image)`. Pixels with no
        data (NaN or masked) have no say, and get the label 0. So does a black frame or strip,
        unless the rest holds no object: the black is then taken for the background.
    start : array, optional
        For two regions, a mask or the `(n, 2)` nodes (row, column) of a polygon, which
        points at the object. For any number, a label image with one value per region, where 0
        is a label like the others. Without it the start is automatic.
    regions : int
        How many regions to look for. One that would lengthen the description comes back empty.
    law : {"steps", "gaussian", "gamma", "poisson"}
        A law is the distribution of a region's gray levels. "steps" is a histogram with adaptive
        bins, which fits any noise.
    plain, steps, looks, correlation
        As for `statistical_snake`. With more than two regions, the model is always plain.
    search : bool
        Also look for parts and holes away from the start. If False, the contour only descends
        from its start to the nearest minimum.

    Returns
    -------
    PolygonResult
        With `labels`, `nodes`, `segments`, `laws`, `description_length`, `history` and
        `to_geojson()`. A label image keeps its labels. Otherwise they count from 1, which is
        the background: the region outside the start, or the one with most of the border.

    References
    ----------
    P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based
    on the minimum stochastic complexity", IEEE Transactions on Image Processing, 2006.
    """
    regions = as_count(regions, "regions", 2, MAX_REGIONS)
    gray = as_gray(image, min(MAX_PIXELS, MAX_TABLE_ENTRIES // regions))
    if regions > max(gray.size, 2):
        raise ValueError(f"An image of {gray.size} pixels cannot hold {regions} regions.")
    plain = plain or law != "steps" or steps is not None or regions > 2
    with progress("Polygon snake") as advance:
        for scene in without_and_with_frame(gray):
            # 1. Rank the gray levels, and start each region's distribution with 20 steps.
            view = View.of(scene)
            values = view.apply(scene)
            model = prepare(
                values, law, plain=plain, steps=steps, looks=looks, correlation=correlation
            )
            snake = polygonal(view, model, regions, advance)
            # 2. The three stages: fit the contour, choose the steps, and fit the contour again.
            drawn = None if start is None else start_from_polygons(snake, start)
            if plain:
                history = from_start(snake, drawn, search)
            else:  # 3. Run them with smooth shading or a soft edge, if either pays.
                snake, history = with_best_model(values, snake, drawn, search)
            if snake.beats_one_region(history[-1]):
                break
        # 4. Keep the contour only if it gives a shorter description than one region does.
        if not snake.beats_one_region(history[-1]):
            history = snake.give_up(history)
    return snake.result(gray, history, PolygonResult, PolygonState)


def polygonal(view: View, model: Model, regions: int, advance: Callable[[], None]) -> Snake:
    around = partial(PolygonContour.around, area=model.area)
    return Snake(view, model, regions, around, LOG_8 / model.area**0.5, advance)


def smooth_the_outline(snake: Snake, history: History) -> History:
    """Overrule the criterion, which cannot tell a wiggly staircase of pixels from a straight one.

    Both have as many unlike pairs, so a cut lets the noise choose. Curvature tells them apart.
    Under correlated noise the wiggles are wider than pixels, and Δ_C does see them.
    """
    last = history[-1]
    if last.model.area >= 2 or not isinstance(last.contour, FreeContour):
        return history
    contour = last.contour.smoothed(last.model.evidence(last.fit))
    smooth = replace(last, action="smooth the outline", contour=contour)
    return [*history, smooth] if snake.beats_one_region(smooth) else history

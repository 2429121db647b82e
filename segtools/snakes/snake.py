"""The statistical snake, with a free contour or with polygons."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools.fast.progress import progress
from segtools.fast.threads import one_blas_thread
from segtools.inputs import MAX_PIXELS, as_count, as_gray, as_number, check_choice, with_no_data
from segtools.snakes.answers import Answer
from segtools.snakes.drawn import start_from_mask, start_from_polygons
from segtools.snakes.driver import three_steps
from segtools.snakes.frames import without_and_with_frame
from segtools.snakes.free.contour import LOG_8, METHODS, FreeContour
from segtools.snakes.grays import Grays
from segtools.snakes.laws import prepare
from segtools.snakes.results import PolygonResult, SnakeResult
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
    regions' laws, and of the contour. The answer comes from the first of three steps to pass:

    1. The paper's snake, if its contour follows a real step.
    2. The same on the image less its shading.
    3. `half_height`, since the edge is blurred. This step does not minimize Δ.

    Nothing needs tuning; the keywords after `method` are for experiments.

    Parameters
    ----------
    image : (H, W) array
        Any one value per pixel. For color, pass a feature such as `hue(image)`. Pixels with no
        data (NaN or masked) have no say, and get the label 0. So does a black frame or strip,
        unless the rest holds no object: the black is then taken for the background.
    start : (H, W) mask, optional
        Points at the object: a patch inside it, or a rough outline. The result is that thing, and
        whatever is like it. Without a start, the object is the region that has less of the image's
        margin or, at half height, all that stands out from its surroundings.
    law : {"steps", "gaussian", "gamma", "poisson"}
        A law is the distribution of a region's gray levels. "steps" is a histogram with adaptive
        bins, which fits any noise.
    plain : bool
        Stop after step 1. A parametric `law` and a fixed number of `steps` always do.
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
        With `mask`, `laws`, `description_length` and its three terms, `answered_by`, `reason`,
        `shading` and `history`. The mask is empty if there is no object.

    References
    ----------
    P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based
    on the minimum stochastic complexity", IEEE Transactions on Image Processing, 2006.
    """
    gray = as_gray(image)
    check_choice(method, "method", METHODS)
    weight = as_number(weight, "weight", 0.01, 1e6)
    laws = {"law": law, "steps": steps, "looks": looks, "correlation": correlation}
    answer = _fit(gray, start, plain, laws, method, weight=weight, search=search)
    history = smooth_the_outline(answer) if method == "cuts" else answer.history
    return answer.snake.result(gray, history, SnakeResult, answer.reason, answer.edge_width)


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

    Parameters
    ----------
    start : array, optional
        For two regions, a mask or the `(n, 2)` nodes (row, column) of a polygon, which
        points at the object. For any number, a label image with one value per region, where 0
        is a label like the others. Without it the start is automatic.
    regions : int
        How many regions to look for. One that would lengthen the description comes back empty.
    image, law, plain, steps, looks, correlation, search
        As for `statistical_snake`. With more than two regions, the model is always plain.

    Returns
    -------
    PolygonResult
        With `labels`, `nodes`, `segments`, `laws`, `description_length`, `history` and
        `to_geojson()`. A label image keeps its labels. Otherwise they count from 1, which is
        the background: the region outside the start, or the one with most of the margin.

    References
    ----------
    P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based
    on the minimum stochastic complexity", IEEE Transactions on Image Processing, 2006.
    """
    regions = as_count(regions, "regions", 2, MAX_REGIONS)
    gray = as_gray(image, min(MAX_PIXELS, MAX_TABLE_ENTRIES // regions))
    if regions > max(gray.size, 2):
        raise ValueError(f"An image of {gray.size} pixels cannot hold {regions} regions.")
    laws = {"law": law, "steps": steps, "looks": looks, "correlation": correlation}
    answer = _fit(
        gray, start, plain or regions > 2, laws, "polygons", regions=regions, search=search
    )
    return answer.snake.result(
        gray, answer.history, PolygonResult, answer.reason, answer.edge_width
    )


def remove_shading(image: ArrayLike) -> np.ndarray:
    """A gray image less the smooth surface that pays for itself, as floats with the same mean.

    The surface is a polynomial of degree 1, 2, 4 or 6, and each of its coefficients must shorten
    the image's description by more than it costs. If none does, the values stay as they are.
    The object, as `statistical_snake` finds it, does not bend the surface. No data stays NaN.
    """
    result = statistical_snake(image)
    grays = Grays(with_no_data(result.image, result.labels == 0), result.correlation)
    surface = grays.light.fit(result.mask).surface(result.image.shape)
    return result.image - grays.span * surface.astype(float)


def _fit(
    gray: np.ndarray,
    start: ArrayLike | None,
    plain: bool,
    laws: dict[str, Any],
    method: str,
    **options: Any,
) -> Answer:
    """Either snake's answer. `laws` are keywords of `prepare`, and `options` of `Snake`."""
    read_start = start_from_polygons if method == "polygons" else start_from_mask
    title = "Polygon snake" if method == "polygons" else "Statistical snake"
    with progress(title) as advance, one_blas_thread():
        for scene in without_and_with_frame(gray):
            view = View.of(scene)
            image = view.apply(scene)
            snake = Snake(view, prepare(image, **laws), method, advance=advance, **options)
            drawn = None if start is None else read_start(snake, start)
            if plain or laws["law"] != "steps" or laws["steps"] is not None:
                answer = Answer(snake, from_start(snake, drawn))
            else:
                answer = three_steps(image, snake, drawn, laws["correlation"])
            if answer.found:
                return answer.telling_of(drawn[1]) if drawn and snake.regions == 2 else answer
    return replace(answer, history=answer.snake.give_up(answer.history))


def smooth_the_outline(answer: Answer) -> History:
    """Overrule the criterion, which cannot tell a wiggly staircase of pixels from a straight one.

    Both have as many unlike pairs, so a cut lets the noise choose. Curvature tells them apart.
    Under correlated noise the wiggles are wider than pixels, and Δ_C does see them.
    """
    snake, history, last = answer.snake, answer.history, answer.history[-1]
    if answer.edge_width or last.model.area >= 2 or not isinstance(last.contour, FreeContour):
        return history
    contour = last.contour.smoothed(last.model.evidence(last.fit))
    smooth = replace(last, action="smooth the outline", contour=contour)
    return [*history, smooth] if snake.beats_one_region(smooth) else history

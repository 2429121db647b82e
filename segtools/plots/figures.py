"""Panels as a still matplotlib figure, with a caption and alt text."""

import base64
import io
import math
import textwrap
from collections.abc import Sequence

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from segtools.files.pictures import outline_of
from segtools.plots.layers import (
    INK,
    RED,
    Dots,
    Line,
    Mark,
    Photo,
    Raster,
    Regions,
    Selection,
    Text,
)
from segtools.plots.panels import Chart, Panel, Picture
from segtools.resizing import resample_labels, shrink

WIDTH_INCHES, TALLEST_INCHES, DOTS_PER_INCH = 9.6, 3.3, 96
SAVED_SIDE = 640  # a smaller picture is enlarged, so that its outlines stay thin
POINTS_PER_PIXEL = 72 / DOTS_PER_INCH


def show(*panels: Panel | Figure, caption: str, alt: str, columns: int | None = None) -> None:
    """Display panels side by side, or one matplotlib figure.

    Parameters
    ----------
    caption : str
        The finding, in Markdown. It stands under the figure.
    alt : str
        What the figure looks like, for a reader who cannot see it.
    columns : int, optional
        Panels in a row. By default all stand in one.
    """
    if not panels or not all(isinstance(panel, Panel | Figure) for panel in panels):
        raise TypeError(
            'show takes panels, as in show(Picture("Title", Photo(image)), ...), or a matplotlib '
            "figure. For a bare array, use plt.imshow."
        )
    if isinstance(figure := panels[0], Figure):
        from matplotlib import pyplot

        pyplot.close(figure)  # or the notebook would show it a second time
    else:
        figure = draw_figure([panel for panel in panels if isinstance(panel, Panel)], columns)
    data, metadata = picture_bundle(figure, alt)
    display(data, metadata=metadata, raw=True)
    display({"text/markdown": f"> {caption}", "text/plain": caption}, raw=True)


def picture_bundle(
    figure: Figure, alt: str, most_bytes: float = math.inf
) -> tuple[dict[str, object], dict[str, object]]:
    """The data and metadata with which a notebook shows a figure, shrunk if it has to be."""
    dots = float(DOTS_PER_INCH)
    while True:
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=dots, pil_kwargs={"compress_level": 3})
        if buffer.tell() <= most_bytes:
            break
        dots *= 0.95 * math.sqrt(most_bytes / buffer.tell())
    picture = base64.b64encode(buffer.getvalue()).decode()
    return {"image/png": picture, "text/plain": alt}, {"image/png": {"alt": alt}}


def draw_figure(panels: Sequence[Panel], columns: int | None = None, *footer: str) -> Figure:
    """Lay panels out in rows of equal height. Margins are fixed, as automatic layout is slow."""
    columns = columns or len(panels)
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    left, right, above, below = 0.6, 0.18, 0.32, 0.5
    bar = [0.46 * any(panel.heat for panel in row) for row in rows]
    aspects = [[min(max(panel.aspect, 0.2), 8) for panel in row] for row in rows]
    height = min(
        TALLEST_INCHES, *((WIDTH_INCHES - len(row) * (left + right)) / sum(row) for row in aspects)
    )
    width = max(height * sum(row) + len(row) * (left + right) for row in aspects)
    letters = max(int(15 * width), 40)
    lines = [line for text in footer for line in textwrap.wrap(text, letters, max_lines=5)]
    size = width, len(rows) * (above + height + below) + sum(bar) + 0.17 * len(lines)
    figure = Figure(figsize=size, facecolor="white")
    figure.text(0.5, 0.06 / size[1], "\n".join(lines), ha="center", size=8, parse_math=False)

    def place(*inches: float) -> Axes:
        axes = figure.add_axes(tuple(np.divide(inches, size * 2)))
        axes.tick_params(labelsize=8, length=2.5, pad=2)
        return axes

    y = size[1]
    for row, row_aspects, bar_height in zip(rows, aspects, bar, strict=True):
        x, y = left, y - above - height
        for panel, aspect in zip(row, row_aspects, strict=True):
            _draw_panel(place(x, y, height * aspect, height), panel, height * DOTS_PER_INCH, aspect)
            if heat := panel.heat:
                colors = ScalarMappable(Normalize(heat.low, heat.high), heat.colormap)
                axes = place(x, y - below - 0.07, height * aspect, 0.08)
                figure.colorbar(colors, cax=axes, orientation="horizontal", ticks=MaxNLocator(4))
                axes.set_xlabel(heat.name, fontsize=9, labelpad=1)
            x += height * aspect + left + right
        y -= below + bar_height
    return figure


def panel_png(panel: Panel) -> bytes:
    """One panel as it looks: a chart with its axes, or a picture from edge to edge."""
    if isinstance(panel, Picture):
        side = max(SAVED_SIDE, *panel.rasters[0].shape)
        width, height = np.maximum(1, side * np.minimum(1, [panel.aspect, 1 / panel.aspect]))
        dots = DOTS_PER_INCH * side / SAVED_SIDE  # marks keep their size against the picture
        figure = Figure(figsize=((round(width) + 0.01) / dots, (round(height) + 0.01) / dots))
        figure.figimage(_composite(panel.rasters, (round(height), round(width))), zorder=-1)
        axes = figure.add_axes((0, 0, 1, 1), xlim=panel.xlim, ylim=panel.ylim)
        axes.set_axis_off()
        for mark in panel.marks:
            _draw_mark(axes, mark)
    else:
        figure, dots = draw_figure([panel]), 2 * DOTS_PER_INCH
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dots)
    return buffer.getvalue()


def _draw_panel(axes: Axes, panel: Panel, height: float, aspect: float) -> None:
    if panel.rasters:
        pixels = _composite(panel.rasters, (math.ceil(height), math.ceil(height * aspect)))
        extent = (*panel.xlim, *panel.ylim)
        axes.imshow(pixels, extent=extent, aspect="auto", interpolation="nearest")
    for mark in panel.marks:
        _draw_mark(axes, mark)
    if isinstance(panel, Chart) and panel.threshold is not None:
        axes.axvline(panel.threshold, color=RED)
    if any(mark.label for mark in panel.marks):
        size = 8 if height * aspect > 200 else 6.5
        legend = axes.legend(fontsize=size, handlelength=2.4, labelspacing=0.25, borderpad=0.3)
        for key in legend.get_lines():
            key.set(markersize=5)
    axes.set(xlim=panel.xlim, ylim=panel.ylim)
    fitting_size = 100 * (height * aspect + 60) / DOTS_PER_INCH * 1.25 / max(len(panel.title), 1)
    axes.set_title(panel.title, fontsize=min(10, fitting_size), pad=5, y=1)
    for axis, label in [(axes.xaxis, panel.xlabel), (axes.yaxis, panel.ylabel)]:
        axis.set_label_text(label, fontsize=9)
        axis.labelpad = 2
        axis.set_visible(bool(label) or isinstance(panel, Chart))  # a rendering has no coordinates
        axis.set_major_locator(
            MaxNLocator(5, steps=[1, 2, 5, 10], integer=isinstance(panel, Picture), min_n_ticks=1)
        )
    if isinstance(panel, Chart) and panel.xticks:
        axes.set_xticks(list(panel.xticks), [f"{value:g}" for value in panel.xticks.values()])


def _composite(rasters: Sequence[Raster], shape: tuple[int, int]) -> np.ndarray:
    """Blend the rasters over white at the size shown, so that outlines keep their width."""
    canvas = np.full((*shape, 3), 255, np.float32)
    for raster in rasters:
        if isinstance(raster, Photo):
            smaller = min(raster.shape[0], shape[0]), min(raster.shape[1], shape[1])
            canvas[:] = np.atleast_3d(resample_labels(shrink(raster.pixels, smaller), shape))
            continue
        indices = resample_labels(raster.indices, shape)
        colors = raster.colors[indices]
        if isinstance(raster, Regions):
            colors[outline_of(indices) & (indices > 0), 3] = 255
        if isinstance(raster, Regions) and raster.cased:
            colors[outline_of(indices) & (indices == 0)] = 0, 0, 0, 200
        if isinstance(raster, Selection):
            colors[(np.indices(shape) // raster.square).sum(axis=0) % 2 == 1, :3] += raster.contrast
        canvas += (colors[..., :3] - canvas) * (colors[..., 3:] / np.float32(255))
    return np.rint(canvas).astype(np.uint8)


def _draw_mark(axes: Axes, mark: Mark) -> None:
    x, y = mark.points.T
    color = "black" if mark.color == INK else mark.color
    style = {"color": color, "alpha": mark.opacity, "label": mark.label or None}
    if isinstance(mark, Line):
        x, y, width = x[: mark.upto], y[: mark.upto], mark.width * POINTS_PER_PIXEL
        pattern = ":" if mark.dotted else "--" if mark.dashed else "-"
        axes.plot(x, y, pattern, linewidth=width, **style)  # type: ignore[arg-type]
        if mark.filled:
            axes.fill(x, y, color=color, alpha=0.35 * mark.opacity, linewidth=0)
    elif isinstance(mark, Dots):
        size = mark.size * POINTS_PER_PIXEL
        axes.plot(x, y, "o", ms=size + mark.ringed, mec="black", mew=1.0 * mark.ringed, **style)  # type: ignore[arg-type]
    elif isinstance(mark, Text) and len(x) <= mark.most:
        halo = withStroke(linewidth=2, foreground="white" if color == "black" else "black")
        for across, down, text in zip(x, y, mark.texts, strict=True):
            label = axes.text(across, down, text, color=color, ha="center", va="center", fontsize=9)
            label.set_path_effects([halo])

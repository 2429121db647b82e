"""`graph_cut` beside PyMaxflow on the same energy.

    python -m benchmarks.graph_cuts FOLDER

`FOLDER` is as in `benchmarks.scribbles`. Every third photo is used, with its sparse strokes.
"""

import argparse
import functools
from collections.abc import Iterator

import maxflow
import numpy as np
from PIL import Image

import segtools as st
from benchmarks.measure import seconds, table
from benchmarks.scribbles import OBJECT, Photo, load_photos
from segtools.graph_cuts import BETA, LEAST_PROBABILITY, SMOOTHNESS


def resized(photo: Photo, pixels: float) -> tuple[np.ndarray, np.ndarray]:
    size = [round(side * (pixels / photo.truth.size) ** 0.5) for side in photo.truth.shape[::-1]]
    seeds = Image.fromarray(photo.strokes["sparse"]).resize(size, Image.Resampling.NEAREST)
    return np.array(Image.fromarray(photo.image).resize(size)), np.array(seeds)


def peer(image: np.ndarray, seeds: np.ndarray, colors: bool) -> np.ndarray:
    """Our costs and weights, and PyMaxflow's graph and solver."""
    gains = np.zeros(seeds.shape)
    if colors:
        costs = -np.log(np.fmax(st.color_posterior(image, seeds), LEAST_PROBABILITY))
        gains = costs[0] - costs[1]
    gains = np.select([seeds == OBJECT, seeds > 0], [1e6, -1e6], gains)
    down, across = (SMOOTHNESS * each for each in st.edge_weights(image, beta=BETA))
    graph = maxflow.Graph[float](seeds.size, 2 * seeds.size)
    nodes = graph.add_grid_nodes(seeds.shape)
    below = np.array([[0, 0, 0], [0, 0, 0], [0, 1, 0]])
    graph.add_grid_edges(nodes, np.pad(down, [(0, 1), (0, 0)]), below, symmetric=True)
    graph.add_grid_edges(nodes, np.pad(across, [(0, 0), (0, 1)]), below.T, symmetric=True)
    graph.add_grid_tedges(nodes, gains.clip(0), (-gains).clip(0))
    graph.maxflow()
    return ~graph.get_grid_segments(nodes)


def rows(photos: list[Photo]) -> Iterator[list[object]]:
    for colors in (True, False):
        for pixels in (8e4, 8e5):
            measured = []
            for photo in photos:
                problem = resized(photo, pixels)
                ours = functools.partial(st.graph_cut, *problem, colors=colors)
                theirs = functools.partial(peer, *problem, colors)
                differ = np.mean(ours().mask != theirs())
                measured.append((seconds(ours, 0), seconds(theirs, 0), differ))
            our_times, their_times, differences = np.transpose(measured)
            ratios = their_times / our_times
            yield [
                colors,
                pixels / 1e6,
                1000 * our_times.mean(),
                their_times.sum() / our_times.sum(),
                f"{ratios.min():.1f} to {ratios.max():.1f}",
                100 * differences.max(),
            ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    header = ["Colors", "MP", "Mean time, ms", "× PyMaxflow", "Range", "Pixels that differ, %"]
    table("Graph cuts", header, rows(load_photos(parser.parse_args().folder)[1::3]))

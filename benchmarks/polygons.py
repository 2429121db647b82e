"""Polygon snakes: node counts, errors, time and memory."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from skimage.segmentation import chan_vese

import segtools as st
from benchmarks.measure import cold_seconds, peak_megabytes, seconds, table
from segtools.exercises.polygon_scenes import LAYOUTS

DRAWS = range(1000, 1020)
NOISES = ("gaussian", "gamma", "poisson")
NODES = (5, 8, 12, 16)

Rows = Iterator[list[object]]


def node_counts() -> Rows:
    for noise, distance in itertools.product(NOISES, (0.3, 0.5, 1.0)):
        hits = dict.fromkeys(NODES, 0)
        for nodes, seed in itertools.product(NODES, DRAWS):
            mask = st.polygon_scene(nodes, seed=seed).mask
            result = st.polygon_snake(st.noisy_image(mask, noise, distance, seed=seed))
            hits[nodes] += len(result.nodes) == nodes
        yield [noise, distance, *hits.values()]


def five_steps() -> Rows:
    masks = {seed: st.polygon_scene(16, seed=seed).mask for seed in DRAWS}
    results = [st.polygon_snake(st.five_step_image(mask, seed)) for seed, mask in masks.items()]
    right = np.array([(len(result.nodes) == 16, result.laws[1].steps == 5) for result in results])
    yield [*right.sum(axis=0), right.all(axis=1).sum()]


def errors() -> Rows:
    polygons = {n: [st.polygon_scene(n, seed=seed).mask for seed in DRAWS] for n in NODES}
    scenes = {f"{nodes} nodes": masks for nodes, masks in polygons.items()}
    scenes["curved (clover)"] = [st.scene()] * len(DRAWS)
    for name, masks in scenes.items():
        row: list[object] = [name]
        for noise, snake in itertools.product(NOISES, (st.polygon_snake, st.statistical_snake)):
            scores = [
                st.anmp(snake(st.noisy_image(mask, noise, 0.3, seed=seed)).mask, mask)
                for seed, mask in zip(DRAWS, masks, strict=True)
            ]
            row.append(float(np.mean(scores)))
        yield row


def three_regions() -> Rows:
    orders = np.array(list(itertools.permutations(range(3))))
    for layout in LAYOUTS:
        scores = []
        for seed in DRAWS:
            truth = st.three_region_scene(layout, seed=seed).labels
            image = st.noisy_regions(orders[seed % 6][truth], 0.5, seed=seed)
            found = st.polygon_snake(image, regions=3).labels - 1
            scores.append(min(100 * np.mean(order[found] != truth) for order in orders))
        yield [layout, float(np.mean(scores)), float(max(scores))]


def against_chan_vese() -> Rows:
    for size, noise, distance in [
        (512, "gaussian", 0.3),
        (512, "gaussian", 1.0),
        (512, "gamma", 0.3),
        (512, "poisson", 0.3),
        (1024, "gaussian", 0.3),
    ]:
        image = st.noisy_image(st.polygon_scene(16, size).mask, noise, distance)
        ours = seconds(lambda image=image: st.polygon_snake(image), 1)
        peer = seconds(lambda image=image: chan_vese(image))
        yield [f"{size}², {noise}, B = {distance}", 1000 * ours, 1000 * peer, peer / ours]


def tiled_run(shape: tuple[int, int], regions: int) -> Callable[[], object]:
    """A warmed-up call on tiles of polygons, so that the nodes grow with the pixels."""
    tile = st.polygon_scene(8, 256).labels
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    labels = tile[(rows + 96) % 256, (columns + 96) % 256]
    labels *= (1 + ((rows + 96) // 256 + (columns + 96) // 256) % (regions - 1)).astype(np.uint8)
    image = st.noisy_regions(labels).astype(np.float32)
    st.polygon_snake(image[:64, :128], regions=regions)
    return lambda: st.polygon_snake(image, regions=regions)


def sizes() -> Rows:
    for shape, regions in [
        ((64, 64), 2),
        ((950, 1265), 2),
        ((3000, 4000), 2),
        ((32, 37_500), 2),
        ((37_500, 32), 2),
        ((950, 1265), 3),
        ((950, 1265), 8),
    ]:
        time = seconds(tiled_run(shape, regions))
        yield [f"{shape[0]} × {shape[1]}", regions, time, peak_megabytes(tiled_run, shape, regions)]


def main() -> None:
    header = ["Noise", "B", *(f"{nodes} nodes" for nodes in NODES)]
    table("Draws with the true node count, of 20, at 128²", header, node_counts())
    table("16 nodes and 5 steps: draws of 20", ["Nodes", "Steps", "Both"], five_steps())
    header = ["Object", *(f"{noise}, {kind}" for noise in NOISES for kind in ("polygon", "free"))]
    table("Error in % of the object, B = 0.3", header, errors())
    header = ["Layout", "Mean", "Worst"]
    table("Three regions, B = 0.5: error in % of the image", header, three_regions())
    header = ["Image", "polygon_snake (ms)", "chan_vese (ms)", "Ratio"]
    table("Time with two regions", header, against_chan_vese())
    table("Polygon snakes by size", ["Image", "Regions", "Seconds", "Peak MB"], sizes())
    setup = "import segtools as st; image = st.noisy_image(st.polygon_scene().mask)"
    cold = cold_seconds(setup, "st.polygon_snake(image)")
    table("First polygon snake, with no numba cache", ["Seconds"], [[cold]])


if __name__ == "__main__":
    main()

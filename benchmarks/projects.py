"""The share of each project's automatic points for careful work, a pasted lesson and one call.

python -m benchmarks.projects [STUDENTS [PROJECT ...]]
"""

import contextlib
import functools
import io
import os
import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.segmentation import clear_border, watershed

import segtools
from segtools import Stroke
from segtools.exercises.scoring import KEY_VARIABLE
from segtools.samples import bundled_folder
from segtools.teaching.handouts import packed
from segtools.teaching.sources import read_cells

SOURCE = bundled_folder("notebooks") / "source"
KINDS = ("careful", "pasted", "one call")


@functools.cache
def key_of(project, student):
    make_key = runpy.run_path(str(SOURCE / project / "make_key.py"))["make_key"]
    return make_key(np.random.default_rng(student))


def scoring_of(project):
    return runpy.run_path(str(SOURCE / project / f"{project}_scoring.py"))


def model_answers(project, *starts):
    """The variables of the project's first two cells, and of those that start so."""
    cells = read_cells(SOURCE / project / f"{project}.py", solved=True)
    data, imports, *rest = (cell.source for cell in cells if cell.cell_type == "code")
    names = {}
    for code in [
        data,
        imports.partition("figure, ")[0],
        *(c for c in rest if c.startswith(starts)),
    ]:
        exec(code, names)
    return names


def lesson_9(image, is_dark, min_distance):
    """Its top-hat, mask and watershed, with the cells made bright."""
    bright = 255 - image if is_dark else image
    smooth = ndimage.gaussian_filter(bright - ndimage.grey_opening(bright, 25).astype(float), 1)
    mask = ndimage.binary_opening(smooth > threshold_otsu(smooth), np.ones((3, 3)))
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, min_distance=min_distance, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return watershed(-distance, markers, mask=mask)


def one_count(image, diameter):
    return segtools.count_objects(image, diameter=diameter).labels


def cells_share(kind, key):
    """The rivals get the best of a few settings."""
    is_dark = np.median(key["given_practice"]) > 128
    methods = {
        "careful": [model_answers("cells", "def segment_cells")["segment_cells"]],
        "pasted": [functools.partial(lesson_9, is_dark=is_dark, min_distance=d) for d in (4, 6, 9)],
        "one call": [functools.partial(one_count, diameter=d) for d in (None, 18)],
    }
    return max(cells_share_of(segment, key) for segment in methods[kind])


def cells_share_of(segment, key):
    found = [segment(field) for field in [*key["given_control"], *key["given_treated"]]]
    areas = [np.bincount(clear_border(labels).ravel())[1:] for labels in found]
    control, treated = np.concatenate(areas[:3]), np.concatenate(areas[3:])
    scoring = scoring_of("cells")
    return (
        8 * scoring["score_method"](segment)
        + 3 * scoring["score_counts"]([labels.max() for labels in found])
        + 4 * scoring["score_area_ratio"](treated[treated > 0].mean() / control[control > 0].mean())
    ) / 15


def blurred_logarithm(image):
    smooth = ndimage.gaussian_filter(np.log(image + 1e-3), 2)
    return smooth > threshold_otsu(smooth)


def brighter_region(image):
    mask = segtools.statistical_snake(image).mask
    return mask if np.median(image[mask]) > np.median(image[~mask]) else ~mask


def coast_share(kind, key):
    """All three are given the careful estimate of the looks, which needs no segmentation."""
    model = model_answers("coast", "local_mean", "looks =", "def find_land")
    methods = {"pasted": blurred_logarithm, "one call": brighter_region}
    find_land, scoring = methods.get(kind, model["find_land"]), scoring_of("coast")
    lost = find_land(model["before"]).sum() - find_land(model["after"]).sum()
    return (
        2 * scoring["score_looks"](model["looks"])
        + 10 * scoring["score_method"](find_land)
        + 3 * scoring["score_land_lost"](lost * model["pixel_size"] ** 2 / 1e6)
    ) / 15


def photo_share(kind, key):
    """One call has the example's strokes, and a pasted lesson also a dab on either half."""
    image, ring = key["given_collage"], key["mask"]
    strokes = [Stroke([(8, 8), (8, 310)], label=1), Stroke([(120, 102)], label=2)]
    if kind != "one call":
        depth = ndimage.distance_transform_edt(ring)
        is_red = image[..., 0] > image[..., 2]
        strokes[1:] = [dab(depth * half, 2) for half in (is_red, ~is_red)]
    mask = segtools.cut_out(image, segtools.rasterize(strokes, image.shape)).mask
    for _ in range(10 if kind == "careful" else 0):  # a dab in each of the two largest errors
        for label, wrong in [(1, mask & ~ring), (2, ring & ~mask)]:
            depth = ndimage.distance_transform_edt(np.pad(wrong, 1))[1:-1, 1:-1]
            strokes += [dab(depth, label)] * int(depth.max() > 2)
        mask = segtools.cut_out(image, segtools.rasterize(strokes, image.shape)).mask
    return scoring_of("photo")["score_mask"](mask)


def dab(depth, label):
    place = np.unravel_index(depth.argmax(), depth.shape)
    return Stroke([place], radius=min(6, 0.7 * depth.max()), label=label)


SHARES = {"cells": cells_share, "coast": coast_share, "photo": photo_share}


def share(project, student, kind):
    key = key_of(project, student)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        (path := Path(folder, "key.npz")).write_bytes(packed(key))
        with mock.patch.dict(os.environ, {KEY_VARIABLE: str(path)}):
            return SHARES[project](kind, key)


def main(students="12", *projects):
    for project in projects or SHARES:
        for kind in KINDS:
            shares = [100 * share(project, student, kind) for student in range(int(students))]
            print(f"{project}, {kind}: {min(shares):.0f} to {max(shares):.0f}%", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Open a label image as it was written, or turned to lie on the image that it belongs to."""

import numpy as np
from tifffile import TiffFile

from segtools.fast.progress import interruptible
from segtools.files.geometry import Geometry, conversion
from segtools.files.geotiff import epsg_code, is_georeferenced
from segtools.files.nifti import nifti_header, open_nifti, read_nifti
from segtools.files.opening import Refusal, Source, opened, refusing
from segtools.files.photos import read_png_labels
from segtools.files.places import Like, geometry_of, map_coordinates
from segtools.files.volumes import read_stack
from segtools.inputs import as_labels

VOLUME = "volume"  # the name of a TIFF document that is a stack, though it may have one plane


@interruptible
def load_labels(path_or_bytes: Source, *, like: Like | None = None) -> np.ndarray:
    """Read whole-number labels from a gray or palette PNG, a TIFF or a NIfTI file.

    Parameters
    ----------
    path_or_bytes : path or bytes
        Whatever `save_mask` or an explorer wrote, or a label image from another program.
    like : path, bytes or Volume, optional
        The scan or the map that they were drawn on. The labels are turned to lie as its array
        does, or refused if they do not cover the same place.

    Returns
    -------
    ndarray of int
        `(H, W)`, or `(Z, H, W)` for a volume. A saved Boolean mask holds 0 and 255, so
        `load_labels(path) > 0` is that mask. Pixels with no data get label 0.
    """
    pair = None if like is None else (geometry_of(path_or_bytes), geometry_of(like))
    with opened(path_or_bytes) as (file, kind):
        if kind == "photo":
            samples, is_volume = read_png_labels(file)[None], False
        elif kind == "nifti":
            image = open_nifti(file)
            samples, is_volume = _unscaled(read_nifti(image), image.dataobj.slope), image.ndim > 2
        else:
            with TiffFile(file) as tiff:
                samples, missing = read_stack(tiff)
                samples[missing] = 0
                name = tiff.pages.first.tags.valueof("DocumentName")
                is_volume = name == VOLUME or "slices" in (tiff.imagej_metadata or {})
        labels = _one_number_each(samples)
        if pair is not None:
            labels, is_volume = _laid_on(labels, *pair), len(pair[1].shape) == 3
    labels = labels if is_volume or len(labels) > 1 else labels[0]
    fits = labels.max() < 2**31 and labels.min() >= -(2**31)
    return labels.astype(np.int32 if fits else int, order="C")


def _unscaled(values: np.ndarray, slope: float) -> np.ndarray:
    """A writer may spread a few labels over an integer type, which leaves each half a step off."""
    if values.dtype.kind != "f" or abs(slope) >= 0.5:
        return values
    whole = np.rint(values)
    return whole if np.allclose(values, whole, rtol=1e-6, atol=0.6 * abs(slope)) else values


def _one_number_each(samples: np.ndarray) -> np.ndarray:
    # Editors save gray as RGB, and add an opacity that says nothing.
    if samples.shape[-1] in (2, 4) and np.ptp(samples[..., -1]) == 0:
        samples = samples[..., :-1]
    if samples.shape[-1] > 1 and np.any(samples != samples[..., :1]):
        raise Refusal(
            "The file holds colors or channels, not one label per pixel. Open a picture with "
            "load_image; save labels as a gray or palette image."
        )
    labels = samples[..., 0]
    labels = np.where(np.isnan(labels), 0, labels) if labels.dtype.kind == "f" else labels
    with refusing():
        return as_labels(labels, None, volume=True)


def _laid_on(labels: np.ndarray, own: Geometry, image: Geometry) -> np.ndarray:
    """Flip and swap the axes of `(Z, H, W)` labels. If either has no place, the shapes decide."""
    from nibabel.orientations import apply_orientation, inv_ornt_aff, io_orientation

    shape, start, end = (1, *image.shape)[-3:], _affine(own), _affine(image)
    if start is not None and end is not None:
        start[:3] *= conversion(own.unit, image.unit) if own.scanner else 1
        to_image = np.linalg.solve(end, start)
        turns = io_orientation(to_image)
        error = to_image @ inv_ornt_aff(turns, labels.shape) - np.eye(4)
        # At its worst corner, the grid may be off by a tenth of a voxel, for rounding.
        is_off = (np.abs(error) @ (*shape, 1)).max() > 0.1
        if is_off or epsg_code(own.map_tags) != epsg_code(image.map_tags):
            raise Refusal(
                "The labels do not cover the same place as the image, pixel for pixel. Check that "
                "they belong to it, and export them with the image as the reference."
            )
        labels = apply_orientation(labels, turns)
    if labels.shape != shape:
        raise Refusal(f"The labels have shape {own.shape}, and the image has {image.shape}.")
    return labels


def _affine(geometry: Geometry) -> np.ndarray | None:
    """From (plane, row, column, 1) to the scanner or the map."""
    if geometry.scanner.get("qform_code") or geometry.scanner.get("sform_code"):
        return nifti_header(geometry, geometry.shape).get_best_affine()[:, [2, 1, 0, 3]]
    if not is_georeferenced(geometry.map_tags):
        return None
    origin, below, beside = map_coordinates([(0, 0), (1, 0), (0, 1)], geometry)
    affine = np.eye(4)
    affine[1:3, 1:] = np.transpose([below - origin, beside - origin, origin])
    return affine

"""What a plain function returns, as panels."""

from typing import Any

import numpy as np

from segtools.files.pictures import PALETTE, to_8_bit
from segtools.inputs import as_channels
from segtools.plots.layers import Heat, Photo, Raster, Regions, Selection
from segtools.plots.panels import Panel, Picture
from segtools.resizing import resample_labels, working_shape
from segtools.results import Result
from segtools.widgets.machinery.subject import Subject
from segtools.widgets.wire import Frame, Json, SidePicture

MOST_PIXELS = 400_000  # shown of a picture that has not the image's size


def frame_of(drawn: Panel, outputs: Json, subject: Subject) -> Frame:
    """A panel for each output, beside the drawing. Words and numbers go underneath."""
    panels, captions = [drawn], []
    for title, output in outputs.items():
        if np.isscalar(output):
            is_word = isinstance(output, str | bool | np.bool_)
            text = str(output) if is_word else format(output, ",.6g") + "."
            captions.append(f"{title}: {text}" if title else text)
        else:
            panels.append(panel_of(title, output, subject))
    return Frame(panels, " ".join(captions), 3 if len(panels) > 4 else None)


def segmentation_of(output: Any, image: np.ndarray) -> Any:
    """The mask or the labels that an output stands for, or None for a picture or a score."""
    if isinstance(output, Result):
        return output.labels  # type: ignore[attr-defined]
    if not isinstance(output, np.ndarray) or output.ndim != 2 or output.dtype.kind not in "biu":
        return None
    if not output.size or output.min() < -1:
        return None
    if output.max() <= len(PALETTE):
        return np.ma.filled(output, 0)
    if output.dtype in (np.uint8, image.dtype):  # gray, unless it is all black and white
        return np.asarray(output) > 0 if np.all((output == 0) | (output == 255)) else None
    changes = np.count_nonzero(np.diff(output))  # labels come in patches, and gray levels do not
    return np.ma.filled(output, 0) if changes < output.size / 2 else None


def panel_of(title: str, output: Any, subject: Subject) -> Panel:
    """A mask veils the photo, labels tint it, and any other array is a picture of its own."""
    if isinstance(output, Panel):
        return output
    if isinstance(output, Raster):
        fits = output.shape == subject.working_size
        under = [] if isinstance(output, Photo) else [subject.photo]
        return Picture(title, *under, output) if fits else SidePicture(title, output)
    if output is ... or output is None:
        title, output = f"{title}: not written yet", np.zeros(subject.working_size, bool)
    labels = segmentation_of(output, subject.image)
    array = output if labels is None else labels
    is_numbers = isinstance(array, np.ndarray) and array.dtype.kind in "biuf"
    if not (is_numbers and array.ndim in (2, 3) and array.size):
        what = f"has shape {array.shape}" if is_numbers else f"is a {type(array).__name__}"
        raise ValueError(
            f'"{title}" {what}. Return a mask, labels, a picture or a score with rows and '
            "columns, or a dictionary of these."
        )
    is_on_image = array.shape[:2] in (subject.size, subject.working_size)
    size = subject.working_size if is_on_image else working_shape(array.shape, MOST_PIXELS)
    kind, small = Picture if is_on_image else SidePicture, resample_labels(array, size)
    if labels is None:
        return kind(title, _picture(small))
    other = getattr(output, "image", np.full(size, 255, np.uint8))
    photo = subject.photo if is_on_image else Photo(resample_labels(other, size))
    return kind(title, photo, Selection(small) if small.dtype == bool else Regions(small))


def _picture(array: np.ndarray) -> Raster:
    if array.ndim == 3 or array.dtype == np.uint8:
        return Photo(to_8_bit(as_channels(array)), array)
    values = array[np.isfinite(array)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0, 1)
    if min(-low, high) > 0.1 * max(-low, high):  # both signs matter, as in a derivative
        return Heat(array, "value", min(low, -high), max(-low, high), colormap="RdBu_r")
    return Heat(array, "value", low, high, colormap="gray")

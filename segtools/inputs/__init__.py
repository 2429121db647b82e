"""The input rules: everything that a user passes is checked and converted here, once.

Nothing is copied without need, so a returned array may be the caller's own, read-only or strided.
Treat it as read-only.

A checked image has `ndim` axes of space, two or three, and may have one more for its channels.
"""

from segtools.inputs.arrays import (
    MAX_PIXELS,
    as_channels,
    as_color,
    as_gray,
    as_image,
    as_labels,
    as_mask,
    as_seeded,
    as_seeds,
    check_size,
)
from segtools.inputs.fills import border_fill, measured_pixels
from segtools.inputs.no_data import fill_no_data, has_no_data, valid_pixels, with_no_data
from segtools.inputs.options import as_count, as_number, as_spacing, check_choice
from segtools.inputs.scales import robust_range, value_range
from segtools.inputs.transparency import as_rgba, as_viewed

__all__ = [
    "MAX_PIXELS",
    "as_channels",
    "as_color",
    "as_count",
    "as_gray",
    "as_image",
    "as_labels",
    "as_mask",
    "as_number",
    "as_rgba",
    "as_seeded",
    "as_seeds",
    "as_spacing",
    "as_viewed",
    "border_fill",
    "check_choice",
    "check_size",
    "fill_no_data",
    "has_no_data",
    "measured_pixels",
    "robust_range",
    "valid_pixels",
    "value_range",
    "with_no_data",
]

"""The input rules: everything that a user passes is checked and converted here, once.

Nothing is copied without need, so a returned array may be the caller's own, read-only or strided.
Treat it as read-only.

A checked image has `ndim` axes of space, two or three, and may have one more for its channels.
"""

from .arrays import MAX_PIXELS as MAX_PIXELS
from .arrays import Refusal as Refusal
from .arrays import as_channels as as_channels
from .arrays import as_color as as_color
from .arrays import as_gray as as_gray
from .arrays import as_image as as_image
from .arrays import as_labels as as_labels
from .arrays import as_mask as as_mask
from .arrays import as_seeded as as_seeded
from .arrays import as_seeds as as_seeds
from .arrays import as_supported_type as as_supported_type
from .arrays import check_size as check_size
from .fills import border_fill as border_fill
from .fills import measured_pixels as measured_pixels
from .no_data import fill_no_data as fill_no_data
from .no_data import has_no_data as has_no_data
from .no_data import valid_pixels as valid_pixels
from .no_data import with_no_data as with_no_data
from .options import as_count as as_count
from .options import as_number as as_number
from .options import as_spacing as as_spacing
from .options import check_choice as check_choice
from .scales import robust_range as robust_range
from .scales import value_range as value_range
from .transparency import as_rgba as as_rgba
from .transparency import as_viewed as as_viewed

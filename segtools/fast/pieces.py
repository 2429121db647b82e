"""The connected pieces that hold a seed."""

import numpy as np


def seeded_pieces(labels: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Labels, or a mask, with 0 in each connected piece that holds no seed of its own value."""
    from skimage.measure import label  # slow to import

    pieces, count = label(labels, connectivity=1, return_num=True)
    is_seeded = np.zeros(count + 1, bool)
    is_seeded[pieces[seeds == labels]] = True
    return labels * is_seeded.take(pieces)

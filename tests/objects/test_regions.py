import numpy as np
import pytest
from scipy import ndimage

from segtools.regions import ComponentTree


@pytest.mark.parametrize("shape", [(40, 50), (14, 16, 18)])
def test_the_choice_is_the_best_among_the_regions_of_all_thresholds(shape):
    rng = np.random.default_rng(0)
    gray = np.exp(20 * ndimage.gaussian_filter(rng.normal(size=shape), 2))
    tree = ComponentTree(gray, np.ones(shape, bool), 0)
    levels = ((tree.smooth - tree.smooth.min()) / tree.clutter + 1).astype(int)

    # Choose each candidate alone, and find it again with SciPy.
    masks = [tree.best(each).labels > 0 for each in np.eye(len(tree.area))]
    assert len(masks) > 5 and [mask.sum() for mask in masks] == tree.area.tolist()
    for mask in masks:
        pieces = ndimage.label(levels >= levels[mask].min())[0]
        assert np.array_equal(mask, pieces == pieces[mask][0])

    def most(within):
        if not within:
            return 0
        *others, largest = within
        clear = [k for k in others if not (masks[k] & masks[largest]).any()]
        inside = [k for k in others if k not in clear]
        return most(clear) + max(gains[largest], most(inside))

    gains = rng.random(len(masks))
    assert gains[np.isin(tree.edge, tree.best(gains).edge)].sum() == pytest.approx(
        most(list(np.argsort(tree.area)))
    )

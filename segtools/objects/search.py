"""One search of the image: the regions that stand out in one view, at one scale."""

from functools import cached_property

import numpy as np

from segtools.objects.ellipses import ball_volume, fit, moments
from segtools.objects.parts import Parts, cut_into_parts
from segtools.objects.views import Field, View
from segtools.regions import BLUR, ComponentTree, quantile

TOO_WIDE = 3  # times the widest clump: such a thing is what the objects lie on


class Search:
    """Bright regions, on a copy whose pixels are `step` long. Beyond `widest`, they gain less."""

    def __init__(
        self, field: Field, view: View, step: float, widest: float, blur: float = BLUR
    ) -> None:
        self.field, self.view, self.step, self.widest = field, view, step, widest / step
        valid = field.valid_on(field.grid(step))
        # The flattest quarter of an image shows its noise, even if objects crowd the rest.
        tree = ComponentTree(field.seen(view, valid.shape), valid, field.rounding, 0.25, blur)
        narrow = (tree.width < TOO_WIDE * self.widest) / (1 + (tree.width / self.widest) ** 4)
        gains = tree.area * np.log(tree.edge) ** 4 * narrow
        self.regions = tree.best(gains)

    def promise(self) -> float:
        """About the most votes that the regions can cast: those of clumps of disks."""
        regions, ndim = self.regions, self.field.ndim
        disks = regions.area / ball_volume(regions.width, ndim)
        sharpness = regions.edge * regions.tree.clutter / regions.height
        quality = sharpness * fit(moments(regions.labels)[1:], ndim)
        return float(np.sum(disks * regions.width * quality**2))

    @cached_property
    def parts(self) -> Parts:
        samples = self.field.seen(self.view, self.regions.labels.shape, is_sampled=True)
        return cut_into_parts(self.regions, samples, TOO_WIDE * self.widest)

    def typical_diameter(self, share: float = 0.5) -> float:
        """The diameter below which that share of the votes is cast, in the field's units."""
        return self.step * quantile(self.parts.diameter, self.parts.votes, share)

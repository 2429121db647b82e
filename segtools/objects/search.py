"""One search of the image: the regions that stand out, cut into parts, each with a vote."""

from functools import cached_property

import numpy as np

from segtools.objects.ellipses import MISFIT, ball_diameter, ball_volume, fit, moments, roundness
from segtools.objects.splitting import distance_to_background, split_at_necks, with_round_holes
from segtools.objects.views import Field, View
from segtools.regions import BLUR, ComponentTree, around, framed, maxima, means, quantile, unframed
from segtools.resizing import resample_labels

TOO_WIDE = 3  # times the widest clump: such a thing is what the objects lie on
BRIGHTNESS = 0.7  # the watershed floods the distance from the background, in radii, + this × height


class Search:
    """Bright regions, on a copy whose pixels are `step` long. Beyond `widest`, they gain less."""

    def __init__(
        self, field: Field, view: View, step: float, widest: float, blur: float = BLUR
    ) -> None:
        self.view, self.step, self.widest = view, step, widest / step
        valid = resample_labels(field.valid, field.grid(step), field.ndim)
        valid = around(np.minimum, around(np.maximum, valid))  # a missing pixel cuts nothing
        # The flattest quarter of an image shows its noise, even if objects crowd the rest.
        self.tree = tree = ComponentTree(
            field.seen(view, valid.shape), valid, field.rounding, 0.25, blur
        )
        fits = fit(tree.totals(moments(tree.smallest)), field.ndim)
        narrow = (tree.width < TOO_WIDE * self.widest) / (1 + (tree.width / self.widest) ** 4)
        self.regions = regions = tree.best(tree.area * np.log(tree.edge) ** 4 * fits * narrow)
        # About the most votes that the regions can cast: those of clumps of disks. An outline
        # belongs as much to all the rest, so a region that fills the image promises little.
        rest = 1 - regions.area / max(np.count_nonzero(valid), 1)
        width, sharpness = tree.width[regions.nodes], regions.edge * tree.clutter / regions.height
        disks = regions.area / ball_volume(width, field.ndim)
        self.promise = np.sum(disks * width * (sharpness * fits[regions.nodes]) ** 2 * rest)

    @cached_property
    def parts(self) -> "Parts":
        return Parts(self)

    def typical_diameter(self, share: float = 0.5) -> float:
        """The diameter below which that share of the votes is cast, in the field's units."""
        return self.step * quantile(self.parts.diameter, self.parts.votes, share)


class Parts:
    """A search's regions, filled and cut at their necks. Sizes are in working pixels.

    Each of the `labels` has a `diameter`, the `width` of the largest disk inside it, an `edge`, a
    `roundness`, the `region_fit` of what it was cut from, and `votes`. It `is_cut` by the border.
    """

    def __init__(self, search: Search) -> None:
        tree, regions, ndim = search.tree, search.regions, search.tree.valid.ndim
        filled = with_round_holes(regions, TOO_WIDE * search.widest) * tree.valid
        mask, fits = filled > 0, fit(moments(filled)[1:], ndim)

        # Each region in its own units: 0 around it, and 1 at its mean.
        nearest = np.where(mask, filled, around(np.maximum, filled))
        self.height = np.append(0, regions.height).astype(np.float32).take(nearest)
        above = tree.smooth - np.append(0, regions.low).astype(np.float32).take(nearest)
        self.flattened = above * (nearest > 0) / self.height.clip(tree.clutter)
        self.flattened[filled != regions.labels] = 1

        self.foreground, self.distance = mask, distance_to_background(mask)
        radii = maxima(filled[mask], self.distance[mask])[1:]
        radius = quantile(radii, radii * fits**MISFIT)
        relief = (self.distance / radius + BRIGHTNESS * self.flattened.clip(0)) * mask
        del nearest, above
        self.basins, labels = split_at_necks(relief, 2 * radius)
        self.merged = self.labels = labels

        sums, region = moments(labels)[1:], maxima(labels[mask], filled[mask])[1:] - 1
        self.diameter, self.roundness = ball_diameter(sums[:, 0], ndim), roundness(sums, ndim)
        self.width = 2 * maxima(labels[mask], self.distance[mask])[1:]
        self.region_fit = fits[region]
        unseen = ~unframed(around(np.minimum, framed(tree.valid)))
        self.is_cut = np.bincount(labels[unseen], minlength=len(sums) + 1)[1:] > 0
        outline = mask & (around(np.minimum, labels) != around(np.maximum, labels))
        rim, logs = mask & ~around(np.minimum, mask), np.log(tree.slope / tree.clutter)
        self.edge = np.exp(means(labels, logs, rim))

        # Brightness wins no votes. What counts is a long, sharp, round outline that is its own.
        sharpness = self.edge * tree.clutter / regions.height[region]
        quality = sharpness * self.roundness * self.region_fit * means(labels, rim, outline)
        certainty = 1 - 1 / ((self.edge - 1) * self.diameter / (5 * ndim)).clip(1)  # 0 for noise
        self.votes = (self.diameter - 2).clip(0) * quality**2 * certainty  # blur adds 2 pixels
        self.votes *= self.diameter < TOO_WIDE * search.widest

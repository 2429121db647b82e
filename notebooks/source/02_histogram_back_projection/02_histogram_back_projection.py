# %% [markdown]
# # 2 · Histogram back-projection
#
# **90 minutes.** You need lesson 1.
#
# A Gaussian assumes that an object has one blob of color. Here we assume no shape at all, and simply
# count. After this lesson you can **build** a color histogram, **back-project** it, **choose** the
# number of bins, **apply** Bayes' rule to colors, and **decide** between the two color models.

# %%
from timeit import repeat

import matplotlib.pyplot as plt
import numpy as np

from segtools import (
    Rectangle,
    back_project,
    brightness,
    chromaticity,
    fit_gaussian,
    fit_histogram,
    gaussian_likelihood,
    iou,
    load_image,
    rasterize,
    sample,
    still_life,
)
from segtools.exercises import back_projection as check
from segtools.plots import Heat, Photo, Picture, Regions, Selection, show
from segtools.widgets import BackProjectionExplorer, ColorComparisonExplorer, explore

# %% [markdown]
# ## Find the striped ball
#
# This simulated ball defeated the Gaussian in lesson 1. Both models now get the same region of
# interest (ROI) and the same threshold. At first the Gaussian selects nearly everything. The small
# squares in the chart are the new model: they mark the colors that the ROI holds.
#
# **Predict:** can any threshold make the Gaussian select the striped ball alone?
#
# <details><summary>Answer</summary>
#
# No. Its ellipse is centered between yellow and blue. By the time it is large enough to reach both,
# it holds the grayish table as well. The histogram keeps the two colors apart.
#
# </details>

# %%
balls, ball_numbers = still_life()
striped = ball_numbers == 2
across_stripes = Rectangle(180, 115, 235, 195)
stripes = ColorComparisonExplorer(balls, across_stripes, bins=16, threshold=0.01, truth=striped)
stripes

# %% [markdown]
# To be sure, the next cell tries 60 thresholds on each model, with the example's ROI, and keeps the
# best IoU.


# %%
def best_iou(score, truth):
    thresholds = np.geomspace(1e-4, 0.99, 60)  # each is a fixed multiple of the one before
    return max(iou(score > threshold, truth) for threshold in thresholds)


on_stripes = rasterize(across_stripes, balls.shape) > 0
gaussian = best_iou(gaussian_likelihood(balls, on_stripes), striped)
histogram = best_iou(back_project(balls, on_stripes, bins=16), striped)
print(f"Best IoU: Gaussian {gaussian:.2f}, histogram {histogram:.2f}.")

# %% tags=["claim"]
assert gaussian < 0.3 and histogram > 0.95
assert np.mean(gaussian_likelihood(balls, on_stripes) > 0.01) > 0.95

# %% [markdown]
# ## Count, then look up
#
# In lesson 1 we estimated the distribution of an object's colors by choosing a formula and fitting
# its parameters. A histogram estimates the same distribution with no formula. Lay a grid over the
# r-g plane, with `bins` cells along each side. The cell, or **bin**, that holds the color $(r, g)$
# is
#
# $$i = \lfloor r \cdot \text{bins} \rfloor \qquad j = \lfloor g \cdot \text{bins} \rfloor$$
#
# where $\lfloor\ \rfloor$ rounds down. A share of exactly 1 would fall off the end, so it goes in
# the last bin. Take a tiny image of two rows, with the top row as the ROI, and 4 bins a side.

# %% tags=["nbval-check-output"]
yellow, blue, dim_yellow, gray = [200, 160, 20], [20, 50, 210], [100, 80, 10], [90, 90, 90]
tiny = np.array([[yellow, yellow, blue], [dim_yellow, gray, blue]], np.uint8)
top_row = np.array([[True, True, True], [False, False, False]])


def bins_of(image, bins):
    cells = np.minimum((chromaticity(image) * bins).astype(int), bins - 1)
    return cells[..., 0], cells[..., 1]


i, j = bins_of(tiny, 4)
print("i =", i.tolist(), " j =", j.tolist())

# %% [markdown]
# **Step 1: count** the ROI's pixels in each bin. A bin's count, divided by the size of the ROI,
# estimates the probability that a pixel of the object has a color in that bin. We write that as
# $P(\text{bin} \mid \text{object})$, where the bar reads "given". As in lesson 1, we then rescale so
# that the best color scores 1, which here means dividing by the fullest bin.
#
# The resulting table, with row $i$ and column $j$, is the whole model. It takes its shape from the
# data, so it is called **nonparametric**.

# %% tags=["nbval-check-output"]
counts = np.zeros((4, 4))
np.add.at(counts, (i[top_row], j[top_row]), 1)  # adds 1 for each pixel, repeats included
table = counts / counts.max()
print(table)

# %% [markdown]
# **Step 2: look up** every pixel's bin in the table. Making a histogram projects the image onto the
# plane of colors. Looking up carries the result *back* onto the image, which gives the method its
# name.

# %% tags=["nbval-check-output"]
print(table[i, j])
assert np.allclose(table[i, j], back_project(tiny, top_row, bins=4))

# %% [markdown]
# The dim yellow scores 1, like the yellow. Blue was half as common in the ROI, and scores 0.5. Gray
# was never seen, and scores exactly 0.
#
# ## How many bins?
#
# The next ROI is only 8 × 8 pixels. The slider counts bins along one side, so 256 makes a grid of
# 256 × 256.
#
# **Predict:** more bins describe color more exactly. Will 256 bins give the best mask?
#
# <details><summary>Answer</summary>
#
# No. Sixty-four pixels can fill at most 64 bins, so half of the ball lands in empty ones, and the
# mask is full of holes. No threshold helps, because those pixels score exactly 0.
#
# </details>

# %%
orange_ball = ball_numbers == 1
small_sample = BackProjectionExplorer(balls, Rectangle(60, 60, 67, 67), truth=orange_ball)
small_sample

# %% [markdown]
# Set *bins* to 256, and then raise *smoothing*. It spreads each count over the neighboring bins, on the
# reasoning that a color close to one we saw is likely too. That fills the holes. (With very small
# bins, this is known as *kernel density estimation*.)

# %% tags=["claim"]
unseen = [
    np.mean(back_project(balls, small_sample.roi, bins=256, smoothing=each)[orange_ball] == 0)
    for each in (0, 8)
]
assert 0.4 < unseen[0] < 0.6 and unseen[1] < 0.02

# %% [markdown]
# Too many bins make the model follow the accidents of one sample, which is called **overfitting**.
# Too few make it lump different colors together, which is **underfitting**. The simulated balls
# differ so much that a few bins are enough, but a real photo shows both faults.
#
# The way to choose is to test on pixels that the model has not seen. We take a small ROI on the
# astronaut's suit, and two test boxes: one around it on the suit, whose other pixels should be
# found, and one on the face, which should not.

# %% tags=["image"]
photo = sample("astronaut")  # or: load_image("mine.jpg")


def box(top, left, bottom, right):
    """A rectangle, given in percent of the photo's height and width."""
    rows, columns = photo.shape[0] / 100, photo.shape[1] / 100
    return Rectangle(top * rows, left * columns, bottom * rows, right * columns)


small_roi = box(56.6, 17.5, 60.4, 21.3)
more_object = box(53, 14, 64.5, 39)
not_object = box(16, 36, 32, 51)

# %% alt="The photo with three boxes, and two falling curves. That of the other thing drops early, and the object's drops late."
sampled, wanted, unwanted = (
    rasterize(each, photo.shape) > 0 for each in (small_roi, more_object, not_object)
)
bin_counts = [2, 4, 8, 16, 32, 64, 128, 256]
masks = [back_project(photo, sampled, bins=bins) > 0 for bins in bin_counts]
found = [100 * mask[wanted & ~sampled].mean() for mask in masks]
mistaken = [100 * mask[unwanted].mean() for mask in masks]

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
left.imshow(photo)
for region, color in [(sampled, "white"), (wanted, "tab:blue"), (unwanted, "tab:green")]:
    left.contour(region, [0.5], colors=color)
left.set(title="ROI (white) and test boxes", xlabel="column", ylabel="row")
right.plot(bin_counts, found, "o-", color="tab:blue", label="of the object")
right.plot(bin_counts, mistaken, "s--", color="tab:green", label="of the other thing")
right.set(
    title="Pixels that score above 0", xlabel="bins along each side", ylabel="percent", xscale="log"
)
right.set_xticks(bin_counts, bin_counts)
right.legend()
plt.show()

# %% [markdown]
# With 8 bins, most of the face passes for suit. With 256, over half of the suit's test box is
# missed. Both faults are small at 16 and 32 bins, and 32 is the default in `segtools`.

# %% tags=["claim"]
assert mistaken[2] > 50 and 30 < found[-1] < 50
assert min(found[3:5]) > 80 and max(mistaken[3:5]) < 10

# %% [markdown]
# ## The two models on one color
#
# The next explorer shows the scores themselves, with 128 bins.
#
# **Predict:** on the parts of the suit outside the ROI, which model scores higher? Click pixels
# there to read both scores. Then lower *bins*.
#
# <details><summary>Answer</summary>
#
# The Gaussian, so its picture is brighter and smoother. It falls off gently, and a color near the
# ROI's still scores well. The histogram scores a color well only if the ROI had many pixels in that
# very bin, and it jumps from bin to bin. With very few bins its picture is bright too, because the
# whole suit then falls in one bin.
#
# </details>

# %%
comparison = ColorComparisonExplorer(photo, more_object, bins=128)
comparison.set(view="score")
comparison

# %% tags=["claim"]
smooth = gaussian_likelihood(photo, wanted)[400:461, 60:131]
counted = back_project(photo, wanted, bins=128)[400:461, 60:131]
assert smooth.mean() > counted.mean() and np.mean(counted == 0) > np.mean(smooth == 0)
assert back_project(photo, wanted, bins=2)[400:461, 60:131].mean() > 0.99

# %% [markdown]
# ### Which is faster?
#
# Back-projection is often called the faster of the two, since it needs one look-up for each pixel
# where the Gaussian needs an exponential. The next cell times both, as we wrote them in NumPy and
# as `segtools` has them.
#
# **Predict:** which matters more for speed, the model or the way that it is written?
#
# <details><summary>Answer</summary>
#
# Your numbers depend on your computer, but expect the way that it is written to matter far more.
# Each NumPy operation makes its own trip through memory. `segtools` compiles each model into one
# loop that does little else than read a pixel and write its score.
#
# </details>


# %%
def numpy_gaussian(image, roi):
    colors = chromaticity(image)
    distances = (colors - colors[roi].mean(axis=0)) / np.maximum(colors[roi].std(axis=0), 0.001)
    return np.exp(-(distances[..., 0] ** 2 + distances[..., 1] ** 2) / 2)


def numpy_back_projection(image, roi):
    i, j = bins_of(image, 32)
    counts = np.zeros((32, 32))
    np.add.at(counts, (i[roi], j[roi]), 1)
    return (counts / counts.max())[i, j]


def milliseconds(method):
    """The best of five runs."""
    return 1000 * min(repeat(lambda: method(no_black, wanted), number=1, repeat=5))


no_black = np.maximum(photo, 1)  # so that our versions need no special case
for method in [numpy_gaussian, gaussian_likelihood, numpy_back_projection, back_project]:
    print(f"{method.__name__:22} {milliseconds(method):6.2f} ms")

# %% tags=["claim"]
for ours, theirs in [(numpy_gaussian, gaussian_likelihood), (numpy_back_projection, back_project)]:
    assert np.abs(ours(no_black, wanted) - theirs(no_black, wanted)).mean() < 0.001

# %% [markdown]
# ## Asking the right question: Bayes' rule
#
# So far, a score says how common a color is on the object, $P(\text{color} \mid \text{object})$.
# As in lesson 1, that is a **likelihood**: the probability of what we see, under an assumption. But
# what we want to know is the reverse: given its color, how probable is it that a pixel is on the
# object? That is the **posterior probability**, $P(\text{object} \mid \text{color})$. The two can
# differ greatly. A gray that is fairly common on the object is still poor evidence, if the whole
# background is gray too.
#
# To connect them, count the pixels that are on the object *and* have that color, in two ways. Their
# share of the image is $P(\text{object})\,P(\text{color} \mid \text{object})$, and it is also
# $P(\text{color})\,P(\text{object} \mid \text{color})$. Setting the two equal gives **Bayes' rule**:
#
# $$P(\text{object} \mid \text{color}) = \frac{P(\text{color} \mid \text{object})\; P(\text{object})}{P(\text{color})}$$
#
# Here $P(\text{object})$ is the **prior**: the probability before we look at the color. It is the
# same for all pixels, so it only scales the scores. And $P(\text{color})$ is the histogram of the
# whole image. So the posterior is in proportion to the ROI's histogram divided by the image's.
# Michael Swain and Dana Ballard, who introduced back-projection in 1991, used this **ratio
# histogram**, and it is the option `ratio=True`. It rescues a careless ROI that takes in some
# background.

# %%
careless = rasterize(Rectangle(130, 75, 280, 225), balls.shape) > 0
likelihood, ratio = back_project(balls, careless), back_project(balls, careless, ratio=True)
show(
    Picture("A box around the ball", Photo(balls), Regions(careless)),
    Picture("The ROI's histogram", Heat(likelihood, "score", 0, 1)),
    Picture("The ratio histogram", Heat(ratio, "score", 0, 1)),
    caption="The tabletop's gray is common in the box, so it scores high. But it is commoner still "
    "outside the box, so the ratio ranks it below the stripes.",
    alt="A loose box around the striped ball. One score map lights the table, the other the ball.",
)

# %% tags=["claim"]
assert best_iou(likelihood, striped) < 0.5 and best_iou(ratio, striped) > 0.95
assert likelihood[ball_numbers == 0].mean() > likelihood[striped].mean()

# %% [markdown]
# ## Where it fails
#
# The histogram has mended one fault of the Gaussian, its single peak. The other faults come from
# chromaticity itself, so both models share them.
#
# **Dark and clipped pixels.** A camera adds noise, rounds, and stops at 255. We fit both models to
# the well-lit suit, and then apply them to simulated bad exposures.

# %%
astronaut = sample("astronaut")
on_suit = rasterize(Rectangle(270, 70, 330, 200), astronaut.shape) > 0
models = fit_gaussian(astronaut, on_suit), fit_histogram(astronaut, on_suit)
noise = np.random.default_rng(0).normal(0, 3, astronaut.shape)
kept = {}
for name, light in [("well lit", 1), ("too dark", 0.04), ("too bright", 3)]:
    exposed = np.clip(np.round(light * astronaut.astype(float) + noise), 0, 255).astype(np.uint8)
    kept[name] = np.array([np.mean(model.score(exposed)[on_suit] > 0.05) for model in models])
    print(f"{name:10}  suit found: Gaussian {kept[name][0]:.0%}, histogram {kept[name][1]:.0%}")

# %% [markdown]
# **Gray things, and similar colors elsewhere.** Neither model sees brightness or position. You could
# shuffle the photo's pixels, and each would keep its score. The next lesson takes the opposite
# approach, and looks only at how each pixel relates to its neighbors.

# %%
on_wall = rasterize(Rectangle(20, 300, 90, 340), astronaut.shape) > 0
on_sleeve = rasterize(Rectangle(400, 30, 470, 130), astronaut.shape) > 0
like_wall = back_project(astronaut, on_wall) > 0.01
like_suit = back_project(astronaut, on_sleeve) > 0.01
show(
    Picture("ROI on the wall", Photo(astronaut), Selection(like_wall), Regions(on_wall)),
    Picture("ROI on the shaded sleeve", Photo(astronaut), Selection(like_suit), Regions(on_sleeve)),
    caption="The wall brings in other gray and white things. The sleeve brings in the flag's red.",
    alt="Two selections on the astronaut photo, each including things that were not sampled.",
)

# %% tags=["claim"]
assert all(kept["too dark"] < kept["well lit"] - 0.3) and all(
    kept["too bright"] < kept["well lit"] - 0.3
)
assert like_wall[130:250, 400:450].mean() > 0.3 and like_wall[astronaut.max(2) < 60].sum() > 500
flag = astronaut[100:220, :70].astype(int)
assert like_suit[100:220, :70][flag[..., 0] > 3 * flag[..., 1]].mean() > 0.6
order = np.random.default_rng(0).permutation(len(astronaut))
for method in [gaussian_likelihood, back_project]:
    assert np.allclose(
        method(astronaut[order], on_suit[order]), method(astronaut, on_suit)[order], atol=1e-4
    )

# %% [markdown]
# ## Exercises
#
# ### 1. Find the bin (easy)
#
# `shares` is an array of values from 0 to 1. Return the bin of each, as a whole number from 0 to
# `bins - 1`.


# %%
def bin_of(shares, bins):
    # BEGIN SOLUTION
    return np.minimum((shares * bins).astype(int), bins - 1)
    # END SOLUTION


# %%
check.bin_of(bin_of)

# %% [markdown]
# ### 2. Back-project a gray image (medium)
#
# The idea works for any value, and not only for color. For a `uint8` gray image, give each of the
# 256 levels its own bin. Return each pixel's score, with 1 for the level that is most common in the
# ROI. `roi` is a mask. `np.bincount(values, minlength=256)` counts how often each level occurs in
# `values`. Use NumPy alone.


# %%
def back_project_gray(image, roi):
    # BEGIN SOLUTION
    counts = np.bincount(image[roi], minlength=256)
    return (counts / counts.max())[image]
    # END SOLUTION


# %%
check.back_project_gray(back_project_gray)

# %% [markdown]
# When it passes, draw with it, beside the library's back-projection of color. White is a score of 1.
# Look at the suit. Then press **Clear**, and draw on the black helmet. Which does each model find
# better, and why?


# %%
def two_back_projections(image, roi):
    values = brightness(image)
    levels = np.round(values * (255 / values.max())).astype(np.uint8)
    scores = {"Yours, by gray level": back_project_gray(levels, roi)}
    if image.ndim == 3:
        scores["segtools, by chromaticity"] = back_project(image, roi)
    return scores


explore(two_back_projections, photo, more_object)

# %% tags=["claim"]
helmet = rasterize(Rectangle(380, 370, 440, 420), photo.shape) > 0
by_level, by_color = (score > 0.05 for score in two_back_projections(photo, helmet).values())
assert by_level[helmet].mean() > by_color[helmet].mean()
by_level, by_color = (score > 0.05 for score in two_back_projections(photo, wanted).values())
assert by_level[:200].mean() > 5 * by_color[:200].mean()  # the suit lies lower down

# %% [markdown]
# ### 3. A Bayes classifier (hard)
#
# With a sample of the background too, we can compute the posterior probability itself. The masks
# `on_object` and `on_background` mark the two samples in a `uint8` gray image.
#
# Estimate each sample's distribution over the 256 levels. Add 1 to every count first, so that a
# level that was never seen is unlikely but not impossible; this is called *Laplace smoothing*. Then
# return $P(\text{object} \mid \text{level})$ for each pixel, by Bayes' rule with a prior of 1/2.
# Every pixel is either object or background, so
#
# $$P(\text{level}) = \tfrac12 P(\text{level} \mid \text{object}) + \tfrac12 P(\text{level} \mid \text{background})$$
#
# This score needs no tuned threshold: above 0.5, the object is the more probable. Lesson 8 builds on
# it.


# %%
def object_probability(image, on_object, on_background):
    # BEGIN SOLUTION
    def likelihood(roi):
        counts = np.bincount(image[roi], minlength=256) + 1
        return (counts / counts.sum())[image]

    return likelihood(on_object) / (likelihood(on_object) + likelihood(on_background))
    # END SOLUTION


# %%
check.object_probability(object_probability)

# %% [markdown]
# ### 4. Experiment: how much data does each model need? (medium)
#
# The next cell fits both models to `size` pixels, picked at random from the simulated orange ball,
# and prints the best IoU of each. Try sizes from 5 to 3000, with 32 bins and with 256.
#
# Which model needs more pixels, and how does that depend on the bins? Explain what you see by
# counting the numbers that each model has to estimate.

# %%
size, bins = 20, 256  # or: 5, 32  # or: 3000, 256

chosen = np.random.default_rng(0).choice(np.flatnonzero(orange_ball), size, replace=False)
scattered = np.zeros(orange_ball.shape, bool)
scattered.flat[chosen] = True
print(f"Gaussian:  IoU {best_iou(gaussian_likelihood(balls, scattered), orange_ball):.2f}")
print(f"Histogram: IoU {best_iou(back_project(balls, scattered, bins=bins), orange_ball):.2f}")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The Gaussian is nearly perfect with 20 pixels. With 256 bins, the histogram finds less than half of
# the ball from 20 pixels, and needs many hundreds to pass an IoU of 0.9. With 32 bins, some tens are
# enough.
#
# The Gaussian estimates four numbers, and every pixel informs all four. The histogram estimates one
# number for each bin that the ball's colors occupy, and a pixel informs only its own bin. Eight
# times as many bins along a side make up to 64 times as many to fill. A parametric model needs
# little data because it assumes much, and it fails when that assumption is wrong, as it did on the
# stripes.
# <!-- END SOLUTION -->


# %% tags=["claim"]
def histogram_iou(size, bins):
    picked = np.random.default_rng(0).choice(np.flatnonzero(orange_ball), size, replace=False)
    roi = np.isin(np.arange(orange_ball.size), picked).reshape(orange_ball.shape)
    return best_iou(back_project(balls, roi, bins=bins), orange_ball)


assert best_iou(gaussian_likelihood(balls, scattered), orange_ball) > 0.97
assert histogram_iou(20, 256) < 0.5 and histogram_iou(200, 256) < 0.9 < histogram_iou(1500, 256)
assert histogram_iou(50, 32) > 0.9

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and try something with several colors, such as a patterned shirt or a book cover.
# Which model wins?

# %%
mine = ColorComparisonExplorer(sample("coffee")[:, 80:480], Rectangle(300, 50, 345, 120))
mine

# %% [markdown]
# ## Key points
#
# Back-projection counts the ROI's colors, and gives each pixel the count of its own color. Dividing
# by the whole image's histogram gives a score in proportion to the posterior probability, by Bayes'
# rule.
#
# | | Gaussian | Histogram |
# |---|---|---|
# | Assumes | one blob of color | nothing about the shape |
# | Needs | a few pixels | enough pixels to fill the bins |
# | A color just outside the sample | scores a little less | scores 0, unless smoothed |
# | Several colors in the ROI | fails | works |
# | Position and brightness | ignored | ignored |
# | Gray, dark or clipped pixels; a background of similar color | fails | fails |
#
# ## References
#
# - M. J. Swain and D. H. Ballard, "Color indexing", *International Journal of Computer Vision*, 1991.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti (CC0).
#
# Next: [3 · The random walker](03_random_walker.ipynb)

# %% [markdown]
# # 2 · Histogram back-projection
#
# **75 minutes.** You need lesson 1.
#
# A Gaussian assumes one blob of color. Here we assume no shape at all, and simply count. After this
# lesson you can **build** a color histogram, **back-project** it, **choose** the number of bins,
# **time** both color models, and **decide** between them.

# %%
from timeit import repeat

import numpy as np

from segtools import (
    Rectangle,
    back_project,
    chromaticity,
    gaussian_likelihood,
    iou,
    rasterize,
    sample,
    still_life,
)
from segtools.exercises import back_projection as check
from segtools.plots import BLUE, ORANGE, Chart, Heat, Line, Photo, Picture, Regions, Selection, show
from segtools.widgets import BackProjectionExplorer, ColorComparisonExplorer

# %% [markdown]
# ## Find the striped ball
#
# This simulated ball defeated the Gaussian in lesson 1. Both models now get the same region of
# interest (ROI) and the same threshold.
#
# **Predict:** can any threshold make the Gaussian select the striped ball alone?
#
# <details><summary>Answer</summary>
#
# No. Its ellipse is centered between yellow and blue. By the time it reaches both, it holds the gray
# table as well. The histogram keeps the two colors apart.
#
# </details>

# %%
balls, ball_numbers = still_life()
striped = ball_numbers == 2
on_stripes = Rectangle(180, 115, 235, 195)
ColorComparisonExplorer(balls, on_stripes, bins=16, truth=striped)

# %%
roi = rasterize(on_stripes, balls.shape) > 0
thresholds = np.geomspace(1e-4, 0.99, 60)


def best_iou(score, truth):
    return max(iou(score > threshold, truth) for threshold in thresholds)


gaussian = best_iou(gaussian_likelihood(balls, roi), striped)
histogram = best_iou(back_project(balls, roi, bins=16), striped)
print(f"Best IoU at any threshold: Gaussian {gaussian:.2f}, histogram {histogram:.2f}.")
assert gaussian < 0.3 and histogram > 0.95

# %% [markdown]
# ## Count, then look up
#
# Lay a grid over the r-g plane, with `bins` cells along each side. A pixel's cell, or **bin**, is
#
# $$i = \lfloor r \cdot \text{bins} \rfloor \qquad j = \lfloor g \cdot \text{bins} \rfloor$$
#
# where $\lfloor\ \rfloor$ rounds down. A share of exactly 1 goes in the last bin. Take a tiny image of
# two rows, with the top row as the ROI, and 4 bins a side.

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
# **Step 1: count** the ROI's pixels in each bin, and divide by the fullest bin. This table is the
# whole model. It has no formula with parameters to fit, so it is called **nonparametric**.

# %% tags=["nbval-check-output"]
counts = np.zeros((4, 4))
np.add.at(counts, (i[top_row], j[top_row]), 1)  # adds 1 for each pixel, repeats included
table = counts / counts.max()
print(table)

# %% [markdown]
# **Step 2: look up** every pixel's bin in the table. That carries the histogram *back* onto the
# image, which gives the method its name.

# %% tags=["nbval-check-output"]
print(table[i, j])
assert np.allclose(table[i, j], back_project(tiny, top_row, bins=4))

# %% [markdown]
# The dim yellow scores 1, like the yellow. Blue was half as common in the ROI, and scores 0.5. Gray
# was never seen, and scores exactly 0.
#
# ## How many bins?
#
# This ROI is only 8 × 8 pixels.
#
# **Predict:** more bins describe color more exactly. Will 256 bins give the best mask?
#
# <details><summary>Answer</summary>
#
# No. Sixty-four pixels can fill at most 64 bins, so most shades of the ball land in an empty one and
# the mask is full of holes. No threshold helps, as they score exactly 0. With 256 bins, now raise
# *smoothing*: it blurs each count into the neighboring bins.
#
# </details>

# %%
orange_ball = ball_numbers == 1
small_box = Rectangle(60, 60, 67, 67)
BackProjectionExplorer(balls, small_box, truth=orange_ball)

# %% [markdown]
# Too few bins fail as well, because different colors then share one. We can measure both ends on a
# real photo, with no truth but two boxes: one on the suit, and one on the face.

# %%
photo = sample("astronaut")


def box(top, left, bottom, right):
    return rasterize(Rectangle(top, left, bottom, right), photo.shape) > 0


sampled, more_suit, face = box(290, 90, 309, 109), box(270, 70, 330, 200), box(80, 185, 165, 260)
powers = np.arange(1, 9)
masks = [back_project(photo, sampled, bins=2**power) > 0 for power in powers]
found = [100 * mask[more_suit].mean() for mask in masks]
mistaken = [100 * mask[face].mean() for mask in masks]

assert found[-1] < found[4] - 15 and mistaken[1] > 50 and mistaken[4] < 10
show(
    Picture(
        "ROI (blue) and test boxes",
        Photo(photo),
        Regions(more_suit | face, label=2, opacity=0),
        Regions(sampled),
    ),
    Chart(
        "Pixels that score above 0",
        "k, for 2ᵏ bins",
        "percent",
        Line(powers, found, BLUE, label="of the suit"),
        Line(powers, mistaken, ORANGE, label="of the face", dashed=True),
    ),
    caption=f"With 4 bins, {mistaken[1]:.0f}% of the face passes for suit. With 256, only "
    f"{found[-1]:.0f}% of the suit is found. The default, 32 bins (k = 5), lies between the two.",
    alt="Two falling curves. The face's drops early, and the suit's drops late.",
)

# %% [markdown]
# ## The two models on one color
#
# **Predict:** this explorer shows the scores themselves. Which model's picture is brighter and
# smoother? Move *bins* up and down, and click pixels on the suit to read both scores.
#
# <details><summary>Answer</summary>
#
# The Gaussian's. It falls off gently, so a color near the ROI's still scores well. The histogram
# scores a color well only if the ROI had many pixels in that very bin, and it jumps from bin to bin.
#
# </details>

# %%
on_suit = Rectangle(270, 70, 330, 200)
comparison = ColorComparisonExplorer(photo, on_suit, bins=128)
comparison.set(view="score")
comparison

# %%
lower_suit = box(400, 60, 460, 130)  # not part of the ROI
smooth = gaussian_likelihood(photo, more_suit)[lower_suit]
counted = back_project(photo, more_suit, bins=128)[lower_suit]
for name, scores in [("Gaussian", smooth), ("histogram", counted)]:
    print(f"{name:10} mean score {scores.mean():.2f}, exactly zero on {np.mean(scores == 0):.0%}")
assert smooth.mean() > counted.mean() and np.mean(counted == 0) > np.mean(smooth == 0)

# %% [markdown]
# ## Which is faster?
#
# Back-projection is often called the faster one: a look-up, against two exponentials for each pixel.
#
# **Predict**, then run the cell. It times both as we wrote them in NumPy, and as `segtools` has them.
#
# <details><summary>What to look for</summary>
#
# Your numbers depend on your computer. Compare the gap between the two models with the gap between
# the two ways of writing them. Each NumPy operation makes its own trip through memory, and both
# models must first compute $r$ and $g$. `segtools` compiles each model into a loop that does little
# else than read a pixel and write its score.
#
# </details>

# %%
bright = np.maximum(photo, 1)  # no black pixels, so the plain versions need no special case


def plain_gaussian(image, roi):
    colors = chromaticity(image)
    z = (colors - colors[roi].mean(axis=0)) / colors[roi].std(axis=0)
    return np.exp(-(z[..., 0] ** 2) / 2) * np.exp(-(z[..., 1] ** 2) / 2)


def plain_back_projection(image, roi):
    i, j = bins_of(image, 32)
    counts = np.zeros((32, 32))
    np.add.at(counts, (i[roi], j[roi]), 1)
    return (counts / counts.max())[i, j]


def milliseconds(method):
    return 1000 * min(repeat(lambda: method(bright, more_suit), number=1, repeat=7))


for method in [plain_gaussian, plain_back_projection, gaussian_likelihood, back_project]:
    print(f"{method.__name__:22} {milliseconds(method):6.2f} ms")

# %% [markdown]
# ## Where it fails
#
# **A sloppy ROI.** The histogram believes everything that it is shown, so a box that takes in some
# table selects the table. Swain and Ballard's remedy divides the ROI's histogram by the whole image's.
# A color then scores high only if it is found *mostly* inside the ROI. This is the option `ratio`.

# %%
sloppy = rasterize(Rectangle(130, 75, 280, 225), balls.shape) > 0
plain, ratio = back_project(balls, sloppy), back_project(balls, sloppy, ratio=True)
assert best_iou(plain, striped) < 0.5 and best_iou(ratio, striped) > 0.95
show(
    Picture("A box around the ball", Photo(balls), Regions(sloppy)),
    Picture("Plain", Heat(plain, "score", 0, 1)),
    Picture("With ratio=True", Heat(ratio, "score", 0, 1)),
    caption="The plain histogram likes the table best. The ratio histogram finds the ball.",
    alt="A loose box around the striped ball. One score map lights the table, the other the ball.",
)

# %% [markdown]
# **Whatever chromaticity cannot see.** Both models look at $(r, g)$ alone. Darken the photo, or shuffle
# its pixels, and each pixel keeps its score.

# %%
score = back_project(photo, more_suit)
order = np.random.default_rng(0).permutation(len(photo))  # a new order for the rows

assert np.array_equal(back_project(photo / 4, more_suit), score)
assert np.array_equal(back_project(photo[order], more_suit[order]), score[order])

# %% [markdown]
# So the histogram shares the other failures of lesson 1: gray, dark and clipped pixels, and
# backgrounds of a like color.

# %%
on_wall = box(20, 300, 90, 340)
like_wall, like_suit = (
    back_project(photo, on_wall) > 0.05,
    back_project(photo, box(400, 30, 470, 130)) > 0.01,
)
assert like_wall[photo.max(axis=2) < 60].sum() > 500  # dark pixels pass for the pale wall
assert like_suit[100:250, :70].mean() > 0.05  # the flag passes for suit
show(
    Picture("ROI on the wall", Photo(photo), Selection(like_wall), Regions(on_wall)),
    Picture(
        "ROI on the shaded sleeve",
        Photo(photo),
        Selection(like_suit),
        Regions(box(400, 30, 470, 130)),
    ),
    caption="The wall brings in other gray and white things. The sleeve brings in the flag's red.",
    alt="Two selections on the astronaut photo, each including things that were not sampled.",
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
# The idea works for any value, not only for color. For a `uint8` gray image, give each of the 256
# levels its own bin, and return each pixel's score, with 1 for the level most common in the ROI.
# `np.bincount(values, minlength=256)` does the counting.


# %%
def back_project_gray(image, roi):
    # BEGIN SOLUTION
    counts = np.bincount(image[roi], minlength=256)
    return (counts / counts.max())[image]
    # END SOLUTION


# %%
check.back_project_gray(back_project_gray)

# %% [markdown]
# ### 3. Object against background (hard)
#
# With a sample of the background too, we can ask which of the two explains a pixel better. For a
# `uint8` gray image, count each sample's levels, add 1 to every count so that none is zero, and divide
# each histogram by its sum. Call the results $p_\text{object}$ and $p_\text{background}$. Return, for
# each pixel,
#
# $$\frac{p_\text{object}}{p_\text{object} + p_\text{background}}$$
#
# This needs no threshold to be tuned: above 0.5, the object is the likelier. Lesson 8 builds on it.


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
# ## Your own image
#
# Press **Upload**, and try something with several colors, such as a patterned shirt or a book cover.
# Which model wins? *save* chooses whose mask you download.

# %%
mine = ColorComparisonExplorer(sample("coffee"), Rectangle(300, 130, 345, 200))
mine

# %% [markdown]
# ## Key points
#
# | | Gaussian | Histogram |
# |---|---|---|
# | Assumes | one blob of color | nothing about the shape |
# | Needs | a few pixels | enough pixels to fill the bins |
# | A color just outside the sample | scores a little less | scores 0, unless smoothed |
# | Several colors in the ROI | fails | works |
# | Position and brightness | ignored | ignored |
#
# ## References
#
# - M. J. Swain and D. H. Ballard, "Color indexing", *International Journal of Computer Vision*, 1991.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti (CC0).
#
# Next: [3 · The random walker](03_random_walker.ipynb)

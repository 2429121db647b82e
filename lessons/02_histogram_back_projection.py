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
    fit_gaussian,
    fit_histogram,
    gaussian_likelihood,
    iou,
    rasterize,
    sample,
    still_life,
)
from segtools.exercises import back_projection as check
from segtools.plots import BLUE, GREEN, Chart, Heat, Line, Photo, Picture, Regions, Selection, show
from segtools.widgets import BackProjectionExplorer, ColorComparisonExplorer

# %% [markdown]
# ## Find the striped ball
#
# This simulated ball defeated the Gaussian in lesson 1. Both models now get the same region of
# interest (ROI) and the same threshold. At first the Gaussian selects nearly everything. The squares
# in the chart are the new model: the colors that the ROI holds.
#
# **Predict:** can any threshold make the Gaussian select the striped ball alone?
#
# <details><summary>Answer</summary>
#
# No. Its ellipse is centered between yellow and blue. By the time it reaches both, it holds the grayish
# table as well. The histogram keeps the two colors apart.
#
# </details>

# %%
balls, ball_numbers = still_life()
striped = ball_numbers == 2
on_stripes = Rectangle(180, 115, 235, 195)
ColorComparisonExplorer(balls, on_stripes, bins=16, threshold=0.01, truth=striped)

# %% [markdown]
# To be sure, try 60 thresholds on each model, and keep its best IoU.

# %%
roi = rasterize(on_stripes, balls.shape) > 0
thresholds = np.geomspace(1e-4, 0.99, 60)  # each is a fixed multiple of the last


def best_iou(score, truth):
    return max(iou(score > threshold, truth) for threshold in thresholds)


gaussian = best_iou(gaussian_likelihood(balls, roi), striped)
histogram = best_iou(back_project(balls, roi, bins=16), striped)
print(f"Best IoU at any threshold: Gaussian {gaussian:.2f}, histogram {histogram:.2f}.")
assert gaussian < 0.3 and histogram > 0.95
assert np.mean(gaussian_likelihood(balls, roi) > 0.01) > 0.95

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
# **Step 1: count** the ROI's pixels in each bin, and divide by the fullest bin. This table, with row
# $i$ and column $j$, is the whole model. It assumes no shape, so it is called **nonparametric**.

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
# This ROI is only 8 × 8 pixels. The slider counts bins along one side, so 256 makes a grid of
# 256 × 256.
#
# **Predict:** more bins describe color more exactly. Will 256 bins give the best mask?
#
# <details><summary>Answer</summary>
#
# No. Sixty-four pixels can fill at most 64 bins, so half of the ball lands in empty ones and the mask
# is full of holes. No threshold helps, as those pixels score exactly 0.
#
# </details>

# %%
orange_ball = ball_numbers == 1
small_box = Rectangle(60, 60, 67, 67)
BackProjectionExplorer(balls, small_box, truth=orange_ball)

# %% [markdown]
# Now stay at 256 bins and raise *smoothing*. It blurs each count into the neighboring bins, which
# fills the holes.

# %%
few_pixels = rasterize(small_box, balls.shape) > 0
unseen = {}
for smoothing in [0, 2, 8]:
    scores = back_project(balls, few_pixels, bins=256, smoothing=smoothing)
    unseen[smoothing] = np.mean(scores[orange_ball] == 0)
    print(f"256 bins, smoothing {smoothing}: {unseen[smoothing]:.0%} of the ball scores exactly 0.")
assert 0.4 < unseen[0] < 0.7 and unseen[8] < 0.02

# %% [markdown]
# These balls differ so much that a few bins are enough. In a real photo too few bins fail as well,
# because different colors then share one. So choose by measuring. Take a small ROI on the suit, and
# two test boxes: one on the suit, which should be found, and one on the face, which should not.

# %%
photo = sample("astronaut")


def box(top, left, bottom, right):
    return rasterize(Rectangle(top, left, bottom, right), photo.shape) > 0


sampled, more_suit, face = box(290, 90, 309, 109), box(270, 70, 330, 200), box(80, 185, 165, 260)
found, mistaken = {}, {}
for bins in [2, 4, 8, 16, 32, 64, 128, 256]:
    mask = back_project(photo, sampled, bins=bins) > 0
    found[bins], mistaken[bins] = 100 * mask[more_suit].mean(), 100 * mask[face].mean()

assert mistaken[8] > 50 and found[256] < 60
assert all(found[bins] > 80 and mistaken[bins] < 10 for bins in [16, 32])
counts = list(found)
show(
    Picture(
        "ROI (white) and test boxes",
        Photo(photo),
        Regions(more_suit, label=1),
        Regions(face, label=3),
        Regions(sampled, label=8, opacity=0.8),
    ),
    Chart(
        "Pixels that score above 0",
        "bins along each side",
        "percent",
        Line(counts, list(found.values()), BLUE, label="of the suit"),
        Line(counts, list(mistaken.values()), GREEN, label="of the face", dashed=True),
        log_ticks=counts,
    ),
    caption=f"With 8 bins, {mistaken[8]:.0f}% of the face passes for suit. With 256, only "
    f"{found[256]:.0f}% of the suit is found. 16 and 32 bins avoid both faults; 32 is the default.",
    alt="Two falling curves. The face's drops early, and the suit's drops late.",
)

# %% [markdown]
# ## The two models on one color
#
# The next explorer shows the scores themselves, with 128 bins.
#
# **Predict:** on the parts of the suit outside the ROI, which model scores higher? Click pixels there
# to read both scores. Then lower *bins*.
#
# <details><summary>Answer</summary>
#
# The Gaussian, so its picture is brighter and smoother. It falls off gently, and a color near the
# ROI's still scores well. The histogram scores a color well only if the ROI had many pixels in that
# very bin, and it jumps from bin to bin. With very few bins it is bright too, but so is the face.
#
# </details>

# %%
on_suit = Rectangle(270, 70, 330, 200)
comparison = ColorComparisonExplorer(photo, on_suit, bins=128)
comparison.set(view="score")
comparison

# %% [markdown]
# The same in numbers, on a patch of sleeve that the ROI does not include:

# %%
suit, sleeve = rasterize(on_suit, photo.shape) > 0, box(400, 60, 460, 130)
smooth = gaussian_likelihood(photo, suit)[sleeve]
counted = back_project(photo, suit, bins=128)[sleeve]
for name, scores in [("Gaussian", smooth), ("histogram", counted)]:
    print(f"{name:10} mean score {scores.mean():.2f}, exactly zero on {np.mean(scores == 0):.0%}")
assert smooth.mean() > counted.mean() and np.mean(counted == 0) > np.mean(smooth == 0)

# %% [markdown]
# ## Which is faster?
#
# Back-projection is often called the faster one: a look-up, against two exponentials for each pixel.
#
# The cell times both as we wrote them in NumPy, and as `segtools` has them.
#
# **Predict:** which matters more for speed, the model or the way it is written?
#
# <details><summary>Answer</summary>
#
# Your numbers depend on your computer, but expect the way it is written to matter far more. Each NumPy
# operation makes its own trip through memory. `segtools` compiles each model into one loop that does
# little else than read a pixel and write its score.
#
# </details>

# %%
no_black = np.maximum(photo, 1)  # so the plain versions need no special case


def bell(values, roi):
    return np.exp(-((values - values[roi].mean()) ** 2) / (2 * values[roi].std() ** 2))


def plain_gaussian(image, roi):
    colors = chromaticity(image)
    return bell(colors[..., 0], roi) * bell(colors[..., 1], roi)


def plain_back_projection(image, roi):
    i, j = bins_of(image, 32)
    counts = np.zeros((32, 32))
    np.add.at(counts, (i[roi], j[roi]), 1)
    return (counts / counts.max())[i, j]


def milliseconds(method):
    """The best of seven runs."""
    return 1000 * min(repeat(lambda: method(no_black, suit), number=1, repeat=7))


for plain, compiled in [
    (plain_gaussian, gaussian_likelihood),
    (plain_back_projection, back_project),
]:
    assert np.abs(plain(no_black, suit) - compiled(no_black, suit)).mean() < 0.001
    for method in [plain, compiled]:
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
assert plain[ball_numbers == 0].mean() > plain[striped].mean()
show(
    Picture("A box around the ball", Photo(balls), Regions(sloppy)),
    Picture("Plain", Heat(plain, "score", 0, 1)),
    Picture("With ratio=True", Heat(ratio, "score", 0, 1)),
    caption="The plain histogram scores the table above the ball, on average. The ratio finds the ball.",
    alt="A loose box around the striped ball. One score map lights the table, the other the ball.",
)

# %% [markdown]
# **Position and brightness.** Both models look at $(r, g)$ alone. Shuffle the photo's rows, or divide
# it exactly by 4, and each pixel keeps its score.

# %%
order = np.random.default_rng(0).permutation(len(photo))  # a new order for the rows
for method in [gaussian_likelihood, back_project]:
    score = method(photo, suit)
    assert np.allclose(method(photo[order], suit[order]), score[order], atol=1e-4)
    assert np.allclose(method(photo / 4, suit), score, atol=1e-4)

# %% [markdown]
# **Dark and clipped pixels.** A camera does not divide exactly: it adds noise, rounds, and stops at
# 255. Fit both models to the well-lit suit, then apply them to simulated bad exposures.

# %%
noise = np.random.default_rng(0).normal(0, 3, photo.shape)
models = fit_gaussian(photo, suit), fit_histogram(photo, suit)
kept = {}
for name, light in [("well lit", 1), ("too dark", 0.04), ("too bright", 3)]:
    exposed = np.clip(np.round(light * photo.astype(float) + noise), 0, 255)
    kept[name] = np.array([np.mean(model.score(exposed)[suit] > 0.05) for model in models])
    print(f"{name:10}  suit found: Gaussian {kept[name][0]:.0%}, histogram {kept[name][1]:.0%}")
assert all(kept["too dark"] < kept["well lit"] - 0.3)
assert all(kept["too bright"] < kept["well lit"] - 0.3)

# %% [markdown]
# **Gray things, and like colors elsewhere.** These fool the histogram as they did the Gaussian.

# %%
on_wall, on_sleeve = box(20, 300, 90, 340), box(400, 30, 470, 130)
like_wall = back_project(photo, on_wall) > 0.01
like_suit = back_project(photo, on_sleeve) > 0.01
assert like_wall[photo.max(axis=2) < 60].sum() > 500  # dark pixels pass for the pale wall
assert like_suit[100:250, :70].mean() > 0.05  # the flag passes for suit
show(
    Picture("ROI on the wall", Photo(photo), Selection(like_wall), Regions(on_wall)),
    Picture("ROI on the shaded sleeve", Photo(photo), Selection(like_suit), Regions(on_sleeve)),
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
# `roi` is a mask. `np.bincount(values, minlength=256)` counts how often each level occurs in `values`.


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
# With a sample of the background too, we can ask which of the two explains a pixel better. The masks
# `on_object` and `on_background` mark the two samples in a `uint8` gray image.
#
# Count each sample's levels, add 1 to every count so that none is zero, and divide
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
mine = ColorComparisonExplorer(sample("coffee")[:, 80:480], Rectangle(300, 50, 345, 120))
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
# | Gray, dark or clipped pixels; a like-colored background | fails | fails |
#
# ## References
#
# - M. J. Swain and D. H. Ballard, "Color indexing", *International Journal of Computer Vision*, 1991.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti (CC0).
#
# Next: [3 · The random walker](03_random_walker.ipynb)

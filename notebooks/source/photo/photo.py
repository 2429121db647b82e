# %% [markdown]
# # Project · Segment and explain your own photo
#
# **About four hours, 30 points.** You need lessons 1 to 3, and 8.
#
# You will take a photo, predict which method suits it, measure whether you were right, and then spoil
# the photo until the method fails. The points are for prediction, measurement and explanation. A
# method that fails, well explained, earns as much as one that works.
#
# | Part | Points | Full points for |
# |---|---|---|
# | 1. A collage | 6 | an IoU of 0.95 or more with its hidden truth; no points at 0.75 |
# | 2. Your photo | 3 + 4 | a figure and a prediction; the rubric is there |
# | 3. Three methods | 4 + 5 | a comparison and an explanation |
# | 4. The breaking point | 4 + 4 | an experiment and an explanation |
#
# Your photo is not handed in as a file, so it is graded from the figures in this notebook. Draw them
# with matplotlib, and **save the notebook with its outputs**. Add as many cells as you like.
# In your feedback, a figure or a written answer shows 0 points until it has been marked.

# %% tags=["data"]
from segtools.exercises.scoring import given

data = given()

# %%
import io

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from scipy import ndimage

import segtools
from segtools import Stroke
from segtools.exercises.checker import hand_in
from segtools.widgets import CutOutExplorer

# %% [markdown]
# ## 1. A collage
#
# A ragged ring, reddish on one side and bluish on the other, has been pasted on a gray photo. Scraps of
# the same two photos lie around it, and perhaps in its hole: bluish ones against its reddish half, and
# reddish ones against its bluish half. No other student has the same collage. Cut out the whole ring,
# without its hole and without the scraps. Press **Clear**. Choose **object** (orange) and paint on the
# ring, then **background** (blue) and paint around it and in its hole. Correct what goes wrong.

# %%
collage = CutOutExplorer(
    data["collage"], [Stroke([(8, 8), (8, 310)], label=1), Stroke([(120, 102)], label=2)]
)
collage

# %% [markdown]
# Answer with a Boolean mask, such as `collage.mask`. The cell after it records the mask in the
# notebook. Run both again whenever you have changed your drawing, and do not clear their outputs.

# %%
piece = collage.mask  # SOLUTION

# %% points=6
hand_in(piece)
# BEGIN HIDDEN TESTS
from segtools.exercises import photo_scoring as scoring

6 * scoring.score_mask(piece)
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Your photo
#
# Photograph an object that is not trivial to cut out: one in part shade, of several colors, or like its
# background in places. Leave out people, and anything private. Save a copy about 1,000 pixels wide,
# since you will segment it many times. Press **Upload** below, and paint and correct until
# the mask is as good as you can make it. That is your **reference**.

# %%
mine = CutOutExplorer(
    segtools.sample("coffee"),
    [
        Stroke([(20, 130), (30, 30), (370, 30), (390, 570), (30, 570)], 4, label=1),
        Stroke([(60, 290), (230, 290), (240, 440)], 4, label=2),
    ],
)
mine

# %% [markdown]
# Show `mine.image` with the outline of `mine.mask`, and the distributions of the object's and the
# background's colors.
#
# *Rubric: a photo of your own, with a careful reference (2); the two distributions, with labeled axes (1).*

# %% points=3
# BEGIN SOLUTION
photo, reference = mine.image, mine.mask
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.imshow(photo)
left.contour(reference, [0.5], colors="cyan")
for name, region in {"object": reference, "background": ~reference}.items():
    right.plot(*segtools.chromaticity(photo)[region][::50].T, ".", markersize=1, label=name)
right.set(xlabel="r", ylabel="g")
right.legend()
plt.show()
# END SOLUTION

# %% [markdown]
# Choose three methods from the course. Before you run them, rank them for this photo, and say where each
# will go wrong. A prediction that turns out false costs nothing.
#
# *Rubric: each method's assumption, held against this photo (3); a ranking that follows from these (1).*

# %% [markdown] tags=["written"] points=4
# <!-- BEGIN SOLUTION -->
# For the coffee cup: a Gaussian assumes one cluster of color, but the cup is white and brown-red, and the
# table's brown lies between, so it should be last. Back-projection allows both colors, but knows nothing
# of position, and will take parts of the table. The walker needs only edges, but stops at the cup's inner
# rims unless strokes cross them. So: walker, back-projection, Gaussian.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 3. Three methods
#
# Give all three the same few strokes, fewer than the reference needed. Paint them in this second
# explorer, with both labels. If it does not show your photo, run its cell again.

# %%
few = CutOutExplorer(mine.image)
few

# %% [markdown]
# `seeds = segtools.rasterize(few.shapes, mine.image.shape)` is 1 on the background's strokes and 2 on
# the object's. `segtools.random_walker(mine.image, seeds).mask` is a mask already. A color method takes
# the object's pixels and returns a score, which needs a threshold, as in
# `segtools.back_project(mine.image, seeds == 2) > 0.05`.
#
# Show where each method is wrong, and give its `segtools.iou` with the reference.
#
# *Rubric: the same input for all, and settings chosen with equal care (2); error maps and IoUs (2).*

# %% points=4
# BEGIN SOLUTION
example = [Stroke([(30, 30), (370, 30)], 4, label=1), Stroke([(60, 290), (230, 290)], 4, label=2)]
seeds = segtools.rasterize(few.shapes or example, photo.shape)
masks = {
    "Gaussian": segtools.gaussian_likelihood(photo, seeds == 2) > 0.3,
    "Back-projection": segtools.back_project(photo, seeds == 2) > 0.05,
    "Random walker": segtools.random_walker(photo, seeds).labels == 2,
}
figure, axes = plt.subplots(1, 3, figsize=(12, 3), layout="constrained")
for panel, (name, mask) in zip(axes, masks.items(), strict=True):
    panel.imshow(mask != reference, cmap="gray")
    panel.set_title(f"{name}: IoU {segtools.iou(mask, reference):.2f}")
plt.show()
# END SOLUTION

# %% [markdown]
# Explain each method's largest error, and compare with your prediction. Is your reference fair to all three?
#
# *Rubric: each error traced to an assumption (3); the prediction revisited (1); the reference's bias (1).*

# %% [markdown] tags=["written"] points=5
# <!-- BEGIN SOLUTION -->
# A full answer points at a place in each error map and names the cause: like colors elsewhere, a color
# that the strokes missed, a weak outer edge or a strong inner one. It notes that the reference came from
# color and the walker together, and so favors methods that err in the same way.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 4. The breaking point
#
# The next cell says how you are to spoil your photo. Do it in at least six steps, with the strokes held
# fixed, and plot the IoU of two methods against the damage. A method that fails already has little to
# lose. So use all the reference's strokes, `mine.shapes`, and compare `segtools.cut_out`, which made the
# reference, with the best of your other methods.
#
# Round each spoiled photo, clip it to 0–255 and make it `uint8` again. For gray, take
# `photo.mean(axis=2, keepdims=True)`. Pillow's `Image` can resize a photo, and save it with a `quality`.
#
# *Rubric: the assigned damage, over its range (1); two curves, with labeled axes (2); the worst result shown (1).*

# %%
print(data["trial"])

# %% points=4
# BEGIN SOLUTION
height, width = reference.shape
gray, is_left = photo.mean(axis=2, keepdims=True), np.arange(width)[:, None] < width / 2


def as_jpeg(quality):
    Image.fromarray(photo).save(file := io.BytesIO(), "JPEG", quality=round(quality))
    return Image.open(file)


def shrunk(across):
    small = Image.fromarray(photo).resize((round(across), round(across * height / width)))
    return small.resize((width, height))


trials = {  # by the trial's first word: the axis, its two ends, and the damage
    "Add": ("noise (gray levels)", 0, 80, lambda s: np.random.default_rng(0).normal(photo, s)),
    "Blur": ("blur (pixels)", 0, 0.03 * width, lambda s: ndimage.gaussian_filter(photo, (s, s, 0))),
    "Save": ("JPEG quality", 95, 1, as_jpeg),
    "Fade": ("share of the color", 1, 0.02, lambda s: gray + s * (photo - gray)),
    "Dim": ("share of the light", 1, 0.05, lambda s: photo * np.where(is_left, s, 1)),
    "Shrink": ("width (pixels)", 600, 30, shrunk),
}
axis, first, last, spoil = trials[str(data["trial"]).split()[0]]
steps = np.linspace(first, last, 6)
spoiled = [np.round(spoil(step)).clip(0, 255).astype(np.uint8) for step in steps]
strokes = segtools.rasterize(mine.shapes, photo.shape)
methods = {"Random walker": segtools.random_walker, "Cut-out": segtools.cut_out}
figure, (chart, *panels) = plt.subplots(1, 3, figsize=(12, 3), layout="constrained")
for panel, (name, method) in zip(panels, methods.items(), strict=True):
    found = [method(image, strokes).mask for image in spoiled]
    chart.plot(steps, [segtools.iou(mask, reference) for mask in found], "o-", label=name)
    panel.imshow(spoiled[-1])
    panel.contour(found[-1], [0.5], colors="cyan", linewidths=0.7)
    panel.set_title(f"{name}, at the worst")
chart.set(xlabel=axis, ylabel="IoU")
chart.legend()
plt.show()
# END SOLUTION

# %% [markdown]
# Which method gives way first, and why? If one holds to the end, or even gains, explain that.
# Propose a remedy, and say what it would cost.
#
# *Rubric: the damage traced through each method's formula (2); a remedy that fits (1); its cost (1).*

# %% [markdown] tags=["written"] points=4
# <!-- BEGIN SOLUTION -->
# For noise: the walker's weights depend on the difference of two neighbors, and noise soon makes those as
# large as at a true edge. It then splits the photo by distance from the strokes, and its curve levels off.
# The cut-out also has color histograms, which pool many pixels and only widen, so it stays well above the
# walker. Its first drop is overstated, since it starts from its own result. Blurring first restores the
# weights, at the price of corners and thin parts. Other damage can leave the walker's curve flat: fading
# shrinks the differences of color, but keeps the edges in brightness.
# <!-- END SOLUTION -->

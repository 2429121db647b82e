# %% [markdown]
# # Project · Count the cells
#
# **About four hours, 30 points.** You need lessons 0 and 9, and lesson 16 for the error bar.
#
# A laboratory has grown cells with and without a drug, and asks whether the drug changes their size.
# You will build a program that finds every living cell, test it where the truth is known, and then
# answer the question with an honest error bar.
#
# The images are simulated, and yours are yours alone: the cells' size, the noise, the drug's effect,
# and whether the cells are bright or dark all differ from your neighbor's.
#
# | Part | Points | Full points for |
# |---|---|---|
# | 1. The method | 8 | a mean F1 of 0.95 or more on four fields that you have not seen; no points at 0.75 |
# | 2. Its errors | 3 + 4 | a figure and an explanation; the rubric is there |
# | 3. The counts | 3 | a mean error of 5% or less; no points from 20% |
# | 4. The drug's effect | 4 + 5 | an error of 5% or less (no points from 12%); a report |
# | 5. Real cells | 3 | an explanation |
#
# Add as many cells as you like. Before you hand in, restart the kernel, run all cells, and save.
# In your feedback, a figure or a written answer shows 0 points until it has been marked.

# %% tags=["data"]
from segtools.exercises.scoring import given

data = given()

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, stats
from skimage import feature, filters, morphology, segmentation

from segtools import object_scores, sample
from segtools.exercises.checker import hand_in

practice, truth = data["practice"], data["practice_truth"]  # one field, and its true labels
control, treated = data["control"], data["treated"]  # three fields each, with no truth
pixel_size = float(data["pixel_size"])  # micrometers

figure, axes = plt.subplots(1, 3, figsize=(11, 4), layout="constrained")
examples = {"Practice, with its true cells": practice, "Control": control[0], "Treated": treated[0]}
for panel, (title, image) in zip(axes, examples.items(), strict=True):
    panel.imshow(image, cmap="gray")
    panel.set(title=title, xlabel="column", ylabel="row")
axes[0].imshow(segmentation.find_boundaries(truth)[..., None] * np.array([1, 0.6, 0, 0.6]))
plt.show()

# %% [markdown]
# ## 1. The method
#
# Write `segment_cells`. It takes one `uint8` field and returns a **label image** of the same shape:
# 0 on the background, and a whole number of its own on each living cell. A cell that the border cuts
# counts too. Look closely at the fields first, because they hold more than cells:
#
# - The light is uneven. Lesson 9's code expects bright objects, so if your cells are dark, start
#   from `255 - image`.
# - The cells grow in **colonies**, where they press against each other. Each is a little fainter at
#   its rim. Inside a colony the mask has no waists, so look for markers in the brightness too.
# - **Dead cells** are not counted. They have shrunk and rounded up, and take about twice as much
#   stain, so they stand out more than the living ones. The drug may kill some.
# - The **fibers** and **specks** are dirt.
#
# Use anything in NumPy, SciPy, scikit-image and segtools. No ready-made counter knows what this
# laboratory calls a cell, so that part is yours. The function is graded on new fields from your
# microscope, both control and treated, so it must not depend on one exact cell size.
#
# `object_scores(labels, truth)` pairs found cells with true cells that they overlap with an IoU of at
# least 0.5. Its **F1** is 2 × matched / (found + true), which is 1 if none is missed or invented.


# %%
def segment_cells(image):
    # BEGIN SOLUTION
    return living_cells(bright(image))


def bright(image):
    is_dark = practice[truth > 0].mean() < practice[truth == 0].mean()
    return 255 - image if is_dark else image


def living_cells(image, threshold=0.5, scale=1, dead_stain=1.6):
    smooth = ndimage.gaussian_filter(image.astype(float), 1)
    stain = smooth - ndimage.gaussian_filter(ndimage.grey_opening(smooth, 41 * scale), 10)
    stained = stain > filters.threshold_multiotsu(stain)[0]
    level = np.median(stain[stained])  # a living cell's, since they cover the most
    dead = ndimage.binary_dilation(stain > dead_stain * level, iterations=2)
    living = (stain > threshold * level) & ~dead
    living = ndimage.binary_opening(np.pad(living, 3, "edge"), morphology.disk(3))[3:-3, 3:-3]
    domes = ndimage.gaussian_filter(stain * living, 1.7 * scale)
    peaks = feature.peak_local_max(
        domes, 4 * scale, threshold_abs=0.6 * level, exclude_border=False
    )
    markers = np.zeros(image.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return segmentation.watershed(-domes, markers, mask=living)
    # END SOLUTION


# %% points=8
if (labels := segment_cells(practice)) is not ...:
    print(f"F1 on the practice field: {object_scores(labels, truth).f1:.3f}")
# BEGIN HIDDEN TESTS
from segtools.exercises import cells_scoring as scoring

8 * scoring.score_method(segment_cells)
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Its errors
#
# Choose a setting of your method that can be too small and too large, such as a blur or a threshold.
# Vary it until the method fails on each side, and plot the F1 on the practice field against it. Show
# your outlines over the image three times: with the setting too small, at its best, and too large.
# To vary it, you can give `segment_cells` a second argument with a default.
#
# *Rubric: a sweep that reaches failure on both sides (1); outlines in which errors can be seen (1);
# labeled axes, with units (1).*

# %% points=3
# BEGIN SOLUTION
levels = np.linspace(0, 1, 11)
results = [living_cells(bright(practice), threshold=level) for level in levels]
scores = [object_scores(result, truth).f1 for result in results]
figure, (chart, *panels) = plt.subplots(1, 4, figsize=(14, 3.6), layout="constrained")
chart.plot(levels, scores, "o-")
chart.set(xlabel="threshold (share of a living cell's stain)", ylabel="F1")
for panel, step in zip(panels, [0, np.argmax(scores), -1], strict=True):
    panel.imshow(segmentation.mark_boundaries(practice, results[step]))
    panel.set(title=f"Threshold {levels[step]:.1f}", xlabel="column", ylabel="row")
plt.show()
# END SOLUTION

# %% [markdown]
# Explain what each step of your method is for. Which errors appear at each end of your sweep, and why?
# At the best setting there may be none. Why is that F1 likely to flatter you, even if it is 1?
#
# *Rubric: each step tied to a property of the images (2); an error at each end, with its cause (1); the
# optimism of tuning and testing on one field (1).*

# %% [markdown] tags=["written"] points=4
# <!-- BEGIN SOLUTION -->
# A blur removes noise. A wide opening estimates the uneven light, and after subtracting it one
# threshold serves the whole field. Dead cells are cut out by their stain, and an opening removes what
# is too thin to be a cell. Within a colony the mask has no waists to go by, but each cell is brightest
# in its middle, so a watershed from those peaks cuts along the faint rims. With too low a threshold the
# background joins the mask, and the cells flood it. With too high a one only the cells' middles are
# left, and dim cells vanish. The settings were chosen on the practice field, so its score is in-sample.
# It holds only some 60 cells, so a rare error may not occur in it, and they have only one of the sizes.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 3. The counts
#
# Count the living cells in each of the six fields: the three controls first, and then the treated ones.
# Include every cell that the border cuts, on all four sides. Lesson 9's rule of two sides does not apply.

# %%
counts = [segment_cells(field).max() for field in [*control, *treated]]  # SOLUTION

# %% points=3
hand_in(counts)
# BEGIN HIDDEN TESTS
from segtools.exercises import cells_scoring as scoring

3 * scoring.score_counts(counts)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. The drug's effect
#
# Find the mean area of all the treated cells, divided by that of all the control cells. Leave out the
# cells that touch the border, whose areas are not whole.
#
# Each field is from a culture of its own, so it is a **replicate**, and its cells are not (lesson 16).
# Three in each group are too few for the bootstrap. Reduce each field to its mean area, plot all six
# means, and find the 95% $t$ interval for the groups' difference:
# `stats.ttest_ind(treated_means, control_means).confidence_interval(0.95)`. The first code cell is for
# your working.


# %%
# BEGIN SOLUTION
def whole_areas(field):
    areas = np.bincount(segmentation.clear_border(segment_cells(field)).ravel())[1:]
    return areas[areas > 0] * pixel_size**2


areas = [whole_areas(field) for field in [*control, *treated]]
control_areas, treated_areas = np.concatenate(areas[:3]), np.concatenate(areas[3:])
means = [each.mean() for each in areas]
low, high = stats.ttest_ind(means[3:], means[:3]).confidence_interval(0.95)
print(f"Control {np.mean(means[:3]):.0f} µm², treated {np.mean(means[3:]):.0f} µm²")
print(f"Difference: {low:.0f} to {high:.0f} µm² (95% t interval, n = 3 cultures in each group)")
plt.plot(["control"] * 3 + ["treated"] * 3, means, "o")
plt.ylabel("mean area in one culture (µm²)")
plt.show()
# END SOLUTION

# %%
area_ratio = treated_areas.mean() / control_areas.mean()  # SOLUTION

# %% points=4
hand_in(area_ratio)
# BEGIN HIDDEN TESTS
from segtools.exercises import cells_scoring as scoring

4 * scoring.score_area_ratio(area_ratio)
# END HIDDEN TESTS

# %% [markdown]
# Write a paragraph for the laboratory. Does the drug change the cells' size, by how much, and how sure
# are you? Could your method's errors have produced the effect? Even at an F1 of 1 the areas can be
# off, so compare yours with the true ones on the practice field.
#
# *Rubric: both means, in µm² (1); the interval, with what it shows and what n counts (2); a bias of the
# method, with its direction and likely size (2).*

# %% [markdown] tags=["written"] points=5
# <!-- BEGIN SOLUTION -->
# The numbers differ by student. A full answer gives both means, their ratio, and the 95% t interval of
# their difference, with n = 3 cultures in each group. The effect is about 15% or more, and the interval
# excludes zero. An interval that counts cells as n is pseudoreplication, and no interval shows a bias.
# Merged pairs raise a mean. Dead cells that slip through lower it,
# and more so in the treated fields, which have more of them. A threshold that moves every
# outline by d pixels changes an area by about 2d / radius, which is more for the smaller cells, so it
# does not cancel wholly in the ratio. The practice field shows the size of this bias.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 5. Real cells
#
# Try your function on `sample("nuclei")`, a real micrograph, whose true labels are
# `sample("nuclei_truth")`. Its nuclei are bright. If your function expects dark cells, give it
# `255 - sample("nuclei")` from the start: that does not count as a change. Measure the F1, improve
# it, and measure again. What did the simulation leave out, and what did you have to change?
#
# *Rubric: the F1 before and after your change (1); two differences, each tied to errors you saw (2).*

# %%
# BEGIN SOLUTION
nuclei, nuclei_truth = sample("nuclei"), sample("nuclei_truth")
print("Before:", object_scores(living_cells(nuclei), nuclei_truth))
print("After:", object_scores(living_cells(nuclei, scale=2, dead_stain=np.inf), nuclei_truth))
# END SOLUTION

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# Real nuclei are larger, and have texture, so many have several peaks of stain and are split. Doubling
# the blur and the least distance between peaks mends most of that. They also vary more in brightness,
# and a bright one is not dead, so the rule for dead cells cuts holes in them and has to go.
# <!-- END SOLUTION -->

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
# | 1. The method | 8 | a mean F1 of 0.95 on four fields that you have not seen; none at 0.75 |
# | 2. Its errors | 3 + 4 | a figure and an explanation; the rubric is there |
# | 3. The counts | 3 | a mean error of 5%; none at 20% |
# | 4. The drug's effect | 4 + 5 | an error of 5%, and none at 12%; a report |
# | 5. Real cells | 3 | an explanation |
#
# Add as many cells as you like. Before you hand in, restart the kernel, run all cells, and save.

# %% tags=["data"]
from segtools.exercises.scoring import given

data = given()

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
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
# - The light is uneven.
# - The cells grow in **colonies**, where they press against each other. Each is a little fainter at
#   its rim.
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
    smooth = ndimage.gaussian_filter(image.astype(float), 1)
    if practice[truth > 0].mean() < practice[truth == 0].mean():
        smooth = -smooth
    stain = smooth - ndimage.gaussian_filter(ndimage.grey_opening(smooth, 41), 10)
    stained = stain > filters.threshold_multiotsu(stain)[0]
    level = np.median(stain[stained])  # a living cell's, since they cover the most
    dead = ndimage.binary_dilation(stain > 1.6 * level, iterations=2)
    living = (stain > 0.5 * level) & ~dead
    living = ndimage.binary_opening(np.pad(living, 3, "edge"), morphology.disk(3))[3:-3, 3:-3]
    domes = ndimage.gaussian_filter(stain * living, 1.7)
    peaks = feature.peak_local_max(domes, 4, threshold_abs=0.6 * level, exclude_border=False)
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
# Choose the setting of your method that matters most, or one step of it. Vary it widely, and plot
# the F1 on the practice field against it. Beside that, show your outlines over the image.
#
# *Rubric: a sweep that reaches failure on both sides (1); outlines in which errors can be seen (1);
# labeled axes, with units (1).*

# %% points=3
# BEGIN SOLUTION
blurs = np.linspace(0, 8, 9)
results = [segment_cells(ndimage.gaussian_filter(practice, blur)) for blur in blurs]
figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
left.plot(blurs, [object_scores(result, truth).f1 for result in results], "o-")
left.set(xlabel="extra blur (pixels)", ylabel="F1")
right.imshow(segmentation.mark_boundaries(practice, results[0]))
right.set(xlabel="column", ylabel="row")
plt.show()
# END SOLUTION

# %% [markdown]
# Explain what each step of your method is for, and which kinds of error remain. Why is the F1 on the
# practice field likely to flatter you?
#
# *Rubric: each step tied to a property of the images (2); errors named, with their cause (1); the
# optimism of tuning and testing on one field (1).*

# %% [markdown] tags=["written"] points=4
# <!-- BEGIN SOLUTION -->
# A blur removes noise. A wide opening estimates the uneven light, and after subtracting it one
# threshold serves the whole field. Dead cells are cut out by their stain, and an opening removes what
# is too thin to be a cell. Within a colony the mask has no waists to go by, but each cell is brightest
# in its middle, so a watershed from those peaks cuts along the faint rims. A dim cell between bright
# ones has no peak and is merged, and slivers at the border are lost. The settings were chosen on the
# practice field, so its score is in-sample, and its cells have only one of the sizes.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 3. The counts
#
# Count the living cells in each of the six fields: the three controls first, and then the treated ones.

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
# Find the mean area of a treated cell, divided by the mean area of a control cell. Leave out the cells
# that touch the border, whose areas are not whole. The first code cell is for your working.


# %%
# BEGIN SOLUTION
def whole_areas(fields):
    inside = [segmentation.clear_border(segment_cells(field)) for field in fields]
    areas = np.concatenate([np.bincount(labels.ravel())[1:] for labels in inside])
    return areas[areas > 0] * pixel_size**2


control_areas, treated_areas = whole_areas(control), whole_areas(treated)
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
# are you? Could your method's errors have produced the effect? For the uncertainty, lesson 16 shows
# how to treat fields as replicates, and how to use the bootstrap.
#
# *Rubric: both means, in µm² (1); an uncertainty, and how it was found (2); a bias of the method, with
# its direction and likely size (2).*

# %% [markdown] tags=["written"] points=5
# <!-- BEGIN SOLUTION -->
# The numbers differ by student. A full answer gives both means and their ratio, with a standard error
# from a bootstrap of the cells or, more cautiously, from the three fields of each group. That is a few
# percent, and the effect is 15% or more. Merged pairs raise a mean. Dead cells that slip through lower it,
# and more so in the treated fields, which have more of them. A threshold that moves every
# outline by d pixels changes an area by about 2d / radius, which is more for the smaller cells, so it
# does not cancel wholly in the ratio. The practice field shows the size of this bias.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 5. Real cells
#
# Try your function on `sample("nuclei")`, a real micrograph, whose true labels are
# `sample("nuclei_truth")`. What did the simulation leave out, and what did you have to change?
#
# *Rubric: the F1 before and after your change (1); two differences, each tied to errors you saw (2).*

# %%
# BEGIN SOLUTION
print(object_scores(segment_cells(sample("nuclei")), sample("nuclei_truth")).f1)
# END SOLUTION

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# Real nuclei have texture, and vary more in brightness, size and shape. Long or bent ones
# have two peaks of distance and are split, and dim ones fall below the threshold. Their size differs
# too, so every length in pixels must be scaled, above all the least distance between peaks.
# <!-- END SOLUTION -->

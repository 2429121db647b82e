# %% [markdown]
# # Project · Find the coast
#
# **About four hours, 30 points.** You need lessons 4, 5, 7 and 9, and lesson 16 for the error bar.
#
# A radar satellite saw a coast before and after a storm. How much land did the sea take? You will
# measure the speckle, build a program that tells land from sea, and give the loss with an error bar.
#
# The scenes are simulated, and yours are yours alone: the coast, the speckle, the wind and the pixel
# size all differ from your neighbor's.
#
# | Part | Points | Full points for |
# |---|---|---|
# | 1. The speckle | 2 + 3 | an error of 8% or less (no points from 25%); an explanation |
# | 2. The method | 10 | a mean error of 0.8 pixels or less on three scenes that you have not seen; no points from 4 |
# | 3. Its rivals | 3 + 3 | a figure and an explanation; the rubric is there |
# | 4. The loss | 3 + 3 | an error of 10% or less (no points from 30%); a report |
# | 5. A real coast | 3 | an explanation |
#
# Add as many cells as you like. Before you hand in, restart the kernel, run all cells, and save.
# In your feedback, a figure or a written answer shows 0 points until it has been marked.

# %% tags=["data"]
from segtools.exercises.scoring import given

data = given()

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

from segtools import decibels, sample, statistical_snake
from segtools.exercises.checker import hand_in

practice, before, after = (data[name].astype(float) for name in ("practice", "before", "after"))
truth = data["practice_truth"]  # True on the practice scene's land
pixel_size = float(data["pixel_size"])  # meters

figure, axes = plt.subplots(1, 3, figsize=(12, 3.4), layout="constrained")
scenes = {"Practice, with its true coast": practice, "Before": before, "After": after}
for panel, (title, image) in zip(axes, scenes.items(), strict=True):
    shown = panel.imshow(image, cmap="gray", norm="log", vmin=0.3, vmax=30)
    panel.set(title=title, xlabel="column", ylabel="row")
axes[0].contour(truth, [0.5], colors="orange", linewidths=0.7)
figure.colorbar(shown, label="intensity")
plt.show()

# %% [markdown]
# ## 1. The speckle
#
# A pixel's intensity is the ground's mean intensity, times a random factor with a gamma distribution.
# The factor has a mean of 1 and a variance of $1/L$, where $L$ is the **number of looks**. All your
# scenes have the same $L$, which need not be a whole number. Estimate it.
#
# Take care: the mean changes from place to place, with the fields on land and with the wind at sea.
# The short, very bright bars are ships. So work in small windows of open sea, some 8 pixels wide, and
# pool many of them.

# %%
# BEGIN SOLUTION
local_mean = ndimage.uniform_filter(practice, 9)
near_ship = ndimage.maximum_filter(ndimage.median_filter(practice, 3) > 25, 15)
open_sea = (ndimage.distance_transform_edt(~truth) > 6) & ~near_ship
# END SOLUTION

# %%
looks = 1 / np.var((practice / local_mean)[open_sea])  # SOLUTION

# %% points=2
hand_in(looks)
# BEGIN HIDDEN TESTS
from segtools.exercises import coast_scoring as scoring

2 * scoring.score_looks(looks)
# END HIDDEN TESTS

# %% [markdown]
# Derive your estimate's formula. Would using the whole scene make it too high, or too low?
#
# *Rubric: the formula, from the model (1); the choice of pixels (1); the direction of the bias, with
# its reason (1).*

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# Where the mean is a constant m, the variance is m² / L, so L = mean² / variance. Dividing by a local
# mean removes the wind, and pixels near ships or the coast are left out. Any change of the mean adds
# variance that is not speckle, so the whole scene gives too low an L.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 2. The method
#
# Write `find_land`. It takes one scene and returns a Boolean mask that is True on land. Use anything in
# NumPy, SciPy, scikit-image and segtools. A snake or a threshold finds bright and dark, which is not yet
# land and sea. This much holds in all your scenes:
#
# - The land is one piece, on any side of the scene, with no islands and no lakes. Its mean intensity is
#   the same in every scene, but its **fields** make it mottled, in patches a few pixels wide.
# - The sea is calm and dark along the coast, where the land shelters it. Farther out the **wind**
#   roughens it, until it is as bright as the land or brighter. The wind changes only gradually from
#   place to place, and is different in each scene.
# - **Ships** count as sea. Many lie at anchor, so close to the coast that a blur joins them to it.
#
# The error is the number of wrong pixels divided by the coast's length, so it says about how far off
# the line is. The function is graded on new scenes from your satellite.


# %%
def find_land(image):
    # BEGIN SOLUTION
    on_land = practice[truth].mean()
    ships = ndimage.binary_opening(image > 3 * on_land, np.ones((2, 2)))
    logarithm = np.log(np.where(ships, on_land / 4, image) + 1e-3)
    fine, coarse = (ndimage.gaussian_filter(logarithm, width) for width in (1.5, 6))
    bright = fine > np.log(practice[truth] + 1e-3).mean() - 0.65  # halfway to the calm sea
    pieces, count = ndimage.label(ndimage.binary_opening(bright, iterations=2))
    # Of the large pieces, the land is the one that is mottled.
    inner = pieces * ndimage.binary_erosion(ndimage.binary_closing(bright), iterations=8)
    large = [each for each in range(1, count + 1) if np.sum(inner == each) > 3000]
    land = pieces == max(large, key=lambda each: np.std((fine - coarse)[inner == each]))
    land = ndimage.binary_dilation(land, iterations=2, mask=bright)
    waters = ndimage.label(~land)[0]
    return waters != np.bincount(waters[~land]).argmax()
    # END SOLUTION


# %%
def coast_error(mask, land):
    coast = land & ndimage.binary_dilation(~land)
    return np.sum(mask != land) / np.sum(coast)


# %% points=10
if (land := find_land(practice)) is not ...:
    print(f"Error on the practice scene: {coast_error(land, truth):.2f} pixels")
# BEGIN HIDDEN TESTS
from segtools.exercises import coast_scoring as scoring

10 * scoring.score_method(find_land)
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Its rivals
#
# The simplest rival blurs the scene and applies a threshold. Wind and ships defeat it, so give it a
# fair chance. In `calm`, the next cell paints out the ships. `near_error` counts only the wrong pixels
# within 10 pixels of the true coast, and divides by the coast's length.

# %%
near = ndimage.distance_transform_edt(truth) + ndimage.distance_transform_edt(~truth) <= 10
calm = np.where(~truth & (practice > 10), np.median(practice[near & ~truth]), practice)


def near_error(mask):
    return coast_error(np.where(near, mask, truth), truth)


# %% [markdown]
# Blur `calm` with Gaussians whose standard deviation goes from 0 to 8 pixels, in small steps at first.
# At each width, try many thresholds and keep the least `near_error`. Plot that against the width, once
# for the intensity and once for its logarithm, taken before the blur. Mark your own method's
# `near_error` on `practice` in the same chart. The rival's threshold was chosen with the truth in hand,
# so it may win.
#
# *Rubric: both curves, over a range that shows their minimum (1); the best threshold at each width (1);
# labeled axes, with units (1).*

# %% points=3
# BEGIN SOLUTION
widths = [0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8]
for name, values in {"intensity": calm, "logarithm": np.log(calm + 1e-3)}.items():
    errors = []
    for width in widths:
        blurred = ndimage.gaussian_filter(values, width)
        thresholds = np.percentile(blurred[near], range(20, 81))
        errors.append(min(near_error(blurred > threshold) for threshold in thresholds))
    plt.plot(widths, errors, "o-", label=name)
plt.axhline(near_error(find_land(practice)), color="black", label="my method")
plt.gca().set(xlabel="blur (pixels)", ylabel="error (pixels)")
plt.legend()
plt.show()
# END SOLUTION

# %% [markdown]
# Explain the shape of the curves, and the difference between them. What plays the blur's part in a snake?
#
# *Rubric: both sides of the minimum (1); what the logarithm does to speckle (1); the snake's penalty (1).*

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# With little blur, speckle crosses the threshold everywhere. With much, bays and headlands are rounded
# off: variance is traded for bias. Without a blur the two are equal, since the logarithm keeps the
# pixels' order. Speckle multiplies, so the land is the noisier side, and a blur of the intensity spreads
# its brightest pixels over the sea. The logarithm makes the noise additive and equal on both sides, so
# its minimum is the lower one.
# A snake pays for the contour's length, which smooths the outline but not the data.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 4. The loss
#
# How many square kilometers of land were lost between `before` and `after`?

# %%
land_lost = (find_land(before).sum() - find_land(after).sum()) * pixel_size**2 / 1e6  # SOLUTION

# %% points=3
hand_in(land_lost)
# BEGIN HIDDEN TESTS
from segtools.exercises import coast_scoring as scoring

3 * scoring.score_land_lost(land_lost)
# END HIDDEN TESTS

# %% [markdown]
# Report the loss with an uncertainty. Is it better to subtract the two areas, or to count the pixels
# that changed from land to sea? What else, on a real coast, could pass for erosion?
#
# You have one scene of each date, and so no replicates (lesson 16), but you can simulate the speckle's
# part of the error. Multiply `ndimage.median_filter(before, 5)` by fresh speckle,
# `rng.gamma(looks, 1 / looks, before.shape)`, and find the land's area. Do so 20 times, and likewise for
# `after`. Use the areas' standard deviation, and not their mean, which the filter shifts. The loss has
# the errors of both scenes.
#
# *Rubric: an uncertainty, how it was found and what it leaves out (1); the two estimates compared (1);
# a real confounder (1).*

# %%
# BEGIN SOLUTION
rng, variances = np.random.default_rng(0), []
for scene in (before, after):
    ground = ndimage.median_filter(scene, 5)
    areas = [find_land(ground * rng.gamma(looks, 1 / looks, ground.shape)).sum() for _ in range(20)]
    variances.append(np.var(areas, ddof=1))
spread = np.sqrt(sum(variances)) * pixel_size**2 / 1e6
changed = np.sum(find_land(before) & ~find_land(after)) * pixel_size**2 / 1e6
print(f"Lost: {land_lost:.3f} km², with a standard deviation of {spread:.3f} from speckle")
print(f"Changed from land to sea: {changed:.3f} km²")
# END SOLUTION

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# The numbers differ by student. The scenes' speckle is independent, so their variances add. The result
# is a rough standard error, for speckle alone. It tends to be too large, since the filter softens the
# coast and leaves some old speckle, and no spread shows a bias of the method. Here the whole coast has
# moved, so the two estimates nearly agree. Where a coast has not moved, counting changed pixels turns
# noise into loss and never into gain, so it is biased upward. In a difference of areas such errors
# cancel. Tides, sea ice and a shift between the scenes all move the line.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 5. A real coast
#
# Try your method, or `statistical_snake`, on `sample("radar_coast")`, a Sentinel-1 scene of Labrador.
# Its intensities have another scale, so any level that you took from the practice scene must change.
# A few pixels are 0, whose logarithm is not finite. Lesson 7's `decibels` allows for that.
# Which of the simulation's assumptions fail there? With no truth, how do you judge the result?
#
# *Rubric: two assumptions, each with evidence from the scene (2); a test that needs no truth (1).*

# %%
# BEGIN SOLUTION
real = decibels(sample("radar_coast"))
plt.imshow(real, cmap="gray")
plt.contour(statistical_snake(real).mask, [0.5], colors="orange", linewidths=0.7)
plt.show()
# END SOLUTION

# %% [markdown] tags=["written"] points=3
# <!-- BEGIN SOLUTION -->
# Real speckle is correlated between neighbors, so there is less evidence than there are pixels. Real land
# has slopes and lakes, so one gamma distribution does not fit it, as its histogram shows. Without a truth,
# one can compare methods, or segment the even and the odd pixels apart and see how far the lines differ.
# That measures the spread, but not a bias that both share.
# <!-- END SOLUTION -->

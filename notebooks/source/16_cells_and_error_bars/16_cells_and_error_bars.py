# %% [markdown]
# # 16 · Cells and error bars
#
# **90 minutes.** You need lessons 0 and 9, and to know what a standard deviation is.
#
# A biologist seldom wants a mask for its own sake. She wants a number, and to know how far to
# trust it. After this lesson you can **separate** two stains, **grow** cells from their nuclei,
# **measure** each cell in each channel, **bootstrap** an error bar, and **decide** what counts as
# a replicate.

# %%
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, stats
from skimage import color, data, feature, filters, segmentation

from segtools import load_image, random_walker
from segtools.course.folders import measure_folder
from segtools.exercises import lesson_file
from segtools.exercises import replicates as check
from segtools.plots import show
from segtools.widgets import explore

# %% [markdown]
# ## Two stains in one picture
#
# This section of colon has two stains. Hematoxylin turns the nuclei blue, and a brown dye called
# DAB marks the places where an antibody has found its protein. The brown masses are glands. The
# explorer computes how much of each stain lies in each pixel, and selects the pixels with more DAB
# than a threshold.
#
# **Predict:** the nuclei between the glands are as dark as much of the brown. As you lower the
# threshold to 0.2, will they be selected?
#
# <details><summary>Answer</summary>
#
# Hardly any. They are dark with hematoxylin, and we are thresholding DAB alone. A threshold on
# gray that selects the same area takes many of them.
#
# </details>


# %%
def separate(image, threshold=0.3):
    if image.shape[2:] != (3,):
        raise ValueError("Stains can be separated only in a color image.")
    amounts = 6 * color.separate_stains(image, color.hdx_from_rgb)  # the 6 is explained below
    blue, brown = amounts[..., 0], amounts[..., 1]
    return {"Hematoxylin": blue, "Rich in DAB": brown > threshold}


colon = data.immunohistochemistry()
stained = explore(separate, colon, threshold=(0.0, 1.0, 0.05))
stained

# %% tags=["claim"]
between, parts, gray = np.s_[330:500, 170:240], separate(colon, 0.2), color.rgb2gray(colon)
blue_nuclei = parts["Hematoxylin"][between] > 0.25
dark = gray < np.quantile(gray, parts["Rich in DAB"].mean())
assert parts["Rich in DAB"][between][blue_nuclei].mean() < 0.1
assert dark[between][blue_nuclei].mean() > 0.5

# %% [markdown]
# How does it work? A stain takes light away. If one layer of dye passes half of the light, two
# layers pass a quarter: the fractions multiply. Logarithms turn that into a sum. So for a pixel of
# brightness $I$, where bare glass gives $I_0$, we define the **absorbance**
#
# $$A = -\log_{10}(I / I_0)$$
#
# It is proportional to the amount of dye, which is the Beer–Lambert law. A pixel has three
# absorbances, for red, green and blue light, and each stain adds to them in its own proportions.
# That gives three equations for three unknown amounts: hematoxylin, DAB, and whatever neither
# explains. Put each one's proportions in a row of a matrix $M$, and the amounts in a row $c$. The
# equations are then $A = cM$, and the inverse matrix solves them: $c = AM^{-1}$. This is called
# **color deconvolution**. We use published proportions, and take $I_0 = 255$.

# %% tags=["nbval-check-output"]
pixels = np.array([[110, 110, 170], [150, 100, 65], [250, 250, 250]], np.uint8)
M = color.rgb_from_hdx

absorbance = -np.log10(pixels / 255)
amounts = (absorbance @ np.linalg.inv(M)).clip(min=0)  # @ multiplies matrices
for name, (blue, brown, _) in zip(["blue", "brown", "white"], amounts, strict=True):
    print(f"A {name} pixel has {blue:.2f} of hematoxylin and {brown:.2f} of DAB.")

# scikit-image divides every absorbance by 6, so we multiply by 6 to undo that.
assert np.allclose(amounts, 6 * color.separate_stains(pixels, color.hdx_from_rgb))

# %% [markdown]
# Be careful with the amounts. DAB scatters light as well as absorbing it, and the reaction that
# deposits it is not linear. Twice the brown does not mean twice the protein, so it is safer to
# report the share of the tissue that is stained.
#
# ## From nucleus to cell
#
# In fluorescence microscopy, each dye is photographed through its own filter, and arrives as a
# channel of its own. Here is one field of view from a dish of HT29 cells, a human colon cancer
# line. It has one channel for DNA, which we show in green, and one for the cytoplasm, in magenta.
#
# The cells touch, but their nuclei mostly do not. So we find the nuclei first, as in lesson 9: a
# threshold, the distance transform, and a watershed from its peaks, which must be `separation`
# pixels apart.

# %%
field = load_image(lesson_file("ht29/ht29.tif"), bands="all")


def channels(image):
    """The first channel is the DNA, and the last is the cytoplasm."""
    planes = np.atleast_3d(image).astype(float)
    return planes[..., 0], planes[..., -1]


def stretched(channel):
    """A smoothed copy that runs from about 0 to about 1, whatever the camera's units."""
    smooth = filters.gaussian(channel, 1)
    low, high = np.percentile(smooth, [1, 99])
    return (smooth - low) / (high - low or 1)


def find_nuclei(dna, separation):
    smooth = stretched(dna)
    mask = smooth > filters.threshold_otsu(smooth)
    distance = filters.gaussian(ndimage.distance_transform_edt(mask), 1)
    peaks = feature.peak_local_max(distance, separation, threshold_abs=1, exclude_border=False)
    markers = np.zeros(dna.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return segmentation.watershed(-distance, markers, mask=mask)


# %% [markdown]
# A low threshold on the cytoplasm then says which pixels belong to some cell. It remains to share
# them out among the nuclei, and here are three ways. Each pixel can go to the *nearest* nucleus.
# The *watershed* can flood the cytoplasm's channel from the nuclei, with brightness as height, so
# that floods meet on bright ridges. Or imagine a *walker* who steps from the pixel at random, but
# seldom across a change of brightness. The pixel goes to the nucleus that the walker most probably
# reaches first (lesson 3 has the details).
#
# **Predict:** many of these cells have a bright rim. Which method will follow the rims best?
#
# <details><summary>Answer</summary>
#
# Between cells, the watershed, since a rim is a ridge. But at the colony's edge, a flood can creep
# along the dim fringe outside a neighbor's rim. That shows as a doubled outline, and gives the
# fringe to the wrong cell. The walker is held back by any steep slope, so it may stop at either
# side of a rim. The nearest nucleus ignores the rims altogether.
#
# </details>


# %%
def find_cells(image, method="watershed", threshold=0.04, separation=4):
    dna, cytoplasm = channels(image)
    nuclei, smooth = find_nuclei(dna, separation), stretched(cytoplasm)
    inside = (smooth > threshold) | (nuclei > 0)
    if method == "nearest":
        cells = segmentation.expand_labels(nuclei, 8 * separation) * inside
    elif method == "watershed":  # compactness slows a flood as it gets far from its nucleus
        cells = segmentation.watershed(smooth, nuclei, mask=inside, compactness=0.02 / separation)
    else:  # a negative seed takes a pixel out
        cells = random_walker(smooth, np.where(inside, nuclei, -1), beta=1).labels
    return nuclei, cells


def outline_cells(image, method="watershed", threshold=0.04, separation=4):
    nuclei, cells = find_cells(image, method, threshold, separation)
    green, magenta = map(stretched, channels(image))
    picture = np.dstack([2 * magenta, green, 2 * magenta]).clip(0, 1)
    picture[ndimage.maximum_filter(cells, 3) > cells] = 1
    return {"Outlines": picture, "Cells": cells, "Nuclei found": len(np.unique(nuclei)) - 1}


corner = field[:200, 20:220]
grown = explore(outline_cells, corner, method=["nearest", "watershed", "walker"])
grown

# %% tags=["claim"]
found = {each: find_cells(corner, each) for each in ("nearest", "watershed", "walker")}
ridges = filters.sato(channels(corner)[1], [1], black_ridges=False)
on_rims = {
    name: np.median(ridges[segmentation.find_boundaries(cells) & ndimage.binary_erosion(cells > 0)])
    for name, (_, cells) in found.items()
}
assert max(on_rims, key=on_rims.get) == "watershed"
assert all(
    np.array_equal(cells[nuclei > 0], nuclei[nuclei > 0]) for nuclei, cells in found.values()
)

# %% [markdown]
# ## Measure each channel
#
# Each cell has the same number as its nucleus, so we can measure any channel in either. Three
# precautions come first. Measure the original values, and never a picture that was blurred or
# stretched for display. Subtract the background, here the median outside the cells, since a camera
# reads above zero even without dye. And leave out the cells that the image's border cuts.
#
# The mean intensity says how much dye there is per pixel. The sum over an object's pixels, called
# its **integrated intensity**, says how much there is in all. Both read too low where pixels are
# saturated, that is, stuck at the camera's largest value.
#
# **Predict:** a cell copies all of its DNA before it divides. What will the histogram of
# integrated DNA look like?
#
# <details><summary>Answer</summary>
#
# It has two peaks, the second at about twice the first. Between them lie the cells that are still
# copying. Values far beyond may be nuclei that we failed to split. A known answer like this is a
# good check of the analysis.
#
# </details>


# %%
def measure_cells(image, method="watershed", threshold=0.04, separation=4):
    nuclei, cells = find_cells(image, method, threshold, separation)
    dna, cytoplasm = (each - np.median(each[cells == 0]) for each in channels(image))
    whole = np.setdiff1d(segmentation.clear_border(cells), [0])
    if len(whole) == 0:
        raise ValueError("No whole cell was found.")
    return {
        "area": ndimage.sum_labels(cells > 0, cells, whole),
        "integrated DNA": ndimage.sum_labels(dna, nuclei, whole),
        "mean DNA": ndimage.mean(dna, nuclei, whole),
        "mean cytoplasm": ndimage.mean(cytoplasm, cells, whole),
    }


table = measure_cells(field)
figure, panels = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
for axes, name in zip(panels, ["mean DNA", "integrated DNA"], strict=True):
    axes.hist(table[name], bins=60)
    axes.set(xlabel=f"{name} of the nucleus, in gray levels", ylabel="cells")
show(
    figure,
    caption=f"In {len(table['area'])} cells, the integrated intensity shows two groups, before and "
    "after the DNA is copied. The mean hides them, because a nucleus with more DNA is also larger.",
    alt="A histogram with one peak and a long tail, and a histogram with two peaks.",
)

# %% tags=["claim"]
from scipy.signal import find_peaks


def modes(values):
    grid = np.geomspace(values.min(), values.max(), 400)
    density = stats.gaussian_kde(np.log(values), 0.3)(np.log(grid))
    return grid[find_peaks(density, prominence=0.1 * density.max())[0]]


low, high = modes(table["integrated DNA"])
assert 1.8 < high / low < 2.3 and len(modes(table["mean DNA"])) == 1
nuclear_area = table["integrated DNA"] / table["mean DNA"]
assert stats.spearmanr(nuclear_area, table["integrated DNA"]).statistic > 0.5

# %% [markdown]
# ## The bootstrap
#
# How large are these cells? Others from the same dish would give a slightly different answer. The
# standard deviation of an estimate, such as the mean area, over such repeats is its **standard
# error**. Take $n$ independent values with standard deviation $s$. Their variances, which are
# squared standard deviations, add up, so their sum has the standard deviation $s\sqrt{n}$. Dividing
# by $n$ gives the standard error of the mean, $s/\sqrt{n}$.
#
# A median or a ratio has no formula as simple. The **bootstrap** imitates the repeats, by letting
# our sample stand in for the dish. Draw $n$ values from the sample at random, putting each one
# back, so that some come twice and others not at all. Compute the estimate, and do it all again
# thousands of times. The standard deviation of the results estimates the standard error. Here are
# three such draws from five cells.

# %%
rng = np.random.default_rng(0)
areas = table["area"]
print("The sample:", areas[:5])
for draw in rng.choice(areas[:5], (3, 5)):
    print("A draw:    ", draw, "has the mean", draw.mean())

# %% [markdown]
# The middle 95% of the bootstrap's estimates form a 95% **confidence interval**. The name is a
# promise about the procedure: of many experiments, about 95% should give an interval that contains
# the true value. It is not the range in which 95% of the cells lie. An error bar is such an
# interval, or a standard error, drawn on a plot.


# %%
def bootstrap(values, estimate=np.mean):
    draws = np.random.default_rng(0).choice(values, (4000, len(values)))
    return estimate(draws, axis=1)


formula = areas.std(ddof=1) / np.sqrt(len(areas))
print(f"Standard error of the mean: {bootstrap(areas).std():.1f}, and by the formula {formula:.1f}")
assert np.isclose(bootstrap(areas).std(), formula, rtol=0.05)

low, high = np.percentile(bootstrap(areas, np.median), [2.5, 97.5])
print(f"Median area: {np.median(areas):.0f} pixels, with a 95% interval of {low:.0f} to {high:.0f}")

# %% [markdown]
# ## What counts as a replicate?
#
# That interval describes one field of one dish, at best. Cells that grew together share their
# medium, their staining and their focus, so they are not independent witnesses to what another dish
# would show. A **replicate**, in full a biological replicate, is an independent repeat of the whole
# experiment: another animal, another patient, or a culture grown on another day. More cells or
# fields from the same one, often called technical replicates, only tell us more about that one.
#
# To see the difference we need several animals. Our next file describes nerve fibers from eight
# rats. Each fiber's g-ratio is the diameter of its axon divided by the diameter with the myelin
# sheath around it, so a thinner sheath gives a larger ratio.
#
# **Predict:** we can bootstrap the 1,579 fibers, or the eight rats' means. Which gives the wider
# interval for the mean g-ratio?
#
# <details><summary>Answer</summary>
#
# The rats, by about five times. They really differ, whether by nature or by how each was prepared,
# and we have seen only eight of them.
#
# </details>

# %%
rat, g_ratio = np.loadtxt(lesson_file("g-ratios.csv"), delimiter=",", skiprows=1, unpack=True)
rat_means = np.array([g_ratio[rat == number].mean() for number in range(1, 9)])
by_fiber, by_rat = (np.percentile(bootstrap(each), [2.5, 97.5]) for each in (g_ratio, rat_means))

figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
axes.plot(rat + rng.uniform(-0.3, 0.3, len(rat)), g_ratio, ".", color="silver", markersize=3)
axes.plot(range(1, 9), rat_means, "o", color="black")
axes.vlines([9.3, 10.5], *np.transpose([by_fiber, by_rat]), linewidth=8)
axes.set_xticks([*range(1, 9), 9.3, 10.5], [*"12345678", "interval\nby fiber", "interval\nby rat"])
axes.set(xlabel="rat", ylabel="g-ratio")
show(
    figure,
    caption=f"Gray dots are fibers, and black dots are each rat's mean. The 95% interval is "
    f"{np.ptp(by_fiber):.3f} wide if we draw fibers, and {np.ptp(by_rat):.3f} wide if we draw rats.",
    alt="Eight clouds of dots at different heights, beside a very short bar and a longer one.",
)

# %% tags=["claim"]
assert len(rat) == 1579 and 4.5 < np.ptp(by_rat) / np.ptp(by_fiber) < 6

# %% [markdown]
# Treating the fibers as independent is called **pseudoreplication**, and it produces discoveries
# out of nothing. Let us deal the rats into two groups of four in every possible way, and pretend
# that one group had a drug. We claim an effect if the 95% interval for the difference of the
# groups' means excludes zero. There was no drug, so each claim is a false positive, and an honest
# method makes about one in twenty tries.
#
# Four rats are too few to bootstrap, so we use Student's $t$ interval. It reaches about two
# standard errors to each side of the estimate, and more for a small sample, whose $s$ is itself
# uncertain.


# %%
def finds_effect(first, second):
    interval = stats.ttest_ind(first, second).confidence_interval(0.95)
    return not interval.low < 0 < interval.high


alarms = []
for group in combinations(range(1, 9), 4):
    fibers, rats = np.isin(rat, group), np.isin(range(1, 9), group)
    counting_fibers = finds_effect(g_ratio[fibers], g_ratio[~fibers])
    counting_rats = finds_effect(rat_means[rats], rat_means[~rats])
    alarms.append([counting_fibers, counting_rats])
fiber_rate, rat_rate = np.mean(alarms, axis=0)
print(f"False positives: {fiber_rate:.0%} counting fibers, and {rat_rate:.0%} counting rats")

# %% tags=["claim"]
assert fiber_rate > 0.6 and rat_rate < 0.08
assert np.ptp(stats.ttest_1samp(rat_means, 0).confidence_interval()) > 1.2 * np.ptp(by_rat)

# %% [markdown]
# The rule is simple. Reduce each replicate to one number, compute the error bar from those numbers,
# and say in the caption what the bar shows and what $n$ counts.
#
# ## Where it fails
#
# The bootstrap knows only the values that it is given. With few, even our eight rats, its interval
# tends to be too narrow (exercise 5). With fewer than about ten replicates, plot every one, and
# prefer the $t$ interval, which assumes that they scatter in a roughly bell-shaped way. For the
# rats, it is `stats.ttest_1samp(rat_means, 0).confidence_interval()`.
#
# Nor does any error bar include a mistake that we repeat on every cell. Suppose that we had left the
# background in.

# %%
_, cells = find_cells(field)
background = np.median(channels(field)[1][cells == 0])
brightness = table["mean cytoplasm"]
for name, values in {"subtracted": brightness, "left in": brightness + background}.items():
    low, high = np.percentile(bootstrap(values), [2.5, 97.5])
    print(f"Mean cytoplasm with the background {name}: {low:.1f} to {high:.1f} gray levels")

# %% tags=["claim"]
assert low > np.percentile(bootstrap(brightness), 97.5)

# %% [markdown]
# The wrong interval is just as narrow as the right one, and does not even overlap it. A poor
# threshold misleads in the same way. Look at your outlines, and treat all groups alike.
#
# ## Exercises
#
# ### 1. Two dyes (easy)
#
# One dye alone passes 10% of the green light, and another alone passes 50%. What is the absorbance,
# for green light, of a pixel that holds both? Give two decimals.

# %%
both_dyes = -np.log10(0.1 * 0.5)  # SOLUTION

# %%
check.two_dyes(both_dyes)

# %% [markdown]
# ### 2. Nucleus against cytoplasm (medium)
#
# Many of a cell's signals work by moving a protein into the nucleus. For the cell with the given
# `number`, return the mean of `channel` in its nucleus, divided by the mean in the rest of that
# cell. Subtract `background` from both. `nuclei` and `cells` are label images with matching
# numbers.


# %%
def nuclear_ratio(channel, nuclei, cells, number, background):
    # BEGIN SOLUTION
    nucleus = nuclei == number
    rest = (cells == number) & ~nucleus
    return (channel[nucleus].mean() - background) / (channel[rest].mean() - background)
    # END SOLUTION


# %%
check.nuclear_ratio(nuclear_ratio)

# %% [markdown]
# ### 3. An honest standard error (medium)
#
# `values` holds one measurement for each cell, and `animal` holds the number of the animal that
# each came from. Return the standard error of the mean, with animals as the replicates. Their
# numbers may have gaps. For $s$, use `std(ddof=1)`, which divides by $n - 1$. Use NumPy alone.


# %%
def standard_error(values, animal):
    # BEGIN SOLUTION
    means = np.array([values[animal == each].mean() for each in np.unique(animal)])
    return means.std(ddof=1) / np.sqrt(len(means))
    # END SOLUTION


# %%
check.standard_error(standard_error)

# %% [markdown]
# ### 4. The effect of a drug (hard)
#
# `control` and `treated` hold one number for each replicate, and may differ in length. The drug's
# effect is the treated mean divided by the control mean. Return its 95% bootstrap interval as
# `(low, high)`, from 10,000 draws. Use NumPy alone.


# %%
def effect_interval(control, treated):
    # BEGIN SOLUTION
    rng = np.random.default_rng(1)
    without, with_drug = (rng.choice(each, (10_000, len(each))) for each in (control, treated))
    return np.percentile(with_drug.mean(axis=1) / without.mean(axis=1), [2.5, 97.5])
    # END SOLUTION


# %%
check.effect_interval(effect_interval)

# %% [markdown]
# ### 5. Experiment: does 95% mean 95%? (medium)
#
# The next cell simulates experiments whose true mean is 0, and counts the intervals that contain
# it. Try 3, 8 and 30 replicates. When does the bootstrap keep its promise, and why not always?


# %%
def coverage(replicates):
    experiments = np.random.default_rng(1).normal(size=(400, replicates))
    low, high = np.transpose([np.percentile(bootstrap(each), [2.5, 97.5]) for each in experiments])
    return np.mean((low < 0) & (high > 0))


print(f"{coverage(replicates=3):.0%} of the intervals contain the true mean.")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# About 75% do with 3 replicates, nearly 90% with 8, and close to 95% with 30. No draw can have a
# mean outside the range of the sample, and three values all fall on the same side of the truth in
# one experiment out of four. A small sample often understates the spread, and the bootstrap takes
# it at its word.
# <!-- END SOLUTION -->

# %% tags=["claim"]
covered = [coverage(each) for each in (3, 8, 30)]
assert np.allclose(covered, [0.75, 0.885, 0.945], atol=0.03)

# %% [markdown]
# ## Your own images
#
# Load a fluorescence image with the nuclei in its first channel and the cells' bodies in its last.
# Otherwise pick the two by number: `bands=[2, 0]` suits blue nuclei in red cells. Set the
# separation to a little less than the radius of a nucleus, in pixels. If a box named **full size**
# appears, tick it first, so that these are the file's own pixels.

# %% tags=["image"]
photo = field[256:, :256]  # or: load_image("mine.tif", bands="all")

# %%
mine = explore(outline_cells, photo, threshold=(0.01, 0.5, 0.01), separation=(2, 40))
mine

# %% [markdown]
# The next cell measures each image of a folder, and reduces it to one row. If several images come
# from one replicate, average their rows before you compute an error bar.

# %%
folder = lesson_file("ht29")  # or: "my images"


def measure(path):  # with the sliders of the explorer above
    return measure_cells(load_image(path, bands="all"), **mine.arguments)


tables = measure_folder(folder, measure)
for name, each in tables.items():  # these depend on the explorer too
    print(
        f"{name:24} {len(each['area']):5} cells, median area {np.median(each['area']):.0f} pixels"
    )

# %% [markdown]
# To keep the rows, paste this into a new cell.
#
# ```python
# from segtools import save_table
#
# medians = [np.median(each["area"]) for each in tables.values()]
# save_table("areas.csv", {"file": list(tables), "median area": medians})
# ```
#
# ## Key points
#
# - Stains add up in absorbance, so a matrix inverse separates them.
# - Find the nuclei first, and grow each cell from its nucleus.
# - Measure original values, less the background. A mean is dye per pixel, and a sum is all of it.
# - The bootstrap gives an interval for almost any estimate, if it has enough independent values.
# - The $n$ of an experiment counts its replicates, and not its cells.
#
# ## References
#
# - A. Ruifrok and D. Johnston, "Quantification of histochemical staining by color deconvolution",
#   *Analytical and Quantitative Cytology and Histology* 23, 2001.
# - B. Efron and R. Tibshirani, *An Introduction to the Bootstrap*, 1993.
# - S. Lord and colleagues, "SuperPlots", *Journal of Cell Biology* 219, 2020, on showing replicates.
# - The colon is from the Center for Microscopy and Molecular Imaging, and the HT29 cells are by Jason
#   Moffat, through CellProfiler's examples (CC0). The g-ratios are computed from the labels of A. Zaimi
#   and colleagues, "AxonDeepSeg", *Scientific Reports* 8, 2018 (© 2020 ivadomed, under the MIT license in
#   "axons-LICENSE.txt").

# %% [markdown]
# # 13 · Filters and edges
#
# **90 minutes.** You need only [lesson 0](00_pixels_and_thresholds.ipynb).
#
# A threshold judges each pixel by its own value, so one unlucky value makes one wrong pixel. A
# *filter* replaces each pixel with something computed from its neighborhood, and nearly every
# segmentation begins with one. After this lesson you can **write** a convolution, **predict** what a
# filter does to noise and to an edge, **choose** between a Gaussian and a median filter, and **find**
# edges with the methods of Sobel and Canny.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage.exposure import rescale_intensity
from skimage.feature import canny
from skimage.filters import threshold_otsu

from segtools import brightness, iou, load_image, sample
from segtools.exercises import filters as check
from segtools.inputs import fill_no_data
from segtools.plots import show
from segtools.widgets import explore

# %% [markdown]
# ## Blur first, then threshold
#
# Bright light damages living cells, so microscopists use as little as they can. We take a real image
# of nuclei, and simulate what the camera would have recorded in very dim light. The explorer blurs
# that image, and then applies Otsu's threshold. The slider `sigma` is the width of the blur, in pixels.
#
# **Predict:** what will the mask look like with no blur? And with `sigma` at 10?
#
# <details><summary>Answer</summary>
#
# With no blur, the nuclei are full of holes and the background is full of specks. At 10 the specks
# are gone, but the nuclei have swollen and run together. A blur removes *noise*, the random error in
# each pixel, but it removes detail too.
#
# </details>

# %%
clean = sample("nuclei")[150:350, 440:680].astype(float)
truth = sample("nuclei_truth")[150:350, 440:680] > 0  # outlined by people
rng = np.random.default_rng(0)
dim = rng.poisson(clean / 10).astype(float)  # the number of photons that each pixel caught


def gray_of(image):
    """The brightness, as floats. A pixel with no data (NaN) copies the nearest one that has some."""
    return fill_no_data(brightness(image)).astype(float)


def otsu_mask(gray):
    return gray > threshold_otsu(gray)


def blur_and_threshold(image, sigma=2.0):
    blurred = ndimage.gaussian_filter(gray_of(image), sigma)
    return {"Blurred": blurred, "Mask": otsu_mask(blurred).astype(int)}  # labels get an outline


explore(blur_and_threshold, dim, sigma=(0, 10, 0.5))

# %% tags=["claim"]
sharp, good, swollen = (blur_and_threshold(dim, sigma)["Mask"] > 0 for sigma in (0, 2, 10))
assert ndimage.label(sharp & ~truth)[1] > 200 and (~sharp[truth]).mean() > 0.2
assert iou(good, truth) > 0.85
assert swollen.sum() > 1.15 * truth.sum()
assert ndimage.label(swollen)[1] < 0.6 * ndimage.label(good)[1]

# %% [markdown]
# ## Where noise comes from
#
# Light arrives as photons, at random moments. A pixel that catches $N$ of them on average catches a
# different number in each exposure. Such counts of independent events follow the Poisson
# distribution, whose standard deviation is $\sqrt{N}$ (Bankhead's book, in the references, explains
# it). This is **photon noise**, and no camera is free of it. At $N$ = 10,000 it is 100 photons, or 1%
# of the true value. Our dim nuclei give about 3 photons to a pixel, so their noise is 1.7 photons, or
# over 50%.
#
# The camera then stores each value as a whole number. Its **bit depth** says how many there are to
# choose from: 8 bits give 256 levels, and 16 bits give 65,536. More bits make finer steps, but they
# do not remove photon noise. Whole numbers also hold a trap. SciPy's filters return the type that
# they are given, and an 8-bit pixel can hold neither a fraction nor a negative number. Below, 40 − 50
# wraps around to 246. So *convert to float before you filter*.

# %% tags=["nbval-check-output"]
falling = np.array([50, 50, 40, 40], np.uint8)
print("differences in 8 bits:", np.diff(falling))
print("differences in floats:", np.diff(falling.astype(float)))

# %% tags=["claim"]
assert round(dim[truth].mean()) == 3
assert ndimage.gaussian_filter(falling, 1).dtype == np.uint8

# %% [markdown]
# ## Convolution
#
# Neighboring pixels usually have nearly the same true value, while their noise is independent: one
# pixel's error says nothing about the next one's. So an average of neighbors keeps the true value,
# and lets the noise cancel. Take one row of pixels $f$, and a short list of weights $w$, called the
# **kernel**. Number the weights from the middle, as $w_{-1}, w_0, w_1$. The **convolution** of the
# two is a new row $g$:
#
# $$g_i = \sum_k w_k\, f_{i-k}$$
#
# In words: center the kernel on pixel $i$, multiply each weight by a pixel, and add up. The pixels at
# the two ends lack a neighbor, so we *pad* the row with a copy of each. SciPy calls that
# `mode="nearest"`. Python counts from 0, so in the code, `w[0]` is $w_{-1}$. It multiplies
# `padded[2:]`, which holds each pixel's right-hand neighbor.

# %% tags=["nbval-check-output"]
f = np.array([0, 0, 8, 0, 0, 0, 8, 8, 8, 8.0])  # a speck, and then an edge
w = np.array([1, 2, 1]) / 4

padded = np.pad(f, 1, mode="edge")
g = w[0] * padded[2:] + w[1] * padded[1:-1] + w[2] * padded[:-2]
print(f, g, sep="\n")

assert np.allclose(g, ndimage.convolve(f, w, mode="nearest"))

# %% [markdown]
# The speck has fallen to half its height, and the edge has become a ramp. Those are the two effects that
# you saw in the explorer. The weights add up to 1, so flat parts keep their value.
#
# Why $i - k$, which pairs the first weight with the pixel on the *right*? Look at the speck: it has
# turned into 2, 4, 2, a copy of the kernel times 8. The minus sign makes that copy face the same way
# as the kernel. With a plus sign it would be mirrored, and the operation is then called
# *correlation*. For a symmetric kernel the two are the same.
#
# In an image, the kernel is a small square, and the sum runs over its rows and its columns:
#
# $$g_{i,j} = \sum_{k,l} w_{k,l}\, f_{i-k,\,j-l}$$
#
# ### The Gaussian filter
#
# The usual kernel for smoothing has weights in proportion to $e^{-(k^2 + l^2) / 2\sigma^2}$, scaled
# to add up to 1. This **Gaussian filter** treats all directions alike, and lets near pixels count
# most. Its width $\sigma$ is the first explorer's `sigma`.
#
# How much noise does it remove? Multiplying a pixel by $w$ multiplies its variance by $w^2$, and the
# variances of independent pixels add. So the noise's standard deviation is multiplied by
# $\sqrt{\sum w^2}$. For a plain mean of $n$ pixels, each weight is $1/n$, and that comes to
# $1/\sqrt{n}$. To get the Gaussian's weights, we filter a single speck, which turns into a copy of
# the kernel.

# %% tags=["nbval-check-output"]
speck = np.zeros((41, 41))
speck[20, 20] = 1
noise = np.random.default_rng(1).normal(0, 1, (500, 500))  # its standard deviation is 1
for sigma in (1, 2, 4):
    predicted = np.sqrt(np.sum(ndimage.gaussian_filter(speck, sigma) ** 2))
    measured = ndimage.gaussian_filter(noise, sigma).std()
    print(f"sigma {sigma}: noise left {predicted:.2f} by the formula, {measured:.2f} measured")

# %% tags=["claim"]
left = np.array([ndimage.gaussian_filter(noise, sigma).std() for sigma in (1, 2, 4)])
assert np.allclose(left, [0.282, 0.141, 0.0705], rtol=0.06)
ramps = [np.diff(ndimage.gaussian_filter(np.repeat([0.0, 1], 50), s)).max() for s in (1, 2, 4)]
assert np.allclose(np.divide(ramps[:2], ramps[1:]), 2, rtol=0.02)

# %% [markdown]
# Doubling $\sigma$ halves the noise. It also doubles the width of the ramp that a sharp edge becomes.
#
# ## The median filter
#
# Not all noise is gentle. A faulty, or *hot*, pixel can be brighter than anything real, and an
# average only spreads its error around. The **median filter** sorts the values in a *window*, a small
# square around the pixel, and takes the middle one. It is not a convolution, since no fixed weights
# can do that.
#
# **Predict:** what does the median of each pixel and its two neighbors do to the speck and the edge
# in our row?
#
# <details><summary>Answer</summary>
#
# The speck is outvoted two to one, and vanishes. Beside the edge, each pixel has a majority on its own
# side, so the edge stays exactly as it was.
#
# </details>

# %% tags=["nbval-check-output"]
print(f, ndimage.median_filter(f, size=3), sep="\n")

# %% [markdown]
# The same happens in a real image. Here is one row of pixels through a coin, after a Gaussian filter
# with $\sigma$ = 3, and after a median filter with a window of 7 × 7.

# %%
coins = sample("coins").astype(float)
filters = {
    "No filter": lambda image: image,
    "Gaussian": lambda image: ndimage.gaussian_filter(image, sigma=3),
    "Median": lambda image: ndimage.median_filter(image, size=7),
}
figure, ax = plt.subplots(figsize=(7, 2.8), layout="constrained")
for (name, smooth), line in zip(filters.items(), [".", "--", "-"], strict=True):
    ax.plot(smooth(coins)[125, :80], line, label=name)
ax.set(xlabel="column", ylabel="gray level")
ax.legend()
show(
    figure,
    caption="Both filters calm the coin's face. The median keeps its edges steep, and the Gaussian "
    "spreads each over about ten pixels.",
    alt="A bumpy plateau. The median's curve has steep sides, and the Gaussian's has gentle slopes.",
)

# %% tags=["claim"]
assert ndimage.median_filter(f, size=3).tolist() == [0] * 6 + [8] * 4
raw, by_mean, by_median = (smooth(coins)[125, :80] for smooth in filters.values())
assert (
    max(np.diff(by_mean[30:60]).std(), np.diff(by_median[30:60]).std())
    < np.diff(raw[30:60]).std() / 3
)
for side in (np.s_[15:35], np.s_[55:75]):
    assert np.abs(np.diff(by_median[side])).max() > 3 * np.abs(np.diff(by_mean[side])).max()
    assert 8 <= np.sum(np.abs(np.diff(by_mean[side])) > 3) <= 12

# %% [markdown]
# And what becomes of the mask? We try both filters on the dim nuclei, and then on well-lit ones in which
# we have made one pixel in twenty hot. Each mask is Otsu's, and its IoU is measured against the truth.


# %%
def side_by_side(images, caption, alt, unit=None, **style):
    figure, axes = plt.subplots(1, len(images), figsize=(10, 2.7), layout="constrained")
    for ax, (title, image) in zip(axes, images.items(), strict=True):
        drawn = ax.imshow(image, **{"cmap": "gray", **style})
        ax.set(title=title, xlabel="column", ylabel="row")
    if unit:
        figure.colorbar(drawn, ax=axes, label=unit)
    show(figure, caption=caption, alt=alt)


def three_masks(noisy):
    masks = {name: otsu_mask(smooth(noisy)) for name, smooth in filters.items()}
    return {f"{name}: IoU {iou(mask, truth):.2f}": mask for name, mask in masks.items()}


# The noisy images are clipped for display only, so that the nuclei can be seen.
hot = np.where(np.random.default_rng(2).random(clean.shape) < 0.05, 255, clean)
side_by_side(
    {"Simulated dim light": dim.clip(max=8), **three_masks(dim)},
    caption="Against photon noise, these two filters do about equally well.",
    alt="Grainy nuclei. The mask is speckled with no filter, and clean with either filter.",
)
side_by_side(
    {"Simulated hot pixels": hot.clip(max=80), **three_masks(hot)},
    caption="With no filter, Otsu's threshold finds the hot pixels. The Gaussian spreads them into "
    "blotches that deform the nuclei, and the median removes them.",
    alt="Nuclei among white dots. Only the median's mask shows the nuclei with clean outlines.",
)

# %% [markdown]
# The median wins against hot pixels, since it does not care how wrong a wrong value is. But it cannot
# tell a fault from a small object. It rounds off corners, and erases any spot or line that fills less
# than half of its window.

# %% tags=["claim"]
in_dim, in_hot = ([iou(otsu_mask(s(n)), truth) for s in filters.values()] for n in (dim, hot))
assert min(in_dim[1:]) > in_dim[0] + 0.15 and abs(in_dim[1] - in_dim[2]) < 0.03
assert iou(otsu_mask(hot), hot == 255) > 0.95 and in_hot[2] > 0.88
for sigma in range(1, 7):  # no width lets the Gaussian catch up
    assert iou(otsu_mask(ndimage.gaussian_filter(hot, sigma)), truth) < in_hot[2] - 0.08
stripe, square = np.zeros((2, 21, 21))
stripe[:, 9:12] = square[5:16, 5:16] = 1
assert not filters["Median"](stripe).any() and filters["Median"](square)[5, 5] == 0

# %% [markdown]
# ## Edges
#
# So far we asked where the image is bright. We can also ask where it *changes*, which still works
# when the light is uneven. The slope along a row is about $(f_{i+1} - f_{i-1}) / 2$, and that is a
# convolution with the kernel $(1, 0, -1) / 2$, since the first weight goes with the pixel on the
# right. A difference of two pixels is noisy, so we also average the slopes of three rows, with our
# weights $(1, 2, 1) / 4$. That is Sobel's filter. Each row of its kernel is the slope's kernel times
# one of those weights:
#
# $$\frac{1}{8} \begin{pmatrix} 1 & 0 & -1 \\ 2 & 0 & -2 \\ 1 & 0 & -1 \end{pmatrix}$$
#
# These weights add up to 0, so a flat region gives 0, however bright it is. This kernel gives the
# slope *across* the image, from left to right. Its transpose gives the slope *down*. Together, the
# two slopes form a vector, the **gradient**. It points toward the brighter side, and its length says
# how steep the edge is, whichever way the edge runs.

# %%
sobel = np.outer([1, 2, 1], [1, 0, -1]) / 8
across, down = ndimage.convolve(coins, sobel), ndimage.convolve(coins, sobel.T)
steepness = np.sqrt(across**2 + down**2)
assert np.allclose(across, ndimage.sobel(coins, axis=1) / 8)  # SciPy leaves out the 1/8

side_by_side(
    {"Slope across": across, "Slope down": down, "Length of the gradient": steepness},
    caption="The slope across is positive (red) at a coin's left side, negative (blue) at its right, "
    "and small at its top and bottom. The gradient's length is large all the way around.",
    alt="Each slope shows two opposite arcs of every coin. The gradient's length shows whole rings.",
    unit="gray levels per pixel",
    cmap="RdBu_r",
    vmin=-40,
    vmax=40,
)

# %% tags=["claim"]
from skimage.measure import regionprops

discs = ndimage.binary_fill_holes(canny(coins, 3, 32, 80))
rim = discs & ~ndimage.binary_erosion(discs)
outward = np.zeros((2, *coins.shape))
for coin in regionprops(ndimage.label(discs)[0]):
    offsets = coin.coords - coin.centroid
    outward[:, *coin.coords.T] = (offsets / np.hypot(*offsets.T)[:, None]).T
at_top, at_left = rim & (outward < -0.98)
at_bottom, at_right = rim & (outward > 0.98)
assert across[at_left].mean() > 15 and across[at_right].mean() < -15
assert np.abs(across[at_top | at_bottom]).mean() < 8
assert min(steepness[side].mean() for side in (at_top, at_left, at_bottom, at_right)) > 15

# %% [markdown]
# ### Canny's edge detector
#
# A threshold on that length gives thick bands where an edge is strong, and gaps where it is weak. In
# 1986, John Canny proposed the cure that is still the standard:
#
# 1. Smooth with a Gaussian, and compute the gradient.
# 2. Keep a pixel only if it is steeper than its two neighbors along the gradient, one on the brighter
#    side and one on the darker. That thins each band to a line, and is called *non-maximum
#    suppression*.
# 3. Use two thresholds on the gradient's length. Keep what is above the high one. Keep what is above
#    the low one only if it is joined to such a pixel. This is **hysteresis**: a weak edge is believed
#    if it continues a strong one.
#
# The explorer first stretches the gray levels to run from 0 to 255, so that it suits any bit depth.
# `high` is the high threshold, in those levels per pixel, and the low one is `low_share` times
# `high`. To get a mask, we fill every closed outline.
#
# **Predict:** what will appear if you lower `sigma` from 3 to 1? And back at 3, what happens to the
# outlines if `low_share` is 1, so that there is only one threshold?
#
# <details><summary>Answer</summary>
#
# The faces on the coins appear. They are made of fine ridges, whose rising and falling slopes cancel
# in a blur. An outline is a step between two wide regions, and survives. With one threshold, the
# weaker stretches of the outlines drop out, and those coins can no longer be filled.
#
# </details>


# %%
def find_edges(image, sigma=3.0, high=10, low_share=0.4):
    gray = rescale_intensity(gray_of(image), out_range=(0, 255))
    edges = canny(gray / 8, sigma, low_share * high, high)  # canny leaves out the 1/8 too
    # The edges are light gray, since explore would take pure black and white for a mask.
    return {"Edges": 250 * edges.astype(np.uint8), "Filled": ndimage.binary_fill_holes(edges)}


explore(find_edges, coins, sigma=(0.5, 6, 0.5), high=(1, 30), low_share=(0.1, 1, 0.1))


# %% tags=["claim"]
def count_filled(found):
    return ndimage.label(ndimage.binary_erosion(found["Filled"], iterations=3))[1]


usual, fine, single = find_edges(coins), find_edges(coins, 1), find_edges(coins, low_share=1)
faces = ndimage.binary_erosion(discs, iterations=4)
assert count_filled(usual) == 24 and count_filled(single) < 18
assert (
    np.count_nonzero(usual["Edges"][faces]) < 50 and np.count_nonzero(fine["Edges"][faces]) > 3000
)

# %% [markdown]
# ## Where it fails
#
# With its first settings, the explorer fills all 24 coins, in spite of the uneven light. But nothing
# in Canny's method makes an outline close, and a gap of one pixel is enough to spoil the filling. Let
# us go back to the dim nuclei.

# %%
found = find_edges(dim, high=3)
side_by_side(
    {"Simulated dim light": dim.clip(max=8), **found},
    caption="Nearly every nucleus has an outline. But where that has a gap, or runs off the image, the "
    "whole nucleus is lost.",
    alt="Outlines of the nuclei. Once they are filled, several remain empty rings or arcs.",
)

# %% tags=["claim"]
nuclei = regionprops(sample("nuclei_truth")[150:350, 440:680])
near_edge = ndimage.binary_dilation(found["Edges"], iterations=3)
assert np.mean([near_edge[*each.coords.T].any() for each in nuclei]) > 0.9
lost = [each for each in nuclei if found["Filled"][*each.coords.T].mean() < 0.3]
inside = [min(each.bbox) > 0 and each.bbox[2] < 200 and each.bbox[3] < 240 for each in lost]
assert sum(inside) >= 2 and len(lost) - sum(inside) >= 2
assert iou(found["Filled"], truth) < iou(good, truth) - 0.15

# %% [markdown]
# The blur and threshold at the top of this lesson did better. That is why many methods use edges only
# as evidence, and give every pixel to a region, so that no outline can have a gap. The random walker
# of [lesson 3](03_random_walker.ipynb), for example, is reluctant to cross a steep edge.
#
# Remember, too, that a filter changes the values. Find the mask on the filtered image, but measure
# brightness on the original.
#
# ## Exercises
#
# ### 1. The noise that is left (easy)
#
# Each pixel has independent noise with the standard deviation `noise`. Return the standard deviation
# after a convolution with `kernel`, a 2-D array.


# %%
def noise_after(kernel, noise):
    # BEGIN SOLUTION
    return noise * np.sqrt(np.sum(kernel**2))
    # END SOLUTION


# %%
check.noise_after(noise_after)

# %% [markdown]
# ### 2. Build a median filter (medium)
#
# Replace each pixel of the 2-D `image` with the median of its 3 × 3 window, using NumPy alone. Pad
# the image with copies of its border, as we padded the row, so that the result has the same shape.


# %%
def median_3x3(image):
    # BEGIN SOLUTION
    padded, (rows, columns) = np.pad(image, 1, mode="edge"), image.shape
    shifts = [padded[i : i + rows, j : j + columns] for i in range(3) for j in range(3)]
    return np.median(shifts, axis=0)
    # END SOLUTION


# %%
check.median_3x3(median_3x3)

# %% [markdown]
# ### 3. Build a convolution (hard)
#
# Convolve a float `image` with a square `kernel`, whose side is any odd number. Pad in the same way,
# and use NumPy alone. Loop over the weights, and not over the pixels, so that it is fast enough for a
# photo: as in our row, each weight multiplies one shifted slice of the padded image.


# %%
def convolve(image, kernel):
    # BEGIN SOLUTION
    padded, (rows, columns) = np.pad(image, len(kernel) // 2, mode="edge"), image.shape
    result = np.zeros(image.shape)
    for (i, j), weight in np.ndenumerate(kernel[::-1, ::-1]):
        result += weight * padded[i : i + rows, j : j + columns]
    return result
    # END SOLUTION


# %%
check.convolve(convolve)

# %% [markdown]
# Here is your convolution beside SciPy's. Run the cell again once yours is written. Add a kernel of your
# own to the dictionary, and guess what it does before you look.

# %%
kernels = {
    "Sobel across": sobel,
    "mean of 7 × 7": np.ones((7, 7)) / 49,
    "diagonal streak": np.eye(11) / 11,
}


def both_convolutions(image, name="Sobel across"):
    gray, kernel = gray_of(image), kernels[name]
    return {
        "Yours": convolve(gray, kernel),
        "SciPy": ndimage.convolve(gray, kernel, mode="nearest"),
    }


explore(both_convolutions, sample("camera"), name=list(kernels))

# %% [markdown]
# ### 4. Experiment: how much blur? (medium)
#
# `rng.poisson(clean / 50)` simulates five times less light than before, and `rng.poisson(clean)` ten
# times more. For each, convert to float, and blur with each `sigma` from 0 to 8, in steps of 0.5.
# Plot `iou(otsu_mask(blurred), truth)` against `sigma`.
#
# Where is each curve highest, and why do they differ? Why do the two curves meet on the right?

# %% alt="IoU against sigma. The dim image needs more blur, and both curves fall together at a large sigma."
# BEGIN SOLUTION
sigmas, curves = np.arange(0, 8.5, 0.5), []
figure, ax = plt.subplots(figsize=(6, 2.8), layout="constrained")
for divisor, line in [(1, "o-"), (50, "s--")]:
    counts = np.random.default_rng(3).poisson(clean / divisor).astype(float)
    curves.append([iou(otsu_mask(ndimage.gaussian_filter(counts, s)), truth) for s in sigmas])
    ax.plot(sigmas, curves[-1], line, label=f"clean / {divisor}")
ax.set(xlabel="sigma (pixels)", ylabel="IoU")
ax.legend()
plt.show()
# END SOLUTION

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The bright image does best at a `sigma` of about 1, and the dim one at 2 to 3. Blurring removes errors
# that come from noise, and adds errors of its own, by filling the gaps between nuclei. The best value
# lies where a little more blur adds as many errors as it removes. The dim image has far more noise for
# its signal, so that point comes later, and the score there is lower. On the right, hardly any noise is
# left in either image. The errors are those of the blur, which are the same for both.
# <!-- END SOLUTION -->

# %% tags=["claim"]
best = sigmas[np.argmax(curves, axis=1)]
assert 0.5 <= best[0] <= 1.5 and 2 <= best[1] <= 3 and max(curves[1]) < max(curves[0]) - 0.03
assert abs(curves[0][-1] - curves[1][-1]) < 0.03

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and choose a photo taken in poor light. `sigma` sets the Gaussian filter, and
# `window` is the side of the median's square. Which filter gives the cleaner mask? What is the
# smallest detail that you need, and at what setting do you lose it? If you have no photo at hand, try
# it on the faint galaxies in this picture from the Hubble telescope.

# %% tags=["image"]
photo = sample("hubble_deep_field")[:300, :300]  # or: load_image("mine.jpg")


# %%
def compare_filters(image, sigma=1.0, window=3):
    gray = gray_of(image)
    return {
        "Gaussian": otsu_mask(ndimage.gaussian_filter(gray, sigma)),
        "Median": otsu_mask(ndimage.median_filter(gray, window)),
    }


mine = explore(compare_filters, photo, sigma=(0, 8, 0.5), window=(1, 11, 2))
mine

# %% tags=["claim"]
with_gap = dim.copy()
with_gap[90:100, :10] = np.nan
for method in (blur_and_threshold, find_edges, both_convolutions, compare_filters):
    for whole, filled in zip(method(dim).values(), method(with_gap).values(), strict=True):
        assert np.isfinite(filled).all() and np.isclose(whole, filled).mean() > 0.95

# %% [markdown]
# ## Key points
#
# - Photon noise is the square root of the count. Convert to float before you filter.
# - A convolution is a weighted sum of neighbors. Weights that add up to 1 keep flat regions as they are,
#   and weights that add up to 0 respond only to change.
# - A Gaussian filter trades detail for less noise. A median filter removes outliers and keeps steps.
# - Sobel's filter estimates the gradient. Canny's method thins it to lines, and links them.
# - Edges need not close, so they are not yet a segmentation.
#
# ## References
#
# - J. Canny, "A computational approach to edge detection", *IEEE Transactions on Pattern Analysis and
#   Machine Intelligence*, 1986.
# - R. Szeliski, *Computer Vision: Algorithms and Applications*, chapter 3, on filters of all kinds.
# - P. Bankhead, *Introduction to Bioimage Analysis*, on noise in microscopes.
# - The nuclei and their outlines are from the 2018 Data Science Bowl (Caicedo and colleagues, CC0). The
#   coins are from the Brooklyn Museum Collection, the cameraman is by Lav Varshney (CC0), and the
#   galaxies are from NASA.
#
# Next: [14 · Clusters and superpixels](14_clusters_and_superpixels.ipynb)

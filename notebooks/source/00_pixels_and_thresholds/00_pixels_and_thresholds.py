# %% [markdown]
# # 0 · Pixels and thresholds
#
# **90 minutes.** You need a little NumPy: indexing, comparisons and `mean`.
#
# To **segment** an image is to say which pixels belong to which thing. After this lesson you can
# **read** a histogram, **choose** a threshold by hand and by Otsu's method, **draw** a region,
# **score** a result with IoU and Dice, and **load** your own image.
#
# Start with **Run ▸ Run All Cells** (in Colab, **Runtime ▸ Run all**). Until then the interactive
# panels, which we call *explorers*, are still pictures. Where a line of code ends in `# or:`, you
# can put what follows in the place of what stands after the `=`, with your own file's name.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.filters import threshold_otsu

from segtools import (
    Polygon,
    Rectangle,
    brightness,
    dice,
    iou,
    load_image,
    rasterize,
    sample,
    still_life,
)
from segtools.exercises import thresholds as check
from segtools.plots import BLUE, ORANGE, Chart, Line, Photo, Picture, Regions, Selection, show
from segtools.widgets import DrawingExplorer, ThresholdExplorer, explore

# %% tags=["image"]
photo = sample("coins")  # or: load_image("mine.jpg")  # or: load_image("mine.tif")
gray = brightness(photo)  # one value a pixel
if photo.dtype != np.uint8:  # stretch it to run from 0 to 255, ignoring a few extreme pixels
    gray = np.interp(gray, np.nanpercentile(gray, [0.1, 99.9]), [0, 255])
gray = np.nan_to_num(gray).round().astype(np.uint8)

# %% [markdown]
# ## Find the coins
#
# The coins are brighter than the cloth that they lie on. That suggests the simplest segmentation
# there is: keep each pixel whose brightness is above some number, the **threshold**. In the
# explorer, the pixels that are not kept go under a checkered veil.
#
# **Predict:** is there a threshold that keeps all of every coin, and none of the cloth? Drag the
# slider to find out.
#
# <details><summary>Answer</summary>
#
# No. The cloth at the top left is brighter than parts of the coins at the bottom. We measure this
# under "Where thresholds fail".
#
# </details>

# %%
explorer = ThresholdExplorer(gray, threshold=130)
explorer

# %% tags=["claim"]
assert np.median(gray[:15, :150]) > np.percentile(gray[250:275, 160:190], 10)

# %% [markdown]
# The chart is the **histogram**, which counts the pixels of each brightness. The tall hill is the
# cloth, and the low one to its right is the coins. Drag a rectangle inside a coin to see, in blue,
# where its pixels lie in the histogram.
#
# Every explorer hands its work to the cells after it. Move the slider, and then run the next cell
# again with Shift+Enter.

# %%
# This reads the explorer above.
print(f"Threshold {explorer.threshold:g} keeps {explorer.mask.sum()} pixels.")

# %% [markdown]
# ## An image is an array
#
# Hover over the picture, and the line beneath it names the pixel under the pointer. Positions are
# written **(row, column)** and counted from the top left, as in a matrix. That is the reverse of the
# (x, y) that you know from graphs, and it holds throughout this course.
#
# Here are 5 rows and 7 columns from the left rim of a coin. Each value runs from 0 (black) to 255
# (white). NumPy calls this type `uint8`, for an unsigned integer of 8 bits.

# %% tags=["nbval-check-output"]
coins = sample("coins")
patch = coins[122:127, 20:27]
print(patch)

# %% [markdown]
# Comparing an array with a number compares every element. The result is a **mask**: a Boolean array
# that is `True` on the object and `False` elsewhere. That one comparison is all that the explorer
# does. Here is the patch's mask, printed as 1 and 0.

# %% tags=["nbval-check-output"]
print((patch > 130).astype(int))

# %% [markdown]
# You do not need an explorer to look at an image. Matplotlib's `imshow` draws an array, and `hist`
# draws a histogram. `ravel` lays the pixels out in one long row, as `hist` expects. You will use
# these few lines long after this course.

# %% alt="The gray image, its histogram with the threshold marked, and the black and white mask."
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(10, 2.8), layout="constrained")
left.imshow(gray, cmap="gray")
left.set(title="Image", xlabel="column", ylabel="row")
middle.hist(gray.ravel(), bins=range(257))
middle.axvline(130, color="black")
middle.set(title="Histogram", xlabel="brightness", ylabel="pixels")
right.imshow(gray > 130, cmap="gray")
right.set(title="gray > 130", xlabel="column", ylabel="row")
plt.show()

# %% [markdown]
# ## Let the histogram choose: Otsu's method
#
# Choosing a threshold by eye will not do for a thousand images. In 1979, Nobuyuki Otsu proposed a
# rule that is still the usual first try.
#
# A threshold $t$ splits the pixels into two **classes**: class 0 has the values up to $t$, and class
# 1 has those above. Write $w_0$ and $w_1$ for the fractions of all pixels in each class, $m_0$ and
# $m_1$ for their means, and $v_0$ and $v_1$ for their variances. (A variance is the mean squared
# distance from the mean.) A split is good if the pixels within each class are alike, so we would
# like a small **within-class variance**, $w_0 v_0 + w_1 v_1$.
#
# There is an easier way to find that split. Let $m = w_0 m_0 + w_1 m_1$ be the mean of the whole
# image. For a pixel of class 0 with the value $s$, write $s - m = (s - m_0) + (m_0 - m)$. Square
# this, and average it over the class. The cross term drops out, because the differences $s - m_0$
# average to zero, and that leaves $v_0 + (m_0 - m)^2$. Do the same for class 1, and weight the two
# results by $w_0$ and $w_1$. The whole image's variance $v$ has fallen into two parts:
#
# $$v = \underbrace{w_0 v_0 + w_1 v_1}_{\text{within the classes}} + \underbrace{w_0 (m_0 - m)^2 + w_1 (m_1 - m)^2}_{\text{between the classes}}$$
#
# The total $v$ does not depend on $t$. So to make the first part small is to make the second part
# large. Since $m_0 - m = -w_1 (m_1 - m_0)$ and $m_1 - m = w_0 (m_1 - m_0)$, and $w_0 + w_1 = 1$, the
# second part simplifies to
#
# $$\text{between-class variance} = w_0\, w_1\, (m_1 - m_0)^2$$
#
# **Otsu's threshold** is the $t$ that maximizes it. In words, it wants two classes that are far
# apart and both well filled. Try it on six pixels, where a cut between 3 and 8 looks right.


# %% tags=["nbval-check-output"]
def between_class_variance(values, t):
    dark, bright = values[values <= t], values[values > t]
    w0, w1 = dark.size / values.size, bright.size / values.size
    return w0 * w1 * (bright.mean() - dark.mean()) ** 2


six = np.array([1, 2, 3, 8, 9, 10])
for t in six[:-1]:
    print(f"t = {t}: between-class variance {between_class_variance(six, t):5.2f}")

# %% [markdown]
# The cut after 3 wins. Now we try every threshold on the image, and check our winner against
# scikit-image's. The explorer's **Otsu** button applies the same rule.
#
# Two things in the next cell recur in every lesson. An `assert` stops with an error if its condition
# is false, so silence means that our few lines agree with the library. And `show(...)` is the
# course's shorthand for a figure with a caption, which you can skip when you read the code.

# %%
candidates = np.arange(gray.min(), gray.max())
variances = [between_class_variance(gray, t) for t in candidates]
otsu = candidates[np.argmax(variances)]
assert otsu == threshold_otsu(gray)

show(
    Chart(
        "Otsu's criterion",
        "threshold",
        "between-class variance",
        Line(candidates, variances),
        threshold=otsu,
    ),
    Picture(f"gray > {otsu}", Photo(gray), Selection(gray > otsu)),
    caption=f"The between-class variance peaks at {otsu}. On the coins, that threshold keeps a corner of cloth too.",
    alt="A hill-shaped curve with its peak marked, beside the pixels selected at that threshold.",
)

# %% tags=["claim"]
assert (gray[:15, :150] > otsu).mean() > 0.9
assert np.isclose(
    gray.var() - max(variances),
    sum(part.size * part.var() for part in (gray[gray <= otsu], gray[gray > otsu])) / gray.size,
)

# %% [markdown]
# ## How good is a mask?
#
# To score a mask $A$, we need the right answer $B$, which is called the **ground truth**, or just
# the truth. Write $|A|$ for the number of pixels in $A$. The *intersection* $A \cap B$ holds the
# pixels that are in both masks, and the *union* $A \cup B$ holds those in either. Two scores are
# common, **intersection over union** (IoU, also called the Jaccard index) and the **Dice
# coefficient**:
#
# $$\text{IoU} = \frac{|A \cap B|}{|A \cup B|} \qquad \text{Dice} = \frac{2\,|A \cap B|}{|A| + |B|}$$
#
# Both are 1 for a perfect mask, and 0 for one that misses entirely. In NumPy, `&` gives the
# intersection, `|` gives the union, and `sum` counts the `True` pixels.

# %% tags=["nbval-check-output"]
a = np.array([[1, 1, 1, 0, 0, 0]], bool)
b = np.array([[0, 1, 1, 1, 1, 0]], bool)
both, either = (a & b).sum(), (a | b).sum()
print(f"IoU = {both}/{either}, Dice = {2 * both}/{a.sum() + b.sum()}")

assert np.isclose(iou(a, b), both / either)
assert np.isclose(dice(a, b), 2 * both / (a.sum() + b.sum()))

# %% [markdown]
# ## Draw a mask yourself
#
# The next photo is simulated, so its truth is known exactly. Cover the striped ball as well as you
# can, and watch your score. You will use these tools in every lesson:
#
# | Tool | How |
# |---|---|
# | Rectangle, Lasso | Drag. Each new shape adds to the drawing. |
# | Polygon | Click each corner, then the first one again. |
# | Brush, Eraser | Drag. The small slider sets the size. |
# | Undo, Redo, Clear | Take back a step, do it again, or wipe the drawing. |
# | Reset | Return to the lesson's example. |
#
# **Predict:** what IoU does the tightest square around a round ball score? Press **Clear** and draw it.
#
# <details><summary>Answer</summary>
#
# About 0.8. The intersection is the disc and the union is the square, and their areas are in the
# ratio $\pi/4$. So even a crude mask can score well.
#
# </details>

# %%
balls, ball_numbers = still_life()  # the photo, and its truth: 0 for the table, 1 to 3 for a ball
striped = ball_numbers == 2
rough = Polygon([(145, 150), (190, 210), (262, 190), (255, 105), (180, 90)])
sketch = DrawingExplorer(balls, rough, truth=striped)
sketch

# %% [markdown]
# Shapes can be typed too, which helps if you have no mouse, or want the same result every time. A
# `Rectangle` includes its bottom row and its right column. `rasterize` paints a shape as 1 on a
# background of 0, and `> 0` turns that into a mask.
#
# Why not use a simpler score, the share of all pixels that are right? That is called **accuracy**,
# and it misleads, because most pixels are background. Compare the tight square with a mask that
# finds nothing at all.

# %%
square = rasterize(Rectangle(top=140, left=85, bottom=270, right=215), balls.shape) > 0
nothing = np.zeros_like(striped)
for name, mask in [("The tightest square", square), ("An empty mask", nothing)]:
    print(f"{name}: accuracy {np.mean(mask == striped):.0%}, IoU {iou(mask, striped):.2f}")

# %% tags=["claim"]
assert abs(iou(square, striped) - np.pi / 4) < 0.02 and np.mean(nothing == striped) > 0.8

# %% [markdown]
# ## Where thresholds fail
#
# A threshold sees one number for each pixel, and nothing of where that pixel lies. When the light is
# uneven, the object in a dim place and the background in a bright place have the same numbers, and
# no threshold can tell them apart.

# %%
lit_cloth = rasterize(Rectangle(0, 0, 14, 149), coins.shape) > 0
dim_coin = rasterize(Rectangle(250, 160, 274, 189), coins.shape) > 0
edges = np.arange(60, 220, 4)
show(
    Picture("Two patches", Photo(coins), Regions(lit_cloth), Regions(dim_coin, label=2)),
    Chart(
        "Their histograms",
        "brightness",
        "pixels",
        Line.histogram(edges, np.histogram(coins[lit_cloth], edges)[0], BLUE, label="cloth"),
        Line.histogram(edges, np.histogram(coins[dim_coin], edges)[0], ORANGE, label="coin"),
    ),
    caption="The values of the lit cloth fall inside the range of the dim coin. No threshold can separate them.",
    alt="The coins with two patches marked, and two histograms of which one spans the other.",
)

# %% tags=["claim"]
assert np.percentile(coins[dim_coin], 10) < np.percentile(coins[lit_cloth], 1)
assert np.percentile(coins[lit_cloth], 99) < np.percentile(coins[dim_coin], 90)

# %% [markdown]
# Noise does the same harm, pixel by pixel, and lesson 13 smooths it away before thresholding. For
# uneven light, the rest of the course offers four ways out:
#
# - Measure something that is the same in light and shade. **Color** is, in lessons 1 and 2.
# - Let **neighbors** help each other decide. That is the random walker of lesson 3, and the graph
#   cut of lesson 11.
# - Look for a **short outline** between regions that differ in any way. Those are the snakes of
#   lessons 4 to 7.
# - Estimate the light, and **subtract** it. Exercise 3 makes a start, and lesson 9 goes on to count
#   and measure.
#
# ## Exercises
#
# Replace each `...` with your answer, run that cell, and then run the check beneath it. A check that
# fails says what it found, and offers hints one at a time.
#
# ### 1. A band of brightness (easy)
#
# Return the mask of the pixels whose values are from `low` to `high`, both included.


# %%
def between(image, low, high):
    # BEGIN SOLUTION
    return (image >= low) & (image <= high)
    # END SOLUTION


# %%
check.between(between)

# %% [markdown]
# ### 2. Dice from IoU (easy)
#
# The two scores always rank masks in the same order, because Dice is an increasing function of IoU.
# Derive that relation on paper, and return Dice, given the IoU `score`. Start from
#
# $$|A| + |B| = |A \cup B| + |A \cap B|$$


# %%
def dice_from_iou(score):
    # BEGIN SOLUTION
    return 2 * score / (1 + score)
    # END SOLUTION


# %%
check.dice_from_iou(dice_from_iou)

# %% [markdown]
# ### 3. Undo the lighting (medium)
#
# A wide blur of the image estimates the light that falls around each pixel. Return the mask of the
# pixels that are more than `margin` brighter than that estimate. Blur with
# `gaussian_filter(array, sigma)`, whose `sigma` is the blur's width in pixels.
#
# Take care with the type. In `uint8`, 3 − 5 wraps around to 254, and the blur of a `uint8` array
# loses its decimals.


# %%
def brighter_than_surroundings(image, sigma, margin):
    # BEGIN SOLUTION
    values = image.astype(float)
    return values - gaussian_filter(values, sigma) > margin
    # END SOLUTION


# %%
check.brighter_than_surroundings(brighter_than_surroundings)

# %% [markdown]
# When it passes, try it with the mouse. `explore` turns any function of an image into an explorer,
# with a slider for each range that you give. Is the lit corner of cloth still a problem? What
# happens to the coins when `sigma` is much smaller than a coin?


# %%
def two_thresholds(image, sigma=30, margin=10):
    values = brightness(image)
    return {
        "Yours": brighter_than_surroundings(values, sigma, margin),
        "Otsu": values > threshold_otsu(values),
    }


explore(two_thresholds, gray, sigma=(1, 80), margin=(0, 50))

# %% tags=["claim"]
assert two_thresholds(gray)["Yours"][:15, :150].mean() < 0.1

# %% [markdown]
# ### 4. Otsu's method from the histogram alone (hard)
#
# Our search above went through all the pixels again for each threshold. Libraries go through them
# once, to make the histogram, and work from that. Given `counts`, where `counts[s]` is the number of
# pixels of value `s`, return Otsu's threshold. No count is zero. Use NumPy alone. A loop over the
# thresholds is fine, and with `np.cumsum` you need none.


# %%
def otsu_from_histogram(counts):
    # BEGIN SOLUTION
    values = np.arange(len(counts))
    dark_count, dark_sum = np.cumsum(counts)[:-1], np.cumsum(counts * values)[:-1]
    bright_count, bright_sum = counts.sum() - dark_count, (counts * values).sum() - dark_sum
    gap = bright_sum / bright_count - dark_sum / dark_count
    return np.argmax(dark_count * bright_count * gap**2)
    # END SOLUTION


# %%
check.otsu_from_histogram(otsu_from_histogram)

# %% [markdown]
# ### 5. Experiment: a shrinking object (medium)
#
# The next cell simulates a bright disc of value 140 on a background of 100, with noise, and segments
# it by Otsu's method. Run it for several radii from 60 down to 5, and look at the histogram each
# time. Its vertical axis is logarithmic, so that a small disc still shows.
#
# Below about which radius does the method fail, and where does its threshold go? Explain why, from
# the formula for the between-class variance.

# %% alt="A histogram with Otsu's threshold marked, beside the mask of a simulated disc."
radius = 60  # or: 30  # or: 20  # or: 5

rows, columns = np.indices((200, 200))
disc = np.hypot(rows - 100, columns - 100) < radius
simulated = np.random.default_rng(0).normal(100 + 40 * disc, 8)
t = threshold_otsu(simulated)

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
left.hist(simulated.ravel(), bins=100, log=True)
left.axvline(t, color="black")
left.set(title=f"Threshold {t:.0f}", xlabel="value", ylabel="pixels")
right.imshow(simulated > t, cmap="gray")
right.set(title=f"IoU {iou(simulated > t, disc):.2f}", xlabel="column", ylabel="row")
plt.show()

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The threshold stays near 120 until the radius is about 25, where the disc is 5% of the image. Below
# that it drops to about 100, the middle of the background's hill, and the mask is mostly noise.
#
# The between-class variance is $w_0 w_1 (m_1 - m_0)^2$. At the right threshold the gap between the
# means is 40 at any radius, but $w_1$ shrinks with the disc's area. Cutting the background in half
# gives a gap of only about 13, but $w_0 w_1$ has its largest value, 1/4. That alone scores about 41,
# and more with the disc's pixels on the bright side, so it beats $w_0 w_1 \cdot 40^2$ once $w_1$ is
# down to a few percent. Otsu's method needs two classes of comparable size.
# <!-- END SOLUTION -->

# %% tags=["claim"]
for radius in [60, 30, 25, 20, 5]:
    disc = np.hypot(rows - 100, columns - 100) < radius
    simulated = np.random.default_rng(0).normal(100 + 40 * disc, 8)
    t = threshold_otsu(simulated)
    if radius >= 25:
        assert abs(t - 120) < 5
    else:
        assert 99.5 < t < 106 and disc[simulated > t].mean() < 0.5

# %% [markdown]
# ## Your own image
#
# Press **Upload** and choose a photo. Writing on paper works well, with *keep* set to *darker*. The
# photo goes only to the Python that runs this notebook. **Save mask** gives you the result at full
# size.
#
# On your own computer, an explorer remembers your photo, drawing and settings, even after a restart.
# Colab forgets its files, so there press **Save work** before you leave, and **Load work** when you
# return.

# %%
mine = ThresholdExplorer(sample("text")[:, :220])
mine.set(keep="darker", threshold=95)
mine

# %% [markdown]
# The same in code, for a photo called mine.jpg beside this notebook. It writes mine-mask.png:
#
# ```python
# from segtools import save_mask
#
# save_mask("mine-mask.png", brightness(load_image("mine.jpg")) <= 95)
# ```
#
# Unlike Matplotlib's `imread`, `load_image` turns a phone's photo upright, and reads HEIC and
# scientific TIFF files too.
#
# ## Key points
#
# - An image is an array indexed by (row, column). A mask is a Boolean array of the same size.
# - Otsu's threshold maximizes the variance between two classes, which is the same as minimizing the
#   variance within them.
# - IoU and Dice measure overlap with the truth. Accuracy flatters a poor mask.
# - One threshold fails when the light is uneven.
#
# ## References
#
# - N. Otsu, "A threshold selection method from gray-level histograms", *IEEE Transactions on
#   Systems, Man, and Cybernetics*, 1979.
# - The coins are from the Brooklyn Museum Collection, and the writing is in the public domain. Both
#   come with scikit-image.
#
# Next: [1 · Gaussian chromaticity](01_gaussian_chromaticity.ipynb)

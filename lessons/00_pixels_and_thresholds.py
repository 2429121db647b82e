# %% [markdown]
# # 0 · Pixels and thresholds
#
# **60 minutes.** You need a little NumPy: indexing, comparisons and `mean`.
#
# To *segment* an image is to say which pixels belong to which thing. After this lesson you can
# **read** a histogram, **choose** a threshold by hand and by Otsu's rule, **draw** a region,
# **score** a result with IoU and Dice, and **load** your own image.
#
# Start with **Run ▸ Run All Cells** (in Colab, **Runtime ▸ Run all**). Until then the interactive
# panels, called *explorers*, are still pictures.

# %%
import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.filters import threshold_otsu

from segtools import Polygon, Rectangle, dice, iou, rasterize, sample, still_life
from segtools.exercises import thresholds as check
from segtools.plots import BLUE, ORANGE, Chart, Line, Photo, Picture, Regions, Selection, show
from segtools.widgets import DrawingExplorer, ThresholdExplorer

# %% [markdown]
# ## Find the coins
#
# The coins are brighter than the cloth. So keep each pixel whose brightness is above some number,
# the **threshold**. Pixels that are not kept go under a checkered veil.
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
coins = sample("coins")
explorer = ThresholdExplorer(coins, threshold=130)
explorer

# %% [markdown]
# The chart is the **histogram**: how many pixels have each brightness. The tall hill is the cloth,
# and the low one to its right is the coins. Drag a rectangle inside a coin to see, in blue,
# where its pixels lie in the histogram.
#
# ## An image is an array
#
# Hover over the picture, and the line beneath it names the pixel. Positions are **(row, column)**,
# counted from the top left. That is the reverse of (x, y), and it holds throughout this course.
#
# Here are 5 rows and 7 columns from the left rim of a coin. Each value runs from 0 (black) to 255
# (white).

# %% tags=["nbval-check-output"]
patch = coins[122:127, 20:27]
print(patch)

# %% [markdown]
# Comparing the array with a threshold gives a **mask**: an array that is `True` on the object and
# `False` elsewhere. Printed as 1 and 0:

# %% tags=["nbval-check-output"]
print((patch > 130).astype(int))

# %% [markdown]
# That is all the explorer does. Every explorer hands its work to the next cell: move the slider
# above, then run this cell again.

# %%
print(f"Threshold {explorer.threshold:g} keeps {explorer.mask.sum()} pixels.")

# %% [markdown]
# ## Let the histogram choose: Otsu's rule
#
# A threshold $t$ splits the pixels into a dark class (values up to $t$) and a bright class. Take
# six pixels: 1, 2, 3, 8, 9, 10. A cut between 3 and 8 looks right, as it leaves two classes that
# are far apart and both well filled. Otsu's rule puts a number on that:
#
# $$\text{separation}(t) = w_0\, w_1\, (m_1 - m_0)^2$$
#
# Here $w_0$ and $w_1$ are the fractions of pixels in the dark and the bright class, and $m_0$ and
# $m_1$ are their mean values. The rule picks the $t$ with the largest separation, which is also
# called the *between-class variance*.


# %% tags=["nbval-check-output"]
def separation(values, t):
    dark, bright = values[values <= t], values[values > t]
    w0, w1 = dark.size / values.size, bright.size / values.size
    return w0 * w1 * (bright.mean() - dark.mean()) ** 2


six = np.array([1, 2, 3, 8, 9, 10])
for t in six[:-1]:
    print(f"t = {t}: separation {separation(six, t):5.2f}")

# %% [markdown]
# The cut after 3 wins. Now try every threshold on the coins, and check the winner against
# scikit-image. The explorer's **Otsu** button goes to the same place.
#
# Two things recur in every lesson. An `assert` stops with an error if its claim is false, so silence
# means that it holds. `show(...)` only draws the figure, and you can skip over it.

# %%
candidates = np.arange(coins.min(), coins.max())
separations = [separation(coins, t) for t in candidates]
otsu = candidates[np.argmax(separations)]
assert otsu == threshold_otsu(coins)

show(
    Chart("Otsu's score", "threshold", "separation", Line(candidates, separations), threshold=otsu),
    Picture(f"coins > {otsu}", Photo(coins), Selection(coins > otsu)),
    caption=f"The separation peaks at {otsu}. That keeps the coins, and a corner of cloth too.",
    alt="A hill-shaped curve with its peak marked, beside the coins selected at that threshold.",
)

# %% [markdown]
# ## How good is a mask?
#
# To score a mask $A$ we need the right answer $B$, called the **truth**. Write $|A|$ for the number
# of pixels in $A$, $A \cap B$ for the pixels in both, and $A \cup B$ for those in either. Two scores
# are common, **intersection over union** (IoU) and **Dice**:
#
# $$\text{IoU} = \frac{|A \cap B|}{|A \cup B|} \qquad \text{Dice} = \frac{2\,|A \cap B|}{|A| + |B|}$$
#
# Both are 1 for a perfect mask, and 0 for one that misses entirely. On masks, `&` gives the pixels
# in both, `|` those in either, and `sum` counts them.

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
# This photo is simulated, so its truth is known exactly. Cover the striped ball as well as you can.
# You will use these tools in every lesson:
#
# | Tool | How |
# |---|---|
# | Rectangle, Lasso | Drag. Each new shape adds to the drawing. |
# | Polygon | Click each corner, then the first one again. |
# | Brush, Eraser | Drag. The small slider sets the size. |
# | Undo, Clear | Take back one step, or start afresh. |
# | Enlarge | Gives the first picture the whole window, for fine work. Press it again to go back. |
#
# **Predict:** what IoU does the tightest square around a round ball score? Press **Clear** and
# draw it.
#
# <details><summary>Answer</summary>
#
# About 0.8: a circle's area over its square's is $\pi/4$. So a crude mask can score well.
#
# </details>

# %%
balls, ball_numbers = still_life()  # the photo, and its truth: 0 for the table, 1 to 3 for a ball
striped = ball_numbers == 2
rough = Polygon([(145, 150), (190, 210), (262, 190), (255, 105), (180, 90)])
DrawingExplorer(balls, rough, truth=striped)

# %% [markdown]
# Shapes can be typed too, which helps if you have no mouse or want the same result every time.
# A `Rectangle` includes its bottom row and right column. `rasterize` paints a shape as 1 on a
# background of 0, and `> 0` makes that a mask.

# %%
square = rasterize(Rectangle(top=140, left=85, bottom=270, right=215), balls.shape) > 0
print(f"The tightest square scores IoU {iou(square, striped):.2f}.")
assert abs(iou(square, striped) - np.pi / 4) < 0.02

# %% [markdown]
# Why not simply count the pixels that are right? Because most pixels are background. A mask that
# finds nothing at all looks good by that count.

# %%
nothing = np.zeros_like(striped)
right = np.mean(nothing == striped)
print(f"An empty mask: {right:.0%} of pixels right, IoU {iou(nothing, striped)}.")
assert right > 0.8

# %% [markdown]
# ## Where thresholds fail
#
# A threshold sees one number for each pixel, and nothing of where the pixel lies. When the light is
# uneven, object and background share the same numbers.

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
    caption="The lit cloth falls inside the range of the dim coin. No threshold can part them.",
    alt="The coins with two patches marked, and two histograms of which one spans the other.",
)
assert np.percentile(coins[dim_coin], 10) < np.percentile(coins[lit_cloth], 1)
assert np.percentile(coins[lit_cloth], 99) < np.percentile(coins[dim_coin], 90)

# %% [markdown]
# The rest of the course is three ways out:
#
# - Measure something that the light does not change: **color**, in lessons 1 and 2.
# - Let **neighbors** help each other decide: the random walker, in lesson 3.
# - Look for a **short outline** between regions that differ in any way: snakes, in lessons 4 to 7.
#
# ## Exercises
#
# Replace each `...`, run that cell, then run the check beneath it.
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
# ### 2. Dice from IoU (medium)
#
# The two scores always rank masks in the same order, because one follows from the other. Return Dice,
# given the IoU `score`. Start from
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
# ### 3. Undo the lighting (hard)
#
# A wide blur of the image estimates the light that falls around each pixel. Return the mask of the
# pixels that are more than `margin` brighter than that estimate. Blur with
# `gaussian_filter(array, sigma)`, whose `sigma` is the blur's width in pixels.
#
# Take care: `image` holds 8-bit whole numbers (`uint8`), in which 3 − 5 wraps around to 254. The
# blur of such an array loses its decimals, too.


# %%
def brighter_than_surroundings(image, sigma, margin):
    # BEGIN SOLUTION
    values = image.astype(float)
    return values - gaussian_filter(values, sigma) > margin
    # END SOLUTION


# %%
check.brighter_than_surroundings(brighter_than_surroundings)

# %% [markdown]
# <details><summary>When it passes, try it on the coins</summary>
#
# Run this in a new cell. The slider is now your `margin`. Is the lit corner of cloth still a problem?
#
# ```python
# ThresholdExplorer(coins - gaussian_filter(coins.astype(float), 30))
# ```
#
# </details>
#
# ## Your own image
#
# Press **Upload** and choose a photo; writing on paper works well, with *keep* set to *darker*. The
# photo goes only to the Python that runs this notebook. A large one is shown smaller, and
# **Save mask** gives you the full size.

# %%
mine = ThresholdExplorer(sample("text")[:, :220])
mine.set(keep="darker", threshold=95)
mine

# %% [markdown]
# In code, `image = load_image("photo.jpg")` reads a file, and `save_mask("mask.png", mine.mask)`
# writes a mask. Import both from `segtools`.
#
# ## Key points
#
# - An image is an array indexed by (row, column). A mask is a Boolean array of the same size.
# - Otsu's threshold is the one that best separates two classes in the histogram.
# - IoU and Dice measure overlap with the truth. The share of right pixels flatters a poor mask.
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

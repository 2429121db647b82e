# %% [markdown]
# # 9 · Count and measure
#
# **90 minutes.** You need only [lesson 0](00_pixels_and_thresholds.ipynb).
#
# A mask is seldom the goal. A biologist wants to know how many cells there are, and how large. This
# lesson goes from a microscope's image to a table in micrometers. After it you can **correct** uneven
# light, **clean** a mask with morphology, **separate** touching objects with the watershed,
# **measure** them, **score** a count, and **process** a whole folder.

# %%
import heapq
import sys

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage.color import label2rgb
from skimage.feature import peak_local_max
from skimage.filters import threshold_local, threshold_otsu
from skimage.measure import label, regionprops_table
from skimage.segmentation import clear_border, find_boundaries, watershed
from tqdm import tqdm

from segtools import (
    brightness,
    count_objects,
    iou,
    load_image,
    load_labels,
    measure_objects,
    object_scores,
    sample,
    sample_folder,
    save_table,
)
from segtools.exercises import counting as check
from segtools.widgets import CountExplorer, FloodExplorer

# %% tags=["image"]
# Swap the image here, for instance for load_image("mine.tif"), and give its pixel size.
photo = sample("nuclei")
pixel = 0.65  # micrometers. This image came with none, so we suppose a usual one.
gray = brightness(photo).astype(float)  # the steps below take the objects to be the bright part

# %% [markdown]
# ## Count the nuclei
#
# These cells were treated with a dye that binds to DNA and glows, so each bright oval is one nucleus.
# The function `count_objects` has found and numbered them. Click a nucleus to find it in the chart,
# or click in the chart to find the nucleus. The mouse wheel zooms.
#
# **Predict:** the histogram has a tail of very small areas. Where in the image are those objects?
#
# <details><summary>Answer</summary>
#
# Most lie along the border. They are ordinary nuclei, of which the camera saw only a part. We will
# have to leave them out when we measure sizes.
#
# </details>

# %%
explorer = CountExplorer(photo, spacing=pixel, unit="µm")
explorer

# %% [markdown]
# No method is always right, so you can correct this one with **Split**, **Merge**, **Add** and
# **Delete**. To find mistakes, chart *length* against *width*, and click the points that lie far from
# the rest. The next cell reads the explorer, with your corrections.

# %%
print(f"{explorer.result.count} objects, with these measurements:")
print(*explorer.result.table, sep=", ")

# %% tags=["claim"]
smallest = np.argsort(explorer.result.table["area"])[:12]
assert explorer.result.table["on_border"][smallest].mean() > 0.7

# %% [markdown]
# In the rest of the lesson we build such a count ourselves, one step at a time, with SciPy and
# scikit-image. Those are the functions that you will use after this course. We will often look at a
# few images side by side, so here is a helper for that.


# %%
def side_by_side(images):
    """Show a dictionary of images, with the keys as titles."""
    _, axes = plt.subplots(1, len(images), figsize=(10, 3), layout="constrained")
    for ax, (title, image) in zip(axes, images.items(), strict=True):
        ax.imshow(image, cmap="gray")
        ax.set(title=title, xlabel="column", ylabel="row")
    plt.show()


# %% [markdown]
# ## Uneven light
#
# Lesson 0 ended with a failure: one threshold cannot serve a whole image if the background is
# brighter in one place than the objects are in another. In the next image, stray light has fallen on
# the lower left corner.
#
# A **local threshold** compares each pixel with a weighted mean of its own neighborhood, in which
# nearer pixels count more, plus a margin that keeps the noise out. The neighborhood must be wider
# than an object. If it were not, the middle of a nucleus would be compared with nothing but the same
# nucleus. (`threshold_local` *subtracts* its `offset`, so our margin of 10 is written −10.)

# %% alt="Nuclei beside a wide glow. Otsu's mask is the glow, and the local threshold's is the nuclei."
glow = load_image(sample_folder("nuclei") / "glow.png").astype(float)
by_otsu = glow > threshold_otsu(glow)
by_neighborhood = glow > threshold_local(glow, block_size=41, offset=-10)
side_by_side({"Image": glow, "Otsu's threshold": by_otsu, "Local threshold": by_neighborhood})

# %% [markdown]
# Otsu's method has segmented the glow, and the local threshold has found the nuclei.
#
# ## Morphology: erosion and dilation
#
# A fresh mask usually has specks where there is no object, and holes where there is one.
# **Mathematical morphology** cleans it by shape. Choose a small shape, called the **structuring
# element** or *footprint*. Ours is a 3 × 3 square. Center it on each pixel in turn:
#
# - **Erosion** keeps the pixel if *all* the pixels under the square are in the mask. Objects shrink.
# - **Dilation** keeps the pixel if *any* pixel under the square is in the mask. Objects grow.
#
# Each changes the size of every object, which would spoil our measurements. So they are used in
# pairs, where the second gives back what the first took, except for whatever vanished altogether:
#
# - **Opening** is erosion and then dilation. It removes whatever the square does not fit inside.
# - **Closing** is dilation and then erosion. It fills any gap that the square does not fit inside.
#
# **Predict:** the mask on the left below has a speck, a thin bridge and a hole. Which of the three
# will opening remove, and which will closing?
#
# <details><summary>Answer</summary>
#
# Opening removes the speck and the bridge, which are too thin to hold the square. Closing fills the
# hole. Neither moves the straight sides of the two blocks.
#
# </details>

# %% alt="Two blocks with a bridge, a speck and a hole, then eroded, dilated, opened and closed."
toy = np.zeros((15, 19), bool)
toy[5:12, 2:9] = toy[6:11, 13:17] = True  # two blocks
toy[8, 9:13] = toy[1, 14] = True  # a bridge and a speck
toy[8, 5] = False  # a hole

square = np.ones((3, 3), bool)
side_by_side(
    {
        "Mask": toy,
        "Erosion": ndimage.binary_erosion(toy, square),
        "Dilation": ndimage.binary_dilation(toy, square),
        "Opening": ndimage.binary_opening(toy, square),
        "Closing": ndimage.binary_closing(toy, square),
    }
)

# %% [markdown]
# The same operations work on gray images, with the *minimum* under the footprint in place of "all",
# and the *maximum* in place of "any". That gives a second cure for uneven light. An opening with a
# footprint wider than any nucleus removes all the nuclei, and leaves the background. The image minus
# its opening is called the **top-hat** transform. Its background is level, so one threshold serves
# again, and its values are fit to measure brightness with.

# %% alt="The opening holds only the glow, the top-hat only the nuclei, and its threshold finds them."
background = ndimage.grey_opening(glow, size=25)
top_hat = glow - background
level_mask = top_hat > threshold_otsu(top_hat)
side_by_side({"Opening": background, "Top-hat": top_hat, "Otsu's threshold of it": level_mask})

# %% tags=["claim"]
glow_truth = load_labels(sample_folder("nuclei-truth") / "glow.png") > 0
assert iou(by_otsu, glow_truth) < 0.15 and iou(by_neighborhood, glow_truth) > 0.55
assert iou(level_mask, glow_truth) > 0.4
toy_opened, toy_closed = ndimage.binary_opening(toy, square), ndimage.binary_closing(toy, square)
assert label(toy_opened).max() == 2 and not toy_opened[8, 5] and toy_closed[8, 5]

# %% [markdown]
# ## From a mask to objects: connected components
#
# A mask says which pixels are nucleus, but not which nucleus. A **connected component** is a set of
# mask pixels that can all be reached from one another by steps between neighbors. `label` gives each
# component a number, and returns a **label image**: 0 on the background, 1 on the first object, 2 on
# the second. Its largest value is the count.
#
# We must say what a neighbor is. With `connectivity=1`, a pixel has the 4 neighbors that share a side
# with it. With `connectivity=2`, it has 8, since corners count too.

# %% tags=["nbval-check-output"]
tiny = np.array([[1, 1, 0, 0, 1], [0, 0, 1, 0, 1]])
print(label(tiny, connectivity=1), label(tiny, connectivity=2), sep="\n\n")

# %% [markdown]
# Now for the real image. We blur it slightly against the noise, threshold it, clean the mask and
# label it. `label2rgb` gives each label a color.


# %%
def foreground(gray):
    smooth = ndimage.gaussian_filter(gray.astype(float), 1)
    return ndimage.binary_opening(smooth > threshold_otsu(smooth), square)


def colored(labels):
    return label2rgb(labels, colors=plt.colormaps["tab20"].colors)


# %% alt="A close-up of nuclei, their mask, and its components. Touching nuclei share one color."
mask = foreground(gray)
components = label(mask, connectivity=1)
print(components.max(), "components")

rows, columns = gray.shape
close_up = np.s_[int(0.3 * rows) : int(0.62 * rows), int(0.7 * columns) :]
side_by_side(
    {"Close-up": gray[close_up], "Mask": mask[close_up], "Labels": colored(components[close_up])}
)

# %% [markdown]
# The mask is good, and yet the count is too low. Nuclei that touch form one component. A higher
# threshold is no cure, since it would lose the dim nuclei before it parted the bright ones. We
# recognize two touching nuclei by their *shape*: two wide parts with a narrow waist. We need a way
# to compute that.
#
# ## The distance transform
#
# The **distance transform** gives each pixel of the mask its distance to the nearest background
# pixel. It is large in the middle of a wide part, and small in a waist. Here it is for two small
# blocks that touch.

# %% tags=["nbval-check-output"]
pair = np.zeros((7, 13), bool)
pair[1:6, 1:6] = pair[1:6, 7:12] = pair[3, 6] = True
pair_distance = ndimage.distance_transform_edt(pair)
print(pair_distance.round(1))

# %% [markdown]
# There is one component, but there are two peaks of height 3, with a pass of height 1 between them.
# So we can count peaks instead of components. It remains to decide which pixels go with which peak.
#
# ## The watershed
#
# Turn the distance map upside down, and think of it as a landscape. Each peak is now the bottom of a
# valley. Put a **marker** in each valley: a spring, with water of its own color. Now let the water
# rise everywhere at the same rate. Each lake spreads over the pixels that it touches, lowest first,
# and where two lakes meet they stop. The area that a lake has taken in the end is its **catchment
# basin**, and the line between two basins is a **watershed**, as in geography.
#
# Below we stop the flood at three heights, by letting it onto only those pixels that are low enough.

# %% tags=["nbval-check-output"]
landscape = -pair_distance
springs = label(landscape == -3)
for height in (-3, -2, -1):
    print(f"Water at {height}:")
    print(watershed(landscape, springs, mask=landscape <= height)[1:-1])

# %% [markdown]
# The two lakes meet in the waist, which is where we wanted the cut. Notice that the watershed makes
# exactly one object for each marker. *The markers decide the count*, and the flood only draws the
# boundaries.
#
# For markers we take the peaks of the distance map. `peak_local_max` finds them, and keeps only the
# highest of any that lie within `min_distance` pixels of each other. Press **Play** to watch the flood
# on the close-up.
#
# **Predict:** what happens to the count if `min_distance` is 1? What if it is 25?
#
# <details><summary>Answer</summary>
#
# At 1, every small bump on the ridge of a long nucleus becomes a marker, and nuclei are cut in pieces.
# That is **over-segmentation**. At 25, a peak suppresses those of the nuclei next to it. They are
# merged with it, which is **under-segmentation**, or are never flooded at all. Click one of them to
# give it a marker by hand.
#
# </details>

# %%
flooding = FloodExplorer(gray[close_up], min_distance=9)
flooding

# %% [markdown]
# Here is the whole pipeline, with the `min_distance` that you left on the slider.


# %%
def separate(mask, min_distance):
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, min_distance=min_distance, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[peaks[:, 0], peaks[:, 1]] = np.arange(1, len(peaks) + 1)
    return watershed(-distance, markers, mask=mask)


def draw_outlines(ax, image, labels):
    ax.imshow(image, cmap="gray")
    ax.imshow(find_boundaries(labels)[..., None] * np.array([1, 0.6, 0, 1]))  # orange, or clear


# %% alt="The image with an outline around each object. Most touching nuclei are now apart."
labels = separate(mask, flooding.settings["min_distance"])

figure, ax = plt.subplots(figsize=(6.5, 5), layout="constrained")
draw_outlines(ax, gray, labels)
ax.set(title=f"{labels.max()} objects", xlabel="column", ylabel="row")
plt.show()

# %% tags=["claim"]
assert components.max() < 125 < labels.max() < 145
counts = [FloodExplorer(gray[close_up], min_distance=d).labels.max() for d in (1, 9, 25)]
assert counts[0] > 1.2 * counts[1] > 1.5 * counts[2]

# %% [markdown]
# ## Measure
#
# An object's area is its number of pixels times the area of one pixel. If a pixel is $s$ micrometers
# wide, lengths are multiplied by $s$, and areas by $s^2$. That number comes from the microscope, and
# not from the picture. A TIFF file often records it, and `segtools.pixel_size(path)` reads it.
#
# `regionprops_table` measures every object of a label image, and `spacing` tells it the pixel size.

# %%
table = regionprops_table(labels, gray, ["label", "area", "intensity_mean"], spacing=(pixel, pixel))
for name, column in table.items():
    print(f"{name:>15}", column[:6].round(1))

by_hand = np.bincount(labels.ravel())[table["label"]] * pixel**2
assert np.allclose(table["area"], by_hand)
assert np.allclose(measure_objects(labels, spacing=pixel)["area"], by_hand)  # segtools' own table

# %% [markdown]
# ### Objects that the border cuts
#
# A nucleus on the border has the wrong area, since part of it is out of view. `clear_border` removes
# all such objects.

# %% alt="Two histograms of area. The objects on the border account for most of the small areas."
areas = np.bincount(labels.ravel())[1:] * pixel**2
is_whole = np.isin(np.arange(1, labels.max() + 1), clear_border(labels))

figure, ax = plt.subplots(figsize=(6, 2.8), layout="constrained")
ax.hist([areas[is_whole], areas[~is_whole]], 20, stacked=True, label=["whole", "on the border"])
ax.set(xlabel="area (µm²)", ylabel="objects")
ax.legend()
plt.show()
print(
    f"Mean area: {areas.mean():.0f} µm² of all, {areas[is_whole].mean():.0f} µm² of the whole ones"
)

# %% tags=["claim"]
assert areas[is_whole].mean() > 1.04 * areas.mean()

# %% [markdown]
# Leaving them out is right for *sizes*, but wrong for *counts*: we would count too few for the area in
# view. Keeping them all counts too many, since a nucleus on the border would also be counted in the
# next field of view. The usual rule is to count the objects that touch the top or the left border, and
# not those that touch the bottom or the right.
#
# Even for sizes a small bias remains. An object of diameter $d$ lies wholly within an image of side
# $L$ only if its center is in a square of side $L - d$. So large objects are dropped more often than
# small ones. With $L = 500$, that square is 92% of the image for $d = 20$, and 85% for $d = 40$.
#
# ## How good is a count?
#
# People at the Broad Institute outlined every nucleus of our image, so we can score ourselves.
# Comparing the two counts is not enough, because a split here and a merge there cancel out. We must
# pair off objects. A found object **matches** a true one if their IoU is above 0.5. Each then covers
# more than half of the other, so no object can have two matches. That leaves three kinds of object:
#
# - $M$ matches, the *true positives*;
# - $E$ extra objects, which we found but which match nothing, the *false positives*;
# - $U$ true objects that are unmatched, the *false negatives*.
#
# **Precision** is the share of what we found that is real, and **recall** is the share of what is
# real that we found. **F1** is their harmonic mean, which is high only if both are:
#
# $$\text{precision} = \frac{M}{M + E} \qquad \text{recall} = \frac{M}{M + U} \qquad
#   F_1 = \frac{2}{1/\text{precision} + 1/\text{recall}} = \frac{2M}{2M + E + U}$$
#
# **Predict:** the watershed parted over a dozen nuclei that the connected components merged. How
# much better is its pixel IoU, the score of lesson 0?
#
# <details><summary>Answer</summary>
#
# No better at all. Both label the same mask, and pixel IoU looks only at the mask. It cannot see a
# merge or a split. If you want to count, score objects.
#
# </details>

# %%
nuclei, truth = sample("nuclei"), sample("nuclei_truth")
nuclei_mask = foreground(nuclei)
results = {
    "components": label(nuclei_mask, connectivity=1),
    "watershed": separate(nuclei_mask, 9),
    "count_objects": count_objects(nuclei).labels,
}
print(f"The truth has {len(np.unique(truth)) - 1} nuclei.")
print("                count  pixel IoU  precision  recall     F1")
for name, found in results.items():
    scores = object_scores(found, truth)
    numbers = iou(found > 0, truth > 0), scores.precision, scores.recall, scores.f1
    print("{:15}{:6}{:11.2f}{:11.2f}{:8.2f}{:7.2f}".format(name, found.max(), *numbers))

# %% tags=["claim"]
f1 = {name: object_scores(found, truth).f1 for name, found in results.items()}
assert f1["components"] + 0.04 < f1["watershed"] < f1["count_objects"] + 0.01
assert iou(results["watershed"] > 0, truth > 0) < iou(nuclei_mask, truth > 0) + 0.002

# %% [markdown]
# ## What `count_objects` adds
#
# Our pipeline has numbers to tune: the footprint, the threshold and `min_distance`. All of them follow
# from the objects' size and brightness, so `count_objects` measures those first. It shrinks the
# image by several factors, and finds the one at which the objects look most like small spots. That
# factor gives their size. Then it runs the steps that you know, with three changes:
#
# 1. The threshold is a fraction of the *nearest peak* of brightness, so dim and bright objects are
#    both found.
# 2. *Every* peak gets a marker, which over-segments on purpose. Two basins are then merged unless there
# is evidence against it: a narrow waist, a dark line between them, or a union that is large and
# unlike an ellipse.
# 3. Each outline is redrawn at about half of its own object's brightness.
#
# Here are its stages on another image. It works on a copy in which the objects are about 10 pixels
# wide.

# %% alt="Large nuclei at four stages: flattened, the distance map, many basins, and fewer after merging."
stages = count_objects(load_image(sample_folder("nuclei") / "large.png")).stages
side_by_side(
    {
        "Background removed": stages["flattened"],
        "Distance": stages["distance"],
        "Basins": colored(stages["basins"]),
        "Merged": colored(stages["merged"]),
    }
)

# %% [markdown]
# ## A whole folder
#
# An experiment gives hundreds of images, and all must be treated alike. The loop below counts each
# image of a folder, under a progress bar from `tqdm`. It also draws a **contact sheet**: every result,
# small, on one page. Look at the sheet before you trust the table. A failure that is invisible in a
# column of numbers is plain at a glance.

# %% alt="Six images of nuclei with their outlines and counts, five fluorescent and one stained purple."
paths = sorted(sample_folder("nuclei").glob("*.png"))  # or pathlib.Path("my folder").glob("*.tif")
sheet_rows = (len(paths) + 2) // 3
figure = plt.figure(figsize=(9, 2.8 * sheet_rows), layout="constrained")

tables = []
for index, path in enumerate(tqdm(paths, file=sys.stdout), start=1):
    found = count_objects(load_image(path), spacing=pixel, unit="µm")
    tables.append({"file": np.full(found.count, path.name), **found.table})
    ax = figure.add_subplot(sheet_rows, 3, index)
    draw_outlines(ax, found.image, found.labels)
    ax.set_title(f"{path.name}: {found.count}", parse_math=False)
    ax.axis("off")
plt.show()

# %% [markdown]
# Now we join the tables end to end, and save them as a CSV file, which any spreadsheet opens. There
# is one row for each object, with its file's name and whether the border cuts it, so you can still
# group and filter later. (These six images come from different microscopes. We gave them one pixel
# size only for the sake of the example.)

# %%
wanted = ["file", "label", "area", "diameter", "unit", "mean_intensity", "on_border"]
joined = {name: np.concatenate([each[name] for each in tables]) for name in wanted}
save_table("lesson-9-nuclei.csv", joined)
print(len(joined["label"]), "rows saved in lesson-9-nuclei.csv")

# %% [markdown]
# ## Where it fails
#
# Look at the stained image on the contact sheet. `count_objects` saw for itself that those nuclei are
# darker than their ground. But where they pile up, its boundaries are guesses. Everything in this
# lesson assumes objects that are roughly convex, lie side by side, and differ from the background in
# brightness or color. Two nuclei that overlap without a waist look like one, a bent one looks like
# two, and a branching cell, such as a neuron, is cut into many. For such images, people now train
# neural networks on outlined examples, such as StarDist and Cellpose, and score them with the same F1.
#
# ## Exercises
#
# ### 1. The mean area (easy)
#
# Given a label image and the width `size` of a square pixel in micrometers, return the mean area, in
# µm², of the objects that do not touch the border. Use NumPy alone.


# %%
def mean_whole_area(labels, size):
    # BEGIN SOLUTION
    pixels = np.bincount(labels.ravel())
    pixels[0] = pixels[labels[[0, -1]]] = pixels[labels[:, [0, -1]]] = 0
    return pixels[pixels > 0].mean() * size**2
    # END SOLUTION


# %%
check.mean_whole_area(mean_whole_area)

# %% [markdown]
# ### 2. Build an opening (medium)
#
# Return the opening of a Boolean `mask` by a 3 × 3 square, with NumPy alone. Take everything outside
# the image to be background.


# %%
def opened(mask):
    # BEGIN SOLUTION
    def shifts(mask):
        padded, (rows, columns) = np.pad(mask, 1), mask.shape
        return [padded[i : i + rows, j : j + columns] for i in range(3) for j in range(3)]

    return np.any(shifts(np.all(shifts(mask), axis=0)), axis=0)
    # END SOLUTION


# %%
check.opened(opened)

# %% [markdown]
# ### 3. Count the matches (medium)
#
# Return $M$: the number of pairs of an object in `labels` and an object in `truth` whose IoU is above
# 0.5. An object need not have the same number in both. Use NumPy alone. Loops are fine.


# %%
def count_matches(labels, truth):
    # BEGIN SOLUTION
    matches = 0
    for found in np.unique(labels[labels > 0]):
        for real in np.unique(truth[truth > 0]):
            a, b = labels == found, truth == real
            matches += (a & b).sum() / (a | b).sum() > 0.5
    return matches
    # END SOLUTION


# %%
check.count_matches(count_matches)

# %% [markdown]
# ### 4. Build the flood (hard)
#
# A program need not raise the water level by level. It keeps the lakes' shores in a **priority
# queue**, a list that always hands back its smallest entry. At first the queue holds the markers.
# Take out the lowest pixel. Give its label to each of its four neighbors that has none yet, and put
# those in the queue, each with its own height. Repeat until the queue is empty.
#
# `height` is the landscape, and `markers` is an integer array of the same shape, with 0 where there
# is no marker. Flood the whole image, and return its labels. In Python,
# `heapq.heappush(queue, (height, row, column))` adds an entry to a list, and `heapq.heappop(queue)`
# takes out the smallest.


# %%
def flood(height, markers):
    # BEGIN SOLUTION
    labels = markers.copy()
    queue = [(height[row, column], row, column) for row, column in np.argwhere(markers)]
    heapq.heapify(queue)
    while queue:
        _, row, column = heapq.heappop(queue)
        for r, c in [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]:
            if 0 <= r < labels.shape[0] and 0 <= c < labels.shape[1] and labels[r, c] == 0:
                labels[r, c] = labels[row, column]
                heapq.heappush(queue, (height[r, c], r, c))
    return labels
    # END SOLUTION


# %%
check.flood(flood)

# %% [markdown]
# ### 5. Experiment: precision against recall (medium)
#
# Run `separate(nuclei_mask, min_distance)` for several values from 1 to 30, and score each result with
# `object_scores(found, truth)`. Plot precision and recall against `min_distance`.
#
# Which of the two suffers more at each end, and why? How does the best value compare with the size of
# a nucleus, which is about 29 pixels across? What does that mean for a folder of images taken at two
# magnifications?

# %% alt="Precision is low at a small min_distance, recall at a large one, and both are high near 12."
# BEGIN SOLUTION
distances = [1, 2, 4, 6, 9, 12, 16, 22, 30]
sweep = [object_scores(separate(nuclei_mask, each), truth) for each in distances]
figure, ax = plt.subplots(figsize=(6, 2.8), layout="constrained")
ax.plot(distances, [each.precision for each in sweep], "o-", label="precision")
ax.plot(distances, [each.recall for each in sweep], "s--", label="recall")
ax.set(xlabel="min_distance (pixels)", ylabel="score")
ax.legend()
plt.show()
# END SOLUTION

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# At a small `min_distance`, precision suffers more. A nucleus with several markers is cut in pieces, of
# which at most one matches, and each of the others is an extra object. At a large one, recall suffers
# more. A nucleus near a higher peak gets no marker and is missed, while most of the objects that
# remain are still real.
#
# Both are high from about 9 to 16 pixels, which is near the radius of a nucleus. That is longer than
# the gaps between the bumps on one nucleus, and shorter than the distance between two centers. Both of
# those lengths grow with the magnification, so no one value suits a mixed folder. It should be set in
# micrometers, or from the size of the objects in each image.
# <!-- END SOLUTION -->

# %% tags=["claim"]
assert sweep[0].precision < sweep[0].recall - 0.1 and sweep[-1].recall < sweep[-1].precision - 0.2
assert min(each.f1 for each in sweep[4:7]) > 0.92
assert 27 < np.median(measure_objects(truth)["diameter"]) < 31

# %% [markdown]
# ## Your own image
#
# Press **Upload** and choose an image of separate things on a plain ground: cells, seeds, coins, or
# lentils on a sheet of paper. Put a ruler in a second photo from the same place, and you can work out
# the pixel size. If the objects come out in pieces or in clumps, type their diameter in pixels.
#
# **Save table** gives the CSV file, and **Save labels** gives a label image for Fiji or napari.

# %%
mine = CountExplorer(sample("coins"))
mine

# %% tags=["claim"]
assert mine.result.count == 24

# %% [markdown]
# `count_objects` also takes a stack of slices, with the voxel's size as in `spacing=(2, 0.65, 0.65)`.
#
# ## Key points
#
# - Level the background before you threshold, with a local threshold or a top-hat.
# - Opening removes the parts of a mask that the footprint does not fit inside. Closing fills the
#   holes and gaps that it does not fit inside.
# - Connected components merge objects that touch. The watershed of the distance transform parts them,
#   and makes one object for each marker.
# - Areas scale with the square of the pixel size. Objects on the border need a rule.
# - Pixel IoU cannot see merges or splits. Precision, recall and F1 over objects can.
# - Check a batch by eye, on a contact sheet.
#
# ## References
#
# - L. Vincent and P. Soille, "Watersheds in digital spaces: an efficient algorithm based on immersion
#   simulations", *IEEE Transactions on Pattern Analysis and Machine Intelligence*, 1991.
# - P. Bankhead, *Introduction to Bioimage Analysis*, a free book that goes further in every step.
# - The nuclei and their outlines are from J. Caicedo and colleagues, "Nucleus segmentation across
#   imaging experiments: the 2018 Data Science Bowl", *Nature Methods*, 2019, and are CC0. The coins are
#   from the Brooklyn Museum Collection.
#
# Next: [10 · Volumes](10_volumes.ipynb)

# %% [markdown]
# # 9 · Count and measure
#
# **Two classes of 80 minutes.** Break before "How good is a count?". You need only
# [lesson 0](00_pixels_and_thresholds.ipynb).
#
# A mask is seldom the goal. A biologist wants to know how many cells there are, and how large. This
# lesson goes from a microscope's image to a table in micrometers. After it you can **correct** uneven
# light, **clean** a mask with morphology, **separate** touching objects with the watershed,
# **measure** them, **score** a count, and **process** a whole folder.

# %%
import heapq

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage.color import label2rgb
from skimage.feature import peak_local_max
from skimage.filters import threshold_local, threshold_otsu
from skimage.measure import label, regionprops_table
from skimage.segmentation import clear_border, find_boundaries, watershed

from segtools import (
    brightness,
    count_objects,
    iou,
    load_image,
    load_labels,
    measure_objects,
    object_scores,
    pixel_size,
    sample,
    sample_folder,
    save_table,
)
from segtools.course.folders import measure_folder
from segtools.exercises import counting as check
from segtools.exercises import lesson_file
from segtools.plots.layers import Photo
from segtools.widgets import CountExplorer, FloodExplorer, explore

# %% tags=["image"]
# Swap the image here, and give its pixel size.
photo = sample("nuclei")  # or: load_image("mine.tif")
pixel = 0.65  # micrometers. This image came with none, so we suppose a usual one.
gray = brightness(photo).astype(float)  # the steps below take the objects to be the bright part

# %% [markdown]
# ## Count the nuclei
#
# These cells were treated with a dye that binds to DNA and glows, so each bright oval is one nucleus.
# The simplest counter takes a threshold, and gives each separate patch of the mask its own color.
#
# **Predict:** is there a threshold at which every nucleus is one patch? Move the slider, and watch
# those that touch. The mouse wheel zooms.
#
# <details><summary>Answer</summary>
#
# There is none. A low threshold joins neighbors. A high one parts a few of them, but by then the dim
# nuclei have crumbled or vanished.
#
# </details>


# %%
def patches(image, percent_of_brightest=20):
    values = ndimage.gaussian_filter(brightness(image).astype(float), 1)
    found = label(values > percent_of_brightest / 100 * np.nanmax(values))
    return {"Patches": found, "Count": f"{found.max()} patches"}


explore(patches, gray, percent_of_brightest=(1, 99))

# %% tags=["claim"]
tried = [patches(photo, percent)["Patches"] for percent in range(5, 80, 5)]
assert max(object_scores(each, sample("nuclei_truth")).recall for each in tried) < 0.9

# %% [markdown]
# In the first class we build a better count, one step at a time, with SciPy and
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
# its opening is called the **top-hat** transform. Its background is level, so its values are fit to
# measure brightness with. But the nuclei are still unequally bright, and one threshold misses the
# dimmest. We will come back to that.

# %% alt="The opening holds only the glow, and the top-hat the nuclei. Its threshold misses dim ones."
background = ndimage.grey_opening(glow, size=25)
top_hat = glow - background
level_mask = top_hat > threshold_otsu(top_hat)
side_by_side({"Opening": background, "Top-hat": top_hat, "Otsu's threshold of it": level_mask})

# %% tags=["claim"]
glow_truth = load_labels(sample_folder("nuclei-truth") / "glow.png") > 0
assert iou(by_otsu, glow_truth) < 0.15 and iou(by_neighborhood, glow_truth) > 0.55
glow_labels = load_labels(sample_folder("nuclei-truth") / "glow.png")
covered = ndimage.mean(level_mask, glow_labels, np.unique(glow_labels)[1:])
assert 5 <= np.sum(covered < 0.2) < len(covered) / 2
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
FloodExplorer(gray[close_up], min_distance=9)

# %% [markdown]
# Here is the whole pipeline, with a `min_distance` of 9.


# %%
def separate(mask, min_distance):
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, min_distance=min_distance, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[peaks[:, 0], peaks[:, 1]] = np.arange(1, len(peaks) + 1)
    return watershed(-distance, markers, mask=mask)


def draw_outlines(ax, image, labels):
    ax.imshow(Photo(image).pixels, cmap="gray")  # in 8 bits, whatever the image has
    ax.imshow(find_boundaries(labels)[..., None] * np.array([1, 0.6, 0, 1]))  # orange, or clear


# %% alt="The image with an outline around each object. Most touching nuclei are now apart."
labels = separate(mask, 9)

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

# %% alt="Two histograms of area. The objects on the border account for most of the smallest areas."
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
}
print(f"The truth has {len(np.unique(truth)) - 1} nuclei.")
print("                count  pixel IoU  precision  recall     F1")
for name, found in results.items():
    scores = object_scores(found, truth)
    numbers = iou(found > 0, truth > 0), scores.precision, scores.recall, scores.f1
    print("{:15}{:6}{:11.2f}{:11.2f}{:8.2f}{:7.2f}".format(name, found.max(), *numbers))

# %% tags=["claim"]
f1 = {name: object_scores(found, truth).f1 for name, found in results.items()}
assert f1["components"] + 0.04 < f1["watershed"]
assert iou(results["watershed"] > 0, truth > 0) < iou(nuclei_mask, truth > 0) + 0.002

# %% [markdown]
# ## A Petri dish
#
# Our pipeline does well on the image that we built it on. Here is another laboratory's: dark colonies
# of bacteria on a dish, which stands on a white table. We negate the image, to make them bright.
#
# **Predict:** what will Otsu's threshold separate from what?
#
# <details><summary>Answer</summary>
#
# The dish from the table. That is the largest contrast between large areas, and a threshold knows
# nothing of colonies. The watershed is left with one great disk.
#
# </details>

# %% alt="A dish with about 75 dark colonies. Otsu's mask is the whole dish, and so is the one object."
dish = load_image(lesson_file("petri-dish.png"))
dish_mask = foreground(-brightness(dish).astype(float))
dish_labels = separate(dish_mask, 9)
side_by_side({"Dish": dish, "Mask": dish_mask, f"Count: {dish_labels.max()}": colored(dish_labels)})

# %% tags=["claim"]
assert dish_mask.mean() > 0.7 and dish_labels.max() == 1

# %% [markdown]
# ## Every threshold at once
#
# The dish and the dim nuclei fail for one reason: no single threshold suits every object. So let each
# object have its own. Take a row of pixels with a dim object on the left, and on the right a bright
# one that lies on a hill of stray light. The hill is higher than the dim object.
#
# Lower a threshold from the top. Regions appear, grow and join, and each is a **candidate** for an
# object. A candidate either lies within another or is clear of it, so together they form a tree, the
# **component tree**. Each colored line below is a candidate, drawn at its threshold.

# %% alt="A row of pixels with a low bump, and a tall one on a hill. Nested lines mark the candidates."
row = np.array([0, 0, 3, 3, 0, 0, 1, 2, 3, 4, 4, 4, 9, 9, 4, 4, 4, 3, 2, 1, 0])
candidates = {}
for threshold in range(row.max()):
    for (piece,) in ndimage.find_objects(label(row > threshold)):
        candidates[piece.start, piece.stop] = threshold

figure, ax = plt.subplots(figsize=(6, 2.6), layout="constrained")
ax.bar(range(len(row)), row, width=1, color="lightgray")
for (start, stop), threshold in candidates.items():
    ax.plot([start - 0.5, stop - 0.5], [threshold + 0.5] * 2, linewidth=3)
ax.set(xlabel="pixel", ylabel="gray level")
plt.show()

# %% [markdown]
# What marks an object is not its brightness, but a steep outline. A candidate's **edge** is the slope
# on its outline, over the slope that noise and light make anywhere, which here is 1. Its **gain** is
# its area times $(\ln \text{edge})^4$. The logarithm is 0 for an outline that is no steeper than
# usual, and the power lets a small, clear object outweigh a large, vague one.

# %% tags=["nbval-check-output"]
for start, stop in candidates:
    edge = np.sqrt((row[start] - row[start - 1]) * (row[stop - 1] - row[stop]))  # of both ends
    gain = (stop - start) * np.log(edge) ** 4
    print(f"pixels {start:2} to {stop - 1:2}: edge {edge:.0f}, gain {gain:4.1f}")

# %% [markdown]
# Now keep the candidates with the largest total gain that do not overlap. The tree makes that easy:
# from the smallest to the largest, keep a candidate if it gains more than the best choice within it. Both objects
# are kept, each at its own threshold, and the hill is not.
#
# `count_objects` does this in two or three dimensions. It cuts the regions that it keeps at their
# waists with a watershed, in which every peak gets a marker, and basins with no real waist between
# them are merged into *parts*.
#
# It must still decide what to look for: bright things, dark things or a color, and of what size. It
# tries each, and the parts **vote**. A vote is large for a round part with a long, sharp outline.
# Brightness adds nothing, so a glaring rim cannot outvote the colonies, and something as wide as a
# dish has no vote. Parts that are much smaller, fainter or less round than the winners are left out,
# as is lettering. Below, most parts are specks of that kind, and are not counted.

# %% alt="The dish at four stages: regions at their own levels, distances, hundreds of parts, and the colonies."
colonies = count_objects(dish)
print(colonies.count, "counted. It looked for", colonies.looked_for)
side_by_side(
    {
        "Each at its own level": colonies.stages["flattened"],
        "Distance": colonies.stages["distance"],
        "Parts": colored(colonies.stages["merged"]),
        "Counted": colored(colonies.labels),
    }
)

# %% tags=["claim"]
assert 70 <= colonies.count <= 80 and colonies.looked_for.startswith("dark")
assert colonies.stages["merged"].max() > 2 * colonies.count

# %% [markdown]
# ## Look, and correct
#
# A vote can go wrong, and an image may hold two kinds of object. So read what was looked for, under
# the picture. If it is not what you meant, drag the **Example** tool closely around one object. To
# count in a part of the image only, drag around it with **Region**. In code, these are the masks
# `example=` and `roi=`. Mend single objects with **Split**, **Merge**, **Add** and **Delete**.
#
# Click a nucleus to find it in the chart, or click in the chart to find the nucleus. To find mistakes,
# chart *length* against *width*, and click the points that lie far from the rest.

# %%
explorer = CountExplorer(photo, spacing=pixel, unit="µm")
explorer

# %%
# This reads the explorer above, with your corrections.
if explorer.has_result:
    print(f"{explorer.result.count} objects, with these measurements:")
    print(*explorer.result.table, sep=", ")

# %% [markdown]
# ## A whole folder
#
# An experiment gives hundreds of images, and all must be treated alike. `measure_folder` calls our
# function on each file, and names and skips any that it cannot read. Each file's own pixel size is
# used. Our six record none, so their sizes stay in pixels.

# %%
folder = sample_folder("nuclei")  # or: "my images"
channel = 0  # which to count, of a file that is neither gray nor a color photo


def measure(path):
    image, size = load_image(path, bands="all"), pixel_size(path)
    if image.ndim == 3 and image.shape[2] != 3 and path.suffix.lower() != ".png":
        print(f"{path.name} has {image.shape[2]} channels or planes. Counting number {channel}.")
        image = image[..., channel]
    spacing, unit = (size.spacing, size.unit) if size else (None, None)
    found = count_objects(image, spacing=spacing, unit=unit)
    print(f"{path.name}: {found.count} {found.looked_for}. {found.note}")
    step = 1 + max(found.labels.shape) // 400  # a small picture is enough to look at
    return found.table, found.image[::step, ::step].copy(), found.labels[::step, ::step].copy()


measured = measure_folder(folder, measure)

# %% [markdown]
# A **contact sheet** shows every result, small, on one page. Look at it before you trust the table. A
# failure that is invisible in a column of numbers is plain at a glance.

# %% alt="Six images of nuclei with their outlines and counts, five fluorescent and one stained purple."
sheet_rows = max((len(measured) + 2) // 3, 1)
figure = plt.figure(figsize=(9, 2.8 * sheet_rows), layout="constrained")
for index, (name, (each, small_image, small_labels)) in enumerate(measured.items(), start=1):
    ax = figure.add_subplot(sheet_rows, 3, index)
    draw_outlines(ax, small_image, small_labels)
    ax.set_title(f"{name}: {len(each['label'])}", parse_math=False)
    ax.axis("off")
plt.show()

# %% [markdown]
# Now we join the tables end to end, and write them to `lesson-9-nuclei.csv`, beside this notebook.
# Each run replaces that file, so rename one that you want to keep. There is one row for each object,
# with its file's name and whether the border cuts it, so you can still group and filter later.

# %% alt="A box plot of the whole objects' diameters in each file. Those in the file named large are the widest."
tables = [
    {"file": np.full(len(each["label"]), name), **each}
    for name, (each, _, _) in measured.items()
    if len(each["label"])
]
if tables:
    wanted = ["file", "label", "area", "diameter", "unit", "mean_intensity", "on_border"]
    joined = {name: np.concatenate([each[name] for each in tables]) for name in wanted}
    save_table("lesson-9-nuclei.csv", joined)
    print(len(joined["label"]), "rows saved in lesson-9-nuclei.csv")

    figure, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
    ax.boxplot([each["diameter"][~each["on_border"]] for each in tables])
    names = [f"{each['file'][0]} ({each['unit'][0]})" for each in tables]
    ax.set_xticklabels(names, rotation=30, ha="right", parse_math=False)
    ax.set(ylabel="diameter, in the file's unit")
    plt.show()

# %% tags=["claim"]
assert max(tables, key=lambda each: np.median(each["diameter"]))["file"][0] == "large.png"
stained = count_objects(load_image(sample_folder("nuclei") / "stained.png"))
assert stained.looked_for.startswith("dark") and stained.mask[130:150, 185:210].mean() < 0.5

# %% [markdown]
# ## Where it fails
#
# Look at the stained image on the contact sheet. `count_objects` saw for itself that those nuclei are
# darker than their ground. But it misses pale ones, and the central pile. Everything in this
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
# the pixel size. If it counts the wrong things, give it an **Example**. If a file has several stains,
# choose a *channel*.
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
# Last, here is a counter of your own, made of your `opened` and your `flood`. It works once exercises
# 2 and 4 pass. Upload the same image to it. How close can you get with the sliders?


# %%
def my_counter(image, threshold=0.45, min_distance=12, dark_objects=False):
    values = ndimage.gaussian_filter(brightness(image).astype(float), 1)
    values = -values if dark_objects else values
    mask = opened(values > values.min() + threshold * np.ptp(values))
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, min_distance=min_distance, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[peaks[:, 0], peaks[:, 1]] = np.arange(1, len(peaks) + 1)
    return {"Your objects": flood(-distance, markers) * mask, "Count": f"{len(peaks)} objects"}


explore(my_counter, sample("coins"), threshold=(0.0, 1.0), min_distance=(1, 40), dark_objects=False)

# %% [markdown]
# ## Key points
#
# - Level the background before you threshold, with a local threshold or a top-hat.
# - Opening removes the parts of a mask that the footprint does not fit inside. Closing fills the
#   holes and gaps that it does not fit inside.
# - Connected components merge objects that touch. The watershed of the distance transform parts them,
#   and makes one object for each marker.
# - When no threshold suits every object, take them all, and keep the regions with the steepest
#   outlines.
# - Areas scale with the square of the pixel size. Objects on the border need a rule.
# - Pixel IoU cannot see merges or splits. Precision, recall and F1 over objects can.
# - Check a batch by eye, on a contact sheet.
#
# ## References
#
# - L. Vincent and P. Soille, "Watersheds in digital spaces: an efficient algorithm based on immersion
#   simulations", *IEEE Transactions on Pattern Analysis and Machine Intelligence*, 1991.
# - P. Salembier, A. Oliveras and L. Garrido, "Antiextensive connected operators for image and
#   sequence processing", *IEEE Transactions on Image Processing*, 1998, for the component tree.
# - P. Bankhead, *Introduction to Bioimage Analysis*, a free book that goes further in every step.
# - The nuclei and their outlines are from J. Caicedo and colleagues, "Nucleus segmentation across
#   imaging experiments: the 2018 Data Science Bowl", *Nature Methods*, 2019, and are CC0. The coins are
#   from the Brooklyn Museum Collection. The dish is from Data Carpentry's *Image Processing with
#   Python*, CC BY 4.0.
#
# Next: [10 · Volumes](10_volumes.ipynb)

# %% [markdown]
# # 12 · Learned features
#
# **120 minutes, optional.** For two classes, do exercise 1 and break before "The same walker on
# another graph". You need lessons 3 and 8.
#
# Why learn graphs and linear systems, when neural networks exist? Because the two do different jobs. A
# network is very good at *describing* each part of a photo. Something must still turn those descriptions
# and your strokes into a segmentation, and the random walker does that with no training at all. After
# this lesson you can **describe** texture with a filter bank, **inspect** a network's features,
# **build** a graph on any features, and **judge** when learned features help and when they hurt.
#
# This lesson needs PyTorch and transformers. Colab has both. On your own computer, run
# `%pip install torch transformers` in a cell, and restart the kernel. The first run then downloads a
# model of 88 MB. No graphics card is needed. The first section works without any of this.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

from segtools import (
    Stroke,
    coffee_cup,
    cut_out,
    feature_colors,
    iou,
    learned_features,
    load_image,
    noisy_image,
    patch_vectors,
    patch_walk,
    rasterize,
    sample,
    scene,
    statistical_snake,
    texture_features,
)
from segtools.exercises import patches as check
from segtools.plots import Heat, Photo, Picture, Regions, Selection, show
from segtools.resizing import resample_labels, shrink_seeds
from segtools.widgets import FeatureCutOutExplorer, SimilarityExplorer, explore

# %% [markdown]
# ## Features that we design: a filter bank
#
# A **feature vector** is a list of numbers that describes one place in an image. So far it has been the
# pixel's color. That is of no use in this collage of one brick wall, in which an oval has been turned by
# 90°. Both regions have the same grays, and every joint is a stronger edge than the oval's outline.
#
# The explorer shows lesson 8's `cut_out` twice, from the same strokes: with color alone, and with features
# that describe the texture around each pixel. Its last panel gives like features like colors.
#
# **Predict:** how far does the object spread from its stroke with color alone?
#
# <details><summary>Answer</summary>
#
# Only over the few bricks that the stroke touches or lies close to. The joints stop the walkers, and
# the grays say nothing about which side a brick is on.
#
# </details>

# %%
brick = sample("brick")
rows, columns = np.mgrid[:320, :480]
oval = np.hypot(rows - 160, (columns - 270) / 1.3) < 100
wall = np.where(oval, brick.T[:320, :480], brick[:320, :480])
wall_strokes = [
    Stroke([(40, 50), (280, 50)], 4, label=1),
    Stroke([(120, 240), (200, 300)], 4, label=2),
]
bricks = FeatureCutOutExplorer(wall, wall_strokes, describe=texture_features, truth=oval)
bricks

# %% tags=["claim"]
assert iou(bricks.preview.by_color.mask, oval) < 0.4 and iou(bricks.mask, oval) > 0.8

# %% [markdown]
# What differs between the regions is the direction of the joints, and a **filter** can measure that. Blur
# the image with a Gaussian of width $\sigma$, and take its derivative in one direction. The response is
# large, positive or negative, at edges that cross that direction. Square it, so that both signs count,
# and average it over a neighborhood a little wider than one brick. The result is called the filter's
# **energy**, which has nothing to do with the energy that a graph cut minimizes. We divide it by its mean and take $\log(1 + \cdot)$, so that a few strong edges do not
# outweigh all the rest.


# %%
def log_energy(gray, sigma, order):
    response = sigma * ndimage.gaussian_filter(gray / 255, sigma, order)  # order 1 is a derivative
    energy = ndimage.gaussian_filter(response**2, 12)
    return np.log1p(energy / energy.mean())


across, down = log_energy(wall, 1.4, (0, 1)), log_energy(wall, 1.4, (1, 0))
show(
    Picture("Left-right derivative", Heat(across, "log energy")),
    Picture("Up-down derivative", Heat(down, "log energy")),
    Picture("Their difference", Heat(down - across, "difference")),
    caption="The upright joints outside the oval excite one filter, and the level joints inside it the "
    "other. In the difference, the oval is plain to see.",
    alt="Three maps: an oval that is dark, the same oval bright, and a bright oval on a mottled ground.",
)

# %% tags=["claim"]
assert iou(down - across > 0.5, oval) > 0.7
assert np.corrcoef(down.ravel(), texture_features(wall)[..., 6].ravel())[0, 1] > 0.97

# %% [markdown]
# A set of such filters is a **filter bank**. `texture_features` has twelve, for four directions at three
# widths, so it gives every pixel a vector of twelve numbers. Any array of shape (rows, columns, channels)
# can be passed as `cut_out(image, seeds, features=...)`, at any resolution.
#
# ## Features that a network has learned
#
# We chose those filters because we knew what set the regions apart. But which filters would tell that white
# china, red glaze and brown coffee are all one thing, and that brown wood is another?
#
# Nobody knows how to write them down, so they are learned. **DINOv2** is a neural network published by
# Maxime Oquab and colleagues in 2023. It cuts a photo into **patches** of 14 × 14 pixels (we resize
# the photo so that there are about 1,200), and gives each patch a vector of 384 numbers. The network is a *vision transformer*: in each of its twelve layers, every
# patch updates its vector from those of all the other patches. So a vector describes the patch in its
# context, and not just its own pixels.
#
# Its training was **self-supervised**, which means that nobody labeled anything. Among other things, it
# had to give matching descriptions to different crops of the same photo, over 142 million photos. We use
# the smallest version as it is, and train nothing.

# %% tags=["needs-torch"]
cup, truth = coffee_cup()  # the outline is model-labelled, as in lesson 8
features = learned_features(cup)  # about a second, once the model is loaded
print(f"{cup.shape[:2]} pixels became {features.shape[:2]} patches of {features.shape[2]} numbers")

# %% [markdown]
# We cannot look at 384 channels, so here are two ways to get an idea of them.
#
# **As colors.** Principal component analysis finds the directions in which the vectors vary most. They are
# the eigenvectors of their covariance matrix, as in lesson 8's whitening. We show the first three as red,
# green and blue, so patches with similar vectors get similar colors in the picture.
#
# **By similarity.** Subtract the mean of all the vectors, which is what all patches have in common, and
# scale each to length 1. The dot product of two such unit vectors is the cosine of the angle between them.
# This **cosine similarity** is 1 for patches that are described alike, and near 0 for unrelated ones.
#
# **Predict:** the dot lies on the left side of the saucer. Which is more similar to it: the saucer's
# far side, beyond the cup, or the wood close by? Then click the spoon, the rim and the table.
#
# <details><summary>Answer</summary>
#
# The far side of the saucer. The features follow what a patch is part of, more than where it lies. They
# are particular, too: the saucer's rim and its hollow count as different parts.
#
# </details>

# %%
similar = SimilarityExplorer(cup, (250, 130))
similar

# %% tags=["claim"]
assert similar.result[220, 410] > similar.result[290, 60] + 0.5

# %% [markdown]
# Here is that similarity in plain NumPy, for the dot on the saucer:

# %% alt="A coarse map of cosine similarity, in which the saucer is a bright ring."
centered = features - features.mean(axis=(0, 1))
unit = centered / np.linalg.norm(centered, axis=2, keepdims=True)
patch = 250 * unit.shape[0] // 400, 130 * unit.shape[1] // 600
cosine = unit @ unit[patch]

plt.figure(figsize=(6, 3.5))
plt.colorbar(plt.imshow(cosine), label="cosine similarity")
plt.gca().set(xlabel="patch column", ylabel="patch row", title="Similarity to one patch")
plt.show()

# %% tags=["claim"]
assert np.allclose(resample_labels(cosine, cup.shape), similar.result, atol=1e-4)

# %% [markdown]
# ## The same walker on another graph
#
# Lesson 3's walker never needed a grid. It needs nodes, and a weight between them. So let each patch be a
# node, and join *every* two patches $i$ and $j$, however far apart they lie, with the weight
#
# $$w_{ij} = \exp\left(-\beta\, \lVert f_i - f_j \rVert^2\right)$$
#
# Here $f_i$ is patch $i$'s centered unit vector, and $\beta = 5.5$. For unit vectors,
# $\lVert f_i - f_j \rVert^2 = 2 - 2 f_i \cdot f_j$, so the weight depends only on the cosine similarity. A
# cosine of 0.9 gives the weight 0.33, a cosine of 0.5 gives 0.004, and 0 gives 0.00002.
#
# The probabilities $x$ then obey the system that we know, $L_{uu}\, x_u = -L_{um}\, x_m$, where $L$ is the
# graph Laplacian, $u$ stands for the unmarked patches and $m$ for the marked ones. With 1,200 patches it
# is small enough for `np.linalg.solve`. You will write it in exercise 3.
#
# Why walk at all, when we could give each patch the label of the most similar marked patch? Take eight
# patches whose unit vectors have only two numbers, so that each is an angle. The object's stroke covers
# the patch at 0°, and the background's the one at 170°.

# %% tags=["nbval-check-output"]
angles = np.array([0, 25, 50, 75, 100, 160, 170, 180])
f = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
W = np.exp(-5.5 * (2 - 2 * f @ f.T)) - np.eye(8)  # a patch is not its own neighbor

x = np.zeros(8)
for _ in range(5000):  # repeat the weighted mean until it settles
    x = W @ x / W.sum(axis=1)
    x[0], x[6] = 1, 0
print("angle              ", *(f"{angle:4}" for angle in angles))
print("nearer to object?  ", *(" yes" if near else "  no" for near in f @ f[0] > f @ f[6]))
print("walker's P(object) ", *(f"{value:.2f}" for value in x))

# %% tags=["claim"]
assert x[4] > 0.9 and f[4] @ f[0] < f[4] @ f[6]
assert np.allclose(np.exp(-5.5 * (2 - 2 * np.array([0.9, 0.5, 0]))), [0.33, 0.004, 2e-5], rtol=0.2)

# %% [markdown]
# The patch at 100° is nearer to the background's seed, 70° away, than to the object's. But a chain of
# steps of 25° leads from it to the object, while any path to the background must jump 60°, to the patch at 160°.
# The walker follows the
# chain. In a photo, such a chain leads from the saucer up the side of the cup, to its rim and the coffee.
# Using unmarked data in this way is called **semi-supervised learning**, or **label propagation**.
#
# `patch_walk` does this on the real features, and like lesson 8 it takes the photo's frame for a faint
# background stroke. Its answer is as coarse as the patches. So `cut_out` uses it as the *prior* in Bayes'
# rule: it multiplies the color likelihood at each pixel, and the guided walker finds the exact outline.

# %%
strokes = [
    Stroke([(60, 540), (370, 520)], radius=4, label=1),
    Stroke([(200, 110), (330, 260)], radius=4, label=2),
]
seeds = rasterize(strokes, cup.shape)
on_patches = resample_labels(patch_walk(features, seeds)[1], cup.shape)
on_pixels = cut_out(cup, seeds, features=features).mask
colored = Photo(feature_colors(features, cup.shape))
show(
    Picture("Features, and the strokes", colored, Regions(seeds, opacity=1)),
    Picture("Walk on patches", Heat(on_patches, "P(object)", 0, 1)),
    Picture("Then on pixels", Photo(cup), Selection(on_pixels)),
    caption="The patches decide what belongs to the object, and the pixels decide where its outline runs.",
    alt="A blocky false-color cup, a blocky map that is bright on cup and saucer, and a clean cut-out.",
)

# %% tags=["claim"]
blocky = max(iou(on_patches > level, truth) for level in np.arange(0.1, 1, 0.05))
assert 0.88 < blocky < iou(on_pixels, truth) - 0.02, blocky

# %% [markdown]
# ## The gain
#
# The features are computed once for each photo, so a new stroke costs only the two walks.
#
# **Predict:** the object's stroke touches only the saucer, and in lesson 8 that lost the cup. What
# happens with features? And if you press **Clear** and mark only the spoon as object, with background
# strokes on the saucer and the table?
#
# <details><summary>Answer</summary>
#
# With features the cup is found too, because it is described more like the saucer than like the table. The spoon
# alone works too. The network has no fixed idea of what *the* object is: your strokes decide.
#
# </details>

# %%
explorer = FeatureCutOutExplorer(cup, strokes, truth=truth)
explorer

# %% tags=["claim"]
assert iou(explorer.preview.by_color.mask, truth) < 0.85 and iou(explorer.mask, truth) > 0.97
spoon = [strokes[0], Stroke([(200, 110), (330, 260)], 4, 1), Stroke([(260, 360), (305, 360)], 4, 2)]
found = cut_out(cup, rasterize(spoon, cup.shape), features=features).mask
assert found[255:310, 340:390].mean() > 0.9 and found.mean() < 0.05

# %% [markdown]
# One photo proves little. On 50 cluttered everyday photos of the PASCAL VOC collection, with one stroke for each object
# and one for the background, these features raise the mean IoU by about 0.1. **Segment Anything** (SAM), a
# network that was trained on a vast number of outlines for just this task, gains about 0.06 more. That is for its
# smallest version, SAM 2.1 tiny, which takes about four times as long to look at a photo.
#
# ## Where learned features lose
#
# **Thin parts.** A patch is 14 pixels wide, so the walk on patches cannot draw a line that is 4 pixels wide.
# It either misses the line or makes it far too thick. In `cut_out` the color likelihood wins much of such a
# part back, if its color is distinct and your stroke has shown it. But then color alone does better still.
#
# **Images unlike the training photos.** In radar speckle the evidence is statistical: the regions differ in
# the distribution of thousands of noisy values. The snake of lesson 5 is built on exactly that model.

# %%
radius, turn = np.hypot(rows - 160, columns - 270), np.arctan2(rows - 160, columns - 270)
wheel = (radius < 30) | ((radius < 140) & (np.abs(np.sin(4 * turn)) * radius < 10))
grain = np.random.default_rng(0).normal(0, 8, (320, 480, 3))
spokes = (np.where(wheel[..., None], (170, 150, 110), (110, 125, 160)) + grain).astype(np.uint8)
on_hub = rasterize([wall_strokes[0], Stroke([(150, 260), (170, 280)], 4, label=2)], wheel.shape)

clover = scene("clover", (166, 230))
speckle = noisy_image(clover, "gamma", distance=0.05)
dabs = [Stroke([(155, 15), (155, 215)], label=1), Stroke([(45, 55), (60, 100)], label=2)]
on_clover = rasterize([*dabs, Stroke([(32, 185)], label=2)], clover.shape)  # a dab on each piece

spoke_features = learned_features(spokes)
on_spokes = resample_labels(patch_walk(spoke_features, on_hub)[1], wheel.shape)
by_features = cut_out(speckle, on_clover, features=learned_features(speckle))
results = [
    ("Color alone", spokes, wheel, cut_out(spokes, on_hub).mask),
    ("Learned features alone", spokes, wheel, on_spokes > 0.5),
    ("Snake", speckle, clover, statistical_snake(speckle, on_clover == 2).mask),
    ("With learned features", speckle, clover, by_features.mask),
]
show(
    *(
        Picture(
            f"{name}: IoU {iou(mask, true):.2f}",
            Photo(image),
            Regions(mask, opacity=0.4, label=3),
        )
        for name, image, true, mask in results
    ),
    columns=2,
    caption="Two simulated images. Top: the patches find the hub and miss the spokes. Bottom: they blur the shape "
    "and miss its hole, where the snake follows it closely.",
    alt="A wheel found whole and then only at its hub, and a clover in speckle outlined well and roughly.",
)

# %% tags=["claim"]
scores = [iou(mask, true) for _, _, true, mask in results]
assert scores[0] > scores[1] + 0.2 and scores[2] > scores[3] + 0.05, scores
assert (
    scores[1] + 0.1 < iou(cut_out(spokes, on_hub, features=spoke_features).mask, wheel) < scores[0]
)
assert np.mean(on_spokes[wheel & (radius > 50)] > 0.5) < 0.1 and on_spokes[160, 270] > 0.5
hole = ndimage.binary_fill_holes(clover) & ~clover
assert by_features.mask[hole].mean() > 0.8 and results[2][3][hole].mean() < 0.3 and scores[2] > 0.85

# %% [markdown]
# There is a third cost. When a filter bank fails, you can work out why. When the network fails, you can look
# at its similarities, but you cannot tell what it has learned.
#
# ## Exercises
#
# ### 1. All the similarities (easy)
#
# `vectors` has one row for each of $n$ patches. Subtract the mean row, scale each row to length 1, and
# return the $n \times n$ matrix of cosine similarities.


# %%
def all_cosines(vectors):
    # BEGIN SOLUTION
    centered = vectors - vectors.mean(axis=0)
    unit = centered / np.linalg.norm(centered, axis=1, keepdims=True)
    return unit @ unit.T
    # END SOLUTION


# %%
check.all_cosines(all_cosines)

# %% [markdown]
# ### 2. The nearest marked patch (medium)
#
# Write the walker's simpler rival. `seeds` has one number for each row of `vectors`: 0 for unmarked, or the
# label 1 or 2. Return, for each patch, the label of the marked patch whose vector is nearest to its own.
# Use the vectors as they are, and NumPy alone. On a photo, an array of all the differences would take a
# gigabyte, so use $\lVert a - b \rVert^2 = a \cdot a - 2\, a \cdot b + b \cdot b$.


# %%
def nearest_label(vectors, seeds):
    # BEGIN SOLUTION
    marked = vectors[seeds > 0]
    distances = np.square(marked).sum(axis=1) - 2 * vectors @ marked.T  # a·a changes no order
    return seeds[seeds > 0][distances.argmin(axis=1)]
    # END SOLUTION


# %%
check.nearest_label(nearest_label)

# %% [markdown]
# ### 3. Walk on the patches (hard)
#
# With the same `vectors` and `seeds`, and taking each row as it is for $f_i$, build the weights $w_{ij} = \exp(-\beta \lVert f_i - f_j \rVert^2)$ and the
# Laplacian, and solve the walker's system with `np.linalg.solve`. Return every patch's probability of
# label 2. On marked patches it is exactly 0 or 1.


# %%
def walk_on_patches(vectors, seeds, beta):
    # BEGIN SOLUTION
    squares = np.square(vectors).sum(axis=1)
    W = np.exp(-beta * (squares + squares[:, None] - 2 * vectors @ vectors.T))
    L = np.diag(W.sum(axis=1)) - W
    u, x = seeds == 0, 1.0 * (seeds == 2)
    x[u] = np.linalg.solve(L[u][:, u], -L[u][:, ~u] @ x[~u])
    return x
    # END SOLUTION


# %%
check.walk_on_patches(walk_on_patches)

# %% [markdown]
# ### 4. What does β do? (medium)
#
# The next cell prepares the photo's `vectors` and `patch_seeds`. Run your `walk_on_patches` on them with
# β = 0.5, 5.5 and 12. Show each result with `plt.imshow(x.reshape(grid), vmin=0, vmax=1)`.

# %%
vectors = patch_vectors(features)  # centered, and of about unit length
grid = vectors.shape[:2]
vectors = vectors.reshape(-1, vectors.shape[2])
patch_seeds = shrink_seeds(seeds, grid).ravel()  # a patch is marked if a stroke touches it

# %% alt="Three maps of the probability. The first is nearly uniform, and the others show the cup and saucer."
# BEGIN SOLUTION
figure, axes = plt.subplots(1, 3, figsize=(11, 2.6), layout="constrained")
for axis, beta in zip(axes, [0.5, 5.5, 12], strict=True):
    shown = axis.imshow(walk_on_patches(vectors, patch_seeds, beta).reshape(grid), vmin=0, vmax=1)
    axis.set(title=f"β = {beta}", xlabel="patch column", ylabel="patch row")
figure.colorbar(shown, label="P(object)")
plt.show()
# END SOLUTION

# %% tags=["claim"]
inside, free = resample_labels(truth, grid).ravel(), patch_seeds == 0
walks = [walk_on_patches(vectors, patch_seeds, beta) for beta in (0.5, 5.5, 12)]
gaps = [x[inside & free].mean() - x[~inside & free].mean() for x in walks]
assert gaps[0] < 0.05 and 0.3 < gaps[1] < gaps[2], gaps
assert abs(walks[0][free].mean() - np.mean(patch_seeds[~free] == 2)) < 0.05

# %% [markdown]
# At β = 0.5, nearly all unmarked patches get the same probability. Why, and what decides its value? What
# changes as β grows, and what could go wrong if it were very large?

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# At β = 0.5 all weights are of a similar size, and there are far more unlike patches than like ones. So a
# walker jumps almost anywhere, and has forgotten its start long before it meets a seed. Its chance of ending
# as object is then about the object's share of the marked patches, wherever it began.
#
# As β grows, only steps between similar patches remain likely. A walker stays within its own group of
# patches until it meets that group's seeds, so the probabilities move toward 0 and 1. With a very large β,
# the single most similar pair of patches decides where a group without seeds goes, so one accidental
# resemblance can flip a whole region. In the end the weights round to 0, and the system has no unique solution.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and paint one stroke on the background and one on your object. The first result takes a
# second longer, while the network looks at the photo. The network runs on the computer that runs this
# notebook. **Save cut-out** gives the result with features, at full size.

# %% tags=["image"]
photo = sample("astronaut")  # or: load_image("mine.jpg")

# %%
scale = np.divide(photo.shape[:2], 512)  # the points below suit 512 × 512 pixels
mine = FeatureCutOutExplorer(
    photo,
    [
        Stroke([(20, 20), (200, 10)] * scale, radius=4, label=1),
        Stroke([(90, 220), (420, 150)] * scale, radius=4, label=2),
    ],
)
mine

# %% [markdown]
# ### Your walker under the mouse
#
# Once exercises 2 and 3 are right, the next cell puts your two methods beside `patch_walk`. Run it again
# to fetch your photo and strokes from above. Where do the nearest marked patch and the chain of similar
# patches disagree? `patch_walk` keeps β at 5.5, and has the frame to help it.

# %%
described = {}  # the network looks at each photo only once


def three_rules(image, seeds, beta=5.5):
    if (key := (image.shape, hash(image.tobytes()))) not in described:
        described[key] = learned_features(image)
    patches = patch_vectors(described[key])
    grid, vectors = patches.shape[:2], patches.reshape(-1, patches.shape[2])
    marks = shrink_seeds(seeds.clip(max=2), grid).ravel()
    maps = {
        "Your nearest patch": nearest_label(vectors, marks).reshape(grid) - 1,
        "Your walk": walk_on_patches(vectors, marks, beta).reshape(grid),
        "patch_walk": patch_walk(described[key], seeds)[1:].sum(axis=0),
    }
    return {name: Heat(each, "P(object)", 0, 1) for name, each in maps.items()}


# Starts from the explorer above.
my_walk = explore(three_rules, mine.image, mine.shapes, beta=(0.5, 12, 0.5))
my_walk

# %% [markdown]
# To click on the patches of your photo, paste this into a new cell:
#
# ```python
# SimilarityExplorer(mine.image)
# ```
#
# With no explorer, the whole tool is:
#
# ```python
# features = learned_features(cup)  # once for each photo
# mask = cut_out(cup, seeds, features=features).mask  # after each stroke
# ```
#
# ## Key points
#
# - A segmentation method has two parts: features that describe each place, and a rule that groups them.
# - A filter bank describes texture. A pretrained network also describes what a patch is part of.
# - The random walker works on any graph. On patches, it spreads labels along chains of similar features.
# - Coarse features decide *what* is selected, and the pixels decide *where* the outline runs.
# - Learned features are too coarse for thin parts, and lose where a statistical model of the image is right.
#
# ## References
#
# - M. Oquab and others, "DINOv2: Learning robust visual features without supervision", 2023. The model is
#   [facebook/dinov2-small](https://huggingface.co/facebook/dinov2-small).
# - X. Zhu, Z. Ghahramani and J. Lafferty, "Semi-supervised learning using Gaussian fields and harmonic
#   functions", *ICML*, 2003, solves the walker's system on a graph of feature vectors.
# - N. Ravi and others, "SAM 2: Segment anything in images and videos", 2024.
# - The coffee is by Rachel Michetti and the brick wall by CC0Textures (both CC0). The astronaut is Eileen
#   Collins (NASA, public domain).
#
# Next: [13 · Filters and edges](13_filters_and_edges.ipynb)

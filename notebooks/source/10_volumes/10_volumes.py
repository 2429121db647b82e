# %% [markdown]
# # 10 · Volumes
#
# **Two classes of 60 minutes.** You need lesson 3. The first class is about scans, and ends with
# exercises 1 and 4. The second is about the solver, from "Why a direct solve stops scaling".
#
# A CT scan, an MRI scan and a stack from a microscope are all **volumes**: many parallel slices
# through one object. Nobody wants to outline an organ on a hundred slices, and this is the task that
# the random walker was invented for. After this lesson you can **segment** a volume from strokes on
# a few slices, **measure** the result in milliliters, **explain** why that beats working slice by
# slice, **account** for voxels that are not cubes, and **say** why a volume needs another kind of
# solver than a photo does.

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from scipy.sparse.linalg import splu

from segtools import (
    OnSlice,
    Stroke,
    Volume,
    dice,
    edge_weights,
    grid_graph,
    load_labels,
    load_volume,
    random_walker,
    rasterize,
    sample,
    save_mask,
    walker_system,
)
from segtools.course.ventricles import simulated_strokes, ventricle_block
from segtools.exercises import volumes as check
from segtools.plots import Heat, Photo, Picture, Regions, show, solid_view
from segtools.widgets import VolumeExplorer, explore

# %% tags=["image"]
scan = Volume(sample("brain"), (2, 2, 2), "mm")  # or: load_volume("mine.nii.gz")

planes, rows, columns = scan.values.shape[:3]
plane, row, column = int(0.41 * planes), int(0.43 * rows), int(0.45 * columns)
on_plane = [  # a label, and (row, column) points in percent of the slice's height and width
    (1, [(3, 13), (3, 4), (11, 4)]),
    (2, [(19, 37), (48, 26), (74, 32), (76, 66), (48, 72), (19, 62)]),
    (3, [(38, 46), (48, 43.5), (57.5, 37)]),
    (3, [(38, 52.5), (48, 55), (57.5, 62)]),
]
on_column = [(28, 23), (25, 48), (35, 74), (61, 77), (73, 66), (71, 53), (56, 51), (58, 32)]
strokes = [
    *(
        OnSlice(0, plane, Stroke(np.multiply(path, (rows, columns)) / 100, 0.8, label))
        for label, path in on_plane
    ),
    OnSlice(2, column, Stroke(np.multiply(on_column, (planes, rows)) / 100, 0.8, 2)),
]

# %% [markdown]
# ## Five strokes, half a million voxels
#
# Our example is an MRI scan of the human brain. To be exact, it is the average of 152 people's scans, with
# the skull removed, which is why it is so smooth. The dark hollows in the middle are the **lateral
# ventricles**, which are filled with fluid. Doctors measure them, because they widen in several
# diseases.
#
# The explorer shows three slices at right angles. The red lines in each mark where the other two
# cross it. Move through the volume with the sliders, or choose **Pick** and click on a spot to see it
# from all three sides. You can paint on any slice, and the one that you paint on becomes the large
# picture. Label 1 is the background, label 2 is brain tissue, and label 3 is the ventricles.
#
# **Predict:** the ventricles are painted on plane 32 only. Move the *plane* slider to 40. Will they be
# found there?
#
# <details><summary>Answer</summary>
#
# Yes. On plane 40 they are separate dark spots, with no seed inside them. But they are the ends of
# two curved tubes, as the 3-D picture shows, and a walker can travel up a tube to the painted plane.
#
# </details>

# %%
explorer = VolumeExplorer(scan, strokes, slices=(plane, row, column))
explorer

# %% tags=["claim"]
labels, seeds = explorer.labels, explorer.seeds
assert 500_000 < labels.size < 600_000 and len(strokes) == 5 and (plane, column) == (32, 34)
assert dice(labels == 3, sample("brain_ventricles") > 0) > 0.88
assert np.unique(np.nonzero(seeds == 3)[0]).tolist() == [32]
assert ndimage.label(labels[40] == 3)[1] >= 3
pieces = ndimage.label(labels == 3)[0]
assert set(pieces[40].flat) - {0} <= set(pieces[seeds == 3])

# %% [markdown]
# ## Voxels and their size
#
# A volume is an array with three axes, which we call plane, row and column. Its elements are
# **voxels**, short for volume elements. Fixing one index gives a slice: `scan.values[32]` is a plane,
# and `scan.values[:, :, 34]` is a cut through all the planes at column 34.
#
# The array does not say how large a voxel is. That is the **spacing**: the distance between the
# centers of neighbors, along each axis. It is stored in the header of the scanner's file, and a
# `Volume` keeps it beside the values. In our brain it is 2 mm each way, so a voxel holds 8 mm³, and
# 125 voxels make one milliliter.

# %%
print("shape:", scan.values.shape, " spacing:", scan.spacing, scan.unit)
print("a plane:", scan.values[plane].shape, " a cut at a column:", scan.values[:, :, column].shape)

# %% [markdown]
# ## The same method, with six neighbors
#
# Nothing in lesson 3 depended on the image being flat. We needed a graph, and we solved one equation
# for each unmarked node. In a volume, a voxel is joined to **six** neighbors: four in its own plane,
# one above and one below. The weights come from the same formula, and the probability $x_i$ of
# meeting a label first is still the weighted mean of the neighbors' probabilities:
#
# $$x_i = \frac{\sum_j w_{ij}\, x_j}{\sum_j w_{ij}}$$
#
# Let us check that on a cube of 3 × 3 × 3 random values, with one seed in each of two opposite
# corners. `edge_weights` now returns three arrays, one for each axis.

# %%
cube = np.random.default_rng(0).random((3, 3, 3))
corners = np.zeros((3, 3, 3), int)
corners[0, 0, 0], corners[2, 2, 2] = 1, 2

x = random_walker(cube, corners, beta=1).probabilities[1]
deep, down, across = edge_weights(cube, beta=1, spacing=(1, 1, 1))

# The center voxel's six edges, and the probabilities at their far ends.
w = np.r_[deep[:, 1, 1], down[1, :, 1], across[1, 1, :]]
neighbors = np.r_[x[::2, 1, 1], x[1, ::2, 1], x[1, 1, ::2]]
print("weights:  ", w.round(3))
print("neighbors:", neighbors.round(3))
print(f"Their weighted mean is {w @ neighbors / w.sum():.3f}, and the center has {x[1, 1, 1]:.3f}.")
assert abs(w @ neighbors / w.sum() - x[1, 1, 1]) < 1e-4

# %% [markdown]
# ## Why not one slice at a time?
#
# We could treat each plane as a photo, and run lesson 3 on it. A plane with no strokes would then get
# no answer at all, so let us be generous and paint on every one.
#
# For a fair comparison we cut out the block around the ventricles, and let a rule do the painting. On
# each plane it marks the tissue well clear of the ventricles, and puts one dab into the left ventricle
# and one into the right. We score the results against a reference mask that was derived from the
# scan's tissue maps. The **Dice** score of lesson 0 is 1 for a perfect match.
#
# **Predict:** both methods get exactly the same seeds. Will they differ?
#
# <details><summary>Answer</summary>
#
# Yes. Alone, a plane can give only those patches of the ventricles that hold a dab.
#
# </details>

# %%
block, reference = ventricle_block()
dabs = simulated_strokes(reference, range(len(block)))

as_volume = random_walker(block, dabs).labels
by_slice = np.array(
    [random_walker(image, marks).labels for image, marks in zip(block, dabs, strict=True)]
)
volume_dice, slice_dice = dice(as_volume == 2, reference), dice(by_slice == 2, reference)

show(
    Picture("Seeds on plane 13", Photo(block[13]), Regions(dabs[13], opacity=0.8)),
    Picture("Slice by slice", Photo(block[13]), Regions(by_slice[13] == 2, label=2)),
    Picture("As a volume", Photo(block[13]), Regions(as_volume[13] == 2, label=2)),
    solid_view(f"Slice by slice: Dice {slice_dice:.2f}", by_slice, (2, 2, 2)),
    solid_view(f"As a volume: Dice {volume_dice:.2f}", as_volume, (2, 2, 2)),
    columns=3,
    caption="Slice by slice, the pieces with no dab are lost, and the solid has gaps.",
    alt="One plane with three dark patches, of which the upper one holds both dabs. Slice by slice "
    "finds that one, and the volume finds all three. Below, the two results as solids, the first "
    "one in pieces.",
)

# %% tags=["claim"]
assert volume_dice > 0.88 and slice_dice < 0.8
on_plane_13 = [reference[13], dabs[13] == 2, by_slice[13] == 2, as_volume[13] == 2]
assert [ndimage.label(mask)[1] for mask in on_plane_13] == [3, 1, 1, 3]
assert ndimage.label(as_volume == 2)[1] == 1 < ndimage.label(by_slice == 2)[1]

# %% [markdown]
# A slice through a curved object often shows several separate patches, although the object is in one
# piece. A walker that must stay in its plane cannot get from one patch to another, so each patch needs
# a seed of its own, on every plane. And since each plane is decided alone, nothing makes neighboring
# planes agree. In the volume, walkers use the connections that really exist.
#
# ## Voxels that are not cubes
#
# Many scans have fine pixels within a slice and large gaps between slices. In heart MRI, 1.5 mm
# within a slice and 10 mm between slices is usual. One step across the planes then covers much more
# ground than one step within a plane, and the walker has to know.
#
# Think of a walker that takes $n$ steps of length $h$ along one axis, each forward or back at random.
# The steps are independent, so their variances add, and its mean squared distance from the start is
# $n h^2$. We want it to spread equally fast, in millimeters, along every axis. So $n h^2$ must be
# the same for all of them: where the steps are 4 times as long, they must be 16 times as rare. Steps
# are chosen in proportion to the weights, and therefore we divide each of lesson 3's weights by the
# square of its edge's length:
#
# $$w_{ij} \;\longrightarrow\; \frac{w_{ij}}{h^2}$$
#
# Only the ratios of the weights matter, so the unit of $h$ does not.

# %%
plain = edge_weights(cube, spacing=(1, 1, 1))
thick = edge_weights(cube, spacing=(4, 1, 1))
assert np.allclose(thick[0], plain[0] / 4**2) and np.allclose(thick[1], plain[1])

# %% [markdown]
# To see the effect alone, take a simulated volume with nothing in it. It is a cube of 64 mm, cut into
# planes 4 mm apart. A small ball in the middle has label 2, and the faces of the cube have label 1.
#
# **Predict:** what shape should the surfaces of equal probability have? What shape will they have if
# we forget to pass the spacing?
#
# <details><summary>Answer</summary>
#
# Spheres, near the ball. Without the spacing they are spheres in *voxels*, which in millimeters are
# stretched across the planes.
#
# </details>

# %% alt="Two maps of probability around a central seed. With the right spacing the contours are round, and without it they are stretched across the planes."
z, y, x = np.mgrid[-32:33:4, -32:33, -32:33]  # each voxel's position in millimeters
marks = np.zeros(z.shape, int)
marks[np.maximum(abs(z), np.maximum(abs(y), abs(x))) == 32] = 1
marks[z**2 + y**2 + x**2 <= 6**2] = 2

figure, panels = plt.subplots(1, 2, figsize=(7.5, 3.4), layout="constrained")
side_views = {}
for axes, told in zip(panels, [(4, 1, 1), (1, 1, 1)], strict=True):
    side_views[told] = random_walker(np.zeros(z.shape), marks, spacing=told).probabilities[1, :, 32]
    bands = axes.contourf(x[:, 32], z[:, 32], side_views[told], np.linspace(0, 1, 11))
    axes.set(title=f"spacing={told}", xlabel="within a plane, mm", ylabel="across planes, mm")
    axes.set_aspect("equal")
figure.colorbar(bands, ax=panels, label="probability of label 2")
plt.show()

# %% tags=["claim"]
right, wrong = (view[8 + 4, 32] / view[8, 32 + 16] for view in side_views.values())
assert 0.8 < right < 1.25 and wrong > 2

# %% [markdown]
# With the right spacing the contours are round, as they must be when no direction is special. Without
# it, the walker takes a plane 16 mm away to be as near as a pixel 4 mm away, and a label reaches much
# too far across the planes.
#
# In a real scan, a wrong spacing does two things. Where a boundary is clear, the image decides and
# the labels hardly move, but where it is faint or missing, geometry decides and they do. And every
# measurement is wrong by the full factor, however good the labels are. Try it in the first explorer:
# type 8 as the *plane spacing*, and watch the milliliters.

# %% tags=["claim"]
mistaken = random_walker(block, dabs, spacing=(8, 2, 2)).mask
assert dice(mistaken, as_volume == 2) > 0.97

# %% [markdown]
# ## Where it fails
#
# A voxel records the average of whatever lies inside it. One that is half fluid and half tissue looks
# like neither, which is called the **partial volume effect**. We can imitate a scan with 8 mm slices by
# averaging our planes four at a time.

# %% alt="A side view of a dark arch in thin slices, all of it outlined, and the same arch in thick slices, where it is blocky and faint and only its top is found."
thick_block = block.reshape(-1, 4, *block.shape[1:]).mean(axis=1)
thick_reference = reference.reshape(-1, 4, *block.shape[1:]).mean(axis=1) >= 0.5
thick_dabs = simulated_strokes(thick_reference, range(len(thick_block)))
thick_mask = random_walker(thick_block, thick_dabs, spacing=(8, 2, 2)).mask
thick_dice = dice(thick_mask, thick_reference)

figure, panels = plt.subplots(1, 2, figsize=(9, 2.6), layout="constrained")
views = [(2, block, as_volume == 2, volume_dice), (8, thick_block, thick_mask, thick_dice)]
for axes, (gap, values, mask, overlap) in zip(panels, views, strict=True):
    side, inside = (each[:, :, 18].repeat(gap // 2, axis=0) for each in (values, mask))
    axes.imshow(side, cmap="gray", vmin=0, vmax=255)
    axes.contour(inside, [0.5], colors="orange", linewidths=1.5)
    axes.set(title=f"{gap} mm slices: Dice {overlap:.2f}", xlabel="row", ylabel="plane of 2 mm")
figure.suptitle("From the side. Thin parts fade and are missed, as are dark parts beyond them.")
plt.show()

# %% tags=["claim"]
assert thick_dice < volume_dice - 0.1
missed = (thick_reference & ~thick_mask)[:, :, 18]
assert thick_block[:, :, 18][missed].mean() > block[reference].mean() + 10
assert 4 * thick_mask[:, :, 18].sum() < 0.75 * (as_volume == 2)[:, :, 18].sum()

# %% [markdown]
# The right spacing cannot bring back what the scan did not record. Thin objects are also hard to
# *measure*, because so many of their voxels lie on the surface. See what happens if the boundary is
# off by just one voxel:

# %%
found = as_volume == 2
shifted = [ndimage.binary_erosion(found), found, ndimage.binary_dilation(found)]
for name, mask in zip(["one voxel thinner", "as found", "one voxel thicker"], shifted, strict=True):
    print(f"{name:18}{mask.sum():6,} voxels")

# %% tags=["claim"]
assert shifted[0].sum() < 0.5 * found.sum() and shifted[2].sum() > 1.6 * found.sum()

# %% [markdown]
# So compare two patients' volumes only if both were scanned and segmented in the same way. And
# remember that a leak can lie on a slice that you never looked at. Scroll through the result, and turn
# the 3-D picture, before you trust a number.

# %% [markdown]
# ## Why a direct solve stops scaling
#
# For a photo, `random_walker` solves its linear system by Gaussian elimination, which is called a
# **direct** method. The matrix starts out sparse, with five or seven entries in a row. But
# eliminating a node joins all of its neighbors to each other, and these new entries are called
# **fill-in**. Let us count the entries that SciPy's sparse elimination ends up with.


# %% alt="Stored entries per unknown against the number of unknowns. The curve for volumes climbs far more steeply than that for images."
def entries_per_unknown(shape):
    marks = np.zeros(shape, int)
    marks.flat[0] = 1
    weights = edge_weights(np.zeros(shape), spacing=np.ones(len(shape)))
    L_u = walker_system(grid_graph(*weights), marks).L_u
    return splu(L_u.tocsc(), permc_spec="MMD_AT_PLUS_A").L.nnz / marks.size


figure, axes = plt.subplots(figsize=(5, 3.2), layout="constrained")
fill_in = {}
for name, dimensions, sides in [("images", 2, [8, 27, 64, 125]), ("volumes", 3, [4, 9, 16, 25])]:
    fill_in[name] = [entries_per_unknown((side,) * dimensions) for side in sides]
    axes.semilogx(np.power(sides, dimensions), fill_in[name], "o-", label=name)
axes.set(xlabel="unknowns", ylabel="stored entries per unknown")
axes.legend()
plt.show()

# %% tags=["claim"]
assert fill_in["volumes"][-1] > 6 * fill_in["images"][-1]

# %% [markdown]
# The two curves have the same numbers of unknowns, so the difference comes from the shape alone. The
# best order of elimination is to cut the grid in half, to eliminate each half, and to leave the cut
# for last. By then, fill-in has joined every node on the cut to every other one. A dense system of $m$
# unknowns takes about $m^2$ numbers and $m^3$ operations.
#
# | Grid of $N$ nodes | The cut is | $m$ | Operations | For $N$ = 16 million |
# |---|---|---|---|---|
# | image | a line | $N^{1/2}$ | $N^{3/2}$ | $m$ = 4,000, and $6 \times 10^{10}$ operations |
# | volume | a plane | $N^{2/3}$ | $N^2$ | $m$ = 63,000, and $3 \times 10^{14}$ operations |
#
# The photo takes seconds. The volume would take hours, and its last step alone would need 16 GB.
#
# ### Guess, and improve the guess
#
# An **iterative** method never changes the matrix, and so has no fill-in. The simplest one, **Jacobi's
# method**, starts from any guess and replaces each value by the weighted mean of its neighbors, again
# and again. Here it is on a chain of 61 nodes with equal weights and a seed at either end. The exact
# answer is a straight line. We move each value only halfway to the mean, because otherwise a zigzag
# would just flip over in every sweep.

# %% alt="A noisy guess becomes smooth after 10 sweeps, but is still far from the straight line after 100, and is close to it only after 5,000."
guess = np.random.default_rng(0).uniform(0, 0.4, 61)
guess[0], guess[-1] = 0, 1

figure, axes = plt.subplots(figsize=(5.5, 3.2), layout="constrained")
errors = {}
for sweeps in range(5001):
    if sweeps in (0, 10, 100, 5000):
        axes.plot(guess, label=f"{sweeps:,} sweeps")
        errors[sweeps] = abs(guess - np.linspace(0, 1, 61)).max()
    means = (guess[:-2] + guess[2:]) / 2
    guess[1:-1] = (guess[1:-1] + means) / 2
axes.plot([0, 60], [0, 1], "k:", label="exact")
axes.set(xlabel="node", ylabel="probability of label 2")
axes.legend()
plt.show()

# %% tags=["claim"]
assert errors[100] > 0.3 and errors[5000] < 0.03

# %% [markdown]
# A few sweeps remove most of the roughness. But the smooth part of the error stays for thousands,
# because news from the seeds spreads like a random walk: crossing $n$ nodes takes about $n^2$ sweeps.
#
# The cure is **multigrid**. A smooth error can be described with far fewer nodes. So we merge nodes
# that are strongly joined into groups, and get a smaller graph on which news travels faster. That
# graph is treated in the same way, and so on, until it is tiny. `random_walker` does this for volumes,
# and needs about as many rounds for a large one as for a small one. So its time grows only in
# proportion to the number of voxels. In exercises 2 and 3 you build the two main parts.
#
# ## Exercises
#
# ### 1. Milliliters (easy)
#
# `mask` is a Boolean volume, and `spacing` holds three distances in millimeters. Return the volume of
# the mask in milliliters.


# %%
def milliliters(mask, spacing):
    return mask.sum() * np.prod(spacing) / 1000  # SOLUTION


# %%
check.milliliters(milliliters)

# %% [markdown]
# ### 2. One sweep in 3-D (medium)
#
# Write one sweep of Jacobi's method for a volume, with NumPy alone. `x` is the current guess, and
# `seeded` is True at the voxels that must keep their values. `weights` holds three arrays, as
# `edge_weights` returns them: `weights[0][p, r, c]` joins voxel `(p, r, c)` to `(p + 1, r, c)`, and the
# other two do the same for rows and for columns. Return a new array, in which each other voxel is the
# weighted mean of its neighbors' old values. A voxel on a face has fewer than six neighbors.


# %%
def average_once(x, weights, seeded):
    # BEGIN SOLUTION
    total, degree = np.zeros(x.shape), np.zeros(x.shape)
    for axis, w in enumerate(weights):
        before = (slice(None),) * axis + (slice(None, -1),)
        after = (slice(None),) * axis + (slice(1, None),)
        for here, there in [(before, after), (after, before)]:
            total[here] += w * x[there]
            degree[here] += w
    return np.where(seeded, x, total / degree)
    # END SOLUTION


# %%
check.average_once(average_once)

# %% [markdown]
# Repeat your sweep, and you have a random walker of your own. Here it runs on one plane of the block,
# taken as a volume that is one voxel deep, beside the package's exact answer. Every unmarked pixel
# starts undecided, at 0.5.
#
# **Predict:** which pixels will settle first as you raise *sweeps*, and which last?
#
# <details><summary>Answer</summary>
#
# Those near a stroke settle first. The two dark patches at the bottom are still undecided after 3,000
# sweeps: they hold no seed, and news reaches them only through the weak edges of their walls. Paint
# the object along them, and thirty sweeps are enough there.
#
# </details>


# %%
def by_sweeps(image, seeds, sweeps=30):
    step = 1 + max(seeds.shape) // 100  # sweeps are slow, so a large upload is thinned
    image, seeds = image[None, ::step, ::step], seeds[None, ::step, ::step]
    weights = edge_weights(image, spacing=(1, 1, 1))
    x = np.where(seeds > 0, seeds > 1, 0.5)
    for _ in range(sweeps):
        x = average_once(x, weights, seeds > 0)
    exact = random_walker(image, np.minimum(seeds, 2)).probabilities[-1]
    return {
        "Your sweeps": ... if x is ... else Heat(x[0], "probability", 0, 1),
        "segtools": Heat(exact[0], "probability", 0, 1),
    }


sweeper = explore(by_sweeps, block[13], dabs[13], sweeps=[1, 3, 10, 30, 100, 300, 1000, 3000])
sweeper


# %% tags=["claim"]
def error_after(sweeps, seeds):
    x, weights = np.where(seeds > 0, seeds > 1, 0.5), edge_weights(block[13:14], spacing=(1, 1, 1))
    for _ in range(sweeps):
        x = average_once(x, weights, seeds > 0)
    return abs(x - random_walker(block[13:14], seeds).probabilities[-1])[0]


unseeded, marks = reference[13] & (by_slice[13] == 1), dabs[13:14].copy()
near = ndimage.binary_dilation(marks[0] > 0, iterations=2)
assert np.median(error_after(30, marks)[near]) < 0.1 < np.median(error_after(30, marks)[~near])
assert np.median(error_after(3000, marks)[unseeded]) > 0.45
marks[0][ndimage.binary_erosion(unseeded)] = 2
assert np.median(error_after(30, marks)[unseeded]) < 0.01


# %% [markdown]
# ### 3. A smaller graph (hard)
#
# This is the other half of multigrid. `weights` is a graph's symmetric matrix, and `groups[i]` is the
# group of node `i`, counted from 0. Return the matrix of the graph that has one node for each group.
# All the edges between two groups act side by side, as one stronger edge. An edge within a group leads
# nowhere, and disappears.


# %%
def merge_nodes(weights, groups):
    # BEGIN SOLUTION
    member = np.eye(groups.max() + 1)[groups]
    merged = member.T @ weights @ member
    np.fill_diagonal(merged, 0)
    return merged
    # END SOLUTION


# %%
check.merge_nodes(merge_nodes)

# %% [markdown]
# ### 4. Experiment: how many slices must you paint? (medium)
#
# The next cell paints fewer and fewer planes of the block, after adding simulated noise to it. Run it
# as it is, and then with a noise of 10 and of 25. A single person's scan is noisier than our average.
#
# How does the number of planes that you need depend on the noise? Does the result grow or shrink when
# there are too few? Explain both in terms of walkers.

# %% alt="The Dice score against the distance between painted planes."
noise = 0  # or: 10  # or: 25


def score(noise, gap):
    noisy = block + np.random.default_rng(0).normal(0, noise, block.shape)
    mask = random_walker(noisy, simulated_strokes(reference, range(8 % gap, len(block), gap))).mask
    return dice(mask, reference), mask.sum() / reference.sum()


gaps = [1, 2, 4, 8, 12]
figure, axes = plt.subplots(figsize=(5, 3.2), layout="constrained")
axes.plot(gaps, [score(noise, gap) for gap in gaps], "o-", label=["Dice", "size / true size"])
axes.set(title=f"Noise {noise}", xlabel="distance between painted planes", ylim=(0, 1.3))
axes.legend()
plt.show()

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# With little or no noise, the Dice score stays near 0.9 even when only every twelfth plane is painted.
# The wall of a ventricle is then far harder to cross than its inside, so a walker stays within it for
# as long as it takes to find a dab, however far away that is.
#
# With a noise of 25, the score is still good when every plane is painted, but it collapses as the gaps
# grow, and the result shrinks. The differences inside the ventricle are now almost as large as those
# across its wall, so the wall no longer stands out, and walkers leak through it. The farther a walker
# starts from a dab, the more chances it has to leak. Once it is outside, it meets one of the many
# seeds of label 1. A noisy scan needs strokes on more slices, or some smoothing first.
# <!-- END SOLUTION -->

# %% tags=["claim"]
assert min(score(0, 12)[0], score(10, 12)[0]) > 0.87
assert score(25, 1)[0] > 0.8 and max(score(25, 12)) < 0.5

# %% [markdown]
# ## Your own volume
#
# `load_volume` reads NIfTI files, ImageJ stacks and OME-TIFF, with their spacing. A hospital's DICOM
# folder must be converted to NIfTI first, for instance in 3D Slicer. Press **Upload** in the first
# explorer to try a file. If it does not state its spacing, sizes come in voxels until you type the
# spacing and choose its unit. Save labels in your file's own format, and they lie on it in ITK-SNAP,
# 3D Slicer or Fiji. A stroke takes about a second for each million voxels, so crop a large scan to the
# part that you need.
#
# In code, the whole job looks like this, for the `scan` at the top of the lesson. You would paint the
# seeds in the explorer or in another program; here we save the five strokes, to have a file to start
# from. In saving, `like=` gives the file the scan's spacing and position. In loading, it makes sure
# that the seeds lie on the scan, even if their program stored them the other way round.

# %%
folder = Path(tempfile.mkdtemp())  # a new, empty folder
save_mask(folder / "seeds.nii.gz", rasterize(strokes, scan.values.shape[:3]), like=scan)

painted = load_labels(folder / "seeds.nii.gz", like=scan)
result = random_walker(scan.values, painted, spacing=scan.spacing)
save_mask(folder / "labels.nii.gz", result.labels, like=scan)

assert np.array_equal(load_labels(folder / "labels.nii.gz", like=scan), result.labels)
print(result)

# %% [markdown]
# ## Key points
#
# - A volume is a graph with six neighbors to a voxel, and the random walker works on it unchanged.
# - Strokes on a few slices are enough, since walkers follow an object from plane to plane. Slice by
#   slice, every patch on every plane needs a seed.
# - The spacing belongs to the data. It divides the weights by $h^2$, and it multiplies every volume.
# - Elimination takes $N^2$ operations in 3-D. Multigrid takes a number in proportion to $N$.
# - A structure that is only a few voxels thick is hard to find, and harder to measure.
#
# ## References
#
# - L. Grady, "Random walks for image segmentation", *IEEE Transactions on Pattern Analysis and
#   Machine Intelligence* 28(11), 2006.
# - W. Briggs, V. Henson and S. McCormick, *A Multigrid Tutorial*, second edition, SIAM, 2000.
# - The brain is the ICBM 152 template, version 2009a, reduced to 2 mm: V. Fonov and colleagues,
#   "Unbiased average age-appropriate atlases for pediatric studies", *NeuroImage* 54(1), 2011.
#   Copyright (C) 1993–2004 Louis Collins, McConnell Brain Imaging Centre, Montreal Neurological
#   Institute, McGill University.
#
# Next: [11 · Graph cuts](11_graph_cuts.ipynb)

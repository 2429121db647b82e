# %% [markdown]
# # 14 · Clusters and superpixels
#
# **90 minutes.** You need [lesson 1](01_gaussian_chromaticity.ipynb).
#
# In lesson 1, you showed the computer a color. Now it gets no help, and must find the groups of
# similar pixels by itself. Such a group is called a **cluster**. After this lesson you can **write**
# k-means, **explain** how a mixture of Gaussians is fitted, **divide** a photo into superpixels, and
# **merge** them into larger regions.

# %%
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgba_array
from scipy.cluster.vq import kmeans, vq
from skimage.exposure import rescale_intensity

from segtools import load_image, sample
from segtools.exercises import clusters as check
from segtools.inputs import fill_no_data
from segtools.plots import Chart, Dots, show
from segtools.widgets import explore

# %% [markdown]
# ## A photo in a few colors
#
# The explorer sorts the pixels into `k` clusters, and paints each pixel with its cluster's mean
# color. Nobody has told it that there is a suit, a wall or a helmet. The next section explains how it
# works.
#
# **Predict:** with only two clusters, will it separate orange from the rest, or light from dark?
#
# <details><summary>Answer</summary>
#
# Light from dark. Black and white differ in all three channels, so they lie farther apart than any
# other colors in the photo. The suit gets its own color at `k` = 3.
#
# </details>


# %%
def colors_of(image):
    """One row for each pixel, with R, G and B from 0 to 1. Gray is repeated three times."""
    image = fill_no_data(image)  # a pixel with no data (NaN) copies the nearest one that has some
    rgb = np.atleast_3d(image).take([0, 1, 2], axis=2, mode="clip")
    return rescale_intensity(rgb.reshape(-1, 3), out_range=(0, 1))


def some(points, count=3000):
    return np.random.default_rng(0).choice(points, count)  # a sample is enough, and much faster


def few_colors(image, k=4):
    colors = colors_of(image)
    centers, _ = kmeans(some(colors), k, iter=3, seed=0)
    labels, _ = vq(colors, centers)  # the number of each pixel's nearest center
    return {"Painted": centers[labels].reshape(*image.shape[:2], 3)}


astronaut = sample("astronaut")[::2, ::2]
explore(few_colors, astronaut, k=(2, 12))

# %% tags=["claim"]
on_suit, on_wall, on_helmet = np.s_[140:165, 40:65], np.s_[5:110, 150:175], np.s_[215:245, 150:200]
two, three = (few_colors(astronaut, k)["Painted"] for k in (2, 3))
assert np.ptp(two.mean(axis=2)) > 0.5 and np.ptp(two, axis=2).max() < 0.25
assert np.median(three[on_suit][..., 0] - three[on_suit][..., 2]) > 0.4

# %% [markdown]
# ## k-means
#
# Think of each pixel as a point $x_i$, whose three coordinates are R, G and B. We look for $k$ points
# $\mu_1, \ldots, \mu_k$, the *centers*, and give each pixel a label $z_i$ that says which center
# stands for it. A clustering is good if the pixels lie close to their centers. So we look for the one
# with the least cost $J$, which is the sum of the squared distances. Here $\lVert \cdot \rVert$
# stands for the length of a vector:
#
# $$J = \sum_i \lVert x_i - \mu_{z_i} \rVert^2$$
#
# There are far too many ways to label the pixels to try them all. But each half of the problem is
# easy if the other half is known. The **k-means** algorithm guesses some centers, and then repeats a
# *round* of two steps:
#
# 1. *Assign.* Given the centers, the best label for a pixel is that of the nearest center.
# 2. *Update.* Given the labels, the best center for a cluster is the mean of its pixels. To see why,
#    set the derivative of $J$ with respect to that center to zero, as we did for the Gaussian in
#    lesson 1. That gives $\sum (x_i - \mu_j) = 0$ over the pixels of cluster $j$, so $\mu_j$ is their
#    mean.
#
# Neither step can raise the cost, and there are only so many labelings, so the process comes to rest.
# Here it is on six gray pixels. SciPy's `vq` does the assigning: it returns each point's nearest center,
# and the distance to it.


# %% tags=["nbval-check-output"]
def one_round(points, centers):
    labels, _ = vq(points, centers)
    return np.array([points[labels == j].mean(axis=0) for j in np.unique(labels)])


six = np.array([[1.0], [3], [10], [12], [20], [22]])
for start in ([0, 2, 3], [0, 1, 3]):  # which pixels serve as the first centers
    centers = six[start]
    for number in range(4):
        labels, distances = vq(six, centers)
        print(f"round {number}: centers {centers.ravel()}, cost {np.sum(distances**2):.0f}")
        centers = one_round(six, centers)
    print()
    assert np.allclose(centers, kmeans(six, six[start])[0])

# %% [markdown]
# The first run finds the three obvious pairs, at a cost of 6. The second starts with two centers in one
# pair, and gets stuck at 104. Neither step can improve it, although a much better answer exists. This is
# a **local minimum**. The usual remedy is to try several random starts and keep the best result,
# which is what `iter=3` asked for in the first explorer.
#
# ### Watch it work
#
# To draw the pixels on a page, we now cluster them by red and blue alone. The chart shows a sample of
# the pixels, each placed by its color, and not by where it is in the photo. Each cluster is drawn in
# an arbitrary, or *false*, color, and the black dots are the centers. Move `rounds` up from 0, one
# step at a time. Then change `start`, which picks other first centers.
#
# **Predict:** will the cost fall by about as much in each round? And what shape is the border between
# two clusters in the chart?
#
# <details><summary>Answer</summary>
#
# No. It falls quickly at first, and then creeps. Each border is a straight line, halfway between two
# centers, and it ignores any gaps in the cloud of points.
#
# </details>

# %%
inks = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#56b4e9"]


def in_false_color(labels, image):
    return to_rgba_array(inks)[labels, :3].reshape(*image.shape[:2], 3)


def step_by_step(image, rounds=0, k=4, start=1):
    red_and_blue = colors_of(image)[:, [0, 2]]
    points = some(red_and_blue, 1500)
    centers = np.random.default_rng(start).choice(points, k, replace=False)
    for _ in range(rounds):
        centers = one_round(points, centers)

    labels, distances = vq(points, centers)
    dots = [Dots(*points[labels == j].T, inks[j], size=4) for j in np.unique(labels)]
    dots.append(Dots(*centers.T, "#000000", size=12, ringed=True))
    return {
        "Clusters": in_false_color(vq(red_and_blue, centers)[0], image),
        "Chart": Chart("Pixels and centers", "red", "blue", *dots, aspect=1),
        "Cost": round(np.sum(distances**2), 1),
    }


explore(step_by_step, astronaut, rounds=(0, 20), k=(2, 6), start=(1, 9))

# %% tags=["claim"]
assert np.sum(vq(six, kmeans(six, six[[0, 2, 3]])[0])[1] ** 2) == 6
assert np.sum(vq(six, kmeans(six, six[[0, 1, 3]])[0])[1] ** 2) == 104
costs = np.array([step_by_step(astronaut, rounds)["Cost"] for rounds in range(21)])
assert (np.diff(costs) <= 0).all() and costs[0] - costs[3] > 3 * (costs[3] - costs[20])

# %% [markdown]
# ## A mixture of Gaussians
#
# Look at the chart again. Its clouds are long and tilted, because one surface runs from light to
# shade. But k-means knows only the distance to a center, so it prefers round clusters, and cuts long
# ones across. In lesson 1, we described a tilted cloud by a Gaussian with a covariance matrix. A
# **Gaussian mixture** has one such Gaussian density $p_j$ for each cluster $j$, and a weight $w_j$,
# which is the fraction of the pixels in that cluster. The density of all the photo's colors is then
#
# $$p(x) = w_1\, p_1(x) + \cdots + w_k\, p_k(x)$$
#
# If we knew which pixels belong to which Gaussian, we could fit each one as in lesson 1. If we knew
# the Gaussians, we could tell where each pixel belongs. As in k-means, each half is easy once the
# other is known, so we start from a guess and take them in turn. The method is called
# **expectation–maximization**, or EM.
#
# 1. *The E step* shares each pixel among the clusters, in proportion to how well each explains it.
#    The share $q_{ij}$ is called cluster $j$'s **responsibility** for pixel $i$. It is the
#    probability that the pixel came from that cluster. Bayes' rule says that this is the cluster's
#    term in the sum above, divided by the whole sum: $q_{ij} = w_j\, p_j(x_i) / p(x_i)$.
# 2. *The M step* fits each Gaussian again, with pixel $i$ counted $q_{ij}$ times. The new mean is
#    $\sum_i q_{ij}\, x_i / \sum_i q_{ij}$, and the variance is the same weighted average of the
#    squared offsets from it. (Exercise 2 does this for a covariance matrix.) The new weight is the
#    mean of the cluster's responsibilities.
#
# Here is one round on our six pixels, with two Gaussians that start at 3 and 20, each with a standard
# deviation of 5. `norm.pdf` is the Gaussian density.

# %% tags=["nbval-check-output"]
from scipy.stats import norm

weights, means, deviations = np.array([0.5, 0.5]), np.array([3.0, 20]), np.array([5.0, 5])

explained = weights * norm.pdf(six, means, deviations)  # a row for each pixel, a column for each j
q = explained / explained.sum(axis=1, keepdims=True)  # the E step
new_means = (q * six).sum(axis=0) / q.sum(axis=0)  # the M step
new_variances = (q * (six - new_means) ** 2).sum(axis=0) / q.sum(axis=0)

for value, shares in zip(six.ravel(), q, strict=True):
    print(f"pixel {value:2.0f}: responsibilities {shares[0]:.2f} and {shares[1]:.2f}")
print("new means", new_means.round(1), "and standard deviations", np.sqrt(new_variances).round(1))
print("new weights", q.mean(axis=0).round(2))

# %% tags=["claim"]
assert q[0, 0] > 0.99 and q[-1, 1] > 0.99 and 0.2 < q[2:4].min() < q[2:4].max() < 0.8

import warnings

from sklearn.mixture import GaussianMixture

precisions = 1 / deviations[:, None, None] ** 2
library = GaussianMixture(
    2, max_iter=1, weights_init=weights, means_init=means[:, None], precisions_init=precisions
)
with warnings.catch_warnings(action="ignore"):  # one round does not converge
    library.fit(six)
assert np.allclose(library.means_.ravel(), new_means)
assert np.allclose(library.covariances_.ravel(), new_variances)
assert np.allclose(library.weights_, q.mean(axis=0))

# %% [markdown]
# The pixels at the ends are certain, and the two in the middle are shared. If the Gaussians were
# equally wide and very narrow, every responsibility would be 0 or 1, and we would be back at k-means.
# No round of EM can lower the likelihood, the product of $p(x_i)$ over all pixels (Bishop's book, in
# the references, has the proof). But like k-means, it can get stuck, and so the start matters.
#
# scikit-learn's `GaussianMixture` repeats these steps in any number of dimensions. We give each pixel
# to the cluster that is most responsible for it, and compare the result with k-means. Each method
# numbers its clusters in its own order, so compare the shapes, and not the false colors.

# %%
from sklearn.mixture import GaussianMixture


def side_by_side(pictures, caption, alt):
    figure, axes = plt.subplots(1, len(pictures), figsize=(10, 3.4), layout="constrained")
    for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
        ax.imshow(picture)
        ax.set(title=title, xlabel="column", ylabel="row")
    show(figure, caption=caption, alt=alt)


colors = colors_of(astronaut)
# reg_covar is added to each variance, so that no Gaussian can shrink onto a single color.
mixture = GaussianMixture(5, reg_covar=1e-4, n_init=3, random_state=0).fit(some(colors))
by_mixture = in_false_color(mixture.predict(colors), astronaut)
by_k_means = in_false_color(vq(colors, kmeans(some(colors), 5, seed=0)[0])[0], astronaut)
side_by_side(
    {"Photo": astronaut, "k-means, k = 5": by_k_means, "Five Gaussians": by_mixture},
    caption="k-means cuts the gray wall into a lighter and a darker part, and puts the face in with "
    "them. The mixture keeps the wall whole, and tells the face from it, though not from the hair.",
    alt="The astronaut in five false colors. With k-means the wall is patchy. With the mixture it is even.",
)


# %% tags=["claim"]
def by_share(painted):
    values, counts = np.unique(painted.sum(axis=2), return_counts=True)
    return values[np.argsort(-counts)], np.sort(counts)[::-1] / counts.sum()


on_face, on_wall, on_hair = np.s_[42:80, 97:127], np.s_[5:100, 45:70], np.s_[12:30, 95:130]
wall_inks, wall_shares = by_share(by_k_means[on_wall])
assert (
    wall_shares[1] > 0.25 and np.isin(by_k_means[on_face].sum(axis=2), wall_inks[:2]).mean() > 0.75
)
wall, face, hair = (by_share(by_mixture[part]) for part in (on_wall, on_face, on_hair))
assert min(wall[1][0], face[1][0], hair[1][0]) > 0.85 and wall[0][0] != face[0][0] == hair[0][0]

# %% [markdown]
# ## Superpixels
#
# Neither method knows where a pixel is. Two pixels of one color get the same label, however far apart
# they are. That is why a cluster can lie scattered all over the photo. To get connected regions, we
# add each pixel's row and column to its coordinates.
#
# With a few hundred centers, k-means then cuts the photo into small patches of nearly one color, called
# **superpixels**. The best-known recipe is SLIC, for *simple linear iterative clustering*. It starts
# with the centers on a grid, $S$ pixels apart, and measures the distance $D$ from a pixel to a center by
#
# $$D^2 = (\text{difference in color})^2 + m^2 \left(\frac{\text{distance in the image}}{S}\right)^2$$
#
# Colors and positions have different units, so something must say how much each counts. That is the
# *compactness*, $m$. The colors are first converted from RGB to Lab, which is a lightness and two
# color coordinates. There, colors that are equally far apart look about equally different to us, and
# black is 100 units from white. For speed, each center looks only at the pixels near it. At the end,
# stray fragments are joined to a neighbor, so you get only roughly the `count` of superpixels that
# you ask for.
#
# **Predict:** what shape will the superpixels take when the compactness is very large?
#
# <details><summary>Answer</summary>
#
# Squares. Color hardly counts, so each pixel goes to the nearest point of the grid, and the borders cut
# across the cup's rim. At a small compactness, the borders follow the colors, and become ragged.
#
# </details>

# %%
from skimage.color import rgb2lab
from skimage.segmentation import mark_boundaries, slic


def rgb_of(image):
    return colors_of(image).reshape(*image.shape[:2], 3)


def superpixels(image, count=300, compactness=10):
    labels = slic(rgb_of(image), count, compactness)
    return {"Superpixels": mark_boundaries(rgb_of(image), labels, color=(0, 1, 1))}


coffee = sample("coffee")[::2, ::2]
explore(superpixels, coffee, count=(50, 600, 50), compactness=[3, 10, 30, 100, 1000])

# %% tags=["claim"]
from skimage.measure import label, regionprops

squares, usual, ragged = (regionprops(slic(coffee, 300, m)) for m in (1000, 10, 3))
assert np.mean([each.extent for each in squares]) > 0.95
roughness = [np.mean([r.perimeter**2 / r.area for r in each]) for each in (squares, usual, ragged)]
assert roughness[0] < roughness[1] < roughness[2]
assert label(by_k_means.sum(axis=2) * 1000 // 1).max() > 500

# %% [markdown]
# ## From superpixels to objects
#
# Superpixels are too small on purpose. An object takes many of them, but few of them straddle its edge.
# So in place of 60,000 pixels, we have only a few hundred pieces to put together. **Region merging**
# joins the two most alike of the regions that touch, and repeats that until few are left.
#
# Which two are most alike? We can ask the cost $J$ again. Take two regions, of $n_a$ and $n_b$
# pixels, with mean Lab colors $\mu_a$ and $\mu_b$. When a region's center moves away from its mean,
# its cost rises by the number of its pixels times the squared length of the move. (Expand the square
# in $J$: the cross term vanishes, since offsets from a mean add up to 0.) A merge moves both centers
# to the joint mean. So $\mu_a$ goes $n_b / (n_a + n_b)$ of the way to $\mu_b$, and $\mu_b$ comes the
# rest of the way. The two rises add up to
#
# $$\frac{n_a\, n_b}{n_a + n_b}\, \lVert \mu_a - \mu_b \rVert^2$$
#
# We merge the pair for which this is least, which is known as Ward's rule. In the code, read the loop
# first. The lines before it only measure the pieces, and list which of them touch.
#
# **Predict:** as you lower `regions`, can a border appear where there was none before?
#
# <details><summary>Answer</summary>
#
# No. Merging only removes borders. So an edge that the superpixels missed is lost for good, and so is
# one that an early merge removed.
#
# </details>


# %%
def merge(image, regions=8, count=300):
    pieces = slic(rgb_of(image), count, start_label=0)
    lab = rgb2lab(colors_of(image))

    # Each piece's number of pixels, and the sum of their colors.
    sizes = np.bincount(pieces.ravel())
    sums = np.column_stack([np.bincount(pieces.ravel(), channel) for channel in lab.T])

    # Two pieces touch if they hold pixels that lie side by side, or one above the other.
    first = np.append(pieces[:, :-1], pieces[:-1])
    second = np.append(pieces[:, 1:], pieces[1:])
    touching = np.unique([first[first != second], second[first != second]], axis=1)

    owner = np.arange(len(sizes))  # the region that each piece belongs to
    for _ in range(len(sizes) - regions):
        a, b = owner[touching]
        difference = sums[a] / sizes[a, None] - sums[b] / sizes[b, None]
        rise = sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * np.sum(difference**2, axis=1)
        best = np.argmin(np.where(a == b, np.inf, rise))  # skip the pairs that are merged already
        sizes[a[best]] += sizes[b[best]]
        sums[a[best]] += sums[b[best]]
        owner[owner == b[best]] = a[best]
    return 1 + np.unique(owner, return_inverse=True)[1][pieces]  # labels from 1 to `regions`


def merged_regions(image, regions=8):
    labels = merge(image, regions)
    return {"Regions": labels, "Number of regions": int(labels.max())}


explore(merged_regions, coffee, regions=(2, 30))

# %% [markdown]
# ## Where it fails
#
# All of these methods group what looks alike, and an object need not look alike all over. Suppose that
# we want the cup and its saucer, as one object.

# %%
merged = {regions: merge(coffee, regions) for regions in (12, 8, 2)}
side_by_side(
    {f"{n} regions": mark_boundaries(coffee, labels, (0, 1, 1)) for n, labels in merged.items()},
    caption="With 12 or 8 regions, the coffee, the cup's rim and the saucer are separate, and so is "
    "the cup's shadow. With 2, the rim and the coffee belong to the table's region.",
    alt="Outlines on a cup of coffee. With two regions, the outline leaves out the top of the cup.",
)

# %% tags=["claim"]
drink, rim, saucer, shadow, table = (75, 145), (15, 145), (110, 60), (160, 140), (60, 250)
for n in (12, 8):
    assert len({merged[n][spot] for spot in (drink, rim, saucer, shadow, table)}) == 5
assert merged[2][drink] == merged[2][rim] == merged[2][table] != merged[2][saucer]
for finer, coarser in [(12, 8), (8, 2)]:
    assert np.unique([merged[finer].ravel(), merged[coarser].ravel()], axis=1).shape[1] == finer
assert label(merged[8]).max() == 8 and coffee[..., 0].size == 60_000

# the formula for the rise, against the cost itself
one, other = colors[:50], colors[-300:]
before, after = 50 * one.var(0) + 300 * other.var(0), 350 * np.vstack([one, other]).var(0)
assert np.allclose(after - before, 50 * 300 / 350 * (one.mean(0) - other.mean(0)) ** 2)

# %% [markdown]
# We know that the white rim belongs with the red saucer, because we know what cups are. Nothing in
# the colors says so. That knowledge must come from a person's strokes, as in
# [lesson 3](03_random_walker.ipynb), or from examples, as in
# [lesson 15](15_learning_from_strokes.ipynb).
#
# ## Exercises
#
# ### 1. The cost (easy)
#
# `points` has the shape (n, d), for n points with d coordinates each. `centers` has the shape (k, d), and
# `labels` holds n numbers from 0 to k − 1. Return the cost $J$.


# %%
def cost(points, centers, labels):
    # BEGIN SOLUTION
    return np.sum((points - centers[labels]) ** 2)
    # END SOLUTION


# %%
check.cost(cost)

# %% [markdown]
# ### 2. The M step in color (medium)
#
# `points` has the shape (n, d). `shares`, of shape (n,), holds one cluster's responsibility for each
# point. Return that cluster's new `mean`, of shape (d,), and `covariance`, of shape (d, d). Take each
# point's offset from that new mean. As in lesson 1, entry `[0, 1]` of the covariance is the average
# of the offset's coordinate 0 times its coordinate 1, and so on. But now each point counts by its
# share, as it does in the mean. Use NumPy alone, without `np.cov`.


# %%
def m_step(points, shares):
    # BEGIN SOLUTION
    mean = shares @ points / shares.sum()
    offsets = points - mean
    return mean, (shares[:, None] * offsets).T @ offsets / shares.sum()
    # END SOLUTION


# %%
check.m_step(m_step)

# %% [markdown]
# ### 3. Write k-means (hard)
#
# Start from `centers`, and assign and update `rounds` times. Return the new centers, and leave the
# arguments as they were. Use NumPy alone, so without `vq` or `one_round`. A center that gets no
# points has no mean to move to. `one_round` drops such a center, but you should leave it where it is.


# %%
def k_means(points, centers, rounds):
    # BEGIN SOLUTION
    centers = centers.copy()
    for _ in range(rounds):
        labels = np.sum((points[:, None] - centers) ** 2, axis=2).argmin(axis=1)
        for j in np.unique(labels):
            centers[j] = points[labels == j].mean(axis=0)
    return centers
    # END SOLUTION


# %%
check.k_means(k_means)

# %% [markdown]
# When it passes, run the next cell again to let your k-means paint a cat.


# %%
def painted_by_you(image, k=4, rounds=10):
    colors = colors_of(image)
    centers = k_means(some(colors), some(colors, k), rounds)
    if centers is ...:
        return {"Yours": ...}
    return {"Yours": centers[vq(colors, centers)[0]].reshape(*image.shape[:2], 3)}


explore(painted_by_you, sample("chelsea"), k=(2, 12), rounds=(0, 20))

# %% [markdown]
# ### 4. Experiment: how many clusters? (medium)
#
# Take `points = some(colors_of(astronaut))`. For each `k` from 1 to 12, get the centers from
# `kmeans(points, k)[0]`, and the labels from `vq(points, centers)[0]`. Plot the cost $J$ against `k`.
#
# Why can we not simply choose the `k` of least cost? Does the curve suggest a choice? Is that the number
# of objects in the photo?

# %% alt="The cost falls steeply up to three clusters, and slowly after that."
# BEGIN SOLUTION
points, counts = some(colors_of(astronaut)), range(1, 13)
costs = [np.sum(vq(points, kmeans(points, k, seed=0)[0])[1] ** 2) for k in counts]
figure, ax = plt.subplots(figsize=(6, 2.8), layout="constrained")
ax.plot(counts, costs, "o-")
ax.set(xlabel="number of clusters, k", ylabel="cost, J", ylim=0)
plt.show()
# END SOLUTION

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# One more center can always lower the cost, which reaches 0 when each color has a center of its own. So
# the least cost would choose the largest `k`. The curve falls steeply up to `k` = 3, and much more slowly
# after that. Such a bend, or "elbow", is a common choice. But it counts the main colors, which are dark,
# light and orange. The photo holds more objects than that, and several of them share a color.
# <!-- END SOLUTION -->

# %% tags=["claim"]
falls = -np.diff(costs)
assert (falls > 0).all() and falls[1] > 2.5 * falls[2]

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and choose a photo with a few large objects. The slider `number` sets both the
# number of merged regions and the number of colors. What is the smallest number of regions at which
# your object has not yet joined its background? Does k-means, which paints the last panel, find it
# with as many colors? If you have no photo at hand, try to separate the brown parts of this stained
# tissue.

# %% tags=["image"]
photo = sample("immunohistochemistry")[::2, ::2]  # or: load_image("mine.jpg")


# %%
def both_ways(image, number=3):
    return merged_regions(image, number) | few_colors(image, number)


mine = explore(both_ways, photo, number=(2, 20))
mine

# %% tags=["claim"]
with_gap = coffee.astype(float)
with_gap[-10:, -10:] = np.nan
assert np.isclose(colors_of(with_gap), colors_of(coffee)).mean() > 0.99
for awkward in (with_gap, with_gap[..., 0] - 300, np.zeros((40, 40))):
    assert 0 <= colors_of(awkward).min() <= colors_of(awkward).max() <= 1
    for method in (step_by_step, superpixels, painted_by_you, both_ways):
        assert np.isfinite(next(iter(method(awkward).values()))).all()

# %% [markdown]
# ## Key points
#
# - k-means assigns each point to the nearest center, and moves each center to its points' mean. The cost
#   never rises, but it may stop at a local minimum.
# - EM takes the same two steps with shared pixels, and fits Gaussians that can be long and tilted.
# - SLIC is k-means on color and position. Its superpixels can be merged into larger regions.
# - You must choose the number of clusters, and a cluster is not always an object.
#
# ## References
#
# - C. Bishop, *Pattern Recognition and Machine Learning*, 2006, chapter 9, derives k-means and EM.
# - R. Achanta and colleagues, "SLIC superpixels compared to state-of-the-art superpixel methods", *IEEE
#   Transactions on Pattern Analysis and Machine Intelligence*, 2012.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti, and the cat
#   by Stéfan van der Walt (both CC0). The stained tissue is from the Center for Microscopy and Molecular
#   Imaging.
#
# Next: [15 · Learning from strokes](15_learning_from_strokes.ipynb)

# %% [markdown]
# # 11 · Graph cuts
#
# **135 minutes.** For two classes, do exercises 1 and 2 and break before "The same graph for a
# photo". You need [lesson 3](03_random_walker.ipynb), for seeds and the graph of pixels. The color
# model comes from [lesson 8](08_cut_out.ipynb), and is recalled here.
#
# An image of a million pixels has $2^{1000000}$ possible masks. In this lesson we give every one of
# them a score, and then find the very best, exactly, and in seconds. After it you can
# **write** a segmentation as an energy, **find** a maximum flow by hand, **explain** why that gives
# the best mask, and **predict** when a cut will shrink an object.

# %%
import itertools

import matplotlib.pyplot as plt
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow

from segtools import (
    Stroke,
    edge_weights,
    graph_cut,
    grid_graph,
    iou,
    load_image,
    random_walker,
    rasterize,
    sample,
)
from segtools.exercises import graph_cuts as check
from segtools.resizing import resample_labels, shrink, shrink_seeds, working_shape
from segtools.widgets import GraphCutExplorer, explore

# %% [markdown]
# ## Cut out the cup
#
# The strokes mark some background and some object. The panel *Data term* shows what the *colors* under
# them say about every other pixel: red for object, and blue for background. *Minimum cut* is the
# result, which weighs those votes against the wish for a short, clean outline. The slider λ sets the
# balance.
#
# **Predict:** what will the mask look like at λ = 0, where only the colors count?
#
# <details><summary>Answer</summary>
#
# It is the red part of the data term, pixel for pixel. Wood, cup and spoon share some colors, so
# the mask has specks and holes. As λ rises, the outline gets ever shorter, and most of them go.
#
# </details>

# %%
cup = shrink(sample("coffee"), (200, 300))
strokes = [
    Stroke([(10, 66), (16, 15), (149, 15)], radius=2, label=1),
    Stroke([(30, 260), (183, 239)], radius=2, label=1),
    Stroke([(84, 66), (56, 144), (159, 144)], radius=2, label=2),
]
explorer = GraphCutExplorer(cup, strokes, smoothness=500)
explorer

# %%
if explorer.has_result:  # reads the explorer above
    print(f"At λ = {explorer.settings['smoothness']:g}, {explorer.mask.sum():,} pixels are object.")

# %% tags=["claim"]
from scipy import ndimage

from segtools import coffee_cup

truth = coffee_cup()[1][::2, ::2]
cuts = [graph_cut(cup, explorer.seeds, smoothness=each) for each in (0, 5, 50, 500, 10_000)]
rough, free = cuts[0], explorer.seeds == 0
assert np.array_equal(rough.mask[free], rough.gains[free] > 1e-6)
assert iou(explorer.mask, truth) > 0.93 > 0.85 > iou(rough.mask, truth)
lengths = [sum(np.diff(cut.mask, axis=axis).sum() for axis in (0, 1)) for cut in cuts]
pieces = [ndimage.label(cut.mask)[1] + ndimage.label(~cut.mask)[1] for cut in cuts]
assert np.all(np.diff(lengths) < 0) and pieces[-1] < pieces[0] / 20, (lengths, pieces)
assert cuts[-1].mask.mean() > rough.mask.mean()  # said under "the shrinking bias"

# %% [markdown]
# ## An energy
#
# Give each pixel $p$ a label $x_p$, which is 1 for object and 0 for background. We score a whole
# labeling $x$ by a cost, which by tradition is called its **energy**. Lower is better:
#
# $$E(x) = \sum_p U_p(x_p) \;+\; \lambda \sum_{\text{neighbors } p, q} w_{pq}\,[x_p \ne x_q]$$
#
# The first sum is the **data term**, also called the *unary* term. $U_p(x_p)$ is what pixel $p$ pays
# for its label, going by its own color. We use minus the logarithm of the label's probability, given
# that color, as estimated from the colors under the strokes. A label with probability 0.9 costs 0.1,
# and one with probability 0.01 costs 4.6. (With the natural logarithm, the unit is called the
# *nat*.) A seed pays infinity for the wrong label. The explorer shows the difference
# $U_p(0) - U_p(1)$, the pixel's *gain* from being object.
#
# The second sum is the **smoothness term**. The bracket is 1 if two neighbors have different labels,
# and 0 if not, so the sum measures the length of the boundary. The weights $w_{pq}$ are those of
# lesson 3: near 1 between similar pixels, and near 0 across an edge of the image. So a boundary is
# cheap where it follows an edge.
#
# Why add the two? By Bayes' rule, the probability of a labeling given the image is proportional to the
# probability of the image given the labeling, times the labeling's *prior* probability. Take the pixels
# to be independent given their labels, and take a prior that falls exponentially with the boundary's
# length. Then minus the logarithm of that product is $E$, up to a constant. (With equal priors
# for the two labels, a label's probability given the color is in proportion to the color's given the
# label, so either may serve in $U$.) The labeling of least energy is the most probable one, the
# **maximum a posteriori** estimate. A prior of this kind, which ties each pixel only to its
# neighbors, is called a **Markov random field**. This argument is exact when all the weights are
# equal. A prior cannot depend on the image, so with weights that do, we are modeling the posterior
# probability directly. That is called a *conditional* random field.
#
# ### Four pixels
#
# Take an image of four pixels in a row, A to D, with every $w = 1$ and $\lambda = 2$:
#
# | | A | B | C | D |
# |---|---|---|---|---|
# | cost as object, $U_p(1)$ | 0 | 3 | 0 | 5 |
# | cost as background, $U_p(0)$ | 6 | 1 | 4 | 0 |
#
# **Predict:** on its own, B prefers to be background. Is it background in the best labeling?
#
# <details><summary>Answer</summary>
#
# No. As background it would save 3 − 1 = 2, but it would add two boundaries, which cost 4.
#
# </details>
#
# There are only 16 labelings, so we can try them all.

# %% tags=["nbval-check-output"]
as_object, as_background, smoothness = np.array([0, 3, 0, 5]), np.array([6, 1, 4, 0]), 2

energies = {
    x: np.where(x, as_object, as_background).sum() + smoothness * np.count_nonzero(np.diff(x))
    for x in itertools.product([0, 1], repeat=4)
}
for x in sorted(energies, key=energies.get)[:4]:
    print(x, "has energy", energies[x])

# %% tags=["claim"]
assert min(energies, key=energies.get) == (1, 1, 1, 0) and min(energies.values()) == 5

# %% [markdown]
# Every further pixel doubles the work, so this is hopeless beyond about 30 pixels. Changing one pixel
# at a time, for as long as that helps, does not work either. A wrong patch can be stuck, since each of
# its pixels is held in place by the others. We need a better idea.
#
# ## The energy is a cut
#
# Make a graph with a node for each pixel, and two more nodes, called **terminals**: the **source** S
# stands for the object, and the **sink** T for the background. Give each link a number, its
# **capacity**:
#
# - from S to each pixel, that pixel's cost as *background*;
# - from each pixel to T, its cost as *object*;
# - between neighbors, $\lambda w_{pq}$, in both directions.
#
# We hold the graph as a matrix, where `capacity[i, j]` belongs to the link from node `i` to node `j`.

# %% alt="Four pixel nodes in a row, linked to each other, to a source above and to a sink below."
names = "SABCDT"
capacity = np.zeros((6, 6), np.int32)
capacity[0, 1:5] = as_background
capacity[1:5, 5] = as_object
for p in (1, 2, 3):
    capacity[p, p + 1] = capacity[p + 1, p] = smoothness


def draw_graph(ax, flow=None):
    """Write each link's capacity on it, or with a flow, 'flow / capacity'. Full links are dashed."""
    places = np.array([(1.5, 1), (0, 0), (1, 0), (2, 0), (3, 0), (1.5, -1)])
    for i, j in np.argwhere(np.triu(capacity)):
        used = 0 if flow is None else abs(flow[i, j])
        text = capacity[i, j] if flow is None else f"{used} / {capacity[i, j]}"
        ax.plot(*places[[i, j]].T, "C1--" if used == capacity[i, j] else "C0-")
        ax.text(*places[[i, j]].mean(axis=0), text, ha="center", va="center", backgroundcolor="w")
    for name, place in zip(names, places, strict=True):
        ax.text(*place, name, ha="center", va="center", bbox={"boxstyle": "circle", "fc": "w"})
    ax.axis("off")


figure, ax = plt.subplots(figsize=(5.5, 3), layout="constrained")
draw_graph(ax)
plt.show()

# %% [markdown]
# (Links of capacity 0 are not drawn.) A **cut** divides the nodes in two groups, one with S and one
# with T. Its cost is the total capacity of the links that lead from the first group to the second.
#
# Call the pixels on the source's side the object, and see which links are cut. An object pixel is
# parted from T, and that link's capacity is its cost as object. A background pixel is parted from S,
# and pays its cost as background. Two neighbors on different sides pay $\lambda w_{pq}$. Nothing else is
# cut. So **the cost of a cut is the energy of its labeling**, and the best labeling is the **minimum
# cut**. Let us confirm that for all 16.

# %%
for x, expected in energies.items():
    with_source = np.array([1, *x, 0], bool)
    assert capacity[with_source][:, ~with_source].sum() == expected

# %% [markdown]
# ## Maximum flow, by hand
#
# So far we have only restated the problem. Now think of the links as pipes, and pump water from S to T.
# A **flow** says how much runs through each pipe. No pipe may carry more than its capacity, and at each
# pixel as much must run out as runs in.
#
# The **value** of a flow is the total amount that leaves S. All of it has to cross every cut, so no
# flow's value can be greater than the cost of any cut. If we ever find a flow and a cut that are
# *equal*, then neither can be improved: the flow is a maximum, and the cut is a minimum.
#
# Ford and Fulkerson gave a way to find them, in 1956. Look for any path from S to T on which every link
# has room left, an **augmenting path**. Send as much along it as its tightest link allows. Repeat until
# there is no such path.
#
# **Predict:** do it on paper, on the graph above. How much water gets through?
#
# <details><summary>Answer</summary>
#
# Five units get through. One way is to send 1 along S → B → T, then 2 along S → A → B → T, and then
# 2 along S → C → D → T. Other paths, in another order, give the same total.
#
# </details>

# %% alt="The graph after each of three augmenting paths. In the last, B to T and C to D are full."
flow = np.zeros_like(capacity)
figure, axes = plt.subplots(1, 3, figsize=(11, 2.8), layout="constrained")
for ax, path in zip(axes, ["SBT", "SABT", "SCDT"], strict=True):
    nodes = [names.index(name) for name in path]
    tails, heads = nodes[:-1], nodes[1:]
    amount = (capacity - flow)[tails, heads].min()
    flow[tails, heads] += amount
    flow[heads, tails] -= amount  # explained below
    draw_graph(ax, flow)
    ax.set_title(f"Send {amount} along {' → '.join(path)}")
plt.show()

assert flow[0].sum() == maximum_flow(sparse.csr_array(capacity), 0, 5).flow_value == 5

# %% [markdown]
# The room that is left, `capacity - flow`, is called the **residual graph**. We count a flow of 2 from
# A to B as a flow of −2 from B to A, which *adds* to the room in that direction. This lets a later path
# take back what an earlier one sent. Without it, an unlucky first path could block the way for good.
#
# Where is the cut? Start from S in the last picture, and walk along links that have room. You reach A
# and C, and from C you reach B. You cannot reach D or T, because B → T and C → D are full. Those two
# links are a cut of cost 3 + 2 = 5, which equals the flow. So A, B and C are the object, as we found by
# trying all 16.
#
# This always works. When no augmenting path is left, T is not among the nodes that S can reach, so
# those nodes are one side of a cut. Every link out of them is full, and no water runs back into
# them, or there would be room to walk further. So the flow equals the cost of that cut. This is the
# **max-flow min-cut theorem**.
#
# ## The same graph for a photo
#
# Nothing changes for a photo but the size. We build the graph for a coarse copy, as a sparse matrix,
# and hand it to SciPy, which wants whole numbers. Subtract the smaller of a pixel's two costs from
# both. That lowers every labeling's energy equally, and leaves one of its terminal links with a
# capacity of 0. So each pixel needs only one link: from S if its gain is positive, and to T if it is
# negative.

# %%
small, small_seeds = cup[::3, ::3], rasterize(strokes, cup.shape)[::3, ::3]
result = graph_cut(small, small_seeds, smoothness=50, beta=0.2)
down, across = edge_weights(small, beta=0.2)

gains = np.select([small_seeds == 2, small_seeds == 1], [1000, -1000], result.gains)
node = np.arange(gains.size).reshape(gains.shape)
source, sink = gains.size, gains.size + 1
links = [  # from, to, capacity
    (np.full_like(node, source), node, gains.clip(min=0)),
    (node, np.full_like(node, sink), (-gains).clip(min=0)),
    (node[:-1], node[1:], 50 * down),
    (node[1:], node[:-1], 50 * down),
    (node[:, :-1], node[:, 1:], 50 * across),
    (node[:, 1:], node[:, :-1], 50 * across),
]
tails, heads, sizes = (np.concatenate(each, axis=None) for each in zip(*links, strict=True))
graph = sparse.csr_array((np.rint(1000 * sizes).astype(np.int32), (tails, heads)), (sink + 1,) * 2)
most_flow = maximum_flow(graph, source, sink).flow_value / 1000

with_source = np.append(result.mask, [True, False])
cut_cost = sizes[with_source[tails] & ~with_source[heads]].sum()
print(f"SciPy's maximum flow is {most_flow:.0f}, and the cut of graph_cut costs {cut_cost:.0f}.")
assert np.isclose(most_flow, cut_cost, rtol=0.002, atol=0.5)

# %% [markdown]
# The two agree, which *proves* that no other mask of these thousands of pixels has less energy. Few
# methods can promise that. If the mask is poor, the energy is at fault, and never the search.
#
# ## Where it fails: the shrinking bias
#
# The smoothness term charges for every step of the boundary, so it favors short boundaries. Short need
# not mean small: the cup grows as λ rises, because filling a hole shortens the boundary too. But where
# neither colors nor a clear edge hold the boundary, the shortest one that obeys the seeds runs tightly
# around a stroke. To see this alone, we turn the colors
# off, and simulate a common trouble: two regions that look alike, with a dark line between them that
# fades out for 24 pixels. Each region gets one small dab. The random walker gets the same seeds and the
# same weights.
#
# **Predict:** a boundary along the dark line is almost free. Will the cut follow it, and bridge the
# gap?
#
# <details><summary>Answer</summary>
#
# No. Bridging the gap means cutting 24 expensive links, and a ring around the smaller dab cuts only
# about 20. The ring costs less, though it encloses almost nothing. This is the **shrinking bias**.
#
# </details>

# %% alt="A dark line with a gap. From dabs, the cut rings one dab and the walker bridges the gap. From strokes, so does the cut."
broken = np.full((80, 120), 150.0)
broken[:28, 50:52] = broken[52:, 50:52] = 50
broken = np.random.default_rng(0).normal(broken, 3)

dabs = rasterize([Stroke([(40, 20)], 2, label=2), Stroke([(40, 95)], 4, label=1)], broken.shape)
lines = rasterize(
    [Stroke([(25, 20), (55, 20)], 2, label=2), Stroke([(25, 95), (55, 95)], 2, label=1)],
    broken.shape,
)
trials = {
    "Cut, from dabs": (dabs, graph_cut(broken, dabs, beta=0.05, colors=False)),
    "Walker, from dabs": (dabs, random_walker(broken, dabs, beta=0.05)),
    "Cut, from strokes": (lines, graph_cut(broken, lines, beta=0.05, colors=False)),
}

figure, axes = plt.subplots(1, 3, figsize=(11, 2.8), layout="constrained")
for ax, (title, (seeds, found)) in zip(axes, trials.items(), strict=True):
    ax.imshow(np.where(seeds > 0, 255, broken), cmap="gray")
    ax.imshow(found.mask[..., None] * np.array([1, 0.6, 0, 0.5]))  # the object, in orange
    ax.set(title=f"{title}: {found.mask.sum():,} pixels", xlabel="column", ylabel="row")
plt.show()

# %% tags=["claim"]
shrunk, walked, cured = (found.mask for _, found in trials.values())
left = np.indices(broken.shape)[1] < 51
assert shrunk.sum() < 30 and iou(walked, left) > 0.93 and iou(cured, left) > 0.95
assert sum(np.diff(shrunk, axis=axis).sum() for axis in (0, 1)) == 20
assert shrunk[dabs == 2].all() and np.sum(broken[:, 50] > 100) == 24

# %% [markdown]
# The walker bridges the gap from the same two dabs, and the cut needs longer strokes. Yet the two
# methods are close relatives. Leave out the data term, and let each $x_p$ be any number from 0 to 1.
# Both methods then minimize
#
# $$\sum_{\text{neighbors } p, q} w_{pq}\,|x_p - x_q|^k$$
#
# with the seeds held at 0 and 1. The cut has $k = 1$, and the walker has $k = 2$. Consider going from 1
# down to 0 in $n$ equal steps. With $k = 1$ that costs $n \cdot (1/n) = 1$, however many steps there
# are, so the whole drop may as well happen at the single cheapest place. With $k = 2$ it costs
# $n \cdot (1/n)^2 = 1/n$, so the walker spreads the drop out, and the level ½ tends to lie well away
# from both seeds.
#
# Each has its price. The walker's boundary moves when a seed moves, and as the object's outline
# grows fainter, it slides gradually toward the smaller seed. The cut's boundary either stays on its
# edge or collapses. The cut also lops off thin parts, such as legs and antennae, which have much
# outline and little area. And with four neighbors it measures length in steps along rows and
# columns, so a diagonal costs $\sqrt 2$ times too much, and outlines in flat areas come out boxy.
# Longer strokes and the data term work against the shrinking, and eight neighbors against the
# boxiness.
#
# ## Cuts inside other methods
#
# Our data term came from the strokes, and then stayed fixed. Two well-known methods improve it as they
# go, by alternating two steps: fit a model of each region to the current mask, and then find the best
# mask for those models by a cut. Neither step can raise the energy, so the process settles. Each cut is
# exact, but the alternation as a whole can still end in a local minimum.
#
# **GrabCut**, by Rother, Kolmogorov and Blake, starts from a rectangle around the object. All that lies
# outside is background, and the models are *mixtures* in color: weighted sums of several Gaussian
# densities.
#
# **The statistical snake** of [lesson 5](05_nonparametric_snake.ipynb) minimizes a description length.
# While its two distributions are fixed, each pixel pays minus the logarithm of its probability in its
# region, and the contour pays for its length. That is our energy, with weights that ignore the image.
# So `statistical_snake` moves its contour by minimum cuts, in a narrow band around the current one.
#
# Not every energy is a cut. Capacities cannot be negative, so neighbors must never be *rewarded* for
# differing. And a cut has two sides. With three labels or more, no fast exact method is known (the
# problem is *NP-hard*), and it is solved approximately, by a series of two-sided cuts.
#
# ## Exercises
#
# ### 1. The energy of a mask (easy)
#
# Return the energy of a two-dimensional Boolean `mask`, given each pixel's two costs and the smoothness
# λ. Each pixel has four neighbors, every weight is 1, and each pair counts once.


# %%
def energy(mask, as_object, as_background, smoothness):
    # BEGIN SOLUTION
    length = (mask[1:] != mask[:-1]).sum() + (mask[:, 1:] != mask[:, :-1]).sum()
    return np.where(mask, as_object, as_background).sum() + smoothness * length
    # END SOLUTION


# %%
check.energy(energy)

# %% [markdown]
# ### 2. From the flow to the mask (medium)
#
# You are given a `capacity` matrix and a maximum `flow`, with `flow[j, i] == -flow[i, j]` as above.
# Node 0 is the source. Return a Boolean array that is `True` for each node that the source can reach
# in the residual graph, itself included. Use NumPy alone.


# %%
def source_side(capacity, flow):
    # BEGIN SOLUTION
    reached = np.arange(len(capacity)) == 0
    for _ in range(len(capacity)):
        reached = reached | (capacity > flow)[reached].any(axis=0)
    return reached
    # END SOLUTION


# %%
check.source_side(source_side)

# %% [markdown]
# ### 3. Ford and Fulkerson (hard)
#
# Above, we chose the paths by eye. Now let the program find them. Return the value of the maximum flow
# from node 0 to the last node, with NumPy alone.


# %%
def max_flow(capacity):
    # BEGIN SOLUTION
    room, sink, total = capacity.copy(), len(capacity) - 1, 0
    while True:
        paths, queue = {0: [0]}, [0]
        for node in queue:  # the queue grows as we go: a breadth-first search
            for other in np.flatnonzero(room[node] > 0):
                if other not in paths:
                    paths[other] = [*paths[node], other]
                    queue.append(other)
        if sink not in paths:
            return total
        tails, heads = paths[sink][:-1], paths[sink][1:]
        amount = room[tails, heads].min()
        room[tails, heads] -= amount
        room[heads, tails] += amount
        total += amount
    # END SOLUTION


# %%
check.max_flow(max_flow)

# %% [markdown]
# ### Your cut under the mouse
#
# The next cell builds the `capacity` matrix for a copy of only 300 pixels, in whole numbers. Your
# `source_side` turns SciPy's flow into a mask, and your `max_flow` finds the flow's value by itself. Once
# exercises 2 and 3 are right, run it and paint. The two masks differ only where rounding tips a near tie.


# %%
def both_cuts(image, seeds, smoothness=5):
    shape = working_shape(image.shape, 300)
    small, marks = shrink(image, shape), shrink_seeds(seeds, shape).clip(max=2)
    if not (marks == 1).any() or not (marks == 2).any():
        return "Paint both the background and the object."
    result = graph_cut(small, marks, smoothness=smoothness, beta=0.2)

    gains = np.select([marks == 2, marks == 1], [1000, -1000], result.gains).ravel()
    links = np.pad(smoothness * grid_graph(*edge_weights(small, beta=0.2)).toarray(), 1)
    links[0, 1:-1], links[1:-1, -1] = gains.clip(min=0), (-gains).clip(min=0)
    capacity = np.rint(20 * links).astype(np.int32)

    found = maximum_flow(sparse.csr_array(capacity), 0, len(capacity) - 1)
    mask = source_side(capacity, found.flow.toarray())[1:-1].reshape(shape)
    return {
        "Yours": resample_labels(mask, image.shape),
        "graph_cut": resample_labels(result.mask, image.shape),
        "Your maximum flow": max_flow(capacity),
        "SciPy's": found.flow_value,
    }


my_cut = explore(both_cuts, cup, strokes, smoothness=(0, 50))
my_cut

# %% tags=["claim"]
assert my_cut.result["Your maximum flow"] == my_cut.result["SciPy's"]
assert iou(my_cut.mask, my_cut.result["graph_cut"]) > 0.98 and iou(my_cut.mask, truth) > 0.8

# %% [markdown]
# ### 4. Experiment: how large must a seed be? (medium)
#
# The next cell simulates a noisy square, 60 pixels wide, with a square seed at its center. It cuts
# without colors, and prints the mean weight inside the square and across its outline.
#
# From those two weights, work out how wide the seed must be for the cut to find the square. Then try
# several values of `width`. Does the mask grow gradually with the seed? Does λ matter? Explain both.

# %% alt="A noisy bright square, in which the cut outlines only the small seed at the center."
width = 6

offset = np.abs(np.indices((100, 100)) - 49.5).max(axis=0)
simulated = np.random.default_rng(0).normal(100 + 30 * (offset < 30), 5)
square_seeds = 2 * (offset < width / 2) + 1 * (offset > 48)
square_cut = graph_cut(simulated, square_seeds, smoothness=100, beta=0.05, colors=False)

weights = edge_weights(simulated, beta=0.05)[0]  # between each pixel and the one below it
print(
    f"Inside {weights[25:75, 25:75].mean():.2f}, across the outline {weights[19, 20:80].mean():.2f}"
)

figure, ax = plt.subplots(figsize=(3.2, 3), layout="constrained")
ax.imshow(simulated, cmap="gray")
ax.contour(square_cut.mask, [0.5], colors="orange")
ax.set(title=f"{square_cut.mask.sum()} pixels", xlabel="column", ylabel="row")
plt.show()

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The true outline cuts 4 × 60 links of weight about 0.22, which costs about 53 λ. A ring around the
# seed cuts 4 × `width` links of weight about 0.9. The two are equal at a width of about 15, and
# indeed the result changes between 16 and 18. (The weights are noisy, so the estimate is a rough
# one.)
#
# It changes all at once. Any outline in between is longer than the ring and has no cheap links, so
# it is never the minimum. λ does not matter: with no data term it multiplies the cost of every cut
# alike, and the cheapest stays the cheapest.
# <!-- END SOLUTION -->

# %% tags=["claim"]
assert (
    abs(weights[25:75, 25:75].mean() - 0.9) < 0.03 and abs(weights[19, 20:80].mean() - 0.22) < 0.03
)
for side, strength in itertools.product((6, 16, 18, 30), (1, 100)):
    marks = 2 * (offset < side / 2) + 1 * (offset > 48)
    area = graph_cut(simulated, marks, smoothness=strength, beta=0.05, colors=False).mask.sum()
    assert area < 1.3 * side**2 if side <= 16 else abs(area - 3600) < 60

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and paint the background and the object. Raise λ until the specks are gone, and stop
# before thin parts go too. Where the cut is wrong, add a stroke. A phone's photo is cut on a smaller
# copy, and **Save cut-out** redraws that outline on the full photo, as lesson 8 does.

# %% tags=["image"]
photo = sample("camera")  # or: load_image("mine.jpg")

# %%
scale = np.divide(photo.shape[:2], 512)  # the points below suit 512 × 512 pixels
mine = GraphCutExplorer(
    photo,
    [
        Stroke([(30, 30), (30, 480), (480, 480), (490, 200)] * scale, radius=4, label=1),
        Stroke([(170, 240), (90, 210), (200, 120), (420, 60)] * scale, radius=4, label=2),
    ],
)
mine

# %% [markdown]
# Now put the walker beside the cut. Run the next cell again to fetch your photo and strokes from above.
# Both methods get the same weights, and at first neither sees the colors, so they differ only in the
# exponent $k$. On the cameraman, press **Clear** and set *beta* to 0.05. Dab the grass once as object, and
# the sky once as background. Which method shrinks to a dab? Then tick *colors*.


# %%
def cut_and_walk(image, seeds, beta=0.2, colors=False):
    seeds = seeds.clip(max=2)  # a cut has only two sides
    if not (seeds == 1).any() or not (seeds == 2).any():
        return "Paint both the background and the object."
    return {
        "Cut": graph_cut(image, seeds, beta=beta, colors=colors).mask,
        "Walker": random_walker(image, seeds, beta=beta).mask,
    }


# Starts from the explorer above.
beside = explore(cut_and_walk, mine.image, mine.shapes, beta=[0.05, 0.2, 1, 5, 20], colors=False)
beside

# %% tags=["claim"]
dabs = rasterize([Stroke([(420, 450)], 9, 2), Stroke([(60, 420)], 9, 1)], photo.shape)
cut, walked = (mask.mean() for mask in cut_and_walk(photo, dabs, beta=0.05).values())
assert cut < 0.002 and walked > 0.1, (cut, walked)
assert isinstance(cut_and_walk(photo, dabs * (dabs == 1)), str)  # a first stroke is no error

# %% [markdown]
# ## Key points
#
# - An energy adds a data term, for how well each pixel fits its label, to a smoothness term, for the
#   length of the boundary.
# - With two labels, every labeling is a cut of a graph, and its energy is the cost of that cut.
# - The maximum flow equals the minimum cut, so the best labeling can be found exactly.
# - Cuts favor short boundaries. Small seeds and thin parts suffer.
# - GrabCut and the statistical snake alternate between fitting models and cutting.
#
# ## References
#
# - L. Ford and D. Fulkerson, "Maximal flow through a network", *Canadian Journal of Mathematics*, 1956.
# - Y. Boykov and M.-P. Jolly, "Interactive graph cuts for optimal boundary and region segmentation of
#   objects in N-D images", *International Conference on Computer Vision*, 2001. The method of this
#   lesson.
# - C. Rother, V. Kolmogorov and A. Blake, "GrabCut: interactive foreground extraction using iterated
#   graph cuts", *ACM Transactions on Graphics*, 2004.
# - The coffee is by Rachel Michetti, and the cameraman by Lav Varshney. Both are CC0.
#
# Next: [12 · Learned features](12_learned_features.ipynb)

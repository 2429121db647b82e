# %% [markdown]
# # 3 · The random walker
#
# **90 minutes.** You need lesson 0, and to know what multiplying two matrices means.
#
# So far each pixel was judged alone. Now it asks its neighbors: mark a few pixels, and the labels
# spread until they meet an edge. After this lesson you can **simulate** a random walk, **build** the
# linear system that predicts it, **choose** good seeds, and **explain** where the method fails.

# %%
import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage import segmentation

from segtools import (
    Rectangle,
    Stroke,
    black_and_white,
    count_arrivals,
    dice,
    edge_weights,
    grid_graph,
    iou,
    random_walker,
    rasterize,
    release_walkers,
    sample,
    solve_system,
    step_probabilities,
    threshold_seeds,
    walker_system,
    white_count_error,
)
from segtools.exercises import walker as check
from segtools.plots import (
    BLUE,
    ORANGE,
    RED,
    WHITE,
    Chart,
    Dots,
    Heat,
    Line,
    Photo,
    Picture,
    Regions,
    Text,
    chance_map,
    chance_table,
    grid_edges,
    show,
)
from segtools.widgets import TinyWalkExplorer, TwoThresholdExplorer, WalkerExplorer

# %% [markdown]
# ## Four strokes
#
# The painted pixels are **seeds**: their labels are given. Every other pixel gets its label from them.
# The method finds a chance for each label, and the **uncertainty** is 0 where one label is sure to win
# and 1 where the best two tie. We come to the slider, β, soon.
#
# **Predict:** no stroke touches the metal ring of the collar. Will the method be sure about it?
#
# <details><summary>Answer</summary>
#
# No. The ring has sharp edges on both sides and no seed of its own, so it glows in the uncertainty
# map. Paint a stroke on it, and the doubt goes.
#
# </details>

# %%
photo = sample("astronaut")
strokes = [  # each has its (row, column) points, a radius and a label
    Stroke([(270, 10), (30, 60), (8, 200), (20, 330), (220, 340), (230, 480), (40, 480)], 4, 1),
    Stroke([(490, 70), (330, 40), (260, 110), (320, 190), (270, 310), (400, 270)], 4, 2),
    Stroke([(40, 200), (60, 260), (120, 230), (185, 225)], 4, 3),
    Stroke([(370, 340), (400, 440), (480, 440)], 4, 4),
]
WalkerExplorer(photo, strokes)

# %% [markdown]
# ## A walk on twelve pixels
#
# Stand on an unmarked pixel. Step up, down, left or right at random, favoring neighbors that look
# like the pixel you are on. Go on until you step on a seed. **The pixel takes the label that such a
# walker is most likely to meet first.**
#
# Below, the two blue pixels are seeds of label 1, and the orange one is a seed of label 2. Click a
# pixel, then press **Play** to watch four walkers leave it. The middle panel releases walkers from
# every pixel, and counts the share that end at label 2. The right panel is the exact chance.
#
# **Predict:** with 100 times as many walkers, how much closer do the counts come to the right panel?
#
# <details><summary>Answer</summary>
#
# About 10 times. As in an opinion poll, the error falls with the square root of the number asked.
# Any one try is luck, so press **Walk again** a few times.
#
# </details>

# %%
tiny = np.array([[40, 50, 150, 170], [50, 90, 120, 180], [40, 60, 160, 170]], np.uint8)
# Rectangles of one pixel each: top, left, bottom, right and label.
marks = [Rectangle(0, 0, 0, 0, 1), Rectangle(2, 0, 2, 0, 1), Rectangle(1, 3, 1, 3, 2)]
TinyWalkExplorer(tiny, marks)

# %% [markdown]
# ### The graph
#
# Think of pixels as **nodes**, joined to their neighbors by **edges**. (These are the graph's links,
# not the outlines that we also call edges.) If two neighbors differ by $d$ in value or color, their
# link has the **weight**
#
# $$w = \exp\left(-\beta\,\frac{d^2}{\text{mean}(d^2)}\right) + 10^{-10}$$
#
# Alike neighbors get about 1, and unlike ones nearly 0. The number $\beta$ sets how fast the weight
# falls. Dividing by the mean over all edges makes the image's units irrelevant, and the last term
# keeps every edge just passable.

# %%
beta = 1
values = tiny.astype(float)  # in uint8, 40 − 50 would wrap around to 246
squares = [np.diff(values, axis=0) ** 2, np.diff(values, axis=1) ** 2]
mean_square = np.concatenate(squares, axis=None).mean()
down, across = (np.exp(-beta * square / mean_square) + 1e-10 for square in squares)

assert all(map(np.allclose, (down, across), edge_weights(tiny, beta=beta)))

tiny_seeds = rasterize(marks, tiny.shape)
numbers = [
    Text(node % 4 + 0.2, node // 4 - 0.2, WHITE if value < 130 else "black", text=str(node))
    for node, value in enumerate(tiny.flat)
]
show(
    Picture(
        "Nodes and edges", Photo(tiny), Regions(tiny_seeds), *grid_edges(down, across), *numbers
    ),
    caption=f"Thick edges have large weights. From dark to bright, the easiest way leads through "
    f"nodes 5 and 6, with weight {across[1, 1]:.2f}. Above and below, it is {across[0, 1]:.2f}.",
    alt="Twelve numbered pixels joined by lines, which are thin where dark meets bright.",
)

# %% [markdown]
# Number the nodes row by row, and put the weights in a matrix $W$, with 0 for nodes that are not
# neighbors. It is symmetric, $w_{ij} = w_{ji}$. The steps are not: a walker goes from $i$ to $j$ with
# probability $w_{ij} / \sum_k w_{ik}$, and that depends on the other choices at $i$.

# %% tags=["nbval-check-output"]
W = grid_graph(down, across).toarray()  # from a sparse matrix, which stores no zeros
steps = step_probabilities(W).toarray()
print(f"weight 1–5: {W[1, 5]:.2f}   step 1 → 5: {steps[1, 5]:.2f}   step 5 → 1: {steps[5, 1]:.2f}")

# %% [markdown]
# ### The answer without walking
#
# Let $x_i$ be the chance that a walker from node $i$ meets label 2 first. It is 1 on that label's
# seeds, and 0 on other seeds. Anywhere else the walker takes one step and starts afresh, so $x_i$ is
# the weighted mean of its neighbors:
#
# $$x_i = \frac{\sum_j w_{ij}\,x_j}{\sum_j w_{ij}} \qquad\text{or}\qquad \Big(\sum_j w_{ij}\Big)\,x_i - \sum_j w_{ij}\,x_j = 0$$
#
# That is one linear equation per unmarked pixel. Its coefficients are row $i$ of the **Laplacian**
# $L = D - W$, where $D$ has each node's total weight on its diagonal. Move the seeds' known values to
# the right-hand side, and treat all labels at once:
#
# $$L_u X = -B^\top M$$
#
# | | Rows | Columns | Holds |
# |---|---|---|---|
# | $L_u$ | unmarked nodes | unmarked nodes | a block of $L$ |
# | $B$ | marked nodes | unmarked nodes | another block of $L$ |
# | $M$ | marked nodes | labels | 1 where the seed has that label |
# | $X$ | unmarked nodes | labels | the chances that we want |
#
# $B^\top$ is $B$ with rows and columns swapped, `B.T` in NumPy, and `@` multiplies matrices.

# %% tags=["nbval-check-output"]
L = np.diag(W.sum(axis=1)) - W
seed_of = tiny_seeds.ravel()
marked, unmarked = seed_of > 0, seed_of == 0

L_u = L[unmarked][:, unmarked]
B = L[marked][:, unmarked]
M = (seed_of[marked, None] == [1, 2]).astype(float)
X = np.linalg.solve(L_u, -B.T @ M)  # solve the system; inverting L_u is slower and less exact

print("unmarked nodes:", np.flatnonzero(unmarked), "  marked nodes:", np.flatnonzero(marked))
with np.printoptions(precision=2, suppress=True):
    print("L_u", L_u, "B", B, "M", M, "X, transposed", X.T, sep="\n")

assert np.allclose(X, solve_system(walker_system(W, seed_of)))
exact = random_walker(tiny, tiny_seeds, beta=beta).probabilities
assert np.allclose(X.T, exact[:, tiny_seeds == 0], atol=1e-6)

# %% [markdown]
# The two chances of each node add up to 1, since every walker ends somewhere. Do real walkers agree?

# %%
crowds = 10 ** np.arange(1, 6)
shares = [count_arrivals(tiny, tiny_seeds, walkers=n, beta=beta, rng=0).shares for n in crowds]
errors = np.array([np.abs(share - exact).max() for share in shares])

assert np.all(errors < 2 / np.sqrt(crowds))
show(
    chance_table("10 walkers a pixel", shares[0][1], "share at label 2"),
    chance_table("X", exact[1], "chance of label 2"),
    Chart(
        "The counts converge to X",
        "log₁₀ walkers",
        "log₁₀ largest error",
        Line(
            np.log10(crowds), np.log10(0.5 / np.sqrt(crowds)), dashed=True, label="0.5 / √walkers"
        ),
        Dots(np.log10(crowds), np.log10(errors), RED, label="counted"),
    ),
    caption=f"With 10 walkers a pixel the counts are off by up to {errors[0]:.2f}, and with "
    f"100,000 by {errors[-1]:.4f}. The linear system gives the limit at once.",
    alt="Two similar grids of numbers, and errors that fall along a straight line on log axes.",
)

# %% [markdown]
# ## Seeds from two thresholds
#
# Seeds need not be painted. In a gray image, call everything below 75 surely dark and everything
# above 110 surely bright, and let the walker decide what lies between. The result is drawn in black
# and white. The system now has a row for each of thousands of pixels, but at most five entries in a
# row, and `random_walker` makes use of that.
#
# **Predict:** what does the walker do when *low* and *high* meet? And what does β = 0 mean?
#
# <details><summary>Answer</summary>
#
# Almost every pixel is then a seed, so the result is a plain threshold. At β = 0 all weights are
# equal: walkers ignore the image, and only the positions of the seeds count.
#
# </details>

# %%
camera = sample("camera")
TwoThresholdExplorer(camera)

# %% [markdown]
# On a clean photo, a single threshold does much the same. Noise is where the neighbors help. This
# simulated shape has the value 125 on a ground of 60, under noise with a standard deviation of 25.

# %%
noisy, truth = check.noisy_clover(25)
best = max(range(256), key=lambda threshold: iou(noisy > threshold, truth))
plain = noisy > best
narrow = random_walker(noisy, threshold_seeds(noisy, 75, 110)).labels == 2
wide = random_walker(noisy, threshold_seeds(noisy, 40, 145)).labels == 2

assert iou(plain, truth) + 0.1 < iou(narrow, truth) < iou(wide, truth)
show(
    Picture("Simulated image", Photo(noisy)),
    Picture(f"Best single threshold, {best}", Photo(plain)),
    Picture("Walker, 75 and 110", Photo(narrow)),
    Picture("Walker, 40 and 145", Photo(wide)),
    columns=2,
    caption=f"No single threshold passes an IoU of {iou(plain, truth):.2f}. The walker reaches "
    f"{iou(narrow, truth):.2f}, and {iou(wide, truth):.2f} when it is given only the surest seeds.",
    alt="A noisy clover and three masks of it: very speckled, less speckled, and nearly clean.",
)

# %% [markdown]
# ## Walkers on a real photo
#
# Here are the four strokes again, with 20 walkers released from the red dot. Press **Play**. Then
# choose **Pick** and click elsewhere: on the wall, the suit, the round badge on the suit.
#
# **Predict:** the nearest seed is about 60 pixels from the dot. How many steps will a walk take?
#
# <details><summary>Answer</summary>
#
# Tens of thousands, or more. A random walk needs about $n^2$ steps to get $n$ pixels away, and edges slow it
# further. Inside a sharp outline, such as the badge's, it can take far longer still. The explorer
# stops its walkers after a million steps, and says so. The linear system has no such trouble.
#
# </details>

# %%
explorer = WalkerExplorer(photo, strokes)
explorer.picked = (210, 150)
explorer

# %%
painted = rasterize(strokes, photo.shape)
from_collar = release_walkers(photo, painted, (210, 150), walkers=20, rng=0)
from_badge = release_walkers(photo, painted, (378, 170), walkers=20, rng=0)
distance = distance_transform_edt(painted == 0)[210, 150]  # to the nearest seed
typical = np.median(from_collar.steps)
print(f"From the collar, a seed is {distance:.0f} pixels away.")
print(f"A typical walk takes {typical:,.0f} steps.")
print(f"From the badge, {from_badge.unfinished} of 20 walkers were stopped on the way.")

assert round(distance, -1) == 60 and typical > 10_000 and from_badge.unfinished > 0
assert random_walker(photo, painted).uncertainty[210, 150] > 0.5  # the collar is in doubt

# %% [markdown]
# ## Does scikit-image agree?
#
# scikit-image has a random walker too, and its mode `"bf"` solves the same system directly. It divides
# $d^2$ by ten standard deviations of the image, so we convert β to give it the same weights.
#
# How alike are two black-and-white results? Coursework often asks for this **count score**, under the
# name "accuracy":
#
# $$\frac{|\,\text{white pixels in theirs} - \text{white pixels in ours}\,|}{\text{all pixels}}$$
#
# **Predict:** what does it give if we shuffle the pixels of our result at random?
#
# <details><summary>Answer</summary>
#
# Exactly the same. It counts white pixels, and never asks where they are. It is also an error, not an
# accuracy: 0 is best.
#
# </details>

# %%
gray, seeds = camera / 255, threshold_seeds(camera)
mean_square = np.concatenate([np.diff(gray, axis=axis) ** 2 for axis in (0, 1)], axis=None).mean()
their_beta = 5 * 10 * gray.std() / mean_square

theirs = black_and_white(segmentation.random_walker(gray, seeds, their_beta, mode="bf"))
result = random_walker(gray, seeds, beta=5)
ours = black_and_white(result.labels)
shuffled = np.random.default_rng(0).permutation(ours.ravel()).reshape(ours.shape)

for name, picture in [("ours", ours), ("shuffled", shuffled)]:
    print(
        f"{name:9} count score {white_count_error(picture, theirs):.5f}   "
        f"IoU {iou(picture, theirs):.4f}   Dice {dice(picture, theirs):.4f}"
    )

assert iou(ours, theirs) > 0.999 and iou(shuffled, theirs) < 0.6
assert np.all(result.uncertainty[ours != theirs] > 0.999)  # they differ only at ties
assert white_count_error(shuffled, theirs) == white_count_error(ours, theirs)
show(
    Picture("scikit-image", Photo(theirs)),
    Picture("Ours", Photo(ours)),
    Picture("Ours, shuffled", Photo(shuffled)),
    caption=f"The two walkers differ in {np.sum(ours != theirs)} of {ours.size:,} pixels, all of "
    "them ties. The count score rates the shuffled picture just as highly. IoU and Dice do not.",
    alt="Two matching black-and-white pictures of a man with a camera, and a square of static.",
)

# %% [markdown]
# ## It is not a cheapest path
#
# The walker does not look for the nearest seed, or for the easiest route to one. All routes count, so
# many long ones can outweigh one short one. Take a blank image, where the cheapest path is simply the
# shortest, and give one label a dot and the other a wall.

# %%
blank = np.zeros((61, 81))
seeds = rasterize([Rectangle(30, 20, 30, 20, 1), Rectangle(0, 80, 60, 80, 2)], blank.shape)
nearest = 1 + (distance_transform_edt(seeds != 2) < distance_transform_edt(seeds != 1))
result = random_walker(blank, seeds)

spot = (30, 40)  # 20 pixels from the dot, and 40 from the wall
assert nearest[spot] == 1 and result.labels[spot] == 2
pins = [Dots.through([(30, 20)], BLUE, ringed=True), Dots.through([spot], RED, ringed=True)]
pins.append(Line.through([(0, 80), (60, 80)], ORANGE, width=6))
show(
    Picture("Nearest seed", Photo(blank), Regions(nearest, opacity=0.6), *pins),
    Picture("Random walker", Photo(blank), Regions(result.labels, opacity=0.6), *pins),
    Picture("Chance of the wall", chance_map(result.probabilities[1]), *pins),
    caption=f"The red pixel is twice as far from the wall as from the blue dot, yet "
    f"{result.probabilities[1][spot]:.0%} of its walkers meet the wall first. A dot is easy to miss.",
    alt="By distance the dot owns over half of the image. By the walker it owns a smaller patch.",
)

# %% [markdown]
# This is a strength: a pinhole in an outline lets a cheapest path through, but few walkers. It also
# means that the size of a stroke matters.
#
# ## Where it fails
#
# **Weak edges.** Where an edge fades, nothing holds walkers back, and the boundary drifts toward the
# middle between the seeds.
#
# **Thin structures.** A walker in a narrow strip bumps into its sides at every other step. It slips
# out long before it has traveled the strip's length.

# %%
rng = np.random.default_rng(0)
rows, columns = np.indices((90, 120))

fading = (columns >= 90) * np.clip(1 - rows / 45, 0, 1) + rng.normal(0, 0.02, rows.shape)
sides = rasterize([Rectangle(0, 0, 89, 2, 1), Rectangle(0, 117, 89, 119, 2)], rows.shape)
drifted = random_walker(fading, sides, beta=1).labels

tail = (abs(rows - 45) <= 1) & (columns > 25) & (columns < 100)
body = np.hypot(rows - 45, columns - 25) < 16
tadpole = (body | tail) + rng.normal(0, 0.25, rows.shape)
on_body = rasterize(
    [Stroke([(8, 8), (8, 112), (82, 112), (82, 8)], 2, 1), Stroke([(45, 25)], 6, 2)], rows.shape
)
clipped = random_walker(tadpole, on_body, beta=1).labels == 2

top, bottom = np.argmax(drifted[[0, -1]] == 2, axis=1)
assert top == 90 and bottom < 80
assert clipped[body].mean() > 0.9 and clipped[tail & ~body].mean() < 0.5
show(
    Picture("A fading edge, simulated", Photo(fading), Regions(drifted), Regions(sides, opacity=1)),
    Picture(
        "A thin tail, simulated",
        Photo(tadpole),
        Regions(clipped, label=2),
        Regions(on_body, opacity=1),
    ),
    caption=f"Left: the boundary leaves the edge at column {top} and ends at column {bottom}. Right: "
    f"the walker finds {clipped[body].mean():.0%} of the body and {clipped[tail & ~body].mean():.0%} "
    "of the tail.",
    alt="A boundary that bends away where an edge fades, and a tadpole outlined without its tail.",
)

# %% [markdown]
# **Too few seeds.** The walker knows edges, but has no idea of what an object looks like. A seed in one
# coin says nothing about the others, so each needs its own.

# %%
coins = sample("coins")
seeds = rasterize(
    [
        Stroke([(88, 10), (88, 290)], 3, 1),
        Stroke([(160, 10), (155, 300)], 3, 1),
        Stroke([(125, 205)], 8, 2),
    ],
    coins.shape,
)
result = random_walker(coins, seeds, beta=1)

found = np.mean(result.labels[coins > 150] == 2)
assert 0 < found < 0.1 and np.median(result.uncertainty[coins > 150]) < 0.05
show(
    Picture("Seeds", Photo(coins), Regions(seeds, opacity=1)),
    Picture("Result", Photo(coins), Regions(result.labels)),
    Picture("Uncertainty", Heat(result.uncertainty, "uncertainty", 0, 1)),
    caption=f"One seeded coin yields one coin, or {found:.0%} of the bright pixels. The walker is "
    "even sure that the others are background, so a low uncertainty is no proof of a right answer.",
    alt="Two dozen coins, of which only the one with a seed is outlined.",
)

# %% [markdown]
# ## Exercises
#
# ### 1. From weights to steps (easy)
#
# Given a square NumPy array of weights, return the array whose entry `[i, j]` is the probability of a
# step from node `i` to node `j`.


# %%
def step_chances(weights):
    # BEGIN SOLUTION
    return weights / weights.sum(axis=1, keepdims=True)
    # END SOLUTION


# %%
check.step_chances(step_chances)

# %% [markdown]
# ### 2. Four pixels, on paper (medium)
#
# Two unmarked pixels, $a$ and $b$, lie between two seeds. The numbers on the edges are their weights.
#
# $$\boxed{\text{label 1}} \overset{1}{\longleftrightarrow} a \overset{1/4}{\longleftrightarrow} b \overset{1}{\longleftrightarrow} \boxed{\text{label 2}}$$
#
# What is the chance that a walker from $a$ meets label 2 first?

# %%
chance_from_a = 1 / 6  # SOLUTION

# %%
check.chain(chance_from_a)

# %% [markdown]
# ### 3. Trust fewer pixels (medium)
#
# This simulated image is noisier than the last. Find two thresholds with which the walker reaches an
# IoU of 0.95 at β = 5, with no strokes. Answer with a pair, `(low, high)`.

# %%
noisier, truth = check.noisy_clover(35)
TwoThresholdExplorer(noisier, truth=truth)

# %%
my_thresholds = (20, 165)  # SOLUTION

# %%
check.two_thresholds(my_thresholds)

# %% [markdown]
# ### 4. Your own random walker (hard)
#
# `weights` is a square NumPy array, and `seeds` holds each node's label: 1, 2, or 0 if unmarked.
# Return the chance of label 2 for each unmarked node, in their order. Use NumPy alone, and try it
# without scrolling up.


# %%
def chance_of_two(weights, seeds):
    # BEGIN SOLUTION
    laplacian = np.diag(weights.sum(axis=1)) - weights
    unmarked = seeds == 0
    block = laplacian[~unmarked][:, unmarked]
    return np.linalg.solve(laplacian[unmarked][:, unmarked], -block.T @ (seeds[~unmarked] == 2))
    # END SOLUTION


# %%
check.chance_of_two(chance_of_two)

# %% [markdown]
# ## Your own image
#
# Press **Upload**. Paint label 1 on the background and label 2 on an object, then add strokes wherever
# the result is wrong or uncertain. Raise β if a label leaks across an outline, and lower it if the
# boundary snags on texture. **Save cut-out** keeps everything but label 1.

# %%
mine = WalkerExplorer(
    sample("coffee"),
    [
        Stroke([(380, 40), (30, 40), (10, 150)], 4, 1),
        Stroke([(20, 470), (30, 570), (380, 570), (385, 430)], 4, 1),
        Stroke([(200, 110), (310, 150), (360, 290), (300, 430), (160, 450)], 4, 2),
        Stroke([(260, 260), (200, 280), (120, 290), (40, 290)], 4, 2),
    ],
)
mine

# %% [markdown]
# The next cell can use your work: `mine.image`, `mine.seeds`, `mine.labels`, and the chances in
# `mine.result.probabilities`. For a large photo, the chances are those of a smaller copy.
#
# ## Key points
#
# - A pixel takes the label that a random walker from it most likely meets first.
# - Nobody has to walk. Each chance is the weighted mean of its neighbors', which gives $L_u X = -B^\top M$.
# - Seeds are never corrected, so a few sure ones beat many doubtful ones.
# - All paths count, not only the cheapest. The method fails at weak edges, on thin structures, and on
#   objects with no seed.
# - Compare segmentations by IoU or Dice, not by counting white pixels.
#
# ## References
#
# - L. Grady, "Random walks for image segmentation", *IEEE Transactions on Pattern Analysis and Machine
#   Intelligence* 28(11), 2006.
# - The astronaut is Eileen Collins (NASA, public domain). The camera is by Lav Varshney and the coffee
#   by Rachel Michetti (both CC0). The coins are from the Brooklyn Museum Collection.
#
# Next: [4 · Parametric snakes](04_parametric_snakes.ipynb)

# %% [markdown]
# # 3 · The random walker
#
# **135 minutes.** For two classes, do exercises 1 and 2 and break before "Seeds from two
# thresholds". You need lesson 0, and to know what it means to multiply two matrices.
#
# So far, each pixel was judged alone. Now it asks its neighbors: you mark a few pixels, and the
# labels spread until they meet a boundary. Leo Grady published this method in 2006. After this
# lesson you can **describe** an image as a graph, **simulate** a random walk on it, **derive** the
# linear system that predicts the walk, **choose** good seeds, and **explain** where the method
# fails.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage import segmentation

from segtools import (
    Rectangle,
    Stroke,
    black_and_white,
    count_arrivals,
    edge_weights,
    grid_graph,
    iou,
    load_image,
    random_walker,
    rasterize,
    sample,
    threshold_seeds,
    white_count_error,
)
from segtools.exercises import walker as check
from segtools.plots import (
    BLUE,
    ORANGE,
    RED,
    WHITE,
    Dots,
    Heat,
    Line,
    Photo,
    Picture,
    Regions,
    Text,
    chance_map,
    grid_edges,
    show,
)
from segtools.resizing import resample_labels, shrink, shrink_seeds, working_shape
from segtools.widgets import TinyWalkExplorer, TwoThresholdExplorer, WalkerExplorer, explore

# %% [markdown]
# ## Four strokes
#
# The painted pixels are **seeds**: their labels are given. Every other pixel gets its label from
# them. The method finds a probability for each label. The **uncertainty** is 0 where one label is
# sure to win, and 1 where the best two tie. We come to the slider, β, soon.
#
# **Predict:** no stroke touches the metal ring of the collar. Will the method be sure about it?
#
# <details><summary>Answer</summary>
#
# No. The ring has sharp boundaries on both sides and no seed of its own, so it glows in the
# uncertainty map. Paint a stroke on it, and the doubt around your stroke goes.
#
# </details>

# %%
astronaut = sample("astronaut")
paths = {  # for each label, the (row, column) points that its stroke runs through
    1: [(271, 10), (31, 61), (8, 200), (20, 328), (220, 338), (230, 481), (41, 481)],
    2: [(492, 72), (328, 41), (261, 108), (317, 189), (271, 312), (399, 271)],
    3: [(41, 200), (61, 261), (118, 230), (184, 225)],
    4: [(369, 338), (399, 440), (481, 440)],
}
strokes = [Stroke(path, radius=4, label=label) for label, path in paths.items()]

explorer = WalkerExplorer(astronaut, strokes)
explorer

# %%
# Reads the explorer above.
print(f"You have painted {np.mean(explorer.seeds > 0):.1%} of the pixels.")

# %% tags=["claim"]
collar = np.s_[205:216, 147:154]
assert np.median(explorer.result.uncertainty[collar]) > 0.5
on_collar = rasterize([*strokes, Stroke([(200, 152), (220, 148)], 4, 2)], astronaut.shape)
ring = np.s_[190:250, 140:180]
doubts = explorer.result.uncertainty, random_walker(astronaut, on_collar).uncertainty
assert np.mean(doubts[1][ring] > 0.5) < 0.5 * np.mean(doubts[0][ring] > 0.5)

# %% [markdown]
# ## A walk on twelve pixels
#
# Stand on an unmarked pixel. Step up, down, left or right at random, favoring neighbors that look
# like the pixel that you are on. Go on until you step on a seed. **The pixel where you began takes
# the label that such a walker most probably meets first.** A walker seldom crosses a sharp boundary,
# so it usually ends at a seed in its own object.
#
# Below, the two blue pixels are seeds of label 1, and the orange one is a seed of label 2. Click a
# pixel, then press **Play** to watch four walkers leave it. The second panel releases walkers from
# every pixel, and counts the share that end at label 2. The third panel has the exact probability.
#
# **Predict:** with 100 times as many walkers, how much closer do the counts come to the exact numbers?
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
tiny_walk = TinyWalkExplorer(tiny, marks)
tiny_walk

# %% [markdown]
# ### The image as a graph
#
# A **graph** is a set of **nodes**, some pairs of which are joined by **edges**. Our nodes are the
# pixels, and an edge joins each pixel to each of its four neighbors. (In this lesson an edge is
# always such a link. We call an object's outline its *boundary*.) Each edge has a **weight**, which
# says how readily a walker crosses it. Let $d$ be the difference between its two pixels' values, or
# for color, the distance between their (R, G, B) triples. The weight is
#
# $$w = \left(1 + \beta\,\frac{d^2}{s^2}\right)^{-3} + 10^{-10}$$
#
# Equal neighbors get 1, and very different ones get nearly 0. The scale $s^2$ is a typical squared
# difference in this image (the upper quartile of those that are not 0), so the image's units do not
# matter. The last term keeps every edge just passable.
#
# The number $\beta$ sets how fast the weight falls. An edge with the typical difference, $d = s$,
# weighs 1/8 at $\beta = 1$, which suits our twelve pixels. For photos the default is $\beta = 20$,
# where such an edge weighs about 0.0001.

# %%
beta = 1
values = tiny.astype(float)  # in uint8, 40 − 50 would wrap around to 246
squares = [np.diff(values, axis=0) ** 2, np.diff(values, axis=1) ** 2]  # downward, and across
all_squares = np.concatenate(squares, axis=None)
scale = np.quantile(all_squares[all_squares > 0], 0.75)
down, across = ((1 + beta * square / scale) ** -3 + 1e-10 for square in squares)

assert all(map(np.allclose, (down, across), edge_weights(tiny, beta=beta)))

# %%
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
    f"nodes 5 and 6, with weight {across[1, 1]:.2f}. Above and below, the weight is {across[0, 1]:.3f}.",
    alt="Twelve numbered pixels joined by lines, which are thin where dark meets bright.",
)

# %% tags=["claim"]
import inspect

assert inspect.signature(random_walker).parameters["beta"].default == 20
assert round(21.0**-3, 4) == 0.0001 and across[1, 1] > 10 * max(across[0, 1], across[2, 1])

# %% [markdown]
# ### Grady's weight
#
# Any falling function of $d$ gives a random walker. Grady's paper, scikit-image and most textbooks
# use a Gaussian, $w = e^{-\gamma d^2}$. They call the constant β too, but each scales $d$ in its own
# way, so a value does not carry over from one program to another.
#
# The two weights are close relatives. For small $t$, both $(1 + t)^{-3}$ and $e^{-3t}$ are about
# $1 - 3t$. So with $\gamma = 3\beta / s^2$ they agree on small differences. They part on large ones.

# %% alt="Two falling curves on a logarithmic axis. The Gaussian plunges to a floor, and the power declines gently."
ratio = np.linspace(0, 3, 301)  # d / s
power, gaussian = (1 + 20 * ratio**2) ** -3 + 1e-10, np.exp(-60 * ratio**2) + 1e-10

figure, axes = plt.subplots(figsize=(5.5, 3), layout="constrained")
axes.semilogy(ratio, power, label="ours, β = 20")
axes.semilogy(ratio, gaussian, "--", label="Grady's, matched at small d")
axes.set(title="The Gaussian soon hits the floor", xlabel="difference d / s", ylabel="weight")
axes.legend()
plt.show()

# %% tags=["claim"]
assert np.allclose(power[:4], gaussian[:4], atol=1e-3)
assert gaussian[70] < 1.01e-10 and power[100] > 500 * power[300] > 500 * 1e-7

# %% [markdown]
# Beyond $d = 0.7\,s$, the Gaussian gives every edge the same weight, the floor of $10^{-10}$. The
# grain of a fabric then stops a walker as firmly as a true boundary does, so γ must be chosen with
# care for each image. The power still tells strong differences from stronger ones, which makes the
# choice of β matter less. All that follows holds for either weight.
#
# ### From weights to steps
#
# Number the nodes row by row, as we did above. Then we can put all the weights in one matrix $W$,
# whose entry $w_{ij}$ is the weight between nodes $i$ and $j$, or 0 if they are not neighbors. The
# sum of row $i$ is that node's **degree**, $D_i = \sum_j w_{ij}$. A walker at $i$ steps to $j$ with
# probability $w_{ij} / D_i$.
#
# The weights are symmetric, $w_{ij} = w_{ji}$. The steps are not, because the probability of a step
# depends on what other choices the walker has.

# %% tags=["nbval-check-output"]
W = grid_graph(down, across).toarray()  # from a sparse matrix, which stores no zeros
degrees = W.sum(axis=1)
print(f"weight between 1 and 5: {W[1, 5]:.2f}")
print(f"step from 1 to 5: {W[1, 5] / degrees[1]:.2f}, and from 5 to 1: {W[5, 1] / degrees[5]:.2f}")

# %% [markdown]
# ### The answer without walking
#
# Let $x_i$ be the probability that a walker from node $i$ meets label 2 first. It is 1 on that
# label's seeds, and 0 on the other seeds. Anywhere else, the walker first takes one step, to some
# neighbor $j$. It has no memory, so from there its probability is $x_j$. Adding up over the possible
# first steps gives
#
# $$x_i = \sum_j \frac{w_{ij}}{D_i}\, x_j \qquad\text{or}\qquad D_i\, x_i - \sum_j w_{ij}\, x_j = 0$$
#
# So each unmarked pixel's value is the weighted mean of its neighbors' values. A function with that
# property is called **harmonic**. (The voltages in a network of resistors obey the same equations,
# with conductances $w_{ij}$, and with the seeds held at 0 and 1 volts.)
#
# The left side of the second equation is row $i$ of the product $Lx$, where $L = D - W$, and $D$ is
# the matrix with the degrees on its diagonal. This $L$ is the **graph Laplacian**. We have an
# equation for each unmarked node, so we keep only those rows of $L$. We also split its columns in
# two: those that multiply the unknown values $x_u$ of the unmarked nodes, and those that multiply
# the known values $x_m$ of the marked ones. Calling the two blocks $L_{uu}$ and $L_{um}$, the
# equations read $L_{uu}\, x_u + L_{um}\, x_m = 0$, or
#
# $$L_{uu}\, x_u = -L_{um}\, x_m$$
#
# That is an ordinary system of linear equations. (Grady writes it as $L_U X = -B^\top M$. His
# $B^\top$ is our $L_{um}$, and his $X$ and $M$ hold an $x_u$ and an $x_m$ for each label.) For
# another label, only $x_m$ changes. In NumPy, `@` multiplies matrices.

# %% tags=["nbval-check-output"]
L = np.diag(degrees) - W
seed_of = tiny_seeds.ravel()  # each node's label, or 0
marked, unmarked = seed_of > 0, seed_of == 0

x = np.where(seed_of == 2, 1.0, 0.0)  # so far, right only on the seeds
L_uu, L_um = L[unmarked][:, unmarked], L[unmarked][:, marked]
x[unmarked] = np.linalg.solve(L_uu, -L_um @ x[marked])
print(x.reshape(tiny.shape).round(2))

exact = random_walker(tiny, tiny_seeds, beta=beta).probabilities  # one image for each label
assert np.allclose(x, exact[1].ravel(), atol=1e-5)

# %% [markdown]
# These are the numbers in the explorer's third panel. The probability of label 1 is $1 - x$, since
# every walker ends somewhere. Each pixel takes its more probable label, so the boundary runs where
# $x$ crosses one half.
#
# Do simulated walkers agree? We release more and more of them from each pixel, and plot the largest
# error of their counts.

# %% alt="Errors that fall along a straight line on logarithmic axes."
crowds = 10 ** np.arange(1, 6)
shares = [count_arrivals(tiny, tiny_seeds, walkers=n, beta=beta, rng=0).shares for n in crowds]
errors = [np.abs(share - exact).max() for share in shares]

figure, axes = plt.subplots(figsize=(5.5, 3), layout="constrained")
axes.loglog(crowds, errors, "o", label="simulated")
axes.loglog(crowds, 0.5 / np.sqrt(crowds), "--", color="black", label="0.5 / √walkers")
axes.set(
    title="The counts approach the solution",
    xlabel="walkers from each pixel",
    ylabel="largest error",
)
axes.legend()
plt.show()

# %% tags=["claim"]
assert np.all(errors < 2 / np.sqrt(crowds))
assert abs(np.polyfit(np.log(crowds), np.log(errors), 1)[0] + 0.5) < 0.1  # the slope
assert np.allclose(tiny_walk.result.probabilities, exact, atol=1e-5)

# %% [markdown]
# They do, but slowly: each further digit takes a hundred times as many walkers. The linear system
# gives the limit at once.
#
# ### Walkers on a real photo
#
# Here are the four strokes again, with 20 walkers released from the red dot on the wall. Press
# **Play**. Then choose **Pick**, and click on the collar's metal ring.
#
# **Predict:** the nearest seed is about 75 pixels from the dot. How many steps will a walk take?
#
# <details><summary>Answer</summary>
#
# About a hundred thousand. A walker's steps mostly cancel, so it needs about $n^2$ of them to get
# $n$ pixels away, which makes 5,600. But it may set off in the wrong direction, and it dwells in
# every patch of like pixels that it finds.
#
# On the collar it is far worse. At β = 20, walkers there are caught between sharp boundaries, and
# after a million steps, when the explorer stops them, hardly one has arrived. At β = 1, most do.
# The linear system needs no patience: it says where they would end.
#
# </details>

# %%
walks = WalkerExplorer(astronaut, strokes)
walks.picked = (130, 120)
walks

# %% tags=["claim"]
from segtools import release_walkers

assert abs(distance_transform_edt(walks.seeds == 0)[130, 120] - 75) < 3
on_wall = release_walkers(astronaut, walks.seeds, (130, 120), walkers=60, rng=0)
assert on_wall.unfinished <= 1 and 60_000 < np.median(on_wall.steps) < 160_000, on_wall.steps
stopped = [
    release_walkers(astronaut, walks.seeds, (210, 150), walkers=20, beta=each, rng=0).unfinished
    for each in (20, 1)
]
assert stopped[0] >= 19 and stopped[1] <= 6, stopped

# %% [markdown]
# For this photo, $L$ has a quarter of a million rows and as many columns, which would fill 500 GB.
# But each row has at most five entries that are not zero. Such a matrix is called **sparse**, and
# `random_walker` makes use of that.
#
# ## Seeds from two thresholds
#
# Seeds need not be painted. In a gray image, call everything below a threshold *low*, here 75,
# surely dark. Call everything above a threshold *high*, here 110, surely bright. Then let the walker
# decide what lies between. The result is drawn in black and white.
#
# **Predict:** what does the walker do when *low* and *high* meet? And what does β = 0 mean?
#
# <details><summary>Answer</summary>
#
# Almost every pixel is then a seed, so the result is a simple threshold. At β = 0 all weights are
# equal. Walkers then ignore the image, and only the positions of the seeds count.
#
# </details>

# %%
camera = sample("camera")
two_thresholds = TwoThresholdExplorer(camera)
two_thresholds

# %% tags=["claim"]
assert iou(two_thresholds.mask, camera > 92) > 0.98

# %% [markdown]
# On a clean photo, a single threshold does much the same. It is in noise that the neighbors help.
# This simulated shape has the value 125 on a background of 60, under noise with a standard deviation
# of 25.

# %%
noisy, truth = check.noisy_clover(25)
best = max(range(256), key=lambda threshold: iou(noisy > threshold, truth))
narrow = random_walker(noisy, threshold_seeds(noisy, 75, 110)).labels == 2
wide = random_walker(noisy, threshold_seeds(noisy, 40, 145)).labels == 2
show(
    Picture("Simulated image", Photo(noisy)),
    Picture(f"Best single threshold, {best}", Photo(noisy > best)),
    Picture("Walker, 75 and 110", Photo(narrow)),
    Picture("Walker, 40 and 145", Photo(wide)),
    columns=2,
    caption=f"No single threshold passes an IoU of {iou(noisy > best, truth):.2f}. The walker reaches "
    f"{iou(narrow, truth):.2f}, and {iou(wide, truth):.2f} when it is given only the surest seeds, "
    "because a wrong seed is never corrected.",
    alt="A noisy clover and three masks of it: very speckled, less speckled, and nearly clean.",
)

# %% tags=["claim"]
assert iou(noisy > best, truth) + 0.1 < iou(narrow, truth) < iou(wide, truth)

# %% [markdown]
# ### Does scikit-image agree?
#
# scikit-image has a random walker too. It uses Grady's weights, so we expect a similar result, but
# not an identical one. How should we measure that? It is tempting to compare the amount of white in
# the two pictures:
#
# $$\text{count error} = \frac{|\,\text{white pixels in theirs} - \text{white pixels in ours}\,|}{\text{all pixels}}$$
#
# **Predict:** what does this measure give if we shuffle the pixels of our result at random?
#
# <details><summary>Answer</summary>
#
# Exactly the same. It counts white pixels, and never asks where they are. Use IoU or Dice instead.
#
# </details>

# %%
seeds = threshold_seeds(camera)
theirs = black_and_white(segmentation.random_walker(camera / 255, seeds, mode="bf"))
ours = black_and_white(random_walker(camera, seeds).labels)
shuffled = np.random.default_rng(0).permutation(ours.ravel()).reshape(ours.shape)
for name, picture in [("ours", ours), ("shuffled", shuffled)]:
    print(
        f"{name:9} count error {white_count_error(picture, theirs):.4f}   IoU {iou(picture, theirs):.3f}"
    )

# %% tags=["claim"]
assert iou(ours, theirs) > 0.99 and iou(shuffled, theirs) < 0.6
assert white_count_error(shuffled, theirs) == white_count_error(ours, theirs)

# %% [markdown]
# ## It is not a shortest path
#
# The walker does not look for the nearest seed, or for the easiest route to one. All routes count,
# so many long ones can outweigh one short one. Take a blank image, and give one label a dot and the
# other a wall.

# %%
blank = np.zeros((61, 81))
seeds = rasterize([Rectangle(30, 20, 30, 20, 1), Rectangle(0, 80, 60, 80, 2)], blank.shape)
nearest = 1 + (distance_transform_edt(seeds != 2) < distance_transform_edt(seeds != 1))
result = random_walker(blank, seeds)

spot = (30, 40)  # 20 pixels from the dot, and 40 from the wall
pins = [Dots.through([(30, 20)], BLUE, ringed=True), Dots.through([spot], RED, ringed=True)]
pins.append(Line.through([(0, 80), (60, 80)], ORANGE, width=6))
show(
    Picture("Nearest seed", Photo(blank), Regions(nearest, opacity=0.6), *pins),
    Picture("Random walker", Photo(blank), Regions(result.labels, opacity=0.6), *pins),
    Picture("Probability of the wall", chance_map(result.probabilities[1]), *pins),
    caption=f"The red pixel is twice as far from the wall as from the blue dot, yet "
    f"{result.probabilities[1][spot]:.0%} of its walkers meet the wall first. A dot is easy to miss.",
    alt="By distance the dot owns over half of the image. By the walker it owns a smaller patch.",
)

# %% tags=["claim"]
assert nearest[spot] == 1 and result.labels[spot] == 2

# %% [markdown]
# So the size of a stroke matters. Exercise 6 shows that the same property is also a strength.
#
# ## Where it fails
#
# **Weak boundaries.** Where a boundary fades, nothing holds the walkers back, and the result drifts
# toward the middle between the seeds.
#
# **Thin structures.** A walker needs about $n^2$ steps to travel $n$ pixels along a narrow strip,
# and it is beside the boundary for most of them. Each chance of crossing is small, but there are so
# many that it usually slips out first.

# %%
rng = np.random.default_rng(0)
rows, columns = np.indices((90, 120))

fading = (columns >= 90) * np.clip(1 - rows / 45, 0, 1) + rng.normal(0, 0.02, rows.shape)
sides = rasterize([Rectangle(0, 0, 89, 2, 1), Rectangle(0, 117, 89, 119, 2)], rows.shape)
drifted = random_walker(fading, sides, beta=1).labels
top, bottom = np.argmax(drifted[[0, -1]] == 2, axis=1)

body = np.hypot(rows - 45, columns - 25) < 16
tail = (abs(rows - 45) <= 1) & (columns > 25) & (columns < 100) & ~body
tadpole = (body | tail) + rng.normal(0, 0.25, rows.shape)
on_body = rasterize(
    [Stroke([(8, 8), (8, 112), (82, 112), (82, 8)], 2, 1), Stroke([(45, 25)], 6, 2)], rows.shape
)
clipped = random_walker(tadpole, on_body, beta=1).labels == 2
show(
    Picture(
        "A fading boundary, simulated", Photo(fading), Regions(drifted), Regions(sides, opacity=1)
    ),
    Picture(
        "A thin tail, simulated",
        Photo(tadpole),
        Regions(clipped, label=2),
        Regions(on_body, opacity=1),
    ),
    caption=f"Left: the result follows the boundary at column {top}, and then drifts to column {bottom}. Right: "
    f"the walker finds {clipped[body].mean():.0%} of the body and {clipped[tail].mean():.0%} of the tail.",
    alt="A boundary that bends away where it fades, and a tadpole outlined without its tail.",
)

# %% tags=["claim"]
assert top == 90 and 60 <= bottom < 80, bottom
assert clipped[body].mean() > 0.9 and clipped[tail].mean() < 0.3

# %% [markdown]
# **Too few seeds.** The walker sees boundaries, but has no idea of what an object looks like. A seed
# in one coin says nothing about the others, so each needs its own. Lesson 8 adds a color model to
# the walker for that reason.

# %%
coins = sample("coins")
on_cloth = [Stroke([(88, 10), (88, 290)], 3, 1), Stroke([(160, 10), (155, 300)], 3, 1)]
seeds = rasterize([*on_cloth, Stroke([(125, 205)], 8, 2)], coins.shape)
result = random_walker(coins, seeds, beta=1)
show(
    Picture("Seeds", Photo(coins), Regions(seeds, opacity=1)),
    Picture("Result", Photo(coins), Regions(result.labels)),
    Picture("Uncertainty", Heat(result.uncertainty, "uncertainty", 0, 1)),
    caption="One seeded coin yields one coin. The walker is even sure that the others are "
    "background, so a low uncertainty is no proof of a right answer.",
    alt="Two dozen coins, of which only the one with a seed is outlined.",
)

# %% tags=["claim"]
one_coin = np.hypot(*(np.indices(coins.shape).T - (124, 205)).T) < 20
assert iou(result.mask, one_coin) > 0.8
assert np.median(result.uncertainty[coins > 150]) < 0.05

# %% [markdown]
# ## Exercises
#
# ### 1. From weights to steps (easy)
#
# Given a square NumPy array of weights, return the array whose entry `[i, j]` is the probability of
# a step from node `i` to node `j`. It is called the **transition matrix**. Use NumPy alone.


# %%
def transition_matrix(weights):
    # BEGIN SOLUTION
    return weights / weights.sum(axis=1, keepdims=True)
    # END SOLUTION


# %%
check.step_chances(transition_matrix)

# %% [markdown]
# ### 2. Four pixels, on paper (medium)
#
# Two unmarked pixels, $a$ and $b$, lie between two seeds. The numbers on the edges are their weights.
#
# $$\boxed{\text{label 1}} \overset{1}{\longleftrightarrow} a \overset{1/4}{\longleftrightarrow} b \overset{1}{\longleftrightarrow} \boxed{\text{label 2}}$$
#
# What is the probability that a walker from $a$ meets label 2 first?

# %%
probability_from_a = 1 / 6  # SOLUTION

# %%
check.chain(probability_from_a)

# %% [markdown]
# ### 3. Trust fewer pixels (medium)
#
# This simulated image is noisier than the last. Find two thresholds with which the walker reaches an
# IoU of 0.95, with β at its default and no strokes. Answer with a pair of numbers, `(low, high)`.

# %%
noisier, truth = check.noisy_clover(35)
trial = TwoThresholdExplorer(noisier, truth=truth)
trial

# %%
my_thresholds = (20, 165)  # SOLUTION

# %%
check.two_thresholds(my_thresholds)

# %% [markdown]
# ### 4. Build the graph (hard)
#
# We let `grid_graph` build $W$ for us. Now write it yourself, with NumPy alone. `down[r, c]` is the
# weight between pixel `(r, c)` and the pixel below it, and `across[r, c]` is the weight between that
# pixel and the one to its right. So `down` has one row fewer than the image, and `across` has one
# column fewer. Number the pixels row by row, and return the full, symmetric matrix.


# %%
def weight_matrix(down, across):
    # BEGIN SOLUTION
    rows, columns = across.shape[0], down.shape[1]
    nodes = np.arange(rows * columns).reshape(rows, columns)
    W = np.zeros((nodes.size, nodes.size))
    W[nodes[:-1], nodes[1:]] = down
    W[nodes[:, :-1], nodes[:, 1:]] = across
    return W + W.T
    # END SOLUTION


# %%
check.weight_matrix(weight_matrix)

# %% [markdown]
# ### 5. Solve it (medium)
#
# `weights` is a square NumPy array, and `seeds` holds each node's label: 1, 2, or 0 if it is
# unmarked. Return the probability of label 2 for each unmarked node, in their order. Use NumPy
# alone, and try it without scrolling up. Together with exercise 4, this is a complete random walker.


# %%
def probability_of_two(weights, seeds):
    # BEGIN SOLUTION
    laplacian = np.diag(weights.sum(axis=1)) - weights
    unmarked = seeds == 0
    rows = laplacian[unmarked]
    return np.linalg.solve(rows[:, unmarked], -rows[:, ~unmarked] @ (seeds[~unmarked] == 2))
    # END SOLUTION


# %%
check.chance_of_two(probability_of_two)

# %% [markdown]
# ### Your walker under the mouse
#
# Exercises 4 and 5 make a whole method, and `explore` turns any function of an image and its `seeds`
# into an explorer. Your matrix stores all its zeros, so we give it a copy of only 1,200 pixels, and
# give `random_walker` the same copy. Once both exercises are right, run this cell and paint. The two
# maps should stay alike, whatever you draw.


# %%
def both_walkers(image, seeds, beta=5):
    shape = working_shape(image.shape, 1200)
    small, marks = shrink(image, shape), shrink_seeds(seeds, shape).clip(max=2)

    x = 1.0 * (marks == 2)
    weights = weight_matrix(*edge_weights(small, beta=beta))
    x[marks == 0] = probability_of_two(weights, marks.ravel())

    result = random_walker(small, marks, beta=beta)
    solved = result.probabilities[result.label_values == 2].sum(axis=0)
    return {
        "Yours": resample_labels(x, image.shape) > 0.5,
        "Your probability": chance_map(x),
        "random_walker's": chance_map(solved),
        "Largest difference": round(np.abs(x - solved).max(), 4),
    }


around_coin = [Stroke([(4, 4), (4, 85), (68, 85)], 2, label=1), Stroke([(35, 35)], 5, label=2)]
my_walker = explore(both_walkers, coins[90:162, 170:260], around_coin, beta=(0, 50))
my_walker

# %% tags=["claim"]
assert my_walker.result["Largest difference"] < 0.001
assert iou(my_walker.mask, one_coin[90:162, 170:260]) > 0.8

# %% [markdown]
# ### 6. Experiment: a hole in the wall (medium)
#
# In the next cell, a bright wall divides a simulated image into two rooms, and has a hole in it.
# Label 2's seeds form a line down the right room, close to the wall, and label 1's are at the far
# end of the left room. Try holes from 1 to 50 pixels wide.
#
# Much of the left room is nearer to label 2's seeds than to label 1's, even through a hole of one
# pixel. Does label 2 flood that room? Explain what you see in terms of walkers.

# %% alt="A map of the probability of label 2 in two rooms, with the boundary between the labels drawn on it."
hole = 1

rooms = np.random.default_rng(0).normal(0, 0.01, (61, 81))
rooms[:, 60:62] = np.where(abs(np.arange(61) - 30) * 2 < hole, rooms[:, 60], 1)[:, None]
seeds = rasterize([Rectangle(0, 0, 60, 0, 1), Rectangle(0, 65, 60, 65, 2)], rooms.shape)
probability = random_walker(rooms, seeds, beta=1).probabilities[1]

figure, axes = plt.subplots(figsize=(5, 3.2), layout="constrained")
figure.colorbar(axes.imshow(probability, vmin=0, vmax=1), label="probability of label 2")
axes.contour(probability, [0.5], colors="white")
axes.set(
    title=f"Label 2 takes {np.mean(probability[:, :60] > 0.5):.0%} of the left room",
    xlabel="column",
    ylabel="row",
)
plt.show()

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# It does not. With a hole of one pixel, label 2 takes none of it. With ten, it takes a small patch
# around the hole. The patch grows with the hole, but even a hole of 50 pixels gives it less than half of the room.
#
# A walker in the left room is unlikely to find a small hole. It bounces off the wall and wanders on,
# until it meets label 1's long line of seeds. The probability counts all routes, and only a few of
# them pass through the hole. A method that used the single shortest route would hand over a large
# part of the room, however small the hole was. This is why the random walker tolerates small gaps in
# a boundary.
# <!-- END SOLUTION -->

# %% tags=["claim"]
taken = []
for width in (1, 10, 50):
    opened = np.random.default_rng(0).normal(0, 0.01, (61, 81))
    opened[abs(np.arange(61) - 30) * 2 >= width, 60:62] = 1
    taken.append(random_walker(opened, seeds, beta=1).mask[:, :60].mean())
assert taken[0] == 0 < taken[1] < 0.05 and 0.3 < taken[2] < 0.5, taken

# %% [markdown]
# ## Your own image
#
# Press **Upload**. Paint label 1 on the background and label 2 on an object, then add strokes
# wherever the result is wrong or uncertain. Raise β if a label leaks across a boundary, and lower it
# if the result snags on texture. **Save cut-out** leaves out the lowest label that you painted.

# %% tags=["image"]
photo = sample("coffee")  # or: load_image("mine.jpg")

# %%
scale = np.divide(photo.shape[:2], (400, 600))  # the points below suit 400 × 600 pixels
mine = WalkerExplorer(
    photo,
    [
        Stroke([(380, 40), (30, 40), (10, 150)] * scale, 4, 1),
        Stroke([(20, 470), (30, 570), (380, 570), (385, 430)] * scale, 4, 1),
        Stroke([(200, 110), (310, 150), (360, 290), (300, 430), (160, 450)] * scale, 4, 2),
        Stroke([(260, 260), (200, 280), (120, 290), (40, 290)] * scale, 4, 2),
    ],
)
mine

# %% [markdown]
# A cell of your own can read the explorer. For a large photo, the probabilities are those of a smaller
# copy, and the rest has the photo's size.
#
# ```python
# if mine.has_result:
#     print(mine.image.shape, mine.labels.shape, mine.result.probabilities.shape)
# ```
#
# ## Key points
#
# - An image is a graph, with large weights between similar neighbors.
# - A pixel takes the label that a random walker from it most probably meets first.
# - Nobody has to walk. Each probability is the weighted mean of its neighbors', which gives a sparse
#   linear system in the graph Laplacian.
# - Seeds are never corrected, so a few sure ones beat many doubtful ones.
# - All paths count, and not only the shortest. The method fails at weak boundaries, on thin
#   structures, and on objects with no seed.
#
# ## References
#
# - L. Grady, "Random walks for image segmentation", *IEEE Transactions on Pattern Analysis and
#   Machine Intelligence* 28(11), 2006.
# - The astronaut is Eileen Collins (NASA, public domain). The cameraman is by Lav Varshney and the
#   coffee by Rachel Michetti (both CC0). The coins are from the Brooklyn Museum Collection.
#
# Next: [4 · Parametric snakes](04_parametric_snakes.ipynb)

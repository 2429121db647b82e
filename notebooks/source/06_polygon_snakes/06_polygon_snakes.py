# %% [markdown]
# # 6 · Polygon snakes
#
# **150 minutes.** For two classes, break before "When polygons win, and when they lose". You need
# lesson 5: the description length, and distributions made of steps.
#
# The contour of lessons 4 and 5 can take any shape, so we call it a *free* contour. It costs nats
# for every pixel of its length. A polygon costs only for its corners, which we call **nodes**, so
# the shortest description also tells us how many there are. After this lesson you can **derive** the
# price of a node, **sum** a polygon's pixels along its sides, **segment** an image into three
# regions, and **choose** between a polygon and a free contour.

# %%
from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np
from skimage.draw import polygon2mask
from skimage.measure import find_contours

from segtools import (
    Polygon,
    anmp,
    brightness,
    describe_polygon,
    diagonal_difference,
    edge_sums,
    five_step_image,
    hue,
    load_image,
    noisy_image,
    noisy_regions,
    polygon_scene,
    polygon_snake,
    sample,
    saturation,
    scene,
    statistical_snake,
    three_region_scene,
    vary_node_count,
)
from segtools.exercises import polygons as check
from segtools.plots import (
    ORANGE,
    Line,
    Photo,
    Picture,
    Regions,
    Text,
    length_by_nodes,
    polygon_layers,
    show,
)
from segtools.widgets import NodeExplorer, PolygonExplorer, explore

# %% [markdown]
# ## Beat the snake
#
# The orange polygon is the snake's answer for this simulated image, and the blue one is yours.
# **Drag** a node to move it, **press on a side** to add one, and **double-click** a node to delete
# it. The line under the pictures compares the two description lengths.
#
# **Predict:** you add a node in the middle of a side, and leave it on the side. Which of the three
# terms changes: that of the pixels, the distributions or the contour?
#
# <details><summary>Answer</summary>
#
# Only the contour's, which grows by a few nats. No pixel has changed region. To be worth having, the
# node must move to a place where it saves more than that on the pixels.
#
# </details>

# %%
truth = polygon_scene(7, seed=3)
image = noisy_image(truth.mask, "gaussian", distance=0.3)  # B, as in lesson 4
box = [(35, 35), (35, 95), (95, 95), (95, 35)]
contest = NodeExplorer(image, Polygon(box))
contest

# %% [markdown]
# To come within 200 nats by hand is good work. When you have done your best, press **Run from here**
# and play the replay, in which the snake starts from your polygon. The snake finds only a local
# minimum, so it can be beaten. To try, press **Take the snake's nodes**, and hunt for a better spot
# for one of them.
#
# ## What a polygon costs
#
# The description has the same three parts as in lesson 5, $\Delta = \Delta_C + \Delta_P + \Delta_S$,
# and only the contour's is new. Imagine telling a friend how to draw the polygon, on an image of $N$
# pixels.
#
# **Where to start.** The pen is put down $n$ times, so $n = 1$ for one closed polygon, and $n = 2$
# if it has a hole. Each time, you name one of $N$ pixels, which takes $\log N$ nats.
#
# **How many sides.** There are $p$ sides in all, and a closed polygon has as many nodes. You send
# $n$, and the number of sides after each start. None of these $n + 1$ numbers exceeds $p$, so each
# takes $\log p$ nats.
#
# **Each side.** You send how far it goes across, and how far down. Take the distance across, $d$,
# which may be negative. Short sides should get short codes, so we use the distribution
# $P(d) = e^{-|d|/m_x} / (2 m_x)$, where $m_x$ is the mean of $|d|$ over the sides. A side then takes
#
# $$-\log P(d) = \log(2 m_x) + \frac{|d|}{m_x}$$
#
# nats. The last term averages to 1, which is $\log e$, so the mean cost is $\log(2e\,m_x)$. The
# distance down costs $\log(2e\,m_y)$ in the same way. Adding it all up:
#
# $$\Delta_C = \underbrace{n \log N}_{\text{starts}} + \underbrace{(n + 1) \log p}_{\text{counts}} + \underbrace{p\,[\,\log(2e\,m_x) + \log(2e\,m_y)\,]}_{\text{sides}}$$
#
# This is the formula of Martin and his colleagues, whose paper we met in lesson 5. Strictly, your
# friend also needs $p$, $m_x$ and $m_y$. The formula leaves out the few nats that those take.
#
# ### The price of a node
#
# What does one more node cost? Put it in the middle of a side. That adds one side to the sum, for
# $\log(2e\,m_x) + \log(2e\,m_y)$ nats. But the same total distance is now shared among $p + 1$
# sides, so both means shrink by a fraction of about $1/p$. Each of the $2p$ logarithms then falls by
# about $1/p$, which gives 2 nats back, and cancels the two factors of $e$. The counts hardly change.
# So
#
# $$\text{the price of a node} \approx \log(4\, m_x\, m_y)$$
#
# That makes sense: it is what it takes to name one pixel in a box of $2 m_x$ by $2 m_y$, around the
# node before.
#
# Two sides of our blue box are 60 wide and 0 high, and two are the reverse, so $m_x = m_y = 30$.
# `describe_polygon` gives the three terms for any polygon, and we can check ourselves against it.

# %% tags=["nbval-check-output"]
N, p, m_x, m_y = 128 * 128, 4, 30, 30
by_hand = np.log(N) + 2 * np.log(p) + p * (np.log(2 * np.e * m_x) + np.log(2 * np.e * m_y))
assert np.isclose(by_hand, describe_polygon(image, box).contour_length)

fifth_node = describe_polygon(image, [*box, (65, 35)]).contour_length - by_hand
print(f"The box as a polygon:      {by_hand:.0f} nats")
print(
    f"A fifth node:              {fifth_node:.1f} nats; our rule gives {np.log(4 * m_x * m_y):.1f}"
)
print(f"The box as a free contour: about {np.log(8) * 240:.0f} nats")

# %% [markdown]
# ## Summing along the sides
#
# To score a polygon, we need to count the pixels inside it that fall in each step. A search tries
# thousands of places for its nodes, and visiting every pixel each time would be slow. There is a
# classic shortcut. Here is a tiny image with a triangle, and beside it the **cumulative sum** of
# each row: its running total from the left.

# %%
tiny = np.random.default_rng(1).integers(1, 10, (5, 7))
triangle = np.array([(0.5, 3.0), (3.7, 6.2), (3.3, 0.2)])  # (row, column)
inside = polygon2mask(tiny.shape, triangle)  # the pixels whose centers are inside
running = tiny.cumsum(axis=1)
first, last = np.flatnonzero(inside[3])[[0, -1]]
assert tiny[3, inside[3]].sum() == running[3, last] - running[3, first - 1]


def numbers(title, values):  # this only draws
    texts = [Text([c], [r], "black", text=str(value)) for (r, c), value in np.ndenumerate(values)]
    paper = Photo(np.full(values.shape, 255, np.uint8))
    outline = Line.through([*triangle, triangle[0]], ORANGE)
    return Picture(title, paper, Regions(inside, opacity=0.5), outline, *texts)


show(
    numbers("Pixels", tiny),
    numbers("Running totals", running),
    caption=f"In row 3, the pixels inside add up to {tiny[3, inside[3]].sum()}. That is the total "
    f"where the row leaves the triangle, {running[3, last]}, minus the total just before it "
    f"enters, {running[3, first - 1]}.",
    alt="Two grids of numbers with the same triangle on each, and the cells inside it shaded.",
)

# %% [markdown]
# Each run of pixels inside the polygon needs only two look-ups, one where the row enters and one
# where it leaves. (A row may have several runs.) Now group those look-ups by side. A side where rows
# leave adds the totals along it, and a side where rows enter subtracts them. If we go around
# clockwise, the first kind of side runs down and the second kind runs up, so the direction gives the
# sign. (If you know Green's theorem, this is its discrete form: a sum over a region becomes a sum
# along its boundary.)
#
# We start each row of the table with a 0, so that `table[row, c]` is the sum of the first `c` pixels.


# %% tags=["nbval-check-output"]
def side_share(table, start, end):
    top, bottom = sorted([tuple(start), tuple(end)])
    rows = np.arange(np.ceil(top[0]), np.ceil(bottom[0])).astype(int)  # the rows that it crosses
    columns = np.interp(rows, [top[0], bottom[0]], [top[1], bottom[1]])  # and where
    sign = 1 if end[0] > start[0] else -1
    return sign * table[rows, np.ceil(columns).astype(int)].sum()


table = np.pad(running, [(0, 0), (1, 0)])
shares = [side_share(table, triangle[i], triangle[(i + 1) % 3]) for i in range(3)]
print("Along the sides:", " ".join(f"{share:+d}" for share in shares), "=", sum(shares))
print("Pixel by pixel: ", tiny[inside].sum())

assert sum(shares) == tiny[inside].sum()
assert np.array_equal(shares, edge_sums(tiny, triangle))

# %% [markdown]
# `edge_sums` does this for any polygon, and for anything that adds up. Summing the answer to "is
# this pixel in step 3?" counts the pixels in that step. Summing lesson 4's evidence $r$ gives the
# nats that the polygon saves while the distributions are held fixed, and that is how `segtools`
# judges a move. Best of all, **moving a node changes the shares of its two sides only**.

# %% tags=["nbval-check-output"]
corners = truth.outlines[0]
moved = corners.copy()
moved[2] += (4, -3)
changed = np.flatnonzero(edge_sums(image, moved) != edge_sums(image, corners))
rows_crossed = np.abs(np.diff(np.ceil(moved[1:4, 0]))).sum()
print(f"Moving node 2 changes sides {changed.tolist()}.")
print(f"That takes {rows_crossed:.0f} look-ups. The polygon holds {truth.mask.sum()} pixels.")

# %% tags=["claim"]
four, five = describe_polygon(image, box), describe_polygon(image, [*box, (65, 35)])
assert (four.data_length, four.law_length) == (five.data_length, five.law_length)
assert changed.tolist() == [1, 2] and abs(fifth_node - np.log(4 * m_x * m_y)) < 0.5
assert edge_sums(image > 120, corners).sum() == (image > 120)[truth.mask].sum()

# %% [markdown]
# ## How many nodes?
#
# The snake **moves** nodes, **adds** one where a side should bend, and **deletes** one whose
# neighbors can do its job. It keeps a change only if the description gets shorter, and it never lets
# two sides cross. A search that takes any improvement and never goes back is called *greedy*. In the
# next cell, `vary_node_count` overrules the snake, and forces fewer or more nodes than it chose. As
# in lesson 5, `plain=True` asks for the paper's model.
#
# **Predict:** with more nodes, the pixels' term keeps falling. Will $\Delta$ rise as steeply with
# one node too many as with one too few?
#
# <details><summary>Answer</summary>
#
# No. A missing corner puts dozens of pixels under the wrong distribution. A spare node costs only
# its own few nats, and it wins some of those back by fitting the noise.
#
# </details>

# %%
result = polygon_snake(image, plain=True)
states = {len(state.nodes): state for state in vary_node_count(result, 8)}
excess = {n: state.description_length - result.description_length for n, state in states.items()}
show(
    *(Picture(f"{n} nodes", Photo(image), *polygon_layers(states[n])) for n in (5, 7, 15)),
    length_by_nodes("Description length", list(states.values()), top=1.5 * excess[6]),
    columns=2,
    caption=f"The true 7 nodes give the shortest description. One fewer costs {excess[6]:.0f} nats, and one more costs {excess[8]:.0f}.",
    alt="Three polygons on one noisy image, and a curve that drops steeply to 7 nodes, then climbs.",
)

# %% tags=["claim"]
assert len(result.nodes) == min(excess, key=excess.get) == len(corners) == 7
assert excess[6] > 5 * excess[8] and states[15].data_length < states[7].data_length

# %% [markdown]
# ### The paper's experiment
#
# Martin and his colleagues hid a polygon of 16 nodes in a 128 × 128 image whose two distributions
# have 5 steps, and they recovered both numbers. We repeat that with a simulated shape and
# distributions of our own. The snake is told neither number. Its result holds the `nodes` as an
# array of (row, column) pairs, and the `segments`, or sides, as pairs of node numbers, so plain
# matplotlib can draw it. Its `laws` are indexed by the region's label: 1 is the background, and 2 is
# the object.

# %% alt="Noise in which a star is barely visible with its outline drawn, and two stepped curves."
star = polygon_scene(16, seed=2)
draws = [polygon_snake(five_step_image(star.mask, seed), plain=True) for seed in range(5)]
right = sum(len(draw.nodes) == 16 and draw.laws[1].steps == 5 for draw in draws)
found, levels = draws[0], np.arange(256)

figure, (left, chart) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
left.imshow(found.image, cmap="gray")
for side in found.nodes[found.segments]:
    left.plot(side[:, 1], side[:, 0], "o-", color="#e69f00", markersize=4)  # x is the column
left.set(title=f"{len(found.nodes)} nodes", xlabel="column", ylabel="row")
chart.plot(levels, found.laws[1].density(levels), label="background")
chart.plot(levels, found.laws[2].density(levels), "--", label="object")
chart.set(title=f"{found.laws[1].steps} steps", xlabel="gray level", ylabel="probability", ylim=0)
chart.legend()
plt.show()
print(f"Both numbers are right in {right} of {len(draws)} draws of the noise.")

# %% tags=["claim"]
assert right >= 4

# %% [markdown]
# ## When polygons win, and when they lose
#
# **Predict:** the same noise lies over a polygon and over a curved shape. Which contour makes fewer
# mistakes on each?
#
# <details><summary>Answer</summary>
#
# Each wins on its own kind. A straight side is placed by all the pixels along it together, so the
# noise averages out. On a curve, the polygon cuts corners wherever one more node would cost more
# than it saves. The code that we choose for a contour is a *prior*, as in lesson 2: it states which
# shapes we expect.
#
# </details>

# %%
panels, errors = [], {}
for name, mask in {"polygon": polygon_scene(9, seed=1).mask, "curves": scene("clover")}.items():
    images = [noisy_image(mask, "gaussian", 0.3, seed=seed) for seed in range(4)]
    polygons = [polygon_snake(each, plain=True) for each in images]
    free = [statistical_snake(each, plain=True) for each in images]
    errors[name] = [anmp([each.mask for each in found], mask) for found in (polygons, free)]
    panels += [
        Picture(f"Polygon: {errors[name][0]:.1f}%", Photo(images[0]), *polygon_layers(polygons[0])),
        Picture(f"Free: {errors[name][1]:.1f}%", Photo(images[0]), Regions(free[0].mask)),
    ]
show(
    *panels,
    columns=2,
    caption="The titles give the misclassified pixels as a share of the simulated object, over four draws at B = 0.3. "
    "The polygon has under half the error on straight sides, and loses on curves.",
    alt="A polygonal object and a clover with a hole, each outlined by a polygon and a free contour.",
)

# %% tags=["claim"]
assert errors["polygon"][0] < errors["polygon"][1] / 2 and errors["curves"][0] > errors["curves"][1]

# %% [markdown]
# ## Three regions
#
# Nothing in $\Delta$ is limited to two regions. Each region gets its own distribution, and the
# contour becomes a **graph**: a set of nodes joined by sides, in which three sides may meet at a
# junction. Every side knows the region on its left and the region on its right. A side between two
# regions is sent only once, and the image's border need not be sent at all. We do have to say how
# many regions there are.

# %%
layouts = {
    name: three_region_scene(name, seed=4).labels for name in ["junction", "nested", "border"]
}
threes = {
    name: polygon_snake(noisy_regions(labels, 0.5), regions=3, plain=True)
    for name, labels in layouts.items()
}
show(
    *(
        Picture(
            f"{name.capitalize()}: {len(three.nodes)} nodes",
            Photo(three.image),
            *polygon_layers(three, tint=True),
        )
        for name, three in threes.items()
    ),
    caption="Simulated regions that meet, nest, or run off the image. Over 99% of the pixels are right in each.",
    alt="Three noisy images, each divided by straight lines into three regions.",
)

# %% tags=["claim"]
for name, labels in layouts.items():
    agreeing = sum(np.bincount(labels[threes[name].labels == k]).max() for k in threes[name].laws)
    assert agreeing > 0.99 * labels.size

# %% [markdown]
# The last of these is described by just a few numbers. Pixel centers have whole coordinates, so the
# image's border lies at −0.5 and 127.5.

# %%
three = threes["border"]
for (a, b), (left, right) in zip(three.nodes[three.segments], three.segment_labels, strict=True):
    print(f"From {a.round(1)} to {b.round(1)}: region {left} on the left, {right} on the right")

# %% [markdown]
# To open them in another program, such as QuPath or QGIS, save them as regions.geojson:
#
# ```python
# three.to_geojson("regions.geojson")
# ```
#
# ## Real photographs
#
# A snake needs one value for each pixel. So for a color photo we compute a **feature**: a number in
# which the regions differ. *Hue* says which color a pixel has, and *saturation* says how vivid it
# is. Like chromaticity, both ignore most shading. The *diagonal difference* is a pixel minus its
# lower right neighbor, and its spread shows how rough a texture is. Lesson 7 says more about all
# three.


# %%
def tinted(title, photo, result):  # over gray, where the photo's colors cannot hide the tint
    return Picture(title, Photo(brightness(photo)), *polygon_layers(result, tint=True))


coffee, tissue, camera = sample("coffee"), sample("immunohistochemistry"), sample("camera")
by_hue = polygon_snake(hue(coffee), regions=3, plain=True)
by_saturation = polygon_snake(saturation(tissue), plain=True)
by_texture = polygon_snake(diagonal_difference(camera), regions=3, plain=True)
show(
    Picture("Coffee", Photo(coffee)),
    Picture("Tissue", Photo(tissue)),
    Picture("Cameraman", Photo(camera)),
    tinted("Hue", coffee, by_hue),
    tinted("Saturation", tissue, by_saturation),
    tinted("Diagonal difference", camera, by_texture),
    columns=3,
    caption="Red china, the inside of the cup, and table; stained and pale tissue; sky, grass and coat. "
    "A region is a distribution and not a thing, so each also takes in other things that look alike.",
    alt="Three photos, and below them each in gray, cut by polygons into two or three regions.",
)

# %% tags=["claim"]
assert len({by_hue.labels[point] for point in [(300, 200), (200, 540), (150, 290)]}) == 3
assert by_saturation.labels[100, 150] != by_saturation.labels[400, 450]
assert len({by_texture.labels[point] for point in [(30, 400), (450, 450), (400, 40)]}) == 3

# %% [markdown]
# ## Where it fails
#
# **A gradient has no true boundary.** In the paper's model, each region has one distribution
# throughout. On a smooth ramp of brightness, separating dark from bright shortens the description,
# so the snake draws a boundary. Lesson 7 mends this.
#
# **Too few regions.** Ask for two where there are three, and two of them must share a distribution.
#
# **Small things cost too much.** Even a tiny triangle takes over 25 nats to send, which is more than
# a small, faint object saves.

# %%
ramp = np.linspace(0, 4, 128) + np.random.default_rng(0).normal(size=(128, 128))
speck = np.zeros((128, 128), bool)
speck[60:64, 60:64] = True
failures = {
    "A ramp": polygon_snake(ramp, plain=True),
    "Three regions, two asked for": polygon_snake(three.image, plain=True),
    "A 4 × 4 object at the center": polygon_snake(noisy_image(speck, "gaussian", 0.3), plain=True),
}
show(
    *(Picture(name, Photo(f.image), *polygon_layers(f)) for name, f in failures.items()),
    caption="On these simulated images, the snake invents one boundary, skips another, and finds no object in the third.",
    alt="A ramp cut in half, three sectors with only one outlined, and noise with no outline.",
)

# %% tags=["claim"]
assert [len(failure.laws) for failure in failures.values()] == [2, 2, 1]
assert describe_polygon(image, [(60, 60), (60, 64), (64, 60)]).contour_length > 25

# %% [markdown]
# ## Exercises
#
# ### 1. One run of pixels (easy)
#
# `table[c]` is the sum of the first `c` pixels of a row. Return the sum of the pixels from column
# `first` to column `last`, both included, without a loop.


# %%
def run_sum(table, first, last):
    # BEGIN SOLUTION
    return table[last + 1] - table[first]
    # END SOLUTION


# %%
check.run_sum(run_sum)

# %% [markdown]
# ### 2. The price of a polygon (medium)
#
# Return $\Delta_C$ in nats for one closed polygon, given its `nodes`, an array of shape (p, 2), and
# the image's number of `pixels`. Use NumPy alone.


# %%
def polygon_length(nodes, pixels):
    # BEGIN SOLUTION
    p = len(nodes)
    m_y, m_x = np.abs(nodes - np.roll(nodes, 1, axis=0)).mean(axis=0)
    return np.log(pixels) + 2 * np.log(p) + p * (np.log(2 * np.e * m_x) + np.log(2 * np.e * m_y))
    # END SOLUTION


# %%
check.polygon_length(polygon_length)

# %% [markdown]
# ### 3. Within 200 nats (medium)
#
# This simulated object is fainter. Add and move nodes by hand, without taking the snake's, until you
# are within 200 nats of it. Then press **Copy as code**, and paste it over the line below the
# explorer.

# %%
trial = NodeExplorer(check.contest_image(), Polygon([(40, 40), (50, 95), (95, 60)]))
trial

# %%
drawn = [Polygon(polygon_scene(6, seed=11).outlines[0].round())]  # SOLUTION

# %%
check.close_to_the_snake(drawn)

# %% [markdown]
# ### 4. The smallest bend (medium)
#
# The true outline has a corner at some height above the middle of a side of length `base`, and runs
# straight from that corner to both ends of the side. One more node would mend that, for `cost` nats.
# Sketch it: which pixels change region? As in lesson 5's second exercise, each of them saves $4B$
# nats on average, where $B$ is the Bhattacharyya `distance`. Return the height at which the node
# saves just what it costs.


# %%
def smallest_bump(cost, distance, base):
    # BEGIN SOLUTION
    return cost / (4 * distance * base / 2)
    # END SOLUTION


# %%
check.smallest_bump(smallest_bump)

# %% [markdown]
# ### 5. Move a node (hard)
#
# This is the snake's basic move. `evidence` holds lesson 4's log-likelihood ratio $r$ for each
# pixel, so the best polygon is the one with the largest sum of `evidence` inside it. Try node `k` in
# nine places: where it is, and `step` pixels away along the rows, the columns or both. Return the
# place with the largest sum, as (row, column). `edge_sums(evidence, nodes).sum()` gives the sum
# inside a polygon. Leave `nodes` unchanged.


# %%
def best_place(evidence, nodes, k, step):
    # BEGIN SOLUTION
    def sum_inside(place):
        moved = nodes.copy()
        moved[k] = place
        return edge_sums(evidence, moved).sum()

    shifts = np.array([(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)])
    return max(nodes[k] + step * shifts, key=sum_inside)
    # END SOLUTION


# %%
check.best_place(best_place)

# %% [markdown]
# When it passes, the next cell makes a snake of it. It spaces some nodes around your drawing, and
# moves each in turn, in ever smaller steps. It can neither add a node nor delete one. How many does
# it need to find all seven corners?


# %%
def two_polygons(image, roi, corners=9):
    values = brightness(image).astype(float)
    outline = max(find_contours(np.pad(roi, 1)), key=len) - 1
    nodes = outline[np.linspace(0, len(outline), corners, endpoint=False).astype(int)]
    inside, outside = values[roi].mean(), values[~roi].mean()
    evidence = (inside - outside) * (values - (inside + outside) / 2)  # r, for equal variances
    for step in np.repeat([4, 2, 1], 4) * max(roi.shape) / 128:
        for k in range(corners):
            with suppress(ValueError):  # edge_sums refuses a polygon whose sides cross
                nodes[k] = best_place(evidence, nodes, k, step)
    library = polygon_snake(values, roi, plain=True)
    return {"Yours": polygon2mask(roi.shape, nodes), "segtools": library.mask}


explore(two_polygons, image, Polygon(box), corners=(3, 12))

# %% tags=["claim"]
boxed = polygon2mask(image.shape, box)
too_few, enough = (anmp(two_polygons(image, boxed, n)["Yours"], truth.mask) for n in (6, 9))
assert enough < 2.5 and too_few > 5, (too_few, enough)

# %% [markdown]
# ### 6. Experiment: how many corners has a circle? (medium)
#
# The next cell fits a polygon to a simulated disc. Try values of `B` from 0.05 to 2. How does the
# number of nodes change, and why, given that the disc itself never does? Use the result of exercise
# 4 in your explanation.

# %%
B = 0.3  # or: 0.05  # or: 2

rows, columns = np.indices((128, 128))
disc = np.hypot(rows - 64, columns - 64) < 45
print(len(polygon_snake(noisy_image(disc, "gaussian", B), plain=True).nodes), "nodes")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The number grows slowly with $B$, from under 10 nodes at $B = 0.05$ to about 20 or more at $B = 2$.
#
# Between each side and the circle lies a sliver of misclassified pixels. A new node is worth adding
# if the pixels that it puts right, at $4B$ nats each, save more than its price of about 6 nats. By
# exercise 4, the smallest bend that is worth a node is in proportion to $1/B$. So in a clearer
# image, thinner slivers are worth mending. The growth is slow because halving a side makes its
# sliver eight times smaller. The number of nodes measures how much of the shape the data can
# support, and not only the shape itself.
# <!-- END SOLUTION -->

# %% tags=["claim"]
few, many = (
    len(polygon_snake(noisy_image(disc, "gaussian", b), plain=True).nodes) for b in (0.05, 2)
)
assert 3 < few < 10 and 18 <= many < 40

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and try a photo of something with straight edges: a book on a table, a road sign,
# a roof. Choose the feature and the number of regions. To steer the snake, draw on an object, and
# use a second color for a second kind of object. The line under the pictures gives the nats saved,
# against describing the image as one region.
#
# **Predict:** go from three regions to four. Can the best possible description get longer?
#
# <details><summary>Answer</summary>
#
# No, since a region may stay empty. But the snake finds a local minimum, which is not always the
# best one, so the nats saved do sometimes fall.
#
# </details>

# %% tags=["image"]
photo = sample("coffee")[::2, ::2]  # or: load_image("mine.jpg")

# %%
mine = PolygonExplorer(photo, feature="hue", regions=3)
mine

# %% [markdown]
# A cell of your own can use `mine.labels`, and `mine.contour` with its `nodes`, `laws` and
# `to_geojson()`. A large photo is solved on a smaller copy, and the polygons are scaled up to fit
# it.
#
# ## Key points
#
# - A node costs about $\log(4 m_x m_y)$ nats, and is kept only if it saves more. So the shortest
#   description chooses the number of nodes.
# - Cumulative sums turn a sum over a region into a sum along its sides, which makes moves cheap.
# - Polygons beat free contours on straight edges, and lose on curves.
# - A graph of shared sides handles any number of regions, but you must say how many.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on
#   the minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006. The formula
#   for $\Delta_C$ is theirs. The meaning of its $n$ is our reading, and the search is our own.
# - The coffee is by Rachel Michetti and the cameraman by Lav Varshney (both CC0). The tissue is from
#   the Center for Microscopy and Molecular Imaging.
#
# Next: [7 · Snakes on real images](07_snakes_on_real_images.ipynb)

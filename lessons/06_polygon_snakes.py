# %% [markdown]
# # 6 · Polygon snakes
#
# **90 minutes.** You need lesson 5: description length, and step laws.
#
# Lesson 5's free contour pays for every pixel of its length. A polygon pays only for its corners, or
# *nodes*, so the shortest description also tells us how many there are. After this lesson you can
# **sum** a polygon's pixels along its edges, **price** a node, **segment** an image into three
# regions, and **choose** between a polygon and a free contour.

# %%
import numpy as np
from skimage.draw import polygon2mask

from segtools import (
    Polygon,
    anmp,
    brightness,
    describe_polygon,
    diagonal_difference,
    edge_sums,
    five_step_image,
    hue,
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
    BLUE,
    ORANGE,
    Chart,
    Line,
    Photo,
    Picture,
    Regions,
    Text,
    length_by_nodes,
    polygon_layers,
    show,
)
from segtools.widgets import NodeExplorer, PolygonExplorer

# %% [markdown]
# ## Beat the snake
#
# The orange polygon is the snake's answer for this simulated image. The blue one is yours. **Drag** a
# node to move it, **press on a side** to add one, and **double-click** a node to delete it. The line
# under the pictures compares the two description lengths.
#
# **Predict:** you add a node in the middle of a side, and leave it on the side. Which of the three
# terms changes: pixels, laws or contour?
#
# <details><summary>Answer</summary>
#
# Only the contour, which grows by a few nats. No pixel has changed region. To be worth having, the
# node must move somewhere that saves more than that on the pixels.
#
# </details>

# %%
truth = polygon_scene(7, seed=3)
image = noisy_image(truth.mask, "gaussian", distance=0.3)  # B, as in lesson 4
box = [(35, 35), (35, 95), (95, 95), (95, 35)]
contest = NodeExplorer(image, Polygon(box))
contest

# %% [markdown]
# When you have done your best, press **Run from here** and play the replay: the snake starts from
# your polygon. Within 200 nats is good work by hand. The snake's search is local, so a run from your
# polygon may end at a new best, which is then the one to beat. To win, **Take the snake's nodes** and
# hunt for a better spot.
#
# ## What a polygon costs
#
# The description has the same three parts as in lesson 5, for the pixels, laws and contour:
# $\Delta = \Delta_S + \Delta_P + \Delta_C$. Only the last is new. To send a polygon, we send where the
# pen starts, how many sides follow, and then how far each side goes across and down:
#
# $$\Delta_C = \underbrace{n \log N}_{\text{starts}} + \underbrace{(n + 1) \log p}_{\text{counts}}
# + \underbrace{p\,[\,\log(2e\,m_x) + \log(2e\,m_y)\,]}_{\text{sides}}$$
#
# - The pen is put down $n$ times, once for one closed polygon. Naming one of the image's $N$ pixels
#   takes $\log N$ nats.
# - There are $p$ sides. Sending $n$, and the number of sides after each start, takes $\log p$ apiece.
# - The sides' mean width and height are $m_x$ and $m_y$. A whole number of typical size $m$, with its
#   sign, takes about $\log(2e\,m)$ nats, where $e = 2.718\ldots$
#
# Two sides of the box are 60 wide and 0 high, and two are the reverse, so $m_x = m_y = 30$.
# `describe_polygon` gives the three parts for any polygon:

# %% tags=["nbval-check-output"]
N, p, m_x, m_y = 128 * 128, 4, 30, 30
by_hand = np.log(N) + 2 * np.log(p) + p * (np.log(2 * np.e * m_x) + np.log(2 * np.e * m_y))
assert np.isclose(by_hand, describe_polygon(image, box).contour_length)

fifth_node = describe_polygon(image, [*box, (65, 35)]).contour_length - by_hand
print(f"The box as a polygon:      {by_hand:.0f} nats")
print(f"A fifth node:              {fifth_node:.0f} nats more")
print(f"The box as a free contour: {np.log(8) * 240:.0f} nats")

# %% [markdown]
# ## Summing along the edges
#
# The snake tries thousands of places for its nodes, and each time it needs sums over the pixels
# inside. Visiting all those pixels would be slow. There is a trick. Here is a tiny image with a
# triangle, and beside it the **cumulative table**: each row's running total.

# %%
tiny = np.random.default_rng(1).integers(1, 10, (5, 7))
triangle = np.array([(0.5, 3.0), (3.7, 6.2), (3.3, 0.2)])  # (row, column)
inside = polygon2mask(tiny.shape, triangle)  # the pixels whose centers are inside
outline = Line.through([*triangle, triangle[0]], ORANGE)


def numbers(title, values):
    texts = [Text([c], [r], "black", text=str(value)) for (r, c), value in np.ndenumerate(values)]
    paper = Photo(np.full(values.shape, 255, np.uint8))
    return Picture(title, paper, Regions(inside, opacity=0.5), outline, *texts)


running = tiny.cumsum(axis=1)
first, last = np.flatnonzero(inside[3])[[0, -1]]
assert tiny[3, inside[3]].sum() == running[3, last] - running[3, first - 1]
show(
    numbers("Pixels", tiny),
    numbers("Running totals", running),
    caption=f"In row 3, the pixels inside add up to {tiny[3, inside[3]].sum()}. That is the total "
    f"where the row leaves the triangle, {running[3, last]}, minus the total just before it "
    f"enters, {running[3, first - 1]}.",
    alt="Two grids of numbers with the same triangle on each, and the cells inside it shaded.",
)

# %% [markdown]
# So each side has its own share of the sum. A side where rows leave the polygon adds the totals
# along it, and a side where rows enter subtracts them. Going clockwise, the first kind run down and
# the second kind up. A side that crosses no row's center adds nothing. We start each row of the table
# with a 0, so that `table[row, c]` is the sum of the first `c` pixels.


# %% tags=["nbval-check-output"]
def side_share(table, start, end):
    top, bottom = sorted([tuple(start), tuple(end)])
    rows = np.arange(np.ceil(top[0]), np.ceil(bottom[0])).astype(int)  # the rows that it crosses
    columns = np.interp(rows, [top[0], bottom[0]], [top[1], bottom[1]])  # and where
    sign = 1 if end[0] > start[0] else -1
    return sign * table[rows, np.ceil(columns).astype(int)].sum()


table = np.pad(running, [(0, 0), (1, 0)])
shares = [side_share(table, triangle[i], triangle[(i + 1) % 3]) for i in range(3)]
print("Along the edges:", " ".join(f"{share:+d}" for share in shares), "=", sum(shares))
print("Brute force:    ", tiny[inside].sum())

assert sum(shares) == tiny[inside].sum()
assert np.array_equal(shares, edge_sums(tiny, triangle))

# %% [markdown]
# `edge_sums` does this for any polygon, and for anything that adds up. Summing "is this pixel brighter
# than 120?" counts the pixels in one step of a law. Best of all, **moving a node changes only its two
# sides**:

# %% tags=["nbval-check-output"]
corners, bright = truth.outlines[0], image > 120
assert edge_sums(bright, corners).sum() == bright[truth.mask].sum()

moved = corners.copy()
moved[2] += (4, -3)
changed = np.flatnonzero(edge_sums(image, moved) != edge_sums(image, corners))
rows_crossed = np.abs(np.diff(np.ceil(moved[1:4, 0]))).sum()
print(f"Moving node 2 changes sides {changed[0]} and {changed[1]}.")
print(f"That takes {rows_crossed:.0f} look-ups. The polygon holds {truth.mask.sum()} pixels.")
assert changed.tolist() == [1, 2]

# %% [markdown]
# ## How many nodes?
#
# The snake **moves** nodes, **adds** one where a side should bend, and **deletes** one whose neighbors
# can do its job. It keeps a change only if the description gets shorter, and never lets two sides
# cross. Here `vary_node_count` overrules it, and forces fewer or more nodes than it chose.
#
# **Predict:** with more nodes, the pixels' term keeps falling. Will $\Delta$ rise as steeply with one
# node too many as with one too few?
#
# <details><summary>Answer</summary>
#
# No. A missing corner puts dozens of pixels under the wrong law. A spare node costs only its own few
# nats, and wins some of them back by fitting the noise.
#
# </details>

# %%
result = polygon_snake(image)
states = {len(state.nodes): state for state in vary_node_count(result, 8)}
excess = {n: state.description_length - result.description_length for n, state in states.items()}

assert len(result.nodes) == min(excess, key=excess.get) == len(corners) == 7
assert excess[6] > 5 * excess[8] and states[15].data_length < states[7].data_length
show(
    Picture("5 nodes", Photo(image), *polygon_layers(states[5])),
    Picture("7 nodes", Photo(image), *polygon_layers(states[7])),
    Picture("15 nodes", Photo(image), *polygon_layers(states[15])),
    length_by_nodes("Description length", list(states.values()), top=1.5 * excess[6]),
    columns=2,
    caption=f"The true 7 nodes give the shortest description. One fewer costs {excess[6]:.0f} nats, "
    f"and one more costs {excess[8]:.0f}.",
    alt="Three polygons on one noisy image, and a curve that drops steeply to 7 nodes, then climbs.",
)

# %% [markdown]
# ## The paper's experiment
#
# The authors of lesson 5's paper hid a polygon of 16 nodes in a 128 × 128 image whose two laws have 5
# steps, and recovered both numbers. We repeat that with a simulated shape and laws of our own. The
# snake is told neither number.

# %%
star = polygon_scene(16, seed=2)
draws = [polygon_snake(five_step_image(star.mask, seed)) for seed in range(5)]
right = sum(len(draw.nodes) == 16 and draw.laws[1].steps == 5 for draw in draws)
assert right >= 4

found, levels = draws[0], np.arange(256)
curves = [
    Line(levels, found.laws[1].density(levels), BLUE, label="background"),
    Line(levels, found.laws[2].density(levels), ORANGE, label="object"),
]
show(
    Picture("Simulated image", Photo(found.image)),
    Picture(f"{len(found.nodes)} nodes", Photo(found.image), *polygon_layers(found)),
    Chart(f"{found.laws[1].steps} steps", "gray level", "probability", *curves, ylim=(0, 0.012)),
    caption=f"Both numbers are right in {right} of {len(draws)} draws of the noise.",
    alt="Noise in which a star is barely visible, the star's outline, and two stepped curves.",
)

# %% [markdown]
# ## When polygons win, and when they lose
#
# **Predict:** the same noise lies over a polygon and over a curved shape. Which contour makes fewer
# mistakes on each?
#
# <details><summary>Answer</summary>
#
# Each wins on its own kind. A straight side is placed by all the pixels along it together, so noise
# averages out. On a curve the polygon cuts corners, wherever one more node would cost more than the
# pixels that it puts right.
#
# </details>

# %%
panels, errors = [], {}
for name, mask in {"polygon": polygon_scene(9, seed=1).mask, "curves": scene("clover")}.items():
    images = [noisy_image(mask, "gaussian", 0.3, seed=seed) for seed in range(4)]
    polygons, free = [polygon_snake(i) for i in images], [statistical_snake(i) for i in images]
    errors[name] = [anmp([each.mask for each in found], mask) for found in (polygons, free)]
    photo = Photo(images[0])
    panels += [
        Picture(f"Polygon: {errors[name][0]:.1f}%", photo, *polygon_layers(polygons[0])),
        Picture(f"Free: {errors[name][1]:.1f}%", photo, Regions(free[0].mask)),
    ]

assert errors["polygon"][0] < errors["polygon"][1] / 2 and errors["curves"][0] > errors["curves"][1]
show(
    *panels,
    columns=2,
    caption="The titles give lesson 5's ANMP: misclassified pixels as a share of the simulated "
    "object, over four draws at $B = 0.3$. The polygon has under half the error on straight sides, "
    "and loses on curves.",
    alt="A polygonal object and a clover with a hole, each outlined by a polygon and a free contour.",
)

# %% [markdown]
# ## Three regions
#
# Nothing in $\Delta$ is limited to two regions. Each region gets its own law, and the contour becomes a
# **graph**: every side knows the region on its left and on its right, and three sides may meet at a
# junction. A shared side is paid for once. The image's border is free. We do have to say how many
# regions there are.

# %%
panels = []
for layout in ["junction", "nested", "border"]:
    true_labels = three_region_scene(layout, seed=4).labels
    three = polygon_snake(noisy_regions(true_labels, 0.5), regions=3)
    # The regions come in any order, so match each with the true one that it overlaps most.
    agreeing = sum(np.bincount(true_labels[three.labels == k]).max() for k in three.laws)
    assert agreeing > 0.99 * true_labels.size
    title = f"{layout.capitalize()}: {len(three.nodes)} nodes"
    panels.append(Picture(title, Photo(three.image), *polygon_layers(three, tint=True)))
show(
    *panels,
    caption="Simulated regions that overlap, nest, or run off the image. Over 99% of the pixels are "
    "right in each.",
    alt="Three noisy images, each divided by straight lines into three tinted regions.",
)

# %% [markdown]
# The last of these is described by a few numbers. Nodes are (row, column), and each *segment* is a
# side. Pixel centers have whole coordinates, so the border lies at −0.5 and 127.5.
# `three.to_geojson("regions.json")` would save the polygons for other programs, with $x$ = column and
# $y$ = row.

# %%
for (a, b), (left, right) in zip(three.nodes[three.segments], three.segment_labels, strict=True):
    print(f"From {a.round(1)} to {b.round(1)}: region {left} on the left, {right} on the right")

# %% [markdown]
# ## Real photographs
#
# A snake needs one value per pixel, so we choose a **feature** in which the regions differ. Hue
# (which color) and saturation (how vivid) ignore most shading. The diagonal difference, a pixel minus
# its lower right neighbor, shows texture. Lesson 7 says more about all three.


# %%
def tinted(title, photo, result):  # over gray, where the photo's colors cannot hide the tint
    return Picture(title, Photo(brightness(photo)), *polygon_layers(result, tint=True))


coffee, tissue, coins = sample("coffee"), sample("immunohistochemistry"), sample("coins")
by_hue = polygon_snake(hue(coffee))
by_saturation = polygon_snake(saturation(tissue))
by_texture = polygon_snake(diagonal_difference(coins))

assert by_hue.labels[300, 200] != by_hue.labels[200, 540]  # saucer and table
assert by_saturation.labels[100, 150] != by_saturation.labels[400, 450]  # stained and pale
assert by_texture.labels[125, 45] == by_texture.labels[265, 300] != by_texture.labels[90, 130]
show(
    Picture("Coffee", Photo(coffee)),
    Picture("Tissue", Photo(tissue)),
    Picture("Coins", Photo(coins)),
    tinted("Hue", coffee, by_hue),
    tinted("Saturation", tissue, by_saturation),
    tinted("Diagonal difference", coins, by_texture),
    columns=3,
    caption="Two regions, one of them tinted blue: the red china, the stained tissue, and the "
    "rough coins on their smooth but unevenly lit cloth. Highlights, shadows and scraps of cloth "
    "end up on the wrong side.",
    alt="Three photos, and below them polygons round a saucer, brown tissue and rows of coins.",
)

# %%
astronaut, camera = sample("astronaut"), sample("camera")
by_hue = polygon_snake(hue(coffee), regions=3)
by_saturation = polygon_snake(saturation(astronaut), regions=3)
by_texture = polygon_snake(diagonal_difference(camera), regions=3)


def all_differ(result, *points):
    return len({result.labels[point] for point in points}) == len(points)


assert all_differ(by_hue, (300, 200), (200, 540), (150, 290))
assert all_differ(by_saturation, (300, 100), (60, 320), (330, 470))
assert all_differ(by_texture, (30, 400), (450, 450), (400, 40))
show(
    tinted("Hue", coffee, by_hue),
    tinted("Saturation", astronaut, by_saturation),
    tinted("Diagonal difference", camera, by_texture),
    caption="Three regions: saucer, coffee and table; suit, wall and black; sky, grass and coat. A "
    "region is a law, not a thing, so each also takes in other things that look alike.",
    alt="The coffee, the astronaut and the photographer, in gray, each cut into three regions.",
)

# %% [markdown]
# ## Where it fails
#
# **A gradient has no true boundary.** Each region has one law throughout. On a smooth ramp of
# brightness, parting dark from bright shortens the description, so the snake draws a line.
#
# **Too few regions.** Ask for two where there are three, and two must share a law.
#
# **Small things do not pay.** Even a tiny triangle costs over 25 nats, which a small, faint object
# cannot earn back.

# %%
ramp = np.linspace(0, 4, 128) + np.random.default_rng(0).normal(size=(128, 128))
speck = np.zeros((128, 128), bool)
speck[60:64, 60:64] = True
failures = {
    "A ramp": polygon_snake(ramp),
    "Three regions, two asked for": polygon_snake(three.image),
    "A 4 × 4 object at the center": polygon_snake(noisy_image(speck, "gaussian", 0.3)),
}

assert [len(failure.laws) for failure in failures.values()] == [2, 2, 1]
assert describe_polygon(image, [(60, 60), (60, 64), (64, 60)]).contour_length > 25
show(
    *(Picture(name, Photo(f.image), *polygon_layers(f)) for name, f in failures.items()),
    caption="On these simulated images, the snake invents one boundary, skips another, and finds no "
    "object in the third.",
    alt="A ramp cut in half, three sectors with only one outlined, and noise with no outline.",
)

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
# the image's number of `pixels`. `np.roll(nodes, 1, axis=0)` gives the node before each node.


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
# are within 200 nats of it. Then answer with `trial.nodes`.

# %%
trial = NodeExplorer(check.contest_image(), Polygon([(40, 40), (50, 95), (95, 60)]))
trial

# %%
my_nodes = polygon_scene(6, seed=11).outlines[0].round()  # SOLUTION

# %%
check.close_to_the_snake(my_nodes)

# %% [markdown]
# ### 4. The smallest bend (hard)
#
# A side of length `base` should really bend in the middle, by some height. One more node would fix
# that, for `cost` nats. Sketch it: which pixels change region? As in lesson 5, each saves $4B$ nats on
# average, where $B$ is the Bhattacharyya `distance`. Return the height at which the node just pays
# for itself.


# %%
def smallest_bump(cost, distance, base):
    # BEGIN SOLUTION
    return cost / (4 * distance * base / 2)
    # END SOLUTION


# %%
check.smallest_bump(smallest_bump)

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and try a photo of something with straight edges: a book on a table, a road sign,
# a roof. Choose the feature and the number of regions. To steer the snake, draw on an object; use a
# second color for a second kind of object. The line under the pictures gives the nats saved, against
# describing the image as one region.
#
# **Predict:** go from three regions to four. Can the best possible description get longer?
#
# <details><summary>Answer</summary>
#
# No, since a region may stay empty. But the snake finds a local minimum, not always the best one, so
# the nats saved do sometimes fall.
#
# </details>

# %%
mine = PolygonExplorer(coffee, feature="hue", regions=3)
mine

# %% [markdown]
# The next cell can use your work: `mine.labels`, and `mine.contour` with its `nodes`, `laws` and
# `to_geojson()`. A large photo is solved on a smaller copy, and the polygons are scaled up to fit it.
#
# ## Key points
#
# - A polygon pays a few nats for each node, so the shortest description chooses their number.
# - Cumulative tables turn a sum over a region into a sum along its edges, which makes moves cheap.
# - Polygons beat free contours on straight edges, and lose on curves.
# - A graph of shared sides handles any number of regions, but you must say how many.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on the
#   minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006. The formula for
#   $\Delta_C$ is theirs. The meaning of its $n$ is our reading, and the search is our own;
#   `docs/polygon-snakes.md` says which part is which.
# - Photos: coffee by Rachel Michetti and photographer by Lav Varshney (CC0); Eileen Collins (NASA,
#   public domain); coins (Brooklyn Museum) and tissue (Center for Microscopy and Molecular Imaging),
#   with no known restrictions.
#
# Next: [7 · Snakes on real images](07_snakes_on_real_images.ipynb)

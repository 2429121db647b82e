# %% [markdown]
# # 8 · Cut anything out
#
# **150 minutes.** For two classes, do exercises 1 and 4 and break before "Step 4". You need lessons
# 2 and 3. The comparison near the end also uses the snakes of lessons 4 and 5.
#
# A color model knows what an object looks like, but not where it is. The random walker knows the
# reverse. After this lesson you can **apply** Bayes' rule to color histograms, **derive** a linear
# system that joins them to the walker, **explain** what each stage of an interactive cut-out tool
# adds, **correct** its result with one stroke, and **choose** a method for a new image.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from segtools import (
    Stroke,
    coffee_cup,
    color_posterior,
    compare_methods,
    cut_out,
    edge_weights,
    grid_graph,
    guided_walker,
    iou,
    keep_connected,
    load_image,
    noisy_image,
    random_walker,
    rasterize,
    sample,
    scene,
    whitened_colors,
)
from segtools.exercises import cutout as check
from segtools.plots import Heat, Photo, Picture, Regions, Selection, show
from segtools.resizing import resample_labels, shrink, shrink_seeds, working_shape
from segtools.widgets import CutOutExplorer, GuidedWalkerExplorer, MethodsExplorer, explore

# %% [markdown]
# ## Two strokes
#
# The blue stroke marks the background, and the orange one marks the object. There is nothing to tune.
# A checkerboard covers what is left out. The IoU is measured against `truth`, an outline that is
# model-labelled (traced by an AI model) and good to about two pixels.
#
# **Predict:** no stroke touches the spoon. If you dab its bowl once with *background*, how much drops
# out?
#
# <details><summary>Answer</summary>
#
# The whole bowl. The dab marks a few pixels, and it also adds the spoon's color to the background's
# histogram. So the neighboring pixels of that color follow it. **Undo** takes it back.
#
# </details>

# %%
cup, truth = coffee_cup()
strokes = [
    Stroke([(20, 130), (30, 30), (370, 30)], radius=4, label=1),
    Stroke([(170, 130), (110, 290), (320, 290)], radius=4, label=2),
]
explorer = CutOutExplorer(cup, strokes, truth=truth)
explorer

# %% tags=["claim"]
dabbed = cut_out(cup, rasterize([*strokes, Stroke([(280, 365)])], cup.shape)).mask
changed = dabbed != explorer.mask
assert changed[255:310, 340:390].mean() > 0.9
assert changed[60:340, 310:430].sum() > 0.9 * changed.sum()

# %% [markdown]
# The *stage* list shows the steps that lead to this result. We now build them one at a time, always
# with these two strokes, whatever you have drawn since.
#
# ## Each method alone fails
#
# First, give the strokes to the two methods that we have. One compares each pixel's color with
# histograms of the colors under the strokes, much as in lesson 2. The other is lesson 3's walker.

# %%
seeds = rasterize(strokes, cup.shape)


def scored(title, mask):
    return Picture(f"{title}: IoU {iou(mask, truth):.2f}", Photo(cup), Selection(mask))


by_color = color_posterior(cup, seeds)[1] > 0.5
by_place = random_walker(cup, seeds).mask
show(
    Picture("Strokes", Photo(cup), Regions(seeds, opacity=1)),
    scored("Color alone", by_color),
    scored("Random walker", by_place),
    caption="Color alone takes specks of the table and leaves holes in the cup. The walker takes "
    "all of the table on the right, where no stroke lies.",
    alt="A cup and saucer on wood. One selection is speckled; the other includes half of the table.",
)

# %% tags=["claim"]
assert iou(by_color, truth) < 0.75
assert ndimage.label(by_color & ~truth)[1] > 50 and ndimage.label(truth & ~by_color)[1] > 50
for side, beta in [(400, 20), (200, 1), (200, 20), (200, 500), (100, 20)]:
    shape = side, side * 3 // 2
    walked = random_walker(shrink(cup, shape), shrink_seeds(seeds, shape), beta=beta).mask
    walked = resample_labels(walked, cup.shape)
    assert iou(walked, truth) < 0.65 and walked[:, 490:].mean() > 0.95, (side, beta)

# %% [markdown]
# No β helps the walker here. From the right-hand side, the way to the blue stroke is long and narrow,
# and the orange stroke is met first. The walker cannot tell that the wood on the right looks just like
# the wood on the left. The color model can, but it judges each pixel alone. The two make different
# mistakes, which is a good reason to combine them.
#
# ## Step 1: whiten the colors
#
# Both methods compare colors, so we should first ask how far apart two colors are. Most differences
# between neighboring pixels come from shading and from the grain of a surface, and these change R,
# G and B *together*. A difference in hue is rarer, and more often means a new object. Plain distance
# in RGB treats the two alike.
#
# We can let the photo say which differences are ordinary. Collect the difference $\delta$ between every
# two neighboring pixels, a vector of three numbers, and form the 3 × 3 **covariance matrix** $C$,
# the mean of $\delta \delta^\top$ (the differences average to about zero). Its **eigenvectors** are three perpendicular directions in color space, and
# its **eigenvalues** $v_1, v_2, v_3$ are the variances of the differences along those directions.
# If we measure each color along the eigenvectors, and divide each coordinate by $\sqrt{v}$, then
# neighbors differ equally in every direction. This is called **whitening**. Distance between
# whitened colors is lesson 1's Mahalanobis distance, with $C$ as the covariance.
#
# Lesson 1 threw brightness away, while whitening only turns it down. We first take the square root of
# R, G and B, which spreads out the dark colors. And we add 1% of the largest eigenvalue to each one,
# since dividing by almost zero would magnify noise.

# %%
roots = np.sqrt(cup / 255)
steps = np.concatenate([np.diff(roots, axis=axis).reshape(-1, 3) for axis in (0, 1)])
variances, directions = np.linalg.eigh(steps.T @ steps / len(steps))  # smallest first
directions *= np.where(directions.sum(axis=0) < 0, -1, 1)  # either sign is valid
whitened = roots @ directions / np.sqrt(variances + 0.01 * variances.max())

shares = variances / variances.sum()
maps = [Heat(w, "whitened", *np.percentile(w, [2, 98])) for w in np.moveaxis(whitened, 2, 0)]
show(
    *(Picture(f"{shares[axis]:.1%} of the variance", maps[axis]) for axis in (2, 1, 0)),
    caption=f"Brightness (left) makes up {shares[2]:.0%} of the variance between neighbors. Along "
    "the weakest eigenvector (right) the wood's grain fades, and the saucer stands out.",
    alt="Three maps of the photo. The first shows light and grain, the others mostly flat areas.",
)

# %% tags=["claim"]
for axis in range(3):  # equal to the library's, up to a sign and a scale
    pair = whitened[..., axis].ravel(), whitened_colors(cup)[..., axis].ravel()
    assert abs(np.corrcoef(*pair)[0, 1]) > 0.9999
assert shares[2] > 0.8 and directions[:, 2].sum() > 1.6  # R, G and B move together
wood, saucer = whitened[150:380, 500:590], whitened[200:260, 90:160]
contrasts = abs(saucer.mean(axis=(0, 1)) - wood.mean(axis=(0, 1))) / wood.std(axis=(0, 1))
assert contrasts[0] > 2 * contrasts[2], contrasts

# %% [markdown]
# `whitened_colors` does the same, and every later step works on its result.
#
# ## Step 2: Bayes' rule
#
# Lesson 2 could compare the object's colors only with those of the whole image. Now we have
# examples of the background itself, and can ask which label explains a color better.
#
# For each label $k$, make a histogram $h_k$ of the whitened colors under its strokes, and scale it
# to sum to 1. Then $h_k(c)$ estimates the **likelihood** $P(c \mid k)$: how often a pixel of label
# $k$ has the color $c$. We want the reverse, the **posterior probability** $P(k \mid c)$ that a
# pixel of color $c$ has label $k$. **Bayes' rule** turns one into the other:
#
# $$P(k \mid c) = \frac{P(c \mid k)\, P(k)}{\sum_l P(c \mid l)\, P(l)}$$
#
# The sum runs over all labels, and makes the posteriors add up to 1. $P(k)$ is the **prior
# probability** of label $k$, before we see the color. The length of a stroke says little about the
# size of its region, so we take the priors to be equal, and they cancel.
#
# One problem remains. A color that no stroke covers has likelihood 0 under every label, which gives
# 0/0. So we blur the histograms a little, and add a small number $\varepsilon$ to every bin, as if
# each label had shown each color now and then:
#
# $$P(k \mid c) = \frac{h_k(c) + \varepsilon}{\sum_l \left(h_l(c) + \varepsilon\right)}$$
#
# Try it on one row of pixels. Its three colors are so unlike that the blur does nothing.

# %% tags=["nbval-check-output"]
palette = np.array([[200, 30, 30], [30, 30, 200], [30, 200, 30]], np.uint8)  # red, blue, green
row = np.array([0, 0, 0, 1, 0, 1, 2])  # each pixel's color
row_seeds = np.array([2, 2, 2, 2, 1, 1, 0])  # 2 is the object, and no stroke covers the green

h = np.array([np.bincount(row[row_seeds == k], minlength=3) for k in (1, 2)])
h = h / h.sum(axis=1, keepdims=True)
epsilon = 0.0005
posteriors = (h + epsilon) / (h + epsilon).sum(axis=0)
print("                            red blue green")
print("likelihood, background    ", *(f"{value:.2f}" for value in h[0]))
print("likelihood, object        ", *(f"{value:.2f}" for value in h[1]))
print("posterior of the object   ", *(f"{value:.2f}" for value in posteriors[1]))

assert np.allclose(color_posterior(palette[row][None], row_seeds[None])[:, 0], posteriors[:, row])

# %% [markdown]
# Red covers 75% of the object's stroke and 50% of the background's, so its posterior is
# 0.75 / (0.75 + 0.50) = 0.60. Blue leans to the background. Green gets one half, which is an honest
# "I don't know". Here is the posterior on the photo, with its histogram:

# %% alt="The saucer and coffee are bright in the map of the posterior. In its histogram, object pixels pile up near 1 and background pixels near 0, with an overlap between."
posterior = color_posterior(cup, seeds)[1]  # one map for each label; the second is the object's

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
figure.colorbar(left.imshow(posterior, vmin=0, vmax=1), label="P(object | color)")
left.set(xlabel="column", ylabel="row", title="Posterior of the object")
right.hist([posterior[~truth], posterior[truth]], 20, label=["true background", "true object"])
right.set(xlabel="P(object | color)", ylabel="pixels", title="No threshold parts the two")
right.legend()
plt.show()

# %% tags=["claim"]
assert max(iou(posterior > level, truth) for level in np.arange(0.05, 1, 0.05)) < 0.85
assert np.mean(posterior[truth] < 0.5) > 0.05 and np.mean(posterior[~truth] > 0.5) > 0.05
assert np.median(posterior[truth]) > 0.8 and np.median(posterior[~truth]) < 0.2

# %% [markdown]
# Most pixels are near their own end of the scale, but some of each kind lie on the wrong side of 0.5.
# No threshold can mend that, because each pixel still decides alone.
#
# ## Step 3: a walker that listens to color
#
# In lesson 3, a walker at pixel $i$ stepped to its neighbor $j$ with a probability in proportion to
# the weight $w_{ij}$, until it met a seed. Now give every pixel one more way out: an edge of weight
# $\lambda$ that ends the walk on the spot. A walker that takes it draws its label at random, and gets
# *object* with that pixel's posterior, $p_i = P(\text{object} \mid c_i)$. Leo Grady proposed this in
# 2005.
#
# Let $x_i$ be the probability that a walker from pixel $i$ ends as object. Its ways out have the total
# weight $D_i + \lambda$, where $D_i = \sum_j w_{ij}$. With probability $w_{ij} / (D_i + \lambda)$ it
# steps to $j$, and from there it ends as object with probability $x_j$. With probability
# $\lambda / (D_i + \lambda)$ it stops, and becomes object with probability $p_i$. Adding these up,
#
# $$x_i = \frac{\sum_j w_{ij}\,x_j + \lambda\,p_i}{D_i + \lambda}
# \qquad\text{or}\qquad \Big(D_i\, x_i - \sum_j w_{ij}\,x_j\Big) + \lambda\, x_i = \lambda\, p_i$$
#
# The bracket is row $i$ of $Lx$, with $L$ the graph Laplacian. As in lesson 3, we keep the rows of the
# unmarked pixels ($u$), and move the known values of the marked ones ($m$) to the right:
#
# $$(L_{uu} + \lambda I)\,x_u = -L_{um}\, x_m + \lambda\,p_u$$
#
# Here $I$ is the identity matrix. This is lesson 3's system with a heavier diagonal and one more term
# on the right, so the same solver serves, at the same cost.
#
# Try it on a row of seven pixels between a background seed and an object seed, with all $w = 1$. The
# first two look like background and the rest like object, except for the fifth, which misleads.

# %% tags=["nbval-check-output"]
p = np.array([0.1, 0.1, 0.9, 0.9, 0.2, 0.9, 0.9])

for tie in [0, 1, 100]:  # λ, which ties each pixel to its posterior
    x = np.array([0, *p, 1])
    for _ in range(500):  # repeat the weighted mean until it settles
        x[1:-1] = (x[:-2] + x[2:] + tie * p) / (2 + tie)
    print(f"λ = {tie:<4}", *(f"{value:.3f}" for value in x[1:-1]))

# %% tags=["claim"]
for tie, expected in [(0, "--- +++"), (1, "--+++++"), (100, "--++-++")]:
    laplacian = (2 + tie) * np.eye(7) - np.eye(7, k=1) - np.eye(7, k=-1)
    leaning = np.sign((np.linalg.solve(laplacian, tie * p + np.eye(7)[6]) - 0.5).round(6))
    assert "".join("- +"[int(sign) + 1] for sign in leaning) == expected

# %% [markdown]
# With $\lambda = 0$ the boundary falls halfway, whatever the colors. With $\lambda = 100$ the
# misleading pixel becomes a hole. With $\lambda = 1$ the boundary follows the colors, and the
# misleading pixel is outvoted by its neighbors.
#
# On a photo, the weights fall with the distance between whitened colors, much as in lesson 3. And how
# large should $\lambda$ be? An image of $N$ pixels is about $\sqrt N$ wide, so a walker needs about $N$
# steps to cross it. If $\lambda$ is in proportion to $1/N$, its chance of stopping on the way is the
# same at any resolution. We take $\lambda = 16 \cdot \text{trust} / N$, and leave the *trust* to you.
#
# **Predict:** what does the selection look like at trust 0, and at a million? Where is it best?
#
# <details><summary>Answer</summary>
#
# At 0 the posterior plays no part, and the walker takes the table on the right as before. At a million
# the walker stops at once, which gives the speckled result of step 2. It is best in between, where it
# beats both.
#
# </details>

# %%
walker = GuidedWalkerExplorer(cup, strokes, truth=truth)
walker

# %% [markdown]
# `guided_walker` is the function behind that explorer. We can plot its IoU against the trust:

# %% alt="IoU against trust on a logarithmic axis. The curve rises from the level of the plain walker to a peak, and falls to the level of color alone."
trusts = [0.001, 0.03, 1, 30, 1000, 10**6]
ious = [iou(guided_walker(cup, seeds, trust=trust).mask, truth) for trust in trusts]

plt.figure(figsize=(6, 3))
plt.semilogx(trusts, ious, "o-", label="guided walker")
plt.axhline(iou(by_color, truth), color="gray", linestyle="--", label="color alone")
plt.axhline(iou(by_place, truth), color="gray", linestyle=":", label="lesson 3's walker")
plt.gca().set(xlabel="trust", ylabel="IoU", title="A little trust beats both extremes")
plt.legend()
plt.show()

# %% tags=["claim"]
assert np.argmax(ious) in (1, 2) and ious[2] > 0.9, ious
assert abs(ious[0] - iou(by_place, truth)) < 0.1
assert abs(ious[-1] - iou(by_color, truth)) < 0.02
assert guided_walker(cup, seeds, trust=0).mask[:, 490:].mean() > 0.95

# %% [markdown]
# ## Step 4: give up the islands
#
# Listening to color has a price. A patch that is walled in by edges holds its walkers until they
# stop, so color alone labels it. But you drew on the things that you meant. So we split each label
# into its **connected components**, and give up every component that holds no stroke of its own label.
# Such an *island* goes to the label around it. That removes specks outside the object, and fills holes
# inside it. `keep_connected` finds the islands, and sets them to 0.

# %%
guided = guided_walker(cup, seeds).labels
islands = keep_connected(guided, seeds) == 0
without_specks = np.where(keep_connected(guided, seeds) == 2, 2, 1)
connected = keep_connected(without_specks, seeds) != 1  # and without holes

show(
    scored("Guided walker", guided == 2),
    Picture("Islands", Photo(cup), Regions(islands, opacity=1)),
    scored("Connected", connected),
    caption=f"{islands.mean():.1%} of the pixels lay in islands (blue). Giving them up wins back "
    "the spoon's bowl. A mistake that touches the object's own piece is no island, and stays.",
    alt="A selection with a hole at the spoon, that hole in blue, and a solid selection.",
)

# %% tags=["claim"]
assert iou(connected, truth) > iou(guided == 2, truth) + 0.01
bowl = np.s_[255:310, 340:390]
assert connected[bowl].all() and np.mean(guided[bowl] == 2) < 0.5
assert np.sum(connected != truth) > 2000

# %% [markdown]
# Some holes are real, such as the one in a ring. So `cut_out` leaves a hole open if its colors are
# clearly the background's. That can mislead: the table's reflection in the cup's right side stays open.
#
# ## Steps 5 and 6: refit, then sharpen
#
# The strokes covered a few thousand pixels, and now we have a guess for all of them. So we **refit**
# the histograms to the guessed regions, take the first walk's probabilities as the prior $P(k)$, and
# run steps 3 and 4 once more. Alternating between fitting a model and labeling the pixels is the idea of
# **GrabCut**, the best-known classical cut-out tool, which labels with lesson 11's graph cut.
#
# `cut_out` does all this on a small copy, which is why it is quick. Last it **sharpens** the outline.
# It enlarges the labels, keeps them as seeds except in a narrow band along the outline, and repeats
# steps 1 to 3 in that band. This is a **coarse-to-fine** scheme. The stages below come from the small
# copy, and include one more idea that we meet next, so their scores are not quite those above.

# %%
result = cut_out(cup, seeds)
stages = {name: resample_labels(labels, cup.shape) == 2 for name, labels in result.steps.items()}
stages["sharpened"] = result.mask

corner = np.s_[10:90, 300:400]
show(
    *(scored(name, stages[name]) for name in ["color", "guided", "connected", "refitted"]),
    Picture("Close up, refitted", Photo(cup[corner]), Selection(stages["refitted"][corner])),
    Picture("Close up, sharpened", Photo(cup[corner]), Selection(stages["sharpened"][corner])),
    columns=3,
    caption="The IoU after each stage: "
    + ", ".join(f"{name} {iou(mask, truth):.3f}" for name, mask in stages.items())
    + ". On this photo the refit changes little. Sharpening adds little to the score, and much to the look.",
    alt="Four selections, from speckled to clean, and a jagged outline beside a smooth one.",
)

# %% tags=["claim"]
scores = [iou(mask, truth) for mask in stages.values()]
assert scores[:3] == sorted(scores[:3]) and abs(scores[3] - scores[2]) < 0.02, scores
assert not result.mask[200:225, 350:380].all()  # the reflection
assert scores[4] > 0.97 and 0 < scores[4] - scores[3] < 0.02, scores

# %% [markdown]
# ## A color that no stroke has seen
#
# The table on the right was saved by its color, which the blue stroke had seen on the left. Now let the
# far side have a color of its own, as the pink wall does in the simulated room below. The posterior has
# nothing to say about it, and the object floods it again.
#
# The remedy is prior knowledge about photographs. People aim at their subject, so the **frame**, the
# outermost ring of pixels, is mostly background. `cut_out` treats it as a faint background stroke that
# comes free with every photo.

# %%
rows, columns = np.mgrid[:150, :200]
ball = np.hypot(rows - 75, columns - 120) < 35
paints = np.array([(60, 130, 70), (170, 110, 120), (190, 70, 60)])
grain = np.random.default_rng(0).normal(0, 8, (150, 200, 3))
room = (paints[np.where(ball, 2, columns > 100)] + grain).clip(0, 255).astype(np.uint8)
one_each = [Stroke([(50, 20), (100, 20)], label=1), Stroke([(60, 120), (90, 120)], label=2)]
room_seeds = rasterize(one_each, room.shape)

flooded, framed = guided_walker(room, room_seeds).mask, cut_out(room, room_seeds).mask
show(
    Picture("Simulated: one stroke each", Photo(room), Regions(room_seeds, opacity=1)),
    Picture("Guided walker", Photo(room), Selection(flooded)),
    Picture("With the frame", Photo(room), Selection(framed)),
    caption="The ball floods the pink wall, until the frame speaks for the background there.",
    alt="A red ball before a green and a pink wall. One selection takes the pink wall too.",
)

# %% tags=["claim"]
assert flooded[:, 101:].mean() > 0.95 and iou(framed, ball) > 0.97
assert abs(np.median(color_posterior(room, room_seeds)[1, :, 170:]) - 0.5) < 0.1

# %% [markdown]
# A prior can be wrong. In a portrait the shoulders reach the frame, and then you tell the method so by
# drawing your stroke through them.
#
# ## Where it fails
#
# **A color that your stroke missed.** If it is nearer to a color of the other label, the posterior is
# confidently wrong. Draw through every color of the object, lit and shaded.
#
# **A color that both labels share.** The saucer's shadow is as dark as its shaded side, and they touch.

# %%
timid = Stroke([(200, 110), (330, 260)], radius=4, label=2)
failures = {"Only the saucer painted": [*check.SHADOWED[:2], timid], "Shadow": check.SHADOWED}
drawings = {title: rasterize(shapes, cup.shape) for title, shapes in failures.items()}
masks = {title: cut_out(cup, drawing).mask for title, drawing in drawings.items()}
show(
    *(Picture(t, Photo(cup), Selection(masks[t]), Regions(drawings[t], opacity=1)) for t in masks),
    caption="Left: the pale china and the coffee go to the wood. Right: the shadow is kept.",
    alt="A saucer without the top of its cup, and a saucer with its shadow.",
)

# %% tags=["claim"]
missed, shadowed = masks.values()
assert missed[110:170, 240:330].mean() < 0.1 and missed[25:70, 240:330].mean() < 0.1
assert missed[200:260, 90:160].all() and np.mean(shadowed[~truth]) > 0.03 and shadowed[385, 180]

# %% [markdown]
# One more dab mends such mistakes, as exercise 2 shows. Hair, smoke and glass fail for another reason.
# Their pixels are part object and part background, while a label must choose. Estimating the mixture
# is called **matting**.
#
# ## Every method, one drawing
#
# The next explorer runs the course's methods side by side. The object's stroke also serves as the
# color models' sample and as the snake's start, and each threshold is the one that best separates the
# two kinds of strokes. All work on a smaller copy of the photo, so their scores differ from those above.
# Tick *polygon snake* to add lesson 6's method, which takes a few seconds the first time.
#
# **Predict:** a snake describes each region by one distribution of one feature. Can any feature in the
# list make it find the cup and saucer?
#
# <details><summary>Answer</summary>
#
# No. The object is white, red and black, and no one feature sets all three apart from the table.
# A snake takes whatever is like your stroke, wherever it lies.
#
# </details>

# %%
methods = MethodsExplorer(cup, strokes, polygons=False, truth=truth)
methods

# %% tags=["claim"]
for feature in ["brightness", "saturation", "hue", "gradient_energy", "diagonal_difference"]:
    on_cup = compare_methods(cup[::3, ::3], seeds[::3, ::3], feature=feature, polygons=False)
    assert iou(on_cup["Snake"].mask, truth[::3, ::3]) < 0.8
assert (
    iou(methods.mask, truth) > 0.95
    and iou(methods.enlarged(methods.result["Random walker"].mask), truth) < 0.65
)

# %% [markdown]
# **Predict:** the next image is simulated speckle, as in radar. Its object has a hole and a second
# piece, and neither has a stroke. Which method wins now?
#
# <details><summary>Answer</summary>
#
# The snake. Noise hides the edges that a walker needs, while a snake pools the evidence of whole
# regions, and looks for further pieces by itself. The color models do not apply to gray.
#
# </details>

# %%
clover = scene("clover", (166, 230))
speckle = noisy_image(clover, "gamma", distance=0.15)
dabs = [Stroke([(155, 15), (155, 215)], label=1), Stroke([(45, 55), (60, 100)], label=2)]
on_speckle = MethodsExplorer(speckle, dabs, polygons=False, truth=clover)
on_speckle

# %% [markdown]
# Outside an explorer, the same comparison is one call, which gives each method's mask by name:

# %%
trials = compare_methods(speckle, rasterize(dabs, speckle.shape), polygons=False)
for name, trial in trials.items():
    print(f"{name:16}", "does not apply" if trial.refusal else f"{trial.mask.mean():.0%} selected")

# %% tags=["claim"]
assert max(trials, key=lambda name: iou(trials[name].mask, clover)) == "Snake"
assert iou(trials["Snake"].mask, clover) > 0.9 and trials["Gaussian"].refusal

# %% [markdown]
# ## Exercises
#
# ### 1. Bayes' rule for histograms (easy)
#
# `on` and `off` count the pixels in each color bin, under the object's strokes and under the
# background's. Return each bin's posterior probability of the object, as in step 2, with equal priors,
# $\varepsilon = 0.01$ and no blur.


# %%
def object_chance(on, off):
    # BEGIN SOLUTION
    on, off = on / on.sum() + 0.01, off / off.sum() + 0.01
    return on / (on + off)
    # END SOLUTION


# %%
check.object_chance(object_chance)

# %% [markdown]
# ### 2. One small correction (easy)
#
# These strokes take in the shadow. Add one dab, a single click of the brush, that lifts the IoU to
# 0.97. Then press **Copy as code**, paste it at the top of the answer cell, and answer with `drawn[-1]`,
# the last thing that you drew.

# %%
correction = CutOutExplorer(cup, check.SHADOWED, truth=truth)
correction

# %%
my_stroke = Stroke([(385, 180)], radius=4, label=1)  # SOLUTION

# %%
check.small_correction(my_stroke)

# %% tags=["claim"]
assert iou(correction.mask, truth) < 0.97
assert all(check.small_correction(Stroke([(385, 180)], radius)) for radius in (3, 9, 12))

# %% [markdown]
# ### 3. Give up the islands (medium)
#
# Build step 4 yourself. `mask` and `stroke` are Boolean images. Return the connected components of
# `mask` that `stroke` touches. `ndimage.label(mask)[0]` numbers the components from 1, and `np.isin`
# tests for membership.


# %%
def touched_pieces(mask, stroke):
    # BEGIN SOLUTION
    pieces = ndimage.label(mask)[0]
    return np.isin(pieces, pieces[stroke]) & mask
    # END SOLUTION


# %%
check.touched_pieces(touched_pieces)

# %% [markdown]
# ### 4. Solve the row at once (hard)
#
# Step 3 found $x$ for a row by repeating a mean 500 times. Build the matrix $L_{uu} + \lambda I$ and the
# right-hand side instead, and return $x_u$ from one `np.linalg.solve`, for any `posterior` and any `tie`
# ($\lambda$). All weights are 1. The background's seed is to the left of the row, and the object's to
# the right. `np.eye(n, k=1)` has ones just above the diagonal.


# %%
def guided_row(posterior, tie):
    # BEGIN SOLUTION
    n = len(posterior)
    matrix = (2 + tie) * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    right_side = tie * posterior
    right_side[-1] += 1
    return np.linalg.solve(matrix, right_side)
    # END SOLUTION


# %%
check.guided_row(guided_row)

# %% [markdown]
# ### Your cut-out under the mouse
#
# The next cell joins your Bayes' rule and your connected components to the system of step 3, which is
# exercise 4 on a grid. Once exercises 1 and 3 are right, run it and paint. It lacks the frame, the refit
# and the sharpening. Can you find strokes for which that shows?


# %%
def both_cut_outs(image, seeds, trust=1):
    shape = working_shape(image.shape, 15_000)
    colors, marks = whitened_colors(shrink(image, shape)), shrink_seeds(seeds, shape).ravel()
    if 1 not in marks or marks.max() == 1:
        return "Paint both the background and the object."

    cells = np.floor(colors / (colors.std(axis=(0, 1)) + 1e-9)).reshape(len(marks), -1)
    bins = np.unique(cells, axis=0, return_inverse=True)[1].ravel()  # each pixel's bin
    p = object_chance(np.bincount(bins, marks > 1), np.bincount(bins, marks == 1))[bins]

    W = grid_graph(*edge_weights(colors, beta=1))
    tie, u, x = 16 * trust / len(marks), marks == 0, 1.0 * (marks > 1)
    rows = (sparse.diags_array(W.sum(axis=1, dtype=float) + tie) - W).tocsr()[u]
    x[u] = spsolve(rows[:, u], tie * p[u] - rows[:, ~u] @ x[~u])

    outside = ~touched_pieces(x.reshape(shape) > 0.5, marks.reshape(shape) > 1)
    mask = ~touched_pieces(outside, marks.reshape(shape) == 1)
    return {"Yours": resample_labels(mask, image.shape), "cut_out": cut_out(image, seeds).mask}


my_cut_out = explore(both_cut_outs, cup, strokes, trust=[0, 0.1, 1, 10, 100, 10_000])
my_cut_out

# %% tags=["claim"]
assert iou(my_cut_out.mask, truth) > 0.9, iou(my_cut_out.mask, truth)

# %% [markdown]
# ### 5. How much trust? (medium)
#
# Here are two simulated images of the ball, for `room_seeds`. In `outlined` it has the same colors as
# the background, and a dark rim. In `striped` it has colors of its own, but strong edges run through
# both regions. For each image, plot the IoU of `guided_walker` against the values in `trusts`.

# %%
rim = ndimage.binary_dilation(ball, iterations=2) & ~ball
outlined = np.where(rim[..., None], 40, 150) + grain
stripes = columns // 6 % 2
striped = (
    np.array([(60, 130, 70), (40, 60, 160), (200, 60, 50), (230, 210, 90)])[2 * ball + stripes]
    + grain
)

# %% alt="Two curves of IoU against trust. The one for the outlined ball falls, and the one for the striped ball rises."
# BEGIN SOLUTION
for name, image in [("outlined", outlined), ("striped", striped)]:
    found = [iou(guided_walker(image, room_seeds, trust=trust).mask, ball) for trust in trusts]
    plt.semilogx(trusts, found, "o-", label=name)
plt.gca().set(xlabel="trust", ylabel="IoU")
plt.legend()
plt.show()
# END SOLUTION

# %% tags=["claim"]
low, high = (
    [iou(guided_walker(each, room_seeds, trust=trust).mask, ball) for each in (outlined, striped)]
    for trust in (0.001, 1000)
)
assert low[0] > 0.85 and high[0] < 0.5 and high[1] > 0.95 and low[1] < 0.85, (low, high)

# %% [markdown]
# Which end of the scale suits each image? Explain both curves in terms of where a walker ends.

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The outlined ball needs a low trust. Its rim holds the walkers in, so one that walks long enough meets
# the stroke on its own side. Both strokes have the same colors, so the posterior is close to one half
# plus noise, and a walker that stops early gets a nearly random label.
#
# The striped ball needs some trust, and no amount is too much. The edges between stripes are as hard to cross as the ball's
# outline, so a long walk may well leave the ball before it reaches the stroke's stripe. But every color
# belongs to one label only, so a walker that stops at once is right. A photo has some of both
# difficulties, which is why the default lies in between.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Your own image
#
# 1. Press **Upload**. A photo straight from a phone is fine, and you can zoom in on a detail.
# 2. Paint *background* beside your object, and *object* through each of its colors.
# 3. Correct the largest mistake first, with a short stroke in its middle.
# 4. **Save cut-out** gives a full-size PNG with the background transparent.
#
# To practice first, win back this man's face.

# %% tags=["image"]
photo = sample("camera")  # or: load_image("mine.jpg")

# %%
scale = np.divide(photo.shape[:2], 512)  # the points below suit 512 × 512 pixels
mine = CutOutExplorer(
    photo,
    [
        Stroke([(30, 30), (30, 480), (480, 480)] * scale, radius=4, label=1),
        Stroke([(90, 210), (200, 120), (420, 60)] * scale, radius=4, label=2),
    ],
)
mine

# %% tags=["claim"]
assert mine.mask[140:180, 215:250].mean() < 0.8 and mine.mask[200:400, 60:140].mean() > 0.95

# %% [markdown]
# To try every method on your photo and strokes, paste this into a new cell:
#
# ```python
# MethodsExplorer(mine.image, mine.shapes, polygons=False)
# ```
#
# With no explorer, the whole tool is the following. It writes the file `mine-cut-out.png`.
#
# ```python
# from segtools import Stroke, cut_out, load_image, rasterize, save_cutout
#
# image = load_image("mine.jpg")
# middle = image.shape[0] // 2, image.shape[1] // 2
# seeds = rasterize([Stroke([(10, 10)], label=1), Stroke([middle], label=2)], image.shape)
# save_cutout("mine-cut-out.png", image, cut_out(image, seeds).mask)
# ```
#
# ## Choosing a method
#
# Take the first row that fits. A simpler method is quicker, and easier to defend in a report.
#
# | Your image | Use | You supply | It fails on |
# |---|---|---|---|
# | Object brighter or darker than all else | threshold (lesson 0) | a number, or Otsu's | uneven light, noise |
# | Many round objects to count | watershed (9) | nothing, or their size | long or overlapping shapes |
# | Everything of one color, in many images | Gaussian chromaticity (1) | one sample, once | gray, dark or two-colored things |
# | The same, with several colors | back-projection (2) | a larger sample | colors that the sample lacks |
# | Regions that look alike, with edges between them | random walker (3, and 10 in 3-D) | seeds in each | texture, sparse seeds |
# | Heavy noise of a known distribution | parametric snake (4) | the distribution | a wrong choice of it |
# | Heavy noise of an unknown distribution | nonparametric snake (5) | nothing | a many-colored object |
# | The same, with straight sides or three regions | polygon snake (6) | the number of regions | fine, winding outlines |
# | Two textures, or radar | a feature, then a snake (7) | the feature | a feature that both regions share |
# | One particular thing in an everyday photo | `cut_out` (8) | a few strokes | camouflage, hair, glass |
# | The same, if you must state exactly what was minimized | graph cut (11) | strokes, and a smoothness | small seeds, thin parts |
# | The same, in clutter or with many colors | `cut_out` with learned features (12) | a download | thin parts of another color |
# | The same kinds of region in many images | pixel classifier (15) | strokes on a few of them | images unlike those painted |
#
# Whichever you choose, outline a few images yourself and measure the IoU before you trust it.
#
# **What about neural networks?** Nothing in this lesson knows what a cup is. A network that was trained
# on millions of images has learned which parts belong together, whatever their colors. In
# [lesson 12](12_learned_features.ipynb) we give such a network's description of the photo to the very
# same walker, and see how much that adds.
#
# ## Key points
#
# - Whitening measures color differences against those that are ordinary in this photo.
# - Bayes' rule turns each label's color histogram into a posterior probability, with no threshold to set.
# - One extra edge per pixel joins that posterior to the random walker, in a system of the same size.
# - Prior knowledge does the rest: objects are connected, and the frame is mostly background.
# - Decide on a small copy, and spend the full resolution on the outline alone.
# - No method wins everywhere. Choose by what sets your object apart.
#
# ## References
#
# - L. Grady, "Multilabel random walker image segmentation using prior models", *CVPR*, 2005, adds the
#   edges of step 3.
# - C. Rother, V. Kolmogorov and A. Blake, "GrabCut", *SIGGRAPH*, 2004, alternates between fitting
#   colors and segmenting.
# - The coffee is by Rachel Michetti, and the cameraman by Lav Varshney (both CC0).
#
# Next: [9 · Count and measure](09_count_and_measure.ipynb)

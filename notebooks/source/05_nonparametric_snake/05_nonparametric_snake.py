# %% [markdown]
# # 5 · The nonparametric snake
#
# **180 minutes.** For two classes, break before "Three stages". You need lesson 4.
#
# Lesson 4's snake had to be told which distribution the noise has. In 2006, Martin, Réfrégier,
# Galland and Guérault published a snake that learns the distribution from the image, and has nothing
# to tune. We follow their paper in this lesson and the next. Afterward you can **explain** entropy
# as the length of a message, **compute** a description length, **derive** the price of a parameter,
# **follow** the snake's three stages, and **repeat** the paper's experiments.

# %%
import matplotlib.pyplot as plt
import numpy as np

from segtools import (
    Rectangle,
    anmp,
    brightness,
    contour_length,
    load_image,
    noisy_image,
    rasterize,
    sample,
    scene,
    statistical_snake,
)
from segtools.exercises import step_laws as check
from segtools.plots import Photo, Picture, contour_picture, error_chart, law_chart, show
from segtools.widgets import NoiseExplorer, SnakeExplorer, explore

# %% [markdown]
# ## An object that you can hardly see
#
# This simulated image holds an object. Look for it before you read on.

# %%
truth = scene()
hidden = noisy_image(truth, "shape", 0.3)
show(
    Picture("Where is the object?", Photo(hidden)),
    caption="The object and its background have the same mean and the same variance.",
    alt="Gray noise, with no region brighter than another.",
)

# %% tags=["claim"]
assert abs(hidden[truth].mean() - hidden[~truth].mean()) < 0.05 * hidden.std()
assert np.isclose(hidden[truth].std(), hidden[~truth].std(), rtol=0.05)

# %% [markdown]
# Neither brightness nor contrast sets the two regions apart. The snake finds them anyway, because it
# models each distribution as a **step function**: a staircase of $q$ flat steps, like a histogram
# whose bins may differ in width. A staircase can follow any shape, so the model is
# **nonparametric**, like lesson 2's.
#
# The *noise* menu has Gaussian, Gamma and Poisson noise, and two more cases. In "variance" the means
# are equal, and in "shape" the variances are too.
#
# **Predict:** you change the *noise*, and leave the *law* on "steps". For which noises does the
# snake still work? And with the *law* on "gaussian"?
#
# <details><summary>Answer</summary>
#
# Steps work for all five. The Gaussian picks up specks on "gamma", and finds nothing on "shape".
#
# </details>

# %%
box = Rectangle(14, 20, 60, 75)
explorer = NoiseExplorer(box, noise="shape", distance=0.3, plain=True)
explorer

# %% [markdown]
# The keyword `plain=True` asks for our reconstruction of the paper's model. Without it, `segtools`
# goes further if the image is shaded or blurred, which is the subject of lesson 7. To save typing,
# we give the paper's snake a short name.


# %%
def snake(image, start=None, **options):
    return statistical_snake(image, start, plain=True, **options)


# %% tags=["claim"]
start = rasterize(box, truth.shape) > 0
for noise in ["gaussian", "gamma", "poisson", "variance", "shape"]:
    noisy = noisy_image(truth, noise, 0.3)
    assert anmp(snake(noisy, start).mask, truth) < 5
    gaussian = snake(noisy, start, law="gaussian")
    assert (anmp(gaussian.mask, truth) > 5) == (noise in ["gamma", "shape"])
    assert gaussian.found == (noise != "shape")

# %% [markdown]
# ## Probabilities are lengths
#
# A flexible model has a danger. More steps always fit the pixels at least as well, and so does a
# more ragged contour, so maximum likelihood alone would choose the most complicated answer. We need
# a fair price for complexity. It comes from thinking of the image as a message.
#
# Suppose that you must send a friend a long string of pixels, which take four values with the
# probabilities 1/2, 1/4, 1/8 and 1/8. You could spend two bits on each. But it is better to give the
# common values short codes: `0`, `10`, `110` and `111`. No code is the beginning of another, so your
# friend can still tell where each ends. A value of probability $P$ has received $-\log_2 P$ bits,
# and the mean is 1.75 bits a pixel.
#
# Claude Shannon proved in 1948 that this is general. On long messages, a code can get as close as
# you like to $-\log P$ for each value, and no code does better on average. That least mean length is
# the distribution's **entropy**:
#
# $$H = -\sum_s P(s) \log P(s)$$
#
# With $\log_2$ the unit is the bit, and with the natural logarithm it is the nat, which is 1.44
# bits. So lesson 4's cost, $-\log P(s)$, is the length of a message. We never write the code down.
# We need only its length.


# %% tags=["nbval-check-output"]
def entropy(probabilities):
    return -np.sum(probabilities * np.log(probabilities))


dark = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 8])
bright = dark[::-1]
for name, each in [
    ("dark region", dark),
    ("bright region", bright),
    ("both, mixed", (dark + bright) / 2),
]:
    print(f"{name:14} {entropy(each):.2f} nats = {entropy(each) / np.log(2):.2f} bits a pixel")

# %% [markdown]
# Here is why a segmentation shortens the message. Unless their distributions are the same, the
# regions have less entropy on average than their mixture. So a code for each region beats one code
# for the whole image. But your friend must then be told where the regions are, and which codes you
# used. The whole message has three parts:
#
# $$\Delta = \underbrace{\Delta_C}_\text{the contour} + \underbrace{\Delta_P}_\text{the distributions} + \underbrace{\Delta_S}_\text{the pixels}$$
#
# The principle of **minimum description length** (MDL) says that the best segmentation is the one
# with the shortest message. Any detail, in the contour or in a distribution, must save more nats on
# the pixels than it takes to describe. All three terms are lengths in the same unit, so there is no
# weight to choose between them. We now work out each one.
#
# ### The contour
#
# To send a contour, walk along it from pixel to pixel. Each move goes to one of 8 neighbors, so it
# takes $\log 8$ nats. That is the weight that we used in lesson 4:
# $\Delta_C = \log 8 \cdot \text{length}$.
#
# Counting moves is a biased way to measure length, though. A diagonal move covers $\sqrt2$ pixels
# for the price of one, so the snake would favor diamonds. `segtools` keeps the price of $\log 8$,
# and applies it to an estimate of the true, geometric length.
#
# That estimate counts crossings. Draw parallel lines, a distance $h$ apart. A short piece of
# contour, of length $\ell$ and at an angle $\theta$ to the lines, crosses $\ell\,|\sin\theta| / h$
# of them on average. Over all directions, $|\sin\theta|$ averages $2/\pi$. So the length is $\pi/2$
# times the mean, over directions, of $h$ times the crossings. This is the **Cauchy–Crofton
# formula**.
#
# An image offers four directions: rows and columns, with $h = 1$, and two diagonals, with
# $h = 1/\sqrt2$. A crossing is a pair of neighbors of which only one is in the mask. Averaging over
# four directions turns $\pi/2$ into $\pi/8$.


# %% tags=["nbval-check-output"]
def crofton_length(mask):
    straight = np.sum(mask[1:] != mask[:-1]) + np.sum(mask[:, 1:] != mask[:, :-1])
    diagonal = np.sum(mask[1:, 1:] != mask[:-1, :-1]) + np.sum(mask[1:, :-1] != mask[:-1, 1:])
    return np.pi / 8 * (straight + diagonal / np.sqrt(2))


rows, columns = np.indices((101, 101)) - 50
diamond, disc = abs(rows) + abs(columns) <= 40, np.hypot(rows, columns) < 40
print(
    f"Diamond: 160 moves, true length {160 * np.sqrt(2):.0f}, our estimate {crofton_length(diamond):.0f}"
)
print(f"Disc: true length {2 * np.pi * 40:.0f}, our estimate {crofton_length(disc):.0f}")

assert np.isclose(crofton_length(diamond), contour_length(diamond))

# %% [markdown]
# The estimate is right on average over directions, as the disc shows, and a few percent off for any
# single direction.
#
# ### The pixels
#
# The image has $Q$ gray levels, which we group into $q$ steps. Say that step $j$ is $w_j$ levels
# wide, and holds $n_{uj}$ of the $N_u$ pixels of region $u$. The maximum likelihood probability of
# that step is $n_{uj} / N_u$. It is shared equally among the step's levels, so each of them has the
# probability $n_{uj} / (N_u w_j)$. Adding up $-\log P$ over all pixels gives
#
# $$\Delta_S = -\sum_u \sum_j n_{uj} \log \frac{n_{uj}}{N_u w_j}$$
#
# This is each region's size times the entropy of its step function.
#
# ### The distributions
#
# Your friend needs each step's probability, which is a real number. How many digits should you send?
# To give a number between 0 and 1 to within $\varepsilon$, you pick one of $1/\varepsilon$ values,
# which takes $-\log \varepsilon$ nats. So precision costs.
#
# But rounding costs too, because the pixels are then sent with a code that is slightly off. Take two
# steps, with $n$ of the region's pixels in the first. If we give that step the probability $p$, the
# pixels cost $-n \log p - (N_u - n) \log(1 - p)$. This is least at $p = n / N_u$, where its second
# derivative is $N_u / (p(1-p))$. Near its minimum a smooth function is a parabola, so an error of
# $\varepsilon$ adds about $N_u \varepsilon^2 / (2p(1-p))$ nats. The sum of the two costs is least
# where its derivative is zero:
#
# $$-\frac{1}{\varepsilon} + \frac{N_u\, \varepsilon}{p(1-p)} = 0 \quad\Longrightarrow\quad \varepsilon = \sqrt{\frac{p(1-p)}{N_u}}$$
#
# You may recognize the **standard error** of a proportion, from opinion polls. Digits finer than
# that describe only the luck of the sample, and are wasted. At this precision a probability takes
# $-\log\varepsilon = \frac12 \log N_u$ nats, plus a constant that we ignore. A penalty of
# $\frac12 \log N$ for each parameter is known in statistics as the **Bayesian information
# criterion** (BIC).
#
# A region's probabilities add up to 1, so we send only $q - 1$ of them. Both regions share the
# $q - 1$ edges between the steps, and each edge is one of $Q$ levels. In all:
#
# $$\Delta_P = (q - 1) \sum_u \tfrac12 \log N_u + (q - 1) \log Q$$
#
# Let us try it on two regions of 100 pixels, with $Q = 4$ levels and three choices of steps. The
# edges `[0, 2, 4]` make two steps: levels 0 and 1, and levels 2 and 3.

# %% tags=["nbval-check-output"]
tiny = np.array([[42, 38, 9, 11], [8, 12, 41, 39]])  # the histograms outside and inside


def lengths(histograms, edges):
    counts = np.add.reduceat(histograms, edges[:-1], axis=1)  # n: the sums between edges
    sizes, widths = counts.sum(axis=1, keepdims=True), np.diff(edges)  # N and w
    pixels = -np.sum(counts * np.log(np.maximum(counts, 1) / (sizes * widths)))  # avoids log(0)
    distributions = (len(widths) - 1) * (np.log(sizes).sum() / 2 + np.log(edges[-1]))
    return pixels, distributions


for edges in [[0, 4], [0, 2, 4], [0, 1, 2, 3, 4]]:
    pixels, distributions = lengths(tiny, edges)
    print(
        f"q = {len(edges) - 1}: Δ_S {pixels:.1f} + Δ_P {distributions:4.1f} = {pixels + distributions:.1f} nats"
    )

# %% [markdown]
# Going from one step to two saves 39 nats on the pixels and costs 6, so it is worth it. Going on to
# four saves less than 1 and costs 12. Two steps win.
#
# ### All three together
#
# Unlike the paper, `segtools` first replaces the values by their **ranks**: 0 for the darkest pixel,
# 1 for the next, and so on. It then groups the ranks into at most $Q = 256$ equally full levels.
# That way the image's units cannot matter, and one extremely bright pixel cannot squeeze all the
# others into a single level. On these levels, and for independent pixels, our formulas give exactly
# the library's number.

# %%
speckle = noisy_image(scene(shape=(96, 128)), "gamma", 0.3)  # 48 pixels for each level
result = snake(speckle)  # steps are the default
mask = result.mask

ranks = speckle.argsort(axis=None).argsort().reshape(speckle.shape)
levels = ranks * 256 // speckle.size
histograms = np.array([np.bincount(levels[region], minlength=256) for region in (~mask, mask)])
edges = [256 * np.sum(speckle < edge) // speckle.size for edge in result.laws[0].edges]  # in levels

total = sum(lengths(histograms, edges)) + np.log(8) * crofton_length(mask)
print(f"Δ = {total:,.0f} nats, against {speckle.size * np.log(256):,.0f} with no contour.")
assert np.isclose(total, result.description_length)

# %% [markdown]
# ## How many steps?
#
# More steps tend to shorten $\Delta_S$, and always lengthen $\Delta_P$. Keep that contour, and try
# $q$ steps of equal width.

# %% alt="A falling curve and a rising line, whose sum has a minimum at a small number of steps."
step_counts = np.arange(2, 41)
pixels, distributions = np.transpose(
    [lengths(histograms, np.linspace(0, 256, q + 1).astype(int)) for q in step_counts]
)
pixels -= pixels.min()
best = step_counts[np.argmin(pixels + distributions)]

figure, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
axes.plot(step_counts, pixels, "--", label="pixels, above their least")
axes.plot(step_counts, distributions, ":", label="distributions")
axes.plot(step_counts, pixels + distributions, color="black", label="sum")
axes.set(title=f"The sum is least at q = {best}", xlabel="steps, q", ylabel="nats")
axes.legend()
plt.show()
print(f"The snake is free to place the edges, and needs only {result.laws[0].steps} steps.")

# %% tags=["claim"]
assert result.laws[0].steps < best < 20

# %% [markdown]
# This is lesson 2's choice between underfitting and overfitting. There we needed test boxes to make
# it. Here the criterion makes it alone.
#
# ## Three stages
#
# The best steps depend on the contour, and the best contour depends on the steps. The paper takes
# turns:
#
# 1. Fit the contour, with 20 steps.
# 2. Hold the contour, and choose the number of steps and their edges.
# 3. Fit the contour again, with those steps.
#
# `segtools` ends by smoothing the outline where the evidence is weak, since Δ cannot tell a ragged
# staircase of pixels from a straight one.
#
# The alternative is a single fit, with a step for each of the 256 levels. In the charts, notice that
# stage 2 spends its steps where the two regions overlap. A tail belongs to one region alone, so one
# step is enough to say so, however poorly it follows the histogram.

# %%
image = noisy_image(truth, "gaussian", 0.3)
staged, single = snake(image), snake(image, steps=256)
stage_1 = [state for state in staged.history if state.stage == 1][-1]
fits = {"Stage 1": stage_1, "Stage 3": staged, "Single fit": single}
show(
    *(contour_picture(name, image, fit.mask, truth) for name, fit in fits.items()),
    *(law_chart(f"q = {fit.laws[0].steps}", image, fit.mask, fit.laws) for fit in fits.values()),
    columns=3,
    caption=f"The steps fall from 20 to {staged.laws[0].steps}, where the paper's image gave 4. The "
    "masks hardly differ, but 256 steps describe mostly chance, and their message is "
    f"{single.description_length - staged.description_length:,.0f} nats longer.",
    alt="Three similar contours, above distributions with twenty steps, a few steps, and 256 jagged steps.",
)

# %% tags=["claim"]
assert staged.description_length < stage_1.description_length < single.description_length
assert np.ptp([anmp(fit.mask, truth) for fit in fits.values()]) < 1.5

# %% [markdown]
# ## The paper's experiments
#
# The error is lesson 4's `anmp`, which stands for the **average number of misclassified pixels**. We
# average it over several draws of the noise, and give it in percent of the object's area, so finding
# no object scores 100. The paper uses 20 draws and a shape of its own, so compare trends and not
# digits. Raise `DRAWS` for smoother curves.
#
# ### What does it cost not to know the distribution?
#
# The curve marked "true distribution" is lesson 4's snake, told the right kind of noise.

# %%
DRAWS = 4  # or: 8


def error(noise, distance, **options):
    images = [noisy_image(truth, noise, distance, seed=seed) for seed in range(DRAWS)]
    return anmp([snake(image, **options).mask for image in images], truth)


distances = [0.1, 0.15, 0.2, 0.3, 0.5, 1]
curves = {
    noise: {
        "three stages": [error(noise, b) for b in distances],
        "true distribution": [error(noise, b, law=noise) for b in distances],
        "256 steps": [error(noise, b, steps=256) for b in distances],
    }
    for noise in ["gaussian", "gamma", "poisson"]
}
gaps = np.array([np.subtract(c["three stages"], c["true distribution"]) for c in curves.values()])
show(
    *(
        error_chart(
            f"{noise.title()} noise", "B, on a log scale", distances, curve, top=14, log_x=True
        )
        for noise, curve in curves.items()
    ),
    caption=f"From B = 0.2 up, the three stages' error is within {gaps[:, 2:].max():.1f} points of the true distribution's. "
    "Curves leave the chart where some draws end with no object.",
    alt="For each noise, errors fall as B grows, and the three curves merge from B = 0.3.",
)

# %% [markdown]
# This agrees with the paper. The three noises behave alike, and steps match the true distribution
# except on the faintest objects.
#
# Why do 256 steps lose a faint object altogether? Compare what the object saves with what it costs,
# at $B = 0.15$.

# %%
faint = noisy_image(truth, "gaussian", 0.15)
levels = faint.argsort(axis=None).argsort().reshape(faint.shape) * 256 // faint.size
histograms = np.array([np.bincount(levels[region], minlength=256) for region in (~truth, truth)])
outline = np.log(8) * crofton_length(truth)
balance = {}
for q in [4, 256]:
    pixels, distributions = lengths(histograms, np.linspace(0, 256, q + 1).astype(int))
    saving = faint.size * np.log(256) - pixels
    one_region = (q - 1) * (np.log(faint.size) / 2 + np.log(256))  # Δ_P with no contour
    extra = distributions - one_region
    balance[q] = saving - outline - extra
    print(f"{q:3} steps: the pixels save {saving:.0f} nats.", end=" ")
    print(f"The contour costs {outline:.0f}, and a second distribution {extra:.0f}.")

# %% [markdown]
# An object needs a contour and a second distribution. With 4 steps, the saving covers both costs.
# With 256 steps it does not, so the shorter message is the one with no object. (The photon counts
# take only about 20 different values, so they never need so many steps.)

# %% tags=["claim"]
assert gaps[:, 2:].max() < 0.8 and gaps[:, 0].mean() > 1
assert len(np.unique(noisy_image(truth, "poisson", 0.15))) < 25
assert curves["gaussian"]["256 steps"][1] == curves["gamma"]["256 steps"][1] == 100
for noise in ["gaussian", "poisson"]:  # where the three stages leave the chart
    assert not all(snake(noisy_image(truth, noise, 0.1, seed=k)).found for k in range(DRAWS))
assert balance[4] > 0 > balance[256]

# %% [markdown]
# ### Against a wrong distribution
#
# These are lesson 4's two mismatches: the Gamma model on Gaussian noise, and the reverse. As in the
# paper, steps are the safe choice.

# %%
wrong_models = {"gaussian": {"law": "gamma", "looks": 1}, "gamma": {"law": "gaussian"}}
table = {}
print("Error at B = 0.29   true model   wrong model   steps")
for noise, options in wrong_models.items():
    true, wrong, steps = table[noise] = [
        error(noise, 0.29, **o) for o in ({"law": noise}, options, {})
    ]
    print(f"{noise + ' noise':18} {true:11.1f} {wrong:13.1f} {steps:7.1f}")

# %% tags=["claim"]
assert all(steps < true + 1 and wrong > 1.5 * steps for true, wrong, steps in table.values())

# %% [markdown]
# ### Is $\log 8$ the right weight?
#
# The **weight** is the cost of one pixel of contour. In other snakes the user must tune it. Ours,
# $\log 8 \approx 2.08$, came from counting neighbors, with no look at any image.
#
# **Predict:** how close is it to the weight with the least error?
#
# <details><summary>Answer</summary>
#
# Close, on both an easy and a hard image. A much cheaper contour wanders after the noise. A much
# more expensive one cuts corners, and at last costs more than a faint object saves, so the object
# vanishes.
#
# </details>

# %%
weights = [0.5, 1, 1.5, np.log(8), 2.5, 3, 3.5, 5]
sweeps = {f"B = {b}": [error("poisson", b, weight=w) for w in weights] for b in (0.55, 0.2)}
show(
    error_chart("Poisson noise", "weight, nats per pixel", weights, sweeps, top=14, mark=np.log(8)),
    caption="At both values of B, the error at log 8 (the vertical line) is within 1 point of the least.",
    alt="Errors drop steeply as the weight nears 1 and then flatten. At B = 0.2 they end high.",
)

# %% tags=["claim"]
assert all(sweep[3] < min(sweep) + 1 and sweep[0] > 3 * sweep[3] for sweep in sweeps.values())
assert min(sweeps["B = 0.55"][4:]) < sweeps["B = 0.55"][3] and sweeps["B = 0.2"][-1] > 50

# %% [markdown]
# Here we differ a little from the paper. At $B = 0.55$ it finds the least error at $\log 8$, while
# our smooth shape does slightly better with a heavier weight. A heavy weight loses faint objects,
# though. So $\log 8$ is a good compromise that needs no tuning, but not always the optimum.
#
# ## Where it fails
#
# If one region gives the shorter description, the snake says so. On pure noise, that is the right
# answer, and few other methods can give it.

# %%
nothing = snake(noisy_image(truth, "gamma", 0))
print("Found an object in pure noise:", nothing.found)

# %% [markdown]
# **Small objects vanish** for the same reason. The saving grows with an object's area, and the cost
# grows with its outline. So below some size, an object does not save enough to cover its outline.
#
# **There are only two regions.** A third must join one of them. Lesson 6 allows more.

# %%
rows, columns = np.indices(truth.shape)
discs = np.zeros(truth.shape, bool)
for center, size in [(10, 2), (26, 3), (51, 9), (89, 18)]:
    discs |= np.hypot(rows - 41, columns - center) < size
dotted = noisy_image(discs, "gaussian", 0.3)
large_only = snake(dotted).mask
thirds = np.random.default_rng(0).normal(columns * 3 // 115 * 2.0)  # means of 0, 2 and 4
two_of_three = snake(thirds).mask
show(
    contour_picture("The truth: four discs", dotted, discs),
    contour_picture("Found", dotted, large_only),
    contour_picture("Three bands", thirds, two_of_three),
    caption="At B = 0.3, the simulated discs of radius 2 and 3 are lost. Of three bands, two merge.",
    alt="Four discs, of which the two largest are found, and three gray bands split in two.",
)

# %% tags=["claim"]
assert not nothing.found
assert large_only[41, [10, 26, 51, 89]].tolist() == [False, False, True, True]
assert two_of_three[41, 15] != two_of_three[41, 100] and two_of_three[:, 42:72].std() < 0.1

# %% [markdown]
# ## Exercises
#
# ### 1. One region's pixels (easy)
#
# Return one region's share of $\Delta_S$, from the `counts` in its steps and their `widths`. A step
# may be empty, and then it costs nothing.


# %%
def step_length(counts, widths):
    # BEGIN SOLUTION
    used = counts > 0
    return -np.sum(counts[used] * np.log(counts[used] / (counts.sum() * widths[used])))
    # END SOLUTION


# %%
check.step_length(step_length)

# %% [markdown]
# ### 2. The smallest disc (medium)
#
# Take two Gaussians with the same $\sigma$, with the means $m$ on the object and $m - \delta$ on the
# background. A pixel $s$ of the object costs $(s - m)^2 / (2\sigma^2)$ under its own distribution,
# and $(s - m + \delta)^2 / (2\sigma^2)$ under the background's. Since $s - m$ averages to zero, it
# saves $\delta^2 / (2\sigma^2)$ nats on average. By lesson 4's first exercise, that is $4B$.
#
# At which radius does a disc with $B = 0.1$ save just enough to cover the cost of its outline?
# Ignore $\Delta_P$.

# %%
radius = np.log(8) / (2 * 0.1)  # SOLUTION

# %%
check.smallest_radius(radius)

# %% [markdown]
# ### 3. Fuse two steps (hard)
#
# One way to do stage 2 is to keep fusing the two neighboring steps that matter least. `counts` has
# shape (2, q), with a row for each region and no zeros. In ranks, a step's width is in proportion to
# its total count, so use `counts.sum(axis=0)` as the widths. Fusing two steps adds their columns.
# Return the `j` for which fusing steps `j` and `j + 1` raises $\Delta_S$ least. Exercise 1 helps.


# %%
def cheapest_fusion(counts):
    # BEGIN SOLUTION
    def length_after(j):
        fused = np.delete(counts, j + 1, axis=1)
        fused[:, j] += counts[:, j + 1]
        return sum(step_length(region, fused.sum(axis=0)) for region in fused)

    return min(range(counts.shape[1] - 1), key=length_after)
    # END SOLUTION


# %%
check.cheapest_fusion(cheapest_fusion)

# %% [markdown]
# When exercises 1 and 3 pass, the next cell makes a whole stage 2 of them, with your drawing as the
# contour. It starts from 20 equally full steps, and fuses them for as long as that shortens the
# description. The second picture shows lesson 4's evidence $r$ under your steps, in red for the
# object. Then press **Clear**, and draw a region of only a few pixels. Why is just one step left?


# %%
def pixels_length(counts):
    return sum(step_length(region, counts.sum(axis=0)) for region in counts)


def stage_2(image, roi):
    values = brightness(image)
    edges = np.unique(np.quantile(values, np.linspace(0, 1, 21)))
    counts = np.array([np.histogram(values[region], edges)[0] + 1 for region in (~roi, roi)])
    price = np.log(counts.sum(axis=1)).sum() / 2 + np.log(256)  # of one step, in Δ_P
    while counts.shape[1] > 1:
        j = cheapest_fusion(counts)
        fused = np.add.reduceat(counts, np.delete(range(counts.shape[1]), j + 1), axis=1)
        if pixels_length(fused) - pixels_length(counts) > price:
            break
        counts, edges = fused, np.delete(edges, j + 1)

    outside, inside = counts / counts.sum(axis=1, keepdims=True)
    evidence = np.log(inside / outside)[np.digitize(values, edges[1:-1])]
    library = snake(values, roi)
    return {
        f"Yours: q = {len(inside)}": evidence,
        f"segtools: q = {library.laws[0].steps}": library.mask,
    }


explore(stage_2, hidden, Rectangle(22, 22, 62, 62))

# %% tags=["claim"]
evidence, _ = stage_2(hidden, rasterize(Rectangle(22, 22, 62, 62), truth.shape) > 0).values()
assert evidence[truth].mean() > 0 > evidence[~truth].mean()
assert "Yours: q = 1" in stage_2(hidden, rasterize(Rectangle(24, 40, 26, 42), truth.shape) > 0)

# %% [markdown]
# ### 4. Experiment: more pixels, more steps (medium)
#
# The next cell draws the same scene at a larger `scale`, with the same noise, and prints how many
# steps the snake chooses. Try scales of 1, 2, 4 and 8.
#
# The two distributions never change. Why does the number of steps? Explain it by how $\Delta_S$ and
# $\Delta_P$ grow with the number of pixels. What do you expect for noise whose true distribution has
# exactly 5 steps?

# %%
scale = 1  # or: 2  # or: 4  # or: 8

larger = noisy_image(scene(shape=(83 * scale, 115 * scale)), "gaussian", 0.3)
print(f"{larger.size:,} pixels: {snake(larger).laws[0].steps} steps")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The number of steps grows with the image, from about 7 at scale 1 to more than twice that at scale 8.
# An extra step makes each pixel's code a little shorter, so its saving grows in proportion to the
# number of pixels $N$. Its price grows only as $\log N$. With more pixels, a finer step that was not
# worth describing becomes worth it.
#
# A Gaussian is smooth, so no staircase is ever exact, and the number keeps growing. If the true
# distribution has 5 steps, a sixth saves only by chance, about half a nat or a few nats whatever $N$
# is, which is less than its price. The number then stays at 5, as lesson 6 shows.
# <!-- END SOLUTION -->

# %% tags=["claim"]
chosen = [
    snake(noisy_image(scene(shape=(83 * k, 115 * k)), "gaussian", 0.3)).laws[0].steps
    for k in (1, 8)
]
assert 6 <= chosen[0] <= 8 and chosen[1] > 2 * chosen[0]

# %% [markdown]
# ## Your own image
#
# Press **Upload**, or change the image in the next cell. With nothing drawn, the start is automatic.
# Draw on an object to point at it. Step through the replay, and watch $q$ in the chart's title fall
# at stage 2. Untick *plain* to allow for shading and blur, as in lesson 7.

# %% tags=["image"]
photo = sample("immunohistochemistry")  # or: load_image("mine.jpg")

# %%
mine = SnakeExplorer(photo, plain=True)
mine

# %% tags=["claim"]
assert any(frame.message.startswith("Stage 2") for frame in mine.frames)
assert mine.result.history[0].laws[0].steps > mine.result.laws[0].steps

# %% [markdown]
# ## Key points
#
# - A value of probability $P$ takes $-\log P$ nats to send. The mean of that is the entropy.
# - By minimum description length, the best segmentation is the shortest message: contour,
#   distributions and pixels.
# - A parameter that is estimated from $N$ pixels costs $\frac12 \log N$ nats. That price chooses the
#   number of steps.
# - Not knowing the distribution costs almost nothing, except on the faintest objects.
# - "No object" is an answer too. Objects that are too small or too faint get it as well.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on
#   the minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006. *Stochastic
#   complexity* is another name for the description length. Only parts of the paper were available to
#   us, so the formulas for $\Delta_S$ and $\Delta_P$ are our reconstruction.
# - C. E. Shannon, "A mathematical theory of communication", *Bell System Technical Journal*, 1948.
# - The stained tissue is from the Center for Microscopy and Molecular Imaging.
#
# Next: [6 · Polygon snakes](06_polygon_snakes.ipynb)

# %% [markdown]
# # 5 · The nonparametric snake
#
# **90 minutes.** You need lesson 4.
#
# Lesson 4's snake had to be told the noise. This one learns it from the image, and has nothing to
# tune. After this lesson you can **compute** a description length, **explain** how it picks the
# number of steps in a law, **follow** the three stages, and **repeat** the experiments of the paper
# that introduced them.

# %%
import numpy as np
from skimage.segmentation import chan_vese

from segtools import (
    Rectangle,
    anmp,
    contour_length,
    noisy_image,
    rasterize,
    sample,
    scene,
    statistical_snake,
)
from segtools.exercises import step_laws as check
from segtools.plots import (
    BLUE,
    GREEN,
    Chart,
    Dots,
    Line,
    Photo,
    Picture,
    contour_picture,
    error_chart,
    law_chart,
    show,
)
from segtools.widgets import NoiseExplorer, SnakeExplorer

# %% [markdown]
# ## An object that you can hardly see
#
# This simulated image holds an object. Look for it before you read on.

# %%
truth = scene()
hidden = noisy_image(truth, "shape", 0.3)

inside, outside = hidden[truth], hidden[~truth]
assert abs(inside.mean() - outside.mean()) < 0.05 * hidden.std()
assert np.isclose(inside.std(), outside.std(), rtol=0.05)
show(
    Picture("Where is the object?", Photo(hidden)),
    caption="The object and its background have the same mean and the same variance.",
    alt="Gray noise, with no region brighter than another.",
)

# %% [markdown]
# Neither brightness nor contrast sets the two regions apart. The snake finds them anyway,
# because its laws are **step functions**: staircases of $q$ flat steps, which can take any shape.
# Such a law is called **nonparametric**.
#
# The *noise* menu has lesson 4's five cases. In "variance" the means are equal, and in "shape" the
# variances are too.
#
# **Predict:** you change the *noise* and leave the *law* on "steps". For which noises does the snake
# still work? And with the law on "gaussian"?
#
# <details><summary>Answer</summary>
#
# Steps work for all five. The Gaussian law picks up specks on "gamma" and finds nothing on "shape".
#
# </details>

# %%
box = Rectangle(14, 20, 60, 75)
explorer = NoiseExplorer(box, noise="shape", distance=0.3)
explorer

# %%
start = rasterize(box, truth.shape) > 0
for noise in ["gaussian", "gamma", "poisson", "variance", "shape"]:
    noisy = noisy_image(truth, noise, 0.3)
    steps = anmp(statistical_snake(noisy, start, law="steps").mask, truth)
    bell = anmp(statistical_snake(noisy, start, law="gaussian").mask, truth)
    print(f"{noise:8} noise: error {steps:.1f}% with steps, {bell:5.1f}% with the Gaussian law")
    assert steps < 5 and (bell > 5) == (noise in ["gamma", "shape"])

# %% [markdown]
# ## The shortest description
#
# Imagine sending the image to a friend in as few words as you can. A good code gives short words to
# common values: a value of probability $P$ takes $-\log P$ nats. (A nat is 1.44 bits.) So lesson 4's
# cost is the length of a message. To decode it, your friend needs three things:
#
# $$\Delta = \underbrace{\Delta_C}_\text{the contour} + \underbrace{\Delta_P}_\text{the two laws}
# + \underbrace{\Delta_S}_\text{the pixels}$$
#
# The best segmentation is the one with the **minimum description length** $\Delta$. Any detail, in
# the contour or in a law, must save more than it costs. All three terms are in nats, so there is no
# weight to choose between them.
#
# **The contour.** Walk along it. Each move goes to one of 8 neighbors, so it takes $\log 8$ nats:
# $\Delta_C = \log 8 \cdot \text{length}$.
#
# **The pixels.** Group the gray levels into $q$ steps. If step $j$ is $w_j$ levels wide and holds
# $n_{uj}$ of the $N_u$ pixels of region $u$, each of its levels has probability $n_{uj} / (N_u w_j)$:
#
# $$\Delta_S = -\sum_u \sum_j n_{uj} \log \frac{n_{uj}}{N_u w_j}$$
#
# **The laws.** Probabilities add up to 1, so each region needs only $q - 1$ heights. $N_u$ pixels fix a
# height to about one part in $\sqrt{N_u}$, so it takes $\log \sqrt{N_u} = \frac12 \log N_u$ nats. The
# regions share the $q - 1$ edges between steps, each at one of $Q$ gray levels:
#
# $$\Delta_P = \frac{q - 1}{2} \sum_u \log N_u + (q - 1) \log Q$$
#
# Here are two regions of 100 pixels, on $Q = 4$ levels, with three choices of steps. The edges
# `[0, 2, 4]` make two steps: levels 0 and 1, and levels 2 and 3.

# %% tags=["nbval-check-output"]
tiny = np.array([[42, 38, 9, 11], [8, 12, 41, 39]])  # the histograms outside and inside


def lengths(histograms, edges):
    counts = np.add.reduceat(histograms, edges[:-1], axis=1)  # n: the sums between edges
    sizes, widths = counts.sum(axis=1, keepdims=True), np.diff(edges)  # N and w
    pixels = -np.sum(counts * np.log(np.maximum(counts, 1) / (sizes * widths)))  # avoids log(0)
    laws = (len(widths) - 1) * (np.log(sizes).sum() / 2 + np.log(edges[-1]))
    return pixels, laws


for edges in [[0, 4], [0, 2, 4], [0, 1, 2, 3, 4]]:
    pixels, laws = lengths(tiny, edges)
    print(
        f"q = {len(edges) - 1}: pixels {pixels:.1f} + laws {laws:4.1f} = {pixels + laws:.1f} nats"
    )

# %% [markdown]
# Four steps fit the pixels best, but only just. Two steps win.
#
# `segtools` first replaces the values by their **ranks**: 0 for the darkest pixel, 1 for the next,
# and so on. It groups these into $Q = 256$ equally full levels. Then
# neither units nor a glint can matter, and the steps need only describe how the regions differ.
# The formulas are all there is to it:

# %%
speckle = noisy_image(scene(shape=(96, 128)), "gamma", 0.3)  # 48 pixels for each level
result = statistical_snake(speckle)  # step laws are the default
mask = result.mask

ranks = speckle.argsort(axis=None).argsort().reshape(speckle.shape)
levels = ranks * 256 // speckle.size
histograms = np.array([np.bincount(levels[region], minlength=256) for region in (~mask, mask)])
edges = [256 * np.sum(speckle < edge) // speckle.size for edge in result.laws[0].edges]  # in levels

total = sum(lengths(histograms, edges)) + np.log(8) * contour_length(mask)
print(f"Δ = {total:,.0f} nats, against {speckle.size * np.log(256):,.0f} with no contour.")
assert np.isclose(total, result.description_length)

# %% [markdown]
# ## How many steps?
#
# More steps tend to shorten $\Delta_S$, and always lengthen $\Delta_P$. Keep the contour, and
# try $q$ steps of equal width:

# %%
counts = np.arange(2, 41)
pixels, laws = np.transpose(
    [lengths(histograms, np.linspace(0, 256, q + 1).astype(int)) for q in counts]
)
pixels -= pixels.min()
best = (pixels + laws).argmin()
assert result.laws[0].steps < counts[best] < 20
show(
    Chart(
        "The price of detail",
        "steps, q",
        "nats",
        Line(counts, pixels, BLUE, label="pixels, above their least"),
        Line(counts, laws, GREEN, label="laws"),
        Line(counts, pixels + laws, label="sum"),
        Dots([counts[best]], [(pixels + laws)[best]]),
        aspect=1.8,
    ),
    caption=f"The sum is least at q = {counts[best]}. Free to place the edges, the snake needs only "
    f"{result.laws[0].steps}.",
    alt="A falling curve and a rising line, whose sum has a minimum at a small number of steps.",
)

# %% [markdown]
# ## Three stages
#
# The best steps depend on the contour, and the best contour on the steps. The paper takes turns:
#
# 1. Fit the contour with 20 steps.
# 2. Hold the contour, and choose the number of steps and their edges.
# 3. Fit the contour again, with those steps.
#
# The alternative is a single fit, with a step for each of the 256 levels. In the charts, notice that
# stage 2 spends its steps where the regions overlap. A tail belongs to one region alone, so one
# step will do there, however poorly it follows the histogram.

# %%
image = noisy_image(truth, "gaussian", 0.3)
staged, single = statistical_snake(image), statistical_snake(image, steps=256)
stage_1 = [state for state in staged.history if state.stage == 1][-1]
fits = {"Stage 1": stage_1, "Stage 3": staged, "Single fit": single}

assert staged.description_length < stage_1.description_length < single.description_length
errors = [anmp(fit.mask, truth) for fit in fits.values()]
assert max(errors) - min(errors) < 1.5
show(
    *(contour_picture(name, image, fit.mask, truth) for name, fit in fits.items()),
    *(law_chart(f"q = {fit.laws[0].steps}", image, fit.mask, fit.laws) for fit in fits.values()),
    columns=3,
    caption=f"The steps fall from 20 to {staged.laws[0].steps}, where the paper's image gave 4. The "
    "masks hardly differ, but 256 steps describe mostly chance, and take "
    f"{single.description_length - staged.description_length:,.0f} nats more.",
    alt="Three like contours, above laws with twenty steps, a few steps, and 256 jagged steps.",
)

# %% [markdown]
# ## The paper's experiments
#
# The error is lesson 4's `anmp`: the **average number of misclassified pixels** (ANMP) over several draws of the noise,
# here in percent of the object's area. Finding no object scores 100. The paper uses 20 draws and a
# shape of its own, so compare trends, not digits. Raise `DRAWS` for smoother curves.
#
# ### What does it cost not to know the law?

# %%
DRAWS = 4  # or more


def error(noise, distance, **options):
    images = [noisy_image(truth, noise, distance, seed=seed) for seed in range(DRAWS)]
    return anmp([statistical_snake(image, **options).mask for image in images], truth)


distances = [0.1, 0.15, 0.2, 0.3, 0.5, 1]
curves = {
    noise: {
        "three stages": [error(noise, b) for b in distances],
        "the true law": [error(noise, b, law=noise) for b in distances],
        "256 steps": [error(noise, b, steps=256) for b in distances],
    }
    for noise in ["gaussian", "gamma", "poisson"]
}
gaps = np.array([np.subtract(c["three stages"], c["the true law"]) for c in curves.values()])
assert gaps[:, 2:].max() < 0.8 and gaps[:, 0].mean() > 1  # from B = 0.2 up, and at B = 0.1
assert len(np.unique(noisy_image(truth, "poisson", 0.15))) < 25
assert curves["gaussian"]["256 steps"][1] == curves["gamma"]["256 steps"][1] == 100
show(
    *(
        error_chart(
            f"{noise.title()} noise", "B, on a log scale", distances, curve, top=14, log_x=True
        )
        for noise, curve in curves.items()
    ),
    caption=f"From B = 0.2 up, not knowing the law adds at most {gaps[:, 2:].max():.1f} to the error. "
    "Curves leave the chart where some draws end with no object.",
    alt="For each noise, errors fall as B grows, and the three curves merge from B = 0.3.",
)

# %% [markdown]
# This agrees with the paper: the three noises behave alike, and step laws match the true law from
# $B = 0.3$ up and fall behind on the faintest objects. Here they keep up a little longer, to about
# $B = 0.2$. With 256 steps the laws are so dear that a faint object no longer pays for them. (The
# photon counts take only about 20 values, so there they cost little.)
#
# ### Against a wrong law
#
# These are lesson 4's two mismatches: the Gamma law on Gaussian noise, and the reverse.

# %%
wrong_laws = {"gaussian": {"law": "gamma", "looks": 1}, "gamma": {"law": "gaussian"}}
print("ANMP at B = 0.29    true law   wrong law   steps")
for noise, options in wrong_laws.items():
    true, wrong, steps = (error(noise, 0.29, **o) for o in ({"law": noise}, options, {}))
    print(f"{noise + ' noise':18} {true:8.1f} {wrong:11.1f} {steps:7.1f}")
    assert steps < true + 1 and wrong > 1.5 * steps

# %% [markdown]
# As in the paper, steps are the safe choice. They also pass both tests that lesson 4's snake failed.

# %%
shapes = noisy_image(truth, "shape", 0.3)
glinting = image.copy()
glinting[70:72, 100:102] = 65535
by_mean, by_steps = chan_vese(shapes, mu=0.05), statistical_snake(shapes).mask
despite_glint = statistical_snake(glinting).mask

assert min(anmp(by_mean, truth), anmp(~by_mean, truth)) > 60
assert anmp(by_steps, truth) < 5 and anmp(despite_glint, truth) < 5
show(
    contour_picture("Equal means, Chan–Vese", shapes, by_mean),
    contour_picture("Equal means, steps", shapes, by_steps, truth),
    contour_picture("A glint, steps", glinting, despite_glint, truth),
    caption="Chan–Vese compares means, so it has nothing to go on. Step laws see the "
    "histograms' shapes, and a glint is just the highest rank.",
    alt="A meaningless mask, and two clean outlines of the simulated object.",
)

# %% [markdown]
# ### Is $\log 8$ the right weight?
#
# The **weight** is the cost of one pixel of contour. In other snakes the user must tune it. Ours,
# $\log 8 \approx 2.08$, came from counting neighbors.
#
# **Predict:** what goes wrong with a much smaller weight? With a much larger one?
#
# <details><summary>Answer</summary>
#
# A cheap contour wanders after the noise. A dear one cuts corners, and at last costs more than the
# object saves, so the object vanishes.
#
# </details>

# %%
weights = [0.5, 1, 1.5, np.log(8), 2.5, 3, 3.5, 5]
sweeps = {f"B = {b}": [error("poisson", b, weight=w) for w in weights] for b in (0.55, 0.2)}
for sweep in sweeps.values():  # sweep[3] is the error at log 8
    assert sweep[3] < min(sweep) + 0.8 and sweep[0] > 3 * sweep[3]
assert min(sweeps["B = 0.55"][4:]) < sweeps["B = 0.55"][3] and sweeps["B = 0.2"][-1] > 50
show(
    error_chart("Poisson noise", "weight, nats per pixel", weights, sweeps, top=14, mark=np.log(8)),
    caption="At both values of B, the error at log 8 (the vertical line) is within 1 of the least.",
    alt="Errors drop steeply as the weight nears 2 and then flatten. At B = 0.2 they end high.",
)

# %% [markdown]
# Here we differ from the paper. At $B = 0.55$ it finds the least error at $\log 8$, while our smooth
# shape does slightly better with a heavier weight. A heavy weight loses faint objects, though. So
# $\log 8$ is a good compromise that needs no tuning, and not always the optimum.
#
# ## Where it fails
#
# If one region is the shorter description, the snake says so. On pure noise that is right:

# %%
nothing = statistical_snake(noisy_image(truth, "gamma", 0))
assert not nothing.found
nothing

# %% [markdown]
# **Small objects vanish** for the same reason. Savings grow with the area and cost with the outline,
# so below some size an object cannot pay for itself.
#
# **There are only two regions.** A third must join one of them. Lesson 6 allows more.

# %%
rows, columns = np.indices(truth.shape)
discs = np.zeros(truth.shape, bool)
for center, size in [(10, 2), (26, 3), (51, 9), (89, 18)]:
    discs |= np.hypot(rows - 41, columns - center) < size
dotted = noisy_image(discs, "gaussian", 0.3)
large_only = statistical_snake(dotted).mask
thirds = np.random.default_rng(0).normal(columns * 3 // 115 * 2.0)  # means of 0, 2 and 4
two_of_three = statistical_snake(thirds).mask

assert large_only[41, [10, 26, 51, 89]].tolist() == [False, False, True, True]
assert two_of_three[41, 15] != two_of_three[41, 100] and two_of_three[:, 42:72].std() < 0.1
show(
    contour_picture("The truth: four discs", dotted, discs),
    contour_picture("Found", dotted, large_only),
    contour_picture("Three bands", thirds, two_of_three),
    caption="At B = 0.3, the simulated discs of radius 2 and 3 are lost. Of three bands, two merge.",
    alt="Four discs, of which the two largest are found, and three gray bands split in two.",
)

# %% [markdown]
# ## Exercises
#
# ### 1. One region's pixels (easy)
#
# Return one region's share of $\Delta_S$, from the `counts` in its steps and their `widths`. A step
# may be empty.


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
# In Gaussian noise, each pixel of a small object saves $4B$ nats on average. At which radius does a
# disc with $B = 0.1$ just pay for its outline? Ignore $\Delta_P$.

# %%
radius = np.log(8) / (2 * 0.1)  # SOLUTION

# %%
check.smallest_radius(radius)

# %% [markdown]
# ### 3. Fuse two steps (hard)
#
# One way to do stage 2 is to keep fusing the two neighboring steps that matter least. `counts` has
# shape (2, q), with a row for each region and no zeros. In ranks, a step's width is proportional to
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
# ## Your own image
#
# Press **Upload**. With nothing drawn, the start is automatic; draw on an object to point at it. Step
# through the replay to see the number of steps change at stage 2. Lesson 7 adds color and texture.

# %%
mine = SnakeExplorer(sample("immunohistochemistry"))
mine

# %% [markdown]
# ## Key points
#
# - The best segmentation is the shortest message: contour, laws and pixels, all in nats.
# - Step laws fit any noise, and the same criterion chooses how many steps they get.
# - Not knowing the law costs almost nothing, except on the faintest objects.
# - "No object" is an answer too. Objects that are too small or too faint get it as well.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on the
#   minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006. Only parts of it
#   were available to us, and the formulas for $\Delta_S$ and $\Delta_P$ are our reconstruction.
#   `docs/snakes.md` says what was read, what was inferred and what is our own.
# - The stained tissue is from the Center for Microscopy and Molecular Imaging.
#
# Next: [6 · Polygon snakes](06_polygon_snakes.ipynb)

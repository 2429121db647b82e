# %% [markdown]
# # 4 · Parametric snakes
#
# **75 minutes.** You need lesson 0, and to know a probability density and a logarithm.
#
# In a radar image or a dim photograph, one pixel says almost nothing. A whole region says a great
# deal. After this lesson you can **describe** a region by a probability law, **score** a contour by
# how well its two laws explain the pixels, **measure** how hard an image is, and **recognize** what
# a wrong law costs.

# %%
import numpy as np
from skimage.filters import threshold_otsu
from skimage.segmentation import chan_vese

from segtools import (
    Rectangle,
    anmp,
    bhattacharyya,
    contour_length,
    noise_laws,
    noisy_image,
    rasterize,
    region_distance,
    sample,
    scene,
    statistical_snake,
)
from segtools.exercises import parametric as check
from segtools.plots import ORANGE, Dots, Heat, Photo, Picture, contour_picture, law_chart, show
from segtools.widgets import NoiseExplorer, SnakeExplorer

# %% [markdown]
# ## A contour that moves by itself
#
# A **snake** is a contour that moves until it fits an object. This one starts from the blue box, on
# a simulated image. Press **Play**, or drag the slider beside it, to watch.
#
# **Predict:** the box holds both object and background. The middle chart shows the histograms
# inside and outside the contour. What will happen to them as it finds the object?
#
# <details><summary>Answer</summary>
#
# They move apart. At first each is a mixture of both regions. The best contour makes each one pure.
#
# </details>

# %%
box = Rectangle(18, 25, 42, 100)
explorer = NoiseExplorer(box, distance=0.4, law="gaussian", method="level_set", search=False)
explorer

# %% [markdown]
# Lower $B$, which makes the two regions more alike, until the contour gets stuck. Tick *search* to
# free it. Then press **Clear** and draw a start of your own. With *search* ticked, a small one will do.
# The rest of the lesson explains the charts and the controls.
#
# Here is the same run in code, with the functions that the whole lesson uses:
#
# | Function | Gives |
# |---|---|
# | `scene()` | the true mask |
# | `noisy_image(truth, noise, B)` | a simulated image of it |
# | `statistical_snake(image, start)` | a `.mask`, the `.laws` (curves) fitted outside and inside it, and a `.history` of the moves. With no `start`, it picks its own. |
# | `anmp(mask, truth)` | the **error**: the number of wrong pixels, in percent of the object's area. It can pass 100. |

# %%
truth = scene()
start = rasterize(box, truth.shape) > 0
grainy = noisy_image(truth, "gaussian", 0.4)
final = statistical_snake(grainy, start, law="gaussian", method="level_set", search=False)

gaps = [inside.mean - outside.mean for outside, inside in (final.history[0].laws, final.laws)]
print(f"The two means go from {gaps[0]:.0f} to {gaps[1]:.0f} gray levels apart.")
assert gaps[1] > 1.5 * gaps[0] and anmp(final.mask, truth) < 5

small = rasterize(Rectangle(20, 28, 26, 34), truth.shape) > 0
assert anmp(statistical_snake(grainy, small, law="gaussian", method="level_set").mask, truth) < 5

# %% [markdown]
# ## A region is a law
#
# Here is the same object in simulated radar noise, which is called **speckle**.
# The histograms overlap, so no threshold can separate the regions. But they have different shapes.
# We say that each region draws its pixels at random from its own **probability law** $P$:
# the curve that its histogram would follow, given endless pixels.

# %%
speckle = noisy_image(truth, "gamma", 0.5)

best_threshold = min(np.arange(10, 150, 2), key=lambda t: anmp(speckle > t, truth))
snake = statistical_snake(speckle, law="gamma")
assert anmp(snake.mask, truth) < anmp(speckle > best_threshold, truth) / 10
show(
    law_chart("The true laws", speckle, truth, noise_laws("gamma", 0.5)),
    contour_picture("Best threshold", speckle, speckle > best_threshold, truth),
    contour_picture("Snake", speckle, snake.mask, truth),
    caption="Even the best threshold makes over ten times the snake's errors.",
    alt="Two overlapping histograms, a speckled threshold mask, and a clean contour.",
)

# %% [markdown]
# ## Score a contour
#
# A good law finds its pixels likely. Give a pixel of value $s$ the **cost** $-\log P(s)$: small if
# the law expects that value, large if it is a surprise. With the natural logarithm, the unit is the
# **nat**. A contour's score is the total cost, each region under the law that fits it best.
#
# Try it on one row of eight pixels, with Gaussian laws: bell curves, each with its region's mean
# and variance. The "contour" is a single cut.

# %% tags=["nbval-check-output"]
row = np.array([11.0, 8, 12, 9, 10, 19, 24, 17])


def gaussian_cost(values):
    mean, variance = values.mean(), values.var()
    density = np.exp(-((values - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    return -np.log(density).sum()


for cut in range(2, 7):
    cost = gaussian_cost(row[:cut]) + gaussian_cost(row[cut:])
    print(f"{cost:.1f} nats for {row[:cut]} | {row[cut:]}")

# %% [markdown]
# The cheapest cut is the right one. A law with a fixed shape and a few numbers to fit is
# **parametric**, and its total cost $\Delta_S$ boils down to a short formula. If region $u$ has $N_u$
# pixels, with mean $m_u$ and variance $v_u$, then apart from a constant:
#
# | Law | Describes | $\Delta_S$ |
# |---|---|---|
# | Gaussian | a camera's electronic noise | $\frac12 \sum_u N_u \log v_u$ |
# | Gamma, of order $L$ | the speckle of radar, ultrasound and lasers | $L \sum_u N_u \log m_u$ |
# | Poisson | counts of a few photons | $-\sum_u N_u m_u \log m_u$ |
#
# The order $L$ is the number of radar snapshots, or *looks*, that were averaged. More looks give
# calmer speckle. `segtools` estimates it, unless you pass `looks`.
#
# Pixel costs alone would favor a ragged contour that picks out every bright pixel. So the contour
# has a cost too: $\Delta_C = \log 8$ for each pixel of its length. The snake minimizes
# $\Delta_S + \Delta_C$, plus a few nats for the laws. This total is the **description length**.
# The explorer's third chart follows it and its three parts, relative to the image with no contour:
# a total below 0 is a saving.
# Lesson 5 explains the name, and where $\log 8$ comes from.

# %%
image = noisy_image(truth, "gaussian", 0.3)


def score(mask):
    pixels = sum(region.size * np.log(region.var()) / 2 for region in (image[mask], image[~mask]))
    return pixels + np.log(8) * contour_length(mask)


result = statistical_snake(image, start, law="gaussian")
saved = score(start) - score(result.mask)
print(f"From the box to the final contour, the score falls by {saved:.0f} nats.")

first, last = (state.data_length + state.contour_length for state in (result.history[0], result))
assert np.isclose(saved, first - last)

# %% [markdown]
# ## How the contour moves
#
# Hold the two laws fixed. Taking a pixel into the object then saves
#
# $$r = \log P_\text{in}(s) - \log P_\text{out}(s)$$
#
# nats. The contour swells over positive $r$ and retreats from negative $r$, while its own cost pulls
# it taut. Then the laws are fitted again, which sharpens $r$, and so on.

# %%
evidence = {}
for name, state in [("at the start", result.history[0]), ("at the end", result)]:
    outside, inside = state.laws
    evidence[name] = np.log(inside.density(image) / outside.density(image))

before, after = (r[truth].mean() - r[~truth].mean() for r in evidence.values())
assert after > 1.5 * before > 0
show(
    *(
        Picture(f"r {name}", Heat(r, "nats", -3, 3, colormap="PuOr_r"))
        for name, r in evidence.items()
    ),
    caption=f"On average, r is {before:.1f} nats higher on the object at the start, and {after:.1f} "
    "at the end. Better contours give better laws, and better laws give better contours.",
    alt="Two noisy maps of the evidence. The first is pale, and the second strongly colored.",
)

# %% [markdown]
# There are two *methods* for these moves. A **level set** slides the contour a little at a time. It
# heads downhill but can overshoot, so its score sometimes rises. **Minimum cuts**, the default, jump
# straight to the best contour within a narrow band, so a cut does not raise the score. One last move
# then smooths the cuts' jagged outline, and may give a few nats back.

# %%
changes = {}
for method in ["level_set", "cuts"]:
    run = statistical_snake(grainy, start, law="gaussian", method=method, search=False)
    changes[method] = np.diff([state.description_length for state in run.history])
    print(f"{method}: {np.sum(changes[method] > 0)} of {len(changes[method])} moves go uphill.")

assert changes["level_set"].max() > 0 >= changes["cuts"][:-1].max()

# %% [markdown]
# Both methods look only near the contour, so by default `segtools` also *searches* the whole image
# for parts and holes.
#
# **Predict:** the next start covers the hole, and misses the separate disc. With *search* off, will
# the contour find either?
#
# <details><summary>Answer</summary>
#
# Neither. No small move of the contour leads there, so it stops in a **local minimum**. To help it,
# drag a small rectangle on the disc, and rub out most of the hole with the **Eraser**. Or just tick
# *search*.
#
# </details>

# %%
patch = Rectangle(18, 20, 66, 62)
NoiseExplorer(patch, distance=0.7, law="gaussian", method="level_set", search=False)

# %%
clear, on_patch = noisy_image(truth, "gaussian", 0.7), rasterize(patch, truth.shape) > 0
stuck = statistical_snake(clear, on_patch, law="gaussian", method="level_set", search=False)
free = statistical_snake(clear, on_patch, law="gaussian", method="level_set")
assert stuck.mask[42, 42] and not stuck.mask[24, 96]  # the centers of the hole and of the disc
assert free.mask[24, 96] and not free.mask[42, 42]
print(f"The search saves {stuck.description_length - free.description_length:.0f} nats more.")

# %% [markdown]
# ## How hard is an image?
#
# A gap between the means cannot compare speckle with photon counts. The **Bhattacharyya distance**
# can, because it measures the overlap of any two laws:
#
# $$B = -\log \sum_s \sqrt{P_1(s)\,P_2(s)}$$
#
# It is 0 for equal laws, and grows as they part: the smaller $B$, the harder the image. Here are two
# laws on three gray levels.

# %% tags=["nbval-check-output"]
p1, p2 = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.2, 0.7])
distance = -np.log(np.sqrt(p1 * p2).sum())
print(f"B = {distance:.2f}")
assert np.isclose(distance, bhattacharyya(p1, p2))

# %%
pictures, errors = [], []
for noise in ["gaussian", "gamma", "poisson"]:
    noisy = noisy_image(truth, noise, 0.3)
    assert abs(region_distance(noisy, truth) - 0.3) < 0.04  # B, measured from the histograms
    mask = statistical_snake(noisy, law=noise).mask
    pictures.append(contour_picture(noise.title(), noisy, mask, truth))
    errors.append(anmp(mask, truth))

assert max(errors) < 1.7 * min(errors)
show(
    *pictures,
    caption="Three simulated noises at B = 0.3, each with its own law. They look unlike, and are "
    "about equally hard.",
    alt="The same object under three kinds of noise, well outlined in each.",
)

# %% [markdown]
# ## Equal means
#
# A threshold, and the popular Chan–Vese snake, look for a brighter and a darker region. A law can
# also tell a calm region from a restless one.

# %%
restless = noisy_image(truth, "variance", 0.3)
masks = {
    "Otsu": restless > threshold_otsu(restless),
    "Chan–Vese": chan_vese(restless, mu=0.05),  # mu is its price for the contour
    "Gaussian snake": statistical_snake(restless, law="gaussian").mask,
}
# A method may call either region the object, so score the better way around.
otsu, chan, ours = (min(anmp(mask, truth), anmp(~mask, truth)) for mask in masks.values())
assert ours < 5 and min(otsu, chan) > 60
show(
    Picture("The image", Photo(restless)),
    *(contour_picture(name, restless, mask) for name, mask in masks.items()),
    columns=2,
    caption=f"Both simulated regions have mean 100. Only the Gaussian snake tells them apart: "
    f"the errors are {otsu:.0f}%, {chan:.0f}% and {ours:.1f}%.",
    alt="Noise with a grainier region, two meaningless masks, and one that outlines that region.",
)

# %% [markdown]
# ## Where it fails: the wrong law
#
# We have been telling the snake which law to use. What if we are wrong? Martin and colleagues tried
# that at $B = 0.29$, and so do we, with the Gamma law of single-look radar ($L = 1$). The explorer
# estimates $L$, so its Gamma law is more forgiving.

# %%
laws = {"Gaussian": {"law": "gaussian"}, "Gamma": {"law": "gamma", "looks": 1}}
panels, error = [], {}
for noise in laws:
    noisy = noisy_image(truth, noise.lower(), 0.29)
    for name, options in laws.items():
        mask = statistical_snake(noisy, **options).mask
        panels.append(contour_picture(f"{noise} noise, {name} law", noisy, mask, truth))
        error[noise, name] = anmp(mask, truth)

assert error["Gaussian", "Gamma"] == 100 and error["Gaussian", "Gaussian"] < 5
assert error["Gamma", "Gaussian"] > 1.5 * error["Gamma", "Gamma"]
assert statistical_snake(noisy_image(truth, "gaussian", 0.29), law="gamma").found  # L estimated
show(
    *panels,
    columns=2,
    caption="As in the paper, a wrong law can fail badly. The Gamma law expects such wild noise that "
    "it dismisses the object as chance. The Gaussian law takes bright speckles for bits of object.",
    alt="Four results. Those with the matching law are clean; one other is empty, and one is ragged.",
)

# %% [markdown]
# A law is also blind to whatever its parameters leave out. The first image below has two regions of
# equal mean *and* equal variance. Only the shapes of their histograms differ.
#
# And a law is easily shocked. To a Gaussian, a **glint** of four very bright pixels is so unlikely
# that setting it apart saves more than finding the object does. A single pixel stuck at the sensor's
# maximum would do the same, which is why `segtools` clips such **hot pixels** before it fits a bell.

# %%
shapes = noisy_image(truth, "shape", 0.5)
blind = statistical_snake(shapes, law="gaussian")
glinting = image.copy()
glinting[70:72, 100:102] = 65535
shocked = statistical_snake(glinting, law="gaussian")

assert not blind.found and np.array_equal(shocked.mask, glinting == 65535)
show(
    contour_picture("Equal variances", shapes, blind.mask),
    law_chart("Its true regions", shapes, truth, blind.laws),
    Picture("A glint", Photo(glinting), Dots.through([(70.5, 100.5)], ORANGE, ringed=True)),
    caption="Both simulated regions get the same bell, though their histograms are plainly "
    "unlike. On the right, the snake selects only the marked glint. Lesson 5 solves both.",
    alt="A noisy image with no contour, two unlike histograms under one bell, and one marked glint.",
)

# %% [markdown]
# ## Exercises
#
# ### 1. Set the difficulty (easy)
#
# Two Gaussians with the same standard deviation $\sigma$ have $B = (m_2 - m_1)^2 / (8\sigma^2)$.
# Given `mean` ($m_1$), `sigma` and `distance` ($B$), return the higher mean $m_2$.


# %%
def second_mean(mean, sigma, distance):
    # BEGIN SOLUTION
    return mean + sigma * np.sqrt(8 * distance)
    # END SOLUTION


# %%
check.second_mean(second_mean)

# %% [markdown]
# ### 2. The cost of speckle (medium)
#
# Return $\Delta_S$ for Gamma laws of order 1, from the table under "Score a contour". `mask` is True
# on the object.


# %%
def gamma_length(image, mask):
    # BEGIN SOLUTION
    return sum(region.size * np.log(region.mean()) for region in (image[mask], image[~mask]))
    # END SOLUTION


# %%
check.gamma_length(gamma_length)

# %% [markdown]
# ### 3. A snake in one dimension (hard)
#
# Return the `k` for which `row[:k]` and `row[k:]` have the lowest Gaussian $\Delta_S$. Keep at least
# two pixels on each side. (What would a side of one pixel cost?)


# %%
def best_split(row):
    # BEGIN SOLUTION
    def cost(k):
        return sum(side.size * np.log(side.var()) / 2 for side in (row[:k], row[k:]))

    return min(range(2, len(row) - 1), key=cost)
    # END SOLUTION


# %%
check.best_split(best_split)

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and draw on an object that is darker or brighter than the rest. Color is turned
# to gray. Does a bell fit your histograms?

# %%
mine = SnakeExplorer(sample("camera"), Rectangle(220, 50, 400, 130), law="gaussian")
mine

# %% [markdown]
# A cell of your own can use `mine.mask`, and the fitted laws in `mine.result.laws`.
#
# ## Key points
#
# - A statistical snake treats each region as a probability law, and a pixel as costing $-\log P(s)$.
# - It alternates between fitting the laws and moving the contour, which pays for its length.
# - The Bhattacharyya distance $B$ says how hard an image is, whatever its noise.
# - Laws can separate regions of equal mean. A wrong law can lose the object altogether.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on the
#   minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006.
# - Chan and Vese's snake is `skimage.segmentation.chan_vese`.
# - The cameraman is by Lav Varshney (CC0).
#
# Next: [5 · The nonparametric snake](05_nonparametric_snake.ipynb)

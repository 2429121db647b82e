# %% [markdown]
# # 4 · Parametric snakes
#
# **180 minutes.** For two classes, break before "Edges or regions?". You need lesson 1's Gaussian
# and maximum likelihood, and to know what a gradient is.
#
# In a radar image or a dim photograph, one pixel says almost nothing. A whole region says a great
# deal. After this lesson you can **describe** a region by a probability distribution, **derive** the
# cost of a contour, **build** a level set that lowers that cost, **measure** how hard an image is,
# and **recognize** what a wrong distribution does.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter, laplace
from skimage.filters import threshold_otsu
from skimage.segmentation import active_contour, chan_vese
from skimage.transform import resize

from segtools import (
    Rectangle,
    anmp,
    bhattacharyya,
    brightness,
    contour_length,
    load_image,
    noise_laws,
    noisy_image,
    rasterize,
    sample,
    scene,
    statistical_snake,
)
from segtools.exercises import parametric as check
from segtools.plots import Photo, Picture, contour_picture, law_chart, show
from segtools.widgets import LevelSetExplorer, NoiseExplorer, SnakeExplorer, explore

# %% [markdown]
# ## A contour that moves by itself
#
# An **active contour**, or **snake**, is a curve that moves until it fits an object. This one starts
# from the blue box, on a simulated image. Press **Play**, or drag the slider beside it, to watch.
#
# **Predict:** the box holds both object and background. The first chart shows the histograms inside
# and outside the contour. What will happen to them as the contour finds the object?
#
# <details><summary>Answer</summary>
#
# They move apart. At first each is a mixture of both regions. The best contour is the one that makes
# each of them pure.
#
# </details>

# %%
box = Rectangle(18, 25, 42, 100)
explorer = NoiseExplorer(box, distance=0.4, law="gaussian", method="level_set", search=False)
explorer

# %% [markdown]
# The slider $B$, which the code calls `distance`, says how different the two regions are. We define
# it later. Lower it until the contour gets stuck. Tick *search* to free it. Then press **Clear** and
# draw a start of your own. The rest of the lesson explains the charts and the controls. One of them
# is called *law*, which is a statistician's short word for a probability distribution.

# %% tags=["claim"]
grainy = noisy_image(scene(), "gaussian", 0.4)
options = {"law": "gaussian", "method": "level_set"}
run = statistical_snake(grainy, rasterize(box, grainy.shape) > 0, search=False, **options)
gaps = [inside.mean - outside.mean for outside, inside in (run.history[0].laws, run.laws)]
assert gaps[1] > 1.5 * gaps[0] and anmp(run.mask, scene()) < 5
faint, boxed = noisy_image(scene(), "gaussian", 0.15), rasterize(box, grainy.shape) > 0
unaided, aided = (statistical_snake(faint, boxed, search=on, **options) for on in (False, True))
assert anmp(unaided.mask, scene()) > 20 and anmp(aided.mask, scene()) < 10

# %% [markdown]
# ## A region is a distribution
#
# Here is the same object in simulated radar noise, which is called **speckle**. The histograms of
# the two regions overlap, so no threshold can separate them. But they have different shapes. Our
# model is that each region draws its pixels at random, and independently, from a **probability
# distribution** of its own. That distribution is the curve which the region's histogram would follow
# if it had endless pixels.
#
# We use these functions throughout:
#
# | Function | Gives |
# |---|---|
# | `scene()` | the true mask |
# | `noisy_image(truth, noise, B)` | a simulated image of it, which is harder for a smaller `B` |
# | `statistical_snake(image, start)` | a `.mask`, and the `.laws` fitted outside and inside it. With no `start`, it picks its own. |
# | `anmp(mask, truth)` | the **error**: the number of misclassified pixels, in percent of the object's area. It can pass 100. |

# %%
truth = scene()
speckle = noisy_image(truth, "gamma", 0.5)

best_threshold = min(np.arange(10, 150, 2), key=lambda t: anmp(speckle > t, truth))
found = statistical_snake(speckle, law="gamma")
show(
    law_chart("The true distributions", speckle, truth, noise_laws("gamma", 0.5)),
    contour_picture("Best threshold", speckle, speckle > best_threshold, truth),
    contour_picture("Snake", speckle, found.mask, truth),
    caption="Even the best threshold makes over ten times as many errors as the snake.",
    alt="Two overlapping histograms, a speckled threshold mask, and a clean contour.",
)

# %% tags=["claim"]
assert anmp(found.mask, truth) < anmp(speckle > best_threshold, truth) / 10

# %% [markdown]
# ## The cost of a contour
#
# In lesson 1, we chose a Gaussian's parameters by maximum likelihood. Now we choose the contour in
# the same way: the best one is the one under which the image is most probable.
#
# It is handier to minimize minus the logarithm of the likelihood. So give a pixel of value $s$ the
# **cost** $-\log P(s)$, where $P$ is its region's distribution. The cost is small if the
# distribution expects that value, and large if the value is a surprise. With the natural logarithm,
# the unit of cost is called the **nat**. The total over all pixels is the **negative
# log-likelihood**, which we write $\Delta_S$.
#
# Try it on one row of eight pixels, where the "contour" is a single cut. Each side gets the Gaussian
# that fits it best.

# %% tags=["nbval-check-output"]
row = np.array([11.0, 8, 12, 9, 10, 19, 24, 17])


def gaussian_cost(values, mean, variance):
    """−log of the Gaussian density, at each value."""
    return np.log(2 * np.pi * variance) / 2 + (values - mean) ** 2 / (2 * variance)


for cut in range(2, 7):
    cost = sum(
        gaussian_cost(side, side.mean(), side.var()).sum() for side in (row[:cut], row[cut:])
    )
    print(f"{cost:.1f} nats for {row[:cut]} | {row[cut:]}")

# %% [markdown]
# The cheapest cut is the right one.
#
# ### Three kinds of noise, three formulas
#
# For the usual **parametric** distributions, the sum over a region boils down to a short formula.
# Let region $u$ have $N_u$ pixels, with mean $m_u$ and variance $v_u$. We may drop any term whose
# total over the image is the same for every contour, because such a term cannot change which contour
# wins.
#
# **Gaussian** noise comes from a camera's electronics. Summing `gaussian_cost` over the region gives
#
# $$\frac{N_u}{2} \log(2\pi v_u) + \frac{\sum (s - m_u)^2}{2 v_u}$$
#
# By the definition of a variance, $\sum (s - m_u)^2 = N_u v_u$. So the second term is $N_u / 2$,
# which adds up to half of the image's pixels whatever the contour. The same goes for the $2\pi$.
# What remains is $\frac12 N_u \log v_u$.
#
# **Gamma** noise is the speckle of radar, ultrasound and lasers. Its density is
# $P(s) = c\, s^{L-1} m^{-L} e^{-L s / m}$, where $m$ is the mean, $L$ is the number of radar
# snapshots, or *looks*, that were averaged, and $c$ depends on $L$ alone. The factors $c$ and
# $s^{L-1}$ do not depend on the region, so we drop them. That leaves $L \log m + L s / m$ for each
# pixel. Sum that over the region, and set its derivative with respect to $m$ to zero: the maximum
# likelihood $m$ is the region's mean $m_u$. Then $\sum s / m_u = N_u$, so the second term drops out
# too, and $L\, N_u \log m_u$ remains.
#
# **Poisson** noise comes from counting a few photons. The probability of a count $s$ is
# $P(s) = m^s e^{-m} / s!$, so a pixel costs $m - s \log m + \log s!$. The last term does not depend
# on the region. With $m = m_u$, the first sums to $N_u m_u$, the region's photons, and both regions
# together always hold all of the image's photons. Only the middle term remains: $-N_u m_u \log m_u$.
#
# | Distribution | $\Delta_S$, apart from a constant |
# |---|---|
# | Gaussian | $\frac12 \sum_u N_u \log v_u$ |
# | Gamma with $L$ looks | $L \sum_u N_u \log m_u$ |
# | Poisson | $-\sum_u N_u m_u \log m_u$ |
#
# ### The contour has a cost too
#
# With $\Delta_S$ alone, the best contour would be a ragged one that picks out every bright pixel,
# which is no better than a threshold. So we add $\Delta_C$, a cost of $\log 8 \approx 2.08$ nats for
# each pixel of the contour's length. Such a term is called a **regularizer**. The snake minimizes
# $\Delta_S + \Delta_C$, plus a few nats for the distributions' parameters.
#
# This total is the **description length**. Lesson 5 explains that name, and where $\log 8$ comes
# from. The explorer's second chart follows the total and its three parts, relative to the image with
# no contour, so a value below 0 is a saving.

# %%
image = noisy_image(truth, "gaussian", 0.3)
start = rasterize(box, truth.shape) > 0


def total_cost(mask):
    pixels = sum(region.size * np.log(region.var()) / 2 for region in (image[mask], image[~mask]))
    return pixels + np.log(8) * contour_length(mask)


result = statistical_snake(image, start, law="gaussian")
saved = total_cost(start) - total_cost(result.mask)
print(f"From the box to the final contour, the cost falls by {saved:.0f} nats.")

first, last = (state.data_length + state.contour_length for state in (result.history[0], result))
assert np.isclose(saved, first - last)

# %% [markdown]
# ## Build a level set
#
# We can score any contour. Now we need to move one so that its cost falls. There are three questions
# to answer.
#
# **How do we store a contour?** A list of points would get tangled when the contour splits in two or
# merges. The **level set method** avoids that. It stores a landscape $\phi$, with one height for
# each pixel, that is positive inside the contour and negative outside. The contour is the coastline,
# where $\phi = 0$. Raise the land, and the coast moves outward; islands merge with no special code.
# A convenient landscape is the **signed distance** to the contour, whose slope is 1 everywhere. On
# it, raising $\phi$ by 0.1 moves the contour outward by 0.1 pixels.


# %%
def signed_distance(mask):
    # distance_transform_edt gives each True pixel's distance to the nearest False one.
    return np.where(mask, distance_transform_edt(mask) - 0.5, 0.5 - distance_transform_edt(~mask))


# %% [markdown]
# **Which way do the pixels pull?** Hold the two distributions fixed. Taking a pixel into the object
# then saves its cost outside, minus its cost inside:
#
# $$r = \log P_\text{in}(s) - \log P_\text{out}(s)$$
#
# This **log-likelihood ratio** is the pixel's evidence for the object. The contour should swell
# where $r$ is positive, and retreat where it is negative.


# %%
def gaussian_evidence(image, mask):
    inside, outside = image[mask], image[~mask]
    cost_inside = gaussian_cost(image, inside.mean(), inside.var() + 1e-6)  # never a variance of 0
    cost_outside = gaussian_cost(image, outside.mean(), outside.var() + 1e-6)
    return cost_outside - cost_inside


# %% [markdown]
# **Which way does the length pull?** Think of a circle of radius $R$. Moving it outward by a small
# step adds $2\pi R$ times that step to its area, and $2\pi$ times the step to its length. So each
# pixel of area that it gains makes it $1/R$ longer. That number is the **curvature** $\kappa$. Any
# contour looks like a circle from close up, with $\kappa$ positive at a bulge, zero where it is
# straight, and negative in a dent.
#
# A signed distance makes the curvature easy to compute. Around a disc, the landscape is a cone. Walk
# straight downhill, and the slope never changes. Now walk a distance $x$ along the tangent to the
# contour. You are then $\sqrt{R^2 + x^2} \approx R + x^2/(2R)$ from the center, so $\phi$ has fallen
# by $x^2/(2R)$, and its second derivative in that direction is $-1/R$. The sum of the second
# derivatives in two perpendicular directions is called the **Laplacian**, and it is the same for any
# two. So $\kappa$ is minus the Laplacian of $\phi$. On a grid, the Laplacian is the sum of a pixel's
# four neighbors minus four times the pixel, which SciPy's `laplace` computes.


# %%
def curvature(phi):
    return -laplace(phi)


# %% [markdown]
# Put together, taking in one more pixel saves $r - \kappa \log 8$ nats. We move each part of the
# contour outward at a speed equal to that saving. To take small steps in the direction that lowers a
# cost fastest is called **gradient descent**. Since $\phi$ has a slope of 1, it must rise at that
# same speed as the time $t$ passes:
#
# $$\frac{\partial \phi}{\partial t} = r - \kappa \log 8$$
#
# After a few small steps we fit the distributions again, since the regions have changed, and reset
# $\phi$ to a signed distance, so that its slope stays near 1. Better contours give better
# distributions, and better distributions give better contours.


# %%
def level_set(image, mask, evidence=gaussian_evidence, weight=2.08, rounds=40):
    """Move the contour of `mask`, and return the landscape after each round."""
    landscapes = [signed_distance(mask)]
    while len(landscapes) <= rounds and mask.any() and not mask.all():
        r = evidence(image, mask).clip(-4, 4)  # a speed limit keeps the steps small
        phi = signed_distance(mask)
        for _ in range(50):
            phi += 0.04 * (r - weight * curvature(phi))
        mask = phi > 0
        landscapes.append(phi)
    return landscapes


# %% [markdown]
# That is a whole snake, in about twenty lines. The next explorer runs *your* function, so you can
# change any of the cells above, run them and this one again, and see what happens.
#
# **Predict:** the start is one box. The object has two separate parts, and one of them has a hole.
# Can the contour split in two? Press **Play**.
#
# <details><summary>Answer</summary>
#
# Yes. The land between the two parts sinks below zero, and one island becomes two. The contour also
# wraps around the hole and closes behind it. None of that needed any code.
#
# </details>

# %%
moving = LevelSetExplorer(image, box, evolve=level_set)
moving

# %% tags=["claim"]
from scipy.ndimage import label

assert anmp(moving.mask, truth) < 8 and label(moving.mask)[1] == 2 and not moving.mask[42, 42]

# %% [markdown]
# `segtools` has two *methods* for the moves. Its `"level_set"` is the same idea, computed only near
# the contour. The default, `"cuts"`, finds the best of all contours within a narrow band in a single
# step, with the minimum cut algorithm of lesson 11.
#
# ### Local minima
#
# Both methods look only near the contour. So they can stop at a **local minimum**: a contour that no
# small move improves, although a distant one is better. By default, `segtools` therefore also
# *searches* the whole image for parts and holes.
#
# **Predict:** the next start covers the hole, and misses the separate disc. With *search* off, will
# the contour find either of them?
#
# <details><summary>Answer</summary>
#
# Neither, because no small move of the contour leads there. To help it, drag a small rectangle on
# the disc, and rub out most of the hole with the **Eraser**. Or just tick *search*.
#
# </details>

# %%
patch = Rectangle(18, 20, 66, 62)
stuck = NoiseExplorer(patch, distance=0.7, law="gaussian", method="level_set", search=False)
stuck

# %% tags=["claim"]
assert stuck.mask[42, 42] and not stuck.mask[24, 96]  # the centers of the hole and of the disc
freed = statistical_snake(stuck.image, stuck.roi, law="gaussian", method="level_set")
assert freed.mask[24, 96] and not freed.mask[42, 42]
helped = stuck.roi.copy()
helped[20:29, 92:101], helped[36:49, 36:49] = True, False
assert anmp(statistical_snake(stuck.image, helped, search=False, **options).mask, truth) < 5

# %% [markdown]
# ## Edges or regions?
#
# The first snakes, by Kass, Witkin and Terzopoulos in 1988, were **edge-based**. Such a snake is a
# ring of points that shrinks like a rubber band, and is drawn toward places where the image's
# gradient is strong. It is scikit-image's `active_contour`. Ours is **region-based**: it never
# computes a gradient of the image. We start both from the same ring, on a real coin, and on a
# simulated object that is grainier than its background but no brighter.

# %% tags=["image"]
photo = sample("coins")[88:162, 8:82]  # or: load_image("mine.jpg")
step = 1 + max(photo.shape) // 150  # our level set is written for small images
gray = brightness(photo)[::step, ::step]

# %% alt="A coin and a grainy clover, each with two contours. Both fit the coin, and only the region-based one fits the clover."
equal_means = noisy_image(truth, "variance", 0.3)

figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
rings, masks = [], []
for axes, title, values in zip(
    panels, ["Real", "Simulated"], [gray, equal_means[:, :82]], strict=True
):
    center = np.array(values.shape) / 2
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    ring = center + 0.9 * center * np.column_stack([np.sin(angles), np.cos(angles)])
    rows, columns = np.indices(values.shape)
    within_ring = np.hypot(rows / center[0] - 1, columns / center[1] - 1) < 0.9

    smooth = gaussian_filter((values - values.min()) / np.ptp(values), 2)
    rings.append(active_contour(smooth, ring, alpha=0.003, beta=1, gamma=0.01))
    masks.append(level_set(values, within_ring)[-1] > 0)

    axes.imshow(values, cmap="gray")
    axes.plot(ring[:, 1], ring[:, 0], ":", color="white", label="start")
    axes.plot(rings[-1][:, 1], rings[-1][:, 0], "--", color="#56b4e9", lw=2, label="edge-based")
    axes.contour(masks[-1], [0.5], colors="#e69f00")
    axes.set(title=title, xlabel="column", ylabel="row")
panels[1].plot([], [], color="#e69f00", label="region-based")
panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1), facecolor="0.6")
plt.show()

# %% [markdown]
# On the coin, whose edge is sharp, both do well, although we had to blur the image and tune three
# weights for the edge-based snake. The grainy object has no step in brightness. The edge-based snake
# catches on its grain and clips its lobes. The region-based snake follows the outline, because it
# compares the distributions of thousands of pixels. It misses the hole, which its contour never
# touched.

# %% tags=["claim"]
from skimage.draw import polygon2mask

by_edges = [polygon2mask(mask.shape, ring) for mask, ring in zip(masks, rings, strict=True)]
assert anmp(by_edges[0], masks[0]) < 25 and 1200 < masks[0].sum() < 2000
assert masks[1][42, 42]  # the center of the hole
assert anmp(masks[1], truth[:, :82]) < 0.5 * anmp(by_edges[1], truth[:, :82])

# %% [markdown]
# ## How hard is an image?
#
# The gap between the means is a poor measure of difficulty, since it cannot compare speckle with
# photon counts. The **Bhattacharyya distance** can, because it measures the overlap of any two
# distributions:
#
# $$B = -\log \sum_s \sqrt{P_1(s)\,P_2(s)}$$
#
# For densities, such as the Gaussian, the sum becomes an integral. If the two are equal, the sum is
# 1 and $B$ is 0. The less they overlap, the smaller the sum and the larger $B$. So a small $B$ means
# a hard image. Here are two distributions on three gray levels.

# %% tags=["nbval-check-output"]
p1, p2 = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.2, 0.7])
distance = -np.log(np.sqrt(p1 * p2).sum())
print(f"B = {distance:.2f}")
assert np.isclose(distance, bhattacharyya(p1, p2))

# %%
pictures, errors = [], []
for noise in ["gaussian", "gamma", "poisson"]:
    noisy = noisy_image(truth, noise, 0.3)
    mask = statistical_snake(noisy, law=noise).mask
    pictures.append(contour_picture(noise.title(), noisy, mask, truth))
    errors.append(anmp(mask, truth))
show(
    *pictures,
    caption="Three simulated noises at B = 0.3, each segmented with its own distribution. They look different, and are about equally hard.",
    alt="The same object under three kinds of noise, well outlined in each.",
)

# %% tags=["claim"]
assert max(errors) < 1.7 * min(errors)

# %% [markdown]
# The grainy object shows that two distributions can differ even if their means are equal. The
# best-known region-based snake, by Chan and Vese, is ours with one change: both Gaussians share a
# variance. So, like a threshold, it can only look for a brighter and a darker region. Here it is
# beside the library's snake, on the whole of that image.

# %%
attempts = {
    "Otsu": equal_means > threshold_otsu(equal_means),
    "Chan–Vese": chan_vese(equal_means, mu=0.05),  # mu is its weight on the contour's length
    "Gaussian snake": statistical_snake(equal_means, law="gaussian").mask,
}
# A method may call either region the object, so we score the better way around.
otsu, chan, ours = (min(anmp(mask, truth), anmp(~mask, truth)) for mask in attempts.values())
show(
    Picture("The image", Photo(equal_means)),
    *(contour_picture(name, equal_means, mask) for name, mask in attempts.items()),
    columns=2,
    caption=f"Both simulated regions have mean 100. Only the Gaussian snake tells them apart: "
    f"the errors are {otsu:.0f}%, {chan:.0f}% and {ours:.1f}%.",
    alt="Noise with a grainier region, two meaningless masks, and one that outlines that region.",
)

# %% tags=["claim"]
assert ours < 5 and min(otsu, chan) > 60

# %% [markdown]
# ## Where it fails: the wrong distribution
#
# We have been telling the snake which distribution to use. What if we are wrong? Pascal Martin and
# his colleagues asked that in a paper of 2006, on which lessons 5 and 6 are built. They swapped the
# Gaussian and the one-look Gamma distribution at $B = 0.29$, and so do we.

# %%
models = {"Gaussian": {"law": "gaussian"}, "Gamma": {"law": "gamma", "looks": 1}}
pictures, error = [], {}
for noise in models:
    noisy = noisy_image(truth, noise.lower(), 0.29)
    for name, options in models.items():
        mask = statistical_snake(noisy, **options).mask
        pictures.append(contour_picture(f"{noise} noise, {name} model", noisy, mask, truth))
        error[noise, name] = anmp(mask, truth)
show(
    *pictures,
    columns=2,
    caption="As they found, a wrong model can fail badly. The Gamma model expects such wild noise that it "
    "dismisses the object as chance. The Gaussian model takes bright speckles for bits of object.",
    alt="Four results. Those with the matching model are clean; one other is empty, and one is speckled.",
)

# %% tags=["claim"]
assert error["Gaussian", "Gamma"] == 100 and error["Gaussian", "Gaussian"] < 5
assert error["Gamma", "Gaussian"] > 1.5 * error["Gamma", "Gamma"]

# %% [markdown]
# A parametric model is also blind to whatever its parameters leave out. The next image has two
# regions of equal mean *and* equal variance. Only the shapes of their histograms differ, so both get
# the same Gaussian. Lesson 5 solves this by learning the distribution's shape from the image.

# %%
equal_variances = noisy_image(truth, "shape", 0.5)
blind = statistical_snake(equal_variances, law="gaussian")
show(
    contour_picture("Equal means and variances", equal_variances, blind.mask),
    law_chart("Its true regions", equal_variances, truth, blind.laws),
    caption="The simulated regions have plainly different histograms, but both get the same Gaussian. The snake finds no object.",
    alt="A noisy image with no contour, and two different histograms under one Gaussian curve.",
)

# %% tags=["claim"]
assert not blind.found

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
# ### 2. The cost of speckle (easy)
#
# Return $\Delta_S$ for Gamma distributions with one look, as in the table of three formulas. `mask`
# is True on the object.


# %%
def gamma_length(image, mask):
    # BEGIN SOLUTION
    return sum(region.size * np.log(region.mean()) for region in (image[mask], image[~mask]))
    # END SOLUTION


# %%
check.gamma_length(gamma_length)

# %% [markdown]
# ### 3. A snake in one dimension (medium)
#
# Return the `k` for which `row[:k]` and `row[k:]` have the lowest Gaussian $\Delta_S$. Keep at least
# two pixels on each side, since a side of one pixel has a variance of 0.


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
# ### 4. Teach your level set radar (hard)
#
# With one look, the Gamma density is $P(s) = e^{-s/m} / m$. Work out the log-likelihood ratio $r$ on
# paper. Then return it for every pixel, with each region's $m$ fitted by maximum likelihood. Use
# NumPy alone.


# %%
def gamma_evidence(image, mask):
    # BEGIN SOLUTION
    inside, outside = image[mask].mean(), image[~mask].mean()
    return np.log(outside / inside) + image * (1 / outside - 1 / inside)
    # END SOLUTION


# %%
check.gamma_evidence(gamma_evidence)

# %% [markdown]
# Here is your level set beside the library's snake, on speckle. With the Gaussian *law* yours
# stalls, and misses a lobe. When your function passes, run this cell again, and choose "gamma".


# %%
def two_snakes(image, roi, law="gaussian"):
    step = 1 + max(roi.shape) // 150  # our level set is written for small images
    values, start = brightness(image)[::step, ::step].astype(float), roi[::step, ::step]
    evidence = {"gaussian": gaussian_evidence, "gamma": gamma_evidence}[law]
    yours = level_set(values, start, evidence)[-1] > 0
    library = statistical_snake(values, start, law=law, plain=True).mask
    return {"Yours": resize(yours, roi.shape), "segtools": resize(library, roi.shape)}


explore(two_snakes, speckle, box, law=["gaussian", "gamma"])

# %% tags=["claim"]
by_law = [anmp(two_snakes(speckle, start, law)["Yours"], truth) for law in ("gaussian", "gamma")]
assert by_law[1] < 10 and by_law[0] > 30

# %% [markdown]
# To watch it move, run this in a new cell:
#
# ```python
# LevelSetExplorer(speckle, box, evolve=lambda image, mask: level_set(image, mask, gamma_evidence))
# ```
#
# ### 5. Experiment: the weight on the length (medium)
#
# Run the next cell with weights of 0, 0.5, 2 and 6. What goes wrong at each extreme? Explain both
# faults from the contour's speed, $r - \text{weight} \cdot \kappa$. Which parts of the starting box
# retreat first under a heavy weight?

# %% alt="The noisy simulated object with the level set's final contour."
weight = 2  # or: 0  # or: 0.5  # or: 6

mask = level_set(image, start, weight=weight)[-1] > 0
figure, axes = plt.subplots(figsize=(4.5, 3.2), layout="constrained")
axes.imshow(image, cmap="gray")
axes.contour(mask, [0.5], colors="#e69f00")
axes.set(title=f"Error {anmp(mask, truth):.1f}%", xlabel="column", ylabel="row")
plt.show()

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# With a weight of 0 the speed is $r$ alone, so each pixel that the contour reaches decides for
# itself. The result is as ragged as a threshold. With a weight of 2, a single stray pixel has such a
# high curvature that it is pulled in, while the object's gentle curves are hardly affected.
#
# With a weight of 6, the contour retreats wherever $\kappa$ exceeds the mean of $r$ divided by 6. At
# the start both distributions are mixtures, so $r$ is weak, and even gentle bends retreat. The box's
# corners and ends go first, because they are the most sharply curved. As the region shrinks its
# curvature grows, and it vanishes altogether.
# <!-- END SOLUTION -->

# %% tags=["claim"]
by_weight = [anmp(level_set(image, start, weight=each)[-1] > 0, truth) for each in (0, 2, 6)]
assert by_weight[0] > 3 * by_weight[1] and by_weight[2] == 100

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and draw on an object that is darker or brighter than the rest. Color is turned
# to gray. Does a Gaussian fit your histograms?

# %%
mine = SnakeExplorer(sample("camera"), Rectangle(220, 50, 400, 130), law="gaussian")
mine

# %% [markdown]
# A cell of your own can use `mine.mask`, and the fitted distributions in `mine.result.laws`.
#
# ## Key points
#
# - A statistical snake models each region by a probability distribution. A pixel costs $-\log P(s)$,
#   and the contour pays for its length.
# - A level set stores the contour as the zero line of a function, and moves it at the speed
#   $r - \kappa \log 8$. It can split and merge, and it can stop at a local minimum.
# - Region-based contours work in noise that defeats edge-based ones.
# - The Bhattacharyya distance $B$ says how hard an image is, whatever its noise.
# - A wrong distribution can lose the object altogether.
#
# ## References
#
# - M. Kass, A. Witkin and D. Terzopoulos, "Snakes: active contour models", *International Journal of
#   Computer Vision*, 1988.
# - T. Chan and L. Vese, "Active contours without edges", *IEEE Transactions on Image Processing*, 2001.
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on
#   the minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006.
# - The cameraman is by Lav Varshney (CC0). The coin is from the Brooklyn Museum Collection.
#
# Next: [5 · The nonparametric snake](05_nonparametric_snake.ipynb)

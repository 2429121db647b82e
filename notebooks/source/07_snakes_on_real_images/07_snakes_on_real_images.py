# %% [markdown]
# # 7 · Snakes on real images
#
# **150 minutes.** For two classes, do exercises 3 and 6 and break before "Correlated noise". You need
# lessons 4 and 5.
#
# Lesson 5 followed the paper of Martin, Réfrégier, Galland and Guérault, and its snake did very well
# on simulated noise. That was a friendly test, because we simulated exactly what its model assumes.
# Real images break those assumptions. After this lesson you can **test** whether a contour follows a
# real edge, **remove** shading, **outline** a blurred object at half height, **allow** for correlated
# noise in radar, and **choose** a feature for a texture or a color photograph.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage.filters import threshold_local, threshold_otsu
from skimage.segmentation import expand_labels

from segtools import (
    Rectangle,
    anmp,
    brightness,
    brushed_metal,
    decibels,
    diagonal_difference,
    flooded_fields,
    gradient_energy,
    half_height,
    hue,
    iou,
    laser_speckle,
    load_image,
    load_labels,
    mean_and_otsu,
    noisy_image,
    rasterize,
    remove_shading,
    sample,
    sample_folder,
    saturation,
    scene,
    statistical_snake,
)
from segtools.exercises import real_images as check
from segtools.plots import Heat, Photo, Picture, Selection, contour_picture, law_chart, show
from segtools.widgets import FeatureExplorer, RadarExplorer, explore

# %% [markdown]
# ## A photograph that the paper's model gets wrong
#
# These coins lie on a cloth that is lit from the top left. The explorer runs two snakes on them. One
# uses the paper's model, which `segtools` calls **plain**. The other is the default, which this
# lesson explains.
#
# **Predict:** the plain model looks for two regions with different histograms. Will they be the
# coins and the cloth?
#
# <details><summary>Answer</summary>
#
# No. It puts the bright part of the cloth with the coins. By its own standard that is a good answer:
# the other region is then evenly dark, and takes few nats to describe. The snake only splits the
# image in two, and calls the part with less of the margin its object. So the dark cloth may be
# shown as selected, and the coins veiled.
#
# </details>

# %%
coins = sample("coins")
FeatureExplorer(coins, compare="plain")

# %% tags=["claim"]
plain, default = statistical_snake(coins, plain=True), statistical_snake(coins)
assert ndimage.label(default.mask)[1] == 24 and not default.mask[:12].any()
bright = plain.mask if plain.mask[5, 50] else ~plain.mask
assert bright[default.mask].mean() > 0.9 and bright.mean() > default.mask.mean() + 0.1
assert default.answered_by == "half height" and default.shading_degree

# %% [markdown]
# The search is not at fault here. A snake can only be as good as its **model**, the story that it
# tells of how the image came about. The plain model assumes that a region has the same distribution
# everywhere, but light is uneven. It assumes that each pixel belongs wholly to one region, but a lens
# blurs the edges. So the default snake takes up to three steps:
#
# 1. Run the plain snake. If its contour follows a real step in the image, stop.
# 2. Otherwise take away the uneven light, if there is any, and ask again.
# 3. Otherwise the edge is blurred. Put it halfway between the object's level and the background's.
#
# The line under the explorer's panels tells which step answered, and why. The coins need all three.
#
# ## Step 1: does the contour follow a real step?
#
# If the plain model is right, a pixel just inside the contour is like any other pixel of the object,
# and one just outside is like any other of the background. The grays then jump across the contour by
# as much as the two whole regions differ. We call the ratio the contour's **sharpness**:
#
# $$\text{sharpness} = \frac{\text{the difference across the contour}}{\text{the difference between the regions}}$$
#
# **Predict:** is the sharpness near 0 or near 1 for a contour that cuts across smoothly lit cloth?
#
# <details><summary>Answer</summary>
#
# Near 0. The bright cloth and the dark cloth differ a lot, but two neighbors hardly differ at all.
#
# </details>


# %%
def sharpness(image, mask):
    inner, outer = mask & ndimage.binary_dilation(~mask), ~mask & ndimage.binary_dilation(mask)
    across = image[inner].mean() - image[outer].mean()
    return across / (image[mask].mean() - image[~mask].mean())


step = np.repeat([10.0, 110.0], 20)
rows = {"step": step, "blurred step": ndimage.gaussian_filter1d(step, 3), "ramp": np.arange(40.0)}
for name, row in rows.items():
    print(f"A {name} has sharpness {sharpness(row, np.arange(40) >= 20):.2f}")

# %% tags=["claim"]
values = [sharpness(row, np.arange(40) >= 20) for row in rows.values()]
assert values[0] == 1 and max(values[1:]) < 0.2
assert statistical_snake(noisy_image(scene(), "gamma", 0.3)).answered_by == "plain"

# %% [markdown]
# `segtools` compares whole distributions in place of means, so that it also sees a step in the
# noise's spread. It measures short stretches of the contour apart, so that one without a step counts
# for much. A real step needs 0.95, less an allowance for the noise in so few pixels. Where grains of
# noise may have softened it, it needs less, as far as the two distributions overlap. That limit was
# chosen on real and simulated images: unlike a description length, it follows from no theory.
# A contour also fails if the light varies by much of its regions' difference.
#
# ## Step 2: take away the shading
#
# **Shading** is a change of brightness that comes from the light or the lens, and not from the scene.
# A lamp on one side makes a ramp. A lens makes the corners darker, which is called **vignetting**.
# Here is one row of a tiny image, with an object of three pixels on a ramp.

# %% tags=["nbval-check-output"]
columns = np.arange(10)
is_object = (columns >= 2) & (columns <= 4)
row = 100 + 10 * columns + 25 * is_object
print("With the ramp:   ", row)
print("Without the ramp:", row - 10 * columns)

# %% [markdown]
# With the ramp, the object's grays also occur in the background, so no pair of histograms can tell
# them apart. Without it, nothing could be easier. So we extend the model. Write $s(i, j)$ for the
# pixel at row $i$ and column $j$:
#
# $$s(i, j) = b(i, j) + \text{a value drawn from the region's distribution}$$
#
# The shading $b$ is a **polynomial** in $i$ and $j$, of some degree $d$. Degree 1 is a plane, and
# degree 2 can be a dome. There is a term $i^a j^c$ for each pair with $a + c \le d$, which makes
# $(d + 1)(d + 2)/2$ terms. The constant one is part of the distributions already, which leaves
# $k = d(d + 3)/2$ coefficients.
#
# What does the surface cost, and what does it save? Each coefficient is a parameter, so it costs
# $\frac12 \log N$ nats, where $N$ is the number of pixels. For the saving, suppose that the
# **residuals** $s - b$ are Gaussian, with variance $v$. In lesson 4, such pixels took
# $\frac{N}{2} \log v$ nats, plus a constant. So we choose the degree that minimizes
#
# $$\frac{N}{2} \log v + \frac{k}{2} \log N$$
#
# For a given degree, the coefficients with the least $v$ come from **least squares**. Let us try it
# on a simulated sheet of paper, whose true shading is a faint dome.


# %%
def fit_surface(image, degree):
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in image.shape), indexing="ij")
    powers = [(p, q) for p in range(degree + 1) for q in range(degree + 1 - p)]
    terms = np.stack([down**p * across**q for p, q in powers], axis=-1)
    coefficients = np.linalg.lstsq(terms.reshape(image.size, -1), image.ravel())[0]
    return terms @ coefficients


i, j = np.indices((100, 100))
sheet = (
    200 - ((i - 40) ** 2 + (j - 60) ** 2) / 1500 + np.random.default_rng(0).normal(0, 2, i.shape)
)

totals = []
for degree in range(6):
    saved = sheet.size / 2 * np.log(sheet.var() / np.var(sheet - fit_surface(sheet, degree)))
    price = degree * (degree + 3) / 2 * np.log(sheet.size) / 2
    totals.append(price - saved)
    print(f"degree {degree}: saves {saved:4.0f} nats and costs {price:3.0f}")
print("The best degree is", np.argmin(totals))

# %% tags=["claim"]
assert np.argmin(totals) == statistical_snake(sheet).shading_degree == 2
assert np.std(remove_shading(sheet)) < 2.05
assert statistical_snake(sheet, plain=True).found and not statistical_snake(sheet).found

# %% [markdown]
# Up to degree 2, the coefficients save far more than they cost. After that they only fit the noise,
# which saves about half a nat each, against a price of 4.6. The dome is less than 5 gray levels high,
# and you would hardly see it. But 10,000 pixels make it plain to a statistician, and the plain snake
# reports it as an object. The default snake finds degree 2, and no object.
#
# With an object in view, the surface must not bend toward it. So the object gets a level of its own
# in the fit, as you will do in exercise 3. `remove_shading` returns the image less that surface.

# %%
even = remove_shading(coins)
show(
    Picture("The coins", Photo(coins)),
    Picture("Their shading", Heat(coins - even, "gray levels")),
    Picture("The image less its shading", Photo(even)),
    caption="With the shading taken away, the cloth is about equally bright throughout.",
    alt="Unevenly lit coins, a smooth surface that is highest at the top left, and evenly lit coins.",
)

# %% tags=["claim"]
assert np.std(even[~default.mask]) < np.std(coins[~default.mask]) / 2

# %% [markdown]
# ## Step 3: a blurred edge lies at half height
#
# Next is a fluorescence micrograph. A dye makes the nuclei of cells glow, and people at the Broad
# Institute have outlined each one, so we can score a mask by its IoU.


# %%
def nuclei_and_truth(name):
    image = brightness(load_image(sample_folder("nuclei") / f"{name}.png"))
    return image, load_labels(sample_folder("nuclei-truth") / f"{name}.png") > 0


nuclei, truth = nuclei_and_truth("small")
halo = statistical_snake(nuclei, plain=True).mask
show(
    contour_picture("The true outlines", nuclei, truth),
    contour_picture(f"Plain snake: sharpness {sharpness(nuclei, halo):.2f}", nuclei, halo),
    caption=f"The plain model's object has {halo.sum() / truth.sum():.1f} times the true area.",
    alt="Bright nuclei with outlines that fit, then with outlines far outside them.",
)

# %% tags=["claim"]
assert halo.sum() > 2.5 * truth.sum() and sharpness(nuclei, halo) < 0.2

# %% [markdown]
# The plain model gives every nucleus a halo. To see why, group the pixels by their distance from the
# true outline, and plot the grays in each group.

# %% alt="Gray levels rise smoothly across the outline, and their spread is tiny far outside it."
depth = np.where(
    truth, ndimage.distance_transform_edt(truth) - 0.5, 0.5 - ndimage.distance_transform_edt(~truth)
)
places = np.arange(-11.5, 4)
low, middle, high = np.transpose(
    [np.percentile(nuclei[abs(depth - place) <= 0.5], [10, 50, 90]) for place in places]
)

figure, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
axes.fill_between(places, low, high, alpha=0.3, label="80% of the pixels")
axes.plot(places, middle, label="median")
axes.axvline(0, color="black", linestyle=":", label="true outline")
axes.set(title="The edge is several pixels wide", xlabel="pixels inside the outline", ylabel="gray")
axes.legend()
plt.show()

# %% [markdown]
# Far outside, the background stays within a few gray levels. Nearer in, the pixels are still dark to
# your eye, but much too bright for so narrow a distribution. The object's distribution is broad, and
# can take in a few more grays at little cost. So every pixel that is at all brighter than the
# background joins the object. Some owe that to blur, and some to the faint bodies of the cells.
#
# Where should the outline go? Optics gives the answer. Blur replaces each pixel by a weighted mean of
# its neighbors, with weights that are the same on all sides. Exactly on a straight edge, half of the
# weight falls on the object and half on the background. So however wide the blur is, the edge lies
# at **half height** between the two levels. For a curved edge this is nearly true, as long as the
# object is much larger than the blur.

# %% tags=["nbval-check-output"]
edge = np.repeat([10.0, 110.0], 20)  # half height is 60
for sigma in [1, 2, 4]:
    blurred = ndimage.gaussian_filter(edge, sigma)
    print(f"σ = {sigma}: {blurred[17:20].round()} | {blurred[20:23].round()}")
    assert np.array_equal(blurred > 60, edge > 60)

# %% [markdown]
# A dim nucleus has a lower half height than a bright one, so no single threshold serves all. We first
# find the objects roughly, as whatever is brighter than the mean of its neighborhood. Then we give
# each a threshold of its own.


# %%
def rough_objects(smooth):
    return smooth > threshold_local(smooth, 101) + smooth.std() / 5


def at_half_height(smooth):
    rough = rough_objects(smooth)
    objects, count = ndimage.label(rough)  # each object gets a number, from 1
    nearby = expand_labels(objects, 4)  # the same, with a rim of four pixels
    numbers = np.arange(count + 1)
    top = ndimage.median(smooth, objects, numbers)
    ground = ndimage.median(smooth, np.where(rough, 0, nearby), numbers)
    halfway = (top + ground) / 2
    return (nearby > 0) & (smooth > halfway[nearby])


# %% [markdown]
# `segtools.half_height` does the same with more care. It finds the rough objects much like lesson 9's
# counter, bright or dark and of any size. The snake then moves its contour to that height, and still
# pays for its length. If half height finds nothing, the snake keeps its earlier answer. Here are five
# micrographs. They were among the images that the method was designed on, so they illustrate it and
# do not test it.

# %%
scores = []
print(f"{'IoU':8} plain  Otsu rough  ours snake")
for name in ["small", "large", "crowded", "grainy", "glow"]:
    image, outlined = nuclei_and_truth(name)
    smooth = ndimage.gaussian_filter(image.astype(float), 1)
    masks = [
        statistical_snake(image, plain=True).mask,
        smooth > threshold_otsu(smooth),
        rough_objects(smooth),
        at_half_height(smooth),
        statistical_snake(image).mask,
    ]
    scores.append([iou(mask, outlined) for mask in masks])
    print(f"{name:8}", *(f"{score:5.2f}" for score in scores[-1]))

# %% tags=["claim"]
by_plain, by_otsu, by_rough, by_ours, by_snake = np.transpose(scores)
assert np.all(by_otsu[:4] > by_snake[:4] - 0.05) and by_otsu[4] < 0.2 < 0.6 < by_rough[4]
assert by_ours[0] > by_rough[0] + 0.15 and np.all(np.abs(by_ours - by_rough)[1:] < 0.06)
assert np.all(by_snake > np.max(scores, axis=1) - 0.02)
assert iou(half_height(nuclei).mask, statistical_snake(nuclei).mask) > 0.95

# %% [markdown]
# On evenly lit nuclei, Otsu's threshold is nearly as good as the snake, since it too lies about
# halfway. It fails on `glow`, where the local threshold of `rough_objects` does well. Half height
# mends that threshold on `small`, where it takes in the halo, and changes little elsewhere. The
# snake is about as good as the best of these on each image.
#
# ## Correlated noise
#
# The paper also assumes that pixels are independent.
# A description length adds up the pixels' costs, as if each were fresh evidence. But noise often
# comes in grains that are wider than a pixel, so neighbors are **correlated**. Counting one grain ten
# times over makes it look like an object.
#
# The **correlation area** $A$ is the number of pixels that hold as much evidence as one independent
# sample. To find it, ask how well a mean of $N$ pixels is known. The variance of a sum is the sum of
# the covariances of all pairs. If the noise has variance $v$, and pixels a shift $h$ apart have the
# correlation $\rho(h)$, then one pixel's covariances with all pixels add up to $v \sum_h \rho(h)$.
# That includes itself, with $\rho(0) = 1$. The sum of $N$ pixels has $N$ times that variance, and the
# mean divides it by $N^2$. So the mean has the variance
# $v \sum_h \rho(h) / N$, which is that of $N / A$ independent pixels if
#
# $$A = \sum_h \rho(h)$$
#
# The sum runs over all shifts, up, down and sideways. For round, Gaussian grains, $\rho$ is a factor
# for the shift down times the same factor for the shift across. So $A$ is the square of the sum along
# a row, which we can compute.

# %%
noise = noisy_image(np.zeros((200, 200), bool), blur=1.5)
shifted = [np.roll(noise, h, axis=1) for h in range(-6, 7)]
correlations = [np.corrcoef(noise.ravel(), copy.ravel())[0, 1] for copy in shifted]
print("Correlations for h = 0 to 6:", np.round(correlations[6:], 2))

area, careful = sum(correlations) ** 2, statistical_snake(noise)
print(f"A = {area:.0f} pixels by this sum, and {careful.correlation:.0f} by segtools' estimate.")

fooled = statistical_snake(noise, plain=True, correlation=1)
show(
    contour_picture("A = 1", noise, fooled.mask),
    contour_picture(f"A = {careful.correlation:.0f}", noise, careful.mask),
    caption="Assuming independent pixels, the snake finds objects in simulated noise.",
    alt="Blotchy noise covered in false outlines, and the same noise with none.",
)

# %% tags=["claim"]
assert np.isclose(careful.correlation, area, rtol=0.3) and fooled.found and not careful.found

# %% [markdown]
# Even with `plain=True`, `segtools` scores the image as if it had $N / A$ larger pixels. It divides
# the pixels' code length $\Delta_S$ by $A$, and the contour's length by $\sqrt{A}$, which is the
# width of such a pixel.
#
# ### When two description lengths cannot be compared

# %%
print(f"With A = 1: {fooled.description_length:9,.0f} nats")
print(f"With A = {careful.correlation:.0f}: {careful.description_length:8,.0f} nats")

# %% tags=["claim"]
assert fooled.description_length > 10 * careful.description_length

# %% [markdown]
# The second number is far smaller, but that does not make its model better: it describes fewer
# samples. **Two lengths can be compared only if they describe the same data.** Another $A$, another
# feature, or an image with its shading taken away is other data. And step 3 does not minimize a
# description length at all. That is why sharpness, and not length, chooses among the three steps.
#
# ### Radar
#
# This is the coast of Labrador, from the Sentinel-1 satellite. Calm water reflects the radar's pulse
# away, so it is dark. The grain is **speckle**: the echoes within a pixel interfere, at random.
# Intensities span a huge range, so they are shown in **decibels**, $10 \log_{10}$ of the intensity.
# Beside the snake is the usual way to map water: a 5 × 5 mean, and then Otsu's threshold.
#
# **Predict:** what happens to the small lakes as you raise the *correlation area* to 4, and to 16?
#
# <details><summary>Answer</summary>
#
# Most of them vanish, and the coast gets smoother. A lake's evidence is divided by $A$,
# and the price of its outline only by $\sqrt{A}$. Too large an $A$ loses real detail, just as too
# small an $A$ invents some. In this image, neighbors happen to be nearly independent.
#
# </details>

# %%
RadarExplorer(sample("radar_coast"))

# %%
coast = statistical_snake(decibels(sample("radar_coast")))
for name, mask in [("The threshold", mean_and_otsu(coast.image)), ("The snake", coast.mask)]:
    print(f"{name} cuts the image into {ndimage.label(mask)[1] + ndimage.label(~mask)[1]} pieces.")

# %% tags=["claim"]
masks = [statistical_snake(coast.image, correlation=area).mask for area in (1, 4, 16)]
pieces = [ndimage.label(mask)[1] + ndimage.label(~mask)[1] for mask in masks]
assert pieces[0] > pieces[1] >= pieces[2] and coast.correlation < 1.5

# %% [markdown]
# ## When brightness is not the difference
#
# A snake sees one number per pixel. That number need not be the brightness: any **feature** that you
# compute from the image will do, and choosing it is the one decision that the snake cannot make.
#
# ### Texture
#
# Step functions see some textures unaided. Under a laser, skin sparkles with speckle too. Where blood
# flows, the pattern changes during the exposure and blurs, so its mean stays the same and only its
# contrast falls. Two Gamma distributions with the same number of looks can differ only in their
# means.

# %%
flow = scene("shore", (249, 345))
laser = laser_speckle(flow)
by_gamma, by_steps = (statistical_snake(laser, law=law) for law in ["gamma", "steps"])
show(
    contour_picture("Gamma", laser, by_gamma.mask, flow),
    contour_picture("Steps", laser, by_steps.mask, flow),
    law_chart("The step functions", laser, by_steps.mask, by_steps.laws),
    caption="In simulated laser speckle, the Gamma model sees nothing, and steps find the flow.",
    alt="Speckle with no contour, the same with its smoother part outlined, and two distributions.",
)

# %% tags=["claim"]
assert not by_gamma.found and anmp(by_steps.mask, flow) < 5

# %% [markdown]
# Other textures differ in how neighbors relate, which no histogram shows. The paper uses two features
# for them. Both also cancel shading, since neighbors get the same light.
#
# - The **diagonal difference** is $s(i, j) - s(i + 1, j + 1)$.
# - Roberts's **gradient energy** is its square, plus the square of $s(i, j + 1) - s(i + 1, j)$.
#
# In this tiny image, the ramp becomes a constant, and only the bump at 49 stands out.

# %% tags=["nbval-check-output"]
tiny = np.array([[10, 20, 30, 40, 50], [10, 20, 30, 49, 50], [10, 20, 30, 40, 50]])
print("Image:", tiny, sep="\n")
print("Difference:", diagonal_difference(tiny)[:-1, :-1], sep="\n")
print("Energy:", gradient_energy(tiny)[:-1, :-1], sep="\n")

# %% [markdown]
# ### Color
#
# **Hue** is a color's place on the color wheel, from 0 to 1. **Saturation** is its purity, from 0 for
# gray to 1. Shade changes neither much. Hue has two traps. It is a circle, cut open at a **seam**, so
# reds lie near both 0 and 1. And gray has no hue at all, so `hue` gives it the special value −0.25.
# A step function minds neither, because it can have a peak at each end.

# %% tags=["nbval-check-output"]
names = ["scarlet", "crimson", "scarlet in shade", "pink", "gray"]
colors = np.array([[[240, 20, 0], [240, 0, 20], [60, 5, 0], [240, 185, 180], [90, 90, 90]]])
for name, h, s in zip(names, hue(colors)[0], saturation(colors)[0], strict=True):
    print(f"{name:17} hue {h:5.2f}   saturation {s:.2f}")

# %%
coffee, tissue = sample("coffee"), sample("immunohistochemistry")
on_saucer = rasterize(Rectangle(310, 150, 330, 180), coffee.shape[:2]) > 0
on_cells = rasterize(Rectangle(90, 140, 110, 160), tissue.shape[:2]) > 0
saucer = statistical_snake(hue(coffee), on_saucer).mask
stain = statistical_snake(saturation(tissue), on_cells).mask
show(
    Picture("By hue, with a start on the saucer", Photo(coffee), Selection(saucer)),
    Picture("By saturation, with a start on the cells", Photo(tissue), Selection(stain)),
    caption="The saucer is redder than the table. Stained cells are more saturated than the rest.",
    alt="A red saucer selected on a wooden table, and brown cells selected in a micrograph.",
)

# %% tags=["claim"]
assert saucer[300:345, 130:200].mean() > 0.9 and not saucer[:50].any()
assert stain[100, 150] != stain[400, 450] and saturation(tissue)[stain].mean() > 0.3

# %% [markdown]
# ## Where it fails
#
# The snake finds what stands out, which need not be what you care about.
# It knows nothing of cats. A start means "this thing, and whatever is like it". That helps if the
# feature sets the thing apart, as brightness does the sky. It cannot help otherwise: this cat's pale
# fur is as unsaturated as the room.

# %%
camera, cat = sample("camera"), sample("chelsea")
on_sky = rasterize(Rectangle(10, 10, 60, 150), camera.shape) > 0
on_face = rasterize(Rectangle(40, 130, 220, 320), cat.shape[:2]) > 0
unguided, guided = statistical_snake(camera).mask, statistical_snake(camera, on_sky).mask
fur = statistical_snake(saturation(cat), on_face).mask
show(
    Picture("Automatic start", Photo(camera), Selection(unguided)),
    Picture("Start on the sky", Photo(camera), Selection(guided)),
    Picture("Saturation, start on the face", Photo(cat), Selection(fur)),
    caption="Left alone, the snake picks what is dark. Pointed at the sky, it finds the sky. "
    "Pointed at the cat, it takes the room too. Lesson 8 has a tool for that.",
    alt="The cameraman selected, the sky selected, and a cat selected with the room, without its darkest stripes.",
)

# %% tags=["claim"]
assert iou(unguided, camera < 100) > 0.8 and guided[:50].mean() > 0.9 and guided[300:].mean() < 0.05
assert 0.5 < fur[100:, 50:350].mean() < 0.9 < fur[:110, 400:].mean()

# %% [markdown]
# ## Exercises
#
# ### 1. The diagonal difference (easy)
#
# Return $s(i, j) - s(i + 1, j + 1)$ for a `uint8` image. The result has one row and one column fewer.


# %%
def difference(image):
    # BEGIN SOLUTION
    return image[:-1, :-1].astype(float) - image[1:, 1:]
    # END SOLUTION


# %%
check.difference(difference)

# %% [markdown]
# ### 2. Around the color wheel (easy)
#
# Return how far each of `hues` lies from the hue `target`, the short way around: from 0 to 0.5. All
# these hues lie between 0 and 1; there is no gray among them.


# %%
def hue_distance(hues, target):
    # BEGIN SOLUTION
    straight = np.abs(hues - target)
    return np.minimum(straight, 1 - straight)
    # END SOLUTION


# %%
check.hue_distance(hue_distance)

# %% [markdown]
# ### 3. Shading with an object in view (medium)
#
# `fit_surface` would tilt toward a bright object. Build the step that the snake takes with its
# contour held. Let $m(i, j)$ be 1 in the mask and 0 outside it, and fit
#
# $$s(i, j) \approx c_0 + c_1\, i + c_2\, j + c_3\, m(i, j)$$
#
# by least squares. Return an array of the two slopes and the object's contrast: $c_1$, $c_2$, $c_3$.


# %%
def slopes_and_contrast(image, mask):
    # BEGIN SOLUTION
    i, j = np.indices(image.shape)
    terms = np.column_stack([np.ones(image.size), i.ravel(), j.ravel(), mask.ravel()])
    return np.linalg.lstsq(terms, image.ravel())[0][1:]
    # END SOLUTION


# %%
check.slopes_and_contrast(slopes_and_contrast)

# %% [markdown]
# ### 4. Map a flood (medium)
#
# `flooded_fields` simulates a radar image of flooded farmland, with correlated speckle. Run the plain
# snake on it with `correlation` set to 1, 2, 4, 8, 16 and 32. Plot the IoU of its darker region with
# `water`, and add a line for the darker side of `mean_and_otsu`. Also count each mask's false
# pieces: those of `ndimage.label` that hold no water.

# %%
flood, water = flooded_fields(texture=3)
show(
    contour_picture("The true water", flood, water),
    caption="A simulated flood, in decibels. Some dry fields are nearly as dark as the water.",
    alt="A grainy patchwork of fields, with the darkest ones outlined.",
)

# %% alt="The IoU is above the threshold's for small correlation areas, and falls for large ones."
# BEGIN SOLUTION
areas, overlaps, counts = [1, 2, 4, 8, 16, 32], [], []
for area in areas:
    mask = statistical_snake(flood, plain=True, correlation=area).mask
    dark = mask if mask.any() and flood[mask].mean() < flood.mean() else ~mask
    overlaps.append(iou(dark, water))
    pieces, count = ndimage.label(dark)
    counts.append(count - len(np.unique(pieces[dark & water])))
print("False pieces:", counts)
figure, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
axes.semilogx(areas, overlaps, "o-", label="snake")
axes.axhline(iou(~mean_and_otsu(flood), water), color="black", linestyle=":", label="mean and Otsu")
axes.set(xlabel="correlation area, pixels", ylabel="IoU of the water")
axes.legend()
plt.show()
# END SOLUTION

# %% tags=["claim"]
assert min(overlaps[:3]) > iou(~mean_and_otsu(flood), water) > overlaps[-1]
assert counts[0] > 4 * counts[2] and counts[2] >= counts[-1]

# %% [markdown]
# Explain what you see. What goes wrong at each end, and why does the IoU show only one of the two?

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# For small areas the IoU hardly changes, and is above the threshold's. But an area of 1 gives many
# false pieces. Each grain of speckle is then counted several times over, so dark specks pay for an
# outline. They are too small for the IoU to notice. With a large area, a flooded field's evidence is
# divided by $A$ while its outline's price falls only as $\sqrt{A}$. Whole fields no longer pay, so
# they are lost or merged with their neighbors, and the IoU collapses.
# <!-- END SOLUTION -->

# %% [markdown]
# ### 5. Invent a feature (hard)
#
# This simulated metal is brushed downward on the object and across elsewhere. Both parts have the
# same histogram, and the same roughness along the diagonals. Compute a feature of `plate`, as an
# array of the same size, on which the snake finds the object with an error under 8%.

# %%
plate = brushed_metal(scene("house", (249, 345)))
show(
    Picture("Brushed metal", Photo(plate)),
    caption="Your eye finds the house and the tree. On the raw image, the snake finds no object.",
    alt="Horizontal streaks, with vertical streaks in the shape of a house and a tree.",
)

# %% tags=["claim"]
assert not statistical_snake(plate).found

# %%
my_feature = np.gradient(plate, axis=0)  # SOLUTION

# %%
check.grain_feature(my_feature)

# %% [markdown]
# ### 6. Half height in a window (medium)
#
# Half height needs no rough objects if every pixel looks at a window around itself. Take the lowest
# and the highest value in a square of `size` pixels, with `ndimage.minimum_filter` and
# `ndimage.maximum_filter`. Return the mask of the pixels that lie above the middle of these two. A
# window with only background has a middle too, so keep a pixel only if the highest value exceeds the
# lowest by more than `least`. The image holds floats.


# %%
def my_half_height(image, size, least):
    # BEGIN SOLUTION
    low, high = ndimage.minimum_filter(image, size), ndimage.maximum_filter(image, size)
    return (image > (low + high) / 2) & (high - low > least)
    # END SOLUTION


# %%
check.my_half_height(my_half_height)

# %% [markdown]
# ## Your own image
#
# Photograph a few things on a plain ground, under any light, and press **Upload**. Read the line
# under the panels: which step answered? Then try a harder photo, with each feature. If the object
# does not stand out in the second panel, in brightness or in grain, no snake will find it. Fruit on
# leaves suits hue, and a toy on a gray floor suits saturation. If the snake picks something else,
# drag a rectangle inside your object.

# %% tags=["image"]
photo = sample("coins")  # or: load_image("mine.jpg")

# %%
FeatureExplorer(photo, compare="plain")

# %% [markdown]
# Last, put your own half height from exercise 6 beside the library's. Tick *dark* for objects that are
# darker than their ground.
#
# **Predict:** what happens inside an object that is wider than the window?
#
# <details><summary>Answer</summary>
#
# It gets holes. A window that lies wholly inside sees no background, so it cuts the object's own
# pattern at half height, or finds too little contrast. Rough objects spare us that choice of size.
#
# </details>


# %%
def compare(image, size=51, least=0.3, dark=False):
    gray = brightness(image)
    smooth = ndimage.gaussian_filter(np.nan_to_num(gray.astype(float)), 1) * (-1 if dark else 1)
    mine = my_half_height(smooth, size, least * np.ptp(smooth))  # a share of the image's range
    return {"My half height": mine, "segtools": half_height(gray).mask}


explore(compare, photo, size=(3, 151, 2), least=(0.0, 1.0, 0.01), dark=False)

# %% tags=["claim"]
wide, narrow = (compare(coins, size)["My half height"] for size in (51, 9))
assert iou(wide, default.mask) > 0.7 and narrow[default.mask].mean() < 0.5

# %% [markdown]
# ## Key points
#
# - A contour that follows no real step shows that the plain model does not fit the image.
# - Shading is a smooth surface, with as many coefficients as pay for themselves.
# - A blurred edge lies at half height, if the object is much larger than the blur.
# - Correlated pixels hold less evidence than their number suggests.
# - Description lengths can be compared only on the same data.
# - Choosing the feature is the one decision that the snake cannot make for you.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on the
#   minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006, applies the features
#   to radar, laser speckle, video and color images of its own. The sharpness test, shading, half
#   height and the correlation area are additions of `segtools`.
# - The nuclei come from the 2018 Data Science Bowl (J. Caicedo and colleagues, *Nature Methods*,
#   2019), and are CC0.
# - The radar image: contains modified Copernicus Sentinel data 2014–2023. `segtools.samples.CREDITS`
#   credits every photograph.
#
# Next: [8 · Cut anything out](08_cut_out.ipynb)

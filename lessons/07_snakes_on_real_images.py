# %% [markdown]
# # 7 · Snakes on real images
#
# **75 minutes.** You need lessons 4 and 5.
#
# A snake sees one number per pixel, and expects each region to have one histogram throughout. Real
# images seldom oblige, until you give the snake the right number: a **feature**. After this lesson
# you can **segment** radar and speckle, **allow** for correlated noise, **remove** shading, and
# **choose** a feature for a photograph.

# %%
import numpy as np
from scipy import ndimage, stats

from segtools import (
    Rectangle,
    anmp,
    brightness,
    brushed_metal,
    contour_length,
    diagonal_difference,
    gradient_energy,
    hue,
    iou,
    laser_speckle,
    noisy_image,
    rasterize,
    sample,
    saturation,
    scene,
    shaded_texture,
    statistical_snake,
)
from segtools.exercises import real_images as check
from segtools.plots import Heat, Photo, Picture, Selection, contour_picture, law_chart, show
from segtools.widgets import FeatureExplorer

# %% [markdown]
# ## Choose what the snake sees
#
# **Predict:** the saucer and the table are both reddish brown, and both have light and dark parts.
# Which feature tells them apart best: brightness, hue (which color it is) or saturation (how pure a
# color)? Try each in the *feature* menu.
#
# <details><summary>Answer</summary>
#
# Hue and saturation both do: the saucer is a redder and a purer color. Brightness comes close,
# but takes in the dark corner at the top left.
#
# </details>

# %%
coffee = sample("coffee")
explorer = FeatureExplorer(coffee, feature="hue")
explorer

# %% [markdown]
# The second panel shows the feature by rank, as step laws see it. The last two keep the object and
# veil the rest. The other features and the *correlation area* are explained below.

# %%
by_hue, by_saturation, by_brightness = (
    statistical_snake(feature(coffee)).mask for feature in (hue, saturation, brightness)
)
print(f"IoU with hue's mask: saturation {iou(by_hue, by_saturation):.2f}, ", end="")
print(f"brightness {iou(by_hue, by_brightness):.2f}")
assert iou(by_hue, by_saturation) > 0.85 > iou(by_hue, by_brightness)
assert by_brightness[:50, :50].all() and not by_hue[:50, :50].any()  # the dark corner

# %% [markdown]
# ## Radar
#
# This is the coast of Labrador, from the Sentinel-1 satellite. Calm water reflects the radar's pulse
# away, so it is dark. Intensities span a huge range, so we show them in **decibels**,
# $10 \log_{10}$ of the intensity. Theory says that speckle follows a Gamma law.

# %%
coast = sample("radar_coast")
decibels = 10 * np.log10(coast + 1.0)
radar = {law: statistical_snake(coast, law=law) for law in ["gaussian", "gamma", "steps"]}

outline = {law: contour_length(result.mask) for law, result in radar.items()}
assert outline["gaussian"] > outline["gamma"] > outline["steps"]
assert iou(radar["gamma"].mask, radar["steps"].mask) > 0.9
show(
    Picture(
        "The coast, in decibels",
        Heat(decibels, "dB", *np.percentile(decibels, [1, 99]), colormap="gray"),
    ),
    *(contour_picture(f'law="{law}"', decibels, result.mask) for law, result in radar.items()),
    columns=2,
    caption="The Gamma law and the steps agree on most of the coast. The Gaussian law's outline "
    f"is {outline['gaussian'] / outline['steps']:.1f} times as long as the steps', as it chases speckle.",
    alt="A grainy radar image, and three outlines of its land. The first is broken up by specks.",
)

# %% [markdown]
# There is no truth to score against, but we can ask which of the two parametric laws describes the
# image more briefly. Theory wins. Step laws cannot enter this contest: they describe only the ranks,
# and leave out the cost of turning ranks back into values. That is also why they give the same mask
# on decibels, where the Gamma law would be wrong.

# %%
saved = radar["gaussian"].description_length - radar["gamma"].description_length
print(f"The Gamma law takes {saved:,.0f} nats fewer than the Gaussian.")

assert saved > 0 and radar["gaussian"].correlation == radar["gamma"].correlation
assert np.array_equal(statistical_snake(decibels).mask, radar["steps"].mask)

# %% [markdown]
# ## Laser speckle
#
# Under a laser, skin sparkles with speckle. Where blood flows, the pattern changes during the
# exposure and blurs. The mean stays the same, and only the contrast falls. This image is simulated.

# %%
flow = scene("shore", (249, 345))
laser = laser_speckle(flow)
by_gamma, by_steps = (statistical_snake(laser, law=law) for law in ["gamma", "steps"])

assert not by_gamma.found and anmp(by_steps.mask, flow) < 5
show(
    contour_picture("Gamma laws", laser, by_gamma.mask, flow),
    contour_picture("Step laws", laser, by_steps.mask, flow),
    law_chart("The step laws", laser, by_steps.mask, by_steps.laws),
    caption="Two Gamma laws of the same order can differ only in their means, so they see nothing.",
    alt="Simulated speckle with no contour, the same with its smoother part outlined, and two laws.",
)

# %% [markdown]
# ## Pixels that repeat each other
#
# The description length adds up the pixels' costs, as if each were fresh evidence. But lenses blur, and
# speckle has grains, so neighbors are **correlated**. Counting a grain of noise ten times over makes
# it look like an object.
#
# `segtools` goes beyond the paper here. It estimates the **correlation area** $A$, the number of
# pixels per independent sample, and scores $N$ pixels as if they were $N / A$ larger ones: $\Delta_S$ is
# divided by $A$, and the contour's length by $\sqrt{A}$.
#
# To measure $A$, shift the image sideways by $d$ pixels. Its correlation with the original is 1 if the
# two are the same, and 0 if they are unrelated. The sum over all shifts, left and right, is the width
# of a grain, $\sqrt{A}$. `segtools` uses a rougher estimate, which must work with an object in view.

# %%
noise = noisy_image(np.zeros((200, 200), bool), blur=1.5)
shifted = [np.roll(noise, d, axis=1) for d in range(-6, 7)]
correlations = [np.corrcoef(noise.ravel(), copy.ravel())[0, 1] for copy in shifted]
print("Correlations for d = 0 to 6:", np.round(correlations[6:], 2))

area, pure = sum(correlations) ** 2, statistical_snake(noise)
print(f"A = {area:.0f} pixels by this sum, and {pure.correlation:.0f} by segtools' estimate.")
assert np.isclose(pure.correlation, area, rtol=0.3) and not pure.found

# %%
truth = scene("clover", (166, 230))
blurred = noisy_image(truth, "gaussian", 0.5, blur=1.5)
naive, aware = statistical_snake(blurred, correlation=1), statistical_snake(blurred)
fooled = statistical_snake(noise, correlation=1)

assert fooled.found and anmp(aware.mask, truth) < anmp(naive.mask, truth) / 3
show(
    contour_picture("Pure noise, A = 1", noise, fooled.mask),
    contour_picture("A = 1", blurred, naive.mask, truth),
    contour_picture(f"A = {aware.correlation:.0f}", blurred, aware.mask, truth),
    caption="Assuming independent pixels, the snake finds objects in simulated, blurred noise. With "
    "the estimated area, which is the default, it does not.",
    alt="Noise covered in false blobs, an object among false blobs, and the object alone.",
)

# %% [markdown]
# ## Shading
#
# Uneven light gives one surface different histograms in different places. A difference between
# neighbors cancels the light, which changes slowly, and keeps the texture. Write $s(i, j)$ for the value at row $i$, column $j$:
#
# - the **diagonal difference** is $s(i, j) - s(i + 1, j + 1)$;
# - Roberts's **gradient energy** is its square, plus the square of $s(i, j + 1) - s(i + 1, j)$.

# %% tags=["nbval-check-output"]
tiny = np.array([[10, 20, 30, 40, 50], [10, 20, 30, 49, 50], [10, 20, 30, 40, 50]])
falling, rising = tiny[:-1, :-1] - tiny[1:, 1:], tiny[:-1, 1:] - tiny[1:, :-1]
print("Image:", tiny, "Difference:", falling, "Energy:", falling**2 + rising**2, sep="\n")

assert np.array_equal(falling, diagonal_difference(tiny)[:-1, :-1])
assert np.array_equal(falling**2 + rising**2, gradient_energy(tiny)[:-1, :-1])

# %% [markdown]
# The ramp has become a constant, and only the bump at 49 stands out. Now a simulated surface with
# rough patches, lit from one side:

# %%
rough = scene("rings", (166, 230))
surface = shaded_texture(rough)
features = {
    "Raw": surface,
    "Energy": gradient_energy(surface),
    "Difference": diagonal_difference(surface),
}
panels, error = [], {}
for law in ["gaussian", "steps"]:
    for name, feature in features.items():
        mask = statistical_snake(feature, law=law).mask
        panels.append(contour_picture(f"{name}, {law}", feature, mask, rough))
        error[name, law] = anmp(mask, rough)

assert all(value > 50 if name == "Raw" else value < 8 for (name, _), value in error.items())
assert error["Energy", "steps"] < error["Energy", "gaussian"]
show(
    *panels,
    columns=3,
    caption="On the raw image both snakes split light from dark. Either feature reveals the patches. "
    "The difference is Gaussian, so that law suits it. The energy is not, and steps do better.",
    alt="Two rows of three. The raw ramp is cut in half; both features give a ring and an ellipse.",
)

# %% [markdown]
# It works on a real photograph too. These coins lie on a smooth cloth that is lit from one corner.

# %%
coins = sample("coins")
energy = gradient_energy(coins)
masks = {
    "Brightness, steps": statistical_snake(coins).mask,
    "Energy, Gaussian": statistical_snake(energy, law="gaussian").mask,
    "Energy, steps": statistical_snake(energy).mask,
}
raw, holed, whole = masks.values()
metal = ndimage.binary_fill_holes(coins > 120)  # a rough truth, good below the bright top rows
metal[:90] = False
assert iou(raw[90:], metal[90:]) < 0.5
assert whole[metal].mean() > max(0.97, holed[metal].mean())
show(
    *(Picture(name, Photo(coins), Selection(mask)) for name, mask in masks.items()),
    caption="Brightness follows the lighting, and energy finds the coins. The Gaussian law leaves "
    "holes in their smoother parts; the steps keep them whole, but take in some cloth.",
    alt="The coins photo cut diagonally, then with the coins selected, with and without holes.",
)

# %% [markdown]
# ## Color
#
# **Hue** is a color's place on the color wheel, from 0 to 1. **Saturation** is its purity, from 0 for
# gray to 1. Shade changes neither much. Hue has two traps: it is a circle, cut open at a **seam**,
# so reds lie near both 0 and 1; and gray has no hue at all, so `hue` gives it the special value −0.25.

# %% tags=["nbval-check-output"]
names = ["scarlet", "crimson", "scarlet in shade", "pink", "gray"]
colors = np.array([[[240, 20, 0], [240, 0, 20], [60, 5, 0], [240, 185, 180], [90, 90, 90]]])
for name, h, s in zip(names, hue(colors)[0], saturation(colors)[0], strict=True):
    print(f"{name:17} hue {h:5.2f}   saturation {s:.2f}")

# %% [markdown]
# Most of the astronaut's hues crowd between red and yellow, where a map from 0 to 1 would show them
# all alike. So we show each hue's rank, which is also what step laws see.


# %%
def both_laws(photo, values):
    masks = {law: statistical_snake(values, law=law).mask for law in ["gaussian", "steps"]}
    return masks, [Picture(f'law="{law}"', Photo(photo), Selection(masks[law])) for law in masks]


astronaut = sample("astronaut")
hues = hue(astronaut)
ranks = 100 * stats.rankdata(hues).reshape(hues.shape) / hues.size
found, results = both_laws(astronaut, hues)

suit = np.s_[270:330, 70:200]  # a patch of the suit
assert np.mean((hues >= 0) & (hues <= 1 / 6)) > 0.5  # from red to yellow
assert found["steps"][suit].mean() > 0.6 > 0.3 > found["gaussian"][suit].mean()
show(
    Picture("Photo", Photo(astronaut)),
    Picture(
        "Hue, by rank", Heat(ranks, "percent of pixels with a lower hue", 0, 100, colormap="RdYlBu")
    ),
    *results,
    columns=2,
    caption="The Gaussian law picks scattered hues that are far from the mean. The steps find the "
    "suit, along with the flag's stripes and the black helmet.",
    alt="An astronaut, a map in which her suit stands out, scattered patches, and the suit selected.",
)

# %%
tissue = sample("immunohistochemistry")
found, results = both_laws(tissue, saturation(tissue))

assert iou(found["gaussian"], found["steps"]) > 0.85
assert found["steps"][100, 150] and not found["steps"][400, 450]  # stained and pale
show(
    Picture("Saturation", Heat(saturation(tissue), "saturation", colormap="cividis")),
    *results,
    caption="Stained tissue is more saturated than the rest. Saturation has no seam, and the two "
    "laws agree.",
    alt="A map that is bright on the stained cells, and those brown cells selected, twice.",
)

# %% [markdown]
# ## Where it fails
#
# The snake finds the split that saves the most nats, which need not be the one that you care about.
# Pointing at an object helps if its histogram is its own, as the coat's is. It cannot help if the
# feature does not set the object apart: this cat's pale fur is as unsaturated as the room.

# %%
camera, cat = sample("camera"), sample("chelsea")
on_coat = rasterize(Rectangle(220, 50, 400, 130), camera.shape) > 0
on_face = rasterize(Rectangle(40, 130, 220, 320), cat.shape[:2]) > 0
unguided, guided = statistical_snake(camera).mask, statistical_snake(camera, on_coat).mask
fur = statistical_snake(saturation(cat), on_face).mask

assert unguided[:50].mean() > 0.9 and iou(guided, camera < 80) > 0.8
assert 0.02 < fur[100:, 50:350].mean() < 0.9  # part of the cat is missing
show(
    Picture("Automatic start", Photo(camera), Selection(unguided)),
    Picture("Start on the coat", Photo(camera), Selection(guided)),
    Picture("Saturation, start on the face", Photo(cat), Selection(fur)),
    caption="Left alone, the snake picks the sky. Pointed at the coat, it finds the man. Pointed at "
    "the cat, it loses the pale fur. Lesson 8 has a tool for objects of several colors.",
    alt="The sky selected, the cameraman selected, and a cat with its pale patches left out.",
)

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
# ### 2. Around the color wheel (medium)
#
# Return how far each of `hues` lies from the hue `target`, the short way around: from 0 to 0.5.


# %%
def hue_distance(hues, target):
    # BEGIN SOLUTION
    straight = np.abs(hues - target)
    return np.minimum(straight, 1 - straight)
    # END SOLUTION


# %%
check.hue_distance(hue_distance)

# %% [markdown]
# ### 3. Invent a feature (hard)
#
# This simulated metal is brushed downward on the object and across elsewhere. Both parts have the
# same histogram, and the same roughness along the diagonals. Compute a feature of `plate`, with the
# same shape, on which the snake finds the object with an error under 8%.

# %%
plate = brushed_metal(scene("house", (249, 345)))
assert not statistical_snake(plate).found
show(
    Picture("Brushed metal", Photo(plate)),
    caption="Your eye finds the house and the tree. On the raw image, the snake finds no object.",
    alt="Horizontal streaks, with vertical streaks in the shape of a house and a tree.",
)

# %%
my_feature = np.gradient(plate, axis=0)  # SOLUTION

# %%
check.grain_feature(my_feature)

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and try each feature. Look at the second panel first: if the object does not stand
# out there, in brightness or in grain, no snake will find it. Fruit on leaves suits hue, a toy on a
# gray floor suits saturation, and a rough thing on a smooth one suits gradient energy.
# If the snake picks the sky or the background, drag a rectangle inside your object.

# %%
mine = FeatureExplorer(coffee, Rectangle(300, 130, 345, 200), feature="saturation")
mine

# %% [markdown]
# ## Key points
#
# - Choosing the feature is the one decision that the snake cannot make for you.
# - Differences between neighbors cancel shading. Hue and saturation ignore it.
# - Features seldom follow a textbook law, and that is where step laws pay off.
# - Correlated pixels hold less evidence than their number suggests.
#
# ## References
#
# - P. Martin, P. Réfrégier, F. Galland and F. Guérault, "Nonparametric statistical snake based on the
#   minimum stochastic complexity", *IEEE Transactions on Image Processing*, 2006, applies these
#   features to radar, laser speckle, video and color images of its own.
# - The radar image contains modified Copernicus Sentinel data. `segtools.samples.CREDITS` credits
#   every photograph.
#
# Next: [8 · Cut anything out](08_cut_out.ipynb)

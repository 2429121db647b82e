# %% [markdown]
# # 1 · Gaussian chromaticity
#
# **135 minutes.** For two classes, break before "A tilted cloud". You need lesson 0, and to know a
# mean, a standard deviation and a derivative.
#
# Show the computer a patch of color, and it finds that color everywhere, in light and in shade.
# After this lesson you can **compute** chromaticity, **fit** a Gaussian distribution by maximum
# likelihood, **explain** what the threshold means, **apply** one model to a folder of photos, and
# **predict** where the method fails.

# %%
from pathlib import Path
from tempfile import mkdtemp

import matplotlib.pyplot as plt
import numpy as np

from segtools import (
    Rectangle,
    chromaticity,
    fit_gaussian,
    gaussian_likelihood,
    load_image,
    rasterize,
    sample,
    still_life,
)
from segtools.course.folders import measure_folder
from segtools.exercises import gaussian as check
from segtools.plots import (
    BLUE,
    GREEN,
    ORANGE,
    RED,
    Heat,
    Photo,
    Picture,
    Regions,
    Selection,
    color_plane,
    ellipse,
    pixel_dots,
    show,
)
from segtools.widgets import GaussianExplorer, explore

# %% tags=["image"]
photo = sample("astronaut")  # or: load_image("mine.jpg")
height, width = photo.shape[:2]
box = Rectangle(0.53 * height, 0.14 * width, 0.645 * height, 0.39 * width)  # on the object

# %% [markdown]
# ## Find the suit
#
# The blue box is the **region of interest** (ROI): our sample of the color to find. Every pixel gets
# a score from 0 to 1 for how well it matches the sample, and those that score above the threshold
# are selected. The chart is a map of colors. Each dot in it is a pixel, and similar colors lie close
# together.
#
# **Predict:** as you raise the threshold, does the selection grow or shrink? And the ellipse?
#
# <details><summary>Answer</summary>
#
# Both shrink. The ellipse encloses the colors that score above the threshold.
#
# </details>

# %%
explorer = GaussianExplorer(photo, box)
explorer

# %% [markdown]
# Click a pixel to see where it lands in the chart. Then press **Clear** and draw on the face.
# **Reset** brings the example back. The rest of the lesson builds what you have just seen, one step
# at a time.
#
# ## Color without brightness
#
# A color pixel is three numbers: red $R$, green $G$ and blue $B$. A matte surface sends back a fixed
# fraction of the light that falls on it. So where it turns away from the lamp, all three numbers
# shrink by about the same factor. We can cancel that factor by dividing by the **intensity**,
# $I = R + G + B$:
#
# $$r = \frac{R}{I} \qquad g = \frac{G}{I}$$
#
# The pair $(r, g)$ is the pixel's **chromaticity**. Blue's share is $1 - r - g$, so it would tell us
# nothing new.
#
# A color image has the shape (rows, columns, 3). In an index, `...` stands for all rows and columns,
# so `image[..., 0]` is the red **channel**. Here is an image of one row and four pixels.

# %% tags=["nbval-check-output"]
names = ["orange", "orange in shade", "gray", "blue"]
tiny = np.array([[[240, 120, 40], [60, 30, 10], [90, 90, 90], [30, 60, 210]]], np.uint8)

intensity = tiny.sum(axis=2, keepdims=True)  # R + G + B, of shape (1, 4, 1)
shares = tiny[..., :2] / intensity  # r and g, of shape (1, 4, 2)
for name, rgb, (r, g) in zip(names, tiny[0], shares[0], strict=True):
    print(f"{name:16} RGB {rgb!s:14} r = {r:.2f}, g = {g:.2f}")

assert np.allclose(shares, chromaticity(tiny))

# %% [markdown]
# The two oranges have become one point. Gray lands at $(1/3, 1/3)$, and so does white. Since $r + g$
# is at most 1, all colors fit in a triangle, which is the **r-g plane** that the explorer draws.
#
# Here is the same division on a whole image. These simulated balls are strongly shaded.

# %%
balls, ball_numbers = still_life()
orange_ball = ball_numbers == 1
red, red_shares = balls[..., 0], chromaticity(balls)[..., 0]


def variation(values):
    return values.std() / values.mean()


show(
    Picture("Simulated photo", Photo(balls)),
    Picture("Red", Heat(red, "R", 0, 255)),
    Picture("Red's share", Heat(red_shares, "r", 0, 1)),
    caption=f"Over the orange ball, R varies by {variation(red[orange_ball]):.0%} of its mean, "
    f"and r by only {variation(red_shares[orange_ball]):.0%}. The shading is gone. "
    "So is the green ball, which has the table's r: it takes g to tell those two apart.",
    alt="Three shaded balls look round in the red channel. In r, two look flat and one is gone.",
)

# %% tags=["claim"]
assert variation(red_shares[orange_ball]) < variation(red[orange_ball]) / 5
assert abs(red_shares[ball_numbers == 3].mean() - red_shares[ball_numbers == 0].mean()) < 0.01

# %% [markdown]
# ## A distribution for the sample
#
# The ROI's pixels do not all have the same $r$. They scatter, because of noise and because no
# surface is quite uniform. We describe that scatter by a **probability distribution**, whose
# **density** $p(r)$ is high at the values that are common and has a total area of 1. The usual first
# choice is the **Gaussian** (or normal) distribution, with mean $\mu$ and standard deviation
# $\sigma$:
#
# $$p(r) = \frac{1}{\sigma\sqrt{2\pi}} \exp\left(-\frac{(r - \mu)^2}{2\sigma^2}\right)$$
#
# A model like this, with a fixed shape and a few numbers to fit, is called **parametric**.
#
# Which $\mu$ and $\sigma$ should we take? The principle of **maximum likelihood** says: those under
# which our sample is most probable. If the ROI's $n$ pixels $r_1, \ldots, r_n$ are independent, the
# density of the whole sample is the product $p(r_1) \cdots p(r_n)$. Seen as a function of $\mu$ and
# $\sigma$, that product is called the **likelihood**. Its logarithm has its maximum at the same
# place, and is easier to handle, because it is a sum:
#
# $$\ell(\mu, \sigma) = -n \log\left(\sigma\sqrt{2\pi}\right) - \frac{1}{2\sigma^2} \sum_i (r_i - \mu)^2$$
#
# At the maximum, both derivatives are zero:
#
# $$\frac{\partial \ell}{\partial \mu} = \frac{1}{\sigma^2} \sum_i (r_i - \mu) = 0 \quad\Longrightarrow\quad \mu = \frac1n \sum_i r_i$$
#
# $$\frac{\partial \ell}{\partial \sigma} = -\frac{n}{\sigma} + \frac{1}{\sigma^3} \sum_i (r_i - \mu)^2 = 0 \quad\Longrightarrow\quad \sigma^2 = \frac1n \sum_i (r_i - \mu)^2$$
#
# So the best fit is simply the sample's own mean and standard deviation, which NumPy calls `mean`
# and `std`. Let us fit it, and draw it over the sample's histogram. Black has no chromaticity, since
# $0/0$ is undefined. `chromaticity` marks it as NaN ("not a number"), and we leave it out of the
# sample.

# %% alt="A histogram of the ROI's r values, with the fitted Gaussian curve over it."
r, g = chromaticity(photo)[..., 0], chromaticity(photo)[..., 1]
roi = (rasterize(box, photo.shape) > 0) & ~np.isnan(r)
mu, sigma = r[roi].mean(), r[roi].std()  # r[roi] picks out the ROI's values

values = np.linspace(mu - 4 * sigma, mu + 4 * sigma, 200)
density = np.exp(-((values - mu) ** 2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))

figure, axes = plt.subplots(figsize=(6, 2.8), layout="constrained")
axes.hist(r[roi], bins=values[::4], density=True, alpha=0.5, label="the ROI's pixels")
axes.plot(values, density, color="black", label="fitted Gaussian")
axes.set(title=f"μ = {mu:.3f}, σ = {sigma:.3f}", xlabel="r", ylabel="density")
axes.legend()
plt.show()

# %% tags=["claim"]
quartiles = np.percentile(r[roi], [25, 50, 75])
assert mu > quartiles[1] and quartiles[2] - quartiles[0] < 0.8 * 1.349 * sigma
assert np.mean(r[roi] > mu + 2 * sigma) > 3 * np.mean(r[roi] < mu - 2 * sigma)

# %% [markdown]
# The fit is rough, as it usually is with real data. The curve has the sample's mean and standard
# deviation. But on the suit, a tail of very red pixels pulls it to the right, and makes it wider
# than the main hill.
#
# ## From a distribution to a mask
#
# We fit a second Gaussian to $g$. For now we assume that $r$ and $g$ are **independent**, which
# means that knowing one says nothing about the other. The density of a color is then the product
# $p(r)\,p(g)$.
#
# The size of a density depends on how narrow the distribution is, and that would make thresholds
# hard to compare. So we divide by the value at the peak. That removes the factor in front of each
# exponential, and leaves a **score** from 0 to 1:
#
# $$\text{score} = \exp\left(-\frac{(r - \mu_r)^2}{2\sigma_r^2}\right) \exp\left(-\frac{(g - \mu_g)^2}{2\sigma_g^2}\right)$$
#
# The whole method is now a few lines. `gaussian_likelihood` does the same in one call. It has that
# name because each score is in proportion to the likelihood of one pixel.


# %%
def closeness(values, sample_values):
    mean = sample_values.mean()
    deviation = max(sample_values.std(), 0.001)  # a perfectly flat sample would divide by zero
    return np.exp(-((values - mean) ** 2) / (2 * deviation**2))


score = closeness(r, r[roi]) * closeness(g, g[roi])
score[np.isnan(score)] = 0  # black

assert np.allclose(score, gaussian_likelihood(photo, roi), atol=1e-3)

# %% [markdown]
# ### What the threshold means
#
# Multiplying two exponentials adds their exponents. So the score is $\exp(-d^2/2)$, where
#
# $$d^2 = \left(\frac{r - \mu_r}{\sigma_r}\right)^2 + \left(\frac{g - \mu_g}{\sigma_g}\right)^2$$
#
# This $d$ is the distance of a color from the mean, counted in standard deviations. To keep the
# scores above a threshold is therefore to keep the colors within some distance $d$, and those fill
# an ellipse.
#
# How much of the object lies inside that ellipse? Measure each coordinate $z$ in standard deviations
# from its mean, so that the ellipse becomes a circle. Each then has the density
# $e^{-z^2/2} / \sqrt{2\pi}$, and the product of the two is $e^{-\rho^2/2} / (2\pi)$, where $\rho$ is
# the distance from the center. Adding up thin rings, each of length $2\pi\rho$, gives
#
# $$\int_0^d \rho\, e^{-\rho^2/2}\, \mathrm{d}\rho = 1 - e^{-d^2/2} = 1 - \text{threshold}$$
#
# So if the model is right, **the threshold is the share of the object that you agree to lose**. The
# suit is not quite Gaussian, as we saw, so the next figure departs from that rule. Most of its
# colors lie closer to the mean than the model expects, and a few lie much farther away.

# %%
model = fit_gaussian(photo, roi)  # holds the means and the variances
show(
    Picture("Score", Heat(score, "score", 0, 1)),
    Picture("score > 0.01", Photo(photo), Selection(score > 0.01)),
    color_plane(
        "Two thresholds",
        pixel_dots(photo[roi]),
        ellipse(model, 0.5, GREEN, "0.5"),
        ellipse(model, 0.01, RED, "0.01"),
    ),
    caption=f"A threshold of 0.5 keeps {np.mean(score[roi] > 0.5):.0%} of the ROI itself, and "
    f"0.01 keeps {np.mean(score[roi] > 0.01):.0%}. For a true Gaussian, it would be 50% and 99%. "
    "Useful thresholds are small.",
    alt="The object glows in the score map and is selected. Two nested ellipses ring the ROI's colors.",
)

# %% tags=["claim"]
assert np.mean(score[roi] > 0.5) > 0.6 and 0.9 < np.mean(score[roi] > 0.01) < 0.98

# %% [markdown]
# ## A tilted cloud
#
# The suit's cloud of colors is long and tilted: where $r$ rises, $g$ falls. So the two are not
# independent after all, and an upright ellipse has to take in many colors that the suit does not
# have. A fifth number describes the tilt. It is the **covariance** $c$, the mean of
# $(r - \mu_r)(g - \mu_g)$ over the ROI, and here it is negative. Together with the two variances, it
# makes up the **covariance matrix**:
#
# $$C = \begin{pmatrix} \sigma_r^2 & c \\ c & \sigma_g^2 \end{pmatrix} \qquad d^2 = (x - \mu)^\top C^{-1} (x - \mu)$$
#
# In the second formula, $x = (r, g)$ and $\mu = (\mu_r, \mu_g)$ are column vectors, and $\top$ turns
# a column into a row. This $d$ is called the **Mahalanobis distance**. Set $c = 0$, and you get back
# the $d$ of the last section.
#
# To see why it gives a tilted ellipse, turn the axes until they lie along and across the cloud. In
# those two directions the covariance is zero, so our earlier formula applies. They are the
# **eigenvectors** of $C$: the directions that multiplying by $C$ stretches but does not turn. The
# stretch factors, or **eigenvalues**, are the variances along them. In the turned axes $C$ is
# diagonal, so multiplying by $C^{-1}$ divides each squared offset by its variance, as before. And
# turning the axes does not change $d$, so in practice we never have to turn them.

# %%
covariance = np.cov(r[roi], g[roi], bias=True)  # bias=True divides by n, as maximum likelihood does
variances, directions = np.linalg.eigh(covariance)  # eigenvalues, and eigenvectors as columns
for variance, direction in zip(variances, directions.T, strict=True):
    print(f"Along ({direction[0]:+.2f}, {direction[1]:+.2f}), σ = {np.sqrt(abs(variance)):.3f}")

tilted = fit_gaussian(photo, roi, full_covariance=True)
assert np.allclose(covariance, tilted.covariance, atol=1e-5)

# %% [markdown]
# **Predict:** when you tick *full covariance* below, will the ellipse cover more of the plane, or
# less? Will the mask improve?
#
# <details><summary>Answer</summary>
#
# Less, because it hugs the cloud. But it is also longer, and its tip reaches the pale colors of the
# face, so more of the face is selected. A closer fit to the sample does not always give a better
# mask. It pays to try both.
#
# </details>

# %%
tilting = GaussianExplorer(photo, box, threshold=0.01)
tilting

# %% tags=["claim"]
face = rasterize(Rectangle(80, 185, 165, 260), photo.shape) > 0
assert covariance[0, 1] < 0 and np.linalg.det(tilted.covariance) < np.linalg.det(model.covariance)
assert np.linalg.eigvalsh(tilted.covariance).max() > model.covariance.max()
assert np.mean(tilted.score(photo)[face] > 0.01) > np.mean(score[face] > 0.01) + 0.2

# %% [markdown]
# ## Where it fails
#
# **Gray things all look alike.** White, gray and nearly black share one chromaticity. We threw away
# the brightness that tells them apart.
#
# **Similar colors elsewhere.** The model knows nothing of position, so it cannot tell hair from
# other things of the same brown.

# %%
astronaut = sample("astronaut")
on_wall = rasterize(Rectangle(20, 300, 90, 340), astronaut.shape) > 0
on_hair = rasterize(Rectangle(45, 255, 80, 280), astronaut.shape) > 0
like_wall = gaussian_likelihood(astronaut, on_wall) > 0.01
like_hair = gaussian_likelihood(astronaut, on_hair) > 0.1
show(
    Picture("ROI on the wall", Photo(astronaut), Selection(like_wall), Regions(on_wall)),
    Picture("ROI on the hair", Photo(astronaut), Selection(like_hair), Regions(on_hair)),
    caption="The pale wall also selects parts of the white shuttle and the dark helmet. "
    "The hair also selects the rocket's brown tank, half of the face, and some dark specks.",
    alt="Two selections on the astronaut photo, each spreading beyond the thing sampled.",
)

# %% tags=["claim"]
helmet = np.s_[350:, 285:]
assert like_wall[helmet][astronaut[helmet].max(axis=2) < 60].sum() > 500
assert like_wall[130:250, 400:450].mean() > 0.3
assert like_hair[20:90, 400:430].mean() > 0.8 and 0.4 < like_hair[80:166, 185:261].mean() < 0.65
assert like_hair[on_wall].mean() < 0.05 and like_hair.mean() < 0.15

# %% [markdown]
# **Dark pixels are noisy.** An error of 3 in $R$ moves $r = R/I$ by less than 0.01 when $I$ is 400,
# but by about 0.1 when $I$ is 20.
#
# **Clipped pixels change color.** A channel cannot pass 255. In an overexposed photo, red stops
# there while green and blue keep rising, so the shares shift. The next cell simulates 500 pixels of
# one orange under three amounts of light.

# %%
noise = np.random.default_rng(0).normal(0, 3, (1, 500, 3))


def photographed(light):
    return np.clip(np.round(light * np.array([200, 100, 40]) + noise), 0, 255)


normal, dark, clipped = photographed(1), photographed(0.08), photographed(2.2)
show(
    color_plane(
        "One simulated orange",
        pixel_dots(dark, BLUE, "too dark"),
        pixel_dots(clipped, GREEN, "too bright"),
        pixel_dots(normal, ORANGE, "well lit", opacity=1),
    ),
    caption="Well lit, the orange is one tight spot. In the dark it scatters, and overexposed it moves.",
    alt="The r-g plane with a tight cluster, a wide cloud around it, and a second cluster apart.",
)

# %% tags=["claim"]
assert chromaticity(dark)[..., 0].std() > 8 * chromaticity(normal)[..., 0].std()
assert chromaticity(clipped)[..., 0].mean() < chromaticity(normal)[..., 0].mean() - 0.1

# %% [markdown]
# **Two colors in one ROI.** A Gaussian has one peak. Fitted to yellow and blue stripes, it centers
# on the grayish colors between them, which the ROI does not hold at all. Lesson 2 solves this.

# %%
on_stripes = rasterize(Rectangle(180, 115, 235, 195), balls.shape) > 0
like_stripes = gaussian_likelihood(balls, on_stripes)
show(
    Picture("ROI on the stripes", Photo(balls), Regions(on_stripes)),
    Picture("Score", Heat(like_stripes, "score", 0, 1)),
    color_plane(
        "One Gaussian, two clouds",
        pixel_dots(balls[on_stripes]),
        ellipse(fit_gaussian(balls, on_stripes), 0.5, label="score 0.5"),
    ),
    caption="The table scores higher than the ball that was sampled.",
    alt="The striped ball is darker than the table in the score map. An ellipse lies between two clouds.",
)

# %% tags=["claim"]
assert like_stripes[ball_numbers == 0].mean() > like_stripes[ball_numbers == 2].mean()

# %% [markdown]
# ## Exercises
#
# ### 1. Red's share (easy)
#
# Return $r$ for every pixel of a `uint8` image of shape (rows, columns, 3), with 0 for black pixels.
# Use NumPy alone.


# %%
def red_share(image):
    # BEGIN SOLUTION
    return image[..., 0] / np.maximum(image.sum(axis=2), 1)
    # END SOLUTION


# %%
check.red_share(red_share)

# %% [markdown]
# ### 2. From a distance to a threshold (easy)
#
# Which threshold keeps exactly the colors whose distance $d$ from the mean is less than a given `d`?


# %%
def threshold_for(d):
    # BEGIN SOLUTION
    return np.exp(-(d**2) / 2)
    # END SOLUTION


# %%
check.threshold_for(threshold_for)

# %% [markdown]
# ### 3. Choose a good sample (medium)
#
# Find an ROI with which the simulated orange ball reaches an IoU of 0.9 at threshold 0.05. The one
# below falls short. Which pixels does it miss, and what would the model need to have seen?
#
# Press **Clear** and draw a better one. Then press **Copy as code**, and paste it over the line
# below, so that the notebook itself holds your answer.

# %%
trial = GaussianExplorer(balls, Rectangle(55, 55, 70, 70), truth=orange_ball)
trial

# %%
drawn = [Rectangle(100, 85, 120, 110)]  # SOLUTION

# %%
check.good_sample(drawn)

# %% [markdown]
# ### 4. Fit the tilted Gaussian (medium)
#
# `pixels` is a `uint8` array of shape (n, 3), with the R, G and B of each pixel of an ROI. Return
# the maximum likelihood `mean`, of shape (2,), and `covariance`, of shape (2, 2), of their
# chromaticities. Leave black pixels out. Use NumPy alone, and compute the covariance from its
# definition, without `np.cov`.


# %%
def fit_tilted(pixels):
    # BEGIN SOLUTION
    intensity = pixels.sum(axis=1)
    colors = pixels[intensity > 0, :2] / intensity[intensity > 0, None]
    mean = colors.mean(axis=0)
    offsets = colors - mean
    return mean, offsets.T @ offsets / len(colors)
    # END SOLUTION


# %%
check.fit_tilted(fit_tilted)

# %% [markdown]
# ### 5. Score with it (hard)
#
# Return the score $\exp(-d^2/2)$ of each row of `colors`, an array of shape (n, 2), where $d$ is the
# Mahalanobis distance. `np.linalg.inv` inverts a matrix, and `@` multiplies matrices. The formula is
# for one color, so a loop is a fine start. Use NumPy alone.


# %%
def tilted_score(colors, mean, covariance):
    # BEGIN SOLUTION
    offsets = colors - mean
    squared_distances = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    return np.exp(-squared_distances / 2)
    # END SOLUTION


# %%
check.tilted_bell(tilted_score)

# %% [markdown]
# Your two functions are the whole method. When both pass, draw with them, beside the library. The
# two masks should agree. (If your score is a loop, each stroke takes a few seconds.)


# %%
def two_gaussians(image, roi, threshold=0.01):
    library = gaussian_likelihood(image, roi, full_covariance=True)
    mean, covariance = fit_tilted(image[roi])
    yours = tilted_score(chromaticity(image).reshape(-1, 2), mean, covariance)
    return {"Yours": yours.reshape(roi.shape) > threshold, "segtools": library > threshold}


explore(two_gaussians, photo, box, threshold=[0.001, 0.01, 0.1, 0.5])

# %% tags=["claim"]
assert np.mean(np.not_equal(*two_gaussians(photo, roi).values())) < 1e-4

# %% [markdown]
# ### 6. Experiment: another lamp (medium)
#
# The next cell fits a model to the orange ball, multiplies the three channels by the numbers in
# `lamp`, and applies the same model again. Try the two other lamps in its comment: a dimmer one, and
# a bluer one.
#
# The second lamp takes away less light than the first. Which one does more harm, and why? How could
# a gray card in the scene help?

# %%
lamp = (1, 1, 1)  # or: (0.7, 0.7, 0.7)  # or: (0.7, 1, 1)

ball_model = fit_gaussian(balls, orange_ball)
found = ball_model.score(balls * np.array(lamp)) > 0.05
print(f"Under this lamp, the model finds {found[orange_ball].mean():.0%} of the ball.")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# The dimmer lamp changes nothing, and the bluer one loses nearly the whole ball. Chromaticity
# cancels a factor only if all three channels share it, since it then appears in both $R$ and $I$.
# The bluer lamp scales $R$ alone, so $r$ falls by several standard deviations, and the ball's colors
# leave the ellipse.
#
# A gray card reflects the three channels equally, so its R, G and B measure the lamp. Dividing each
# channel of the photo by the card's value in that channel undoes the lamp's color. Cameras call this
# white balance.
# <!-- END SOLUTION -->

# %% tags=["claim"]
shares = [
    np.mean(ball_model.score(balls * np.array(each))[orange_ball] > 0.05)
    for each in [(1, 1, 1), (0.7, 0.7, 0.7), (0.7, 1, 1)]
]
assert abs(shares[0] - shares[1]) < 0.001 and shares[0] > 0.9 and shares[2] < 0.1

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and draw on something of one strong color, such as a fruit or a toy. Take in both
# its lit and its shaded side. If parts are missed, draw on them too, or lower the threshold. **Save
# cut-out** gives a PNG in which the rest is transparent.

# %%
mine = GaussianExplorer(sample("coffee"), Rectangle(300, 130, 345, 200), threshold=0.2)
mine

# %% [markdown]
# ### One model, a whole folder
#
# The explorer hands over its fitted model as `mine.model`, and that can score any other photo. So
# you draw once, and then measure the ripe fruit or the green leaves in a whole folder, as long as
# the light has the same color throughout.
#
# To have a folder to work on, the next cell puts three altered copies of the coffee photo in a
# temporary one.

# %%
examples = Path(mkdtemp())
coffee = sample("coffee")
plt.imsave(examples / "close.png", coffee[150:, 80:450])
plt.imsave(examples / "dim.png", coffee // 2)
plt.imsave(examples / "mirrored.png", coffee[:, ::-1])

# %% [markdown]
# `measure_folder` calls our function on each file. It writes nothing. If a file is damaged, or has
# no color, it says so and goes on. Always look at some of the masks before you trust the numbers.

# %% alt="A few photos with the rejected pixels washed out, and a bar for each photo's selected share."
folder = examples  # or: "my images"


def measure(path):  # with the model and the threshold of the explorer above
    image = load_image(path)
    mask = mine.model.score(image) > mine.threshold
    step = 1 + max(mask.shape) // 300  # a small picture is enough to look at
    return 100 * mask.mean(), Photo(image[::step, ::step]).pixels, mask[::step, ::step]


measured = measure_folder(folder, measure) if mine.has_result else {}
if measured:
    percents = {name: percent for name, (percent, _, _) in measured.items()}
    for name, percent in percents.items():
        print(f"{name:24} {percent:5.1f}% selected")

    figure = plt.figure(figsize=(9, 3.6 + 0.2 * len(measured)), layout="constrained")
    above, below = figure.subfigures(2, height_ratios=[2.6, 1 + 0.2 * len(measured)])
    for number, (name, (_, small, mask)) in enumerate(list(measured.items())[:3], start=1):
        axes = above.add_subplot(1, 3, number, title=name)
        axes.imshow(np.where(mask[..., None], small, 200 + small // 5))
        axes.set_axis_off()
    axes = below.add_subplot(xlabel="selected, % of the photo")
    axes.barh(list(percents), list(percents.values()))
    axes.invert_yaxis()
    plt.show()
else:
    print("Nothing was measured. This needs an ROI in the explorer, and a folder of color photos.")

# %% tags=["claim"]
assert abs(percents["dim.png"] - percents["mirrored.png"]) < 1 < percents["dim.png"]

# %% [markdown]
# ## Key points
#
# - Chromaticity $(r, g)$ keeps color and drops brightness, so shading mostly cancels.
# - The maximum likelihood Gaussian has the sample's mean and covariance.
# - A threshold on its score is an ellipse in the r-g plane, whose axes are the eigenvectors of the
#   covariance matrix.
# - A good ROI covers the object's whole range of colors.
# - The model fails on gray, dark and clipped pixels, on backgrounds of a similar color, and on
#   objects of two colors.
#
# ## References
#
# - J. Yang and A. Waibel, "A real-time face tracker", *IEEE Workshop on Applications of Computer
#   Vision*, 1996, finds skin with a Gaussian in this plane.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti (CC0).
#
# Lesson 14 fits several Gaussians at once, with no ROI.
#
# Next: [2 · Histogram back-projection](02_histogram_back_projection.ipynb)

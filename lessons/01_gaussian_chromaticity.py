# %% [markdown]
# # 1 · Gaussian chromaticity
#
# **75 minutes.** You need lesson 0, and to know a mean and a standard deviation.
#
# Show the computer a patch of color, and it finds that color everywhere, in light and in shade.
# After this lesson you can **compute** chromaticity, **fit** a Gaussian to a sample of it,
# **explain** what the threshold means, and **predict** where the method fails.

# %%
import numpy as np

from segtools import (
    Rectangle,
    chromaticity,
    fit_gaussian,
    gaussian_likelihood,
    rasterize,
    sample,
    still_life,
)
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
from segtools.widgets import GaussianExplorer

# %% [markdown]
# ## Find the suit
#
# The blue box is the **region of interest** (ROI): our sample of the color to find. Every pixel gets
# a score from 0 to 1 for how well it matches, and those above the threshold are selected. The chart is
# a map of colors: each dot is a pixel, and like colors lie close together.
#
# **Predict:** as you raise the threshold, does the selection grow or shrink? And the ellipse?
#
# <details><summary>Answer</summary>
#
# Both shrink. The ellipse encloses the colors that score above the threshold.
#
# </details>

# %%
photo = sample("astronaut")
on_suit = Rectangle(270, 70, 330, 200)
explorer = GaussianExplorer(photo, on_suit)
explorer

# %% [markdown]
# Click a pixel to see where it lands in the chart. Then press **Clear** and draw on the face. The
# next sections explain the chart.
#
# ## Color without brightness
#
# A color pixel is three numbers: red $R$, green $G$ and blue $B$. Shade makes all three smaller by
# about the same factor. Dividing by their sum $I = R + G + B$ cancels that factor:
#
# $$r = \frac{R}{I} \qquad g = \frac{G}{I}$$
#
# The pair $(r, g)$ is the pixel's **chromaticity**. Blue's share is $1 - r - g$, so it adds nothing.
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
# The two oranges become one point. Gray lands at $(1/3, 1/3)$, and so does white. Since $r + g$ is
# at most 1, all colors fit in a triangle: the **r-g plane** of the explorer.
#
# It works on a whole image too. These simulated balls are strongly shaded:

# %%
balls, ball_numbers = still_life()
orange_ball = ball_numbers == 1
red, r = balls[..., 0], chromaticity(balls)[..., 0]


def variation(values):
    return values.std() / values.mean()


assert variation(r[orange_ball]) < variation(red[orange_ball]) / 5
assert abs(r[ball_numbers == 3].mean() - r[ball_numbers == 0].mean()) < 0.01
show(
    Picture("Simulated photo", Photo(balls)),
    Picture("Red", Heat(red, "R", 0, 255)),
    Picture("Red's share", Heat(r, "r", 0, 1)),
    caption=f"Over the orange ball, R varies by {variation(red[orange_ball]):.0%} of its mean, "
    f"and r by only {variation(r[orange_ball]):.0%}. The shading is gone. "
    "So is the green ball, which has the table's r: it takes g to tell those two apart.",
    alt="Three shaded balls look round in the red channel. In r, two are flat discs and one is gone.",
)

# %% [markdown]
# ## A bell over the sample
#
# The ROI's pixels form a small cloud in the plane. We sum it up in four numbers: the mean $\mu_r$
# and standard deviation $\sigma_r$ of $r$, and the same for $g$. A model with a fixed shape and a few
# numbers to fit is called **parametric**. The shape here is the Gaussian bell:
#
# $$p(r) = \exp\left(-\frac{(r - \mu_r)^2}{2\sigma_r^2}\right) \qquad \text{score} = p(r)\,p(g)$$
#
# We leave out the Gaussian's usual factor $1/(\sigma\sqrt{2\pi})$, so the best score is always 1. Say
# that an ROI has the three $r$ values 0.58, 0.60 and 0.62:


# %% tags=["nbval-check-output"]
def bell(values, roi_values):
    mean, deviation = roi_values.mean(), roi_values.std()
    return np.exp(-((values - mean) ** 2) / (2 * deviation**2))


for value in [0.60, 0.61, 0.62, 0.65, 0.70]:
    print(f"p({value:.2f}) = {bell(value, np.array([0.58, 0.60, 0.62])):.3f}")

# %% [markdown]
# The whole method is now three lines, in which `r[roi]` picks out the ROI's values. Black has no
# chromaticity, since $0/0$ is undefined. `chromaticity` marks it as NaN ("not a number"), and we
# score it 0. `gaussian_likelihood` does all this in one call.

# %%
roi = rasterize(on_suit, photo.shape) > 0

r, g = chromaticity(photo)[..., 0], chromaticity(photo)[..., 1]
score = bell(r, r[roi]) * bell(g, g[roi])
score[np.isnan(score)] = 0

assert np.allclose(score, gaussian_likelihood(photo, roi), atol=1e-5)

# %% [markdown]
# ## What the threshold means
#
# Multiply the two bells, and the score is $\exp(-d^2/2)$, where
#
# $$d^2 = \left(\frac{r - \mu_r}{\sigma_r}\right)^2 + \left(\frac{g - \mu_g}{\sigma_g}\right)^2$$
#
# So $d$ is the distance from the mean, counted in standard deviations. Keeping the scores above a
# threshold keeps the colors within some distance $d$, and those fill an ellipse.

# %%
model = fit_gaussian(photo, roi)  # holds the means and the spreads
show(
    Picture("Score", Heat(score, "score", 0, 1)),
    Picture("score > 0.01", Photo(photo), Selection(score > 0.01)),
    color_plane(
        "Two thresholds",
        pixel_dots(photo[roi]),
        ellipse(model, 0.5, GREEN, "0.5"),
        ellipse(model, 0.01, RED, "0.01"),
    ),
    caption=f"A threshold of 0.5 keeps only {np.mean(score[roi] > 0.5):.0%} of the ROI itself, and "
    f"0.01 keeps {np.mean(score[roi] > 0.01):.0%}. Useful thresholds are small.",
    alt="The suit glows in the score map and is selected. Two nested ellipses ring the ROI's colors.",
)

# %% [markdown]
# ## A tilted cloud
#
# The suit's cloud is long and tilted: where $r$ rises, $g$ falls. The product $p(r)\,p(g)$ treats the
# two as independent, so its ellipse cannot tilt. A fifth number, the **covariance** of $r$ and $g$,
# lets it. That is the mean of $(r - \mu_r)(g - \mu_g)$ over the ROI, and here it is negative.
#
# **Predict:** when you tick *full covariance*, will the ellipse cover more of the plane, or less? Will
# the mask improve?
#
# <details><summary>Answer</summary>
#
# Less: it hugs the cloud. But it is also longer, and its tip reaches the pale colors of the face. A
# closer fit to the sample is not always a better mask, so try both.
#
# </details>

# %%
GaussianExplorer(photo, on_suit, threshold=0.01)

# %%
tilted = fit_gaussian(photo, roi, full_covariance=True)
covariance = np.mean((r[roi] - r[roi].mean()) * (g[roi] - g[roi].mean()))
assert covariance < 0 and np.isclose(covariance, tilted.covariance[0, 1], rtol=1e-3)

# An ellipse's area is in proportion to the square root of its covariance matrix's determinant.
area_ratio = np.sqrt(np.linalg.det(tilted.covariance) / np.linalg.det(model.covariance))
face = rasterize(Rectangle(80, 185, 165, 260), photo.shape) > 0
before, after = np.mean(score[face] > 0.01), np.mean(tilted.score(photo)[face] > 0.01)
print(f"The tilted ellipse has {area_ratio:.0%} of the upright one's area.")
print(f"Of the face, the upright one selects {before:.0%} and the tilted one {after:.0%}.")
assert area_ratio < 1 and after > before

# %% [markdown]
# ## Where it fails
#
# **Gray things all look alike.** White, gray and nearly black share one chromaticity. We threw away
# the brightness that tells them apart.
#
# **Like colors elsewhere.** The model knows nothing of position, so it cannot tell hair from other
# things of the same brown.

# %%
on_wall = rasterize(Rectangle(20, 300, 90, 340), photo.shape) > 0
on_hair = rasterize(Rectangle(45, 255, 80, 280), photo.shape) > 0
like_wall = gaussian_likelihood(photo, on_wall) > 0.01
like_hair = gaussian_likelihood(photo, on_hair) > 0.1

assert like_wall[photo.max(axis=2) < 60].sum() > 500  # dark pixels pass for the pale wall
assert like_wall[130:250, 400:450].mean() > 0.3  # and so does the white shuttle
assert like_hair[20:90, 400:430].mean() > 0.8 and like_hair[face].mean() > 0.5  # tank and skin
assert like_hair[on_wall].mean() < 0.05 and like_hair.mean() < 0.15  # and not much else
show(
    Picture("ROI on the wall", Photo(photo), Selection(like_wall), Regions(on_wall)),
    Picture("ROI on the hair", Photo(photo), Selection(like_hair), Regions(on_hair)),
    caption="The pale wall also selects parts of the white shuttle and the dark helmet. "
    "The hair also selects the rocket's brown tank, half of the face, and some dark specks.",
    alt="Two selections on the astronaut photo, each spreading beyond the thing sampled.",
)

# %% [markdown]
# **Dark pixels are noisy.** An error of 3 in $R$ hardly moves $r$ when $I$ is 400, but moves it far
# when $I$ is 20.
#
# **Clipped pixels change color.** A channel cannot pass 255. In an overexposed photo red stops there
# while green and blue keep rising, so the shares shift.

# %%
# One orange, photographed 500 times by a camera with a little noise.
noise = np.random.default_rng(0).normal(0, 3, (1, 500, 3))


def photographed(light):
    return np.clip(np.round(light * np.array([200, 100, 40]) + noise), 0, 255)


normal, dark, clipped = photographed(1), photographed(0.08), photographed(2.2)
assert chromaticity(dark)[..., 0].std() > 8 * chromaticity(normal)[..., 0].std()
assert chromaticity(clipped)[..., 0].mean() < chromaticity(normal)[..., 0].mean() - 0.1
show(
    color_plane(
        "One simulated orange",
        pixel_dots(dark, BLUE, "too dark"),
        pixel_dots(clipped, GREEN, "too bright"),
        pixel_dots(normal, ORANGE, "well lit", opacity=1),
    ),
    caption="Well lit, the orange is one tight spot. In the dark it scatters; overexposed, it moves.",
    alt="The r-g plane with a tight cluster, a wide cloud around it, and a second cluster apart.",
)

# %% [markdown]
# **Two colors in one ROI.** A bell has one peak. Fitted to yellow and blue stripes, it centers on the
# grayish colors between them, which the ROI does not hold at all. Lesson 2 solves this.

# %%
on_stripes = rasterize(Rectangle(180, 115, 235, 195), balls.shape) > 0
like_stripes = gaussian_likelihood(balls, on_stripes)
assert like_stripes[ball_numbers == 0].mean() > like_stripes[ball_numbers == 2].mean()
show(
    Picture("ROI on the stripes", Photo(balls), Regions(on_stripes)),
    Picture("Score", Heat(like_stripes, "score", 0, 1)),
    color_plane(
        "One bell, two clouds",
        pixel_dots(balls[on_stripes]),
        ellipse(fit_gaussian(balls, on_stripes), 0.5, label="score 0.5"),
    ),
    caption="The table scores higher than the ball that was sampled.",
    alt="The striped ball is darker than the table in the score map. An ellipse lies between two clouds.",
)

# %% [markdown]
# ## Exercises
#
# ### 1. Red's share (easy)
#
# Return $r$ for every pixel of a `uint8` image of shape (rows, columns, 3), with 0 for black pixels.
# Use NumPy alone, not `chromaticity`.
# `np.maximum(values, 1)` is one way to avoid dividing by zero.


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
# Which threshold keeps exactly the colors within `d` standard deviations of the mean?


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
# below is too timid. Which pixels does it miss, and what would the model need to have seen?
#
# Press **Clear**, draw a better one, and answer with `trial.roi`. Or type a `Rectangle` and
# `rasterize` it.

# %%
trial = GaussianExplorer(balls, Rectangle(55, 55, 70, 70), truth=orange_ball)
trial

# %%
my_roi = rasterize(Rectangle(100, 85, 120, 110), balls.shape) > 0  # SOLUTION

# %%
check.good_sample(my_roi)

# %% [markdown]
# ### 4. The tilted bell (hard)
#
# The **covariance matrix** $C$ is $2 \times 2$. It has $\sigma_r^2$ and $\sigma_g^2$ on its diagonal, and
# the covariance in the other two places. A color $x = (r, g)$ lies at this squared distance from the
# mean $\mu$, where $\top$ turns a column into a row:
#
# $$d^2 = (x - \mu)^\top C^{-1} (x - \mu)$$
#
# Return the score $\exp(-d^2/2)$ of each row of `colors`, an array of shape (n, 2). `np.linalg.inv`
# inverts a matrix, and `@` multiplies matrices. The formula is for one color, so a loop is a fine start.


# %%
def tilted_bell(colors, mean, covariance):
    # BEGIN SOLUTION
    offsets = colors - mean
    squared_distances = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    return np.exp(-squared_distances / 2)
    # END SOLUTION


# %%
check.tilted_bell(tilted_bell)

# %% [markdown]
# ## Your own image
#
# Press **Upload**, and draw on something of one strong color, such as a fruit or a toy. Take in both
# its lit and its shaded side. If parts are missed, draw on them too, or lower the threshold.
# **Save cut-out** gives a PNG with the rest transparent.

# %%
mine = GaussianExplorer(sample("coffee"), Rectangle(300, 130, 345, 200), threshold=0.2)
mine

# %% [markdown]
# A new cell can use your work: `mine.image`, `mine.roi`, the scores in `mine.result`, and
# `mine.mask`.
#
# ## Key points
#
# - Chromaticity $(r, g)$ keeps color and drops brightness, so shading mostly cancels.
# - The Gaussian model is a mean and a spread. A threshold on its score is an ellipse in the plane.
# - A good ROI covers the object's whole range of colors.
# - The model fails on gray, dark and clipped pixels, on like-colored backgrounds, and on two colors.
#
# ## References
#
# - J. Yang and A. Waibel, "A real-time face tracker", *IEEE Workshop on Applications of Computer
#   Vision*, 1996, finds skin with a Gaussian in this plane.
# - The astronaut is Eileen Collins (NASA, public domain). The coffee is by Rachel Michetti (CC0).
#
# Next: [2 · Histogram back-projection](02_histogram_back_projection.ipynb)

# %% [markdown]
# # 8 · Cut anything out
#
# **90 minutes.** You need lessons 2 and 3. The last part also uses the snakes of lessons 4 to 6.
#
# A color model knows what an object looks like, but not where it is. The walker knows the reverse.
# After this lesson you can **combine** the two, **explain** what each step adds, **correct** a
# cut-out with one stroke, and **choose** a method for a new image.

# %%
import numpy as np

from segtools import (
    Stroke,
    back_project,
    coffee_cup,
    color_posterior,
    compare_methods,
    cut_out,
    guided_walker,
    iou,
    keep_connected,
    noisy_image,
    random_walker,
    rasterize,
    sample,
    scene,
    whitened_colors,
)
from segtools.exercises import cutout as check
from segtools.plots import Heat, Photo, Picture, Regions, Selection, show
from segtools.resizing import resample_labels
from segtools.widgets import CutOutExplorer, GuidedWalkerExplorer, MethodsExplorer

# %% [markdown]
# ## Three strokes
#
# Blue strokes mark the background, and the orange one marks the object. There is nothing to tune.
# The IoU is against `truth`, an outline that is model-labelled (traced by an AI model) and good to
# about two pixels.
#
# **Predict:** no stroke touches the spoon. If you dab its bowl once with *background*, how much drops
# out?
#
# <details><summary>Answer</summary>
#
# The whole bowl. A stroke teaches a color as well as a place, and spreads until both change.
# **Undo** takes it back.
#
# </details>

# %%
photo, truth = coffee_cup()
strokes = [
    Stroke([(20, 130), (30, 30), (300, 30)], radius=4, label=1),
    Stroke([(60, 520), (370, 480)], radius=4, label=1),
    Stroke([(170, 130), (110, 290), (320, 290)], radius=4, label=2),
]
explorer = CutOutExplorer(photo, strokes, truth=truth)
explorer

# %% [markdown]
# The *stage* list shows the steps that lead to this result. We now build them one at a time.
#
# ## Each method alone fails
#
# Give the same strokes to back-projection and to the random walker. A checkerboard covers what is
# left out.

# %%
seeds = rasterize(strokes, photo.shape)


def scored(title, mask, *layers):
    return Picture(f"{title}: IoU {iou(mask, truth):.2f}", Photo(photo), Selection(mask), *layers)


by_color = back_project(photo, seeds == 2) > 0.05
by_place = random_walker(photo, seeds).labels == 2

assert iou(by_color, truth) < 0.7 and iou(by_place, truth) < 0.9
show(
    Picture("Strokes", Photo(photo), Regions(seeds, opacity=1)),
    scored("Back-projection", by_color),
    scored("Random walker", by_place),
    caption="Color alone takes much of the table and leaves holes. The walker's region is in one "
    "piece, but far from the strokes its outline is in the wrong place.",
    alt="A cup and saucer on wood. One selection is speckled; the other is solid but misshapen.",
)

# %% [markdown]
# ## Step 1: colors that suit the photo
#
# Both methods compare colors, so first choose a good ruler. Most differences between neighboring
# pixels come from shading and grain, which change R, G and B *together*. A difference in hue is
# rarer, and more often means a new object.
#
# So measure how neighbors differ in this photo, and rescale color space until they differ about
# equally in every direction. This is called **whitening**. Lesson 1 threw brightness away; here it
# is only turned down. Taking square roots first gives dark colors more room.
#
# In the code, `steps.T @ steps / len(steps)` is the 3 × 3 covariance of the differences. From it,
# `np.linalg.eigh` finds three directions at right angles and the variance along each, smallest first.
# We divide each direction by its spread. The 0.01 keeps a tiny spread from magnifying noise.

# %%
roots = np.sqrt(photo / 255)
steps = np.concatenate([np.diff(roots, axis=axis).reshape(-1, 3) for axis in (0, 1)])
variances, directions = np.linalg.eigh(steps.T @ steps / len(steps))
directions *= np.sign(directions.sum(axis=0))  # either way is valid; point toward bright
whitened = roots @ directions / np.sqrt(variances + 0.01 * variances.max())

for axis in range(3):  # equal, up to a sign and a scale
    pair = whitened[..., axis].ravel(), whitened_colors(photo)[..., axis].ravel()
    assert abs(np.corrcoef(*pair)[0, 1]) > 0.9999

shares = variances / variances.sum()
assert shares[2] > 0.8 and directions[:, 2].sum() > 1.6  # R, G and B move together
maps = [Heat(w, "whitened", *np.percentile(w, [2, 98])) for w in np.moveaxis(whitened, 2, 0)]
show(
    *(Picture(f"{shares[axis]:.1%} of the variation", maps[axis]) for axis in (2, 1, 0)),
    caption=f"Brightness (left) makes up {shares[2]:.0%} of the differences between neighbors. "
    "In the weakest direction (right) the wood's grain fades, and the saucer stands out.",
    alt="Three maps of the photo. The first shows light and grain, the others mostly flat areas.",
)

# %% [markdown]
# ## Step 2: let the labels compete
#
# Back-projection knew only the object's colors. Now each label $k$ gets a histogram $h_k$ of the
# whitened colors under its strokes, scaled to sum to 1 and blurred a little. A pixel of color $c$
# belongs to label $k$ with the **belief**
#
# $$P(k \mid c) = \frac{h_k(c) + \varepsilon}{\sum_j \left(h_j(c) + \varepsilon\right)}$$
#
# The sum runs over all labels. The small $\varepsilon$ matters for a color that no stroke covers, which
# gets an equal belief in each label: an honest "I don't know". No threshold is needed, as the largest
# belief wins. `color_posterior` returns one map of beliefs for each label.
#
# Try it on one row of pixels. Its three colors are so unlike that each has a bin to itself, and the
# blur does nothing.

# %% tags=["nbval-check-output"]
palette = np.array([[200, 30, 30], [30, 30, 200], [30, 200, 30]], np.uint8)  # red, blue, green
row = np.array([0, 0, 0, 1, 0, 1, 2])  # each pixel's color
row_seeds = np.array([2, 2, 2, 2, 1, 1, 0])  # 2 is the object, and no stroke covers the green

h = np.array([np.bincount(row[row_seeds == k], minlength=3) for k in (1, 2)])
h = h / h.sum(axis=1, keepdims=True)
epsilon = 0.0005
beliefs = (h + epsilon) / (h + epsilon).sum(axis=0)
print("                       red blue green")
print("h of the background  ", *(f"{value:.2f}" for value in h[0]))
print("h of the object      ", *(f"{value:.2f}" for value in h[1]))
print("belief in the object ", *(f"{value:.2f}" for value in beliefs[1]))

assert np.allclose(color_posterior(palette[row][None], row_seeds[None])[:, 0], beliefs[:, row])

# %% [markdown]
# Red leans to the object, blue to the background, and green to neither. Now the photo:

# %%
belief = color_posterior(photo, seeds)[1]  # the second label is the object

assert iou(belief > 0.5, truth) > iou(by_color, truth) + 0.1
show(
    Picture("Belief in the object", Heat(belief, "belief", 0, 1)),
    scored("belief > 0.5", belief > 0.5),
    caption="Competing histograms do better than one, but each pixel still decides alone.",
    alt="The saucer and coffee are bright in the belief map. The selection has specks and holes.",
)

# %% [markdown]
# ## Step 3: a walker that listens to color
#
# Give every pixel one more way out: an edge of weight $\lambda$ that ends the walk on the spot. A
# walker that takes it draws its label from that pixel's belief. As in lesson 3, the chance $x_i$ of
# ending as object is a weighted mean over the ways out:
#
# $$x_i = \frac{\sum_j w_{ij}\,x_j + \lambda\,b_i}{\sum_j w_{ij} + \lambda}
# \qquad\text{that is}\qquad (L_u + \lambda I)\,x = -B^\top m + \lambda\,b$$
#
# Here $b_i = P(\text{object} \mid c_i)$ is pixel $i$'s belief in the object, $m$ is the object's column of lesson 3's $M$, and $I$
# is the identity matrix. It is the same system with a heavier diagonal, so the same solver serves.
#
# Try it on a row of seven pixels between a background seed and an object seed, with all $w = 1$. The
# first two look like background and the rest like object, but for the fifth, which misleads.

# %% tags=["nbval-check-output"]
row_belief = np.array([0.1, 0.1, 0.9, 0.9, 0.2, 0.9, 0.9])

for tie in [0, 1, 100]:  # λ, which ties each pixel to its belief
    x = np.array([0, *row_belief, 1])
    for _ in range(500):  # repeat the weighted mean until it settles
        x[1:-1] = (x[:-2] + x[2:] + tie * row_belief) / (2 + tie)
    print(f"λ = {tie:<4}", *(f"{value:.2f}" for value in x[1:-1]))

# %% [markdown]
# With $\lambda = 0$ the boundary falls halfway, whatever the colors. With $\lambda = 100$ the
# misleading pixel becomes a hole. With $\lambda = 1$ the boundary follows the colors, and the
# misleading pixel is outvoted by its neighbors.
#
# On a photo, neighbors at a whitened distance $d$ get the weight $w = (1 + d^2/0.1)^{-2}$, with $d^2$
# scaled to average 1. This falls more gently than lesson 3's exponential, so it still tells a strong
# edge from a stronger one. The slider's *trust* multiplies the $\lambda$ that `cut_out` uses.
#
# **Predict:** what does the selection look like at trust 0, and at a million? Where is it best?
#
# <details><summary>Answer</summary>
#
# At 0 the beliefs play no part: it is a walker on whitened colors, solid, with a misplaced outline. At
# a million it is the speckled belief of step 2. It is best in between, where it beats both.
#
# </details>

# %%
GuidedWalkerExplorer(photo, strokes, truth=truth)

# %% [markdown]
# `guided_walker` is the function behind that explorer. Here are the two ends, and two values between:

# %%
walks = {trust: guided_walker(photo, seeds, trust=trust).labels for trust in (0, 0.03, 1, 10**6)}
ious = {trust: iou(labels == 2, truth) for trust, labels in walks.items()}
for trust, value in ious.items():
    print(f"Trust {trust:,}: IoU {value:.2f}")

guided = walks[1]
assert ious[0.03] > ious[1] > max(ious[0], ious[10**6])
assert iou(walks[10**6] == 2, belief > 0.5) > 0.95

# %% [markdown]
# The default, 1, is one setting for all photos. It is not this photo's best.
#
# Trust 0 already beats the random walker that we began with. The gain comes from step 1: whitening
# fades the wood's grain, so the saucer's rim stands out as an edge. Give lesson 3's walker the
# whitened colors, and it gains even more:

# %%
on_whitened = random_walker(whitened_colors(photo), seeds).labels == 2
print(f"Lesson 3's walker: IoU {iou(by_place, truth):.2f} on RGB, ", end="")
print(f"and {iou(on_whitened, truth):.2f} on whitened colors.")

assert iou(on_whitened, truth) > max(ious.values()) and ious[0] > iou(by_place, truth) + 0.1

# %% [markdown]
# On this photo, that alone would do. But a walker needs an edge all the way around the object. Where
# there is none, as in the row of seven pixels, only the beliefs can place the boundary.

# %% [markdown]
# ## Step 4: give up the islands
#
# Listening to color has a price. A patch that is walled in by edges keeps its walkers until they
# stop, so color alone labels it. But you drew on the things you meant. So **a piece that holds no
# stroke of its own label is given up**, and goes to its surroundings. That removes specks outside
# the object and fills holes inside it. `keep_connected` sets such *islands* to 0.

# %%
islands = keep_connected(guided, seeds) == 0
without_specks = np.where(keep_connected(guided, seeds) == 2, 2, 1)
connected = keep_connected(without_specks, seeds) != 1  # and without holes

assert iou(connected, truth) > iou(guided == 2, truth) and (islands & connected)[280, 365]
show(
    scored("Guided walker", guided == 2),
    Picture("Islands", Photo(photo), Regions(islands, opacity=1)),
    scored("Connected", connected),
    caption=f"{islands.mean():.1%} of the pixels lay in islands (blue). Giving them up wins back "
    "the spoon. Shadow that touches the saucer is no island, and stays.",
    alt="A selection with holes and specks, those holes and specks in blue, and a solid selection.",
)

# %% [markdown]
# ## Steps 5 and 6: refit, then sharpen
#
# The strokes covered a few thousand pixels. Now we have a guess for all of them, so we **refit** the
# histograms, half to the strokes and half to that guess. The new belief is multiplied by the first
# walk's chances, so that place counts too, and steps 3 and 4 run once more.
#
# `cut_out` does all this on a copy of 30,000 pixels, which is why it is quick. Last it **sharpens**:
# it enlarges the labels, keeps them as seeds except within 5 pixels of the outline, and repeats steps
# 1 to 3 there, in small tiles. A large photo is enlarged in several rounds. The stages below come from
# the small copy, so their scores are not quite those above.

# %%
result = cut_out(photo, seeds)
stages = {name: resample_labels(labels, photo.shape) == 2 for name, labels in result.steps.items()}
stages["sharpened"] = result.labels == 2

scores = [iou(mask, truth) for mask in stages.values()]
assert scores == sorted(scores) and scores[-1] > 0.98
corner = np.s_[50:130, 360:460]
show(
    *(scored(name, stages[name]) for name in ["color", "guided", "connected"]),
    scored("refitted", stages["refitted"]),
    Picture("Close up, refitted", Photo(photo[corner]), Selection(stages["refitted"][corner])),
    Picture("Close up, sharpened", Photo(photo[corner]), Selection(stages["sharpened"][corner])),
    columns=3,
    caption="The IoU after each stage: "
    + ", ".join(f"{name} {score:.3f}" for name, score in zip(stages, scores, strict=True))
    + ". Sharpening adds little to the score, and much to the look.",
    alt="Four selections, each cleaner than the last, and a jagged outline beside a smooth one.",
)

# %% [markdown]
# ## Where it fails
#
# **A color that your stroke missed.** If it is nearer to a color of the other label, the belief is
# confidently wrong. Draw through every color of the object, lit and shaded.
#
# **A color that both share.** The saucer's shadow is as dark as its shaded side, and they touch.
#
# **Real holes.** Step 4 cannot tell a hole from a mistake. Each hole needs a dab of its own.

# %%
timid = Stroke([(40, 250), (140, 290), (260, 290), (350, 230)], radius=4, label=2)
timid_seeds = rasterize([*strokes[:2], timid], photo.shape)
dark_seeds = rasterize(check.SHADOWED, photo.shape)  # the strokes of exercise 2
missed = cut_out(photo, timid_seeds).labels == 2
shadowed = cut_out(photo, dark_seeds).labels == 2

radius = np.hypot(*np.ogrid[-60:60, -90:90])
ring = np.where(((radius > 22) & (radius < 48))[..., None], (150, 40, 90), (200, 210, 190))
on_ring = rasterize([Stroke([(10, 10)], label=1), Stroke([(60, 55)], label=2)], ring.shape)
filled = cut_out(ring, on_ring).labels == 2

assert np.mean(~missed[truth]) > 0.1 and np.mean(shadowed[~truth]) > 0.03 and filled[60, 90]
show(
    scored("Lit saucer not painted", missed, Regions(timid_seeds, opacity=1)),
    scored("Shadow", shadowed, Regions(dark_seeds, opacity=1)),
    Picture("Simulated ring", Photo(ring), Selection(filled), Regions(on_ring, opacity=1)),
    caption="Left: the lit saucer is lost, and pale wood is taken for china. Middle: the shadow is "
    "kept. Right: so is the ring's hole.",
    alt="A cup with half its saucer, a saucer with its shadow, and a ring selected with its hole.",
)

# %% [markdown]
# A dab mends such mistakes, and acts where you put it. Here is the dab on the spoon, from
# the first prediction:

# %%
dabbed = cut_out(photo, rasterize([*strokes, Stroke([(280, 365)], label=1)], photo.shape))
changed = dabbed.labels != result.labels
near_spoon = changed[60:340, 310:430].sum() / changed.sum()
print(f"{changed.sum()} pixels changed, {near_spoon:.0%} of them on or beside the spoon.")
assert changed[255:310, 340:390].mean() > 0.9 and near_spoon > 0.9

# %% [markdown]
# Hair, smoke and glass fail for another reason: their pixels are part object and part background,
# and a label must choose. Estimating the mixture is called *matting*.
#
# ## Every method, one drawing
#
# Here the object's stroke is also the color models' ROI and the snakes' start. Each threshold is the
# one that best separates the two kinds of strokes. All work on a smaller copy of the photo, so their
# scores differ from those above. Times are measured on your machine. The first run has to compile
# every method, so it takes a while.
#
# **Predict:** a snake describes each region by one law of one feature. Can any feature in the list
# make it find the cup and saucer?
#
# <details><summary>Answer</summary>
#
# No. The object is white, red and black, so the shortest description splits the photo elsewhere. A
# snake takes your stroke as a hint, and is free to leave it.
#
# </details>

# %%
MethodsExplorer(photo, strokes, truth=truth)

# %% [markdown]
# **Predict:** the next image is simulated speckle, as in radar. Its object has a hole and a second
# piece, and neither has a stroke. Which methods win now?
#
# <details><summary>Answer</summary>
#
# The snakes. Noise hides the edges that a walker needs, while a snake pools the evidence of whole
# regions, and looks for pieces by itself. The color models do not apply to gray.
#
# </details>

# %%
clover = scene("clover", (166, 230))
speckle = noisy_image(clover, "gamma", distance=0.15)
dabs = [Stroke([(155, 15), (155, 215)], label=1), Stroke([(45, 55), (60, 100)], label=2)]
MethodsExplorer(speckle, dabs, truth=clover)

# %% [markdown]
# The same comparison is one call, `compare_methods`. It confirms both answers:

# %%
on_speckle = compare_methods(speckle, rasterize(dabs, speckle.shape))
ranking = sorted(on_speckle, key=lambda name: iou(on_speckle[name].mask, clover))
assert set(ranking[-2:]) == {"Snake", "Polygon snake"}
print(f"Best on speckle: {ranking[-1]}, then {ranking[-2]}")

for feature in ["brightness", "saturation", "hue", "gradient_energy", "diagonal_difference"]:
    on_cup = compare_methods(photo[::3, ::3], seeds[::3, ::3], feature=feature)
    best = max(iou(on_cup[name].mask, truth[::3, ::3]) for name in ["Snake", "Polygon snake"])
    print(f"The better snake on the cup's {feature}: IoU {best:.2f}")
    assert best < 0.8

# %% [markdown]
# ## Exercises
#
# ### 1. Competing histograms (easy)
#
# `on` and `off` count the pixels in each color bin, under the object's strokes and under the
# background's. Return each bin's belief in the object, as in step 2, with $\varepsilon = 0.01$ and no
# blur.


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
# These strokes take in the shadow. Add one dab, of at most 300 pixels, that lifts the IoU to 0.97.
# Answer with `trial.shapes[-1]`, the last thing that you drew, or type a `Stroke`.

# %%
trial = CutOutExplorer(photo, check.SHADOWED, truth=truth)
trial

# %%
my_stroke = Stroke([(385, 180)], radius=4, label=1)  # SOLUTION

# %%
check.small_correction(my_stroke)

# %% [markdown]
# ### 3. Give up the islands (medium)
#
# `mask` and `stroke` are Boolean images. Return the pieces of `mask` that `stroke` touches.
# `ndimage.label(mask)[0]` numbers the pieces from 1, and `np.isin` tests for membership.

# %%
from scipy import ndimage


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
# Step 3 found $x$ for a row by repeating a mean 500 times. Get it from one `np.linalg.solve`
# instead, for any `belief` and any `tie` ($\lambda$). The background's seed is to the left of the
# row, and the object's to the right. `np.eye(n, k=1)` has ones just above the diagonal.


# %%
def guided_row(belief, tie):
    # BEGIN SOLUTION
    n = len(belief)
    matrix = (2 + tie) * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    right_side = tie * belief
    right_side[-1] += 1
    return np.linalg.solve(matrix, right_side)
    # END SOLUTION


# %%
check.guided_row(guided_row)

# %% [markdown]
# ## Your own image
#
# 1. Press **Upload**. A photo straight from a phone is fine, and **Enlarge** gives you more room.
# 2. Paint *background* on each side of your object, and *object* through each of its colors.
# 3. Correct the largest mistake first, with a short stroke in its middle.
# 4. **Save cut-out** gives a full-size PNG with the background transparent.
#
# To practice first, win back the rest of this man's face.

# %%
mine = CutOutExplorer(
    sample("camera"),
    [
        Stroke([(30, 30), (30, 480), (480, 480)], radius=4, label=1),
        Stroke([(90, 210), (200, 120), (420, 60)], radius=4, label=2),
    ],
)
mine

# %% [markdown]
# The next cell can use `mine.image`, `mine.seeds` and `mine.mask`. To try every method on your
# photo, run `MethodsExplorer(mine.image, mine.shapes)`. Outside a notebook, the whole tool is:
#
# ```python
# from segtools import Stroke, cut_out, load_image, rasterize, save_cutout
#
# image = load_image("photo.jpg")
# seeds = rasterize([Stroke([(10, 10)], label=1), Stroke([(200, 300)], label=2)], image.shape)
# save_cutout("cutout.png", image, cut_out(image, seeds).labels == 2)
# ```
#
# ## Choosing a method
#
# Take the first row that fits. A simpler method is quicker, and easier to defend in a report.
#
# | Your image | Use | You supply | It fails on |
# |---|---|---|---|
# | Object brighter or darker than all else | threshold (lesson 0) | a number, or Otsu's | uneven light, noise |
# | Everything of one color, in many images | Gaussian chromaticity (1) | one ROI, once | gray, dark or two-colored things |
# | The same, with several colors | back-projection (2) | a larger ROI | colors that the ROI lacks |
# | Regions that look alike, with edges between them | random walker (3) | seeds in each | texture, sparse seeds |
# | Heavy noise of a known law | parametric snake (4) | the law | a wrong law |
# | Heavy noise of an unknown law | nonparametric snake (5) | nothing | shading, a many-colored object |
# | The same, with straight sides or three regions | polygon snake (6) | the number of regions | fine, winding outlines |
# | Two textures, or radar | a feature, then a snake (7) | the feature | a feature that both regions share |
# | One particular thing in an everyday photo | `cut_out` (8) | a few strokes | camouflage, hair, glass |
#
# Whichever you choose, outline a few images yourself and measure the IoU before you trust it.
#
# **Where neural models do better.** Nothing in this course knows what a cup is. A network trained on
# many labeled images, such as Segment Anything, has learned what objects look like as wholes. It can
# often take a many-colored object from one click, leave out its shadow, and follow an outline where
# the colors on both sides agree. Others name what they find, with no click at all. For everyday
# photos in bulk, use one. The price is a large download, far more computing, and mistakes that are
# hard to explain, above all on images unlike those it was trained on. The methods here need no
# training data, and when they fail you can say why.
#
# ## Key points
#
# - Color says *what*, and the walker says *where*. One extra edge per pixel joins them in one system.
# - Whitening fits the measure of color to the photo.
# - Keeping only the pieces that hold a stroke removes specks and holes, real holes included.
# - Decide on a small copy, and spend the full resolution on the outline alone.
# - No method wins everywhere. Choose by what sets your object apart.
#
# ## References
#
# - L. Grady, "Multilabel random walker image segmentation using prior models", *CVPR*, 2005, adds the
#   edges of step 3.
# - C. Rother, V. Kolmogorov and A. Blake, "GrabCut", *SIGGRAPH*, 2004, alternates between fitting
#   colors and segmenting.
# - A. Kirillov and others, "Segment Anything", *ICCV*, 2023.
# - The coffee is by Rachel Michetti, and the cameraman by Lav Varshney (both CC0).

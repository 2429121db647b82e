# %% [markdown]
# # 15 · Learning from strokes
#
# **90 minutes.** You need lesson 0. Lesson 13 explains the filters that we use, but is not required.
#
# Nobody wants to paint each of a thousand images. Here you paint one, and the computer learns a
# rule that labels each pixel of the rest. Such a rule is called a pixel classifier, or simply a
# model. After this lesson you can **train** a pixel classifier, **test** it fairly, **recognize**
# overfitting, **score** a boundary, and **judge** when to turn to a neural network.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage import color, segmentation
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import jaccard_score
from sklearn.tree import DecisionTreeClassifier

from segtools import load_image
from segtools.course.folders import measure_folder
from segtools.exercises import learning as check
from segtools.exercises import lesson_file
from segtools.plots import show
from segtools.widgets import explore

# %% [markdown]
# ## Paint one image, and label another
#
# These scanning electron micrographs show nerve fibers in a rat's spinal cord, cut across. Each
# fiber is a dark axon in a bright sheath of myelin. The strokes mark background in blue (label 1),
# myelin in orange (label 2, whose button says "object") and axons in green (label 3). They are on
# rat 6. The last panel shows rat 8, which has no strokes at all. Most fibers come out well, though
# some dark background is taken for axon. We will read the code in a moment.
#
# **Predict:** choose label 3, and paint along some bright myelin. What happens to the other rat?
#
# <details><summary>Answer</summary>
#
# Green spreads far beyond its axons. A stroke is an example of what a label looks like, so it
# changes the rule for every pixel of every image. Press **Undo** to take the bad example back.
#
# </details>

# %%
rat6, rat8 = load_image(lesson_file("rat6.png")), load_image(lesson_file("rat8.png"))
strokes = load_image(lesson_file("rat6-strokes.png"))
TINTS = np.array([(0, 0, 0), (86, 180, 233), (230, 159, 0), (0, 158, 115), (204, 121, 167)]) / 255


def describe(image):
    gray = np.atleast_3d(image).mean(axis=2)
    gray = (gray - gray.mean()) / gray.std()
    blurs = [ndimage.gaussian_filter(gray, sigma) for sigma in (1, 2, 4, 8)]
    edges = [sigma * ndimage.gaussian_gradient_magnitude(gray, sigma) for sigma in (1, 2, 4, 8)]
    return np.dstack(blurs + edges)


def train(model, image, seeds):
    if len(np.unique(seeds[seeds > 0])) < 2:
        raise ValueError("Paint two labels or more.")
    return model.fit(describe(image)[seeds > 0], seeds[seeds > 0])


def apply(model, image):
    return model.predict(describe(image).reshape(-1, 8)).reshape(image.shape[:2]).astype(int)


def tinted(image, labels):
    return color.gray2rgb(image / 255) * 0.55 + TINTS[labels] * 0.45


def learn(image, seeds):
    model = train(LogisticRegression(class_weight="balanced"), image, seeds)
    return {"This rat": apply(model, image), "Another rat": tinted(rat8, apply(model, rat8))}


first = explore(learn, rat6, strokes)
first

# %% tags=["claim"]
from segtools import Stroke, rasterize

truth6, truth8 = (load_image(lesson_file(f"nerves-truth/rat{n}.png")) for n in (6, 8))
on_myelin = rasterize([Stroke([(30, 110), (25, 135), (45, 165), (80, 170)], 3)], rat6.shape)
misled = np.where(on_myelin, 3, strokes)
before, after = (
    np.mean(
        apply(train(LogisticRegression(class_weight="balanced"), rat6, each), rat8)[truth8 != 3]
        == 3
    )
    for each in (strokes, misled)
)
taught = apply(train(LogisticRegression(class_weight="balanced"), rat6, strokes), rat8)
assert np.mean((taught == truth8)[truth8 > 1]) > 0.75 and np.mean(taught[truth8 == 1] == 3) > 0.05
assert after > before + 0.1

# %% [markdown]
# ## Each pixel becomes a list of numbers
#
# A **feature** is a number that describes a pixel. Its gray value is one, but gray alone cannot
# tell a small axon from the background, which is about as dark. We need to know what lies around.
#
# So `describe` gives each pixel eight features. Four come from a Gaussian filter, which blurs the
# image by averaging each pixel with its neighbors, out to about σ = 1, 2, 4 or 8 pixels. The other
# four say how steeply each of those blurs changes, which is large near an edge. First we subtract
# the image's mean and divide by its standard deviation, so that turning up the brightness or
# contrast of the whole image changes nothing.

# %%
features = describe(rat6)
figure, panels = plt.subplots(1, 4, figsize=(11, 3.3), layout="constrained", sharey=True)
titles = {0: "Blur, σ = 1", 3: "Blur, σ = 8", 4: "Edges, σ = 1", 6: "Edges, σ = 4"}
for axes, (index, title) in zip(panels, titles.items(), strict=True):
    shown = axes.imshow(features[..., index], cmap="gray")
    figure.colorbar(shown, location="bottom", label="standard deviations")
    axes.set(title=title, xlabel="column")
panels[0].set(ylabel="row")
show(
    figure,
    caption="Four of the eight features. The narrow filters keep fine detail, and the wide "
    "ones describe a pixel's surroundings.",
    alt="The nerve fibers, sharp and blurred, and their edges as thin and as thick bright rings.",
)

# %% [markdown]
# The painted pixels, each with its features and its label, are the **training set**. To train a
# model is to adjust it until it gives those labels from those features, as nearly as it can. Our
# `train` does that, and `apply` then asks the model for every pixel's label.
#
# ## Training on six pixels
#
# Take six pixels with one feature $x$, and write $y = 1$ for myelin and $y = 0$ for anything else.
# **Logistic regression** multiplies the feature by a weight $w$ and adds an offset $b$. An S-shaped
# curve turns this weighted sum into the probability $p$ of myelin, which is near 0 for a very
# negative sum, and near 1 for a very positive one:
#
# $$p = \frac{1}{1 + e^{-(wx + b)}}$$
#
# We want the $w$ and $b$ that make the painted labels probable. So we count an error of $-\ln p$
# for each myelin pixel, and $-\ln(1 - p)$ for each other one. A myelin pixel adds only 0.1 if its
# $p$ is 0.9, but 2.3 if its $p$ is 0.1. We also add $w^2/2$, which discourages a huge weight and
# the overconfident curve that it gives. Call the total $E$.
#
# Which way should $w$ and $b$ move to lower $E$? The S-shaped curve has the slope $p(1 - p)$, so by
# the chain rule, either kind of error grows with the weighted sum at the rate $p - y$. Adding up
# the pixels gives the two slopes of $E$, which you may take on trust:
#
# $$\frac{\partial E}{\partial w} = \sum (p - y)\,x + w \qquad \frac{\partial E}{\partial b} = \sum (p - y)$$
#
# Training takes small steps downhill, here 0.2 times each slope, until $E$ falls no further. This
# is called gradient descent.

# %% tags=["nbval-check-output"]
x = np.array([-1.5, -0.8, 0.3, 0.1, 0.9, 1.4])
y = np.array([0, 0, 0, 1, 1, 1])

w = b = 0.0
for _ in range(200):
    p = 1 / (1 + np.exp(-(w * x + b)))
    w -= 0.2 * (np.sum((p - y) * x) + w)
    b -= 0.2 * np.sum(p - y)
print(f"w = {w:.2f}, b = {b:.2f}, probabilities of myelin: {p.round(2)}")

library = LogisticRegression().fit(x[:, None], y)
assert np.allclose(p, library.predict_proba(x[:, None])[:, 1], atol=0.001)

# %% tags=["claim"]
assert x[2] > x[3] and np.allclose(p[2:4], 0.5, atol=0.06)
on_gray = LogisticRegression(class_weight="balanced")
on_gray.fit(features[strokes > 0][:, :1], strokes[strokes > 0])
small_axons = (truth6 == 3) & ~ndimage.binary_opening(truth6 == 3, iterations=6)
assert np.mean(on_gray.predict(features[small_axons][:, :1]) == 1) > 0.5

# %% [markdown]
# The third pixel is brighter than the fourth, yet only the fourth is myelin. So no rising curve
# gets both right, and the model is suitably unsure of them. With eight features there are eight
# weights. With three labels, each label has its own weights and offset, and the label with the
# highest sum wins. That is all that `learn` does. Its option `"balanced"` makes each label count
# equally, however much of it you painted.
#
# ## A fair test
#
# A model can do well on its strokes just by remembering them. To learn how it will do on new
# images, we score it on a **test set**: images with known labels that took no part in making it.
# The people who published these micrographs labeled every pixel, and we take their labels as the
# truth. Our score is lesson 0's IoU, the pixels in both masks over the pixels in either. We compute
# it for each of the three labels, and average.
#
# Another kind of model, the decision tree, shows why this matters. It asks a question such as "is
# feature 3 above 0.4?", and then, depending on the answer, another, until it names a label.
# Training chooses the questions. Its depth is the number of questions that it may ask about one
# pixel.
#
# **Predict:** we score the tree on its own strokes, and on all of rat 8. As the depth grows from 1
# to 16, what happens to each score?
#
# <details><summary>Answer</summary>
#
# The score on the strokes climbs to a perfect 1. The score on the other rat rises at first, and
# then stops, far below.
#
# </details>


# %%
def mean_iou(labels, truth):
    return jaccard_score(truth.ravel(), labels.ravel(), average="macro")


truth8 = load_image(lesson_file("nerves-truth/rat8.png"))


def grow_tree(image, seeds, depth=2):
    tree = train(DecisionTreeClassifier(max_depth=depth, random_state=0), image, seeds)
    here, there = apply(tree, image), apply(tree, rat8)
    return {
        "This rat": here,
        "Another rat": tinted(rat8, there),
        "Mean IoU on the strokes": round(mean_iou(here[seeds > 0], seeds[seeds > 0]), 2),
        "On the other rat": round(mean_iou(there, truth8), 2),
    }


trees = explore(grow_tree, rat6, strokes, depth=(1, 16))
trees

# %%
depths = [1, 2, 3, 4, 6, 8, 12, 16]
grown = [grow_tree(rat6, strokes, depth) for depth in depths]
on_strokes = [each["Mean IoU on the strokes"] for each in grown]
on_rat8 = [each["On the other rat"] for each in grown]
regression = train(LogisticRegression(class_weight="balanced"), rat6, strokes)
plain = mean_iou(apply(regression, rat8), truth8)

figure, axes = plt.subplots(figsize=(6, 3.2), layout="constrained")
axes.plot(depths, on_strokes, "o-", label="tree, on its strokes")
axes.plot(depths, on_rat8, "s-", label="tree, on the other rat")
axes.axhline(plain, color="black", linestyle="--", label="regression, on the other rat")
axes.set(xlabel="depth of the tree", ylabel="mean IoU", ylim=(0, 1.05))
axes.legend()
show(
    figure,
    caption=f"The deepest tree scores {on_strokes[-1]:.2f} on its strokes, but {on_rat8[-1]:.2f} on "
    f"the other rat. Logistic regression scores {plain:.2f} there.",
    alt="One curve rises to 1. The other levels off near one half, under a dashed line.",
)

# %% tags=["claim"]
assert on_strokes == sorted(on_strokes) and on_strokes[-1] == 1
assert on_rat8[0] + 0.1 < on_rat8[3] and np.ptp(on_rat8[3:]) < 0.05 and max(on_rat8) < plain < 0.7

# %% [markdown]
# Beyond a depth of about four, the further questions fit accidents of these particular strokes, and
# gain almost nothing elsewhere. This is **overfitting**, and it can even make a model worse on new
# images. The program ilastik softens it by letting many different trees vote, in what is called a
# random forest.
#
# Notice that we have just used rat 8 to choose between models. Its score now flatters the winner,
# which may have won by luck. Images that guide such choices are called a **validation set**. The
# test set must be other images again, which we look at only when the choosing is over.
#
# ## A whole folder
#
# `fit_classifier` is this course's ready-made version of `learn`. It is logistic regression too,
# on more features, which include color and texture. We train it on the same strokes, and test it
# on a folder of four more rats.

# %%
from segtools import fit_classifier

model = fit_classifier(rat6, strokes)


def test(path):
    image, truth = load_image(path), load_image(lesson_file(f"nerves-truth/{path.name}"))
    labels = model.segment(image).labels
    return image, labels, truth


tested = measure_folder(lesson_file("nerves"), test)
figure, panels = plt.subplots(3, 4, figsize=(10, 8), layout="constrained", sharex=True, sharey=True)
for (top, middle, bottom), name in zip(panels.T, tested, strict=True):
    image, labels, truth = tested[name]
    top.imshow(image, cmap="gray", vmin=0, vmax=255)
    middle.imshow(TINTS[labels])
    bottom.imshow(TINTS[truth])
    top.set(title=name)
    middle.set(title=f"model: mean IoU {mean_iou(labels, truth):.2f}")
    bottom.set(title="truth", xlabel="column")
plt.setp(panels[:, 0], ylabel="row")
show(
    figure,
    caption="Background is blue, myelin orange and axon green. Rats 3 and 7 score worst. In rat 3, "
    "patches of the dark background are taken for axons. In rat 7, the middle of the giant axon is "
    "taken for background.",
    alt="Four micrographs above the model's labels and the true ones. The second is darker, and "
    "the fourth has one giant fiber.",
)

# %% tags=["claim"]
scores = {name: mean_iou(labels, truth) for name, (_, labels, truth) in tested.items()}
truth3 = load_image(lesson_file("nerves-truth/rat3.png"))
assert set(sorted(scores, key=scores.get)[:2]) == {"rat3.png", "rat7.png"}
assert np.mean(tested["rat3.png"][1][truth3 == 1] == 3) > 0.2
assert np.mean(tested["rat7.png"][1][90:160, :30] == 1) > 0.8
dark_rat = tested["rat3.png"][0]
assert np.median(rat6[strokes == 3]) < np.median(rat6[strokes == 1])
assert np.median(dark_rat[truth3 == 3]) > np.median(dark_rat[truth3 == 1])

# %% [markdown]
# ## Where it fails
#
# Our strokes taught that axons are darker than the background, but in rat 3 the background is the
# darker of the two. No change of overall brightness undoes that. Nor did we paint an axon as large
# as rat 7's. Such a difference between the training images and the later ones is called **domain
# shift**. A new microscope, magnification or batch of stain can cause it, and the model gives no
# warning. The remedy is to paint an image of the new kind as well. Here is a second field of view
# from rat 3, with strokes.
#
# **Predict:** when you tick the box, these strokes join the training set. Will they help
# with rat 3's first field, which nobody painted? Will they harm rat 8?
#
# <details><summary>Answer</summary>
#
# Rat 3 gains nearly 0.1, and rat 8 hardly changes. But rat 3 has now helped to make the model, so
# it is no longer a fair test of how the model does on a new animal.
#
# </details>

# %%
rat3 = load_image(lesson_file("nerves/rat3.png"))
truth3 = load_image(lesson_file("nerves-truth/rat3.png"))


def add_examples(image, seeds, use_these_strokes=False):
    model = fit_classifier([rat6, image], [strokes, seeds * use_these_strokes])
    third, eighth = model.segment(rat3), model.segment(rat8)
    return {
        "Rat 3, first field": tinted(rat3, third.labels),
        "Rat 8": tinted(rat8, eighth.labels),
        "Mean IoU on rat 3": round(mean_iou(third.labels, truth3), 2),
        "On rat 8": round(mean_iou(eighth.labels, truth8), 2),
    }


second = load_image(lesson_file("rat3-second.png"))
more_strokes = load_image(lesson_file("rat3-second-strokes.png"))
shift = explore(add_examples, second, more_strokes, use_these_strokes=False)
shift

# %% tags=["claim"]
off, on = (add_examples(second, more_strokes, each) for each in (False, True))
gain, loss = on["Mean IoU on rat 3"] - off["Mean IoU on rat 3"], off["On rat 8"] - on["On rat 8"]
assert 0.06 < gain < 0.11 and abs(loss) < 0.03

# %% [markdown]
# ## Scoring a boundary
#
# IoU counts pixels, so large objects dominate it. If you care about outlines, score the outlines.
# Call a boundary pixel matched if the other mask's boundary passes within a tolerance, here two
# pixels. Let $P$, the precision, be the matched share of the found boundary, and $R$, the recall,
# the matched share of the true one. The **boundary F1** is $2PR/(P + R)$, which is high only if
# both are. To find the matches we use the distance transform, which gives each pixel its distance
# to the nearest False pixel. So for `~true`, it is the distance to the true boundary. We try the
# score on two deliberately spoiled copies of rat 5's true axons.


# %%
def boundary_f1(mask, truth, tolerance=2):
    found, true = (segmentation.find_boundaries(each, mode="inner") for each in (mask, truth))
    precision = np.mean(ndimage.distance_transform_edt(~true)[found] <= tolerance)
    recall = np.mean(ndimage.distance_transform_edt(~found)[true] <= tolerance)
    return 2 * precision * recall / (precision + recall)


axons = load_image(lesson_file("nerves-truth/rat5.png")) == 3
numbered, _ = ndimage.label(axons)
spoiled = {
    "One pixel too thin": ndimage.binary_erosion(axons, border_value=1),
    "Small axons lost": axons & (np.bincount(numbered.ravel())[numbered] > 180),
}

figure, panels = plt.subplots(1, 2, figsize=(8, 4.4), layout="constrained", sharey=True)
for axes, (name, mask) in zip(panels, spoiled.items(), strict=True):
    iou, f1 = jaccard_score(axons.ravel(), mask.ravel()), boundary_f1(mask, axons)
    axes.imshow(color.label2rgb(1 * axons + mask, colors=["darkorange", "white"]))
    axes.set(title=f"{name}\nIoU {iou:.2f}, boundary F1 {f1:.2f}", xlabel="column")
panels[0].set(ylabel="row")
show(
    figure,
    caption="Missed pixels are orange. IoU rates the two masks about equally, while the boundary F1 "
    "forgives the thin rim and notices the lost axons.",
    alt="White axons with thin orange rims, and white axons among many small, wholly orange ones.",
)

# %% tags=["claim"]
ious = [jaccard_score(axons.ravel(), mask.ravel()) for mask in spoiled.values()]
f1s = [boundary_f1(mask, axons) for mask in spoiled.values()]
assert abs(ious[0] - ious[1]) < 0.02 and f1s[0] > 0.98 and f1s[1] < 0.87

# %% [markdown]
# Neither score is the right one for every purpose. The first mask would spoil a study of axon
# areas, and the second would spoil a count. Choose the score that notices the errors that matter
# to your question.
#
# ## U-Net, Cellpose and SAM
#
# We chose the filters, and trained only the last step. A neural network is a model with many layers
# of filters, each working on the results of the one before. Gradient descent trains them all, with
# millions of weights. That lets it recognize shapes, which our features barely can.
#
# | Network | What it needs from you | What it gives |
# |---|---|---|
# | U-Net | carefully labeled images, and usually a graphics card to train on | a label for each pixel |
# | Cellpose | often nothing, as it comes trained on many kinds of cells | each cell apart, even where they touch |
# | Segment Anything (SAM) | a click or a box for each object; it comes trained on photographs | that object's mask, with no name for it |
#
# On images like those that they were trained on, these usually beat the methods of this course,
# often by far. For crowded cells, try Cellpose first. Strokes are worth trying when no trained
# network knows your subject, and you have minutes to spend on labels. Networks overfit and suffer
# from domain shift too, so whichever you use, label a few of your own images and test it.
#
# ## Exercises
#
# ### 1. Mean IoU (easy)
#
# Write the score yourself, with NumPy alone. Both arrays hold the labels 1, 2 and 3, and each of
# these occurs in `truth`.


# %%
def my_mean_iou(labels, truth):
    # BEGIN SOLUTION
    pairs = [(labels == k, truth == k) for k in (1, 2, 3)]
    return np.mean([np.sum(found & true) / np.sum(found | true) for found, true in pairs])
    # END SOLUTION


# %%
check.mean_iou(my_mean_iou)

# %% [markdown]
# ### 2. Apply a model (medium)
#
# `features` has the shape (rows, columns, features). `weights` has one row for each label, and
# `offsets` has one number for each. At each pixel, a label's weighted sum adds up weight times
# feature over all the features, plus that label's offset. The highest sum wins. Return the image of
# winning labels, counted from 1. Use NumPy alone.


# %%
def winning_labels(features, weights, offsets):
    # BEGIN SOLUTION
    return np.argmax(features @ weights.T + offsets, axis=2) + 1
    # END SOLUTION


# %%
check.winning_labels(winning_labels)

# %% [markdown]
# ### 3. The worst miss (hard)
#
# Another score for boundaries is the Hausdorff distance. For every pixel of either boundary, find
# the distance to the nearest pixel of the other, and return the largest of them all. `found` and
# `true` are Boolean images of the two boundaries. You may use `ndimage.distance_transform_edt`.


# %%
def hausdorff(found, true):
    # BEGIN SOLUTION
    to_true, to_found = (ndimage.distance_transform_edt(~each) for each in (true, found))
    return max(to_true[found].max(), to_found[true].max())
    # END SOLUTION


# %%
check.hausdorff(hausdorff)

# %% [markdown]
# ### 4. Experiment: a test that is too easy (medium)
#
# A colleague has no labeled images to spare. She trains a tree on a random half of her painted
# pixels, and tests it on the other half. Run her test. Why does it promise so much more than the
# tree delivers on rat 8, and what should she do?

# %%
half = np.random.default_rng(0).random(strokes.shape) < 0.5
tree = train(DecisionTreeClassifier(random_state=0), rat6, strokes * half)
held_back = (strokes > 0) & ~half
promised = mean_iou(apply(tree, rat6)[held_back], strokes[held_back])
print(f"On the other half: {promised:.2f}. On rat 8: {mean_iou(apply(tree, rat8), truth8):.2f}.")

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# Almost every test pixel lies next to a training pixel, and blurring gives neighbors nearly the
# same features, so remembering is enough to pass. Strokes also keep to the easy middles of things,
# and one image cannot reveal a domain shift. She should hold back whole images, from other animals,
# and label every pixel in at least a small part of each.
# <!-- END SOLUTION -->

# %% tags=["claim"]
assert promised > mean_iou(apply(tree, rat8), truth8) + 0.3

# %% [markdown]
# ## Your own images
#
# Press **Upload**, and paint two labels or more. Begin with a few short strokes, and add others
# only where the result is wrong.

# %% tags=["image"]
photo = rat6  # or: load_image("mine.jpg")


# %%
def classify(image, seeds):
    return fit_classifier(image, seeds).segment(image)


mine = explore(classify, photo, strokes if photo is rat6 else ())
mine

# %% [markdown]
# The next cell applies what you taught to a folder. Its images must have the same channels and
# magnification as the one that you painted.

# %%
folder = lesson_file("nerves")  # or: "my images"
my_model = fit_classifier(mine.image, mine.seeds) if mine.has_result else None  # from the explorer


def share_of_label_2(path):  # by the explorer's model
    if my_model is None:
        raise ValueError("Paint two labels or more in the explorer first.")
    return np.mean(my_model.segment(load_image(path)).labels == 2)


shares = measure_folder(folder, share_of_label_2)
for name, share in shares.items():
    print(f"{name:24} label 2 covers {share:.1%}")

# %% [markdown]
# To keep the numbers, paste this into a new cell.
#
# ```python
# from segtools import save_table
#
# save_table("shares.csv", {"file": list(shares), "share": list(shares.values())})
# ```
#
# ## Key points
#
# - A pixel classifier learns a rule from features to labels, so strokes on one image label others.
# - A score on the training set proves little. Choose on a validation set, and report on a test set
#   of whole, separate images.
# - A model knows only images like those that it was trained on. Paint some of each kind.
# - IoU and the boundary F1 notice different errors.
#
# ## References
#
# - S. Berg and colleagues, "ilastik: interactive machine learning for (bio)image analysis", *Nature
#   Methods*, 2019.
# - O. Ronneberger, P. Fischer and T. Brox, "U-Net", MICCAI, 2015. C. Stringer and colleagues,
#   "Cellpose", *Nature Methods*, 2021. A. Kirillov and colleagues, "Segment Anything", ICCV, 2023.
# - The micrographs and their labels are from A. Zaimi and colleagues, "AxonDeepSeg", *Scientific
#   Reports* 8, 2018 (© 2020 ivadomed, under the MIT license in "axons-LICENSE.txt").
#   The preset strokes are simulated from those labels.
#
# Next: [16 · Cells and error bars](16_cells_and_error_bars.ipynb)

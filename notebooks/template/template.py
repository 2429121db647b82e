# %% [markdown]
# # How much is covered?
#
# **15 minutes.** You need lesson 0. After this lesson you can **measure** the share of an image
# that objects cover, and **say** how it depends on the threshold.

# %%
from segtools import load_image
from segtools.exercises import checks as check
from segtools.exercises import lesson_file
from segtools.widgets import explore

photo = load_image(lesson_file("grains.png"))

# %% [markdown]
# The image shows simulated grains. Move the slider until the mask holds them and nothing else.


# %%
def brighter(image, threshold=100):
    return image > threshold


explore(brighter, photo, threshold=(0, 255))

# %% tags=["claim"]
assert 0.1 < brighter(photo).mean() < 0.5

# %% [markdown]
# ## Exercise 1 (easy)
#
# Write `coverage`, which returns the share of the pixels that are brighter than `threshold`, as a
# number from 0 to 1.


# %%
def coverage(image, threshold):
    # BEGIN SOLUTION
    return (image > threshold).mean()
    # END SOLUTION


# %%
check.coverage(coverage)

# %% [markdown]
# ## Exercise 2 (medium)
#
# Find a threshold at which between 20% and 30% of `photo` is covered.

# %%
threshold = 110  # SOLUTION

# %%
check.quarter(threshold)

# %% [markdown]
# ## Exercise 3
#
# Why does the coverage change slowly for thresholds near 110, and fast near 60?

# %% [markdown] tags=["written"]
# <!-- BEGIN SOLUTION -->
# Its slope is the height of the histogram. Most of the background has values near 60, while only
# the grains' blurred rims have values near 110.
# <!-- END SOLUTION -->

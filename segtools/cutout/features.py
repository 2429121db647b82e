"""Features for `cut_out`: from a bank of filters, or from a pretrained neural network."""

import functools
import math
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage

from segtools.cutout.levels import WHITE, to_levels
from segtools.fast.cutout.pyramid import odd_shape
from segtools.fast.progress import interruptible
from segtools.files.pictures import to_8_bit
from segtools.inputs import as_channels, as_image, valid_pixels, with_no_data
from segtools.resizing import resample_labels, shrink

TEXTURE_PIXELS = 300_000
SCALES = (0.7, 1.4, 2.8)  # pixels
ANGLES = np.radians([0, 45, 90, 135])
POOLING = 12.0  # pixels

MODEL, MODEL_MEGABYTES = "facebook/dinov2-small", 88
REVISIONS = {MODEL: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}  # what lesson 12 was tested with
PATCHES = 1200
# DINOv2 was trained on colors that had been standardized with these.
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@interruptible
def texture_features(image: ArrayLike) -> np.ndarray:
    """Describe the texture around each pixel with a bank of 12 filters.

    Each filter is the derivative of a Gaussian, at one of three scales and along one of four
    directions. Its energy E is its squared response, averaged nearby, and the feature is
    log(1 + E / mean E).

    Returns
    -------
    (h, w, 12) array of float32
        By scale, then by direction: 0°, 45°, 90° and 135° from along the rows. An image of more
        than 300,000 pixels is reduced first. Pixels with no data are NaN.
    """
    photo = as_channels(image)
    shape = odd_shape(photo.shape, TEXTURE_PIXELS)
    gray = np.atleast_3d(shrink(to_levels(photo), shape)).mean(axis=2, dtype=np.float32) / WHITE
    energies = []
    for scale in SCALES:
        down, across = (scale * ndimage.gaussian_filter(gray, scale, n) for n in [(1, 0), (0, 1)])
        for angle in ANGLES:
            response = math.sin(angle) * down + math.cos(angle) * across
            energies.append(ndimage.gaussian_filter(np.square(response), POOLING))
    energy = np.dstack(energies)
    # The 1 in log(1 + x) keeps the faint noise of a smooth area from counting.
    return _without_missing(np.log1p(energy / (energy.mean() or 1)), photo)


def learned_features(image: ArrayLike, *, model: str | PathLike[str] = MODEL) -> np.ndarray:
    """Describe each patch of a photo with the pretrained network DINOv2 [1]_.

    This needs the `learned` extra. The first call downloads the model, 88 MB, from Hugging Face.
    Compute the features once per photo, and pass them to each call of `cut_out`.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
    model : str or path
        A DINOv2 model's name on Hugging Face, or a folder that holds its `config.json` and
        `model.safetensors`.

    Returns
    -------
    (h, w, 384) array of float32
        One vector for each of about 1,200 patches. Patches with no data are NaN.

    References
    ----------
    .. [1] M. Oquab and others, "DINOv2: Learning Robust Visual Features without Supervision", 2023.
    """
    photo = as_image(image)
    network = _load(str(model))
    import torch

    scale = math.sqrt(PATCHES / (photo.shape[0] * photo.shape[1]))
    rows, columns = (min(int(side * scale), PATCHES) | 1 for side in photo.shape[:2])
    size = columns * network.config.patch_size, rows * network.config.patch_size
    picture = Image.fromarray(to_8_bit(photo, stretch=True)).convert("RGB").resize(size)
    pixels = ((np.asarray(picture) / 255 - MEAN) / STD).astype(np.float32)
    # The network answers a mirror image differently. So it always sees the darker side on the left.
    way = 1 if pixels.sum(axis=(0, 2)) @ np.linspace(-1, 1, size[0]) >= 0 else -1
    with torch.inference_mode():
        batch = torch.tensor(pixels[:, ::way].transpose(2, 0, 1)[None].copy())
        tokens = network(batch).last_hidden_state[0, -rows * columns :].numpy()
    return _without_missing(tokens.reshape(rows, columns, -1)[:, ::way], photo)


@functools.cache
def _load(model: str) -> Any:
    try:
        import torch  # noqa: F401  (transformers imports without it, and fails later)
        from huggingface_hub import try_to_load_from_cache
        from transformers import AutoModel
        from transformers.utils import logging
    except ImportError as error:
        raise ImportError(
            "learned_features needs PyTorch and transformers. In a notebook, run "
            "%pip install torch transformers and restart the kernel, or install the project with "
            'pip install ".[learned]". That cannot work on an Intel Mac, for which PyTorch has '
            "no current release: use Colab there. texture_features needs neither."
        ) from error
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # a notebook shows them in red, like errors
    try:
        pin = {"revision": REVISIONS.get(model, "main")}
        is_here = Path(model).is_dir() or try_to_load_from_cache(model, "model.safetensors", **pin)
        if not is_here:
            size = f" ({MODEL_MEGABYTES} MB)" if model == MODEL else ""
            print(f"Downloading {model}{size} from Hugging Face. This happens once.", flush=True)
        return AutoModel.from_pretrained(model, local_files_only=bool(is_here), **pin)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not load the model {model}. Check your connection. To work without one, copy "
            f"config.json and model.safetensors from https://huggingface.co/{MODEL} into a folder, "
            'and call learned_features(image, model="that folder").'
        ) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _without_missing(features: np.ndarray, photo: np.ndarray) -> np.ndarray:
    return with_no_data(features, ~resample_labels(valid_pixels(photo), features.shape))

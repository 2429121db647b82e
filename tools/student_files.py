"""The files that a lesson may suppose a student to have, and the images that a student uploads."""

from pathlib import Path

import nibabel
import numpy as np
import tifffile
from PIL import Image

from segtools import sample

FOLDER = "my images"


def write_files(home: Path) -> None:
    # No lesson's own image has this size, and it is smaller than most, so fixed positions miss it.
    photo = sample("chelsea")[20:281, 90:293]
    nuclei = _deep(sample("nuclei")[:160, :200])
    Image.fromarray(photo).save(home / "mine.jpg", quality=95)
    _write_tiff(home / "mine.tif", nuclei, 0.5)
    volume = sample("camera")[100:196, 160:320].reshape(12, 32, 40)
    nibabel.Nifti1Image(volume.T, np.diag([1.0, 1, 3, 1])).to_filename(home / "mine.nii.gz")

    folder = home / FOLDER
    folder.mkdir()
    Image.fromarray(photo[::2, ::2]).save(folder / "cat.JPG")
    Image.fromarray(sample("coins")[:150, :200]).save(folder / "coins.png")
    (folder / "broken.jpg").write_bytes((home / "mine.jpg").read_bytes()[:300])
    _write_tiff(folder / "fine.tif", nuclei, 0.25)
    _write_tiff(folder / "coarse.tif", nuclei[::2, ::2], 0.5)
    _write_tiff(folder / "channels.tif", np.stack([nuclei, nuclei[::-1]]), 0.25, "CYX")
    tifffile.imwrite(folder / "deep.tif", _deep(sample("coffee")[::4, ::4]), photometric="rgb")


def uploads(dimensions: int) -> dict[str, np.ndarray]:
    """Images or volumes of every kind, small and each of another size."""
    color, gray = sample("chelsea")[::5, ::5], sample("coins")[::4, ::6]
    images = {
        "gray": gray,
        "color": color,
        "16-bit": _deep(gray.T),
        "16-bit color": _deep(color[:50, :70]),
        "two-channel": np.dstack([_deep(gray), _deep(gray[::-1])])[:64, :48],
    }
    if dimensions == 2:
        return images
    return {
        kind: np.stack([np.roll(image[::2, ::2], plane, axis=0) for plane in range(9)])
        for kind, image in images.items()
    }


def _deep(image: np.ndarray) -> np.ndarray:
    """The 12 bits that a camera fills of 16."""
    return np.round(image * (4095 / image.max())).astype(np.uint16)


def _write_tiff(path: Path, pixels: np.ndarray, micrometers: float, axes: str = "YX") -> None:
    metadata = {"axes": axes, "unit": "um"}
    tifffile.imwrite(
        path, pixels, imagej=True, resolution=(1 / micrometers,) * 2, metadata=metadata
    )

"""Sample images. All work offline, and `CREDITS` says where each comes from."""

from pathlib import Path

import numpy as np

from segtools import files
from segtools.inputs import check_choice

# All but the brain, the nuclei and the radar coast ship inside scikit-image.
CREDITS = {
    "astronaut": "Eileen Collins. NASA, public domain.",
    "brain": "MRI at 2 mm. ICBM152 2009a, © 1993–2004 Louis Collins, McGill University.",
    "brain_ventricles": "Derived by rule from that template's tissue maps, under its terms.",
    "brick": "CC0Textures, CC0.",
    "camera": "Lav Varshney, CC0.",
    "cell": "Paul Müller and colleagues, CC0.",
    "chelsea": "Stéfan van der Walt, CC0.",
    "coffee": "Rachel Michetti, CC0.",
    "coins": "Brooklyn Museum Collection, no known copyright restrictions.",
    "grass": "linolafett, CC0.",
    "gravel": "CC0Textures, CC0.",
    "horse": "Andreas Preuss, CC0.",
    "hubble_deep_field": "NASA, public domain.",
    "immunohistochemistry": "Center for Microscopy and Molecular Imaging, no known restrictions.",
    "nuclei": "2018 Data Science Bowl (Caicedo and colleagues, 2019), CC0.",
    "nuclei_truth": "Labeled by the Carpenter lab at the Broad Institute, CC0.",
    "radar_coast": "Labrador. Contains modified Copernicus Sentinel data 2014–2023.",
    "retina": "Mikael Häggström, CC0.",
    "rocket": "SpaceX, public domain.",
    "text": "Wikipedia's Corner.png, public domain.",
}


def sample(name: str) -> np.ndarray:
    """A sample image by name, such as "astronaut" or "coins". `CREDITS` lists them all."""
    check_choice(name, "name", CREDITS)
    if name == "radar_coast":
        return files.load_image(bundled_folder("data") / "labrador_sentinel1.tif")
    if name.startswith("nuclei"):
        path = sample_folder(name.replace("_", "-")) / "crowded.png"
        return files.load_image(path) if name == "nuclei" else files.load_labels(path)
    if name.startswith("brain"):
        return files.load_volume(bundled_folder("data") / f"{name.replace('_', '-')}.nii.gz").values
    import skimage.data

    return getattr(skimage.data, name)()


def sample_folder(name: str) -> Path:
    """A folder of six images of "nuclei", or of their true labels, "nuclei-truth"."""
    check_choice(name, "name", ["nuclei", "nuclei-truth"])
    return bundled_folder("data") / name


def bundled_folder(name: str) -> Path:
    """`data` or `notebooks`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name

"""Where the folders that travel with the package are."""

from pathlib import Path


def bundled_folder(name: str) -> Path:
    """`data` or `notebooks`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name

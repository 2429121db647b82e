"""Classical image segmentation, written to be read. Coordinates are (row, column)."""

import lazy_loader

# The public names are listed in __init__.pyi, and each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

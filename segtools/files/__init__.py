"""Reading pictures, volumes and labels, and writing results."""

import lazy_loader

# The decoders are slow to import, so each name in __init__.pyi loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

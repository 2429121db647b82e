"""The explorers: draw on an image in a notebook, and watch a method answer."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

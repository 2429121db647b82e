"""The explorers: draw on an image in a notebook, and watch a method answer."""

import lazy_loader

from segtools import exercises

__path__ += exercises.__path__  # an explorer that one lesson alone shows lies with that lesson
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

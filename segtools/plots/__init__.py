"""Figures for the lessons. The same panels show live in a widget and still in a figure."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

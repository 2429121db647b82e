"""The class that every explorer extends."""

from IPython.display import display

from segtools.shapes import Shapes
from segtools.widgets.machinery.canvas import Canvas
from segtools.widgets.machinery.experiment import Experiment, Files, Hint
from segtools.widgets.machinery.still import WITHOUT_PHOTO, stand_in, still_bundle
from segtools.widgets.machinery.view import View
from segtools.widgets.machinery.workspace import ImageSource
from segtools.widgets.wire import Json

__all__ = ["Explorer", "Files", "Hint", "ImageSource", "Shapes"]
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Explorer(Experiment):
    """An image to draw on, with a method that answers each gesture and each control.

    Large photos are explored at a working size. `image`, `shapes`, `roi`, `seeds`, `labels` and
    `mask` always speak of the full size, and so do downloads.

    A subclass passes its controls to the constructor and defines `solve` and `show`.
    docs/explorers.md describes the rest.
    """

    _view: View | None = None

    @property
    def view(self) -> View:
        """The link to the browser. What the explorer holds when it is made is the `example`."""
        if self._view is None or self._view.is_closed:
            self.example, self.past, self.undone = self.work, [], []
            self._view = View(self)
            self._view.redraw()
        return self._view

    @property
    def widget(self) -> Canvas:
        """The ipywidget, for a layout of your own."""
        return self.view.canvas

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell to explore>"

    def _repr_mimebundle_(self, **_: object) -> tuple[Json, Json]:
        """The live widget, and a still picture for readers that cannot run it."""
        data, metadata = still_bundle(WITHOUT_PHOTO if self.view.holds_upload else self.frames[-1])
        live, host_metadata = self.widget._repr_mimebundle_() or ({}, {})
        shown = {_WIDGET_VIEW: live[_WIDGET_VIEW], "text/plain": repr(self)}
        return data | shown, metadata | host_metadata

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        display(data, metadata=metadata, raw=True)
        display(stand_in(data, metadata), metadata={"segtools-stand-in": True}, raw=True)

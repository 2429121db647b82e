"""What a saved notebook holds of an explorer: a still picture."""

import html

import numpy as np

from segtools.plots.figures import draw_figure, picture_bundle
from segtools.plots.layers import Photo
from segtools.plots.panels import Picture
from segtools.widgets.wire import Frame, Json

LARGEST_PICTURE = 370_000  # bytes; as base 64 it then fits a message that Colab delivers
_FOOTER = "A still picture of an explorer, which is live in a running notebook."
_BLANK = Photo(np.full((100, 600), 230, np.uint8))
WITHOUT_PHOTO = Frame([Picture("Your own image is left out of this picture", _BLANK)])

# JupyterLab shows an error for a widget of an earlier session, and ignores the picture beside it.
# This output, which follows the widget's, is hidden but in that case, and then covers the error.
_DEAD = ".jp-OutputArea-child:has(+ * .segtools-stand-in):not(:has(.segtools-canvas))"
_STAND_IN = f"""<style>
.jp-OutputArea-child:has(.segtools-stand-in) {{{{ display: none; }}}}
{_DEAD} {{{{ height: 0; overflow: hidden; display: block; visibility: hidden; }}}}
{_DEAD} + .jp-OutputArea-child {{{{ display: table; }}}}
{_DEAD} + * .segtools-stand-in {{{{ display: block !important; }}}}
</style><div class="segtools-stand-in" style="display: none">
<img src="data:image/png;base64,{{picture}}" alt="{{alt}}">
<p>Choose <b>Run ▸ Run All Cells</b> to explore. Your photo and drawing come back.</p></div>"""


def still_bundle(frame: Frame) -> tuple[Json, Json]:
    """The data and the metadata of the picture."""
    titles = "; ".join(panel.title for panel in frame.panels)
    alt = f"Still picture of an interactive explorer: {titles}."
    figure = draw_figure(frame.panels, frame.columns, frame.message, _FOOTER)
    return picture_bundle(figure, alt, LARGEST_PICTURE)


def stand_in(data: Json, metadata: Json) -> Json:
    """The output that shows a bundle's picture in place of its dead widget."""
    alt = html.escape(metadata["image/png"]["alt"])
    return {"text/html": _STAND_IN.format(picture=data["image/png"], alt=alt)}

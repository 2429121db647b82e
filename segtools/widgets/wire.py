"""Frames as the browser receives them: a JSON description, and arrays packed into a few stores."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import imagecodecs
import numpy as np

from segtools.plots import Dots, Heat, Line, Photo, Regions, Selection, Text
from segtools.plots.layers import Layer, Mark, Raster
from segtools.plots.panels import Panel, Picture

Json = dict[str, Any]
# The attributes from which the browser draws each kind of layer.
_DRAWN_FROM = {
    Photo: ("pixels", "values"),
    Regions: ("indices", "colors", "cased"),
    Heat: ("indices", "colors", "name", "low", "high"),
    Selection: ("indices", "ticks", "inverted", "veil", "square", "contrast"),
    Line: ("points", "color", "label", "opacity", "width", "dashed", "dotted", "filled", "upto"),
    Dots: ("points", "color", "label", "opacity", "size", "ringed"),
    Text: ("points", "color", "label", "opacity", "texts", "most"),
}


@dataclass(frozen=True)
class Frame:
    """What an explorer shows at one moment: panels over a line of text.

    The still picture has `columns` panels to a row. The browser arranges them to suit its window.
    """

    panels: Sequence[Panel]
    message: str = ""
    columns: int | None = None
    error: str = ""  # why there is no result


class SidePicture(Picture):
    """A picture of something other than the image. It is not drawn on, and does not zoom."""

    zooms = False


def encode(
    frames: Sequence[Frame], magnify: Callable[[Raster], Raster | None], **scene: object
) -> dict[str, bytes]:
    """The bytes of each store. The one named "description" holds the JSON.

    A store is sent only when it changes, so a stroke does not resend the photo, and a threshold
    does not resend the scores.
    """
    stores: dict[str, Any] = defaultdict(bytearray)
    arrays: dict[str, Json] = {}
    layers: list[Json] = []

    def stored(array: np.ndarray, store: str) -> Json:
        if store.endswith("photos"):  # as much as a readout needs
            is_short = array.dtype in (np.uint8, np.uint16)
            array = np.atleast_3d(array)[..., :8].astype(array.dtype if is_short else np.float32)
        data = array.tobytes()
        if (key := f"{store} {array.dtype} {array.shape} {checksum(data)}") not in arrays:
            arrays[key] = {"store": store, "start": len(stores[store]), "length": len(data)}
            stores[store] += data
        return {"key": key, "type": str(array.dtype), "shape": array.shape}

    def described(layer: Layer, prefix: str = "") -> Json:
        kind = next(kind for kind in _DRAWN_FROM if isinstance(layer, kind))
        store = "marks" if isinstance(layer, Mark) else "rasters"
        if kind is Photo:  # the first is the image, and the others may be results
            store = "other_photos" if layers else "photos"
        facts = {name: getattr(layer, name) for name in _DRAWN_FROM[kind]}
        for name, value in facts.items():
            if isinstance(value, np.ndarray):
                facts[name] = stored(value, prefix + store)
        return facts | {"kind": kind.__name__.lower()}

    @cache  # a replay repeats most layers
    def listed(layer: Layer, zooms: bool) -> int:
        detail = magnify(layer) if zooms and isinstance(layer, Raster) else None
        layers.append(described(layer) | {"detail": detail and described(detail, "zoomed_")})
        return len(layers) - 1

    def with_layers(panel: Panel) -> Json:
        rasters = [listed(raster, panel.zooms) for raster in panel.rasters]
        marks = [listed(mark, False) for mark in panel.marks]
        return vars(panel) | {"zooms": panel.zooms, "rasters": rasters, "marks": marks}

    shown = [{"panels": list(map(with_layers, f.panels)), "message": f.message} for f in frames]
    scene |= {"frames": shown, "layers": layers, "arrays": arrays}
    return {**stores, "description": json.dumps(scene, default=lambda x: x.tolist()).encode()}


def checksum(data: bytes) -> str:
    """Tells arrays apart, at a twentieth of the cost of SHA-256."""
    return f"{imagecodecs.deflate_crc32(data):08x}{imagecodecs.deflate_adler32(data):08x}"

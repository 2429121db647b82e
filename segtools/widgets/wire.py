"""Frames as the browser receives them: a JSON description, and arrays packed into a few stores."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import imagecodecs
import numpy as np

from segtools.plots.layers import (
    MOST_TEXTS,
    VEIL,
    VEIL_CONTRAST,
    VEIL_SQUARE,
    Heat,
    Layer,
    Mark,
    Photo,
    Raster,
    Selection,
    Text,
)
from segtools.plots.panels import Chart, Panel, Picture

Json = dict[str, Any]
WORTH_COMPRESSING = 32_000  # bytes; a browser unpacks less than this no sooner than it receives it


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


class Encoder:
    """Sorts arrays into stores. A store is sent only when it changes, so a stroke does not resend
    the photo, and a threshold does not resend the scores."""

    def __init__(self) -> None:
        self._stores: dict[str, dict[str, bytes]] = {}
        self._photos: dict[int, tuple[np.ndarray, str]] = {}  # digests, by the array's id

    def encode(
        self, frames: Sequence[Frame], magnify: Callable[[Raster], Raster | None], **scene: object
    ) -> dict[str, dict[str, bytes]]:
        """Each store's arrays by key. The store "description" holds the JSON."""
        self._previous, self._stores = self._stores, {"vectors": {}}
        self._known_photos, self._photos = self._photos, {}
        self._magnify = magnify
        self._layers: dict[int, tuple[int, Json]] = {}  # a replay repeats most layers
        scene["frames"] = [
            {"panels": [self._panel(panel) for panel in frame.panels], "message": frame.message}
            for frame in frames
        ]
        scene["layers"] = [described for _, described in self._layers.values()]
        scene["lengths"] = {
            name: {key: len(data) for key, data in store.items()}
            for name, store in self._stores.items()
        }
        text = json.dumps(scene, default=lambda value: value.tolist()).encode()
        packed = len(text) > WORTH_COMPRESSING
        key = f"{'packed' if packed else 'plain'} {_digest(text)}"
        return self._stores | {"description": {key: _compress(text) if packed else text}}

    def _panel(self, panel: Panel) -> Json:
        described = {
            "title": panel.title,
            "aspect": panel.aspect,
            "xlim": panel.xlim,
            "ylim": panel.ylim,
            "rasters": [self._layer(raster, panel) for raster in panel.rasters],
            "marks": [self._layer(mark, panel) for mark in panel.marks],
        }
        if isinstance(panel, Picture):
            described["plane"] = panel.plane
            described["isAside"] = isinstance(panel, SidePicture)
        if isinstance(panel, Chart):
            described["chart"] = {
                "xlabel": panel.xlabel,
                "ylabel": panel.ylabel,
                "xticks": list(panel.xticks.items()) or None,
                "ruled": panel.threshold is not None,
            }
        return described

    def _layer(self, layer: Layer, panel: Panel) -> int:
        """The layer's position in the scene's list."""
        if id(layer) not in self._layers:
            if isinstance(layer, Mark):
                described = self._mark(layer)
            else:
                described = self._raster(layer, "photos" if isinstance(layer, Photo) else "rasters")
                zooms = isinstance(panel, Picture) and not isinstance(panel, SidePicture)
                if zooms and (detail := self._magnify(layer)):
                    store = "zoomed_photos" if isinstance(layer, Photo) else "zoomed_rasters"
                    described["detail"] = self._raster(detail, store)
            self._layers[id(layer)] = len(self._layers), described
        return self._layers[id(layer)][0]

    def _raster(self, raster: Raster, store: str) -> Json:
        if isinstance(raster, Photo):
            values = raster.values
            if values.dtype not in (np.uint8, np.uint16, np.float32) or values[0, 0].size > 8:
                values = np.atleast_3d(values)[..., :8].astype(np.float32)
            return {
                "pixels": self._array(store, raster.pixels),
                "values": self._array(store, values),
            }
        described: Json = {
            "indices": self._array(store, raster.indices),
            "outlined": raster.outlined,
            "cased": raster.cased,
        }
        if isinstance(raster, Selection):
            described["checks"] = {"square": VEIL_SQUARE, "contrast": VEIL_CONTRAST}
        if isinstance(raster, Selection) and raster.ticks is not None:
            ticks = self._array("vectors", raster.ticks)
            return described | {"ticks": ticks, "veil": VEIL, "inverted": raster.inverted}
        if isinstance(raster, Heat):
            limits = np.nan_to_num([raster.low, raster.high])
            described["scale"] = {"name": raster.name, "low": limits[0], "high": limits[1]}
        return described | {"colors": self._array("vectors", raster.colors)}

    def _mark(self, mark: Mark) -> Json:
        style = {field.name: getattr(mark, field.name) for field in fields(mark)[2:]}
        if isinstance(mark, Text):
            style |= {"text": mark.texts, "most": MOST_TEXTS}
        points = self._array("vectors", mark.points)
        return {"kind": type(mark).__name__.lower(), "points": points, **style}

    def _array(self, store: str, array: np.ndarray) -> Json:
        _, digest = self._known_photos.get(id(array)) or (array, _digest(array.tobytes()))
        if store == "photos":  # large, and the same from stroke to stroke
            self._photos[id(array)] = array, digest
        key, packed = f"{array.dtype}{array.shape}{digest}", array.nbytes > WORTH_COMPRESSING
        entries = self._stores.setdefault(store, {})
        if key not in entries:
            known = self._previous.get(store, {}).get(key)
            entries[key] = known or (_compress(array.tobytes()) if packed else array.tobytes())
        layout = {"type": str(array.dtype), "shape": array.shape, "packed": packed}
        return {"store": store, "key": key, **layout}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _compress(data: bytes) -> bytes:
    return bytes(imagecodecs.deflate_encode(data, level=1))

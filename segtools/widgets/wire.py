"""Frames as the browser receives them: a JSON description, and arrays by key."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import imagecodecs
import numpy as np
from matplotlib.ticker import MaxNLocator

from segtools.plots.layers import (
    VEIL,
    VEIL_CONTRAST,
    VEIL_SQUARE,
    Heat,
    Mark,
    Photo,
    Raster,
    Selection,
)
from segtools.plots.panels import Chart, Panel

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


class Encoder:
    """Sorts arrays into three stores. A store is sent only when it changes, so a stroke does not
    resend the photo, and a threshold does not resend the scores."""

    def __init__(self) -> None:
        self.stores: dict[str, dict[str, bytes]] = {"photos": {}, "rasters": {}, "vectors": {}}

    def encode(self, frames: Sequence[Frame]) -> list[Json]:
        self._previous, self.stores = self.stores, {name: {} for name in self.stores}
        self._layers: dict[int, Json] = {}  # a replay repeats most layers in every frame
        return [
            {"panels": [self._panel(panel) for panel in frame.panels], "message": frame.message}
            for frame in frames
        ]

    def _panel(self, panel: Panel) -> Json:
        for layer in (*panel.rasters, *panel.marks):
            if id(layer) not in self._layers:
                encoded = self._mark(layer) if isinstance(layer, Mark) else self._raster(layer)
                self._layers[id(layer)] = encoded
        described = {
            "title": panel.title,
            "aspect": panel.aspect,
            "xlim": list(panel.xlim),
            "ylim": list(panel.ylim),
            "rasters": [self._layers[id(raster)] for raster in panel.rasters],
            "marks": [self._layers[id(mark)] for mark in panel.marks],
        }
        if isinstance(panel, Chart):
            xticks = panel.xticks or {x: x for x in _ticks(*panel.xlim)}
            described["chart"] = {
                "xlabel": panel.xlabel,
                "ylabel": panel.ylabel,
                "xticks": [[position, value] for position, value in xticks.items()],
                "yticks": _ticks(*panel.ylim),
                "ruled": panel.threshold is not None,
            }
        return described

    def _raster(self, raster: Raster) -> Json:
        if isinstance(raster, Photo):
            exact = raster.values.dtype.kind == "u"
            values = raster.values if exact else raster.values.astype(np.float32)
            pixels = self._array("photos", raster.pixels)
            same = values is raster.pixels
            return {"pixels": pixels, "values": pixels if same else self._array("photos", values)}
        described: Json = {
            "indices": self._array("rasters", raster.indices),
            "outlined": raster.outlined,
        }
        if isinstance(raster, Selection):
            described["checks"] = {"square": VEIL_SQUARE, "contrast": VEIL_CONTRAST}
        if isinstance(raster, Selection) and raster.ticks is not None:
            ticks = self._array("vectors", raster.ticks)
            return described | {"ticks": ticks, "veil": list(VEIL), "inverted": raster.inverted}
        if isinstance(raster, Heat):
            described["scale"] = {"name": raster.name, "low": raster.low, "high": raster.high}
        return described | {"colors": self._array("vectors", raster.colors)}

    def _mark(self, mark: Mark) -> Json:
        style = {field.name: getattr(mark, field.name) for field in fields(mark)[2:]}
        points = self._array("vectors", mark.points)
        return {"kind": type(mark).__name__.lower(), "points": points, **style}

    def _array(self, store: str, array: np.ndarray) -> Json:
        data = array.tobytes()
        key = f"{array.dtype}{array.shape}{hashlib.sha256(data).hexdigest()[:16]}"
        packed = len(data) > WORTH_COMPRESSING
        if key not in self.stores[store]:
            known = self._previous[store].get(key)
            self.stores[store][key] = known or (_compress(data) if packed else data)
        layout = {"type": str(array.dtype), "shape": list(array.shape), "packed": packed}
        return {"store": store, "key": key, **layout}


def _compress(data: bytes) -> bytes:
    return bytes(imagecodecs.deflate_encode(data, level=1))


def _ticks(*limits: float) -> list[float]:
    low, high = sorted(limits)
    slack = 1e-9 * (high - low)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [float(tick) for tick in ticks if low - slack <= tick <= high + slack]

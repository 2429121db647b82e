"""An answer as text, which a check's output carries so that the saved notebook holds it.

A drawing lives in its explorer, and grading runs the notebook afresh without it.
"""

import base64
import dataclasses
import io
import json
import zlib
from typing import Any

import numpy as np

from segtools import shapes

_LONGEST = 200_000  # characters; a mask takes a few thousand


def record(answer: Any) -> str:
    """Numbers, arrays, shapes and lists of them, in base 64. Anything else gives ""."""
    try:
        text = json.dumps(answer, default=_encode)
    except (TypeError, ValueError):
        return ""
    packed = base64.b64encode(zlib.compress(text.encode())).decode()
    return packed if len(packed) <= _LONGEST else ""


def recorded(packed: str) -> Any:
    """The answer that `record` was given, with lists in place of tuples."""
    return json.loads(zlib.decompress(base64.b64decode(packed)), object_hook=_decode)


def compared(answer: Any, rerun: Any) -> Any:
    """The recorded `answer`, after printing a remark if the notebook now gives another."""
    try:
        same = record(answer) == record(rerun) or np.allclose(answer, rerun, rtol=1e-3)
    except (TypeError, ValueError):
        same = False
    if not same:
        print(f"{answer!s:.60} was recorded and is graded, but the notebook gives {rerun!s:.60}.")
    return answer


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        file = io.BytesIO()
        np.save(file, value, allow_pickle=False)
        return {"segtools": "array", "bytes": base64.b64encode(file.getvalue()).decode()}
    if type(value).__module__ == shapes.__name__:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"segtools": type(value).__name__, **fields}
    raise TypeError


def _decode(fields: dict[str, Any]) -> Any:
    kind = fields.pop("segtools", None)
    if kind == "array":
        return np.load(io.BytesIO(base64.b64decode(fields["bytes"])))
    return getattr(shapes, kind)(**fields) if kind else fields

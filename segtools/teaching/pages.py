"""Ready a notebook for a marker's browser: text and pictures stay, and HTML becomes text."""

import base64
import re
from typing import Any

from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_output

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")


def make_inert(cells: list[NotebookNode], released: list[NotebookNode]) -> None:
    """Change the cells in place. Only the instructor's own text may keep its HTML."""
    trusted = {cell.source for cell in released}
    markdown = MarkdownWithMath(IPythonRenderer(escape=True, allow_harmful_protocols=False))
    for cell in cells:
        if cell.cell_type == "code":
            # An explorer's stand-in only repeats its picture.
            shown = (o for o in cell.outputs if "segtools-stand-in" not in o.get("metadata", {}))
            cell.outputs = list(map(_inert_output, shown))
        elif cell.source not in trusted:
            page = markdown.render(cell.source.replace("attachment:", "attachment%3A"))
            # On one line it is one block of HTML, which the page does not read as Markdown again.
            cell.source = "<div>" + re.sub("[\r\n]", "&#10;", page) + "</div>"


def _inert_output(output: dict[str, Any]) -> NotebookNode:
    if output["output_type"] == "stream":
        return new_output("stream", text="".join(output["text"]))
    if output["output_type"] == "error":
        name, value, lines = str(output["ename"]), str(output["evalue"]), output["traceback"]
        return new_output("error", ename=name, evalue=value, traceback=list(map(str, lines)))
    if address := picture_address(output["data"]):
        return new_output("display_data", {"text/html": f'<img src="{address}" alt="A figure">'})
    texts = {kind: "".join(text) for kind, text in output["data"].items() if "text/" in kind}
    plain = texts.pop("text/plain", "<>")
    is_placeholder = re.fullmatch("<.*>", plain) and texts  # as in <Markdown object>
    return new_output(
        "display_data", {"text/plain": max(texts.values(), key=len) if is_placeholder else plain}
    )


def picture_address(bundle: dict[str, Any]) -> str:
    """The picture of an output or an attachment as a data URL, or "". There, SVG runs no script."""
    for kind in _PICTURES:
        if text := "".join(bundle.get(kind, "")):
            text = base64.b64encode(text.encode()).decode() if "<svg" in text else text
            return f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]', '', text)}"
    return ""
